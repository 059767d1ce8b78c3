#include "backends/traces/ranklog/block_statistics.h"

#include <stdlib.h>

GHashTable *block_statistics_cache_new(void)
{
    /* BlockStatistics, by OpDescriptor */
    return g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
}

static int compare_by_size(const void *first, const void *second)
{
    gint64 a = *(const gint64 *)first, b = *(const gint64 *)second;
    return (a > b) - (a < b);
}

static BlockStatistics summarize_blocks(const Op *op)
{
    const OpDescriptor *descriptor = op->descriptor;
    const Group *group = descriptor->group;
    g_autofree gint64 *sizes = g_new(gint64, group->size);
    for (guint32 i = 0; i < group->size; i++) {
        const gint64 *prefix_sum = descriptor->operands->block_sizes + i;
        sizes[i] = descriptor->kind == OP_ALLTOALL
                       ? collective_get_block_bytes(descriptor, op->task, group->members[i])
                       : prefix_sum[1] - prefix_sum[0];
    }
    qsort(sizes, group->size, sizeof *sizes, compare_by_size);
    gint64 lower = sizes[(group->size - 1) / 2], upper = sizes[group->size / 2];
    return (BlockStatistics){sizes[0], lower + (upper - lower) / 2, sizes[group->size - 1]};
}

BlockStatistics block_statistics_compute(GHashTable *cache, const Op *op)
{
    const BlockStatistics *cached = g_hash_table_lookup(cache, op->descriptor);
    if (cached)
        return *cached;
    BlockStatistics statistics = summarize_blocks(op);
    /* The statistics of an alltoall depend on the task. */
    if (op->descriptor->kind != OP_ALLTOALL)
        g_hash_table_insert(cache, (gpointer)op->descriptor,
                            g_memdup2(&statistics, sizeof statistics));
    return statistics;
}
