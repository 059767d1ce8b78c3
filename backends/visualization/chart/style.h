/* The colors, dashes and markers that distinguish series. */
#pragma once

#include "backends/io/sink.h"
#include "backends/visualization/chart/chart.h"

constexpr guint COLOR_COUNT = 7;
constexpr guint DASH_COUNT = 4;

typedef struct {
    char color[sizeof "#rrggbb"];
    const char *dashes; /* the value of stroke-dasharray */
    const char *marker; /* path data relative to the center; null for a thin line */
    bool is_hollow;     /* the marker */
} SeriesStyle;

SeriesStyle figure_get_style(const ChartFigure *figure, guint series_index);
/* Opens a group that sets the style of its paths. */
void style_begin_group(const SeriesStyle *style, Sink *sink);
/* Draws the marker at (x, y), inside such a group. `title` may be null. */
void style_draw_marker(const SeriesStyle *style, Sink *sink, double x, double y, const char *title);
/* Draws the symbol of a failed point, in the stroke color of the enclosing group. */
void draw_failure_symbol(Sink *sink, SweepStatus status, double x, double y);
