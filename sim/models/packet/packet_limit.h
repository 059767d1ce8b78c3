/* Refuses a run with more packets than --max-events, before it starts. */
#pragma once

#include "sim/models/packet/parameters.h"
#include "sim/schedule/schedule.h"

/* It counts the data packets of all messages, including those inside collectives. */
bool check_packet_count(const PacketParameters *parameters, const Schedule *schedule,
                        gint64 max_packet_count, GError **error);
