/* Unbuffered byte output: a file, or a filter in front of another stream, which it owns. Calls are
 * serialized, but may come from different threads. */
#pragma once

#include "backends/io/sink.h"
#include "base/progress.h"

typedef struct OutputStream OutputStream;
struct OutputStream {
    bool (*write)(OutputStream *stream, const char *data, gsize length, GError **error);
    /* Flushes and frees the stream, even on failure. */
    bool (*close)(OutputStream *stream, GError **error);
};

/* Counts the bytes written to sinks. Updates are serialized. */
typedef struct {
    gint64 byte_count;
    Progress progress; /* optional */
} ByteCounter;

/* The phase that a ByteCounter reports; its progress is in bytes. */
#define PROGRESS_PHASE_WRITING "writing"

/* Takes ownership of `stream`. With `threaded`, a worker thread writes full buffers while the
 * caller fills the next one. `byte_counter` may be null. */
Sink *sink_new(OutputStream *stream, bool threaded, ByteCounter *byte_counter);

/* Takes ownership of `error`, which sink_close() reports. The sink discards all data. */
Sink *sink_new_failed(GError *error);

/* The first write, even of 0 bytes, creates the file. Error messages use `display_name`. */
OutputStream *file_stream_new(const char *path, const char *display_name);
/* Closing the stream leaves `descriptor` open. */
OutputStream *descriptor_stream_new(int descriptor, const char *display_name);
OutputStream *null_stream_new(void);
/* Appends to the borrowed `text`. */
OutputStream *memory_stream_new(GString *text);

/* Defined only in a build with their library. The output does not depend on `thread_count`.
 * Neither writes to `next` unless it is written to, so a filter can remove a file. */
OutputStream *gzip_stream_new(OutputStream *next, guint thread_count);
OutputStream *zstd_stream_new(OutputStream *next, guint thread_count);

/* Closes `next`. If `ok` is false, `error` is already set and is kept. Returns whether `ok` is true
 * and the close succeeded. */
bool output_stream_close_next(OutputStream *next, bool ok, GError **error);

/* Sets "cannot ACTION NAME: " and the text of errno. Always returns false. */
bool set_io_error(GError **error, const char *action, const char *name);
