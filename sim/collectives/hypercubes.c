/* Algorithms whose partners differ in one bit, in MPICH's order.
 *
 * They run on a hypercube whose size is the largest power of two that fits. If r members remain,
 * the first 2r ranks form pairs. One rank of each pair is the corner of both: it receives the
 * other's data before the exchanges, and sends it the result after them. */
#include "sim/collectives/round.h"

typedef struct {
    guint32 dimension_count, size;
    guint32 pair_count;
    guint32 parity; /* of the rank in each pair that is a corner */
    guint32 corner; /* of this member or its pair */
    bool is_corner;
} Hypercube;

static guint32 get_corner(const Hypercube *cube, guint32 rank)
{
    return rank < 2 * cube->pair_count ? rank / 2 : rank - cube->pair_count;
}

static Hypercube make_hypercube(const CollectiveArgs *args, guint32 parity)
{
    guint32 dimension_count = floor_log2(args->size), size = 1U << dimension_count;
    Hypercube cube = {dimension_count, size, args->size - size, .parity = parity};
    cube.corner = get_corner(&cube, args->rank);
    cube.is_corner = cube.corner >= cube.pair_count || args->rank % 2 == parity;
    return cube;
}

/* The lowest of the ranks that the corner stands for. */
static guint32 get_first_rank(const Hypercube *cube, guint32 corner)
{
    return corner + MIN(corner, cube->pair_count);
}

static guint32 get_corner_rank(const Hypercube *cube, guint32 corner)
{
    return get_first_rank(cube, corner) + (corner < cube->pair_count ? cube->parity : 0);
}

/* The message within the member's pair, if it is in one. */
static void set_pair_round(const CollectiveArgs *args, const Hypercube *cube, bool is_to_corner,
                           gint64 bytes, Round *round)
{
    if (cube->corner < cube->pair_count)
        *(cube->is_corner == is_to_corner ? &round->from : &round->to) =
            make_peer(args->rank ^ 1, bytes);
    round->is_blocking = true;
}

static void set_exchange(const Hypercube *cube, guint32 partner, gint64 sent_bytes,
                         gint64 received_bytes, Round *round)
{
    round->from = make_peer(get_corner_rank(cube, partner), received_bytes);
    round->to = make_peer(get_corner_rank(cube, partner), sent_bytes);
}

/* `pass_count` passes over the dimensions with `bytes` in all, and `pair_message_count` messages of
 * `pair_bytes` in all if there are pairs. The latency of the first of those can overlap
 * with an eager exchange. */
static AlgorithmCost get_hypercube_cost(const CollectiveArgs *args, int pass_count, double bytes,
                                        int pair_message_count, double pair_bytes)
{
    bool has_pairs = !is_power_of_two(args->size);
    return (AlgorithmCost){(double)pass_count * floor_log2(args->size) +
                               has_pairs * (pair_message_count - 1),
                           .bytes = bytes + has_pairs * pair_bytes};
}

/* What a corner sends while it halves the vector down to one chunk. */
static double get_halving_bytes(const CollectiveArgs *args)
{
    return (double)args->bytes - (double)args->bytes / (1U << floor_log2(args->size));
}

static bool get_allreduce_doubling_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    Hypercube cube = make_hypercube(args, 1);
    if (index == 0 || index > cube.dimension_count)
        set_pair_round(args, &cube, index == 0, args->bytes, round);
    else if (cube.is_corner)
        set_exchange(&cube, cube.corner ^ 1U << (index - 1), args->bytes, args->bytes, round);
    return index <= cube.dimension_count + 1;
}

static AlgorithmCost get_allreduce_doubling_cost(const CollectiveArgs *args)
{
    double bytes = (double)args->bytes;
    return get_hypercube_cost(args, 1, bytes * floor_log2(args->size), 2, 2 * bytes);
}

const Algorithm allreduce_recursive_doubling = {"recursive-doubling", get_allreduce_doubling_round,
                                                .get_cost = get_allreduce_doubling_cost};

/* Rabenseifner's algorithm halves with the nearest partner first. Each bit of a corner, from the
 * lowest, selects the half of the remaining chunks that it keeps. This returns the bytes that it
 * keeps after the exchange in `dimension`. */
static gint64 get_kept_bytes(const CollectiveArgs *args, const Hypercube *cube, guint32 corner,
                             guint32 dimension)
{
    guint32 first = 0, count = cube->size;
    for (guint32 bit = 0; bit <= dimension; bit++) {
        count /= 2;
        first += (corner >> bit & 1) * count;
    }
    return sum_chunk_bytes(args, cube->size, first, count);
}

/* Steps below `dimension_count` halve, and the later ones double in the reverse order. */
static void set_rabenseifner_step(const CollectiveArgs *args, const Hypercube *cube, guint32 step,
                                  Round *round)
{
    bool is_halving = step < cube->dimension_count;
    guint32 dimension = is_halving ? step : 2 * cube->dimension_count - 1 - step;
    guint32 partner = cube->corner ^ 1U << dimension;
    gint64 own = get_kept_bytes(args, cube, cube->corner, dimension);
    gint64 other = get_kept_bytes(args, cube, partner, dimension);
    set_exchange(cube, partner, is_halving ? other : own, is_halving ? own : other, round);
}

static bool get_allreduce_rabenseifner_round(const CollectiveArgs *args, guint32 index,
                                             Round *round)
{
    Hypercube cube = make_hypercube(args, 1);
    if (index == 0 || index > 2 * cube.dimension_count)
        set_pair_round(args, &cube, index == 0, args->bytes, round);
    else if (cube.is_corner)
        set_rabenseifner_step(args, &cube, index - 1, round);
    return index <= 2 * cube.dimension_count + 1;
}

static AlgorithmCost get_allreduce_rabenseifner_cost(const CollectiveArgs *args)
{
    return get_hypercube_cost(args, 2, 2 * get_halving_bytes(args), 2, 2 * (double)args->bytes);
}

const Algorithm allreduce_reduce_scatter = {"reduce-scatter", get_allreduce_rabenseifner_round,
                                            .get_cost = get_allreduce_rabenseifner_cost};

/* After the halving, the chunks are gathered in a binomial tree, farthest partner first. A root
 * that is not a corner first takes over corner 0 from rank 0, in step 0. */
static void set_gather_step(const CollectiveArgs *args, const Hypercube *cube, guint32 step,
                            Round *round)
{
    guint32 root_corner = get_corner(cube, args->root), corner = cube->corner;
    bool takes_over = get_corner_rank(cube, root_corner) != args->root, is_corner = cube->is_corner;
    if (takes_over) {
        root_corner = 0;
        if (args->rank == 0 || args->rank == args->root) {
            corner = 0;
            is_corner = args->rank == args->root;
            if (step == 0)
                *(is_corner ? &round->from : &round->to) =
                    make_peer(args->root - args->rank, sum_chunk_bytes(args, cube->size, 0, 1));
        }
    }
    round->is_blocking = true;
    guint32 dimension = cube->dimension_count - step,
            difference = (corner ^ root_corner) >> dimension;
    if (step == 0 || !is_corner || difference > 1)
        return;
    guint32 partner = corner ^ 1U << dimension;
    guint32 peer = takes_over && partner == 0 ? args->root : get_corner_rank(cube, partner);
    if (difference == 1)
        round->to = make_peer(peer, get_kept_bytes(args, cube, corner, dimension));
    else
        round->from = make_peer(peer, get_kept_bytes(args, cube, partner, dimension));
}

static bool get_reduce_rabenseifner_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    Hypercube cube = make_hypercube(args, 0);
    if (index > 2 * cube.dimension_count + 1)
        return false;
    if (index == 0)
        set_pair_round(args, &cube, true, args->bytes, round);
    else if (index > cube.dimension_count)
        set_gather_step(args, &cube, index - cube.dimension_count - 1, round);
    else if (cube.is_corner)
        set_rabenseifner_step(args, &cube, index - 1, round);
    return true;
}

static AlgorithmCost get_reduce_rabenseifner_cost(const CollectiveArgs *args)
{
    return get_hypercube_cost(args, 2, 2 * get_halving_bytes(args), 1, (double)args->bytes);
}

const Algorithm reduce_reduce_scatter = {"reduce-scatter", get_reduce_rabenseifner_round,
                                         .get_cost = get_reduce_rabenseifner_cost};

/* The ranks of the aligned subcube of `size` corners that holds `corner`. */
typedef struct {
    guint32 first, count;
} RankRange;

static RankRange get_subcube_ranks(const Hypercube *cube, guint32 corner, guint32 size)
{
    guint32 first = get_first_rank(cube, corner & -size);
    return (RankRange){first, get_first_rank(cube, (corner & -size) + size) - first};
}

static bool get_allgather_doubling_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    Hypercube cube = make_hypercube(args, 1);
    guint32 outer_rank = args->rank & ~1U;
    if (index == 0) {
        set_pair_round(args, &cube, true, sum_block_bytes(args, outer_rank, 1), round);
    } else if (index > cube.dimension_count) {
        set_pair_round(args, &cube, false, sum_block_bytes(args, outer_rank + 1, args->size - 1),
                       round);
    } else if (cube.is_corner) {
        guint32 distance = 1U << (index - 1), partner = cube.corner ^ distance;
        RankRange own = get_subcube_ranks(&cube, cube.corner, distance),
                  other = get_subcube_ranks(&cube, partner, distance);
        set_exchange(&cube, partner, sum_block_bytes(args, own.first, own.count),
                     sum_block_bytes(args, other.first, other.count), round);
    }
    return index <= cube.dimension_count + 1;
}

static AlgorithmCost get_allgather_doubling_cost(const CollectiveArgs *args)
{
    double bytes = (double)args->bytes * (args->size - 1);
    return get_hypercube_cost(args, 1, bytes, 2, bytes);
}

const Algorithm allgather_recursive_doubling = {"recursive-doubling", get_allgather_doubling_round,
                                                .get_cost = get_allgather_doubling_cost};

/* The farthest partner comes first, so that each corner ends with the chunks of its own ranks. */
static bool get_reduce_scatter_halving_round(const CollectiveArgs *args, guint32 index,
                                             Round *round)
{
    Hypercube cube = make_hypercube(args, 1);
    round->skips_empty = index > 0;
    if (index == 0) {
        set_pair_round(args, &cube, true, args->bytes, round);
    } else if (index > cube.dimension_count) {
        set_pair_round(args, &cube, false, sum_chunk_bytes(args, args->size, args->rank & ~1U, 1),
                       round);
    } else if (cube.is_corner) {
        guint32 distance = cube.size >> index, partner = cube.corner ^ distance;
        RankRange own = get_subcube_ranks(&cube, cube.corner, distance),
                  other = get_subcube_ranks(&cube, partner, distance);
        set_exchange(&cube, partner, sum_chunk_bytes(args, args->size, other.first, other.count),
                     sum_chunk_bytes(args, args->size, own.first, own.count), round);
    }
    return index <= cube.dimension_count + 1;
}

static AlgorithmCost get_reduce_scatter_halving_cost(const CollectiveArgs *args)
{
    return get_hypercube_cost(args, 1, get_halving_bytes(args), 2, (double)args->bytes);
}

const Algorithm reduce_scatter_recursive_halving = {"recursive-halving",
                                                    get_reduce_scatter_halving_round,
                                                    .get_cost = get_reduce_scatter_halving_cost};
