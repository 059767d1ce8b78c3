/* Writes the header, and divides the timeline into parts that threads format. */
#include "backends/traces/paraver/records.h"

#include "backends/traces/paraver/record_formatter.h"
#include "sim/models/network.h"

/* Large enough to amortize a system call, and small enough to stay in the cache. */
static constexpr gssize MIN_PART_ENTRIES = 1024;
static constexpr gssize MAX_PART_ENTRIES = 4096;

/* Divides the timeline into parts of whole timestamps. A timestamp that is too large for one part
 * is divided three times, once for each type of record. */
typedef struct {
    const Run *run;
    TimeCursor *cursor;
    TimeWindow remaining; /* of the cursor's window */
    TimeWindow large_timestamp;
    RecordTypes types; /* of the next part of `large_timestamp`, if any */
} PartSource;

typedef struct {
    PartSource *source;
    RecordFormatter *formatter;
    RecordTypes types;
    gssize entry_count;
    TimelineEntry entries[MAX_PART_ENTRIES];
} RecordWorker;

void paraver_format_field(ShortString *string, const char *prefix, guint64 number,
                          const char *suffix)
{
    char text[2 * sizeof(ShortString)] = "";
    short_string_set(string, text,
                     append_string(append_uint(append_string(text, prefix), number), suffix));
}

MessageTimeRules paraver_get_message_time_rules(const WriterContext *context)
{
    bool is_physical = network_is_physical(context->run->settings.network);
    bool dimemas_events = ((const ParaverOptions *)context->options)->dimemas_events;
    return (MessageTimeRules){is_physical && !dimemas_events, is_physical || dimemas_events};
}

char *paraver_append_collective_arguments(char *out, const MpiCollective *collective,
                                          guint64 communicator_id, guint32 task)
{
    out = append_int(append_string(out, ":" TYPE_MPI_BYTES_OUT ":"), collective->bytes_sent);
    out = append_int(append_string(out, ":" TYPE_MPI_BYTES_IN ":"), collective->bytes_received);
    out = append_uint(append_string(out, ":" TYPE_MPI_COMMUNICATOR ":"), communicator_id);
    return collective->root == task ? append_string(out, ":" TYPE_MPI_ROOT ":1") : out;
}

/* Returns the end of the whole timestamps among the first `max_count` entries of `window`. */
static const TimelineEntry *find_timestamps_end(TimeWindow window, gssize max_count)
{
    if (window.end - window.begin <= max_count)
        return window.end;
    const TimelineEntry *end = window.begin + max_count;
    if (end->time == window.begin->time)
        return window.begin;
    while (end[-1].time == end->time)
        end--;
    return end;
}

static void take_entries(RecordWorker *worker, const TimelineEntry *end)
{
    TimeWindow *remaining = &worker->source->remaining;
    memcpy(worker->entries + worker->entry_count, remaining->begin,
           (gsize)(end - remaining->begin) * sizeof *end);
    worker->entry_count += end - remaining->begin;
    remaining->begin = end;
}

static void take_whole_timestamps(RecordWorker *worker)
{
    PartSource *source = worker->source;
    TimeWindow *remaining = &source->remaining;
    worker->types = RECORDS_ALL;
    while (worker->entry_count < MIN_PART_ENTRIES &&
           (remaining->begin < remaining->end || time_cursor_next(source->cursor, remaining))) {
        take_entries(worker,
                     find_timestamps_end(*remaining, MAX_PART_ENTRIES - worker->entry_count));
        if (remaining->begin < remaining->end)
            break;
    }
}

static void start_large_timestamp(PartSource *source)
{
    const TimelineEntry *begin = source->remaining.begin, *end = source->remaining.end;
    if (end[-1].time != begin->time)
        for (end = begin; end->time == begin->time; end++)
            continue;
    source->large_timestamp = (TimeWindow){begin, end};
    source->types = RECORDS_MESSAGES;
}

static void take_part_of_large_timestamp(RecordWorker *worker)
{
    PartSource *source = worker->source;
    const TimelineEntry *begin = source->remaining.begin, *end = source->large_timestamp.end;
    worker->types = source->types;
    take_entries(worker, begin + MIN(end - begin, MAX_PART_ENTRIES));
    if (source->remaining.begin < end) {
        if (source->types == RECORDS_MESSAGES) /* only these read the timeline again */
            timeline_release_pages_periodically(
                source->run, (gsize)(source->remaining.begin - source->large_timestamp.begin) - 1);
        return;
    }
    source->types = source->types << 1 & RECORDS_ALL;
    if (source->types != RECORDS_NONE)
        source->remaining.begin = source->large_timestamp.begin;
}

static bool take_part(gpointer data)
{
    RecordWorker *worker = data;
    PartSource *source = worker->source;
    worker->entry_count = 0;
    if (source->types == RECORDS_NONE) {
        take_whole_timestamps(worker);
        if (worker->entry_count > 0 || source->remaining.begin == source->remaining.end)
            return worker->entry_count > 0;
        start_large_timestamp(source);
    }
    take_part_of_large_timestamp(worker);
    return true;
}

static FormattedText format_part(gpointer data)
{
    RecordWorker *worker = data;
    TimeWindow entries = {worker->entries, worker->entries + worker->entry_count};
    return record_formatter_format(worker->formatter, entries, worker->types);
}

static int compare_by_communicator(gconstpointer a, gconstpointer b)
{
    guint32 first = (*(Group *const *)a)->communicator, second = (*(Group *const *)b)->communicator;
    return (first > second) - (first < second);
}

static GPtrArray *list_communicators(const Run *run)
{
    GPtrArray *communicators = g_ptr_array_new();
    for (guint i = 0; i < run->groups->len; i++) {
        Group *group = g_ptr_array_index(run->groups, i);
        if (group->communicator > 0)
            g_ptr_array_add(communicators, group);
    }
    g_ptr_array_sort(communicators, compare_by_communicator);
    return communicators;
}

static void write_header(const ParaverLayout *layout, Sink *sink)
{
    g_autoptr(GPtrArray) communicators = list_communicators(layout->context->run);
    paraver_write_header(layout, communicators->len, sink);
    for (guint i = 0; i < communicators->len; i++) {
        const Group *group = g_ptr_array_index(communicators, i);
        paraver_write_communicator(sink, group->communicator, group->members, group->size);
    }
}

RecordSummary paraver_write_prv(const ParaverLayout *layout, Sink *sink)
{
    write_header(layout, sink);
    g_autoptr(TraceFormat) format = trace_format_new(layout);
    g_autoptr(TimeCursor) cursor =
        time_cursor_new(layout->context->run, trace_format_get_cursor_flags(format));
    PartSource source = {.run = layout->context->run, .cursor = cursor};
    guint worker_count = trace_format_is_sequential(format)
                             ? 1
                             : MIN(layout->context->thread_count, PARALLEL_FORMAT_MAX_THREADS);
    gpointer workers[PARALLEL_FORMAT_MAX_THREADS];
    for (guint i = 0; i < worker_count; i++) {
        RecordWorker *worker = workers[i] = g_new(RecordWorker, 1);
        worker->source = &source;
        worker->formatter = record_formatter_new(format);
    }
    parallel_format(sink, &(PartFormatter){take_part, format_part}, workers, worker_count);

    RecordSummary summary = {};
    for (guint i = 0; i < worker_count; i++) {
        record_formatter_finish(((RecordWorker *)workers[i])->formatter, &summary);
        g_free(workers[i]);
    }
    return summary;
}
