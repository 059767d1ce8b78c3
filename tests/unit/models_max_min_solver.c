/* Compares the incremental solver with a reference that repeats progressive filling at every
 * change. */
#include "sim/analysis/link_stats.h"
#include "sim/machine/router.h"
#include "sim/models/flow/max_min_solver.h"
#include "sim/models/network.h"
#include "tests/unit/unit.h"

#include <math.h>

static constexpr int FLOW_COUNT = 120;
static constexpr int NODE_COUNT = 24;
static constexpr int MAX_LINKS = 256;

typedef struct {
    Message message;
    Time start;
    double bytes; /* each takes 1 ps on a default link */
    guint32 route[2 * NODE_COUNT], hop_count;
    double weight, remaining_bytes, rate, end;
} TestFlow;

static void generate_flows(TestFlow *flows, const FabricParameters *parameters, guint32 seed)
{
    Router *router = router_new(&parameters->machine, (gint32)seed, false);
    g_autoptr(GRand) rng = g_rand_new_with_seed(seed);
    gint32 node_count = g_rand_int_range(rng, 2, NODE_COUNT + 1);
    gint32 spacing = g_rand_int_range(rng, 1, 60);
    double incast_fraction = g_rand_double_range(rng, -1, 1.5); /* of flows that go to node 0 */
    Time start = 0;
    for (TestFlow *flow = flows; flow < flows + FLOW_COUNT; flow++) {
        gint32 from = g_rand_int_range(rng, 0, node_count);
        gint32 to = (from + g_rand_int_range(rng, 1, node_count)) % node_count;
        if (from > 0 && g_rand_double(rng) < incast_fraction)
            to = 0;
        start += g_rand_boolean(rng) ? TIME_US * g_rand_int_range(rng, 0, spacing) : 0;
        *flow = (TestFlow){.message.tasks = {(guint32)from, (guint32)to}, .start = start};
        flow->remaining_bytes = flow->bytes = 1e7 * g_rand_int_range(rng, 1, 12);
        Route route = router_find_route(router, (guint32)from, (guint32)to);
        flow->hop_count = route.hop_count;
        memcpy(flow->route, route.links, route.hop_count * sizeof *route.links);
        Time latency = machine_get_route_latency(&parameters->machine, route);
        flow->weight = parameters->sharing == SHARING_HOPS ? 1e6 / (double)latency : 1;
    }
    router_free(router);
}

static double get_capacity(const Machine *machine, guint32 link)
{
    return machine_get_link(machine, link)->bandwidth / (double)TIME_S;
}

static bool is_active(const TestFlow *flow, double now)
{
    return (double)flow->start <= now && flow->end == 0;
}

/* Assigns rates to the flows of the link that saturates first. Returns false if all have a rate. */
static bool saturate_next_link(TestFlow *flows, const Machine *machine, double now)
{
    double load[MAX_LINKS] = {}, weight[MAX_LINKS] = {}, fair_share = INFINITY;
    for (const TestFlow *flow = flows; flow < flows + FLOW_COUNT; flow++) {
        for (guint32 i = 0; is_active(flow, now) && i < flow->hop_count; i++) {
            load[flow->route[i]] += flow->rate;
            weight[flow->route[i]] += flow->rate > 0 ? 0 : flow->weight;
        }
    }
    guint32 bottleneck = MAX_LINKS;
    for (guint32 link = 0; link < machine->link_count; link++) {
        if (weight[link] > 0 &&
            (get_capacity(machine, link) - load[link]) / weight[link] < fair_share) {
            fair_share = (get_capacity(machine, link) - load[link]) / weight[link];
            bottleneck = link;
        }
    }
    for (TestFlow *flow = flows; flow < flows + FLOW_COUNT; flow++)
        for (guint32 i = 0; is_active(flow, now) && i < flow->hop_count; i++)
            if (flow->route[i] == bottleneck && flow->rate == 0)
                flow->rate = fair_share * flow->weight;
    return bottleneck < MAX_LINKS;
}

static double find_next_change_time(const TestFlow *flows, double now)
{
    double next = INFINITY;
    for (const TestFlow *flow = flows; flow < flows + FLOW_COUNT; flow++) {
        if (is_active(flow, now))
            next = MIN(next, now + flow->remaining_bytes / flow->rate);
        else if (flow->end == 0)
            next = MIN(next, (double)flow->start);
    }
    return next;
}

static void run_reference_solver(TestFlow *flows, const Machine *machine)
{
    for (double now = 0; isfinite(now);) {
        while (saturate_next_link(flows, machine, now))
            continue;
        double next = find_next_change_time(flows, now);
        for (TestFlow *flow = flows; flow < flows + FLOW_COUNT; flow++) {
            flow->remaining_bytes -= is_active(flow, now) ? flow->rate * (next - now) : 0;
            flow->rate = 0;
            if (flow->end == 0 && flow->remaining_bytes < 1e-3)
                flow->end = next;
        }
        now = next;
    }
}

static LinkStats *run_incremental_solver(TestFlow *flows, const FabricParameters *parameters,
                                         RecordFlags record_flags)
{
    MaxMinSolver *solver = max_min_solver_new(
        &parameters->machine, parameters->sharing == SHARING_HOPS, record_flags, (DelayObserver){});
    TestFlow *next = flows, *end = flows + FLOW_COUNT;
    for (Time now = 0; now != TIME_NEVER;) {
        for (Message *message; (message = max_min_solver_pop_finished(solver, now));)
            message->arrived = now;
        for (; next < end && next->start == now; next++)
            max_min_solver_add_flow(solver, now, &next->message,
                                    (Route){next->route, next->hop_count}, next->bytes);
        now = max_min_solver_solve(solver, now);
        if (next < end && (now == TIME_NEVER || next->start < now))
            now = next->start;
    }
    return max_min_solver_finish(solver);
}

/* The samples alone must account for the link's bytes and its totals. */
static void check_link(const LinkStats *stats, guint32 link, double capacity, double bytes)
{
    LinkTotals summed = {};
    LinkSample last = {};
    for (guint i = 0; i < stats->samples->len; i++) {
        LinkSample sample = g_array_index(stats->samples, LinkSample, i);
        if (sample.link != link)
            continue;
        CHECK(sample.load >= 0 && sample.load <= 1, "a load of %g", sample.load);
        summed.bytes += last.load * capacity * (double)(sample.time - last.time);
        summed.busy += last.flow_count > 0 ? sample.time - last.time : 0;
        summed.shared += last.flow_count > 1 && last.load == 1 ? sample.time - last.time : 0;
        summed.peak_flows = MAX(summed.peak_flows, sample.flow_count);
        last = sample;
    }
    const LinkTotals *totals = &stats->totals[link];
    CHECK(totals->bytes == bytes, "link %u counts %g bytes of %g", link, totals->bytes, bytes);
    CHECK(fabs(summed.bytes - bytes) < FLOW_COUNT * MAX(capacity, 1), "link %u moves %g of %g",
          link, summed.bytes, bytes);
    CHECK_INT(totals->busy, summed.busy);
    CHECK_INT(totals->shared, summed.shared);
    CHECK_INT(totals->peak_flows, summed.peak_flows);
    CHECK_INT(last.flow_count, 0);
}

static void check_network(const FabricParameters *parameters, const char *text, guint32 seed)
{
    const Machine *machine = &parameters->machine;
    CU_ASSERT_FATAL(machine->link_count <= MAX_LINKS);
    g_autofree TestFlow *flows = g_new(TestFlow, FLOW_COUNT);
    generate_flows(flows, parameters, seed);
    run_reference_solver(flows, machine);
    LinkStats *unsampled = run_incremental_solver(flows, parameters, RECORD_ANALYSIS);
    LinkStats *stats = run_incremental_solver(flows, parameters, RECORD_LINK_LOAD);

    double bytes[MAX_LINKS] = {};
    for (const TestFlow *flow = flows; flow < flows + FLOW_COUNT; flow++) {
        Time arrived = flow->message.arrived;
        CHECK(fabs((double)arrived - flow->end) < FLOW_COUNT, "%s, seed %u: ends at %.0f, not %.0f",
              text, seed, (double)arrived, flow->end);
        for (guint32 i = 0; i < flow->hop_count; i++) {
            CHECK(arrived >=
                      flow->start + (Time)(flow->bytes / get_capacity(machine, flow->route[i])),
                  "a flow exceeds the link bandwidth");
            bytes[flow->route[i]] += flow->bytes;
        }
    }
    for (guint32 link = 0; link < stats->link_count; link++) {
        check_link(stats, link, get_capacity(machine, link), bytes[link]);
        CHECK_INT(unsampled->totals[link].busy, stats->totals[link].busy);
        CHECK_INT(unsampled->totals[link].shared, stats->totals[link].shared);
    }
    link_stats_free(unsampled);
    link_stats_free(stats);
}

TEST(rates_are_max_min_fair_and_bytes_are_conserved)
{
    static const char *const networks[] = {
        "star",
        "torus,shape=24,sharing=hops",
        "torus,shape=6x4",
        "torus,shape=2x3x4,sharing=hops",
        "fattree,shape=4x6x2",
        "dragonfly,shape=3x4x2,sharing=hops",
    };
    for (guint32 seed = 0; seed < 16 * G_N_ELEMENTS(networks); seed++) {
        g_autofree char *text =
            g_strconcat(networks[seed % G_N_ELEMENTS(networks)], ",bandwidth=1TB/s", nullptr);
        g_autoptr(Network) network = nullptr;
        CU_ASSERT_FATAL((network = network_parse(text, NODE_COUNT, nullptr)) != nullptr);
        check_network(network_get_fabric_parameters(network), text, seed);
    }
}

/* A random tree over the nodes and up to 12 switches, and up to 30 further cables. */
static Graph *generate_graph(GRand *rng)
{
    static const char *const bandwidths[] = {"250GB/s", "400GB/s", "", "", "2TB/s", "10TB/s"};
    gint32 switch_count = g_rand_int_range(rng, 0, 13), vertex_count = switch_count + NODE_COUNT,
           cable_count = vertex_count - 1 + g_rand_int_range(rng, 0, 31);
    bool is_joined[12 + NODE_COUNT][12 + NODE_COUNT] = {}, has_stubs = g_rand_boolean(rng);
    g_autoptr(GString) text = g_string_new("from,to,bandwidth,latency\n");
    for (gint32 i = 0; i < cable_count; i++) {
        gint32 limit = has_stubs ? MAX(switch_count, 2) : vertex_count,
               first = i + 1 < vertex_count ? i + 1 : g_rand_int_range(rng, 1, limit),
               second = g_rand_int_range(rng, 0, MIN(first, limit));
        if (is_joined[first][second])
            continue;
        is_joined[first][second] = true;
        for (gint32 end = 0, vertex = first; end < 2; end++, vertex = second)
            g_string_append_printf(text, vertex < switch_count ? "switch%d," : "node%d,",
                                   vertex < switch_count ? vertex : vertex - switch_count);
        g_string_append_printf(text, "%s,%dus\n",
                               bandwidths[g_rand_int_range(rng, 0, G_N_ELEMENTS(bandwidths))],
                               g_rand_int_range(rng, 1, 4));
    }
    g_autoptr(Source) source = source_new("graph.csv", text->str, text->len, nullptr);
    GError *error = nullptr;
    Graph *graph = graph_parse(source, &error);
    g_assert_no_error(error);
    return graph;
}

TEST(rates_are_max_min_fair_on_random_graphs_with_mixed_capacities)
{
    for (guint32 seed = 0; seed < 500; seed++) {
        g_autoptr(GRand) rng = g_rand_new_with_seed(seed);
        FabricParameters parameters = {
            .machine = {.topology = {.kind = TOPOLOGY_GRAPH, .graph = generate_graph(rng)},
                        .routing = seed % 2 == 0 ? ROUTING_STATIC : ROUTING_ECMP,
                        .default_link = {.bandwidth = 1e12, .latency = TIME_US}},
            .sharing = seed % 3 == 0 ? SHARING_HOPS : SHARING_FAIR,
        };
        CU_ASSERT_FATAL(machine_init(&parameters.machine, NODE_COUNT, nullptr, nullptr));
        check_network(&parameters, "a random graph", seed);
        machine_clear(&parameters.machine);
    }
}
