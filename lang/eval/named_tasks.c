/* Finds the highest task that a pattern names, without expanding it.
 *
 * The search executes the control statements only, and a repeated body once. The values of a FOR
 * EACH are searched by branch and bound: interval analysis of the body discards each range of
 * values that cannot name a task above the highest so far. */
#include "lang/eval/interval_analysis.h"
#include "lang/eval/ranges.h"
#include "lang/eval/state.h"
#include "lang/language_limits.h"

/* An IF on num_tasks may select another branch once the count has been raised. */
static constexpr int MAX_SEARCH_ROUNDS = 8;
/* A failed evaluation allocates a GError, and takes as long as many statements. */
static constexpr int STEPS_PER_ERROR = 100;

/* Values that differ between tasks or between random draws. */
static constexpr guint USES_UNKNOWN_VALUE = USES_MY_TASK | USES_RANDOM | USES_RANDOM_VARIABLE;
/* A task number that uses one of these adapts to the task count, and does not raise it. */
static constexpr guint USES_ADAPTIVE_VALUE =
    USES_UNKNOWN_VALUE | USES_TASK_COUNT | USES_TASK_VARIABLE;

typedef struct {
    Eval *eval;
    ValueBounds *variable_bounds; /* by Slot; exact, and equal to Eval.variables, unless bounding */
    gint64 max_task;
    Span max_task_span;
    bool is_bounding; /* expressions give intervals, and only `may_exceed` is updated */
    bool may_exceed;  /* some interval extends above `max_task` */
    guint loop_depth;
    gint64 step_limit, remaining_steps; /* statements visited, per outermost FOR EACH */
} TaskSearch;

static void search_statements(TaskSearch *search, const Stmt *first);

/* Returns whether there was an error. Expansion reports it, if it reaches the expression. */
static bool discard_error(TaskSearch *search)
{
    if (!search->eval->error)
        return false;
    g_clear_error(&search->eval->error);
    search->remaining_steps -= STEPS_PER_ERROR;
    return true;
}

/* An expression that fails gives 0. */
static ValueBounds eval_bounds(TaskSearch *search, const Expr *expr)
{
    if (expr->uses & USES_UNKNOWN_VALUE)
        return UNBOUNDED;
    if (search->is_bounding)
        return interval_eval_expr(search->eval, expr, search->variable_bounds);
    gint64 value = eval_int(search->eval, expr);
    if (discard_error(search))
        value = 0;
    return (ValueBounds){value, value};
}

/* Returns an interval that contains every value of one range. */
static ValueBounds eval_range_bounds(TaskSearch *search, const Ranges *range)
{
    if (range->kind == RANGE_COMPREHENSION)
        return UNBOUNDED;
    ValueBounds bounds = eval_bounds(search, range->bound ? range->bound : range->terms);
    guint term_count = 0;
    for (const Expr *term = range->terms; term; term = term->next, term_count++)
        bounds = value_bounds_merge(bounds, eval_bounds(search, term));
    /* A geometric progression with a negative ratio alternates in sign. */
    return range->bound && term_count > 2 && bounds.low < 0 ? UNBOUNDED : bounds;
}

static void append_ascending(StridedRange values, void *list)
{
    strided_range_clip(&values, G_MININT64, G_MAXINT64);
    g_array_append_val(list, values);
}

/* Returns a new array of ascending StridedRange, which is empty if evaluation fails. */
static GArray *list_values(TaskSearch *search, const Ranges *ranges)
{
    GArray *list = g_array_new(false, false, sizeof(StridedRange));
    ranges_visit(search->eval, ranges, append_ascending, list);
    search->remaining_steps -= list->len;
    if (discard_error(search))
        g_array_set_size(list, 0);
    return list;
}

static void record_task(TaskSearch *search, gint64 task, Span span)
{
    if (task <= search->max_task)
        return;
    if (search->is_bounding) {
        search->may_exceed = true;
    } else {
        search->max_task = task;
        search->max_task_span = span;
    }
}

static void search_task_exprs(TaskSearch *search, const Expr *exprs, Span span)
{
    for (const Expr *expr = exprs; expr; expr = expr->next)
        if (!(expr->uses & USES_ADAPTIVE_VALUE))
            record_task(search, eval_bounds(search, expr).high, span);
}

static void search_task_range(TaskSearch *search, const Ranges *range, Span span)
{
    if (search->is_bounding) {
        record_task(search, eval_range_bounds(search, range).high, span);
        return;
    }
    Ranges single_range = *range;
    single_range.next = nullptr;
    g_autoptr(GArray) list = list_values(search, &single_range);
    for (guint i = 0; i < list->len; i++)
        record_task(search, g_array_index(list, StridedRange, i).last, span);
}

static void search_tasks(TaskSearch *search, const TaskDescription *tasks)
{
    if (!tasks)
        return;
    if (tasks->kind == TASKS_ONE)
        search_task_exprs(search, tasks->expr, tasks->span);
    for (const Ranges *range = tasks->ranges; range; range = range->next) {
        if (range->kind == RANGE_LIST)
            search_task_exprs(search, range->terms, tasks->span);
        else if (!(range->own_uses & USES_ADAPTIVE_VALUE))
            search_task_range(search, range, tasks->span);
    }
}

static void set_variable(TaskSearch *search, Slot variable, ValueBounds bounds)
{
    search->variable_bounds[variable] = bounds;
    search->eval->variables[variable] = bounds.low;
}

static void search_iteration(TaskSearch *search, const Stmt *loop, gint64 value)
{
    set_variable(search, loop->variable, (ValueBounds){value, value});
    search_statements(search, loop->body);
}

static bool can_exceed_max_task(TaskSearch *search, const Stmt *loop, StridedRange values)
{
    search->is_bounding = true;
    search->may_exceed = false;
    set_variable(search, loop->variable, (ValueBounds){values.first, values.last});
    search_statements(search, loop->body);
    search->is_bounding = false;
    return search->may_exceed;
}

/* The ends come first, since a monotonic task number has its maximum at one of them. */
static void search_loop_values(TaskSearch *search, const Stmt *loop, StridedRange values)
{
    if (search->remaining_steps <= 0 || !can_exceed_max_task(search, loop, values))
        return;
    search_iteration(search, loop, values.last);
    if (values.first == values.last)
        return;
    search_iteration(search, loop, values.first);
    if (!strided_range_clip(&values, values.first + 1, values.last - 1))
        return;
    gint64 middle = values.first + (gint64)(((guint64)values.last - (guint64)values.first) / 2);
    StridedRange upper_half = values;
    if (strided_range_clip(&upper_half, middle + 1, G_MAXINT64))
        search_loop_values(search, loop, upper_half);
    if (strided_range_clip(&values, G_MININT64, middle))
        search_loop_values(search, loop, values);
}

static void search_for_each(TaskSearch *search, const Stmt *loop)
{
    if (search->is_bounding || (loop->ranges->uses & USES_UNKNOWN_VALUE)) {
        ValueBounds bounds = eval_range_bounds(search, loop->ranges);
        for (const Ranges *range = loop->ranges->next; range; range = range->next)
            bounds = value_bounds_merge(bounds, eval_range_bounds(search, range));
        set_variable(search, loop->variable, bounds);
        search_statements(search, loop->body);
        return;
    }
    if (search->loop_depth++ == 0)
        search->remaining_steps = search->step_limit;
    /* A processor number changes no operation count, but it is a side effect. */
    bool is_invariant =
        loop->variable == 0 || (loop->has_constant_op_count && !loop->has_side_effects);
    bool visits_one_value = is_invariant || search->remaining_steps <= 0;
    g_autoptr(GArray) list = list_values(search, loop->ranges);
    if (list->len > 0 && (visits_one_value || list->len > search->remaining_steps))
        search_iteration(search, loop, g_array_index(list, StridedRange, list->len - 1).last);
    for (guint i = 0; i < list->len && !visits_one_value; i++)
        search_loop_values(search, loop, g_array_index(list, StridedRange, i));
    search->loop_depth--;
}

static bool can_repeat(TaskSearch *search, const Stmt *loop)
{
    return eval_bounds(search, loop->amount).high > 0 ||
           (loop->warmup && eval_bounds(search, loop->warmup).high > 0);
}

static void search_if(TaskSearch *search, const Stmt *stmt)
{
    ValueBounds condition = eval_bounds(search, stmt->condition);
    if (condition.high != 0)
        search_statements(search, stmt->body);
    if (condition.low <= 0)
        search_statements(search, stmt->else_body);
}

static void search_statement(TaskSearch *search, const Stmt *stmt)
{
    search_tasks(search, stmt->tasks);
    search_tasks(search, stmt->peers);
    for (const Binding *binding = stmt->bindings; binding; binding = binding->next) {
        search_tasks(search, binding->tasks);
        if (binding->value)
            set_variable(search, binding->variable, eval_bounds(search, binding->value));
    }
    if (stmt->kind == STMT_ASSIGN)
        search_task_exprs(search, stmt->amount, stmt->span);
    else if (stmt->kind == STMT_IF)
        search_if(search, stmt);
    else if (stmt->kind == STMT_FOR_EACH)
        search_for_each(search, stmt);
    else if (stmt->kind != STMT_FOR_COUNT || can_repeat(search, stmt))
        search_statements(search, stmt->body);
}

static void search_statements(TaskSearch *search, const Stmt *first)
{
    for (const Stmt *stmt = first; stmt; stmt = stmt->next) {
        search->remaining_steps--;
        search_statement(search, stmt);
    }
}

/* Raises `result` to cover the tasks from `min_task` up that a run of `task_count` tasks names. */
static void search_program(const Ast *ast, const gint64 *parameter_values, guint32 task_count,
                           gint64 min_task, NamedTasks *result)
{
    const Program *program = &ast->program;
    g_autoptr(Eval) eval = eval_new(program, parameter_values, task_count, 1);
    g_autofree ValueBounds *variable_bounds = g_new(ValueBounds, program->slot_count);
    for (Slot slot = 0; slot < program->slot_count; slot++)
        variable_bounds[slot] = (ValueBounds){eval->variables[slot], eval->variables[slot]};

    /* Interval analysis cannot bound a table, so the limit allows visiting every cell. */
    gint64 table_steps = saturating_multiply(4 * ast->table_cell_count, program->stmts_by_id->len);
    TaskSearch search = {
        .eval = eval,
        .variable_bounds = variable_bounds,
        .max_task = min_task - 1,
        .step_limit = saturating_add(MAX_TASK_SEARCH_STEPS, table_steps),
    };
    Speculation speculation = eval_begin_speculation(eval);
    search_statements(&search, program->statements);
    eval_end_speculation(eval, speculation);
    if (search.max_task >= min_task) {
        result->count = saturating_add(search.max_task, 1);
        result->span = search.max_task_span;
    }
}

NamedTasks program_find_named_tasks(const Program *program, const gint64 *parameter_values,
                                    guint32 task_count)
{
    const Ast *ast = (const Ast *)program;
    NamedTasks result = {.is_open_ended = ast->constant_tasks.is_open_ended};
    if (task_count > 0) {
        search_program(ast, parameter_values, task_count, task_count, &result);
        return result;
    }
    result = ast->constant_tasks;
    NamedTasks first_result = result;
    for (int round = 0; round < MAX_SEARCH_ROUNDS; round++) {
        gint64 count = named_tasks_get_default_count(result);
        if (count == task_count || count > G_MAXUINT32)
            return result;
        task_count = (guint32)count;
        search_program(ast, parameter_values, task_count, result.count, &result);
        if (round == 0)
            first_result = result;
    }
    /* No count suffices under a guard such as i <= num_tasks. */
    return first_result;
}
