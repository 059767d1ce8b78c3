/* Simulates the points of a sweep. Like all of cli/sweep/, it neither prints nor exits. */
#pragma once

#include "cli/sweep/plan.h"

/* The phase in which the pool reports finished points. */
#define PROGRESS_PHASE_SWEEPING "sweeping"

typedef struct {
    const SweepPlan *plan;
    const JobPoolOptions *pool;
    Sweep sweep;
    gint64 *repeat_counts; /* by point, since --trace-size determines them */
    /* Strings, distinct and in the order of the points. */
    GPtrArray *warnings, *notes;
} SweepRun;

/* Runs the points of the plan's shard, and stages their files in `output`. A point that fails has
 * that status and no files. `plan` and `pool` must outlive the result. */
SweepRun *sweep_run_new(const SweepPlan *plan, const JobPoolOptions *pool, Output *output);
void sweep_run_free(SweepRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SweepRun, sweep_run_free)

/* Simulates the point of `config`, within the memory budget of `job`. */
Run *simulate_point(Config *config, Job *job, GError **error);
