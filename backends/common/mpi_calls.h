/* Maps operations to MPI calls, for every format that records MPI calls. */
#pragma once

#include "sim/results/timeline.h"

typedef enum {
    MPI_CALL_NONE, /* not communication */
    MPI_CALL_SEND,
    MPI_CALL_RECV,
    MPI_CALL_ISEND,
    MPI_CALL_IRECV,
    MPI_CALL_WAITALL,
    /* The collectives come last. Each value also stands for its non-blocking form. */
    MPI_CALL_BARRIER,
    MPI_CALL_BCAST,
    MPI_CALL_REDUCE,
    MPI_CALL_ALLREDUCE,
    MPI_CALL_GATHER,
    MPI_CALL_GATHERV,
    MPI_CALL_SCATTER,
    MPI_CALL_SCATTERV,
    MPI_CALL_ALLGATHER,
    MPI_CALL_ALLGATHERV,
    MPI_CALL_ALLTOALL,
    MPI_CALL_ALLTOALLV,
    MPI_CALL_REDUCE_SCATTER_BLOCK,
    MPI_CALL_REDUCE_SCATTER,
    MPI_CALL_COUNT,
} MpiCall;

/* The single call that best approximates the operation. A reduction to several targets is an
 * allreduce over all participants. */
MpiCall mpi_get_call(const OpDescriptor *descriptor);
/* "MPI_Send"; null for MPI_CALL_NONE. */
const char *mpi_call_get_name(MpiCall call);
/* "MPI_Ibcast"; `call` is a collective. */
const char *mpi_call_get_nonblocking_name(MpiCall call);

static inline bool mpi_call_is_collective(MpiCall call)
{
    return call >= MPI_CALL_BARRIER;
}

/* One task's arguments of a collective call. */
typedef struct {
    MpiCall call;
    const Group *group;
    guint32 root; /* a task, not a rank; NO_TASK if the call has no root */
    /* As Extrae counts: the sizes of the task's send and receive buffers, except that
     * `bytes_sent` of MPI_Alltoall is one block. */
    gint64 bytes_sent, bytes_received;
} MpiCollective;

/* A collective as the single call of mpi_get_call(), on OpDescriptor.group. */
MpiCollective mpi_get_collective(const OpDescriptor *descriptor, guint32 task);

/* The call of `task` in one phase of the collective. */
MpiCollective mpi_get_phase_call(const OpDescriptor *descriptor, const CollectivePhase *phase,
                                 guint32 task);
