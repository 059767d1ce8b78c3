/* A window is gathered task by task, and then sorted by time. Its duration adapts, so that it has
 * about `target_count` entries. The order of the entries does not depend on the windows. */
#include "sim/results/time_cursor.h"

#include "sim/results/entry_sort.h"

/* Small enough to stay in the cache. */
static constexpr gsize MIN_TARGET_COUNT = 2048;
/* Each window scans the times of all tasks, so it grows with their number. */
static constexpr gsize TASKS_PER_TARGET_ENTRY = 4;
/* With fewer entries, a window for each timestamp costs more than the sort that it saves. */
static constexpr gssize MIN_LOCKSTEP_ENTRIES = 8;
static constexpr double MAX_DURATION_GROWTH = 16;
static constexpr gsize PREFETCH_TASKS = 8;
/* The time of a task that has no more entries. No run reaches it. */
static constexpr Time TIME_FINISHED = TIME_MAX;

typedef struct {
    const OpRecord *record;
    Time time;             /* no later than the task's next entry */
    bool is_in_progress;   /* the post of `record` has been reported, but not its completion */
    bool is_delay_pending; /* the inter-event delay comes before the next post */
} TaskPosition;

struct TimeCursor {
    const Run *run;
    guint flags;
    TaskPosition *positions; /* by task, then PREFETCH_TASKS copies of the last */

    Time first_time, last_time; /* of the window, both included */
    Time next_first_time;       /* the earliest time of a task after `last_time` */
    TimelineEntry *entries;
    gsize capacity;
    /* A window of several timestamps has at most `max_count` entries. */
    gsize target_count, max_count;
    TimelineEntry *sorted_entries;
    guint32 *bucket_offsets;
};

TimeCursor *time_cursor_new(const Run *run, guint flags)
{
    gsize target_count = MAX(MIN_TARGET_COUNT, run->task_count / TASKS_PER_TARGET_ENTRY);
    gsize max_count = 4 * target_count;
    TimeCursor *cursor = g_new(TimeCursor, 1);
    *cursor = (TimeCursor){
        .run = run,
        .flags = flags,
        .positions = g_new(TaskPosition, run->task_count + PREFETCH_TASKS),
        .entries = g_new(TimelineEntry, max_count),
        .capacity = max_count,
        .target_count = target_count,
        .max_count = max_count,
        .sorted_entries = g_new(TimelineEntry, max_count),
        .bucket_offsets = g_new(guint32, MAX_BUCKETS_PER_ENTRY * max_count),
    };
    for (gsize i = 0; i < run->task_count + PREFETCH_TASKS; i++)
        cursor->positions[i] = (TaskPosition){
            .record = run->timeline->tasks[MIN(i, run->task_count - 1)].first_record};
    return cursor;
}

void time_cursor_free(TimeCursor *cursor)
{
    g_free(cursor->positions);
    g_free(cursor->entries);
    g_free(cursor->sorted_entries);
    g_free(cursor->bucket_offsets);
    g_free(cursor);
}

/* Moves the end of the window to `last_time`, and each task back to its first entry after that.
 * Returns the number of entries that remain of `count`. */
static gsize truncate_window(TimeCursor *cursor, gsize count, Time last_time)
{
    gsize kept_count = 0;
    guint32 rewound_task = NO_TASK;
    for (gsize i = 0; i < count; i++) {
        const TimelineEntry *entry = &cursor->entries[i];
        if (entry->time <= last_time) {
            cursor->entries[kept_count++] = *entry;
        } else if (entry->task != rewound_task) {
            rewound_task = entry->task;
            cursor->positions[rewound_task] =
                (TaskPosition){entry->record, entry->time, entry->type == ENTRY_COMPLETION,
                               entry->is_delay_pending};
            cursor->next_first_time = MIN(cursor->next_first_time, entry->time);
        }
    }
    cursor->last_time = last_time;
    return kept_count;
}

/* Makes space after the `count` entries of a full window, and returns their new count. */
[[gnu::noinline]] static gsize make_space(TimeCursor *cursor, gsize count)
{
    while (count > cursor->target_count && cursor->last_time > cursor->first_time) {
        TimeSum offset_sum = 0;
        for (gsize i = 0; i < count; i++)
            offset_sum += cursor->entries[i].time - cursor->first_time;
        Time mean_offset = (Time)(offset_sum / count);
        count = truncate_window(cursor, count, cursor->first_time + MAX(mean_offset - 1, 0));
    }
    if (count == cursor->capacity) {
        cursor->capacity *= 2;
        cursor->entries = g_renew(TimelineEntry, cursor->entries, cursor->capacity);
    }
    return count;
}

/* The constants of the inner loop. As a local variable, stores to entries cannot change them. */
typedef struct {
    const Run *run;
    guint flags;
    Time delay, last_time;
    const TimelineEntry *limit; /* the end of the space for entries */
} GatherOptions;

static inline TimelineEntry make_marker_entry(guint32 task, Time time, const OpRecord *record,
                                              const OpDescriptor *descriptor, bool is_delay_pending)
{
    return (TimelineEntry){time, time,         descriptor, record,
                           task, ENTRY_MARKER, false,      is_delay_pending};
}

/* Appends the task's entries of the window at `out`, and returns their end. */
[[gnu::always_inline]] static inline TimelineEntry *gather_task(GatherOptions options, guint32 task,
                                                                TaskPosition *position,
                                                                TimelineEntry *restrict out)
{
    const Run *run = options.run;
    const OpRecord *record = position->record;
    Time time = position->time;
    bool is_in_progress = options.flags & CURSOR_COMPLETIONS && position->is_in_progress;
    bool is_delay_pending = options.delay > 0 && position->is_delay_pending;
    while (time <= options.last_time && out < options.limit) {
        guint32 opcode = chunk_get_opcode(record);
        if (G_UNLIKELY(opcode >= OPCODE_END)) {
            if (opcode == OPCODE_NEXT_CHUNK) {
                record = chunk_follow_link(record, run->arena);
                continue;
            }
            if (options.flags & CURSOR_MARKERS)
                *out++ = make_marker_entry(task, time, record, &run->timeline->finish, false);
            time = TIME_FINISHED;
            break;
        }
        const OpDescriptor *descriptor = schedule_get_descriptor(run->schedule, opcode);
        if (G_UNLIKELY(descriptor->kind >= OP_ENTER_LOOP)) {
            if (options.flags & CURSOR_MARKERS)
                *out++ = make_marker_entry(task, time, record, descriptor, is_delay_pending);
            record++;
        } else if (is_delay_pending) {
            time += options.delay;
            is_delay_pending = false;
        } else {
            EntryType type = is_in_progress ? ENTRY_COMPLETION : ENTRY_POST;
            *out++ = (TimelineEntry){time,
                                     record->end,
                                     descriptor,
                                     record,
                                     task,
                                     type,
                                     .is_send = descriptor->kind == OP_SEND && !is_in_progress};
            time = record->end;
            is_in_progress = options.flags & CURSOR_COMPLETIONS && !is_in_progress;
            is_delay_pending = options.delay > 0 && !is_in_progress;
            if (!is_in_progress)
                record = (gconstpointer)((const guint8 *)record + record_get_size(run, descriptor));
        }
    }
    *position = (TaskPosition){record, time, is_in_progress, is_delay_pending};
    return out;
}

/* Fills `entries` in order of task, and returns their count. */
[[gnu::always_inline]] static inline gsize gather_window(TimeCursor *cursor, guint flags,
                                                         Time delay)
{
    gsize visit_count = 0;
    guint32 task = 0, task_count = cursor->run->task_count;
    cursor->next_first_time = TIME_FINISHED;
    for (gsize count = 0;; count = make_space(cursor, count)) {
        gsize max_count =
            cursor->last_time > cursor->first_time ? cursor->max_count : cursor->capacity;
        GatherOptions options = {cursor->run, flags, delay, cursor->last_time,
                                 cursor->entries + max_count};
        TimelineEntry *out = cursor->entries + count;
        for (TaskPosition *position = &cursor->positions[task]; task < task_count;
             task++, position++) {
            if (position->time <= options.last_time) {
                const guint8 *later_record = (gconstpointer)position[PREFETCH_TASKS].record;
                __builtin_prefetch(later_record);
                __builtin_prefetch(later_record + offsetof(OpRecord, end));
                out = gather_task(options, task, position, out);
                if (G_UNLIKELY(position->time <= options.last_time))
                    break;
                timeline_release_pages_periodically(options.run, visit_count++);
            }
            cursor->next_first_time = MIN(cursor->next_first_time, position->time);
        }
        count = (gsize)(out - cursor->entries);
        if (task == task_count)
            return count;
    }
}

/* Whether most tasks have an entry at the first time of `window`. */
static bool is_in_lockstep(const TimeCursor *cursor, TimeWindow window)
{
    gssize min_count = MAX(MIN_LOCKSTEP_ENTRIES, (gssize)(cursor->run->task_count / 2));
    return window.end - window.begin >= min_count &&
           window.begin[min_count - 1].time == window.begin->time;
}

/* Assumes that entries go on at the rate of the `previous` window. Tasks in lockstep get one
 * timestamp at a time, which needs no sort. */
static void advance_window(TimeCursor *cursor, TimeWindow previous)
{
    gssize count = previous.end - previous.begin;
    double growth = MIN((double)cursor->target_count / (double)MAX(count, 1), MAX_DURATION_GROWTH);
    Time duration = time_from_real((double)(cursor->next_first_time - cursor->first_time) * growth);
    if (is_in_lockstep(cursor, previous))
        duration = 1;
    cursor->first_time = cursor->next_first_time;
    cursor->last_time = saturating_add(cursor->first_time, MAX(duration, 1)) - 1;
}

bool time_cursor_next(TimeCursor *cursor, TimeWindow *window)
{
    Time delay = cursor->run->settings.inter_event_delay;
    gsize count = 0;
    while (count == 0 && cursor->first_time != TIME_FINISHED) {
        /* Constant arguments simplify the loop of the most common case. */
        count = cursor->flags == CURSOR_EVENTS && delay == 0
                    ? gather_window(cursor, CURSOR_EVENTS, 0)
                    : gather_window(cursor, cursor->flags, delay);
        const TimelineEntry *entries = cursor->entries;
        Time max_time = cursor->first_time;
        if (cursor->last_time > cursor->first_time)
            for (gsize i = 0; i < count; i++)
                max_time = MAX(max_time, entries[i].time);
        if (max_time > cursor->first_time) {
            entry_sort(cursor->entries, cursor->sorted_entries, count, cursor->first_time, max_time,
                       cursor->bucket_offsets);
            entries = cursor->sorted_entries;
        }
        *window = (TimeWindow){entries, entries + count};
        advance_window(cursor, *window);
    }
    return count > 0;
}
