/* An allreduce within nodes, and then across them.
 *
 * The vector is divided into one slice for each leader. The first members of each node are its
 * leaders, and every node has as many. Leaders of one slice reduce it across the nodes, so all
 * slices cross the network at once, each through its leader's NIC. */
#include "sim/collectives/node_grouping.h"
#include "sim/collectives/round.h"

/* MPICH's limit for recursive doubling. */
static constexpr gint64 MAX_SHORT_SLICE_BYTES = 2048;

typedef enum {
    STAGE_REDUCE_TO_LEADER, /* member i of a node belongs to leader i mod the leader count */
    STAGE_REDUCE_SCATTER,
    STAGE_ACROSS_NODES,
    STAGE_ALLGATHER,
    STAGE_BCAST_FROM_LEADER,
    STAGE_COUNT,
} StageIndex;

typedef struct {
    guint32 count;
    gint64 bytes; /* of each; the vector is padded to whole slices */
} Slices;

static Slices divide_vector(const CollectiveArgs *args)
{
    gint64 item_count = args->bytes / args->item_size;
    guint32 count = (guint32)CLAMP(item_count, 1, args->node_grouping->min_member_count);
    gint64 slice_item_count = item_count / count + (item_count % count != 0);
    return (Slices){count,
                    MIN(slice_item_count, G_MAXINT64 / count / args->item_size) * args->item_size};
}

static const Algorithm *select_across_nodes(const CollectiveArgs *args, gint64 slice_bytes)
{
    guint32 node_count = args->node_grouping->node_count;
    if (slice_bytes <= MAX_SHORT_SLICE_BYTES)
        return &allreduce_recursive_doubling;
    return is_power_of_two(node_count) || slice_bytes / node_count < args->segment_size
               ? &allreduce_reduce_scatter
               : &allreduce_ring;
}

/* The stage of the member with `local_index` among those of the node with `node_index`. */
static Stage make_stage(const CollectiveArgs *args, StageIndex index, guint32 node_index,
                        guint32 local_index)
{
    const NodeGrouping *grouping = args->node_grouping;
    Slices slices = divide_vector(args);
    guint32 leader = local_index % slices.count;
    bool is_hypercube = is_power_of_two(slices.count);
    Stage stage = {
        .args = *args, .tasks = &grouping->tasks[grouping->first_indices[node_index]], .stride = 1};
    if (index == STAGE_REDUCE_TO_LEADER || index == STAGE_BCAST_FROM_LEADER) {
        stage.algorithm = index == STAGE_REDUCE_TO_LEADER ? &reduce_binomial : &bcast_binomial;
        stage.args.size =
            (node_grouping_count_members(grouping, node_index) - leader - 1) / slices.count + 1;
        stage.args.rank = local_index / slices.count;
        stage.tasks += leader;
        stage.stride = slices.count;
    } else if (local_index != leader) {
        stage.algorithm = nullptr;
    } else if (index == STAGE_ACROSS_NODES) {
        stage.algorithm = select_across_nodes(args, slices.bytes);
        stage.args.size = grouping->node_count;
        stage.args.rank = node_index;
        stage.args.bytes = slices.bytes;
        stage.tasks = &grouping->tasks[leader];
        stage.offsets = grouping->first_indices;
    } else {
        stage.args.size = slices.count;
        stage.args.rank = leader;
        if (index == STAGE_REDUCE_SCATTER) {
            stage.algorithm =
                is_hypercube ? &reduce_scatter_recursive_halving : &reduce_scatter_ring;
            stage.args.bytes = slices.bytes * slices.count;
        } else {
            stage.algorithm = is_hypercube ? &allgather_recursive_doubling : &allgather_ring;
            stage.args.bytes = slices.bytes;
        }
    }
    return stage;
}

static bool get_hierarchical_stage(const CollectiveArgs *args, guint32 member_index, guint index,
                                   Stage *stage)
{
    if (index >= STAGE_COUNT)
        return false;
    const NodeGrouping *grouping = args->node_grouping;
    guint32 node_index = grouping->node_indices[member_index];
    *stage = make_stage(args, index, node_index,
                        grouping->task_indices[member_index] - grouping->first_indices[node_index]);
    return true;
}

/* That of the first leader of the first node. */
static AlgorithmCost get_hierarchical_cost(const CollectiveArgs *args)
{
    AlgorithmCost total = {};
    for (StageIndex index = 0; index < STAGE_COUNT; index++) {
        Stage stage = make_stage(args, index, 0, 0);
        AlgorithmCost cost = stage.algorithm->get_cost(&stage.args);
        total.latency_count += cost.latency_count;
        total.overhead_count += cost.overhead_count;
        total.bytes += cost.bytes;
        total.chain_message_count +=
            cost.chain_message_count * (index == STAGE_ACROSS_NODES
                                            ? divide_vector(args).count
                                            : args->node_grouping->node_count);
    }
    return total;
}

const Algorithm allreduce_hierarchical = {"hierarchical", .get_cost = get_hierarchical_cost,
                                          .get_stage = get_hierarchical_stage};
