#include "lang/parse/mpi_advice.h"

#include <glib.h>
#include <string.h>

#define MESSAGE "A 1024 BYTE MESSAGE"
#define AWAIT " THEN ALL TASKS AWAIT COMPLETION"

/* The first row whose `substring` occurs in the function's name applies. A row with an `action`
 * also has an asynchronous form. */
static const struct {
    const char *substring, *start, *action;
} equivalents[] = {
    {"neighbor_", "ALL TASKS t", "SEND " MESSAGE " TO TASK t+1"},
    {"reduce_scatter", "ALL TASKS", "REDUCE-SCATTER 1024 DOUBLEWORDS"},
    {"allreduce", "ALL TASKS", "REDUCE 1024 DOUBLEWORDS"},
    {"reduce", "ALL TASKS", "REDUCE 1024 DOUBLEWORDS TO TASK 0"},
    {"scan", "ALL TASKS t", "SEND " MESSAGE " TO TASK t+1"},
    {"barrier", "ALL TASKS", "SYNCHRONIZE"},
    {"bcast", "TASK 0", "MULTICASTS " MESSAGE " TO ALL OTHER TASKS"},
    {"allgatherv", "ALL TASKS s", "ALLGATHER A 1024*(s+1) BYTE MESSAGE"},
    {"allgather", "ALL TASKS", "ALLGATHER " MESSAGE},
    {"alltoallv", "ALL TASKS s", "ALLTOALL A 1024*(s+d) BYTE MESSAGE TO ALL TASKS d"},
    {"alltoall", "ALL TASKS", "ALLTOALL " MESSAGE},
    {"gatherv", "ALL TASKS s", "GATHER A 1024*(s+1) BYTE MESSAGE TO TASK 0"},
    {"gather", "ALL TASKS", "GATHER " MESSAGE " TO TASK 0"},
    {"scatterv", "TASK 0", "SCATTERS A 1024*(d+1) BYTE MESSAGE TO ALL TASKS d"},
    {"scatter", "TASK 0", "SCATTERS " MESSAGE " TO ALL TASKS"},
    {"sendrecv", "ALL TASKS t ASYNCHRONOUSLY SEND " MESSAGE " TO TASK t XOR 1" AWAIT, nullptr},
    {"wait", "ALL TASKS AWAIT COMPLETION", nullptr},
    {"test", "ALL TASKS AWAIT COMPLETION", nullptr},
    {"comm_rank", "ALL TASKS t OUTPUT t", nullptr},
    {"comm_size", "TASK 0 OUTPUTS num_tasks", nullptr},
    {"comm_", "LET g BE TASKS t SUCH THAT t IS EVEN WHILE TASK GROUP g SYNCHRONIZES", nullptr},
    {"wtime", "TASK 0 LOGS elapsed_usecs AS \"Time\"", nullptr},
    {"send", "TASK 0", "SENDS " MESSAGE " TO TASK 1"},
    {"init", "ALL TASKS SYNCHRONIZE", nullptr},
    {"finalize", "ALL TASKS SYNCHRONIZE", nullptr},
    {"fence", "ALL TASKS SYNCHRONIZE", nullptr},
    {"", "TASK 0", "SENDS " MESSAGE " TO TASK 1"},
};

char *format_mpi_advice(const char *function)
{
    g_autofree char *name = g_ascii_strdown(function, -1);
    gsize row = 0;
    while (!strstr(name, equivalents[row].substring))
        row++;
    const char *start = equivalents[row].start, *action = equivalents[row].action;
    if (!action)
        return g_strdup(start);
    return name[0] == 'i' ? g_strconcat(start, " ASYNCHRONOUSLY ", action, AWAIT, nullptr)
                          : g_strconcat(start, " ", action, nullptr);
}
