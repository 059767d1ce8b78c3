#include "base/containers/indexed_heap.h"
#include "tests/unit/unit.h"

static constexpr int ITEM_COUNT = 40;

typedef struct {
    gint64 key;
    HeapIndex index;
    bool is_inserted;
} TestItem;

static void check_minimum(const Heap *heap, const TestItem *items)
{
    gint64 min_key = G_MAXINT64;
    guint32 count = 0;
    for (const TestItem *item = items; item < items + ITEM_COUNT; item++) {
        CHECK_INT(item->index > 0, item->is_inserted);
        count += item->is_inserted;
        min_key = item->is_inserted ? MIN(min_key, item->key) : min_key;
    }
    if (CHECK_INT(heap->count, count) && count > 0) {
        CHECK_INT(heap_get_min_key(heap), min_key);
        CHECK_INT(INDEXED_HEAP_PEEK(heap, TestItem, index)->key, min_key);
    }
}

TEST(peek_returns_minimum_after_key_changes_and_removals)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    TestItem items[ITEM_COUNT] = {};
    Heap heap = {};
    for (int i = 0; i < 5000; i++) {
        TestItem *item = &items[g_rand_int_range(rng, 0, ITEM_COUNT)];
        item->key = g_rand_int_range(rng, 0, 30);
        item->is_inserted = g_rand_int_range(rng, 0, 3) > 0;
        if (item->is_inserted)
            indexed_heap_set_key(&heap, &item->index, item->key);
        else if (heap.count > 0 && item->index != 0)
            indexed_heap_remove(&heap, &item->index);
        check_minimum(&heap, items);
    }
    heap_clear(&heap);
}
