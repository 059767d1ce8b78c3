/* --network=TOPOLOGY: a message protocol over a transport, on a machine with links. */
#pragma once

#include "sim/machine/machine.h"
#include "sim/models/model_type.h"
#include "sim/models/packet/parameters.h"

typedef enum {
    SHARING_FAIR,
    SHARING_HOPS, /* SimGrid's: weight = 1 / route latency; no order and no eager buffer */
} SharingRule;

typedef enum {
    TRANSPORT_FLOW,
    TRANSPORT_PACKET,
} TransportKind;

typedef struct {
    Machine machine;
    guint transport;          /* TransportKind: the key `model` */
    PacketParameters packets; /* only with TRANSPORT_PACKET */
    gint64 eager_threshold;   /* a smaller message does not wait for its receive */
    gint64 eager_buffer;      /* the eager bytes that one sender may have in flight */
    gint64 header;            /* bytes added to each flow or packet */
    guint sharing;            /* SharingRule */
    Time overhead;            /* processor time for a message, at each end */
    double copy_bandwidth;    /* of an eager message, in bytes per second; 0 if it is not copied */
    Time handshake;           /* before a rendezvous */
} FabricParameters;

extern const ModelType fabric_model_type;
