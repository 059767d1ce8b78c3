/* A cursor over the operations of all tasks, in order of time. */
#pragma once

#include "sim/results/record.h"

typedef enum : guint8 {
    ENTRY_POST,       /* of an operation */
    ENTRY_COMPLETION, /* of an operation, with CURSOR_COMPLETIONS */
    ENTRY_MARKER,     /* with CURSOR_MARKERS */
} EntryType;

typedef struct {
    Time time;
    Time completed; /* as in Op */
    const OpDescriptor *descriptor;
    const OpRecord *record; /* not readable for OP_FINISH */
    guint32 task;
    EntryType type;
    bool is_send;          /* the post of an OP_SEND */
    bool is_delay_pending; /* private to the cursor */
} TimelineEntry;

/* Whether `entry` posts a send that was received: see Op.receive_completed. */
static inline bool entry_is_message(const TimelineEntry *entry)
{
    return entry->is_send && entry->record->receive_completed != TIME_NEVER;
}

/* All entries of an interval of time: by time, then by task, then in each task's own order. */
typedef struct {
    const TimelineEntry *begin, *end;
} TimeWindow;

typedef struct TimeCursor TimeCursor;

/* `flags` are CursorFlags. */
TimeCursor *time_cursor_new(const Run *run, guint flags);
/* Returns false after the last window. A window is not empty, and is valid until the next call. */
bool time_cursor_next(TimeCursor *cursor, TimeWindow *window);
void time_cursor_free(TimeCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TimeCursor, time_cursor_free)
