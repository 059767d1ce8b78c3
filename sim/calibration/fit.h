/* Fits the keys of --network=star to point-to-point measurements. */
#pragma once

#include "sim/calibration/benchmark_output.h"

typedef enum {
    FIT_BYTE_TIME,      /* 1 / bandwidth */
    FIT_LATENCY,        /* of each of a route's two links */
    FIT_OVERHEAD,       /* needs a bandwidth measurement */
    FIT_COPY_BYTE_TIME, /* 1 / copy-bandwidth */
    FIT_HANDSHAKE,
    FIT_PARAMETER_COUNT,
} FitParameter;

typedef struct {
    double values[FIT_PARAMETER_COUNT]; /* in ns, or ns per byte */
    gint64 eager_threshold;             /* 0 if the measurements show no change of protocol */
    bool has_kind[BENCHMARK_KIND_COUNT];
} NetworkFit;

/* Minimizes the mean relative error over an array of Measurement. Fails if they do not determine a
 * bandwidth. The result is rounded as network_fit_format() prints it. */
bool network_fit_compute(const GArray *measurements, NetworkFit *fit, GError **error);
/* The value that the benchmark would report on the fitted network. */
double network_fit_predict(const NetworkFit *fit, const Measurement *measurement);
/* Returns a new string: the value for --network. */
char *network_fit_format(const NetworkFit *fit);
