/* The queue of each port, under the packet model. A port is the sending end of a link, and has the
 * link's index. */
#pragma once

#include "sim/results/run.h"

/* The interval from `time` to the port's next sample. A port's last sample is empty and has no end.
 * In a long run a sample covers several short states. */
typedef struct {
    Time time;
    Time busy, paused;
    gint64 peak_queue_bytes;
    double mean_queue_bytes;
    guint32 mark_count, drop_count;
    guint32 peak_flows;
} PortSample;

typedef struct {
    gint64 hop_count; /* packets transmitted */
    gint64 drop_count, mark_count, pause_count;
    gint64 peak_queue_bytes; /* the maximum depth that lasted a nonzero time */
    Time paused;
} PortTotals;

typedef struct {
    PortTotals totals;
    PortSample *samples; /* in order of time; the port is idle before the first */
    guint32 sample_count;
} PortHistory;

typedef struct PortStats {
    PortTotals totals; /* the sums over all ports, but the maximum of `peak_queue_bytes` */
    guint32 port_count;
    PortHistory *ports;
} PortStats;

void port_stats_free(PortStats *stats);

/* Null unless the run recorded ports. */
const PortStats *run_get_port_stats(const Run *run);

/* Returns the index (guint32) of each port with notable congestion. Those come first
 * that have most of the critical path, and the greatest depth, paused time, marks and drops. Needs
 * RECORD_ANALYSIS. */
GArray *port_stats_rank_ports(const Run *run);

typedef enum {
    PORT_SERIES_QUEUE_BYTES, /* the peak */
    PORT_SERIES_PAUSED,      /* a fraction of the time */
    PORT_SERIES_MARKS,
    PORT_SERIES_DROPS,
    PORT_SERIES_LOAD,  /* a fraction of the time */
    PORT_SERIES_FLOWS, /* the peak */
} PortSeries;

/* Sets `values` to the series in `bin_count` equal bins of the time from 0 to `end`. */
void port_history_fill_bins(const PortHistory *history, PortSeries series, Time end,
                            guint bin_count, double *values);
