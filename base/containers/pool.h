/* A free-list allocator for fixed-size records that are allocated and released for every message.
 * pool_clear() frees them all. */
#pragma once

#include <glib.h>

typedef struct [[gnu::may_alias]] PoolLink {
    struct PoolLink *next;
} PoolLink;

typedef struct {
    PoolLink *free_list;
    guint8 *next_unused, *slab_end;
    gsize size;
    gsize capacity; /* the records in all slabs */
    GSList *slabs;
} Pool;

#define POOL_OF(Type) ((Pool){.size = sizeof(Type)})

void pool_grow(Pool *pool);
void pool_clear(Pool *pool);

/* The record is not zeroed. */
static inline gpointer pool_alloc(Pool *pool)
{
    PoolLink *item = pool->free_list;
    if (item != nullptr) {
        pool->free_list = item->next;
        __builtin_prefetch(pool->free_list, 1); /* a long free list is in no useful order */
        return item;
    }
    if (G_UNLIKELY(pool->next_unused == pool->slab_end))
        pool_grow(pool);
    pool->next_unused += pool->size;
    return pool->next_unused - pool->size;
}

/* Releases a linked list of records, each of which begins with a pointer to the next. */
static inline void pool_release_list(Pool *pool, gpointer first, gpointer last)
{
    ((PoolLink *)last)->next = pool->free_list;
    pool->free_list = first;
}

static inline void pool_release(Pool *pool, gpointer item)
{
    pool_release_list(pool, item, item);
}
