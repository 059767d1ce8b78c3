/* A platform and time-independent traces for SimGrid's replay, and the command that runs them.
 *
 * A rank executes one sequence of actions, so each progress context is a further rank on its task's
 * host. The two exchange signals: empty messages, which take no time on the loopback link. */
#include "backends/exports/exports.h"
#include "backends/exports/lowering.h"
#include "backends/exports/simgrid_platform.h"
#include "backends/io/format.h"
#include "sim/models/network.h"

/* The envelope size that SimGrid adds to every message. */
static constexpr int SIMGRID_HEADER_BYTES = 16;

/* The replay keeps every trace file open, and RLIMIT_NOFILE is usually 1,024. More tasks share one
 * file, which costs memory because SimGrid buffers the actions that it reads ahead. So do
 * runs with progress contexts, whose number is unknown until the traces are written. */
static constexpr int MAX_TRACE_FILES = 1000;
/* SimGrid casts a message's size to int, so a larger message is exported in fragments. */
static constexpr gint64 MAX_FRAGMENT_BYTES = G_MAXINT32;
static constexpr gint64 MAX_FRAGMENTS = 1 << 20;

typedef struct {
    const WriterContext *context;
    const char *directory;
    const FabricParameters *fabric;
    SimgridPlatform *platform;
    bool has_shared_trace_file;
    GArray *rank_tasks;           /* guint32, by rank */
    guint32 *first_context_ranks; /* by Group.id; 0 until the group's contexts have ranks */
} SimgridWriter;

/* Traces */

static char *start_line(Sink *sink, guint32 rank)
{
    return append_string(append_uint(sink_reserve(sink), rank), " ");
}

static void write_action(Sink *sink, guint32 rank, const char *action)
{
    sink_commit(sink, append_string(append_string(start_line(sink, rank), action), "\n"));
}

static char *append_uint_pair(char *out, guint64 first, guint64 second)
{
    return append_uint(append_string(append_uint(out, first), " "), second);
}

static gint64 count_fragments(gint64 bytes)
{
    return bytes <= MAX_FRAGMENT_BYTES ? 1 : (bytes - 1) / MAX_FRAGMENT_BYTES + 1;
}

static void write_fragment(Sink *sink, guint32 rank, const Primitive *message, gint64 bytes)
{
    char *out = start_line(sink, rank);
    if (!message->blocking)
        out = append_string(out, "i");
    out = append_bytes(out, message->kind == PRIMITIVE_SEND ? "send " : "recv ", strlen("send "));
    out = append_int(append_string(append_uint_pair(out, message->peer, message->tag), " "), bytes);
    sink_commit(sink, append_string(out, "\n"));
}

/* The fragments have equal sizes, so that none falls below the eager threshold. */
static void write_message(Sink *sink, guint32 rank, const Primitive *message)
{
    gint64 remaining_bytes = message->bytes;
    for (gint64 count = count_fragments(message->bytes); count > 1; count--) {
        write_fragment(sink, rank, message, remaining_bytes / count);
        remaining_bytes -= remaining_bytes / count;
    }
    write_fragment(sink, rank, message, remaining_bytes);
}

static void write_fragment_wait(Sink *sink, guint32 rank, const Primitive *message)
{
    char *out = append_string(start_line(sink, rank), "wait ");
    out = message->kind == PRIMITIVE_SEND ? append_uint_pair(out, rank, message->peer)
                                          : append_uint_pair(out, message->peer, rank);
    sink_commit(sink, append_string(append_uint(append_string(out, " "), message->tag), "\n"));
}

static void write_wait(Sink *sink, guint32 rank, const Primitive *wait)
{
    if (wait->awaits_all) {
        write_action(sink, rank, "waitall");
        return;
    }
    for (guint i = 0; i < wait->awaited_count; i++)
        for (gint64 count = count_fragments(wait->awaited[i].bytes); count > 0; count--)
            write_fragment_wait(sink, rank, &wait->awaited[i]);
}

/* The host speed is one flop per nanosecond. */
static void write_computation(Sink *sink, guint32 rank, Time duration)
{
    char *out = append_exact_ns(append_string(start_line(sink, rank), "compute "), duration);
    sink_commit(sink, append_string(out, "\n"));
}

static void write_signal(Sink *sink, guint32 rank, PrimitiveKind kind, bool blocking, guint32 peer)
{
    write_message(sink, rank, &(Primitive){.kind = kind, .blocking = blocking, .peer = peer});
}

static void add_context_ranks(const SimgridWriter *writer, Sink *sink, const Group *group)
{
    guint32 first_rank = writer->rank_tasks->len;
    writer->first_context_ranks[group->id] = first_rank;
    g_array_append_vals(writer->rank_tasks, group->members, group->size);
    for (guint32 rank = first_rank; rank < writer->rank_tasks->len; rank++)
        write_action(sink, rank, "init");
}

/* The rank of the task's progress context for `group`, or of the task itself if that is null. */
static guint32 get_rank(const SimgridWriter *writer, const Group *group, guint32 task)
{
    return group ? writer->first_context_ranks[group->id] + group_get_rank(group, task) : task;
}

static void write_primitive(const SimgridWriter *writer, Sink *sink, guint32 task,
                            Primitive *primitive)
{
    if (primitive->group && writer->first_context_ranks[primitive->group->id] == 0)
        add_context_ranks(writer, sink, primitive->group);
    guint32 rank = get_rank(writer, primitive->group, task);
    switch (primitive->kind) {
    case PRIMITIVE_SEND:
        simgrid_platform_require_route(writer->platform, task, primitive->peer);
        [[fallthrough]];
    case PRIMITIVE_RECEIVE:
        primitive->peer = get_rank(writer, primitive->group, primitive->peer);
        write_message(sink, rank, primitive);
        break;
    case PRIMITIVE_COMPUTE:
        write_computation(sink, rank, primitive->duration);
        break;
    case PRIMITIVE_WAIT:
        write_wait(sink, rank, primitive);
        break;
    case PRIMITIVE_START:
        write_signal(sink, task, PRIMITIVE_SEND, false, rank);
        write_signal(sink, task, PRIMITIVE_RECEIVE, false, rank);
        write_signal(sink, rank, PRIMITIVE_RECEIVE, true, task);
        break;
    case PRIMITIVE_FINISH:
        write_signal(sink, rank, PRIMITIVE_SEND, true, task);
        break;
    }
}

static void write_task(const SimgridWriter *writer, Sink *sink, Lowering *lowering, guint32 task)
{
    write_action(sink, task, "init");
    lowering_start_task(lowering, task);
    for (Primitive primitive; lowering_next(lowering, &primitive);)
        write_primitive(writer, sink, task, &primitive);
    write_action(sink, task, "finalize");
}

/* SimGrid aborts on a send to a rank that has exited. In a deadlocked run, which may have such a
 * send, each context therefore waits for a further call. */
static void finalize_contexts(const SimgridWriter *writer, Sink *sink)
{
    const Run *run = writer->context->run;
    for (guint32 rank = run->task_count; rank < writer->rank_tasks->len; rank++) {
        if (run->blocked_tasks->len > 0)
            write_signal(sink, rank, PRIMITIVE_RECEIVE, true,
                         g_array_index(writer->rank_tasks, guint32, rank));
        write_action(sink, rank, "finalize");
    }
}

static guint32 count_trace_files(const SimgridWriter *writer)
{
    return writer->has_shared_trace_file ? 1 : writer->context->run->task_count;
}

static char *format_trace_name(const SimgridWriter *writer, guint32 file_index)
{
    return writer->has_shared_trace_file ? g_strdup("tasks.txt")
                                         : g_strdup_printf("task%u.txt", file_index);
}

static bool write_traces(const SimgridWriter *writer, GError **error)
{
    const Run *run = writer->context->run;
    g_autoptr(Lowering) lowering = lowering_new(run);
    guint32 file_count = count_trace_files(writer);
    for (guint32 index = 0; index < file_count; index++) {
        g_autofree char *name = format_trace_name(writer, index);
        Sink *sink =
            output_open_directory_file(writer->context->output, writer->directory, name, error);
        if (!sink)
            return false;
        for (guint32 task = index; task < run->task_count && !sink->failed; task += file_count)
            write_task(writer, sink, lowering, task);
        finalize_contexts(writer, sink);
        if (!sink_close(sink, error))
            return false;
    }
    return true;
}

/* Platform, host list and script */

static void write_platform(const SimgridWriter *writer, Sink *sink)
{
    simgrid_platform_write(writer->platform, sink);
}

static void write_hosts(const SimgridWriter *writer, Sink *sink)
{
    for (guint rank = 0; rank < writer->rank_tasks->len; rank++)
        sink_printf(sink, "n%u\n", g_array_index(writer->rank_tasks, guint32, rank));
}

static void write_trace_list(const SimgridWriter *writer, Sink *sink)
{
    for (guint32 index = 0; index < count_trace_files(writer); index++) {
        g_autofree char *name = format_trace_name(writer, index);
        sink_printf(sink, "%s\n", name);
    }
}

static void write_script(const SimgridWriter *writer, Sink *sink)
{
    int eager_threshold = (int)MIN(writer->fabric->eager_threshold, G_MAXINT);
    sink_printf(
        sink,
        "#!/bin/sh\n"
        "# Replays the traces, and logs when each action ends. Arguments go to smpirun.\n"
        "cd \"$(dirname \"$0\")\" || exit\n"
        "exec smpirun -np %u -platform platform.xml -hostfile hosts -replay list \\\n"
        "    --cfg=network/model:CM02 --cfg=network/optim:Full \\\n"
        "    --cfg=network/crosstraffic:0 --cfg=network/TCP-gamma:0 \\\n"
        "    --cfg=surf/precision:1e-12 \\\n"
        "    --cfg=smpi/send-is-detached-thresh:%d --cfg=smpi/async-small-thresh:%d \\\n"
        "    --log=smpi_replay.thres:verbose --log=smpi_replay.fmt:%%.12r%%e%%m%%n \"$@\"\n",
        writer->rank_tasks->len, eager_threshold, eager_threshold);
}

static bool write_file(const SimgridWriter *writer, const char *name,
                       void (*write)(const SimgridWriter *writer, Sink *sink), GError **error)
{
    Sink *sink =
        output_open_directory_file(writer->context->output, writer->directory, name, error);
    if (!sink)
        return false;
    write(writer, sink);
    return sink_close(sink, error);
}

static void add_note(const WriterContext *context, bool applies, const char *text)
{
    if (applies)
        g_ptr_array_add(context->notes, g_strdup(text));
}

static void add_model_notes(const WriterContext *context, const FabricParameters *fabric)
{
    add_note(context, !fabric, "this run has no links, so SimGrid's platform is --network=star");
    if (fabric) {
        bool has_packets = fabric->transport == TRANSPORT_PACKET;
        add_note(context, has_packets,
                 "SimGrid cannot express packets, queues and flow control, so it replays flows on "
                 "the same links, and the times will differ");
        add_note(context,
                 !has_packets &&
                     (fabric->header != SIMGRID_HEADER_BYTES || fabric->sharing != SHARING_HOPS),
                 "SimGrid's times will differ from this run's unless "
                 "--network has header=16,sharing=hops");
        add_note(context, fabric->machine.routing > ROUTING_ECMP,
                 "SimGrid cannot express a route that changes during a run, so each pair of tasks "
                 "keeps its route of least latency, and the times will differ");
        add_note(context,
                 fabric->overhead > 0 || fabric->copy_bandwidth > 0 || fabric->handshake > 0,
                 "SimGrid cannot express overhead, copy-bandwidth and handshake as this run has "
                 "them, so they are omitted, and the times will differ");
    }
    add_note(context, context->run->max_message_bytes > MAX_FRAGMENT_BYTES,
             "SimGrid's sizes are below 2 GiB, so larger messages are exported in fragments");
}

bool simgrid_write(const WriterContext *context, GError **error)
{
    const Run *run = context->run;
    if (count_fragments(run->max_message_bytes) > MAX_FRAGMENTS) {
        g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN,
                    "cannot export a message of %" G_GINT64_FORMAT " bytes to SimGrid; the maximum "
                    "is %" G_GINT64_FORMAT,
                    run->max_message_bytes, MAX_FRAGMENTS * MAX_FRAGMENT_BYTES);
        return false;
    }
    g_autoptr(GArray) rank_tasks = g_array_new(false, false, sizeof(guint32));
    for (guint32 task = 0; task < run->task_count; task++)
        g_array_append_val(rank_tasks, task);
    g_autofree guint32 *first_context_ranks = g_new0(guint32, run->groups->len);
    SimgridWriter writer = {
        .context = context,
        .directory = output_create_directory(context->output, ".simgrid", error),
        .fabric = network_get_fabric_parameters(run->settings.network),
        .has_shared_trace_file =
            run->task_count > MAX_TRACE_FILES || has_asynchronous_collectives(run),
        .rank_tasks = rank_tasks,
        .first_context_ranks = first_context_ranks,
    };
    if (!writer.directory)
        return false;
    add_model_notes(context, writer.fabric);
    g_autoptr(Network) star = nullptr;
    if (!writer.fabric) {
        star = network_parse("star", run->task_count, error);
        if (!star)
            return false;
        writer.fabric = network_get_fabric_parameters(star);
    }

    g_autoptr(SimgridPlatform) platform =
        simgrid_platform_new(&writer.fabric->machine, &run->settings);
    writer.platform = platform;
    return write_traces(&writer, error) &&
           write_file(&writer, "platform.xml", write_platform, error) &&
           write_file(&writer, "hosts", write_hosts, error) &&
           write_file(&writer, "list", write_trace_list, error) &&
           write_file(&writer, "replay.sh", write_script, error);
}
