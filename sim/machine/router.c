/* A regular topology computes its routes. The search is for a graph, and replaces a computed route
 * that has a failed link. */
#include "sim/machine/router.h"

#include "base/hash.h"
#include "sim/machine/path_search.h"

#include <math.h>

/* Adaptive routing compares all routes of a family if they have at most this many hops in total.
 * Otherwise it compares an evenly spaced sample of that size, and of at least MIN_CANDIDATES. */
static constexpr int MAX_CANDIDATE_HOPS = 2048;
static constexpr int MIN_CANDIDATES = 16;
/* A size that takes far less than 1 ps, so that the bandwidth only breaks ties of latency. */
static constexpr double TIE_BREAKING_BYTES = 1e-12;

/* Enough for the routes of a three-level fat tree. */
static constexpr int MAX_CACHED_HOPS = 7;
static constexpr guint32 CACHED_ROUTES_PER_VERTEX = 8;
static constexpr guint MAX_CACHE_BITS = 15;

typedef struct {
    guint32 from, to; /* tasks; equal in an unused entry */
    guint32 hop_count;
    guint32 links[MAX_CACHED_HOPS];
} CachedRoute;

struct Router {
    const Machine *machine;
    guint64 seed_hash;
    bool avoids_failures;
    bool has_only_static_routes; /* between endpoints that are the tasks themselves */
    PathSearch *search;          /* null until it is needed */
    guint32 *route;
    CachedRoute *cache; /* the results of router_find_route(), direct-mapped */
    guint32 cache_mask;
};

/* The routes of one family between two endpoints. */
typedef struct {
    guint32 from, to;
    RouteFamily family;
    bool is_searched;
} RouteSet;

Router *router_new(const Machine *machine, gint32 seed, bool ignores_failures)
{
    guint32 cache_size =
        1U << MIN(g_bit_storage(CACHED_ROUTES_PER_VERTEX * machine->vertex_count), MAX_CACHE_BITS);
    Router *router = g_new(Router, 1);
    *router = (Router){
        .machine = machine,
        .seed_hash = hash_splitmix64((guint32)seed),
        .avoids_failures = machine->has_failed_link && !ignores_failures,
        .has_only_static_routes = machine->routing == ROUTING_STATIC && machine->nodes == nullptr &&
                                  machine->topology.graph == nullptr && !machine->has_failed_link,
        .route = g_new(guint32, MAX(machine->topology.max_hop_count, 2)),
        .cache = g_new0(CachedRoute, cache_size),
        .cache_mask = cache_size - 1,
    };
    return router;
}

void router_free(Router *router)
{
    g_clear_pointer(&router->search, path_search_free);
    g_free(router->route);
    g_free(router->cache);
    g_free(router);
}

static PathSearch *get_search(Router *self)
{
    if (self->search == nullptr)
        self->search = path_search_new(self->machine, !self->avoids_failures);
    return self->search;
}

/* The first `hop_count` links of `self->route`, or no route if one of them has failed. */
static Route get_intact_route(const Router *self, guint32 hop_count)
{
    for (guint32 i = 0; self->avoids_failures && i < hop_count; i++)
        if (self->machine->links[self->route[i]].is_down)
            return (Route){};
    return (Route){self->route, hop_count};
}

static bool is_within_node(const Router *self, guint32 from, guint32 to)
{
    const NodeLayout *nodes = self->machine->nodes;
    return nodes != nullptr && nodes->locations[from].node == nodes->locations[to].node;
}

static Route find_route_within_node(Router *self, guint32 from, guint32 to)
{
    self->route[0] = get_uplink(machine_get_task_duplex_link(self->machine, from));
    self->route[1] = get_downlink(machine_get_task_duplex_link(self->machine, to));
    return get_intact_route(self, 2);
}

static RouteSet get_shortest_routes(const Router *self, guint32 from_task, guint32 to_task)
{
    return (RouteSet){machine_get_task_endpoint(self->machine, from_task),
                      machine_get_task_endpoint(self->machine, to_task), ROUTES_SHORTEST,
                      self->machine->topology.graph != nullptr};
}

static double count_routes(Router *self, const RouteSet *set)
{
    return set->is_searched
               ? path_search_count_routes(get_search(self), set->from, set->to)
               : topology_count_routes(&self->machine->topology, set->family, set->from, set->to);
}

static Route get_route_at(Router *self, const RouteSet *set, double position)
{
    if (set->is_searched)
        return path_search_find_route(get_search(self), set->from, set->to, position);
    return get_intact_route(self,
                            topology_compute_route(&self->machine->topology, set->family, set->from,
                                                   set->to, position, self->route));
}

static Route find_static_route(Router *self, const RouteSet *set)
{
    Route route = {};
    if (!set->is_searched)
        route =
            get_intact_route(self, topology_compute_static_route(&self->machine->topology,
                                                                 set->from, set->to, self->route));
    return route.hop_count > 0
               ? route
               : path_search_find_static_route(get_search(self), set->from, set->to);
}

static guint64 hash_pair(const Router *self, guint32 from, guint32 to)
{
    return hash_splitmix64(self->seed_hash + hash_splitmix64((guint64)from << 32 | to));
}

Route router_find_random_route(Router *router, guint32 from, guint32 to, guint64 hash)
{
    if (is_within_node(router, from, to))
        return find_route_within_node(router, from, to);
    RouteSet set = get_shortest_routes(router, from, to);
    Route route = get_route_at(router, &set, hash_to_fraction(hash));
    if (route.hop_count > 0 || set.is_searched)
        return route;
    /* A second hash, or the routes of a failed link would all move to one neighbor. */
    set.is_searched = true;
    return get_route_at(router, &set, hash_to_fraction(hash_splitmix64(hash)));
}

/* Adaptive routing */

typedef struct {
    double time;  /* the latency, plus the time on the slowest link */
    double total; /* breaks ties: the sum of the times on all links */
} RouteCost;

typedef struct {
    double bytes;
    const guint32 *flow_counts; /* or null */
    guint32 shortest_hop_count;
    double offset; /* of the sampled positions */
    RouteCost best_cost;
    RouteSet best_set;
    double best_position; /* negative for the static route */
} RouteComparison;

static RouteCost compute_cost(const Router *self, const RouteComparison *comparison, Route route)
{
    double max_time = 0, total = 0;
    for (guint32 i = 0; i < route.hop_count; i++) {
        guint32 link = route.links[i],
                flow_count = comparison->flow_counts != nullptr ? comparison->flow_counts[link] : 0;
        double time = comparison->bytes * (flow_count + 1) * (double)TIME_S /
                      machine_get_link(self->machine, link)->bandwidth;
        max_time = MAX(max_time, time);
        total += time;
    }
    return (RouteCost){(double)machine_get_route_latency(self->machine, route) + max_time, total};
}

/* Returns the number of intact routes that it compared. */
static guint32 compare_routes(Router *self, const RouteSet *set, RouteComparison *comparison)
{
    double route_count = count_routes(self, set),
           limit = MAX(MAX_CANDIDATE_HOPS / comparison->shortest_hop_count, MIN_CANDIDATES);
    guint32 count = (guint32)round(MIN(route_count, limit)), intact_count = 0;
    double start =
        floor(comparison->offset * count) + (route_count > limit ? comparison->offset : 0.5);
    for (guint32 i = 0; i < count; i++) {
        double position = (start + i < count ? start + i : start + i - count) / count;
        Route route = get_route_at(self, set, position);
        if (route.hop_count == 0)
            continue;
        intact_count++;
        RouteCost cost = compute_cost(self, comparison, route), best = comparison->best_cost;
        if (cost.time < best.time || (cost.time == best.time && cost.total < best.total)) {
            comparison->best_cost = cost;
            comparison->best_set = *set;
            comparison->best_position = position;
        }
    }
    return intact_count;
}

Route router_find_least_loaded_route(Router *router, guint32 from, guint32 to, double bytes,
                                     const guint32 *flow_counts)
{
    if (is_within_node(router, from, to))
        return find_route_within_node(router, from, to);
    const RouteSet shortest = get_shortest_routes(router, from, to);
    Route route = find_static_route(router, &shortest);
    if (route.hop_count == 0)
        return route;
    RouteComparison comparison = {bytes, flow_counts, route.hop_count,
                                  hash_to_fraction(hash_pair(router, from, to)),
                                  .best_position = -1};
    comparison.best_cost = compute_cost(router, &comparison, route);
    if (compare_routes(router, &shortest, &comparison) == 0)
        compare_routes(router, &(RouteSet){shortest.from, shortest.to, .is_searched = true},
                       &comparison);
    if (!shortest.is_searched && router->machine->routing == ROUTING_ADAPTIVE)
        compare_routes(router, &(RouteSet){shortest.from, shortest.to, .family = ROUTES_NONMINIMAL},
                       &comparison);
    return comparison.best_position < 0
               ? find_static_route(router, &shortest)
               : get_route_at(router, &comparison.best_set, comparison.best_position);
}

static Route find_general_route(Router *self, guint32 from, guint32 to)
{
    const Machine *machine = self->machine;
    if (machine->routing == ROUTING_ECMP)
        return router_find_random_route(self, from, to, hash_pair(self, from, to));
    if (machine->routing != ROUTING_STATIC &&
        (machine->has_changed_link || machine->topology.graph != nullptr))
        return router_find_least_loaded_route(self, from, to, TIE_BREAKING_BYTES, nullptr);
    if (is_within_node(self, from, to))
        return find_route_within_node(self, from, to);
    RouteSet set = get_shortest_routes(self, from, to);
    return find_static_route(self, &set);
}

[[gnu::noinline]] static Route find_uncached_route(Router *self, guint32 from, guint32 to,
                                                   CachedRoute *entry)
{
    Route route = self->has_only_static_routes
                      ? (Route){self->route, topology_compute_static_route(&self->machine->topology,
                                                                           from, to, self->route)}
                      : find_general_route(self, from, to);
    if (route.hop_count <= MAX_CACHED_HOPS) {
        entry->from = from;
        entry->to = to;
        entry->hop_count = route.hop_count;
        for (guint32 i = 0; i < route.hop_count; i++)
            entry->links[i] = route.links[i];
    }
    return route;
}

/* Consecutive senders with the same offset to their receivers use consecutive entries. */
Route router_find_route(Router *router, guint32 from, guint32 to)
{
    guint32 offset_hash = (to - from) * 0x9E3779B9U >> (32 - MAX_CACHE_BITS);
    CachedRoute *entry = &router->cache[(from + offset_hash) & router->cache_mask];
    return entry->from == from && entry->to == to ? (Route){entry->links, entry->hop_count}
                                                  : find_uncached_route(router, from, to, entry);
}
