/* The engine's part of a message. */
#pragma once

#include "sim/engine/model.h"
#include "sim/results/record.h"

/* Classes of outstanding requests. A task blocks until `outstanding[set]` is 0. */
typedef enum : guint8 {
    REQUESTS_NONE,
    REQUESTS_BLOCKING,   /* of the current operation or collective step */
    REQUESTS_ASYNC,      /* of the next await */
    REQUESTS_COLLECTIVE, /* of the next wait inside a collective */
    REQUEST_SET_COUNT,
} RequestSet;

/* The fields of PathPredecessor that a message does not otherwise have. */
typedef struct {
    const PathStep *path;
    Time last_entry;
} PostPath;

typedef struct TransferChain TransferChain; /* sim/engine/critical_path_tracker.c */

typedef struct {
    PostPath posts[2];               /* by Side */
    const TransferChain *delayed_by; /* null unless it waited for an earlier message */
    MessageDelays delays;
} MessagePaths;

typedef struct EngineMessage {
    Message base;
    gint64 tag;                              /* negative inside a collective */
    struct EngineMessage *next, *next_queue; /* see MatchTable */
    OpRecord *record; /* the receive's until the send is posted, and then the send's */
    union {
        Backlog *backlog;    /* the messages that follow it in its MatchTable queue, or null */
        gint64 merged_count; /* after the run: the further unmatched sends that it represents */
    };
    guint32 site_ids[2];        /* by Side */
    guint32 send_index;         /* among the sender's sends, from 1 */
    RequestSet request_sets[2]; /* by Side */
    guint8 incomplete_side_count;
    MessagePaths paths[]; /* one with RECORD_ANALYSIS, else none */
} EngineMessage;

/* Each group has one tag for its blocking collectives and one for its asynchronous ones. */
static inline gint64 get_collective_tag(const Group *group, bool is_background)
{
    return -1 - 2 * (gint64)group->id - is_background;
}

static inline bool is_background_tag(gint64 tag)
{
    return tag < 0 && tag % 2 == 0;
}

static inline guint32 get_tag_group_id(gint64 tag)
{
    return (guint32)((-1 - tag) / 2);
}

/* The side of an unmatched message that has been posted. */
static inline Side get_posted_side(const EngineMessage *message)
{
    return message->base.posted[SIDE_SEND] != TIME_NEVER ? SIDE_SEND : SIDE_RECEIVE;
}
