/* The layouts of the topologies. Each adds the diagram's vertices and captions, and sets
 * `vertex_indices` for the vertices of the topology. */
#pragma once

#include "backends/visualization/network/diagram.h"

constexpr double MIN_LABEL_FONT_SIZE = 7.5; /* a smaller label is omitted */

typedef enum {
    EDGE_STRAIGHT,
    EDGE_ARC,     /* curved towards the center of the diagram */
    EDGE_WRAPPED, /* a short segment at each end, directed away from the other end */
} EdgeShape;

void lay_out_star(NetworkDiagram *diagram);
void lay_out_torus(NetworkDiagram *diagram);
void lay_out_fat_tree(NetworkDiagram *diagram);
void lay_out_dragonfly(NetworkDiagram *diagram);
void lay_out_graph(NetworkDiagram *diagram);

EdgeShape select_torus_edge_shape(const DiagramVertex *from, const DiagramVertex *to);
EdgeShape select_dragonfly_edge_shape(const DiagramVertex *from, const DiagramVertex *to);

/* Sets the edge's paths and positions. */
void diagram_compute_edge_geometry(const NetworkDiagram *diagram, DiagramEdge *edge,
                                   EdgeShape shape);

/* `count` items, of which each `range_size` consecutive ones are one vertex. */
typedef struct {
    const char *singular, *plural;
    guint32 count, range_size;
    bool is_switch;
} VertexRanges;

/* The smallest range size that divides `count` items into at most `max_range_count` ranges. */
static inline guint32 compute_range_size(guint32 count, guint32 max_range_count)
{
    return MAX((count + max_range_count - 1) / MAX(max_range_count, 1), 1);
}

static inline guint32 count_ranges(const VertexRanges *ranges)
{
    return (ranges->count + ranges->range_size - 1) / ranges->range_size;
}

/* The label is the first of `name` and `short_label` that fits in `max_width`. The result is valid
 * until the next call. */
DiagramVertex *diagram_add_vertex(NetworkDiagram *diagram, const char *name,
                                  const char *short_label, bool is_switch, DiagramPoint center,
                                  double max_width);
DiagramVertex *diagram_add_range(NetworkDiagram *diagram, const VertexRanges *ranges, guint32 index,
                                 DiagramPoint center, double max_width);
/* Adds one endpoint or switch of the topology, under its name in reports. */
DiagramVertex *diagram_add_topology_vertex(NetworkDiagram *diagram, guint32 topology_vertex,
                                           DiagramPoint center, double max_width);
void diagram_add_caption(NetworkDiagram *diagram, DiagramPoint center, const char *text);
/* Assigns all NICs of each node to the vertex of its range. Those start at `first_index`. */
void diagram_assign_nodes(NetworkDiagram *diagram, const VertexRanges *nodes, guint32 first_index);
/* The nodes of the topology, one in each range. */
VertexRanges topology_get_node_ranges(const Topology *topology);
/* Returns a new string: "4" or "4–7". */
char *format_index_range(guint32 first, guint32 last);

/* The perimeter of an ellipse. */
double measure_ellipse(DiagramPoint radii);
/* The point at `fraction` of the perimeter, clockwise from the top, around the diagram's center. */
DiagramPoint locate_on_ellipse(DiagramPoint radii, double fraction);
