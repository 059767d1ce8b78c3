#include "backends/common/mpi_calls.h"

#include "backends/common/operation_sizes.h"

static MpiCall get_routine_call(const OpDescriptor *descriptor, CollectiveRoutine routine)
{
    /* The second of a pair is the form for unequal blocks. */
    static const MpiCall calls[ROUTINE_COUNT][2] = {
        [ROUTINE_BARRIER] = {MPI_CALL_BARRIER},
        [ROUTINE_BCAST] = {MPI_CALL_BCAST},
        [ROUTINE_REDUCE] = {MPI_CALL_REDUCE},
        [ROUTINE_ALLREDUCE] = {MPI_CALL_ALLREDUCE},
        [ROUTINE_GATHER] = {MPI_CALL_GATHER, MPI_CALL_GATHERV},
        [ROUTINE_SCATTER] = {MPI_CALL_SCATTER, MPI_CALL_SCATTERV},
        [ROUTINE_ALLGATHER] = {MPI_CALL_ALLGATHER, MPI_CALL_ALLGATHERV},
        [ROUTINE_ALLTOALL] = {MPI_CALL_ALLTOALL, MPI_CALL_ALLTOALLV},
        [ROUTINE_REDUCE_SCATTER] = {MPI_CALL_REDUCE_SCATTER_BLOCK, MPI_CALL_REDUCE_SCATTER},
    };
    return calls[routine][collective_has_unequal_blocks(descriptor)];
}

MpiCall mpi_get_call(const OpDescriptor *descriptor)
{
    switch (descriptor->kind) {
    case OP_SEND:
        return descriptor->async ? MPI_CALL_ISEND : MPI_CALL_SEND;
    case OP_RECEIVE:
        return descriptor->async ? MPI_CALL_IRECV : MPI_CALL_RECV;
    case OP_WAIT_ALL:
        return MPI_CALL_WAITALL;
    case OP_REDUCE:
        return descriptor->operands->targets->size == 1 ? MPI_CALL_REDUCE : MPI_CALL_ALLREDUCE;
    default:
        return op_kind_is_collective(descriptor->kind)
                   ? get_routine_call(descriptor, collective_get_type(descriptor->kind)->routine)
                   : MPI_CALL_NONE;
    }
}

static const struct {
    const char *name, *nonblocking_name;
} call_names[MPI_CALL_COUNT] = {
    [MPI_CALL_SEND] = {.name = "MPI_Send"},
    [MPI_CALL_RECV] = {.name = "MPI_Recv"},
    [MPI_CALL_ISEND] = {.name = "MPI_Isend"},
    [MPI_CALL_IRECV] = {.name = "MPI_Irecv"},
    [MPI_CALL_WAITALL] = {.name = "MPI_Waitall"},
    [MPI_CALL_BARRIER] = {"MPI_Barrier", "MPI_Ibarrier"},
    [MPI_CALL_BCAST] = {"MPI_Bcast", "MPI_Ibcast"},
    [MPI_CALL_REDUCE] = {"MPI_Reduce", "MPI_Ireduce"},
    [MPI_CALL_ALLREDUCE] = {"MPI_Allreduce", "MPI_Iallreduce"},
    [MPI_CALL_GATHER] = {"MPI_Gather", "MPI_Igather"},
    [MPI_CALL_GATHERV] = {"MPI_Gatherv", "MPI_Igatherv"},
    [MPI_CALL_SCATTER] = {"MPI_Scatter", "MPI_Iscatter"},
    [MPI_CALL_SCATTERV] = {"MPI_Scatterv", "MPI_Iscatterv"},
    [MPI_CALL_ALLGATHER] = {"MPI_Allgather", "MPI_Iallgather"},
    [MPI_CALL_ALLGATHERV] = {"MPI_Allgatherv", "MPI_Iallgatherv"},
    [MPI_CALL_ALLTOALL] = {"MPI_Alltoall", "MPI_Ialltoall"},
    [MPI_CALL_ALLTOALLV] = {"MPI_Alltoallv", "MPI_Ialltoallv"},
    [MPI_CALL_REDUCE_SCATTER_BLOCK] = {"MPI_Reduce_scatter_block", "MPI_Ireduce_scatter_block"},
    [MPI_CALL_REDUCE_SCATTER] = {"MPI_Reduce_scatter", "MPI_Ireduce_scatter"},
};

const char *mpi_call_get_name(MpiCall call)
{
    return call_names[call].name;
}

const char *mpi_call_get_nonblocking_name(MpiCall call)
{
    return call_names[call].nonblocking_name;
}

/* The blocks of all members of a gather, scatter or allgather. */
static gint64 sum_blocks(const OpDescriptor *descriptor)
{
    const gint64 *prefix_sums = descriptor->operands->block_sizes;
    guint32 size = descriptor->group->size;
    return prefix_sums ? prefix_sums[size] : descriptor->bytes * size;
}

static MpiCollective describe_collective_call(const OpDescriptor *descriptor, MpiCall call,
                                              const Group *group, guint32 root, guint32 task)
{
    const Op op = {.descriptor = descriptor, .task = task};
    gint64 bytes = descriptor->bytes;
    bool is_root = task == root;
    switch (call) {
    case MPI_CALL_BCAST:
        return (MpiCollective){call, group, root, is_root ? bytes : 0, is_root ? 0 : bytes};
    case MPI_CALL_REDUCE:
        return (MpiCollective){call, group, root, is_root ? 0 : bytes, is_root ? bytes : 0};
    case MPI_CALL_GATHER:
    case MPI_CALL_GATHERV:
        return (MpiCollective){call, group, root, op_get_bytes(&op),
                               is_root ? sum_blocks(descriptor) : 0};
    case MPI_CALL_SCATTER:
    case MPI_CALL_SCATTERV:
        return (MpiCollective){call, group, root, is_root ? sum_blocks(descriptor) : 0,
                               op_get_bytes(&op)};
    case MPI_CALL_ALLGATHER:
    case MPI_CALL_ALLGATHERV:
        return (MpiCollective){call, group, NO_TASK, op_get_bytes(&op), sum_blocks(descriptor)};
    case MPI_CALL_ALLTOALL:
        return (MpiCollective){call, group, NO_TASK, bytes, bytes * group->size};
    case MPI_CALL_ALLTOALLV:
        AlltoallTotals totals = op_sum_alltoall_blocks(&op);
        return (MpiCollective){call, group, NO_TASK, totals.sent, totals.received};
    case MPI_CALL_REDUCE_SCATTER_BLOCK:
    case MPI_CALL_REDUCE_SCATTER:
        return (MpiCollective){call, group, NO_TASK, bytes,
                               collective_get_block_bytes(descriptor, task, task)};
    default:
        return (MpiCollective){call, group, NO_TASK, bytes, bytes};
    }
}

MpiCollective mpi_get_collective(const OpDescriptor *descriptor, guint32 task)
{
    return describe_collective_call(descriptor, mpi_get_call(descriptor), descriptor->group,
                                    descriptor->root, task);
}

MpiCollective mpi_get_phase_call(const OpDescriptor *descriptor, const CollectivePhase *phase,
                                 guint32 task)
{
    return describe_collective_call(descriptor, get_routine_call(descriptor, phase->routine),
                                    phase->group, phase->root, task);
}
