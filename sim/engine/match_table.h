/* The messages with one side posted. Those with the same (sender, receiver, tag, size) form a FIFO
 * queue, which exists only while it holds a message. */
#pragma once

#include "sim/engine/message.h"

/* A bucket chains the newest message of each of its queues through `next_queue`. A queue is a
 * circular list through `next`, in which the newest message points to the oldest. */
typedef struct {
    EngineMessage **buckets;
    gsize mask, count;
} MatchTable;

typedef struct {
    guint32 tasks[2];
    gint64 bytes, tag;
} MatchKey;

static inline MatchKey get_match_key(const EngineMessage *message)
{
    return (MatchKey){
        {message->base.tasks[0], message->base.tasks[1]}, message->base.bytes, message->tag};
}

void match_table_init(MatchTable *match_table, guint32 task_count);
void match_table_clear(MatchTable *match_table);
void match_table_grow(MatchTable *match_table);
/* Returns all messages but those in backlogs. Each queue is contiguous and in FIFO order. */
GPtrArray *match_table_list_messages(const MatchTable *match_table);

/* Returns the slot of the queue's newest message; it holds null if the queue is empty. Adjacent
 * tasks with the same peer offset hash to adjacent buckets, for cache locality. */
static inline EngineMessage **match_table_find(const MatchTable *match_table, const MatchKey *key)
{
    const guint64 multiplier = 0x9E3779B97F4A7C15;
    guint32 distance = key->tasks[SIDE_SEND] - key->tasks[SIDE_RECEIVE];
    guint64 hash =
        (((guint64)key->tag * multiplier + (guint64)key->bytes) * multiplier + distance) *
            multiplier >>
        32;
    EngineMessage **slot =
        &match_table->buckets[(hash + key->tasks[SIDE_RECEIVE]) & match_table->mask];
    for (EngineMessage *newest = *slot; newest != nullptr; newest = *slot) {
        if (newest->base.tasks[0] == key->tasks[0] && newest->base.tasks[1] == key->tasks[1] &&
            newest->base.bytes == key->bytes && newest->tag == key->tag)
            break;
        slot = &newest->next_queue;
    }
    return slot;
}

static inline EngineMessage *match_table_pop_oldest(MatchTable *match_table, EngineMessage **slot)
{
    EngineMessage *newest = *slot, *oldest = newest->next;
    if (oldest == newest) {
        *slot = newest->next_queue;
        match_table->count--;
    } else {
        newest->next = oldest->next;
    }
    return oldest;
}

static inline void match_table_append(MatchTable *match_table, EngineMessage **slot,
                                      EngineMessage *message)
{
    EngineMessage *previous = *slot;
    *slot = message;
    if (previous != nullptr) {
        message->next = previous->next;
        message->next_queue = previous->next_queue;
        previous->next = message;
        return;
    }
    message->next = message;
    message->next_queue = nullptr;
    if (G_UNLIKELY(match_table->count++ > match_table->mask / 4))
        match_table_grow(match_table);
}

static inline void match_table_insert_second(EngineMessage **slot, EngineMessage *message)
{
    EngineMessage *newest = *slot, *oldest = newest->next;
    message->next = oldest->next;
    oldest->next = message;
    if (oldest == newest) {
        message->next_queue = newest->next_queue;
        *slot = message;
    }
}

/* The queue must have at least two messages. */
static inline EngineMessage *match_table_remove_second(EngineMessage **slot)
{
    EngineMessage *newest = *slot, *oldest = newest->next, *second = oldest->next;
    oldest->next = second->next;
    if (second == newest) {
        oldest->next_queue = newest->next_queue;
        *slot = oldest;
    }
    return second;
}
