/* Builds the CriticalPathAnalysis during the run. Each task holds the critical path that ends at
 * its clock. When a message or a collective delays a task, the task continues the other side's
 * path. */
#pragma once

#include "sim/engine/state.h"

CriticalPathTracker *tracker_new(Engine *engine);
/* Frees the tracker. Call it once Run.end and the totals are known. */
CriticalPathAnalysis *tracker_finish(CriticalPathTracker *tracker);

/* Sets ProgressContext.path_state. */
void tracker_add_contexts(CriticalPathTracker *tracker, ProgressContext *contexts, guint32 count);
/* The idle context begins a collective that its task posted at `post`. */
void tracker_continue_path(CriticalPathTracker *tracker, const Task *context,
                           const PathPredecessor *post);

PathPredecessor tracker_get_predecessor(const CriticalPathTracker *tracker, const Task *task);

/* Each records why one of the task's requests completes at `time`. Call it before
 * engine_complete_request(). */
void tracker_record_message(CriticalPathTracker *tracker, const Task *task,
                            const EngineMessage *message, Side side, Time time);
void tracker_record_collective(CriticalPathTracker *tracker, const Task *task,
                               RequestSet request_set, const PathPredecessor *predecessor,
                               Time time);
/* Call it after tracker_record_collective() for the collective that `context` has finished. */
void tracker_record_background_contention(CriticalPathTracker *tracker, const Task *context);

/* See engine_record_queue_delay(). */
void tracker_record_queue_delay(CriticalPathTracker *tracker, EngineMessage *message,
                                const EngineMessage *predecessor);

/* A task's operation, or one step of its collective. */
typedef struct {
    Time begin, end;
    Time busy_until; /* the end if no request had been outstanding */
    Time compute_time, overhead, waiting;
    Time remaining_overhead; /* that the processor has spent, and that later intervals account */
} Interval;

/* See engine_add_overhead(). */
void tracker_add_overhead(CriticalPathTracker *tracker, const Task *task, EngineMessage *message,
                          Side side, Time duration, Time transfer);
/* The interval must not be empty. */
void tracker_add_interval(CriticalPathTracker *tracker, const Task *task, const Interval *interval);
void tracker_add_deadlock_wait(CriticalPathTracker *tracker, const Task *task, Time waiting);
