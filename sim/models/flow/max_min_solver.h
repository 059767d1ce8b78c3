/* Computes the max-min fair rates of flows, and their finish times. */
#pragma once

#include "sim/models/flow/bottleneck_groups.h"

typedef struct MaxMinSolver MaxMinSolver;

/* See bottleneck_groups_make(). `record_flags` is a set of RecordFlags. */
MaxMinSolver *max_min_solver_new(const Machine *machine, bool weight_by_latency, guint record_flags,
                                 DelayObserver observer);
/* Frees the solver. Returns the link statistics, or null if `record_flags` did not request them. */
LinkStats *max_min_solver_finish(MaxMinSolver *self);

/* Starts a flow of `bytes`, which is positive. */
void max_min_solver_add_flow(MaxMinSolver *self, Time now, Message *message, Route route,
                             double bytes);
/* The number of flows on each link. */
const guint32 *max_min_solver_get_flow_counts(const MaxMinSolver *self);
/* Removes a flow that finishes at `now` and returns its message, or null if there are no more. */
Message *max_min_solver_pop_finished(MaxMinSolver *self, Time now);

/* Updates the rates after all changes at time `now`. Returns the earliest finish time, or
 * TIME_NEVER if there is no flow. */
Time max_min_solver_solve(MaxMinSolver *self, Time now);
