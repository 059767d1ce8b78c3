#include "cli/arguments.h"

#include "base/usage_error.h"

#include <string.h>

typedef struct {
    char *option_name;   /* "--tasks" or "-T" */
    const char *value;   /* null if it has none */
    OptionId builtin_id; /* OPTION_COUNT if it is not built in, or follows "--" */
    bool after_separator;
} ParsedOption;

static void parsed_option_clear(gpointer option)
{
    g_free(((ParsedOption *)option)->option_name);
}

static bool is_flag(OptionId id)
{
    return id < OPTION_COUNT && !option_table[id].value_name;
}

/* Parses "--name=value", "--name value", "-Nvalue" or "-N value", and returns the last argument
 * consumed. Every pattern parameter takes a value, so the pattern is not needed. */
static const char *const *parse_option(Arguments *arguments, const char *const *argument,
                                       bool after_separator)
{
    gsize length = (*argument)[1] == '-' ? strcspn(*argument, "=") : 2;
    const char *suffix = *argument + length;
    ParsedOption option = {.option_name = g_strndup(*argument, length),
                           .after_separator = after_separator};
    option.builtin_id = after_separator ? OPTION_COUNT : option_find(option.option_name);
    if (*suffix)
        option.value = *suffix == '=' ? suffix + 1 : suffix;
    else if (!is_flag(option.builtin_id) && argument[1] && !g_str_has_prefix(argument[1], "--"))
        option.value = *++argument;
    if (option.builtin_id < OPTION_COUNT)
        arguments->values[option.builtin_id] = is_flag(option.builtin_id) ? "" : option.value;
    g_array_append_val(arguments->parsed_options, option);
    return argument;
}

Arguments *arguments_split(const char *const *argv)
{
    Arguments *arguments = g_new0(Arguments, 1);
    arguments->parsed_options = g_array_new(false, false, sizeof(ParsedOption));
    g_array_set_clear_func(arguments->parsed_options, parsed_option_clear);
    arguments->operands = g_ptr_array_new();
    arguments->owned_values = g_ptr_array_new_with_free_func(g_free);
    bool after_separator = false;
    for (const char *const *argument = argv; *argument; argument++) {
        if (g_str_equal(*argument, "--"))
            after_separator = true;
        else if ((*argument)[0] == '-' && (*argument)[1] != '\0')
            argument = parse_option(arguments, argument, after_separator);
        else
            g_ptr_array_add(arguments->operands, (gpointer)*argument);
    }
    return arguments;
}

void arguments_free(Arguments *arguments)
{
    g_array_unref(arguments->parsed_options);
    g_ptr_array_unref(arguments->operands);
    g_ptr_array_unref(arguments->owned_values);
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        g_clear_pointer(&arguments->repeated_values[id], g_ptr_array_unref);
    g_free(arguments->parameter_values);
    g_free(arguments);
}

const char *arguments_get_pattern(const Arguments *arguments)
{
    return arguments->operands->len > 0 ? arguments->operands->pdata[0] : nullptr;
}

static guint get_parameter_count(const Program *program)
{
    return program ? program->parameters->len : 0;
}

static Parameter *get_parameter(const Program *program, guint index)
{
    return &g_array_index(program->parameters, Parameter, index);
}

static Parameter *find_parameter(const Program *program, const char *option_name)
{
    for (guint i = 0; i < get_parameter_count(program); i++) {
        Parameter *parameter = get_parameter(program, i);
        if (option_name[1] == '-' ? g_str_equal(option_name + 2, parameter->long_name)
                                  : option_name[1] == parameter->short_name)
            return parameter;
    }
    return nullptr;
}

int find_parameter_index(const Program *program, const char *option_name)
{
    const Parameter *parameter = find_parameter(program, option_name);
    return parameter ? (int)(parameter - get_parameter(program, 0)) : -1;
}

Arguments *arguments_copy(const Arguments *arguments, const Program *program)
{
    Arguments *copy = g_memdup2(arguments, sizeof *arguments);
    g_array_ref(copy->parsed_options);
    g_ptr_array_ref(copy->operands);
    copy->owned_values = g_ptr_array_new_with_free_func(g_free);
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (copy->repeated_values[id])
            copy->repeated_values[id] =
                g_ptr_array_copy(copy->repeated_values[id], nullptr, nullptr);
    copy->parameter_values =
        g_memdup2(copy->parameter_values, get_parameter_count(program) * sizeof(gint64));
    return copy;
}

static void set_value(Arguments *arguments, OptionId id, const char *value)
{
    arguments->values[id] = value;
    if (arguments->repeated_values[id])
        g_ptr_array_add(arguments->repeated_values[id], (gpointer)value);
}

void arguments_take_value(Arguments *arguments, OptionId id, char *value)
{
    g_ptr_array_add(arguments->owned_values, value);
    set_value(arguments, id, value);
}

bool is_conflicting_name(const char *option_name)
{
    OptionId id = option_find(option_name);
    return id < OPTION_COUNT && !(option_table[id].flags & OPTION_PATTERN_HAS_PRECEDENCE);
}

/* Returns a new string: a long name of built-in option `id` that the pattern does not declare. */
static char *format_unambiguous_name(const Program *program, OptionId id)
{
    g_autofree char *long_name = g_strconcat("--", option_table[id].name, nullptr);
    if (!find_parameter(program, long_name))
        return g_steal_pointer(&long_name);
    return g_strconcat("--" OPTION_PREFIX, option_table[id].name, nullptr);
}

static bool report_name_conflict(const ParsedOption *option, const Program *program, GError **error)
{
    const char short_name[] = {'-', option_table[option->builtin_id].short_name, '\0'};
    g_autofree char *alternative_name = short_name[1] && !find_parameter(program, short_name)
                                            ? g_strdup(short_name)
                                            : format_unambiguous_name(program, option->builtin_id);
    return set_usage_error(
        error,
        "both ncsim and the pattern have an option %s: for the pattern's, put it "
        "after '--', as in '-- %s N'; for ncsim's, write %s",
        option->option_name, option->option_name, alternative_name);
}

static bool report_unknown_option(const ParsedOption *option, const Program *program,
                                  GError **error)
{
    if (option->after_separator && option_find(option->option_name) < OPTION_COUNT)
        return set_usage_error(error, "the pattern has no option %s; ncsim's own go before '--'",
                               option->option_name);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < get_parameter_count(program); i++)
        g_ptr_array_add(names, g_strconcat("--", get_parameter(program, i)->long_name, nullptr));
    g_autofree char *declared = usage_format_list(names);
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        g_ptr_array_add(names, g_strconcat("--", option_table[id].name, nullptr));

    /* "-tasks=4" was split as "-t" with a value. */
    bool is_short = option->option_name[1] != '-';
    g_autofree char *argument = g_strconcat(is_short ? "-" : "", option->option_name,
                                            is_short ? option->value : nullptr, nullptr);
    argument[strcspn(argument, "=")] = '\0';
    g_autofree char *suggestion = usage_format_suggestion(argument, names);
    if (*suggestion || !*declared)
        return set_usage_error(error, "unknown option %s%s", option->option_name, suggestion);
    return set_usage_error(error, "unknown option %s; the pattern declares %s", option->option_name,
                           declared);
}

static bool bind_option(Arguments *arguments, const ParsedOption *option, const Program *program,
                        GError **error)
{
    Parameter *parameter = find_parameter(program, option->option_name);
    bool is_builtin = option->builtin_id < OPTION_COUNT;
    if (parameter && is_builtin && is_conflicting_name(option->option_name))
        return report_name_conflict(option, program, error);
    is_builtin = is_builtin && !parameter;
    if (is_builtin)
        set_value(arguments, option->builtin_id, is_flag(option->builtin_id) ? "" : option->value);
    /* Many patterns declare -h, so it means --help only if this one does not. */
    if (!parameter && g_str_equal(option->option_name, "-h")) {
        arguments->values[OPTION_HELP] = "";
        return true;
    }
    if (!parameter && !is_builtin)
        return report_unknown_option(option, program, error);
    if (is_flag(option->builtin_id))
        return !option->value || set_usage_error(error, "%s takes no value", option->option_name);
    if (!option->value)
        return set_usage_error(error, "%s needs a value, as in %s %s", option->option_name,
                               option->option_name,
                               is_builtin ? option_table[option->builtin_id].value_name : "N");
    g_autoptr(GError) cause = nullptr;
    if (parameter &&
        !program_parse_integer(option->value,
                               &arguments->parameter_values[parameter - get_parameter(program, 0)],
                               &cause))
        return set_usage_error(error, "%s: %s", option->option_name, cause->message);
    return true;
}

static bool check_calibrate_arguments(const Arguments *arguments, GError **error)
{
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (arguments->values[id] && id != OPTION_CALIBRATE && !is_flag(id))
            return set_usage_error(error, "--calibrate runs no pattern, so --%s does not apply",
                                   option_table[id].name);
    return arguments->operands->len == 0 ||
           set_usage_error(error,
                           "unexpected argument '%s': --calibrate takes no pattern, and commas "
                           "separate its files",
                           arguments_get_pattern(arguments));
}

bool arguments_bind(Arguments *arguments, const Program *program, GError **error)
{
    arguments->parameter_values = g_new(gint64, get_parameter_count(program));
    for (guint i = 0; i < get_parameter_count(program); i++)
        arguments->parameter_values[i] = get_parameter(program, i)->default_value;
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        arguments->values[id] = nullptr;
        if (option_table[id].flags & OPTION_REPEATABLE)
            arguments->repeated_values[id] = g_ptr_array_new();
    }
    for (guint i = 0; i < arguments->parsed_options->len; i++)
        if (!bind_option(arguments, &g_array_index(arguments->parsed_options, ParsedOption, i),
                         program, error))
            return false;
    if (arguments->values[OPTION_CALIBRATE])
        return check_calibrate_arguments(arguments, error);
    if (arguments->values[OPTION_PROGRAM] && arguments_get_pattern(arguments))
        return set_usage_error(error, "give either --program or a pattern file ('%s'), not both",
                               arguments_get_pattern(arguments));
    if (arguments->values[OPTION_SWEEP_SHARD] && !arguments->values[OPTION_SWEEP])
        return set_usage_error(error, "--sweep-shard needs --sweep");
    if (arguments->operands->len > 1)
        return set_usage_error(error, "unexpected argument '%s': ncsim takes one pattern",
                               (const char *)arguments->operands->pdata[1]);
    return program || arguments->values[OPTION_HELP] || arguments->values[OPTION_VERSION] ||
           set_usage_error(error, "no pattern: name a .ncptl file, or use - or --program");
}

static void append_quoted(GString *command, const char *text)
{
    static const char unquoted_characters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=_";
    g_autofree char *quoted =
        text[strspn(text, unquoted_characters)] ? g_shell_quote(text) : g_strdup(text);
    g_string_append(command, quoted);
}

static void append_option(GString *command, const char *option_name, const char *value)
{
    g_string_append_c(command, ' ');
    append_quoted(command, option_name);
    g_string_append_c(command, '=');
    append_quoted(command, value);
}

char *arguments_format_command(const Arguments *arguments, const Program *program,
                               const char *const resolved_values[OPTION_COUNT])
{
    GString *command = g_string_new("ncsim");
    if (arguments_get_pattern(arguments)) {
        g_autofree char *name = g_path_get_basename(arguments_get_pattern(arguments));
        append_quoted(g_string_append_c(command, ' '), name);
    }
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const char *value =
            option_table[id].affects_output ? arguments->values[id] : resolved_values[id];
        g_autofree char *option_name = value ? format_unambiguous_name(program, id) : nullptr;
        const GPtrArray *repeated = arguments->repeated_values[id];
        for (guint i = 0; value && repeated && i + 1 < repeated->len; i++)
            append_option(command, option_name, repeated->pdata[i]);
        if (value)
            append_option(command, option_name, value);
    }
    bool after_separator = false;
    for (guint i = 0; i < get_parameter_count(program); i++) {
        const Parameter *parameter = get_parameter(program, i);
        if (arguments->parameter_values[i] == parameter->default_value)
            continue;
        g_autofree char *option_name = g_strconcat("--", parameter->long_name, nullptr);
        g_autofree char *value =
            g_strdup_printf("%" G_GINT64_FORMAT, arguments->parameter_values[i]);
        if (!after_separator && is_conflicting_name(option_name)) {
            g_string_append(command, " --");
            after_separator = true;
        }
        append_option(command, option_name, value);
    }
    return g_string_free(command, false);
}
