/* The scale and the ticks of a panel's axis. */
#pragma once

#include "backends/visualization/chart/chart.h"

constexpr int TICK_FONT_SIZE = 15;

typedef struct {
    double value;
    char *label;
} AxisTick;

typedef struct {
    bool is_logarithmic;
    double min, max;       /* of the scale: logarithms if `is_logarithmic` */
    double zero;           /* the position of 0 on a logarithmic scale */
    double start, end;     /* the pixel coordinates of `min` and `max` */
    GArray *ticks;         /* AxisTick */
    guint label_row_count; /* the maximum; a newline separates the rows of a label */
    bool has_slanted_labels;
} ChartAxis;

ChartAxis axis_make_x(const ChartPanel *panel, double left, double right);
ChartAxis axis_make_y(const ChartPanel *panel, double bottom, double top);
void axis_clear(ChartAxis *axis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ChartAxis, axis_clear)

double axis_get_pixel(const ChartAxis *axis, double value);
double axis_measure_widest_label(const ChartAxis *axis);

static inline const AxisTick *axis_get_tick(const ChartAxis *axis, guint index)
{
    return &g_array_index(axis->ticks, AxisTick, index);
}
