/* The `html` back end for a sweep. */
#include "backends/visualization/sweep_page/sweep_page.h"

#include "backends/io/output_stream.h"
#include "backends/visualization/chart/chart_svg.h"
#include "backends/visualization/visualization.h"

#include <math.h>

static constexpr gint64 MAX_PAGE_BYTES = 19'900'000;
static constexpr gint64 MAX_POSITIONS = 30'000;

static void write_positions(JsonWriter *json, const GArray *positions)
{
    guint stride = (guint)page_compute_stride(positions->len, MAX_POSITIONS);
    page_begin_long_array(json, "positions");
    for (guint i = 0; i < positions->len; i += stride) {
        const PointPosition *position = &g_array_index(positions, PointPosition, i);
        json_begin_array(json, nullptr);
        json_write_int(json, nullptr, position->point_index);
        page_write_real(json, nullptr, round(position->x * 10) / 10);
        page_write_real(json, nullptr, round(position->y * 10) / 10);
        json_write_int(json, nullptr, position->is_marked);
        json_end_array(json);
    }
    json_end_array(json);
}

static void write_chart(JsonWriter *json, const SweepWriterContext *context)
{
    g_autoptr(Chart) chart = chart_new(context);
    g_autoptr(GArray) positions = g_array_new(false, false, sizeof(PointPosition));
    g_autoptr(GString) svg = g_string_new(nullptr);
    Sink *sink = sink_new(memory_stream_new(svg), false, nullptr);
    chart_write_svg(chart, sink, positions);
    sink_close(sink, nullptr);
    json_break_line(json, 0);
    json_write_string(json, "chart", svg->str);
    write_positions(json, positions);
}

static void write_colors(JsonWriter *json, const char *key, const ActivityStyle *style)
{
    json_begin_object(json, key);
    json_write_string(json, "light", style->light_color);
    json_write_string(json, "dark", style->dark_color);
    json_end_object(json);
}

/* The members of a run's data that page/theme.js reads. */
static void write_palette(JsonWriter *json)
{
    json_begin_array(json, "activities");
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        write_colors(json, nullptr, activity_get_style(activity));
    json_end_array(json);
    write_colors(json, "secondaryCompute", activity_get_secondary_style());
}

static void write_overview(JsonWriter *json, const SweepWriterContext *context,
                           const PageTemplate *run_page)
{
    page_write_string(json, "name", context->common.pattern_name);
    page_write_string(json, "command", context->common.command);
    page_write_string(json, "version", NCSIM_VERSION);
    write_palette(json);
    page_write_source_text(json, context->sweep->program->source);
    write_chart(json, context);
    sweep_page_write_points(json, context->sweep);
    page_begin_long_array(json, "runTemplate");
    json_write_string(json, nullptr, run_page->before_data);
    json_write_string(json, nullptr, run_page->after_data);
    json_end_array(json);
}

bool html_write_sweep(const SweepWriterContext *context, GError **error)
{
    Sink *sink = output_open_file(context->common.output, ".html", FILE_MAIN, error);
    if (!sink)
        return false;
    g_auto(PageTemplate) run_page = page_template_build();
    g_auto(PageTemplate) page = sweep_page_build_template(&run_page);

    /* The runs get the space that the rest leaves, so that is written to memory first. */
    g_autoptr(GString) head = g_string_new(page.before_data);
    JsonWriter json =
        json_writer_make(sink_new(memory_stream_new(head), false, nullptr), JSON_COMPACT);
    json_begin_object(&json, nullptr);
    write_overview(&json, context, &run_page);
    sink_close(json.sink, nullptr);
    sink_write(sink, head->str, head->len);

    json.sink = sink;
    if (!sweep_page_write_runs(&json, context,
                               MAX_PAGE_BYTES - (gint64)(head->len + strlen(page.after_data)),
                               error)) {
        sink_close(sink, nullptr);
        return false;
    }
    json_end_object(&json);
    sink_puts(sink, page.after_data);
    return sink_close(sink, error);
}
