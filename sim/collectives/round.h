/* What a collective algorithm implements.
 *
 * An algorithm is a series of rounds. In a round a member posts some receives, posts some sends,
 * and waits for all of them. It is a pure function of the round index, so a member's whole state is
 * a StepCursor. */
#pragma once

#include "sim/schedule/operation.h"

/* The arguments of one member's call. */
typedef struct {
    guint32 size, rank;
    guint32 root; /* a rank; 0 if the routine has no root */
    /* Gather, scatter, allgather and alltoall: of one block, or the mean if blocks differ. The
     * other routines: of the whole vector. */
    gint64 bytes;
    gint64 item_size;                  /* a vector is split only between items */
    gint64 segment_size;               /* of a pipeline */
    const gint64 *block_sizes;         /* as in CollectiveOperands */
    const NodeGrouping *node_grouping; /* likewise */
} CollectiveArgs;

/* `count` ranks, modulo the size. Number i is base + i * stride, or base + (stride << i) if
 * `is_doubling`. The member's own rank is skipped. */
typedef struct {
    guint32 count, base, stride;
    bool is_doubling;
    gint64 bytes;
} PeerSet;

typedef struct {
    PeerSet from, to;
    /* If not null, it replaces PeerSet.bytes. */
    gint64 (*get_bytes)(const CollectiveArgs *args, guint32 from, guint32 to);
    bool is_blocking; /* each message blocks, so no wait follows */
    bool defers_wait; /* the wait of a later round covers these messages */
    /* Messages of 0 bytes are omitted, unless the whole collective is empty. With `block_sizes`
     * they are always omitted. */
    bool skips_empty;
    bool swaps_root; /* in the peer sets, rank 0 and the root are swapped */
} Round;

/* The terms of a lower bound on an algorithm's time, on a network without contention. */
typedef struct {
    double latency_count;  /* dependent messages on the critical path */
    double overhead_count; /* further messages that a member on it handles */
    double bytes;          /* transferred one after another on it */
    /* The messages of all members, if a member has more than O(log size) of them; else 0. */
    gint64 chain_message_count;
    gint64 segment_size; /* of a pipeline; else 0 */
} AlgorithmCost;

typedef struct Algorithm Algorithm;

/* One member's part in another algorithm, on a subset of the members. */
typedef struct {
    const Algorithm *algorithm; /* null if the member takes no part */
    CollectiveArgs args;
    /* The task of rank i is tasks[offsets[i]], or tasks[i * stride] if `offsets` is null. */
    const guint32 *tasks, *offsets;
    guint32 stride;
} Stage;

struct Algorithm {
    const char *name;
    /* Fills in a zeroed round, or returns false if `index` is past the last. */
    bool (*get_round)(const CollectiveArgs *args, guint32 index, Round *round);
    AlgorithmCost (*get_cost)(const CollectiveArgs *args);
    /* All of `chain_message_count` is in flight at once, and takes memory. */
    bool is_unthrottled;
    /* If not null, it replaces get_round(), and CollectiveArgs.node_grouping is required. Returns
     * false if `index` is past the last stage. `member_index` is an index into Group.members. */
    bool (*get_stage)(const CollectiveArgs *args, guint32 member_index, guint index, Stage *stage);
};

/* trees.c */
extern const Algorithm barrier_tree, bcast_binomial, bcast_binomial_concurrent, bcast_linear,
    bcast_scatter_allgather, reduce_binomial, reduce_linear, gather_binomial, gather_linear,
    scatter_binomial, scatter_linear;
/* rings.c */
extern const Algorithm exchange_dissemination, allreduce_ring, allgather_ring, allgather_bruck,
    alltoall_pairwise, alltoall_bruck, alltoall_linear, reduce_scatter_ring;
/* hypercubes.c */
extern const Algorithm allreduce_recursive_doubling, allreduce_reduce_scatter,
    reduce_reduce_scatter, allgather_recursive_doubling, reduce_scatter_recursive_halving;
/* pipelines.c */
extern const Algorithm bcast_pipelined, allreduce_double_tree;
/* hierarchical.c */
extern const Algorithm allreduce_hierarchical;

static inline guint32 ceil_log2(guint32 n)
{
    return n <= 1 ? 0 : g_bit_storage(n - 1);
}

static inline guint32 floor_log2(guint32 n)
{
    return g_bit_storage(n) - 1;
}

static inline bool is_power_of_two(guint32 n)
{
    return (n & (n - 1)) == 0;
}

static inline PeerSet make_peer(guint32 rank, gint64 bytes)
{
    return (PeerSet){.count = 1, .base = rank, .bytes = bytes};
}

/* `rank` + `distance` modulo the size; their sum must be below twice the size. */
static inline guint32 add_ranks(const CollectiveArgs *args, guint32 rank, guint32 distance)
{
    guint32 sum = rank + distance;
    return sum < args->size ? sum : sum - args->size;
}

static inline guint32 subtract_ranks(const CollectiveArgs *args, guint32 rank, guint32 distance)
{
    return add_ranks(args, rank, args->size - distance);
}

/* Converts between a rank and the numbering of Round.swaps_root. */
static inline guint32 swap_root(const CollectiveArgs *args, guint32 rank)
{
    if (rank == args->root)
        return 0;
    return rank == 0 ? args->root : rank;
}

/* The bytes in the blocks of `count` ranks from `first` on, wrapping around. Not for an alltoall.
 */
static inline gint64 sum_block_bytes(const CollectiveArgs *args, guint32 first, guint32 count)
{
    const gint64 *offsets = args->block_sizes;
    if (offsets == nullptr)
        return args->bytes * count;
    guint32 end = first + count;
    if (end <= args->size)
        return offsets[end] - offsets[first];
    return offsets[args->size] - offsets[first] + offsets[end - args->size];
}

/* The block of an alltoall between two ranks. */
static inline gint64 get_pair_bytes(const CollectiveArgs *args, guint32 from, guint32 to)
{
    return args->block_sizes ? args->block_sizes[(gsize)from * args->size + to] : args->bytes;
}

/* The bytes in `count` chunks from `first` on, when the vector is divided into `chunk_count`. The
 * first chunks get the remaining items, one each. */
static inline gint64 sum_chunk_bytes(const CollectiveArgs *args, guint32 chunk_count, guint32 first,
                                     guint32 count)
{
    gint64 item_count = args->bytes / args->item_size;
    gint64 extra_item_count = CLAMP(item_count % chunk_count - first, 0, count);
    return (item_count / chunk_count * count + extra_item_count) * args->item_size;
}

/* The bytes in `count` slices from `first` on. Each of the `size` slices has ceil(items / size)
 * items while they last, so the final ones may be short or empty. */
static inline gint64 sum_slice_bytes(const CollectiveArgs *args, guint32 first, guint32 count)
{
    gint64 item_count = args->bytes / args->item_size;
    gint64 slice_item_count = item_count / args->size + (item_count % args->size != 0);
    /* Unsigned, since the padded vector may exceed G_MAXINT64. */
    guint64 begin = (guint64)slice_item_count * first,
            end = begin + (guint64)slice_item_count * count;
    return (gint64)(MIN(end, (guint64)item_count) - MIN(begin, (guint64)item_count)) *
           args->item_size;
}
