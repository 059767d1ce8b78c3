/* What the chart of a sweep shows, without any geometry. All strings are valid UTF-8 without
 * control characters, and are not escaped. */
#pragma once

#include "backends/sweep/writer.h"
#include "base/units.h"

/* With more series, they are thin lines in graded colors, and the legend lists only some. */
constexpr guint CHART_MAX_STYLED_SERIES = 24;
constexpr guint CHART_MAX_PANELS = 3; /* of a figure */

/* The result of one point of the sweep, or of all its seeds. */
typedef struct {
    double x;
    double y, min_y, max_y; /* the mean and the range; NaN if `sample_count` is 0 */
    guint sample_count;
    guint point_index;   /* of the first seed */
    SweepStatus failure; /* of any seed; else SWEEP_STATUS_OK */
} ChartPoint;

/* One legend entry: a combination of the values of the dimensions that are not on the x axis. */
typedef struct {
    char *label;
    guint point_index; /* of its first point */
    guint color_index, dash_index;
} ChartSeries;

/* An intersection of two curves. */
typedef struct {
    guint lower_series, upper_series; /* after the intersection */
    ChartPoint before, after;         /* of `lower_series` */
    double other_before, other_after; /* the y values of `upper_series` */
    double x;                         /* by linear interpolation */
    FormattedValue label;             /* of `x` */
} Crossover;

typedef struct {
    char *title;
    SweepUnit unit;
    const SweepValue *categories; /* with SWEEP_UNIT_CATEGORY */
} ChartQuantity;

typedef enum {
    PANEL_LINES,
    PANEL_BARS,    /* one series over categories */
    PANEL_SCATTER, /* the x values are not a sequence */
} PanelKind;

typedef struct {
    PanelKind kind;
    ChartQuantity x, y;
    GPtrArray *curves;  /* for each series, a GArray of ChartPoint, sorted by x */
    GArray *ideal;      /* ChartPoint: a reference curve; may be empty */
    GArray *crossovers; /* Crossover, sorted by x */
    bool shows_failures;
    bool shows_mean; /* of each curve, as a horizontal line */
} ChartPanel;

/* A row of panels with one legend. */
typedef struct {
    char *legend_title;
    GArray *series;                       /* ChartSeries */
    GPtrArray *panels;                    /* ChartPanel */
    const SweepDimension *x_dimension;    /* null if the x values are a column of LOGS */
    const SweepDimension *seed_dimension; /* averaged over; or null */
} ChartFigure;

typedef struct {
    Sweep *sweep; /* from named_sweep_new() */
    char *title, *subtitle, *command;
    GPtrArray *figures; /* ChartFigure; at least one */
    GPtrArray *notes;   /* sentences */
} Chart;

Chart *chart_new(const SweepWriterContext *context);
void chart_free(Chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chart, chart_free)

static inline const ChartSeries *figure_get_series(const ChartFigure *figure, guint index)
{
    return &g_array_index(figure->series, ChartSeries, index);
}

static inline ChartPoint *curve_get_point(const GArray *curve, guint index)
{
    return &g_array_index(curve, ChartPoint, index);
}
