/* The geometry and the drawing of one panel. Lengths are in pixels. */
#pragma once

#include "backends/io/sink.h"
#include "backends/visualization/chart/axis.h"

#define IDEAL_STROKE                                                                               \
    "stroke=\"#8a939e\" stroke-width=\"1.5\" stroke-dasharray=\"4 3\" fill=\"none\""

typedef struct {
    double left, top, right, bottom;
} Rectangle;

/* The position at which a point of the sweep is drawn. */
typedef struct {
    guint point_index;
    double x, y;
    bool is_marked; /* false for the rows of a LOGS curve other than the last */
} PointPosition;

typedef struct {
    Sink *sink;
    const ChartFigure *figure;
    const ChartPanel *panel;
    ChartAxis x, y;
    GArray *positions; /* PointPosition, appended to; may be null */
} Plot;

/* Draws the panel with its titles and axes inside `bounds`. */
void plot_draw_panel(Sink *sink, const ChartFigure *figure, const ChartPanel *panel,
                     Rectangle bounds, GArray *positions);
void plot_draw_curves(const Plot *plot);
void plot_draw_crossovers(const Plot *plot);

/* Whether any panel of `figure` has a symbol for `status`. */
bool figure_shows_failure(const ChartFigure *figure, SweepStatus status);
