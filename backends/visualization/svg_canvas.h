/* The layout and drawing primitives of the SVG diagram, which a chart shares. Styles are
 * attributes, as presentation programs may ignore style sheets. Lengths are in pixels. */
#pragma once

#include "backends/common/writer.h"
#include "backends/io/sink.h"
#include "backends/visualization/timeline_view.h"
#include "base/units.h"

#define TEXT_COLOR "#1f2933"
#define MUTED_COLOR "#59636e"
#define MUTED_FILL " fill=\"" MUTED_COLOR "\""

constexpr int CANVAS_WIDTH = 960;
constexpr int PLOT_TOP = 84;
constexpr int PLOT_RIGHT = CANVAS_WIDTH - 40;
constexpr int PLOT_HEIGHT = 384; /* the maximum, at which the canvas is 16:9 */
/* In a grid with more rows, a row is too thin to stack the shares, and blends their colors. */
constexpr int MAX_STACKED_ROWS = 16;

typedef struct {
    Sink *sink;
    const TimelineView *view;
    double left, bottom; /* of the plot */
    double row_height, bar_height;
    double stroke_legend_offset; /* from the legend's colors down to its strokes; 0 if in one row */
    double footnote_height;      /* of the list of collectives below the legend; 0 without one */
    guint arrow_count, connector_count, wait_count; /* strokes of each StrokeKind */
} SvgCanvas;

typedef enum {
    STROKE_GRIDLINE,
    STROKE_ARROW,     /* a message */
    STROKE_CONNECTOR, /* between the members of a collective */
    STROKE_WAIT,      /* an edge of the deadlock cycle */
} StrokeKind;

/* Formats a coordinate to one decimal, independently of the locale. */
FormattedValue format_px(double value);
double svg_canvas_get_x(const SvgCanvas *canvas, Time time);
double svg_canvas_get_y(const SvgCanvas *canvas, guint32 row); /* of the row's center */
/* Needs one task per row. The result is outside the plot if `task` is outside the window. */
double svg_canvas_get_task_y(const SvgCanvas *canvas, guint32 task);

/* Returns a new string: the pattern's name and its non-default parameters, which distinguish two
 * runs of it. */
char *svg_format_title(const WriterContext *context);
/* Writes the root element's start tag, and its text for screen readers. */
void svg_begin_document(Sink *sink, double height, const char *title, const char *summary,
                        const char *command);
/* `attributes` is empty, or starts with a space. */
void svg_draw_text(Sink *sink, double x, double y, const char *attributes, const char *text);
void svg_draw_rect(Sink *sink, double x, double y, double width, double height, const char *color);
/* Opens a group that sets the style of the lines in it. */
void svg_canvas_begin_strokes(const SvgCanvas *canvas, StrokeKind stroke);
void svg_draw_line(Sink *sink, double x0, double y0, double x1, double y1);
/* Draws the part of the line that is inside the plot. */
void svg_canvas_draw_clipped_line(const SvgCanvas *canvas, double x0, double y0, double x1,
                                  double y1);
void svg_canvas_end_group(const SvgCanvas *canvas);

/* The plot is drawn by the first if the view has bars, else by the second. */
void svg_canvas_draw_operations(const SvgCanvas *canvas);
void svg_canvas_draw_grid(const SvgCanvas *canvas);
