/* Topologies and the routes over them, against distances from the Floyd-Warshall algorithm. */
#include "base/hash.h"
#include "sim/machine/router.h"
#include "sim/models/network.h"
#include "tests/unit/unit.h"

static constexpr int TASK_COUNT = 24;
static constexpr int MAX_VERTICES = 128;
static constexpr int UNREACHABLE = 1000;

static const char *const networks[] = {
    "star",
    "torus,shape=24",
    "torus,shape=5x5",
    "torus,shape=2x1x3x4",
    "fattree,shape=4x6x3",
    "fattree,shape=2x3x2x4x3",
    "fattree,shape=4x6x2x1x1",
    "dragonfly,shape=3x4x2",
    "dragonfly,shape=1x8x3",
    "dragonfly,shape=9x3x1",
    "dragonfly,shape=12x1x2",
};

typedef int DistanceMatrix[MAX_VERTICES][MAX_VERTICES];

static void compute_distances(const Machine *machine, DistanceMatrix distances)
{
    for (guint32 i = 0; i < MAX_VERTICES * MAX_VERTICES; i++)
        distances[i / MAX_VERTICES][i % MAX_VERTICES] =
            i / MAX_VERTICES == i % MAX_VERTICES ? 0 : UNREACHABLE;
    LinkEnds ends;
    for (guint32 link = 0; link < machine->link_count; link++) {
        if (machine_get_link_ends(machine, link, &ends) &&
            !machine_get_link(machine, link)->is_down) {
            CHECK(distances[ends.from][ends.to] == UNREACHABLE, "link %u is a duplicate", link);
            distances[ends.from][ends.to] = 1;
        }
    }
    guint32 count = machine->vertex_count;
    for (guint32 via = 0; via < count; via++)
        for (guint32 from = 0; from < count; from++)
            for (guint32 to = 0; to < count; to++)
                distances[from][to] =
                    MIN(distances[from][to], distances[from][via] + distances[via][to]);
}

static void check_route(const Machine *machine, Route route, guint32 from, guint32 to,
                        DistanceMatrix distances)
{
    int distance = distances[from][to];
    CHECK_INT(distance, distances[to][from]);
    if (distance == UNREACHABLE || machine->topology.kind != TOPOLOGY_DRAGONFLY)
        CHECK_INT(route.hop_count, distance % UNREACHABLE);
    for (guint32 i = 0; i < route.hop_count; i++) {
        LinkEnds ends = {};
        CHECK(route.links[i] < machine->link_count &&
                  machine_get_link_ends(machine, route.links[i], &ends) &&
                  !machine_get_link(machine, route.links[i])->is_down,
              "link %u is unused or down", route.links[i]);
        CHECK_INT(ends.from, from);
        from = ends.to;
    }
    CHECK(from == to || distance == UNREACHABLE, "the route ends at %u, not %u", from, to);
}

static guint32 *generate_flow_counts(const Machine *machine, guint64 seed)
{
    guint32 *flow_counts = g_new(guint32, machine->link_count);
    for (guint32 link = 0; link < machine->link_count; link++)
        flow_counts[link] = (guint32)(hash_splitmix64(seed << 32 | link) % 1000);
    return flow_counts;
}

static void check_all_routes(const Machine *machine)
{
    g_autofree DistanceMatrix *distances = g_new(DistanceMatrix, 1);
    compute_distances(machine, *distances);
    Router *router = router_new(machine, 1, false);
    for (guint64 pair = 0; pair < (guint64)TASK_COUNT * TASK_COUNT; pair++) {
        guint32 from = (guint32)pair / TASK_COUNT, to = (guint32)pair % TASK_COUNT;
        if (from == to)
            continue;
        for (int call = 0; call < 2; call++) /* the second reads the cache */
            check_route(machine, router_find_route(router, from, to), from, to, *distances);
        check_route(machine, router_find_random_route(router, from, to, hash_splitmix64(pair)),
                    from, to, *distances);
        g_autofree guint32 *flow_counts = generate_flow_counts(machine, pair);
        check_route(machine, router_find_least_loaded_route(router, from, to, 1e3, flow_counts),
                    from, to, *distances);
    }
    router_free(router);
}

static void fail_random_link(Network *network, GRand *rng)
{
    const Machine *machine = network_get_machine(network);
    LinkEnds ends;
    while (!machine_get_link_ends(machine, g_rand_int(rng) % machine->link_count, &ends))
        continue;
    g_autofree char *from = machine_format_vertex_name(machine, ends.from);
    g_autofree char *to = machine_format_vertex_name(machine, ends.to);
    g_autofree char *change = g_strdup_printf("%s:%s,down", from, to);
    CHECK(network_change_link(network, change, nullptr), "%s is rejected", change);
}

TEST(routes_are_shortest_paths_that_avoid_failed_links)
{
    static const char *const routings[] = {"static", "ecmp", "adaptive"};
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    for (gsize i = 0; i < G_N_ELEMENTS(networks) * G_N_ELEMENTS(routings); i++) {
        g_autofree char *text =
            g_strdup_printf("%s,routing=%s", networks[i / G_N_ELEMENTS(routings)],
                            routings[i % G_N_ELEMENTS(routings)]);
        g_autoptr(Network) network = nullptr;
        CU_ASSERT_FATAL((network = network_parse(text, TASK_COUNT, nullptr)) != nullptr);
        for (int round = 0; round < 3; round++) {
            check_all_routes(network_get_machine(network));
            for (int failure = 0; failure < 4; failure++)
                fail_random_link(network, rng);
        }
    }
}

/* Evenly spaced hashes must give each of `expected_count` routes equally often. */
static void check_route_distribution(const char *text, const char *change, guint32 from, guint32 to,
                                     guint32 expected_count, int tolerance)
{
    const guint32 samples_per_route = 100, sample_count = samples_per_route * expected_count;
    g_autoptr(Network) network = network_parse(text, TASK_COUNT, nullptr);
    CU_ASSERT_FATAL(change == nullptr || network_change_link(network, change, nullptr));
    Router *router = router_new(network_get_machine(network), 1, false);
    g_autoptr(GHashTable) counts =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, nullptr);
    for (guint64 i = 0; i < sample_count; i++) {
        Route route = router_find_random_route(router, from, to,
                                               G_MAXUINT64 / 2 / sample_count * (2 * i + 1));
        GBytes *key = g_bytes_new(route.links, route.hop_count * sizeof *route.links);
        g_hash_table_insert(counts, key,
                            GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(counts, key)) + 1));
    }
    CHECK_INT(g_hash_table_size(counts), expected_count);
    GHashTableIter iterator;
    gpointer count;
    for (g_hash_table_iter_init(&iterator, counts);
         g_hash_table_iter_next(&iterator, nullptr, &count);)
        CHECK(ABS(GPOINTER_TO_INT(count) - (int)samples_per_route) <= tolerance,
              "%s: a route is chosen %d times", text, GPOINTER_TO_INT(count));
    router_free(router);
}

TEST(random_routes_are_uniform_over_all_shortest_routes)
{
    check_route_distribution("fattree,shape=4x6x3", nullptr, 0, 23, 3, 0);
    check_route_distribution("fattree,shape=2x3x2x4x3", nullptr, 0, 23, 6, 0);
    check_route_distribution("torus,shape=5x5", nullptr, 0, 12, 6, 0);
    check_route_distribution("torus,shape=6x4", nullptr, 0, 15, 40, 0);
    check_route_distribution("torus,shape=5x5", "node0:node1,down", 0, 12, 3, 20);
    check_route_distribution("fattree,shape=4x6x4", "leaf0:spine1,down", 0, 23, 3, 20);
}
