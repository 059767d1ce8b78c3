#include "backends/visualization/chart/figure.h"

#include "backends/io/escape.h"
#include "backends/visualization/chart/style.h"
#include "backends/visualization/chart/value_names.h"

#include <math.h>

static constexpr guint MAX_SERIES = 200;

static void free_panel(gpointer data)
{
    ChartPanel *panel = data;
    g_free(panel->x.title);
    g_free(panel->y.title);
    g_ptr_array_unref(panel->curves);
    g_array_unref(panel->ideal);
    g_array_unref(panel->crossovers);
    g_free(panel);
}

static void free_curve(gpointer curve)
{
    g_array_unref(curve);
}

static void clear_series(gpointer series)
{
    g_free(((ChartSeries *)series)->label);
}

void figure_free(ChartFigure *figure)
{
    g_free(figure->legend_title);
    g_array_unref(figure->series);
    g_ptr_array_unref(figure->panels);
    g_free(figure);
}

void chart_add_note(Chart *chart, char *sentence)
{
    if (g_ptr_array_find_with_equal_func(chart->notes, sentence, g_str_equal, nullptr))
        g_free(sentence);
    else
        g_ptr_array_add(chart->notes, sentence);
}

/* The legend's title names the dimensions. If there are several, a bare number is ambiguous. */
static char *format_series_label(const GPtrArray *dimensions, guint point_index)
{
    g_autoptr(GString) label = g_string_new(nullptr);
    for (guint i = 0; i < dimensions->len; i++) {
        const SweepDimension *dimension = dimensions->pdata[i];
        g_string_append(label, i > 0 ? ", " : "");
        if (dimensions->len > 1 &&
            (dimension->unit == SWEEP_UNIT_NUMBER || dimension->unit == SWEEP_UNIT_BYTES))
            g_string_append_printf(label, "%s=", dimension->name);
        g_string_append(label, sweep_get_value(dimension, point_index)->text);
    }
    return escape_line(label->str);
}

static char *format_legend_title(const GPtrArray *dimensions)
{
    g_autoptr(GString) title = g_string_new(nullptr);
    for (guint i = 0; i < dimensions->len; i++) {
        const SweepDimension *dimension = dimensions->pdata[i];
        const char *own_title = dimensions->len == 1 ? dimension_get_title(dimension) : nullptr;
        g_string_append_printf(title, "%s%s", i > 0 ? ", " : "",
                               own_title != nullptr ? own_title : dimension->name);
    }
    return escape_line(title->str);
}

static guint get_first_point_index(const GPtrArray *dimensions, guint combination)
{
    guint point_index = 0;
    for (guint i = dimensions->len; i-- > 0;) {
        const SweepDimension *dimension = dimensions->pdata[i];
        point_index += combination % dimension->value_count * dimension->stride;
        combination /= dimension->value_count;
    }
    return point_index;
}

static void add_series(ChartFigure *figure, Chart *chart, const GPtrArray *dimensions)
{
    guint combination_count = 1;
    for (guint i = 0; i < dimensions->len; i++)
        combination_count *= ((const SweepDimension *)dimensions->pdata[i])->value_count;
    guint series_count = MIN(combination_count, MAX_SERIES);
    if (series_count < combination_count)
        chart_add_note(chart, g_strdup_printf("Only %u of %u lines are drawn, at even intervals.",
                                              series_count, combination_count));
    /* If both fit, the last dimension selects the dashes and the others select the color. */
    guint dash_count =
        dimensions->len > 1
            ? ((const SweepDimension *)dimensions->pdata[dimensions->len - 1])->value_count
            : 1;
    bool is_factored =
        dash_count > 1 && dash_count <= DASH_COUNT && series_count / dash_count <= COLOR_COUNT;
    for (guint i = 0; i < series_count; i++) {
        guint point_index = get_first_point_index(dimensions, i * (combination_count - 1) /
                                                                  MAX(series_count - 1, 1));
        ChartSeries series = {
            format_series_label(dimensions, point_index),
            point_index,
            is_factored ? i / dash_count : i % COLOR_COUNT,
            is_factored ? i % dash_count : (i % COLOR_COUNT + i / COLOR_COUNT) % DASH_COUNT,
        };
        g_array_append_val(figure->series, series);
    }
}

ChartFigure *figure_new(Chart *chart, const SweepDimension *x_dimension)
{
    ChartFigure *figure = g_new0(ChartFigure, 1);
    figure->x_dimension = x_dimension;
    figure->series = g_array_new(false, false, sizeof(ChartSeries));
    g_array_set_clear_func(figure->series, clear_series);
    figure->panels = g_ptr_array_new_with_free_func(free_panel);
    g_autoptr(GPtrArray) dimensions = g_ptr_array_new();
    for (guint i = 0; i < chart->sweep->dimension_count; i++) {
        SweepDimension *dimension = &chart->sweep->dimensions[i];
        if (dimension == x_dimension || dimension->value_count == 1)
            continue;
        if (dimension->role == SWEEP_ROLE_SEED)
            figure->seed_dimension = dimension;
        else
            g_ptr_array_add(dimensions, dimension);
    }
    figure->legend_title = format_legend_title(dimensions);
    add_series(figure, chart, dimensions);
    return figure;
}

ChartPanel *figure_add_panel(ChartFigure *figure, ChartQuantity x, ChartQuantity y)
{
    ChartPanel *panel = g_new(ChartPanel, 1);
    *panel = (ChartPanel){
        .x = x,
        .y = y,
        .curves = g_ptr_array_new_with_free_func(free_curve),
        .ideal = g_array_new(false, false, sizeof(ChartPoint)),
        .crossovers = g_array_new(false, false, sizeof(Crossover)),
    };
    for (guint i = 0; i < figure->series->len; i++)
        g_ptr_array_add(panel->curves, g_array_new(false, false, sizeof(ChartPoint)));
    g_ptr_array_add(figure->panels, panel);
    return panel;
}

ChartPoint figure_summarize_seeds(const ChartFigure *figure, const Sweep *sweep, guint point_index,
                                  PointValueFunc get_value, gconstpointer data)
{
    const SweepDimension *seeds = figure->seed_dimension;
    ChartPoint summary = {
        .min_y = NAN, .max_y = NAN, .point_index = point_index, .failure = SWEEP_STATUS_OK};
    double sum = 0;
    for (guint i = 0; i < (seeds ? seeds->value_count : 1); i++) {
        const SweepPoint *point = &sweep->points[point_index + (seeds ? i * seeds->stride : 0)];
        summary.failure = MAX(summary.failure, point->status);
        double value = point->status == SWEEP_STATUS_OK ? get_value(point, data) : (double)NAN;
        if (!isfinite(value))
            continue;
        summary.sample_count++;
        sum += value;
        summary.min_y = fmin(summary.min_y, value);
        summary.max_y = fmax(summary.max_y, value);
    }
    summary.y = summary.sample_count > 0
                    ? CLAMP(sum / summary.sample_count, summary.min_y, summary.max_y)
                    : (double)NAN;
    return summary;
}

static gint compare_by_x(gconstpointer left, gconstpointer right)
{
    const ChartPoint *a = left, *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

void curve_sort(GArray *curve)
{
    g_array_sort(curve, compare_by_x);
}

SweepUnit infer_unit(const char *description)
{
    g_autofree char *text = g_ascii_strdown(description ? description : "", -1);
    const char *word = strstr(text, "bytes");
    bool is_size = word && (word == text || !g_ascii_isalpha(word[-1])) && !strchr(text, '/') &&
                   !strstr(text, "per ") && !strstr(text, "log");
    return is_size ? SWEEP_UNIT_BYTES : SWEEP_UNIT_NUMBER;
}

static ChartQuantity describe_dimension(const SweepDimension *dimension)
{
    const char *title = dimension_get_title(dimension);
    if (title == nullptr)
        title = dimension->description && *dimension->description ? dimension->description
                                                                  : dimension->name;
    return (ChartQuantity){
        escape_line(title),
        dimension->unit == SWEEP_UNIT_NUMBER ? infer_unit(dimension->description) : dimension->unit,
        dimension->values,
    };
}

ChartPanel *figure_add_sweep_panel(ChartFigure *figure, const Sweep *sweep, ChartQuantity y,
                                   PointValueFunc get_value, gconstpointer data)
{
    const SweepDimension *dimension = figure->x_dimension;
    ChartPanel *panel = figure_add_panel(figure, describe_dimension(dimension), y);
    if (dimension->role == SWEEP_ROLE_SEED) {
        panel->kind = PANEL_SCATTER;
        panel->shows_mean = true;
    } else if (dimension->unit == SWEEP_UNIT_CATEGORY && figure->series->len == 1) {
        panel->kind = PANEL_BARS;
    }
    for (guint series = 0; series < figure->series->len; series++) {
        for (guint i = 0; i < dimension->value_count; i++) {
            guint point_index =
                figure_get_series(figure, series)->point_index + i * dimension->stride;
            ChartPoint point = figure_summarize_seeds(figure, sweep, point_index, get_value, data);
            point.x = dimension->values[i].number;
            g_array_append_val(panel->curves->pdata[series], point);
        }
        curve_sort(panel->curves->pdata[series]);
    }
    return panel;
}
