/* STEM.kineto/rank-N.json, as PyTorch's profiler writes it: see docs/formats/kineto.md. */
#include "backends/traces/traces.h"

#include "backends/io/escape.h"
#include "backends/traces/kineto/operations.h"
#include "sim/machine/nodes.h"

static constexpr gint64 FIRST_DEVICE_SORT_INDEX = 5'000'000;
static constexpr gint64 OVERHEAD_SORT_INDEX = 0x100000A;
/* Kineto's base times are multiples of a quarter of a year since 1970. */
static constexpr gint64 BASE_TIME_NS = 1'711'964'646'000'000'000;

/* HolisticTraceAnalysis takes an event with such a name for PyTorch's, whatever its category. */
#define RESERVED_NAME_REGEX                                                                        \
    "^(ProfilerStep|cu(da)?[A-Z]|hip[A-Z]|nccl:|runFunction|(Context|Event|Stream) (Sync|Wait))"

static void write_metadata(const RankFile *file, const char *name, KinetoTrack track,
                           const char *argument)
{
    char *out = append_string(append_string(sink_reserve(file->sink), "{\"name\": \""), name);
    out = kineto_append_position(append_string(out, "\", \"ph\": \"M\""), file, track, 0);
    kineto_end_slice(file, append_string(append_string(out, ", \"args\": {"), argument));
}

static void write_sort_index(const RankFile *file, const char *name, KinetoTrack track,
                             gint64 sort_index)
{
    g_autofree char *argument = g_strdup_printf("\"sort_index\": %" G_GINT64_FORMAT, sort_index);
    write_metadata(file, name, track, argument);
}

void kineto_write_track_metadata(const RankFile *file, KinetoTrack track, const char *name)
{
    g_autofree char *argument = g_strdup_printf("\"name\": \"%s\"", name);
    write_metadata(file, "thread_name", track, argument);
    write_sort_index(file, "thread_sort_index", track, track.tid);
}

static void write_process_metadata(const RankFile *file, gint64 pid, const char *label,
                                   gint64 sort_index)
{
    KinetoTrack track = {pid, 0};
    g_autofree char *argument = g_strdup_printf("\"labels\": \"%s\"", label);
    write_metadata(file, "process_name", track, "\"name\": \"python3\"");
    write_metadata(file, "process_labels", track, argument);
    write_sort_index(file, "process_sort_index", track, sort_index);
}

static void write_header(const KinetoWriter *writer, const RankFile *file, guint32 node)
{
    const InstrumentModel *model = writer->model;
    sink_puts(file->sink, "{\"schemaVersion\": 1, \"distributedInfo\": ");
    process_groups_start_rank(writer->groups, file->task, file->sink);
    sink_printf(file->sink,
                ",\n\"deviceProperties\": [{\"id\": %u, \"name\": \"ncsim GPU\", "
                "\"totalGlobalMem\": 42297524224, \"computeMajor\": 8, \"computeMinor\": 0, "
                "\"maxThreadsPerBlock\": 1024, \"maxThreadsPerMultiprocessor\": 2048, "
                "\"regsPerBlock\": 65536, \"regsPerMultiprocessor\": 65536, \"warpSize\": 32, "
                "\"sharedMemPerBlock\": 49152, \"sharedMemPerMultiprocessor\": 167936, "
                "\"numSms\": 108, \"sharedMemPerBlockOptin\": 166912}],\n"
                "\"displayTimeUnit\": \"ns\", \"baseTimeNanoseconds\": %" G_GINT64_FORMAT
                ",\n\"traceEvents\": [\n",
                file->device, BASE_TIME_NS + instrument_get_node_offset_ns(model, node));
    g_autofree char *device_label = g_strdup_printf("GPU %u", file->device);
    write_process_metadata(file, file->thread.pid, "CPU", file->thread.pid);
    write_process_metadata(file, file->device, device_label,
                           FIRST_DEVICE_SORT_INDEX + file->device);
    for (guint32 thread = 0; thread < model->thread_count; thread++) {
        KinetoTrack track = kineto_get_thread_track(model, file->task, thread);
        g_autofree char *name = g_strdup_printf("thread %" G_GINT64_FORMAT " (python3)", track.tid);
        kineto_write_track_metadata(file, track, name);
    }
    if (instrument_has(model, FEATURE_STARTUP)) {
        write_metadata(file, "process_name", KINETO_OVERHEAD_TRACK, "\"name\": \"Overhead\"");
        write_sort_index(file, "process_sort_index", KINETO_OVERHEAD_TRACK, OVERHEAD_SORT_INDEX);
    }
}

static void write_trailer(const RankFile *file, guint64 end, const char *file_name)
{
    char *out = append_string(sink_reserve(file->sink),
                              "{\"ph\": \"X\", \"cat\": \"Trace\", \"name\": \"PyTorch Profiler "
                              "(0)\", \"pid\": \"Spans\", \"tid\": \"PyTorch Profiler\"");
    out = append_string(kineto_append_timestamp(out, file, 0), ", \"dur\": ");
    out = append_string(kineto_append_microseconds(out, end),
                        ", \"args\": {\"Op count\": 0}},\n"
                        "{\"name\": \"Iteration Start: PyTorch Profiler\", \"ph\": \"i\", \"s\": "
                        "\"g\", \"pid\": \"Traces\", \"tid\": \"Trace PyTorch Profiler\"");
    out = append_string(kineto_append_timestamp(out, file, 0),
                        "},\n{\"name\": \"Record Window End\", \"ph\": \"i\", \"s\": \"g\", "
                        "\"pid\": \"\", \"tid\": \"\"");
    sink_commit(file->sink, kineto_append_timestamp(out, file, end));
    sink_printf(file->sink, "}\n], \"traceName\": \"%s\"}\n", file_name);
}

static bool write_rank(const KinetoWriter *writer, Output *output, const char *directory,
                       guint32 task, GError **error)
{
    const InstrumentModel *model = writer->model;
    TaskLocation location = node_layout_locate_task(model->run->settings.nodes, task);
    g_autofree char *file_name = g_strdup_printf("rank-%u.json", task);
    RankFile file = {.sink = output_open_directory_file(output, directory, file_name, error),
                     .task = task,
                     .thread = kineto_get_thread_track(model, task, 0),
                     .device = location.local_index,
                     .origin_ns = model->clock.origin_ns};
    if (!file.sink)
        return false;
    write_header(writer, &file, location.node);
    kineto_write_operations(writer, &file);
    write_trailer(&file, time_to_ns(model->run->end), file_name);
    return sink_close(file.sink, error);
}

static bool is_reserved_name(const char *name)
{
    return g_regex_match_simple(RESERVED_NAME_REGEX, name, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT);
}

/* Without the quotes. */
static char *escape_json_contents(const char *text)
{
    g_autofree char *quoted = escape_json(text);
    return g_strndup(quoted + 1, strlen(quoted) - 2);
}

static GStrv format_site_names(const GPtrArray *sites)
{
    GStrv names = g_new0(char *, sites->len + 1);
    for (guint id = 0; id < sites->len; id++) {
        const Site *site = sites->pdata[id];
        bool is_reserved = site->is_region && is_reserved_name(site->name);
        g_autofree char *name = escape_json_contents(site->name);
        names[id] = g_strconcat(is_reserved ? "region_" : "", name, nullptr);
    }
    return names;
}

static GStrv format_python_names(const WriterContext *context, GStrv site_names)
{
    const GPtrArray *sites = context->run->sites;
    g_autofree char *file = escape_json_contents(context->pattern_name);
    const char *directory = is_reserved_name(file) ? "./" : "";
    GStrv names = g_new0(char *, sites->len + 2);
    for (guint id = 0; id < sites->len; id++)
        names[id] = g_strdup_printf("%s%s(%u): %s", directory, file,
                                    ((const Site *)sites->pdata[id])->line, site_names[id]);
    names[sites->len] = g_strdup_printf("%s%s(1): main", directory, file);
    return names;
}

static bool has_async_receive(const GPtrArray *sites)
{
    for (guint id = 0; id < sites->len; id++)
        if (((const Site *)sites->pdata[id])->state == STATE_ASYNC_RECEIVE)
            return true;
    return false;
}

/* Message ids are consecutive from 1, in order of sender. */
static Time *list_arrivals(const Run *run)
{
    if (!has_async_receive(run->sites))
        return nullptr;
    g_autoptr(GArray) arrivals = g_array_new(false, false, sizeof(Time));
    g_array_append_vals(arrivals, &(Time){TIME_NEVER}, 1);
    for (guint32 task = 0; task < run->task_count; task++) {
        TaskCursor cursor = task_cursor_start(run, task, CURSOR_EVENTS);
        for (Op op; task_cursor_next(&cursor, &op);) {
            if (op.descriptor->kind != OP_SEND)
                continue;
            Time arrival =
                op.receive_completed == TIME_NEVER ? TIME_NEVER : op.transfer_times->arrived;
            g_array_append_val(arrivals, arrival);
        }
    }
    return g_array_steal(arrivals, nullptr);
}

bool kineto_write(const WriterContext *context, GError **error)
{
    const Run *run = context->run;
    const char *directory = output_create_directory(context->output, ".kineto", error);
    if (!directory)
        return false;
    g_autoptr(InstrumentModel) model = instrument_model_new(run, &context->instrumentation);
    g_autoptr(ProcessGroups) groups = process_groups_new(model);
    g_auto(GStrv) site_names = format_site_names(run->sites);
    g_auto(GStrv) function_names =
        instrument_has(model, FEATURE_CALLERS) ? format_python_names(context, site_names) : nullptr;
    g_autofree Time *arrivals = list_arrivals(run);
    KinetoWriter writer = {model, groups, site_names, function_names, arrivals};
    for (guint32 task = 0; task < run->task_count; task++)
        if (!write_rank(&writer, context->output, directory, task, error))
            return false;
    return true;
}
