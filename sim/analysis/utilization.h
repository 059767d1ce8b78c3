/* Time spent computing, in windows of a hundredth of the run. Times are integer nanoseconds. */
#pragma once

#include "sim/results/timeline.h"

constexpr int UTILIZATION_WINDOW_COUNT = 100;

typedef struct {
    guint64 window_width;
    guint64 end; /* of the run, which may truncate the last window */
    TimeSum compute_time[UTILIZATION_WINDOW_COUNT];
} Utilization;

/* The utilization, in thousandths of a percent, from `ns` until the next sample. */
typedef struct {
    guint64 ns;
    guint32 millipercent;
} UtilizationSample;

Utilization utilization_start(const Run *run);
/* Adds the compute time of a local operation. */
void utilization_add_operation(Utilization *utilization, const Op *op);
/* Samples the compute time relative to the capacity of `core_count` cores: at time 0, at each
 * change, and with a final value of 0. Returns the number of samples. */
guint utilization_get_samples(const Utilization *utilization, guint32 core_count,
                              UtilizationSample samples[UTILIZATION_WINDOW_COUNT + 1]);
