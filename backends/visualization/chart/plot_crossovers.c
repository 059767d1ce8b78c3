/* A ring around each crossover, and a label where it covers the least. */
#include "backends/visualization/chart/labels.h"
#include "backends/visualization/chart/plot.h"
#include "backends/visualization/svg_canvas.h"

#include <math.h>

static constexpr double RING_RADIUS = 9;
static constexpr double LABEL_HALF_HEIGHT = 11;
static constexpr int DIRECTION_COUNT = 8;
static constexpr int DISTANCE_COUNT = 4;
static constexpr double DISTANCE_STEP = 20;
/* Covering another label, or leaving the plot, costs as much as covering this many segments. */
static constexpr double OVERLAP_COST = 1000;

typedef struct {
    double x, y;
} Vector;

static Vector get_position(const Plot *plot, double x, double y)
{
    return (Vector){axis_get_pixel(&plot->x, x), axis_get_pixel(&plot->y, y)};
}

/* Of the drawn segments, which on a logarithmic axis is not exactly at Crossover.x. */
static Vector find_intersection(const Plot *plot, const Crossover *crossover)
{
    Vector before = get_position(plot, crossover->before.x, crossover->before.y);
    Vector after = get_position(plot, crossover->after.x, crossover->after.y);
    double gap_before = axis_get_pixel(&plot->y, crossover->other_before) - before.y;
    double gap_after = after.y - axis_get_pixel(&plot->y, crossover->other_after);
    double fraction = gap_before > 0 ? gap_before / (gap_before + gap_after) : 0;
    return (Vector){before.x + fraction * (after.x - before.x),
                    before.y + fraction * (after.y - before.y)};
}

static bool is_crossed_by_segment(Rectangle box, Vector from, Vector to)
{
    if (to.x < box.left || from.x > box.right)
        return false;
    double slope = (to.y - from.y) / fmax(to.x - from.x, 1e-9);
    double left_y = from.y + slope * (fmax(from.x, box.left) - from.x);
    double right_y = from.y + slope * (fmin(to.x, box.right) - from.x);
    return fmax(left_y, right_y) >= box.top && fmin(left_y, right_y) <= box.bottom;
}

static double compute_cost(const Plot *plot, Rectangle box, const GArray *occupied_boxes)
{
    double cost = box.left < plot->x.start || box.right > plot->x.end || box.top < plot->y.end ||
                          box.bottom > plot->y.start
                      ? OVERLAP_COST
                      : 0;
    for (guint i = 0; i < occupied_boxes->len; i++) {
        Rectangle other = g_array_index(occupied_boxes, Rectangle, i);
        if (box.left < other.right && other.left < box.right && box.top < other.bottom &&
            other.top < box.bottom)
            cost += OVERLAP_COST;
    }
    for (guint series = 0; series < plot->panel->curves->len; series++) {
        const GArray *curve = plot->panel->curves->pdata[series];
        for (guint i = 1; i < curve->len; i++) {
            const ChartPoint *from = curve_get_point(curve, i - 1), *to = curve_get_point(curve, i);
            cost += from->sample_count > 0 && to->sample_count > 0 &&
                    is_crossed_by_segment(box, get_position(plot, from->x, from->y),
                                          get_position(plot, to->x, to->y));
        }
    }
    return cost;
}

static Rectangle choose_label_box(const Plot *plot, Vector center, double half_width,
                                  const GArray *occupied_boxes)
{
    static const Vector directions[DIRECTION_COUNT] = {
        {0, -1}, {0, 1}, {-0.7, -0.7}, {0.7, 0.7}, {0.7, -0.7}, {-0.7, 0.7}, {-1, 0}, {1, 0}};
    Rectangle best_box = {};
    double min_cost = INFINITY;
    for (int step = 1; step <= DISTANCE_COUNT; step++) {
        for (const Vector *direction = directions; direction < directions + DIRECTION_COUNT;
             direction++) {
            double x =
                center.x + direction->x * step * DISTANCE_STEP + round(direction->x) * half_width;
            double y = center.y + direction->y * step * DISTANCE_STEP +
                       round(direction->y) * LABEL_HALF_HEIGHT;
            Rectangle box = {x - half_width, y - LABEL_HALF_HEIGHT, x + half_width,
                             y + LABEL_HALF_HEIGHT};
            double cost = compute_cost(plot, box, occupied_boxes);
            if (cost < min_cost) {
                best_box = box;
                min_cost = cost;
            }
        }
    }
    return best_box;
}

static void draw_crossover(const Plot *plot, const Crossover *crossover, GArray *occupied_boxes)
{
    Vector center = find_intersection(plot, crossover);
    g_autofree char *label = g_strconcat("≈ ", crossover->label.text, nullptr);
    Rectangle box = choose_label_box(
        plot, center, label_measure_width(label, TICK_FONT_SIZE) / 2 + 4, occupied_boxes);
    g_array_append_val(occupied_boxes, box);
    Vector end = {CLAMP(center.x, box.left, box.right), CLAMP(center.y, box.top, box.bottom)};
    double fraction = RING_RADIUS / hypot(end.x - center.x, end.y - center.y);
    sink_printf(plot->sink,
                "<g class=\"crossover\"><g stroke=\"" TEXT_COLOR
                "\" stroke-width=\"1.3\" fill=\"none\"><circle cx=\"%s\" cy=\"%s\" r=\"%s\"/>\n",
                format_px(center.x).text, format_px(center.y).text, format_px(RING_RADIUS).text);
    svg_draw_line(plot->sink, center.x + fraction * (end.x - center.x),
                  center.y + fraction * (end.y - center.y), end.x, end.y);
    sink_puts(plot->sink, "</g>\n");
    svg_draw_rect(plot->sink, box.left, box.top + 2, box.right - box.left,
                  2 * LABEL_HALF_HEIGHT - 4, "#fff");
    svg_draw_text(plot->sink, (box.left + box.right) / 2, box.bottom - 6, " text-anchor=\"middle\"",
                  label);
    sink_puts(plot->sink, "</g>\n");
}

void plot_draw_crossovers(const Plot *plot)
{
    const GArray *crossovers = plot->panel->crossovers;
    g_autoptr(GArray) occupied_boxes = g_array_new(false, false, sizeof(Rectangle));
    for (guint i = 0; i < crossovers->len; i++) {
        Vector center = find_intersection(plot, &g_array_index(crossovers, Crossover, i));
        Rectangle ring = {center.x - RING_RADIUS, center.y - RING_RADIUS, center.x + RING_RADIUS,
                          center.y + RING_RADIUS};
        g_array_append_val(occupied_boxes, ring);
    }
    for (guint i = 0; i < crossovers->len; i++)
        draw_crossover(plot, &g_array_index(crossovers, Crossover, i), occupied_boxes);
}
