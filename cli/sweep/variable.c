#include "cli/sweep/variable.h"

#include "backends/sweep/tables.h"
#include "base/usage_error.h"

#include <string.h>

/* Prefixed to a name, selects the pattern's option even if ncsim has that name. */
#define PATTERN_PREFIX "pattern."

/* The options and keys whose values are not integers without a unit. */
static const struct {
    const char *names; /* each between spaces */
    SweepUnit unit;
    gint64 resolution;
} known_units[] = {
    {" event-time latency overhead handshake rto period detour from to L o g ",
     SWEEP_UNIT_NANOSECONDS, TIME_NS},
    {" G O ", SWEEP_UNIT_NANOSECONDS, 1000 * TIME_NS}, /* per byte */
    {" trace-size eager eager-buffer header segment mtu xoff xon buffer S ", SWEEP_UNIT_BYTES, 1},
    {" bandwidth copy-bandwidth ", SWEEP_UNIT_BYTES_PER_SECOND, 1},
    {" jitter ", SWEEP_UNIT_PERCENT, 1000},
    {" slowdown ", SWEEP_UNIT_NUMBER, 1000},
};

static void set_unit(Variable *variable)
{
    g_autofree char *word = g_strconcat(
        " ", variable->key ? variable->key : option_table[variable->option].name, " ", nullptr);
    for (gsize i = 0; i < G_N_ELEMENTS(known_units); i++) {
        if (strstr(known_units[i].names, word)) {
            variable->unit = known_units[i].unit;
            variable->resolution = known_units[i].resolution;
        }
    }
}

static bool report_unknown_name(const char *name, const Program *program, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < program->parameters->len; i++)
        g_ptr_array_add(names,
                        (gpointer)g_array_index(program->parameters, Parameter, i).long_name);
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (!(option_table[id].flags & OPTION_NOT_SWEEPABLE))
            g_ptr_array_add(names, (gpointer)option_table[id].name);
    g_autofree char *suggestion = usage_format_suggestion(name, names);
    g_autofree char *list = usage_format_list(names);
    if (*suggestion)
        return set_usage_error(error, "unknown name '%s'%s", name, suggestion);
    return set_usage_error(
        error, "unknown name '%s'; give a key such as network.latency, or one of %s", name, list);
}

static bool init_builtin(Variable *variable, const Program *program, GError **error)
{
    g_autofree char *option_name = g_strconcat("--", variable->name, nullptr);
    char *dot = strchr(option_name, '.');
    if (dot) {
        *dot = '\0';
        variable->key = g_strdup(dot + 1);
    }
    variable->option = option_find(option_name);
    if (variable->option == OPTION_COUNT)
        return report_unknown_name(option_name + 2, program, error);
    const OptionSpec *spec = &option_table[variable->option];
    if (spec->flags & OPTION_NOT_SWEEPABLE)
        return set_usage_error(error, "%s cannot vary between runs", option_name);
    if (variable->key && !(spec->flags & OPTION_HAS_KEYS))
        return set_usage_error(error, "%s has no keys, so no key '%s'", option_name, variable->key);
    set_unit(variable);
    return true;
}

bool variable_init(Variable *variable, const char *name, const Program *program, GError **error)
{
    bool has_prefix = g_str_has_prefix(name, PATTERN_PREFIX);
    g_autofree char *option_name =
        g_strconcat("--", name + (has_prefix ? strlen(PATTERN_PREFIX) : 0), nullptr);
    *variable = (Variable){.name = g_strdup(name),
                           .option = OPTION_COUNT,
                           .parameter_index = find_parameter_index(program, option_name),
                           .unit = SWEEP_UNIT_NUMBER,
                           .resolution = 1};
    if (variable->parameter_index < 0)
        return has_prefix ? set_usage_error(error, "the pattern has no option %s", option_name)
                          : init_builtin(variable, program, error);
    if (!has_prefix && is_conflicting_name(option_name))
        return set_usage_error(error,
                               "both ncsim and the pattern have an option %s: for the pattern's, "
                               "write " PATTERN_PREFIX "%s; for ncsim's, write " OPTION_PREFIX "%s",
                               option_name, name, name);
    if (sweep_is_fixed_column(name)) {
        g_free(variable->name);
        variable->name = g_strconcat(PATTERN_PREFIX, name, nullptr);
    }
    return true;
}

void variable_clear(Variable *variable)
{
    g_free(variable->name);
    g_free(variable->key);
}

bool variable_equal(const Variable *a, const Variable *b)
{
    return a->option == b->option && a->parameter_index == b->parameter_index &&
           g_strcmp0(a->key, b->key) == 0;
}

/* Returns the value of the KEY=VALUE `item` if its key is `key`, else null. */
static const char *match_key(const char *item, const char *key)
{
    item += strspn(item, " ");
    if (!g_str_has_prefix(item, key))
        return nullptr;
    item += strlen(key);
    item += strspn(item, " ");
    if (!*item)
        return "1"; /* a flag */
    return *item == '=' ? item + 1 : nullptr;
}

char *find_key_value(const char *list, const char *key)
{
    g_auto(GStrv) items = g_strsplit(list ? list : "", ",", -1);
    for (char **item = items; *item; item++)
        if (match_key(*item, key))
            return g_strstrip(g_strdup(match_key(*item, key)));
    return nullptr;
}

static char *replace_key(const char *list, const char *key, const char *value)
{
    GString *result = g_string_new(nullptr);
    g_auto(GStrv) items = g_strsplit(list ? list : "", ",", -1);
    for (char **item = items; *item; item++)
        if (!match_key(*item, key))
            g_string_append_printf(result, "%s,", *item);
    g_string_append_printf(result, "%s=%s", key, value);
    return g_string_free(result, false);
}

bool variable_assign(const Variable *variable, const char *value, Arguments *arguments,
                     GError **error)
{
    OptionId id = variable->option;
    if (id == OPTION_COUNT) {
        g_autoptr(GError) cause = nullptr;
        return program_parse_integer(value, &arguments->parameter_values[variable->parameter_index],
                                     &cause) ||
               set_usage_error(error, "%s: %s", variable->name, cause->message);
    }
    const char *list = arguments->values[id];
    GPtrArray *repeated = arguments->repeated_values[id];
    if (!variable->key) {
        if (!g_str_equal(value, "none"))
            arguments_take_value(arguments, id, g_strdup(value));
        else if (!repeated)
            arguments->values[id] = nullptr;
        return true;
    }
    if (!list && (option_table[id].flags & OPTION_HAS_SUBJECT))
        return set_usage_error(error, "%s needs --%s=%s", variable->name, option_table[id].name,
                               option_table[id].value_name);
    if (list && repeated)
        g_ptr_array_remove_index(repeated, repeated->len - 1);
    arguments_take_value(arguments, id, replace_key(list, variable->key, value));
    return true;
}
