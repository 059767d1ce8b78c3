#include "backends/visualization/timeline_view.h"

#include "backends/visualization/window_selection.h"
#include "base/units.h"
#include "base/usage_error.h"

#include <math.h>

TaskBins task_bins_make(guint32 task_count, guint32 max_bin_count)
{
    guint32 tasks_per_bin = (task_count + max_bin_count - 1) / max_bin_count;
    /* Prefer a divisor of task_count: equal bins have rounder bounds, and are more likely to match
     * the pattern's structure. */
    for (guint32 candidate = tasks_per_bin; candidate < 2 * tasks_per_bin; candidate++)
        if (task_count % candidate == 0)
            return (TaskBins){task_count, candidate, task_count / candidate, 0};
    return (TaskBins){task_count, tasks_per_bin, (task_count + tasks_per_bin - 1) / tasks_per_bin,
                      0};
}

guint32 task_bins_get_first_task(TaskBins task_bins, guint32 task_bin)
{
    return task_bins.first_task + task_bin * task_bins.tasks_per_bin;
}

guint32 task_bins_get_last_task(TaskBins task_bins, guint32 task_bin)
{
    return task_bins.first_task +
           MIN((task_bin + 1) * task_bins.tasks_per_bin, task_bins.task_count) - 1;
}

const Site *site_find_region(const Site *site)
{
    do
        site = site->parent;
    while (site && !site->is_region);
    return site;
}

guint32 site_get_region_id(const Site *site)
{
    const Site *region = site ? site_find_region(site) : nullptr;
    return region ? region->id : 0;
}

/* Reads the task's next drawable operation into `bar`. Returns false after the last one.
 * `summarizer` may be null. */
static bool read_next_bar(TimelineView *view, CollectiveSummarizer *summarizer, TaskCursor *cursor,
                          Bar *bar)
{
    do {
        if (!task_cursor_next(cursor, &bar->op))
            return false;
    } while (bar->op.descriptor->kind == OP_NEWSTMT);
    bar->end = bar->op.deadlocked ? view->axis_end : bar->op.completed;
    bar->activity = activity_from_op(&bar->op);
    bar->next_index = NO_BAR;
    view->has_activity[bar->activity] |=
        bar->end > bar->op.posted &&
        (!view->is_partial || timeline_view_has_operation(view, &bar->op));
    if (summarizer && bar_is_collective(bar))
        collective_summarizer_add(summarizer, &bar->op);
    return true;
}

/* Bars */

/* `unpaired` maps a message's id to the one of its two bars that was visited. */
static void link_message_bar(Bar *bars, Bar *bar, GHashTable *unpaired)
{
    bool is_send = bar->op.descriptor->kind == OP_SEND;
    if (is_send ? bar->op.receive_completed == TIME_NEVER : bar->op.id == 0)
        return;
    gpointer other;
    if (!g_hash_table_steal_extended(unpaired, &bar->op.id, nullptr, &other))
        g_hash_table_insert(unpaired, &bar->op.id, bar);
    else if (is_send)
        bar->next_index = (guint32)((Bar *)other - bars);
    else
        ((Bar *)other)->next_index = (guint32)(bar - bars);
}

static void link_matching_bars(GArray *bars)
{
    g_autoptr(GHashTable) unpaired = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) last_members = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint32 i = 0; i < bars->len; i++) {
        Bar *bar = &g_array_index(bars, Bar, i);
        if (op_is_message(&bar->op)) {
            link_message_bar(bar - i, bar, unpaired);
        } else if (bar_is_collective(bar)) {
            Bar *previous = g_hash_table_lookup(last_members, &bar->op.id);
            if (previous)
                previous->next_index = i;
            g_hash_table_insert(last_members, &bar->op.id, bar);
        }
    }
}

static guint32 find_secondary_line(const GArray *bars)
{
    guint32 first = 0, second = 0;
    for (guint i = 0; i < bars->len; i++) {
        const Bar *bar = &g_array_index(bars, Bar, i);
        guint32 line = bar->op.descriptor->site->line;
        if (bar->activity != ACTIVITY_COMPUTE || bar->end == bar->op.posted || line == first ||
            line == second)
            continue;
        if (second)
            return 0;
        second = first;
        first = line;
    }
    return second ? MAX(first, second) : 0;
}

/* `selection` is null for all operations. */
static void collect_bars(TimelineView *view, CollectiveSummarizer *summarizer,
                         const WindowSelection *selection)
{
    view->bars = g_array_new(false, false, sizeof(Bar));
    for (guint32 task = 0; task < view->run->task_count; task++) {
        if (selection && !window_selection_has_task(selection, task))
            continue;
        TaskCursor cursor = task_cursor_start(view->run, task, CURSOR_EVENTS);
        for (Bar bar; read_next_bar(view, summarizer, &cursor, &bar);) {
            if (selection && !window_selection_has_operation(selection, &bar.op))
                continue;
            view->has_activity[bar.activity] |=
                bar_is_marker(&bar) && timeline_view_has_operation(view, &bar.op);
            g_array_append_val(view->bars, bar);
        }
    }
    link_matching_bars(view->bars);
    view->secondary_line = find_secondary_line(view->bars);
}

/* Grid */

/* An entry of a difference array. An operation updates only the time bins of its begin and its end,
 * in O(1), and a prefix sum accounts for the bins between them. */
typedef struct {
    double partial[ACTIVITY_COUNT]; /* fraction of the bin after each begin, minus after each end */
    double active_change[ACTIVITY_COUNT]; /* number of begins minus number of ends */
} BinDelta;

static void add_endpoint(BinDelta *deltas, double position, Activity activity, double sign)
{
    gint64 bin = (gint64)position;
    deltas[bin].partial[activity] += sign * ((double)(bin + 1) - position);
    deltas[bin].active_change[activity] += sign;
}

/* `sampled_row` receives this task's sites, unless it is null. */
static void accumulate_task(TimelineView *view, CollectiveSummarizer *summarizer, guint32 task,
                            BinDelta *deltas, GridCell *sampled_row)
{
    double bins_per_time = view->time_bin_count / (double)timeline_view_get_duration(view);
    guint32 bin = 0;
    TaskCursor cursor = task_cursor_start(view->run, task, CURSOR_EVENTS);
    for (Bar bar; read_next_bar(view, summarizer, &cursor, &bar);) {
        double begin =
            (double)(CLAMP(bar.op.posted, view->begin, view->end) - view->begin) * bins_per_time;
        double end = (double)(CLAMP(bar.end, view->begin, view->end) - view->begin) * bins_per_time;
        add_endpoint(deltas, begin, bar.activity, 1);
        add_endpoint(deltas, end, bar.activity, -1);
        for (; sampled_row && bin + 0.5 < end; bin++)
            sampled_row[bin].site = bar.op.descriptor->site;
    }
}

static void set_shares(GridCell *row, const BinDelta *deltas, guint32 time_bin_count,
                       guint32 task_count)
{
    double active_counts[ACTIVITY_COUNT] = {};
    for (guint32 bin = 0; bin < time_bin_count; bin++) {
        /* Rounding the running total preserves the sum of the shares. */
        double total = 0;
        long assigned = 0;
        for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
            total += active_counts[activity] + deltas[bin].partial[activity];
            active_counts[activity] += deltas[bin].active_change[activity];
            long cumulative = lround(total * SHARE_SCALE / task_count);
            cumulative = CLAMP(cumulative, assigned, SHARE_SCALE);
            row[bin].shares[activity] = (guint8)(cumulative - assigned);
            assigned = cumulative;
        }
        /* Rounding must not hide one deadlocked task among thousands. */
        if (active_counts[ACTIVITY_DEADLOCKED] > 0)
            row[bin].shares[ACTIVITY_DEADLOCKED] = MAX(row[bin].shares[ACTIVITY_DEADLOCKED], 1);
    }
}

static void fill_row(TimelineView *view, CollectiveSummarizer *summarizer, guint32 task_bin)
{
    guint32 first = task_bins_get_first_task(view->task_bins, task_bin);
    guint32 last = task_bins_get_last_task(view->task_bins, task_bin);
    GridCell *row = timeline_view_get_row(view, task_bin);
    /* The extra element takes the endpoints at `end`. */
    g_autofree BinDelta *deltas = g_new0(BinDelta, view->time_bin_count + 1);
    for (guint32 task = first; task <= last; task++)
        accumulate_task(view, summarizer, task, deltas, task == (first + last) / 2 ? row : nullptr);
    set_shares(row, deltas, view->time_bin_count, last - first + 1);
}

static void fill_grid(TimelineView *view, CollectiveSummarizer *summarizer,
                      TimelineViewLimits limits)
{
    guint32 first_task = view->task_bins.first_task;
    view->task_bins = task_bins_make(view->task_bins.task_count, limits.max_task_bins);
    view->task_bins.first_task = first_task;
    view->time_bin_count = MIN(limits.max_time_bins, limits.max_cells / view->task_bins.bin_count);
    view->cells = g_new0(GridCell, (gsize)view->task_bins.bin_count * view->time_bin_count);
    for (guint32 task_bin = 0; task_bin < view->task_bins.bin_count; task_bin++)
        fill_row(view, summarizer, task_bin);
}

static Time compute_axis_end(const Run *run)
{
    if (run->end == 0)
        return TIME_US;
    bool deadlocked = run->blocked_tasks->len > 0;
    return deadlocked ? saturating_add(run->end, run->end / 4 + 1) : run->end;
}

bool timeline_view_check_window(const Run *run, const ViewWindow *window, GError **error)
{
    return !window || !window->is_set || window->from < compute_axis_end(run) ||
           set_usage_error(error, "--view: from (%s) must be less than the end of the run (%s)",
                           units_format_time(window->from).text, units_format_time(run->end).text);
}

TaskBins timeline_view_make_task_bins(const Run *run, const ViewWindow *window,
                                      guint32 max_bin_count)
{
    TaskRange tasks = {0, run->task_count - 1};
    if (window && window->is_set)
        tasks = (TaskRange){window->tasks.first, MIN(window->tasks.last, tasks.last)};
    TaskBins task_bins = task_bins_make(tasks.last - tasks.first + 1, max_bin_count);
    task_bins.first_task = tasks.first;
    return task_bins;
}

static void set_window(TimelineView *view, const ViewWindow *window)
{
    bool is_set = window && window->is_set;
    view->begin = is_set ? window->from : 0;
    view->end = is_set ? MIN(window->to, view->axis_end) : view->axis_end;
    view->task_bins = timeline_view_make_task_bins(view->run, window, view->run->task_count);
    view->is_partial = view->task_bins.task_count < view->run->task_count ||
                       timeline_view_get_duration(view) < view->axis_end;
}

static void reduce_window(TimelineView *view, CollectiveSummarizer *summarizer,
                          TimelineViewLimits limits)
{
    bool may_have_bars = view->task_bins.task_count <= limits.max_bar_tasks;
    g_autoptr(WindowSelection) selection =
        window_selection_new(view, summarizer, may_have_bars ? limits.max_bar_operations : -1);
    if (selection)
        collect_bars(view, nullptr, selection);
    else
        fill_grid(view, nullptr, limits);
}

TimelineView *timeline_view_new(const Run *run, const ViewWindow *window, TimelineViewLimits limits)
{
    TimelineView *view = g_new0(TimelineView, 1);
    view->run = run;
    view->task_noun = run->task_noun;
    view->axis_end = compute_axis_end(run);
    set_window(view, window);
    CollectiveSummarizer *summarizer = collective_summarizer_new();
    if (view->is_partial)
        reduce_window(view, summarizer, limits);
    else if (run->operation_count <= limits.max_bar_operations &&
             run->task_count <= limits.max_bar_tasks)
        collect_bars(view, summarizer, nullptr);
    else
        fill_grid(view, summarizer, limits);
    view->collectives = collective_summarizer_finish(summarizer);
    return view;
}

void timeline_view_free(TimelineView *view)
{
    g_clear_pointer(&view->bars, g_array_unref);
    g_array_unref(view->collectives);
    g_free(view->cells);
    g_free(view);
}
