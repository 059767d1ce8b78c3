#include "sim/machine/machine.h"

#include <math.h>

/* The default bandwidth within a node, relative to the network's. */
static constexpr double NODE_BANDWIDTH_FACTOR = 10;

static guint32 count_task_vertices(const Machine *machine)
{
    const NodeLayout *nodes = machine->nodes;
    return nodes != nullptr && nodes->tasks_per_node > 1 ? nodes->task_count : 0;
}

static bool check_capacity(const Machine *machine, guint32 node_count, GError **error)
{
    const Topology *topology = &machine->topology;
    const NodeLayout *nodes = machine->nodes;
    guint32 capacity = topology->endpoint_count / topology->nic_count;
    if (node_count <= capacity)
        return true;
    g_autoptr(GString) subject = g_string_new(nullptr);
    g_autoptr(GString) advice = g_string_new(nullptr);
    if (topology->graph != nullptr) {
        g_string_assign(subject, topology->graph->path);
        g_string_printf(advice, "no row names node%u", topology->endpoint_count);
    } else {
        Shape default_shape = topology_get_default_shape(topology, node_count);
        g_autofree char *actual = shape_format(&topology->shape, 'x');
        g_autofree char *suggested = shape_format(&default_shape, 'x');
        g_string_printf(subject, "shape=%s", actual);
        g_string_printf(advice, "shape=%s is valid", suggested);
    }
    if (nodes == nullptr)
        return set_usage_error(error, "%s has nodes for only %u of the %u tasks; %s", subject->str,
                               capacity, node_count, advice->str);
    if (nodes->path != nullptr)
        return set_usage_error(
            error, "%s, line %u: node %u is an unknown node, since %s has only %u; %s", nodes->path,
            nodes->highest_node_line, node_count - 1, subject->str, capacity, advice->str);
    return set_usage_error(error, "%s has endpoints for only %u of the %u nodes with nics=%u; %s",
                           subject->str, capacity, node_count, topology->nic_count, advice->str);
}

void machine_allocate_links(Machine *machine)
{
    if (machine->links != nullptr)
        return;
    machine->links = g_new(LinkProperties, machine->link_count);
    for (guint32 link = 0; link < machine->link_count; link++)
        machine->links[link] = machine_get_original_link(machine, link);
}

bool machine_init(Machine *machine, guint32 task_count, const NodeLayout *nodes, GError **error)
{
    Topology *topology = &machine->topology;
    guint32 node_count = nodes != nullptr ? nodes->node_count : task_count;
    machine->nodes = nodes;
    topology->nic_count = nodes != nullptr ? nodes->nic_count : 1;
    if (!topology_init(topology, node_count, error) || !check_capacity(machine, node_count, error))
        return false;
    machine->link_count = topology->link_count;
    machine->vertex_count = topology->vertex_count;
    if (count_task_vertices(machine) > 0) {
        machine->link_count = get_uplink(machine_get_task_duplex_link(machine, task_count));
        machine->vertex_count += task_count + node_count;
    }
    if (count_task_vertices(machine) > 0 || topology->graph != nullptr)
        machine_allocate_links(machine);
    return true;
}

void machine_clear(Machine *machine)
{
    topology_clear(&machine->topology);
    g_clear_pointer(&machine->links, g_free);
}

/* A task's outgoing and incoming links share the latency of a message within the node. */
static LinkProperties get_task_link(const Machine *machine, guint32 link)
{
    const NodeLayout *nodes = machine->nodes;
    Time latency =
        nodes->latency != TIME_NEVER ? nodes->latency : machine->default_link.latency / 2;
    return (LinkProperties){.bandwidth = nodes->bandwidth > 0 ? nodes->bandwidth
                                                              : NODE_BANDWIDTH_FACTOR *
                                                                    machine->default_link.bandwidth,
                            .latency = link % 2 == 0 ? latency / 2 : latency - latency / 2};
}

LinkProperties machine_get_original_link(const Machine *machine, guint32 link)
{
    if (link >= machine->topology.link_count)
        return get_task_link(machine, link);
    LinkProperties properties = machine->default_link;
    if (machine->topology.graph != nullptr) {
        const GraphCable *cable = graph_get_cable(machine->topology.graph, link / 2);
        if (cable->bandwidth > 0)
            properties.bandwidth = cable->bandwidth;
        if (cable->latency != TIME_NEVER)
            properties.latency = cable->latency;
    }
    return properties;
}

bool machine_get_link_ends(const Machine *machine, guint32 link, LinkEnds *ends)
{
    if (link < machine->topology.link_count)
        return topology_get_link_ends(&machine->topology, link, ends);
    if (link / 2 < machine_get_task_duplex_link(machine, 0))
        return false;
    guint32 task = link / 2 - machine_get_task_duplex_link(machine, 0),
            first_task = machine->topology.vertex_count,
            first_crossbar = first_task + count_task_vertices(machine);
    *ends = get_duplex_link_ends(link, first_task + task,
                                 first_crossbar + machine->nodes->locations[task].node);
    return true;
}

bool machine_is_endpoint(const Machine *machine, guint32 vertex)
{
    const Topology *topology = &machine->topology;
    return vertex < topology->vertex_count
               ? vertex < topology->endpoint_count
               : vertex - topology->vertex_count < count_task_vertices(machine);
}

guint32 machine_get_task_endpoint(const Machine *machine, guint32 task)
{
    if (machine->nodes == nullptr)
        return task;
    TaskLocation location = machine->nodes->locations[task];
    return topology_get_endpoint(&machine->topology, location.node,
                                 location.local_index % machine->topology.nic_count);
}

double machine_get_route_bandwidth(const Machine *machine, Route route)
{
    if (machine->links == nullptr)
        return machine->default_link.bandwidth;
    double bandwidth = INFINITY;
    for (guint32 i = 0; i < route.hop_count; i++)
        bandwidth = MIN(bandwidth, machine->links[route.links[i]].bandwidth);
    return bandwidth;
}

char *machine_format_vertex_name(const Machine *machine, guint32 vertex)
{
    if (vertex < machine->topology.vertex_count)
        return topology_format_vertex_name(&machine->topology, vertex);
    guint32 index = vertex - machine->topology.vertex_count,
            task_count = count_task_vertices(machine);
    return index < task_count ? g_strdup_printf("task %u", index)
                              : g_strdup_printf("crossbar %u", index - task_count);
}

char *machine_format_link_name(const Machine *machine, guint32 link)
{
    LinkEnds ends = {};
    machine_get_link_ends(machine, link, &ends);
    g_autofree char *from = machine_format_vertex_name(machine, ends.from);
    g_autofree char *to = machine_format_vertex_name(machine, ends.to);
    return g_strconcat(from, " -> ", to, nullptr);
}
