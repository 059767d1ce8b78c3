/* Bounds the value of an expression over ranges of its variables, by interval arithmetic. */
#pragma once

#include "lang/eval.h"

/* An inclusive interval that contains every value of an expression. */
typedef struct {
    gint64 low, high;
} ValueBounds;

constexpr ValueBounds UNBOUNDED = {G_MININT64, G_MAXINT64};

static inline ValueBounds value_bounds_merge(ValueBounds a, ValueBounds b)
{
    return (ValueBounds){MIN(a.low, b.low), MAX(a.high, b.high)};
}

/* `variable_bounds` is indexed by Slot. Never sets Eval.error. */
ValueBounds interval_eval_expr(Eval *eval, const Expr *expr, const ValueBounds *variable_bounds);

typedef enum {
    TRI_STATE_FALSE,
    TRI_STATE_TRUE,
    TRI_STATE_UNKNOWN, /* also if evaluation might be an error for some task */
} TriState;

/* Evaluates the `condition` of a SUCH THAT for the tasks in [begin, end). With TRI_STATE_UNKNOWN,
 * `split_point` is a task after `begin` at which the condition may change, or 0 if none is known.
 */
TriState interval_eval_condition(Eval *eval, const Expr *condition, guint32 begin, guint32 end,
                                 guint32 *split_point);
