#include "backends/visualization/chart/style.h"

#include "backends/io/escape.h"
#include "backends/visualization/svg_canvas.h"

#include <math.h>

/* Okabe and Ito's palette for color-blind readers, without its yellow, in an order in which
 * neighbors differ in lightness. Each color has its own marker, which identifies it in grey. */
static const struct {
    const char *color, *marker;
} palette[COLOR_COUNT] = {
    {"#0072b2", "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z"},
    {"#e69f00", "m-3.6-3.6h7.2v7.2h-7.2z"},
    {"#000000", "m0-4.4l4 7h-8z"},
    {"#56b4e9", "m0-5l5 5-5 5-5-5z"},
    {"#d55e00", "m0 4.4l4-7h-8z"},
    {"#009e73", "m4.4 0l-7 4v-8z"},
    {"#cc79a7", "m-4.4 0l7 4v-8z"},
};
static const char *const dash_patterns[DASH_COUNT] = {"none", "9 5", "2.5 4", "12 4 2.5 4"};

/* From dark blue over green to light orange, with rising lightness. `fraction` is from 0 to 1. */
static void set_graded_color(SeriesStyle *style, double fraction)
{
    static const double stops[][3] = {{20, 30, 110}, {20, 140, 140}, {245, 185, 50}};
    guint stop = fraction > 0.5;
    double weight = 2 * fraction - stop;
    guint rgb = 0;
    for (guint channel = 0; channel < 3; channel++)
        rgb = rgb << 8 | (guint)lround(stops[stop][channel] * (1 - weight) +
                                       stops[stop + 1][channel] * weight);
    g_snprintf(style->color, sizeof style->color, "#%06x", rgb);
}

SeriesStyle figure_get_style(const ChartFigure *figure, guint series_index)
{
    SeriesStyle style = {.dashes = dash_patterns[0]};
    if (figure->series->len > CHART_MAX_STYLED_SERIES) {
        set_graded_color(&style, (double)series_index / (figure->series->len - 1));
        return style;
    }
    const ChartSeries *series = figure_get_series(figure, series_index);
    g_strlcpy(style.color, palette[series->color_index].color, sizeof style.color);
    style.marker = palette[series->color_index].marker;
    style.dashes = dash_patterns[series->dash_index];
    style.is_hollow = series->dash_index % 2 == 1;
    return style;
}

void style_begin_group(const SeriesStyle *style, Sink *sink)
{
    sink_printf(sink,
                "<g class=\"series\" stroke=\"%s\" stroke-width=\"%s\" stroke-linejoin=\"round\" "
                "fill=\"none\">\n",
                style->color, style->marker ? "2.4" : "1.2");
}

void style_draw_marker(const SeriesStyle *style, Sink *sink, double x, double y, const char *title)
{
    g_autofree char *escaped_title = escape_markup(title ? title : "");
    sink_printf(sink, "<path d=\"M%s %s%s\" stroke-width=\"1.6\" fill=\"%s\">", format_px(x).text,
                format_px(y).text, style->marker, style->is_hollow ? "#fff" : style->color);
    if (title)
        sink_printf(sink, "<title>%s</title>", escaped_title);
    sink_puts(sink, "</path>\n");
}

void draw_failure_symbol(Sink *sink, SweepStatus status, double x, double y)
{
    const char *cross = "m-4.5-4.5l9 9m0-9l-9 9", *exclamation_mark = "m0-6v8m0 2v2.6";
    sink_printf(sink, "<path class=\"%s\" stroke-width=\"2.4\" d=\"M%s %s%s\"/>\n",
                sweep_status_get_name(status), format_px(x).text, format_px(y).text,
                status == SWEEP_STATUS_DEADLOCK ? cross : exclamation_mark);
}
