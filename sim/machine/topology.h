/* A network as a graph. Its first vertices are the endpoints (NICs), and the others are switches,
 * in ascending order of tier. Each direction of a cable is a link of its own. */
#pragma once

#include "base/suboptions.h"
#include "sim/machine/graph.h"

/* log2(TASKS_MAX): the maximum number of torus dimensions of size 2 or more. */
constexpr int MAX_SHAPE_SIZES = 24;

typedef struct {
    guint32 size_count; /* 0 if none was given */
    guint32 sizes[MAX_SHAPE_SIZES];
} Shape;

/* A Shape, from "4x4x2". */
SuboptionParser suboption_parse_shape;

/* Indexes the table of topologies. Each comment lists the sizes of a shape. */
typedef enum {
    TOPOLOGY_STAR,      /* endpoints */
    TOPOLOGY_TORUS,     /* the size of each dimension */
    TOPOLOGY_FAT_TREE,  /* endpoints per leaf, leaves, spines; optionally pods, cores per spine */
    TOPOLOGY_DRAGONFLY, /* groups, routers per group, endpoints per router */
    TOPOLOGY_GRAPH,     /* no shape */
} TopologyKind;

typedef struct {
    /* The inputs of topology_init(). */
    TopologyKind kind;
    Shape shape;
    double oversubscription; /* of a fat tree's default shape; 0 if it is not given */
    bool has_rails;          /* a fat tree's leaves each serve one NIC index */
    guint32 nic_count;       /* endpoints per node */
    Graph *graph;            /* of TOPOLOGY_GRAPH; owned */

    guint32 endpoint_count, vertex_count;
    guint32 link_count;    /* an upper bound on link indices, some of which may be unused */
    guint32 max_hop_count; /* of the routes that this file computes */
} Topology;

/* The routes between two endpoints that a topology computes without a search. */
typedef enum {
    ROUTES_SHORTEST,
    ROUTES_NONMINIMAL, /* a dragonfly's, through a third group */
} RouteFamily;

/* The value of --network for a TopologyKind; null past the last. */
const char *topology_get_name(guint kind);

/* Checks the shape, or chooses one for `node_count` nodes, and fills in the other fields. */
bool topology_init(Topology *topology, guint32 node_count, GError **error);
void topology_clear(Topology *topology);
/* A valid shape for `node_count` nodes. Not for TOPOLOGY_GRAPH. */
Shape topology_get_default_shape(const Topology *topology, guint32 node_count);

guint32 topology_get_endpoint(const Topology *topology, guint32 node, guint32 nic);
/* Returns false if the link index is unused. */
bool topology_get_link_ends(const Topology *topology, guint32 link, LinkEnds *ends);

/* These three take two different endpoints, and not TOPOLOGY_GRAPH. The two that write links to
 * `route` return their count. */
guint32 topology_compute_static_route(const Topology *topology, guint32 from, guint32 to,
                                      guint32 *route);
double topology_count_routes(const Topology *topology, RouteFamily family, guint32 from,
                             guint32 to);
/* The routes of a family that has any divide `position`, from 0 up to 1, into equal intervals. */
guint32 topology_compute_route(const Topology *topology, RouteFamily family, guint32 from,
                               guint32 to, double position, guint32 *route);

/* Each returns a new string. */
char *topology_format_vertex_name(const Topology *topology, guint32 vertex);
char *shape_format(const Shape *shape, char separator);
