/* Finds the slow, long and failed links that delay a message on an idle network.
 *
 * A link is slow or long if --link made it so. In a graph it is also slow if it has less bandwidth
 * than the median link from an endpoint, and long if it has more latency than the median link. */
#pragma once

#include "sim/analysis/critical_path.h"

typedef struct RouteDelayFinder RouteDelayFinder;

/* Returns null if the run has no such links. */
RouteDelayFinder *route_delay_finder_new(const Run *run);
void route_delay_finder_free(RouteDelayFinder *finder);

/* Prepends to `delays` those of a message of `bytes` between two tasks, whose idle transfer time is
 * `transfer`. Returns the new head of the list. */
LinkDelay *route_delay_finder_add_delays(RouteDelayFinder *finder, guint32 from, guint32 to,
                                         gint64 bytes, Time transfer, LinkDelay *delays);

/* Records the links that a message between two tasks uses only because another link is down. */
void route_delay_finder_record_detour(RouteDelayFinder *finder, guint32 from, guint32 to);
/* Returns a failed link around which `link` carries a recorded detour, or NO_LINK. */
guint32 route_delay_finder_get_bypassed_link(const RouteDelayFinder *finder, guint32 link);
