/* Under a model with a gap, an operation may wait for a processor or an interface that other
 * messages occupy. The critical path shows that wait as contention or overhead. This records what
 * the wait itself depended on, for the Sensitivity. */
#pragma once

#include "sim/engine/state.h"

typedef struct ResourceTracker ResourceTracker;

/* Free the result with g_free(). */
ResourceTracker *resource_tracker_new(Engine *engine);

/* The processor of `task`, whose critical path is `path`, handles one side of the message. The
 * other parameters are those of engine_add_overhead(). */
void resource_tracker_add_message(ResourceTracker *tracker, const Task *task, const PathStep *path,
                                  EngineMessage *message, Side side, Time duration, Time transfer);
/* Sets the dependency of a new step of `task`, whose time the task has accounted since `begin`. */
void resource_tracker_annotate_step(ResourceTracker *tracker, const Task *task, Time begin,
                                    PathStep *step);
