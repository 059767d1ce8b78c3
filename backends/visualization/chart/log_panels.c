/* Panels of the pattern's LOGS. Tables of different points correspond if they are the first ones
 * that a source line logs, and their columns if they have the same heading and aggregate. */
#include "backends/io/escape.h"
#include "backends/sweep/log_sample.h"
#include "backends/visualization/chart/figure.h"

#include <math.h>

typedef struct {
    guint32 line;
    const LogColumn *column; /* of the reference point */
    gsize row;
} CellKey;

static const LogTable *find_table(const SweepPoint *point, guint32 line)
{
    for (guint i = 0; point->log_tables && i < point->log_tables->len; i++)
        if (g_array_index(point->log_tables, LogTable, i).line == line)
            return &g_array_index(point->log_tables, LogTable, i);
    return nullptr;
}

static const LogColumn *find_column(const SweepPoint *point, const CellKey *key)
{
    const LogTable *table = find_table(point, key->line);
    for (guint i = 0; table && i < table->column_count; i++) {
        const LogColumn *column = &table->columns[i];
        if (g_str_equal(column->heading, key->column->heading) &&
            g_str_equal(column->function, key->column->function))
            return column;
    }
    return nullptr;
}

/* Larger values would overflow in the computation of an axis. */
static double get_cell(const SweepPoint *point, gconstpointer data)
{
    const CellKey *key = data;
    const LogColumn *column = find_column(point, key);
    double value = column && key->row < column->count ? column->values[key->row] : (double)NAN;
    return fabs(value) < 1e100 ? value : (double)NAN;
}

/* The successful point with the most logged rows, or null if no point has any. */
static const SweepPoint *find_reference_point(const Sweep *sweep)
{
    const SweepPoint *reference = nullptr;
    gsize max_row_count = 0;
    for (const SweepPoint *point = sweep->points; point < sweep->points + sweep->point_count;
         point++) {
        gsize row_count = 0;
        for (guint i = 0;
             point->status == SWEEP_STATUS_OK && point->log_tables && i < point->log_tables->len;
             i++)
            row_count += g_array_index(point->log_tables, LogTable, i).row_count;
        if (row_count > max_row_count) {
            reference = point;
            max_row_count = row_count;
        }
    }
    return reference;
}

/* Returns a CellKey for each column of the reference point. */
static GArray *list_columns(const SweepPoint *reference)
{
    GArray *keys = g_array_new(false, false, sizeof(CellKey));
    for (guint i = 0; reference && i < reference->log_tables->len; i++) {
        const LogTable *table = &g_array_index(reference->log_tables, LogTable, i);
        for (guint j = 0; find_table(reference, table->line) == table && j < table->column_count;
             j++)
            g_array_append_val(keys, ((CellKey){table->line, &table->columns[j], 0}));
    }
    return keys;
}

static ChartQuantity describe_column(const LogColumn *column)
{
    bool is_plain = g_str_equal(column->function, "all data") ||
                    column->aggregate == AGGREGATE_ONLY || !*column->function;
    g_autofree char *title = is_plain
                                 ? g_strdup(column->heading)
                                 : g_strdup_printf("%s (%s)", column->heading, column->function);
    return (ChartQuantity){.title = escape_line(title),
                           column->aggregate == AGGREGATE_HISTOGRAM ? SWEEP_UNIT_NUMBER
                                                                    : infer_unit(column->heading)};
}

static void add_omission_note(Chart *chart)
{
    chart_add_note(
        chart, g_strdup_printf("Only the first %u columns of LOGS are drawn.", CHART_MAX_PANELS));
}

/* Whether the column only repeats a constant, or the value of a dimension. */
static bool is_redundant(const Sweep *sweep, const SweepPoint *reference, const CellKey *key)
{
    for (guint candidate = 0; candidate <= sweep->dimension_count; candidate++) {
        bool is_equal = true;
        for (guint i = 0; is_equal && i < sweep->point_count; i++) {
            double expected = candidate < sweep->dimension_count
                                  ? sweep_get_value(&sweep->dimensions[candidate], i)->number
                                  : get_cell(reference, key);
            is_equal = sweep->points[i].status != SWEEP_STATUS_OK ||
                       !islessgreater(get_cell(&sweep->points[i], key), expected);
        }
        if (is_equal)
            return true;
    }
    return false;
}

void chart_add_logged_values(Chart *chart, ChartFigure *figure)
{
    const SweepPoint *reference = find_reference_point(chart->sweep);
    g_autoptr(GArray) keys = list_columns(reference);
    guint panel_count = 0;
    for (guint i = 0; i < keys->len; i++) {
        const CellKey *key = &g_array_index(keys, CellKey, i);
        if (key->column->count > 1 || is_redundant(chart->sweep, reference, key))
            continue;
        if (++panel_count > CHART_MAX_PANELS) {
            add_omission_note(chart);
            return;
        }
        if (figure->panels->len == CHART_MAX_PANELS) {
            figure = figure_new(chart, figure->x_dimension);
            g_ptr_array_add(chart->figures, figure);
        }
        ChartPanel *panel = figure_add_sweep_panel(figure, chart->sweep,
                                                   describe_column(key->column), get_cell, key);
        panel_find_crossovers(panel, figure, chart, false);
    }
}

/* Averages each row over the seeds. */
static void fill_curve(GArray *curve, const ChartFigure *figure, const Sweep *sweep,
                       guint point_index, CellKey x_key, CellKey y_key)
{
    for (; x_key.row < LOG_SAMPLE_MAX_ROW_COUNT; x_key.row++, y_key.row++) {
        ChartPoint x = figure_summarize_seeds(figure, sweep, point_index, get_cell, &x_key);
        if (x.sample_count == 0)
            continue;
        ChartPoint point = figure_summarize_seeds(figure, sweep, point_index, get_cell, &y_key);
        point.x = x.y;
        g_array_append_val(curve, point);
    }
    curve_sort(curve);
}

static bool has_repeated_x(const GArray *curve)
{
    for (guint i = 1; i < curve->len; i++)
        if (curve_get_point(curve, i)->x <= curve_get_point(curve, i - 1)->x)
            return true;
    return false;
}

static void add_overlay_panel(ChartFigure *figure, Chart *chart, CellKey x_key, CellKey y_key)
{
    ChartPanel *panel =
        figure_add_panel(figure, describe_column(x_key.column), describe_column(y_key.column));
    for (guint series = 0; series < figure->series->len; series++) {
        GArray *curve = panel->curves->pdata[series];
        fill_curve(curve, figure, chart->sweep, figure_get_series(figure, series)->point_index,
                   x_key, y_key);
        if (has_repeated_x(curve))
            panel->kind = PANEL_SCATTER;
    }
    panel_find_crossovers(panel, figure, chart, false);
}

ChartFigure *chart_create_log_overlay(Chart *chart)
{
    const SweepPoint *reference = find_reference_point(chart->sweep);
    g_autoptr(GArray) keys = list_columns(reference);
    ChartFigure *figure = nullptr;
    const CellKey *x_key = nullptr; /* the table's first column with several rows */
    for (guint i = 0; i < keys->len; i++) {
        const CellKey *key = &g_array_index(keys, CellKey, i);
        if (key->column->count == 1)
            continue;
        if (!x_key || x_key->line != key->line || x_key->column->count != key->column->count) {
            x_key = key;
            continue;
        }
        figure = figure ? figure : figure_new(chart, nullptr);
        if (figure->panels->len < CHART_MAX_PANELS)
            add_overlay_panel(figure, chart, *x_key, *key);
        else
            add_omission_note(chart);
    }
    return figure;
}
