/* The `network` back end: the machine, with the mean load of each link. */
#include "backends/io/escape.h"
#include "backends/visualization/caption.h"
#include "backends/visualization/chart/labels.h"
#include "backends/visualization/network/edge_series.h"
#include "backends/visualization/svg_canvas.h"
#include "backends/visualization/visualization.h"
#include "base/usage_error.h"
#include "sim/analysis/link_stats.h"

#include <math.h>

#define IDLE_COLOR "#c9ced6"
#define QUEUE_COLOR "#1f78c8"
#define FAULT_COLOR "#b02e14"

static constexpr int CANVAS_HEIGHT = 540;
static constexpr int MARGIN = 24;
static constexpr int DIAGRAM_TOP = 68;
static constexpr int LEGEND_Y = DIAGRAM_TOP + DIAGRAM_HEIGHT + 14;
static constexpr double MAX_QUEUE_RADIUS = 11;
static constexpr double MIN_QUEUE_RADIUS = 2.5; /* a smaller queue is not drawn */

typedef struct {
    Sink *sink;
    const NetworkDiagram *diagram;
    const EdgeSeries *series; /* with one bin */
    const double *bytes;      /* by edge; null if the picture covers only a part of the run */
    double load_scale;
} NetworkPicture;

static FormattedValue format_percent(double fraction)
{
    FormattedValue number, percent;
    g_ascii_formatd(number.text, sizeof number.text, "%.3g", 100 * fraction);
    g_snprintf(percent.text, sizeof percent.text, "%s%%", number.text);
    return percent;
}

static FormattedValue format_size(double bytes)
{
    return label_format_value(bytes, SWEEP_UNIT_BYTES, 4);
}

/* Draws one line of text, in a smaller font if it is wider than the canvas. */
static void draw_text_line(Sink *sink, double y, double font_size, const char *color,
                           const char *text)
{
    double max_font_size = (CANVAS_WIDTH - 2 * MARGIN) / fmax(label_measure_width(text, 1), 1);
    g_autofree char *attributes = g_strdup_printf(
        " font-size=\"%s\" fill=\"%s\"", format_px(fmin(font_size, max_font_size)).text, color);
    svg_draw_text(sink, MARGIN, y, attributes, text);
}

static void draw_heading(const NetworkPicture *picture, const WriterContext *context)
{
    g_autofree char *title = svg_format_title(context);
    g_autofree char *result = caption_format_result(context->run);
    g_autofree char *window = picture->bytes != nullptr
                                  ? g_strdup("")
                                  : g_strdup_printf("; showing from %s to %s",
                                                    units_format_time(picture->series->begin).text,
                                                    units_format_time(picture->series->end).text);
    g_autofree char *subtitle = caption_format_subtitle(context->run, window);
    svg_begin_document(picture->sink, CANVAS_HEIGHT, title, result, context->command);
    svg_draw_rect(picture->sink, 0, 0, CANVAS_WIDTH, CANVAS_HEIGHT, "#fff");
    svg_draw_text(picture->sink, MARGIN, 33, " font-size=\"21\" font-weight=\"bold\"", title);
    draw_text_line(picture->sink, 56, 15, TEXT_COLOR, subtitle);
}

/* Returns -1 for an idle edge. */
static int get_load_class(const NetworkPicture *picture, guint32 edge)
{
    double load = picture->series->states[edge].load / picture->load_scale;
    return load > 0 ? CLAMP((int)ceil(load * LOAD_CLASS_COUNT - 1e-6), 1, LOAD_CLASS_COUNT) - 1
                    : -1;
}

static char *describe_edge(const NetworkPicture *picture, guint32 index)
{
    const DiagramEdge *edge = diagram_get_edge(picture->diagram, index);
    const EdgeState *state = &picture->series->states[index];
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "%s: load %s", edge->name, format_percent(state->load).text);
    if (edge->link_count > 1)
        g_string_append_printf(text, " on the busiest of %u links", edge->link_count);
    if (picture->bytes != nullptr)
        g_string_append_printf(text, ", %.0f bytes", picture->bytes[index]);
    if (state->queue_bytes > 0)
        g_string_append_printf(text, ", peak queue %.0f bytes", state->queue_bytes);
    if (state->paused > 0)
        g_string_append_printf(text, ", paused %s", format_percent(state->paused).text);
    if (edge->fault != nullptr)
        g_string_append_printf(text, ", %s", edge->fault);
    return g_string_free(text, false);
}

static void draw_edge(const NetworkPicture *picture, guint32 index, int load_class)
{
    const DiagramEdge *edge = diagram_get_edge(picture->diagram, index);
    g_autofree char *description = describe_edge(picture, index);
    g_autofree char *title = escape_markup(description);
    bool is_down = edge->failed_link_count == edge->link_count;
    const char *color = load_class >= 0 ? load_class_get_color(load_class, false)
                        : is_down       ? FAULT_COLOR
                                        : IDLE_COLOR;
    double width = picture->diagram->line_width * (load_class < 0 ? 0.3 : 0.52 + 0.12 * load_class);
    sink_printf(picture->sink,
                "<path class=\"link\" d=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"%s\"%s>"
                "<title>%s</title></path>\n",
                edge->path, color, format_px(width).text,
                edge->fault != nullptr ? " stroke-dasharray=\"7 4\"" : "", title);
    if (load_class >= 0 && *edge->arrowhead != '\0')
        sink_printf(picture->sink, "<path d=\"%s\" fill=\"%s\"/>\n", edge->arrowhead, color);
}

typedef struct {
    const char *fill, *stroke, *text_color;
} BoxStyle;

static void draw_box(Sink *sink, const DiagramVertex *box, BoxStyle style, const char *title)
{
    g_autofree char *escaped_title = escape_markup(title);
    g_autofree char *attributes = g_strdup_printf(" font-size=\"%s\" fill=\"%s\"",
                                                  format_px(box->font_size).text, style.text_color);
    sink_printf(sink,
                "<g><title>%s</title><rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" rx=\"%s\" "
                "fill=\"%s\" stroke=\"%s\"/>\n",
                escaped_title, format_px(box->center.x - box->width / 2).text,
                format_px(box->center.y - box->height / 2).text, format_px(box->width).text,
                format_px(box->height).text, format_px(box->is_switch ? 3 : box->height / 2).text,
                style.fill, style.stroke);
    svg_draw_text(sink, box->center.x, box->center.y + 0.35 * box->font_size, attributes,
                  box->label);
    sink_puts(sink, "</g>\n");
}

static void draw_vertices(const NetworkPicture *picture)
{
    const NetworkDiagram *diagram = picture->diagram;
    for (guint32 i = 0; i < diagram->vertices->len; i++) {
        const DiagramVertex *vertex = diagram_get_vertex(diagram, i);
        g_autofree char *title = diagram_describe_vertex(diagram, vertex);
        draw_box(picture->sink, vertex,
                 vertex->is_switch        ? (BoxStyle){"#39465a", "#39465a", "#fff"}
                 : vertex->task_count > 0 ? (BoxStyle){"#eef2f7", MUTED_COLOR, TEXT_COLOR}
                                          : (BoxStyle){"#fff", IDLE_COLOR, "#8a939e"},
                 title);
    }
    for (guint i = 0; i < diagram->captions->len; i++) {
        const DiagramCaption *caption = &g_array_index(diagram->captions, DiagramCaption, i);
        svg_draw_text(picture->sink, caption->center.x, caption->center.y + 4.5,
                      " font-size=\"13\"" MUTED_FILL, caption->text);
    }
}

static void draw_queue(Sink *sink, DiagramPoint center, double radius)
{
    sink_printf(sink,
                "<circle cx=\"%s\" cy=\"%s\" r=\"%s\" fill=\"" QUEUE_COLOR "\" stroke=\"#fff\"/>\n",
                format_px(center.x).text, format_px(center.y).text, format_px(radius).text);
}

static void draw_pause(Sink *sink, DiagramPoint center, double scale)
{
    sink_printf(sink,
                "<g transform=\"translate(%s %s) scale(%s)\" stroke=\"" TEXT_COLOR
                "\"><circle r=\"7\" fill=\"#fff\"/>"
                "<path d=\"M-2 -3.5v7M2 -3.5v7\" stroke-width=\"2\"/></g>\n",
                format_px(center.x).text, format_px(center.y).text, format_px(scale).text);
}

/* Markers are smaller in a diagram with many edges. */
static double get_marker_scale(const NetworkPicture *picture)
{
    return fmin(0.3 + picture->diagram->line_width / 5, 1);
}

static void draw_markers(const NetworkPicture *picture, guint32 index)
{
    const DiagramEdge *edge = diagram_get_edge(picture->diagram, index);
    const EdgeState *state = &picture->series->states[index];
    double radius =
        MAX_QUEUE_RADIUS * sqrt(state->queue_bytes / fmax(picture->series->maximum.queue_bytes, 1));
    if (radius >= MIN_QUEUE_RADIUS)
        draw_queue(picture->sink, edge->queue_position, radius * get_marker_scale(picture));
    if (state->paused > 0)
        draw_pause(picture->sink, edge->pause_position, get_marker_scale(picture));
}

static void draw_fault_label(Sink *sink, const DiagramEdge *edge)
{
    DiagramVertex box = {.center = edge->fault_position,
                         .width = label_measure_width(edge->fault, 13) + 10,
                         .height = 20,
                         .label = edge->fault,
                         .font_size = 13,
                         .is_switch = true};
    draw_box(sink, &box, (BoxStyle){"#fff", FAULT_COLOR, FAULT_COLOR}, edge->name);
}

static void draw_diagram(const NetworkPicture *picture)
{
    guint32 edge_count = picture->diagram->edges->len;
    sink_printf(picture->sink, "<g transform=\"translate(0 %d)\" text-anchor=\"middle\">\n",
                DIAGRAM_TOP);
    for (int load_class = -1; load_class < LOAD_CLASS_COUNT; load_class++)
        for (guint32 i = 0; i < edge_count; i++)
            if (get_load_class(picture, i) == load_class)
                draw_edge(picture, i, load_class);
    draw_vertices(picture);
    for (guint32 i = 0; i < edge_count; i++)
        draw_markers(picture, i);
    for (guint32 i = 0; i < edge_count; i++)
        if (diagram_edge_has_fault_label(diagram_get_edge(picture->diagram, i)))
            draw_fault_label(picture->sink, diagram_get_edge(picture->diagram, i));
    sink_puts(picture->sink, "</g>\n");
}

/* Returns the x after the label. */
static double draw_legend_label(Sink *sink, double x, const char *label)
{
    svg_draw_text(sink, x, LEGEND_Y + 5, " font-size=\"14\"", label);
    return x + label_measure_width(label, 13) + 8;
}

static void draw_legend(const NetworkPicture *picture)
{
    Sink *sink = picture->sink;
    double x = draw_legend_label(sink, MARGIN, "Mean load: 0");
    for (int load_class = 0; load_class < LOAD_CLASS_COUNT; load_class++, x += 26)
        svg_draw_rect(sink, x, LEGEND_Y - 5, 26, 10, load_class_get_color(load_class, false));
    x = draw_legend_label(sink, x + 6, format_percent(picture->load_scale).text) + 14;
    svg_draw_rect(sink, x, LEGEND_Y - 1, 24, 2, IDLE_COLOR);
    x = draw_legend_label(sink, x + 30, "idle") + 14;
    if (picture->series->maximum.queue_bytes > 0) {
        g_autofree char *label = g_strdup_printf(
            "peak queue of %s", format_size(picture->series->maximum.queue_bytes).text);
        draw_queue(sink, (DiagramPoint){x + 11, LEGEND_Y},
                   MAX_QUEUE_RADIUS * get_marker_scale(picture));
        x = draw_legend_label(sink, x + 28, label) + 14;
    }
    if (picture->series->maximum.paused > 0) {
        draw_pause(sink, (DiagramPoint){x + 7, LEGEND_Y}, 1);
        draw_legend_label(sink, x + 20, "port that was paused");
    }
}

static void draw_footnotes(const NetworkPicture *picture)
{
    const EdgeSeries *series = picture->series;
    guint32 busiest = 0, tie_count = 0;
    for (guint32 i = 0; i < picture->diagram->edges->len; i++)
        if (series->states[i].load >= series->maximum.load * (1 - 1e-6) && tie_count++ == 0)
            busiest = i;
    g_autoptr(GString) text = g_string_new("No link carries traffic.");
    if (series->maximum.load > 0) {
        g_string_printf(text, "Highest load: %s on %s", format_percent(series->maximum.load).text,
                        diagram_get_edge(picture->diagram, busiest)->name);
        g_string_replace(text, " on within ", " within ", 1);
        if (tie_count > 1)
            g_string_append_printf(text, " and %u more", tie_count - 1);
        g_string_append_c(text, '.');
    }
    draw_text_line(picture->sink, LEGEND_Y + 28, 14, TEXT_COLOR, text->str);
    draw_text_line(picture->sink, LEGEND_Y + 47, 13, MUTED_COLOR, picture->diagram->note->str);
}

bool network_view_write(const WriterContext *context, GError **error)
{
    const ViewWindow *window = context->options;
    if (!timeline_view_check_window(context->run, window, error))
        return false;
    Sink *sink = output_open_file(context->output, ".network.svg", FILE_MAIN, error);
    if (!sink)
        return false;
    g_autoptr(NetworkDiagram) diagram = network_diagram_new(context->run);
    g_autofree EdgeSeries *series = edge_series_new(diagram, window, 1);
    bool is_partial = series->begin > 0 || series->end < link_stats_get_end(context->run);
    g_autofree double *bytes = is_partial ? nullptr : diagram_sum_edge_bytes(diagram);
    NetworkPicture picture = {sink, diagram, series, bytes,
                              select_load_scale(series->maximum.load)};
    draw_heading(&picture, context);
    draw_diagram(&picture);
    draw_legend(&picture);
    draw_footnotes(&picture);
    sink_puts(sink, "</svg>\n");
    return sink_close(sink, error);
}
