/* Fixed-size blocks that are written once and read once. Beyond a budget they are in a temporary
 * file. Unlike that of a SpillArena it is not mapped, so the address space is bounded too, and a
 * block's space is reused once it has been read. */
#pragma once

#include <glib.h>

constexpr gsize STORED_BLOCK_BYTES = 2048;

typedef struct BlockStore BlockStore;
/* Never 0. */
typedef guint64 BlockId;

BlockStore *block_store_new(gsize budget_bytes);
void block_store_free(BlockStore *store);

BlockId block_store_reserve(BlockStore *store);
void block_store_write(BlockStore *store, BlockId id, const void *data);
/* Reads the block into `data`, and releases it. */
void block_store_take(BlockStore *store, BlockId id, void *data);
void block_store_release(BlockStore *store, BlockId id);

/* Fails if the temporary file could not be extended. Reservation still succeeds, in memory. */
bool block_store_check_error(const BlockStore *store, GError **error);
