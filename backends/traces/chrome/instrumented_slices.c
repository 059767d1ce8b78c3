/* The slices of a task's threads under --instrument, with their hardware counters and stacks. */
#include "backends/traces/chrome/writer.h"

#include "backends/common/instrument/step_iterator.h"
#include "backends/io/escape.h"

typedef struct {
    guint64 begin; /* ns */
    bool is_empty;
} OpenScope;

typedef struct {
    ChromeWriter *chrome;
    const InstrumentModel *model;
    ShortString function_names[MPI_FUNCTION_COUNT];
    OpenScope *open_scopes; /* by Site.id, then that of `main` */

    /* Of the current task. */
    guint32 task;
    CounterRates rates;
    guint64 *computed_ns; /* by thread */
    GByteArray *requests; /* the MpiFunction of each, of which the first `ended_count` have ended */
    guint ended_count;
    guint64 first_request_id;
} SliceWriter;

static inline char *append_phase_and_thread(char *out, const SliceWriter *slices, char phase,
                                            guint64 track)
{
    *out = phase;
    out = append_string(out + 1, "\"");
    return track == slices->task
               ? append_program_and_timestamp(out, slices->chrome)
               : append_thread_and_timestamp(out, slices->chrome, slices->task, track);
}

static inline void end_event(const SliceWriter *slices, char *out)
{
    sink_commit(slices->chrome->sink, append_string(out, "}"));
}

/* Operations. Each is one event, or a "B" that end_operation() closes. */

static inline char *start_named_event(const SliceWriter *slices, const ShortString *name,
                                      char phase, guint64 track)
{
    char *out = append_string(sink_reserve(slices->chrome->sink), EVENT_PREFIX);
    out = append_string(append_short_string(out, name), "\",\"cat\":\"");
    out = track == slices->task ? append_string(out, "op") : append_string(out, "omp");
    return append_phase_and_thread(append_string(out, "\",\"ph\":\""), slices, phase, track);
}

typedef struct {
    const ShortString *name;
    guint64 track, begin, end;
    char phase; /* set by begin_operation() */
} OperationSlice;

static inline char *begin_operation(const SliceWriter *slices, OperationSlice *slice)
{
    update_timestamp(slices->chrome, slice->begin);
    slice->phase = select_operation_phase(slices->chrome, slice->end);
    char *out = start_named_event(slices, slice->name, slice->phase, slice->track);
    return slice->phase == 'X'
               ? append_microseconds(append_string(out, ",\"dur\":"), slice->end - slice->begin)
               : out;
}

static inline void end_operation(const SliceWriter *slices, const OperationSlice *slice)
{
    if (slice->phase != 'B')
        return;
    set_timestamp(slices->chrome, slice->end);
    check_devtools_rounding(slices->chrome, slice->begin);
    end_event(slices, start_named_event(slices, slice->name, 'E', slice->track));
}

/* Computation */

/* The cumulative values at the current time. */
static void write_hardware_counters(const SliceWriter *slices, guint32 thread)
{
    const ChromeWriter *writer = slices->chrome;
    char *out = append_string(sink_reserve(writer->sink), EVENT_PREFIX "Thread ");
    out = append_counter_prefix(append_uint(out, thread), writer, slices->task);
#pragma GCC unroll HARDWARE_COUNTER_COUNT /* makes each name a constant */
    for (HardwareCounter counter = 0; counter < HARDWARE_COUNTER_COUNT; counter++) {
        if (counter > 0)
            out = append_string(out, ",\"");
        out = append_string(append_string(out, hardware_counter_get_name(counter)), "\":");
        out = append_uint(
            out, counter_rates_get_value(&slices->rates, counter, slices->computed_ns[thread]));
    }
    end_counter(writer, out);
}

static void write_thread_share(const SliceWriter *slices, const StepIterator *iterator,
                               guint32 thread)
{
    const Step *step = &iterator->step;
    ChromeWriter *writer = slices->chrome;
    guint64 duration = step_iterator_get_thread_ns(iterator, thread);
    if (thread > 0) {
        OperationSlice slice = {&writer->names[step->site->id],
                                get_worker_track(writer, slices->task, thread), step->fork_time,
                                .end = step->fork_time + duration};
        end_event(slices, begin_operation(slices, &slice));
        end_operation(slices, &slice);
    }
    slices->computed_ns[thread] += duration;
    if (duration > 0 && instrument_has(slices->model, FEATURE_COUNTERS)) {
        update_timestamp(writer, step->fork_time + duration);
        write_hardware_counters(slices, thread);
    }
}

static void write_local_operation(const SliceWriter *slices, const StepIterator *iterator)
{
    const Step *step = &iterator->step;
    OperationSlice slice = {&slices->chrome->names[step->site->id], slices->task, step->begin,
                            .end = step->end};
    char *out = chrome_append_arguments(begin_operation(slices, &slice), &iterator->spans.op);
    if (step->is_computation && step->fork_time > step->begin)
        out = append_uint(append_string(out, ",\"delay_ns\":"), step->fork_time - step->begin);
    end_event(slices, append_string(out, "}"));
    end_operation(slices, &slice);
    chrome_add_utilization(slices->chrome, &iterator->spans.op);
    for (guint32 thread = 0; step->is_computation && thread < slices->model->thread_count; thread++)
        write_thread_share(slices, iterator, thread);
}

/* MPI calls */

/* `site` is null for the frame of `main` that makes the calls of FEATURE_STARTUP. */
static guint64 get_frame_id(const InstrumentModel *model, const Site *site)
{
    return instrument_get_local_id(model, NO_TASK - 1, site ? site->id + 1 : 0) + 1;
}

static char *append_call_arguments(char *out, const StepIterator *iterator)
{
    const Step *step = &iterator->step;
    out = chrome_append_arguments(out, &iterator->spans.op);
    if (step->function == MPI_FUNCTION_SENDRECV) {
        out = append_uint(append_string(out, ",\"from\":"), step->receive.peer);
        out =
            append_int(append_string(out, ",\"bytes_received\":"), step->receive.descriptor->bytes);
    }
    if (step->has_derived_datatype)
        out = append_string(out, ",\"datatype\":\"derived\"");
    return append_string(out, "}");
}

static void end_requests(SliceWriter *slices, guint64 count, guint64 time)
{
    if (count == 0)
        return;
    update_timestamp(slices->chrome, time);
    for (; count > 0; count--, slices->ended_count++)
        write_request(slices->chrome,
                      &slices->function_names[slices->requests->data[slices->ended_count]],
                      slices->first_request_id + slices->ended_count, true);
    if (slices->ended_count == slices->requests->len) {
        slices->first_request_id += slices->ended_count;
        slices->ended_count = 0;
        g_byte_array_set_size(slices->requests, 0);
    }
}

static void write_call(SliceWriter *slices, const StepIterator *iterator)
{
    const Step *step = &iterator->step;
    OperationSlice slice = {&slices->function_names[step->function], slices->task, step->begin,
                            .end = step->end};
    char *out = begin_operation(slices, &slice);
    if (instrument_has(slices->model, FEATURE_CALLERS))
        out = append_uint(append_string(out, ",\"sf\":"), get_frame_id(slices->model, step->site));
    end_event(slices, step->site ? append_call_arguments(out, iterator) : out);
    if (step->site && iterator->spans.op.descriptor->async) {
        write_request(slices->chrome, slice.name, slices->first_request_id + slices->requests->len,
                      false);
        g_byte_array_append(slices->requests, &(guint8){(guint8)step->function}, 1);
    }
    end_operation(slices, &slice);
    if (step->call == MPI_CALL_WAITALL)
        end_requests(slices, step->completed_request_count, step->end);
}

/* Scopes, and the tracer's own events */

/* Whether the scope that `iterator` has just entered ends in the same nanosecond. */
static bool is_scope_empty(const StepIterator *iterator)
{
    const Step *entry = &iterator->step;
    if (!entry->site)
        return time_to_ns(iterator->model->run->end) == 0;
    return is_span_empty(iterator->spans, entry->begin);
}

static void write_scope_event(const SliceWriter *slices, const StepIterator *iterator)
{
    const Step *step = &iterator->step;
    ChromeWriter *writer = slices->chrome;
    OpenScope *scope = &slices->open_scopes[step->site ? step->site->id : writer->run->sites->len];
    char phase = 'E';
    update_timestamp(writer, step->begin);
    if (step->kind == STEP_ENTER) {
        *scope = (OpenScope){step->begin, is_scope_empty(iterator)};
        phase = scope->is_empty ? 'I' : 'B';
    } else if (scope->is_empty) {
        return;
    } else {
        check_devtools_rounding(writer, scope->begin);
    }
    char *out = step->site ? write_name_and_category(writer, step->site)
                           : append_string(sink_reserve(writer->sink),
                                           EVENT_PREFIX "main\",\"cat\":\"main\",\"ph\":\"");
    out = append_phase_and_thread(out, slices, phase, slices->task);
    end_event(slices, step->site ? append_scope_arguments(out, step->site) : out);
}

static void write_tracer_event(const SliceWriter *slices, const Step *step)
{
    static const char *const names[] = {
        [STEP_PROGRAM_BEGIN] = "program begin",
        [STEP_FLUSH] = "buffer flush",
        [STEP_PROGRAM_END] = "program end",
    };
    update_timestamp(slices->chrome, step->begin);
    char *out = append_string(sink_reserve(slices->chrome->sink), EVENT_PREFIX);
    out = append_string(append_string(out, names[step->kind]), "\",\"cat\":\"tracer\",\"ph\":\"");
    end_event(slices, append_phase_and_thread(out, slices, 'I', slices->task));
}

static void write_task(SliceWriter *slices, guint32 task)
{
    ChromeWriter *writer = slices->chrome;
    slices->task = task;
    select_task(writer, task);
    slices->rates = instrument_get_counter_rates(slices->model, task);
    memset(slices->computed_ns, 0, slices->model->thread_count * sizeof *slices->computed_ns);
    for (StepIterator iterator = step_iterator_start(slices->model, task);
         !writer->sink->failed && step_iterator_next(&iterator);) {
        StepKind kind = iterator.step.kind;
        if (kind == STEP_CALL)
            write_call(slices, &iterator);
        else if (kind == STEP_LOCAL)
            write_local_operation(slices, &iterator);
        else if (kind == STEP_ENTER || kind == STEP_LEAVE)
            write_scope_event(slices, &iterator);
        else
            write_tracer_event(slices, &iterator.step);
    }
    /* The unawaited requests. */
    end_requests(slices, slices->requests->len - slices->ended_count, time_to_ns(writer->run->end));
    chrome_write_task_utilization(writer, task);
}

void chrome_write_instrumented_slices(ChromeWriter *writer)
{
    g_autofree OpenScope *open_scopes = g_new0(OpenScope, writer->run->sites->len + 1);
    g_autofree guint64 *computed_ns = g_new(guint64, writer->model->thread_count);
    g_autoptr(GByteArray) requests = g_byte_array_new();
    SliceWriter slices = {.chrome = writer,
                          .model = writer->model,
                          .open_scopes = open_scopes,
                          .computed_ns = computed_ns,
                          .requests = requests,
                          .first_request_id = 1};
    for (MpiFunction function = 0; function < MPI_FUNCTION_COUNT; function++) {
        ShortString *name = &slices.function_names[function];
        const char *text = mpi_function_get_name(function);
        name->length = text ? (guint8)g_strlcpy(name->text, text, sizeof name->text) : 0;
    }
    for (guint32 task = 0; task < writer->run->task_count && !writer->sink->failed; task++)
        write_task(&slices, task);
}

static void write_stack_frame(const ChromeWriter *writer, const Site *site, const char *file_name)
{
    StackFrame frame = site ? site_get_caller(site) : (StackFrame){.line = 1};
    g_autofree char *name = escape_json(frame.function ? frame.function->name : "main");
    sink_printf(writer->sink, "\"%" G_GUINT64_FORMAT "\":{\"name\":%s,\"category\":%s,\"line\":%u",
                get_frame_id(writer->model, site), name, file_name, frame.line);
    if (frame.function)
        sink_printf(writer->sink, ",\"parent\":\"%" G_GUINT64_FORMAT "\"",
                    get_frame_id(writer->model, frame.function));
    sink_puts(writer->sink, "}");
}

void chrome_write_stack_frames(const ChromeWriter *writer, const char *pattern_name)
{
    g_autofree char *file_name = escape_json(pattern_name);
    sink_puts(writer->sink, ",\"stackFrames\":{\n");
    write_stack_frame(writer, nullptr, file_name);
    for (guint id = 0; id < writer->run->sites->len; id++) {
        sink_puts(writer->sink, ",\n");
        write_stack_frame(writer, writer->run->sites->pdata[id], file_name);
    }
    sink_puts(writer->sink, "\n}");
}
