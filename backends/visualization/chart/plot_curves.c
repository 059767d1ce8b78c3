/* The data of a panel: lines, markers, bars, ranges and failed points. */
#include "backends/io/escape.h"
#include "backends/visualization/chart/labels.h"
#include "backends/visualization/chart/plot.h"
#include "backends/visualization/chart/style.h"
#include "backends/visualization/svg_canvas.h"

#include <math.h>

static constexpr double MIN_MARKER_DISTANCE = 9; /* the mean; else only some points have a marker */
static constexpr double SPARSE_MARKER_DISTANCE = 60;
static constexpr guint MAX_SCATTER_MARKERS = 200; /* of a curve; more points are dots */
static constexpr double MAX_BAR_WIDTH = 110;
static constexpr double FAILURE_OFFSET = 12; /* above the plot */
static constexpr double FAILURE_SPACING = 11;

static double get_x(const Plot *plot, const ChartPoint *point)
{
    return axis_get_pixel(&plot->x, point->x);
}

static double get_y(const Plot *plot, const ChartPoint *point)
{
    return axis_get_pixel(&plot->y, point->y);
}

static double get_mean_distance(const Plot *plot, const GArray *curve)
{
    return (plot->x.end - plot->x.start) / MAX(curve->len, 1);
}

static void add_position(const Plot *plot, const ChartPoint *point, double x, double y,
                         bool is_marked)
{
    if (plot->positions)
        g_array_append_val(plot->positions, ((PointPosition){point->point_index, x, y, is_marked}));
}

/* "torus, 64: 673.1 µs" */
static char *format_point_title(const Plot *plot, guint series, const ChartPoint *point)
{
    const ChartPanel *panel = plot->panel;
    const char *label = figure_get_series(plot->figure, series)->label;
    g_autofree char *x = panel->x.unit == SWEEP_UNIT_CATEGORY
                             ? escape_line(panel->x.categories[(gsize)point->x].text)
                             : g_strdup(label_format_value(point->x, panel->x.unit, 10).text);
    g_autofree char *shortened =
        label_shorten(panel->shows_mean || !plot->figure->x_dimension ? "" : label, 1, 60);
    return g_strdup_printf("%s%s%s: %s", shortened, *shortened ? ", " : "", x,
                           label_format_value(point->y, panel->y.unit, 4).text);
}

/* A line is interrupted at a point without a value. If `is_connected` is false, each point is a
 * subpath of zero length, which round caps draw as a dot. */
static void write_path_data(const Plot *plot, const GArray *curve, bool is_connected)
{
    sink_puts(plot->sink, " d=\"");
    bool is_continued = false;
    for (guint i = 0; i < curve->len; i++) {
        const ChartPoint *point = curve_get_point(curve, i);
        if (point->sample_count > 0)
            sink_printf(plot->sink, "%s%s %s%s", is_continued ? "L" : "M",
                        format_px(get_x(plot, point)).text, format_px(get_y(plot, point)).text,
                        is_connected ? "" : "h0");
        is_continued = is_connected && point->sample_count > 0;
    }
    sink_puts(plot->sink, "\"/>\n");
}

static void draw_ranges(const Plot *plot, const GArray *curve, const char *color)
{
    if (!plot->figure->seed_dimension)
        return;
    bool has_caps = get_mean_distance(plot, curve) >= MIN_MARKER_DISTANCE;
    sink_printf(plot->sink,
                "<path class=\"range\" stroke=\"%s\" stroke-width=\"1.3\" opacity=\"%s\" d=\"",
                color, has_caps ? "1" : "0.3");
    for (guint i = 0; i < curve->len; i++) {
        const ChartPoint *point = curve_get_point(curve, i);
        const char *cap = has_caps ? "m-5 0h10m-5 0" : "";
        if (point->max_y > point->min_y)
            sink_printf(plot->sink, "M%s %s%sV%s%s", format_px(get_x(plot, point)).text,
                        format_px(axis_get_pixel(&plot->y, point->min_y)).text, cap,
                        format_px(axis_get_pixel(&plot->y, point->max_y)).text, cap);
    }
    sink_puts(plot->sink, "\"/>\n");
}

static void draw_mean(const Plot *plot, const GArray *curve, const SeriesStyle *style)
{
    double sum = 0;
    guint count = 0;
    for (guint i = 0; i < curve->len; i++) {
        const ChartPoint *point = curve_get_point(curve, i);
        sum += point->sample_count > 0 ? point->y : 0;
        count += point->sample_count > 0;
    }
    if (count > 0)
        sink_printf(plot->sink, "<path class=\"mean\" stroke-dasharray=\"%s\" d=\"M%s %sH%s\"/>\n",
                    style->dashes, format_px(plot->x.start).text,
                    format_px(axis_get_pixel(&plot->y, sum / count)).text,
                    format_px(plot->x.end).text);
}

static bool is_isolated(const GArray *curve, guint index)
{
    return (index == 0 || curve_get_point(curve, index - 1)->sample_count == 0) &&
           (index + 1 == curve->len || curve_get_point(curve, index + 1)->sample_count == 0);
}

/* On a dense line, the markers of different series are staggered. */
static void draw_markers(const Plot *plot, guint series, const SeriesStyle *style)
{
    const GArray *curve = plot->panel->curves->pdata[series];
    double distance = get_mean_distance(plot, curve);
    guint stride = distance >= MIN_MARKER_DISTANCE || plot->panel->kind == PANEL_SCATTER
                       ? 1
                       : (guint)(SPARSE_MARKER_DISTANCE / distance);
    guint phase = series * stride / plot->panel->curves->len;
    for (guint i = 0; i < curve->len; i++) {
        const ChartPoint *point = curve_get_point(curve, i);
        if (point->sample_count == 0 ||
            (i % stride != phase && (curve->len > MAX_SCATTER_MARKERS || !is_isolated(curve, i))))
            continue;
        g_autofree char *title = format_point_title(plot, series, point);
        style_draw_marker(style, plot->sink, get_x(plot, point), get_y(plot, point), title);
    }
}

static void draw_curve(const Plot *plot, guint series)
{
    const GArray *curve = plot->panel->curves->pdata[series];
    SeriesStyle style = figure_get_style(plot->figure, series);
    bool is_connected = plot->panel->kind == PANEL_LINES && curve->len > 1;
    bool has_markers = style.marker && (is_connected || curve->len <= MAX_SCATTER_MARKERS);
    style_begin_group(&style, plot->sink);
    draw_ranges(plot, curve, style.color);
    if (plot->panel->shows_mean)
        draw_mean(plot, curve, &style);
    if (is_connected)
        sink_printf(plot->sink, "<path class=\"line\" stroke-dasharray=\"%s\"", style.dashes);
    else if (!has_markers)
        sink_puts(plot->sink, "<path stroke-width=\"3\" stroke-linecap=\"round\" opacity=\"0.6\"");
    if (is_connected || !has_markers)
        write_path_data(plot, curve, is_connected);
    if (has_markers)
        draw_markers(plot, series, &style);
    sink_puts(plot->sink, "</g>\n");
    for (guint i = 0; i < curve->len; i++) {
        const ChartPoint *point = curve_get_point(curve, i);
        if (point->sample_count > 0)
            add_position(plot, point, get_x(plot, point), get_y(plot, point),
                         plot->figure->x_dimension || i + 1 == curve->len);
    }
}

/* Draws the symbols of the failed points at one x side by side, as many as fit. */
static void draw_failures_at(const Plot *plot, guint index, double *free_x)
{
    const GPtrArray *curves = plot->panel->curves;
    guint failure_count = 0;
    for (guint series = 0; series < curves->len; series++)
        failure_count += curve_get_point(curves->pdata[series], index)->failure != SWEEP_STATUS_OK;
    double spacing = fmin(FAILURE_SPACING,
                          0.8 * get_mean_distance(plot, curves->pdata[0]) / MAX(failure_count, 1));
    double x =
        get_x(plot, curve_get_point(curves->pdata[0], index)) - spacing * (failure_count + 1) / 2;
    for (guint series = 0; series < curves->len; series++) {
        const ChartPoint *point = curve_get_point(curves->pdata[series], index);
        if (point->failure == SWEEP_STATUS_OK)
            continue;
        x += spacing;
        add_position(plot, point, x, plot->y.end - FAILURE_OFFSET, true);
        if (x < *free_x)
            continue;
        *free_x = x + FAILURE_SPACING / 2;
        sink_printf(plot->sink, "<g stroke=\"%s\">", figure_get_style(plot->figure, series).color);
        draw_failure_symbol(plot->sink, point->failure, x, plot->y.end - FAILURE_OFFSET);
        sink_puts(plot->sink, "</g>\n");
    }
}

static void draw_bar(const Plot *plot, const ChartPoint *point, double slot_width)
{
    double x = get_x(plot, point), base = axis_get_pixel(&plot->y, 0);
    bool has_value = point->sample_count > 0;
    double y = has_value ? get_y(plot, point) : base, width = fmin(0.7 * slot_width, MAX_BAR_WIDTH);
    FormattedValue label = {""};
    if (has_value) {
        g_autofree char *title = format_point_title(plot, 0, point);
        g_autofree char *escaped_title = escape_markup(title);
        sink_printf(plot->sink,
                    "<rect class=\"bar\" x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" "
                    "fill=\"%s\"><title>%s</title></rect>\n",
                    format_px(x - width / 2).text, format_px(fmin(y, base)).text,
                    format_px(fmax(width, 0.5)).text, format_px(fabs(base - y)).text,
                    figure_get_style(plot->figure, 0).color, escaped_title);
        label = label_format_value(point->y, plot->panel->y.unit, 4);
        /* The label is above the whisker, where a bare value would be read as the maximum. */
        if (point->max_y > point->y) {
            FormattedValue mean = label;
            g_strlcpy(label.text, "mean ", sizeof label.text);
            g_strlcat(label.text, mean.text, sizeof label.text);
            if (label_measure_width(label.text, TICK_FONT_SIZE) >= slot_width)
                label = mean;
        }
    } else if (point->failure != SWEEP_STATUS_OK) {
        g_strlcpy(label.text, sweep_status_get_name(point->failure), sizeof label.text);
    }
    double label_y = (has_value ? fmin(axis_get_pixel(&plot->y, point->max_y), base) : base) - 8;
    if (label_measure_width(label.text, TICK_FONT_SIZE) < slot_width) {
        svg_draw_text(plot->sink, x, label_y,
                      has_value ? " text-anchor=\"middle\""
                                : " text-anchor=\"middle\" fill=\"#b02e14\"",
                      label.text);
    } else if (!has_value && point->failure != SWEEP_STATUS_OK) {
        sink_puts(plot->sink, "<g stroke=\"#b02e14\">");
        draw_failure_symbol(plot->sink, point->failure, x, label_y);
        sink_puts(plot->sink, "</g>\n");
    }
    add_position(plot, point, x, (y + base) / 2, true);
}

void plot_draw_curves(const Plot *plot)
{
    const ChartPanel *panel = plot->panel;
    const GArray *first_curve = panel->curves->pdata[0];
    if (panel->kind == PANEL_BARS) {
        for (guint i = 0; i < first_curve->len; i++)
            draw_bar(plot, curve_get_point(first_curve, i), get_mean_distance(plot, first_curve));
        draw_ranges(plot, first_curve, TEXT_COLOR);
        return;
    }
    if (panel->ideal->len > 0) {
        sink_puts(plot->sink, "<path class=\"ideal\" " IDEAL_STROKE);
        write_path_data(plot, panel->ideal, true);
    }
    for (guint series = 0; series < panel->curves->len; series++)
        draw_curve(plot, series);
    double free_x = 0;
    for (guint i = 0; panel->shows_failures && i < first_curve->len; i++)
        draw_failures_at(plot, i, &free_x);
}
