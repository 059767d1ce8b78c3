#include "sim/engine/collective_progress.h"

#include "sim/engine/accounting.h"
#include "sim/engine/collective_matching.h"
#include "sim/engine/critical_path_tracker.h"
#include "sim/engine/point_to_point.h"

[[gnu::noinline, gnu::flatten]] bool begin_collective_step(Engine *engine, Task *task)
{
    const OpDescriptor *descriptor = task->descriptor;
    Step step;
    if (!collective_next_step(descriptor, task->id, &task->steps, &step))
        return false;
    end_wait(engine, task, task->clock);
    if (step.kind == STEP_WAIT) {
        task->awaited_set = REQUESTS_COLLECTIVE;
        return true;
    }
    gint64 tag = get_collective_tag(descriptor->group, task->is_progress_context);
    RequestSet request_set = step.blocking ? REQUESTS_BLOCKING : REQUESTS_COLLECTIVE;
    if (step.kind == STEP_SEND)
        post_send(engine, task, step.peer, step.bytes, tag, request_set);
    else
        post_receive(engine, task, step.peer, step.bytes, tag, request_set);
    return true;
}

static ProgressContext *get_group_contexts(Engine *engine, const Group *group)
{
    if (G_UNLIKELY(engine->progress_contexts == nullptr))
        engine->progress_contexts = g_new0(ProgressContext *, engine->schedule->groups->len);
    ProgressContext **contexts = &engine->progress_contexts[group->id];
    if (G_UNLIKELY(*contexts == nullptr)) {
        *contexts = g_new0(ProgressContext, group->size);
        for (guint32 rank = 0; rank < group->size; rank++)
            (*contexts)[rank].task =
                (Task){.id = group->members[rank], .is_blocked = true, .is_progress_context = true};
        if (engine->tracker != nullptr)
            tracker_add_contexts(engine->tracker, *contexts, group->size);
    }
    return *contexts;
}

[[gnu::noinline]] Task *find_progress_context(Engine *engine, const EngineMessage *message,
                                              Side side)
{
    const Group *group =
        g_ptr_array_index(engine->schedule->groups, get_tag_group_id(message->tag));
    return &engine->progress_contexts[group->id][group_get_rank(group, message->base.tasks[side])]
                .task;
}

[[gnu::noinline]] void start_background_collective(Engine *engine, Task *task, guint32 rank)
{
    ProgressContext *context = &get_group_contexts(engine, task->descriptor->group)[rank];
    QueuedCollective *call = pool_alloc(&engine->queued_collectives);
    *call = (QueuedCollective){.descriptor = task->descriptor,
                               .completion = prepare_completion_record(engine, task),
                               .post.posted = task->clock};
    engine_get_path_predecessor(engine, task->id, &call->post);
    *(context->first_call == nullptr ? &context->first_call : &context->last_call->next) = call;
    context->last_call = call;
    task->outstanding[REQUESTS_ASYNC]++;
    engine_wake(engine, &context->task);
}

static void begin_queued_collective(Engine *engine, ProgressContext *context)
{
    Task *task = &context->task;
    QueuedCollective *call = context->first_call;
    context->first_call = call->next;
    context->completion = call->completion;
    task->descriptor = call->descriptor;
    task->posted = call->post.posted;
    task->steps = (StepCursor){};
    if (task->posted >= task->clock) {
        task->clock = task->posted;
        if (engine->tracker != nullptr)
            tracker_continue_path(engine->tracker, task, &call->post);
    }
    pool_release(&engine->queued_collectives, call);
}

static void finish_background_collective(Engine *engine, Task *task)
{
    end_wait(engine, task, task->clock);
    PathPredecessor end = {};
    if (engine->tracker != nullptr)
        end = tracker_get_predecessor(engine->tracker, task);
    CollectiveRequest request = {task->descriptor->site, task->id, REQUESTS_ASYNC,
                                 ((ProgressContext *)task)->completion};
    task->descriptor = nullptr;
    engine_complete_collective_request(engine, &request, &end, task->clock);
    if (engine->tracker != nullptr)
        tracker_record_background_contention(engine->tracker, task);
}

[[gnu::noinline]] void progress_context_run(Engine *engine, Task *task)
{
    ProgressContext *context = (ProgressContext *)task;
    while (task_is_runnable(task) &&
           (task->descriptor != nullptr || context->first_call != nullptr)) {
        if (task->descriptor == nullptr)
            begin_queued_collective(engine, context);
        if (!begin_collective_step(engine, task))
            finish_background_collective(engine, task);
    }
    task->is_blocked = true;
}

GPtrArray *list_busy_progress_contexts(const Engine *engine)
{
    GPtrArray *busy = g_ptr_array_new();
    for (guint id = 0; engine->progress_contexts && id < engine->schedule->groups->len; id++) {
        const Group *group = g_ptr_array_index(engine->schedule->groups, id);
        ProgressContext *contexts = engine->progress_contexts[id];
        for (guint32 rank = 0; contexts != nullptr && rank < group->size; rank++)
            if (contexts[rank].task.descriptor != nullptr)
                g_ptr_array_add(busy, &contexts[rank]);
    }
    return busy;
}

void free_progress_contexts(Engine *engine)
{
    for (guint id = 0; engine->progress_contexts && id < engine->schedule->groups->len; id++)
        g_free(engine->progress_contexts[id]);
    g_free(engine->progress_contexts);
    pool_clear(&engine->queued_collectives);
}
