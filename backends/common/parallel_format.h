/* Formats consecutive parts of a file on several threads. Each thread takes a part, formats it and
 * writes it, so the text does not move between the caches of different cores. */
#pragma once

#include "backends/io/sink.h"

/* Taking and writing parts are serial, so more threads would only wait. */
constexpr guint PARALLEL_FORMAT_MAX_THREADS = 4;

typedef struct {
    const char *data;
    gsize length;
} FormattedText;

/* `worker` is the state of one thread. */
typedef struct {
    /* Moves the input of the next part to `worker`, or returns false if there is none. Calls are
     * serialized. */
    bool (*take_part)(gpointer worker);
    /* Calls are concurrent. The text must be valid until the next call with `worker`. */
    FormattedText (*format_part)(gpointer worker);
} PartFormatter;

/* Writes all parts to `sink` in the order in which they were taken, or stops when `sink` fails.
 * The first of the `worker_count` workers runs on the caller's thread. */
void parallel_format(Sink *sink, const PartFormatter *formatter, gpointer *workers,
                     guint worker_count);
