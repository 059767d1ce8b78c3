/* A BlockId is the address of a block in memory, or its file offset plus ID_FLAG_IN_FILE. */
#include "base/containers/block_store.h"

#include "base/containers/pool.h"
#include "base/containers/spill_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static constexpr BlockId ID_FLAG_IN_FILE = 1;
static constexpr off_t FILE_GROWTH_BYTES = 256 * STORED_BLOCK_BYTES;

struct BlockStore {
    Pool memory_blocks;
    gsize memory_bytes, budget_bytes;
    int file;
    off_t used_file_bytes, file_size;
    BlockId free_list; /* of file blocks, each beginning with the id of the next; 0 ends it */
    int error_number;  /* errno of the first failure to extend the file, or 0 */
};

BlockStore *block_store_new(gsize budget_bytes)
{
    BlockStore *store = g_new(BlockStore, 1);
    *store = (BlockStore){
        .memory_blocks = {.size = STORED_BLOCK_BYTES}, .budget_bytes = budget_bytes, .file = -1};
    return store;
}

void block_store_free(BlockStore *store)
{
    if (store->file >= 0)
        close(store->file);
    pool_clear(&store->memory_blocks);
    g_free(store);
}

static gpointer get_address(BlockId id)
{
    return GSIZE_TO_POINTER(id);
}

static off_t get_offset(BlockId id)
{
    return (off_t)(id - ID_FLAG_IN_FILE);
}

/* The space is already allocated, so a failure is a device error. It is fatal, as it is for the
 * mapped file of a SpillArena. */
static void check_transfer(gssize transferred, gsize size)
{
    if (transferred != (gssize)size)
        g_error("cannot access the temporary file in TMPDIR: %s",
                g_strerror(transferred < 0 ? errno : EIO));
}

static bool extend_file(BlockStore *store)
{
    if (store->error_number != 0)
        return false;
    if (store->file < 0)
        store->file = spill_file_open();
    store->error_number =
        store->file < 0 ? errno : posix_fallocate(store->file, store->file_size, FILE_GROWTH_BYTES);
    if (store->error_number != 0)
        return false;
    store->file_size += FILE_GROWTH_BYTES;
    return true;
}

BlockId block_store_reserve(BlockStore *store)
{
    if (store->memory_bytes >= store->budget_bytes) {
        BlockId id = store->free_list;
        if (id != 0) {
            check_transfer(pread(store->file, &store->free_list, sizeof id, get_offset(id)),
                           sizeof id);
            return id;
        }
        if (store->used_file_bytes < store->file_size || extend_file(store)) {
            id = (BlockId)store->used_file_bytes + ID_FLAG_IN_FILE;
            store->used_file_bytes += (off_t)STORED_BLOCK_BYTES;
            return id;
        }
    }
    store->memory_bytes += STORED_BLOCK_BYTES;
    return GPOINTER_TO_SIZE(pool_alloc(&store->memory_blocks));
}

void block_store_write(BlockStore *store, BlockId id, const void *data)
{
    if (id & ID_FLAG_IN_FILE)
        check_transfer(pwrite(store->file, data, STORED_BLOCK_BYTES, get_offset(id)),
                       STORED_BLOCK_BYTES);
    else
        memcpy(get_address(id), data, STORED_BLOCK_BYTES);
}

void block_store_take(BlockStore *store, BlockId id, void *data)
{
    if (id & ID_FLAG_IN_FILE)
        check_transfer(pread(store->file, data, STORED_BLOCK_BYTES, get_offset(id)),
                       STORED_BLOCK_BYTES);
    else
        memcpy(data, get_address(id), STORED_BLOCK_BYTES);
    block_store_release(store, id);
}

void block_store_release(BlockStore *store, BlockId id)
{
    if (id & ID_FLAG_IN_FILE) {
        check_transfer(pwrite(store->file, &store->free_list, sizeof id, get_offset(id)),
                       sizeof id);
        store->free_list = id;
    } else {
        pool_release(&store->memory_blocks, get_address(id));
        store->memory_bytes -= STORED_BLOCK_BYTES;
    }
}

bool block_store_check_error(const BlockStore *store, GError **error)
{
    return spill_file_check_error(store->error_number, error);
}
