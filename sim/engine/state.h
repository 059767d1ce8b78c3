/* The state of a simulation, shared by the files of this directory. */
#pragma once

#include "base/containers/block_store.h"
#include "base/containers/pool.h"
#include "sim/collectives/steps.h"
#include "sim/engine/match_table.h"
#include "sim/schedule/reader.h"

/* An asynchronous receive that is complete, but that no await has consumed yet. */
typedef struct CompletedReceive {
    struct CompletedReceive *next;
    OpRecord *send; /* null without a timeline */
    gint64 bytes;
    guint32 sender, send_site_id;
} CompletedReceive;

/* What each operation reads or writes. It fills two cache lines. */
typedef struct Task {
    gconstpointer next_instruction;
    const OpDescriptor *descriptor; /* of the operation in progress, or null */
    OpRecord *record;               /* of that operation; null without a timeline */
    Time posted;                    /* of that operation, or of the last one */
    StepCursor steps;
    /* The site of the first asynchronous operation since the last await, or 0, which is that of a
     * statement. */
    guint32 unawaited_site_id;
    CompletedReceive *completed_receives, *oldest_completed_receive; /* the newest first */

    struct Task *next_ready;
    Time clock;
    Time last_completion[REQUEST_SET_COUNT - 1]; /* see get_last_completion() */
    guint32 outstanding[REQUEST_SET_COUNT];
    guint32 id;
    RequestSet awaited_set;
    bool is_starting; /* the model has not yet called engine_notify_started() */
    bool is_blocked;  /* neither running nor in the ready queue */
    bool is_progress_context;
} Task;

typedef struct {
    ChunkList records;
    guint32 send_count;
} TimelineWriter;

/* What only noise and the language's counters need. */
typedef struct {
    guint64 computation_count;
    guint32 stored_counter_count;
} TaskCounts;

/* See sim/engine/accounting.h. */
typedef struct {
    Time accounted_until;  /* the totals include the task's time up to here */
    Time pending_overhead; /* spent by the processor, and not yet in the totals */
    Time compute_time;     /* of the computation in progress */
} TaskAccount;

/* An asynchronous collective that its ProgressContext has not begun yet. */
typedef struct QueuedCollective {
    struct QueuedCollective *next;
    const OpDescriptor *descriptor;
    Time *completion;     /* as in CollectiveRequest */
    PathPredecessor post; /* only `posted` is set without RECORD_ANALYSIS */
} QueuedCollective;

typedef struct TaskPathState TaskPathState; /* sim/engine/critical_path_tracker.c */

/* Executes one task's asynchronous collectives on one group. It has the task's id, and a clock and
 * a critical path of its own. Its time is in no total, as the task's own time covers it. */
typedef struct {
    Task task;
    TaskAccount account;
    QueuedCollective *first_call, *last_call;
    Time *completion;          /* of the call in progress */
    TaskPathState *path_state; /* with RECORD_ANALYSIS */
} ProgressContext;

typedef struct Counters Counters;                       /* sim/engine/counters.h */
typedef struct CollectiveMatcher CollectiveMatcher;     /* sim/engine/collective_matching.h */
typedef struct CriticalPathTracker CriticalPathTracker; /* sim/engine/critical_path_tracker.h */

struct Engine {
    Run *run;
    const Schedule *schedule;
    Model *model;
    Task *tasks;
    TaskCounts *task_counts;
    TaskAccount *accounts;     /* by task; null without RECORD_BREAKDOWN and RECORD_ANALYSIS */
    TimelineWriter *timelines; /* by task; null without RECORD_TIMELINE */
    TaskTotals *task_totals;   /* Run.task_totals */
    Task *first_ready, **last_ready;
    ScheduleReader reader;
    SiteTotals *site_totals;        /* Run.site_totals */
    ChunkAllocator allocator;       /* in Run.arena */
    ChunkList *collective_messages; /* by sender, with RECORD_COLLECTIVE_MESSAGES */
    MatchTable match_table;
    Pool messages, completed_receives, backlogs;
    BlockStore *backlog_store;
    ProgressContext **progress_contexts; /* by Group.id, then by rank; each null until needed */
    Pool queued_collectives;
    CollectiveMatcher *matcher;
    CriticalPathTracker *tracker; /* null without RECORD_ANALYSIS */
    Counters *counters; /* null without RECORD_COUNTERS, or if the pattern cannot read them */
    Time inter_event_delay;
    Time min_call_duration;
    Time time_limit; /* no operation may end at or after it */
    gint32 full_slice_budget;
    gint32 slice_budget; /* what remains of the running task's time slice */
    gint64 operations_done;
    GError *error;
};

/* An operation costs 1 of the slice budget, and an unmatched message or collective UNMATCHED_COST,
 * which bounds the memory of a task that runs ahead. The order of slices decides which of several
 * equally long critical paths is reported, so these values affect the analysis. */
constexpr int TIME_SLICE_BUDGET = 4096;
constexpr int UNMATCHED_COST = 256;

static inline const Site *engine_get_site(const Engine *engine, guint32 id)
{
    return g_ptr_array_index(engine->schedule->sites, id);
}

static inline SiteTotals *get_site_totals(const Engine *engine, const Site *site)
{
    return &engine->site_totals[site->id];
}

/* The time of the latest completion in a set other than REQUESTS_NONE. */
static inline Time *get_last_completion(Task *task, RequestSet request_set)
{
    return &task->last_completion[request_set - 1];
}

/* The end of the task's communication operation if it had no request to wait for. */
static inline Time get_call_end(const Engine *engine, const Task *task)
{
    return MAX(task->clock, saturating_add(task->posted, engine->min_call_duration));
}

static inline bool task_is_runnable(const Task *task)
{
    return !task->is_starting && task->outstanding[task->awaited_set] == 0;
}

static inline void engine_enqueue(Engine *engine, Task *task)
{
    task->next_ready = nullptr;
    *engine->last_ready = task;
    engine->last_ready = &task->next_ready;
}

[[gnu::always_inline]] static inline void engine_wake(Engine *engine, Task *task)
{
    if (task->is_blocked && task_is_runnable(task)) {
        task->is_blocked = false;
        engine_enqueue(engine, task);
    }
}

/* One request of the set completes at `time`. */
[[gnu::always_inline]] static inline void engine_complete_request(Engine *engine, Task *task,
                                                                  RequestSet request_set, Time time)
{
    Time *last_completion = get_last_completion(task, request_set);
    *last_completion = MAX(*last_completion, time);
    if (--task->outstanding[request_set] == 0)
        engine_wake(engine, task);
}
