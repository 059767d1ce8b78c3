/* The routes between tasks, which avoid failed links. One run owns a router. */
#pragma once

#include "sim/machine/machine.h"

typedef struct Router Router;

/* With `ignores_failures` the routes are those that the machine would have with every link up. */
Router *router_new(const Machine *machine, gint32 seed, bool ignores_failures);
void router_free(Router *router);

/* These take two different tasks. A route is valid until the next call, and has no hops if the
 * failed links separate the tasks. */

/* The pair's route under static routing or ECMP. Under the other routings it is the route of least
 * latency, which is the static one if the links are equal. */
Route router_find_route(Router *router, guint32 from, guint32 to);
/* Any shortest route, with equal probability for a uniform `hash`. */
Route router_find_random_route(Router *router, guint32 from, guint32 to, guint64 hash);
/* The shortest or, on a dragonfly, non-minimal route with the least estimated time for `bytes`. The
 * message gets an equal share of each link with the `flow_counts[link]` flows on it; a null
 * `flow_counts` is an idle network. */
Route router_find_least_loaded_route(Router *router, guint32 from, guint32 to, double bytes,
                                     const guint32 *flow_counts);
