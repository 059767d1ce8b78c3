/* Ranges, evaluated as a series of strided ranges so that no progression is stored. */
#pragma once

#include "lang/eval.h"

/* The values from `first` to `last`, `stride` apart, ascending or descending, inclusive. */
typedef struct {
    gint64 first, last;
    guint64 stride; /* at least 1 */
} StridedRange;

/* Returns the number of values minus 1; the number itself may overflow 64 bits. */
guint64 strided_range_count_steps(StridedRange values);
/* Drops the first value. Returns false if it was the only one. */
bool strided_range_advance(StridedRange *values);
/* Keeps the values from `min` to `max`, in ascending order. Returns false if there are none. */
bool strided_range_clip(StridedRange *values, gint64 min, gint64 max);

typedef void StridedRangeVisitor(StridedRange values, void *data);

/* Passes the values to `visit` in order, and stops soon after an error. */
void ranges_visit(Eval *eval, const Ranges *ranges, StridedRangeVisitor *visit, void *data);
bool ranges_contain(Eval *eval, const Ranges *ranges, gint64 value);

/* In progression.c. */
void progression_visit(Eval *eval, const Ranges *range, StridedRangeVisitor *visit, void *data);
