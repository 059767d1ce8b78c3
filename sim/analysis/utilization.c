#include "sim/analysis/utilization.h"

static constexpr int FULL_UTILIZATION = 100000;

Utilization utilization_start(const Run *run)
{
    guint64 end = time_to_ns(run->end);
    return (Utilization){.window_width =
                             (end + UTILIZATION_WINDOW_COUNT - 1) / UTILIZATION_WINDOW_COUNT,
                         .end = end};
}

void utilization_add_operation(Utilization *utilization, const Op *op)
{
    /* The operation may first wait for its CPU, so the compute interval ends at `completed`. */
    guint64 begin = time_to_ns(op->completed - op->compute_time);
    guint64 end = time_to_ns(op->completed);
    while (begin < end) {
        guint64 window = begin / utilization->window_width;
        guint64 window_end = MIN(end, (window + 1) * utilization->window_width);
        utilization->compute_time[window] += window_end - begin;
        begin = window_end;
    }
}

guint utilization_get_samples(const Utilization *utilization, guint32 core_count,
                              UtilizationSample samples[UTILIZATION_WINDOW_COUNT + 1])
{
    guint count = 0;
    const TimeSum *window_compute_time = utilization->compute_time;
    for (guint64 start = 0; start < utilization->end;
         start += utilization->window_width, window_compute_time++) {
        TimeSum capacity =
            (TimeSum)MIN(utilization->window_width, utilization->end - start) * core_count;
        guint32 millipercent =
            *window_compute_time > 0
                ? (guint32)((*window_compute_time * FULL_UTILIZATION + capacity / 2) / capacity)
                : 0;
        if (count == 0 || millipercent != samples[count - 1].millipercent)
            samples[count++] = (UtilizationSample){start, millipercent};
    }
    if (count == 0 || samples[count - 1].millipercent > 0)
        samples[count++] = (UtilizationSample){utilization->end, 0};
    return count;
}
