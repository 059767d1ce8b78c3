/* The critical path of a run, and the causes of its waiting time. */
#pragma once

#include "sim/results/run.h"

typedef enum {
    COST_COMPUTATION,
    COST_OVERHEAD, /* processors sending and receiving */
    COST_LATENCY,
    COST_TRANSFER,   /* the bytes, on an idle network */
    COST_CONTENTION, /* any further delay: a shared link, a busy interface or processor */
    COST_COUNT,
} Cost;

typedef enum {
    WAIT_LATE_SENDER,
    WAIT_LATE_RECEIVER,
    WAIT_IMBALANCE,  /* for the other members of a collective */
    WAIT_CONTENTION, /* a shared link or a busy interface */
    WAIT_IN_FLIGHT,  /* latency and transfer, as on an idle network */
    WAIT_DEADLOCK,
    WAIT_COUNT,
} WaitCause;

/* "computation", "overhead", "latency", "transfer", "contention" */
const char *cost_get_name(Cost cost);
/* "late_sender", "late_receiver", "imbalance", "contention", "in_flight", "deadlock" */
const char *wait_cause_get_name(WaitCause cause);

/* Why a link delayed a message. Each cause is a part of one Cost. */
typedef enum : guint8 {
    DELAY_SLOW,    /* transfer: the link has less bandwidth than it should */
    DELAY_LONG,    /* latency: the link has more latency than it should */
    DELAY_DETOUR,  /* latency: the link is down, and the route around it is longer */
    DELAY_SHARED,  /* contention: the link was the bottleneck of several flows */
    DELAY_QUEUED,  /* contention: behind other packets at the link's port */
    DELAY_PAUSED,  /* contention: the link's port was paused */
    DELAY_DROPPED, /* contention: the link's port dropped a packet, which was retransmitted */
    DELAY_WINDOW,  /* contention: the sender on the link waited for acknowledgements */
    DELAY_CAUSE_COUNT,
    /* No cause of its own, and only for the Sensitivity: the part of the message's transfer time
     * and DELAY_WINDOW that is the latency of round trips. */
    DELAY_ROUND_TRIPS,
} DelayCause;

/* "slow", "long", "detour", "shared", "queued", "paused", "dropped", "window" */
const char *delay_cause_get_name(DelayCause cause);
Cost delay_cause_get_cost(DelayCause cause);

/* A node of a message's list, which has one for each link and cause. */
typedef struct LinkDelay {
    struct LinkDelay *next;
    Time duration;
    guint32 link;
    DelayCause cause;
} LinkDelay;

/* A time that is the end of `origin`, plus `latency`, `transfer` and costs that are constant. */
typedef struct {
    const struct PathStep *origin;
    Time latency, transfer;
} Dependency;

/* What delayed a step or a message; null if nothing is recorded. */
typedef union {
    LinkDelay *links;             /* unless the model has a gap; see step_delay_iterator_make() */
    const Dependency *dependency; /* if it has: that of the step's end */
} MessageDelays;

/* An interval of the critical path. It starts on task `from` at `previous->end`, or at time 0, so
 * it is a message if that is another task. */
typedef struct PathStep {
    const struct PathStep *previous;
    const Site *site;
    Time end;
    Time costs[COST_COUNT]; /* they add up to its length */
    guint32 task, from;
    MessageDelays delays;
} PathStep;

/* Returns `step->previous`. A traversal must use this, which bounds the resident size. */
const PathStep *path_step_get_previous(const Run *run, const PathStep *step);

/* A post that another task may wait for, with the critical path that leads to it. */
typedef struct {
    const PathStep *path;
    const Site *site;
    Time posted;
    /* Inside a collective: the latest entry time of a member that this post depends on. Waiting for
     * the post is imbalance up to that time, and time in flight after it. */
    Time last_entry;
    guint32 task;
} PathPredecessor;

typedef struct {
    Time path[COST_COUNT];
    TimeSum waiting[WAIT_COUNT]; /* over all tasks; they add up to SiteTotals.waiting */
} TimeBreakdown;

constexpr guint32 NO_LINK = G_MAXUINT32;

/* The time of the critical path that one link causes. */
typedef struct {
    Time sum;
    Time delays[DELAY_CAUSE_COUNT];
    guint32 link;
    guint32 bypassed_link; /* a failed one whose detour this link carries, or NO_LINK */
} PathLinkTotals;

/* The steps of the critical path that begin on one task. */
typedef struct {
    Time sum;
    Time costs[COST_COUNT];
    guint32 task;
} PathTaskTotals;

/* The slow task of --noise. */
typedef struct {
    guint32 task; /* NO_SLOW_TASK if there is none */
    double slowdown;
    Time delay; /* the computation that the slowdown adds to the critical path */
} Straggler;

/* Estimates of the time that each change would add, if the critical path stayed the same. */
typedef struct {
    TimeSum latency_doubled, bandwidth_halved;
} Sensitivity;

struct CriticalPathAnalysis {
    const PathStep *last_step; /* null if the run takes no time */
    gint64 step_count;
    TimeBreakdown total; /* `path` adds up to Run.end */
    TimeBreakdown *site_breakdowns;
    Time link_delays[DELAY_CAUSE_COUNT]; /* the sums over `links` */
    /* Those with time on the critical path, in descending order of it. */
    const PathLinkTotals *links;
    const PathTaskTotals *tasks;
    guint32 link_count, task_count;
    Straggler straggler;
    Sensitivity sensitivity;
    bool has_gap;           /* as in Model */
    bool has_task_transfer; /* any TaskBreakdown.transfer is positive */
    /* As in BSC's POP method, from 0 to 1; NaN after a deadlock or if no task computes. */
    double load_balance, communication_efficiency, parallel_efficiency;
};
