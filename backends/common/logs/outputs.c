/* OUTPUTS: a cursor per task finds its next line, and an event queue merges the lines by time. */
#include "backends/common/logs/comments.h"
#include "backends/common/logs/logs.h"
#include "backends/common/logs/number.h"
#include "base/containers/event_queue.h"
#include "sim/results/counter_snapshots.h"

/* A task that has another line to output. */
typedef struct {
    guint32 task;
    SnapshotCursor snapshots;
    CounterSnapshot snapshot; /* at that line */
} OutputCursor;

struct OutputLines {
    const Run *run;
    Eval *eval;
    Comments *comments;
    GArray *cursors; /* OutputCursor */
    EventQueue *queue;
    Time now;
    const QueuedEvent *current_events; /* the cursors that still have a line at `now` */
    gsize current_event_count;
    GString *text;
    OutputLine line;
};

static bool seek_next_line(OutputCursor *cursor)
{
    while (snapshot_cursor_next(&cursor->snapshots, &cursor->snapshot))
        if (cursor->snapshot.descriptor->kind == OP_OUTPUT)
            return true;
    return false;
}

static void enqueue_cursor(OutputLines *lines, OutputCursor *cursor)
{
    event_queue_push(lines->queue, cursor->snapshot.posted, cursor->task, cursor);
}

OutputLines *output_lines_new(const WriterContext *context)
{
    const Run *run = context->run;
    OutputLines *lines = g_new0(OutputLines, 1);
    lines->run = run;
    lines->eval =
        eval_new(run->program, run->settings.parameter_values, run->task_count, run->settings.seed);
    lines->comments = comments_new(context);
    lines->cursors = g_array_new(false, false, sizeof(OutputCursor));
    lines->queue = event_queue_new();
    lines->text = g_string_new(nullptr);

    for (guint32 task = 0; run->program->has_outputs && task < run->task_count; task++) {
        OutputCursor cursor = {.task = task, .snapshots = snapshot_cursor_start(run, task)};
        if (seek_next_line(&cursor))
            g_array_append_val(lines->cursors, cursor);
    }
    for (guint i = 0; i < lines->cursors->len; i++)
        enqueue_cursor(lines, &g_array_index(lines->cursors, OutputCursor, i));
    return lines;
}

void output_lines_free(OutputLines *lines)
{
    eval_free(lines->eval);
    comments_free(lines->comments);
    g_array_unref(lines->cursors);
    event_queue_free(lines->queue);
    g_string_free(lines->text, true);
    g_free(lines);
}

static void format_line(OutputLines *lines, const OutputCursor *cursor)
{
    const CounterSnapshot *snapshot = &cursor->snapshot;
    const Site *site = snapshot->descriptor->site;
    GString *text = g_string_truncate(lines->text, 0);
    for (const OutputItem *item = run_get_stmt(lines->run, site)->items; item; item = item->next) {
        if (item->value) {
            char number[NUMBER_BUFFER_SIZE];
            double value = eval_captured(lines->eval, item->value, snapshot->descriptor->captured,
                                         snapshot->counters);
            g_string_append_len(text, number, number_format(number, value) - number);
        } else {
            g_string_append(text, comments_resolve(lines->comments, cursor->task, item));
        }
    }
    lines->line = (OutputLine){snapshot->posted, cursor->task, site->line, text->str, text->len};
}

const OutputLine *output_lines_next(OutputLines *lines, GError **error)
{
    if (lines->current_event_count == 0)
        lines->current_event_count =
            event_queue_pop(lines->queue, &lines->now, &lines->current_events);
    if (lines->current_event_count == 0)
        return nullptr;

    OutputCursor *cursor = lines->current_events->item;
    format_line(lines, cursor);
    if (lines->eval->error) {
        g_propagate_error(error, g_error_copy(lines->eval->error));
        return nullptr;
    }
    bool has_more = seek_next_line(cursor);
    if (has_more && cursor->snapshot.posted == lines->now)
        return &lines->line;
    if (has_more)
        enqueue_cursor(lines, cursor);
    lines->current_events++;
    lines->current_event_count--;
    return &lines->line;
}
