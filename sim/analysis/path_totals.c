#include "sim/analysis/path_totals.h"

#include "sim/machine/noise.h"

#include <string.h>

/* Link delays */

StepDelayIterator step_delay_iterator_make(const CriticalPathAnalysis *analysis,
                                           const PathStep *step)
{
    StepDelayIterator iterator = {.next = analysis->has_gap ? nullptr : step->delays.links};
    for (const LinkDelay *delay = iterator.next; delay != nullptr; delay = delay->next) {
        if (delay->cause == DELAY_ROUND_TRIPS)
            continue;
        Cost cost = delay_cause_get_cost(delay->cause);
        iterator.remaining_delays[cost] =
            saturating_add(iterator.remaining_delays[cost], delay->duration);
        iterator.remaining_costs[cost] = MIN(iterator.remaining_delays[cost], step->costs[cost]);
    }
    return iterator;
}

bool step_delay_iterator_next(StepDelayIterator *iterator, LinkDelay *delay)
{
    while (iterator->next != nullptr) {
        *delay = *iterator->next;
        iterator->next = delay->next;
        if (delay->cause == DELAY_ROUND_TRIPS)
            continue;
        Cost cost = delay_cause_get_cost(delay->cause);
        Time unscaled = MIN(delay->duration, iterator->remaining_delays[cost]);
        if (unscaled == 0)
            continue;
        delay->duration = (Time)((TimeSum)unscaled * iterator->remaining_costs[cost] /
                                 iterator->remaining_delays[cost]);
        iterator->remaining_delays[cost] -= unscaled;
        iterator->remaining_costs[cost] -= delay->duration;
        if (delay->duration > 0)
            return true;
    }
    return false;
}

/* `links` is a PathLinkTotals for each link index, and grows as needed. */
static void add_link_delays(CriticalPathAnalysis *analysis, const PathStep *step, GArray *links)
{
    StepDelayIterator iterator = step_delay_iterator_make(analysis, step);
    for (LinkDelay delay; step_delay_iterator_next(&iterator, &delay);) {
        if (delay.link >= links->len)
            g_array_set_size(links, delay.link + 1);
        PathLinkTotals *totals = &g_array_index(links, PathLinkTotals, delay.link);
        totals->link = delay.link;
        totals->sum += delay.duration;
        totals->delays[delay.cause] += delay.duration;
        analysis->link_delays[delay.cause] += delay.duration;
    }
}

/* Sensitivity */

/* The part of the step's contention that is proportional to the time per byte. */
static Time get_contention_byte_time(const CriticalPathAnalysis *analysis, const PathStep *step)
{
    Time contention = step->costs[COST_CONTENTION], byte_time = 0;
    StepDelayIterator iterator = step_delay_iterator_make(analysis, step);
    for (LinkDelay delay; step_delay_iterator_next(&iterator, &delay);) {
        if (delay_cause_get_cost(delay.cause) != COST_CONTENTION)
            continue;
        contention -= delay.duration;
        if (delay.cause != DELAY_DROPPED) /* a retransmission timeout is fixed */
            byte_time += delay.duration;
    }
    /* The rest is taken to be a wait for the receiver to handle messages like this one. */
    Time transfer = step->costs[COST_TRANSFER];
    TimeSum service_time = (TimeSum)transfer + step->costs[COST_OVERHEAD] / 2;
    return byte_time + (transfer > 0 ? (Time)((TimeSum)contention * transfer / service_time) : 0);
}

/* The step must have link delays, not a dependency. */
static Time get_round_trip_latency(const PathStep *step)
{
    for (const LinkDelay *delay = step->delays.links; delay != nullptr; delay = delay->next)
        if (delay->cause == DELAY_ROUND_TRIPS)
            return delay->duration;
    return 0;
}

/* Adds the step's part of the sensitivity, and returns the step that has the next part. */
static const PathStep *add_sensitivity(CriticalPathAnalysis *analysis, const PathStep *step)
{
    Dependency dependency = {step->previous, step->costs[COST_LATENCY], step->costs[COST_TRANSFER]};
    if (analysis->has_gap && step->delays.dependency != nullptr) {
        dependency = *step->delays.dependency;
    } else if (step->costs[COST_CONTENTION] > 0) {
        dependency.transfer += get_contention_byte_time(analysis, step);
        Time round_trips = MIN(get_round_trip_latency(step), dependency.transfer);
        dependency.latency += round_trips;
        dependency.transfer -= round_trips;
    }
    analysis->sensitivity.latency_doubled += dependency.latency;
    analysis->sensitivity.bandwidth_halved += dependency.transfer;
    return dependency.origin;
}

/* Rankings */

static int compare_by_sum_descending(gconstpointer first, gconstpointer second)
{
    Time a = *(const Time *)first, b = *(const Time *)second;
    return (a < b) - (a > b);
}

static_assert(offsetof(PathLinkTotals, sum) == 0 && offsetof(PathTaskTotals, sum) == 0);

/* Each element of `totals` begins with its sum. Returns a copy in the run's arena of those with a
 * positive sum, in descending order of it, and sets their count. */
static gconstpointer rank_totals(const Run *run, GArray *totals, guint32 *count)
{
    gsize size = g_array_get_element_size(totals);
    *count = 0;
    for (guint i = 0; i < totals->len; i++) {
        gconstpointer element = totals->data + i * size;
        if (*(const Time *)element > 0)
            memmove(totals->data + (*count)++ * size, element, size);
    }
    if (*count == 0)
        return nullptr;
    g_array_sort(g_array_set_size(totals, *count), compare_by_sum_descending); /* stable */
    return memcpy(spill_arena_alloc(run->arena, *count * size), totals->data, *count * size);
}

/* `tasks` is a PathTaskTotals for each task, and grows as needed. */
static void add_costs(CriticalPathAnalysis *analysis, const PathStep *step, GArray *tasks)
{
    if (step->from >= tasks->len)
        g_array_set_size(tasks, step->from + 1);
    PathTaskTotals *task = &g_array_index(tasks, PathTaskTotals, step->from);
    Time *site_costs = analysis->site_breakdowns[step->site->id].path;
    for (Cost cost = 0; cost < COST_COUNT; cost++) {
        Time time = step->costs[cost];
        site_costs[cost] += time;
        task->costs[cost] += time;
    }
}

static void sum_task_costs(CriticalPathAnalysis *analysis, GArray *tasks)
{
    for (guint32 id = 0; id < tasks->len; id++) {
        PathTaskTotals *task = &g_array_index(tasks, PathTaskTotals, id);
        task->task = id;
        for (Cost cost = 0; cost < COST_COUNT; cost++) {
            task->sum += task->costs[cost];
            analysis->total.path[cost] += task->costs[cost];
        }
    }
}

void critical_path_sum_steps(CriticalPathAnalysis *analysis, const Run *run,
                             const RouteDelayFinder *routes)
{
    g_autoptr(GArray) links = g_array_new(false, true, sizeof(PathLinkTotals));
    g_autoptr(GArray) tasks = g_array_new(false, true, sizeof(PathTaskTotals));
    Straggler *straggler = &analysis->straggler;
    *straggler = (Straggler){.slowdown = 1};
    straggler->task = noise_get_slow_task(run->settings.noise, &straggler->slowdown);
    Time slowed_time = 0;

    const PathStep *sensitive_step = analysis->last_step;
    for (const PathStep *step = analysis->last_step; step != nullptr;
         step = path_step_get_previous(run, step)) {
        analysis->step_count++;
        add_costs(analysis, step, tasks);
        if (!analysis->has_gap && step->delays.links != nullptr)
            add_link_delays(analysis, step, links);
        if (step->task == straggler->task && step->site->kind != OP_SLEEP)
            slowed_time += step->costs[COST_COMPUTATION];
        /* The two traversals keep pace, so that a spilled path is read once. */
        while (sensitive_step != nullptr && (sensitive_step->end >= step->end || !step->previous))
            sensitive_step = add_sensitivity(analysis, sensitive_step);
    }
    sum_task_costs(analysis, tasks);
    if (slowed_time > 0)
        straggler->delay = slowed_time - time_from_real((double)slowed_time / straggler->slowdown);
    for (guint32 link = 0; link < links->len; link++)
        g_array_index(links, PathLinkTotals, link).bypassed_link =
            routes != nullptr ? route_delay_finder_get_bypassed_link(routes, link) : NO_LINK;
    analysis->links = rank_totals(run, links, &analysis->link_count);
    analysis->tasks = rank_totals(run, tasks, &analysis->task_count);
}
