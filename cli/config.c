#include "cli/config.h"

#include "base/units.h"
#include "base/usage_error.h"
#include "cli/cpu_count.h"
#include "sim/collectives/algorithms.h"
#include "sim/machine/hierarchy.h"
#include "sim/machine/noise.h"
#include "sim/models/network.h"

static constexpr char DEFAULT_NETWORK[] = "logical";
static constexpr gint64 DEFAULT_MAX_EVENTS = (gint64)4 << 30;
static constexpr gint64 YEAR_2000 = 946684800;
static constexpr gint64 END_OF_YEAR_9999 = 253402300799;

static const char *get_option_value(const Config *config, OptionId id)
{
    return config->arguments->values[id];
}

/* Returns `ok`. On failure, converts `error` to a usage error prefixed with the option's name. */
static bool prefix_option_error(OptionId id, bool ok, GError **error)
{
    if (!ok && error) {
        (*error)->code = NCSIM_ERROR_USAGE;
        g_prefix_error(error, "--%s: ", option_table[id].name);
    }
    return ok;
}

/* Each parser leaves its result unchanged if the option is absent. */
static bool parse_integer(const Config *config, OptionId id, gint64 min, gint64 max, gint64 *value,
                          GError **error)
{
    const char *text = get_option_value(config, id);
    if (!text)
        return true;
    if (!prefix_option_error(id, program_parse_integer(text, value, error), error))
        return false;
    if (*value >= min && *value <= max)
        return true;
    if (max == G_MAXINT64)
        return set_usage_error(error, "--%s must be at least %s, not %s", option_table[id].name,
                               units_format_count(min).text, text);
    return set_usage_error(error, "--%s must be from %s to %s, not %s", option_table[id].name,
                           units_format_count(min).text, units_format_count(max).text, text);
}

static bool parse_boolean(const Config *config, OptionId id, bool *value, GError **error)
{
    const char *text = get_option_value(config, id);
    if (!text)
        return true;
    *value = g_str_equal(text, "1");
    return *value || g_str_equal(text, "0") ||
           set_usage_error(error, "--%s must be 0 or 1, not '%s'", option_table[id].name, text);
}

static bool parse_time(const Config *config, OptionId id, Time default_unit, Time *time,
                       GError **error)
{
    const char *text = get_option_value(config, id);
    return !text ||
           prefix_option_error(id, units_parse_time(text, default_unit, time, error), error);
}

static bool parse_task_count(Config *config, GError **error)
{
    gint64 task_count = 0;
    if (!parse_integer(config, OPTION_TASKS, 1, TASKS_MAX, &task_count, error))
        return false;
    const Program *program = config->program;
    NamedTasks named =
        program_find_named_tasks(program, config->settings.parameter_values, (guint32)task_count);
    config->named_tasks = named;
    if (task_count == 0)
        task_count = named_tasks_get_default_count(named);
    else if (named.count > task_count)
        config->warning =
            source_format_diagnostic(program->source, named.span, "warning",
                                     "this names task %s, which --tasks=%" G_GINT64_FORMAT
                                     " excludes; the pattern needs %s tasks",
                                     units_format_count(named.count - 1).text, task_count,
                                     units_format_count(named.count).text);
    if (task_count > TASKS_MAX) {
        return source_set_error(program->source, named.span, error,
                                "the pattern names task %s, past the limit of %s tasks",
                                units_format_count(task_count - 1).text,
                                units_format_count(TASKS_MAX).text);
    }
    config->settings.task_count = (guint32)task_count;
    return true;
}

static bool parse_integers(Config *config, GError **error)
{
    Settings *settings = &config->settings;
    gint64 seed = 1;
    int cpu_count = count_available_cpus();
    gint64 thread_count = CLAMP(cpu_count, 1, MAX_THREAD_COUNT);
    if (!parse_integer(config, OPTION_SEED, G_MININT32, G_MAXINT32, &seed, error) ||
        !parse_integer(config, OPTION_THREADS, 1, MAX_THREAD_COUNT, &thread_count, error) ||
        !parse_integer(config, OPTION_REPEAT, 1, G_MAXINT64, &settings->repeat, error) ||
        !parse_integer(config, OPTION_MAX_EVENTS, 1, G_MAXINT64, &settings->max_events, error))
        return false;
    config->is_seed_random = seed == 0;
    settings->seed = config->is_seed_random ? g_random_int_range(1, G_MAXINT32) : (gint32)seed;
    config->thread_count = (guint)thread_count;
    return true;
}

static bool parse_booleans(Config *config, GError **error)
{
    ParaverOptions *paraver = &config->backend_options.paraver;
    return parse_boolean(config, OPTION_MCASTSYNC, &config->settings.mcastsync, error) &&
           parse_boolean(config, OPTION_KILL_REPS, &config->settings.kill_reps, error) &&
           parse_boolean(config, OPTION_CONC_SOURCE, &paraver->conc_source, error) &&
           parse_boolean(config, OPTION_CONC_EVENTS, &paraver->conc_events, error) &&
           parse_boolean(config, OPTION_DIMEMAS_EVENTS, &paraver->dimemas_events, error);
}

static bool parse_times(Config *config, GError **error)
{
    Settings *settings = &config->settings;
    settings->inter_event_delay = config->backend_options.paraver.dimemas_events ? TIME_NS : 0;
    return parse_time(config, OPTION_EVENT_TIME, TIME_NS, &settings->tick, error) &&
           (settings->tick > 0 || set_usage_error(error, "--event-time must be more than 0")) &&
           parse_time(config, OPTION_COMP_TIME, settings->tick, &settings->comp_time, error);
}

static bool parse_nodes(Config *config, GError **error)
{
    Settings *settings = &config->settings;
    const char *text = get_option_value(config, OPTION_NODE),
               *placement = get_option_value(config, OPTION_PLACEMENT);
    if (!text && !placement)
        return true;
    NodeLayout *nodes = node_layout_parse(text, settings->task_count, error);
    settings->nodes = nodes;
    return prefix_option_error(OPTION_NODE, nodes != nullptr, error) &&
           prefix_option_error(OPTION_PLACEMENT,
                               node_layout_place_tasks(nodes, placement, settings->seed, error),
                               error);
}

static bool parse_network(Config *config, GError **error)
{
    Settings *settings = &config->settings;
    const char *text = get_option_value(config, OPTION_NETWORK);
    Network *network = network_parse_for_nodes(text ? text : DEFAULT_NETWORK, settings->task_count,
                                               settings->nodes, error);
    settings->network = network;
    if (!network)
        return prefix_option_error(OPTION_NETWORK, false, error);
    const GPtrArray *changes = config->arguments->repeated_values[OPTION_LINK];
    for (guint i = 0; changes && i < changes->len; i++)
        if (!network_change_link(network, changes->pdata[i], error))
            return prefix_option_error(OPTION_LINK, false, error);
    return true;
}

static bool parse_model(Config *config, GError **error)
{
    Settings *settings = &config->settings;
    if (!parse_nodes(config, error) || !parse_network(config, error))
        return false;
    settings->ignores_durations =
        !network_is_physical(settings->network) && config->arguments->values[OPTION_COMP_TIME];
    const char *text = get_option_value(config, OPTION_HIERARCHY);
    settings->hierarchy = text ? hierarchy_parse(text, settings->task_count, error) : nullptr;
    if (text && !settings->hierarchy)
        return prefix_option_error(OPTION_HIERARCHY, false, error);
    text = get_option_value(config, OPTION_COLLECTIVES);
    settings->algorithms = text ? algorithms_parse(text, error) : nullptr;
    if (text && !settings->algorithms)
        return prefix_option_error(OPTION_COLLECTIVES, false, error);
    text = get_option_value(config, OPTION_NOISE);
    settings->noise = text ? noise_parse(text, error) : nullptr;
    if (text &&
        (!settings->noise || !noise_check_task_count(settings->noise, settings->task_count, error)))
        return prefix_option_error(OPTION_NOISE, false, error);
    return true;
}

static bool check_model(const Settings *settings, GError **error)
{
    bool is_physical = network_is_physical(settings->network);
    if (is_physical && settings->hierarchy)
        return set_usage_error(
            error, "--hierarchy applies only to the logical clock; a physical model takes "
                   "its latencies from the keys of --network");
    if (is_physical && settings->mcastsync)
        return set_usage_error(error,
                               "--mcastsync applies only to the logical clock; under a physical "
                               "model, --collectives selects the multicast algorithm");
    if (!is_physical && settings->algorithms)
        return set_usage_error(error, "--collectives needs a physical model, such as "
                                      "--network=loggops; the logical clock has no algorithms");
    if (settings->noise && settings->ignores_durations && settings->comp_time == 0)
        return set_usage_error(error, "--noise has no computation to disturb with --comp-time=0 "
                                      "under the logical clock; omit --comp-time, or raise it");
    return true;
}

static bool check_backend_links(const Config *config, GError **error)
{
    const GPtrArray *backends = config->output_options.backends;
    for (guint i = 0; i < backends->len; i++) {
        const Backend *backend = backends->pdata[i];
        if ((backend->flags & BACKEND_NEEDS_LINKS) &&
            !network_get_machine(config->settings.network))
            return set_usage_error(error,
                                   "--backend=%s needs a --network that has links: star, torus, "
                                   "fattree, dragonfly or graph",
                                   backend->name);
    }
    return true;
}

static bool parse_trace_size(Config *config, GError **error)
{
    const char *text = get_option_value(config, OPTION_TRACE_SIZE);
    if (!text)
        return true;
    if (!prefix_option_error(OPTION_TRACE_SIZE, units_parse_bytes(text, &config->trace_size, error),
                             error))
        return false;
    if (config->trace_size == 0)
        return set_usage_error(error, "--trace-size must be more than 0");
    if (get_option_value(config, OPTION_REPEAT))
        return set_usage_error(error, "give either --repeat or --trace-size, not both");
    g_autofree char *backend_names = format_backend_names(BACKEND_SIZED);
    if (config->output_options.backends->len == 0)
        return set_usage_error(error, "--trace-size needs one of the back ends %s", backend_names);
    const Backend *first = config->output_options.backends->pdata[0];
    return (first->flags & BACKEND_SIZED) ||
           set_usage_error(
               error, "--trace-size applies to the first back end, here %s; it must be one of %s",
               first->name, backend_names);
}

static bool parse_instrumentation(Config *config, GError **error)
{
    const char *text = get_option_value(config, OPTION_INSTRUMENT);
    if (!text)
        return true;
    Instrumentation *instrumentation = &config->backend_options.instrumentation;
    bool ok =
        instrumentation_parse(text, instrumentation, error) &&
        instrumentation_check_thread_count(instrumentation, config->settings.task_count, error) &&
        backends_check_instrumentation(config->output_options.backends, instrumentation, error);
    return prefix_option_error(OPTION_INSTRUMENT, ok, error);
}

static bool check_damage(const Config *config, GError **error)
{
    const GPtrArray *backends = config->output_options.backends;
    bool has_target = false;
    for (guint i = 0; i < backends->len; i++) {
        DamageTarget target = backend_get_damage_target(backends->pdata[i]);
        if (target.format && !damage_check_target(config->damage, target, error))
            return false;
        has_target = has_target || target.format;
    }
    if (has_target)
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; backend_get(i); i++)
        if (backend_get(i)->damage_format)
            g_ptr_array_add(names, (gpointer)backend_get(i)->name);
    g_autofree char *list = usage_format_list(names);
    return set_usage_error(error, "it needs one of the back ends %s", list);
}

static bool parse_damage(Config *config, GError **error)
{
    const char *text = get_option_value(config, OPTION_DAMAGE);
    if (!text)
        return true;
    config->damage = damage_parse(text, error);
    return prefix_option_error(OPTION_DAMAGE, config->damage && check_damage(config, error), error);
}

static bool parse_view(Config *config, GError **error)
{
    const char *text = get_option_value(config, OPTION_VIEW);
    return !text || prefix_option_error(OPTION_VIEW,
                                        view_window_parse(text, config->settings.task_count,
                                                          &config->backend_options.view, error),
                                        error);
}

static bool parse_date(Config *config, const char *epoch, GError **error)
{
    gint64 seconds = YEAR_2000;
    if (epoch && *epoch &&
        !g_ascii_string_to_signed(epoch, 10, 0, END_OF_YEAR_9999, &seconds, nullptr))
        return set_usage_error(
            error, "SOURCE_DATE_EPOCH must be whole seconds since 1970, not '%s'", epoch);
    config->date = g_date_time_new_from_unix_utc(seconds);
    return true;
}

guint config_get_record_flags(const Config *config)
{
    guint flags = RECORD_TOTALS;
    for (guint i = 0; i < config->output_options.backends->len; i++)
        flags |= backend_get_record_flags(config->output_options.backends->pdata[i],
                                          &config->settings, &config->backend_options);
    return flags;
}

Config *config_new(const Arguments *arguments, const Program *program, const char *epoch,
                   GError **error)
{
    g_autoptr(Config) config = g_new(Config, 1);
    *config = (Config){
        .arguments = arguments,
        .program = program,
        .settings = {.parameter_values = arguments->parameter_values,
                     .tick = TIME_US,
                     .repeat = 1,
                     .max_events = DEFAULT_MAX_EVENTS},
        .backend_options.paraver.conc_source = true,
    };
    bool ok = parse_task_count(config, error) && parse_integers(config, error) &&
              parse_booleans(config, error) && parse_times(config, error) &&
              parse_model(config, error) && check_model(&config->settings, error) &&
              output_options_parse(&config->output_options, arguments, error) &&
              check_backend_links(config, error) && parse_trace_size(config, error) &&
              parse_instrumentation(config, error) && parse_damage(config, error) &&
              parse_view(config, error) && parse_date(config, epoch, error);
    if (!ok)
        return nullptr;
    config->settings.record_flags = config_get_record_flags(config);
    return g_steal_pointer(&config);
}

void config_free(Config *config)
{
    if (config->settings.network)
        network_free((Network *)config->settings.network);
    if (config->settings.nodes)
        node_layout_free((NodeLayout *)config->settings.nodes);
    g_free((gpointer)config->settings.hierarchy);
    g_free((gpointer)config->settings.algorithms);
    g_free((gpointer)config->settings.noise);
    output_options_clear(&config->output_options);
    g_clear_pointer(&config->damage, damage_free);
    g_clear_pointer(&config->date, g_date_time_unref);
    g_free(config->warning);
    g_free(config);
}
