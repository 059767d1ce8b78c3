/* The stored form of the timeline and the counter snapshots. The engine writes it; cursors read it.
 */
#pragma once

#include "sim/results/timeline.h"
#include "sim/schedule/schedule.h"

constexpr guint32 PEER_FLAG_DEADLOCKED = 1U << 31;

/* The post time is not stored: it follows from the end of the task's previous operation. */
typedef struct {
    guint32 descriptor_index;
    guint32 peer; /* as in Op, plus PEER_FLAG_DEADLOCKED */
    Time end;
    union {
        Time receive_completed; /* SEND: as in Op */
        gint64 send_index;      /* RECEIVE: which of the peer's sends it matched, from 1; else 0 */
        gint64 instance;        /* collectives: which of the group's instances it is, from 0 */
        Time compute_time;      /* local operations: as in Op */
    };
} OpRecord;

/* The record of a send or an asynchronous collective under RECORD_TRANSFER_TIMES. */
typedef struct {
    OpRecord record;
    TransferTimes transfer_times;
} SendRecord;

static inline bool has_transfer_times(const Run *run)
{
    return (run->settings.record_flags & RECORD_TRANSFER_TIMES) != 0;
}

static inline guint32 record_get_size(const Run *run, const OpDescriptor *descriptor)
{
    bool is_send_record =
        has_transfer_times(run) &&
        (descriptor->kind == OP_SEND || (descriptor->async && descriptor->group != nullptr));
    return is_send_record ? sizeof(SendRecord) : sizeof(OpRecord);
}

/* `record` is a send's. Null without RECORD_TRANSFER_TIMES. */
static inline const TransferTimes *record_get_transfer_times(const Run *run, const OpRecord *record)
{
    return has_transfer_times(run) ? &((const SendRecord *)record)->transfer_times : nullptr;
}

static inline guint32 record_get_peer(const OpRecord *record)
{
    return record->peer & ~PEER_FLAG_DEADLOCKED;
}

typedef struct {
    gconstpointer first_record;
    gint64 first_send_index; /* the number of sends of all lower tasks */
} TaskTimeline;

struct Timeline {
    OpDescriptor finish; /* of every OP_FINISH */
    TaskTimeline tasks[];
};

typedef struct {
    double messages, bytes;
} MessageCounts;

typedef struct {
    MessageCounts sent, received;
    Time elapsed;
} CounterValues;

typedef struct {
    guint32 opcode; /* 0 */
    const OpDescriptor *descriptor;
    Time posted;
    CounterValues values;
} SnapshotRecord;
