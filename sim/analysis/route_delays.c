#include "sim/analysis/route_delays.h"

#include "sim/machine/router.h"

struct RouteDelayFinder {
    const Machine *machine;
    SpillArena *arena;
    LinkProperties median_link; /* of a graph */
    Router *router;
    Router *intact_router;   /* ignores failures; null if there is none */
    guint32 *bypassed_links; /* by link, each plus 1; null without failures */
};

static int compare_doubles(gconstpointer first, gconstpointer second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Of two middle values, it has the higher bandwidth and the lower latency. */
static LinkProperties compute_median_link(const Machine *machine)
{
    g_autoptr(GArray) bandwidths = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) latencies = g_array_new(false, false, sizeof(double));
    for (guint32 link = 0; link < machine->topology.link_count; link++) {
        LinkEnds ends;
        if (!machine_get_link_ends(machine, link, &ends))
            continue;
        LinkProperties properties = machine_get_original_link(machine, link);
        double latency = (double)properties.latency;
        g_array_append_val(latencies, latency);
        if (machine_is_endpoint(machine, ends.from))
            g_array_append_val(bandwidths, properties.bandwidth);
    }
    if (bandwidths->len == 0)
        return machine->default_link;
    g_array_sort(bandwidths, compare_doubles);
    g_array_sort(latencies, compare_doubles);
    return (LinkProperties){
        .bandwidth = g_array_index(bandwidths, double, bandwidths->len / 2),
        .latency = time_from_real(g_array_index(latencies, double, (latencies->len - 1) / 2)),
    };
}

RouteDelayFinder *route_delay_finder_new(const Run *run)
{
    const Machine *machine = run->machine;
    if (machine == nullptr || (!machine->has_changed_link && machine->topology.graph == nullptr))
        return nullptr;
    RouteDelayFinder *finder = g_new(RouteDelayFinder, 1);
    *finder = (RouteDelayFinder){
        .machine = machine,
        .arena = run->arena,
        .router = router_new(machine, run->settings.seed, false),
    };
    if (machine->topology.graph != nullptr)
        finder->median_link = compute_median_link(machine);
    if (machine->has_failed_link) {
        finder->intact_router = router_new(machine, run->settings.seed, true);
        finder->bypassed_links = g_new0(guint32, machine->link_count);
    }
    return finder;
}

void route_delay_finder_free(RouteDelayFinder *finder)
{
    router_free(finder->router);
    g_clear_pointer(&finder->intact_router, router_free);
    g_free(finder->bypassed_links);
    g_free(finder);
}

/* The properties that the link would have if it were neither slow nor long. */
static LinkProperties get_baseline_link(const RouteDelayFinder *finder, guint32 link)
{
    const Machine *machine = finder->machine;
    LinkProperties baseline = machine_get_original_link(machine, link);
    if (machine->topology.graph != nullptr && link < machine->topology.link_count) {
        baseline.bandwidth = MAX(baseline.bandwidth, finder->median_link.bandwidth);
        baseline.latency = MIN(baseline.latency, finder->median_link.latency);
    }
    baseline.bandwidth = MAX(baseline.bandwidth, machine_get_link(machine, link)->bandwidth);
    baseline.latency = MIN(baseline.latency, machine_get_link(machine, link)->latency);
    return baseline;
}

static Time get_baseline_latency(const RouteDelayFinder *finder, Route route)
{
    Time latency = 0;
    for (guint32 i = 0; i < route.hop_count; i++)
        latency = saturating_add(latency, get_baseline_link(finder, route.links[i]).latency);
    return latency;
}

/* Returns the route's first link that is down, or NO_LINK. */
static guint32 find_failed_link(const Machine *machine, Route route)
{
    for (guint32 i = 0; i < route.hop_count; i++)
        if (machine_get_link(machine, route.links[i])->is_down)
            return route.links[i];
    return NO_LINK;
}

static void prepend_delay(const RouteDelayFinder *finder, LinkDelay **delays, guint32 link,
                          DelayCause cause, Time duration)
{
    if (duration <= 0)
        return;
    LinkDelay *delay = spill_arena_alloc(finder->arena, sizeof *delay);
    *delay = (LinkDelay){*delays, duration, link, cause};
    *delays = delay;
}

/* The route's slowest links share the time that the message would save at baseline bandwidths. */
static void add_slow_links(const RouteDelayFinder *finder, Route route, gint64 bytes, Time transfer,
                           LinkDelay **delays)
{
    double bandwidth = machine_get_route_bandwidth(finder->machine, route);
    double baseline = G_MAXDOUBLE, store_and_forward_byte_time = 0;
    guint32 slowest_count = 0;
    for (guint32 i = 0; i < route.hop_count; i++) {
        double link_bandwidth = machine_get_link(finder->machine, route.links[i])->bandwidth;
        baseline = MIN(baseline, get_baseline_link(finder, route.links[i]).bandwidth);
        store_and_forward_byte_time += TIME_S / link_bandwidth;
        slowest_count += link_bandwidth <= bandwidth;
    }
    /* Both are lower bounds under any model; the second includes the header of a single packet. */
    double wire_bytes = MAX((double)bytes, (double)transfer / store_and_forward_byte_time);
    double excess = wire_bytes * (TIME_S / bandwidth - TIME_S / baseline);
    for (guint32 i = 0; i < route.hop_count; i++)
        if (machine_get_link(finder->machine, route.links[i])->bandwidth <= bandwidth)
            prepend_delay(finder, delays, route.links[i], DELAY_SLOW,
                          time_from_real(excess / slowest_count));
}

LinkDelay *route_delay_finder_add_delays(RouteDelayFinder *finder, guint32 from, guint32 to,
                                         gint64 bytes, Time transfer, LinkDelay *delays)
{
    if (from == to)
        return delays;
    Route route = router_find_route(finder->router, from, to);
    add_slow_links(finder, route, bytes, transfer, &delays);
    for (guint32 i = 0; i < route.hop_count; i++)
        prepend_delay(finder, &delays, route.links[i], DELAY_LONG,
                      machine_get_link(finder->machine, route.links[i])->latency -
                          get_baseline_link(finder, route.links[i]).latency);
    if (finder->intact_router == nullptr)
        return delays;
    Route intact_route = router_find_route(finder->intact_router, from, to);
    guint32 failed_link = find_failed_link(finder->machine, intact_route);
    if (failed_link != NO_LINK)
        prepend_delay(finder, &delays, failed_link, DELAY_DETOUR,
                      get_baseline_latency(finder, route) -
                          get_baseline_latency(finder, intact_route));
    return delays;
}

static bool route_has_link(Route route, guint32 link)
{
    for (guint32 i = 0; i < route.hop_count; i++)
        if (route.links[i] == link)
            return true;
    return false;
}

void route_delay_finder_record_detour(RouteDelayFinder *finder, guint32 from, guint32 to)
{
    /* Under the other routings a pair has no single route that a detour would replace. */
    Routing routing = finder->machine->routing;
    if (finder->intact_router == nullptr || from == to ||
        (routing != ROUTING_STATIC && routing != ROUTING_ECMP))
        return;
    Route intact_route = router_find_route(finder->intact_router, from, to);
    guint32 failed_link = find_failed_link(finder->machine, intact_route);
    if (failed_link == NO_LINK)
        return;
    Route route = router_find_route(finder->router, from, to);
    for (guint32 i = 0; i < route.hop_count; i++)
        if (!route_has_link(intact_route, route.links[i]))
            finder->bypassed_links[route.links[i]] = failed_link + 1;
}

guint32 route_delay_finder_get_bypassed_link(const RouteDelayFinder *finder, guint32 link)
{
    bool has_detour = finder->bypassed_links != nullptr && finder->bypassed_links[link] > 0;
    return has_detour ? finder->bypassed_links[link] - 1 : NO_LINK;
}
