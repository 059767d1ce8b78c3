/* The private state of an Eval. */
#pragma once

#include "lang/ast_internal.h"
#include "lang/eval.h"
#include "lang/eval/mt19937.h"
#include "lang/eval/task_table.h"

/* Every Eval is the first member of an EvalState. */
typedef struct {
    Eval eval;
    guint32 slot_count;
    TaskList *groups;            /* by Slot */
    guint32 *task_of;            /* the inverse of `processor_of` */
    gint64 assignment_count;     /* of tasks to processors */
    TaskTableCache *task_tables; /* null until needed */

    gint32 seed;
    RandomGenerator task_rng;
    RandomGenerator *processor_rngs; /* by processor; null until the first draw */

    const double *captured, *counters; /* during eval_captured() */
    bool is_speculative;               /* errors are not formatted */
    guint comprehension_depth;         /* nesting of active list comprehensions */
    guint64 enumerated_count;          /* values enumerated by the outermost one */
} EvalState;

static inline EvalState *eval_get_state(Eval *eval)
{
    return (EvalState *)eval;
}

/* Speculative evaluation: errors are discarded. eval_end_speculation() returns false if one
 * occurred. */
typedef struct {
    GError *saved_error;
    bool was_speculative;
} Speculation;

Speculation eval_begin_speculation(Eval *eval);
bool eval_end_speculation(Eval *eval, Speculation speculation);

/* In real.c: evaluation in floating-point context. */
double eval_real(Eval *eval, const Expr *expr);
/* Rounds toward zero. Fails at `expr` if the value is outside the 64-bit range. */
gint64 eval_truncate(Eval *eval, const Expr *expr, double value);
/* Applies an operator of two operands, like operator_apply(). */
double operator_apply_real(Eval *eval, const Expr *expr, double a, double b);

/* In duration.c. Whether the operands of `expr` may be fractions when it is part of a duration.
 * The condition of an EXPR_CHOICE is an exception. */
bool expr_accepts_fractions(const Expr *expr);
