/* The legend of a figure: its series, and the other symbols that it uses. */
#pragma once

#include "backends/visualization/chart/plot.h"

/* 0 if the figure needs no legend. */
double legend_measure_height(const ChartFigure *figure, double width);
/* Ignores `bounds.bottom`. */
void legend_draw(Sink *sink, const ChartFigure *figure, Rectangle bounds);
