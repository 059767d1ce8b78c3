/* Algorithms whose rounds shift data around the ring of ranks. */
#include "sim/collectives/round.h"

/* Sends to the rank `distance` higher, and receives from the rank `distance` lower. */
static void set_shift(const CollectiveArgs *args, guint32 distance, gint64 sent_bytes,
                      gint64 received_bytes, Round *round)
{
    round->from = make_peer(subtract_ranks(args, args->rank, distance), received_bytes);
    round->to = make_peer(add_ranks(args, args->rank, distance), sent_bytes);
}

/* `lap_count` times size - 1 rounds, each with `bytes`. */
static AlgorithmCost get_ring_cost(const CollectiveArgs *args, int lap_count, double bytes)
{
    gint64 round_count = lap_count * ((gint64)args->size - 1);
    return (AlgorithmCost){(double)round_count, .bytes = (double)round_count * bytes,
                           .chain_message_count = round_count * args->size};
}

static bool get_dissemination_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    if (index >= ceil_log2(args->size))
        return false;
    set_shift(args, 1U << index, args->bytes, args->bytes, round);
    return true;
}

static AlgorithmCost get_dissemination_cost(const CollectiveArgs *args)
{
    return (AlgorithmCost){ceil_log2(args->size),
                           .bytes = (double)args->bytes * ceil_log2(args->size)};
}

const Algorithm exchange_dissemination = {"dissemination", get_dissemination_round,
                                          .get_cost = get_dissemination_cost};

/* In round i, a member sends the chunk i + 1 below its rank, and receives the chunk before that.
 * After size - 1 rounds it thus holds the result of its own chunk. */
static guint32 get_sent_chunk(const CollectiveArgs *args, guint32 index)
{
    return subtract_ranks(args, args->rank,
                          index < args->size ? index + 1 : index + 1 - args->size);
}

/* A reduce-scatter, then an allgather. */
static bool get_allreduce_ring_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    guint32 sent = get_sent_chunk(args, index);
    set_shift(args, 1, sum_slice_bytes(args, sent, 1),
              sum_slice_bytes(args, subtract_ranks(args, sent, 1), 1), round);
    round->skips_empty = index + 1 >= args->size;
    return index < 2 * (args->size - 1);
}

static AlgorithmCost get_allreduce_ring_cost(const CollectiveArgs *args)
{
    return get_ring_cost(args, 2, (double)args->bytes / args->size);
}

static bool get_reduce_scatter_ring_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    guint32 sent = get_sent_chunk(args, index);
    set_shift(args, 1, sum_chunk_bytes(args, args->size, sent, 1),
              sum_chunk_bytes(args, args->size, subtract_ranks(args, sent, 1), 1), round);
    return index + 1 < args->size;
}

static AlgorithmCost get_reduce_scatter_ring_cost(const CollectiveArgs *args)
{
    return get_ring_cost(args, 1, (double)args->bytes / args->size);
}

const Algorithm allreduce_ring = {"ring", get_allreduce_ring_round,
                                  .get_cost = get_allreduce_ring_cost};
const Algorithm reduce_scatter_ring = {"ring", get_reduce_scatter_ring_round,
                                       .get_cost = get_reduce_scatter_ring_cost};

static bool get_allgather_ring_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    guint32 sent = subtract_ranks(args, args->rank, index);
    set_shift(args, 1, sum_block_bytes(args, sent, 1),
              sum_block_bytes(args, subtract_ranks(args, sent, 1), 1), round);
    return index + 1 < args->size;
}

static AlgorithmCost get_block_ring_cost(const CollectiveArgs *args)
{
    return get_ring_cost(args, 1, (double)args->bytes);
}

/* Before round k, a member holds the 2^k blocks from its own rank on. */
static bool get_allgather_bruck_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    if (index >= ceil_log2(args->size))
        return false;
    guint32 distance = 1U << index, block_count = MIN(distance, args->size - distance);
    set_shift(args, args->size - distance, sum_block_bytes(args, args->rank, block_count),
              sum_block_bytes(args, add_ranks(args, args->rank, distance), block_count), round);
    return true;
}

static AlgorithmCost get_allgather_bruck_cost(const CollectiveArgs *args)
{
    return (AlgorithmCost){ceil_log2(args->size), .bytes = (double)args->bytes * (args->size - 1)};
}

const Algorithm allgather_ring = {"ring", get_allgather_ring_round,
                                  .get_cost = get_block_ring_cost};
const Algorithm allgather_bruck = {"bruck", get_allgather_bruck_round,
                                   .get_cost = get_allgather_bruck_cost};

static bool get_alltoall_pairwise_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    round->get_bytes = get_pair_bytes;
    if (is_power_of_two(args->size))
        round->from = round->to = make_peer(args->rank ^ (index + 1), 0);
    else
        set_shift(args, index + 1, 0, 0, round);
    return index + 1 < args->size;
}

/* Receives go up from the member's rank, and sends go down. */
static bool get_alltoall_linear_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    round->get_bytes = get_pair_bytes;
    round->from = (PeerSet){args->size, args->rank, .stride = 1};
    round->to = (PeerSet){args->size, args->rank, .stride = args->size - 1};
    return index == 0;
}

static AlgorithmCost get_alltoall_linear_cost(const CollectiveArgs *args)
{
    AlgorithmCost cost = get_block_ring_cost(args);
    cost.overhead_count = 2 * MAX(cost.latency_count - 1, 0);
    cost.latency_count = 1;
    return cost;
}

/* The number of distances below the size that have the bit `distance` set. */
static guint32 count_bruck_blocks(const CollectiveArgs *args, guint32 distance)
{
    guint32 period = 2 * distance;
    return args->size / period * distance + MAX(args->size % period, distance) - distance;
}

/* A block that must travel d ranks moves by 2^k in round k if d has that bit. It has by then moved
 * by the lower bits of d. */
static gint64 sum_bruck_bytes(const CollectiveArgs *args, guint32 from, guint32 to)
{
    guint32 distance = subtract_ranks(args, to, from);
    if (args->block_sizes == nullptr)
        return args->bytes * count_bruck_blocks(args, distance);
    gint64 bytes = 0;
    for (guint32 total = distance; total < args->size; total = (total + 1) | distance) {
        guint32 origin = subtract_ranks(args, from, total & (distance - 1));
        bytes += get_pair_bytes(args, origin, add_ranks(args, origin, total));
    }
    return bytes;
}

static bool get_alltoall_bruck_round(const CollectiveArgs *args, guint32 index, Round *round)
{
    round->get_bytes = sum_bruck_bytes;
    return get_dissemination_round(args, index, round);
}

static AlgorithmCost get_alltoall_bruck_cost(const CollectiveArgs *args)
{
    AlgorithmCost cost = {.latency_count = ceil_log2(args->size)};
    for (guint32 distance = 1; distance < args->size; distance *= 2)
        cost.bytes += (double)args->bytes * count_bruck_blocks(args, distance);
    return cost;
}

const Algorithm alltoall_pairwise = {"pairwise", get_alltoall_pairwise_round,
                                     .get_cost = get_block_ring_cost};
const Algorithm alltoall_bruck = {"bruck", get_alltoall_bruck_round,
                                  .get_cost = get_alltoall_bruck_cost};
const Algorithm alltoall_linear = {"linear", get_alltoall_linear_round, get_alltoall_linear_cost,
                                   .is_unthrottled = true};
