/* A chart as an SVG document. */
#pragma once

#include "backends/visualization/chart/plot.h"

/* Appends a PointPosition to `positions` for each drawn point, unless it is null. */
void chart_write_svg(const Chart *chart, Sink *sink, GArray *positions);
