/* Titles and axis labels of a timeline. Each caption_format function returns a new string. */
#pragma once

#include "backends/visualization/timeline_view.h"
#include "base/units.h"

/* "4 tasks, 12 messages, ends at 25.5 us" */
char *caption_format_result(const Run *run);
/* "logical clock", or the network with its parameters. */
char *caption_format_clock(const Run *run);
/* The result, the model's name without its parameters, and `suffix`. */
char *caption_format_subtitle(const Run *run, const char *suffix);
/* Replaces "us" with "µs". Not for user text, in which "us" need not be a unit. */
char *caption_format_with_micro_sign(const char *text);
/* "7", or "64-127" */
char *caption_format_task_bin(TaskBins task_bins, guint32 task_bin);
/* "; showing tasks 8-15 from 2 us to 5 us", or "" unless the view is partial. */
char *caption_format_window(const TimelineView *view);
/* "a row is 64 tasks; a column is 2.5 us" */
char *caption_format_grid(const TimelineView *view);
/* The legend's label. That of ACTIVITY_COLLECTIVE is the collective's name if there is only one. */
const char *caption_get_activity_label(const TimelineView *view, Activity activity);
/* A string such as "line 3: alltoallv, 8 B to 112 B per pair" for each of `view->collectives`
 * except the synchronizations, which have no size. */
GPtrArray *caption_list_collectives(const TimelineView *view);
/* `region` and the regions around it, outermost first: "step > solve". The result is one line of
 * bounded length, and still needs the escaping of its format. */
char *caption_format_region(const Site *region);
/* The operation's name: its mnemonic, or the result of collective_get_name(). */
OperationName caption_format_operation(const OpDescriptor *descriptor);

/* The ticks of the time axis are at the multiples of `step` from `first_index` to `last_index`. */
typedef struct {
    Time step;
    gint64 first_index, last_index;
} TimeTicks;

/* The step is the smallest of 1, 2 or 5 times a power of ten that divides the time axis into at
 * most `max_intervals` intervals. */
TimeTicks caption_choose_ticks(const TimelineView *view, guint max_intervals);
FormattedValue caption_format_tick(TimeTicks ticks, gint64 index);
