#include "backends/traces/kineto/nccl.h"

#include "backends/io/format.h"

#define KERNEL_PARAMETERS "(ncclDevComm*, unsigned long, ncclWork*)"

/* PyTorch truncates a list in an event's arguments to this many items. */
static constexpr guint32 MAX_LIST_LENGTH = 30;
/* A larger default group has no `ranks` in pg_config, or the output would be quadratic in size. */
static constexpr guint32 MAX_LISTED_WORLD_SIZE = 1024;

typedef struct {
    char *arguments; /* the JSON members that describe the group in an event */
    char *config;    /* its element of pg_config */
    guint64 sequence_number;
} ProcessGroup;

struct ProcessGroups {
    const Communicators *communicators;
    guint32 task_count;
    ProcessGroup *groups; /* by number */
};

typedef struct {
    const char *operator_name, *collective_name, *annotation;
    const char *kernel; /* the function, algorithm and protocol in the kernel's name */
    bool is_reduction;
} NcclRoutine;

static const NcclRoutine routines[MPI_CALL_COUNT] = {
    [MPI_CALL_SEND] = {"c10d::send", "send", "nccl:send ", "SendRecv_RING_SIMPLE", false},
    [MPI_CALL_RECV] = {"c10d::recv_", "recv", "nccl:recv ", "SendRecv_RING_SIMPLE", false},
    [MPI_CALL_BARRIER] = {"c10d::barrier", "barrier", "nccl:all_reduce_barrier",
                          "AllReduce_RING_LL", false},
    [MPI_CALL_BCAST] = {"c10d::broadcast_", "broadcast", "nccl:broadcast", "Broadcast_RING_LL",
                        false},
    [MPI_CALL_REDUCE] = {"c10d::reduce_", "reduce", "nccl:reduce", "Reduce_RING_LL", true},
    [MPI_CALL_ALLREDUCE] = {"c10d::allreduce_", "allreduce", "nccl:all_reduce", "AllReduce_RING_LL",
                            true},
    [MPI_CALL_GATHER] = {"c10d::gather_", "gather", "nccl:gather", "SendRecv_RING_SIMPLE", false},
    [MPI_CALL_GATHERV] = {"c10d::gather_", "gather", "nccl:gather", "SendRecv_RING_SIMPLE", false},
    [MPI_CALL_SCATTER] = {"c10d::scatter_", "scatter", "nccl:scatter", "SendRecv_RING_SIMPLE",
                          false},
    [MPI_CALL_SCATTERV] = {"c10d::scatter_", "scatter", "nccl:scatter", "SendRecv_RING_SIMPLE",
                           false},
    [MPI_CALL_ALLGATHER] = {"c10d::_allgather_base_", "_allgather_base", "nccl:_all_gather_base",
                            "AllGather_RING_LL", false},
    [MPI_CALL_ALLGATHERV] = {"c10d::allgather_", "all_gather", "nccl:all_gather",
                             "Broadcast_RING_LL", false},
    [MPI_CALL_ALLTOALL] = {"c10d::alltoall_base_", "all_to_all", "nccl:all_to_all",
                           "SendRecv_RING_SIMPLE", false},
    [MPI_CALL_ALLTOALLV] = {"c10d::alltoall_base_", "all_to_allv", "nccl:all_to_all",
                            "SendRecv_RING_SIMPLE", false},
    [MPI_CALL_REDUCE_SCATTER_BLOCK] = {"c10d::_reduce_scatter_base_", "_reduce_scatter_base",
                                       "nccl:_reduce_scatter_base", "ReduceScatter_RING_LL", true},
    [MPI_CALL_REDUCE_SCATTER] = {"c10d::reduce_scatter_", "reduce_scatter", "nccl:reduce_scatter",
                                 "Reduce_RING_LL", true},
};

/* By the size of an item in bytes. */
static const struct {
    const char *dtype, *kernel_suffix;
} item_types[] = {
    [1] = {"Byte", "_Sum_uint8_t"},
    [2] = {"Half", "_Sum_half"},
    [4] = {"Float", "_Sum_float"},
    [8] = {"Double", "_Sum_double"},
};

/* Process groups */

/* A null `group` has all tasks. */
static void append_members(GString *text, const Group *group, guint32 count)
{
    for (guint32 rank = 0; rank < count; rank++)
        g_string_append_printf(text, "%s%u", rank > 0 ? ", " : "",
                               group ? group->members[rank] : rank);
}

static ProcessGroup describe_group(guint32 name, const Group *group, guint32 size)
{
    const char *description = group ? "undefined" : "default_pg";
    GString *arguments = g_string_new(nullptr);
    g_string_printf(arguments,
                    ", \"Group size\": %u, \"Process Group Name\": \"%u\", "
                    "\"Process Group Description\": \"%s\", \"Process Group Ranks\": \"[",
                    size, name, description);
    append_members(arguments, group, MIN(size, MAX_LIST_LENGTH));
    g_string_append(arguments, size > MAX_LIST_LENGTH ? ", ...]\"" : "]\"");

    GString *config = g_string_new(nullptr);
    g_string_printf(config,
                    "{\"pg_name\": \"%u\", \"pg_desc\": \"%s\", \"backend_config\": \"cuda:nccl\", "
                    "\"pg_size\": %u, \"ranks\": [",
                    name, description, size);
    append_members(config, group, group || size <= MAX_LISTED_WORLD_SIZE ? size : 0);
    g_string_append(config, "]}");
    return (ProcessGroup){.arguments = g_string_free(arguments, false),
                          .config = g_string_free(config, false)};
}

ProcessGroups *process_groups_new(const InstrumentModel *model)
{
    const Run *run = model->run;
    const Communicators *communicators = model->communicators;
    ProcessGroups *groups = g_new(ProcessGroups, 1);
    *groups =
        (ProcessGroups){communicators, run->task_count, g_new(ProcessGroup, communicators->count)};
    communicators_index_memberships(model->communicators, run->task_count);
    for (guint32 number = 0; number < communicators->count; number++) {
        const Group *group = communicators->groups[number];
        guint32 size = group ? group->size : run->task_count;
        groups->groups[number] = describe_group(
            group ? (guint32)instrument_get_local_id(model, NO_TASK, number) : 0, group, size);
    }
    return groups;
}

void process_groups_free(ProcessGroups *groups)
{
    for (guint32 number = 0; number < groups->communicators->count; number++) {
        g_free(groups->groups[number].arguments);
        g_free(groups->groups[number].config);
    }
    g_free(groups->groups);
    g_free(groups);
}

static void start_group(ProcessGroup *group, Sink *sink)
{
    group->sequence_number = 0;
    sink_puts(sink, group->config);
}

void process_groups_start_rank(ProcessGroups *groups, guint32 task, Sink *sink)
{
    sink_printf(sink,
                "{\"backend\": \"nccl\", \"rank\": %u, \"world_size\": %u, \"pg_count\": %u, "
                "\"pg_config\": [",
                task, groups->task_count, groups->communicators->count);
    start_group(&groups->groups[0], sink);
    const gsize *offsets = groups->communicators->membership_offsets;
    for (gsize i = offsets[task]; i < offsets[task + 1]; i++) {
        sink_puts(sink, ", ");
        start_group(&groups->groups[groups->communicators->memberships[i]], sink);
    }
    sink_puts(sink, "], \"nccl_version\": \"2.17.1\"}");
}

/* Calls */

static char *append_sizes(char *out, const NcclRoutine *routine, gint64 input_bytes,
                          gint64 output_bytes, guint32 item_size)
{
    out = append_string(append_string(out, ", \"Collective name\": \""), routine->collective_name);
    out = append_int(append_string(out, "\", \"In msg nelems\": "), input_bytes / item_size);
    out = append_int(append_string(out, ", \"Out msg nelems\": "), output_bytes / item_size);
    out = append_string(append_string(out, ", \"dtype\": \""), item_types[item_size].dtype);
    return append_string(out, "\"");
}

static char *append_split_sizes(char *out, const Op *op, bool is_input)
{
    const Group *group = op->descriptor->group;
    for (guint32 rank = 0; rank < MIN(group->size, MAX_LIST_LENGTH); rank++) {
        guint32 peer = group->members[rank];
        out = append_int(rank > 0 ? append_string(out, ", ") : out,
                         collective_get_block_bytes(op->descriptor, is_input ? op->task : peer,
                                                    is_input ? peer : op->task));
    }
    return group->size > MAX_LIST_LENGTH ? append_string(out, ", ...") : out;
}

/* `alltoallv` is null for any other call. */
static char *append_splits(char *out, const Op *alltoallv)
{
    out = append_string(out, ", \"In split size\": \"[");
    if (alltoallv)
        out = append_split_sizes(out, alltoallv, true);
    out = append_string(out, "]\", \"Out split size\": \"[");
    if (alltoallv)
        out = append_split_sizes(out, alltoallv, false);
    return append_string(out, "]\"");
}

static void set_names(NcclCall *call, const NcclRoutine *routine, guint32 item_size)
{
    call->operator_name = routine->operator_name;
    char *out = append_string(append_string(call->kernel_name, "ncclKernel_"), routine->kernel);
    out = append_string(out, routine->is_reduction ? item_types[item_size].kernel_suffix
                                                   : "_Sum_int8_t");
    *append_string(out, KERNEL_PARAMETERS) = '\0';
}

/* `out` is the end of the kernel's arguments. PyTorch's "Rank" is the root or the peer, if the call
 * has one. */
static void finish_arguments(NcclCall *call, char *out, guint32 rank, guint64 sequence_number)
{
    call->kernel_argument_length = (gsize)(out - call->arguments);
    out = append_uint(append_string(out, ", \"Rank\": "), rank);
    if (sequence_number > 0)
        out = append_uint(append_string(out, ", \"Seq\": "), sequence_number);
    call->argument_length = (gsize)(out - call->arguments);
}

void nccl_describe_transfer(const ProcessGroups *groups, const Op *op, NcclCall *call)
{
    bool is_send = op->descriptor->kind == OP_SEND;
    const NcclRoutine *routine = &routines[is_send ? MPI_CALL_SEND : MPI_CALL_RECV];
    set_names(call, routine, 1);
    char *out = append_uint(append_string(call->annotation, routine->annotation), op->task);
    *append_uint(append_string(out, is_send ? "->" : "<-"), op->peer) = '\0';
    call->stream_key = (guint64)op->descriptor->kind << 32 | op->peer;

    out = append_sizes(call->arguments, routine, op->descriptor->bytes, op->descriptor->bytes, 1);
    out = append_string(append_splits(out, nullptr), groups->groups[0].arguments);
    out = append_string(out, is_send ? ", \"Dst Rank\": " : ", \"Src Rank\": ");
    finish_arguments(call, append_uint(out, op->peer), op->peer, 0);
}

/* Converts Extrae's byte counts to the sizes of the input and output tensors. */
static MpiCollective convert_to_tensor_sizes(MpiCollective collective)
{
    if (collective.call == MPI_CALL_BCAST || collective.call == MPI_CALL_REDUCE ||
        collective.call == MPI_CALL_ALLTOALL)
        collective.bytes_sent = collective.bytes_received =
            MAX(collective.bytes_sent, collective.bytes_received);
    return collective;
}

void nccl_describe_collective(ProcessGroups *groups, const Op *op, const MpiCollective *collective,
                              NcclCall *call)
{
    const NcclRoutine *routine = &routines[collective->call];
    guint32 number = groups->communicators->numbers[collective->group->id];
    ProcessGroup *group = &groups->groups[number];
    guint32 item_size = op->descriptor->operands->item_size;
    set_names(call, routine, item_size);
    *append_string(call->annotation, routine->annotation) = '\0';
    call->stream_key = number;

    MpiCollective tensors = convert_to_tensor_sizes(*collective);
    char *out = append_sizes(call->arguments, routine, tensors.bytes_sent, tensors.bytes_received,
                             item_size);
    out = append_splits(out, collective->call == MPI_CALL_ALLTOALLV ? op : nullptr);
    guint32 root = collective->root == NO_TASK ? op->task : collective->root;
    finish_arguments(call, append_string(out, group->arguments),
                     group_get_rank(collective->group, root), ++group->sequence_number);
}
