#include "backends/traces/paraver/record_formatter.h"

#include "backends/common/operation_sizes.h"
#include "sim/models/network.h"

static constexpr int TIME_CACHE_BITS = 8;
static constexpr int SUFFIX_CACHE_BITS = 8;
static constexpr int PREFETCH_DISTANCE = 16;
/* Exceeds the length of the records of one entry, or of one MPI_Wait, plus what the functions of
 * format.h overwrite. */
static constexpr gsize MAX_ENTRY_BYTES = 768;

/* The preformatted suffixes of a site's records. */
typedef struct {
    ShortString event, line;
    char state[8];
    guint8 state_length;
    bool has_empty_states; /* its states are written even if they last less than 1 ns */
} SiteFormat;

struct TraceFormat {
    const Run *run;
    ShortString *object_ids; /* by task: ":1:1:1:1:" */
    SiteFormat *sites;       /* by Site.id */
    guint *region_values;    /* by Site.id */
    guint cursor_flags;
    MessageTimeRules message_rules;
    bool conc_events, conc_source, dimemas;
    bool has_extended_collectives;
    bool replaces_ireduce; /* by MPI_Iallreduce: see has_blocking_reduce() */
};

/* Most timestamps are written more than once. */
typedef struct {
    Time time;
    Digits digits;
} CachedTime;

/* ":BYTES:TAG\n" of the sends of `descriptor`. */
typedef struct {
    const OpDescriptor *descriptor;
    ShortString text;
} CachedSuffix;

struct RecordFormatter {
    TraceFormat format;
    char *text;
    gsize capacity;
    gsize reserved_bytes; /* an upper bound on the length of the text */
    /* By task: non-blocking calls not yet awaited. Null unless trace_format_is_sequential(). */
    guint64 *pending_collective_counts;
    RecordSummary summary;
    CachedTime time_cache[1 << TIME_CACHE_BITS];
    CachedSuffix suffix_cache[1 << SUFFIX_CACHE_BITS];
};

static bool has_regions(const Run *run)
{
    for (guint id = 0; id < run->sites->len; id++)
        if (((const Site *)run->sites->pdata[id])->is_region)
            return true;
    return false;
}

/* prv2dim lists the roots of MPI_Reduce, and consumes an entry for each MPI_Ireduce too. In a trace
 * with both, an MPI_Reduce then gets an invalid root, and Dimemas aborts. */
static bool has_blocking_reduce(const Run *run)
{
    for (guint32 task = 0; task < run->task_count; task++) {
        TaskCursor cursor = task_cursor_start(run, task, CURSOR_EVENTS);
        for (Op op; task_cursor_next(&cursor, &op);)
            if (!op.descriptor->async && mpi_get_call(op.descriptor) == MPI_CALL_REDUCE)
                return true;
    }
    return false;
}

static SiteFormat format_site(const Run *run, const Site *site)
{
    /* coNCePTuaL writes these states whatever their length. Others of length zero are omitted, as
     * Paraver would extend a final one to the end of the trace. */
    SiteFormat format = {.has_empty_states =
                             !network_is_physical(run->settings.network) &&
                             (site->state != STATE_RUNNING || run->settings.comp_time > 0)};
    paraver_format_field(&format.event, ":" TYPE_EVENT ":", paraver_get_event_value(site->kind),
                         "\n");
    paraver_format_field(&format.line, ":" TYPE_LINE ":", site->line, "\n");
    format.state_length = (guint8)g_snprintf(format.state, sizeof format.state, ":%u\n",
                                             paraver_get_state_value(site->state));
    return format;
}

TraceFormat *trace_format_new(const ParaverLayout *layout)
{
    const Run *run = layout->context->run;
    const ParaverOptions *options = layout->context->options;
    TraceFormat *format = g_new(TraceFormat, 1);
    *format = (TraceFormat){
        .run = run,
        .object_ids = g_new(ShortString, run->task_count),
        .sites = g_new(SiteFormat, run->sites->len),
        .region_values = paraver_number_regions(run),
        .message_rules = paraver_get_message_time_rules(layout->context),
        .conc_events = options->conc_events,
        .conc_source = options->conc_source,
        .dimemas = options->dimemas_events,
        .has_extended_collectives = paraver_has_extended_collectives(run),
    };
    if (format->dimemas || has_regions(run))
        format->cursor_flags |= CURSOR_MARKERS;
    if (format->dimemas || format->has_extended_collectives)
        format->cursor_flags |= CURSOR_COMPLETIONS;
    format->replaces_ireduce =
        format->dimemas && format->has_extended_collectives && has_blocking_reduce(run);
    for (guint32 task = 0; task < run->task_count; task++)
        paraver_layout_format_object_id(layout, task, 0, &format->object_ids[task]);
    for (guint id = 0; id < run->sites->len; id++)
        format->sites[id] = format_site(run, g_ptr_array_index(run->sites, id));
    return format;
}

void trace_format_free(TraceFormat *format)
{
    g_free(format->object_ids);
    g_free(format->sites);
    g_free(format->region_values);
    g_free(format);
}

guint trace_format_get_cursor_flags(const TraceFormat *format)
{
    return format->cursor_flags;
}

bool trace_format_is_sequential(const TraceFormat *format)
{
    return format->dimemas && format->has_extended_collectives;
}

RecordFormatter *record_formatter_new(const TraceFormat *format)
{
    RecordFormatter *formatter = g_new0(RecordFormatter, 1);
    formatter->format = *format;
    if (trace_format_is_sequential(format))
        formatter->pending_collective_counts = g_new0(guint64, format->run->task_count);
    for (gsize i = 0; i < G_N_ELEMENTS(formatter->time_cache); i++)
        formatter->time_cache[i].time = TIME_NEVER;
    return formatter;
}

void record_formatter_finish(RecordFormatter *formatter, RecordSummary *summary)
{
    const RecordSummary *own = &formatter->summary;
    for (MpiCall call = 0; call < MPI_CALL_COUNT; call++)
        for (gsize form = 0; form < G_N_ELEMENTS(own->has_call[call]); form++)
            summary->has_call[call][form] |= own->has_call[call][form];
    summary->has_wait |= own->has_wait;
    summary->max_collective_bytes = MAX(summary->max_collective_bytes, own->max_collective_bytes);
    g_free(formatter->pending_collective_counts);
    g_free(formatter->text);
    g_free(formatter);
}

/* Reserves `size` more bytes, which may move the text. Returns the new address of its end `out`. */
static char *reserve_text(RecordFormatter *formatter, char *out, gsize size)
{
    formatter->reserved_bytes += size;
    if (formatter->reserved_bytes <= formatter->capacity)
        return out;
    gsize length = formatter->text != nullptr ? (gsize)(out - formatter->text) : 0;
    formatter->capacity = 2 * formatter->reserved_bytes;
    formatter->text = g_realloc(formatter->text, formatter->capacity);
    return formatter->text + length;
}

/* Fields */

static inline gsize hash_to_bits(guint64 key, int bit_count)
{
    return (gsize)(key * 0x9E3779B97F4A7C15 >> (64 - bit_count));
}

static inline const Digits *get_time_digits(RecordFormatter *formatter, Time time)
{
    CachedTime *cached = &formatter->time_cache[hash_to_bits((guint64)time, TIME_CACHE_BITS)];
    if (G_UNLIKELY(cached->time != time))
        *cached = (CachedTime){time, digits_from_uint(time_to_ns(time))};
    return &cached->digits;
}

static inline char *append_time(RecordFormatter *formatter, char *out, Time time)
{
    return append_digits(out, get_time_digits(formatter, time));
}

static inline char *append_prefix(char *out, char type, const ShortString *object_id,
                                  const Digits *time)
{
    *out = type;
    return append_digits(append_short_string(out + 1, object_id), time);
}

static char *append_event_prefix(RecordFormatter *formatter, char *out, const TimelineEntry *entry)
{
    return append_prefix(out, '2', &formatter->format.object_ids[entry->task],
                         get_time_digits(formatter, entry->time));
}

static inline char *append_size_and_tag(RecordFormatter *formatter, char *out,
                                        const OpDescriptor *descriptor)
{
    CachedSuffix *cached =
        &formatter->suffix_cache[hash_to_bits((guintptr)descriptor, SUFFIX_CACHE_BITS)];
    if (G_LIKELY(cached->descriptor == descriptor))
        return append_short_string(out, &cached->text);
    char *end = append_int(append_string(out, ":"), descriptor->bytes);
    end = append_string(append_int(append_string(end, ":"), descriptor->tag), "\n");
    if (end - out <= (gssize)sizeof cached->text.text) {
        short_string_set(&cached->text, out, end);
        cached->descriptor = descriptor;
    }
    return end;
}

/* The events of MPI calls and regions, as Extrae writes them */

static char *append_collective_call(RecordFormatter *formatter, char *out,
                                    const TimelineEntry *entry)
{
    out = append_string(append_event_prefix(formatter, out, entry), ":" TYPE_MPI_COLLECTIVE ":");
    if (entry->type == ENTRY_COMPLETION)
        return append_string(out, "0\n");
    MpiCollective collective = mpi_get_collective(entry->descriptor, entry->task);
    bool is_nonblocking = entry->descriptor->async && formatter->format.has_extended_collectives;
    if (is_nonblocking && collective.call == MPI_CALL_REDUCE && formatter->format.replaces_ireduce)
        collective = (MpiCollective){MPI_CALL_ALLREDUCE, collective.group, NO_TASK,
                                     entry->descriptor->bytes, entry->descriptor->bytes};
    if (is_nonblocking && formatter->pending_collective_counts != nullptr)
        formatter->pending_collective_counts[entry->task]++;
    RecordSummary *summary = &formatter->summary;
    summary->has_call[collective.call][is_nonblocking] = true;
    gint64 max_bytes = MAX(collective.bytes_sent, collective.bytes_received);
    summary->max_collective_bytes = MAX(summary->max_collective_bytes, max_bytes);

    out = append_uint(out, paraver_get_call_value(collective.call, is_nonblocking));
    out = paraver_append_collective_arguments(out, &collective, collective.group->communicator,
                                              entry->task);
    return append_string(out, "\n");
}

/* prv2dim completes a non-blocking collective only in an MPI_Wait of its own, oldest first, and
 * never in an MPI_Waitall. */
static char *append_collective_waits(RecordFormatter *formatter, char *out,
                                     const TimelineEntry *entry)
{
    guint64 *count = &formatter->pending_collective_counts[entry->task];
    for (; *count > 0; --*count) {
        out = reserve_text(formatter, out, MAX_ENTRY_BYTES);
        out = append_event_prefix(formatter, out, entry);
        out = append_string(out, ":" TYPE_MPI_MESSAGE ":" VALUE_MPI_WAIT "\n");
        out = append_event_prefix(formatter, out, entry);
        out = append_string(out, ":" TYPE_MPI_MESSAGE ":0\n");
        formatter->summary.has_wait = true;
    }
    return out;
}

static char *append_point_to_point_call(RecordFormatter *formatter, char *out,
                                        const TimelineEntry *entry)
{
    MpiCall call = mpi_get_call(entry->descriptor);
    /* A blocking send to oneself would block forever before the matching receive. */
    if (call == MPI_CALL_SEND && record_get_peer(entry->record) == entry->task)
        call = MPI_CALL_ISEND;
    if (call == MPI_CALL_WAITALL && formatter->pending_collective_counts != nullptr)
        out = append_collective_waits(formatter, out, entry);
    out = append_string(append_event_prefix(formatter, out, entry), ":" TYPE_MPI_MESSAGE ":");
    out =
        append_uint(out, entry->type == ENTRY_COMPLETION ? 0 : paraver_get_call_value(call, false));
    return append_string(out, "\n");
}

static char *append_user_function(RecordFormatter *formatter, char *out, const TimelineEntry *entry)
{
    guint value = formatter->format.region_values[entry->descriptor->site->id];
    if (value == 0)
        return out;
    out = append_string(append_event_prefix(formatter, out, entry), ":" TYPE_USER_FUNCTION ":");
    return append_string(append_uint(out, entry->descriptor->kind == OP_ENTER_LOOP ? value : 0),
                         "\n");
}

/* Entry to or exit from an MPI call or a region, or the end of the task. */
[[gnu::noinline]] static char *append_extrae_events(RecordFormatter *formatter, char *out,
                                                    const TimelineEntry *entry)
{
    OpKind kind = entry->descriptor->kind;
    if (kind == OP_ENTER_LOOP || kind == OP_LEAVE_LOOP)
        return append_user_function(formatter, out, entry);
    if (op_kind_is_collective(kind) &&
        (formatter->format.dimemas || formatter->format.has_extended_collectives))
        return append_collective_call(formatter, out, entry);
    if (!formatter->format.dimemas)
        return out;
    if (kind == OP_FINISH)
        return append_string(append_event_prefix(formatter, out, entry), ":" TYPE_PROGRAM ":0\n");
    return entry->descriptor->state == STATE_RUNNING
               ? out
               : append_point_to_point_call(formatter, out, entry);
}

/* Records. Each function takes `now`, the digits of the entry's time. */

static inline char *append_message(RecordFormatter *formatter, const TraceFormat *format, char *out,
                                   const TimelineEntry *entry, const Digits *now)
{
    const OpRecord *record = entry->record;
    out = append_string(append_prefix(out, '3', &format->object_ids[entry->task], now), ":");
    Op send = {.posted = entry->time,
               .receive_completed = record->receive_completed,
               .transfer_times = &((const SendRecord *)record)->transfer_times};
    MessageTimes times = paraver_get_message_times(&send, format->message_rules);
    out = format->message_rules.shows_transfer ? append_time(formatter, out, times.physical_send)
                                               : append_digits(out, now);
    out = append_short_string(out, &format->object_ids[record_get_peer(record)]);
    const Digits *receive = get_time_digits(formatter, times.logical_receive);
    out = append_string(append_digits(out, receive), ":");
    if (format->message_rules.shows_receive)
        receive = get_time_digits(formatter, times.physical_receive);
    out = append_digits(out, receive);
    return append_size_and_tag(formatter, out, entry->descriptor);
}

[[gnu::noinline]] static char *append_collective_events(RecordFormatter *formatter, char *out,
                                                        const TimelineEntry *entry)
{
    gint64 bytes = op_get_bytes(&(Op){.descriptor = entry->descriptor, .task = entry->task});
    out = append_string(append_event_prefix(formatter, out, entry), ":" TYPE_COLLECTIVE_SIZE ":");
    out = append_string(append_int(out, bytes), "\n");
    out = append_string(append_event_prefix(formatter, out, entry), ":" TYPE_COLLECTIVE_GROUP ":");
    return append_string(append_uint(out, entry->descriptor->group->communicator), "\n");
}

static inline char *append_events(RecordFormatter *formatter, const TraceFormat *format, char *out,
                                  const TimelineEntry *entry, const Digits *now)
{
    if (G_LIKELY(entry->type == ENTRY_POST)) {
        const OpDescriptor *descriptor = entry->descriptor;
        const SiteFormat *site = &format->sites[descriptor->site->id];
        const ShortString *object_id = &format->object_ids[entry->task];
        if (format->conc_events)
            out = append_short_string(append_prefix(out, '2', object_id, now), &site->event);
        if (format->conc_source)
            out = append_short_string(append_prefix(out, '2', object_id, now), &site->line);
        if (descriptor->group != nullptr)
            out = append_collective_events(formatter, out, entry);
    }
    return format->cursor_flags != CURSOR_EVENTS ? append_extrae_events(formatter, out, entry)
                                                 : out;
}

static inline char *append_state(RecordFormatter *formatter, const TraceFormat *format, char *out,
                                 const TimelineEntry *entry, const Digits *now)
{
    if (G_UNLIKELY(entry->type != ENTRY_POST))
        return out;
    const SiteFormat *site = &format->sites[entry->descriptor->site->id];
    Time completed = entry->completed;
    if (!site->has_empty_states && time_to_ns(completed) == time_to_ns(entry->time))
        return out;
    out = append_string(append_prefix(out, '1', &format->object_ids[entry->task], now), ":");
    out = append_time(formatter, out, completed);
    memcpy(out, site->state, sizeof site->state);
    return out + site->state_length;
}

FormattedText record_formatter_format(RecordFormatter *formatter, TimeWindow entries,
                                      RecordTypes types)
{
    /* A store to the text cannot change a local copy, so it need not be loaded again. */
    const TraceFormat format = formatter->format;
    formatter->reserved_bytes = 0;
    char *out = reserve_text(formatter, formatter->text,
                             (gsize)(entries.end - entries.begin) * MAX_ENTRY_BYTES);
    for (const TimelineEntry *begin = entries.begin, *end = begin; begin < entries.end;
         begin = end) {
        Time time = begin->time;
        const Digits now = *get_time_digits(formatter, time);
        for (; end < entries.end && end->time == time; end++) {
            if (types & RECORDS_MESSAGES && entry_is_message(end)) {
                if (entries.end - end > PREFETCH_DISTANCE)
                    __builtin_prefetch(&end[PREFETCH_DISTANCE].record->end);
                out = append_message(formatter, &format, out, end, &now);
            }
        }
        if (types & RECORDS_EVENTS)
            for (const TimelineEntry *entry = begin; entry < end; entry++)
                out = append_events(formatter, &format, out, entry, &now);
        if (types & RECORDS_STATES)
            for (const TimelineEntry *entry = begin; entry < end; entry++)
                out = append_state(formatter, &format, out, entry, &now);
    }
    return (FormattedText){formatter->text, (gsize)(out - formatter->text)};
}
