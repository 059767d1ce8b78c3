/* STEM.analysis.json: the critical path, wait states, link statistics and communication matrix. */
#include "backends/reports/reports.h"

#include "backends/common/analysis_json.h"
#include "sim/analysis/communication_matrix.h"
#include "sim/analysis/line_totals.h"
#include "sim/analysis/link_stats.h"
#include "sim/analysis/path_totals.h"
#include "sim/machine/nodes.h"
#include "sim/machine/noise.h"
#include "sim/models/network.h"

#include <math.h>

/* The critical path can be as long as the trace. Its totals include the omitted steps. */
static constexpr int MAX_LISTED_STEPS = 10000;

static void write_link_name(JsonWriter *json, const char *key, const Run *run, guint32 link)
{
    g_autofree char *name = network_format_link_name(run->settings.network, link);
    json_write_string(json, key, name);
}

/* Begins an array member of the root object, on a new line. */
static void begin_table(JsonWriter *json, const char *key)
{
    json_break_line(json, 1);
    json_begin_array(json, key);
}

/* Begins an object in an array, on a new line. */
static inline void begin_row(JsonWriter *json)
{
    json_break_line(json, 2);
    json_begin_object(json, nullptr);
}

static void write_summary(JsonWriter *json, const Run *run, const char *command)
{
    const CriticalPathAnalysis *analysis = run->analysis;
    json_write_string(json, "format", "ncsim-analysis");
    json_write_int(json, "version", 1);
    json_break_line(json, 1);
    json_write_int(json, "tasks", run->task_count);
    json_write_time(json, "end_ns", run->end);
    json_write_int(json, "messages", run->message_count);
    json_write_int(json, "bytes", run->total_bytes);
    json_write_int(json, "collective_messages", run->collective_message_count);
    json_write_int(json, "collective_bytes", run->collective_bytes);
    json_break_line(json, 1);
    json_write_string(json, "command", command);
    json_break_line(json, 1);
    json_write_waits(json, "waiting_ns", analysis->total.waiting);
    json_break_line(json, 1);
    json_begin_object(json, "efficiency");
    json_write_real(json, "load_balance", "%.9g", analysis->load_balance);
    json_write_real(json, "communication", "%.9g", analysis->communication_efficiency);
    json_write_real(json, "parallel", "%.9g", analysis->parallel_efficiency);
    json_end_object(json);
}

static void write_sensitivity(JsonWriter *json, const Run *run)
{
    json_break_line(json, 1);
    json_begin_object(json, "sensitivity");
    json_write_bool(json, "estimate", true);
    json_write_time(json, "latency_doubled_ns", run->analysis->sensitivity.latency_doubled);
    json_write_time(json, "bandwidth_halved_ns", run->analysis->sensitivity.bandwidth_halved);
    json_end_object(json);
}

static void write_straggler(JsonWriter *json, const Straggler *straggler)
{
    json_break_line(json, 1);
    json_begin_object(json, "straggler");
    json_write_int(json, "task", straggler->task);
    json_write_real(json, "slowdown", "%.9g", straggler->slowdown);
    json_write_time(json, "critical_path_ns", straggler->delay);
    json_end_object(json);
}

static void write_path_totals(JsonWriter *json, const Run *run)
{
    const CriticalPathAnalysis *analysis = run->analysis;
    json_write_costs(json, "ns", analysis->total.path);
    json_break_line(json, 1);
    json_write_delays(json, "link_ns", analysis->link_delays);
    begin_table(json, "links");
    for (guint32 i = 0; i < analysis->link_count; i++) {
        begin_row(json);
        write_link_name(json, "name", run, analysis->links[i].link);
        json_write_delays(json, "ns", analysis->links[i].delays);
        if (analysis->links[i].bypassed_link != NO_LINK)
            write_link_name(json, "detour_around", run, analysis->links[i].bypassed_link);
        json_end_object(json);
    }
    json_end_array(json);
    begin_table(json, "tasks");
    for (guint32 i = 0; i < analysis->task_count; i++) {
        begin_row(json);
        json_write_int(json, "task", analysis->tasks[i].task);
        json_write_costs(json, "ns", analysis->tasks[i].costs);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_step_delays(JsonWriter *json, const Run *run, const PathStep *step)
{
    StepDelayIterator iterator = step_delay_iterator_make(run->analysis, step);
    LinkDelay delay;
    if (!step_delay_iterator_next(&iterator, &delay))
        return;
    json_begin_array(json, "delays");
    do {
        json_begin_object(json, nullptr);
        write_link_name(json, "link", run, delay.link);
        json_write_string(json, "cause", delay_cause_get_name(delay.cause));
        json_write_time(json, "ns", delay.duration);
        json_end_object(json);
    } while (step_delay_iterator_next(&iterator, &delay));
    json_end_array(json);
}

static void write_critical_path(JsonWriter *json, const Run *run)
{
    const CriticalPathAnalysis *analysis = run->analysis;
    gsize listed_count = (gsize)MIN(analysis->step_count, MAX_LISTED_STEPS);
    g_autofree const PathStep **steps = g_new(const PathStep *, listed_count);
    const PathStep *step = analysis->last_step;
    for (gsize i = listed_count; i-- > 0; step = step->previous)
        steps[i] = step;

    json_break_line(json, 1);
    json_begin_object(json, "critical_path");
    write_path_totals(json, run);
    json_break_line(json, 1);
    json_write_int(json, "steps_omitted", analysis->step_count - (gint64)listed_count);
    json_begin_array(json, "steps");
    for (gsize i = 0; i < listed_count; i++) {
        step = steps[i];
        begin_row(json);
        json_write_int(json, "from", step->from);
        json_write_int(json, "task", step->task);
        json_write_int(json, "line", step->site->line);
        json_write_time(json, "begin_ns", step->previous != nullptr ? step->previous->end : 0);
        json_write_time(json, "end_ns", step->end);
        json_write_costs(json, "ns", step->costs);
        write_step_delays(json, run, step);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_lines(JsonWriter *json, const Run *run)
{
    g_autoptr(GArray) lines = line_totals_new(run);
    begin_table(json, "lines");
    for (guint i = 0; i < lines->len; i++) {
        const LineTotals *line = &g_array_index(lines, LineTotals, i);
        begin_row(json);
        json_write_int(json, "line", line->line);
        json_write_int(json, "operations", line->totals.count);
        json_write_int(json, "messages", line->totals.messages);
        json_write_int(json, "bytes", line->totals.bytes);
        json_write_time(json, "time_ns", line->totals.time);
        json_write_waits(json, "waiting_ns", line->breakdown.waiting);
        json_write_costs(json, "critical_path_ns", line->breakdown.path);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_algorithms(JsonWriter *json, const Run *run)
{
    g_autoptr(GArray) uses = line_algorithms_new(run);
    begin_table(json, "algorithms");
    for (guint i = 0; i < uses->len; i++) {
        const AlgorithmUse *use = &g_array_index(uses, AlgorithmUse, i);
        begin_row(json);
        json_write_int(json, "line", use->site->line);
        json_write_string(json, "collective", use->routine);
        json_write_string(json, "algorithm", use->algorithm);
        json_write_bool(json, "auto", use->is_auto);
        json_write_int(json, "min_bytes", use->min_bytes);
        json_write_int(json, "max_bytes", use->max_bytes);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_tasks(JsonWriter *json, const Run *run)
{
    begin_table(json, "per_task");
    for (guint32 task = 0; task < run->task_count; task++) {
        const TaskBreakdown *breakdown = &run->task_breakdowns[task];
        begin_row(json);
        json_write_int(json, "task", task);
        if (run->settings.nodes != nullptr)
            json_write_int(json, "node", node_layout_locate_task(run->settings.nodes, task).node);
        json_write_time(json, "end_ns", run->task_totals[task].end);
        json_write_time(json, "computing_ns", breakdown->computing);
        json_write_time(json, "overhead_ns", breakdown->overhead);
        json_write_time(json, "transfer_ns", breakdown->transfer);
        json_write_time(json, "waiting_ns", breakdown->waiting);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_matrix(JsonWriter *json, const Run *run)
{
    g_autoptr(MatrixRowIterator) rows = matrix_row_iterator_new(run, TRAFFIC_POINT_TO_POINT, 1);
    begin_table(json, "matrix");
    for (const GArray *row;
         !json->sink->failed && (row = matrix_row_iterator_next(rows)) != nullptr;) {
        for (guint i = 0; i < row->len; i++) {
            const MatrixCell *cell = &g_array_index(row, MatrixCell, i);
            begin_row(json);
            json_write_int(json, "from", cell->from);
            json_write_int(json, "to", cell->to);
            json_write_int(json, "messages", cell->message_count);
            json_write_int(json, "bytes", cell->bytes);
            json_end_object(json);
        }
    }
    json_end_array(json);
}

static void write_links(JsonWriter *json, const Run *run)
{
    json_break_line(json, 1);
    json_write_time(json, "links_end_ns", link_stats_get_end(run));
    begin_table(json, "links");
    for (guint32 link = 0; run->link_stats != nullptr && link < run->link_stats->link_count;
         link++) {
        const LinkTotals *totals = &run->link_stats->totals[link];
        if (totals->peak_flows == 0)
            continue;
        begin_row(json);
        write_link_name(json, "name", run, link);
        json_write_real(json, "bytes", "%.0f", totals->bytes);
        json_write_time(json, "busy_ns", totals->busy);
        json_write_time(json, "shared_ns", totals->shared);
        json_write_int(json, "peak_flows", totals->peak_flows);
        const LinkProperties *properties = machine_get_link(run->machine, link);
        json_write_real(json, "bandwidth", "%.15g", properties->bandwidth);
        json_write_time(json, "latency_ns", properties->latency);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_port_totals(JsonWriter *json, const PortTotals *totals)
{
    json_write_int(json, "hops", totals->hop_count);
    json_write_int(json, "drops", totals->drop_count);
    json_write_int(json, "marks", totals->mark_count);
    json_write_int(json, "pauses", totals->pause_count);
    json_write_int(json, "peak_queue_bytes", totals->peak_queue_bytes);
}

/* Writes an array for each member of PortSample. */
static void write_port_samples(JsonWriter *json, const PortHistory *history)
{
    enum {
        TIME,
        PEAK,
        MEAN,
        PAUSED,
        MARKS,
        DROPS,
        COLUMN_COUNT
    };
    static const char *const keys[COLUMN_COUNT] = {
        "time_ns", "peak_queue_bytes", "mean_queue_bytes", "paused_ns", "marks", "drops",
    };
    json_begin_object(json, "over_time");
    for (int column = 0; column < COLUMN_COUNT; column++) {
        json_begin_array(json, keys[column]);
        for (guint32 i = 0; i < history->sample_count; i++) {
            const PortSample *sample = &history->samples[i];
            gint64 values[COLUMN_COUNT] = {
                sample->time,   sample->peak_queue_bytes, llround(sample->mean_queue_bytes),
                sample->paused, sample->mark_count,       sample->drop_count};
            if (column == TIME || column == PAUSED)
                json_write_time(json, nullptr, values[column]);
            else
                json_write_int(json, nullptr, values[column]);
        }
        json_end_array(json);
    }
    json_end_object(json);
}

static void write_ports(JsonWriter *json, const Run *run, const PortStats *stats)
{
    json_break_line(json, 1);
    json_begin_object(json, "packets");
    write_port_totals(json, &stats->totals);
    json_end_object(json);
    begin_table(json, "ports");
    for (guint32 port = 0; port < stats->port_count; port++) {
        const PortHistory *history = &stats->ports[port];
        if (history->sample_count == 0)
            continue;
        begin_row(json);
        write_link_name(json, "name", run, port);
        write_port_totals(json, &history->totals);
        json_write_time(json, "paused_ns", history->totals.paused);
        write_port_samples(json, history);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_deadlock(JsonWriter *json, const Run *run)
{
    begin_table(json, "stuck");
    for (guint i = 0; i < run->blocked_tasks->len; i++) {
        const BlockedTask *blocked = &g_array_index(run->blocked_tasks, BlockedTask, i);
        begin_row(json);
        json_write_int(json, "task", blocked->task);
        json_write_int(json, "line", blocked->site->line);
        json_write_time(json, "since_ns", blocked->since);
        json_write_int(json, "waits_for", blocked->waits_for);
        json_write_string(json, "reason", blocked->reason);
        json_end_object(json);
    }
    json_end_array(json);
    begin_table(json, "cycle");
    for (guint i = 0; i < run->deadlock_cycle->len; i++) {
        guint32 index = g_array_index(run->deadlock_cycle, guint32, i);
        json_write_int(json, nullptr, g_array_index(run->blocked_tasks, BlockedTask, index).task);
    }
    json_end_array(json);
}

bool analysis_write(const WriterContext *context, GError **error)
{
    Sink *sink = output_open_file(context->output, ".analysis.json", FILE_MAIN, error);
    if (sink == nullptr)
        return false;
    JsonWriter json = json_writer_make(sink, JSON_SPACED);
    json_begin_object(&json, nullptr);
    write_summary(&json, context->run, context->command);
    if (context->run->blocked_tasks->len == 0)
        write_sensitivity(&json, context->run);
    if (context->run->analysis->straggler.task != NO_SLOW_TASK)
        write_straggler(&json, &context->run->analysis->straggler);
    write_lines(&json, context->run);
    write_algorithms(&json, context->run);
    write_critical_path(&json, context->run);
    write_deadlock(&json, context->run);
    write_tasks(&json, context->run);
    write_links(&json, context->run);
    if (run_get_port_stats(context->run) != nullptr)
        write_ports(&json, context->run, run_get_port_stats(context->run));
    write_matrix(&json, context->run);
    json_end_object(&json);
    sink_puts(sink, "\n");
    return sink_close(sink, error);
}
