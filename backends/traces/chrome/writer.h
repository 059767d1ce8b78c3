/* The state of the Chrome writer, and the fields that its files share. */
#pragma once

#include "backends/common/instrument/model.h"
#include "backends/common/writer.h"
#include "backends/io/format.h"
#include "sim/analysis/utilization.h"

/* Starts every event but the first, and terminates the previous event's line. */
#define EVENT_PREFIX ",\n{\"name\":\""

/* A track is a thread, or a process with its main thread. Tracks are numbered from 0, one kind
 * after another. Perfetto gives each process a main thread whose tid is the pid, and requires
 * unique tids, so a track's number determines its pid or tid. */
typedef enum {
    TRACK_PROGRAM,     /* by task: its process */
    TRACK_UTILIZATION, /* one process */
    TRACK_MESSAGES,    /* by task: a thread */
    TRACK_PORTS,       /* one process */
    TRACK_NIC,         /* by node: a process */
    TRACK_WORKER,      /* by task, then by thread from 1 */
    TRACK_KIND_COUNT,
} TrackKind;

typedef struct {
    const Run *run;
    const InstrumentModel *model; /* null without --instrument */
    Sink *sink;
    guint64 first_tracks[TRACK_KIND_COUNT];
    const ShortString *names;      /* by site, except regions */
    const GPtrArray *region_names; /* by site: a JSON string, or null */
    guint64 origin;                /* ns */
    guint64 now;                   /* ns since `origin` */
    ShortString timestamp;
    ShortString program_ids; /* of the task whose slices are being written: see select_task() */
    Utilization task_utilization, total_utilization;
    bool has_zero_duration_flow, has_rounding_overlap; /* DevTools drops such events */
} ChromeWriter;

static inline bool chrome_has_feature(const ChromeWriter *writer, Feature feature)
{
    return writer->model && instrument_has(writer->model, feature);
}

static inline guint64 get_track(const ChromeWriter *writer, TrackKind kind, guint64 index)
{
    return writer->first_tracks[kind] + index;
}

static inline guint64 get_worker_track(const ChromeWriter *writer, guint32 task, guint32 thread)
{
    return get_track(writer, TRACK_WORKER,
                     (guint64)task * (writer->model->thread_count - 1) + thread - 1);
}

static inline guint64 get_track_id(const ChromeWriter *writer, guint64 track)
{
    return G_UNLIKELY(chrome_has_feature(writer, FEATURE_LOCAL_IDS))
               ? instrument_get_system_id(writer->model, track)
               : track + 1;
}

/* The track of a task's process and of its program thread is the task's number. */
static inline char *append_thread_ids(char *out, const ChromeWriter *writer, guint64 process_track,
                                      guint64 thread_track)
{
    out = append_uint(append_string(out, ",\"pid\":"), get_track_id(writer, process_track));
    return append_uint(append_string(out, ",\"tid\":"), get_track_id(writer, thread_track));
}

static inline char *append_thread_and_timestamp(char *out, const ChromeWriter *writer, guint32 task,
                                                guint64 thread_track)
{
    return append_short_string(append_thread_ids(out, writer, task, thread_track),
                               &writer->timestamp);
}

/* The identifiers fit in a ShortString for TASKS_MAX tasks. */
static inline void select_task(ChromeWriter *writer, guint32 task)
{
    char text[2 * sizeof(ShortString)] = "";
    short_string_set(&writer->program_ids, text, append_thread_ids(text, writer, task, task));
}

/* As append_thread_and_timestamp(), for the program thread of the selected task. */
static inline char *append_program_and_timestamp(char *out, const ChromeWriter *writer)
{
    return append_short_string(append_short_string(out, &writer->program_ids), &writer->timestamp);
}

static inline char *append_microseconds(char *out, guint64 ns)
{
    out = append_uint(out, ns / 1000);
    *out = '.';
    return append_padded_uint(out + 1, ns % 1000, 3);
}

static inline void set_timestamp(ChromeWriter *writer, guint64 ns)
{
    char text[64] = "";
    writer->now = ns;
    short_string_set(&writer->timestamp, text,
                     append_microseconds(append_string(text, ",\"ts\":"), writer->origin + ns));
}

static inline void update_timestamp(ChromeWriter *writer, guint64 ns)
{
    if (ns != writer->now)
        set_timestamp(writer, ns);
}

/* Whether the span that `iterator` has just entered ends in the nanosecond `now`. */
static inline bool is_span_empty(SpanIterator iterator, guint64 now)
{
    const Site *site = iterator.site;
    while (span_iterator_next(&iterator) && time_to_ns(iterator.time) == now)
        if (iterator.site == site)
            return true;
    return false;
}

static inline double convert_to_microseconds(guint64 ns)
{
    return (double)ns / 1000;
}

/* The phase of an operation from the current time to `end`. It is "X" if viewers recover `end`
 * exactly from "ts" and "dur". They read both as doubles: Perfetto truncates dur * 1000, and
 * DevTools and speedscope add ts + dur. */
static inline char select_operation_phase(const ChromeWriter *writer, guint64 end)
{
    if (end == writer->now)
        return 'I';
    double duration = convert_to_microseconds(end - writer->now);
    bool is_exact = (guint64)(duration * 1000) == end - writer->now &&
                    convert_to_microseconds(writer->origin + writer->now) + duration ==
                        convert_to_microseconds(writer->origin + end);
    return is_exact ? 'X' : 'B';
}

/* DevTools turns "B" and "E" into a duration and adds that to the begin time again. If the sum is
 * not the end time, the current one, it drops a slice that then seems to overlap this one. */
static inline void check_devtools_rounding(ChromeWriter *writer, guint64 begin)
{
    double begin_us = convert_to_microseconds(writer->origin + begin);
    double end_us = convert_to_microseconds(writer->origin + writer->now);
    writer->has_rounding_overlap |= begin_us + (end_us - begin_us) != end_us;
}

/* Writes an event up to the value of "ph", and returns the write position. */
static inline char *write_name_and_category(const ChromeWriter *writer, const Site *site)
{
    if (G_UNLIKELY(site->is_region)) {
        sink_commit(writer->sink, append_string(sink_reserve(writer->sink), ",\n{\"name\":"));
        sink_puts(writer->sink, writer->region_names->pdata[site->id]);
        return append_string(sink_reserve(writer->sink), ",\"cat\":\"region\",\"ph\":\"");
    }
    char *out = append_string(sink_reserve(writer->sink), EVENT_PREFIX);
    out = append_short_string(out, &writer->names[site->id]);
    return site_is_operation(site) ? append_string(out, "\",\"cat\":\"op\",\"ph\":\"")
           : site->parent          ? append_string(out, "\",\"cat\":\"loop\",\"ph\":\"")
                                   : append_string(out, "\",\"cat\":\"stmt\",\"ph\":\"");
}

/* speedscope pairs "B" with "E" by name and arguments, so loops on one line differ in `depth`. */
static inline char *append_scope_arguments(char *out, const Site *site)
{
    if (!site->parent)
        return out;
    return append_string(append_uint(append_string(out, ",\"args\":{\"depth\":"), site->depth),
                         "}");
}

/* Requests may overlap without nesting, unlike
 * the slices of a thread, so they are async events. */
static inline void write_request(const ChromeWriter *writer, const ShortString *name, guint64 id,
                                 bool is_end)
{
    char *out = append_short_string(append_string(sink_reserve(writer->sink), EVENT_PREFIX), name);
    out = append_string(out, "\",\"cat\":\"req\"");
    out = append_string(out, is_end ? ",\"ph\":\"e\",\"id\":" : ",\"ph\":\"b\",\"id\":");
    out = append_program_and_timestamp(append_uint(out, id), writer);
    sink_commit(writer->sink, append_string(out, "}"));
}

/* Closes a counter's name, and continues up to the name of its first series. The key order is that
 * of Huawei's msprof. */
static inline char *append_counter_prefix(char *out, const ChromeWriter *writer,
                                          guint64 process_track)
{
    out = append_short_string(append_string(out, "\""), &writer->timestamp);
    return append_string(append_thread_ids(out, writer, process_track, process_track),
                         ",\"args\":{\"");
}

static inline void end_counter(const ChromeWriter *writer, char *out)
{
    sink_commit(writer->sink, append_string(out, "},\"ph\":\"C\"}"));
}

/* Reuses the picosecond-to-nanosecond formatter, which also divides by 1000. */
static inline char *append_thousandths(char *out, TimeSum thousandths)
{
    return append_exact_ns(out, thousandths);
}

/* slices.c. Writes each task's slices and utilization. */
void chrome_write_slices(ChromeWriter *writer);
/* Appends `,"args":{` and the operation's members, but not the closing brace. */
char *chrome_append_arguments(char *out, const Op *op);

/* instrumented_slices.c. As chrome_write_slices(), from ChromeWriter.model. */
void chrome_write_instrumented_slices(ChromeWriter *writer);
/* Writes the member "stackFrames" of the root object. */
void chrome_write_stack_frames(const ChromeWriter *writer, const char *pattern_name);

/* messages.c. Writes the flows and the counters of their rates. */
void chrome_write_messages(ChromeWriter *writer);

/* counters.c */
void chrome_add_utilization(ChromeWriter *writer, const Op *op);
/* Writes and resets ChromeWriter.task_utilization. */
void chrome_write_task_utilization(ChromeWriter *writer, guint32 task);
void chrome_write_mean_utilization(ChromeWriter *writer);
bool chrome_has_port_counters(const Run *run);
void chrome_write_port_counters(ChromeWriter *writer);
