#include "base/containers/chunk_list.h"

#include "base/containers/aligned_memory.h"

/* Chunk sizes double, up to a size at which the open chunks of all tasks fit the budget. A size is
 * an odd number of cache lines; otherwise tasks in lockstep would map to the same few cache sets.
 */
/* Two chunks of each task fit the resident budget of a run with very many tasks. */
static constexpr guint32 MIN_CHUNK_BYTES = 3 * CACHE_LINE_SIZE;
static constexpr int MAX_CHUNK_BYTES = 32 << 10;
static constexpr int OPEN_CHUNKS_BUDGET_BYTES = 16 << 20;

ChunkAllocator chunk_allocator_make(SpillArena *arena, guint32 task_count)
{
    return (ChunkAllocator){
        arena, CLAMP(OPEN_CHUNKS_BUDGET_BYTES / task_count / CACHE_LINE_SIZE * CACHE_LINE_SIZE,
                     MIN_CHUNK_BYTES, MAX_CHUNK_BYTES) |
                   CACHE_LINE_SIZE};
}

static gpointer open_chunk(ChunkList *list, const ChunkAllocator *allocator, guint32 size)
{
    *list = (ChunkList){spill_arena_alloc(allocator->arena, size),
                        size - (guint32)sizeof(ChunkLink), size};
    return list->next;
}

gpointer chunk_list_init(ChunkList *list, const ChunkAllocator *allocator)
{
    return open_chunk(list, allocator, MIN_CHUNK_BYTES);
}

void chunk_list_grow(ChunkList *list, const ChunkAllocator *allocator)
{
    ChunkLink *link = (ChunkLink *)list->next;
    guint32 size = MIN(2 * list->chunk_size - CACHE_LINE_SIZE, allocator->max_chunk_size);
    *link = (ChunkLink){OPCODE_NEXT_CHUNK, size, open_chunk(list, allocator, size)};
}
