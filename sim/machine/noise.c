#include "sim/machine/noise.h"

#include "base/hash.h"
#include "base/suboptions.h"

struct Noise {
    double jitter;       /* from 0 to 1 */
    Time period, detour; /* both 0, or 0 <= detour < period */
    guint32 slow_task;   /* or NO_SLOW_TASK */
    double slowdown;     /* at least 1; 0 without a slow task */
};

static constexpr double DEFAULT_SLOWDOWN = 2;

static bool parse_percentage(const SuboptionSpec *, const char *text, gpointer field,
                             GError **error)
{
    char *end;
    double percent = g_ascii_strtod(text, &end);
    if (end == text || !g_str_equal(end, "%") || !(percent >= 0 && percent <= 100))
        return set_usage_error(error, "'%s' is not a percentage from 0%% to 100%%, such as 5%%",
                               text);
    *(double *)field = percent / 100;
    return true;
}

static bool parse_task(const SuboptionSpec *, const char *text, gpointer field, GError **error)
{
    return suboption_read_count(text, 0, TASKS_MAX - 1, field, error);
}

static const SuboptionSpec noise_keys[] = {
    {"jitter", parse_percentage, offsetof(Noise, jitter), nullptr},
    {"period", suboption_parse_time, offsetof(Noise, period), nullptr},
    {"detour", suboption_parse_time, offsetof(Noise, detour), nullptr},
    {"slow-task", parse_task, offsetof(Noise, slow_task), nullptr},
    {"slowdown", suboption_parse_factor, offsetof(Noise, slowdown), nullptr},
    {},
};

static bool check_detour_keys(Noise *noise, GError **error)
{
    if ((noise->period == TIME_NEVER) != (noise->detour == TIME_NEVER))
        return set_usage_error(
            error, "period and detour must both be given, as in period=1ms,detour=25us");
    if (noise->period == TIME_NEVER)
        noise->period = noise->detour = 0;
    else if (noise->detour >= noise->period)
        return set_usage_error(
            error, "detour must be shorter than period, or no computation can progress");
    return true;
}

static bool check_straggler_keys(Noise *noise, GError **error)
{
    if (noise->slow_task == NO_SLOW_TASK)
        return noise->slowdown == 0 ||
               set_usage_error(error, "slowdown needs slow-task, as in slow-task=5,slowdown=2");
    if (noise->slowdown == 0)
        noise->slowdown = DEFAULT_SLOWDOWN;
    return true;
}

Noise *noise_parse(const char *text, GError **error)
{
    Noise noise = {.period = TIME_NEVER, .detour = TIME_NEVER, .slow_task = NO_SLOW_TASK};
    if (!suboptions_parse(text, "key", noise_keys, &noise, error) ||
        !check_detour_keys(&noise, error) || !check_straggler_keys(&noise, error))
        return nullptr;
    return g_memdup2(&noise, sizeof noise);
}

bool noise_check_task_count(const Noise *noise, guint32 task_count, GError **error)
{
    return noise->slow_task == NO_SLOW_TASK || noise->slow_task < task_count ||
           set_usage_error(error, "slow-task: there is no task %u; the tasks are 0 to %u",
                           noise->slow_task, task_count - 1);
}

guint32 noise_get_slow_task(const Noise *noise, double *slowdown)
{
    if (noise == nullptr)
        return NO_SLOW_TASK;
    *slowdown = noise->slowdown;
    return noise->slow_task;
}

static TimeSum apply_jitter(const Noise *noise, guint64 random, Time duration)
{
    double deviation = 2 * hash_to_fraction(random) - 1; /* from -1 to 1 */
    return MAX(1, duration + (TimeSum)((double)duration * noise->jitter * deviation));
}

/* Each period begins with its detour. The work starts at `offset` within a period. */
static TimeSum apply_detours(const Noise *noise, Time offset, TimeSum work)
{
    Time usable = noise->period - noise->detour;
    Time remaining_detour = MAX(0, noise->detour - offset);
    Time used = MAX(0, offset - noise->detour);
    TimeSum later_detour_count = MIN((used + work - 1) / usable, TIME_MAX);
    return remaining_detour + work + later_detour_count * noise->detour;
}

/* Random values are hashes of (seed, task, index), so they do not depend on the order in which
 * tasks run. */
Time noise_apply(const Noise *noise, gint32 seed, guint32 task, guint64 index, Time start,
                 Time duration)
{
    if (duration == 0)
        return 0;
    if (task == noise->slow_task)
        duration = time_from_real((double)duration * noise->slowdown);
    guint64 task_hash = hash_splitmix64((guint64)(guint32)seed << 32 | task);
    TimeSum result = apply_jitter(noise, hash_splitmix64(task_hash + index), duration);
    if (noise->detour > 0) {
        guint64 period = (guint64)noise->period;
        result =
            apply_detours(noise, (Time)((task_hash % period + (guint64)start) % period), result);
    }
    return (Time)MIN(result, TIME_MAX);
}
