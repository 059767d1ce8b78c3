#include "backends/common/analysis_json.h"
#include "backends/visualization/page_json.h"
#include "sim/machine/noise.h"

static constexpr int MAX_STEPS = 20000;
static constexpr int STEP_BYTES = 25;
static constexpr int MAX_PATH_ROWS = 6; /* by link, and by task */
static constexpr int PATH_ROW_BYTES = 120;
static constexpr int MAX_BLOCKED_TASKS = 64;

static bool is_step_visible(const TimelineView *view, const PathStep *step)
{
    return timeline_view_has_transfer(view, step->from, step->task,
                                      step->previous ? step->previous->end : 0, step->end);
}

static gint64 count_visible_steps(const TimelineView *view)
{
    const Run *run = view->run;
    if (!view->is_partial)
        return run->analysis->step_count;
    gint64 step_count = 0;
    for (const PathStep *step = run->analysis->last_step; step;
         step = path_step_get_previous(run, step))
        step_count += is_step_visible(view, step);
    return step_count;
}

/* The last step comes first. A long path is sampled, so each step includes its start. */
static void write_critical_path(JsonWriter *json, const TimelineView *view, gint64 max_list_bytes)
{
    const Run *run = view->run;
    gint64 step_count = count_visible_steps(view), index = 0;
    gint64 stride =
        page_compute_stride(step_count, page_limit_count(MAX_STEPS, max_list_bytes, STEP_BYTES));
    /* An even stride would sample only one direction of a ping-pong. */
    stride |= 1;
    json_write_int(json, "stepCount", step_count);
    page_begin_long_array(json, "steps");
    for (const PathStep *step = run->analysis->last_step; step;
         step = path_step_get_previous(run, step)) {
        if (!is_step_visible(view, step) || index++ % stride != 0)
            continue;
        json_begin_array(json, nullptr);
        json_write_int(json, nullptr, step->from);
        json_write_time(json, nullptr, step->previous ? step->previous->end : 0);
        json_write_int(json, nullptr, step->task);
        json_write_time(json, nullptr, step->end);
        json_end_array(json);
    }
    json_end_array(json);
}

static void write_path_totals(JsonWriter *json, const Run *run, gint64 max_list_bytes)
{
    const CriticalPathAnalysis *analysis = run->analysis;
    guint32 max_row_count =
        (guint32)page_limit_count(MAX_PATH_ROWS, max_list_bytes, PATH_ROW_BYTES);
    json_write_delays(json, "pathDelays", analysis->link_delays);
    json_write_int(json, "pathLinkCount", analysis->link_count);
    json_begin_array(json, "pathLinks");
    for (guint32 i = 0; i < MIN(analysis->link_count, max_row_count); i++) {
        json_begin_object(json, nullptr);
        page_write_link_name(json, "name", run, analysis->links[i].link);
        json_write_delays(json, "delays", analysis->links[i].delays);
        if (analysis->links[i].bypassed_link != NO_LINK)
            page_write_link_name(json, "bypassedLink", run, analysis->links[i].bypassed_link);
        json_end_object(json);
    }
    json_end_array(json);
    json_write_int(json, "pathTaskCount", analysis->task_count);
    json_begin_array(json, "pathTasks");
    for (guint32 i = 0; i < MIN(analysis->task_count, max_row_count); i++) {
        json_begin_object(json, nullptr);
        json_write_int(json, "task", analysis->tasks[i].task);
        json_write_costs(json, "costs", analysis->tasks[i].costs);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_straggler(JsonWriter *json, const Straggler *straggler)
{
    json_begin_object(json, "straggler");
    json_write_int(json, "task", straggler->task);
    page_write_real(json, "slowdown", straggler->slowdown);
    json_write_time(json, "delay", straggler->delay);
    json_end_object(json);
}

static void write_sensitivity(JsonWriter *json, const Sensitivity *sensitivity)
{
    json_begin_object(json, "sensitivity");
    json_write_time(json, "latencyDoubled", sensitivity->latency_doubled);
    json_write_time(json, "bandwidthHalved", sensitivity->bandwidth_halved);
    json_end_object(json);
}

/* If there is a cycle, lists only its tasks: the others are blocked as a consequence. */
static void write_blocked_tasks(JsonWriter *json, const Run *run)
{
    guint blocked_count = run->blocked_tasks->len, cycle_length = run->deadlock_cycle->len;
    json_write_int(json, "deadlockedCount", blocked_count);
    json_write_int(json, "cycleLength", cycle_length);
    json_begin_array(json, "blockedTasks");
    guint listed_count = MIN(cycle_length > 0 ? cycle_length : blocked_count, MAX_BLOCKED_TASKS);
    for (guint i = 0; i < listed_count; i++) {
        guint index = cycle_length > 0 ? g_array_index(run->deadlock_cycle, guint32, i) : i;
        const BlockedTask *blocked = &g_array_index(run->blocked_tasks, BlockedTask, index);
        json_begin_object(json, nullptr);
        json_write_int(json, "task", blocked->task);
        json_write_int(json, "waitsFor", blocked->waits_for);
        json_write_int(json, "line", blocked->site->line);
        page_write_string(json, "reason", blocked->reason);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_deadlock_report(JsonWriter *json, const Run *run)
{
    g_autofree char *text = page_strip_source_directory(run->deadlock_report, run->program->source);
    page_write_string(json, "deadlockReport", text);
}

void page_write_analysis(JsonWriter *json, const WriterContext *context, const TimelineView *view,
                         gint64 max_list_bytes)
{
    const CriticalPathAnalysis *analysis = context->run->analysis;
    write_critical_path(json, view, max_list_bytes);
    write_path_totals(json, context->run, max_list_bytes);
    if (analysis->straggler.task != NO_SLOW_TASK)
        write_straggler(json, &analysis->straggler);
    write_sensitivity(json, &analysis->sensitivity);
    page_write_real(json, "loadBalance", analysis->load_balance);
    page_write_real(json, "communicationEfficiency", analysis->communication_efficiency);
    page_write_real(json, "parallelEfficiency", analysis->parallel_efficiency);
    write_blocked_tasks(json, context->run);
    write_deadlock_report(json, context->run);
}
