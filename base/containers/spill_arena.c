#include "base/containers/spill_arena.h"

#include "base/containers/aligned_memory.h"
#include "base/containers/spill_file.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* Without huge pages: zeroing one takes several times as long as a whole small run. */
static constexpr gsize FIRST_SEGMENT_BYTES = 256 << 10;
static constexpr gsize RELEASE_INTERVAL_BYTES = 64 << 20;

typedef struct {
    guint8 *base;
    gsize size;
} ArenaSegment;

struct SpillArena {
    guint8 *next;
    gsize remaining_bytes;
    GArray *segments; /* the first `spilled_count` are in the file */
    guint spilled_count;
    gsize budget_bytes, resident_bytes;
    _Atomic gsize accessed_bytes; /* bytes allocated or read since pages were last released */
    int file;
    off_t file_size;
    int error_number; /* errno of the first failed spill, or 0 */
};

SpillArena *spill_arena_new(gsize budget_bytes)
{
    SpillArena *arena = g_new0(SpillArena, 1);
    arena->segments = g_array_new(false, false, sizeof(ArenaSegment));
    arena->budget_bytes = budget_bytes;
    arena->file = -1;
    return arena;
}

void spill_arena_free(SpillArena *arena)
{
    for (guint i = 0; i < arena->segments->len; i++) {
        const ArenaSegment *segment = &g_array_index(arena->segments, ArenaSegment, i);
        munmap(segment->base, segment->size);
    }
    if (arena->file >= 0)
        close(arena->file);
    g_array_unref(arena->segments);
    g_free(arena);
}

/* Running out of memory is fatal, as it is in g_malloc(). */
static guint8 *map_memory(void *address, gsize size, int flags, int file, off_t offset)
{
    /* NOLINTNEXTLINE(clang-analyzer-unix.StdCLibraryFunctions): no segment is empty */
    void *base = mmap(address, size, PROT_READ | PROT_WRITE, flags, file, offset);
    if (base == MAP_FAILED)
        g_error("failed to allocate %" G_GSIZE_FORMAT " bytes", size);
    return base;
}

/* Aligned, so that the kernel can use huge pages: page faults on small pages would take a third of
 * a short run. */
static guint8 *map_anonymous(gsize size)
{
    guint8 *area = map_memory(nullptr, size + HUGE_PAGE_SIZE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    gsize padding = -(guintptr)area % HUGE_PAGE_SIZE;
    if (padding > 0)
        munmap(area, padding);
    munmap(area + padding + size, HUGE_PAGE_SIZE - padding);
    madvise(area + padding, size, MADV_HUGEPAGE);
    return area + padding;
}

/* Writing first, rather than through the mapping, turns a full disk into an error, not a signal. */
static bool spill_oldest_segment(SpillArena *arena)
{
    if (arena->file < 0)
        arena->file = spill_file_open();
    if (arena->file < 0)
        return false;
    const ArenaSegment *segment =
        &g_array_index(arena->segments, ArenaSegment, arena->spilled_count);
    for (gsize total_written = 0; total_written < segment->size;) {
        gssize written =
            write(arena->file, segment->base + total_written, segment->size - total_written);
        if (written < 0)
            return false;
        total_written += (gsize)written;
    }
    map_memory(segment->base, segment->size, MAP_SHARED | MAP_FIXED, arena->file, arena->file_size);
    arena->file_size += (off_t)segment->size;
    arena->resident_bytes -= segment->size;
    arena->spilled_count++;
    return true;
}

void spill_arena_release_pages(SpillArena *arena)
{
    arena->accessed_bytes = 0;
    for (guint i = 0; i < arena->spilled_count; i++) {
        const ArenaSegment *segment = &g_array_index(arena->segments, ArenaSegment, i);
        madvise(segment->base, segment->size, MADV_DONTNEED);
    }
}

void spill_arena_record_access(SpillArena *arena, gsize size)
{
    if (arena->spilled_count > 0 &&
        atomic_fetch_add(&arena->accessed_bytes, size) + size >= RELEASE_INTERVAL_BYTES)
        spill_arena_release_pages(arena);
}

static void spill_segments(SpillArena *arena, gsize max_resident_bytes)
{
    while (arena->resident_bytes > max_resident_bytes && arena->error_number == 0)
        if (!spill_oldest_segment(arena))
            arena->error_number = errno;
}

void spill_arena_seal(SpillArena *arena)
{
    if (arena->spilled_count > 0)
        spill_segments(arena, 0);
}

gsize spill_arena_get_resident_bytes(const SpillArena *arena)
{
    return arena->resident_bytes;
}

static void add_segment(SpillArena *arena, gsize min_size)
{
    spill_segments(arena, arena->budget_bytes);
    gsize size = (min_size + HUGE_PAGE_SIZE - 1) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE;
    bool is_small = arena->segments->len == 0 && min_size <= FIRST_SEGMENT_BYTES;
    if (is_small)
        size = FIRST_SEGMENT_BYTES;
    ArenaSegment segment = {is_small ? map_memory(nullptr, size, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                     : map_anonymous(size),
                            size};
    g_array_append_val(arena->segments, segment);
    arena->next = segment.base;
    arena->remaining_bytes = size;
    arena->resident_bytes += size;
    spill_arena_record_access(arena, size);
}

gpointer spill_arena_alloc(SpillArena *arena, gsize size)
{
    size = (size + 7) & ~(gsize)7;
    if (size > arena->remaining_bytes)
        add_segment(arena, size);
    arena->next += size;
    arena->remaining_bytes -= size;
    return arena->next - size;
}

bool spill_arena_check_error(const SpillArena *arena, GError **error)
{
    return spill_file_check_error(arena->error_number, error);
}
