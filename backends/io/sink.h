/* A buffered output file. Writes return no status: sink_close() reports the first error. */
#pragma once

#include <glib.h>

/* The number of bytes that sink_reserve() guarantees. */
constexpr int SINK_RESERVE_BYTES = 1024;

/* The public prefix of SinkImpl. */
typedef struct {
    char *next, *limit; /* SINK_RESERVE_BYTES more bytes lie beyond `limit` */
    bool failed;        /* a write has failed, so a long loop may stop early */
} Sink;

/* Writes the full buffer to the stream and starts an empty one. */
void sink_flush(Sink *sink);

/* Returns a pointer to SINK_RESERVE_BYTES writable bytes. Fill them with the functions of
 * backends/io/format.h, then call sink_commit(). */
static inline char *sink_reserve(Sink *sink)
{
    if (G_UNLIKELY(sink->next >= sink->limit))
        sink_flush(sink);
    return sink->next;
}

static inline void sink_commit(Sink *sink, char *end)
{
    sink->next = end;
}

/* For large blocks: passes `data` to the stream without a copy, on the caller's thread. */
void sink_write_unbuffered(Sink *sink, const void *data, gsize length);

/* For data of any length, outside hot paths. */
void sink_write(Sink *sink, const void *data, gsize length);
void sink_puts(Sink *sink, const char *text);
void sink_printf(Sink *sink, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Flushes and closes the file and frees the sink, even on failure. `error` may be null. */
bool sink_close(Sink *sink, GError **error);
