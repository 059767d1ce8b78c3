/* The construction of a chart's figures. */
#pragma once

#include "backends/visualization/chart/chart.h"

/* A figure without panels, with a series for each combination of the dimensions other than
 * `x_dimension` and the seed. `x_dimension` may be null. */
ChartFigure *figure_new(Chart *chart, const SweepDimension *x_dimension);
void figure_free(ChartFigure *figure);

/* Appends a panel with an empty curve for each series. Takes the titles of `x` and `y`. */
ChartPanel *figure_add_panel(ChartFigure *figure, ChartQuantity x, ChartQuantity y);

/* Returns a value of a point with SWEEP_STATUS_OK, or NaN if it has none. */
typedef double (*PointValueFunc)(const SweepPoint *point, gconstpointer data);

/* The mean and the range over the seeds of `point_index`. Leaves `x` 0. */
ChartPoint figure_summarize_seeds(const ChartFigure *figure, const Sweep *sweep, guint point_index,
                                  PointValueFunc get_value, gconstpointer data);
/* Appends a panel of `get_value` against `figure->x_dimension`. Takes the title of `y`. */
ChartPanel *figure_add_sweep_panel(ChartFigure *figure, const Sweep *sweep, ChartQuantity y,
                                   PointValueFunc get_value, gconstpointer data);
void curve_sort(GArray *curve);

/* SWEEP_UNIT_BYTES if the user's `description` of a number says so, else SWEEP_UNIT_NUMBER. */
SweepUnit infer_unit(const char *description);
/* Appends `sentence`, which it takes, unless the chart already has it. */
void chart_add_note(Chart *chart, char *sentence);

/* Appends speed-up and efficiency to a figure whose x dimension is the task count, and whose first
 * panel is the run time. Appends nothing if no task count can be the base. */
void figure_add_scaling_panels(ChartFigure *figure, Chart *chart);
/* Finds the crossovers of `panel`. If `is_run_time`, a note describes each. */
void panel_find_crossovers(ChartPanel *panel, const ChartFigure *figure, Chart *chart,
                           bool is_run_time);
/* Adds a note if a curve of the first panel hides another. */
void figure_note_hidden_curves(const ChartFigure *figure, Chart *chart);
/* Adds the LOGS columns with one value per point to `figure`, or to a new figure if it is full. */
void chart_add_logged_values(Chart *chart, ChartFigure *figure);
/* Returns a figure of the LOGS columns with several rows, or null if there is none. */
ChartFigure *chart_create_log_overlay(Chart *chart);
