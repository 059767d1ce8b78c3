#include "backends/visualization/chart/chart_svg.h"

#include "backends/visualization/chart/labels.h"
#include "backends/visualization/chart/legend.h"
#include "backends/visualization/svg_canvas.h"
#include "backends/visualization/visualization.h"

#include <math.h>

static constexpr double MARGIN = 24;
static constexpr double CONTENT_WIDTH = CANVAS_WIDTH - 2 * MARGIN;
static constexpr double SLIDE_HEIGHT = 540; /* 16:9; exceeded only to keep MIN_PANEL_HEIGHT */
static constexpr double HEADING_HEIGHT = 72;
static constexpr double MIN_PANEL_HEIGHT = 290;
static constexpr double PANEL_GAP = 14;
static constexpr double FIGURE_GAP = 12;
static constexpr double NOTE_HEIGHT = 18;
static constexpr int NOTE_FONT_SIZE = 13;

static void draw_shortened_text(Sink *sink, double y, const char *attributes, double font_size,
                                const char *text)
{
    g_autofree char *shortened = label_shorten(text, font_size, CONTENT_WIDTH);
    svg_draw_text(sink, MARGIN, y, attributes, shortened);
}

/* Joins consecutive notes that fit in one row. */
static GPtrArray *list_note_rows(const GPtrArray *notes)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < notes->len; i++) {
        g_autofree char *joined =
            rows->len > 0 ? g_strjoin(" ", rows->pdata[rows->len - 1], notes->pdata[i], nullptr)
                          : nullptr;
        bool is_within_width =
            joined && label_measure_width(joined, NOTE_FONT_SIZE) <= CONTENT_WIDTH;
        if (is_within_width)
            g_ptr_array_remove_index(rows, rows->len - 1);
        g_ptr_array_add(rows, g_strdup(is_within_width ? joined : notes->pdata[i]));
    }
    return rows;
}

/* Returns the y of the figure's bottom. */
static double draw_figure(Sink *sink, const ChartFigure *figure, double top, double panel_height,
                          GArray *positions)
{
    guint panel_count = figure->panels->len;
    double width = (CONTENT_WIDTH + PANEL_GAP) / panel_count, bottom = top + panel_height;
    for (guint i = 0; i < panel_count; i++) {
        double left = MARGIN + i * width;
        plot_draw_panel(sink, figure, figure->panels->pdata[i],
                        (Rectangle){left, top, left + width - PANEL_GAP, bottom}, positions);
    }
    legend_draw(sink, figure,
                (Rectangle){.left = MARGIN,
                            .top = bottom + FIGURE_GAP / 2,
                            .right = MARGIN + CONTENT_WIDTH});
    return bottom + legend_measure_height(figure, CONTENT_WIDTH) + FIGURE_GAP;
}

void chart_write_svg(const Chart *chart, Sink *sink, GArray *positions)
{
    g_autoptr(GPtrArray) note_rows = list_note_rows(chart->notes);
    const GPtrArray *figures = chart->figures;
    double fixed_height = HEADING_HEIGHT + note_rows->len * NOTE_HEIGHT + MARGIN / 2;
    for (guint i = 0; i < figures->len; i++)
        fixed_height += legend_measure_height(figures->pdata[i], CONTENT_WIDTH) + FIGURE_GAP;
    double panel_height = fmax((SLIDE_HEIGHT - fixed_height) / figures->len, MIN_PANEL_HEIGHT);
    double height = fixed_height + figures->len * panel_height;

    svg_begin_document(sink, height, chart->title, chart->subtitle, chart->command);
    svg_draw_rect(sink, 0, 0, CANVAS_WIDTH, height, "#fff");
    draw_shortened_text(sink, 33, " font-size=\"21\" font-weight=\"bold\"", 24, chart->title);
    draw_shortened_text(sink, 56, "", 15, chart->subtitle);
    double y = HEADING_HEIGHT;
    for (guint i = 0; i < figures->len; i++)
        y = draw_figure(sink, figures->pdata[i], y, panel_height, positions);
    for (guint i = 0; i < note_rows->len; i++)
        draw_shortened_text(sink, y + (i + 0.7) * NOTE_HEIGHT,
                            " class=\"note\" font-size=\"13\"" MUTED_FILL, NOTE_FONT_SIZE,
                            note_rows->pdata[i]);
    sink_puts(sink, "</svg>\n");
}

bool svg_write_sweep(const SweepWriterContext *context, GError **error)
{
    Sink *sink = output_open_file(context->common.output, ".svg", FILE_MAIN, error);
    if (!sink)
        return false;
    g_autoptr(Chart) chart = chart_new(context);
    chart_write_svg(chart, sink, nullptr);
    return sink_close(sink, error);
}
