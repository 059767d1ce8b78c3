/* Communication as the calls of PyTorch's ProcessGroupNCCL. */
#pragma once

#include "backends/common/instrument/model.h"
#include "backends/io/sink.h"

/* A process group for each communicator, with the same number. */
typedef struct ProcessGroups ProcessGroups;

ProcessGroups *process_groups_new(const InstrumentModel *model);
void process_groups_free(ProcessGroups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProcessGroups, process_groups_free)

/* Writes the value of "distributedInfo", and restarts the sequence numbers for `task`. */
void process_groups_start_rank(ProcessGroups *groups, guint32 task, Sink *sink);

typedef struct {
    const char *operator_name;
    char annotation[80];
    char kernel_name[128];
    guint64 stream_key; /* asynchronous calls with equal keys share a stream */
    /* JSON members, each after a comma. The first `kernel_argument_length` bytes also belong to
     * the kernel. */
    char arguments[4096];
    gsize argument_length, kernel_argument_length;
} NcclCall;

void nccl_describe_transfer(const ProcessGroups *groups, const Op *op, NcclCall *call);
/* Advances the sequence number of the collective's group. */
void nccl_describe_collective(ProcessGroups *groups, const Op *op, const MpiCollective *collective,
                              NcclCall *call);
