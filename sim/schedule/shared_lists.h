/* Append-only instruction lists, one for each task, in which equal lists share their memory.
 *
 * A task's list is a prefix of a stored list. Appending the record that comes next there only
 * advances the task's cursor, and appending at the end extends the stored list. Any other record
 * forks the list: the prefix is copied, and the tasks that diverge in the same way share the copy.
 * No more is ever stored than separate lists would take. */
#pragma once

#include "sim/schedule/schedule.h"

#include <string.h>

typedef struct {
    ChunkList chunks;
    gconstpointer first_record;
} StoredList;

typedef struct {
    const guint8 *position; /* after the task's last record */
    guint32 list_index;
    guint32 frame_depth; /* the number of ScheduleBuilder.frames that the task has joined */
} ListCursor;

typedef struct ListFork ListFork;

typedef struct {
    ChunkAllocator allocator;
    ListCursor *cursors; /* by task */
    StoredList *lists;   /* at most one for each task, since each ends at some task's cursor */
    guint32 list_count;
    ListFork *recent_forks; /* null until needed */
} SharedLists;

void shared_lists_init(SharedLists *lists, Schedule *schedule);
/* Terminates the lists, sets Schedule.first_instructions, and frees the rest. */
void shared_lists_finish(SharedLists *lists, Schedule *schedule);

/* Appends any record of a schedule. */
void shared_lists_append(SharedLists *lists, ListCursor *cursor, gconstpointer record);

/* The same, with an inline path for a record that needs no fork and no new chunk. */
static inline void shared_lists_append_instruction(SharedLists *lists, ListCursor *cursor,
                                                   StoredInstruction record)
{
    ChunkList *chunks = &lists->lists[cursor->list_index].chunks;
    const guint8 *position = cursor->position;
    if (position == chunks->next ? chunks->remaining_bytes < sizeof record
                                 : memcmp(position, &record, sizeof record) != 0) {
        shared_lists_append(lists, cursor, &(StoredInstruction){record.opcode, record.operand});
        return;
    }
    cursor->position = position + sizeof record;
    if (position == chunks->next)
        *(StoredInstruction *)chunk_list_append(chunks, &lists->allocator, sizeof record) = record;
}
