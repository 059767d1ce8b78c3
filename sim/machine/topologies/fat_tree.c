/* A fat tree of two or three levels. Leaves, spines and cores are each numbered across pods. Spine
 * j of every pod is joined to the cores of group j. The duplex links are, in order, one for each
 * endpoint, one for each (leaf, spine of its pod), and one for each (spine, core of its group). */
#include "sim/machine/topologies/topology_type.h"

static constexpr int THREE_LEVEL_SIZE_COUNT = 5;
static constexpr int MAX_EXTRA_SPINE_COUNT = 100;

typedef struct {
    guint32 leaf_size; /* in endpoints */
    guint32 pod_leaf_count, pod_spine_count, pod_count;
    guint32 group_core_count; /* 0 with two levels */
} TreeDimensions;

static TreeDimensions get_dimensions(const Topology *tree)
{
    const guint32 *sizes = tree->shape.sizes;
    return (TreeDimensions){sizes[0], sizes[1], sizes[2], MAX(sizes[3], 1), sizes[4]};
}

static const char *check_shape(const Topology *tree)
{
    if (tree->shape.size_count != 3 && tree->shape.size_count != THREE_LEVEL_SIZE_COUNT)
        return "must be nodes per leaf x leaves x spines, or for three levels those of one pod x "
               "pods x cores per spine";
    TreeDimensions size = get_dimensions(tree);
    if (tree->has_rails && (guint64)size.pod_leaf_count * size.pod_count % tree->nic_count != 0)
        return "has a number of leaves that is no multiple of the NICs of a node, as rails=1 needs";
    return nullptr;
}

/* The least count from `min_count` on that gives a whole number of endpoints per leaf. A ratio with
 * two decimals has one; any other is rounded. */
static guint32 find_spine_count(guint32 min_count, double ratio)
{
    for (guint32 count = min_count; count < min_count + MAX_EXTRA_SPINE_COUNT; count++)
        if (fabs(count * ratio - round(count * ratio)) < 1e-6)
            return count;
    return min_count;
}

static Shape get_default_shape(const Topology *tree, guint32 endpoint_count)
{
    guint32 rail_count = tree->has_rails ? tree->nic_count : 1,
            rail_size = endpoint_count / rail_count,
            side = MIN(get_square_side(endpoint_count), rail_size);
    double ratio = MAX(tree->oversubscription, 1);
    guint32 spine_count = find_spine_count((guint32)ceil(side / ratio), ratio),
            leaf_size = (guint32)round(spine_count * ratio);
    return (Shape){3,
                   {leaf_size, rail_count * divide_rounding_up(rail_size, leaf_size), spine_count}};
}

static TopologySize compute_size(const Topology *tree)
{
    TreeDimensions size = get_dimensions(tree);
    double leaf_count = (double)size.pod_count * size.pod_leaf_count,
           spine_count = (double)size.pod_count * size.pod_spine_count,
           endpoint_count = leaf_count * size.leaf_size;
    return (TopologySize){endpoint_count,
                          leaf_count + spine_count +
                              (double)size.pod_spine_count * size.group_core_count,
                          2 * (endpoint_count + leaf_count * size.pod_spine_count +
                               spine_count * size.group_core_count),
                          size.group_core_count > 0 ? 6 : 4};
}

static bool get_link_ends(const Topology *tree, guint32 link, LinkEnds *ends)
{
    TreeDimensions size = get_dimensions(tree);
    guint32 leaf_count = size.pod_count * size.pod_leaf_count, first_leaf = tree->endpoint_count,
            first_spine = first_leaf + leaf_count,
            first_core = first_spine + size.pod_count * size.pod_spine_count, index = link / 2;
    if (index < tree->endpoint_count) {
        *ends = get_duplex_link_ends(link, index, first_leaf + index / size.leaf_size);
        return true;
    }
    index -= tree->endpoint_count;
    if (index < leaf_count * size.pod_spine_count) {
        guint32 leaf = index / size.pod_spine_count, pod = leaf / size.pod_leaf_count;
        *ends = get_duplex_link_ends(link, first_leaf + leaf,
                                     first_spine + pod * size.pod_spine_count +
                                         index % size.pod_spine_count);
        return true;
    }
    index -= leaf_count * size.pod_spine_count;
    *ends =
        get_duplex_link_ends(link, first_spine + index / size.group_core_count,
                             first_core + index % (size.pod_spine_count * size.group_core_count));
    return true;
}

static char *format_switch_name(const Topology *tree, guint32 index)
{
    TreeDimensions size = get_dimensions(tree);
    guint32 leaf_count = size.pod_count * size.pod_leaf_count,
            spine_count = size.pod_count * size.pod_spine_count;
    if (index < leaf_count)
        return g_strdup_printf("leaf %u", index);
    if (index < leaf_count + spine_count)
        return g_strdup_printf("spine %u", index - leaf_count);
    return g_strdup_printf("core %u", index - leaf_count - spine_count);
}

/* `spine` counts within a pod and `core` within a group. Each is ignored if the route turns below
 * it. */
static inline guint32 compute_route_through(const Topology *tree, guint32 from, guint32 to,
                                            guint32 spine, guint32 core, guint32 *route)
{
    TreeDimensions size = get_dimensions(tree);
    guint32 from_leaf = from / size.leaf_size, to_leaf = to / size.leaf_size, hop_count = 0;
    route[hop_count++] = get_uplink(from);
    if (from_leaf != to_leaf) {
        guint32 spine_link = tree->endpoint_count + spine;
        route[hop_count++] = get_uplink(spine_link + from_leaf * size.pod_spine_count);
        if (size.pod_count > 1 &&
            from_leaf / size.pod_leaf_count != to_leaf / size.pod_leaf_count) {
            guint32 core_count = size.pod_spine_count * size.group_core_count,
                    core_link = tree->endpoint_count +
                                size.pod_count * size.pod_leaf_count * size.pod_spine_count +
                                spine * size.group_core_count + core;
            route[hop_count++] =
                get_uplink(core_link + from_leaf / size.pod_leaf_count * core_count);
            route[hop_count++] =
                get_downlink(core_link + to_leaf / size.pod_leaf_count * core_count);
        }
        route[hop_count++] = get_downlink(spine_link + to_leaf * size.pod_spine_count);
    }
    route[hop_count++] = get_downlink(to);
    return hop_count;
}

/* Destination-mod-k routing. */
static guint32 compute_static_route(const Topology *tree, guint32 from, guint32 to, guint32 *route)
{
    TreeDimensions size = get_dimensions(tree);
    guint32 core =
        size.group_core_count > 0 ? to / size.pod_spine_count % size.group_core_count : 0;
    return compute_route_through(tree, from, to, to % size.pod_spine_count, core, route);
}

static double count_shortest_routes(const Topology *tree, guint32 from, guint32 to)
{
    TreeDimensions size = get_dimensions(tree);
    guint32 from_leaf = from / size.leaf_size, to_leaf = to / size.leaf_size;
    if (from_leaf / size.pod_leaf_count != to_leaf / size.pod_leaf_count)
        return (double)size.pod_spine_count * size.group_core_count;
    return from_leaf != to_leaf ? size.pod_spine_count : 1;
}

static guint32 compute_shortest_route(const Topology *tree, guint32 from, guint32 to,
                                      double position, guint32 *route)
{
    TreeDimensions size = get_dimensions(tree);
    guint32 spine = route_position_select(&position, size.pod_spine_count),
            core = route_position_select(&position, MAX(size.group_core_count, 1));
    return compute_route_through(tree, from, to, spine, core, route);
}

const TopologyType fat_tree_topology_type = {
    .name = "fattree",
    .check_shape = check_shape,
    .get_default_shape = get_default_shape,
    .compute_size = compute_size,
    .get_link_ends = get_link_ends,
    .format_switch_name = format_switch_name,
    .compute_static_route = compute_static_route,
    .route_generators = {[ROUTES_SHORTEST] = {count_shortest_routes, compute_shortest_route}},
};
