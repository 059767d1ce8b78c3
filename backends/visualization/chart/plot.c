#include "backends/visualization/chart/plot.h"

#include "backends/visualization/chart/labels.h"
#include "backends/visualization/svg_canvas.h"

#include <math.h>

static constexpr int TITLE_FONT_SIZE = 16;
static constexpr double BOLD_WIDTH_FACTOR = 1.13;
static constexpr double TITLE_HEIGHT = 35;
static constexpr double FAILURE_ROW_HEIGHT = 16;
static constexpr double X_AXIS_HEIGHT = 48;
static constexpr double LABEL_ROW_HEIGHT = 17;
static constexpr double RIGHT_MARGIN = 18; /* for the last tick's label */
static constexpr double SLANT_SINE = 0.5;  /* of 30 degrees */

bool figure_shows_failure(const ChartFigure *figure, SweepStatus status)
{
    const ChartPanel *panel = figure->panels->pdata[0];
    for (guint series = 0;
         panel->shows_failures && panel->kind != PANEL_BARS && series < panel->curves->len;
         series++) {
        const GArray *curve = panel->curves->pdata[series];
        for (guint i = 0; i < curve->len; i++)
            if (curve_get_point(curve, i)->failure == status)
                return true;
    }
    return false;
}

static void draw_grid(const Plot *plot)
{
    sink_puts(plot->sink, "<g stroke=\"#e3e6ea\">\n");
    for (guint i = 0; i < plot->y.ticks->len; i++) {
        double y = axis_get_pixel(&plot->y, axis_get_tick(&plot->y, i)->value);
        svg_draw_line(plot->sink, plot->x.start, y, plot->x.end, y);
    }
    sink_puts(plot->sink, "</g>\n<g stroke=\"" MUTED_COLOR "\">\n");
    svg_draw_line(plot->sink, plot->x.start, plot->y.start, plot->x.end, plot->y.start);
    for (guint i = 0; i < plot->x.ticks->len; i++) {
        double x = axis_get_pixel(&plot->x, axis_get_tick(&plot->x, i)->value);
        svg_draw_line(plot->sink, x, plot->y.start, x, plot->y.start + 5);
    }
    sink_puts(plot->sink, "</g>\n");
}

static void draw_tick_labels(const Plot *plot)
{
    sink_puts(plot->sink, "<g class=\"y-ticks\" text-anchor=\"end\"" MUTED_FILL ">\n");
    for (guint i = 0; i < plot->y.ticks->len; i++) {
        const AxisTick *tick = axis_get_tick(&plot->y, i);
        svg_draw_text(plot->sink, plot->x.start - 7, axis_get_pixel(&plot->y, tick->value) + 5, "",
                      tick->label);
    }
    sink_printf(plot->sink, "</g>\n<g class=\"x-ticks\" text-anchor=\"%s\"" MUTED_FILL ">\n",
                plot->x.has_slanted_labels ? "end" : "middle");
    for (guint i = 0; i < plot->x.ticks->len; i++) {
        const AxisTick *tick = axis_get_tick(&plot->x, i);
        double x = axis_get_pixel(&plot->x, tick->value), y = plot->y.start + 21;
        g_autofree char *rotation = g_strdup_printf(" transform=\"rotate(-30 %s %s)\"",
                                                    format_px(x).text, format_px(y).text);
        g_auto(GStrv) rows = g_strsplit(tick->label, "\n", -1);
        for (guint row = 0; rows[row]; row++)
            svg_draw_text(plot->sink, x, y + row * LABEL_ROW_HEIGHT,
                          plot->x.has_slanted_labels ? rotation : "", rows[row]);
    }
    sink_puts(plot->sink, "</g>\n");
}

/* Names a logarithmic scale, briefly if the title would otherwise be too wide. */
static char *format_axis_title(const char *title, const ChartAxis *axis, double font_size,
                               double max_width)
{
    const char *suffix = axis->is_logarithmic ? ", log scale" : "";
    if (axis->is_logarithmic &&
        label_measure_width(title, font_size) + label_measure_width(suffix, font_size) > max_width)
        suffix = ", log";
    g_autofree char *shortened =
        label_shorten(title, font_size, max_width - label_measure_width(suffix, font_size));
    return g_strconcat(shortened, suffix, nullptr);
}

static void draw_titles(const Plot *plot, Rectangle bounds)
{
    double width = bounds.right - bounds.left;
    g_autofree char *y_title = format_axis_title(plot->panel->y.title, &plot->y,
                                                 TITLE_FONT_SIZE * BOLD_WIDTH_FACTOR, width);
    g_autofree char *x_title =
        format_axis_title(plot->panel->x.title, &plot->x, TICK_FONT_SIZE, width);
    double half_width = label_measure_width(x_title, TICK_FONT_SIZE) / 2;
    svg_draw_text(plot->sink, bounds.left, bounds.top + TITLE_FONT_SIZE,
                  " class=\"y-title\" font-size=\"16\" font-weight=\"bold\"", y_title);
    svg_draw_text(plot->sink, fmin((plot->x.start + plot->x.end) / 2, bounds.right - half_width),
                  bounds.bottom - 5, " class=\"x-title\" text-anchor=\"middle\"", x_title);
}

/* Each axis needs space for the labels of the other, so the first of each is a trial. */
static void lay_out_axes(Plot *plot, Rectangle bounds)
{
    bool has_failure_row = figure_shows_failure(plot->figure, SWEEP_STATUS_DEADLOCK) ||
                           figure_shows_failure(plot->figure, SWEEP_STATUS_ERROR);
    double top = bounds.top + TITLE_HEIGHT + (has_failure_row ? FAILURE_ROW_HEIGHT : 0);
    double bottom = bounds.bottom - X_AXIS_HEIGHT;
    g_auto(ChartAxis) trial_y = axis_make_y(plot->panel, bottom, top);
    double left = bounds.left + axis_measure_widest_label(&trial_y) + 8;
    g_auto(ChartAxis) trial_x = axis_make_x(plot->panel, left, bounds.right - RIGHT_MARGIN);
    bottom -= (trial_x.label_row_count - 1) * LABEL_ROW_HEIGHT;
    if (trial_x.has_slanted_labels) {
        bottom -= SLANT_SINE * axis_measure_widest_label(&trial_x);
        double first_label_width =
            label_measure_width(axis_get_tick(&trial_x, 0)->label, TICK_FONT_SIZE);
        left += fmax(bounds.left + 0.87 * first_label_width - axis_get_pixel(&trial_x, 0), 0);
    }
    plot->y = axis_make_y(plot->panel, bottom, top);
    plot->x =
        axis_make_x(plot->panel, fmax(left, bounds.left + axis_measure_widest_label(&plot->y) + 8),
                    trial_x.end);
}

void plot_draw_panel(Sink *sink, const ChartFigure *figure, const ChartPanel *panel,
                     Rectangle bounds, GArray *positions)
{
    Plot plot = {.sink = sink, .figure = figure, .panel = panel, .positions = positions};
    lay_out_axes(&plot, bounds);
    sink_puts(sink, "<g class=\"panel\">\n");
    draw_titles(&plot, bounds);
    draw_grid(&plot);
    draw_tick_labels(&plot);
    plot_draw_curves(&plot);
    plot_draw_crossovers(&plot);
    sink_puts(sink, "</g>\n");
    axis_clear(&plot.x);
    axis_clear(&plot.y);
}
