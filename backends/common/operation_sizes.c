#include "backends/common/operation_sizes.h"

/* The task's index in CollectiveOperands.block_sizes. */
static gsize get_block_index(const Op *op)
{
    CollectivePhase phase;
    collective_get_phase(op->descriptor, 0, &phase);
    return phase_get_rank(&phase, op->task);
}

AlltoallTotals op_sum_alltoall_blocks(const Op *op)
{
    const gint64 *matrix = op->descriptor->operands->block_sizes;
    gsize size = op->descriptor->group->size, rank = get_block_index(op);
    AlltoallTotals totals = {};
    for (gsize peer = 0; peer < size; peer++) {
        totals.sent += matrix[rank * size + peer];
        totals.received += matrix[peer * size + rank];
    }
    return totals;
}

gint64 op_get_own_block_bytes(const Op *op)
{
    if (op->descriptor->kind == OP_ALLTOALL)
        return op_sum_alltoall_blocks(op).sent / op->descriptor->group->size;
    const gint64 *offset = op->descriptor->operands->block_sizes + get_block_index(op);
    return offset[1] - offset[0];
}
