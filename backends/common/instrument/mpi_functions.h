/* Every MPI function that an instrumented trace can name. */
#pragma once

#include "backends/common/mpi_calls.h"

/* The values below MPI_FUNCTION_SSEND are those of mpi_function_from_call(). */
typedef guint MpiFunction;
enum : MpiFunction {
    MPI_FUNCTION_SSEND = 2 * MPI_CALL_COUNT,
    MPI_FUNCTION_BSEND,
    MPI_FUNCTION_RSEND,
    MPI_FUNCTION_SENDRECV,
    MPI_FUNCTION_WAIT,
    MPI_FUNCTION_TEST,
    MPI_FUNCTION_INIT,
    MPI_FUNCTION_COMM_RANK,
    MPI_FUNCTION_COMM_SIZE,
    MPI_FUNCTION_COMM_SPLIT,
    MPI_FUNCTION_COMM_FREE,
    MPI_FUNCTION_FINALIZE,
    MPI_FUNCTION_COUNT,
};

static inline MpiFunction mpi_function_from_call(MpiCall call, bool is_nonblocking_collective)
{
    return is_nonblocking_collective ? MPI_CALL_COUNT + call : call;
}

/* "MPI_Ssend"; null for a value that stands for no function. */
const char *mpi_function_get_name(MpiFunction function);
