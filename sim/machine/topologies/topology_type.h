/* One row of the table of topologies in sim/machine/topology.c, and helpers for the rows. */
#pragma once

#include "sim/machine/route_position.h"
#include "sim/machine/topology.h"

#include <math.h>

/* In floating point, because the products of an unchecked shape can overflow any integer type. */
typedef struct {
    double endpoint_count, switch_count, link_count, max_hop_count;
} TopologySize;

/* See topology_count_routes() and topology_compute_route(). */
typedef struct {
    double (*count_routes)(const Topology *topology, guint32 from, guint32 to);
    guint32 (*compute_route)(const Topology *topology, guint32 from, guint32 to, double position,
                             guint32 *route);
} RouteGenerator;

typedef struct {
    const char *name; /* the value of --network */
    /* Null if every shape is valid. Returns null, or a text that completes "shape=...". */
    const char *(*check_shape)(const Topology *topology);
    /* A valid shape with at least `endpoint_count` endpoints. */
    Shape (*get_default_shape)(const Topology *topology, guint32 endpoint_count);
    TopologySize (*compute_size)(const Topology *topology);
    bool (*get_link_ends)(const Topology *topology, guint32 link, LinkEnds *ends);
    /* `index` counts from the first switch. Null if there are no switches. */
    char *(*format_switch_name)(const Topology *topology, guint32 index);
    guint32 (*compute_static_route)(const Topology *topology, guint32 from, guint32 to,
                                    guint32 *route);
    /* By RouteFamily. If null, the static route is the only shortest one, and there is no other. */
    RouteGenerator route_generators[2];
} TopologyType;

extern const TopologyType star_topology_type, torus_topology_type, fat_tree_topology_type,
    dragonfly_topology_type, graph_topology_type;

static inline guint32 divide_rounding_up(guint32 a, guint32 b)
{
    return (a + b - 1) / b;
}

static inline guint32 get_square_side(guint32 endpoint_count)
{
    return (guint32)ceil(sqrt(endpoint_count));
}
