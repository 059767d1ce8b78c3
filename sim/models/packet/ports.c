/* A packet-hop is two events: the end of its transmission and its arrival. To keep its cost nearly
 * independent of the size of the network, the state that every hop uses is in compact arrays, apart
 * from the rest, and is prefetched some events ahead. */
#include "sim/models/packet/ports.h"

#include "sim/models/packet/delay_queue.h"

/* In events. What an event indexes is fetched twice as far ahead as what that indexes. */
static constexpr gsize PREFETCH_DISTANCE = 12;
static constexpr guint LINK_TYPE_CACHE_SIZE = 8;

/* A FIFO list of indices into Ports.nodes, in which 0 is none. */
typedef struct {
    guint32 head, tail;
} PacketQueue;

typedef struct {
    Packet packet;
    guint32 next;
} QueueNode;

typedef struct {
    double byte_time;
    Time latency;
    bool is_upward;
} LinkType;

/* A port's virtual channel 0 also holds the state of the port, and has the index of its link. */
typedef struct {
    PacketQueue queue;
    union {
        guint32 link_type; /* channel 0: an index into Ports.link_types; 0 until it is configured */
        guint32 link;      /* any other channel */
    };
    gint8 pause_count; /* pause signals minus resume signals that have reached the port */
    bool is_busy;
    bool has_injected; /* PortDetails.injected is not empty */
    bool has_extra_channels;
} Channel;

/* The state of a port that not every hop uses. */
typedef struct {
    /* Data packets at their source: one per connection, and retransmissions. They use channel 0. */
    PacketQueue injected;
    guint32 *extra_channels; /* virtual channel 1 and up */
    guint32 extra_channel_count;
    guint32 next_queue; /* of the round robin: a virtual channel, or one more for `injected` */
    /* With Ports.tracks_depth. They include the packet in transmission, and exclude packets at
     * their source. */
    gint64 queue_bytes;
    guint32 packet_count;
    /* If delays or statistics are recorded. A port is paused if any of its channels is. */
    guint32 paused_channel_count;
    Time paused_since, earlier_paused_time;
} PortDetails;

/* When a packet was queued, and the time that its port had been paused until then. */
typedef struct {
    Time time, paused_time;
} WaitStart;

struct Ports {
    Time now;
    guint32 link_count, channel_count, channel_capacity;
    Channel *channels;
    /* By channel, and part of the switch at its far end: twice the bytes that came by it and have
     * not wholly left that switch, plus 1 if the last signal sent to it was a pause. */
    gint64 *ingress_states;
    PortDetails *details; /* by link */
    GArray *link_types;
    const RouteTable *routes;
    QueueNode *nodes;
    guint32 first_free_node, node_count, node_capacity;
    WaitStart *wait_starts; /* by node; only with PacketHandlers.delayed */
    bool has_pause, tracks_depth;
    gint64 xoff, xon, buffer;
    guint32 ecn;
    PacketHandlers handlers;
    PortStatsRecorder *recorder;
    DelayQueue transmissions, resumes, pauses, arrivals;
};

/* Untouched pages of the arrays take no memory. */
Ports *ports_new(guint32 link_count, const PacketParameters *parameters, const RouteTable *routes,
                 const PacketHandlers *handlers, PortStatsRecorder *recorder)
{
    bool is_dctcp = parameters->congestion_control == CONGESTION_CONTROL_DCTCP;
    Ports *self = g_new(Ports, 1);
    *self = (Ports){
        .link_count = link_count,
        .channel_count = link_count,
        .channel_capacity = link_count,
        .channels = g_new0(Channel, link_count),
        .ingress_states = g_new0(gint64, link_count),
        .details = g_new0(PortDetails, link_count),
        .link_types = g_array_set_size(g_array_new(false, true, sizeof(LinkType)), 1),
        .routes = routes,
        .nodes = g_new0(QueueNode, 1),
        .node_count = 1,
        .node_capacity = 1,
        .has_pause = parameters->flow_control == FLOW_CONTROL_PAUSE,
        .tracks_depth = is_dctcp || parameters->buffer != NO_BUFFER_LIMIT || recorder != nullptr,
        .xoff = parameters->xoff,
        .xon = parameters->xon,
        .buffer = parameters->buffer,
        .ecn = is_dctcp ? parameters->ecn : G_MAXUINT32,
        .handlers = *handlers,
        .recorder = recorder,
    };
    delay_queue_init(&self->transmissions);
    delay_queue_init(&self->resumes);
    delay_queue_init(&self->pauses);
    delay_queue_init(&self->arrivals);
    return self;
}

void ports_free(Ports *self)
{
    for (guint32 channel = self->link_count; channel < self->channel_count; channel++)
        g_clear_pointer(&self->details[self->channels[channel].link].extra_channels, g_free);
    delay_queue_clear(&self->transmissions);
    delay_queue_clear(&self->resumes);
    delay_queue_clear(&self->pauses);
    delay_queue_clear(&self->arrivals);
    g_array_unref(self->link_types);
    g_free(self->nodes);
    g_free(self->wait_starts);
    g_free(self->details);
    g_free(self->ingress_states);
    g_free(self->channels);
    g_free(self);
}

/* Ports and channels */

static inline const LinkType *get_link_type(const Ports *self, guint32 link)
{
    return &g_array_index(self->link_types, LinkType, self->channels[link].link_type);
}

bool ports_is_configured(const Ports *self, guint32 link)
{
    return self->channels[link].link_type != 0;
}

/* Only recent types are searched, which on most machines are all of them. */
void ports_configure(Ports *self, guint32 link, double bandwidth, Time latency, bool is_upward)
{
    LinkType type = {(double)TIME_S / bandwidth, latency, is_upward};
    GArray *types = self->link_types;
    for (guint i = types->len - 1; i > 0 && types->len - i <= LINK_TYPE_CACHE_SIZE; i--) {
        const LinkType *known = &g_array_index(types, LinkType, i);
        if (known->byte_time == type.byte_time && known->latency == latency &&
            known->is_upward == is_upward) {
            self->channels[link].link_type = i;
            return;
        }
    }
    self->channels[link].link_type = g_array_append_val(types, type)->len - 1;
}

bool ports_is_upward(const Ports *self, guint32 link)
{
    return get_link_type(self, link)->is_upward;
}

static void add_extra_channel(Ports *self, guint32 link)
{
    if (self->channel_count == self->channel_capacity) {
        self->channel_capacity += self->channel_capacity / 2 + 1;
        self->channels = g_renew(Channel, self->channels, self->channel_capacity);
        self->ingress_states = g_renew(gint64, self->ingress_states, self->channel_capacity);
    }
    guint32 channel = self->channel_count++;
    self->channels[channel] = (Channel){.link = link};
    self->ingress_states[channel] = 0;
    self->channels[link].has_extra_channels = true;
    PortDetails *details = &self->details[link];
    details->extra_channels =
        g_renew(guint32, details->extra_channels, details->extra_channel_count + 1);
    details->extra_channels[details->extra_channel_count++] = channel;
}

guint32 ports_get_channel(Ports *self, guint32 link, guint32 virtual_channel)
{
    if (virtual_channel == 0)
        return link;
    while (self->details[link].extra_channel_count < virtual_channel)
        add_extra_channel(self, link);
    return self->details[link].extra_channels[virtual_channel - 1];
}

guint32 ports_get_link(const Ports *self, guint32 channel)
{
    return G_LIKELY(channel < self->link_count) ? channel : self->channels[channel].link;
}

/* The channel by which the packet reached its switch, or NO_CHANNEL at its source. */
static inline guint32 get_ingress(const Ports *self, Packet packet)
{
    return self->routes->words[packet.hop - 1];
}

/* Recording */

static Time get_paused_time(const Ports *self, guint32 link)
{
    const PortDetails *details = &self->details[link];
    return details->earlier_paused_time +
           (details->paused_channel_count > 0 ? self->now - details->paused_since : 0);
}

static void record_pause_change(Ports *self, guint32 link, bool is_paused)
{
    PortDetails *details = &self->details[link];
    details->earlier_paused_time = get_paused_time(self, link);
    details->paused_since = self->now;
    details->paused_channel_count += is_paused ? 1 : G_MAXUINT32;
    if (self->recorder != nullptr)
        port_stats_recorder_set_paused(self->recorder, link, self->now,
                                       details->paused_channel_count > 0);
}

static inline bool is_wait_reported(const Ports *self, Packet packet)
{
    return G_UNLIKELY(self->handlers.delayed != nullptr) &&
           (packet.flags & (PACKET_ACK | PACKET_DUPLICATE)) == 0 &&
           (packet.flags & PACKET_SAMPLED || get_ingress(self, packet) == NO_CHANNEL);
}

[[gnu::noinline]] static void report_wait(Ports *self, guint32 link, guint32 node)
{
    WaitStart start = self->wait_starts[node];
    Time paused = get_paused_time(self, link) - start.paused_time;
    if (self->now > start.time)
        self->handlers.delayed(self->handlers.data, self->nodes[node].packet, link,
                               self->now - start.time - paused, paused);
}

/* Queues */

[[gnu::noinline]] static guint32 append_node(Ports *self)
{
    if (self->node_count == self->node_capacity) {
        if (self->node_capacity > G_MAXUINT32 / 2)
            g_error("more than %u packets are queued", self->node_capacity);
        self->node_capacity *= 2;
        self->nodes = g_renew(QueueNode, self->nodes, self->node_capacity);
        if (self->handlers.delayed != nullptr)
            self->wait_starts = g_renew(WaitStart, self->wait_starts, self->node_capacity);
    }
    return self->node_count++;
}

static inline void push_packet(Ports *self, guint32 link, PacketQueue *queue, Packet packet)
{
    guint32 node = self->first_free_node;
    if (G_LIKELY(node != 0))
        self->first_free_node = self->nodes[node].next;
    else
        node = append_node(self);
    __builtin_prefetch(&self->nodes[self->first_free_node], 1);
    self->nodes[node] = (QueueNode){packet, 0};
    *(queue->tail != 0 ? &self->nodes[queue->tail].next : &queue->head) = node;
    queue->tail = node;
    if (is_wait_reported(self, packet))
        self->wait_starts[node] = (WaitStart){self->now, get_paused_time(self, link)};
}

static inline Packet pop_packet(Ports *self, guint32 link, PacketQueue *queue)
{
    guint32 index = queue->head;
    QueueNode *node = &self->nodes[index];
    if (is_wait_reported(self, node->packet))
        report_wait(self, link, index);
    queue->head = node->next;
    queue->tail = node->next != 0 ? queue->tail : 0;
    node->next = self->first_free_node;
    self->first_free_node = index;
    return node->packet;
}

/* `change` is 1 or -1. */
static void update_depth(Ports *self, guint32 link, gint64 change, guint32 wire_bytes)
{
    PortDetails *details = &self->details[link];
    details->queue_bytes += change * wire_bytes;
    details->packet_count += (guint32)change;
    if (self->recorder != nullptr)
        port_stats_recorder_set_depth(self->recorder, link, self->now, details->queue_bytes);
}

/* Transmission */

static inline void start_transmission(Ports *self, guint32 link, Packet packet)
{
    Time duration = get_transmission_time(get_link_type(self, link)->byte_time, packet.wire_bytes);
    self->channels[link].is_busy = true;
    delay_queue_push(&self->transmissions, self->now, duration, link, packet);
    if (G_UNLIKELY(self->recorder != nullptr))
        port_stats_recorder_add_transmission(self->recorder, link, self->now,
                                             saturating_add(self->now, duration),
                                             packet.wire_bytes);
}

/* Serves the queues that are not paused round robin, packet by packet. A host's own acknowledgement
 * does not end its queue's turn, so that these cannot accumulate behind the host's data. */
[[gnu::noinline]] static void start_next_of_queues(Ports *self, guint32 link)
{
    PortDetails *details = &self->details[link];
    guint32 injected_index = details->extra_channel_count + 1, index = details->next_queue;
    for (guint32 remaining = injected_index + 1; remaining > 0; remaining--) {
        bool is_injected = index == injected_index;
        Channel *channel =
            &self->channels[index == 0 || is_injected ? link : details->extra_channels[index - 1]];
        PacketQueue *queue = is_injected ? &details->injected : &channel->queue;
        guint32 next_index = is_injected ? 0 : index + 1;
        if (queue->head != 0 && channel->pause_count <= 0) {
            Packet packet = pop_packet(self, link, queue);
            bool is_own_ack = packet.flags & PACKET_ACK && get_ingress(self, packet) == NO_CHANNEL;
            details->next_queue = is_own_ack ? index : next_index;
            self->channels[link].has_injected = details->injected.head != 0;
            start_transmission(self, link, packet);
            return;
        }
        index = next_index;
    }
}

/* The port is idle. */
static inline void start_next_transmission(Ports *self, guint32 link)
{
    Channel *port = &self->channels[link];
    if (port->has_injected | port->has_extra_channels)
        start_next_of_queues(self, link);
    else if (port->queue.head != 0 && port->pause_count <= 0)
        start_transmission(self, link, pop_packet(self, link, &port->queue));
}

/* An idle port has no packets in a channel that is not paused. */
static inline bool can_transmit(const Ports *self, guint32 link, guint32 channel)
{
    return !self->channels[link].is_busy && self->channels[channel].pause_count <= 0;
}

void ports_inject(Ports *self, Time now, Packet packet)
{
    guint32 link = self->routes->words[packet.hop];
    self->now = now;
    if (can_transmit(self, link, link)) {
        start_transmission(self, link, packet);
    } else if (packet.flags & PACKET_ACK) {
        push_packet(self, link, &self->channels[link].queue, packet);
    } else {
        push_packet(self, link, &self->details[link].injected, packet);
        self->channels[link].has_injected = true;
    }
}

/* Events */

[[gnu::noinline]] static void send_signal(Ports *self, DelayQueue *signals, guint32 channel)
{
    self->ingress_states[channel] ^= 1;
    delay_queue_push(signals, self->now,
                     get_link_type(self, ports_get_link(self, channel))->latency, channel,
                     (Packet){});
}

static void handle_signal(Ports *self, guint32 index, int change)
{
    Channel *channel = &self->channels[index];
    guint32 link = ports_get_link(self, index);
    bool was_paused = channel->pause_count > 0;
    channel->pause_count = (gint8)(channel->pause_count + change);
    if (was_paused == (channel->pause_count > 0))
        return;
    if (self->recorder != nullptr || self->handlers.delayed != nullptr)
        record_pause_change(self, link, !was_paused);
    if (was_paused && !self->channels[link].is_busy)
        start_next_transmission(self, link);
}

static inline void end_transmission(Ports *self, guint32 link, Packet packet)
{
    guint32 ingress = get_ingress(self, packet);
    if (ingress == NO_CHANNEL) {
        if ((packet.flags & (PACKET_ACK | PACKET_RETRANSMITTED)) == 0)
            self->handlers.sent(self->handlers.data, packet);
    } else {
        if (G_UNLIKELY(self->tracks_depth))
            update_depth(self, link, -1, packet.wire_bytes);
        if (self->has_pause) {
            gint64 state = self->ingress_states[ingress] -= 2 * (gint64)packet.wire_bytes;
            if (state & (state >> 1 < self->xon))
                send_signal(self, &self->resumes, ingress);
        }
    }
    packet.hop++;
    delay_queue_push(&self->arrivals, self->now, get_link_type(self, link)->latency,
                     self->routes->words[packet.hop], packet);
    self->channels[link].is_busy = false;
    start_next_transmission(self, link);
}

/* Drops the packet, or adds it to the port's depth. Returns its new flags, or -1 if it is dropped.
 */
[[gnu::noinline]] static int admit_packet(Ports *self, guint32 link, Packet packet)
{
    const PortDetails *details = &self->details[link];
    if (details->queue_bytes + packet.wire_bytes > self->buffer) {
        if (self->recorder != nullptr)
            port_stats_recorder_add_drop(self->recorder, link, self->now);
        self->handlers.dropped(self->handlers.data, packet, link);
        return -1;
    }
    if (details->packet_count >= self->ecn && !(packet.flags & (PACKET_ACK | PACKET_MARKED))) {
        packet.flags |= PACKET_MARKED;
        if (self->recorder != nullptr)
            port_stats_recorder_add_mark(self->recorder, link, self->now);
    }
    update_depth(self, link, 1, packet.wire_bytes);
    return (int)packet.flags;
}

/* The packet has arrived at a switch, which it leaves by `channel`. */
static inline void forward_packet(Ports *self, guint32 channel, Packet packet)
{
    guint32 link = ports_get_link(self, channel);
    if (G_UNLIKELY(self->tracks_depth)) {
        int flags = admit_packet(self, link, packet);
        if (flags < 0)
            return;
        packet.flags = (guint32)flags;
    }
    if (self->has_pause) {
        guint32 ingress = get_ingress(self, packet);
        gint64 state = self->ingress_states[ingress] += 2 * (gint64)packet.wire_bytes;
        if (~state & (state >> 1 > self->xoff))
            send_signal(self, &self->pauses, ingress);
    }
    if (can_transmit(self, link, channel))
        start_transmission(self, link, packet);
    else
        push_packet(self, link, &self->channels[channel].queue, packet);
}

/* GCC drops a call that does nothing but prefetch, unless it is inlined. */
[[gnu::always_inline]] static inline void
prefetch_for_events(const Ports *self, const DelayQueue *events, bool are_arrivals)
{
    const PacketEvent *far = delay_queue_peek(events, 2 * PREFETCH_DISTANCE);
    if (far == nullptr)
        return;
    __builtin_prefetch(&self->routes->words[far->packet.hop]);
    if (!are_arrivals || far->channel != NO_CHANNEL)
        __builtin_prefetch(&self->channels[far->channel], 1);
    const PacketEvent *near = delay_queue_peek(events, PREFETCH_DISTANCE);
    if (are_arrivals && near->channel == NO_CHANNEL) {
        guint32 route = route_table_find_route(self->routes, near->packet.hop);
        __builtin_prefetch(route_table_get_transfer(self->routes, route), 1);
        return;
    }
    const PacketQueue *queue = &self->channels[near->channel].queue;
    __builtin_prefetch(&self->nodes[are_arrivals ? queue->tail : queue->head], 1);
    guint32 ingress = get_ingress(self, near->packet);
    if (are_arrivals || ingress != NO_CHANNEL) {
        __builtin_prefetch(&self->ingress_states[ingress], 1);
    } else {
        __builtin_prefetch(&self->details[near->channel], 1);
        __builtin_prefetch(route_table_get_transfer(self->routes, near->packet.hop), 1);
    }
}

Time ports_get_next_time(const Ports *self)
{
    return time_get_earlier(
        time_get_earlier(self->transmissions.next_time, self->arrivals.next_time),
        time_get_earlier(self->resumes.next_time, self->pauses.next_time));
}

void ports_handle_events(Ports *self, Time now)
{
    self->now = now;
    while (self->transmissions.next_time == now) {
        prefetch_for_events(self, &self->transmissions, false);
        PacketEvent event = delay_queue_pop(&self->transmissions);
        end_transmission(self, event.channel, event.packet);
    }
    while (self->resumes.next_time == now)
        handle_signal(self, delay_queue_pop(&self->resumes).channel, -1);
    while (self->pauses.next_time == now)
        handle_signal(self, delay_queue_pop(&self->pauses).channel, 1);
    while (self->arrivals.next_time == now) {
        prefetch_for_events(self, &self->arrivals, true);
        PacketEvent event = delay_queue_pop(&self->arrivals);
        if (event.channel != NO_CHANNEL)
            forward_packet(self, event.channel, event.packet);
        else
            self->handlers.arrived(self->handlers.data, event.packet);
    }
}
