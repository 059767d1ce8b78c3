#include "sim/results/counter_snapshots.h"

#include "sim/results/record.h"

SnapshotCursor snapshot_cursor_start(const Run *run, guint32 task)
{
    return (SnapshotCursor){run,
                            run->first_snapshots != nullptr ? run->first_snapshots[task] : nullptr};
}

static void read_counters(const CounterValues *values, double counters[COUNTER_COUNT])
{
    counters[COUNTER_BYTES_SENT] = values->sent.bytes;
    counters[COUNTER_BYTES_RECEIVED] = values->received.bytes;
    counters[COUNTER_TOTAL_BYTES] = values->sent.bytes + values->received.bytes;
    counters[COUNTER_MSGS_SENT] = values->sent.messages;
    counters[COUNTER_MSGS_RECEIVED] = values->received.messages;
    counters[COUNTER_TOTAL_MSGS] = values->sent.messages + values->received.messages;
    counters[COUNTER_ELAPSED_USECS] = (double)values->elapsed / TIME_US;
    counters[COUNTER_BIT_ERRORS] = 0;
}

bool snapshot_cursor_next(SnapshotCursor *cursor, CounterSnapshot *snapshot)
{
    const SnapshotRecord *record = chunk_find_record(cursor->next, cursor->run->arena);
    if (record == nullptr)
        return false;
    cursor->next = record + 1;
    snapshot->descriptor = record->descriptor;
    snapshot->posted = record->posted;
    read_counters(&record->values, snapshot->counters);
    return true;
}
