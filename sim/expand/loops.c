/* FOR loops. A loop-invariant body is expanded once, and the engine repeats it. */
#include "base/units.h"
#include "sim/expand/expander.h"

/* Of a timed loop under the logical clock, as in coNCePTuaL's Paraver back end. */
static constexpr int UNFILLED_ITERATION_COUNT = 3;

/* Iterations that are expanded individually count towards --max-events even if they emit nothing.
 */
static bool count_iterations(Expander *expander, const Stmt *stmt, gint64 iteration_count)
{
    gint64 limit = expander->settings->max_events;
    expander->iteration_count = saturating_add(expander->iteration_count, iteration_count);
    if (expander->iteration_count > limit || expander->iteration_count == G_MAXINT64)
        eval_fail(expander->eval, stmt->span,
                  "this takes the run past %s loop iterations; --max-events raises the limit",
                  units_format_count(limit).text);
    return expander->eval->error == nullptr;
}

/* Call after the first iteration, which began at the operation count `start`. */
static void check_equal_iterations(Expander *expander, const Stmt *stmt, gint64 start,
                                   gint64 iteration_count)
{
    gint64 operations_per_iteration =
        (expander->schedule->operation_count - start) / expander->builder.trip_count_product;
    expander_check_operation_limit(
        expander, stmt, saturating_multiply(operations_per_iteration, iteration_count - 1));
}

void expand_iterations(Expander *expander, const Stmt *stmt, gint64 iteration_count)
{
    if (iteration_count <= 0)
        return;
    gint64 expanded_count = stmt->body->has_side_effects ? iteration_count : 1;
    if (!count_iterations(expander, stmt, expanded_count))
        return;
    builder_open_repeat(&expander->builder, iteration_count / expanded_count);
    gint64 start = expander->schedule->operation_count;
    for (gint64 done = 1; done <= expanded_count && expander->eval->error == nullptr; done++) {
        expand_statement(expander, stmt->body);
        if (done == 1 && stmt->has_constant_op_count)
            check_equal_iterations(expander, stmt, start, expanded_count);
        else
            expander_check_random_iterations(expander, stmt, start, done, expanded_count);
    }
    builder_close_frame(&expander->builder);
}

static void expand_each_value(Expander *expander, const Stmt *stmt, Sequence *values)
{
    Eval *eval = expander->eval;
    gint64 iteration_count = sequence_get_length(values);
    gint64 start = expander->schedule->operation_count,
           *variable = &eval->variables[stmt->variable];
    guint64 outer_hash = expander->scope_hash;
    for (gint64 index = 0; eval->error == nullptr && sequence_next(values, variable); index++) {
        expander->scope_hash = extend_scope_hash(outer_hash, (guint64)*variable);
        expand_statement(expander, stmt->body);
        if (index == 0 && stmt->has_constant_op_count)
            check_equal_iterations(expander, stmt, start, iteration_count);
    }
    expander->scope_hash = outer_hash;
}

static void expand_for_each(Expander *expander, const Stmt *stmt)
{
    Eval *eval = expander->eval;
    g_autoptr(Sequence) values = eval_sequence(eval, stmt->ranges);
    if (eval->error != nullptr)
        return;
    if (stmt->variable == 0) {
        expand_iterations(expander, stmt, sequence_get_length(values));
    } else if (count_iterations(expander, stmt, sequence_get_length(values))) {
        expand_each_value(expander, stmt, values);
    }
}

/* `expr` is the loop's Stmt.amount or Stmt.warmup. */
static gint64 get_iteration_count(Expander *expander, const Stmt *stmt, const Expr *expr)
{
    if (expr == nullptr)
        return 0;
    if (stmt->kind == STMT_FOR_COUNT)
        return eval_int(expander->eval, expr);
    Time duration = eval_duration(expander->eval, expr);
    if (expander->oracle->is_physical)
        return calibrate_timed_loop(expander, stmt, duration);
    expander->schedule->has_unfilled_timed_loop = true;
    return expr == stmt->warmup ? duration > 0 : UNFILLED_ITERATION_COUNT;
}

static void expand_repetitions(Expander *expander, const Stmt *stmt)
{
    if (expander->settings->kill_reps) {
        expand_iterations(expander, stmt, 1);
        return;
    }
    bool outer_warmup = expander->warmup;
    expander->warmup = true;
    expand_iterations(expander, stmt, get_iteration_count(expander, stmt, stmt->warmup));
    if (stmt->synchronize)
        expand_sync(expander, stmt);
    expander->warmup = outer_warmup;
    expand_iterations(expander, stmt, get_iteration_count(expander, stmt, stmt->amount));
}

void expand_loop(Expander *expander, const Stmt *stmt)
{
    OpDescriptor marker = expander_make_descriptor(expander, stmt, OP_ENTER_LOOP);
    guint32 enter = intern_descriptor(expander->intern_table, &marker);
    marker.kind = OP_LEAVE_LOOP;
    builder_open_loop(&expander->builder, enter,
                      intern_descriptor(expander->intern_table, &marker));

    const Site *outer = expander->parent;
    expander->parent = marker.site;
    if (stmt->kind == STMT_REGION)
        expand_statement(expander, stmt->body);
    else if (stmt->kind == STMT_FOR_EACH)
        expand_for_each(expander, stmt);
    else
        expand_repetitions(expander, stmt);
    expander->parent = outer;
    builder_close_frame(&expander->builder);
}
