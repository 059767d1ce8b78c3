/* STEM.truth.json: the totals that a correct trace parser must compute. */
#include "backends/reports/reports.h"

#include "backends/common/json_writer.h"
#include "backends/reports/truth_instrument.h"
#include "sim/machine/nodes.h"

static void write_totals(JsonWriter *json, const Run *run, const char *command)
{
    json_write_string(json, "format", "ncsim-truth");
    json_write_int(json, "version", 1);
    json_break_line(json, 1);
    json_write_int(json, "tasks", run->task_count);
    json_write_int(json, "repeat", run->settings.repeat);
    json_write_int(json, "seed", run->settings.seed);
    json_write_bool(json, "clean", !run->deadlock_report);
    json_break_line(json, 1);
    json_write_time(json, "end_ns", run->end);
    json_write_int(json, "messages", run->message_count);
    json_write_int(json, "bytes", run->total_bytes);
    json_write_int(json, "unmatched", run->unmatched_send_count);
    json_break_line(json, 1);
    json_begin_object(json, "collectives");
    for (CollectiveKind kind = 0; kind < COLLECTIVE_KIND_COUNT; kind++)
        json_write_int(json, collective_types[kind].name, run->collective_counts[kind]);
    json_end_object(json);
    json_break_line(json, 1);
    json_write_int(json, "collective_messages", run->collective_message_count);
    json_write_int(json, "collective_bytes", run->collective_bytes);
    json_break_line(json, 1);
    json_write_string(json, "command", command);
}

static void write_task(JsonWriter *json, const Run *run, guint32 task)
{
    const TaskTotals *totals = &run->task_totals[task];
    json_break_line(json, 2);
    json_begin_object(json, nullptr);
    json_write_int(json, "task", task);
    if (run->settings.nodes)
        json_write_int(json, "node", node_layout_locate_task(run->settings.nodes, task).node);
    json_write_time(json, "end_ns", totals->end);
    json_write_int(json, "messages_sent", totals->messages_sent);
    json_write_int(json, "bytes_sent", totals->bytes_sent);
    json_write_int(json, "messages_received", totals->messages_received);
    json_write_int(json, "bytes_received", totals->bytes_received);
    json_begin_object(json, "state_ns");
    /* Makes each key a constant in a link-time optimized build. Clang 21 needs the cast. */
#pragma GCC unroll((int)STATE_COUNT)
    for (TaskState state = 0; state < STATE_COUNT; state++)
        json_write_time(json, task_state_get_name(state), totals->in_state[state]);
    json_end_object(json);
    json_end_object(json);
}

static void write_tasks(JsonWriter *json, const Run *run)
{
    json_break_line(json, 1);
    json_begin_array(json, "per_task");
    for (guint32 task = 0; task < run->task_count && !json->sink->failed; task++)
        write_task(json, run, task);
    json_end_array(json);
}

static void write_injected_faults(JsonWriter *json, const GArray *faults)
{
    json_break_line(json, 1);
    json_begin_array(json, "damage");
    for (guint i = 0; faults && i < faults->len; i++) {
        const InjectedFault *fault = &g_array_index(faults, InjectedFault, i);
        json_break_line(json, 2);
        json_begin_object(json, nullptr);
        json_write_unescaped_string(json, "kind", fault->kind);
        json_write_string(json, "file", fault->file);
        json_write_int(json, "line", fault->line);
        if (fault->task >= 0)
            json_write_int(json, "task", fault->task);
        json_end_object(json);
    }
    json_end_array(json);
}

bool truth_write(const WriterContext *context, GError **error)
{
    Sink *sink = output_open_file(context->output, ".truth.json", FILE_MAIN, error);
    if (!sink)
        return false;
    JsonWriter json = json_writer_make(sink, JSON_SPACED);
    json_begin_object(&json, nullptr);
    write_totals(&json, context->run, context->command);
    write_tasks(&json, context->run);
    if (context->instrumentation.features)
        truth_write_instrumentation(&json, context);
    write_injected_faults(&json, context->injected_faults);
    json_end_object(&json);
    sink_puts(sink, "\n");
    return sink_close(sink, error);
}
