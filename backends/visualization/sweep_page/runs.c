/* Divides the size of the page among the runs that it embeds. */
#include "backends/visualization/page_data.h"
#include "backends/visualization/sweep_page/sweep_page.h"

#include <math.h>

/* Estimates of the size of a run's data. */
static constexpr gint64 FIXED_BYTES = 2000;
static constexpr gint64 LINE_BYTES = 280;
static constexpr gint64 OPERATION_BYTES = 120;
static constexpr gint64 LINK_STATS_BYTES = 30'000;
/* The range of the `max_bytes` of page_write_run(). A single run's page reaches its limits at the
 * maximum. */
static constexpr gint64 MIN_DETAIL_BYTES = 4000;
static constexpr gint64 MAX_DETAIL_BYTES = 32'000'000;
static constexpr double GOLDEN_RATIO = 1.618033988749895;
static constexpr gint64 SEPARATOR_BYTES = sizeof ",\n[99999,]";

static bool write_run(Sink *sink, const WriterContext *context, gconstpointer detail_bytes,
                      GError **error)
{
    /* A point that ends before the window begins is shown whole. */
    const ViewWindow *window = timeline_view_check_window(context->run, context->options, nullptr)
                                   ? context->options
                                   : nullptr;
    JsonWriter json = json_writer_make(sink, JSON_COMPACT);
    json_begin_object(&json, nullptr);
    bool ok = page_write_run(&json, context, window, *(const gint64 *)detail_bytes, error);
    json_end_object(&json);
    return ok;
}

/* About `fraction` of the points that have a run. Multiples of the golden ratio are evenly spread
 * modulo 1, and unlike a stride they sample every value of each dimension. */
static GArray *select_points(const Sweep *sweep, double fraction)
{
    GArray *indices = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < sweep->point_count; i++)
        if (sweep->points[i].status != SWEEP_STATUS_ERROR && fmod(i * GOLDEN_RATIO, 1) < fraction)
            g_array_append_val(indices, i);
    return indices;
}

/* For all points. A small run needs less than `detail_bytes`, which leaves more for the others. */
static gint64 estimate_total_bytes(const Sweep *sweep, gint64 detail_bytes)
{
    gint64 total_bytes = 0;
    for (const SweepPoint *point = sweep->points; point < sweep->points + sweep->point_count;
         point++) {
        if (point->status == SWEEP_STATUS_ERROR)
            continue;
        gint64 item_count =
            MIN(point->operation_count + point->collective_message_count, MAX_DETAIL_BYTES);
        total_bytes += FIXED_BYTES + LINE_BYTES * point->lines->len +
                       MIN(LINK_STATS_BYTES + OPERATION_BYTES * item_count, detail_bytes);
    }
    return total_bytes;
}

static gint64 choose_detail_bytes(const Sweep *sweep, gint64 max_bytes)
{
    gint64 detail_bytes = MAX_DETAIL_BYTES;
    while (detail_bytes > MIN_DETAIL_BYTES && estimate_total_bytes(sweep, detail_bytes) > max_bytes)
        detail_bytes -= detail_bytes / 16;
    return detail_bytes;
}

static gint64 sum_sizes(const GPtrArray *reports)
{
    gint64 total_bytes = 0;
    for (guint i = 0; i < reports->len; i++)
        total_bytes += (gint64)g_bytes_get_size(reports->pdata[i]) + SEPARATOR_BYTES;
    return total_bytes;
}

static void write_reports(JsonWriter *json, const GArray *indices, const GPtrArray *reports)
{
    for (guint i = 0; i < indices->len; i++) {
        gsize size;
        gconstpointer text = g_bytes_get_data(reports->pdata[i], &size);
        json_break_line(json, 0);
        json_begin_array(json, nullptr);
        json_write_int(json, nullptr, g_array_index(indices, guint, i));
        sink_puts(json->sink, ",");
        sink_write(json->sink, text, size);
        json_end_array(json);
    }
}

bool sweep_page_write_runs(JsonWriter *json, const SweepWriterContext *context, gint64 max_bytes,
                           GError **error)
{
    const Sweep *sweep = context->sweep;
    page_begin_long_array(json, "runs");
    /* `budget` is in terms of the estimates, and shrinks for as long as they prove too low. */
    for (gint64 budget = max_bytes; budget >= MIN_DETAIL_BYTES;) {
        gint64 detail_bytes = choose_detail_bytes(sweep, budget);
        gint64 estimated_bytes = MAX(estimate_total_bytes(sweep, detail_bytes), 1);
        g_autoptr(GArray) indices = select_points(sweep, (double)budget / (double)estimated_bytes);
        PointReportRequest request = {&g_array_index(indices, guint, 0), indices->len, write_run,
                                      &detail_bytes};
        if (indices->len == 0)
            break;
        g_autoptr(GPtrArray) reports = context->create_reports(context, &request, error);
        if (!reports)
            return false;
        gint64 total_bytes = sum_sizes(reports);
        if (total_bytes <= max_bytes) {
            write_reports(json, indices, reports);
            break;
        }
        budget = (gint64)((double)MIN(budget, estimated_bytes) * 0.85 * (double)max_bytes /
                          (double)total_bytes);
    }
    json_end_array(json);
    return true;
}
