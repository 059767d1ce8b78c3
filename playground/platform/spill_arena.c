/* A SpillArena that never spills: WebAssembly cannot map a file at an address. */
#include "base/containers/spill_arena.h"

static constexpr gsize SEGMENT_BYTES = 1 << 20;

struct SpillArena {
    guint8 *next;
    gsize remaining_bytes, resident_bytes;
    GPtrArray *segments;
};

SpillArena *spill_arena_new(gsize)
{
    SpillArena *arena = g_new0(SpillArena, 1);
    arena->segments = g_ptr_array_new_with_free_func(g_free);
    return arena;
}

void spill_arena_free(SpillArena *arena)
{
    g_ptr_array_unref(arena->segments);
    g_free(arena);
}

gpointer spill_arena_alloc(SpillArena *arena, gsize size)
{
    size = (size + 7) & ~(gsize)7;
    if (size > arena->remaining_bytes) {
        arena->remaining_bytes = MAX(size, SEGMENT_BYTES);
        arena->resident_bytes += arena->remaining_bytes;
        arena->next = g_malloc0(arena->remaining_bytes);
        g_ptr_array_add(arena->segments, arena->next);
    }
    arena->next += size;
    arena->remaining_bytes -= size;
    return arena->next - size;
}

gsize spill_arena_get_resident_bytes(const SpillArena *arena)
{
    return arena->resident_bytes;
}

void spill_arena_seal(SpillArena *) {}

void spill_arena_release_pages(SpillArena *) {}

void spill_arena_record_access(SpillArena *, gsize) {}

bool spill_arena_check_error(const SpillArena *, GError **)
{
    return true;
}
