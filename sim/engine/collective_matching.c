#include "sim/engine/collective_matching.h"

#include "sim/engine/critical_path_tracker.h"

typedef struct {
    gint64 *entered_counts; /* by rank; null until the first call */
    gint64 instance_count;  /* the maximum of `entered_counts` */
    guint32 slowest_member; /* cached; NO_TASK until it is computed */
} CommunicatorState;

struct CollectiveMatcher {
    Engine *engine;
    CommunicatorState *communicators; /* by Group.id */
};

CollectiveMatcher *collective_matcher_new(Engine *engine)
{
    CollectiveMatcher *matcher = g_new(CollectiveMatcher, 1);
    *matcher =
        (CollectiveMatcher){engine, g_new0(CommunicatorState, engine->schedule->groups->len)};
    return matcher;
}

void collective_matcher_free(CollectiveMatcher *matcher)
{
    Run *run = matcher->engine->run;
    for (guint id = 0; id < run->groups->len; id++) {
        run->first_instances[id] = run->collective_count;
        run->collective_count += matcher->communicators[id].instance_count;
        g_free(matcher->communicators[id].entered_counts);
    }
    g_free(matcher->communicators);
    g_free(matcher);
}

gint64 collective_matcher_enter(CollectiveMatcher *matcher, Task *task, guint32 rank)
{
    Engine *engine = matcher->engine;
    Model *model = engine->model;
    const OpDescriptor *descriptor = task->descriptor;
    CommunicatorState *state = &matcher->communicators[descriptor->group->id];
    if (G_UNLIKELY(state->entered_counts == nullptr))
        *state =
            (CommunicatorState){g_new0(gint64, descriptor->group->size), .slowest_member = NO_TASK};

    gint64 instance = state->entered_counts[rank]++;
    if (instance == state->instance_count) {
        state->instance_count++;
        engine->run->collective_counts[collective_get_kind(descriptor->kind)]++;
        engine->slice_budget -= UNMATCHED_COST;
    }
    if (model->enter_collective != nullptr)
        model->enter_collective(model, descriptor, instance, task->id, task->clock);
    return instance;
}

guint32 collective_matcher_find_slowest_member(CollectiveMatcher *matcher, const Group *group)
{
    CommunicatorState *state = &matcher->communicators[group->id];
    if (state->slowest_member == NO_TASK) {
        guint32 slowest = 0;
        for (guint32 rank = 1; rank < group->size; rank++)
            if (state->entered_counts[rank] < state->entered_counts[slowest])
                slowest = rank;
        state->slowest_member = group->members[slowest];
    }
    return state->slowest_member;
}

bool collective_matcher_has_pending_entry(const CollectiveMatcher *matcher, const Task *task,
                                          guint32 member)
{
    const Group *group = task->descriptor->group;
    return engine_count_entered_collectives(matcher->engine, group, member) <
           engine_count_entered_collectives(matcher->engine, group, task->id);
}

gint64 engine_count_entered_collectives(const Engine *engine, const Group *group, guint32 task)
{
    return engine->matcher->communicators[group->id].entered_counts[group_get_rank(group, task)];
}

Time *prepare_completion_record(const Engine *engine, const Task *task)
{
    if (!task->descriptor->async || task->record == nullptr || !has_transfer_times(engine->run))
        return nullptr;
    Time *completion = &((SendRecord *)task->record)->transfer_times.arrived;
    *completion = TIME_NEVER;
    return completion;
}

CollectiveRequest engine_add_collective_request(Engine *engine, guint32 task)
{
    Task *state = &engine->tasks[task];
    bool async = state->descriptor->async;
    RequestSet request_set = async ? REQUESTS_ASYNC : REQUESTS_BLOCKING;
    state->outstanding[request_set]++;
    state->awaited_set = async ? REQUESTS_NONE : REQUESTS_BLOCKING;
    return (CollectiveRequest){state->descriptor->site, task, request_set,
                               prepare_completion_record(engine, state)};
}

void engine_complete_collective_request(Engine *engine, const CollectiveRequest *request,
                                        const PathPredecessor *predecessor, Time time)
{
    Task *task = &engine->tasks[request->task];
    if (request->completion != nullptr)
        *request->completion = time;
    if (engine->tracker != nullptr)
        tracker_record_collective(engine->tracker, task, request->request_set, predecessor, time);
    engine_complete_request(engine, task, request->request_set, time);
}

void engine_get_path_predecessor(const Engine *engine, guint32 task, PathPredecessor *predecessor)
{
    if (engine->tracker != nullptr)
        *predecessor = tracker_get_predecessor(engine->tracker, &engine->tasks[task]);
}
