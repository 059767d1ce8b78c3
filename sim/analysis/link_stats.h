/* The utilization of each link, under a link-sharing model. Each direction is a link of its own. */
#pragma once

#include "sim/analysis/port_stats.h"
#include "sim/analysis/route_log.h"
#include "sim/results/run.h"

typedef struct {
    double bytes; /* transferred, headers included */
    Time busy;    /* with at least one flow */
    Time shared;  /* saturated, with two or more flows */
    guint32 peak_flows;
} LinkTotals;

/* Valid until the link's next sample. In a long run it may cover several short intervals, with
 * their mean load and maximum flow count. */
typedef struct {
    Time time;
    guint32 link;
    guint32 flow_count;
    double load; /* the fraction of the bandwidth in use, 0 to 1 */
} LinkSample;

struct LinkStats {
    guint32 link_count;
    Time last_sample_time; /* no link has a flow after it */
    LinkTotals *totals;
    GArray *samples; /* LinkSample, each link's in order of time; only with RECORD_LINK_LOAD */
    PortStats *port_stats; /* under the packet model, which has no `samples`; else null */
    /* With RECORD_LINK_LOAD and RECORD_TIMELINE, unless routes are fixed; else null. */
    RouteLog *route_log;
};

LinkStats *link_stats_new(guint32 link_count);
void link_stats_free(LinkStats *stats);

/* The statistics cover the time from 0 to this: Run.end, or the end of the last flow if a message
 * that is never received outlasts the tasks. */
Time link_stats_get_end(const Run *run);
/* The fraction of the link's bandwidth that is used, up to link_stats_get_end(). */
double link_stats_get_mean_load(const Run *run, guint32 link);
/* Returns the index (guint32) of each link that had a flow, in descending order of mean load and
 * then by index. The array is empty if the model has no links. */
GArray *link_stats_rank_links(const Run *run);
/* `links` holds link indices (guint32). */
bool link_stats_has_mixed_bandwidths(const Run *run, const GArray *links);
