#include "sim/expand/expander.h"

#include "sim/collectives/kinds.h"

static constexpr int CHECKS_PER_REPORT = 4096;

void expander_init(Expander *expander, Eval *eval, const Settings *settings,
                   const NetworkOracle *oracle, AlgorithmSelector *selector)
{
    const Program *program = eval->program;
    Schedule *schedule = schedule_new(program->source, settings->task_count);
    schedule->has_outputs = program->has_outputs;
    schedule->has_logs = program->has_logs;
    *expander = (Expander){
        .eval = eval,
        .settings = settings,
        .schedule = schedule,
        .intern_table = intern_table_new(schedule),
        .oracle = oracle,
        .selector = selector,
        .node_groupings = g_ptr_array_new(),
        .sites = g_new0(const Site *, 2 * (gsize)program->stmts_by_id->len),
        .statement_flags = g_new0(guint8, program->stmts_by_id->len),
        .members = g_array_new(false, false, sizeof(guint32)),
        .captured = g_array_new(false, false, sizeof(double)),
    };
    builder_init(&expander->builder, schedule);
}

Schedule *expander_finish(Expander *expander)
{
    g_autoptr(Schedule) schedule = expander->schedule;
    builder_finish(&expander->builder);
    intern_table_finish(expander->intern_table);
    g_hash_table_unref(expander->calibration_cache);
    g_free(expander->sites);
    g_free(expander->statement_flags);
    g_free(expander->executing_tasks.ids);
    g_free(expander->peers.ids);
    g_free(expander->deferred);
    g_ptr_array_unref(expander->node_groupings);
    g_array_unref(expander->members);
    g_array_unref(expander->captured);
    if (expander->eval->error == nullptr)
        spill_arena_check_error(schedule->arena, &expander->eval->error);
    return expander->eval->error == nullptr ? g_steal_pointer(&schedule) : nullptr;
}

[[gnu::noinline]] static void report_progress(Expander *expander)
{
    if (expander->eval->error != nullptr)
        return;
    const Progress *progress = &expander->settings->progress;
    if (progress->report != nullptr)
        progress->report(progress->data, "expanding", expander->schedule->operation_count, 0);
    spill_arena_check_error(expander->schedule->arena, &expander->eval->error);
}

bool expander_check(Expander *expander, const Stmt *stmt)
{
    if (G_UNLIKELY(++expander->check_count % CHECKS_PER_REPORT == 0))
        report_progress(expander);
    if (expander_check_operation_limit(expander, stmt, 0) &&
        G_UNLIKELY(expander->bytes == G_MAXINT64))
        eval_fail(expander->eval, stmt->span,
                  "this takes the run past 2**63 bytes sent, which is the limit");
    return expander->eval->error == nullptr;
}

void expander_eval_tasks(Expander *expander, const Stmt *stmt, const TaskDescription *tasks,
                         guint32 other_than, TaskList *list)
{
    eval_tasks(expander->eval, tasks, other_than, list);
    if (list->count == 0)
        expander->statement_flags[stmt->id] |= STATEMENT_MATCHED_NO_TASK;
}

static TaskState get_site_state(OpKind kind, bool async)
{
    switch (kind) {
    case OP_SEND:
        return async ? STATE_ASYNC_SEND : STATE_SEND;
    case OP_RECEIVE:
        return async ? STATE_ASYNC_RECEIVE : STATE_RECEIVE;
    case OP_WAIT_ALL:
        return STATE_AWAIT;
    case OP_SYNC:
        return STATE_SYNC;
    default:
        return op_kind_is_collective(kind) ? STATE_COLLECTIVE : STATE_RUNNING;
    }
}

[[gnu::noinline]] static const Site *add_site(Expander *expander, const Stmt *stmt, OpKind kind)
{
    bool is_implicit_receive = stmt->kind == STMT_SEND && kind == OP_RECEIVE;
    bool is_async = is_implicit_receive ? stmt->receive_async : stmt->message.async;
    Site fields = {
        .kind = kind,
        .state = get_site_state(kind, is_async),
        .parent = expander->parent,
        .stmt_id = stmt->id,
        .span = stmt->span,
        .line = stmt->line,
        .is_async = is_async,
        .is_region = stmt->kind == STMT_REGION,
        .is_implicit_receive = is_implicit_receive,
        .name = stmt->kind == STMT_REGION ? g_strdup(stmt->text) : nullptr,
    };
    expander->statement_flags[stmt->id] |= STATEMENT_EMITTED;
    return intern_add_site(expander->intern_table, &fields);
}

OpDescriptor expander_make_descriptor(Expander *expander, const Stmt *stmt, OpKind kind)
{
    /* A SEND also receives, and a loop may also synchronize. */
    const Site **cached =
        &expander->sites[2 * (gsize)stmt->id + (kind == OP_RECEIVE || kind == OP_SYNC)];
    if (G_UNLIKELY(*cached == nullptr))
        *cached = add_site(expander, stmt, kind);
    const Site *site = *cached;
    return (OpDescriptor){
        .site = site,
        .kind = kind,
        .state = site->state,
        .async = site->is_async,
        .root = NO_TASK,
        /* Like a warm-up, a calibration run does not change the counters. */
        .warmup = expander->warmup || expander->is_calibration,
    };
}
