/* Bounds the memory of messages whose sender has run ahead, without changing any time.
 *
 * A message whose send is complete and whose receive is not posted can be packed into a Backlog,
 * and recreated later. Backlogs occur in two places:
 *
 * - In a long MatchTable queue, the unexpected messages after the oldest are in its `backlog`.
 * - A model may keep its own long queues in backlogs; see Model.defers_matching(). */
#pragma once

#include "sim/engine/state.h"

void backlogs_init(Engine *engine);
void backlogs_clear(Engine *engine);

/* Packing takes time, so it begins only when the run has had this many messages at once. */
static inline bool is_packing_enabled(const Engine *engine)
{
    return engine->messages.capacity > 8192;
}

/* The oldest message of the queue in `slot` has a backlog. Unpacks its first message into the
 * queue, and passes the remaining backlog to that message. */
void unpack_second_message(Engine *engine, EngineMessage **slot);

/* After the run: returns the unmatched messages, with `merged_count` set. At least the first
 * `min_exact_count` of each queue are listed singly; later ones of one site may be merged. */
GPtrArray *list_unmatched_messages(Engine *engine, guint min_exact_count);
