/* The call rows of an instrumented XRay report. */
#include "backends/common/instrument/step_iterator.h"
#include "backends/traces/function_names.h"
#include "backends/traces/xray/writer.h"

/* Makes the rows of a task's main thread. */
typedef struct {
    const XrayWriter *writer;
    XrayFrame *frame; /* if not null, the rows are counted here and not written */
    StepIterator iterator;
    gconstpointer operation; /* identifies that of the last MPI call, which may have several */
} RowVisitor;

/* `index` is into XrayWriter.functions. `begin` and `end` are in ns. */
[[gnu::always_inline]] static inline void add_row(const RowVisitor *visitor, guint index,
                                                  guint32 depth, guint64 begin, guint64 end,
                                                  const Op *annotated_op)
{
    const XrayWriter *writer = visitor->writer;
    if (visitor->frame) {
        visitor->frame->call_count++;
        visitor->frame->annotation_count += annotated_op != nullptr;
    } else {
        xray_write_row(writer, &writer->functions[index], depth,
                       xray_count_ticks(&writer->model->clock, begin, end), annotated_op);
    }
}

/* The operation's row encloses those of its MPI calls. The receive of an MPI_Sendrecv follows as a
 * row without ticks. */
static inline void add_call_rows(RowVisitor *visitor, guint32 depth)
{
    const Step *step = &visitor->iterator.step;
    const SpanIterator *spans = &visitor->iterator.spans;
    if (spans->cursor.next != visitor->operation)
        add_row(visitor, step->site->id, depth, step->begin, time_to_ns(spans->time),
                site_moves_data(step->site) ? &spans->op : nullptr);
    visitor->operation = spans->cursor.next;
    if (shows_mpi_functions(visitor->writer->model->features))
        add_row(visitor, xray_get_mpi_index(visitor->writer, step->function), depth + 1,
                step->begin, step->end, nullptr);
    if (step->function == MPI_FUNCTION_SENDRECV)
        add_row(visitor, step->receive.descriptor->site->id, depth, 0, 0, &step->receive);
}

static inline void add_site_rows(RowVisitor *visitor)
{
    const XrayWriter *writer = visitor->writer;
    const Step *step = &visitor->iterator.step;
    guint32 depth = step->site->depth + instrument_has(writer->model, FEATURE_STARTUP);
    if (step->kind == STEP_CALL) {
        add_call_rows(visitor, depth);
        return;
    }
    guint64 end = step->kind == STEP_ENTER && !visitor->frame
                      ? time_to_ns(span_iterator_find_end(&visitor->iterator.spans))
                      : step->end;
    add_row(visitor, step->site->id, depth, step->begin, end, nullptr);
    if (step->is_computation && instrument_has(writer->model, FEATURE_THREADS)) {
        add_row(visitor, xray_get_outlined_index(writer, step->site), depth + 1, step->fork_time,
                end, nullptr);
        if (visitor->frame)
            visitor->frame->computation_count++;
    }
}

static inline void visit_rows(const XrayWriter *writer, guint32 task, XrayFrame *frame)
{
    RowVisitor visitor = {writer, frame, step_iterator_start(writer->model, task), nullptr};
    const Step *step = &visitor.iterator.step;
    while (!writer->sink->failed && step_iterator_next(&visitor.iterator)) {
        if (step->site && step->kind != STEP_LEAVE)
            add_site_rows(&visitor);
        else if (step->kind == STEP_ENTER)
            add_row(&visitor, xray_get_main_index(writer), 0, 0, time_to_ns(writer->run->end),
                    nullptr);
        else if (step->kind == STEP_CALL)
            add_row(&visitor, xray_get_mpi_index(writer, step->function), 1, step->begin, step->end,
                    nullptr);
    }
}

static void write_worker_rows(const XrayWriter *writer, guint32 task, guint32 thread)
{
    guint64 computation_index = 0;
    TaskCursor cursor = task_cursor_start(writer->run, task, CURSOR_EVENTS);
    for (Op op; !writer->sink->failed && task_cursor_next(&cursor, &op);) {
        if (op.descriptor->kind != OP_COMPUTE)
            continue;
        guint64 begin = op_get_fork_ns(&op);
        guint64 duration = instrument_get_thread_ns(writer->model, task, computation_index++,
                                                    thread, time_to_ns(op.completed) - begin);
        xray_write_row(writer,
                       &writer->functions[xray_get_outlined_index(writer, op.descriptor->site)], 0,
                       xray_count_ticks(&writer->model->clock, begin, begin + duration), nullptr);
    }
}

void xray_count_instrumented_calls(const XrayWriter *writer, XrayFrame *frame)
{
    visit_rows(writer, frame->task, frame);
}

void xray_write_instrumented_calls(const XrayWriter *writer, guint32 task, guint32 thread)
{
    if (thread == 0)
        visit_rows(writer, task, nullptr);
    else
        write_worker_rows(writer, task, thread);
}
