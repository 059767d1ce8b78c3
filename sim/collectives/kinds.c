#include "sim/collectives/kinds.h"

#include "sim/collectives/algorithms.h"

const CollectiveType collective_types[COLLECTIVE_KIND_COUNT] = {
    [COLLECTIVE_SYNC] = {"sync", "synchronization", ROUTINE_BARRIER},
    [COLLECTIVE_MULTICAST] = {"multicast", "multicast", ROUTINE_BCAST},
    [COLLECTIVE_REDUCE] = {"reduce", "reduction", ROUTINE_ALLREDUCE},
    [COLLECTIVE_GATHER] = {"gather", "gather", ROUTINE_GATHER},
    [COLLECTIVE_SCATTER] = {"scatter", "scatter", ROUTINE_SCATTER},
    [COLLECTIVE_ALLGATHER] = {"allgather", "allgather", ROUTINE_ALLGATHER},
    [COLLECTIVE_ALLTOALL] = {"alltoall", "alltoall", ROUTINE_ALLTOALL},
    [COLLECTIVE_REDUCE_SCATTER] = {"reduce-scatter", "reduce-scatter", ROUTINE_REDUCE_SCATTER},
};

bool collective_get_phase(const OpDescriptor *descriptor, guint index, CollectivePhase *phase)
{
    const CollectiveOperands *operands = descriptor->operands;
    if (operands->reduce_group == nullptr) {
        *phase = (CollectivePhase){collective_get_type(descriptor->kind)->routine,
                                   descriptor->group, descriptor->root, operands->rank_orders[0],
                                   operands->node_groupings[0]};
        return index == 0;
    }
    /* A reduce to the first target, followed by a broadcast to any other targets. */
    if (index == 0) {
        *phase = (CollectivePhase){ROUTINE_REDUCE, operands->reduce_group, descriptor->root,
                                   operands->rank_orders[0], operands->node_groupings[0]};
        return true;
    }
    *phase = (CollectivePhase){ROUTINE_BCAST, operands->targets, descriptor->root,
                               operands->rank_orders[1], operands->node_groupings[1]};
    return index == 1 && operands->targets->size > 1;
}

guint collective_count_phases(const OpDescriptor *descriptor)
{
    guint count = 0;
    for (CollectivePhase phase; collective_get_phase(descriptor, count, &phase);)
        count++;
    return count;
}

gint64 collective_get_block_bytes(const OpDescriptor *descriptor, guint32 from, guint32 to)
{
    CollectivePhase phase;
    collective_get_phase(descriptor, 0, &phase);
    CollectiveArgs args = collective_get_args(descriptor, &phase);
    guint32 from_rank = phase_get_rank(&phase, from), to_rank = phase_get_rank(&phase, to);
    switch (phase.routine) {
    case ROUTINE_GATHER:
        return to == phase.root ? sum_block_bytes(&args, from_rank, 1) : 0;
    case ROUTINE_SCATTER:
        return from == phase.root ? sum_block_bytes(&args, to_rank, 1) : 0;
    case ROUTINE_ALLGATHER:
        return sum_block_bytes(&args, from_rank, 1);
    case ROUTINE_ALLTOALL:
        return get_pair_bytes(&args, from_rank, to_rank);
    default:
        return sum_chunk_bytes(&args, args.size, to_rank, 1);
    }
}

bool collective_has_unequal_blocks(const OpDescriptor *descriptor)
{
    if (descriptor->kind == OP_REDUCE_SCATTER)
        return descriptor->bytes / descriptor->operands->item_size % descriptor->group->size != 0;
    return descriptor->operands->block_sizes != nullptr;
}
