/* The `stats` back end: human-readable totals and analysis, on standard output. */
#include "backends/reports/reports.h"

#include "backends/io/escape.h"
#include "backends/reports/stats_network.h"
#include "base/units.h"
#include "sim/analysis/line_totals.h"
#include "sim/analysis/node_summary.h"
#include "sim/machine/noise.h"
#include "sim/models/network.h"

#include <math.h>

static constexpr int MAX_LISTED_TASKS = 32;
static constexpr int TRUNCATED_TASK_COUNT = 8;
static constexpr int MAX_LISTED_LINES = 8;
static constexpr int MAX_LISTED_ALGORITHMS = 24;
static constexpr int MAX_PATH_ROWS = 5; /* by task, and by link */
static constexpr int MAX_EXCERPT_LENGTH = 72;

static void write_collective_totals(Sink *sink, const Run *run)
{
    const char *prefix = "Collectives  ";
    for (CollectiveKind kind = 0; kind < COLLECTIVE_KIND_COUNT; kind++) {
        if (run->collective_counts[kind] == 0)
            continue;
        sink_printf(sink, "%s%s %s", prefix, units_format_count(run->collective_counts[kind]).text,
                    collective_types[kind].name);
        prefix = ", ";
    }
    sink_puts(sink, "\n");
    if (run->collective_message_count > 0)
        sink_printf(sink, "Inside them  %s message%s, carrying %s\n",
                    units_format_count(run->collective_message_count).text,
                    run->collective_message_count == 1 ? "" : "s",
                    units_format_bytes(run->collective_bytes).text);
}

static void write_nodes(Sink *sink, const NodeLayout *nodes)
{
    NodeSummary summary = node_layout_summarize(nodes);
    sink_printf(sink, "Nodes        %s, with ", units_format_count(summary.used_node_count).text);
    if (summary.min_task_count < summary.max_task_count)
        sink_printf(sink, "%u to ", summary.min_task_count);
    sink_printf(sink, "%u task%s each, in %s order\n", summary.max_task_count,
                summary.max_task_count == 1 ? "" : "s", node_order_get_name(summary.order));
}

static void write_straggler(Sink *sink, const Run *run)
{
    const Straggler *straggler = &run->analysis->straggler;
    sink_printf(sink, "Straggler    %s %u computes %g times as long, ", run->task_noun,
                straggler->task, straggler->slowdown);
    if (straggler->delay > 0)
        sink_printf(sink, "which is %s (%.1f%%) of the critical path\n",
                    units_format_time(straggler->delay).text,
                    compute_percentage(straggler->delay, run->end));
    else
        sink_puts(sink, "which adds nothing to the critical path\n");
}

static void write_totals(Sink *sink, const Run *run)
{
    g_autofree char *network = network_describe(run->settings.network);
    sink_printf(sink, "End time     %s\n", units_format_time(run->end).text);
    sink_printf(sink, "Network      %s\n", network);
    sink_printf(sink, "Tasks        %s\n", units_format_count(run->task_count).text);
    if (run->settings.nodes != nullptr)
        write_nodes(sink, run->settings.nodes);
    sink_printf(sink, "Messages     %s, carrying %s\n", units_format_count(run->message_count).text,
                units_format_bytes(run->total_bytes).text);
    if (run->unmatched_send_count > 0)
        sink_printf(sink, "Unreceived   %s\n", units_format_count(run->unmatched_send_count).text);
    if (run->blocked_tasks->len > 0)
        sink_printf(sink, "Deadlock     %s of %s tasks blocked\n",
                    units_format_count(run->blocked_tasks->len).text,
                    units_format_count(run->task_count).text);
    if (run->collective_count > 0)
        write_collective_totals(sink, run);
    stats_write_packet_totals(sink, run);
    const CriticalPathAnalysis *analysis = run->analysis;
    if (analysis->straggler.task != NO_SLOW_TASK)
        write_straggler(sink, run);
    if (!isnan(analysis->load_balance))
        sink_printf(sink,
                    "Efficiency   %.1f%% parallel = %.1f%% load balance x %.1f%% communication\n",
                    100 * analysis->parallel_efficiency, 100 * analysis->load_balance,
                    100 * analysis->communication_efficiency);
}

static void write_algorithms(Sink *sink, const Run *run)
{
    g_autoptr(GArray) uses = line_algorithms_new(run);
    if (uses->len == 0)
        return;
    sink_puts(sink, "\nCollective algorithms\n");
    for (guint i = 0; i < MIN(uses->len, MAX_LISTED_ALGORITHMS); i++) {
        const AlgorithmUse *use = &g_array_index(uses, AlgorithmUse, i);
        g_autofree char *choice = g_strdup_printf("%s=%s", use->routine, use->algorithm);
        sink_printf(sink, "  line %-4u %-33s %5s", use->site->line, choice,
                    use->is_auto ? "auto" : "named");
        if (use->site->kind != OP_SYNC)
            sink_printf(sink, "  %s", units_format_bytes(use->min_bytes).text);
        if (use->max_bytes > use->min_bytes)
            sink_printf(sink, " to %s", units_format_bytes(use->max_bytes).text);
        sink_puts(sink, "\n");
    }
    if (uses->len > MAX_LISTED_ALGORITHMS)
        sink_printf(sink, "  ... and %s more (--backend=analysis has all)\n",
                    units_format_count(uses->len - MAX_LISTED_ALGORITHMS).text);
}

static void write_task_row(Sink *sink, const Run *run, const char *label,
                           const TaskBreakdown *breakdown, Time end, const char *suffix)
{
    sink_printf(sink, "  %-9s %11s %11s", label, units_format_time(breakdown->computing).text,
                units_format_time(breakdown->overhead - breakdown->transfer).text);
    if (run->analysis->has_task_transfer)
        sink_printf(sink, " %11s", units_format_time(breakdown->transfer).text);
    sink_printf(sink, " %11s %11s%s\n", units_format_time(breakdown->waiting).text,
                units_format_time(end).text, suffix);
}

static void write_task(Sink *sink, const Run *run, guint32 task, const char *suffix)
{
    g_autofree char *label = g_strdup_printf("%u", task);
    write_task_row(sink, run, label, &run->task_breakdowns[task], run->task_totals[task].end,
                   suffix);
}

static void write_task_summary(Sink *sink, const Run *run)
{
    g_assert(run->task_count > 0);
    const TaskBreakdown *tasks = run->task_breakdowns;
    guint32 max_computing_task = 0, max_waiting_task = 0;
    TimeSum computing = 0, overhead = 0, transfer = 0, waiting = 0, end = 0;
    for (guint32 task = 0; task < run->task_count; task++) {
        max_computing_task =
            tasks[task].computing > tasks[max_computing_task].computing ? task : max_computing_task;
        max_waiting_task =
            tasks[task].waiting > tasks[max_waiting_task].waiting ? task : max_waiting_task;
        computing += tasks[task].computing;
        overhead += tasks[task].overhead;
        transfer += tasks[task].transfer;
        waiting += tasks[task].waiting;
        end += run->task_totals[task].end;
    }
    TaskBreakdown mean = {
        .computing = (Time)(computing / run->task_count),
        .overhead = (Time)(overhead / run->task_count),
        .transfer = (Time)(transfer / run->task_count),
        .waiting = (Time)(waiting / run->task_count),
    };
    sink_puts(sink, "  ...       (--backend=analysis has every task)\n");
    write_task(sink, run, max_computing_task, "  computes most");
    write_task(sink, run, max_waiting_task, "  waits most");
    write_task_row(sink, run, "mean", &mean, (Time)(end / run->task_count), "");
}

static void write_tasks(Sink *sink, const Run *run)
{
    const char *noun = run->task_noun;
    sink_printf(sink, "\nTime by %s\n  %-9s %11s %11s", noun, noun, "computing", "overhead");
    if (run->analysis->has_task_transfer)
        sink_printf(sink, " %11s", "transfer");
    sink_printf(sink, " %11s %11s\n", "waiting", "end");
    bool is_truncated = run->task_count > MAX_LISTED_TASKS;
    for (guint32 task = 0; task < (is_truncated ? TRUNCATED_TASK_COUNT : run->task_count); task++)
        write_task(sink, run, task, "");
    if (is_truncated)
        write_task_summary(sink, run);
}

/* The nonzero times by category: costs of the critical path, or causes of waiting or of delay. */
typedef struct {
    guint32 line;
    guint category_count;
    const char *names[DELAY_CAUSE_COUNT];
    TimeSum durations[DELAY_CAUSE_COUNT], sum;
} CategoryTimes;

static_assert(COST_COUNT <= (guint)DELAY_CAUSE_COUNT && WAIT_COUNT <= (guint)DELAY_CAUSE_COUNT);

static const char *const delay_labels[DELAY_CAUSE_COUNT] = {
    [DELAY_SLOW] = "slow link",      [DELAY_LONG] = "long link",     [DELAY_DETOUR] = "failed link",
    [DELAY_SHARED] = "shared link",  [DELAY_QUEUED] = "in queues",   [DELAY_PAUSED] = "paused",
    [DELAY_DROPPED] = "after drops", [DELAY_WINDOW] = "full window",
};

static void category_times_add(CategoryTimes *times, const char *name, TimeSum time)
{
    if (time == 0)
        return;
    times->names[times->category_count] = name;
    times->durations[times->category_count++] = time;
    times->sum += time;
}

static CategoryTimes get_cost_times(const Time costs[COST_COUNT])
{
    CategoryTimes times = {};
    for (Cost cost = 0; cost < COST_COUNT; cost++)
        category_times_add(&times, cost_get_name(cost), costs[cost]);
    return times;
}

static CategoryTimes get_path_times(const TimeBreakdown *breakdown)
{
    return get_cost_times(breakdown->path);
}

static CategoryTimes get_waiting_times(const TimeBreakdown *breakdown)
{
    static const char *const labels[WAIT_COUNT] = {
        [WAIT_LATE_SENDER] = "late sender", [WAIT_LATE_RECEIVER] = "late receiver",
        [WAIT_IMBALANCE] = "imbalance",     [WAIT_CONTENTION] = "contention",
        [WAIT_IN_FLIGHT] = "in flight",     [WAIT_DEADLOCK] = "deadlock",
    };
    CategoryTimes times = {};
    for (WaitCause cause = 0; cause < WAIT_COUNT; cause++)
        category_times_add(&times, labels[cause], breakdown->waiting[cause]);
    return times;
}

static int compare_by_sum_descending(gconstpointer first, gconstpointer second)
{
    const CategoryTimes *a = first, *b = second;
    return (a->sum < b->sum) - (a->sum > b->sum);
}

static void write_time_row(Sink *sink, const char *label, TimeSum time, TimeSum total_time,
                           const char *suffix)
{
    sink_printf(sink, "  %-14s %11s %6.1f%%%s", label, units_format_time(time).text,
                compute_percentage(time, total_time), suffix);
}

/* Writes "latency 1 us, transfer 2 us", or the name of the only category. */
static void write_categories(Sink *sink, const CategoryTimes *times)
{
    for (guint i = 0; i < times->category_count; i++)
        sink_printf(sink, "%s%s%s%s", i > 0 ? ", " : "", times->names[i],
                    times->category_count > 1 ? " " : "",
                    times->category_count > 1 ? units_format_time(times->durations[i]).text : "");
}

static void write_omitted_count(Sink *sink, guint count, guint max_listed_count)
{
    if (count > max_listed_count)
        sink_printf(sink, "  ... and %s more\n", units_format_count(count - max_listed_count).text);
}

static void write_line(Sink *sink, const Source *source, const CategoryTimes *times,
                       TimeSum total_time)
{
    g_autofree char *label = g_strdup_printf("line %u", times->line);
    write_time_row(sink, label, times->sum, total_time, "  ");
    write_categories(sink, times);
    g_autofree char *text = source_get_line_text(source, times->line);
    g_autofree char *escaped = escape_line(g_strstrip(g_strdelimit(text, "\t", ' ')));
    glong length = g_utf8_strlen(escaped, -1);
    g_autofree char *excerpt = g_utf8_substring(escaped, 0, MIN(length, MAX_EXCERPT_LENGTH));
    sink_printf(sink, "\n    | %s%s\n", excerpt, length > MAX_EXCERPT_LENGTH ? "..." : "");
}

static void write_top_lines(Sink *sink, const Run *run, const GArray *lines, TimeSum total_time,
                            CategoryTimes (*get_times)(const TimeBreakdown *))
{
    g_autoptr(GArray) times_by_line = g_array_new(false, false, sizeof(CategoryTimes));
    for (guint i = 0; i < lines->len; i++) {
        const LineTotals *line = &g_array_index(lines, LineTotals, i);
        CategoryTimes times = get_times(&line->breakdown);
        times.line = line->line;
        if (times.sum > 0)
            g_array_append_val(times_by_line, times);
    }
    g_array_sort(times_by_line, compare_by_sum_descending);
    sink_puts(sink, "\n");
    for (guint i = 0; i < MIN(times_by_line->len, MAX_LISTED_LINES); i++)
        write_line(sink, run->program->source, &g_array_index(times_by_line, CategoryTimes, i),
                   total_time);
    write_omitted_count(sink, times_by_line->len, MAX_LISTED_LINES);
}

static void write_path_costs(Sink *sink, const Run *run)
{
    const CriticalPathAnalysis *analysis = run->analysis;
    for (Cost cost = 0; cost < COST_COUNT; cost++) {
        if (analysis->total.path[cost] > 0)
            write_time_row(sink, cost_get_name(cost), analysis->total.path[cost], run->end, "\n");
        for (DelayCause cause = 0; cause < DELAY_CAUSE_COUNT; cause++) {
            if (delay_cause_get_cost(cause) != cost || analysis->link_delays[cause] == 0)
                continue;
            g_autofree char *label = g_strconcat("  ", delay_labels[cause], nullptr);
            write_time_row(sink, label, analysis->link_delays[cause], run->end, "\n");
        }
    }
}

static void write_path_tasks(Sink *sink, const Run *run)
{
    const CriticalPathAnalysis *analysis = run->analysis;
    sink_printf(sink, "\nCritical path by %s\n", run->task_noun);
    for (guint32 i = 0; i < MIN(analysis->task_count, MAX_PATH_ROWS); i++) {
        const PathTaskTotals *totals = &analysis->tasks[i];
        g_autofree char *label = g_strdup_printf("%s %u", run->task_noun, totals->task);
        CategoryTimes times = get_cost_times(totals->costs);
        write_time_row(sink, label, totals->sum, run->end, "  ");
        write_categories(sink, &times);
        sink_puts(sink, totals->task == analysis->straggler.task ? " (the straggler)\n" : "\n");
    }
    write_omitted_count(sink, analysis->task_count, MAX_PATH_ROWS);
}

static void write_path_links(Sink *sink, const Run *run)
{
    const CriticalPathAnalysis *analysis = run->analysis;
    sink_puts(sink, "\nCritical path by link\n");
    for (guint32 i = 0; i < MIN(analysis->link_count, MAX_PATH_ROWS); i++) {
        const PathLinkTotals *totals = &analysis->links[i];
        CategoryTimes times = {};
        for (DelayCause cause = 0; cause < DELAY_CAUSE_COUNT; cause++)
            category_times_add(&times, delay_labels[cause], totals->delays[cause]);
        g_autofree char *name = stats_format_link_name(run, totals->link);
        sink_printf(sink, "  %11s %6.1f%%  %s: ", units_format_time(totals->sum).text,
                    compute_percentage(totals->sum, run->end), name);
        write_categories(sink, &times);
        if (totals->bypassed_link != NO_LINK) {
            g_autofree char *failed_name = stats_format_link_name(run, totals->bypassed_link);
            sink_printf(sink, ", on the detour around the failed link %s", failed_name);
        }
        sink_puts(sink, "\n");
    }
    write_omitted_count(sink, analysis->link_count, MAX_PATH_ROWS);
}

static void write_sensitivity(Sink *sink, const Run *run)
{
    const Sensitivity *sensitivity = &run->analysis->sensitivity;
    sink_printf(sink,
                "\nSensitivity, an estimate along this critical path\n"
                "  doubling the latency adds   %11s %6.1f%%\n"
                "  halving the bandwidth adds  ",
                units_format_time(sensitivity->latency_doubled).text,
                compute_percentage(sensitivity->latency_doubled, run->end));
    if (network_is_physical(run->settings.network))
        sink_printf(sink, "%11s %6.1f%%\n", units_format_time(sensitivity->bandwidth_halved).text,
                    compute_percentage(sensitivity->bandwidth_halved, run->end));
    else
        sink_puts(sink, "nothing, as the logical clock ignores sizes\n");
}

static void write_critical_path(Sink *sink, const Run *run, const GArray *lines)
{
    Time length = breakdown_sum_path(&run->analysis->total);
    if (length == 0)
        return;
    sink_printf(sink, "\nCritical path: %s\n", units_format_time(length).text);
    write_path_costs(sink, run);
    write_top_lines(sink, run, lines, length, get_path_times);
    if (run->task_count > 1)
        write_path_tasks(sink, run);
    if (run->analysis->link_count > 0)
        write_path_links(sink, run);
    if (run->blocked_tasks->len == 0)
        write_sensitivity(sink, run);
}

static void write_waiting(Sink *sink, const Run *run, const GArray *lines)
{
    CategoryTimes total = get_waiting_times(&run->analysis->total);
    if (total.sum == 0)
        return;
    sink_printf(sink, "\nWaiting, over all tasks: %s\n", units_format_time(total.sum).text);
    for (guint i = 0; i < total.category_count; i++)
        write_time_row(sink, total.names[i], total.durations[i], total.sum, "\n");
    write_top_lines(sink, run, lines, total.sum, get_waiting_times);
}

bool stats_write(const WriterContext *context, GError **error)
{
    const Run *run = context->run;
    Sink *sink = output_open_terminal(context->output);
    g_autoptr(GArray) lines = line_totals_new(run);
    write_totals(sink, run);
    write_algorithms(sink, run);
    write_tasks(sink, run);
    write_critical_path(sink, run, lines);
    write_waiting(sink, run, lines);
    stats_write_links(sink, run);
    stats_write_ports(sink, run);
    return sink_close(sink, error);
}
