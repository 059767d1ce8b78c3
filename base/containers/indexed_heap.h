/* Operations on a Heap whose items store their own index, so that an item's key can change and any
 * item can be removed. An item has one HeapIndex for each heap that can hold it. Do not mix these
 * with heap_push() and heap_pop(). */
#pragma once

#include "base/containers/heap.h"

/* The item at `index`, counted from 0. `field` is its HeapIndex. */
#define INDEXED_HEAP_GET(heap, index, Type, field)                                                 \
    ((Type *)((char *)(heap)->entries[(index) + 1].item - offsetof(Type, field)))
/* The item with the minimum key. The heap must not be empty. */
#define INDEXED_HEAP_PEEK(heap, Type, field) INDEXED_HEAP_GET(heap, 0, Type, field)

/* Stores `entry` in the hole at `index`, after moving the hole up or down. */
void indexed_heap_fill_hole(Heap *heap, gsize index, HeapEntry entry);
void indexed_heap_remove_all(Heap *heap);

/* The item must not be in the heap. */
static inline void indexed_heap_insert(Heap *heap, HeapIndex *item, gint64 key)
{
    gsize hole = heap_append_hole(heap);
    HeapEntry *entries = heap->entries;
    heap_store_entry(entries, heap_sift_up(entries, hole, key, true), (HeapEntry){key, item}, true);
}

/* Inserts the item, or changes its key. */
static inline void indexed_heap_set_key(Heap *heap, HeapIndex *item, gint64 key)
{
    if (*item == 0)
        indexed_heap_insert(heap, item, key);
    else
        indexed_heap_fill_hole(heap, *item, (HeapEntry){key, item});
}

/* The item must be in the heap. */
static inline void indexed_heap_remove(Heap *heap, HeapIndex *item)
{
    HeapIndex index = *item;
    *item = 0;
    HeapEntry last = heap->entries[heap->count--];
    if (last.item == item)
        return;
    if (last.key == heap->entries[index].key) /* the hole need not move */
        heap_store_entry(heap->entries, index, last, true);
    else
        indexed_heap_fill_hole(heap, index, last);
}

/* Non-negative doubles have the same order as their bit patterns. */
static inline gint64 double_to_heap_key(double value)
{
    union {
        double value;
        gint64 key;
    } bits = {value};
    return bits.key;
}
