/* The text report of the XRay profiler: see docs/formats/xray.md. A thread is a frame. */
#include "backends/traces/function_names.h"
#include "backends/traces/traces.h"
#include "backends/traces/xray/writer.h"
#include "sim/results/span_iterator.h"

#include <stdlib.h>

#define DASHES "--------------------------------------------------------------------\n"
#define EQUALS "====================================================================\n"
#define FRAME_HEADING "Frame#        Total Ticks      Capture size    Annotations   Label\n"
#define CALL_HEADING "   Address          Ticks   Percent      Function    [annotation...]\n"

static constexpr int FIRST_ADDRESS = 0x400010;
static constexpr int ADDRESS_STEP = 16;
/* conv2kcg.py recurses, and reaches Python's recursion limit just above this depth. */
static constexpr int CONVERTER_MAX_DEPTH = 990;

static guint64 get_frame_ticks(const XrayWriter *writer, guint32 task)
{
    const InstrumentModel *model = writer->model;
    bool has_finalize = model && instrument_has(model, FEATURE_STARTUP);
    guint64 end = time_to_ns(has_finalize ? writer->run->end : writer->run->task_totals[task].end);
    return model ? xray_count_ticks(&model->clock, 0, end) : end;
}

static void count_calls(const Run *run, XrayFrame *frame)
{
    for (SpanIterator iterator = span_iterator_start(run, frame->task);
         span_iterator_next(&iterator);) {
        if (iterator.leaving) {
            frame->call_count++;
            frame->annotation_count += site_moves_data(iterator.site) ? 1 : 0;
        }
    }
}

/* With the newline. */
static char *append_label(char *out, guint32 task, guint32 thread)
{
    out = append_uint(append_string(out, "task_"), task);
    if (thread > 0)
        out = append_uint(append_string(out, "_thread_"), thread);
    return append_string(out, "\n");
}

static int compare_by_ticks_descending(const void *a, const void *b)
{
    const XrayFrame *left = a;
    const XrayFrame *right = b;
    if (left->ticks != right->ticks)
        return left->ticks > right->ticks ? -1 : 1;
    return (left->task > right->task) - (left->task < right->task);
}

/* `frames` has each task's main thread. The frames of its worker threads follow it. */
static void write_frame_table(const XrayWriter *writer, const XrayFrame *frames)
{
    Sink *sink = writer->sink;
    sink_puts(sink, "\n" FRAME_HEADING DASHES);
    for (const XrayFrame *frame = frames; frame < frames + writer->run->task_count; frame++) {
        for (guint32 thread = 0; thread < writer->thread_count; thread++) {
            guint64 number = (guint64)frame->task * writer->thread_count + thread;
            char *out = append_column(sink_reserve(sink), number, 6);
            out = append_column(out, frame->ticks, 19);
            out =
                append_column(out, thread == 0 ? frame->call_count : frame->computation_count, 18);
            out = append_column(out, thread == 0 ? frame->annotation_count : 0, 15);
            sink_commit(sink, append_label(append_string(out, "   "), frame->task, thread));
        }
    }
}

static void write_summary(const XrayWriter *writer)
{
    guint32 task_count = writer->run->task_count;
    g_autofree XrayFrame *frames = g_new(XrayFrame, task_count);
    guint64 call_count = 0;
    for (guint32 task = 0; task < task_count; task++) {
        XrayFrame *frame = &frames[task];
        *frame = (XrayFrame){.task = task, .ticks = get_frame_ticks(writer, task)};
        if (writer->model)
            xray_count_instrumented_calls(writer, frame);
        else
            count_calls(writer->run, frame);
        call_count += frame->call_count + frame->computation_count * (writer->thread_count - 1);
    }
    write_frame_table(writer, frames);
    sink_printf(writer->sink,
                DASHES "XRay: %" G_GUINT64_FORMAT " frame(s)    %" G_GUINT64_FORMAT
                       " total capture(s)\n\n\n",
                (guint64)task_count * writer->thread_count, call_count);

    qsort(frames, task_count, sizeof *frames, compare_by_ticks_descending);
    sink_puts(writer->sink, "Sorted by total ticks (most expensive first):\n");
    write_frame_table(writer, frames);
    sink_puts(writer->sink, "\n");
}

static void write_calls(const XrayWriter *writer, guint32 task)
{
    for (SpanIterator iterator = span_iterator_start(writer->run, task);
         !writer->sink->failed && span_iterator_next(&iterator);) {
        if (iterator.leaving)
            continue;
        const Site *site = iterator.site;
        /* Rounding both endpoints, not the duration, keeps the children's sum <= the parent's
         * ticks. */
        guint64 ticks = time_to_ns(span_iterator_find_end(&iterator)) - time_to_ns(iterator.time);
        xray_write_row(writer, &writer->functions[site->id], site->depth, ticks,
                       site_moves_data(site) ? &iterator.op : nullptr);
    }
}

static void write_frames(XrayWriter *writer, guint32 task)
{
    writer->frame_ticks = get_frame_ticks(writer, task);
    for (guint32 thread = 0; thread < writer->thread_count; thread++) {
        char *out = append_string(sink_reserve(writer->sink), "\n" EQUALS "label ");
        out = append_label(out, task, thread);
        sink_commit(writer->sink, append_string(out, "\n" CALL_HEADING DASHES));
        if (writer->model)
            xray_write_instrumented_calls(writer, task, thread);
        else
            write_calls(writer, task);
    }
}

/* conv2kcg.py ends a name at any other character, except parentheses. It would pass those on to
 * Callgrind, where "(1)" is a compressed name. */
static bool is_name_character(gunichar character)
{
    return g_unichar_isalnum(character) || character == '_';
}

static void init_function(XrayWriter *writer, guint index, const char *name, const char *suffix)
{
    XrayFunction *function = &writer->functions[index];
    guint64 id = writer->model ? instrument_get_local_id(writer->model, 0, index) : index;
    function->address.length =
        (guint8)g_snprintf(function->address.text, sizeof function->address.text, "0x%08X",
                           FIRST_ADDRESS + ADDRESS_STEP * (guint)id);
    function->name.length =
        (guint8)g_snprintf(function->name.text, sizeof function->name.text, "%s%s ", name, suffix);
    xray_set_cost(function, 0, 0);
}

/* XrayWriter.functions borrows from `names`. */
static void init_functions(XrayWriter *writer, GStrv names)
{
    const GPtrArray *sites = writer->run->sites;
    for (guint id = 0; id < sites->len; id++) {
        const Site *site = sites->pdata[id];
        init_function(writer, id, site->is_region ? "" : names[id], "");
        writer->functions[id].region_name = site->is_region ? names[id] : nullptr;
        if (site->kind == OP_COMPUTE && writer->model)
            init_function(writer, xray_get_outlined_index(writer, site), names[id],
                          OUTLINED_SUFFIX);
    }
    init_function(writer, xray_get_main_index(writer), "main", "");
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): low values are unnamed */
    for (MpiFunction function = 0; function < MPI_FUNCTION_COUNT; function++) {
        const char *name = mpi_function_get_name(function);
        if (name)
            init_function(writer, xray_get_mpi_index(writer, function), name, "");
    }
}

bool xray_write(const WriterContext *context, GError **error)
{
    const Run *run = context->run;
    Sink *sink = output_open_file(context->output, ".xray", FILE_MAIN, error);
    if (!sink)
        return false;

    g_autoptr(InstrumentModel) model = context->instrumentation.features
                                           ? instrument_model_new(run, &context->instrumentation)
                                           : nullptr;
    g_auto(GStrv) names = format_site_names(context, is_name_character);
    g_autofree XrayFunction *functions =
        g_new0(XrayFunction, (model ? 2 : 1) * (gsize)run->sites->len + 1 + MPI_FUNCTION_COUNT);
    XrayWriter writer = {.sink = sink,
                         .run = run,
                         .model = model,
                         .thread_count = model ? model->thread_count : 1,
                         .functions = functions};
    init_functions(&writer, names);
    write_summary(&writer);
    for (guint32 task = 0; task < run->task_count; task++)
        write_frames(&writer, task);
    sink_puts(sink, EQUALS);
    if (run_get_max_span_depth(run) > CONVERTER_MAX_DEPTH)
        g_ptr_array_add(
            context->notes,
            g_strdup_printf("conv2kcg.py may fail on calls that are nested more than %d deep",
                            CONVERTER_MAX_DEPTH));
    return sink_close(sink, error);
}
