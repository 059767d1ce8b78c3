/* Executes the messages of collectives under a physical model.
 *
 * A task executes a blocking collective itself. It passes an asynchronous one to its
 * ProgressContext for that group, which executes the calls in order while the task goes on. Every
 * member calls a group's collectives in the same order, so that order cannot deadlock. */
#pragma once

#include "sim/engine/state.h"

/* Begins the next send, receive or wait of the collective. Returns false after the last. */
bool begin_collective_step(Engine *engine, Task *task);
/* Queues the task's current operation in its context, as a request of its next await. */
void start_background_collective(Engine *engine, Task *task, guint32 rank);
/* Runs a Task that is a ProgressContext until it is blocked or idle. */
void progress_context_run(Engine *engine, Task *task);

/* The context of the message's group on the task at `side`. */
Task *find_progress_context(Engine *engine, const EngineMessage *message, Side side);
/* Returns the ProgressContexts that are inside a collective. */
GPtrArray *list_busy_progress_contexts(const Engine *engine);
void free_progress_contexts(Engine *engine);

/* The task, or its progress context, that posts one side of the message. */
static inline Task *get_poster(Engine *engine, const Message *message, Side side)
{
    if (G_UNLIKELY(message->is_background))
        return find_progress_context(engine, (const EngineMessage *)message, side);
    return &engine->tasks[message->tasks[side]];
}
