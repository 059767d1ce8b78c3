/* A small run in SVG: bars, and the lines between them. */
#include "backends/io/escape.h"
#include "backends/visualization/caption.h"
#include "backends/visualization/svg_canvas.h"

#include <math.h>
#include <string.h>

static constexpr double CHARACTER_WIDTH = 6.2; /* approximate, in a label */

/* "compute, line 3", followed by " (solve)" if `region` is not null. */
static char *format_label(const Bar *bar, const Site *region)
{
    GString *label = g_string_new(bar->op.deadlocked ? "blocked in " : "");
    g_string_append_printf(label, "%s, line %u", caption_format_operation(bar->op.descriptor).text,
                           bar->op.descriptor->site->line);
    if (region) {
        g_autofree char *path = caption_format_region(region);
        g_string_append_printf(label, " (%s)", path);
    }
    return g_string_free(label, false);
}

/* Draws the longest label that fits, if any does. */
static void draw_label(const SvgCanvas *canvas, const Bar *bar, const Site *region, double x,
                       double width)
{
    g_autofree char *with_region = format_label(bar, region);
    g_autofree char *without_region = format_label(bar, nullptr);
    auto name = caption_format_operation(bar->op.descriptor);
    const char *labels[] = {with_region, without_region,
                            bar_is_collective(bar) ? name.text : without_region};
    for (gsize i = 0; i < G_N_ELEMENTS(labels); i++) {
        if (width < (double)(strlen(labels[i]) + 2) * CHARACTER_WIDTH)
            continue;
        svg_draw_text(canvas->sink, x + 8, svg_canvas_get_task_y(canvas, bar->op.task) + 4.5,
                      bar->op.deadlocked ? " font-size=\"13\" fill=\"#fff\"" : " font-size=\"13\"",
                      labels[i]);
        return;
    }
}

/* For a bar in a region, opens a group whose tooltip names the region, and returns the region. */
static const Site *begin_region_group(const SvgCanvas *canvas, const Bar *bar)
{
    const Site *region = site_find_region(bar->op.descriptor->site);
    if (region) {
        g_autofree char *label = format_label(bar, region);
        g_autofree char *escaped = escape_markup(label);
        sink_printf(canvas->sink, "<g><title>%s</title>\n", escaped);
    }
    return region;
}

static void draw_bar(const SvgCanvas *canvas, const Bar *bar)
{
    const TimelineView *view = canvas->view;
    if (bar->end == bar->op.posted || !timeline_view_has_operation(view, &bar->op))
        return;
    double x = svg_canvas_get_x(canvas, MAX(bar->op.posted, view->begin)),
           width = svg_canvas_get_x(canvas, MIN(bar->end, view->end)) - x;
    bool is_secondary =
        bar->activity == ACTIVITY_COMPUTE && bar->op.descriptor->site->line == view->secondary_line;
    const Site *region = begin_region_group(canvas, bar);
    svg_draw_rect(canvas->sink, x,
                  svg_canvas_get_task_y(canvas, bar->op.task) - canvas->bar_height / 2,
                  MAX(width > 4 ? width - 1 : width, 0.3), canvas->bar_height,
                  is_secondary ? activity_get_secondary_style()->light_color
                               : activity_get_style(bar->activity)->light_color);
    if (canvas->bar_height >= 15)
        draw_label(canvas, bar, region, x, width);
    if (region)
        svg_canvas_end_group(canvas);
}

static void draw_marker(const SvgCanvas *canvas, const Bar *bar)
{
    if (!bar_is_marker(bar) || !timeline_view_has_operation(canvas->view, &bar->op))
        return;
    const Site *region = begin_region_group(canvas, bar);
    svg_draw_rect(canvas->sink, svg_canvas_get_x(canvas, bar->end) - 1.5,
                  svg_canvas_get_task_y(canvas, bar->op.task) - canvas->bar_height / 2, 3,
                  canvas->bar_height, activity_get_style(bar->activity)->light_color);
    if (region)
        svg_canvas_end_group(canvas);
}

/* From the edge of the sender's bar to the facing edge of the receiver's. */
static void draw_arrow(const SvgCanvas *canvas, const Bar *bar)
{
    if (!timeline_view_has_arrow(canvas->view, bar))
        return;
    const Op *send = &bar->op;
    double edge_offset = canvas->bar_height / 2 * (send->peer > send->task ? 1 : -1);
    svg_canvas_draw_clipped_line(canvas, svg_canvas_get_x(canvas, send->transfer_times->departed),
                                 svg_canvas_get_task_y(canvas, send->task) + edge_offset,
                                 svg_canvas_get_x(canvas, send->transfer_times->arrived),
                                 svg_canvas_get_task_y(canvas, send->peer) - edge_offset);
}

/* Connects the points at which the members leave a collective. */
static void draw_connector(const SvgCanvas *canvas, const Bar *bar)
{
    if (!bar_has_connector(bar))
        return;
    double x = svg_canvas_get_x(canvas, bar->end), y = svg_canvas_get_task_y(canvas, bar->op.task);
    if (canvas->row_height >= 16 && timeline_view_has_interval(canvas->view, bar->end, bar->end))
        sink_printf(canvas->sink, "<circle cx=\"%s\" cy=\"%s\" r=\"3\" stroke=\"none\"/>\n",
                    format_px(x).text, format_px(y).text);
    if (bar->next_index != NO_BAR) {
        const Bar *next = timeline_view_get_bar(canvas->view, bar->next_index);
        svg_canvas_draw_clipped_line(canvas, x, y, svg_canvas_get_x(canvas, next->end),
                                     svg_canvas_get_task_y(canvas, next->op.task));
    }
}

/* Downward and upward arrows curve to opposite sides, so that a cycle is drawn as a loop. */
static void draw_wait_for_edge(const SvgCanvas *canvas, const BlockedTask *blocked)
{
    double side = blocked->waits_for > blocked->task ? 1 : -1, x = PLOT_RIGHT - 36 - side * 12;
    double from = svg_canvas_get_task_y(canvas, blocked->task) + side * canvas->bar_height / 2;
    double to = svg_canvas_get_task_y(canvas, blocked->waits_for) - side * canvas->bar_height / 2;
    if (!timeline_view_has_task(canvas->view, blocked->task) ||
        !timeline_view_has_task(canvas->view, blocked->waits_for)) {
        svg_canvas_draw_clipped_line(canvas, x, from, x, to);
        return;
    }
    double curve_offset = MIN(fabs(to - from) / 3, 40);
    sink_printf(canvas->sink, "<path d=\"M%s %sQ%s %s %s %s\"/>\n", format_px(x).text,
                format_px(from).text, format_px(x - side * curve_offset).text,
                format_px((from + to) / 2).text, format_px(x).text, format_px(to).text);
}

static void draw_each_bar(const SvgCanvas *canvas, void (*draw)(const SvgCanvas *, const Bar *))
{
    for (guint32 i = 0; i < canvas->view->bars->len; i++)
        draw(canvas, timeline_view_get_bar(canvas->view, i));
}

void svg_canvas_draw_operations(const SvgCanvas *canvas)
{
    const Run *run = canvas->view->run;
    draw_each_bar(canvas, draw_bar);
    draw_each_bar(canvas, draw_marker);
    svg_canvas_begin_strokes(canvas, STROKE_CONNECTOR);
    draw_each_bar(canvas, draw_connector);
    svg_canvas_end_group(canvas);
    svg_canvas_begin_strokes(canvas, STROKE_ARROW);
    draw_each_bar(canvas, draw_arrow);
    svg_canvas_end_group(canvas);
    svg_canvas_begin_strokes(canvas, STROKE_WAIT);
    for (guint i = 0; i < canvas->wait_count; i++)
        draw_wait_for_edge(canvas, &g_array_index(run->blocked_tasks, BlockedTask,
                                                  g_array_index(run->deadlock_cycle, guint32, i)));
    svg_canvas_end_group(canvas);
}
