#include "backends/io/escape.h"
#include "backends/visualization/chart/figure.h"
#include "backends/visualization/chart/labels.h"
#include "backends/visualization/chart/value_names.h"
#include "base/units.h"

static constexpr guint MAX_LISTED_FAILURES = 2;

static double get_run_time(const SweepPoint *point, gconstpointer)
{
    return (double)point->end / TIME_NS;
}

static void append_to_label(ChartSeries *series, const char *text)
{
    g_autofree char *label = series->label;
    series->label = g_strconcat(label, *label ? ": " : "", text, nullptr);
}

static void append_spread_to_labels(ChartFigure *figure, const Sweep *sweep)
{
    for (guint i = 0; i < figure->series->len; i++) {
        ChartSeries *series = &g_array_index(figure->series, ChartSeries, i);
        SweepSpread spread = sweep_compute_spread(sweep, figure->x_dimension, series->point_index);
        if (spread.count == 0)
            continue;
        g_autofree char *text = g_strdup_printf(
            "mean %s, standard deviation %s",
            label_format_value(spread.mean / TIME_NS, SWEEP_UNIT_NANOSECONDS, 4).text,
            label_format_value(spread.standard_deviation / TIME_NS, SWEEP_UNIT_NANOSECONDS, 3)
                .text);
        append_to_label(series, text);
    }
}

static ChartFigure *add_run_time_figure(Chart *chart, const SweepDimension *x_dimension)
{
    ChartFigure *figure = figure_new(chart, x_dimension);
    g_ptr_array_add(chart->figures, figure);
    ChartPanel *panel = figure_add_sweep_panel(
        figure, chart->sweep,
        (ChartQuantity){.title = g_strdup("Run time"), SWEEP_UNIT_NANOSECONDS}, get_run_time,
        nullptr);
    panel->shows_failures = true;
    panel_find_crossovers(panel, figure, chart, true);
    figure_note_hidden_curves(figure, chart);
    if (x_dimension->role == SWEEP_ROLE_TASKS)
        figure_add_scaling_panels(figure, chart);
    if (x_dimension->role == SWEEP_ROLE_SEED)
        append_spread_to_labels(figure, chart->sweep);
    return figure;
}

/* A series without a curve would look like a missing line. */
static void append_results_to_labels(ChartFigure *overlay, const Sweep *sweep, bool with_run_time)
{
    for (guint i = 0; i < overlay->series->len; i++) {
        ChartSeries *series = &g_array_index(overlay->series, ChartSeries, i);
        ChartPoint result =
            figure_summarize_seeds(overlay, sweep, series->point_index, get_run_time, nullptr);
        if (result.sample_count == 0) {
            append_to_label(series, sweep_status_get_name(result.failure));
        } else if (with_run_time) {
            g_autofree char *run_time = g_strconcat(
                "runs for ", label_format_value(result.y, SWEEP_UNIT_NANOSECONDS, 4).text, nullptr);
            append_to_label(series, run_time);
        }
    }
}

static void add_figures(Chart *chart)
{
    const Sweep *sweep = chart->sweep;
    const SweepDimension *first = &sweep->dimensions[0];
    const SweepDimension *tasks = sweep_find_dimension(sweep, SWEEP_ROLE_TASKS);
    ChartFigure *overlay = chart_create_log_overlay(chart);
    /* If each series of the overlay is one category, its legend can state the run times. */
    bool is_overlay_enough = overlay && first->unit == SWEEP_UNIT_CATEGORY &&
                             overlay->series->len == first->value_count &&
                             first->value_count <= CHART_MAX_STYLED_SERIES;
    if (!is_overlay_enough)
        chart_add_logged_values(chart, add_run_time_figure(chart, first));
    if (tasks && tasks != first && tasks->value_count > 1)
        add_run_time_figure(chart, tasks);
    if (overlay) {
        figure_note_hidden_curves(overlay, chart);
        append_results_to_labels(overlay, sweep, is_overlay_enough);
        g_ptr_array_add(chart->figures, overlay);
    }
}

static void add_failure_note(Chart *chart)
{
    const Sweep *sweep = chart->sweep;
    g_autoptr(GString) list = g_string_new(nullptr);
    guint failure_count = 0;
    for (guint i = 0; i < sweep->point_count; i++) {
        SweepStatus status = sweep->points[i].status;
        if (status == SWEEP_STATUS_OK || ++failure_count > MAX_LISTED_FAILURES)
            continue;
        g_autofree char *label = sweep_format_point_label(sweep, i);
        g_string_append_printf(list, "%s%s (%s)", list->len ? "; " : "", label,
                               sweep_status_get_name(status));
    }
    if (failure_count == 0)
        return;
    g_autofree char *examples = escape_line(list->str);
    chart_add_note(chart, g_strdup_printf("%s of %s points failed%s %s.",
                                          units_format_count(failure_count).text,
                                          units_format_count(sweep->point_count).text,
                                          failure_count > MAX_LISTED_FAILURES ? ", such as" : ":",
                                          examples));
}

/* Appends the task count and the network's name, each only if all points share it. */
static void append_shared_settings(GString *text, const Sweep *sweep)
{
    const SweepPoint *first = nullptr;
    bool shares_task_count = true, shares_network = true;
    for (const SweepPoint *point = sweep->points; point < sweep->points + sweep->point_count;
         point++) {
        if (point->status == SWEEP_STATUS_ERROR)
            continue;
        first = first ? first : point;
        shares_task_count &= point->task_count == first->task_count;
        shares_network &=
            strncmp(point->network, first->network, strcspn(first->network, ",") + 1) == 0;
    }
    if (first && shares_task_count)
        g_string_append_printf(text, ", %s task%s", units_format_count(first->task_count).text,
                               first->task_count == 1 ? "" : "s");
    if (first && shares_network)
        g_string_append_printf(text, ", %.*s %s", (int)strcspn(first->network, ","), first->network,
                               g_str_equal(first->network, "logical") ? "clock" : "network");
}

static char *format_subtitle(const Chart *chart)
{
    const Sweep *sweep = chart->sweep;
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text, "%s simulated run%s", units_format_count(sweep->point_count).text,
                    sweep->point_count == 1 ? "" : "s");
    append_shared_settings(text, sweep);
    for (guint i = 1; i < sweep->dimension_count; i++) {
        const SweepDimension *dimension = &sweep->dimensions[i];
        if (dimension->value_count == 1 && dimension->role != SWEEP_ROLE_TASKS)
            g_string_append_printf(text, ", %s=%s", dimension->name, dimension->values[0].text);
    }
    const ChartFigure *figure = chart->figures->pdata[chart->figures->len - 1];
    if (figure->seed_dimension)
        g_string_append_printf(text, "; mean and range over %s seeds",
                               units_format_count(figure->seed_dimension->value_count).text);
    return escape_line(text->str);
}

static void free_figure(gpointer figure)
{
    figure_free(figure);
}

Chart *chart_new(const SweepWriterContext *context)
{
    Chart *chart = g_new(Chart, 1);
    *chart = (Chart){
        .sweep = named_sweep_new(context->sweep),
        .title = escape_line(context->common.pattern_name),
        .command = escape_line(context->common.command),
        .figures = g_ptr_array_new_with_free_func(free_figure),
        .notes = g_ptr_array_new_with_free_func(g_free),
    };
    add_figures(chart);
    add_failure_note(chart);
    chart->subtitle = format_subtitle(chart);
    return chart;
}

void chart_free(Chart *chart)
{
    named_sweep_free(chart->sweep);
    g_free(chart->title);
    g_free(chart->subtitle);
    g_free(chart->command);
    g_ptr_array_unref(chart->figures);
    g_ptr_array_unref(chart->notes);
    g_free(chart);
}
