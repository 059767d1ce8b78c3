/* A cursor over one task's operations, in order. See time_cursor.h for all operations by time.
 *
 * Every task starts each top-level statement with an OP_NEWSTMT, so it has the same ones as every
 * other task unless it is deadlocked. Loop markers always pair up, even in a deadlocked run. */
#pragma once

#include "sim/results/run.h"

/* Set only for a message that was received. */
typedef struct {
    Time departed; /* the transfer starts */
    Time arrived;  /* the last byte is at the receiver */
    Time receive_posted;
} TransferTimes;

typedef struct {
    const OpDescriptor *descriptor;
    Time posted, completed;
    guint32 task;
    guint32 peer; /* SEND, RECEIVE: the other task. Collectives: this task's rank in the group */
    union {
        /* SEND, RECEIVE: the message's run-wide number, from 1; 0 on a receive that matched no
         * send. Collectives: the instance's run-wide number, from 0. */
        gint64 id;
        Time compute_time; /* local operations: the time spent computing, noise included */
    };
    /* SEND: the completion of the blocking receive or await that consumed the message. If none did,
     * a trace must not show it, and this is TIME_NEVER, as for every other operation. */
    Time receive_completed;
    /* SEND, with RECORD_TRANSFER_TIMES; lives as long as the run. An asynchronous collective has
     * only `arrived`: when its request completes, or TIME_NEVER. */
    const TransferTimes *transfer_times;
    bool deadlocked; /* it never completed: `completed` is the end of the run */
} Op;

typedef enum {
    CURSOR_EVENTS = 0,
    /* Also OP_ENTER_LOOP, OP_LEAVE_LOOP and OP_FINISH, whose site is null. */
    CURSOR_MARKERS = 1 << 0,
    /* By time only: each operation is reported again at its end. */
    CURSOR_COMPLETIONS = 1 << 1,
} CursorFlags;

/* A position in one task's operations. A copy advances independently. */
typedef struct {
    const Run *run;
    const void *next;
    Time clock;
    gint64 next_message;
    guint32 task;
    guint8 flags;
    bool started;
} TaskCursor;

TaskCursor task_cursor_start(const Run *run, guint32 task, guint flags);
bool task_cursor_next(TaskCursor *cursor, Op *op);

void timeline_release_pages(const Run *run);

/* Iterating over very many tasks touches pages all over the spill file. To bound the resident size,
 * call this with the index of each task or operation. */
static inline void timeline_release_pages_periodically(const Run *run, gsize index)
{
    if (G_UNLIKELY((index + 1) % (64 * 1024) == 0))
        timeline_release_pages(run);
}
