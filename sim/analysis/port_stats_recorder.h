/* Builds the PortStats and the LinkStats of a run under the packet model. Its memory use depends on
 * the number of ports, and not on the number of packets. */
#pragma once

#include "sim/analysis/link_stats.h"

typedef struct PortStatsRecorder PortStatsRecorder;

PortStatsRecorder *port_stats_recorder_new(guint32 port_count);
/* Frees `recorder` and returns the statistics, with LinkStats.port_stats set. */
LinkStats *port_stats_recorder_finish(PortStatsRecorder *recorder);

/* Over the next five functions, `time` is non-decreasing for each port. Ports are independent. */

/* The port transmits a packet of `wire_bytes` from `time` to `end`. */
void port_stats_recorder_add_transmission(PortStatsRecorder *recorder, guint32 port, Time time,
                                          Time end, gint64 wire_bytes);
void port_stats_recorder_set_depth(PortStatsRecorder *recorder, guint32 port, Time time,
                                   gint64 queue_bytes);
void port_stats_recorder_set_paused(PortStatsRecorder *recorder, guint32 port, Time time,
                                    bool is_paused);
void port_stats_recorder_add_mark(PortStatsRecorder *recorder, guint32 port, Time time);
void port_stats_recorder_add_drop(PortStatsRecorder *recorder, guint32 port, Time time);

/* `change` is 1 when a message whose route includes `port` departs, and -1 when it arrives. The
 * count applies to the transmissions that are added afterwards. */
void port_stats_recorder_update_flow_count(PortStatsRecorder *recorder, guint32 port, int change);
