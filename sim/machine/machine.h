/* The links of a whole machine: those of its topology, and then those within its nodes.
 *
 * If a node may have several tasks, each task is a vertex with a duplex link to its node's
 * crossbar. A message within a node uses only these, and any other only the topology's. The
 * vertices are the topology's, then the tasks, then the crossbars. */
#pragma once

#include "sim/machine/nodes.h"
#include "sim/machine/topology.h"

typedef enum {
    ROUTING_STATIC,
    ROUTING_ECMP,
    ROUTING_ADAPTIVE,
    ROUTING_SPRAY, /* only for packets */
} Routing;

/* Immutable once its links are changed, so runs on several threads can share it. */
typedef struct {
    /* The inputs of machine_init(). */
    Topology topology;
    guint routing; /* Routing */
    LinkProperties default_link;

    const NodeLayout *nodes; /* or null */
    guint32 link_count, vertex_count;
    LinkProperties *links; /* by link; null if all equal `default_link` */
    bool has_changed_link; /* by --link */
    bool has_failed_link;
} Machine;

/* `nodes` may be null, and must outlive the machine. */
bool machine_init(Machine *machine, guint32 task_count, const NodeLayout *nodes, GError **error);
void machine_clear(Machine *machine);
/* Makes `links` non-null. */
void machine_allocate_links(Machine *machine);
/* Applies one value of --link, such as "leaf0:spine1,latency=5us". */
bool machine_change_link(Machine *machine, const char *text, GError **error);

static inline const LinkProperties *machine_get_link(const Machine *machine, guint32 link)
{
    return machine->links != nullptr ? &machine->links[link] : &machine->default_link;
}

/* The properties that the link has without --link. */
LinkProperties machine_get_original_link(const Machine *machine, guint32 link);
/* Returns false if the link index is unused. */
bool machine_get_link_ends(const Machine *machine, guint32 link, LinkEnds *ends);
/* Whether routes start and end at the vertex. A torus or a graph also forwards through these. */
bool machine_is_endpoint(const Machine *machine, guint32 vertex);
/* The endpoint of the topology that the task uses. */
guint32 machine_get_task_endpoint(const Machine *machine, guint32 task);
/* The duplex link between the task and its node's crossbar. */
static inline guint32 machine_get_task_duplex_link(const Machine *machine, guint32 task)
{
    return (machine->topology.link_count + 1) / 2 + task;
}

static inline Time machine_get_route_latency(const Machine *machine, Route route)
{
    if (machine->links == nullptr)
        return saturating_multiply(machine->default_link.latency, route.hop_count);
    Time latency = 0;
    for (guint32 i = 0; i < route.hop_count; i++)
        latency = saturating_add(latency, machine->links[route.links[i]].latency);
    return latency;
}

/* The bandwidth of the route's slowest link. */
double machine_get_route_bandwidth(const Machine *machine, Route route);

/* Each returns a new string: "leaf 0", "node 3 -> leaf 0". */
char *machine_format_vertex_name(const Machine *machine, guint32 vertex);
char *machine_format_link_name(const Machine *machine, guint32 link);
