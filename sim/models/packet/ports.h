/* The sending ends of all links: their queues, transmissions, pause signals, marks and drops.
 *
 * A port has one or more virtual channels. Each has a queue of its own and is paused on its own. */
#pragma once

#include "sim/analysis/port_stats_recorder.h"
#include "sim/models/packet/packet.h"
#include "sim/models/packet/parameters.h"
#include "sim/models/packet/route_table.h"

typedef struct Ports Ports;

/* What happens to packets outside the ports. A handler may call ports_inject(). */
typedef struct {
    /* A data packet has wholly left its source for the first time. */
    void (*sent)(gpointer data, Packet packet);
    /* The packet has wholly arrived at its destination. */
    void (*arrived)(gpointer data, Packet packet);
    void (*dropped)(gpointer data, Packet packet, guint32 link);
    /* A data packet has waited at its source, or a sampled one in a switch. The port was paused for
     * `paused` of that time, and `queued` is the rest. May be null. */
    void (*delayed)(gpointer data, Packet packet, guint32 link, Time queued, Time paused);
    gpointer data;
} PacketHandlers;

/* `routes` is borrowed. `recorder` may be null. */
Ports *ports_new(guint32 link_count, const PacketParameters *parameters, const RouteTable *routes,
                 const PacketHandlers *handlers, PortStatsRecorder *recorder);
void ports_free(Ports *self);

/* A port must be configured before its first use. */
bool ports_is_configured(const Ports *self, guint32 link);
void ports_configure(Ports *self, guint32 link, double bandwidth, Time latency, bool is_upward);
bool ports_is_upward(const Ports *self, guint32 link);

/* The index of a link's virtual channel, which is created if it is absent. That of virtual channel
 * 0 is the index of the link. */
guint32 ports_get_channel(Ports *self, guint32 link, guint32 virtual_channel);
guint32 ports_get_link(const Ports *self, guint32 channel);

/* The time that a link of `byte_time` ps per byte takes to transmit a packet. It is rounded up, so
 * that no port exceeds its rate; the tolerance absorbs the rounding error of `byte_time`. */
static inline Time get_transmission_time(double byte_time, guint32 wire_bytes)
{
    double time = byte_time * wire_bytes + (1 - 1e-6);
    return time < 0x1p63 ? (Time)time : TIME_MAX;
}

/* In the next three functions `now` is non-decreasing, and not after the next event. */

/* Queues a packet on the first channel of its route, which must be a virtual channel 0. */
void ports_inject(Ports *self, Time now, Packet packet);
/* TIME_NEVER if there is no event. */
Time ports_get_next_time(const Ports *self);
/* Handles the events of the time `now`: ends of transmission, then signals, then arrivals. */
void ports_handle_events(Ports *self, Time now);
