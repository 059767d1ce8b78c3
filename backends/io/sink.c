#include "backends/io/output_stream.h"
#include "base/containers/worker_thread.h"

#include <string.h>

/* Large enough to amortize a system call and a thread handoff, small enough to stay in cache. */
static constexpr gsize BUFFER_BYTES = 256 * 1024;
/* The functions of backends/io/format.h may overwrite this many bytes past the reserved ones. */
static constexpr int PADDING_BYTES = 32;

typedef struct {
    gsize length;
    bool failed; /* set by the worker thread, copied to Sink.failed */
    char data[BUFFER_BYTES + SINK_RESERVE_BYTES + PADDING_BYTES];
} SinkBuffer;

typedef struct {
    Sink sink;
    SinkBuffer *buffer; /* being filled */
    guint buffer_count;
    ByteCounter *byte_counter;
    bool threaded;
    /* Started by the first flush. While it has jobs, only it accesses `stream` and `error`. */
    WorkerThread *worker;
    OutputStream *stream;
    GError *error;
} SinkImpl;

static bool write_to_stream(SinkImpl *impl, const char *data, gsize length)
{
    return !impl->error && impl->stream->write(impl->stream, data, length, &impl->error);
}

static void write_buffer(gpointer job, gpointer data)
{
    SinkBuffer *buffer = job;
    buffer->failed = !write_to_stream(data, buffer->data, buffer->length);
}

static void start_buffer(SinkImpl *impl, SinkBuffer *buffer)
{
    impl->buffer = buffer;
    impl->sink = (Sink){buffer->data, buffer->data + BUFFER_BYTES, buffer->failed};
}

static void count_bytes(ByteCounter *byte_counter, gsize length)
{
    if (!byte_counter)
        return;
    byte_counter->byte_count += (gint64)length;
    if (byte_counter->progress.report)
        byte_counter->progress.report(byte_counter->progress.data, PROGRESS_PHASE_WRITING,
                                      byte_counter->byte_count, 0);
}

static SinkBuffer *end_buffer(SinkImpl *impl)
{
    impl->buffer->length = (gsize)(impl->sink.next - impl->buffer->data);
    count_bytes(impl->byte_counter, impl->buffer->length);
    return impl->buffer;
}

static SinkBuffer *allocate_buffer(SinkImpl *impl)
{
    SinkBuffer *buffer = g_new(SinkBuffer, 1);
    buffer->failed = false;
    impl->buffer_count++;
    return buffer;
}

Sink *sink_new(OutputStream *stream, bool threaded, ByteCounter *byte_counter)
{
    SinkImpl *impl = g_new(SinkImpl, 1);
    *impl = (SinkImpl){.stream = stream, .threaded = threaded, .byte_counter = byte_counter};
    start_buffer(impl, allocate_buffer(impl));
    return &impl->sink;
}

Sink *sink_new_failed(GError *error)
{
    Sink *sink = sink_new(null_stream_new(), false, nullptr);
    ((SinkImpl *)sink)->error = error;
    return sink;
}

void sink_flush(Sink *sink)
{
    SinkImpl *impl = (SinkImpl *)sink;
    if (!impl->threaded) {
        write_buffer(end_buffer(impl), impl);
        start_buffer(impl, impl->buffer);
        return;
    }
    if (!impl->worker)
        impl->worker = worker_thread_new(write_buffer, impl);
    worker_thread_submit(impl->worker, end_buffer(impl));
    start_buffer(impl, impl->buffer_count < WORKER_QUEUE_CAPACITY
                           ? allocate_buffer(impl)
                           : worker_thread_collect(impl->worker));
}

/* Stops the worker thread, and writes the current buffer on the caller's. */
static void drain_buffers(SinkImpl *impl)
{
    if (impl->worker) {
        for (SinkBuffer *buffer; (buffer = worker_thread_collect(impl->worker));)
            g_free(buffer);
        g_clear_pointer(&impl->worker, worker_thread_free);
        impl->buffer_count = 1;
    }
    write_buffer(end_buffer(impl), impl);
    start_buffer(impl, impl->buffer);
}

void sink_write_unbuffered(Sink *sink, const void *data, gsize length)
{
    SinkImpl *impl = (SinkImpl *)sink;
    if (impl->worker || sink->next > impl->buffer->data)
        drain_buffers(impl);
    count_bytes(impl->byte_counter, length);
    sink->failed = !write_to_stream(impl, data, length);
}

void sink_write(Sink *sink, const void *data, gsize length)
{
    const char *remaining = data;
    while (length > 0) {
        char *out = sink_reserve(sink);
        gsize chunk_length = MIN(length, (gsize)(sink->limit - out));
        memcpy(out, remaining, chunk_length);
        sink_commit(sink, out + chunk_length);
        remaining += chunk_length;
        length -= chunk_length;
    }
}

void sink_puts(Sink *sink, const char *text)
{
    sink_write(sink, text, strlen(text));
}

void sink_printf(Sink *sink, const char *format, ...)
{
    char *out = sink_reserve(sink);
    va_list arguments;
    va_start(arguments, format);
    int length = g_vsnprintf(out, SINK_RESERVE_BYTES, format, arguments);
    va_end(arguments);
    if (length >= 0 && length < SINK_RESERVE_BYTES) {
        sink_commit(sink, out + length);
        return;
    }
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    sink_puts(sink, text);
}

bool sink_close(Sink *sink, GError **error)
{
    g_autofree SinkImpl *impl = (SinkImpl *)sink;
    drain_buffers(impl);
    g_free(impl->buffer);
    if (output_stream_close_next(impl->stream, !impl->error, &impl->error))
        return true;
    g_propagate_error(error, impl->error);
    return false;
}
