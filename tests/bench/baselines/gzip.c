/* gzip-loop FILE THREADS: baseline for --compress=gzip. Each thread deflates one part of FILE at
 * ncsim's compression level, and discards the output. */
#define ZLIB_CONST
#include <glib.h>
#include <zlib.h>

static constexpr int WITH_GZIP_CHECKSUM = 16;

static gpointer deflate_part(gpointer part)
{
    z_stream *stream = part;
    Bytef compressed[256 * 1024];
    int status = deflateInit2(stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_CHECKSUM, 8,
                              Z_DEFAULT_STRATEGY);
    while (status == Z_OK) {
        stream->next_out = compressed;
        stream->avail_out = sizeof compressed;
        status = deflate(stream, Z_FINISH);
    }
    if (status != Z_STREAM_END)
        g_error("deflate returned %d", status);
    deflateEnd(stream);
    return nullptr;
}

int main(int argc, char **argv)
{
    g_autoptr(GMappedFile) file = argc == 3 ? g_mapped_file_new(argv[1], false, nullptr) : nullptr;
    guint64 thread_count;
    if (!file || !g_ascii_string_to_unsigned(argv[2], 10, 1, G_MAXUINT16, &thread_count, nullptr)) {
        g_printerr("usage: gzip-loop FILE THREADS\n");
        return 2;
    }
    const Bytef *data = (const Bytef *)g_mapped_file_get_contents(file);
    gsize length = g_mapped_file_get_length(file);
    g_autofree z_stream *parts = g_new0(z_stream, thread_count);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (guint i = 0; i < thread_count; i++) {
        gsize start = length * i / thread_count;
        parts[i].next_in = data + start;
        parts[i].avail_in = (uInt)(length * (i + 1) / thread_count - start);
        g_ptr_array_add(threads, g_thread_new("deflate", deflate_part, &parts[i]));
    }
    for (guint i = 0; i < thread_count; i++)
        g_thread_join(threads->pdata[i]);
    return 0;
}
