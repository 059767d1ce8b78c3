#include "cli/sweep/tolerance.h"

#include "base/units.h"
#include "base/usage_error.h"
#include "cli/input_files.h"
#include "cli/sweep/quantity.h"
#include "sim/models/network.h"
#include "sim/simulate.h"

#include <math.h>
#include <string.h>

/* A count such as --tasks is not doubled further once a run has this many times the operations of
 * the first one, and at least MIN_OPERATION_LIMIT. */
static constexpr gint64 MAX_OPERATION_GROWTH = 64;
static constexpr gint64 MIN_OPERATION_LIMIT = 1 << 20;
/* In bytes per second. */
static constexpr long double MAX_START_RATE = 1e15L;

Tolerance *tolerance_parse(const char *text, const Program *program, GError **error)
{
    g_autoptr(Tolerance) tolerance = g_new0(Tolerance, 1);
    const char *colon = strrchr(text, ':');
    Quantity percent;
    if (!colon || !quantity_parse(colon + 1, &percent) || percent.unit != SWEEP_UNIT_PERCENT ||
        percent.amount <= 0) {
        set_usage_error(error,
                        "--tolerance needs a name and a percentage above 0, as in "
                        "network.latency:5%%, not '%s'",
                        text);
        return nullptr;
    }
    tolerance->percent = (double)percent.amount;
    g_autofree char *name = g_strndup(text, (gsize)(colon - text));
    if (!variable_init(&tolerance->variable, name, program, error)) {
        g_prefix_error(error, "--tolerance: ");
        return nullptr;
    }
    if (tolerance->variable.option == OPTION_COMP_TIME) { /* whose bare numbers count ticks */
        tolerance->variable.unit = SWEEP_UNIT_NANOSECONDS;
        tolerance->variable.resolution = TIME_NS;
    }
    return g_steal_pointer(&tolerance);
}

void tolerance_free(Tolerance *tolerance)
{
    variable_clear(&tolerance->variable);
    g_free(tolerance);
}

/* In this file, a position is a value in units of 1 / Variable.resolution. */
static bool get_key_position(const Variable *variable, const Config *config, gint64 *position,
                             GError **error)
{
    g_autofree char *text =
        find_key_value(config->arguments->values[variable->option], variable->key);
    if (!text && variable->option == OPTION_NETWORK) {
        g_autofree char *description = network_describe(config->settings.network);
        text = find_key_value(description, variable->key);
    }
    Quantity quantity = {};
    if (text && !quantity_parse(text, &quantity))
        return set_usage_error(error, "%s is '%s', which is not a number", variable->name, text);
    /* If the default is unknown, any value with a shorter run is a valid start. */
    if (!text && variable->unit == SWEEP_UNIT_BYTES)
        return set_usage_error(error, "%s needs a size to start from: give %s=SIZE in --%s",
                               variable->name, variable->key, option_table[variable->option].name);
    if (!text && variable->unit == SWEEP_UNIT_BYTES_PER_SECOND)
        quantity.amount = MAX_START_RATE;
    else if (!text && variable->unit == SWEEP_UNIT_NUMBER)
        quantity.amount = 1;
    *position = llroundl(MIN(quantity.amount * variable->resolution, 0x1p62L));
    return true;
}

static bool get_position(const Variable *variable, const Config *config, gint64 *position,
                         GError **error)
{
    const Settings *settings = &config->settings;
    if (variable->key)
        return get_key_position(variable, config, position, error);
    if (variable->parameter_index >= 0)
        *position = settings->parameter_values[variable->parameter_index];
    else if (variable->option == OPTION_TASKS)
        *position = settings->task_count;
    else if (variable->option == OPTION_REPEAT)
        *position = settings->repeat;
    else if (variable->option == OPTION_COMP_TIME)
        *position = settings->comp_time;
    else if (variable->option == OPTION_EVENT_TIME)
        *position = settings->tick;
    else
        return set_usage_error(error,
                               "%s is not a quantity; give one such as network.latency, "
                               "tasks or an option of the pattern",
                               variable->name);
    return true;
}

static char *format_position(const Variable *variable, gint64 position)
{
    return quantity_format_in_base_unit((long double)position / variable->resolution,
                                        variable->unit);
}

/* Returns the options of `base` at `position`, which borrow the new `*arguments`. */
static Config *create_config(const Variable *variable, const Config *base, gint64 position,
                             Arguments **arguments, GError **error)
{
    *arguments = arguments_copy(base->arguments, base->program);
    arguments_take_value(*arguments, OPTION_SEED, g_strdup_printf("%d", base->settings.seed));
    g_autofree char *value = format_position(variable, position);
    return variable_assign(variable, value, *arguments, error)
               ? config_new(*arguments, base->program, nullptr, error)
               : nullptr;
}

bool tolerance_check(const Tolerance *tolerance, const Config *config, GError **error)
{
    if (config->trace_size > 0)
        return set_usage_error(error, "give either --tolerance or --trace-size, not both");
    gint64 position = 0;
    g_autoptr(Arguments) arguments = nullptr;
    g_autoptr(Config) changed =
        check_option_files_are_rereadable(config->arguments, error) &&
                get_position(&tolerance->variable, config, &position, error)
            ? create_config(&tolerance->variable, config, position, &arguments, error)
            : nullptr;
    if (!changed)
        g_prefix_error(error, "--tolerance: ");
    return changed != nullptr;
}

typedef struct {
    gint64 position;
    Time end;
    gint64 operation_count; /* includes one for each task */
} ToleranceSample;

typedef struct {
    const Variable *variable;
    const Config *config;
    Time target;
    gint64 operation_limit;
    ToleranceSample below, above; /* below.end < target <= above.end */
} ToleranceSearch;

static bool measure_sample(const ToleranceSearch *search, gint64 position, ToleranceSample *sample,
                           GError **error)
{
    g_autoptr(Arguments) arguments = nullptr;
    g_autoptr(Config) config =
        create_config(search->variable, search->config, position, &arguments, error);
    if (!config)
        return false;
    config->settings.record_flags = RECORD_TOTALS;
    config->settings.progress = search->config->settings.progress;
    g_autoptr(Run) run = run_simulate(config->program, &config->settings, error);
    if (!run)
        return false;
    if (run->deadlock_report) {
        g_set_error_literal(error, NCSIM_ERROR, NCSIM_ERROR_RUN, run->deadlock_report);
        return false;
    }
    *sample = (ToleranceSample){
        position, run->end, run->operation_count + run->collective_message_count + run->task_count};
    return true;
}

/* Doubles or halves the position of `below` until it finds `above`. After a value at which the run
 * fails, it bisects between that and `below`. Returns false if no run reaches the target. */
static bool find_bracket(ToleranceSearch *search, bool is_ascending)
{
    gint64 limit = is_ascending ? G_MAXINT64 / 2 : -1; /* exclusive */
    while (search->below.operation_count <= search->operation_limit) {
        gint64 current = search->below.position;
        if (is_ascending ? current >= limit - 1 : current <= limit + 1)
            return false;
        gint64 next =
            is_ascending ? MAX(2 * MAX(current, 0), search->variable->resolution) : current / 2;
        if (is_ascending ? next >= limit : next <= limit)
            next = current + (limit - current) / 2;
        if (!measure_sample(search, next, &search->above, nullptr))
            limit = next;
        else if (search->above.end >= search->target)
            return true;
        else
            search->below = search->above;
    }
    return false;
}

/* The end time is piecewise linear in a delay, and in the reciprocal of a rate. */
static long double interpolate_position(const ToleranceSearch *search)
{
    long double below = (long double)search->below.position;
    long double above = (long double)search->above.position;
    long double fraction = (long double)(search->target - search->below.end) /
                           (long double)(search->above.end - search->below.end);
    if (search->variable->unit == SWEEP_UNIT_BYTES_PER_SECOND)
        return 1 / (1 / below + (1 / above - 1 / below) * fraction);
    return below + (above - below) * fraction;
}

/* Narrows the bracket to adjacent positions. Every third step bisects, which bounds the steps. */
static bool narrow_bracket(ToleranceSearch *search, GError **error)
{
    for (guint step = 1;; step++) {
        gint64 low = MIN(search->below.position, search->above.position);
        gint64 high = MAX(search->below.position, search->above.position);
        /* A rate has far more values than a run has end times. */
        bool is_exact = search->variable->unit == SWEEP_UNIT_BYTES_PER_SECOND &&
                        search->above.end == search->target;
        if (low + 1 >= high || is_exact)
            return true;
        long double estimate = step % 3 == 0 ? ((long double)low + (long double)high) / 2
                                             : interpolate_position(search);
        gint64 position = CLAMP(llroundl(estimate), low + 1, high - 1);
        ToleranceSample sample;
        g_autoptr(GError) cause = nullptr;
        if (!measure_sample(search, position, &sample, &cause)) {
            g_autofree char *value = format_position(search->variable, position);
            g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN,
                        "--tolerance: the run fails at %s=%s: %.*s", search->variable->name, value,
                        (int)strcspn(cause->message, "\n"), cause->message);
            return false;
        }
        *(sample.end >= search->target ? &search->above : &search->below) = sample;
    }
}

/* Searches first in the direction in which a run usually becomes longer. */
static bool find_bracket_in_either_direction(ToleranceSearch *search, double percent,
                                             GError **error)
{
    bool is_rate = search->variable->unit == SWEEP_UNIT_BYTES_PER_SECOND;
    ToleranceSample start = search->below;
    if (find_bracket(search, !is_rate))
        return true;
    gint64 first_extreme = search->below.position;
    search->below = start;
    if (find_bracket(search, is_rate))
        return true;
    g_autofree char *min =
        format_position(search->variable, MIN(first_extreme, search->below.position));
    g_autofree char *max =
        format_position(search->variable, MAX(first_extreme, search->below.position));
    g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN,
                "--tolerance: no value of %s from %s to %s makes the run %g%% longer",
                search->variable->name, min, max, percent);
    return false;
}

bool tolerance_search(const Tolerance *tolerance, const Config *config, Time base_end,
                      ToleranceResult *result, GError **error)
{
    const Variable *variable = &tolerance->variable;
    /* The factor absorbs the binary rounding of a percentage such as 0.1. */
    long double delay = ceill((long double)base_end * tolerance->percent / 100 * (1 - 1e-15L));
    ToleranceSearch search = {
        variable, config,
        .target = (Time)MIN((long double)base_end + MAX(delay, 1), (long double)TIME_MAX)};
    gint64 position = 0;
    if (!get_position(variable, config, &position, error) ||
        !measure_sample(&search, position, &search.below, error))
        return false;
    search.operation_limit =
        MAX(MIN_OPERATION_LIMIT,
            saturating_multiply(search.below.operation_count, MAX_OPERATION_GROWTH));
    search.above = search.below;
    if (search.below.end < search.target &&
        !(find_bracket_in_either_direction(&search, tolerance->percent, error) &&
          narrow_bracket(&search, error)))
        return false;
    *result = (ToleranceResult){{format_position(variable, search.above.position),
                                 (double)search.above.position / (double)variable->resolution},
                                search.above.end};
    return true;
}
