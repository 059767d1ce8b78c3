/* STEM.ranklog/: a log of MPI calls for each task. */
#include "backends/traces/traces.h"

#include "backends/common/instrument/step_iterator.h"
#include "backends/traces/ranklog/block_statistics.h"
#include "backends/traces/ranklog/writer.h"

/* Non-members' split lines are O(tasks * communicators), and parser.py does not need them. */
static constexpr int MAX_NON_MEMBER_LINES = 1000000;
/* parser.py opens all files at once, and RLIMIT_NOFILE is usually 1,024. */
static constexpr int PARSER_MAX_TASKS = 1018;
static constexpr int PARSER_EXTRA_DESCRIPTORS = 64;

typedef struct {
    guint32 source;
    bool has_derived_datatype;
    gint64 bytes;
    guint64 request_index; /* among all non-blocking calls of the task */
} PendingReceive;

/* Messages */

[[gnu::always_inline]] static inline void write_message(const RanklogWriter *writer,
                                                        const char *keyword, guint32 peer,
                                                        gint64 bytes, bool has_derived_datatype)
{
    char *out = append_string(append_uint(ranklog_start_line(writer, keyword), peer), " ");
    out = append_count_and_size(out, bytes, 1, has_derived_datatype);
    out = has_derived_datatype ? append_string(out, DERIVED_TYPE_CODE) : append_string(out, "6");
    sink_commit(writer->sink, append_string(out, " on comm MPI_COMM_WORLD\n"));
}

/* MINI logs an asynchronous receive only when its request completes. */
static void complete_requests(RanklogWriter *writer, guint64 request_count)
{
    GArray *receives = writer->pending_receives;
    writer->completed_request_count += request_count;
    for (; writer->next_receive < receives->len; writer->next_receive++) {
        const PendingReceive *receive =
            &g_array_index(receives, PendingReceive, writer->next_receive);
        if (receive->request_index >= writer->completed_request_count)
            return;
        write_message(writer, " Irecv ", receive->source, receive->bytes,
                      receive->has_derived_datatype);
    }
    g_array_set_size(receives, 0);
    writer->next_receive = 0;
}

/* `call` is a point-to-point call, not a variant of one. */
[[gnu::always_inline]] static inline void
write_point_to_point(RanklogWriter *writer, const Op *op, MpiCall call, bool has_derived_datatype)
{
    gint64 bytes = op->descriptor->bytes;
    switch (call) {
    case MPI_CALL_SEND:
        if (op->receive_completed != TIME_NEVER)
            write_message(writer, " send ", op->peer, bytes, has_derived_datatype);
        break;
    case MPI_CALL_ISEND:
        writer->posted_request_count++;
        if (op->receive_completed != TIME_NEVER)
            write_message(writer, " Isend ", op->peer, bytes, has_derived_datatype);
        break;
    case MPI_CALL_RECV:
        write_message(writer, " recv ", op->peer, bytes, has_derived_datatype);
        break;
    case MPI_CALL_IRECV:
        PendingReceive receive = {op->peer, has_derived_datatype, bytes,
                                  writer->posted_request_count++};
        g_array_append_val(writer->pending_receives, receive);
        break;
    case MPI_CALL_WAITALL:
        complete_requests(writer, writer->posted_request_count - writer->completed_request_count);
        sink_commit(writer->sink, ranklog_start_line(writer, " waitall\n"));
        break;
    default:
        g_assert_not_reached();
    }
}

/* Without FEATURE_CALL_VARIANTS */

static void write_collective_calls(const RanklogWriter *writer, const Op *op)
{
    CollectiveCall calls[COLLECTIVE_PHASES_MAX];
    guint count = collective_call_mapper_get_calls(writer->model->mapper, op, calls);
    /* Only the last call can be deadlocked. */
    guint completed_count = op->deadlocked ? count - 1 : count;
    for (guint i = 0; i < completed_count; i++)
        ranklog_write_collective(writer, op, &calls[i].arguments, false);
}

/* Returns false at a deadlocked call. */
static bool write_operations(RanklogWriter *writer)
{
    TaskCursor cursor = task_cursor_start(writer->model->run, writer->task, CURSOR_MARKERS);
    for (Op op; task_cursor_next(&cursor, &op) && !writer->sink->failed;) {
        const OpDescriptor *descriptor = op.descriptor;
        OpKind kind = descriptor->kind;
        if (op_kind_is_collective(kind))
            write_collective_calls(writer, &op);
        else if (descriptor->state != STATE_RUNNING && !op.deadlocked)
            write_point_to_point(writer, &op, mpi_get_call(descriptor), false);
        else if (kind == OP_NEWSTMT)
            ranklog_start_statement(writer);
        else if (kind == OP_ENTER_LOOP || kind == OP_LEAVE_LOOP)
            ranklog_write_marker(writer, descriptor->site, kind == OP_ENTER_LOOP);
        if (op.deadlocked)
            return false;
    }
    return true;
}

/* With FEATURE_CALL_VARIANTS */

static void write_call(RanklogWriter *writer, const Step *step, const Op *op)
{
    bool is_derived = step->has_derived_datatype;
    gint64 bytes = op->descriptor->bytes;
    switch (step->function) {
    case MPI_FUNCTION_SSEND:
        write_message(writer, " Ssend ", op->peer, bytes, is_derived);
        break;
    case MPI_FUNCTION_BSEND:
        write_message(writer, " Bsend ", op->peer, bytes, is_derived);
        break;
    case MPI_FUNCTION_RSEND:
        write_message(writer, " Rsend ", op->peer, bytes, is_derived);
        break;
    case MPI_FUNCTION_SENDRECV:
        /* parser.py drops MINI's "Sendrecv(s)", as it does every line that contains "recv". */
        write_message(writer, " send ", op->peer, bytes, is_derived);
        write_message(writer, " Sendrecv(r) ", step->receive.peer, step->receive.descriptor->bytes,
                      is_derived);
        break;
    case MPI_FUNCTION_WAIT:
        complete_requests(writer, step->completed_request_count);
        sink_commit(writer->sink, ranklog_start_line(writer, " wait\n"));
        break;
    case MPI_FUNCTION_TEST:
        complete_requests(writer, step->completed_request_count);
        char *out = append_string(sink_reserve(writer->sink), "Tested ");
        *out = step->completed_request_count > 0 ? '1' : '0';
        sink_commit(writer->sink, append_string(out + 1, ".\n"));
        break;
    default:
        if (mpi_call_is_collective(step->call)) {
            writer->posted_request_count += op->descriptor->async;
            ranklog_write_collective(writer, op, &step->collective, is_derived);
        } else {
            write_point_to_point(writer, op, step->call, is_derived);
        }
    }
}

/* A StepIterator omits the statements in which the task does nothing, but each needs a phase. */
static void start_consecutive_statements(RanklogWriter *writer, TaskCursor lookahead)
{
    for (Op op; task_cursor_next(&lookahead, &op) && op.descriptor->kind == OP_NEWSTMT;)
        ranklog_start_statement(writer);
}

/* Returns false at a deadlocked call. */
static bool write_steps(RanklogWriter *writer)
{
    StepIterator iterator = step_iterator_start(writer->model, writer->task);
    const Step *step = &iterator.step;
    start_consecutive_statements(writer, iterator.spans.cursor);
    while (step_iterator_next(&iterator) && !writer->sink->failed) {
        if (step->deadlocked)
            return false;
        if (!step->site || step->kind == STEP_LOCAL)
            continue;
        if (step->kind == STEP_CALL) {
            write_call(writer, step, &iterator.spans.op);
        } else if (step->site->parent) {
            ranklog_write_marker(writer, step->site, step->kind == STEP_ENTER);
        } else if (step->kind == STEP_LEAVE && iterator.spans.op.descriptor->kind == OP_NEWSTMT) {
            ranklog_start_statement(writer);
            start_consecutive_statements(writer, iterator.spans.cursor);
        }
    }
    return true;
}

/* Files */

static void write_task(RanklogWriter *writer)
{
    char digits[2 * sizeof(ShortString)] = "";
    short_string_set(&writer->rank, digits, append_uint(digits, writer->task));
    writer->statement = 0;
    writer->repetition = 1;
    writer->completed_request_count = writer->posted_request_count;
    writer->next_receive = 0;
    g_array_set_size(writer->pending_receives, 0);

    bool has_main = instrument_has(writer->model, FEATURE_STARTUP);
    sink_commit(writer->sink, ranklog_start_line(writer, " init 1\n"));
    if (has_main)
        sink_puts(writer->sink, "Phase main start.\n");
    ranklog_write_splits(writer);
    bool has_finished = instrument_has(writer->model, FEATURE_CALL_VARIANTS)
                            ? write_steps(writer)
                            : write_operations(writer);
    if (!has_finished)
        return; /* as in a killed job, the file ends inside the open phase */
    ranklog_end_statement(writer);
    ranklog_write_frees(writer);
    if (has_main)
        sink_puts(writer->sink, "Phase main end.\n");
    sink_commit(writer->sink, ranklog_start_line(writer, " finalize\n"));
}

static bool write_files(RanklogWriter *writer, Output *output, GError **error)
{
    const char *directory = output_create_directory(output, ".ranklog", error);
    if (!directory)
        return false;
    for (writer->task = 0; writer->task < writer->model->run->task_count; writer->task++) {
        g_autofree char *name = g_strdup_printf("ti_trace%u.txt", writer->task);
        writer->sink = output_open_directory_file(output, directory, name, error);
        if (!writer->sink)
            return false;
        write_task(writer);
        if (!sink_close(writer->sink, error))
            return false;
    }
    return true;
}

bool ranklog_write(const WriterContext *context, GError **error)
{
    const Run *run = context->run;
    g_autoptr(InstrumentModel) model = instrument_model_new(run, &context->instrumentation);
    Communicators *communicators = model->communicators;
    g_autoptr(GArray) pending_receives = g_array_new(false, false, sizeof(PendingReceive));
    g_autoptr(RegionPhases) region_phases =
        region_phases_new(run, instrument_has(model, FEATURE_CALLERS));
    g_autoptr(GHashTable) block_statistics_cache = block_statistics_cache_new();
    g_autofree gint64 *region_phase_numbers = g_new0(gint64, run->sites->len);
    RanklogWriter writer = {.model = model,
                            .region_phases = region_phases,
                            .block_statistics_cache = block_statistics_cache,
                            .pending_receives = pending_receives,
                            .region_phase_numbers = region_phase_numbers};
    for (const Stmt *stmt = run->program->statements; stmt; stmt = stmt->next)
        writer.statement_count++;
    communicators_index_memberships(communicators, run->task_count);
    gsize split_count = (gsize)run->task_count * (communicators->count - 1);
    writer.logs_non_members =
        split_count - communicators->membership_offsets[run->task_count] <= MAX_NON_MEMBER_LINES;
    if (run->task_count > PARSER_MAX_TASKS)
        g_ptr_array_add(context->notes,
                        g_strdup_printf("parser.py opens every rank log at once: run it under "
                                        "ulimit -n %u",
                                        run->task_count + PARSER_EXTRA_DESCRIPTORS));

    return write_files(&writer, context->output, error);
}
