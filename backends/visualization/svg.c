/* The `svg` back end: the heading, axes and legend around the plot. */
#include "backends/visualization/caption.h"
#include "backends/visualization/chart/labels.h"
#include "backends/visualization/svg_canvas.h"
#include "backends/visualization/visualization.h"

#include <string.h>

static const TimelineViewLimits limits = {.max_bar_operations = 4000,
                                          .max_bar_tasks = 64,
                                          .max_task_bins = 48,
                                          .max_time_bins = 400,
                                          .max_cells = 10000};

static constexpr int MARGIN = 24;
static constexpr int MAX_ROW_HEIGHT = 64;
static constexpr int FOOTER_HEIGHT = 72;
static constexpr int MAX_LEGEND_ROW_ENTRIES = 7;
static constexpr int LEGEND_ROW_HEIGHT = 22;
static constexpr int MAX_FOOTNOTE_LENGTH = 124; /* characters */

static double get_canvas_height(const SvgCanvas *canvas)
{
    return canvas->bottom + FOOTER_HEIGHT + canvas->stroke_legend_offset + canvas->footnote_height;
}

static void draw_text_with_units(const SvgCanvas *canvas, double x, double y,
                                 const char *attributes, const char *text)
{
    g_autofree char *replaced = caption_format_with_micro_sign(text);
    svg_draw_text(canvas->sink, x, y, attributes, replaced);
}

static void draw_heading(const SvgCanvas *canvas, const WriterContext *context)
{
    g_autofree char *title = svg_format_title(context);
    g_autofree char *result = caption_format_result(context->run);
    g_autofree char *window = caption_format_window(canvas->view);
    g_autofree char *subtitle = caption_format_subtitle(context->run, window);
    svg_begin_document(canvas->sink, get_canvas_height(canvas), title, result, context->command);
    sink_puts(canvas->sink,
              "<marker id=\"head\" refX=\"7\" refY=\"3\" markerWidth=\"8\" markerHeight=\"6\" "
              "orient=\"auto\"><path d=\"M0 0L8 3L0 6z\"/></marker>\n");
    svg_draw_rect(canvas->sink, 0, 0, CANVAS_WIDTH, get_canvas_height(canvas), "#fff");
    svg_draw_text(canvas->sink, MARGIN, 33, " font-size=\"21\" font-weight=\"bold\"", title);
    /* With a window, the subtitle can be too long for the default font size. */
    bool is_too_wide = *window && label_measure_width(subtitle, 15) > CANVAS_WIDTH - 2 * MARGIN;
    svg_draw_text(canvas->sink, MARGIN, 56, is_too_wide ? " font-size=\"11.5\"" : "", subtitle);
}

static void draw_time_axis(const SvgCanvas *canvas)
{
    TimeTicks ticks = caption_choose_ticks(canvas->view, 10);
    svg_canvas_begin_strokes(canvas, STROKE_GRIDLINE);
    for (gint64 tick = ticks.first_index; tick <= ticks.last_index; tick++) {
        double x = svg_canvas_get_x(canvas, tick * ticks.step);
        svg_draw_line(canvas->sink, x, PLOT_TOP, x, canvas->bottom + 6);
    }
    svg_draw_line(canvas->sink, canvas->left, canvas->bottom, PLOT_RIGHT, canvas->bottom);
    svg_canvas_end_group(canvas);

    sink_puts(canvas->sink, "<g text-anchor=\"middle\"" MUTED_FILL ">\n");
    for (gint64 tick = ticks.first_index; tick <= ticks.last_index; tick++)
        draw_text_with_units(canvas, svg_canvas_get_x(canvas, tick * ticks.step),
                             canvas->bottom + 23, "", caption_format_tick(ticks, tick).text);
    svg_canvas_end_group(canvas);
}

static char *format_row_label(const TimelineView *view, guint32 row)
{
    return g_strdup_printf("%s %u", view->task_noun,
                           task_bins_get_first_task(view->task_bins, row));
}

static void draw_task_axis(const SvgCanvas *canvas)
{
    guint32 stride = 1;
    while (stride * canvas->row_height < 20)
        stride *= 2;
    sink_puts(canvas->sink, "<g text-anchor=\"end\"" MUTED_FILL ">\n");
    for (guint32 row = 0; row < canvas->view->task_bins.bin_count; row += stride) {
        g_autofree char *label = format_row_label(canvas->view, row);
        svg_draw_text(canvas->sink, canvas->left - 10, svg_canvas_get_y(canvas, row) + 5, "",
                      label);
    }
    svg_canvas_end_group(canvas);
}

static void draw_aggregation_note(const SvgCanvas *canvas)
{
    g_autofree char *grid = caption_format_grid(canvas->view);
    g_autofree char *note = g_strdup_printf(
        "Aggregated: %s. Activities are %s by their share.", grid,
        canvas->view->task_bins.bin_count <= MAX_STACKED_ROWS ? "stacked" : "mixed");
    draw_text_with_units(canvas, MARGIN, PLOT_TOP - 9, " font-size=\"13\"" MUTED_FILL, note);
}

/* Each function draws a legend entry at `x`, and returns the x of the next entry. */

static double draw_legend_label(const SvgCanvas *canvas, double x, double y, const char *label)
{
    svg_draw_text(canvas->sink, x, y + 5, " font-size=\"14\"", label);
    return x + label_measure_width(label, 14) + 14;
}

static double draw_color_entry(const SvgCanvas *canvas, double x, const ActivityStyle *style,
                               const char *label)
{
    double y = canvas->bottom + 52;
    svg_draw_rect(canvas->sink, x, y - 7, 14, 14, style->light_color);
    return draw_legend_label(canvas, x + 19, y, label);
}

static double draw_stroke_entry(const SvgCanvas *canvas, double x, StrokeKind stroke,
                                const char *label)
{
    double y = canvas->bottom + 52 + canvas->stroke_legend_offset;
    svg_canvas_begin_strokes(canvas, stroke);
    svg_draw_line(canvas->sink, x, y, x + 26, y);
    svg_canvas_end_group(canvas);
    return draw_legend_label(canvas, x + 32, y, label);
}

static void draw_legend(const SvgCanvas *canvas)
{
    const TimelineView *view = canvas->view;
    double x = MARGIN;
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        if (view->has_activity[activity])
            x = draw_color_entry(canvas, x, activity_get_style(activity),
                                 caption_get_activity_label(view, activity));
        if (activity == ACTIVITY_COMPUTE && view->secondary_line) {
            const ActivityStyle *style = activity_get_secondary_style();
            g_autofree char *label =
                g_strdup_printf("%s, line %u", style->label, view->secondary_line);
            x = draw_color_entry(canvas, x, style, label);
        }
    }
    if (canvas->stroke_legend_offset > 0)
        x = MARGIN;
    if (canvas->arrow_count > 0)
        x = draw_stroke_entry(canvas, x, STROKE_ARROW, "message");
    if (canvas->connector_count > 0)
        x = draw_stroke_entry(canvas, x, STROKE_CONNECTOR, "one collective");
    if (canvas->wait_count > 0)
        draw_stroke_entry(canvas, x, STROKE_WAIT, "waits for");
}

/* Lists as many of `collectives` as fit in one row. */
static void draw_footnote(const SvgCanvas *canvas, const GPtrArray *collectives)
{
    g_autoptr(GString) text = g_string_new(collectives->pdata[0]);
    guint count = 1;
    for (; count < collectives->len &&
           text->len + strlen(collectives->pdata[count]) <= MAX_FOOTNOTE_LENGTH;
         count++)
        g_string_append_printf(text, "; %s", (const char *)collectives->pdata[count]);
    if (count < collectives->len)
        g_string_append_printf(text, "; and %u more", collectives->len - count);
    text->str[0] = g_ascii_toupper(text->str[0]);
    svg_draw_text(canvas->sink, MARGIN, get_canvas_height(canvas) - 14,
                  " font-size=\"13\"" MUTED_FILL, text->str);
}

static void count_strokes(SvgCanvas *canvas)
{
    const TimelineView *view = canvas->view;
    for (guint32 i = 0; i < view->bars->len; i++) {
        const Bar *bar = timeline_view_get_bar(view, i);
        canvas->arrow_count += (guint)timeline_view_has_arrow(view, bar);
        canvas->connector_count +=
            (guint)(bar_has_connector(bar) && timeline_view_has_interval(view, bar->end, bar->end));
    }
    canvas->wait_count = view->end == view->axis_end ? view->run->deadlock_cycle->len : 0;
}

static int count_legend_entries(const SvgCanvas *canvas)
{
    int entry_count = (canvas->arrow_count > 0) + (canvas->connector_count > 0) +
                      (canvas->wait_count > 0) + (canvas->view->secondary_line > 0);
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        entry_count += canvas->view->has_activity[activity];
    return entry_count;
}

static SvgCanvas compute_layout(Sink *sink, const TimelineView *view, bool has_footnote)
{
    SvgCanvas canvas = {
        .sink = sink, .view = view, .footnote_height = has_footnote ? LEGEND_ROW_HEIGHT : 0};
    if (view->bars)
        count_strokes(&canvas);
    guint32 row_count = view->task_bins.bin_count;
    g_autofree char *widest_label = format_row_label(view, row_count - 1);
    canvas.stroke_legend_offset =
        count_legend_entries(&canvas) > MAX_LEGEND_ROW_ENTRIES ? LEGEND_ROW_HEIGHT : 0;
    canvas.left = MARGIN + 4 + 8 * (double)strlen(widest_label);
    canvas.row_height =
        MIN(MAX_ROW_HEIGHT,
            (PLOT_HEIGHT - canvas.stroke_legend_offset - canvas.footnote_height) / row_count);
    canvas.bottom = PLOT_TOP + canvas.row_height * row_count;
    if (view->bars)
        canvas.bar_height =
            canvas.row_height * (canvas.arrow_count + canvas.wait_count > 0 ? 0.45 : 0.7);
    else /* blended rows overlap by 1 px, so that rounding leaves no gaps */
        canvas.bar_height =
            row_count <= MAX_STACKED_ROWS ? 0.85 * canvas.row_height : canvas.row_height + 1;
    return canvas;
}

bool svg_write(const WriterContext *context, GError **error)
{
    if (!timeline_view_check_window(context->run, context->options, error))
        return false;
    Sink *sink = output_open_file(context->output, ".svg", FILE_MAIN, error);
    if (!sink)
        return false;
    g_autoptr(TimelineView) view = timeline_view_new(context->run, context->options, limits);
    g_autoptr(GPtrArray) collectives = caption_list_collectives(view);
    SvgCanvas canvas = compute_layout(sink, view, collectives->len > 0);
    draw_heading(&canvas, context);
    draw_time_axis(&canvas);
    draw_task_axis(&canvas);
    if (view->bars) {
        svg_canvas_draw_operations(&canvas);
    } else {
        svg_canvas_draw_grid(&canvas);
        draw_aggregation_note(&canvas);
    }
    draw_legend(&canvas);
    if (collectives->len > 0)
        draw_footnote(&canvas, collectives);
    sink_puts(sink, "</svg>\n");
    return sink_close(sink, error);
}
