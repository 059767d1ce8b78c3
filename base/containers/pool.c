#include "base/containers/pool.h"

#include "base/containers/aligned_memory.h"

static constexpr gsize MIN_SLAB_ITEMS = 64;

[[gnu::noinline]] void pool_grow(Pool *pool)
{
    gsize size = MIN(MAX(pool->capacity, MIN_SLAB_ITEMS) * pool->size, HUGE_PAGE_SIZE);
    gsize item_count = aligned_memory_round_size(MAX(size, pool->size)) / pool->size;
    pool->capacity += item_count;
    pool->next_unused = aligned_memory_alloc(item_count, pool->size);
    pool->slab_end = pool->next_unused + item_count * pool->size;
    pool->slabs = g_slist_prepend(pool->slabs, pool->next_unused);
}

void pool_clear(Pool *pool)
{
    g_slist_free_full(pool->slabs, g_aligned_free);
    *pool = (Pool){.size = pool->size};
}
