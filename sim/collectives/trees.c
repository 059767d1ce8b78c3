/* Algorithms on binomial and flat trees. */
#include "sim/collectives/round.h"

static AlgorithmCost get_binomial_cost(const CollectiveArgs *args)
{
    double depth = floor_log2(args->size);
    return (AlgorithmCost){depth, .bytes = depth * (double)args->bytes};
}

static AlgorithmCost get_flat_cost(const CollectiveArgs *args)
{
    return (AlgorithmCost){1, MAX(args->size, 2) - 2,
                           .bytes = (double)args->bytes * (args->size - 1)};
}

/* The trees of LogGOPSim's schedule generator. The root and rank 0 are swapped, and the binomial
 * parent of v is v without its highest bit. A member's messages to its children are concurrent. */

typedef enum {
    TREE_BINOMIAL,
    TREE_FLAT,
} TreeShape;

static PeerSet get_parent(const CollectiveArgs *args, TreeShape shape)
{
    guint32 node = swap_root(args, args->rank);
    if (node == 0)
        return (PeerSet){};
    return make_peer(shape == TREE_FLAT ? 0 : node - (1U << floor_log2(node)), args->bytes);
}

static PeerSet get_children(const CollectiveArgs *args, TreeShape shape)
{
    guint32 node = swap_root(args, args->rank);
    if (shape == TREE_FLAT)
        return (PeerSet){node == 0 ? args->size - 1 : 0, 1, 1, false, args->bytes};
    guint32 first = ceil_log2(node + 1), end = ceil_log2(args->size - node);
    return (PeerSet){end > first ? end - first : 0, node, 1U << first, true, args->bytes};
}

static bool get_downward_round(const CollectiveArgs *args, TreeShape shape, guint32 index,
                               Round *round)
{
    round->swaps_root = true;
    round->is_blocking = index == 0;
    if (index == 0)
        round->from = get_parent(args, shape);
    else
        round->to = get_children(args, shape);
    return index < 2;
}

static bool get_upward_round(const CollectiveArgs *args, TreeShape shape, guint32 index,
                             Round *round)
{
    round->swaps_root = true;
    round->is_blocking = index == 1;
    if (index == 0)
        round->from = get_children(args, shape);
    else
        round->to = get_parent(args, shape);
    return index < 2;
}

static bool get_bcast_concurrent_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    return get_downward_round(args, TREE_BINOMIAL, index, round);
}

static bool get_bcast_linear_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    return get_downward_round(args, TREE_FLAT, index, round);
}

static bool get_reduce_binomial_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    return get_upward_round(args, TREE_BINOMIAL, index, round);
}

static bool get_reduce_linear_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    return get_upward_round(args, TREE_FLAT, index, round);
}

static bool get_barrier_tree_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    return index < 2 ? get_upward_round(args, TREE_BINOMIAL, index, round)
                     : get_downward_round(args, TREE_BINOMIAL, index - 2, round);
}

static AlgorithmCost get_barrier_tree_cost(const CollectiveArgs *args)
{
    double depth = floor_log2(args->size);
    return (AlgorithmCost){2 * depth, .bytes = 2 * depth * (double)args->bytes};
}

const Algorithm barrier_tree = {"tree", get_barrier_tree_round, .get_cost = get_barrier_tree_cost};
const Algorithm bcast_binomial_concurrent = {"binomial-concurrent", get_bcast_concurrent_round,
                                             .get_cost = get_binomial_cost};
const Algorithm bcast_linear = {"linear", get_bcast_linear_round, .get_cost = get_flat_cost};
const Algorithm reduce_binomial = {"binomial", get_reduce_binomial_round,
                                   .get_cost = get_binomial_cost};
const Algorithm reduce_linear = {"linear", get_reduce_linear_round, .get_cost = get_flat_cost};

/* MPICH's binomial tree. Nodes are ranks relative to the root, the parent of v is v without its
 * lowest bit, and so a subtree is a range of nodes. Every message blocks. */

/* The bytes on the edge above the subtree of `count` nodes from `node` on. */
typedef gint64 SubtreeBytes(const CollectiveArgs *args, guint32 node, guint32 count);

static guint32 get_node(const CollectiveArgs *args)
{
    return subtract_ranks(args, args->rank, args->root);
}

static guint32 get_subtree_size(const CollectiveArgs *args, guint32 node)
{
    return node == 0 ? args->size : MIN(node & -node, args->size - node);
}

static guint32 count_edges(const CollectiveArgs *args)
{
    return 1 + ceil_log2(get_subtree_size(args, get_node(args)));
}

/* Edge 0 leads to the parent, and the others to the children, farthest first. */
static PeerSet get_edge(const CollectiveArgs *args, guint32 edge, SubtreeBytes *get_bytes)
{
    guint32 node = get_node(args);
    guint32 child = edge == 0 ? node : node + (1U << (count_edges(args) - 1 - edge));
    if (child == 0)
        return (PeerSet){};
    guint32 peer = edge == 0 ? node & (node - 1) : child;
    return make_peer(add_ranks(args, peer, args->root),
                     get_bytes(args, child, get_subtree_size(args, child)));
}

static bool get_descent_round(const CollectiveArgs *args, guint32 index, SubtreeBytes *get_bytes,
                              Round *round)
{
    if (index >= count_edges(args))
        return false;
    *(index == 0 ? &round->from : &round->to) = get_edge(args, index, get_bytes);
    round->is_blocking = true;
    return true;
}

static gint64 get_vector_bytes(const CollectiveArgs *args, guint32, guint32)
{
    return args->bytes;
}

static gint64 sum_node_blocks(const CollectiveArgs *args, guint32 node, guint32 count)
{
    return sum_block_bytes(args, add_ranks(args, node, args->root), count);
}

static bool get_bcast_binomial_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    return get_descent_round(args, index, get_vector_bytes, round);
}

static bool get_scatter_binomial_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    return get_descent_round(args, index, sum_node_blocks, round);
}

/* A scatter in reverse. */
static bool get_gather_binomial_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    if (index >= count_edges(args))
        return false;
    guint32 edge = count_edges(args) - 1 - index;
    *(edge == 0 ? &round->to : &round->from) = get_edge(args, edge, sum_node_blocks);
    round->is_blocking = true;
    return true;
}

static AlgorithmCost get_block_tree_cost(const CollectiveArgs *args)
{
    return (AlgorithmCost){floor_log2(args->size), .bytes = (double)args->bytes * (args->size - 1)};
}

const Algorithm bcast_binomial = {"binomial", get_bcast_binomial_round,
                                  .get_cost = get_binomial_cost};
const Algorithm gather_binomial = {"binomial", get_gather_binomial_round,
                                   .get_cost = get_block_tree_cost};
const Algorithm scatter_binomial = {"binomial", get_scatter_binomial_round,
                                    .get_cost = get_block_tree_cost};

/* A binomial scatter of slice v to node v, then an allgather: by recursive doubling if the size is
 * a power of two, and otherwise around a ring. */
static bool get_bcast_scatter_allgather_round(const CollectiveArgs *args, guint32 index,
                                              Round *round)
{
    if (get_descent_round(args, index, sum_slice_bytes, round)) {
        round->skips_empty = true;
        return true;
    }
    guint32 step = index - count_edges(args), node = get_node(args);
    if (is_power_of_two(args->size)) {
        if (step >= floor_log2(args->size))
            return false;
        guint32 distance = 1U << step, partner = node ^ distance;
        guint32 peer = add_ranks(args, partner, args->root);
        round->from = make_peer(peer, sum_slice_bytes(args, partner & -distance, distance));
        round->to = make_peer(peer, sum_slice_bytes(args, node & -distance, distance));
        return true;
    }
    if (step + 1 >= args->size)
        return false;
    round->from = make_peer(args->rank + args->size - 1,
                            sum_slice_bytes(args, subtract_ranks(args, node, step + 1), 1));
    round->to =
        make_peer(args->rank + 1, sum_slice_bytes(args, subtract_ranks(args, node, step), 1));
    return true;
}

static AlgorithmCost get_bcast_scatter_allgather_cost(const CollectiveArgs *args)
{
    gint64 size = args->size;
    guint32 depth = floor_log2(args->size);
    double bytes = 2 * (double)args->bytes * (double)(size - 1) / (double)size;
    if (is_power_of_two(args->size))
        return (AlgorithmCost){2.0 * depth, .bytes = bytes};
    return (AlgorithmCost){(double)size, .bytes = bytes, .chain_message_count = size * (size - 1)};
}

const Algorithm bcast_scatter_allgather = {"scatter-allgather", get_bcast_scatter_allgather_round,
                                           .get_cost = get_bcast_scatter_allgather_cost};

/* The root exchanges a block with each other member, in the order of their ranks. */

static gint64 get_leaf_block_bytes(const CollectiveArgs *args, guint32 from, guint32 to)
{
    return sum_block_bytes(args, from == args->root ? to : from, 1);
}

static void set_flat_round(const CollectiveArgs *args, Round *round, PeerSet *root_peers,
                           PeerSet *leaf_peers)
{
    round->get_bytes = get_leaf_block_bytes;
    round->is_blocking = args->rank != args->root;
    if (args->rank == args->root)
        *root_peers = (PeerSet){.count = args->size, .stride = 1};
    else
        *leaf_peers = make_peer(args->root, 0);
}

static bool get_gather_linear_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    set_flat_round(args, round, &round->from, &round->to);
    return index == 0;
}

static bool get_scatter_linear_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    set_flat_round(args, round, &round->to, &round->from);
    return index == 0;
}

const Algorithm gather_linear = {"linear", get_gather_linear_round, .get_cost = get_flat_cost};
const Algorithm scatter_linear = {"linear", get_scatter_linear_round, .get_cost = get_flat_cost};
