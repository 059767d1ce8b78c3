/* Integer arithmetic, defined for zero, negative and extreme operands. */
#pragma once

#include "lang/eval.h"

static inline guint64 get_magnitude(gint64 value)
{
    return value < 0 ? -(guint64)value : (guint64)value;
}

/* Nearly all operands fit in 32 bits, which many processors divide several times faster. */
static inline guint64 divide_unsigned(guint64 a, guint64 b)
{
    return (a | b) >> 32 ? a / b : (guint32)a / (guint32)b;
}

/* Never negative, whatever the signs. `b` is not zero. */
static inline gint64 get_modulo(gint64 a, gint64 b)
{
    if (a >= 0 && a < b)
        return a;
    if (b > 0 && a >= b && a - b < b) /* as in (t + shift) MOD num_tasks */
        return a - b;
    guint64 divisor = get_magnitude(b);
    if (!(divisor & (divisor - 1))) /* a power of two */
        return (gint64)((guint64)a & (divisor - 1));
    guint64 remainder = get_magnitude(a) - (divide_unsigned(get_magnitude(a), divisor) * divisor);
    return (gint64)(a < 0 && remainder ? divisor - remainder : remainder);
}

/* Returns false on overflow. `exponent` is not negative. */
bool compute_checked_power(gint64 base, gint64 exponent, gint64 *result);

/* Applies an operator of two operands: `expr` is EXPR_ADD or a later kind. */
gint64 operator_apply(Eval *eval, const Expr *expr, gint64 a, gint64 b);
/* Sets an overflow error at `expr`, and returns 0. */
gint64 eval_report_overflow(Eval *eval, const Expr *expr);

/* Sets Expr.has_leaf_operands, once the operands are checked. */
void expr_select_evaluator(Expr *expr);
