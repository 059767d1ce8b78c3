/* Ends waits. If the run has accounts, it also divides each task's time into computation, overhead
 * and waiting, and sums it by site. */
#pragma once

#include "sim/engine/state.h"

static inline TaskAccount *get_account(const Engine *engine, Task *task)
{
    return task->is_progress_context ? &((ProgressContext *)task)->account
                                     : &engine->accounts[task->id];
}

static inline void account_overhead(const Engine *engine, Task *task, Time duration)
{
    TaskAccount *account = get_account(engine, task);
    account->pending_overhead = saturating_add(account->pending_overhead, duration);
}

/* See engine_add_overhead(). */
void account_message_overhead(Engine *engine, EngineMessage *message, Side side, Time duration,
                              Time transfer);
/* Accounts the operation's time up to `end`. The task's processor was busy until `busy_until`. */
void account_interval(Engine *engine, Task *task, Time busy_until, Time end);
/* Accounts the rest of the run as waiting. */
void account_deadlock(Engine *engine, Task *task);
void account_computation(Engine *engine, guint32 task, Time duration);
/* After the task's last operation: the time that is neither computation nor waiting is overhead. */
void close_account(Engine *engine, guint32 task);

/* Advances the task's clock to `busy_until`, or to the last completion that it waited for. */
static inline void end_wait(Engine *engine, Task *task, Time busy_until)
{
    Time end = busy_until;
    if (task->awaited_set != REQUESTS_NONE)
        end = MAX(end, *get_last_completion(task, task->awaited_set));
    if (G_UNLIKELY(engine->accounts != nullptr))
        account_interval(engine, task, busy_until, end);
    task->clock = end;
    task->awaited_set = REQUESTS_NONE;
}
