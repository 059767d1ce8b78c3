#include "sim/engine/collective_traffic.h"

#include "sim/results/collective_messages.h"

void collective_traffic_init(Engine *engine)
{
    Run *run = engine->run;
    if (run->settings.record_flags & RECORD_COLLECTIVE_MESSAGES) {
        run->first_collective_messages = g_new0(gconstpointer, run->task_count);
        engine->collective_messages = g_new0(ChunkList, run->task_count);
    }
}

void collective_traffic_finish(Engine *engine)
{
    for (guint32 task = 0; engine->collective_messages && task < engine->run->task_count; task++)
        if (engine->collective_messages[task].next != nullptr)
            chunk_list_terminate(&engine->collective_messages[task]);
    g_free(engine->collective_messages);
}

void collective_traffic_add(Engine *engine, const EngineMessage *message)
{
    Run *run = engine->run;
    const Message *base = &message->base;
    run->collective_message_count++;
    run->collective_bytes = saturating_add(run->collective_bytes, base->bytes);
    if (G_LIKELY(engine->collective_messages == nullptr))
        return;
    guint32 sender = base->tasks[SIDE_SEND];
    ChunkList *list = &engine->collective_messages[sender];
    if (list->next == nullptr)
        run->first_collective_messages[sender] = chunk_list_init(list, &engine->allocator);
    CollectiveMessage *record = chunk_list_append(list, &engine->allocator, sizeof *record);
    *record = (CollectiveMessage){message->site_ids[SIDE_SEND], base->tasks[SIDE_RECEIVE],
                                  base->bytes, base->departed, base->arrived};
}
