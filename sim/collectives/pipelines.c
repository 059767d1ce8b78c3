/* Algorithms that forward a vector in segments. */
#include "sim/collectives/round.h"

/* The segment size is raised so that no vector has more segments than this. */
static constexpr int MAX_SEGMENT_COUNT = 65536;

typedef struct {
    gint64 count, bytes, last_bytes;
} Segments;

static Segments split_vector(const CollectiveArgs *args, gint64 bytes)
{
    gint64 last_byte = MAX(bytes - 1, 0);
    gint64 segment_size = MAX(args->segment_size, last_byte / MAX_SEGMENT_COUNT + 1);
    gint64 count = last_byte / segment_size + 1;
    return (Segments){count, MIN(segment_size, bytes), bytes - (count - 1) * segment_size};
}

/* `peers` with the size of segment `index`, or no peers if there is no such segment. */
static PeerSet select_segment(const Segments *segments, gint64 index, PeerSet peers)
{
    if (index < 0 || index >= segments->count)
        return (PeerSet){};
    peers.bytes = index + 1 == segments->count ? segments->last_bytes : segments->bytes;
    return peers;
}

/* Each member of a chain forwards one segment while it receives the next. */
static bool get_chain_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    Segments segments = split_vector(args, args->bytes);
    guint32 node = swap_root(args, args->rank);
    round->swaps_root = true;
    if (node > 0)
        round->from = select_segment(&segments, index, make_peer(node - 1, 0));
    if (node + 1 < args->size)
        round->to = select_segment(&segments, (gint64)index - 1, make_peer(node + 1, 0));
    return index <= segments.count;
}

static AlgorithmCost get_chain_cost(const CollectiveArgs *args)
{
    Segments segments = split_vector(args, args->bytes);
    double fill_bytes = (double)segments.bytes * (MAX(args->size, 2) - 2);
    return (AlgorithmCost){args->size - 1, (double)segments.count - 1,
                           (double)args->bytes + fill_bytes, segments.count * (args->size - 1),
                           segments.bytes};
}

const Algorithm bcast_pipelined = {"pipelined", get_chain_round, .get_cost = get_chain_cost};

/* NCCL's double binary tree. In tree 0, rank 0 is the root and has one child, and the other ranks
 * form an in-order binary tree whose leaves are the odd ranks. Tree 1 is its mirror image, or is
 * shifted by one rank if the size is odd, so that a member is a leaf in at least one of them. */

static guint32 get_tree_parent(guint32 size, guint32 node)
{
    guint32 bit = node & -node, parent = (node ^ bit) | bit << 1;
    return parent < size ? parent : node ^ bit;
}

/* Converts a node of `tree` to a rank, or a rank to a node. */
static guint32 map_tree_node(const CollectiveArgs *args, guint32 tree, guint32 number,
                             bool is_to_rank)
{
    if (tree == 0)
        return number;
    if (args->size % 2 == 0)
        return args->size - 1 - number;
    return is_to_rank ? add_ranks(args, number, 1) : subtract_ranks(args, number, 1);
}

static PeerSet get_tree_children(const CollectiveArgs *args, guint32 tree, guint32 node)
{
    guint32 half = (node == 0 ? 1U << ceil_log2(args->size) : node & -node) / 2;
    guint32 right = half, ranks[2] = {}, count = 0;
    while (node + right >= args->size)
        right /= 2;
    if (node > 0 && half > 0)
        ranks[count++] = map_tree_node(args, tree, node - half, true);
    if (right > 0)
        ranks[count++] = map_tree_node(args, tree, node + right, true);
    return (PeerSet){count, ranks[0], .stride = subtract_ranks(args, ranks[1], ranks[0])};
}

static gint64 get_tree_depth(guint32 size, guint32 node)
{
    gint64 depth = 0;
    for (; node != 0; node = get_tree_parent(size, node))
        depth++;
    return depth;
}

/* Each tree reduces half of the vector to its root and broadcasts it again. With h the height, a
 * node at depth d sends segment j up in step j + h - d, and down in step j + h + d. A step is four
 * rounds with one wait: each direction of each tree. */
static bool get_double_tree_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    guint32 tree = index % 2, node = map_tree_node(args, tree, args->rank, false);
    gint64 step = index / 4, height = ceil_log2(args->size),
           depth = get_tree_depth(args->size, node);
    Segments segments = split_vector(args, sum_chunk_bytes(args, 2, tree, 1));
    PeerSet children = get_tree_children(args, tree, node), parent = {};
    if (node != 0)
        parent = make_peer(map_tree_node(args, tree, get_tree_parent(args->size, node), true), 0);
    if (index % 4 < 2) {
        round->from = select_segment(&segments, step - (height - depth - 1), children);
        round->to = select_segment(&segments, step - (height - depth), parent);
    } else {
        round->from = select_segment(&segments, step - (height + depth - 1), parent);
        round->to = select_segment(&segments, step - (height + depth), children);
    }
    round->defers_wait = index % 4 < 3;
    round->skips_empty = tree == 1;
    return step < split_vector(args, sum_chunk_bytes(args, 2, 0, 1)).count + 2 * height;
}

static AlgorithmCost get_double_tree_cost(const CollectiveArgs *args)
{
    Segments segments = split_vector(args, sum_chunk_bytes(args, 2, 0, 1));
    double depth = ceil_log2(args->size), bytes = (double)args->bytes;
    double link_bytes = MIN(args->size, 4) * bytes / 2,
           fill_bytes = 2 * depth * (double)segments.bytes;
    return (AlgorithmCost){2 * depth + (double)segments.count - 1, 0, MAX(link_bytes, fill_bytes),
                           4 * segments.count * (args->size - 1), segments.bytes};
}

const Algorithm allreduce_double_tree = {"double-tree", get_double_tree_round,
                                         .get_cost = get_double_tree_cost};
