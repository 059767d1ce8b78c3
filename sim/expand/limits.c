/* Rejects a run that would exceed --max-events before its operations are stored. */
#include "base/units.h"
#include "sim/expand/expander.h"

#include <stdlib.h>

/* An estimate from a sample rejects a run only if it exceeds the limit by this factor. */
static constexpr int ESTIMATE_MARGIN = 2;
/* Loops are extrapolated after each multiple of this many iterations. */
static constexpr int SAMPLED_ITERATION_COUNT = 4096;
static constexpr int SAMPLED_TASK_COUNT = 128;
/* A statement's remaining operations are counted once it has had this many peers, in total and on
 * average per task. A sparse statement is thus never evaluated twice. */
static constexpr gint64 DENSE_PEER_COUNT = 1 << 20;
static constexpr gint64 DENSE_PEERS_PER_TASK = 8;

[[gnu::noinline]] static void report_operation_limit(Expander *expander, const Stmt *stmt)
{
    eval_fail(expander->eval, stmt->span,
              "this takes the run past %s operations; --max-events raises the limit",
              units_format_count(expander->settings->max_events).text);
}

bool expander_check_operation_limit(Expander *expander, const Stmt *stmt, gint64 count)
{
    gint64 needed = saturating_add(
        saturating_add(expander->schedule->operation_count, expander->collective_message_count),
        builder_scale_by_trip_count(&expander->builder, count));
    if (G_UNLIKELY(needed > expander->settings->max_events || needed == G_MAXINT64))
        report_operation_limit(expander, stmt);
    return expander->eval->error == nullptr;
}

static bool check_estimate(Expander *expander, const Stmt *stmt, double count)
{
    return expander_check_operation_limit(expander, stmt,
                                          (gint64)MIN(count / ESTIMATE_MARGIN, 0x1p62));
}

void expander_check_random_iterations(Expander *expander, const Stmt *stmt, gint64 start,
                                      gint64 done, gint64 iteration_count)
{
    if (done % SAMPLED_ITERATION_COUNT != 0)
        return;
    gint64 emitted =
        (expander->schedule->operation_count - start) / expander->builder.trip_count_product;
    check_estimate(expander, stmt,
                   (double)emitted / (double)done * (double)(iteration_count - done));
}

/* Overwrites Expander.peers. */
static gint64 count_task_messages(Expander *expander, const FanOut *fan_out, guint32 task)
{
    Eval *eval = expander->eval;
    const Expr *count = fan_out->stmt->message.count;
    expander_bind(expander, fan_out->tasks, task);
    gint64 peer_count = expander->settings->task_count - 1;
    if (fan_out->peers->kind != TASKS_ALL_OTHER || fan_out->has_count_per_peer) {
        eval_tasks(eval, fan_out->peers, task, &expander->peers);
        peer_count = expander->peers.count;
    }
    bool is_per_peer = fan_out->has_count_per_peer;
    gint64 sum = 0;
    for (guint32 i = 0; i < (is_per_peer ? peer_count : MIN(peer_count, 1)); i++) {
        if (is_per_peer)
            expander_bind(expander, fan_out->peers, expander->peers.ids[i]);
        gint64 message_count = eval_int(eval, count);
        sum = saturating_add(sum, MAX(message_count, 0));
    }
    return is_per_peer ? sum : saturating_multiply(sum, peer_count);
}

static gint64 count_task_operations(Expander *expander, const FanOut *fan_out, guint32 task)
{
    return saturating_multiply(count_task_messages(expander, fan_out, task),
                               fan_out->operations_per_message);
}

static int compare_counts(const void *first, const void *second)
{
    gint64 a = *(const gint64 *)first, b = *(const gint64 *)second;
    return (a > b) - (a < b);
}

/* The mean over random tasks, with each clipped to the upper quartile so that a few tasks with many
 * operations cannot inflate it. */
static double estimate_mean_operations(Expander *expander, const FanOut *fan_out,
                                       const guint32 *tasks, guint32 task_count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    gint64 counts[SAMPLED_TASK_COUNT];
    for (int i = 0; i < SAMPLED_TASK_COUNT; i++)
        counts[i] = count_task_operations(expander, fan_out,
                                          tasks[g_rand_int_range(random, 0, (gint32)task_count)]);
    qsort(counts, SAMPLED_TASK_COUNT, sizeof *counts, compare_counts);
    double sum = 0;
    for (int i = 0; i < SAMPLED_TASK_COUNT; i++)
        sum += (double)counts[MIN(i, SAMPLED_TASK_COUNT * 3 / 4)];
    return sum / SAMPLED_TASK_COUNT;
}

[[gnu::noinline]] static bool check_remaining_tasks(Expander *expander, const FanOut *fan_out,
                                                    guint32 first_index)
{
    const guint32 *tasks = expander->executing_tasks.ids + first_index;
    guint32 task_count = expander->executing_tasks.count - first_index;
    double estimate = estimate_mean_operations(expander, fan_out, tasks, task_count) * task_count;
    if (!check_estimate(expander, fan_out->stmt, estimate))
        return false;
    /* Near the limit only an exact count can decide. */
    if (estimate * (double)expander->builder.trip_count_product * ESTIMATE_MARGIN <
        (double)expander->settings->max_events)
        return true;
    gint64 count = 0;
    for (guint32 i = 0;
         i < task_count && expander_check_operation_limit(expander, fan_out->stmt, count); i++)
        count = saturating_add(count, count_task_operations(expander, fan_out, tasks[i]));
    return expander_check_operation_limit(expander, fan_out->stmt, count);
}

bool expander_check_fan_out(Expander *expander, FanOut *fan_out, guint32 index)
{
    if (G_LIKELY(fan_out->peer_count < DENSE_PEER_COUNT) || fan_out->is_checked ||
        fan_out->peer_count < DENSE_PEERS_PER_TASK * index || expander->allowed != nullptr)
        return true;
    fan_out->is_checked = true;
    return check_remaining_tasks(expander, fan_out, index);
}
