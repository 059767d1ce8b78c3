/* The layout of a machine, which the page and the SVG share. A vertex is a node or a switch, or a
 * range of them in a large machine. An edge is all links from one vertex to another. Lengths are
 * in pixels. */
#pragma once

#include "sim/results/run.h"

constexpr int DIAGRAM_WIDTH = 960;
constexpr int DIAGRAM_HEIGHT = 400;
constexpr guint32 NO_EDGE = G_MAXUINT32;
constexpr int TORUS_AXIS_COUNT = 3;

typedef struct {
    double x, y;
} DiagramPoint;

typedef struct {
    DiagramPoint center;
    double width, height;
    char *name;  /* "leaves 4–7" */
    char *label; /* the text inside it; empty if none fits */
    double font_size;
    bool is_switch;
    guint32 task_count, first_task, last_task;
    guint32 coordinates[TORUS_AXIS_COUNT]; /* on a torus */
} DiagramVertex;

/* If `from` equals `to`, the links within that vertex, which are drawn as its outline. */
typedef struct {
    guint32 from, to;
    guint32 link_count, first_link;
    guint32 changed_link_count, failed_link_count; /* by --link; the first includes the second */
    char *name;
    char *fault;                 /* "slow: 100 MB/s"; null if no link is changed */
    char *path;                  /* SVG path data */
    char *arrowhead;             /* SVG path data; may be empty */
    DiagramPoint queue_position; /* near the sending end */
    DiagramPoint pause_position, fault_position;
} DiagramEdge;

typedef struct {
    DiagramPoint center;
    char *text;
} DiagramCaption;

typedef struct {
    const Run *run;
    GArray *vertices;        /* DiagramVertex */
    GArray *edges;           /* DiagramEdge */
    GArray *captions;        /* DiagramCaption */
    guint32 *vertex_indices; /* by vertex of the machine */
    guint32 *edge_indices;   /* by link; NO_EDGE for an unused index */
    double line_width;       /* of an edge with the highest load */
    GString *note;           /* sentences on aggregation and notation */
} NetworkDiagram;

/* `run->machine` must not be null. */
NetworkDiagram *network_diagram_new(const Run *run);
void network_diagram_free(NetworkDiagram *diagram);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NetworkDiagram, network_diagram_free)

static inline DiagramVertex *diagram_get_vertex(const NetworkDiagram *diagram, guint32 index)
{
    return &g_array_index(diagram->vertices, DiagramVertex, index);
}

static inline DiagramEdge *diagram_get_edge(const NetworkDiagram *diagram, guint32 index)
{
    return &g_array_index(diagram->edges, DiagramEdge, index);
}

/* --link changes both directions, so only one of the two edges has a label. */
static inline bool diagram_edge_has_fault_label(const DiagramEdge *edge)
{
    return edge->fault != nullptr && edge->from <= edge->to;
}

/* Returns a new string: "node 3, tasks 12–15". */
char *diagram_describe_vertex(const NetworkDiagram *diagram, const DiagramVertex *vertex);
