/* The layouts on concentric ellipses: a star and a dragonfly. */
#include "backends/visualization/network/layout.h"

#include <math.h>

static constexpr int MAX_STAR_NODE_COUNT = 64;
static constexpr int MAX_ENDPOINT_COUNT = 64;
static constexpr int MAX_ROUTER_COUNT = 40;
static constexpr int MAX_RANGE_COUNT = 12;
static constexpr int ELLIPSE_SEGMENT_COUNT = 720;
static constexpr double GROUP_GAP = 0.14; /* the fraction of a group's arc that stays empty */

static DiagramPoint get_ellipse_point(DiagramPoint radii, double segment)
{
    double angle = 2 * G_PI * segment / ELLIPSE_SEGMENT_COUNT;
    return (DiagramPoint){DIAGRAM_WIDTH / 2.0 + radii.x * sin(angle),
                          DIAGRAM_HEIGHT / 2.0 - radii.y * cos(angle)};
}

static double measure_segment(DiagramPoint radii, int segment)
{
    DiagramPoint a = get_ellipse_point(radii, segment), b = get_ellipse_point(radii, segment + 1);
    return hypot(b.x - a.x, b.y - a.y);
}

double measure_ellipse(DiagramPoint radii)
{
    double perimeter = 0;
    for (int segment = 0; segment < ELLIPSE_SEGMENT_COUNT; segment++)
        perimeter += measure_segment(radii, segment);
    return perimeter;
}

DiagramPoint locate_on_ellipse(DiagramPoint radii, double fraction)
{
    double remaining = fraction * measure_ellipse(radii);
    int segment = 0;
    for (; remaining > measure_segment(radii, segment); segment++)
        remaining -= measure_segment(radii, segment);
    return get_ellipse_point(radii, segment + remaining / measure_segment(radii, segment));
}

void lay_out_star(NetworkDiagram *diagram)
{
    const Topology *star = &diagram->run->machine->topology;
    VertexRanges nodes = topology_get_node_ranges(star);
    if (nodes.count > MAX_STAR_NODE_COUNT) {
        nodes.range_size = compute_range_size(nodes.count, 16);
        g_string_append(diagram->note, "Aggregated by ranges of nodes. ");
    }
    guint32 count = count_ranges(&nodes);
    DiagramPoint radii = {count <= 8 ? 300 : 400, DIAGRAM_HEIGHT / 2.0 - 24};
    diagram_assign_nodes(diagram, &nodes, 0);
    for (guint32 i = 0; i < count; i++)
        diagram_add_range(diagram, &nodes, i,
                          locate_on_ellipse(radii, fmod(0.75 + (double)i / count, 1)),
                          MIN(0.8 * measure_ellipse(radii) / count, 130));
    diagram_add_topology_vertex(diagram, star->endpoint_count,
                                (DiagramPoint){DIAGRAM_WIDTH / 2.0, DIAGRAM_HEIGHT / 2.0}, 100);
}

/* Adds `ranges` on an ellipse, with a gap after each of `group_count` groups. Each range has
 * `vertices_per_range` vertices of the topology, counted from `first_vertex`. */
static void add_ring(NetworkDiagram *diagram, const VertexRanges *ranges, DiagramPoint radii,
                     guint32 group_count, guint32 first_vertex, guint32 vertices_per_range)
{
    const Topology *dragonfly = &diagram->run->machine->topology;
    guint32 count = count_ranges(ranges), group_size = count / group_count,
            end_vertex = ranges->is_switch ? dragonfly->vertex_count : dragonfly->endpoint_count;
    double max_width = MIN(0.74 * measure_ellipse(radii) / count, 110);
    for (guint32 vertex = first_vertex; vertex < end_vertex; vertex++)
        diagram->vertex_indices[vertex] =
            diagram->vertices->len + (vertex - first_vertex) / vertices_per_range;
    for (guint32 i = 0; i < count; i++) {
        guint32 group = i / group_size;
        double offset = GROUP_GAP / 2 + (1 - GROUP_GAP) * (i % group_size + 0.5) / group_size;
        DiagramPoint center = locate_on_ellipse(radii, (group + offset) / group_count);
        if (vertices_per_range == 1)
            diagram_add_topology_vertex(diagram, first_vertex + i, center, MIN(max_width, 44));
        else
            diagram_add_range(diagram, ranges, i, center, max_width);
    }
}

void lay_out_dragonfly(NetworkDiagram *diagram)
{
    const Topology *dragonfly = &diagram->run->machine->topology;
    const guint32 *sizes = dragonfly->shape.sizes;
    guint32 group_count = sizes[0], routers_per_range = 1;
    VertexRanges routers = {"router", "routers", group_count * sizes[1], 1, true};
    VertexRanges endpoints = {"node", "nodes", dragonfly->endpoint_count, 1, false};
    if (dragonfly->nic_count > 1)
        endpoints = (VertexRanges){"NIC", "NICs", endpoints.count, 1, false};
    if (routers.count > MAX_ROUTER_COUNT) {
        routers = (VertexRanges){"group", "groups", group_count,
                                 compute_range_size(group_count, MAX_RANGE_COUNT), true};
        routers_per_range = routers.range_size * sizes[1];
        group_count = count_ranges(&routers);
    }
    if (endpoints.count > MAX_ENDPOINT_COUNT || routers_per_range > 1) {
        endpoints.range_size = routers_per_range * sizes[2];
        g_string_append_printf(diagram->note, "Aggregated by %s. ",
                               routers_per_range > 1 ? "group" : "router");
    }
    g_string_append(diagram->note, routers_per_range == 1 ? "Router i.j is in group i. "
                                                          : "The inner ring has the groups. ");
    add_ring(diagram, &endpoints, (DiagramPoint){420, DIAGRAM_HEIGHT / 2.0 - 16}, group_count, 0,
             endpoints.range_size);
    add_ring(diagram, &routers, (DiagramPoint){endpoints.range_size > 1 ? 310 : 345, 128},
             group_count, dragonfly->endpoint_count, routers_per_range);
}

EdgeShape select_dragonfly_edge_shape(const DiagramVertex *from, const DiagramVertex *to)
{
    return from->is_switch && to->is_switch ? EDGE_ARC : EDGE_STRAIGHT;
}
