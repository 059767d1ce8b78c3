/* The lines of collectives and of their communicators. */
#include "backends/traces/ranklog/block_statistics.h"
#include "backends/traces/ranklog/writer.h"

/* Scopes of instrument_get_local_id(). */
enum {
    SCOPE_COMMUNICATORS,
    SCOPE_INSTANCES,
};

/* Communicators. `number` is an index into Communicators.groups. */

static guint64 get_color(const InstrumentModel *model, guint32 number)
{
    return instrument_has(model, FEATURE_LOCAL_IDS) ? number % 7 : 0;
}

static inline char *append_communicator(const InstrumentModel *model, char *out, guint32 number)
{
    if (number == 0)
        return append_string(out, "MPI_COMM_WORLD");
    out = append_uint(append_string(out, "mini_comm_"),
                      instrument_get_local_id(model, SCOPE_COMMUNICATORS, number - 1));
    return append_uint(append_string(out, "_"), get_color(model, number));
}

/* With FEATURE_LOCAL_IDS, the ranks of a split communicator are reversed and rotated. */
static inline guint32 get_rank(const InstrumentModel *model, guint32 number, const Group *group,
                               guint32 task)
{
    guint32 index = group_get_rank(group, task);
    if (number == 0 || group->size == 1 || !instrument_has(model, FEATURE_LOCAL_IDS))
        return index;
    guint64 rotation =
        instrument_hash(model, FEATURE_LOCAL_IDS, NO_TASK, number) % (group->size - 1);
    return (guint32)((group->size - 1 - index + rotation) % group->size);
}

static void write_non_member_splits(const RanklogWriter *writer, guint32 count)
{
    for (guint32 i = 0; writer->logs_non_members && i < count; i++)
        sink_puts(writer->sink, "Comm split invoked by process but with color=MPI_UNDEFINED\n");
}

/* MPI orders the ranks of the new communicator by key. */
static void write_split(const RanklogWriter *writer, guint32 number)
{
    const InstrumentModel *model = writer->model;
    const Group *group = model->communicators->groups[number];
    guint32 key = instrument_has(model, FEATURE_LOCAL_IDS)
                      ? group->members[get_rank(model, number, group, writer->task)]
                      : writer->task;
    char *out = ranklog_start_line(writer, " Comm split. color=");
    out = append_uint(append_string(append_uint(out, get_color(model, number)), ", key="), key);
    out = append_communicator(model, append_string(out, ".New comm "), number);
    out = append_uint(append_string(out, " of size "), group->size);
    sink_commit(writer->sink, append_string(out, "\n"));
}

void ranklog_write_splits(const RanklogWriter *writer)
{
    const Communicators *communicators = writer->model->communicators;
    const gsize *offsets = communicators->membership_offsets + writer->task;
    guint32 previous = 0;
    for (gsize i = offsets[0]; i < offsets[1]; i++) {
        guint32 number = communicators->memberships[i];
        write_non_member_splits(writer, number - previous - 1);
        write_split(writer, number);
        previous = number;
    }
    write_non_member_splits(writer, communicators->count - previous - 1);
}

void ranklog_write_frees(const RanklogWriter *writer)
{
    const Communicators *communicators = writer->model->communicators;
    const gsize *offsets = communicators->membership_offsets + writer->task;
    for (gsize i = offsets[0]; i < offsets[1]; i++) {
        char *out = append_string(sink_reserve(writer->sink), "Comm ");
        out = append_communicator(writer->model, out, communicators->memberships[i]);
        sink_commit(writer->sink, append_string(out, " free.\n"));
    }
}

/* Datatypes */

typedef enum {
    TYPES_PREDEFINED,
    TYPES_DERIVED,
    /* The rest differ between the two sides, so they need a call with two datatype arguments. */
    TYPES_DERIVED_SEND,
    TYPES_DERIVED_RECEIVE,
    TYPES_BYTE_AND_CHAR,
} Datatypes;

static Datatypes select_datatypes(const RanklogWriter *writer, const Op *op, MpiCall call,
                                  bool has_derived_datatype)
{
    bool has_two_datatypes = call >= MPI_CALL_GATHER && call <= MPI_CALL_ALLTOALLV;
    if (!has_two_datatypes || !instrument_has(writer->model, FEATURE_CALL_VARIANTS))
        return has_derived_datatype ? TYPES_DERIVED : TYPES_PREDEFINED;
    /* The complement keeps the value independent of those of the shared model. */
    guint64 choice =
        instrument_hash(writer->model, FEATURE_CALL_VARIANTS, ~writer->task, (guint64)op->id) % 3;
    if (has_derived_datatype)
        return (Datatypes)(TYPES_DERIVED + choice);
    return choice == 0 ? TYPES_BYTE_AND_CHAR : TYPES_PREDEFINED;
}

static char *append_datatypes(char *out, Datatypes datatypes, guint32 item_size)
{
    /* MINI's codes for MPI_BYTE, MPI_SHORT, MPI_INT and MPI_DOUBLE. MPI_CHAR is 2. */
    static const char codes[] = {[1] = '6', [2] = '3', [4] = '1', [8] = '0'};
    static const char *const texts[] = {
        [TYPES_DERIVED] = "of type " DERIVED_TYPE_CODE " ",
        [TYPES_DERIVED_SEND] = "of types " DERIVED_TYPE_CODE ", 6 ",
        [TYPES_DERIVED_RECEIVE] = "of types 6, " DERIVED_TYPE_CODE " ",
        [TYPES_BYTE_AND_CHAR] = "of types 6, 2 ",
    };
    if (datatypes != TYPES_PREDEFINED)
        return append_string(out, texts[datatypes]);
    out = append_string(out, "of type ");
    *out = codes[item_size];
    return append_string(out + 1, " ");
}

/* Collectives */

static char *append_block_statistics(const RanklogWriter *writer, char *out, const Op *op)
{
    BlockStatistics statistics = block_statistics_compute(writer->block_statistics_cache, op);
    out = append_int(append_string(out, "min="), statistics.min);
    out = append_int(append_string(out, " median="), statistics.median);
    out = append_int(append_string(out, ".000000 max="), statistics.max);
    return append_string(out, " (of 1 bytes) ");
}

static char *append_payload(const RanklogWriter *writer, char *out, const Op *op,
                            const MpiCollective *call, guint32 number, Datatypes datatypes)
{
    const OpDescriptor *descriptor = op->descriptor;
    guint32 item_size = descriptor->operands->item_size;
    out =
        descriptor->operands->block_sizes
            ? append_block_statistics(writer, out, op)
            : append_count_and_size(out, descriptor->bytes / item_size, item_size,
                                    datatypes == TYPES_DERIVED || datatypes == TYPES_DERIVED_SEND);
    if (call->root != NO_TASK)
        out = append_string(
            append_uint(out, get_rank(writer->model, number, call->group, call->root)), " ");
    out = append_datatypes(out, datatypes, item_size);
    if (call->call != MPI_CALL_ALLGATHER)
        return out;
    /* MINI also logs the receive count of an allgather. */
    return append_count_and_size(out, descriptor->bytes, 1,
                                 datatypes == TYPES_DERIVED || datatypes == TYPES_DERIVED_RECEIVE);
}

/* parser.py never prints a call without a root that has one member, so this is its rooted form. */
static MpiCollective convert_single_member_call(MpiCollective call)
{
    if (call.group->size == 1 && call.root == NO_TASK && call.call != MPI_CALL_BARRIER) {
        call.call = call.call == MPI_CALL_REDUCE_SCATTER_BLOCK ? MPI_CALL_REDUCE : MPI_CALL_GATHER;
        call.root = call.group->members[0];
    }
    return call;
}

/* MINI has no non-blocking collectives. They get the prefix of its Isend, which parser.py accepts
 * because it searches for a keyword anywhere in the line. */
void ranklog_write_collective(const RanklogWriter *writer, const Op *op,
                              const MpiCollective *arguments, bool has_derived_datatype)
{
    static const char *const keywords[MPI_CALL_COUNT] = {
        [MPI_CALL_BARRIER] = "barrier ",
        [MPI_CALL_BCAST] = "bcast ",
        [MPI_CALL_REDUCE] = "reduce ",
        [MPI_CALL_ALLREDUCE] = "allReduce ",
        [MPI_CALL_GATHER] = "gather ",
        [MPI_CALL_GATHERV] = "gatherv ",
        [MPI_CALL_SCATTER] = "scatter ",
        [MPI_CALL_SCATTERV] = "scatterv ",
        [MPI_CALL_ALLGATHER] = "allGather ",
        [MPI_CALL_ALLGATHERV] = "allgatherv ",
        [MPI_CALL_ALLTOALL] = "allToAll ",
        [MPI_CALL_ALLTOALLV] = "alltoAllv ",
        [MPI_CALL_REDUCE_SCATTER_BLOCK] = "reduceScatter ",
        [MPI_CALL_REDUCE_SCATTER] = "reduceScatter ",
    };
    const InstrumentModel *model = writer->model;
    MpiCollective call = convert_single_member_call(*arguments);
    guint32 number = model->communicators->numbers[call.group->id];
    char *out = ranklog_start_line(writer, " I");
    out = append_string(op->descriptor->async ? out : out - 1, keywords[call.call]);
    if (call.call != MPI_CALL_BARRIER)
        out = append_payload(writer, out, op, &call, number,
                             select_datatypes(writer, op, call.call, has_derived_datatype));

    out = append_communicator(model, append_string(out, "on comm "), number);
    if (call.root == NO_TASK && call.call != MPI_CALL_BARRIER)
        out = append_uint(append_string(out, " "),
                          instrument_get_local_id(model, SCOPE_INSTANCES, (guint64)op->id));
    else if (call.root != NO_TASK && number > 0)
        out =
            append_uint(append_string(out, " "), get_rank(model, number, call.group, writer->task));
    sink_commit(writer->sink, append_string(out, "\n"));
}
