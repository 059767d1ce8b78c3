/* Evaluation of expressions, ranges, task descriptions and bindings.
 *
 * The first error is stored in Eval.error, and later calls return placeholder values, so a caller
 * may check once per statement. */
#pragma once

#include "base/time.h"
#include "lang/program.h"

typedef enum {
    COUNTER_BYTES_SENT,
    COUNTER_BYTES_RECEIVED,
    COUNTER_TOTAL_BYTES,
    COUNTER_MSGS_SENT,
    COUNTER_MSGS_RECEIVED,
    COUNTER_TOTAL_MSGS,
    COUNTER_ELAPSED_USECS,
    COUNTER_BIT_ERRORS,
    COUNTER_COUNT,
} Counter;

typedef struct {
    const Program *program;
    guint32 num_tasks;
    gint64 *variables;     /* by Slot; the parameters are set */
    guint32 my_task;       /* the value of MY TASK */
    guint32 processor;     /* selects the generator of the RANDOM_ functions */
    guint32 *processor_of; /* by task; null while each task is on its own processor */
    GError *error;
} Eval;

/* `parameter_values` is as for program_get_parameter_value(). */
Eval *eval_new(const Program *program, const gint64 *parameter_values, guint32 num_tasks,
               gint32 seed);
/* An independent copy: variables, groups, random generators and processor map. */
Eval *eval_copy(const Eval *eval);
void eval_free(Eval *eval);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Eval, eval_free)

/* Sets Eval.error at `span`, unless it is already set. */
void eval_fail(Eval *eval, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);
Span expr_get_span(const Expr *expr);
/* Whether `expr` may read the variable of a task description. */
bool expr_uses_task_variable(const Expr *expr);

/* A relation gives 0 or 1. */
gint64 eval_int(Eval *eval, const Expr *expr);
constexpr guint32 EVAL_BATCH_SIZE = 128;
/* Stores eval_int() of `expr`, which has no side effects, for each of the `count` values of
 * `variable` in `tasks`, at most EVAL_BATCH_SIZE. If one fails, returns false and sets no error. */
bool eval_int_batch(Eval *eval, const Expr *expr, Slot variable, const guint32 *tasks,
                    guint32 count, gint64 *values);
/* Stmt.amount or Stmt.warmup of COMPUTE, SLEEP or FOR_TIME. A negative duration is an error.
 * The result saturates. */
Time eval_duration(Eval *eval, const Expr *expr);
/* Performs a LET's bindings, in order. */
void eval_bind(Eval *eval, const Binding *bindings);
/* Performs IS ASSIGNED TO for one task, whose variable the caller has set. */
void eval_assign(Eval *eval, const Stmt *stmt, guint32 task);

/* Starts zeroed and is reused from call to call; its owner frees `ids` with g_free(). */
typedef struct {
    guint32 *ids;
    guint32 count, capacity;
} TaskList;

/* Replaces `list` with the tasks described: ascending, distinct and in range. ALL OTHER TASKS
 * excludes `other_than`. */
void eval_tasks(Eval *eval, const TaskDescription *tasks, guint32 other_than, TaskList *list);

/* The values of a list of ranges. A progression is not stored, and its length takes constant time.
 */
typedef struct Sequence Sequence;
Sequence *eval_sequence(Eval *eval, const Ranges *ranges);
/* Saturates at G_MAXINT64. */
gint64 sequence_get_length(const Sequence *sequence);
bool sequence_next(Sequence *sequence, gint64 *value);
void sequence_free(Sequence *sequence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sequence, sequence_free)

/* OUTPUTS and LOGS read counters, which exist only after the run, and variables, generators
 * and the processor map, which exist only during expansion. So they are evaluated in two steps.
 * The first stores all that does not depend on a counter in `stmt->capture_count` numbers. */
void eval_capture(Eval *eval, const Stmt *stmt, double *captured);
/* The second gives an OutputItem's `value` or `percentile`, on any Eval of the same program.
 * Dividing by a counter that is zero gives an infinity or NaN, as in a compiled coNCePTuaL program.
 */
double eval_captured(Eval *eval, const Expr *expr, const double *captured,
                     const double counters[COUNTER_COUNT]);
