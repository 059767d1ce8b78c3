/* Memory for the arrays and records that a simulation touches at every event. Free it with
 * g_aligned_free(). */
#pragma once

#include <glib.h>
#include <string.h>
#include <sys/mman.h>

constexpr guint32 CACHE_LINE_SIZE = 64;
constexpr gsize HUGE_PAGE_SIZE = 2 << 20;

/* The size of the block that holds `size` bytes. From a quarter of a huge page on, one fault that
 * zeroes all of it takes less time than the faults on small pages. */
static inline gsize aligned_memory_round_size(gsize size)
{
    gsize unit = size < HUGE_PAGE_SIZE / 4 ? CACHE_LINE_SIZE : HUGE_PAGE_SIZE;
    return MAX((size + unit - 1) / unit, 1) * unit;
}

/* Returns an uninitialized array that starts at a cache line. */
static inline gpointer aligned_memory_alloc(gsize count, gsize element_size)
{
    gsize size = aligned_memory_round_size(count * element_size);
    gpointer block =
        g_aligned_alloc(1, size, size < HUGE_PAGE_SIZE ? CACHE_LINE_SIZE : HUGE_PAGE_SIZE);
    if (size >= HUGE_PAGE_SIZE)
        madvise(block, size, MADV_HUGEPAGE);
    return block;
}

static inline gpointer aligned_memory_alloc0(gsize count, gsize element_size)
{
    return memset(aligned_memory_alloc(count, element_size), 0, count * element_size);
}
