/* How many packets of a connection may be unacknowledged. */
#pragma once

#include "sim/models/packet/parameters.h"

typedef struct {
    double size; /* in packets */
    gint64 sent_count, acked_count;
    /* The rest is for DCTCP. An observation window or a recovery ends once `acked_count` exceeds
     * the `sent_count` of its start. */
    double alpha;
    gint64 observation_start, observation_end, marked_count;
    gint64 recovery_end; /* negative during slow start */
} CongestionWindow;

CongestionWindow congestion_window_make(const PacketParameters *parameters);

static inline bool congestion_window_is_full(const CongestionWindow *window)
{
    return (double)(window->sent_count - window->acked_count + 1) > window->size;
}

/* Each adjusts the size as DCTCP does, and is called before the packet is counted as acknowledged.
 */
void dctcp_handle_ack(CongestionWindow *window, bool is_marked);
void dctcp_handle_timeout(CongestionWindow *window);
