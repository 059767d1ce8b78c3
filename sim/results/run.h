/* The results of one simulation. Writers read a Run and never change it. */
#pragma once

#include "base/containers/spill_arena.h"
#include "lang/program.h"
#include "sim/collectives/kinds.h"
#include "sim/machine/machine.h"
#include "sim/settings.h"

typedef struct Schedule Schedule;                         /* sim/schedule/schedule.h */
typedef struct Timeline Timeline;                         /* sim/results/timeline.h */
typedef struct CriticalPathAnalysis CriticalPathAnalysis; /* sim/analysis/critical_path.h */
typedef struct LinkStats LinkStats;                       /* sim/analysis/link_stats.h */

/* Counts only the pattern's own messages whose blocking receive or await completed. */
typedef struct {
    Time end;
    gint64 messages_sent, bytes_sent;
    gint64 messages_received, bytes_received;
    Time in_state[STATE_COUNT]; /* these, plus the inter-event delays, add up to `end` */
} TaskTotals;

/* The first three add up to the task's `in_state`. */
typedef struct {
    Time computing, overhead, waiting;
    Time transfer; /* the per-byte part of `overhead`; only with RECORD_ANALYSIS */
} TaskBreakdown;

/* Sums over all tasks. A loop or statement has only `count`: its time is its children's. */
typedef struct {
    gint64 count;
    gint64 messages, bytes; /* as in TaskTotals, counted at the sender */
    TimeSum time;
    TimeSum waiting; /* the part of `time` spent neither computing nor in overhead */
} SiteTotals;

/* A deadlocked task and its edge in the wait-for graph. */
typedef struct {
    guint32 task;
    guint32 waits_for; /* a task that would have to act first */
    const Site *site;
    Time since;
    char *reason; /* "waits for 64 bytes with tag 0 from task 3" */
} BlockedTask;

typedef struct {
    const Program *program; /* for writers; the engine does not read it */
    Settings settings;
    const Machine *machine; /* that of the network; null if the model has no links */
    guint32 task_count;
    const char *task_noun; /* "task", or "processor" if the program reassigns processors */

    Time end;               /* the last completion */
    gint64 operation_count; /* scheduled, excluding markers */
    gint64 message_count, total_bytes;
    gint64 unmatched_send_count;
    gint64 collective_message_count, collective_bytes; /* received inside collectives */
    gint64 collective_count; /* instances that at least one member entered */
    gint64 collective_counts[COLLECTIVE_KIND_COUNT];
    gint64 max_message_bytes, max_tag; /* of any operation */
    bool has_unfilled_timed_loop;      /* it ran 3 times, under the logical clock */
    TaskTotals *task_totals;
    TaskBreakdown *task_breakdowns; /* null without RECORD_BREAKDOWN and RECORD_ANALYSIS */
    SiteTotals *site_totals; /* by Site.id; only `count` is set if `task_breakdowns` is null */

    const GPtrArray *sites;       /* Site */
    const GPtrArray *groups;      /* Group */
    const GArray *algorithm_uses; /* AlgorithmUse: see sim/schedule/schedule.h */
    /* By Group.id: the group's k-th collective has the run-wide number first_instances[id] + k. */
    gint64 *first_instances;
    GPtrArray *warnings; /* strings from source_format_diagnostic() */

    /* Null after a clean run; else the formatted report of the deadlock or the unmatched
     * operations. */
    char *deadlock_report;
    GArray *blocked_tasks;  /* BlockedTask, by task */
    GArray *deadlock_cycle; /* guint32 indices into `blocked_tasks`, each waiting for the next */

    Timeline *timeline;             /* with RECORD_TIMELINE */
    CriticalPathAnalysis *analysis; /* with RECORD_ANALYSIS */
    gconstpointer *first_snapshots; /* by task; null without RECORD_COUNTERS, OUTPUTS and LOGS */
    LinkStats *link_stats; /* if the model has links, with RECORD_ANALYSIS or RECORD_LINK_LOAD */

    gconstpointer *first_collective_messages; /* by sender, with RECORD_COLLECTIVE_MESSAGES */

    const Schedule *schedule; /* holds the sites, groups and descriptors */
    SpillArena *arena;        /* holds the timeline, the snapshots and the critical path */
} Run;

static inline const Stmt *run_get_stmt(const Run *run, const Site *site)
{
    return g_ptr_array_index(run->program->stmts_by_id, site->stmt_id);
}

/* The value of Program.parameters[index]. */
static inline gint64 run_get_parameter_value(const Run *run, guint index)
{
    return program_get_parameter_value(run->program, run->settings.parameter_values, index);
}
