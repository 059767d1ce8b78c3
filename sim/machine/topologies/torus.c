/* Each node has a positive and a negative link in each dimension. Node n's positive link in
 * dimension d is 2 (n * dimensions + d), and its negative link is the next. The two nodes of a
 * dimension of size 2 share one duplex link. Static routing is dimension-ordered. */
#include "sim/machine/topologies/topology_type.h"

/* The hops that remain in one dimension. */
typedef struct {
    guint32 coordinate, stride, distance;
    bool is_negative;
    bool is_opposite; /* both directions are equally short */
} RingPath;

static Shape get_default_shape(const Topology *, guint32 endpoint_count)
{
    guint32 side = get_square_side(endpoint_count);
    return (Shape){2, {side, divide_rounding_up(endpoint_count, side)}};
}

static TopologySize compute_size(const Topology *torus)
{
    const Shape *shape = &torus->shape;
    TopologySize totals = {.endpoint_count = 1};
    for (guint32 d = 0; d < shape->size_count; d++) {
        totals.endpoint_count *= shape->sizes[d];
        totals.max_hop_count += shape->sizes[d] >> 1;
    }
    totals.link_count = totals.endpoint_count * 2 * shape->size_count;
    return totals;
}

static guint32 get_ring_neighbor(guint32 position, guint32 size, bool is_negative)
{
    if (is_negative)
        return (position == 0 ? size : position) - 1;
    return position + 1 == size ? 0 : position + 1;
}

static bool get_link_ends(const Topology *torus, guint32 link, LinkEnds *ends)
{
    guint32 node = link / 2 / torus->shape.size_count,
            dimension = link / 2 % torus->shape.size_count;
    guint32 stride = 1, size = torus->shape.sizes[dimension];
    for (guint32 d = 0; d < dimension; d++)
        stride *= torus->shape.sizes[d];
    guint32 coordinate = node / stride % size;
    *ends = (LinkEnds){node, node - coordinate * stride +
                                 get_ring_neighbor(coordinate, size, link % 2 == 1) * stride};
    return size > 2 || (size == 2 && link % 2 == coordinate);
}

/* The path in one dimension, in the direction of the static route. */
static inline RingPath compute_ring_path(guint32 size, guint32 stride, guint32 coordinate,
                                         guint32 target)
{
    guint32 distance = target >= coordinate ? target - coordinate : target + size - coordinate;
    bool is_negative = 2 * distance > size || (2 * distance == size && target == 0);
    return (RingPath){coordinate, stride, is_negative ? size - distance : distance, is_negative,
                      2 * distance == size && size > 2};
}

/* Sets a path for each dimension, and returns the hop count. */
static guint32 compute_ring_paths(const Topology *torus, guint32 from, guint32 to, RingPath *paths)
{
    guint32 hop_count = 0, stride = 1;
    for (guint32 d = 0; d < torus->shape.size_count; d++) {
        guint32 size = torus->shape.sizes[d];
        paths[d] = compute_ring_path(size, stride, from / stride % size, to / stride % size);
        hop_count += paths[d].distance;
        stride *= size;
    }
    return hop_count;
}

/* Moves `*node` one hop along the path of `dimension`, and returns the link. */
static inline guint32 take_hop(const Topology *torus, guint32 dimension, RingPath *path,
                               guint32 *node)
{
    guint32 link = 2 * (*node * torus->shape.size_count + dimension) + (guint32)path->is_negative;
    guint32 next =
        get_ring_neighbor(path->coordinate, torus->shape.sizes[dimension], path->is_negative);
    *node += (next - path->coordinate) * path->stride;
    path->coordinate = next;
    path->distance--;
    return link;
}

/* `positive_link` is that of the current node in the current dimension. */
static guint32 compute_static_route(const Topology *torus, guint32 from, guint32 to, guint32 *route)
{
    guint32 *next = route, link_stride = 2 * torus->shape.size_count,
            positive_link = from * link_stride;
    for (const guint32 *sizes = torus->shape.sizes; from != to; sizes++, positive_link += 2) {
        guint32 size = *sizes, coordinate = from % size, target = to % size;
        from /= size;
        to /= size;
        if (coordinate != target) {
            RingPath path = compute_ring_path(size, 1, coordinate, target);
            guint32 first_link = positive_link - coordinate * link_stride;
            for (; coordinate != target;
                 coordinate = get_ring_neighbor(coordinate, size, path.is_negative))
                *next++ = first_link + coordinate * link_stride + path.is_negative;
            positive_link = first_link + target * link_stride;
        }
        link_stride *= size;
    }
    return (guint32)(next - route);
}

/* The multinomial coefficient of the distances, doubled for each choice of direction. */
static double count_shortest_routes(const Topology *torus, guint32 from, guint32 to)
{
    RingPath paths[MAX_SHAPE_SIZES];
    compute_ring_paths(torus, from, to, paths);
    double count = 1, hop_count = 0;
    for (guint32 d = 0; d < torus->shape.size_count; d++) {
        for (guint32 hop = 1; hop <= paths[d].distance; hop++)
            count = count * ++hop_count / hop;
        count *= paths[d].is_opposite ? 2 : 1;
    }
    return count;
}

/* The fraction of the remaining routes that continue in a dimension is its fraction of the hops. */
static guint32 compute_shortest_route(const Topology *torus, guint32 from, guint32 to,
                                      double position, guint32 *route)
{
    RingPath paths[MAX_SHAPE_SIZES] = {};
    guint32 hop_count = compute_ring_paths(torus, from, to, paths);
    for (guint32 d = 0; d < torus->shape.size_count; d++)
        if (paths[d].is_opposite)
            paths[d].is_negative = route_position_select(&position, 2) == 1;
    for (guint32 hop = 0; hop < hop_count; hop++) {
        double remaining_count = hop_count - hop;
        guint32 d = 0;
        while (!route_position_accept(&position, paths[d].distance, &remaining_count))
            d++;
        route[hop] = take_hop(torus, d, &paths[d], &from);
    }
    return hop_count;
}

const TopologyType torus_topology_type = {
    .name = "torus",
    .get_default_shape = get_default_shape,
    .compute_size = compute_size,
    .get_link_ends = get_link_ends,
    .compute_static_route = compute_static_route,
    .route_generators = {[ROUTES_SHORTEST] = {count_shortest_routes, compute_shortest_route}},
};
