/* Runs independent jobs on several threads, within a memory budget.
 *
 * The memory of a simulation is unknown until it runs. So while the budget is exceeded, every job
 * but the oldest is suspended, and the process needs at most the budget plus one job's memory. */
#pragma once

#include "base/progress.h"

typedef struct {
    guint thread_count; /* includes the calling thread, so 1 starts none */
    Progress progress;  /* optional; counts jobs. Calls are serialized, but come from any thread */
    /* Optional: the bytes that are left of the budget; negative if it is exceeded. */
    gint64 (*get_available_memory)(gconstpointer data);
    gconstpointer data;
} JobPoolOptions;

typedef struct Job Job;
typedef void (*JobFunc)(Job *job, guint index, gpointer data);

/* Calls `run_job` for each index below `job_count`. Jobs start in ascending order. */
void job_pool_run(const JobPoolOptions *options, const char *phase, guint job_count,
                  JobFunc run_job, gpointer data);

/* Waits until the budget has `bytes` for this job, besides those that other jobs have reserved. */
void job_reserve_memory(Job *job, gint64 bytes);
/* Returns a Progress whose reports are the points at which the job may be suspended. */
Progress job_get_progress(Job *job);
