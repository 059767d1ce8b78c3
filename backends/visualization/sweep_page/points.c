#include "backends/visualization/chart/value_names.h"
#include "backends/visualization/sweep_page/sweep_page.h"

/* Shared by all points. */
static constexpr gint64 MAX_LINE_ROWS = 60'000;
static constexpr gint64 MAX_MESSAGE_BYTES = 500'000;
static constexpr gint64 MAX_LINES_PER_POINT = 200;
static constexpr gint64 MAX_BYTES_PER_MESSAGE = 2000;
/* In a larger sweep, the costs are rounded to 4 significant digits. */
static constexpr guint MAX_EXACT_POINT_COUNT = 10'000;

static void write_dimensions(JsonWriter *json, const Sweep *sweep)
{
    Sweep *named = named_sweep_new(sweep);
    page_begin_long_array(json, "dimensions");
    for (guint i = 0; i < sweep->dimension_count; i++) {
        const SweepDimension *dimension = &sweep->dimensions[i];
        json_begin_object(json, nullptr);
        page_write_string(json, "name", dimension->name);
        json_write_int(json, "stride", dimension->stride);
        json_write_bool(json, "isSeed", dimension->role == SWEEP_ROLE_SEED);
        json_begin_array(json, "values");
        for (guint j = 0; j < dimension->value_count; j++)
            page_write_string(json, nullptr, dimension->values[j].text);
        json_end_array(json);
        if (named->dimensions[i].unit != dimension->unit) {
            json_begin_array(json, "valueNames");
            for (guint j = 0; j < dimension->value_count; j++)
                page_write_string(json, nullptr, named->dimensions[i].values[j].text);
            json_end_array(json);
        }
        json_end_object(json);
    }
    json_end_array(json);
    named_sweep_free(named);
}

static void write_costs(JsonWriter *json, const Sweep *sweep, const TimeBreakdown *breakdown)
{
    json_begin_array(json, nullptr);
    for (Cost cost = 0; cost < COST_COUNT; cost++) {
        if (sweep->point_count <= MAX_EXACT_POINT_COUNT)
            json_write_time(json, nullptr, breakdown->path[cost]);
        else
            json_write_real(json, nullptr, "%.4g", (double)breakdown->path[cost] / TIME_NS);
    }
    json_end_array(json);
}

static gint compare_by_descending_path_time(gconstpointer left, gconstpointer right)
{
    Time a = breakdown_sum_path(&(*(LineTotals *const *)left)->breakdown);
    Time b = breakdown_sum_path(&(*(LineTotals *const *)right)->breakdown);
    return (a < b) - (a > b);
}

/* The costliest lines on the critical path, and whether they are all of its lines. */
static void write_lines(JsonWriter *json, const Sweep *sweep, const GArray *lines)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (guint i = 0; i < lines->len; i++)
        if (breakdown_sum_path(&g_array_index(lines, LineTotals, i).breakdown) > 0)
            g_ptr_array_add(sorted, &g_array_index(lines, LineTotals, i));
    g_ptr_array_sort(sorted, compare_by_descending_path_time);
    gint64 max_count = MIN(MAX_LINE_ROWS / sweep->point_count, MAX_LINES_PER_POINT);
    json_begin_array(json, nullptr);
    for (guint i = 0; i < MIN(sorted->len, max_count); i++) {
        const LineTotals *line = sorted->pdata[i];
        json_begin_array(json, nullptr);
        json_write_int(json, nullptr, line->line);
        write_costs(json, sweep, &line->breakdown);
        json_end_array(json);
    }
    json_end_array(json);
    json_write_int(json, nullptr, sorted->len);
}

static void write_message(JsonWriter *json, const Sweep *sweep, const char *message,
                          gint64 max_bytes)
{
    g_autofree char *stripped = page_strip_source_directory(message, sweep->program->source);
    g_autoptr(GString) text = g_string_new(stripped);
    if ((gint64)text->len > max_bytes)
        g_string_append(g_string_truncate(text, (gsize)max_bytes), "…");
    json_write_string(json, nullptr, text->str);
}

void sweep_page_write_points(JsonWriter *json, const Sweep *sweep)
{
    write_dimensions(json, sweep);
    json_begin_array(json, "costNames");
    for (Cost cost = 0; cost < COST_COUNT; cost++)
        json_write_string(json, nullptr, cost_get_name(cost));
    json_end_array(json);

    gint64 error_count = 0;
    for (guint i = 0; i < sweep->point_count; i++)
        error_count += sweep->points[i].status == SWEEP_STATUS_ERROR;
    gint64 max_message_bytes = MIN(MAX_MESSAGE_BYTES / MAX(error_count, 1), MAX_BYTES_PER_MESSAGE);
    page_begin_long_array(json, "points");
    for (const SweepPoint *point = sweep->points; point < sweep->points + sweep->point_count;
         point++) {
        json_begin_array(json, nullptr);
        json_write_string(json, nullptr, sweep_status_get_name(point->status));
        if (point->status == SWEEP_STATUS_ERROR) {
            write_message(json, sweep, point->message, max_message_bytes);
        } else {
            write_costs(json, sweep, &point->breakdown);
            write_lines(json, sweep, point->lines);
        }
        json_end_array(json);
    }
    json_end_array(json);
}
