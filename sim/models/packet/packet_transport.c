#include "sim/models/packet/packet_transport.h"

#include "sim/machine/router.h"
#include "sim/models/packet/connections.h"

typedef struct {
    Transport transport;
    Model *model;
    const FabricParameters *parameters;
    Router *router; /* of the routes on an idle network */
    Connections *connections;
    PortStatsRecorder *recorder; /* or null */
} PacketTransport;

static Route find_idle_route(const PacketTransport *self, const Message *message)
{
    return router_find_route(self->router, message->tasks[SIDE_SEND], message->tasks[SIDE_RECEIVE]);
}

static Time get_start_delay(Transport *transport, const Message *message)
{
    const PacketTransport *self = (PacketTransport *)transport;
    bool is_unroutable =
        self->parameters->machine.has_failed_link && find_idle_route(self, message).hop_count == 0;
    return is_unroutable ? TIME_NEVER : 0;
}

static void start_transfer(Transport *transport, Message *message, Time now)
{
    connections_send(((PacketTransport *)transport)->connections, message, now);
}

static bool advance_transport(Transport *transport, Time, Time limit)
{
    const PacketTransport *self = (PacketTransport *)transport;
    MessageQueue arrivals = {};
    Time time = connections_advance(self->connections, limit, &arrivals);
    while (!message_queue_is_empty(&arrivals))
        protocol_deliver(self->model, message_queue_pop(&arrivals), time);
    return time != TIME_NEVER;
}

static Time get_link_time(const Machine *machine, guint32 link, guint32 wire_bytes)
{
    return get_transmission_time((double)TIME_S / machine_get_link(machine, link)->bandwidth,
                                 wire_bytes);
}

/* The time of a message alone on the route, without latencies. It is the longest chain of
 * transmissions: the first packet up to some link, the other full packets on the slowest link up to
 * there, and the last packet from there on. */
static Time compute_transfer_time(const FabricParameters *parameters, Route route, gint64 bytes)
{
    const PacketParameters *packets = &parameters->packets;
    gint64 packet_count = count_packets(packets, bytes);
    Time first_packet_time = 0, slowest_time = 0, total = 0;
    for (guint32 i = 0; i < route.hop_count; i++) {
        if (packet_count > 1) {
            Time time =
                get_link_time(&parameters->machine, route.links[i], packets->mtu + packets->header);
            first_packet_time = saturating_add(first_packet_time, time);
            slowest_time = MAX(slowest_time, time);
            Time full_packets_time = saturating_add(
                first_packet_time, saturating_multiply(slowest_time, packet_count - 2));
            total = MAX(total, full_packets_time);
        }
        total = saturating_add(total, get_link_time(&parameters->machine, route.links[i],
                                                    get_last_wire_bytes(packets, bytes)));
    }
    return total;
}

static void get_idle_costs(Transport *transport, const Message *message, Time costs[COST_COUNT])
{
    const PacketTransport *self = (PacketTransport *)transport;
    Route route = find_idle_route(self, message);
    costs[COST_LATENCY] = machine_get_route_latency(&self->parameters->machine, route);
    costs[COST_TRANSFER] = compute_transfer_time(self->parameters, route, message->bytes);
}

static LinkStats *finish_transport(Transport *transport)
{
    PacketTransport *self = (PacketTransport *)transport;
    LinkStats *stats =
        self->recorder != nullptr ? port_stats_recorder_finish(self->recorder) : nullptr;
    connections_free(self->connections);
    router_free(self->router);
    g_free(self);
    return stats;
}

Transport *packet_transport_new(const FabricParameters *parameters, const Settings *settings,
                                Model *model)
{
    const Machine *machine = &parameters->machine;
    PacketTransport *self = g_new(PacketTransport, 1);
    *self = (PacketTransport){
        .transport = {get_start_delay, start_transfer, advance_transport, get_idle_costs,
                      finish_transport},
        .model = model,
        .parameters = parameters,
        .router = router_new(machine, settings->seed, false),
    };
    if (settings->record_flags & (RECORD_ANALYSIS | RECORD_LINK_LOAD | RECORD_PORT_STATS))
        self->recorder = port_stats_recorder_new(machine->link_count);
    self->connections =
        connections_new(&parameters->packets, machine, settings, model, self->recorder);
    return &self->transport;
}
