#include "lang/eval/interval_analysis.h"

#include "lang/eval/functions.h"
#include "lang/eval/integers.h"
#include "lang/eval/ranges.h"
#include "lang/eval/state.h"

#include <stdckdint.h>

typedef struct {
    Eval *eval;
    guint varying_uses; /* UseFlags; an expression without them is evaluated exactly */
    const ValueBounds *variable_bounds; /* by Slot; null if only the SUCH THAT variable varies */
    const Expr *condition;              /* of the SUCH THAT, or null */
    ValueBounds task_range;
    gint64 split_point; /* the lowest proposed, or the end of the task range */
    bool may_fail;      /* evaluation might be an error for some task */
} IntervalContext;

/* A task range with more scattered matches is bisected, since another part of the condition may
 * exclude most of them. */
static constexpr guint32 MAX_SPLIT_MATCHES = 4;
/* Only the few tasks up to this MESH_DISTANCE are split off one by one. */
static constexpr gint64 MAX_SPLIT_DISTANCE = 2;

static const ValueBounds unknown_boolean = {false, true};

static ValueBounds compute_bounds(IntervalContext *context, const Expr *expr);

static ValueBounds make_exact(gint64 value)
{
    return (ValueBounds){value, value};
}

static bool is_exact(ValueBounds bounds)
{
    return bounds.low == bounds.high;
}

static bool contains_zero(ValueBounds bounds)
{
    return bounds.low <= 0 && bounds.high >= 0;
}

static ValueBounds mark_unbounded(IntervalContext *context)
{
    context->may_fail = true;
    return UNBOUNDED;
}

static bool is_candidate(const Expr *expr)
{
    return expr->kind == EXPR_VARIABLE && (expr->uses & USES_CANDIDATE);
}

/* Proposes to split the task range at a boundary of `part`. */
static void propose_split_point(IntervalContext *context, ValueBounds part)
{
    if (part.low > context->task_range.low)
        context->split_point = MIN(context->split_point, part.low);
    else if (part.high >= context->task_range.low && part.high < context->task_range.high)
        context->split_point = MIN(context->split_point, part.high + 1);
}

/* An operator that is monotonic in each operand has its extremes, and overflows, at a corner. */
static ValueBounds compute_corner_bounds(IntervalContext *context, const Expr *expr, ValueBounds a,
                                         ValueBounds b)
{
    ValueBounds result = make_exact(operator_apply(context->eval, expr, a.low, b.low));
    if (!is_exact(a))
        result = value_bounds_merge(result,
                                    make_exact(operator_apply(context->eval, expr, a.high, b.low)));
    if (!is_exact(b)) {
        result = value_bounds_merge(result,
                                    make_exact(operator_apply(context->eval, expr, a.low, b.high)));
        result = value_bounds_merge(
            result, make_exact(operator_apply(context->eval, expr, a.high, b.high)));
    }
    return result;
}

static ValueBounds compute_modulo_bounds(IntervalContext *context, ValueBounds a,
                                         ValueBounds divisor)
{
    if (contains_zero(divisor))
        return mark_unbounded(context);
    guint64 period = MAX(get_magnitude(divisor.low), get_magnitude(divisor.high));
    if (is_exact(divisor) && (guint64)a.high - (guint64)a.low < period) {
        ValueBounds result = {get_modulo(a.low, divisor.low), get_modulo(a.high, divisor.low)};
        if (result.low <= result.high)
            return result;
    }
    return (ValueBounds){0, (gint64)(period - 1)};
}

static ValueBounds compute_equality_bounds(ValueBounds a, ValueBounds b)
{
    if (a.high < b.low || b.high < a.low)
        return make_exact(false);
    return is_exact(a) && is_exact(b) ? make_exact(true) : unknown_boolean;
}

static ValueBounds compute_power_bounds(IntervalContext *context, const Expr *expr,
                                        ValueBounds base, ValueBounds exponent)
{
    if (base.low > 0 ? exponent.low < 0 : !is_exact(exponent) || exponent.low <= 0)
        return mark_unbounded(context);
    ValueBounds result = compute_corner_bounds(context, expr, base, exponent);
    return contains_zero(base) ? value_bounds_merge(result, make_exact(0)) : result;
}

/* The high bits that neither operand changes are the same in every result. */
static ValueBounds compute_bitwise_bounds(IntervalContext *context, const Expr *expr, ValueBounds a,
                                          ValueBounds b)
{
    gint64 varying_bits = (a.low ^ a.high) | (b.low ^ b.high);
    if (varying_bits < 0)
        return UNBOUNDED;
    gint64 mask =
        varying_bits ? (gint64)(G_MAXUINT64 >> __builtin_clzll((guint64)varying_bits)) : 0;
    gint64 sample = operator_apply(context->eval, expr, a.low, b.low);
    return (ValueBounds){sample & ~mask, sample | mask};
}

static ValueBounds compute_operator_bounds(IntervalContext *context, const Expr *expr,
                                           ValueBounds a, ValueBounds b)
{
    switch (expr->kind) {
    case EXPR_DIVIDE:
        return contains_zero(b) ? mark_unbounded(context)
                                : compute_corner_bounds(context, expr, a, b);
    case EXPR_MODULO:
        return compute_modulo_bounds(context, a, b);
    case EXPR_DIVIDES:
        return compute_equality_bounds(compute_modulo_bounds(context, b, a), make_exact(0));
    case EXPR_POWER:
        return compute_power_bounds(context, expr, a, b);
    case EXPR_BIT_AND:
    case EXPR_BIT_OR:
    case EXPR_BIT_XOR:
        return compute_bitwise_bounds(context, expr, a, b);
    default:
        return compute_corner_bounds(context, expr, a, b);
    }
}

/* For a comparison of `left` and `right`, with the bounds `a` and `b`, that is not decided. */
static void propose_comparison_split(IntervalContext *context, const Expr *left, const Expr *right,
                                     ValueBounds a, ValueBounds b)
{
    if (is_candidate(left) && is_exact(b))
        propose_split_point(context, b);
    else if (is_candidate(right) && is_exact(a))
        propose_split_point(context, a);
}

static ValueBounds compute_binary_bounds(IntervalContext *context, const Expr *expr)
{
    const Expr *left = expr->operands;
    ValueBounds a = compute_bounds(context, left);
    ValueBounds b = compute_bounds(context, left->next);
    ValueBounds result = compute_operator_bounds(context, expr, a, b);
    if (expr->kind >= EXPR_LESS && expr->kind <= EXPR_GREATER_OR_EQUAL && !is_exact(result))
        propose_comparison_split(context, left, left->next, a, b);
    return result;
}

static TaskTable *find_table(const IntervalContext *context, const Expr *expr)
{
    return context->condition && (expr->uses & USES_CANDIDATE) && !is_candidate(expr)
               ? task_table_find(context->eval, context->condition, expr, context->task_range)
               : nullptr;
}

static ValueBounds look_up_matches(IntervalContext *context, TaskTable *table, gint64 value)
{
    ValueBounds tasks = context->task_range, matches;
    gint64 count = task_table_count_matches(table, value, tasks, &matches);
    if (count == 0 || count == tasks.high - tasks.low + 1)
        return make_exact(count > 0);
    if (count == matches.high - matches.low + 1)
        propose_split_point(context, matches);
    else if (count <= MAX_SPLIT_MATCHES)
        propose_split_point(context, make_exact(matches.low));
    return unknown_boolean;
}

/* Bounds `expr` = `value` by moving the terms that do not vary to the right side, as long as no
 * table serves. The caller has checked that `expr` cannot overflow. */
static ValueBounds solve_sum(IntervalContext *context, const Expr *expr, gint64 value)
{
    while (expr->kind == EXPR_ADD || expr->kind == EXPR_SUBTRACT) {
        const Expr *left = expr->operands, *right = left->next;
        bool varies_left = (left->uses & context->varying_uses) != 0;
        if (varies_left == ((right->uses & context->varying_uses) != 0))
            break;
        gint64 term = eval_int(context->eval, varies_left ? right : left);
        if (expr->kind == EXPR_ADD ? ckd_sub(&value, value, term)
            : varies_left          ? ckd_add(&value, value, term)
                                   : ckd_sub(&value, term, value))
            break;
        expr = varies_left ? left : right;
        TaskTable *table = find_table(context, expr);
        if (table)
            return look_up_matches(context, table, value);
    }
    return unknown_boolean;
}

/* Bounds `left` = `right`. */
static ValueBounds compute_equation_bounds(IntervalContext *context, const Expr *left,
                                           const Expr *right)
{
    if (!(left->uses & context->varying_uses) && (right->uses & context->varying_uses))
        return compute_equation_bounds(context, right, left);
    ValueBounds b = compute_bounds(context, right);
    TaskTable *table = right->uses & context->varying_uses ? nullptr : find_table(context, left);
    if (table)
        return look_up_matches(context, table, b.low);
    ValueBounds a = compute_bounds(context, left);
    ValueBounds result = compute_equality_bounds(a, b);
    if (is_exact(result))
        return result;
    propose_comparison_split(context, left, right, a, b);
    return is_exact(b) ? solve_sum(context, left, b.low) : result;
}

static ValueBounds negate_bounds(ValueBounds condition)
{
    return (ValueBounds){!condition.high, !condition.low};
}

typedef struct {
    IntervalContext *context;
    ValueBounds operand;
    bool is_task_variable; /* the operand is the SUCH THAT variable */
    ValueBounds result;
} MembershipQuery;

static void intersect_strided_range(StridedRange values, void *data)
{
    MembershipQuery *query = data;
    ValueBounds operand = query->operand;
    if (!strided_range_clip(&values, operand.low, operand.high))
        return;
    ValueBounds contiguous = {values.first, values.stride == 1 ? values.last : values.first};
    query->result.high = true;
    query->result.low |= contiguous.low == operand.low && contiguous.high == operand.high;
    if (query->is_task_variable)
        propose_split_point(query->context, contiguous);
}

static bool has_only_lists(const Ranges *ranges)
{
    while (ranges && ranges->kind == RANGE_LIST)
        ranges = ranges->next;
    return !ranges;
}

/* Membership in lists is a disjunction of equations, which are all evaluated. */
static ValueBounds compute_list_membership_bounds(IntervalContext *context, const Expr *expr)
{
    ValueBounds result = make_exact(false);
    for (const Ranges *range = expr->ranges; range; range = range->next) {
        for (const Expr *term = range->terms; term; term = term->next) {
            ValueBounds equation = compute_equation_bounds(context, expr->operands, term);
            result = (ValueBounds){result.low | equation.low, result.high | equation.high};
        }
    }
    return result;
}

static ValueBounds compute_membership_bounds(IntervalContext *context, const Expr *expr)
{
    if (has_only_lists(expr->ranges))
        return compute_list_membership_bounds(context, expr);
    if (expr->ranges->uses & context->varying_uses)
        return mark_unbounded(context);
    MembershipQuery query = {context, compute_bounds(context, expr->operands),
                             is_candidate(expr->operands), make_exact(false)};
    ranges_visit(context->eval, expr->ranges, intersect_strided_range, &query);
    return query.result;
}

/* `short_circuit_value` is the value of the left side that skips the right: false for AND, true for
 * OR. */
static ValueBounds compute_logical_bounds(IntervalContext *context, const Expr *left,
                                          bool short_circuit_value)
{
    ValueBounds a = compute_bounds(context, left);
    if (is_exact(a) && a.low == short_circuit_value)
        return a;
    ValueBounds b = compute_bounds(context, left->next);
    return is_exact(a) || (is_exact(b) && b.low == short_circuit_value) ? b : unknown_boolean;
}

static ValueBounds compute_choice_bounds(IntervalContext *context, const Expr *condition)
{
    ValueBounds condition_bounds = compute_bounds(context, condition);
    if (is_exact(condition_bounds))
        return compute_bounds(context,
                              condition_bounds.low ? condition->next : condition->next->next);
    return value_bounds_merge(compute_bounds(context, condition->next),
                              compute_bounds(context, condition->next->next));
}

static ValueBounds compute_abs_bounds(IntervalContext *context, ValueBounds a)
{
    if (a.low == G_MININT64)
        return mark_unbounded(context);
    ValueBounds result = value_bounds_merge(make_exact(ABS(a.low)), make_exact(ABS(a.high)));
    return contains_zero(a) ? value_bounds_merge(result, make_exact(0)) : result;
}

/* `varying_mask` has a bit for each argument whose low and high bounds differ. */
static ValueBounds compute_distance_bounds(IntervalContext *context, const BuiltinCall *call,
                                           const gint64 *lows, const gint64 *highs,
                                           guint varying_mask)
{
    int varying = varying_mask == 1U << MESH_TASK_INDEX ? MESH_TASK_INDEX : MESH_EXTRA_INDEX;
    ValueBounds tasks = {lows[varying], highs[varying]}, result;
    gint64 nearest_task;
    if (varying_mask != 1U << varying ||
        !mesh_get_distance_bounds(call, lows, lows[MESH_TASK_INDEX + MESH_EXTRA_INDEX - varying],
                                  tasks, &result, &nearest_task))
        return mark_unbounded(context);
    if (result.low <= MAX_SPLIT_DISTANCE && tasks.low == context->task_range.low &&
        tasks.high == context->task_range.high)
        propose_split_point(context, make_exact(nearest_task));
    return result;
}

static ValueBounds compute_builtin_bounds(IntervalContext *context, const Expr *expr)
{
    IntegerFunction *function = expr->function->integer;
    bool is_extremum = function == builtin_min || function == builtin_max;
    if (!is_extremum && !expr->function->is_monotonic && function != builtin_abs &&
        function != builtin_mesh_distance)
        return mark_unbounded(context);

    gint64 lows[MAX_ARGUMENTS] = {}, highs[MAX_ARGUMENTS] = {};
    BuiltinCall call = {context->eval, expr, 0};
    guint varying_mask = 0;
    for (const Expr *argument = expr->operands; argument; argument = argument->next) {
        ValueBounds bounds = compute_bounds(context, argument);
        varying_mask |= (guint)!is_exact(bounds) << call.argument_count;
        lows[call.argument_count] = bounds.low;
        highs[call.argument_count++] = bounds.high;
    }
    if (is_extremum || varying_mask == 0 ||
        (expr->function->is_monotonic && varying_mask == 1 && lows[0] >= 0))
        return (ValueBounds){function(&call, lows), function(&call, highs)};
    if (function == builtin_abs)
        return compute_abs_bounds(context, (ValueBounds){lows[0], highs[0]});

    return function == builtin_mesh_distance
               ? compute_distance_bounds(context, &call, lows, highs, varying_mask)
               : mark_unbounded(context);
}

/* For an EXPR_CALL or an EXPR_REAL. */
static ValueBounds compute_call_bounds(IntervalContext *context, const Expr *expr)
{
    TaskTable *table = find_table(context, expr);
    if (table)
        return task_table_get_bounds(table, context->task_range);
    return expr->kind == EXPR_CALL ? compute_builtin_bounds(context, expr)
                                   : mark_unbounded(context);
}

static ValueBounds compute_bounds(IntervalContext *context, const Expr *expr)
{
    if (!(expr->uses & context->varying_uses))
        return make_exact(eval_int(context->eval, expr));
    switch (expr->kind) {
    case EXPR_VARIABLE:
        return context->variable_bounds ? context->variable_bounds[expr->index]
                                        : context->task_range;
    case EXPR_AND:
    case EXPR_OR:
        return compute_logical_bounds(context, expr->operands, expr->kind == EXPR_OR);
    case EXPR_CHOICE:
        return compute_choice_bounds(context, expr->operands);
    case EXPR_IN:
        return compute_membership_bounds(context, expr);
    case EXPR_CALL:
    case EXPR_REAL:
        return compute_call_bounds(context, expr);
    case EXPR_EQUAL:
        return compute_equation_bounds(context, expr->operands, expr->operands->next);
    case EXPR_UNEQUAL:
        return negate_bounds(
            compute_equation_bounds(context, expr->operands, expr->operands->next));
    default:
        return compute_binary_bounds(context, expr);
    }
}

TriState interval_eval_condition(Eval *eval, const Expr *condition, guint32 begin, guint32 end,
                                 guint32 *split_point)
{
    IntervalContext context = {eval, USES_CANDIDATE, nullptr, condition, {begin, (gint64)end - 1},
                               end,  false};
    Speculation speculation = eval_begin_speculation(eval);
    ValueBounds result = compute_bounds(&context, condition);
    if (eval_end_speculation(eval, speculation) && !context.may_fail && is_exact(result))
        return result.low ? TRI_STATE_TRUE : TRI_STATE_FALSE;
    *split_point = context.split_point < end ? (guint32)context.split_point : 0;
    return TRI_STATE_UNKNOWN;
}

ValueBounds interval_eval_expr(Eval *eval, const Expr *expr, const ValueBounds *variable_bounds)
{
    IntervalContext context = {eval, USES_VARIABLE, .variable_bounds = variable_bounds};
    Speculation speculation = eval_begin_speculation(eval);
    ValueBounds result = compute_bounds(&context, expr);
    return eval_end_speculation(eval, speculation) ? result : UNBOUNDED;
}
