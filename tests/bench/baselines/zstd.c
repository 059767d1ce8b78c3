/* zstd-loop FILE THREADS: baseline for --compress=zstd. Compresses FILE with ncsim's settings, and
 * discards the output. */
#include <glib.h>
#include <zstd.h>

int main(int argc, char **argv)
{
    g_autoptr(GMappedFile) file = argc == 3 ? g_mapped_file_new(argv[1], false, nullptr) : nullptr;
    guint64 thread_count;
    if (!file || !g_ascii_string_to_unsigned(argv[2], 10, 1, G_MAXUINT16, &thread_count, nullptr)) {
        g_printerr("usage: zstd-loop FILE THREADS\n");
        return 2;
    }
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_nbWorkers, (int)thread_count);

    ZSTD_inBuffer input = {g_mapped_file_get_contents(file), g_mapped_file_get_length(file), 0};
    char compressed[256 * 1024];
    for (gsize unflushed_bytes = 1; unflushed_bytes > 0;) {
        ZSTD_outBuffer output = {compressed, sizeof compressed, 0};
        unflushed_bytes = ZSTD_compressStream2(context, &output, &input, ZSTD_e_end);
        if (ZSTD_isError(unflushed_bytes))
            g_error("%s", ZSTD_getErrorName(unflushed_bytes));
    }
    ZSTD_freeCCtx(context);
    return 0;
}
