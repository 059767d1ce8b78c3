/* A large run in SVG. Each row has its own coordinates: x in time bins, y in shares. */
#include "backends/visualization/svg_canvas.h"

static guint sum_shares_up_to(const GridCell *cell, Activity top)
{
    guint sum = 0;
    for (Activity activity = 0; activity <= top; activity++)
        sum += cell->shares[activity];
    return sum;
}

/* Draws the sum of the shares up to `top`. The layers of earlier activities are drawn over it. */
static void draw_layer(const SvgCanvas *canvas, const GridCell *row, Activity top)
{
    sink_printf(canvas->sink, "<path fill=\"%s\" d=\"M0 0", activity_get_style(top)->light_color);
    guint height = 0;
    for (guint32 bin = 0; bin < canvas->view->time_bin_count; bin++) {
        guint next_height = sum_shares_up_to(&row[bin], top);
        if (next_height != height)
            sink_printf(canvas->sink, "H%uV%u", bin, next_height);
        height = next_height;
    }
    sink_printf(canvas->sink, "H%uV0z\"/>\n", canvas->view->time_bin_count);
}

static void draw_stacked_row(const SvgCanvas *canvas, const GridCell *row)
{
    for (Activity activity = ACTIVITY_COUNT; activity-- > 0;)
        if (canvas->view->has_activity[activity])
            draw_layer(canvas, row, activity);
}

/* Returns the colors weighted by their shares over a white background, as 0xRRGGBB. */
static guint32 blend_colors(const GridCell *cell)
{
    guint32 blended = 0;
    for (guint shift = 0; shift < 24; shift += 8) {
        guint64 darkness = 0;
        for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
            guint64 color =
                g_ascii_strtoull(activity_get_style(activity)->light_color + 1, nullptr, 16);
            darkness += cell->shares[activity] * (~color >> shift & 0xff);
        }
        blended |= (guint32)(0xff - darkness / SHARE_SCALE) << shift;
    }
    return blended;
}

static void draw_blended_row(const SvgCanvas *canvas, const GridCell *row)
{
    for (guint32 bin = 0, end = 0; bin < canvas->view->time_bin_count; bin = end) {
        guint32 color = blend_colors(&row[bin]);
        while (end < canvas->view->time_bin_count && blend_colors(&row[end]) == color)
            end++;
        sink_printf(canvas->sink, "<path fill=\"#%06x\" d=\"M%u 0H%uV%dH%u\"/>\n", color, bin, end,
                    SHARE_SCALE, bin);
    }
}

/* Fills the margin after Run.end if any task of the bin is deadlocked, as its share may be too
 * small to see. */
static void draw_deadlock_marker(const SvgCanvas *canvas, guint32 task_bin)
{
    const TimelineView *view = canvas->view;
    double x = svg_canvas_get_x(canvas, MAX(view->run->end, view->begin));
    if (view->run->end < view->end &&
        timeline_view_get_row(view, task_bin)[view->time_bin_count - 1]
                .shares[ACTIVITY_DEADLOCKED] > 0)
        svg_draw_rect(canvas->sink, x, svg_canvas_get_y(canvas, task_bin) - canvas->bar_height / 2,
                      PLOT_RIGHT - x, canvas->bar_height,
                      activity_get_style(ACTIVITY_DEADLOCKED)->light_color);
}

void svg_canvas_draw_grid(const SvgCanvas *canvas)
{
    const TimelineView *view = canvas->view;
    for (guint32 task_bin = 0; task_bin < view->task_bins.bin_count; task_bin++) {
        sink_printf(canvas->sink,
                    "<svg x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" viewBox=\"0 0 %u %d\" "
                    "preserveAspectRatio=\"none\" shape-rendering=\"crispEdges\">\n",
                    format_px(canvas->left).text,
                    format_px(svg_canvas_get_y(canvas, task_bin) - canvas->bar_height / 2).text,
                    format_px(PLOT_RIGHT - canvas->left).text, format_px(canvas->bar_height).text,
                    view->time_bin_count, SHARE_SCALE);
        if (view->task_bins.bin_count <= MAX_STACKED_ROWS)
            draw_stacked_row(canvas, timeline_view_get_row(view, task_bin));
        else
            draw_blended_row(canvas, timeline_view_get_row(view, task_bin));
        sink_puts(canvas->sink, "</svg>\n");
        draw_deadlock_marker(canvas, task_bin);
    }
}
