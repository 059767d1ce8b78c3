/* The slices of a task's program thread, without --instrument. */
#include "backends/traces/chrome/writer.h"

#include "backends/common/operation_sizes.h"

/* A request's kind is its OpKind minus OP_SEND. */
static constexpr guint REQUEST_KIND_COUNT = OP_ENTER_LOOP - OP_SEND;

/* Asynchronous operations of one kind. An await completes all outstanding ones, so two counters
 * suffice to derive their ids. */
typedef struct {
    guint64 begun_count, ended_count;
    const ShortString *name;
} ChromeRequestCounts;

typedef struct {
    guint64 begin; /* ns */
    bool needs_end_event;
} OpenSlice;

typedef struct {
    ChromeWriter *chrome;
    OpenSlice *open_slices;                           /* by site, for the current task */
    ChromeRequestCounts requests[REQUEST_KIND_COUNT]; /* of the current task */
    guint pending_request_kinds; /* a bit for each kind with outstanding requests */
} SpanWriter;

char *chrome_append_arguments(char *out, const Op *op)
{
    const OpDescriptor *descriptor = op->descriptor;
    out = append_uint(append_string(out, ",\"args\":{\"line\":"), descriptor->site->line);
    if (descriptor->kind == OP_SEND)
        out = append_uint(append_string(out, ",\"to\":"), op->peer);
    else if (descriptor->kind == OP_RECEIVE)
        out = append_uint(append_string(out, ",\"from\":"), op->peer);
    else if (op_kind_is_collective(descriptor->kind) && op_get_root(op) != NO_TASK)
        out = append_uint(append_string(out, ",\"root\":"), descriptor->root);
    if (site_moves_data(descriptor->site))
        out = append_int(append_string(out, ",\"bytes\":"), op_get_bytes(op));
    if (op_is_unequal_alltoall(op)) {
        AlltoallTotals totals = op_sum_alltoall_blocks(op);
        out = append_int(append_string(out, ",\"bytes_sent\":"), totals.sent);
        out = append_int(append_string(out, ",\"bytes_received\":"), totals.received);
    }
    if (op->deadlocked)
        out = append_string(out, ",\"stuck\":true");
    return out;
}

/* Starts an event of the program thread at the current time. */
static inline char *start_span_event(const ChromeWriter *writer, const SpanIterator *iterator,
                                     char phase)
{
    char *out = write_name_and_category(writer, iterator->site);
    *out = phase;
    return append_program_and_timestamp(append_string(out + 1, "\""), writer);
}

static void write_scope_event(const ChromeWriter *writer, const SpanIterator *iterator, char phase)
{
    char *out = append_scope_arguments(start_span_event(writer, iterator, phase), iterator->site);
    sink_commit(writer->sink, append_string(out, "}"));
}

static void enter_operation(const SpanWriter *spans, const SpanIterator *iterator)
{
    const ChromeWriter *writer = spans->chrome;
    guint64 end = time_to_ns(iterator->op.completed);
    char phase = select_operation_phase(writer, end);
    char *out = start_span_event(writer, iterator, phase);
    if (phase == 'X')
        out = append_microseconds(append_string(out, ",\"dur\":"), end - writer->now);
    sink_commit(writer->sink, append_string(chrome_append_arguments(out, &iterator->op), "}}"));
    spans->open_slices[iterator->site->id] = (OpenSlice){writer->now, phase == 'B'};
}

static void enter_scope(const SpanWriter *spans, const SpanIterator *iterator)
{
    bool is_empty = is_span_empty(*iterator, spans->chrome->now);
    write_scope_event(spans->chrome, iterator, is_empty ? 'I' : 'B');
    spans->open_slices[iterator->site->id] = (OpenSlice){spans->chrome->now, !is_empty};
}

/* An operation's "E" has no arguments: speedscope would take it for the end of an equal operation
 * that begins at the same time. */
static void leave_span(const SpanWriter *spans, const SpanIterator *iterator)
{
    ChromeWriter *writer = spans->chrome;
    const OpenSlice *slice = &spans->open_slices[iterator->site->id];
    if (!slice->needs_end_event)
        return;
    check_devtools_rounding(writer, slice->begin);
    if (site_is_operation(iterator->site))
        sink_commit(writer->sink, append_string(start_span_event(writer, iterator, 'E'), "}"));
    else
        write_scope_event(writer, iterator, 'E');
}

static void write_numbered_request(const SpanWriter *spans, guint kind, guint64 number, bool is_end)
{
    write_request(spans->chrome, spans->requests[kind].name, number * REQUEST_KIND_COUNT + kind + 1,
                  is_end);
}

static void begin_request(SpanWriter *spans, const Op *op)
{
    guint kind = op->descriptor->kind - OP_SEND;
    spans->requests[kind].name = &spans->chrome->names[op->descriptor->site->id];
    spans->pending_request_kinds |= 1U << kind;
    write_numbered_request(spans, kind, spans->requests[kind].begun_count++, false);
}

static void end_requests(SpanWriter *spans)
{
    for (guint kind = 0; spans->pending_request_kinds >> kind != 0; kind++) {
        ChromeRequestCounts *requests = &spans->requests[kind];
        while (requests->ended_count < requests->begun_count)
            write_numbered_request(spans, kind, requests->ended_count++, true);
    }
    spans->pending_request_kinds = 0;
}

static void write_span_event(SpanWriter *spans, const SpanIterator *iterator)
{
    const Op *op = &iterator->op;
    update_timestamp(spans->chrome, time_to_ns(iterator->time));
    if (iterator->leaving) {
        leave_span(spans, iterator);
        if (iterator->site->kind == OP_WAIT_ALL)
            end_requests(spans);
    } else if (site_is_operation(iterator->site)) {
        enter_operation(spans, iterator);
        if (op->descriptor->async)
            begin_request(spans, op);
    } else {
        enter_scope(spans, iterator);
    }
}

static void write_task(SpanWriter *spans, guint32 task)
{
    ChromeWriter *writer = spans->chrome;
    select_task(writer, task);
    for (SpanIterator iterator = span_iterator_start(writer->run, task);
         !writer->sink->failed && span_iterator_next(&iterator);) {
        write_span_event(spans, &iterator);
        if (iterator.leaving && iterator.site->state == STATE_RUNNING &&
            site_is_operation(iterator.site))
            chrome_add_utilization(writer, &iterator.op);
    }
    set_timestamp(writer, time_to_ns(writer->run->end));
    end_requests(spans); /* the unawaited requests */
    chrome_write_task_utilization(writer, task);
}

void chrome_write_slices(ChromeWriter *writer)
{
    g_autofree OpenSlice *open_slices = g_new0(OpenSlice, writer->run->sites->len);
    SpanWriter spans = {.chrome = writer, .open_slices = open_slices};
    for (guint32 task = 0; task < writer->run->task_count && !writer->sink->failed; task++)
        write_task(&spans, task);
}
