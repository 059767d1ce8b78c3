#include "backends/traces/otf2/mpi_records.h"

/* The fields of the record that ends a collective call. */
typedef struct {
    OTF2_CollectiveOp operation;
    OTF2_CommRef communicator;
    guint32 root_rank;
    guint64 bytes_sent, bytes_received;
} CollectiveEndRecord;

/* An asynchronous send, receive or collective call that an await completes. */
typedef struct {
    const OpDescriptor *descriptor; /* null for a send that has no record, and so no id */
    guint32 peer;                   /* RECEIVE */
    CollectiveEndRecord collective; /* collectives */
} PendingRequest;

LocationWriter location_writer_make(const ArchiveWriter *archive, guint32 task,
                                    OTF2_EvtWriter *writer)
{
    return (LocationWriter){.archive = archive,
                            .writer = writer,
                            .task = task,
                            .requests = g_array_new(false, false, sizeof(PendingRequest))};
}

void location_writer_clear(LocationWriter *location)
{
    g_array_unref(location->requests);
}

/* Converts Extrae's byte counts to Score-P's: one block for each rank that the task sends to or
 * receives from, itself included. */
static MpiCollective convert_byte_counts(MpiCollective call)
{
    gint64 block_bytes = MAX(call.bytes_sent, call.bytes_received);
    gint64 all_sent = saturating_multiply(call.bytes_sent, call.group->size);
    gint64 all_received = saturating_multiply(call.bytes_received, call.group->size);
    switch (call.call) {
    case MPI_CALL_BCAST:
        call.bytes_sent = all_sent;
        call.bytes_received = block_bytes;
        break;
    case MPI_CALL_REDUCE:
        call.bytes_sent = block_bytes;
        call.bytes_received = all_received;
        break;
    case MPI_CALL_ALLREDUCE:
        call.bytes_sent = call.bytes_received = all_sent;
        break;
    case MPI_CALL_ALLGATHER:
    case MPI_CALL_ALLGATHERV:
    case MPI_CALL_ALLTOALL:
        call.bytes_sent = all_sent;
        break;
    case MPI_CALL_REDUCE_SCATTER_BLOCK:
    case MPI_CALL_REDUCE_SCATTER:
        call.bytes_received = all_received;
        break;
    default:
        break;
    }
    return call;
}

static CollectiveEndRecord make_collective_end_record(const LocationWriter *location,
                                                      const MpiCollective *arguments)
{
    static const OTF2_CollectiveOp operations[MPI_CALL_COUNT] = {
        [MPI_CALL_BARRIER] = OTF2_COLLECTIVE_OP_BARRIER,
        [MPI_CALL_BCAST] = OTF2_COLLECTIVE_OP_BCAST,
        [MPI_CALL_REDUCE] = OTF2_COLLECTIVE_OP_REDUCE,
        [MPI_CALL_ALLREDUCE] = OTF2_COLLECTIVE_OP_ALLREDUCE,
        [MPI_CALL_GATHER] = OTF2_COLLECTIVE_OP_GATHER,
        [MPI_CALL_GATHERV] = OTF2_COLLECTIVE_OP_GATHERV,
        [MPI_CALL_SCATTER] = OTF2_COLLECTIVE_OP_SCATTER,
        [MPI_CALL_SCATTERV] = OTF2_COLLECTIVE_OP_SCATTERV,
        [MPI_CALL_ALLGATHER] = OTF2_COLLECTIVE_OP_ALLGATHER,
        [MPI_CALL_ALLGATHERV] = OTF2_COLLECTIVE_OP_ALLGATHERV,
        [MPI_CALL_ALLTOALL] = OTF2_COLLECTIVE_OP_ALLTOALL,
        [MPI_CALL_ALLTOALLV] = OTF2_COLLECTIVE_OP_ALLTOALLV,
        [MPI_CALL_REDUCE_SCATTER_BLOCK] = OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK,
        [MPI_CALL_REDUCE_SCATTER] = OTF2_COLLECTIVE_OP_REDUCE_SCATTER,
    };
    MpiCollective call = convert_byte_counts(*arguments);
    guint32 root_rank = call.root == NO_TASK ? (guint32)OTF2_COLLECTIVE_ROOT_NONE
                                             : group_get_rank(call.group, call.root);
    guint32 number = location->archive->model->communicators->numbers[call.group->id];
    return (CollectiveEndRecord){operations[call.call],
                                 location_get_local_id(location, LOCAL_COMMUNICATORS, number),
                                 root_rank, (guint64)call.bytes_sent, (guint64)call.bytes_received};
}

static OTF2_CommRef get_world(const LocationWriter *location)
{
    return location_get_local_id(location, LOCAL_COMMUNICATORS, COMM_WORLD);
}

/* Returns the request id. */
static guint64 add_request(LocationWriter *location, PendingRequest request)
{
    g_array_append_val(location->requests, request);
    return request.descriptor ? location->next_request_id++ : 0;
}

static void complete_request(const LocationWriter *location, const PendingRequest *request,
                             guint64 id)
{
    const OpDescriptor *descriptor = request->descriptor;
    const CollectiveEndRecord *record = &request->collective;
    if (descriptor->kind == OP_SEND)
        OTF2_EvtWriter_MpiIsendComplete(location->writer, nullptr, location->end, id);
    else if (descriptor->kind == OP_RECEIVE)
        OTF2_EvtWriter_MpiIrecv(location->writer, nullptr, location->end, request->peer,
                                get_world(location), (guint32)descriptor->tag,
                                (guint64)descriptor->bytes, id);
    else
        OTF2_EvtWriter_NonBlockingCollectiveComplete(
            location->writer, nullptr, location->end, record->operation, record->communicator,
            record->root_rank, record->bytes_sent, record->bytes_received, id);
}

void location_complete_requests(LocationWriter *location, guint64 count)
{
    GArray *requests = location->requests;
    for (; count > 0 && location->first_pending < requests->len; count--) {
        const PendingRequest *request =
            &g_array_index(requests, PendingRequest, location->first_pending++);
        if (request->descriptor)
            complete_request(location, request, location->first_pending_id++);
    }
    if (location->first_pending == requests->len) {
        g_array_set_size(requests, 0);
        location->first_pending = 0;
    }
}

void location_test_request(const LocationWriter *location)
{
    if (g_array_index(location->requests, PendingRequest, location->first_pending).descriptor)
        OTF2_EvtWriter_MpiRequestTest(location->writer, nullptr, location->end,
                                      location->first_pending_id);
}

void location_write_transfer(LocationWriter *location, const Op *op)
{
    const OpDescriptor *descriptor = op->descriptor;
    OTF2_EvtWriter *writer = location->writer;
    guint32 tag = (guint32)descriptor->tag;
    guint64 bytes = (guint64)descriptor->bytes;
    bool is_send = descriptor->kind == OP_SEND;
    if (G_UNLIKELY(op->deadlocked || (is_send && op->receive_completed == TIME_NEVER))) {
        if (descriptor->async)
            add_request(location, (PendingRequest){});
    } else if (descriptor->async) {
        guint64 id = add_request(location, (PendingRequest){descriptor, .peer = op->peer});
        if (is_send)
            OTF2_EvtWriter_MpiIsend(writer, nullptr, location->begin, op->peer, get_world(location),
                                    tag, bytes, id);
        else
            OTF2_EvtWriter_MpiIrecvRequest(writer, nullptr, location->begin, id);
    } else if (is_send) {
        OTF2_EvtWriter_MpiSend(writer, nullptr, location->begin, op->peer, get_world(location), tag,
                               bytes);
    } else {
        OTF2_EvtWriter_MpiRecv(writer, nullptr, location->end, op->peer, get_world(location), tag,
                               bytes);
    }
}

void location_write_collective(LocationWriter *location, const OpDescriptor *descriptor,
                               const MpiCollective *arguments, bool deadlocked)
{
    OTF2_EvtWriter *writer = location->writer;
    CollectiveEndRecord record = make_collective_end_record(location, arguments);
    if (descriptor->async) {
        OTF2_EvtWriter_NonBlockingCollectiveRequest(
            writer, nullptr, location->begin,
            add_request(location, (PendingRequest){descriptor, .collective = record}));
        return;
    }
    OTF2_EvtWriter_MpiCollectiveBegin(writer, nullptr, location->begin);
    if (!deadlocked)
        OTF2_EvtWriter_MpiCollectiveEnd(writer, nullptr, location->end, record.operation,
                                        record.communicator, record.root_rank, record.bytes_sent,
                                        record.bytes_received);
}
