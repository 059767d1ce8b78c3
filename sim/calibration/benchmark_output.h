/* Reads the output of osu_latency, osu_bw and IMB PingPong. */
#pragma once

#include "base/source.h"

constexpr int MAX_MEASUREMENT_COUNT = 4096; /* in all files together */

typedef enum {
    BENCHMARK_LATENCY,   /* half the round trip of a ping-pong, in microseconds */
    BENCHMARK_BANDWIDTH, /* of a window of asynchronous sends, in MB/s */
    BENCHMARK_KIND_COUNT,
} BenchmarkKind;

typedef struct {
    BenchmarkKind kind;
    guint file_index;
    gint64 bytes;
    double value; /* positive, in the unit of `kind` */
} Measurement;

/* Appends a Measurement for each row of each supported table, and ignores all other text. A file
 * without such a row is an error. */
bool benchmark_output_parse(const Source *source, guint file_index, GArray *measurements,
                            GError **error);
