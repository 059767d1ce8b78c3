#include "backends/traces/paraver/labels.h"

#include "backends/io/escape.h"

guint paraver_get_state_value(TaskState state)
{
    static const guint8 values[STATE_COUNT] = {
        [STATE_RUNNING] = 1,        [STATE_SEND] = 4,  [STATE_RECEIVE] = 3, [STATE_ASYNC_SEND] = 10,
        [STATE_ASYNC_RECEIVE] = 11, [STATE_AWAIT] = 8, [STATE_SYNC] = 5,    [STATE_COLLECTIVE] = 13,
    };
    return values[state];
}

guint paraver_get_call_value(MpiCall call, bool is_nonblocking_collective)
{
    /* Extrae's values. The second of a pair is the non-blocking form. */
    static const guint8 values[MPI_CALL_COUNT][2] = {
        [MPI_CALL_SEND] = {1},
        [MPI_CALL_RECV] = {2},
        [MPI_CALL_ISEND] = {3},
        [MPI_CALL_IRECV] = {4},
        [MPI_CALL_WAITALL] = {6},
        [MPI_CALL_BARRIER] = {8, 156},
        [MPI_CALL_BCAST] = {7, 157},
        [MPI_CALL_REDUCE] = {9, 154},
        [MPI_CALL_ALLREDUCE] = {10, 155},
        [MPI_CALL_GATHER] = {13, 162},
        [MPI_CALL_GATHERV] = {14, 163},
        [MPI_CALL_SCATTER] = {15, 164},
        [MPI_CALL_SCATTERV] = {16, 165},
        [MPI_CALL_ALLGATHER] = {17, 160},
        [MPI_CALL_ALLGATHERV] = {18, 161},
        [MPI_CALL_ALLTOALL] = {11, 158},
        [MPI_CALL_ALLTOALLV] = {12, 159},
        [MPI_CALL_REDUCE_SCATTER_BLOCK] = {168, 169},
        [MPI_CALL_REDUCE_SCATTER] = {80, 166},
    };
    return values[call][is_nonblocking_collective];
}

guint *paraver_number_regions(const Run *run)
{
    guint *values = g_new0(guint, run->sites->len);
    g_autoptr(GHashTable) first_sites = g_hash_table_new(g_str_hash, g_str_equal); /* by name */
    for (guint id = 0; id < run->sites->len; id++) {
        Site *site = run->sites->pdata[id];
        if (!site->is_region)
            continue;
        const Site *first = g_hash_table_lookup(first_sites, site->name);
        if (!first)
            g_hash_table_insert(first_sites, site->name, site);
        values[id] = first ? values[first->id] : g_hash_table_size(first_sites);
    }
    return values;
}

bool paraver_has_extended_collectives(const Run *run)
{
    for (guint id = 0; id < run->sites->len; id++) {
        const Site *site = run->sites->pdata[id];
        if (op_kind_is_collective(site->kind) &&
            (site->kind > OP_REDUCE || (site->is_async && site->kind != OP_MCAST)))
            return true;
    }
    return false;
}

static void write_states(Sink *sink)
{
    /* Paraver's standard states. */
    static const struct {
        const char *name, *color;
    } states[] = {
        {"Idle", "117,195,255"},
        {"Running", "0,0,255"},
        {"Not created", "255,255,255"},
        {"Waiting a message", "255,0,0"},
        {"Blocking Send", "255,0,174"},
        {"Synchronization", "179,0,0"},
        {"Test/Probe", "0,255,0"},
        {"Scheduling and Fork/Join", "255,255,0"},
        {"Wait/WaitAll", "235,0,0"},
        {"Blocked", "0,162,0"},
        {"Immediate Send", "255,0,255"},
        {"Immediate Receive", "100,100,177"},
        {"I/O", "172,174,41"},
        {"Group Communication", "255,144,26"},
        {"Tracing Disabled", "2,255,177"},
        {"Others", "192,224,0"},
        {"Send Receive", "66,66,66"},
    };
    sink_puts(sink, "\nSTATES\n");
    for (guint i = 0; i < G_N_ELEMENTS(states); i++)
        sink_printf(sink, "%2u    %s\n", i, states[i].name);
    sink_puts(sink, "\nSTATES_COLOR\n");
    for (guint i = 0; i < G_N_ELEMENTS(states); i++)
        sink_printf(sink, "%2u    {%s}\n", i, states[i].color);
}

/* The values of TYPE_EVENT, from 1. The first CONCEPTUAL_EVENT_COUNT are coNCePTuaL's. */
static constexpr guint CONCEPTUAL_EVENT_COUNT = 18;
static const struct {
    OpKind kind;
    const char *name;
} event_kinds[] = {
    {OP_AGGREGATE, "AGGREGATE"},
    {OP_BACKEND, "BACKEND"},
    {OP_COMPUTE, "COMPUTE"},
    {OP_LOG, "LOG"},
    {OP_MCAST, "MCAST"},
    {OP_NEWSTMT, "NEWSTMT"},
    {OP_OUTPUT, "OUTPUT"},
    {OP_PROCSTMT, "PROCSTMT"},
    {OP_RECEIVE, "RECEIVE"},
    {OP_REDUCE, "REDUCE"},
    {OP_RESET, "RESET"},
    {OP_RESTORE, "RESTORE"},
    {OP_SEND, "SEND"},
    {OP_SLEEP, "SLEEP"},
    {OP_STORE, "STORE"},
    {OP_SYNC, "SYNC"},
    {OP_TOUCH, "TOUCH"},
    {OP_WAIT_ALL, "WAIT_ALL"},
    {OP_GATHER, "GATHER"},
    {OP_SCATTER, "SCATTER"},
    {OP_ALLGATHER, "ALLGATHER"},
    {OP_ALLTOALL, "ALLTOALL"},
    {OP_REDUCE_SCATTER, "REDUCE_SCATTER"},
};

guint paraver_get_event_value(OpKind kind)
{
    for (guint i = 0; i < G_N_ELEMENTS(event_kinds); i++)
        if (event_kinds[i].kind == kind)
            return i + 1;
    return 0;
}

static void write_event_types(Sink *sink, const WriterContext *context)
{
    sink_puts(sink, "\nEVENT_TYPE\n 1    " TYPE_EVENT " coNCePTuaL event\nVALUES\n");
    for (guint i = 0; i < G_N_ELEMENTS(event_kinds); i++)
        if (i < CONCEPTUAL_EVENT_COUNT ||
            context->run->collective_counts[collective_get_kind(event_kinds[i].kind)] > 0)
            sink_printf(sink, "%2u    %s\n", i + 1, event_kinds[i].name);

    g_autofree char *name = escape_line(context->pattern_name);
    sink_printf(sink, "\nEVENT_TYPE\n 1    " TYPE_LINE " %s source line\n", name);
    sink_puts(sink, "\nEVENT_TYPE\n"
                    " 1    " TYPE_COLLECTIVE_SIZE " Message size for a collective operation\n"
                    " 1    " TYPE_COLLECTIVE_GROUP " Peer group for a collective operation\n");
}

static void write_call_label(Sink *sink, MpiCall call, bool is_nonblocking_collective)
{
    sink_printf(sink, "%2u    %s\n", paraver_get_call_value(call, is_nonblocking_collective),
                is_nonblocking_collective ? mpi_call_get_nonblocking_name(call)
                                          : mpi_call_get_name(call));
}

/* Paraver drops an event type from a view if the trace's label differs from the view's, so the
 * labels from here on are Extrae's. */
static void write_message_type(Sink *sink, const RecordSummary *summary)
{
    sink_puts(sink, "\nEVENT_TYPE\n 9    " TYPE_MPI_MESSAGE " MPI Point-to-point\n"
                    "VALUES\n 0    Outside MPI\n");
    for (MpiCall call = MPI_CALL_SEND; !mpi_call_is_collective(call); call++)
        write_call_label(sink, call, false);
    if (summary->has_wait)
        sink_puts(sink, " " VALUE_MPI_WAIT "    MPI_Wait\n");
}

void paraver_write_collective_argument_types(Sink *sink)
{
    sink_puts(sink, "\nEVENT_TYPE\n"
                    " 1    " TYPE_MPI_BYTES_OUT " Send Size in MPI Global OP\n"
                    " 1    " TYPE_MPI_BYTES_IN " Recv Size in MPI Global OP\n"
                    " 1    " TYPE_MPI_ROOT " Root in MPI Global OP\n"
                    " 1    " TYPE_MPI_COMMUNICATOR " Communicator in MPI Global OP\n");
}

static void write_collective_types(Sink *sink, const RecordSummary *summary)
{
    static const MpiCall predefined_calls[] = {MPI_CALL_BCAST, MPI_CALL_BARRIER, MPI_CALL_REDUCE,
                                               MPI_CALL_ALLREDUCE};
    sink_puts(sink, "\nEVENT_TYPE\n 9    " TYPE_MPI_COLLECTIVE " MPI Collective Comm\n"
                    "VALUES\n 0    Outside MPI\n");
    for (guint i = 0; i < G_N_ELEMENTS(predefined_calls); i++)
        write_call_label(sink, predefined_calls[i], false);
    for (MpiCall call = MPI_CALL_BARRIER; call < MPI_CALL_COUNT; call++) {
        if (call > MPI_CALL_ALLREDUCE && summary->has_call[call][false])
            write_call_label(sink, call, false);
        if (summary->has_call[call][true])
            write_call_label(sink, call, true);
    }
    paraver_write_collective_argument_types(sink);
}

static void write_user_function_type(Sink *sink, const Run *run)
{
    g_autofree guint *values = paraver_number_regions(run);
    guint label_count = 0;
    for (guint id = 0; id < run->sites->len; id++) {
        if (values[id] <= label_count)
            continue;
        if (label_count++ == 0)
            sink_puts(sink, "\nEVENT_TYPE\n 0    " TYPE_USER_FUNCTION " User function\n"
                            "VALUES\n 0    End\n");
        g_autofree char *name = escape_line(((const Site *)run->sites->pdata[id])->name);
        sink_printf(sink, "%2u    %s\n", values[id], name);
    }
}

Sink *paraver_open_pcf(const WriterContext *context, const char *default_level, GError **error)
{
    Sink *sink = output_open_file(context->output, ".pcf", FILE_COMPANION, error);
    if (sink == nullptr)
        return nullptr;
    sink_printf(sink,
                "DEFAULT_OPTIONS\n\nLEVEL               %s\nUNITS               NANOSEC\n\n"
                "DEFAULT_SEMANTIC\n\nTHREAD_FUNC         State As Is\n",
                default_level);
    write_states(sink);
    write_event_types(sink, context);
    return sink;
}

bool paraver_write_pcf(const WriterContext *context, const RecordSummary *summary, GError **error)
{
    Sink *sink = paraver_open_pcf(context, "CPU", error);
    if (sink == nullptr)
        return false;
    bool dimemas_events = ((const ParaverOptions *)context->options)->dimemas_events;
    if (dimemas_events)
        write_message_type(sink, summary);
    if (dimemas_events || paraver_has_extended_collectives(context->run))
        write_collective_types(sink, summary);
    if (dimemas_events)
        sink_puts(sink,
                  "\nEVENT_TYPE\n 1    " TYPE_PROGRAM " Application\nVALUES\n 0    Finished\n");
    write_user_function_type(sink, context->run);
    return sink_close(sink, error);
}
