/* Compression into one zstd frame. libzstd's output is identical for any ZSTD_c_nbWorkers >= 1. */
#include "backends/io/output_stream.h"
#include "base/error.h"

#include <zstd.h>

static constexpr int COMPRESSION_LEVEL = 1;

typedef struct {
    OutputStream base;
    OutputStream *next;
    ZSTD_CCtx *context;
    bool failed;  /* the library's state is then undefined */
    bool is_used; /* it has been written to, if only 0 bytes */
    char compressed[256 * 1024];
} ZstdStream;

static bool compress_input(ZstdStream *zstd, ZSTD_inBuffer input, ZSTD_EndDirective directive,
                           GError **error)
{
    while (!zstd->failed) {
        ZSTD_outBuffer out = {zstd->compressed, sizeof zstd->compressed, 0};
        gsize unflushed = ZSTD_compressStream2(zstd->context, &out, &input, directive);
        if (ZSTD_isError(unflushed))
            g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN, "cannot compress with zstd: %s",
                        ZSTD_getErrorName(unflushed));
        zstd->failed = ZSTD_isError(unflushed) ||
                       !zstd->next->write(zstd->next, zstd->compressed, out.pos, error);
        if (directive == ZSTD_e_end ? unflushed == 0 : input.pos == input.size)
            break;
    }
    return !zstd->failed;
}

static bool zstd_write(OutputStream *stream, const char *data, gsize length, GError **error)
{
    ((ZstdStream *)stream)->is_used = true;
    return compress_input((ZstdStream *)stream, (ZSTD_inBuffer){data, length, 0}, ZSTD_e_continue,
                          error);
}

static bool zstd_close(OutputStream *stream, GError **error)
{
    g_autofree ZstdStream *zstd = (ZstdStream *)stream;
    bool ok = !zstd->is_used || compress_input(zstd, (ZSTD_inBuffer){"", 0, 0}, ZSTD_e_end, error);
    ZSTD_freeCCtx(zstd->context);
    return output_stream_close_next(zstd->next, ok, error);
}

OutputStream *zstd_stream_new(OutputStream *next, guint thread_count)
{
    ZstdStream *zstd = g_new0(ZstdStream, 1);
    zstd->base = (OutputStream){zstd_write, zstd_close};
    zstd->next = next;
    zstd->context = ZSTD_createCCtx();
    if (!zstd->context)
        g_error("out of memory for zstd");
    ZSTD_CCtx_setParameter(zstd->context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(zstd->context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(zstd->context, ZSTD_c_nbWorkers, (int)thread_count);
    return &zstd->base;
}
