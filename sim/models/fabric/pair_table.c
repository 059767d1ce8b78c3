#include "sim/models/fabric/pair_table.h"

static constexpr guint MIN_BUCKET_BITS = 8;

static gsize get_bucket_count(const PairTable *table)
{
    return (gsize)1 << table->bucket_bits;
}

PairTable pair_table_make(void)
{
    return (PairTable){g_new0(TaskPair *, 1 << MIN_BUCKET_BITS), MIN_BUCKET_BITS, 0,
                       POOL_OF(TaskPair)};
}

void pair_table_clear(PairTable *table)
{
    g_free(table->buckets);
    pool_clear(&table->pairs);
}

/* Returns the slot that points to the pair, or the null slot that ends its chain. */
static TaskPair **find_slot(const PairTable *table, guint64 key)
{
    TaskPair **slot = &table->buckets[key * 0x9E3779B97F4A7C15 >> (64 - table->bucket_bits)];
    while (*slot && (*slot)->key != key)
        slot = &(*slot)->next_in_bucket;
    return slot;
}

[[gnu::noinline]] static void grow_table(PairTable *table)
{
    g_autofree TaskPair **old_buckets = table->buckets;
    gsize old_count = get_bucket_count(table);
    table->bucket_bits++;
    table->buckets = g_new0(TaskPair *, 2 * old_count);
    for (gsize i = 0; i < old_count; i++) {
        for (TaskPair *pair = old_buckets[i], *next = nullptr; pair; pair = next) {
            next = g_steal_pointer(&pair->next_in_bucket);
            *find_slot(table, pair->key) = pair;
        }
    }
}

TaskPair *pair_table_get(PairTable *table, const Message *message)
{
    guint64 key = (guint64)message->tasks[SIDE_RECEIVE] << 32 | message->tasks[SIDE_SEND];
    TaskPair **slot = find_slot(table, key);
    if (*slot)
        return *slot;
    TaskPair *pair = *slot = pool_alloc(&table->pairs);
    *pair = (TaskPair){.key = key};
    if (G_UNLIKELY(++table->count > get_bucket_count(table) / 2))
        grow_table(table);
    return pair;
}

void pair_table_release_if_idle(PairTable *table, TaskPair *pair)
{
    if (!message_queue_is_empty(&pair->transfers) || pair->held_count > 0)
        return;
    *find_slot(table, pair->key) = pair->next_in_bucket;
    table->count--;
    pool_release(&table->pairs, pair);
}
