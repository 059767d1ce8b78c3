/* A binary min-heap. See indexed_heap.h for one whose keys can change. */
#pragma once

#include <glib.h>

/* An item's index in an indexed heap, or 0 if it is not in that heap. */
typedef guint32 HeapIndex;

typedef struct {
    gint64 key;
    gpointer item; /* in an indexed heap, a pointer to the item's HeapIndex */
} HeapEntry;

/* A zeroed Heap is empty. */
typedef struct {
    HeapEntry *entries; /* from index 1 */
    guint32 count, capacity;
} Heap;

/* In the next three functions `is_indexed` is a constant, so each caller compiles to one case. */

[[gnu::always_inline]] static inline void heap_store_entry(HeapEntry *entries, gsize index,
                                                           HeapEntry entry, bool is_indexed)
{
    entries[index] = entry;
    if (is_indexed)
        *(HeapIndex *)entry.item = (HeapIndex)index;
}

/* Each moves the hole at `index` until `key` can fill it, and returns its new index. The hole never
 * passes an equal key. */

[[gnu::always_inline]] static inline gsize heap_sift_up(HeapEntry *entries, gsize index, gint64 key,
                                                        bool is_indexed)
{
    for (; index > 1 && key < entries[index / 2].key; index /= 2)
        heap_store_entry(entries, index, entries[index / 2], is_indexed);
    return index;
}

/* entries[count + 1] must be readable, and its key equal to `key`: it is the sentinel for a last
 * child without a sibling. */
[[gnu::always_inline]] static inline gsize heap_sift_down(HeapEntry *entries, gsize count,
                                                          gsize index, gint64 key, bool is_indexed)
{
    for (gsize child = 2 * index; child <= count; index = child, child *= 2) {
        child += entries[child + 1].key < entries[child].key;
        if (key <= entries[child].key)
            break;
        heap_store_entry(entries, index, entries[child], is_indexed);
    }
    return index;
}

/* Appends a hole and returns its index. */
static inline gsize heap_append_hole(Heap *heap)
{
    if (G_UNLIKELY(heap->count == heap->capacity)) {
        heap->capacity = 2 * heap->capacity + 1;
        heap->entries = g_renew(HeapEntry, heap->entries, (gsize)heap->capacity + 2);
    }
    return ++heap->count;
}

[[gnu::always_inline]] static inline void heap_push(Heap *heap, gint64 key, gpointer item)
{
    gsize hole = heap_append_hole(heap);
    heap->entries[heap_sift_up(heap->entries, hole, key, false)] = (HeapEntry){key, item};
}

/* The heap must not be empty. */
static inline gint64 heap_get_min_key(const Heap *heap)
{
    return heap->entries[1].key;
}

/* Removes and returns the item with the minimum key. The heap must not be empty. */
[[gnu::always_inline]] static inline gpointer heap_pop(Heap *heap)
{
    HeapEntry *entries = heap->entries;
    gpointer item = entries[1].item;
    HeapEntry last = entries[heap->count--]; /* stays in the array as the sentinel */
    entries[heap_sift_down(entries, heap->count, 1, last.key, false)] = last;
    return item;
}

/* Frees the array. */
static inline void heap_clear(Heap *heap)
{
    g_free(heap->entries);
}
