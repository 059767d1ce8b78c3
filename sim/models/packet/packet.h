/* A packet. It is small and copied by value, since memory traffic bounds the speed of large runs.
 */
#pragma once

#include "base/time.h"

/* Packet.flags */
enum {
    PACKET_ACK = 1 << 0,
    PACKET_LAST = 1 << 1,          /* holds or acknowledges the last bytes of its message */
    PACKET_MARKED = 1 << 2,        /* by ECN; an acknowledgement echoes it */
    PACKET_RETRANSMITTED = 1 << 3, /* or acknowledges such a packet */
    PACKET_DUPLICATE = 1 << 4,     /* its payload has arrived, but the acknowledgement was lost */
    PACKET_SAMPLED = 1 << 5,       /* its delays in switches are reported as its message's */
};

typedef struct {
    guint32
        hop; /* an index into RouteTable.words: the channel that it is in or is about to enter */
    guint32 wire_bytes;
    guint32 flags;
} Packet;
