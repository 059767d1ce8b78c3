/* The sparse communication matrix. */
#pragma once

#include "sim/results/run.h"

typedef struct {
    guint32 from, to;
    gint64 message_count, bytes;
} MatrixCell;

typedef enum {
    TRAFFIC_POINT_TO_POINT,     /* needs RECORD_TIMELINE */
    TRAFFIC_INSIDE_COLLECTIVES, /* needs RECORD_COLLECTIVE_MESSAGES */
} TrafficKind;

/* Returns a MatrixCell, sorted by `from` and then `to`, for each pair of task bins with a
 * received message. Task t is in bin t / `tasks_per_bin`. */
GArray *communication_matrix_new(const Run *run, TrafficKind traffic, guint32 tasks_per_bin);

/* Iterates over the same cells by row, as the whole matrix can be as large as the trace. */
typedef struct MatrixRowIterator MatrixRowIterator;
MatrixRowIterator *matrix_row_iterator_new(const Run *run, TrafficKind traffic,
                                           guint32 tasks_per_bin);
/* Returns the next row's cells, valid until the next call, or null after the last row. */
const GArray *matrix_row_iterator_next(MatrixRowIterator *rows);
void matrix_row_iterator_free(MatrixRowIterator *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MatrixRowIterator, matrix_row_iterator_free)
