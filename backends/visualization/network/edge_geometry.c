/* The two directions of a cable are parallel lines, each on the right of its direction. */
#include "backends/visualization/network/layout.h"
#include "backends/visualization/svg_canvas.h"

#include <math.h>

static constexpr double OUTLINE_GAP = 3;
static constexpr double WRAPPED_LENGTH = 16; /* beyond the vertex, at the highest line width */
static constexpr double MIN_ARROW_EDGE_LENGTH = 44;

static DiagramPoint move_point(DiagramPoint point, DiagramPoint direction, double distance)
{
    return (DiagramPoint){point.x + direction.x * distance, point.y + direction.y * distance};
}

static DiagramPoint get_direction(DiagramPoint from, DiagramPoint to)
{
    double length = fmax(hypot(to.x - from.x, to.y - from.y), 1e-9);
    return (DiagramPoint){(to.x - from.x) / length, (to.y - from.y) / length};
}

static DiagramPoint rotate_clockwise(DiagramPoint direction)
{
    return (DiagramPoint){-direction.y, direction.x};
}

/* The distance from the vertex's center to its border. */
static double measure_radius(const DiagramVertex *vertex, DiagramPoint direction)
{
    return fmin(vertex->width / 2 / fmax(fabs(direction.x), 1e-9),
                vertex->height / 2 / fmax(fabs(direction.y), 1e-9));
}

static void append_point(GString *path, const char *command, DiagramPoint point)
{
    g_string_append_printf(path, "%s%s %s", command, format_px(point.x).text,
                           format_px(point.y).text);
}

/* A point of a quadratic Bézier curve. */
static DiagramPoint evaluate_curve(const DiagramPoint points[3], double t)
{
    double a = (1 - t) * (1 - t), b = 2 * t * (1 - t), c = t * t;
    return (DiagramPoint){a * points[0].x + b * points[1].x + c * points[2].x,
                          a * points[0].y + b * points[1].y + c * points[2].y};
}

/* Half an arrowhead, on the side away from the opposite edge. */
static char *format_arrowhead(DiagramPoint tip, DiagramPoint direction, double line_width)
{
    GString *path = g_string_new(nullptr);
    DiagramPoint base = move_point(tip, direction, -3.6 * line_width);
    append_point(path, "M", tip);
    append_point(path, "L", move_point(base, rotate_clockwise(direction), 1.6 * line_width));
    append_point(path, "L", base);
    return g_string_free(g_string_append_c(path, 'z'), false);
}

static void build_outline(const DiagramVertex *vertex, DiagramEdge *edge, GString *path)
{
    double radius = vertex->height / 2 + OUTLINE_GAP, x = vertex->center.x, y = vertex->center.y,
           half_length = (vertex->width - (vertex->is_switch ? 0.6 : 1) * vertex->height) / 2;
    for (int side = 1; side >= -1; side -= 2) {
        append_point(path, side > 0 ? "M" : "L",
                     (DiagramPoint){x + side * half_length, y - side * radius});
        append_point(path, "A", (DiagramPoint){radius, radius});
        append_point(path, " 0 0 1 ", (DiagramPoint){x + side * half_length, y + side * radius});
    }
    g_string_append_c(path, 'z');
    edge->queue_position = (DiagramPoint){x + half_length + radius, y - radius};
    edge->pause_position = (DiagramPoint){x - half_length - radius, y - radius};
    edge->fault_position = (DiagramPoint){x, y - radius - 12};
}

static void build_wrapped_edge(const NetworkDiagram *diagram, DiagramEdge *edge, GString *path)
{
    const DiagramVertex *from = diagram_get_vertex(diagram, edge->from),
                        *to = diagram_get_vertex(diagram, edge->to);
    DiagramPoint direction = get_direction(to->center, from->center);
    double offset = 0.62 * diagram->line_width,
           length = measure_radius(from, direction) + MIN(WRAPPED_LENGTH, 0.6 * from->height);
    DiagramPoint start = move_point(from->center, rotate_clockwise(direction), offset),
                 end = move_point(to->center, rotate_clockwise(direction), offset);
    append_point(path, "M", start);
    append_point(path, "L", move_point(start, direction, length));
    append_point(path, "M", move_point(end, direction, -length));
    append_point(path, "L", end);
    edge->queue_position = edge->fault_position = move_point(start, direction, length);
    edge->pause_position = move_point(edge->queue_position, rotate_clockwise(direction), 10);
}

static void build_curve(const NetworkDiagram *diagram, DiagramEdge *edge, bool is_arc,
                        GString *path)
{
    const DiagramVertex *from = diagram_get_vertex(diagram, edge->from),
                        *to = diagram_get_vertex(diagram, edge->to);
    DiagramPoint direction = get_direction(from->center, to->center),
                 normal = rotate_clockwise(direction);
    double length = fmax(hypot(to->center.x - from->center.x, to->center.y - from->center.y), 1);
    DiagramPoint points[3] = {from->center, move_point(from->center, direction, length / 2),
                              to->center};
    if (is_arc) {
        DiagramPoint center = {DIAGRAM_WIDTH / 2.0, DIAGRAM_HEIGHT / 2.0};
        double distance = hypot(center.x - points[1].x, center.y - points[1].y);
        points[1] = move_point(points[1], get_direction(points[1], center),
                               fmin(10 + 0.4 * length, 0.7 * distance));
    }
    for (int i = 0; i < 3; i++)
        points[i] = move_point(points[i], normal, 0.62 * diagram->line_width);
    append_point(path, "M", points[0]);
    if (is_arc)
        append_point(path, "Q", points[1]);
    append_point(path, is_arc ? " " : "L", points[2]);

    double radius = measure_radius(from, direction);
    edge->queue_position = evaluate_curve(points, fmin((radius + 13) / length, 0.4));
    edge->pause_position = evaluate_curve(points, fmin((radius + 33) / length, 0.62));
    edge->fault_position = evaluate_curve(points, length > 150 ? 0.42 : 0.5);
    if (length >= MIN_ARROW_EDGE_LENGTH) {
        DiagramPoint tip = evaluate_curve(points, 0.68);
        edge->arrowhead = format_arrowhead(tip, get_direction(evaluate_curve(points, 0.64), tip),
                                           diagram->line_width);
    }
}

void diagram_compute_edge_geometry(const NetworkDiagram *diagram, DiagramEdge *edge,
                                   EdgeShape shape)
{
    GString *path = g_string_new(nullptr);
    if (edge->from == edge->to)
        build_outline(diagram_get_vertex(diagram, edge->from), edge, path);
    else if (shape == EDGE_WRAPPED)
        build_wrapped_edge(diagram, edge, path);
    else
        build_curve(diagram, edge, shape == EDGE_ARC, path);
    edge->path = g_string_free(path, false);
    if (edge->arrowhead == nullptr)
        edge->arrowhead = g_strdup("");
}
