#include "backends/sweep/sweep.h"

#include <math.h>

const SweepDimension *sweep_find_dimension(const Sweep *sweep, SweepRole role)
{
    for (guint i = 0; i < sweep->dimension_count; i++)
        if (sweep->dimensions[i].role == role)
            return &sweep->dimensions[i];
    return nullptr;
}

const char *sweep_status_get_name(SweepStatus status)
{
    static const char *const names[] = {"skipped", "ok", "deadlock", "error"};
    return names[status];
}

char *sweep_format_point_label(const Sweep *sweep, guint point_index)
{
    GString *label = g_string_new(nullptr);
    for (guint i = 0; i < sweep->dimension_count; i++) {
        const SweepDimension *dimension = &sweep->dimensions[i];
        g_string_append_printf(label, "%s%s=%s", i > 0 ? " " : "", dimension->name,
                               sweep_get_value(dimension, point_index)->text);
    }
    return g_string_free(label, false);
}

SweepSpread sweep_compute_spread(const Sweep *sweep, const SweepDimension *dimension,
                                 guint point_index)
{
    guint first = point_index - sweep_get_value_index(dimension, point_index) * dimension->stride;
    SweepSpread spread = {};
    double squared_deviations = 0; /* by Welford's algorithm */
    for (guint i = 0; i < dimension->value_count; i++) {
        const SweepPoint *point = &sweep->points[first + i * dimension->stride];
        if (point->status != SWEEP_STATUS_OK)
            continue;
        spread.min = spread.count++ == 0 ? point->end : MIN(spread.min, point->end);
        spread.max = MAX(spread.max, point->end);
        double deviation = (double)point->end - spread.mean;
        spread.mean += deviation / spread.count;
        squared_deviations += deviation * ((double)point->end - spread.mean);
    }
    if (spread.count > 1)
        spread.standard_deviation = sqrt(squared_deviations / (spread.count - 1));
    return spread;
}
