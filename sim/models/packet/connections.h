/* The hosts' part of the packet model: segmentation, windows, acknowledgements, retransmission and
 * delivery in order. A connection is a (sender, receiver) pair that has messages in progress. */
#pragma once

#include "sim/engine/model.h"
#include "sim/models/message_queue.h"
#include "sim/models/packet/channel_router.h"

typedef struct Connections Connections;

/* `model` provides the engine. `recorder` may be null. */
Connections *connections_new(const PacketParameters *parameters, const Machine *machine,
                             const Settings *settings, const Model *model,
                             PortStatsRecorder *recorder);
void connections_free(Connections *self);

/* `now` is not before the last event that was handled, and not after the next. */
void connections_send(Connections *self, Message *message, Time now);
/* Handles events up to the time `limit`, which may be TIME_NEVER, until messages arrive. Appends
 * those to `arrivals` and returns their time, or returns TIME_NEVER if none arrive. It also
 * returns the current time once it has failed the run. */
Time connections_advance(Connections *self, Time limit, MessageQueue *arrivals);
