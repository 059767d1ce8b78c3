#include "sim/machine/topology.h"

#include "sim/machine/topologies/topology_type.h"
#include "sim/settings.h"

static constexpr int MAX_LINKS = 8 * TASKS_MAX;

static const TopologyType *const topology_types[] = {
    [TOPOLOGY_STAR] = &star_topology_type,         [TOPOLOGY_TORUS] = &torus_topology_type,
    [TOPOLOGY_FAT_TREE] = &fat_tree_topology_type, [TOPOLOGY_DRAGONFLY] = &dragonfly_topology_type,
    [TOPOLOGY_GRAPH] = &graph_topology_type,
};

const char *topology_get_name(guint kind)
{
    return kind < G_N_ELEMENTS(topology_types) ? topology_types[kind]->name : nullptr;
}

bool suboption_parse_shape(const SuboptionSpec *, const char *text, gpointer field, GError **error)
{
    Shape *shape = field;
    g_auto(GStrv) sizes = g_strsplit_set(text, "xX", MAX_SHAPE_SIZES + 1);
    guint64 size;
    while (shape->size_count < MAX_SHAPE_SIZES && sizes[shape->size_count] &&
           g_ascii_string_to_unsigned(sizes[shape->size_count], 10, 1, TASKS_MAX, &size, nullptr))
        shape->sizes[shape->size_count++] = (guint32)size;
    if (shape->size_count > 0 && !sizes[shape->size_count])
        return true;
    return set_usage_error(error,
                           "'%s' is not up to %d sizes from 1 to %d joined by x, such as 4x4x2",
                           text, MAX_SHAPE_SIZES, TASKS_MAX);
}

char *shape_format(const Shape *shape, char separator)
{
    GString *text = g_string_new(nullptr);
    for (guint32 i = 0; i < shape->size_count; i++)
        g_string_append_printf(text, "%u%c", shape->sizes[i], separator);
    return g_string_free(g_string_truncate(text, text->len - 1), false);
}

/* Returns a new string that completes "shape=...", or null if the shape is valid. */
static char *find_shape_problem(const TopologyType *type, const Topology *topology)
{
    const char *problem = type->check_shape ? type->check_shape(topology) : nullptr;
    if (problem)
        return g_strdup(problem);
    if (type->compute_size(topology).link_count > MAX_LINKS)
        return g_strdup_printf("has more than the limit of %d links", MAX_LINKS);
    return nullptr;
}

static bool check_keys(const Topology *topology, GError **error)
{
    bool has_shape = topology->shape.size_count > 0;
    if (topology->kind != TOPOLOGY_FAT_TREE &&
        (topology->oversubscription > 0 || topology->has_rails))
        return set_usage_error(error, "%s applies only to fattree",
                               topology->has_rails ? "rails" : "oversubscription");
    if (topology->oversubscription > 0 && has_shape)
        return set_usage_error(error, "oversubscription chooses a shape, so give only one of them");
    if (topology->kind != TOPOLOGY_GRAPH)
        return topology->graph == nullptr || set_usage_error(error, "file applies only to graph");
    if (topology->graph == nullptr || has_shape)
        return set_usage_error(error, "graph takes its shape from a file: write "
                                      "graph,file=FILE.csv, with the columns from,to");
    return true;
}

Shape topology_get_default_shape(const Topology *topology, guint32 node_count)
{
    return topology_types[topology->kind]->get_default_shape(topology,
                                                             node_count * topology->nic_count);
}

static bool resolve_shape(Topology *topology, guint32 node_count, GError **error)
{
    if ((guint64)node_count * topology->nic_count > TASKS_MAX)
        return set_usage_error(error, "%u nodes of %u NICs are more than the limit of %d endpoints",
                               node_count, topology->nic_count, TASKS_MAX);
    Shape default_shape = topology_get_default_shape(topology, node_count);
    if (topology->shape.size_count == 0)
        topology->shape = default_shape;
    g_autofree char *problem = find_shape_problem(topology_types[topology->kind], topology);
    if (problem == nullptr)
        return true;
    g_autofree char *actual = shape_format(&topology->shape, 'x');
    g_autofree char *suggested = shape_format(&default_shape, 'x');
    if (g_str_equal(actual, suggested))
        return set_usage_error(error, "the default shape, %s, %s", actual, problem);
    return set_usage_error(error, "shape=%s %s; shape=%s is valid", actual, problem, suggested);
}

bool topology_init(Topology *topology, guint32 node_count, GError **error)
{
    if (!check_keys(topology, error) ||
        (topology->graph == nullptr && !resolve_shape(topology, node_count, error)))
        return false;
    TopologySize size = topology_types[topology->kind]->compute_size(topology);
    topology->endpoint_count = (guint32)size.endpoint_count;
    topology->vertex_count = (guint32)(size.endpoint_count + size.switch_count);
    topology->link_count = (guint32)size.link_count;
    topology->max_hop_count = (guint32)size.max_hop_count;
    return true;
}

void topology_clear(Topology *topology)
{
    g_clear_pointer(&topology->graph, graph_free);
}

/* With rails, each group of `nic_count` leaves serves one block of nodes. The NICs of a block
 * form a matrix, which rails transpose. */
static guint32 transpose_within_block(guint32 index, guint32 row_count, guint32 column_count)
{
    guint32 offset = index % (row_count * column_count);
    return index - offset + offset % column_count * row_count + offset / column_count;
}

guint32 topology_get_endpoint(const Topology *topology, guint32 node, guint32 nic)
{
    guint32 index = node * topology->nic_count + nic;
    return topology->has_rails
               ? transpose_within_block(index, topology->shape.sizes[0], topology->nic_count)
               : index;
}

bool topology_get_link_ends(const Topology *topology, guint32 link, LinkEnds *ends)
{
    return topology_types[topology->kind]->get_link_ends(topology, link, ends);
}

guint32 topology_compute_static_route(const Topology *topology, guint32 from, guint32 to,
                                      guint32 *route)
{
    return topology_types[topology->kind]->compute_static_route(topology, from, to, route);
}

double topology_count_routes(const Topology *topology, RouteFamily family, guint32 from, guint32 to)
{
    const RouteGenerator *generator = &topology_types[topology->kind]->route_generators[family];
    return generator->count_routes ? generator->count_routes(topology, from, to)
                                   : family == ROUTES_SHORTEST;
}

guint32 topology_compute_route(const Topology *topology, RouteFamily family, guint32 from,
                               guint32 to, double position, guint32 *route)
{
    const RouteGenerator *generator = &topology_types[topology->kind]->route_generators[family];
    return generator->compute_route ? generator->compute_route(topology, from, to, position, route)
                                    : topology_compute_static_route(topology, from, to, route);
}

char *topology_format_vertex_name(const Topology *topology, guint32 vertex)
{
    if (vertex >= topology->endpoint_count)
        return topology_types[topology->kind]->format_switch_name(
            topology, vertex - topology->endpoint_count);
    guint32 nic_count = topology->nic_count;
    if (nic_count == 1 || topology->graph != nullptr)
        return g_strdup_printf("node %u", vertex);
    if (topology->has_rails)
        vertex = transpose_within_block(vertex, nic_count, topology->shape.sizes[0]);
    return g_strdup_printf("nic %u.%u", vertex / nic_count, vertex % nic_count);
}
