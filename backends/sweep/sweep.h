/* The results of a sweep: one point for each combination of the swept values. Writers read a Sweep
 * and never change it. */
#pragma once

#include "backends/common/logs/logs.h"
#include "sim/analysis/line_totals.h"

constexpr guint SWEEP_MAX_POINT_COUNT = 100'000;

/* The unit of SweepValue.number. */
typedef enum {
    SWEEP_UNIT_CATEGORY, /* the values are names; `number` is the value's index */
    SWEEP_UNIT_NUMBER,   /* no known unit, as for tasks or most options of a pattern */
    SWEEP_UNIT_NANOSECONDS,
    SWEEP_UNIT_BYTES,
    SWEEP_UNIT_BYTES_PER_SECOND,
    SWEEP_UNIT_PERCENT,
} SweepUnit;

typedef enum {
    SWEEP_ROLE_OTHER,
    SWEEP_ROLE_TASKS, /* ncsim's --tasks */
    SWEEP_ROLE_SEED,  /* ncsim's --seed */
} SweepRole;

typedef struct {
    char *text; /* as the option receives it: "2us", "torus,shape=4x4"; not escaped */
    double number;
} SweepValue;

/* One --sweep option. */
typedef struct {
    char *name;              /* "tasks", "network.latency"; not escaped */
    const char *description; /* the pattern's text for its option; else null */
    SweepUnit unit;
    SweepRole role;
    SweepValue *values; /* distinct, in command-line order, which need not be ascending */
    guint value_count;  /* at least 1 */
    guint stride;       /* between the indices of points that differ by one value of it */
} SweepDimension;

typedef enum {
    SWEEP_STATUS_SKIPPED, /* in another shard; a back end never receives such a point */
    SWEEP_STATUS_OK,
    SWEEP_STATUS_DEADLOCK, /* or unmatched messages; the totals cover the run up to then */
    SWEEP_STATUS_ERROR,    /* has only `command` and `message` */
} SweepStatus;

typedef struct {
    SweepStatus status;
    char *command; /* the single run with the same results and files; shell-quoted */
    char *message; /* the error or the deadlock report, on several lines; else null */
    guint32 task_count;
    Time end;
    gint64 operation_count, message_count, total_bytes;
    gint64 collective_count, collective_message_count, collective_bytes;
    TimeSum computing;       /* over all tasks */
    TimeBreakdown breakdown; /* the critical path's costs, and the causes of waiting */

    char *stem;           /* the base name of the point's own files, or null */
    SweepValue tolerance; /* the result of --tolerance; `text` is null if there is none */

    /* These are set only if a selected back end has a SweepWriterFunc. */
    char *network;      /* from network_describe() */
    GArray *lines;      /* LineTotals, as from line_totals_new() */
    GArray *log_tables; /* LogTable: a sample, see log_sample.h */
} SweepPoint;

typedef struct {
    const Program *program;
    SweepDimension *dimensions; /* in command-line order; the last varies fastest */
    guint dimension_count;      /* at least 1 */
    SweepPoint *points;         /* the full product, by index */
    guint point_count;
    bool has_point_files;       /* a selected back end writes files for each point */
    const char *tolerance_name; /* the NAME of --tolerance, or null */
    SweepUnit tolerance_unit;
} Sweep;

/* The index in `dimension->values` of the point's value. */
static inline guint sweep_get_value_index(const SweepDimension *dimension, guint point_index)
{
    return point_index / dimension->stride % dimension->value_count;
}

static inline const SweepValue *sweep_get_value(const SweepDimension *dimension, guint point_index)
{
    return &dimension->values[sweep_get_value_index(dimension, point_index)];
}

/* Returns null if no dimension has `role`. */
const SweepDimension *sweep_find_dimension(const Sweep *sweep, SweepRole role);
/* "skipped", "ok", "deadlock", "error" */
const char *sweep_status_get_name(SweepStatus status);
/* Returns a new string, not escaped: "tasks=8 network=torus". */
char *sweep_format_point_label(const Sweep *sweep, guint point_index);

/* Of the end times of points with SWEEP_STATUS_OK, in picoseconds. All 0 if there is none. */
typedef struct {
    guint count;
    double mean;
    double standard_deviation; /* of the sample; 0 for a single point */
    Time min, max;
} SweepSpread;

/* Over the points that differ from `point_index` only in `dimension`, such as the seed. */
SweepSpread sweep_compute_spread(const Sweep *sweep, const SweepDimension *dimension,
                                 guint point_index);
