/* Posts, matches and completes point-to-point messages. */
#pragma once

#include "sim/engine/state.h"

/* Each posts one side of a message and passes it to the model. The task waits for the model to
 * start it; its completion belongs to `request_set`. */
void post_send(Engine *engine, Task *task, guint32 to, gint64 bytes, gint64 tag,
               RequestSet request_set);
void post_receive(Engine *engine, Task *task, guint32 from, gint64 bytes, gint64 tag,
                  RequestSet request_set);
/* Called when the task's await completes. */
void consume_completed_receives(Engine *engine, Task *task);
/* After the run: removes from the totals the messages that no receive or await consumed. */
void subtract_unmatched_sends(Engine *engine, const GPtrArray *unmatched);
