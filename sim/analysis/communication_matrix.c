#include "sim/analysis/communication_matrix.h"

#include "sim/results/collective_messages.h"
#include "sim/results/timeline.h"

struct MatrixRowIterator {
    const Run *run;
    TrafficKind traffic;
    guint32 tasks_per_bin, next_task;
    GArray *row;
    guint32 *cell_indexes; /* by column: an index into `row`, valid only if that cell's `to` is the
                              column */
};

MatrixRowIterator *matrix_row_iterator_new(const Run *run, TrafficKind traffic,
                                           guint32 tasks_per_bin)
{
    MatrixRowIterator *rows = g_new(MatrixRowIterator, 1);
    *rows = (MatrixRowIterator){run,
                                traffic,
                                tasks_per_bin,
                                0,
                                g_array_new(false, false, sizeof(MatrixCell)),
                                g_new0(guint32, run->task_count / tasks_per_bin + 1)};
    return rows;
}

void matrix_row_iterator_free(MatrixRowIterator *rows)
{
    g_array_unref(rows->row);
    g_free(rows->cell_indexes);
    g_free(rows);
}

static void add_message(MatrixRowIterator *rows, guint32 sender, guint32 receiver, gint64 bytes)
{
    GArray *row = rows->row;
    guint32 to = receiver / rows->tasks_per_bin, *index = &rows->cell_indexes[to];
    if (*index >= row->len || g_array_index(row, MatrixCell, *index).to != to) {
        MatrixCell new_cell = {.from = sender / rows->tasks_per_bin, .to = to};
        *index = row->len;
        g_array_append_val(row, new_cell);
    }
    MatrixCell *cell = &g_array_index(row, MatrixCell, *index);
    cell->message_count++;
    cell->bytes = saturating_add(cell->bytes, bytes);
}

static void add_sends(MatrixRowIterator *rows, guint32 sender)
{
    TaskCursor cursor = task_cursor_start(rows->run, sender, CURSOR_EVENTS);
    for (Op op; task_cursor_next(&cursor, &op);)
        if (op.receive_completed != TIME_NEVER)
            add_message(rows, sender, op.peer, op.descriptor->bytes);
}

static void add_collective_messages(MatrixRowIterator *rows, guint32 sender)
{
    CollectiveMessageCursor cursor = collective_message_cursor_start(rows->run, sender);
    for (const CollectiveMessage *message; (message = collective_message_cursor_next(&cursor));)
        add_message(rows, sender, message->receiver, message->bytes);
}

static int compare_by_column(gconstpointer a, gconstpointer b)
{
    return (int)((const MatrixCell *)a)->to - (int)((const MatrixCell *)b)->to;
}

const GArray *matrix_row_iterator_next(MatrixRowIterator *rows)
{
    if (rows->next_task == rows->run->task_count)
        return nullptr;
    g_array_set_size(rows->row, 0);
    guint32 end =
        rows->next_task + MIN(rows->tasks_per_bin, rows->run->task_count - rows->next_task);
    for (; rows->next_task < end; rows->next_task++) {
        if (rows->traffic == TRAFFIC_POINT_TO_POINT)
            add_sends(rows, rows->next_task);
        else
            add_collective_messages(rows, rows->next_task);
    }
    g_array_sort(rows->row, compare_by_column);
    return rows->row;
}

GArray *communication_matrix_new(const Run *run, TrafficKind traffic, guint32 tasks_per_bin)
{
    GArray *matrix = g_array_new(false, false, sizeof(MatrixCell));
    g_autoptr(MatrixRowIterator) rows = matrix_row_iterator_new(run, traffic, tasks_per_bin);
    for (const GArray *row; (row = matrix_row_iterator_next(rows)) != nullptr;)
        g_array_append_vals(matrix, row->data, row->len);
    return matrix;
}
