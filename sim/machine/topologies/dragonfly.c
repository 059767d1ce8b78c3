/* The routers of a group are all joined to each other, and one duplex link joins each two groups.
 *
 * Duplex link n is that of endpoint n. After those, each router has one outgoing link for each
 * router index in its group. With no more groups than routers per group, the link for its own index
 * is its global link: router j of group i is joined to router i of group j. With more groups, one
 * link for each (group, target group) follows, and a group's routers take these in turn. */
#include "sim/machine/topologies/topology_type.h"

enum {
    SIZE_GROUPS,
    SIZE_ROUTERS,
    SIZE_ENDPOINTS,
    SIZE_COUNT
};

typedef struct {
    guint32 group, index;
} RouterId;

static const char *check_shape(const Topology *dragonfly)
{
    return dragonfly->shape.size_count == SIZE_COUNT
               ? nullptr
               : "must be groups x routers per group x nodes per router";
}

static Shape get_default_shape(const Topology *, guint32 endpoint_count)
{
    guint32 router_size = 1;
    while (4 * router_size * router_size * router_size < endpoint_count)
        router_size++;
    guint32 group_size = 2 * router_size;
    return (Shape){
        SIZE_COUNT,
        {divide_rounding_up(endpoint_count, group_size * router_size), group_size, router_size}};
}

static bool has_separate_global_links(const Topology *dragonfly)
{
    return dragonfly->shape.sizes[SIZE_GROUPS] > dragonfly->shape.sizes[SIZE_ROUTERS];
}

static TopologySize compute_size(const Topology *dragonfly)
{
    const guint32 *sizes = dragonfly->shape.sizes;
    double group_count = sizes[SIZE_GROUPS], router_count = group_count * sizes[SIZE_ROUTERS],
           endpoint_count = router_count * sizes[SIZE_ENDPOINTS],
           global_link_count = has_separate_global_links(dragonfly) ? group_count * group_count : 0;
    return (TopologySize){
        endpoint_count, router_count,
        2 * endpoint_count + router_count * sizes[SIZE_ROUTERS] + global_link_count, 7};
}

static RouterId get_router(const Topology *dragonfly, guint32 endpoint)
{
    const guint32 *sizes = dragonfly->shape.sizes;
    guint32 router = endpoint / sizes[SIZE_ENDPOINTS];
    return (RouterId){router / sizes[SIZE_ROUTERS], router % sizes[SIZE_ROUTERS]};
}

static guint32 get_router_vertex(const Topology *dragonfly, RouterId router)
{
    return dragonfly->endpoint_count + router.group * dragonfly->shape.sizes[SIZE_ROUTERS] +
           router.index;
}

/* The router of `group` that has the link to `peer_group`. */
static RouterId get_gateway(const Topology *dragonfly, guint32 group, guint32 peer_group)
{
    if (!has_separate_global_links(dragonfly))
        return (RouterId){group, peer_group};
    return (RouterId){group,
                      (peer_group - (peer_group > group)) % dragonfly->shape.sizes[SIZE_ROUTERS]};
}

static guint32 get_router_link(const Topology *dragonfly, RouterId from, guint32 to_index)
{
    guint32 group_size = dragonfly->shape.sizes[SIZE_ROUTERS];
    return 2 * dragonfly->endpoint_count + (from.group * group_size + from.index) * group_size +
           to_index;
}

static guint32 get_first_separate_link(const Topology *dragonfly)
{
    return get_router_link(dragonfly, (RouterId){dragonfly->shape.sizes[SIZE_GROUPS], 0}, 0);
}

static guint32 get_global_link(const Topology *dragonfly, guint32 group, guint32 target_group)
{
    if (!has_separate_global_links(dragonfly))
        return get_router_link(dragonfly, (RouterId){group, target_group}, target_group);
    return get_first_separate_link(dragonfly) + group * dragonfly->shape.sizes[SIZE_GROUPS] +
           target_group;
}

static bool get_global_link_ends(const Topology *dragonfly, guint32 source, guint32 target,
                                 LinkEnds *ends)
{
    *ends = (LinkEnds){get_router_vertex(dragonfly, get_gateway(dragonfly, source, target)),
                       get_router_vertex(dragonfly, get_gateway(dragonfly, target, source))};
    return target != source && target < dragonfly->shape.sizes[SIZE_GROUPS];
}

static bool get_link_ends(const Topology *dragonfly, guint32 link, LinkEnds *ends)
{
    const guint32 *sizes = dragonfly->shape.sizes;
    if (link / 2 < dragonfly->endpoint_count) {
        *ends = get_duplex_link_ends(link, link / 2,
                                     get_router_vertex(dragonfly, get_router(dragonfly, link / 2)));
        return true;
    }
    if (link >= get_first_separate_link(dragonfly)) {
        link -= get_first_separate_link(dragonfly);
        return get_global_link_ends(dragonfly, link / sizes[SIZE_GROUPS], link % sizes[SIZE_GROUPS],
                                    ends);
    }
    link -= 2 * dragonfly->endpoint_count;
    guint32 router = link / sizes[SIZE_ROUTERS], group = router / sizes[SIZE_ROUTERS],
            to_index = link % sizes[SIZE_ROUTERS];
    if (to_index == router % sizes[SIZE_ROUTERS])
        return !has_separate_global_links(dragonfly) &&
               get_global_link_ends(dragonfly, group, to_index, ends);
    *ends = (LinkEnds){dragonfly->endpoint_count + router,
                       get_router_vertex(dragonfly, (RouterId){group, to_index})};
    return true;
}

static char *format_switch_name(const Topology *dragonfly, guint32 index)
{
    guint32 group_size = dragonfly->shape.sizes[SIZE_ROUTERS];
    return g_strdup_printf("router %u.%u", index / group_size, index % group_size);
}

/* Appends the links from `*router` into `group`, and moves `*router` there. Returns the new end. */
static inline guint32 *append_global_hop(const Topology *dragonfly, RouterId *router, guint32 group,
                                         guint32 *end)
{
    if (router->group == group)
        return end;
    guint32 gateway_index = get_gateway(dragonfly, router->group, group).index;
    if (router->index != gateway_index)
        *end++ = get_router_link(dragonfly, *router, gateway_index);
    *end++ = get_global_link(dragonfly, router->group, group);
    *router = get_gateway(dragonfly, group, router->group);
    return end;
}

static inline guint32 compute_route_through(const Topology *dragonfly, guint32 from, guint32 to,
                                            guint32 group, guint32 *route)
{
    RouterId router = get_router(dragonfly, from), target = get_router(dragonfly, to);
    guint32 *end = route;
    *end++ = get_uplink(from);
    end = append_global_hop(dragonfly, &router, group, end);
    end = append_global_hop(dragonfly, &router, target.group, end);
    if (router.index != target.index)
        *end++ = get_router_link(dragonfly, router, target.index);
    *end++ = get_downlink(to);
    return (guint32)(end - route);
}

static guint32 compute_static_route(const Topology *dragonfly, guint32 from, guint32 to,
                                    guint32 *route)
{
    return compute_route_through(dragonfly, from, to, get_router(dragonfly, to).group, route);
}

static double count_nonminimal_routes(const Topology *dragonfly, guint32 from, guint32 to)
{
    bool is_local = get_router(dragonfly, from).group == get_router(dragonfly, to).group;
    return is_local ? 0 : dragonfly->shape.sizes[SIZE_GROUPS] - 2;
}

/* Valiant's routes. */
static guint32 compute_nonminimal_route(const Topology *dragonfly, guint32 from, guint32 to,
                                        double position, guint32 *route)
{
    guint32 source = get_router(dragonfly, from).group, target = get_router(dragonfly, to).group,
            group = route_position_select(&position, dragonfly->shape.sizes[SIZE_GROUPS] - 2);
    group += group >= MIN(source, target);
    group += group >= MAX(source, target);
    return compute_route_through(dragonfly, from, to, group, route);
}

const TopologyType dragonfly_topology_type = {
    .name = "dragonfly",
    .check_shape = check_shape,
    .get_default_shape = get_default_shape,
    .compute_size = compute_size,
    .get_link_ends = get_link_ends,
    .format_switch_name = format_switch_name,
    .compute_static_route = compute_static_route,
    .route_generators = {[ROUTES_NONMINIMAL] = {count_nonminimal_routes, compute_nonminimal_route}},
};
