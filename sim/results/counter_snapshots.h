/* The values of the language's counters at each OUTPUTS and LOGS. Needs RECORD_COUNTERS. */
#pragma once

#include "lang/eval.h"
#include "sim/results/run.h"

/* An OP_OUTPUT or OP_LOG; or a later OP_AGGREGATE or OP_NEWSTMT, which delimit the tables of LOGS.
 */
typedef struct {
    const OpDescriptor *descriptor;
    Time posted;
    double counters[COUNTER_COUNT];
} CounterSnapshot;

/* A position in one task's snapshots. */
typedef struct {
    const Run *run;
    gconstpointer next;
} SnapshotCursor;

SnapshotCursor snapshot_cursor_start(const Run *run, guint32 task);
bool snapshot_cursor_next(SnapshotCursor *cursor, CounterSnapshot *snapshot);
