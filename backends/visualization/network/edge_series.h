/* The state of a diagram's edges over time, and the colors of their load. */
#pragma once

#include "backends/visualization/network/diagram.h"
#include "backends/visualization/view_window.h"

/* One edge during one time bin. Each value is the maximum over the edge's links. */
typedef struct {
    double load;        /* the mean fraction of the bandwidth in use */
    double paused;      /* a fraction of the time */
    double queue_bytes; /* the peak */
} EdgeState;

typedef struct {
    Time begin, end;
    guint32 bin_count;
    EdgeState maximum;  /* of each value, over all states */
    EdgeState states[]; /* by edge, and then by bin */
} EdgeSeries;

/* Covers the time of `window`, or the whole run if that is null or not set. Needs RECORD_LINK_LOAD.
 * Free the result with g_free(). */
EdgeSeries *edge_series_new(const NetworkDiagram *diagram, const ViewWindow *window,
                            guint32 bin_count);
/* Returns a new array of each edge's bytes in the whole run, headers included. */
double *diagram_sum_edge_bytes(const NetworkDiagram *diagram);

/* The scale from 0 to its maximum is divided into this many equal classes. */
constexpr int LOAD_CLASS_COUNT = 5;

const char *load_class_get_color(int load_class, bool is_dark);
/* The maximum of a scale for loads up to `max_load`: 1, 2 or 5 times a power of ten, at most 1. */
double select_load_scale(double max_load);
