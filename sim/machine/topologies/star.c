/* Each endpoint has a duplex link to one switch. Duplex link n is that of endpoint n. */
#include "sim/machine/topologies/topology_type.h"

static const char *check_shape(const Topology *star)
{
    return star->shape.size_count == 1 ? nullptr : "must be the number of nodes";
}

static Shape get_default_shape(const Topology *, guint32 endpoint_count)
{
    return (Shape){1, {endpoint_count}};
}

static TopologySize compute_size(const Topology *star)
{
    return (TopologySize){star->shape.sizes[0], 1, 2.0 * star->shape.sizes[0], 2};
}

static bool get_link_ends(const Topology *star, guint32 link, LinkEnds *ends)
{
    *ends = get_duplex_link_ends(link, link / 2, star->endpoint_count);
    return true;
}

static char *format_switch_name(const Topology *, guint32)
{
    return g_strdup("switch");
}

static guint32 compute_static_route(const Topology *, guint32 from, guint32 to, guint32 *route)
{
    route[0] = get_uplink(from);
    route[1] = get_downlink(to);
    return 2;
}

const TopologyType star_topology_type = {
    .name = "star",
    .check_shape = check_shape,
    .get_default_shape = get_default_shape,
    .compute_size = compute_size,
    .get_link_ends = get_link_ends,
    .format_switch_name = format_switch_name,
    .compute_static_route = compute_static_route,
};
