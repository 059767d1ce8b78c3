#include "backends/visualization/caption.h"
#include "backends/visualization/page_json.h"

static constexpr int MAX_REGIONS = 1000;

/* Returns the number of regions written. */
static guint write_regions(JsonWriter *json, const Run *run)
{
    guint region_count = 0;
    page_begin_long_array(json, "regions");
    for (guint id = 0; id < run->sites->len && region_count < MAX_REGIONS; id++) {
        const Site *site = run->sites->pdata[id];
        if (!site->is_region)
            continue;
        g_autofree char *path = caption_format_region(site);
        json_begin_array(json, nullptr);
        json_write_int(json, nullptr, id);
        json_write_string(json, nullptr, path);
        json_end_array(json);
        region_count++;
    }
    json_end_array(json);
    return region_count;
}

static void write_colors(JsonWriter *json, const ActivityStyle *style)
{
    json_write_string(json, "light", style->light_color);
    json_write_string(json, "dark", style->dark_color);
}

static void write_styles(JsonWriter *json, const TimelineView *view)
{
    json_begin_array(json, "activities");
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        const ActivityStyle *style = activity_get_style(activity);
        json_begin_object(json, nullptr);
        json_write_string(json, "label", caption_get_activity_label(view, activity));
        write_colors(json, style);
        json_write_bool(json, "isUsed", view->has_activity[activity]);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_object(json, "secondaryCompute");
    json_write_int(json, "line", view->secondary_line);
    write_colors(json, activity_get_secondary_style());
    json_end_object(json);
}

static void write_grid(JsonWriter *json, const TimelineView *view, bool has_regions)
{
    gsize cell_count = (gsize)view->task_bins.bin_count * view->time_bin_count;
    g_autoptr(GByteArray) shares = g_byte_array_new();
    json_break_line(json, 0);
    json_begin_object(json, "grid");
    json_write_int(json, "tasksPerBin", view->task_bins.tasks_per_bin);
    json_write_int(json, "timeBinCount", view->time_bin_count);
    json_begin_array(json, "lines");
    for (gsize i = 0; i < cell_count; i++) {
        json_write_int(json, nullptr, view->cells[i].site ? view->cells[i].site->line : 0);
        g_byte_array_append(shares, view->cells[i].shares, ACTIVITY_COUNT);
    }
    json_end_array(json);
    json_begin_array(json, "regionIds");
    for (gsize i = 0; has_regions && i < cell_count; i++)
        json_write_int(json, nullptr, site_get_region_id(view->cells[i].site));
    json_end_array(json);
    g_autofree char *encoded = g_base64_encode(shares->data, shares->len);
    json_write_unescaped_string(json, "shares", encoded);
    json_end_object(json);
}

static void write_window(JsonWriter *json, const TimelineView *view)
{
    json_begin_object(json, "window");
    json_write_int(json, "firstTask", view->task_bins.first_task);
    json_write_int(json, "taskCount", view->task_bins.task_count);
    json_write_time(json, "begin", view->begin);
    json_write_time(json, "end", view->end);
    json_end_object(json);
}

void page_write_timeline(JsonWriter *json, const TimelineView *view)
{
    json_write_time(json, "axisDuration", view->axis_end);
    if (view->is_partial)
        write_window(json, view);
    json_write_string(json, "taskNoun", view->task_noun);
    write_styles(json, view);
    guint region_count = write_regions(json, view->run);
    if (!view->bars)
        write_grid(json, view, region_count > 0);
}
