/* Turns the machine's routes into routes of virtual channels, on which pause cannot deadlock. */
#pragma once

#include "sim/machine/machine.h"
#include "sim/models/packet/ports.h"

typedef struct ChannelRouter ChannelRouter;

/* The pointers are borrowed. `recorder` may be null. */
ChannelRouter *channel_router_new(const Machine *machine, const PacketParameters *parameters,
                                  gint32 seed, Ports *ports, RouteTable *routes,
                                  PortStatsRecorder *recorder);
void channel_router_free(ChannelRouter *self);

/* Decides the links between two different tasks that have a route, for `wire_bytes` in all. They
 * are valid until the next call. */
Route channel_router_choose_links(ChannelRouter *self, guint32 from, guint32 to, double wire_bytes);
/* Adds to the table the channels of `links`. */
guint32 channel_router_add_route(ChannelRouter *self, Route links, Transfer *transfer);
/* Adds `change` to the number of flows on each link of the route, which adaptive routing and the
 * link statistics use. */
void channel_router_update_load(ChannelRouter *self, guint32 route, int change);
