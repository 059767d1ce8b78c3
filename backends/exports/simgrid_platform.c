/* A machine that one of SimGrid's clusters equals is exported as that cluster. Any other becomes a
 * zone that lists its links, and ncsim's own route for each pair of tasks that communicates. */
#include "backends/exports/simgrid_platform.h"

#include "base/hash.h"
#include "sim/machine/router.h"

#include <stdlib.h>

/* Fast enough for a message from a task to itself to take no time. */
#define LOOPBACK_BANDWIDTH "1e21Bps"

struct SimgridPlatform {
    const Machine *machine;
    const Settings *settings;
    GHashTable *task_pairs; /* a set of guint64, from << 32 | to; null for a cluster */
};

static bool is_simgrid_cluster(const Machine *machine)
{
    const Topology *topology = &machine->topology;
    const guint32 *sizes = topology->shape.sizes;
    return machine->nodes == nullptr && machine->links == nullptr &&
           machine->routing == ROUTING_STATIC &&
           (topology->kind != TOPOLOGY_FAT_TREE || topology->shape.size_count == 3) &&
           (topology->kind != TOPOLOGY_DRAGONFLY || sizes[0] <= sizes[1]);
}

static guint hash_task_pair(gconstpointer pair)
{
    return (guint)hash_splitmix64(*(const guint64 *)pair);
}

SimgridPlatform *simgrid_platform_new(const Machine *machine, const Settings *settings)
{
    SimgridPlatform *platform = g_new(SimgridPlatform, 1);
    *platform = (SimgridPlatform){
        machine, settings,
        is_simgrid_cluster(machine)
            ? nullptr
            : g_hash_table_new_full(hash_task_pair, g_int64_equal, g_free, nullptr)};
    return platform;
}

void simgrid_platform_free(SimgridPlatform *platform)
{
    g_clear_pointer(&platform->task_pairs, g_hash_table_unref);
    g_free(platform);
}

void simgrid_platform_require_route(SimgridPlatform *platform, guint32 from, guint32 to)
{
    guint64 pair = (guint64)from << 32 | to;
    if (platform->task_pairs && from != to && !g_hash_table_contains(platform->task_pairs, &pair))
        g_hash_table_add(platform->task_pairs, g_memdup2(&pair, sizeof pair));
}

static void write_link_attributes(Sink *sink, const char *bandwidth_name, const char *latency_name,
                                  const LinkProperties *link)
{
    char bandwidth[G_ASCII_DTOSTR_BUF_SIZE];
    sink_printf(sink, "%s=\"%sBps\" %s=\"%" G_GINT64_FORMAT "ps\"", bandwidth_name,
                g_ascii_dtostr(bandwidth, sizeof bandwidth, link->bandwidth), latency_name,
                link->latency);
}

/* A cluster */

/* SimGrid rejects a torus with several dimensions of size 1. No route uses them. */
static Shape remove_unit_dimensions(const Shape *shape)
{
    Shape result = {0, {1}};
    for (guint32 i = 0; i < shape->size_count; i++)
        if (shape->sizes[i] > 1)
            result.sizes[result.size_count++] = shape->sizes[i];
    result.size_count = MAX(result.size_count, 1);
    return result;
}

static void write_topology(Sink *sink, const Topology *topology)
{
    const guint32 *sizes = topology->shape.sizes;
    Shape torus = remove_unit_dimensions(&topology->shape);
    g_autofree char *dimensions = shape_format(&torus, ',');
    const char *indent = "\n           ";
    switch (topology->kind) { /* without a default, so that an unhandled kind does not compile */
    case TOPOLOGY_STAR:
    case TOPOLOGY_GRAPH:
        break;
    case TOPOLOGY_TORUS:
        sink_printf(sink, "%stopology=\"TORUS\" topo_parameters=\"%s\"", indent, dimensions);
        break;
    case TOPOLOGY_FAT_TREE:
        sink_printf(sink, "%stopology=\"FAT_TREE\" topo_parameters=\"2;%u,%u;1,%u;1,1\"", indent,
                    sizes[0], sizes[1], sizes[2]);
        break;
    case TOPOLOGY_DRAGONFLY:
        sink_printf(sink, "%stopology=\"DRAGONFLY\" topo_parameters=\"%u,1;1,1;%u,1;%u\"", indent,
                    sizes[0], sizes[1], sizes[2]);
        break;
    }
}

static void write_cluster(Sink *sink, const Machine *machine)
{
    sink_printf(sink,
                "  <cluster id=\"c\" prefix=\"n\" suffix=\"\" radical=\"0-%u\" speed=\"1Gf\"\n"
                "           loopback_bw=\"" LOOPBACK_BANDWIDTH "\" loopback_lat=\"0ns\"\n"
                "           ",
                machine->topology.endpoint_count - 1);
    write_link_attributes(sink, "bw", "lat", &machine->default_link);
    sink_puts(sink, " sharing_policy=\"SPLITDUPLEX\"");
    write_topology(sink, &machine->topology);
    sink_puts(sink, "/>\n");
}

/* A zone with explicit routes */

static int compare_task_pairs(gconstpointer first, gconstpointer second)
{
    guint64 a = **(const guint64 *const *)first, b = **(const guint64 *const *)second;
    return (a > b) - (a < b);
}

/* Writes the links of the route that are not yet in `written_links`. Their names may be the
 * user's text, so an identifier is a number. */
static void write_new_links(Sink *sink, const Machine *machine, Route route,
                            GHashTable *written_links)
{
    for (guint32 i = 0; i < route.hop_count; i++) {
        guint32 link = route.links[i];
        if (!g_hash_table_add(written_links, GUINT_TO_POINTER(link)))
            continue;
        sink_printf(sink, "    <link id=\"l%u\" ", link);
        write_link_attributes(sink, "bandwidth", "latency", machine_get_link(machine, link));
        g_autofree char *name = machine_format_link_name(machine, link);
        g_autofree char *escaped_name = g_markup_escape_text(name, -1);
        sink_printf(sink, "><prop id=\"name\" value=\"%s\"/></link>\n", escaped_name);
    }
}

static void write_route(Sink *sink, guint32 from, guint32 to, Route route)
{
    sink_printf(sink, "    <route src=\"n%u\" dst=\"n%u\" symmetrical=\"NO\">", from, to);
    if (from == to)
        sink_puts(sink, "<link_ctn id=\"loopback\"/>");
    for (guint32 i = 0; i < route.hop_count; i++)
        sink_printf(sink, "<link_ctn id=\"l%u\"/>", route.links[i]);
    sink_puts(sink, "</route>\n");
}

static void write_zone(Sink *sink, const SimgridPlatform *platform)
{
    guint32 task_count = platform->settings->task_count;
    sink_puts(sink, "  <zone id=\"z\" routing=\"Full\">\n");
    for (guint32 task = 0; task < task_count; task++)
        sink_printf(sink, "    <host id=\"n%u\" speed=\"1Gf\"/>\n", task);
    sink_puts(sink, "    <link id=\"loopback\" bandwidth=\"" LOOPBACK_BANDWIDTH
                    "\" latency=\"0ns\" sharing_policy=\"FATPIPE\"/>\n");

    guint pair_count;
    g_autofree gpointer *pairs = g_hash_table_get_keys_as_array(platform->task_pairs, &pair_count);
    qsort(pairs, pair_count, sizeof *pairs, compare_task_pairs);
    g_autoptr(GHashTable) written_links = g_hash_table_new(nullptr, nullptr);
    Router *router = router_new(platform->machine, platform->settings->seed, false);
    /* The schema requires all links before the first route. */
    for (int pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < pair_count && !sink->failed; i++) {
            guint64 pair = *(const guint64 *)pairs[i];
            guint32 from = (guint32)(pair >> 32), to = (guint32)pair;
            Route route = router_find_route(router, from, to);
            if (pass == 0)
                write_new_links(sink, platform->machine, route, written_links);
            else
                write_route(sink, from, to, route);
        }
    }
    router_free(router);
    for (guint32 task = 0; task < task_count; task++)
        write_route(sink, task, task, (Route){});
    sink_puts(sink, "  </zone>\n");
}

void simgrid_platform_write(const SimgridPlatform *platform, Sink *sink)
{
    sink_puts(sink, "<?xml version=\"1.0\"?>\n"
                    "<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
                    "<platform version=\"4.1\">\n");
    if (platform->task_pairs)
        write_zone(sink, platform);
    else
        write_cluster(sink, platform->machine);
    sink_puts(sink, "</platform>\n");
}
