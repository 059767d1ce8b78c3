#include "sim/engine/wait_for_graph.h"

#include "base/units.h"
#include "sim/engine/collective_matching.h"
#include "sim/engine/collective_progress.h"

char *format_message_contents(const EngineMessage *message)
{
    return g_strdup_printf("%s %s with tag %" G_GINT64_FORMAT,
                           units_format_count(message->base.bytes).text,
                           message->base.bytes == 1 ? "byte" : "bytes", message->tag);
}

static void set_collective_edge(const Engine *engine, BlockedTask *blocked, const Site *site,
                                guint32 pending_task)
{
    const char *noun = collective_get_type(site->kind)->noun;
    blocked->waits_for = pending_task;
    blocked->reason = site == blocked->site
                          ? g_strdup_printf("waits for %s %u to join the %s",
                                            engine->run->task_noun, pending_task, noun)
                          : g_strdup_printf("waits for %s %u to join the %s at line %u",
                                            engine->run->task_noun, pending_task, noun, site->line);
}

static void set_message_edge(Engine *engine, BlockedTask *blocked, const EngineMessage *message)
{
    Side side = get_posted_side(message);
    const Site *site = engine_get_site(engine, message->site_ids[side]);
    const Task *task = &engine->tasks[blocked->task];
    blocked->waits_for = message->base.tasks[side == SIDE_SEND ? SIDE_RECEIVE : SIDE_SEND];
    if (message->tag < 0) {
        /* A peer that has entered the collective is itself waiting for another member. */
        const Group *group = task->descriptor->group;
        if (group != nullptr &&
            !collective_matcher_has_pending_entry(engine->matcher, task, blocked->waits_for))
            blocked->waits_for = collective_matcher_find_slowest_member(engine->matcher, group);
        set_collective_edge(engine, blocked, site, blocked->waits_for);
        return;
    }
    g_autofree char *contents = format_message_contents(message);
    g_autofree char *origin = site->line != blocked->site->line
                                  ? g_strdup_printf(" (posted at line %u)", site->line)
                                  : nullptr;
    blocked->reason =
        side == SIDE_RECEIVE
            ? g_strdup_printf("waits for %s from %s %u%s", contents, engine->run->task_noun,
                              blocked->waits_for, origin != nullptr ? origin : "")
            : g_strdup_printf("waits for %s %u to receive its %s%s", engine->run->task_noun,
                              blocked->waits_for, contents, origin != nullptr ? origin : "");
}

/* Returns a BlockedCollective for each collective that a task does not execute itself. */
static GArray *list_blocked_collectives(Engine *engine)
{
    GArray *collectives = g_array_new(false, false, sizeof(BlockedCollective));
    if (engine->model->list_blocked_collectives != nullptr)
        engine->model->list_blocked_collectives(engine->model, collectives);
    g_autoptr(GPtrArray) contexts = list_busy_progress_contexts(engine);
    for (guint i = 0; i < contexts->len; i++) {
        const Task *context = g_ptr_array_index(contexts, i);
        BlockedCollective collective = {
            {context->descriptor->site, context->id, REQUESTS_ASYNC, nullptr},
            collective_matcher_find_slowest_member(engine->matcher, context->descriptor->group),
        };
        g_array_append_val(collectives, collective);
    }
    return collectives;
}

static void set_collective_edges(Engine *engine, const guint32 *blocked_index)
{
    g_autoptr(GArray) collectives = list_blocked_collectives(engine);
    for (guint i = 0; i < collectives->len; i++) {
        const BlockedCollective *collective = &g_array_index(collectives, BlockedCollective, i);
        const CollectiveRequest *request = &collective->request;
        if (blocked_index[request->task] == NO_TASK)
            continue;
        BlockedTask *blocked =
            &g_array_index(engine->run->blocked_tasks, BlockedTask, blocked_index[request->task]);
        if (blocked->reason == nullptr &&
            request->request_set == engine->tasks[request->task].awaited_set)
            set_collective_edge(engine, blocked, request->site, collective->pending_task);
    }
}

/* Follows the edges from each blocked task, and stores the first cycle. */
static void find_cycle(Run *run, const guint32 *blocked_index)
{
    g_autofree guint32 *visit_marks = g_new0(guint32, run->blocked_tasks->len);
    const BlockedTask *blocked_tasks = (const BlockedTask *)run->blocked_tasks->data;
    for (guint32 start = 0; start < run->blocked_tasks->len && run->deadlock_cycle->len == 0;
         start++) {
        guint32 vertex = start;
        for (; vertex != NO_TASK && visit_marks[vertex] == 0;
             vertex = blocked_index[blocked_tasks[vertex].waits_for])
            visit_marks[vertex] = start + 1;
        for (; vertex != NO_TASK && visit_marks[vertex] == start + 1;
             vertex = blocked_index[blocked_tasks[vertex].waits_for]) {
            g_array_append_val(run->deadlock_cycle, vertex);
            visit_marks[vertex] = NO_TASK;
        }
    }
}

const EngineMessage **build_wait_for_graph(Engine *engine, const GPtrArray *unmatched)
{
    Run *run = engine->run;
    g_autofree guint32 *blocked_index = g_new(guint32, run->task_count);
    for (guint32 id = 0; id < run->task_count; id++) {
        const Task *task = &engine->tasks[id];
        blocked_index[id] = task->descriptor != nullptr ? run->blocked_tasks->len : NO_TASK;
        if (task->descriptor != nullptr) {
            BlockedTask blocked = {id, id, task->descriptor->site, task->posted, nullptr};
            g_array_append_val(run->blocked_tasks, blocked);
        }
    }
    BlockedTask *blocked_tasks = (BlockedTask *)run->blocked_tasks->data;

    const EngineMessage **awaited = g_new0(const EngineMessage *, run->task_count);
    for (guint i = 0; i < unmatched->len; i++) {
        const EngineMessage *message = g_ptr_array_index(unmatched, i);
        Side side = get_posted_side(message);
        guint32 id = message->base.tasks[side];
        if (blocked_index[id] != NO_TASK && awaited[id] == nullptr &&
            !message->base.is_background &&
            message->request_sets[side] == engine->tasks[id].awaited_set) {
            awaited[id] = message;
            set_message_edge(engine, &blocked_tasks[blocked_index[id]], message);
        }
    }
    set_collective_edges(engine, blocked_index);
    find_cycle(run, blocked_index);
    return awaited;
}
