/* Evaluation in integer context. This is the hot path of expansion. */
#include "lang/eval/integers.h"

#include "lang/eval/functions.h"
#include "lang/eval/ranges.h"
#include "lang/eval/state.h"

#include <math.h>
#include <stdckdint.h>

Span expr_get_span(const Expr *expr)
{
    return expr->span;
}

bool expr_uses_task_variable(const Expr *expr)
{
    return (expr->uses & USES_TASK_VARIABLE) != 0;
}

[[gnu::noinline]] static gint64 report_error(Eval *eval, const Expr *expr, const char *reason)
{
    eval_fail(eval, expr->span, "%s", reason);
    return 0;
}

gint64 eval_report_overflow(Eval *eval, const Expr *expr)
{
    return report_error(eval, expr, "integer overflow: the result does not fit in 64 bits");
}

bool compute_checked_power(gint64 base, gint64 exponent, gint64 *result)
{
    for (*result = 1; exponent > 0; exponent >>= 1) {
        if ((exponent & 1) && ckd_mul(result, *result, base))
            return false;
        if (exponent > 1 && ckd_mul(&base, base, base))
            return false;
    }
    return true;
}

static gint64 apply_power(Eval *eval, const Expr *expr, gint64 base, gint64 exponent)
{
    if (base == 0 && exponent <= 0)
        return report_error(eval, expr, "zero can be raised only to a positive power");
    if (exponent < 0) /* a fraction, unless the base is 1 or -1 */
        return get_magnitude(base) > 1 ? 0 : (exponent & 1 ? base : 1);
    if (base == 2 && exponent < 63)
        return (gint64)1 << exponent;
    gint64 result = 0;
    return compute_checked_power(base, exponent, &result) ? result
                                                          : eval_report_overflow(eval, expr);
}

static inline gint64 apply_division(Eval *eval, const Expr *expr, gint64 a, gint64 b)
{
    if (a >= 0 && b > 0)
        return (gint64)divide_unsigned((guint64)a, (guint64)b);
    if (b == 0)
        return report_error(eval, expr, "division by zero");
    return a == G_MININT64 && b == -1 ? eval_report_overflow(eval, expr) : a / b;
}

/* A negative distance shifts the other way. Shifting right rounds down. */
static inline gint64 apply_shift(Eval *eval, const Expr *expr, gint64 value, gint64 distance)
{
    guint64 bit_count = get_magnitude(distance);
    if ((expr->kind == EXPR_SHIFT_RIGHT) != (distance < 0))
        return value >> MIN(bit_count, 63);
    if (value == 0)
        return 0;
    gint64 result = bit_count < 64 ? (gint64)((guint64)value << bit_count) : 0;
    return result && result >> bit_count == value ? result : eval_report_overflow(eval, expr);
}

[[gnu::noinline]] static gint64 check_equal_counts(Eval *eval, const Expr *expr, gint64 a, gint64 b)
{
    if (a != b)
        eval_fail(eval, expr->span,
                  "a REDUCE of %" G_GINT64_FORMAT " items cannot give %" G_GINT64_FORMAT
                  "; the counts must be equal",
                  a, b);
    return a;
}

[[gnu::always_inline]] static inline gint64 apply_operator(Eval *eval, const Expr *expr,
                                                           ExprKind kind, gint64 a, gint64 b)
{
    gint64 result = 0;
    switch (kind) {
    case EXPR_ADD:
        return ckd_add(&result, a, b) ? eval_report_overflow(eval, expr) : result;
    case EXPR_SUBTRACT:
        return ckd_sub(&result, a, b) ? eval_report_overflow(eval, expr) : result;
    case EXPR_MULTIPLY:
        return ckd_mul(&result, a, b) ? eval_report_overflow(eval, expr) : result;
    case EXPR_DIVIDE:
        return apply_division(eval, expr, a, b);
    case EXPR_MODULO:
        return b ? get_modulo(a, b) : report_error(eval, expr, "division by zero in MOD");
    case EXPR_POWER:
        return apply_power(eval, expr, a, b);
    case EXPR_SHIFT_LEFT:
    case EXPR_SHIFT_RIGHT:
        return apply_shift(eval, expr, a, b);
    case EXPR_BIT_AND:
        return a & b;
    case EXPR_BIT_OR:
        return a | b;
    case EXPR_BIT_XOR:
        return a ^ b;
    case EXPR_EQUAL:
        return a == b;
    case EXPR_UNEQUAL:
        return a != b;
    case EXPR_LESS:
        return a < b;
    case EXPR_LESS_OR_EQUAL:
        return a <= b;
    case EXPR_GREATER:
        return a > b;
    case EXPR_GREATER_OR_EQUAL:
        return a >= b;
    case EXPR_DIVIDES:
        return a ? get_modulo(b, a) == 0 : report_error(eval, expr, "division by zero in DIVIDES");
    default:
        return check_equal_counts(eval, expr, a, b);
    }
}

gint64 operator_apply(Eval *eval, const Expr *expr, gint64 a, gint64 b)
{
    return apply_operator(eval, expr, expr->kind, a, b);
}

static inline bool is_leaf(const Expr *expr)
{
    return expr->kind == EXPR_NUMBER || expr->kind == EXPR_VARIABLE;
}

static inline gint64 eval_leaf(const Eval *eval, const Expr *leaf)
{
    return leaf->kind == EXPR_NUMBER ? leaf->number : eval->variables[leaf->index];
}

void expr_select_evaluator(Expr *expr)
{
    expr->has_leaf_operands =
        expr->kind >= EXPR_ADD && is_leaf(expr->operands) && is_leaf(expr->operands->next);
}

typedef gint64 Evaluator(Eval *eval, const Expr *expr);

/* By ExprKind, then by Expr.has_leaf_operands. */
static Evaluator *const evaluators[EXPR_KIND_COUNT][2];

static inline gint64 eval_node(Eval *eval, const Expr *expr)
{
    if (expr->kind == EXPR_NUMBER)
        return expr->number;
    if (expr->kind == EXPR_VARIABLE)
        return eval->variables[expr->index];
    return evaluators[expr->kind][expr->has_leaf_operands](eval, expr);
}

gint64 eval_int(Eval *eval, const Expr *expr)
{
    return eval_node(eval, expr);
}

static gint64 eval_call(Eval *eval, const Expr *expr)
{
    gint64 arguments[MAX_ARGUMENTS];
    guint count = 0;
    for (const Expr *argument = expr->operands; argument; argument = argument->next)
        arguments[count++] = eval_node(eval, argument);
    return expr->function->integer(&(BuiltinCall){eval, expr, count}, arguments);
}

static gint64 eval_my_task(Eval *eval, const Expr *)
{
    return eval->my_task;
}

static gint64 eval_rounded(Eval *eval, const Expr *expr)
{
    return eval_truncate(eval, expr, round(eval_real(eval, expr->operands)));
}

/* A decimal, a counter or a captured value, in a range. */
static gint64 eval_truncated(Eval *eval, const Expr *expr)
{
    return eval_truncate(eval, expr, eval_real(eval, expr));
}

static gint64 eval_choice(Eval *eval, const Expr *expr)
{
    const Expr *condition = expr->operands;
    return eval_node(eval, eval_node(eval, condition) ? condition->next : condition->next->next);
}

static gint64 eval_conjunction(Eval *eval, const Expr *expr)
{
    return eval_node(eval, expr->operands) && eval_node(eval, expr->operands->next);
}

static gint64 eval_disjunction(Eval *eval, const Expr *expr)
{
    return eval_node(eval, expr->operands) || eval_node(eval, expr->operands->next);
}

static gint64 eval_membership(Eval *eval, const Expr *expr)
{
    return ranges_contain(eval, expr->ranges, eval_node(eval, expr->operands));
}

/* clang-format off */
#define FOR_EACH_OPERATOR(X) \
    X(ADD) X(SUBTRACT) X(MULTIPLY) X(DIVIDE) X(MODULO) X(POWER) X(SHIFT_LEFT) X(SHIFT_RIGHT) \
    X(BIT_AND) X(BIT_OR) X(BIT_XOR) X(EQUAL) X(UNEQUAL) X(LESS) X(LESS_OR_EQUAL) X(GREATER) \
    X(GREATER_OR_EQUAL) X(DIVIDES) X(SAME_COUNT)
/* clang-format on */

/* Specializes apply_operator() for one operator: on any operands, on leaves, which needs no stack
 * frame, and on arrays. */
#define DEFINE_EVALUATORS(name)                                                                    \
    static gint64 eval_##name(Eval *eval, const Expr *expr)                                        \
    {                                                                                              \
        gint64 a = eval_node(eval, expr->operands);                                                \
        return apply_operator(eval, expr, EXPR_##name, a, eval_node(eval, expr->operands->next));  \
    }                                                                                              \
    static gint64 eval_##name##_leaves(Eval *eval, const Expr *expr)                               \
    {                                                                                              \
        return apply_operator(eval, expr, EXPR_##name, eval_leaf(eval, expr->operands),            \
                              eval_leaf(eval, expr->operands->next));                              \
    }                                                                                              \
    static void apply_##name##_batch(Eval *eval, const Expr *expr, gint64 *a, const gint64 *b,     \
                                     gsize count)                                                  \
    {                                                                                              \
        for (gsize i = 0; i < count; i++)                                                          \
            a[i] = apply_operator(eval, expr, EXPR_##name, a[i], b[i]);                            \
    }
FOR_EACH_OPERATOR(DEFINE_EVALUATORS)

#define LIST_EVALUATORS(name) [EXPR_##name] = {eval_##name, eval_##name##_leaves},
static Evaluator *const evaluators[EXPR_KIND_COUNT][2] = {
    [EXPR_DECIMAL] = {eval_truncated},  [EXPR_DURATION] = {eval_truncated},
    [EXPR_MY_TASK] = {eval_my_task},    [EXPR_COUNTER] = {eval_truncated},
    [EXPR_CAPTURED] = {eval_truncated}, [EXPR_CALL] = {eval_call},
    [EXPR_REAL] = {eval_rounded},       [EXPR_CHOICE] = {eval_choice},
    [EXPR_AND] = {eval_conjunction},    [EXPR_OR] = {eval_disjunction},
    [EXPR_IN] = {eval_membership},      FOR_EACH_OPERATOR(LIST_EVALUATORS)};

/* Deeper expressions are evaluated task by task, which bounds the stack. */
static constexpr int MAX_BATCH_DEPTH = 16;

typedef struct {
    Eval *eval;
    Slot variable;
    const guint32 *tasks;
    gsize count;
} TaskBatch;

typedef void BatchOperator(Eval *eval, const Expr *expr, gint64 *a, const gint64 *b, gsize count);

static void eval_batch(TaskBatch batch, const Expr *expr, gint64 *values)
{
#define LIST_BATCH_OPERATOR(name) [EXPR_##name] = apply_##name##_batch,
    static BatchOperator *const operators[] = {FOR_EACH_OPERATOR(LIST_BATCH_OPERATOR)};
    Eval *eval = batch.eval;
    if (!expr_uses_task_variable(expr)) {
        gint64 value = eval_node(eval, expr);
        for (gsize i = 0; i < batch.count; i++)
            values[i] = value;
    } else if (expr->kind == EXPR_VARIABLE && expr->index == batch.variable) {
        for (gsize i = 0; i < batch.count; i++)
            values[i] = batch.tasks[i];
    } else if (expr->kind >= EXPR_ADD && expr->depth <= MAX_BATCH_DEPTH) {
        gint64 right[EVAL_BATCH_SIZE];
        eval_batch(batch, expr->operands, values);
        eval_batch(batch, expr->operands->next, right);
        operators[expr->kind](eval, expr, values, right, batch.count);
    } else {
        for (gsize i = 0; i < batch.count; i++) {
            eval->variables[batch.variable] = batch.tasks[i];
            values[i] = eval_node(eval, expr);
        }
    }
}

[[gnu::noinline]] bool eval_int_batch(Eval *eval, const Expr *expr, Slot variable,
                                      const guint32 *tasks, guint32 count, gint64 *values)
{
    Speculation speculation = eval_begin_speculation(eval);
    eval_batch((TaskBatch){eval, variable, tasks, count}, expr, values);
    return eval_end_speculation(eval, speculation);
}
