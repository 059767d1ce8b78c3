/* The graph of a file. Duplex link n is its n-th cable. Only a search finds its routes. */
#include "sim/machine/topologies/topology_type.h"

static TopologySize compute_size(const Topology *topology)
{
    const Graph *graph = topology->graph;
    return (TopologySize){graph->endpoint_count, graph->switch_names->len, 2.0 * graph->cables->len,
                          0};
}

static bool get_link_ends(const Topology *topology, guint32 link, LinkEnds *ends)
{
    LinkEnds cable = graph_get_cable(topology->graph, link / 2)->ends;
    *ends = get_duplex_link_ends(link, cable.from, cable.to);
    return true;
}

static char *format_switch_name(const Topology *topology, guint32 index)
{
    return g_strdup(topology->graph->switch_names->pdata[index]);
}

const TopologyType graph_topology_type = {
    .name = "graph",
    .compute_size = compute_size,
    .get_link_ends = get_link_ends,
    .format_switch_name = format_switch_name,
};
