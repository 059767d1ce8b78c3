/* The routes of messages, including those inside collectives, as edges of a diagram, and the pairs
 * of tasks that use each edge. Bytes are payload. */
#pragma once

#include "backends/visualization/network/diagram.h"
#include "backends/visualization/timeline_view.h"

constexpr int MAX_LISTED_USERS = 6;

typedef struct {
    guint32 sender, receiver;
    gint64 message_count;
    double bytes;
} PairTraffic;

typedef struct {
    gint64 pair_count;
    PairTraffic pairs[MAX_LISTED_USERS]; /* those with the most bytes, in descending order */
} EdgeUsers;

typedef struct {
    guint32 edge;
    double share; /* the fraction of the packets; 1 unless they were sprayed */
} EdgeShare;

typedef struct {
    guint32 sender, receiver;
    Time arrived; /* of its one message; TIME_NEVER if all messages of the pair take it */
    guint first_edge_index, edge_count; /* in DiagramTraffic.route_edges */
} DiagramRoute;

typedef struct {
    EdgeUsers *users;    /* by edge */
    GArray *routes;      /* DiagramRoute */
    GArray *route_edges; /* EdgeShare */
} DiagramTraffic;

/* Lists the routes that have a task in `view`, until their number plus that of their edges reaches
 * `max_item_count`. Needs RECORD_TIMELINE, RECORD_LINK_LOAD and RECORD_COLLECTIVE_MESSAGES. */
DiagramTraffic diagram_traffic_collect(const NetworkDiagram *diagram, const TimelineView *view,
                                       gint64 max_item_count);
void diagram_traffic_clear(DiagramTraffic *traffic);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DiagramTraffic, diagram_traffic_clear)
