/* GOAL, the schedule language of LogGOPSim: operations, and what each depends on.
 *
 * Asynchronous collectives run on `cpu 1`. LogGOPSim starts an operation as soon as its own CPU is
 * free, even if that is before its dependency on another CPU began. Only an interface's clock is
 * common to both, so each dependency across CPUs joins two signals: sends to the task itself, on
 * an interface that nothing else uses. */
#include "backends/exports/exports.h"
#include "backends/exports/lowering.h"
#include "backends/io/format.h"
#include "sim/models/network.h"

/* The operations of a task, or of one of its progress contexts, in program order. */
typedef struct {
    bool is_background;
    bool is_awaited;              /* it is in GoalWriter.awaited_contexts */
    guint64 last_label;           /* the number of its latest operation */
    const char *pending_relation; /* of the next operation to `last_label`, or null */
    GArray *awaited;              /* guint64: further labels that the next operation requires */
} Sequence;

typedef struct {
    Sink *sink;
    Lowering *lowering;
    guint32 task;
    Sequence *foreground;
    GHashTable *contexts;        /* the task's, from Group to Sequence */
    GPtrArray *awaited_contexts; /* Sequence: those that the task's next operation waits for */
    bool has_rounded_time;
} GoalWriter;

static constexpr char REQUIRES[] = " requires l";
static constexpr char IREQUIRES[] = " irequires l";

static Sequence *sequence_new(bool is_background)
{
    Sequence *sequence = g_new(Sequence, 1);
    *sequence = (Sequence){is_background, .awaited = g_array_new(false, false, sizeof(guint64))};
    return sequence;
}

static void sequence_free(gpointer data)
{
    Sequence *sequence = data;
    g_array_unref(sequence->awaited);
    g_free(sequence);
}

static Sequence *get_sequence(GoalWriter *writer, const Group *group)
{
    if (!group)
        return writer->foreground;
    Sequence *sequence = g_hash_table_lookup(writer->contexts, group);
    if (!sequence) {
        sequence = sequence_new(true);
        g_hash_table_insert(writer->contexts, (gpointer)group, sequence);
    }
    return sequence;
}

static void write_dependency(GoalWriter *writer, guint64 label, const char *relation,
                             guint64 predecessor)
{
    char *out = append_uint(append_string(sink_reserve(writer->sink), "l"), label);
    out = append_uint(append_string(out, relation), predecessor);
    sink_commit(writer->sink, append_string(out, "\n"));
}

static char *append_message(char *out, const Primitive *message)
{
    bool is_send = message->kind == PRIMITIVE_SEND;
    out = is_send ? append_string(out, ": send ") : append_string(out, ": recv ");
    /* LogGOPSim charges for size - 1 bytes, in unsigned arithmetic. */
    out = append_int(out, MAX(message->bytes, 1));
    out = is_send ? append_string(out, "b to ") : append_string(out, "b from ");
    return append_uint(append_string(append_uint(out, message->peer), " tag "), message->tag);
}

static void write_definition(GoalWriter *writer, const Sequence *sequence,
                             const Primitive *primitive, bool is_signal)
{
    char *out = append_uint(append_string(sink_reserve(writer->sink), "l"), primitive->number);
    if (primitive->kind == PRIMITIVE_COMPUTE) {
        out = append_whole_ns(append_string(out, ": calc "), primitive->duration);
        writer->has_rounded_time |= primitive->duration % TIME_NS != 0;
    } else {
        out = append_message(out, primitive);
    }
    if (sequence->is_background)
        out = append_string(out, " cpu 1");
    if (is_signal)
        out = append_string(out, " nic 1");
    sink_commit(writer->sink, append_string(out, "\n"));
}

static void write_operation(GoalWriter *writer, Sequence *sequence, const Primitive *primitive,
                            bool is_signal)
{
    write_definition(writer, sequence, primitive, is_signal);
    if (sequence->pending_relation)
        write_dependency(writer, primitive->number, sequence->pending_relation,
                         sequence->last_label);
    for (guint i = 0; i < sequence->awaited->len; i++)
        write_dependency(writer, primitive->number, REQUIRES,
                         g_array_index(sequence->awaited, guint64, i));
    if (sequence->awaited->len > 0)
        g_array_set_size(sequence->awaited, 0);
    sequence->last_label = primitive->number;
    sequence->pending_relation = primitive->blocking ? REQUIRES : IREQUIRES;
}

/* Nothing depends on the signal's receive, but LogGOPSim prints no times if one is missing. */
static void write_signal(GoalWriter *writer, Sequence *sequence)
{
    Primitive signal = {.kind = PRIMITIVE_SEND,
                        .number = lowering_allocate_number(writer->lowering),
                        .peer = writer->task,
                        .tag = lowering_get_signal_tag(writer->lowering)};
    write_operation(writer, sequence, &signal, true);
    signal.kind = PRIMITIVE_RECEIVE;
    signal.number = lowering_allocate_number(writer->lowering);
    write_definition(writer, sequence, &signal, true);
    write_dependency(writer, signal.number, IREQUIRES, sequence->last_label);
}

/* The later operations of `follower` wait for the earlier ones of all `leaders`. */
static void write_synchronization(GoalWriter *writer, Sequence *follower, gpointer *leaders,
                                  guint leader_count)
{
    write_signal(writer, follower);
    for (guint i = 0; i < leader_count; i++) {
        Sequence *leader = leaders[i];
        write_signal(writer, leader);
        write_dependency(writer, follower->last_label, IREQUIRES, leader->last_label);
    }
}

/* A wait becomes dependencies, not an operation: an extra event would change LogGOPSim's
 * dispatch order. */
static void record_wait(GoalWriter *writer, Sequence *sequence, const Primitive *wait)
{
    for (guint i = 0; i < wait->awaited_count; i++) {
        const Primitive *request = &wait->awaited[i];
        if (request->kind == PRIMITIVE_START) {
            Sequence *context = get_sequence(writer, request->group);
            if (!context->is_awaited)
                g_ptr_array_add(writer->awaited_contexts, context);
            context->is_awaited = true;
            continue;
        }
        g_array_append_vals(sequence->awaited, &request->number, 1);
        if (request->number == sequence->last_label)
            sequence->pending_relation = nullptr;
    }
}

static void join_awaited_contexts(GoalWriter *writer)
{
    GPtrArray *contexts = writer->awaited_contexts;
    write_synchronization(writer, writer->foreground, contexts->pdata, contexts->len);
    for (guint i = 0; i < contexts->len; i++)
        ((Sequence *)g_ptr_array_index(contexts, i))->is_awaited = false;
    g_ptr_array_set_size(contexts, 0);
}

static void write_primitive(GoalWriter *writer, const Primitive *primitive)
{
    Sequence *sequence = get_sequence(writer, primitive->group);
    if (primitive->kind != PRIMITIVE_WAIT && writer->awaited_contexts->len > 0)
        join_awaited_contexts(writer);
    if (primitive->kind == PRIMITIVE_WAIT)
        record_wait(writer, sequence, primitive);
    else if (primitive->kind == PRIMITIVE_START)
        write_synchronization(writer, sequence, (gpointer[]){writer->foreground}, 1);
    else if (primitive->kind != PRIMITIVE_FINISH)
        write_operation(writer, sequence, primitive, false);
}

static void write_task(GoalWriter *writer, guint32 task)
{
    char *out = append_uint(append_string(sink_reserve(writer->sink), "\nrank "), task);
    sink_commit(writer->sink, append_string(out, " {\n"));
    writer->task = task;
    writer->foreground = sequence_new(false);
    lowering_start_task(writer->lowering, task);
    for (Primitive primitive; lowering_next(writer->lowering, &primitive);)
        write_primitive(writer, &primitive);
    /* LogGOPSim cannot run a schedule without any operation. */
    sink_puts(writer->sink, writer->foreground->last_label == 0 ? "l1: calc 0\n}\n" : "}\n");
    g_ptr_array_set_size(writer->awaited_contexts, 0);
    g_hash_table_remove_all(writer->contexts);
    g_clear_pointer(&writer->foreground, sequence_free);
}

static bool has_fractional_parameter(const LoggopsParameters *loggops)
{
    return loggops->latency % TIME_NS || loggops->overhead % TIME_NS || loggops->gap % TIME_NS ||
           loggops->gap_per_byte % TIME_NS || loggops->overhead_per_byte % TIME_NS ||
           loggops->gap_per_byte_fraction || loggops->overhead_per_byte_fraction;
}

bool goal_write(const WriterContext *context, GError **error)
{
    const Run *run = context->run;
    Sink *sink = output_open_file(context->output, ".goal", FILE_MAIN, error);
    if (!sink)
        return false;
    g_autoptr(Lowering) lowering = lowering_new(run);
    g_autoptr(GHashTable) contexts =
        g_hash_table_new_full(nullptr, nullptr, nullptr, sequence_free);
    g_autoptr(GPtrArray) awaited_contexts = g_ptr_array_new();
    GoalWriter writer = {sink, lowering, .contexts = contexts,
                         .awaited_contexts = awaited_contexts};
    sink_printf(sink, "num_ranks %u\n", run->task_count);
    for (guint32 task = 0; task < run->task_count && !sink->failed; task++)
        write_task(&writer, task);

    const LoggopsParameters *loggops = network_get_loggops_parameters(run->settings.network);
    if (loggops && (writer.has_rounded_time || has_fractional_parameter(loggops)))
        g_ptr_array_add(context->notes,
                        g_strdup("LogGOPSim counts whole nanoseconds and this run has "
                                 "fractions, so its times will differ"));
    if (network_get_machine(run->settings.network))
        g_ptr_array_add(context->notes,
                        g_strdup("GOAL cannot express this run's links, nodes and routes, so "
                                 "LogGOPSim's times will differ; --network=loggops has its model"));
    if (has_asynchronous_collectives(run))
        g_ptr_array_add(
            context->notes,
            g_strdup("LogGOPSim needs extra messages to start and await an "
                     "asynchronous collective, so its times will differ by their cost"));
    return sink_close(sink, error);
}
