/* An append-only list of one task's records, in linked chunks of a SpillArena. Every record begins
 * with a 32-bit opcode. */
#pragma once

#include "base/containers/spill_arena.h"

/* With many tasks, the hardware prefetcher does not detect that each list is accessed sequentially.
 */
constexpr int CHUNK_PREFETCH_BYTES = 128;

constexpr guint32 OPCODE_NEXT_CHUNK = G_MAXUINT32;
constexpr guint32 OPCODE_END = OPCODE_NEXT_CHUNK - 1;

/* Ends a chunk. */
typedef struct {
    guint32 opcode;
    guint32 chunk_size;
    gpointer next_chunk;
} ChunkLink;

/* The write position. Space for a ChunkLink is reserved after `remaining_bytes`. */
typedef struct {
    guint8 *next;
    guint32 remaining_bytes, chunk_size;
} ChunkList;

/* Shared by the lists of all tasks. */
typedef struct {
    SpillArena *arena;
    guint32 max_chunk_size;
} ChunkAllocator;

ChunkAllocator chunk_allocator_make(SpillArena *arena, guint32 task_count);

/* Returns the address of the first record. */
gpointer chunk_list_init(ChunkList *list, const ChunkAllocator *allocator);
void chunk_list_grow(ChunkList *list, const ChunkAllocator *allocator);

/* Returns a zeroed record, whose `size` is a multiple of 8. */
static inline gpointer chunk_list_append(ChunkList *list, const ChunkAllocator *allocator,
                                         guint32 size)
{
    if (G_UNLIKELY(size > list->remaining_bytes))
        chunk_list_grow(list, allocator);
    __builtin_prefetch(list->next + CHUNK_PREFETCH_BYTES, 1);
    list->next += size;
    list->remaining_bytes -= size;
    return list->next - size;
}

static inline void chunk_list_terminate(ChunkList *list)
{
    *(guint32 *)list->next = OPCODE_END;
}

static inline guint32 chunk_get_opcode(gconstpointer record)
{
    return *(const guint32 *)record;
}

/* `record` is a ChunkLink. Returns the first record of the next chunk. */
static inline gpointer chunk_follow_link(gconstpointer record, SpillArena *arena)
{
    const ChunkLink *link = record;
    spill_arena_record_access(arena, link->chunk_size);
    return link->next_chunk;
}

/* Returns the record at `position`, following a link, or null at the end or if `position` is null.
 */
static inline gconstpointer chunk_find_record(gconstpointer position, SpillArena *arena)
{
    if (position != nullptr && chunk_get_opcode(position) == OPCODE_NEXT_CHUNK)
        position = chunk_follow_link(position, arena);
    return position != nullptr && chunk_get_opcode(position) != OPCODE_END ? position : nullptr;
}
