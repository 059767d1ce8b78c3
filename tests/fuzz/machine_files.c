/* Any graph or placement file gives an error, or a machine with a route for each pair of tasks. */
#include "sim/machine/router.h"
#include "tests/fuzz/targets.h"

static constexpr guint32 MAX_TASK_COUNT = 6;
static constexpr guint32 MAX_NODE_COUNT = 4096;

static void check_route(const Machine *machine, Route route)
{
    g_assert_cmpuint(route.hop_count, >, 0);
    LinkEnds previous = {}, ends = {};
    for (guint32 i = 0; i < route.hop_count; i++, previous = ends) {
        g_assert_true(machine_get_link_ends(machine, route.links[i], &ends));
        g_assert_true(i == 0 ? machine_is_endpoint(machine, ends.from) : ends.from == previous.to);
        g_assert_true(machine_get_link(machine, route.links[i])->bandwidth > 0);
        g_autofree char *name = machine_format_link_name(machine, route.links[i]);
        g_assert_true(g_utf8_validate(name, -1, nullptr));
    }
    g_assert_true(machine_is_endpoint(machine, ends.to));
}

/* Takes ownership of the topology's graph. */
static void check_machine(Topology topology, guint32 task_count, const NodeLayout *nodes)
{
    Machine machine = {.topology = topology, .default_link = {.bandwidth = 1e9, .latency = 1000}};
    g_autoptr(GError) error = nullptr;
    machine_init(&machine, task_count, nodes, &error);
    g_assert_no_error(error);
    for (machine.routing = 0; machine.routing <= ROUTING_ADAPTIVE; machine.routing++) {
        Router *router = router_new(&machine, 1, false);
        for (guint32 from = 0; from < task_count; from++)
            for (guint32 to = 0; to < task_count; to++)
                if (from != to)
                    check_route(&machine, router_find_route(router, from, to));
        router_free(router);
    }
    machine_clear(&machine);
}

void fuzz_graph(const guint8 *data, gsize size)
{
    g_autoptr(Source) source = source_new("fuzz.csv", (const char *)data, size, nullptr);
    if (!source)
        return;
    g_autoptr(GError) error = nullptr;
    Graph *graph = graph_parse(source, &error);
    if (graph)
        check_machine((Topology){.kind = TOPOLOGY_GRAPH, .graph = graph},
                      MIN(graph->endpoint_count, MAX_TASK_COUNT), nullptr);
    else
        fuzz_check_file_error(error, source);
}

void fuzz_placement(const guint8 *data, gsize size)
{
    g_autoptr(Source) source = source_new("fuzz.csv", (const char *)data, size, nullptr);
    if (!source)
        return;
    g_autoptr(GError) error = nullptr;
    g_autoptr(NodeLayout) nodes = node_layout_parse("tasks=3,nics=2", MAX_TASK_COUNT, nullptr);
    if (!node_layout_read_placement(nodes, source, &error)) {
        fuzz_check_file_error(error, source);
        return;
    }
    for (guint32 task = 0; task < MAX_TASK_COUNT; task++) {
        TaskLocation location = node_layout_locate_task(nodes, task);
        guint32 count;
        const guint32 *tasks = node_layout_get_tasks(nodes, location.node, &count);
        g_assert_true(location.local_index < count && count <= nodes->tasks_per_node);
        g_assert_cmpuint(tasks[location.local_index], ==, task);
    }
    if (nodes->node_count <= MAX_NODE_COUNT)
        check_machine((Topology){.kind = TOPOLOGY_FAT_TREE, .has_rails = true}, MAX_TASK_COUNT,
                      nodes);
}
