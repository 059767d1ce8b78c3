#include "sim/engine/match_table.h"

#include "base/containers/aligned_memory.h"

void match_table_init(MatchTable *match_table, guint32 task_count)
{
    gsize size = (gsize)4 << g_bit_storage(MAX(task_count - 1, 255));
    *match_table = (MatchTable){aligned_memory_alloc0(size, sizeof(EngineMessage *)), size - 1, 0};
}

void match_table_clear(MatchTable *match_table)
{
    g_aligned_free(match_table->buckets);
}

[[gnu::noinline]] void match_table_grow(MatchTable *match_table)
{
    MatchTable old = *match_table;
    match_table->mask = 2 * old.mask + 1;
    match_table->buckets = aligned_memory_alloc0(match_table->mask + 1, sizeof(EngineMessage *));
    for (gsize i = 0; i <= old.mask; i++) {
        for (EngineMessage *newest = old.buckets[i], *next = nullptr; newest != nullptr;
             newest = next) {
            MatchKey key = get_match_key(newest);
            next = g_steal_pointer(&newest->next_queue);
            *match_table_find(match_table, &key) = newest;
        }
    }
    match_table_clear(&old);
}

GPtrArray *match_table_list_messages(const MatchTable *match_table)
{
    GPtrArray *messages = g_ptr_array_new();
    for (gsize i = 0; i <= match_table->mask && match_table->count > 0; i++) {
        for (EngineMessage *newest = match_table->buckets[i]; newest != nullptr;
             newest = newest->next_queue) {
            EngineMessage *message = newest;
            do {
                message = message->next;
                g_ptr_array_add(messages, message);
            } while (message != newest);
        }
    }
    return messages;
}
