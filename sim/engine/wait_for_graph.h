/* The wait-for graph of a deadlocked run. */
#pragma once

#include "sim/engine/state.h"

/* Fills Run.blocked_tasks and Run.deadlock_cycle. Returns, by task, the message that a deadlocked
 * task waits for, or null; free the array with g_free(). */
const EngineMessage **build_wait_for_graph(Engine *engine, const GPtrArray *unmatched);

/* Returns a new string: "64 bytes with tag 0". */
char *format_message_contents(const EngineMessage *message);
