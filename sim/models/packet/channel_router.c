/* Vertices are totally ordered, so each link leads up or down. A packet starts in virtual channel 0
 * and moves to the next at each turn from down to up. Within one virtual channel every route thus
 * goes up and then down, and the channels that wait for each other form no cycle. This holds for
 * any set of routes. The order follows the tiers, so an intact star or fat tree needs just one. */
#include "sim/models/packet/channel_router.h"

#include "base/hash.h"
#include "sim/machine/router.h"

struct ChannelRouter {
    const Machine *machine;
    Router *router;
    Ports *ports;
    RouteTable *routes;
    PortStatsRecorder *recorder;
    bool uses_virtual_channels;
    guint32 *tiers;       /* by vertex of a graph; elsewhere null, as the vertices are in order */
    guint32 *flow_counts; /* by link; only for adaptive routing */
    guint64 random_state;
};

/* Each vertex's distance in hops from the nearest endpoint, by a breadth-first search. */
static guint32 *compute_tiers(const Topology *topology)
{
    /* Linked lists of each vertex's outgoing links, whose entries are link indices plus 1. */
    g_autofree guint32 *first_links = g_new0(guint32, topology->vertex_count);
    g_autofree guint32 *next_links = g_new(guint32, topology->link_count);
    LinkEnds ends;
    for (guint32 link = 0; link < topology->link_count; link++) {
        topology_get_link_ends(topology, link, &ends);
        next_links[link] = first_links[ends.from];
        first_links[ends.from] = link + 1;
    }
    guint32 *tiers = g_new0(guint32, topology->vertex_count), queue_end = 0;
    g_autofree guint32 *queue = g_new(guint32, topology->vertex_count);
    for (; queue_end < topology->endpoint_count; queue_end++)
        queue[queue_end] = queue_end;
    for (guint32 i = 0; i < queue_end; i++) {
        for (guint32 entry = first_links[queue[i]]; entry != 0; entry = next_links[entry - 1]) {
            topology_get_link_ends(topology, entry - 1, &ends);
            if (ends.to >= topology->endpoint_count && tiers[ends.to] == 0) {
                tiers[ends.to] = tiers[ends.from] + 1;
                queue[queue_end++] = ends.to;
            }
        }
    }
    return tiers;
}

ChannelRouter *channel_router_new(const Machine *machine, const PacketParameters *parameters,
                                  gint32 seed, Ports *ports, RouteTable *routes,
                                  PortStatsRecorder *recorder)
{
    ChannelRouter *self = g_new(ChannelRouter, 1);
    *self = (ChannelRouter){
        .machine = machine,
        .router = router_new(machine, seed, false),
        .ports = ports,
        .routes = routes,
        .recorder = recorder,
        .uses_virtual_channels = parameters->flow_control == FLOW_CONTROL_PAUSE,
        .tiers = machine->topology.graph != nullptr ? compute_tiers(&machine->topology) : nullptr,
        .flow_counts =
            machine->routing == ROUTING_ADAPTIVE ? g_new0(guint32, machine->link_count) : nullptr,
        .random_state = hash_splitmix64((guint32)seed),
    };
    return self;
}

void channel_router_free(ChannelRouter *self)
{
    router_free(self->router);
    g_free(self->tiers);
    g_free(self->flow_counts);
    g_free(self);
}

static void configure_port(const ChannelRouter *self, guint32 link)
{
    LinkEnds ends;
    machine_get_link_ends(self->machine, link, &ends);
    bool is_upward = ends.to > ends.from;
    if (self->tiers != nullptr && link < self->machine->topology.link_count &&
        self->tiers[ends.to] != self->tiers[ends.from])
        is_upward = self->tiers[ends.to] > self->tiers[ends.from];
    const LinkProperties *properties = machine_get_link(self->machine, link);
    ports_configure(self->ports, link, properties->bandwidth, properties->latency, is_upward);
}

Route channel_router_choose_links(ChannelRouter *self, guint32 from, guint32 to, double wire_bytes)
{
    switch (self->machine->routing) {
    case ROUTING_SPRAY:
        return router_find_random_route(self->router, from, to,
                                        hash_splitmix64(self->random_state++));
    case ROUTING_ADAPTIVE:
        return router_find_least_loaded_route(self->router, from, to, wire_bytes,
                                              self->flow_counts);
    default:
        return router_find_route(self->router, from, to);
    }
}

guint32 channel_router_add_route(ChannelRouter *self, Route links, Transfer *transfer)
{
    guint32 route = route_table_add(self->routes, links.hop_count, transfer), virtual_channel = 0;
    bool was_upward = true;
    for (guint32 i = 0; i < links.hop_count; i++) {
        guint32 link = links.links[i];
        if (G_UNLIKELY(!ports_is_configured(self->ports, link)))
            configure_port(self, link);
        bool is_upward = ports_is_upward(self->ports, link);
        virtual_channel += self->uses_virtual_channels && is_upward && !was_upward;
        was_upward = is_upward;
        self->routes->words[route + i] = ports_get_channel(self->ports, link, virtual_channel);
    }
    return route;
}

void channel_router_update_load(ChannelRouter *self, guint32 route, int change)
{
    if (self->flow_counts == nullptr && self->recorder == nullptr)
        return;
    for (const guint32 *channel = &self->routes->words[route]; *channel != NO_CHANNEL; channel++) {
        guint32 link = ports_get_link(self->ports, *channel);
        if (self->flow_counts != nullptr)
            self->flow_counts[link] += (guint32)change;
        if (self->recorder != nullptr)
            port_stats_recorder_update_flow_count(self->recorder, link, change);
    }
}
