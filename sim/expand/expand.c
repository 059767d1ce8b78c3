#include "sim/expand/expand.h"

#include "base/units.h"
#include "sim/expand/expander.h"

static constexpr int WARNINGS_MAX = 10;

/* Each task executes only its own operations of the branch that it takes. */
static void expand_if_my_task(Expander *expander, const Stmt *stmt)
{
    Eval *eval = expander->eval;
    guint32 task_count = expander->settings->task_count;
    g_autofree guint8 *branch_masks =
        g_new0(guint8, 2 * (gsize)task_count); /* by branch, then by task */
    bool is_taken[2] = {false, false};
    for (eval->my_task = 0; eval->my_task < task_count; eval->my_task++) {
        if (!expander_allows(expander, eval->my_task))
            continue;
        gsize branch = eval_int(eval, stmt->condition) == 0;
        branch_masks[branch * task_count + eval->my_task] = true;
        is_taken[branch] = true;
    }

    const guint8 *outer = expander->allowed;
    guint64 outer_hash = expander->scope_hash;
    const Stmt *branches[2] = {stmt->body, stmt->else_body};
    for (gsize branch = 0; branch < 2; branch++) {
        expander->allowed = branch_masks + branch * task_count;
        expander->scope_hash = extend_scope_hash(outer_hash, branch);
        if (is_taken[branch] && branches[branch] != nullptr)
            expand_statement(expander, branches[branch]);
    }
    expander->allowed = outer;
    expander->scope_hash = outer_hash;
}

static void expand_if(Expander *expander, const Stmt *stmt)
{
    if (stmt->per_task)
        expand_if_my_task(expander, stmt);
    else if (eval_int(expander->eval, stmt->condition) != 0)
        expand_statement(expander, stmt->body);
    else if (stmt->else_body != nullptr)
        expand_statement(expander, stmt->else_body);
}

static void expand_block(Expander *expander, const Stmt *stmt)
{
    for (const Stmt *inner = stmt->body; inner != nullptr; inner = inner->next)
        expand_statement(expander, inner);
}

static void expand_assert(Expander *expander, const Stmt *stmt)
{
    if (eval_int(expander->eval, stmt->condition) == 0)
        eval_fail(expander->eval, stmt->span, "assertion failed: %s", stmt->text);
}

/* For a statement without effect on a simulation. */
static void skip_statement(Expander *, const Stmt *) {}

void expand_statement(Expander *expander, const Stmt *stmt)
{
    static void (*const functions[])(Expander *, const Stmt *) = {
        [STMT_BLOCK] = expand_block,
        [STMT_FOR_COUNT] = expand_loop,
        [STMT_FOR_TIME] = expand_loop,
        [STMT_FOR_EACH] = expand_loop,
        [STMT_REGION] = expand_loop,
        [STMT_IF] = expand_if,
        [STMT_ASSERT] = expand_assert,
        [STMT_SEND] = expand_send,
        [STMT_RECEIVE] = expand_receive,
        [STMT_SYNC] = expand_sync,
        [STMT_MULTICAST] = expand_multicast,
        [STMT_REDUCE] = expand_reduce,
        [STMT_REDUCE_SCATTER] = expand_reduce_scatter,
        [STMT_GATHER] = expand_gather,
        [STMT_SCATTER] = expand_scatter,
        [STMT_ALLGATHER] = expand_allgather,
        [STMT_ALLTOALL] = expand_alltoall,
        [STMT_TOUCH_BUFFER] = skip_statement,
        [STMT_BACKEND] = nullptr, /* the last kind; null stands for a local statement */
    };
    for (; stmt->kind == STMT_LET && expander->eval->error == nullptr; stmt = stmt->body)
        eval_bind(expander->eval, stmt->bindings);
    if (expander->eval->error != nullptr)
        return;
    (functions[stmt->kind] != nullptr ? functions[stmt->kind] : expand_local_statement)(expander,
                                                                                        stmt);
    expander_check(expander, stmt);
}

static void expand_top_level(Expander *expander, const Stmt *stmt)
{
    expander->parent = nullptr;
    if (!expander_check_operation_limit(expander, stmt, expander->settings->task_count))
        return;
    OpDescriptor descriptor = expander_make_descriptor(expander, stmt, OP_NEWSTMT);
    StoredInstruction instruction = {intern_descriptor(expander->intern_table, &descriptor), 0};
    builder_append_range(&expander->builder, 0, expander->settings->task_count, instruction, 1);
    expander->parent = descriptor.site;
    expand_statement(expander, stmt);
}

static void expand_repeats(Expander *expander, const Stmt *first)
{
    for (const Stmt *stmt = first; stmt != nullptr; stmt = stmt->next)
        expander->has_side_effects |= stmt->has_side_effects;
    gint64 repeat = expander->settings->repeat;
    gint64 expanded_count = expander->has_side_effects ? repeat : 1;

    builder_open_repeat(&expander->builder, repeat / expanded_count);
    for (gint64 i = 0; first != nullptr && i < expanded_count && expander->eval->error == nullptr;
         i++) {
        for (const Stmt *stmt = first; stmt != nullptr; stmt = stmt->next)
            expand_top_level(expander, stmt);
        /* Each remaining repetition starts a statement on every task. */
        if (i == 0 && expander->has_side_effects)
            expander_check_operation_limit(
                expander, first, saturating_multiply(repeat - 1, expander->settings->task_count));
        expander_check_random_iterations(expander, first, 0, i + 1, expanded_count);
    }
    builder_close_frame(&expander->builder);
}

static void warn_about_unexecuted_statements(const Expander *expander, const Stmt *first,
                                             GPtrArray *warnings)
{
    guint32 task_count = expander->settings->task_count;
    for (const Stmt *stmt = first; stmt != nullptr && warnings->len < WARNINGS_MAX;
         stmt = stmt->next) {
        if (expander->statement_flags[stmt->id] == STATEMENT_MATCHED_NO_TASK)
            g_ptr_array_add(warnings, source_format_diagnostic(
                                          expander->eval->program->source, stmt->span, "warning",
                                          "this statement is never executed: it names no task that "
                                          "exists in a run of %s %s; --tasks sets the number",
                                          units_format_count(task_count).text,
                                          task_count == 1 ? "task" : "tasks"));
        warn_about_unexecuted_statements(expander, stmt->body, warnings);
        warn_about_unexecuted_statements(expander, stmt->else_body, warnings);
    }
}

Schedule *expand_program(const Program *program, const Settings *settings,
                         const NetworkOracle *oracle, GPtrArray *warnings, GError **error)
{
    g_autoptr(Eval) eval =
        eval_new(program, settings->parameter_values, settings->task_count, settings->seed);
    g_autoptr(AlgorithmSelector) selector = algorithm_selector_new(settings, oracle);
    Expander expander;
    expander_init(&expander, eval, settings, oracle, selector);
    expander.calibration_cache = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    for (guint i = 0; i < program->stmts_by_id->len; i++)
        if (((const Stmt *)program->stmts_by_id->pdata[i])->kind == STMT_ASSIGN)
            expander.schedule->task_noun = "processor";
    expand_repeats(&expander, program->statements);
    warn_about_unexecuted_statements(&expander, program->statements, warnings);
    algorithm_selector_add_warning(selector, program->source, warnings);
    Schedule *schedule = expander_finish(&expander);
    if (schedule == nullptr)
        g_propagate_error(error, g_steal_pointer(&eval->error));
    return schedule;
}
