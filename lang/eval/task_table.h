/* Tabulates the subexpressions of SUCH THAT conditions over all tasks.
 *
 * In `ALL TASKS s SEND ... TO TASKS t SUCH THAT f(t) = g(s)`, the values of f are the same for
 * every s. A table is built once its subexpression has been looked up about as often as it has
 * entries, with the same values of its other variables, so it never adds more than a constant
 * factor. */
#pragma once

#include "lang/eval/interval_analysis.h"

typedef struct TaskTable TaskTable;
typedef struct TaskTableCache TaskTableCache;

void task_table_cache_free(TaskTableCache *cache);

/* `expr` is a part of `condition` that reads its variable. Returns null if there is no table yet,
 * or if `expr` fails for one of `tasks`. The table is valid until the next call. */
TaskTable *task_table_find(Eval *eval, const Expr *condition, const Expr *expr, ValueBounds tasks);

/* The least and the greatest value among `tasks`. */
ValueBounds task_table_get_bounds(TaskTable *table, ValueBounds tasks);

/* Returns how many of `tasks` have `value`. If any does, `matches` holds the first and the last. */
guint32 task_table_count_matches(TaskTable *table, gint64 value, ValueBounds tasks,
                                 ValueBounds *matches);
