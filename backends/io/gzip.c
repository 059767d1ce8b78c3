/* Parallel compression into one gzip member. Fixed-size blocks are deflated independently and end
 * on a byte boundary, so their concatenation does not depend on the thread count. */
#include "backends/io/output_stream.h"
#include "base/containers/worker_thread.h"

#include <string.h>
#include <zlib.h>

static constexpr gsize BLOCK_BYTES = 512 * 1024;
/* Above deflate's worst case, for any version of zlib. */
static constexpr gsize MAX_COMPRESSED_BYTES = BLOCK_BYTES + BLOCK_BYTES / 4;
/* Double buffering: a worker always has its next block queued. */
static constexpr int BLOCKS_PER_WORKER = 2;

typedef struct {
    gsize length, compressed_length;
    bool is_last;
    uLong crc;
    Bytef data[BLOCK_BYTES];
    Bytef compressed[MAX_COMPRESSED_BYTES];
} GzipBlock;

typedef struct {
    OutputStream base;
    OutputStream *next;
    GzipBlock *block;       /* being filled */
    WorkerThread **workers; /* assigned blocks round-robin; started lazily */
    guint thread_count;
    guint64 submitted_count, written_count; /* blocks */
    uLong crc;
    guint32 length; /* uncompressed, modulo 2^32: the trailer's ISIZE */
    bool is_used;   /* it has been written to, if only 0 bytes */
} GzipStream;

static void deflate_block(gpointer job, gpointer)
{
    GzipBlock *block = job;
    z_stream stream = {.next_in = block->data,
                       .avail_in = (uInt)block->length,
                       .next_out = block->compressed,
                       .avail_out = MAX_COMPRESSED_BYTES};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory for gzip");
    deflate(&stream, block->is_last ? Z_FINISH : Z_SYNC_FLUSH);
    block->compressed_length = stream.total_out;
    deflateEnd(&stream);
    block->crc = crc32(0, block->data, (uInt)block->length);
}

static GzipBlock *reset_block(GzipBlock *reusable)
{
    GzipBlock *block = reusable ? reusable : g_new(GzipBlock, 1);
    block->length = 0;
    block->is_last = false;
    return block;
}

/* Waits for the oldest submitted block; returns null if none is pending. */
static GzipBlock *collect_block(GzipStream *gzip)
{
    if (gzip->written_count == gzip->submitted_count)
        return nullptr;
    return worker_thread_collect(gzip->workers[gzip->written_count++ % gzip->thread_count]);
}

static void submit_block(GzipStream *gzip)
{
    WorkerThread **worker = &gzip->workers[gzip->submitted_count++ % gzip->thread_count];
    if (!*worker)
        *worker = worker_thread_new(deflate_block, nullptr);
    worker_thread_submit(*worker, gzip->block);
}

static bool write_block(GzipStream *gzip, const GzipBlock *block, GError **error)
{
    /* RFC 1952: deflate, no name, no date, fastest method, Unix. */
    static const char header[] = {0x1F, (char)0x8B, 8, 0, 0, 0, 0, 0, 4, 3};
    if (gzip->written_count == 1 && !gzip->next->write(gzip->next, header, sizeof header, error))
        return false;
    gzip->crc = crc32_combine(gzip->crc, block->crc, (z_off_t)block->length);
    gzip->length += (guint32)block->length;
    return gzip->next->write(gzip->next, (const char *)block->compressed, block->compressed_length,
                             error);
}

static bool flush_full_block(GzipStream *gzip, GError **error)
{
    submit_block(gzip);
    bool all_busy = gzip->submitted_count - gzip->written_count ==
                    (guint64)gzip->thread_count * BLOCKS_PER_WORKER;
    GzipBlock *oldest = all_busy ? collect_block(gzip) : nullptr;
    bool ok = !oldest || write_block(gzip, oldest, error);
    gzip->block = reset_block(oldest);
    return ok;
}

static bool gzip_write(OutputStream *stream, const char *data, gsize length, GError **error)
{
    GzipStream *gzip = (GzipStream *)stream;
    gzip->is_used = true;
    while (length > 0) {
        if (gzip->block->length == BLOCK_BYTES && !flush_full_block(gzip, error))
            return false;
        gsize chunk_length = MIN(length, BLOCK_BYTES - gzip->block->length);
        memcpy(gzip->block->data + gzip->block->length, data, chunk_length);
        gzip->block->length += chunk_length;
        data += chunk_length;
        length -= chunk_length;
    }
    return true;
}

static bool gzip_close(OutputStream *stream, GError **error)
{
    g_autofree GzipStream *gzip = (GzipStream *)stream;
    gzip->block->is_last = true;
    if (gzip->is_used)
        submit_block(gzip);
    else
        g_free(gzip->block);
    bool ok = true;
    for (GzipBlock *block; (block = collect_block(gzip)); g_free(block))
        ok = ok && write_block(gzip, block, error);
    for (guint i = 0; i < gzip->thread_count; i++)
        g_clear_pointer(&gzip->workers[i], worker_thread_free);
    g_free((gpointer)gzip->workers);

    const guint32 trailer[] = {GUINT32_TO_LE((guint32)gzip->crc), GUINT32_TO_LE(gzip->length)};
    if (ok && gzip->is_used)
        ok = gzip->next->write(gzip->next, (const char *)trailer, sizeof trailer, error);
    return output_stream_close_next(gzip->next, ok, error);
}

OutputStream *gzip_stream_new(OutputStream *next, guint thread_count)
{
    GzipStream *gzip = g_new(GzipStream, 1);
    *gzip = (GzipStream){.base = {gzip_write, gzip_close},
                         .next = next,
                         .block = reset_block(nullptr),
                         .workers = g_new0(WorkerThread *, thread_count),
                         .thread_count = thread_count};
    return &gzip->base;
}
