/* DCTCP follows RFC 8257, in units of packets and with an acknowledgement for each. */
#include "sim/models/packet/congestion_window.h"

static constexpr double DCTCP_GAIN = 1.0 / 16;
/* The lower bound of the slow-start threshold in RFC 5681. */
static constexpr double MIN_REDUCED_SIZE = 2;

CongestionWindow congestion_window_make(const PacketParameters *parameters)
{
    return (CongestionWindow){.size = parameters->window, .alpha = 1, .recovery_end = -1};
}

static bool is_recovering(const CongestionWindow *window)
{
    return window->acked_count < window->recovery_end;
}

/* At most once per round trip. */
static void reduce_size(CongestionWindow *window, double factor)
{
    if (is_recovering(window))
        return;
    window->size = MAX(window->size * factor, MIN(window->size, MIN_REDUCED_SIZE));
    window->recovery_end = window->sent_count;
}

static void update_alpha(CongestionWindow *window, bool is_marked)
{
    window->marked_count += is_marked;
    if (window->acked_count < window->observation_end)
        return;
    gint64 ack_count = window->acked_count + 1 - window->observation_start;
    double marked_fraction = (double)window->marked_count / (double)ack_count;
    window->alpha += DCTCP_GAIN * (marked_fraction - window->alpha);
    window->observation_start = window->acked_count + 1;
    window->observation_end = window->sent_count;
    window->marked_count = 0;
}

/* A window that does not limit its sender does not grow (RFC 7661). */
void dctcp_handle_ack(CongestionWindow *window, bool is_marked)
{
    update_alpha(window, is_marked);
    bool is_in_use = 2 * (double)(window->sent_count - window->acked_count) >= window->size;
    if (is_marked)
        reduce_size(window, 1 - window->alpha / 2);
    else if (is_in_use && !is_recovering(window))
        window->size += window->recovery_end < 0 ? 1 : 1 / window->size;
}

void dctcp_handle_timeout(CongestionWindow *window)
{
    reduce_size(window, 0.5);
}
