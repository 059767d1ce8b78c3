/* The inputs of a run other than the parsed program. */
#pragma once

#include "base/progress.h"
#include "base/time.h"

constexpr int TASKS_MAX = 16 * 1024 * 1024;

typedef struct Hierarchy Hierarchy;   /* sim/machine/hierarchy.h */
typedef struct Noise Noise;           /* sim/machine/noise.h */
typedef struct NodeLayout NodeLayout; /* sim/machine/nodes.h */
typedef struct Algorithms Algorithms; /* sim/collectives/algorithms.h */
typedef struct Network Network;       /* sim/models/network.h */

/* What a run records besides its totals. */
typedef enum {
    RECORD_TOTALS = 0,
    RECORD_TIMELINE = 1 << 0,            /* every operation: sim/results/timeline.h */
    RECORD_ANALYSIS = 1 << 1,            /* sim/analysis/critical_path.h */
    RECORD_LINK_LOAD = 1 << 2,           /* each link's load over time: sim/analysis/link_stats.h */
    RECORD_COUNTERS = 1 << 3,            /* sim/results/counter_snapshots.h */
    RECORD_TRANSFER_TIMES = 1 << 4,      /* each send's TransferTimes, in the timeline */
    RECORD_COLLECTIVE_MESSAGES = 1 << 5, /* sim/results/collective_messages.h */
    RECORD_PORT_STATS = 1 << 6,          /* under the packet model: sim/analysis/link_stats.h */
    /* SiteTotals and TaskBreakdown. RECORD_ANALYSIS implies it. */
    RECORD_BREAKDOWN = 1 << 7,
} RecordFlags;

/* Pointers are borrowed, and must outlive the run. */
typedef struct {
    guint32 task_count;
    const gint64 *parameter_values; /* as for program_get_parameter_value() */
    Time tick;                      /* --event-time */
    Time comp_time;                 /* the duration of each non-communication operation */
    bool ignores_durations; /* COMPUTES and SLEEPS take `comp_time`, not their stated time */
    Time inter_event_delay; /* between a task's operations: 1 ns for Dimemas, else 0 */
    bool mcastsync;
    bool kill_reps;
    bool allows_approximation; /* a probe of a large collective: flows stand in for packets */
    gint32 seed;
    gint64 repeat; /* at least 1 */
    gint64 max_events;
    const Network *network;
    const NodeLayout *nodes;      /* null without --node and --placement */
    const Hierarchy *hierarchy;   /* null: one tick between any two processors */
    const Algorithms *algorithms; /* null: the defaults */
    const Noise *noise;           /* null: none */
    guint record_flags;           /* RecordFlags */
    Progress progress;            /* optional */
} Settings;
