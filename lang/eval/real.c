/* Evaluation in floating-point context, and the two steps of OUTPUTS and LOGS. */
#include "lang/eval/functions.h"
#include "lang/eval/integers.h"
#include "lang/eval/ranges.h"
#include "lang/eval/state.h"

#include <math.h>

static bool is_in_int64_range(double value)
{
    return value >= -0x1p63 && value < 0x1p63;
}

gint64 eval_truncate(Eval *eval, const Expr *expr, double value)
{
    return is_in_int64_range(value) ? (gint64)value : eval_report_overflow(eval, expr);
}

static double apply_division(Eval *eval, const Expr *expr, double a, double b)
{
    if (b != 0 || eval_get_state(eval)->counters)
        return a / b;
    eval_fail(eval, expr->span, "division by zero");
    return 0;
}

static double apply_power(Eval *eval, const Expr *expr, double base, double exponent)
{
    if (base == 0 && exponent <= 0)
        eval_fail(eval, expr->span, "zero can be raised only to a positive power");
    else if (base < 0 && exponent != trunc(exponent))
        eval_fail(eval, expr->span, "a negative number cannot be raised to a fractional power");
    return pow(base, exponent);
}

double operator_apply_real(Eval *eval, const Expr *expr, double a, double b)
{
    switch (expr->kind) {
    case EXPR_ADD:
        return a + b;
    case EXPR_SUBTRACT:
        return a - b;
    case EXPR_MULTIPLY:
        return a * b;
    case EXPR_DIVIDE:
        return apply_division(eval, expr, a, b);
    case EXPR_POWER:
        return apply_power(eval, expr, a, b);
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
    default:
        return (double)operator_apply(eval, expr, eval_truncate(eval, expr, a),
                                      eval_truncate(eval, expr, b));
    }
}

[[gnu::noinline]] static double call_function(Eval *eval, const Expr *expr)
{
    double arguments[MAX_ARGUMENTS];
    BuiltinCall call = {eval, expr, 0};
    for (const Expr *argument = expr->operands; argument; argument = argument->next)
        arguments[call.argument_count++] = eval_real(eval, argument);
    if (expr->function->real)
        return expr->function->real(&call, arguments);

    gint64 integers[MAX_ARGUMENTS];
    for (guint i = 0; i < call.argument_count; i++)
        integers[i] = eval_truncate(eval, expr, arguments[i]);
    return (double)expr->function->integer(&call, integers);
}

/* Lists and intervals may contain fractions here; the other ranges hold only integers. */
static bool range_contains(Eval *eval, const Ranges *range, double value)
{
    if (range->kind == RANGE_INTERVAL) {
        double first_bound = eval_real(eval, range->terms);
        double second_bound = eval_real(eval, range->bound);
        return value >= fmin(first_bound, second_bound) && value <= fmax(first_bound, second_bound);
    }
    if (range->kind == RANGE_LIST) {
        bool found = false;
        for (const Expr *term = range->terms; term; term = term->next)
            found |= eval_real(eval, term) == value;
        return found;
    }
    Ranges single_range = *range;
    single_range.next = nullptr;
    return is_in_int64_range(value) && value == trunc(value) &&
           ranges_contain(eval, &single_range, (gint64)value);
}

[[gnu::noinline]] static bool is_member(Eval *eval, const Expr *expr)
{
    double value = eval_real(eval, expr->operands);
    bool found = false;
    for (const Ranges *range = expr->ranges; range; range = range->next)
        found |= range_contains(eval, range, value);
    return found;
}

double eval_real(Eval *eval, const Expr *expr)
{
    const Expr *first = expr->operands;
    switch (expr->kind) {
    case EXPR_NUMBER:
    case EXPR_VARIABLE:
    case EXPR_MY_TASK:
        return (double)eval_int(eval, expr);
    case EXPR_DECIMAL:
        return expr->decimal;
    case EXPR_COUNTER:
        return eval_get_state(eval)->counters[expr->index];
    case EXPR_CAPTURED:
        return eval_get_state(eval)->captured[expr->index];
    case EXPR_CALL:
        return call_function(eval, expr);
    case EXPR_REAL:
        return eval_real(eval, first);
    case EXPR_CHOICE:
        return eval_real(eval, eval_real(eval, first) != 0 ? first->next : first->next->next);
    case EXPR_AND:
        return eval_real(eval, first) != 0 && eval_real(eval, first->next) != 0;
    case EXPR_OR:
        return eval_real(eval, first) != 0 || eval_real(eval, first->next) != 0;
    case EXPR_IN:
        return is_member(eval, expr);
    default: {
        double a = eval_real(eval, first);
        return operator_apply_real(eval, expr, a, eval_real(eval, first->next));
    }
    }
}

static double eval_real_or_nan(Eval *eval, const Expr *expr)
{
    Speculation speculation = eval_begin_speculation(eval);
    double value = eval_real(eval, expr);
    return eval_end_speculation(eval, speculation) ? value : NAN;
}

void eval_capture(Eval *eval, const Stmt *stmt, double *captured)
{
    for (const Capture *capture = ((const StmtInternal *)stmt)->captures; capture;
         capture = capture->next)
        *captured++ = capture->is_conditional ? eval_real_or_nan(eval, &capture->expr)
                                              : eval_real(eval, &capture->expr);
}

double eval_captured(Eval *eval, const Expr *expr, const double *captured,
                     const double counters[COUNTER_COUNT])
{
    EvalState *state = eval_get_state(eval);
    state->captured = captured;
    state->counters = counters;
    double value = eval_real_or_nan(eval, expr);
    state->captured = state->counters = nullptr;
    return isnan(value) ? NAN : value; /* the sign of a computed NaN differs between processors */
}
