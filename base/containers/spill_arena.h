/* A bump allocator for data that grows with the length of a run: schedules, the timeline and the
 * critical path.
 *
 * Beyond `budget_bytes`, the oldest segments move to a temporary file that is mapped at the same
 * address, so pointers stay valid and the resident size is bounded. Allocations are freed only with
 * the arena. */
#pragma once

#include <glib.h>

/* The maximum number of bytes that one page fault on the file makes resident. */
constexpr gsize SPILL_ARENA_READ_AROUND = 2 << 20;

typedef struct SpillArena SpillArena;

SpillArena *spill_arena_new(gsize budget_bytes);
void spill_arena_free(SpillArena *arena);

/* Ends allocation. An arena that has begun to spill moves all its data to the file. */
void spill_arena_seal(SpillArena *arena);
/* The bytes that have not been spilled. */
gsize spill_arena_get_resident_bytes(const SpillArena *arena);

/* Zeroed, and aligned to 8 bytes. */
gpointer spill_arena_alloc(SpillArena *arena, gsize size);
/* Drops the resident pages of the file. After the last allocation, this function and the next are
 * thread-safe. */
void spill_arena_release_pages(SpillArena *arena);
/* Counts about `size` bytes as read, and releases the pages at intervals. */
void spill_arena_record_access(SpillArena *arena, gsize size);
/* Fails if the temporary file could not be written. Allocation still succeeds, in memory. */
bool spill_arena_check_error(const SpillArena *arena, GError **error);
