/* The keys of model=packet. */
#pragma once

#include "base/suboptions.h"

/* The wire bytes of an acknowledgement. */
constexpr guint32 ACK_BYTES = 64;
constexpr gint64 NO_BUFFER_LIMIT = G_MAXINT64;

typedef enum {
    FLOW_CONTROL_PAUSE,
    FLOW_CONTROL_NONE,
} FlowControl;

typedef enum {
    CONGESTION_CONTROL_NONE,
    CONGESTION_CONTROL_WINDOW,
    CONGESTION_CONTROL_DCTCP,
} CongestionControl;

typedef struct {
    guint32 mtu, header;
    guint flow_control; /* FlowControl */
    gint64 xoff, xon;
    gint64 buffer;
    Time rto;
    guint congestion_control; /* CongestionControl */
    guint32 window;           /* in packets; under DCTCP, the initial window */
    guint32 ecn;              /* in packets */
} PacketParameters;

/* Until packet_parameters_finish(), a choice whose key is not given is this, and a number is 0. */
constexpr guint CHOICE_NOT_GIVEN = G_MAXUINT;

extern const char *const flow_control_names[], *const congestion_control_names[];

SuboptionParser suboption_parse_mtu;            /* guint32 */
SuboptionParser suboption_parse_packet_count;   /* guint32, above 0 */
SuboptionParser suboption_parse_positive_bytes; /* gint64 */
SuboptionParser suboption_parse_timeout;        /* Time, above 0 */

/* The name of the first key that is given, or null. */
const char *packet_parameters_find_given_key(const PacketParameters *parameters);
/* Applies the defaults, and checks the keys against each other. `header` is negative if it is not
 * given. */
bool packet_parameters_finish(PacketParameters *parameters, gint64 header, GError **error);
/* Appends ",KEY=VALUE" for each key that has an effect, except `header`. */
void packet_parameters_describe(const PacketParameters *parameters, GString *text);

/* An empty message is one packet. */
static inline gint64 count_packets(const PacketParameters *parameters, gint64 message_bytes)
{
    return message_bytes <= parameters->mtu ? 1 : (message_bytes - 1) / parameters->mtu + 1;
}

static inline guint32 get_last_wire_bytes(const PacketParameters *parameters, gint64 message_bytes)
{
    gint64 earlier_bytes = (count_packets(parameters, message_bytes) - 1) * parameters->mtu;
    return (guint32)(message_bytes - earlier_bytes) + parameters->header;
}
