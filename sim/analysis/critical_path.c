#include "sim/analysis/critical_path.h"

const char *cost_get_name(Cost cost)
{
    static const char *const names[COST_COUNT] = {
        "computation", "overhead", "latency", "transfer", "contention",
    };
    return names[cost];
}

const char *wait_cause_get_name(WaitCause cause)
{
    static const char *const names[WAIT_COUNT] = {
        "late_sender", "late_receiver", "imbalance", "contention", "in_flight", "deadlock",
    };
    return names[cause];
}

static const struct {
    const char *name;
    Cost cost;
} delay_causes[DELAY_CAUSE_COUNT] = {
    [DELAY_SLOW] = {"slow", COST_TRANSFER},         [DELAY_LONG] = {"long", COST_LATENCY},
    [DELAY_DETOUR] = {"detour", COST_LATENCY},      [DELAY_SHARED] = {"shared", COST_CONTENTION},
    [DELAY_QUEUED] = {"queued", COST_CONTENTION},   [DELAY_PAUSED] = {"paused", COST_CONTENTION},
    [DELAY_DROPPED] = {"dropped", COST_CONTENTION}, [DELAY_WINDOW] = {"window", COST_CONTENTION},
};

const char *delay_cause_get_name(DelayCause cause)
{
    return delay_causes[cause].name;
}

Cost delay_cause_get_cost(DelayCause cause)
{
    return delay_causes[cause].cost;
}

const PathStep *path_step_get_previous(const Run *run, const PathStep *step)
{
    /* Steps are allocated in order, and read-around makes the pages between two of them resident.
     */
    gsize distance = (guintptr)step - (guintptr)step->previous;
    spill_arena_record_access(run->arena, MIN(distance, SPILL_ARENA_READ_AROUND));
    return step->previous;
}
