#include "backends/visualization/caption.h"

#include "backends/io/escape.h"
#include "backends/visualization/chart/labels.h"
#include "base/units.h"
#include "sim/models/network.h"

#include <string.h>

static constexpr int MAX_REGION_DEPTH = 4;
static constexpr int MAX_REGION_NAME_LENGTH = 40; /* characters */

static void append_count(GString *text, gint64 count, const char *noun)
{
    g_string_append_printf(text, "%s %s%s, ", units_format_count(count).text, noun,
                           count == 1 ? "" : "s");
}

char *caption_format_result(const Run *run)
{
    GString *text = g_string_new(nullptr);
    gint64 collective_count = run->collective_count;
    append_count(text, run->task_count, "task");
    if (run->message_count > 0)
        append_count(text, run->message_count, "message");
    if (collective_count > 0)
        append_count(text, collective_count, "collective");
    bool deadlocked = run->blocked_tasks->len > 0;
    if (run->unmatched_send_count > 0 && !deadlocked)
        append_count(text, run->unmatched_send_count, "unmatched send");
    g_string_append_printf(text, "%s at %s", deadlocked ? "deadlocks" : "ends",
                           units_format_time(run->end).text);
    return g_string_free(text, false);
}

char *caption_format_clock(const Run *run)
{
    const Network *network = run->settings.network;
    return network_is_physical(network) ? network_describe(network) : g_strdup("logical clock");
}

char *caption_format_subtitle(const Run *run, const char *suffix)
{
    g_autofree char *result = caption_format_result(run);
    g_autofree char *clock = caption_format_clock(run);
    g_autofree char *subtitle =
        g_strdup_printf("%s (%.*s%s)%s", result, (int)strcspn(clock, ","), clock,
                        network_is_physical(run->settings.network) ? " network" : "", suffix);
    return caption_format_with_micro_sign(subtitle);
}

char *caption_format_with_micro_sign(const char *text)
{
    GString *replaced = g_string_new(text);
    g_string_replace(replaced, " us", " µs", 0);
    return g_string_free(replaced, false);
}

char *caption_format_task_bin(TaskBins task_bins, guint32 task_bin)
{
    guint32 first = task_bins_get_first_task(task_bins, task_bin),
            last = task_bins_get_last_task(task_bins, task_bin);
    return first == last ? g_strdup_printf("%u", first) : g_strdup_printf("%u-%u", first, last);
}

/* Like units_format_time(), but without rounding. */
static FormattedValue format_exact_time(Time time)
{
    static const char *const unit_names[] = {"ps", "ns", "us", "ms", "s"};
    Time unit = 1;
    guint unit_index = 0;
    for (; unit < TIME_S && time / unit >= 1000; unit_index++)
        unit *= 1000;
    g_autoptr(GString) fraction = g_string_new(time % unit > 0 ? "." : "");
    for (Time remainder = time % unit; remainder > 0; remainder = remainder * 10 % unit)
        g_string_append_c(fraction, (char)('0' + remainder * 10 / unit));
    FormattedValue value;
    g_snprintf(value.text, sizeof value.text, "%" G_GINT64_FORMAT "%s %s", time / unit,
               fraction->str, unit_names[unit_index]);
    return value;
}

char *caption_format_window(const TimelineView *view)
{
    GString *text = g_string_new(nullptr);
    TaskBins bins = view->task_bins;
    if (bins.task_count < view->run->task_count) {
        g_autofree char *tasks = caption_format_task_bin(
            (TaskBins){bins.task_count, bins.task_count, 1, bins.first_task}, 0);
        g_string_append_printf(text, " %s%s %s", view->task_noun, bins.task_count > 1 ? "s" : "",
                               tasks);
    }
    if (view->begin > 0)
        g_string_append_printf(text, " from %s", format_exact_time(view->begin).text);
    if (view->end < view->axis_end)
        g_string_append_printf(text, " %s %s", view->begin > 0 ? "to" : "up to",
                               format_exact_time(view->end).text);
    return g_string_free(g_string_prepend(text, view->is_partial ? "; showing" : ""), false);
}

char *caption_format_grid(const TimelineView *view)
{
    FormattedValue bin_duration =
        units_format_time(MAX(timeline_view_get_duration(view) / view->time_bin_count, 1));
    if (view->task_bins.tasks_per_bin == 1)
        return g_strdup_printf("a column is %s", bin_duration.text);
    return g_strdup_printf("a row is %s %ss; a column is %s",
                           units_format_count(view->task_bins.tasks_per_bin).text, view->task_noun,
                           bin_duration.text);
}

const char *caption_get_activity_label(const TimelineView *view, Activity activity)
{
    const char *default_label = activity_get_style(activity)->label, *name = nullptr;
    for (guint i = 0; activity == ACTIVITY_COLLECTIVE && i < view->collectives->len; i++) {
        const CollectiveSummary *summary = &g_array_index(view->collectives, CollectiveSummary, i);
        if (summary->site->kind == OP_SYNC)
            continue;
        if (name && strcmp(name, summary->name.text) != 0)
            return default_label;
        name = summary->name.text;
    }
    return name ? name : default_label;
}

static FormattedValue format_block_size(gint64 bytes)
{
    return bytes >= 1000 ? label_format_value((double)bytes, SWEEP_UNIT_BYTES, 4)
                         : units_format_bytes(bytes);
}

static char *format_collective(const CollectiveSummary *summary)
{
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "line %u: %s, %s", summary->site->line, summary->name.text,
                    format_block_size(summary->min_bytes).text);
    if (summary->max_bytes > summary->min_bytes)
        g_string_append_printf(text, " to %s", format_block_size(summary->max_bytes).text);
    const char *unit = collective_summary_get_block_unit(summary);
    if (*unit)
        g_string_append_printf(text, " per %s", unit);
    return g_string_free(text, false);
}

GPtrArray *caption_list_collectives(const TimelineView *view)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < view->collectives->len; i++) {
        const CollectiveSummary *summary = &g_array_index(view->collectives, CollectiveSummary, i);
        if (summary->site->kind != OP_SYNC)
            g_ptr_array_add(texts, format_collective(summary));
    }
    return texts;
}

char *caption_format_region(const Site *region)
{
    GString *path = g_string_new(nullptr);
    for (int depth = 0; region && depth < MAX_REGION_DEPTH; depth++) {
        const char *end = region->name;
        for (int length = 0; *end && length < MAX_REGION_NAME_LENGTH; length++)
            end = g_utf8_next_char(end);
        g_string_prepend(path, *end ? "..." : "");
        g_string_prepend_len(path, region->name, end - region->name);
        region = site_find_region(region);
        g_string_prepend(path, region ? " > " : "");
    }
    g_autofree char *text = g_string_free(g_string_prepend(path, region ? "..." : ""), false);
    return escape_line(text);
}

OperationName caption_format_operation(const OpDescriptor *descriptor)
{
    if (op_kind_is_collective(descriptor->kind))
        return collective_get_name(descriptor);
    OperationName name;
    g_strlcpy(name.text, descriptor->site->mnemonic, sizeof name.text);
    return name;
}

static Time choose_tick_step(const TimelineView *view, guint max_intervals)
{
    static const Time multiples[] = {1, 2, 5};
    for (Time power = 1;; power = saturating_multiply(power, 10))
        for (gsize i = 0; i < G_N_ELEMENTS(multiples); i++)
            if (saturating_multiply(power, multiples[i] * max_intervals) >=
                timeline_view_get_duration(view))
                return saturating_multiply(power, multiples[i]);
}

TimeTicks caption_choose_ticks(const TimelineView *view, guint max_intervals)
{
    /* The labels of a window far from 0 have more digits. */
    bool has_long_labels = view->begin / 10 > timeline_view_get_duration(view);
    Time step = choose_tick_step(view, has_long_labels ? MAX(max_intervals / 2, 1) : max_intervals);
    return (TimeTicks){step, view->begin / step + (view->begin % step > 0),
                       MIN(view->run->end, view->end) / step};
}

FormattedValue caption_format_tick(TimeTicks ticks, gint64 index)
{
    if (index == 0)
        return (FormattedValue){"0"};
    /* units_format_time() has four digits, and the step takes up to one of them. */
    return index < 1000 ? units_format_time((TimeSum)index * ticks.step)
                        : format_exact_time(index * ticks.step);
}
