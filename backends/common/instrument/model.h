/* The format-independent values of an instrumented trace: threads, counters, call stacks, the clock
 * and identifiers. Each is a pure function of the seed and its arguments, so all writers and
 * `truth` agree, in any order of calls. All times are whole nanoseconds since the start of the run.
 */
#pragma once

#include "backends/common/communicators.h"
#include "backends/common/instrument/features.h"
#include "sim/machine/nodes.h"
#include "sim/results/span_iterator.h"

/* Without FEATURE_CLOCK the origin is 0 and the rate is 1 GHz. */
typedef struct {
    guint64 ticks_per_second;
    guint64 origin_ticks, origin_ns; /* the same instant, a whole number of seconds */
} TraceClock;

typedef struct {
    const Run *run;
    guint features;       /* Feature flags */
    guint32 thread_count; /* per task; 1 without FEATURE_THREADS */
    guint32 node_count;
    TraceClock clock;
    CollectiveCallMapper *mapper;
    Communicators *communicators;
} InstrumentModel;

/* The RecordFlags that a run needs for a model with these features. */
guint instrument_get_record_flags(guint features);

/* Also valid without any feature. */
InstrumentModel *instrument_model_new(const Run *run, const Instrumentation *instrumentation);
void instrument_model_free(InstrumentModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InstrumentModel, instrument_model_free)

static inline bool instrument_has(const InstrumentModel *model, Feature feature)
{
    return (model->features & feature) != 0;
}

/* A seeded hash of (`feature`, `owner`, `index`). */
guint64 instrument_hash(const InstrumentModel *model, Feature feature, guint32 owner,
                        guint64 index);

static inline guint32 instrument_get_node(const InstrumentModel *model, guint32 task)
{
    return node_layout_locate_task(model->run->settings.nodes, task).node;
}

/* Threads */

/* The time that `thread` computes, from the fork, in the task's computation `computation_index`.
 * Thread 0 makes all MPI calls and takes the whole `duration`; each other takes 50% to 100%. */
guint64 instrument_get_thread_ns(const InstrumentModel *model, guint32 task,
                                 guint64 computation_index, guint32 thread, guint64 duration);

/* `op` is an OP_COMPUTE. It joins at Op.completed. */
static inline guint64 op_get_fork_ns(const Op *op)
{
    return time_to_ns(op->completed - op->compute_time);
}

/* Counters */

typedef enum {
    HARDWARE_INSTRUCTIONS,
    HARDWARE_CYCLES,
    HARDWARE_L1_MISSES,
    HARDWARE_L2_MISSES,
    HARDWARE_L3_MISSES,
    HARDWARE_BRANCHES,
    HARDWARE_BRANCH_MISSES,
    HARDWARE_STALLS,
    HARDWARE_COUNTER_COUNT,
} HardwareCounter;

/* PAPI's name, such as "PAPI_TOT_INS", and its description, such as "Instr completed". */
const char *hardware_counter_get_name(HardwareCounter counter);
const char *hardware_counter_get_description(HardwareCounter counter);

constexpr int COUNTER_RATE_FRACTION_BITS = 24;

/* Events per nanosecond of computation, in fixed point. A task's threads have equal rates. */
typedef struct {
    guint32 rates[HARDWARE_COUNTER_COUNT];
} CounterRates;

CounterRates instrument_get_counter_rates(const InstrumentModel *model, guint32 task);

/* The cumulative value on a thread that has computed for `computed_ns` in total. */
static inline guint64 counter_rates_get_value(const CounterRates *rates, HardwareCounter counter,
                                              guint64 computed_ns)
{
    return (guint64)((TimeSum)computed_ns * rates->rates[counter] >> COUNTER_RATE_FRACTION_BITS);
}

/* Callers */

/* A function that is executing `line`. */
typedef struct {
    const Site *function; /* a statement, loop or region; null for `main` */
    guint32 line;
} StackFrame;

static inline bool site_makes_calls(const Site *site)
{
    return site_is_operation(site) && site->state != STATE_RUNNING;
}

/* The frame that calls `site`. The stack of an operation is the caller of its site, then the caller
 * of that frame's function, and so on up to `main`: Site.depth + 1 frames. */
static inline StackFrame site_get_caller(const Site *site)
{
    return (StackFrame){site->parent, site->line};
}

/* Clock */

/* Includes the origin. Rounds up, so (ticks - origin_ticks) * 10^9 / ticks_per_second, rounded
 * down, is `ns` again. */
static inline guint64 trace_clock_get_ticks(const TraceClock *clock, guint64 ns)
{
    const guint64 ns_per_second = TIME_S / TIME_NS;
    return clock->origin_ticks + ns / ns_per_second * clock->ticks_per_second +
           (ns % ns_per_second * clock->ticks_per_second + ns_per_second - 1) / ns_per_second;
}

/* The node's clock minus the global clock: constant, from 1 us to 1 ms in either direction. It is 0
 * on node 0, and without FEATURE_CLOCK. */
gint64 instrument_get_node_offset_ns(const InstrumentModel *model, guint32 node);
gint64 instrument_get_node_offset_ticks(const InstrumentModel *model, guint32 node);

/* Identifiers */

/* Maps `index` injectively to an identifier from 1 to 3 * `index` + 24, with gaps and out of order.
 * Each `scope` has its own mapping: pass the task or location for local tables, or any constant for
 * a global one. Returns `index` without FEATURE_LOCAL_IDS. */
guint64 instrument_get_local_id(const InstrumentModel *model, guint32 scope, guint64 index);

/* The pid or tid with this run-wide `index`. The first indices are the tasks' processes. */
guint64 instrument_get_system_id(const InstrumentModel *model, guint64 index);

/* The operating system's identifier of a thread, unique in the run and below 2^31 for up to 2^29
 * threads. That of thread 0 is the pid. `thread_count` may exceed InstrumentModel.thread_count, for
 * a format with additional tracks. */
guint64 instrument_get_tid(const InstrumentModel *model, guint32 task, guint32 thread,
                           guint32 thread_count);
