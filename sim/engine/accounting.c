#include "sim/engine/accounting.h"

#include "sim/engine/collective_progress.h"
#include "sim/engine/critical_path_tracker.h"

/* This and account_interval() stay out of line. A flattened event loop would otherwise contain the
 * whole tracker, which slows the runs that have none. */
[[gnu::noinline, gnu::flatten]] void account_message_overhead(Engine *engine,
                                                              EngineMessage *message, Side side,
                                                              Time duration, Time transfer)
{
    Task *task = get_poster(engine, &message->base, side);
    account_overhead(engine, task, duration);
    if (engine->tracker != nullptr)
        tracker_add_overhead(engine->tracker, task, message, side, duration, transfer);
}

/* The delay between two operations is in no total. */
static Time get_interval_begin(const Task *task, const TaskAccount *account)
{
    return MAX(account->accounted_until, task->posted);
}

static void add_to_totals(const Engine *engine, const Task *task, Time duration, Time waiting)
{
    SiteTotals *site_totals = get_site_totals(engine, task->descriptor->site);
    site_totals->time += (guint64)duration;
    site_totals->waiting += (guint64)waiting;
    engine->run->task_breakdowns[task->id].waiting += waiting;
}

[[gnu::noinline, gnu::flatten]] void account_interval(Engine *engine, Task *task, Time busy_until,
                                                      Time end)
{
    TaskAccount *account = get_account(engine, task);
    Interval interval = {get_interval_begin(task, account), end, busy_until,
                         .compute_time = account->compute_time};
    if (end == interval.begin)
        return;
    Time remainder = end - interval.begin - interval.compute_time;
    interval.overhead = MIN(account->pending_overhead, remainder);
    interval.waiting = remainder - interval.overhead;
    interval.remaining_overhead = account->pending_overhead - interval.overhead;
    *account = (TaskAccount){end, interval.remaining_overhead, 0};
    if (!task->is_progress_context)
        add_to_totals(engine, task, end - interval.begin, interval.waiting);
    if (engine->tracker != nullptr)
        tracker_add_interval(engine->tracker, task, &interval);
}

void account_deadlock(Engine *engine, Task *task)
{
    Time waiting = engine->run->end - get_interval_begin(task, get_account(engine, task));
    add_to_totals(engine, task, waiting, waiting);
    if (engine->tracker != nullptr)
        tracker_add_deadlock_wait(engine->tracker, task, waiting);
}

void account_computation(Engine *engine, guint32 task, Time duration)
{
    engine->accounts[task].compute_time = duration;
    engine->run->task_breakdowns[task].computing += duration;
}

void close_account(Engine *engine, guint32 task)
{
    TaskBreakdown *breakdown = &engine->run->task_breakdowns[task];
    breakdown->overhead = -breakdown->waiting - breakdown->computing;
    for (TaskState state = 0; state < STATE_COUNT; state++)
        breakdown->overhead += engine->task_totals[task].in_state[state];
}
