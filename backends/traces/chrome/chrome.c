/* Chrome's Trace Event JSON, one event to a line: see docs/formats/chrome.md.
 *
 * Each task's slices are contiguous, as DevTools pairs "B" with "E" on one stack for all threads.
 * The messages follow, in time order.
 *
 * A span of length 0 is an instant event, as speedscope misorders empty slices among the others. */
#include "backends/traces/chrome/writer.h"
#include "backends/traces/region_names.h"
#include "backends/traces/traces.h"

static constexpr int PERFETTO_MAX_DEPTH = 254;

static void number_tracks(ChromeWriter *writer)
{
    guint32 task_count = writer->run->task_count;
    const guint64 counts[TRACK_KIND_COUNT] = {
        [TRACK_PROGRAM] = task_count,
        [TRACK_UTILIZATION] = 1,
        [TRACK_MESSAGES] = task_count,
        [TRACK_PORTS] = 1,
        [TRACK_NIC] = writer->model ? writer->model->node_count : 0,
    };
    for (TrackKind kind = 1; kind < TRACK_KIND_COUNT; kind++)
        writer->first_tracks[kind] = writer->first_tracks[kind - 1] + counts[kind - 1];
}

/* Metadata */

static constexpr gint64 NO_NUMBER = -1;

/* The name of a track: `text`, and then `number` unless that is NO_NUMBER. */
typedef struct {
    const char *text;
    gint64 number;
} TrackName;

static inline char *start_metadata(const ChromeWriter *writer, const char *prefix,
                                   guint64 process_track, guint64 thread_track)
{
    char *out = append_string(append_string(sink_reserve(writer->sink), prefix), "\"");
    return append_string(append_thread_ids(out, writer, process_track, thread_track),
                         ",\"args\":{");
}

static inline void write_name(const ChromeWriter *writer, const char *prefix, guint64 process_track,
                              guint64 thread_track, TrackName name)
{
    char *out = start_metadata(writer, prefix, process_track, thread_track);
    out = append_string(append_string(out, "\"name\":\""), name.text);
    if (name.number != NO_NUMBER)
        out = append_int(out, name.number);
    sink_commit(writer->sink, append_string(out, "\"},\"ph\":\"M\"}"));
}

static inline void write_thread_name(const ChromeWriter *writer, guint64 process_track,
                                     guint64 thread_track, TrackName name)
{
    write_name(writer, EVENT_PREFIX "thread_name", process_track, thread_track, name);
}

static inline void write_process_names(const ChromeWriter *writer, guint64 track, TrackName name,
                                       const char *main_thread_name)
{
    if (track > 0)
        sink_commit(writer->sink, append_string(sink_reserve(writer->sink), ",\n"));
    write_name(writer, "{\"name\":\"process_name", track, track, name);
    char *out = start_metadata(writer, EVENT_PREFIX "process_sort_index", track, track);
    out = append_uint(append_string(out, "\"sort_index\":"), track);
    sink_commit(writer->sink, append_string(out, "},\"ph\":\"M\"}"));
    write_thread_name(writer, track, track, (TrackName){main_thread_name, NO_NUMBER});
}

static void write_task_names(const ChromeWriter *writer, guint32 task)
{
    write_process_names(writer, task, (TrackName){"task ", task}, "program");
    write_thread_name(writer, task, get_track(writer, TRACK_MESSAGES, task),
                      (TrackName){"messages", NO_NUMBER});
    for (guint32 thread = 1; writer->model && thread < writer->model->thread_count; thread++)
        write_thread_name(writer, task, get_worker_track(writer, task, thread),
                          (TrackName){"worker ", thread});
}

static void write_header(const ChromeWriter *writer)
{
    sink_puts(writer->sink, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    for (guint32 task = 0; task < writer->run->task_count; task++)
        write_task_names(writer, task);
    write_process_names(writer, get_track(writer, TRACK_UTILIZATION, 0),
                        (TrackName){"AI Core Utilization", NO_NUMBER}, "counters");
    if (chrome_has_port_counters(writer->run))
        write_process_names(writer, get_track(writer, TRACK_PORTS, 0),
                            (TrackName){"Ports", NO_NUMBER}, "counters");
    if (!chrome_has_feature(writer, FEATURE_COUNTERS))
        return;
    for (guint32 task = 0; task < writer->run->task_count; task++) {
        TaskLocation location = node_layout_locate_task(writer->run->settings.nodes, task);
        if (location.local_index == 0)
            write_process_names(writer, get_track(writer, TRACK_NIC, location.node),
                                (TrackName){"NIC of node ", location.node}, "counters");
    }
}

static void write_events(ChromeWriter *writer)
{
    set_timestamp(writer, 0);
    if (writer->model)
        chrome_write_instrumented_slices(writer);
    else
        chrome_write_slices(writer);
    chrome_write_mean_utilization(writer);
    chrome_write_messages(writer);
    if (chrome_has_port_counters(writer->run))
        chrome_write_port_counters(writer);
}

/* An instrumented trace has the names of the regions in `truth`. */
static ShortString *build_slice_names(const GPtrArray *sites, bool is_instrumented)
{
    ShortString *names = g_new0(ShortString, sites->len);
    for (guint id = 0; id < sites->len; id++) {
        const Site *site = sites->pdata[id];
        const char *name =
            site_is_operation(site) && !is_instrumented ? site->mnemonic : site->name;
        if (!site->is_region)
            names[id].length = (guint8)g_strlcpy(names[id].text, name, sizeof names[id].text);
    }
    return names;
}

static GPtrArray *build_region_names(const GPtrArray *sites)
{
    GPtrArray *names = g_ptr_array_new_full(sites->len, g_free);
    for (guint id = 0; id < sites->len; id++) {
        const Site *site = sites->pdata[id];
        g_ptr_array_add(names, site->is_region ? format_chrome_region_name(site) : nullptr);
    }
    return names;
}

static void add_limit_notes(const ChromeWriter *writer, GPtrArray *notes)
{
    if (writer->has_zero_duration_flow)
        g_ptr_array_add(notes, g_strdup("Chrome DevTools drops the flows of messages that "
                                        "take no time; Perfetto keeps them"));
    if (writer->has_rounding_overlap)
        g_ptr_array_add(notes, g_strdup("Chrome DevTools may hide some slices whose times are "
                                        "not whole microseconds; Perfetto shows them"));
    if (run_get_max_span_depth(writer->run) + chrome_has_feature(writer, FEATURE_STARTUP) >
        PERFETTO_MAX_DEPTH)
        g_ptr_array_add(
            notes, g_strdup_printf("Perfetto misreads slices that are nested more than %d deep",
                                   PERFETTO_MAX_DEPTH));
}

bool chrome_write(const WriterContext *context, GError **error)
{
    const Run *run = context->run;
    Sink *sink = output_open_file(context->output, ".json", FILE_MAIN, error);
    if (!sink)
        return false;

    g_autoptr(InstrumentModel) model = context->instrumentation.features
                                           ? instrument_model_new(run, &context->instrumentation)
                                           : nullptr;
    g_autofree ShortString *names = build_slice_names(run->sites, model != nullptr);
    g_autoptr(GPtrArray) region_names = build_region_names(run->sites);
    ChromeWriter writer = {.run = run,
                           .model = model,
                           .sink = sink,
                           .names = names,
                           .region_names = region_names,
                           .origin = model ? model->clock.origin_ns : 0,
                           .task_utilization = utilization_start(run),
                           .total_utilization = utilization_start(run)};
    number_tracks(&writer);
    write_header(&writer);
    write_events(&writer);
    sink_puts(sink, "\n]");
    if (chrome_has_feature(&writer, FEATURE_CALLERS))
        chrome_write_stack_frames(&writer, context->pattern_name);
    sink_puts(sink, "}\n");
    add_limit_notes(&writer, context->notes);
    return sink_close(sink, error);
}
