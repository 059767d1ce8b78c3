/* Creates messages, and matches their two sides. */
#pragma once

#include "sim/engine/backlog.h"

/* Neither side is posted, and the message is not in the match table. */
[[gnu::always_inline]] static inline EngineMessage *create_message(Engine *engine,
                                                                   const MatchKey *key)
{
    EngineMessage *message = pool_alloc(&engine->messages);
    message->base.tasks[SIDE_SEND] = key->tasks[SIDE_SEND];
    message->base.tasks[SIDE_RECEIVE] = key->tasks[SIDE_RECEIVE];
    message->base.bytes = key->bytes;
    message->tag = key->tag;
    message->base.posted[SIDE_SEND] = message->base.posted[SIDE_RECEIVE] = TIME_NEVER;
    message->base.departed = message->base.arrived = TIME_NEVER;
    message->base.model_flags = 0;
    message->base.is_deferred = false;
    message->base.is_background = is_background_tag(key->tag);
    message->incomplete_side_count = 2;
    message->record = nullptr;
    message->backlog = nullptr;
    if (G_UNLIKELY(engine->tracker != nullptr)) {
        message->paths->delayed_by = nullptr;
        message->paths->delays = (MessageDelays){};
    }
    return message;
}

/* Returns the oldest message that lacks `side`, or else a new one in the match table. */
[[gnu::always_inline]] static inline EngineMessage *
match_or_create_message(Engine *engine, Side side, const MatchKey *key)
{
    EngineMessage **slot = match_table_find(&engine->match_table, key);
    if (*slot != nullptr && (*slot)->base.posted[side] == TIME_NEVER) {
        if (G_UNLIKELY(side == SIDE_RECEIVE && (*slot)->next->backlog != nullptr))
            unpack_second_message(engine, slot);
        return match_table_pop_oldest(&engine->match_table, slot);
    }
    EngineMessage *message = create_message(engine, key);
    match_table_append(&engine->match_table, slot, message);
    engine->slice_budget -= UNMATCHED_COST;
    return message;
}

/* Links the record of the receive, if that is posted, to the send. */
static inline void set_send_record(EngineMessage *message, OpRecord *record, guint32 send_index)
{
    message->send_index = send_index;
    if (message->record != nullptr)
        message->record->send_index = send_index;
    message->record = record;
}
