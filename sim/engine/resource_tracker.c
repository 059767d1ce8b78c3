#include "sim/engine/resource_tracker.h"

typedef struct {
    Time busy_until;
    Dependency dependency; /* of `busy_until` */
} Resource;

typedef struct {
    Resource processors[2]; /* by Task.is_progress_context */
    Resource interfaces[2]; /* by Side */
} TaskResources;

struct ResourceTracker {
    Engine *engine;
    TaskResources tasks[];
};

ResourceTracker *resource_tracker_new(Engine *engine)
{
    ResourceTracker *tracker =
        g_malloc0(sizeof *tracker + engine->run->task_count * sizeof(TaskResources));
    tracker->engine = engine;
    return tracker;
}

static Resource *get_task_processor(ResourceTracker *tracker, const Task *task)
{
    return &tracker->tasks[task->id].processors[task->is_progress_context];
}

static const Dependency *copy_dependency(const ResourceTracker *tracker, Dependency dependency)
{
    Dependency *copy = spill_arena_alloc(tracker->engine->run->arena, sizeof *copy);
    *copy = dependency;
    return copy;
}

static void occupy_resource(Resource *resource, Time until, Dependency start, Time transfer)
{
    start.transfer = saturating_add(start.transfer, transfer);
    *resource = (Resource){until, start};
}

void resource_tracker_add_message(ResourceTracker *tracker, const Task *task, const PathStep *path,
                                  EngineMessage *message, Side side, Time duration, Time transfer)
{
    const Model *model = tracker->engine->model;
    const Message *base = &message->base;
    Time costs[COST_COUNT] = {};
    model->get_idle_costs(model, base, costs);

    const Dependency *earlier = message->paths->delays.dependency;
    Dependency dependency = earlier != nullptr
                                ? *earlier
                                : (Dependency){.origin = message->paths->posts[SIDE_SEND].path};
    Time ready = base->posted[SIDE_SEND], start = base->departed - (duration - transfer);
    if (side == SIDE_RECEIVE) {
        ready = saturating_add(base->departed, costs[COST_LATENCY]);
        start = base->arrived - transfer;
        dependency.latency = saturating_add(dependency.latency, costs[COST_LATENCY]);
    }

    Resource *processor = get_task_processor(tracker, task);
    Resource *interface = &tracker->tasks[task->id].interfaces[side];
    if (start > ready && start == processor->busy_until)
        dependency = processor->dependency;
    else if (start > ready && start == interface->busy_until)
        dependency = interface->dependency;
    else if (start > ready) /* the task was computing */
        dependency = (Dependency){.origin = path};
    /* Once the send is complete, only the receiver's processor has a use for it. */
    bool is_needed =
        message->request_sets[SIDE_SEND] != REQUESTS_NONE && (start > ready || earlier != nullptr);
    message->paths->delays.dependency = is_needed ? copy_dependency(tracker, dependency) : nullptr;

    occupy_resource(processor, saturating_add(start, duration), dependency, transfer);
    occupy_resource(interface,
                    saturating_add(start, saturating_add(model->gap, costs[COST_TRANSFER])),
                    dependency, costs[COST_TRANSFER]);
}

void resource_tracker_annotate_step(ResourceTracker *tracker, const Task *task, Time begin,
                                    PathStep *step)
{
    const Resource *processor = get_task_processor(tracker, task);
    const Dependency *dependency = &processor->dependency;
    if (processor->busy_until > begin &&
        processor->busy_until == step->end - step->costs[COST_COMPUTATION]) {
        bool is_implied = dependency->origin == step->previous &&
                          dependency->latency == step->costs[COST_LATENCY] &&
                          dependency->transfer == step->costs[COST_TRANSFER];
        step->delays.dependency = is_implied ? nullptr : copy_dependency(tracker, *dependency);
    }
}
