/* The injection points in one back end's files.
 *
 * Writers are deterministic, so the plan is built by dry runs: one per damage kind, in which a
 * CandidateSampler selects points among the lines that have no fault yet. Memory is proportional
 * to the number of faults and tasks, not to the trace size. */
#pragma once

#include "backends/damage/record_parsers.h"
#include "backends/io/output_config.h"
#include "sim/results/run.h"

typedef struct {
    guint file;  /* index in the order of opening */
    gint64 line; /* of the undamaged file */
    DamageKind kind;
    gint64 task;
    /* BACKWARD: the new timestamp. TRUNCATE: the number of bytes kept. CONTROL_CHARS: the
     * character. SKEW: the minimum offset, in ps, at which the task's first message is received
     * before it is sent. */
    gint64 value;
} InjectionPoint;

/* A fault that applies to all records of a task. */
typedef struct {
    bool is_missing;
    gint64 offset; /* in timestamp units; 0 if the clock is not skewed */
    gint64 drift_ppm;
} TaskFault;

typedef struct CandidateSampler CandidateSampler;

typedef struct {
    const DamageFormat *format;
    const Run *run;
    bool is_instrumented;
    gint64 origin;           /* the timestamp of time 0 */
    gint64 ticks_per_second; /* before the division by DamageFormat.timestamp_unit_ns */
    GArray *points;          /* InjectionPoint, sorted by file and line */
    TaskFault *task_faults;  /* indexed by task */

    /* State of the current pass. */
    CandidateSampler *sampler; /* null in the final pass, which injects the faults */
    GArray *injected_faults;   /* InjectedFault, appended by the final pass */
    GStringChunk *file_names;
    guint opened_file_count;
    guint first_point_index; /* in `points`, of the most recently opened file */
} DamagePlan;

static inline gint64 damage_plan_get_elapsed(const DamagePlan *plan, gint64 timestamp)
{
    return MAX(timestamp - plan->origin, 0);
}

/* Resets the pass state and returns the filter for the writer's next run. */
OutputFilter damage_plan_start_pass(DamagePlan *plan);

CandidateSampler *sampler_new(const DamagePlan *plan, DamageKind kind, guint count);
/* Called for each line. `point` gives its file and line; `has_fault` is true if the plan already
 * has a fault on it. */
void sampler_add_line(CandidateSampler *sampler, InjectionPoint point, const TraceRecord *record,
                      gsize length, bool has_fault);
void sampler_end_file(CandidateSampler *sampler);
/* Frees the sampler and returns up to `count` points, drawn uniformly from all candidates. */
GArray *sampler_finish(CandidateSampler *sampler);
