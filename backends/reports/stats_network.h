/* The sections of `stats` about links and ports. Each writes nothing if the model has none. */
#pragma once

#include "backends/io/sink.h"
#include "sim/results/run.h"

static inline double compute_percentage(TimeSum time, TimeSum total_time)
{
    return total_time > 0 ? 100 * (double)time / (double)total_time : 0;
}

/* Returns the link's name, escaped for a terminal, as a new string. */
char *stats_format_link_name(const Run *run, guint32 link);

void stats_write_packet_totals(Sink *sink, const Run *run);
void stats_write_links(Sink *sink, const Run *run);
void stats_write_ports(Sink *sink, const Run *run);
