#include "sim/engine/critical_path_tracker.h"

#include "sim/analysis/path_totals.h"
#include "sim/engine/resource_tracker.h"

#include <math.h>
#include <string.h>

/* Consecutive transfers of one sender, each of which waited for the one before. A message that
 * waited for the last of them continues their path. */
struct TransferChain {
    const PathStep *last_step;
    Time start;
    Time earlier_contention; /* in the steps before `last_step` */
};

/* A wait of a progress context. Its contention is spread evenly from `begin` to `end`. */
typedef struct ContendedWait {
    const struct ContendedWait *previous;
    Time begin, end, contention;
} ContendedWait;

/* The latest completion in a request set. `wait_cause` is no tag of `delays`. */
typedef struct {
    Time time;
    PathPredecessor origin;     /* the post or the earlier arrival that determined its start */
    const TransferChain *chain; /* null if `origin` is a post */
    Time idle_costs[COST_COUNT];
    MessageDelays delays;
    guint32 tasks[2]; /* of the message, by Side; equal for a collective */
    gint64 bytes;
    const ContendedWait *background_waits; /* of an asynchronous collective, the latest first */
    guint8 wait_cause;                     /* the WaitCause of the wait until that post */
    bool is_send;
    guint8 overhead_side_count; /* the sides whose overhead lies between `origin` and `time` */
} Completion;

struct TaskPathState {
    const PathStep *path;
    Time last_entry;                      /* as in PathPredecessor */
    Time pending_transfer;                /* the per-byte part of TaskAccount.pending_overhead */
    const ContendedWait *contended_waits; /* of a progress context, the latest first */
    Completion completions[REQUEST_SET_COUNT - 1];
};

struct CriticalPathTracker {
    Engine *engine;
    TaskPathState *task_states; /* by task */
    CriticalPathAnalysis *analysis;
    ResourceTracker *resources; /* null unless the model has a gap */
    RouteDelayFinder *routes;   /* null if no link is slow, long or down */
};

CriticalPathTracker *tracker_new(Engine *engine)
{
    CriticalPathTracker *tracker = g_new(CriticalPathTracker, 1);
    bool has_gap = engine->model->has_gap;
    *tracker = (CriticalPathTracker){
        engine, g_new0(TaskPathState, engine->run->task_count), g_new0(CriticalPathAnalysis, 1),
        has_gap ? resource_tracker_new(engine) : nullptr, route_delay_finder_new(engine->run)};
    tracker->analysis->has_gap = has_gap;
    tracker->analysis->site_breakdowns = g_new0(TimeBreakdown, engine->schedule->sites->len);
    return tracker;
}

static TaskPathState *get_path_state(const CriticalPathTracker *tracker, const Task *task)
{
    return task->is_progress_context ? ((const ProgressContext *)task)->path_state
                                     : &tracker->task_states[task->id];
}

void tracker_add_contexts(CriticalPathTracker *tracker, ProgressContext *contexts, guint32 count)
{
    TaskPathState *states = spill_arena_alloc(tracker->engine->run->arena, count * sizeof *states);
    for (guint32 i = 0; i < count; i++)
        contexts[i].path_state = &states[i];
}

void tracker_continue_path(CriticalPathTracker *tracker, const Task *context,
                           const PathPredecessor *post)
{
    get_path_state(tracker, context)->path = post->path;
}

PathPredecessor tracker_get_predecessor(const CriticalPathTracker *tracker, const Task *task)
{
    const TaskPathState *state = get_path_state(tracker, task);
    return (PathPredecessor){state->path, task->descriptor->site, task->clock,
                             MAX(state->last_entry, task->posted), task->id};
}

static Completion *get_completion(const CriticalPathTracker *tracker, const Task *task,
                                  RequestSet request_set)
{
    return &get_path_state(tracker, task)->completions[request_set - 1];
}

/* The time of the completion on an idle network. */
static Time get_idle_end_time(const Completion *completion)
{
    Time end = completion->origin.posted;
    for (Cost cost = 0; cost < COST_COUNT; cost++)
        end = saturating_add(end, completion->idle_costs[cost]);
    return end;
}

/* Whether this side of a message was delayed by a late receive rather than by the send: either the
 * transfer waited for the receive, or the sender did, after its data had departed. */
static bool is_delayed_by_receiver(const EngineMessage *message, Side side, Time time,
                                   const Completion *from_sender)
{
    Time sent = message->base.posted[SIDE_SEND],
         receive_posted = message->base.posted[SIDE_RECEIVE];
    if (receive_posted <= sent || receive_posted > time)
        return false;
    if (message->paths->delayed_by != nullptr)
        return message->base.waits_for_receive;
    if (message->base.departed == receive_posted &&
        get_idle_end_time(from_sender) - sent <= time - receive_posted)
        return true;
    return side == SIDE_SEND &&
           receive_posted - message->base.departed >= from_sender->idle_costs[COST_LATENCY];
}

static PathPredecessor get_message_predecessor(const Engine *engine, const EngineMessage *message,
                                               Side side)
{
    return (PathPredecessor){message->paths->posts[side].path,
                             engine_get_site(engine, message->site_ids[SIDE_SEND]),
                             message->base.posted[side], message->paths->posts[side].last_entry,
                             message->base.tasks[side]};
}

/* Sets `completion` to that of one side of the message at `time`. */
[[gnu::noinline, gnu::flatten]] static void explain_completion(const Engine *engine,
                                                               const EngineMessage *message,
                                                               Side side, Time time,
                                                               Completion *completion)
{
    *completion = (Completion){
        .time = time,
        .origin = get_message_predecessor(engine, message, SIDE_SEND),
        .delays = message->paths->delays,
        .tasks = {message->base.tasks[SIDE_SEND], message->base.tasks[SIDE_RECEIVE]},
        .bytes = message->base.bytes,
        .wait_cause = WAIT_LATE_SENDER,
        .is_send = side == SIDE_SEND,
        .overhead_side_count = side == SIDE_SEND ? 1 : 2,
    };
    engine->model->get_idle_costs(engine->model, &message->base, completion->idle_costs);
    if (is_delayed_by_receiver(message, side, time, completion)) {
        completion->origin = get_message_predecessor(engine, message, SIDE_RECEIVE);
        completion->wait_cause = WAIT_LATE_RECEIVER;
        if (engine->model->has_gap)
            completion->delays.dependency = nullptr;
        completion->overhead_side_count = side == SIDE_RECEIVE;
    }
    if (message->tag < 0)
        completion->wait_cause = WAIT_IMBALANCE;

    const TransferChain *chain = message->paths->delayed_by;
    if (chain == nullptr || chain->last_step->end <= completion->origin.posted)
        return;
    completion->chain = chain;
    completion->origin.path = chain->last_step;
    completion->origin.posted = chain->last_step->end;
    completion->origin.task = chain->last_step->task;
    /* The latency since the departure overlapped the chain. */
    completion->idle_costs[COST_LATENCY] -= CLAMP(chain->last_step->end - message->base.departed, 0,
                                                  completion->idle_costs[COST_LATENCY]);
}

void tracker_record_message(CriticalPathTracker *tracker, const Task *task,
                            const EngineMessage *message, Side side, Time time)
{
    if (G_UNLIKELY(tracker->routes != nullptr) && side == SIDE_RECEIVE)
        route_delay_finder_record_detour(tracker->routes, message->base.tasks[SIDE_SEND], task->id);
    Completion *completion = get_completion(tracker, task, message->request_sets[side]);
    if (time < completion->time ||
        (time == completion->time && side == SIDE_SEND && !completion->is_send))
        return;
    /* Most sends complete while their task is still busy, and so cannot end a wait. */
    if (side == SIDE_SEND && time <= task->clock) {
        completion->time = time;
        completion->is_send = true;
    } else {
        explain_completion(tracker->engine, message, side, time, completion);
    }
}

void tracker_record_collective(CriticalPathTracker *tracker, const Task *task,
                               RequestSet request_set, const PathPredecessor *predecessor,
                               Time time)
{
    Completion *completion = get_completion(tracker, task, request_set);
    if (time >= completion->time)
        *completion = (Completion){
            .time = time,
            .origin = *predecessor,
            .idle_costs = {[COST_LATENCY] = time - predecessor->posted},
            .wait_cause = WAIT_IMBALANCE,
        };
}

void tracker_record_background_contention(CriticalPathTracker *tracker, const Task *context)
{
    Completion *completion =
        get_completion(tracker, &tracker->engine->tasks[context->id], REQUESTS_ASYNC);
    if (completion->time == context->clock)
        completion->background_waits = get_path_state(tracker, context)->contended_waits;
}

static Time get_path_end(const PathStep *path)
{
    return path != nullptr ? path->end : 0;
}

/* Returns a step from `from` to `end` on `task`. The interval is attributed to `costs` in order;
 * any remainder is contention. */
static PathStep *create_step(CriticalPathTracker *tracker, guint32 task,
                             const PathPredecessor *from, Time end, const Time costs[COST_COUNT])
{
    PathStep *step = spill_arena_alloc(tracker->engine->run->arena, sizeof *step);
    step->previous = from->path;
    step->site = from->site;
    step->end = end;
    step->task = task;
    step->from = from->task;
    Time remaining = end - from->posted;
    for (Cost cost = 0; cost < COST_CONTENTION; cost++) {
        step->costs[cost] = MIN(costs[cost], remaining);
        remaining -= step->costs[cost];
    }
    step->costs[COST_CONTENTION] = remaining;
    step->costs[COST_OVERHEAD] +=
        from->posted - get_path_end(from->path); /* the inter-event delay */
    return step;
}

/* Returns the step that ends with `completion`, on `task`. */
static PathStep *create_completion_step(CriticalPathTracker *tracker, guint32 task,
                                        const Completion *completion)
{
    Time costs[COST_COUNT];
    memcpy(costs, completion->idle_costs, sizeof costs);
    if (tracker->engine->model->has_gap && completion->overhead_side_count < 2)
        costs[COST_OVERHEAD] = costs[COST_OVERHEAD] / 2 * completion->overhead_side_count;
    PathStep *step = create_step(tracker, task, &completion->origin, completion->time, costs);
    step->delays = completion->delays;
    if (tracker->routes != nullptr)
        step->delays.links = route_delay_finder_add_delays(
            tracker->routes, completion->tasks[SIDE_SEND], completion->tasks[SIDE_RECEIVE],
            completion->bytes, costs[COST_TRANSFER], step->delays.links);
    return step;
}

void tracker_record_queue_delay(CriticalPathTracker *tracker, EngineMessage *message,
                                const EngineMessage *predecessor)
{
    Completion arrival;
    explain_completion(tracker->engine, predecessor, SIDE_RECEIVE, predecessor->base.arrived,
                       &arrival);
    TransferChain *chain = spill_arena_alloc(tracker->engine->run->arena, sizeof *chain);
    *chain = (TransferChain){
        .last_step = create_completion_step(tracker, predecessor->base.tasks[SIDE_SEND], &arrival),
        .start = arrival.origin.posted,
    };
    if (arrival.chain != nullptr) {
        chain->start = arrival.chain->start;
        chain->earlier_contention =
            arrival.chain->earlier_contention + arrival.chain->last_step->costs[COST_CONTENTION];
    }
    message->paths->delayed_by = chain;
}

/* The part of `amount`, spread evenly from `begin` to `end`, that lies after `cutoff`. */
static Time prorate_after(Time amount, Time begin, Time end, Time cutoff)
{
    if (cutoff >= end)
        return 0;
    return cutoff <= begin ? amount : (Time)((TimeSum)amount * (end - cutoff) / (end - begin));
}

/* The contention in the chain after `cutoff`. Prorating avoids a traversal for each wait. */
static Time get_chain_contention(const TransferChain *chain, Time cutoff)
{
    if (chain == nullptr)
        return 0;
    const PathStep *step = chain->last_step;
    Time step_start = MAX(chain->start, get_path_end(step->previous));
    return prorate_after(chain->earlier_contention, chain->start, step_start, cutoff) +
           prorate_after(step->costs[COST_CONTENTION], step_start, step->end, cutoff);
}

/* The contention in `waits` after `cutoff`. A task's cutoffs increase, so its awaits together
 * traverse the list once. */
static Time get_background_contention(const ContendedWait *waits, Time cutoff)
{
    Time contention = 0;
    for (const ContendedWait *wait = waits; wait != nullptr && wait->end > cutoff;
         wait = wait->previous)
        contention += prorate_after(wait->contention, wait->begin, wait->end, cutoff);
    return contention;
}

/* The completion that ended the interval, or null if the task's own processor ended it. */
static const Completion *find_critical_completion(const CriticalPathTracker *tracker,
                                                  const Task *task, const Interval *interval)
{
    if (task->awaited_set == REQUESTS_NONE)
        return nullptr;
    const Completion *completion = get_completion(tracker, task, task->awaited_set);
    if (completion->time < interval->end ||
        (completion->is_send && completion->time <= interval->busy_until))
        return nullptr;
    return interval->waiting > 0 || get_idle_end_time(completion) >= completion->time ? completion
                                                                                      : nullptr;
}

void tracker_add_overhead(CriticalPathTracker *tracker, const Task *task, EngineMessage *message,
                          Side side, Time duration, Time transfer)
{
    TaskPathState *state = get_path_state(tracker, task);
    state->pending_transfer = saturating_add(state->pending_transfer, transfer);
    if (tracker->resources != nullptr)
        resource_tracker_add_message(tracker->resources, task, state->path, message, side, duration,
                                     transfer);
}

/* Returns the per-byte part of the interval's overhead. Per-message overhead is accounted first. */
static Time account_transfer(CriticalPathTracker *tracker, const Task *task,
                             const Interval *interval)
{
    TaskPathState *state = get_path_state(tracker, task);
    Time transfer =
        CLAMP(state->pending_transfer - interval->remaining_overhead, 0, interval->overhead);
    state->pending_transfer -= transfer;
    if (task->is_progress_context)
        return transfer;
    tracker->engine->run->task_breakdowns[task->id].transfer += transfer;
    tracker->analysis->has_task_transfer |= transfer > 0;
    return transfer;
}

/* Adds the interval's waiting time to its site: first `late` for `cause`, then `contention`, and
 * the rest in flight. A progress context keeps its contention for the await. */
static void account_waiting(CriticalPathTracker *tracker, const Task *task,
                            const Interval *interval, WaitCause cause, Time late, Time contention)
{
    if (!task->is_progress_context) {
        TimeSum *waiting = tracker->analysis->site_breakdowns[task->descriptor->site->id].waiting;
        waiting[cause] += late;
        waiting[WAIT_CONTENTION] += contention;
        waiting[WAIT_IN_FLIGHT] += interval->waiting - late - contention;
    } else if (contention > 0) {
        TaskPathState *state = get_path_state(tracker, task);
        ContendedWait *wait = spill_arena_alloc(tracker->engine->run->arena, sizeof *wait);
        *wait = (ContendedWait){state->contended_waits, interval->begin + late, interval->end,
                                contention};
        state->contended_waits = wait;
    }
}

/* Makes `step` the end of the task's path. */
static void extend_path(CriticalPathTracker *tracker, const Task *task, const Interval *interval,
                        PathStep *step)
{
    if (tracker->resources != nullptr)
        resource_tracker_annotate_step(tracker->resources, task, interval->begin, step);
    get_path_state(tracker, task)->path = step;
}

void tracker_add_interval(CriticalPathTracker *tracker, const Task *task, const Interval *interval)
{
    TaskPathState *state = get_path_state(tracker, task);
    Time transfer = account_transfer(tracker, task, interval);
    const Completion *completion = find_critical_completion(tracker, task, interval);
    if (completion == nullptr) {
        PathPredecessor self = {state->path, task->descriptor->site, .posted = interval->begin,
                                .task = task->id};
        Time costs[COST_COUNT] = {[COST_COMPUTATION] = interval->compute_time,
                                  [COST_OVERHEAD] = interval->overhead - transfer,
                                  [COST_TRANSFER] = transfer};
        extend_path(tracker, task, interval,
                    create_step(tracker, task->id, &self, interval->end, costs));
        account_waiting(tracker, task, interval, WAIT_CONTENTION, 0, interval->waiting);
        return;
    }
    extend_path(tracker, task, interval, create_completion_step(tracker, task->id, completion));
    state->last_entry = MAX(state->last_entry, completion->origin.last_entry);
    Time late = CLAMP(completion->origin.last_entry - interval->begin, 0, interval->waiting);
    Time contention =
        state->path->costs[COST_CONTENTION] +
        get_chain_contention(completion->chain, interval->begin + late) +
        get_background_contention(completion->background_waits, interval->begin + late);
    account_waiting(tracker, task, interval, completion->wait_cause, late,
                    MIN(interval->waiting - late, contention));
}

void tracker_add_deadlock_wait(CriticalPathTracker *tracker, const Task *task, Time waiting)
{
    tracker->analysis->site_breakdowns[task->descriptor->site->id].waiting[WAIT_DEADLOCK] +=
        waiting;
}

static const PathStep *find_longest_path(CriticalPathTracker *tracker)
{
    const Engine *engine = tracker->engine;
    const PathStep *longest = nullptr;
    for (guint32 id = 0; id < engine->run->task_count; id++) {
        const Task *task = &engine->tasks[id];
        const PathStep *path = tracker->task_states[id].path;
        /* A task may end with operations that take no time except their inter-event delays. */
        if (task->clock > get_path_end(path)) {
            PathPredecessor tail = {path, path != nullptr ? path->site : engine_get_site(engine, 0),
                                    .posted = task->clock, .task = id};
            path = create_step(tracker, id, &tail, task->clock, (Time[COST_COUNT]){});
        }
        if (get_path_end(path) > get_path_end(longest))
            longest = path;
    }
    return longest;
}

static void sum_waiting(CriticalPathAnalysis *analysis, const Run *run)
{
    for (guint site = 0; site < run->sites->len; site++)
        for (WaitCause cause = 0; cause < WAIT_COUNT; cause++)
            analysis->total.waiting[cause] += analysis->site_breakdowns[site].waiting[cause];
}

static void compute_efficiencies(CriticalPathAnalysis *analysis, const Run *run)
{
    TimeSum sum = 0;
    Time max_computing = 0;
    for (guint32 task = 0; task < run->task_count; task++) {
        sum += run->task_breakdowns[task].computing;
        max_computing = MAX(max_computing, run->task_breakdowns[task].computing);
    }
    bool is_defined = max_computing > 0 && run->blocked_tasks->len == 0;
    analysis->load_balance =
        is_defined ? (double)sum / run->task_count / (double)max_computing : NAN;
    analysis->communication_efficiency =
        is_defined ? (double)max_computing / (double)run->end : NAN;
    analysis->parallel_efficiency = analysis->load_balance * analysis->communication_efficiency;
}

CriticalPathAnalysis *tracker_finish(CriticalPathTracker *tracker)
{
    CriticalPathAnalysis *analysis = tracker->analysis;
    analysis->last_step = find_longest_path(tracker);
    critical_path_sum_steps(analysis, tracker->engine->run, tracker->routes);
    sum_waiting(analysis, tracker->engine->run);
    compute_efficiencies(analysis, tracker->engine->run);
    g_clear_pointer(&tracker->routes, route_delay_finder_free);
    g_free(tracker->resources);
    g_free(tracker->task_states);
    g_free(tracker);
    return analysis;
}
