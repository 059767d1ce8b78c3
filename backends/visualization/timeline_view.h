/* A run reduced for rendering: one bar per operation if the run is within the limits, else a grid
 * of task bins by time bins. The limits bound the size. With a ViewWindow, only that part of the
 * run counts. */
#pragma once

#include "backends/visualization/activity.h"
#include "backends/visualization/collective_summary.h"
#include "backends/visualization/view_window.h"

constexpr guint32 NO_BAR = G_MAXUINT32;
constexpr int SHARE_SCALE = 255; /* the share of an activity that fills its cell */

/* One operation. */
typedef struct {
    Op op;
    Time end; /* TimelineView.axis_end if the operation is deadlocked */
    Activity activity;
    /* The bar of a received send's receive, or of a collective's next member; else NO_BAR. */
    guint32 next_index;
} Bar;

/* One task bin during one time bin. */
typedef struct {
    guint8 shares[ACTIVITY_COUNT]; /* the remainder of SHARE_SCALE is time after a task's end */
    const Site *site;              /* of the middle task at the middle of the time bin, or null */
} GridCell;

typedef struct {
    gint64 max_bar_operations; /* a run that exceeds either of these two becomes a grid */
    guint32 max_bar_tasks;
    guint32 max_task_bins, max_time_bins, max_cells; /* of a grid */
} TimelineViewLimits;

/* A partition of the tasks into consecutive ranges. The last bin may be smaller. */
typedef struct {
    guint32 task_count, tasks_per_bin, bin_count;
    guint32 first_task; /* of the first bin */
} TaskBins;

TaskBins task_bins_make(guint32 task_count, guint32 max_bin_count);
guint32 task_bins_get_first_task(TaskBins task_bins, guint32 task_bin);
guint32 task_bins_get_last_task(TaskBins task_bins, guint32 task_bin);

typedef struct {
    const Run *run;
    const char *task_noun; /* from Run.task_noun */
    Time axis_end;      /* positive: Run.end, plus a margin that shows any deadlocked operations */
    bool is_partial;    /* the window excludes some tasks or some time */
    Time begin, end;    /* of the window; `end` is greater than `begin`, and at most `axis_end` */
    TaskBins task_bins; /* of the window; one task per bin if there are bars */
    bool has_activity[ACTIVITY_COUNT];
    GArray *collectives; /* CollectiveSummary of the whole run, by line */

    /* Bar, by task and then by time; null in a grid. In a partial view, also the bars outside the
     * window that window_selection_has_operation() describes. */
    GArray *bars;
    /* If exactly two source lines have compute bars, the later of them; else 0. Its bars have the
     * secondary style. */
    guint32 secondary_line;

    guint32 time_bin_count;
    GridCell *cells; /* by task bin and then by time bin */
} TimelineView;

/* Fails with a usage error if `window` starts after the end of the run. It may be null. */
bool timeline_view_check_window(const Run *run, const ViewWindow *window, GError **error);
/* The rows of a grid of the tasks in `window`. */
TaskBins timeline_view_make_task_bins(const Run *run, const ViewWindow *window,
                                      guint32 max_bin_count);
/* `window` must pass timeline_view_check_window(). */
TimelineView *timeline_view_new(const Run *run, const ViewWindow *window,
                                TimelineViewLimits limits);
void timeline_view_free(TimelineView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TimelineView, timeline_view_free)

static inline Time timeline_view_get_duration(const TimelineView *view)
{
    return view->end - view->begin;
}

static inline bool timeline_view_has_task(const TimelineView *view, guint32 task)
{
    return task >= view->task_bins.first_task &&
           task - view->task_bins.first_task < view->task_bins.task_count;
}

/* An interval that only touches the window is outside it, unless its length is 0. */
static inline bool timeline_view_has_interval(const TimelineView *view, Time begin, Time end)
{
    return begin == end ? view->begin <= begin && end <= view->end
                        : view->begin < end && begin < view->end;
}

static inline bool timeline_view_has_operation(const TimelineView *view, const Op *op)
{
    return timeline_view_has_task(view, op->task) &&
           timeline_view_has_interval(view, op->posted,
                                      op->deadlocked ? view->axis_end : op->completed);
}

/* Whether a part of a message's arrow is in the window, and one of its two tasks. */
static inline bool timeline_view_has_transfer(const TimelineView *view, guint32 sender,
                                              guint32 receiver, Time departed, Time arrived)
{
    return !view->is_partial ||
           ((timeline_view_has_task(view, sender) || timeline_view_has_task(view, receiver)) &&
            timeline_view_has_interval(view, departed, arrived));
}

static inline const Bar *timeline_view_get_bar(const TimelineView *view, guint32 index)
{
    return &g_array_index(view->bars, Bar, index);
}

static inline GridCell *timeline_view_get_row(const TimelineView *view, guint32 task_bin)
{
    return &view->cells[(gsize)task_bin * view->time_bin_count];
}

static inline bool op_is_message(const Op *op)
{
    return op->descriptor->kind == OP_SEND || op->descriptor->kind == OP_RECEIVE;
}

static inline bool bar_is_collective(const Bar *bar)
{
    return bar->op.descriptor->state == STATE_SYNC || bar->op.descriptor->state == STATE_COLLECTIVE;
}

/* Whether the bar is a send or an asynchronous collective that takes no time, and is drawn as a
 * thin marker. Other operations of zero duration are not drawn. */
static inline bool bar_is_marker(const Bar *bar)
{
    const OpDescriptor *descriptor = bar->op.descriptor;
    return (descriptor->kind == OP_SEND || (descriptor->async && bar_is_collective(bar))) &&
           bar->end == bar->op.posted;
}

/* The members of an asynchronous collective do not wait for each other at the call. */
static inline bool bar_has_connector(const Bar *bar)
{
    return bar_is_collective(bar) && !bar->op.descriptor->async;
}

/* The innermost region around `site`, or null. */
const Site *site_find_region(const Site *site);
/* Returns the Site.id of that region, or 0, which is no region's id. `site` may be null. */
guint32 site_get_region_id(const Site *site);

/* Whether a message arrow starts at the bar. Its times are in `op.transfer_times`. */
static inline bool bar_has_arrow(const Bar *bar)
{
    return bar->op.descriptor->kind == OP_SEND && bar->next_index != NO_BAR;
}

/* Whether the bar has an arrow with a part in the window. */
static inline bool timeline_view_has_arrow(const TimelineView *view, const Bar *bar)
{
    const Op *op = &bar->op;
    return bar_has_arrow(bar) &&
           timeline_view_has_transfer(view, op->task, op->peer, op->transfer_times->departed,
                                      op->transfer_times->arrived);
}
