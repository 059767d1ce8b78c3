/* Moves messages between different tasks over the links of a machine. It keeps the order of each
 * pair's ordered messages, and passes each message to protocol_deliver(). */
#pragma once

#include "sim/models/fabric/protocol.h"

typedef struct Transport Transport;
struct Transport {
    /* The time from a message's departure to the call of start(); TIME_NEVER if it has no route. */
    Time (*get_start_delay)(Transport *transport, const Message *message);
    /* The transport has no event before `now`. */
    void (*start)(Transport *transport, Message *message, Time now);
    /* Handles its events from `now` up to `limit` inclusive, which may be TIME_NEVER, and stops
     * after the first time at which it delivers. Returns false only if none up to `limit` remain.
     */
    bool (*advance)(Transport *transport, Time now, Time limit);
    /* Sets the latency and the transfer time of the message on an idle network. */
    void (*get_idle_costs)(Transport *transport, const Message *message, Time costs[COST_COUNT]);
    /* Frees the transport. Returns its link statistics, or null if the run records none. */
    LinkStats *(*finish)(Transport *transport);
};

/* Creates the transport that `parameters` select. `model->engine` is set only afterwards. */
Transport *transport_new(const FabricParameters *parameters, const Settings *settings,
                         Model *model);
