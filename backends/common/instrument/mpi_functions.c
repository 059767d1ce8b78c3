#include "backends/common/instrument/mpi_functions.h"

const char *mpi_function_get_name(MpiFunction function)
{
    static const char *const names[MPI_FUNCTION_COUNT] = {
        [MPI_FUNCTION_SSEND] = "MPI_Ssend",         [MPI_FUNCTION_BSEND] = "MPI_Bsend",
        [MPI_FUNCTION_RSEND] = "MPI_Rsend",         [MPI_FUNCTION_SENDRECV] = "MPI_Sendrecv",
        [MPI_FUNCTION_WAIT] = "MPI_Wait",           [MPI_FUNCTION_TEST] = "MPI_Test",
        [MPI_FUNCTION_INIT] = "MPI_Init",           [MPI_FUNCTION_COMM_RANK] = "MPI_Comm_rank",
        [MPI_FUNCTION_COMM_SIZE] = "MPI_Comm_size", [MPI_FUNCTION_COMM_SPLIT] = "MPI_Comm_split",
        [MPI_FUNCTION_COMM_FREE] = "MPI_Comm_free", [MPI_FUNCTION_FINALIZE] = "MPI_Finalize",
    };
    if (function >= MPI_FUNCTION_SSEND)
        return names[function];
    return function < MPI_CALL_COUNT
               ? mpi_call_get_name((MpiCall)function)
               : mpi_call_get_nonblocking_name((MpiCall)(function - MPI_CALL_COUNT));
}
