/* The sizes that formats without MPI's argument lists show for one task's operation. */
#pragma once

#include "sim/results/timeline.h"

typedef struct {
    gint64 sent, received; /* both include the task's block for itself */
} AlltoallTotals;

static inline bool op_has_unequal_blocks(const Op *op)
{
    return op_kind_is_collective(op->descriptor->kind) &&
           op->descriptor->operands->block_sizes != nullptr;
}

static inline bool op_is_unequal_alltoall(const Op *op)
{
    return op->descriptor->kind == OP_ALLTOALL && op_has_unequal_blocks(op);
}

/* Requires op_has_unequal_blocks(). The task's own block; for an alltoall, the mean of the blocks
 * that it sends, rounded down. */
gint64 op_get_own_block_bytes(const Op *op);
/* Requires op_is_unequal_alltoall(). */
AlltoallTotals op_sum_alltoall_blocks(const Op *op);

/* For a point-to-point operation or a collective. */
static inline gint64 op_get_bytes(const Op *op)
{
    return op_has_unequal_blocks(op) ? op_get_own_block_bytes(op) : op->descriptor->bytes;
}

/* The root of a collective, or NO_TASK. A reduction to several targets has none. */
static inline guint32 op_get_root(const Op *op)
{
    const OpDescriptor *descriptor = op->descriptor;
    return descriptor->kind == OP_REDUCE && descriptor->operands->targets->size > 1
               ? NO_TASK
               : descriptor->root;
}
