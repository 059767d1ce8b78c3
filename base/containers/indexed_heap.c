#include "base/containers/indexed_heap.h"

void indexed_heap_fill_hole(Heap *heap, gsize index, HeapEntry entry)
{
    HeapEntry *entries = heap->entries;
    entries[heap->count + 1].key = entry.key; /* the sentinel of heap_sift_down() */
    gsize hole = heap_sift_up(entries, index, entry.key, true);
    if (hole == index)
        hole = heap_sift_down(entries, heap->count, index, entry.key, true);
    heap_store_entry(entries, hole, entry, true);
}

void indexed_heap_remove_all(Heap *heap)
{
    for (; heap->count > 0; heap->count--)
        *(HeapIndex *)heap->entries[heap->count].item = 0;
}
