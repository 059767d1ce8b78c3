/* Statements that involve no other task. */
#include "sim/expand/expander.h"

static Time get_duration(Expander *expander, const Stmt *stmt, OpKind kind)
{
    const Settings *settings = expander->settings;
    if (kind == OP_WAIT_ALL)
        return 0;
    if (kind != OP_COMPUTE && kind != OP_SLEEP)
        return settings->comp_time;
    Time duration = eval_duration(expander->eval, stmt->amount);
    return settings->ignores_durations ? settings->comp_time : duration;
}

static const double *capture_values(Expander *expander, const Stmt *stmt, const Site *site)
{
    g_array_set_size(expander->captured, stmt->capture_count);
    double *captured = (double *)expander->captured->data;
    eval_capture(expander->eval, stmt, captured);
    return intern_attachment(expander->intern_table, site, captured,
                             stmt->capture_count * sizeof(double));
}

static OpKind get_local_op_kind(StmtKind kind)
{
    static const OpKind kinds[] = {
        [STMT_AWAIT] = OP_WAIT_ALL,      [STMT_COMPUTE] = OP_COMPUTE, [STMT_SLEEP] = OP_SLEEP,
        [STMT_TOUCH] = OP_TOUCH,         [STMT_OUTPUT] = OP_OUTPUT,   [STMT_LOG] = OP_LOG,
        [STMT_AGGREGATE] = OP_AGGREGATE, [STMT_RESET] = OP_RESET,     [STMT_STORE] = OP_STORE,
        [STMT_RESTORE] = OP_RESTORE,     [STMT_ASSIGN] = OP_PROCSTMT, [STMT_BACKEND] = OP_BACKEND,
    };
    return kinds[kind];
}

/* Evaluates one task's operands, performs a reassignment, and returns the descriptor's index. */
static guint32 eval_local_operation(Expander *expander, const Stmt *stmt, OpDescriptor descriptor,
                                    guint32 task)
{
    Eval *eval = expander->eval;
    expander_bind(expander, stmt->tasks, task);
    eval->processor = expander_get_processor(expander, task);
    descriptor.duration = get_duration(expander, stmt, descriptor.kind);
    if (descriptor.kind == OP_OUTPUT || descriptor.kind == OP_LOG)
        descriptor.captured = capture_values(expander, stmt, descriptor.site);
    if (descriptor.kind == OP_PROCSTMT)
        eval_assign(eval, stmt, task);
    eval->processor = 0;
    return intern_descriptor(expander->intern_table, &descriptor);
}

void expand_local_statement(Expander *expander, const Stmt *stmt)
{
    OpKind kind = get_local_op_kind(stmt->kind);
    bool reports = kind == OP_OUTPUT || kind == OP_LOG;
    if (expander->warmup && (reports || kind == OP_AGGREGATE))
        return;
    const TaskList *tasks = &expander->executing_tasks;
    expander_eval_tasks(expander, stmt, stmt->tasks, NO_TASK, &expander->executing_tasks);
    if (tasks->count == 0)
        return;

    OpDescriptor descriptor = expander_make_descriptor(expander, stmt, kind);
    bool is_uniform = !reports && !stmt->has_side_effects &&
                      (stmt->amount == nullptr || !expr_uses_task_variable(stmt->amount));
    bool is_evaluated = false;
    OperationRun run = {.task_step = 1, .count = 1};
    for (guint32 i = 0; i < tasks->count; i += run.length) {
        run.task = tasks->ids[i];
        run.length = 1;
        if (!expander_allows(expander, run.task))
            continue;
        if (!is_evaluated)
            run.descriptor_index = eval_local_operation(expander, stmt, descriptor, run.task);
        is_evaluated = is_uniform;
        if (is_uniform)
            run.length = count_consecutive_tasks(tasks->ids + i, tasks->count - i);
        expander_emit(expander, run);
    }
}
