#include "backends/visualization/chart/legend.h"

#include "backends/visualization/chart/labels.h"
#include "backends/visualization/chart/style.h"
#include "backends/visualization/svg_canvas.h"

#include <math.h>

static constexpr int FONT_SIZE = 15;
static constexpr double ROW_HEIGHT = 22;
static constexpr double SYMBOL_WIDTH = 40;
static constexpr double LABEL_OFFSET = SYMBOL_WIDTH + 7;
static constexpr double ENTRY_GAP = 20;
static constexpr double MAX_TITLE_WIDTH = 330;
static constexpr guint GRADED_ENTRY_COUNT = 6;

typedef enum {
    ENTRY_SERIES,
    ENTRY_IDEAL,
    ENTRY_CROSSOVER,
    ENTRY_FAILURE,
} EntryKind;

typedef struct {
    EntryKind kind;
    guint index; /* of the series; or the SweepStatus */
    const char *label;
    double x, y; /* relative to the legend */
} LegendEntry;

static void add_entry(GArray *entries, EntryKind kind, guint index, const char *label)
{
    g_array_append_val(entries, ((LegendEntry){.kind = kind, index, label}));
}

static GArray *list_entries(const ChartFigure *figure)
{
    GArray *entries = g_array_new(false, false, sizeof(LegendEntry));
    guint series_count = figure->series->len;
    guint listed_count = series_count > CHART_MAX_STYLED_SERIES ? GRADED_ENTRY_COUNT : series_count;
    for (guint i = 0; i < listed_count; i++) {
        guint series = i * (series_count - 1) / MAX(listed_count - 1, 1);
        if (*figure_get_series(figure, series)->label)
            add_entry(entries, ENTRY_SERIES, series, figure_get_series(figure, series)->label);
    }
    bool has_ideal = false, has_crossover = false;
    for (guint i = 0; i < figure->panels->len; i++) {
        const ChartPanel *panel = figure->panels->pdata[i];
        has_ideal |= panel->ideal->len > 0;
        has_crossover |= panel->crossovers->len > 0;
    }
    if (has_ideal)
        add_entry(entries, ENTRY_IDEAL, 0, "ideal");
    if (has_crossover)
        add_entry(entries, ENTRY_CROSSOVER, 0, "crossover");
    for (SweepStatus status = SWEEP_STATUS_DEADLOCK; status <= SWEEP_STATUS_ERROR; status++)
        if (figure_shows_failure(figure, status))
            add_entry(entries, ENTRY_FAILURE, status, sweep_status_get_name(status));
    return entries;
}

static char *format_title(const ChartFigure *figure)
{
    if (!*figure->legend_title)
        return g_strdup("");
    g_autofree char *names = label_shorten(figure->legend_title, FONT_SIZE, MAX_TITLE_WIDTH);
    if (figure->series->len > CHART_MAX_STYLED_SERIES)
        return g_strdup_printf("%s (%u lines):", names, figure->series->len);
    return g_strconcat(names, ":", nullptr);
}

static double measure_entry(const LegendEntry *entry)
{
    return LABEL_OFFSET + label_measure_width(entry->label, FONT_SIZE) + ENTRY_GAP;
}

/* The entries follow the title in one row if they fit, else they form columns. Returns the height.
 */
static double lay_out_entries(GArray *entries, const char *title, double width)
{
    double title_width = *title ? label_measure_width(title, FONT_SIZE) + 12 : 0;
    double x = title_width, column_width = 0;
    for (guint i = 0; i < entries->len; i++) {
        LegendEntry *entry = &g_array_index(entries, LegendEntry, i);
        entry->x = x;
        x += measure_entry(entry);
        column_width = fmax(column_width, measure_entry(entry));
    }
    if (x - ENTRY_GAP <= width)
        return entries->len > 0 ? ROW_HEIGHT : 0;
    bool is_title_above = title_width > width / 5 || title_width + 2 * column_width > width;
    double left = is_title_above ? 0 : title_width, top = is_title_above && *title ? ROW_HEIGHT : 0;
    guint column_count = MAX((guint)((width + ENTRY_GAP - left) / column_width), 1), row_count = 0;
    for (guint i = 0; i < entries->len; i++) {
        LegendEntry *entry = &g_array_index(entries, LegendEntry, i);
        row_count += i % column_count == 0;
        entry->x = left + i % column_count * column_width;
        entry->y = top + (row_count - 1) * ROW_HEIGHT;
    }
    return top + row_count * ROW_HEIGHT;
}

double legend_measure_height(const ChartFigure *figure, double width)
{
    g_autoptr(GArray) entries = list_entries(figure);
    g_autofree char *title = format_title(figure);
    return lay_out_entries(entries, title, width);
}

static void draw_symbol(Sink *sink, const ChartFigure *figure, const LegendEntry *entry, double x,
                        double y)
{
    FormattedValue left = format_px(x), middle = format_px(y), length = format_px(SYMBOL_WIDTH);
    if (entry->kind == ENTRY_SERIES) {
        SeriesStyle style = figure_get_style(figure, entry->index);
        style_begin_group(&style, sink);
        sink_printf(sink, "<path stroke-width=\"2.4\" stroke-dasharray=\"%s\" d=\"M%s %sh%s\"/>\n",
                    style.dashes, left.text, middle.text, length.text);
        if (style.marker)
            style_draw_marker(&style, sink, x + SYMBOL_WIDTH / 2, y, nullptr);
    } else {
        sink_puts(sink, "<g stroke=\"" TEXT_COLOR "\" fill=\"none\">");
    }
    if (entry->kind == ENTRY_IDEAL)
        sink_printf(sink, "<path " IDEAL_STROKE " d=\"M%s %sh%s\"/>\n", left.text, middle.text,
                    length.text);
    if (entry->kind == ENTRY_CROSSOVER)
        sink_printf(sink, "<circle cx=\"%s\" cy=\"%s\" r=\"8\" stroke-width=\"1.3\"/>\n",
                    format_px(x + SYMBOL_WIDTH - 8).text, middle.text);
    if (entry->kind == ENTRY_FAILURE)
        draw_failure_symbol(sink, entry->index, x + SYMBOL_WIDTH - 6, y);
    sink_puts(sink, "</g>\n");
}

void legend_draw(Sink *sink, const ChartFigure *figure, Rectangle bounds)
{
    g_autoptr(GArray) entries = list_entries(figure);
    g_autofree char *title = format_title(figure);
    lay_out_entries(entries, title, bounds.right - bounds.left);
    double first_y = bounds.top + ROW_HEIGHT / 2;
    sink_puts(sink, "<g class=\"legend\">\n");
    if (*title)
        svg_draw_text(sink, bounds.left, first_y + 5, MUTED_FILL, title);
    for (guint i = 0; i < entries->len; i++) {
        const LegendEntry *entry = &g_array_index(entries, LegendEntry, i);
        double x = bounds.left + entry->x, y = first_y + entry->y;
        g_autofree char *label =
            label_shorten(entry->label, FONT_SIZE, bounds.right - x - LABEL_OFFSET + 1);
        draw_symbol(sink, figure, entry, x, y);
        svg_draw_text(sink, x + LABEL_OFFSET, y + 5, "", label);
    }
    sink_puts(sink, "</g>\n");
}
