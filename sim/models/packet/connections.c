/* A connection has at most one new packet at its source port, and creates the next when that one
 * has left. So memory does not depend on message sizes, and a host's connections take turns.
 *
 * A retransmission timer is simulated only for a packet or acknowledgement that is dropped. Each
 * payload is thus in exactly one packet, acknowledgement or timer until it is acknowledged, and
 * counts can replace sequence numbers. */
#include "sim/models/packet/connections.h"

#include "base/hash.h"
#include "base/units.h"
#include "sim/models/fabric/protocol.h"
#include "sim/models/packet/congestion_window.h"
#include "sim/models/packet/delay_queue.h"

/* Timers back off once the network has delivered nothing for this many times `rto`. */
static constexpr gint64 STALL_RTO_COUNT = 8;

typedef struct {
    guint32 sender, receiver;
    Transfer *oldest, *newest; /* the messages that have not arrived */
    Transfer *sending;         /* the oldest with unsent packets, or null */
    guint32 load_route;        /* on which the connection counts as a flow, or NO_ROUTE */
    gint64 transfer_count;
    bool has_packet_at_source;
    bool has_sampled_packet;
    CongestionWindow window;
} Connection;

/* A message, until it has arrived and all its packets are acknowledged. */
struct Transfer {
    gint64 unsent_count, missing_count; /* packets that have not been created; or not arrived */
    guint32 route;                      /* NO_ROUTE with spraying, and before its first packet */
    guint32 ack_route;                  /* NO_ROUTE before the first acknowledgement */
    guint32 last_wire_bytes;
    bool waits_for_predecessor; /* it started before the previous message had left the source */
    Connection *connection;
    gint64 unacked_count;
    Message *message; /* null once it has arrived */
    Transfer *next;
    Time last_timeout; /* of its packets that have been dropped */
    guint32 source_link;
    gint64 round_trip_count; /* for which its sender waited */
    Time port_delay;         /* the sum of the reported waits of its packets */
};

struct Connections {
    Time now;
    PacketParameters parameters;
    bool has_window, is_spraying, records_analysis;
    const Model *model;
    Ports *ports;
    ChannelRouter *router;
    RouteTable routes;
    MessageQueue *arrivals; /* of the current connections_advance() */
    GHashTable *table;      /* a set of Connection */
    Pool connections, transfers;
    Time last_progress;
    guint64 random_state;
    gint64 retransmission_count, max_retransmission_count;
    bool has_failed;
    DelayQueue timers;
};

static guint hash_connection(gconstpointer pointer)
{
    const Connection *connection = pointer;
    return (guint)hash_splitmix64((guint64)connection->sender << 32 | connection->receiver);
}

static gboolean are_connections_equal(gconstpointer first, gconstpointer second)
{
    const Connection *a = first, *b = second;
    return a->sender == b->sender && a->receiver == b->receiver;
}

static Connection *get_connection(Connections *self, const Message *message)
{
    Connection *created = pool_alloc(&self->connections);
    *created = (Connection){message->tasks[SIDE_SEND], message->tasks[SIDE_RECEIVE],
                            .window = congestion_window_make(&self->parameters)};
    Connection *existing = g_hash_table_lookup(self->table, created);
    if (existing != nullptr) {
        pool_release(&self->connections, created);
        return existing;
    }
    g_hash_table_add(self->table, created);
    return created;
}

static inline Transfer *get_transfer(const Connections *self, Packet packet)
{
    return route_table_get_transfer(&self->routes,
                                    route_table_find_route(&self->routes, packet.hop));
}

static void set_load_route(Connections *self, Connection *connection, guint32 route)
{
    if (connection->load_route != NO_ROUTE)
        channel_router_update_load(self->router, connection->load_route, -1);
    connection->load_route = route;
    if (route != NO_ROUTE)
        channel_router_update_load(self->router, route, 1);
}

static void release_if_finished(Connections *self, Transfer *transfer)
{
    if (transfer->message != nullptr || transfer->unacked_count > 0)
        return;
    Connection *connection = transfer->connection;
    if (transfer->route != NO_ROUTE)
        route_table_remove(&self->routes, transfer->route);
    if (transfer->ack_route != NO_ROUTE)
        route_table_remove(&self->routes, transfer->ack_route);
    pool_release(&self->transfers, transfer);
    if (--connection->transfer_count == 0) {
        g_hash_table_remove(self->table, connection);
        pool_release(&self->connections, connection);
    }
}

/* Sending */

/* With spraying the route belongs to one packet, and otherwise to the transfer. */
[[gnu::noinline]] static guint32 create_data_route(Connections *self, Transfer *transfer)
{
    Connection *connection = transfer->connection;
    double wire_bytes =
        (double)transfer->unsent_count * (self->parameters.mtu + self->parameters.header) +
        transfer->last_wire_bytes;
    set_load_route(self, connection, NO_ROUTE);
    Route links = channel_router_choose_links(self->router, connection->sender,
                                              connection->receiver, wire_bytes);
    if (transfer->message != nullptr)
        protocol_record_route(self->model, transfer->message, links);
    guint32 route = channel_router_add_route(self->router, links, transfer);
    transfer->source_link = ports_get_link(self->ports, self->routes.words[route]);
    if (!self->is_spraying) {
        transfer->route = route;
        set_load_route(self, connection, route);
    }
    return route;
}

static void release_packet_route(Connections *self, Packet packet)
{
    if (self->is_spraying && !(packet.flags & PACKET_ACK))
        route_table_remove(&self->routes, route_table_find_route(&self->routes, packet.hop));
}

static inline void inject_data(Connections *self, Transfer *transfer, guint32 flags)
{
    Packet packet = {
        .hop = G_LIKELY(transfer->route != NO_ROUTE) ? transfer->route
                                                     : create_data_route(self, transfer),
        .wire_bytes = flags & PACKET_LAST ? transfer->last_wire_bytes
                                          : self->parameters.mtu + self->parameters.header,
        .flags = flags,
    };
    ports_inject(self->ports, self->now, packet);
}

static inline void send_new_packet(Connections *self, Transfer *transfer, guint32 flags)
{
    inject_data(self, transfer,
                --transfer->unsent_count > 0 ? flags : PACKET_LAST | PACKET_SAMPLED);
}

/* A sender that waits for its window samples one packet per round trip. Those packets are the
 * chain of dependencies that determines the arrival. */
static void send_if_possible(Connections *self, Connection *connection, bool is_sampled)
{
    Transfer *transfer = connection->sending;
    if (transfer == nullptr || connection->has_packet_at_source ||
        (self->has_window && congestion_window_is_full(&connection->window)))
        return;
    connection->has_packet_at_source = true;
    connection->has_sampled_packet |= is_sampled;
    connection->window.sent_count++;
    transfer->round_trip_count += is_sampled;
    send_new_packet(self, transfer, is_sampled ? PACKET_SAMPLED : 0);
}

static void handle_sent(gpointer data, Packet packet)
{
    Connections *self = data;
    Transfer *transfer = get_transfer(self, packet);
    if (!self->has_window && !(packet.flags & PACKET_LAST)) {
        send_new_packet(self, transfer, 0);
        return;
    }
    Connection *connection = transfer->connection;
    connection->has_packet_at_source = false;
    if (packet.flags & PACKET_LAST) {
        connection->sending = transfer->next;
        if (transfer->next != nullptr)
            transfer->next->message->departed = self->now;
    }
    send_if_possible(self, connection, false);
}

void connections_send(Connections *self, Message *message, Time now)
{
    const PacketParameters *parameters = &self->parameters;
    Connection *connection = get_connection(self, message);
    gint64 packet_count = count_packets(parameters, message->bytes);
    Transfer *transfer = pool_alloc(&self->transfers);
    *transfer = (Transfer){
        .unsent_count = packet_count,
        .missing_count = packet_count,
        .unacked_count = self->has_window ? packet_count : 0,
        .last_wire_bytes = get_last_wire_bytes(parameters, message->bytes),
        .waits_for_predecessor = connection->sending != nullptr,
        .connection = connection,
        .message = message,
    };
    self->now = self->last_progress = now;
    *(connection->oldest != nullptr ? &connection->newest->next : &connection->oldest) = transfer;
    connection->newest = transfer;
    connection->transfer_count++;
    if (connection->sending == nullptr) {
        connection->sending = transfer;
        send_if_possible(self, connection, false);
    }
}

/* Receiving */

/* If the packets met long queues, the window only responded to other traffic. */
static void report_window_delay(const Connections *self, const Transfer *transfer, Message *message)
{
    Time elapsed = self->now - message->departed, costs[COST_COUNT] = {};
    if (transfer->port_delay > elapsed / 10 || transfer->last_timeout > 0)
        return;
    self->model->get_idle_costs(self->model, message, costs);
    Time delay = elapsed - costs[COST_LATENCY] - costs[COST_TRANSFER] - transfer->port_delay;
    engine_add_link_delay(self->model->engine, message, transfer->source_link, DELAY_WINDOW, delay);
    engine_add_link_delay(self->model->engine, message, transfer->source_link, DELAY_ROUND_TRIPS,
                          saturating_multiply(costs[COST_LATENCY], 2 * transfer->round_trip_count));
}

/* A complete message waits for the earlier ones of its connection. */
[[gnu::noinline]] static void deliver_complete_messages(Connections *self, Connection *connection)
{
    for (Transfer *transfer = connection->oldest, *next = nullptr;
         transfer != nullptr && transfer->missing_count == 0; transfer = next) {
        Message *message = g_steal_pointer(&transfer->message);
        message->arrived = self->now;
        if (self->records_analysis && transfer->round_trip_count > 0)
            report_window_delay(self, transfer, message);
        message_queue_push(self->arrivals, message);
        next = connection->oldest = transfer->next;
        if (next != nullptr && next->waits_for_predecessor)
            engine_record_queue_delay(self->model->engine, next->message, message);
        if (connection->load_route == transfer->route)
            set_load_route(self, connection, NO_ROUTE);
        release_if_finished(self, transfer);
    }
}

static void send_ack(Connections *self, Transfer *transfer, Packet data)
{
    const Connection *connection = transfer->connection;
    if (transfer->ack_route == NO_ROUTE) {
        Route links = channel_router_choose_links(self->router, connection->receiver,
                                                  connection->sender, ACK_BYTES);
        transfer->ack_route = channel_router_add_route(self->router, links, transfer);
    }
    ports_inject(self->ports, self->now,
                 (Packet){transfer->ack_route, ACK_BYTES, data.flags | PACKET_ACK});
}

static void receive_ack(Connections *self, Transfer *transfer, Packet ack)
{
    Connection *connection = transfer->connection;
    if (self->parameters.congestion_control == CONGESTION_CONTROL_DCTCP)
        dctcp_handle_ack(&connection->window, ack.flags & PACKET_MARKED);
    connection->window.acked_count++;
    if (ack.flags & PACKET_SAMPLED)
        connection->has_sampled_packet = false;
    self->last_progress = self->now;
    send_if_possible(self, connection, !connection->has_sampled_packet);
    transfer->unacked_count--;
    release_if_finished(self, transfer);
}

static void handle_arrived(gpointer data, Packet packet)
{
    Connections *self = data;
    Transfer *transfer = get_transfer(self, packet);
    release_packet_route(self, packet);
    if (packet.flags & PACKET_ACK) {
        receive_ack(self, transfer, packet);
        return;
    }
    if (self->has_window)
        send_ack(self, transfer, packet);
    if (packet.flags & PACKET_DUPLICATE)
        return;
    self->last_progress = self->now;
    if (--transfer->missing_count == 0)
        deliver_complete_messages(self, transfer->connection);
}

static void handle_delayed(gpointer data, Packet packet, guint32 link, Time queued, Time paused)
{
    const Connections *self = data;
    Transfer *transfer = get_transfer(self, packet);
    Message *message = transfer->message;
    transfer->port_delay = saturating_add(transfer->port_delay, queued + paused);
    engine_add_link_delay(self->model->engine, message, link, DELAY_QUEUED, queued);
    engine_add_link_delay(self->model->engine, message, link, DELAY_PAUSED, paused);
}

/* Retransmission */

/* Packets on a cycle of ports can displace each other for ever if all timers are equal. A random
 * delay that grows with the duration of such a livelock ends it. */
static Time get_timeout(Connections *self)
{
    Time rto = self->parameters.rto, stall = self->now - self->last_progress;
    if (stall / STALL_RTO_COUNT < rto)
        return rto;
    return saturating_add(rto, (Time)(hash_splitmix64(self->random_state++) % (guint64)stall));
}

static void handle_dropped(gpointer data, Packet packet, guint32 link)
{
    Connections *self = data;
    Transfer *transfer = get_transfer(self, packet);
    Time timeout = get_timeout(self), expiry = saturating_add(self->now, timeout);
    delay_queue_push(&self->timers, self->now, timeout, NO_CHANNEL, packet);
    if (transfer->message == nullptr || expiry <= transfer->last_timeout)
        return;
    engine_add_link_delay(self->model->engine, transfer->message, link, DELAY_DROPPED,
                          expiry - MAX(self->now, transfer->last_timeout));
    transfer->last_timeout = expiry;
}

[[gnu::cold]] static void reject_retransmission(Connections *self, const Message *message)
{
    g_autofree char *reason = g_strdup_printf(
        "this takes the run past %s retransmitted packets; --max-events raises the limit",
        units_format_count(self->max_retransmission_count).text);
    engine_reject_message(self->model->engine, message, reason);
    self->has_failed = true;
}

static void retransmit_packet(Connections *self, Packet lost)
{
    Transfer *transfer = get_transfer(self, lost);
    if (++self->retransmission_count > self->max_retransmission_count &&
        transfer->message != nullptr)
        reject_retransmission(self, transfer->message);
    guint32 flags = lost.flags & (PACKET_LAST | PACKET_DUPLICATE | PACKET_SAMPLED);
    release_packet_route(self, lost);
    if (self->parameters.congestion_control == CONGESTION_CONTROL_DCTCP)
        dctcp_handle_timeout(&transfer->connection->window);
    inject_data(self, transfer,
                flags | PACKET_RETRANSMITTED | (lost.flags & PACKET_ACK ? PACKET_DUPLICATE : 0));
}

Time connections_advance(Connections *self, Time limit, MessageQueue *arrivals)
{
    self->arrivals = arrivals;
    while (message_queue_is_empty(arrivals) && !self->has_failed) {
        Time now = time_get_earlier(ports_get_next_time(self->ports), self->timers.next_time);
        if (now == TIME_NEVER || time_get_earlier(now, limit) != now)
            return TIME_NEVER;
        self->now = now;
        ports_handle_events(self->ports, now);
        while (self->timers.next_time == now)
            retransmit_packet(self, delay_queue_pop(&self->timers).packet);
    }
    return self->now;
}

Connections *connections_new(const PacketParameters *parameters, const Machine *machine,
                             const Settings *settings, const Model *model,
                             PortStatsRecorder *recorder)
{
    Connections *self = g_new(Connections, 1);
    *self = (Connections){
        .parameters = *parameters,
        .has_window = parameters->congestion_control != CONGESTION_CONTROL_NONE,
        .is_spraying = machine->routing == ROUTING_SPRAY,
        .records_analysis = (settings->record_flags & RECORD_ANALYSIS) != 0,
        .model = model,
        .table = g_hash_table_new(hash_connection, are_connections_equal),
        .connections = POOL_OF(Connection),
        .transfers = POOL_OF(Transfer),
        .random_state = (guint32)settings->seed,
        .max_retransmission_count = settings->max_events,
    };
    PacketHandlers handlers = {handle_sent, handle_arrived, handle_dropped,
                               settings->record_flags & RECORD_ANALYSIS ? handle_delayed : nullptr,
                               self};
    self->ports = ports_new(machine->link_count, parameters, &self->routes, &handlers, recorder);
    self->router = channel_router_new(machine, parameters, settings->seed, self->ports,
                                      &self->routes, recorder);
    delay_queue_init(&self->timers);
    return self;
}

void connections_free(Connections *self)
{
    channel_router_free(self->router);
    ports_free(self->ports);
    route_table_clear(&self->routes);
    delay_queue_clear(&self->timers);
    g_hash_table_unref(self->table);
    pool_clear(&self->connections);
    pool_clear(&self->transfers);
    g_free(self);
}
