/* Speed-up and efficiency, relative to the smallest task count that has a result. */
#include "backends/visualization/chart/figure.h"
#include "base/units.h"

#include <math.h>

/* In weak scaling, the total computation grows at least with this power of the task count, and the
 * computation per task keeps at least this fraction of its value. */
static constexpr double WEAK_SCALING_EXPONENT = 0.8;
static constexpr double WEAK_SCALING_FRACTION = 0.8;

static bool has_run_time(const ChartPoint *point)
{
    return point->sample_count > 0 && point->min_y > 0;
}

/* The first index at which the most curves have a run time. */
static guint find_base_index(const GPtrArray *curves)
{
    guint base_index = 0, max_count = 0;
    for (guint i = 0; i < ((GArray *)curves->pdata[0])->len; i++) {
        guint count = 0;
        for (guint series = 0; series < curves->len; series++)
            count += has_run_time(curve_get_point(curves->pdata[series], i));
        if (count > max_count) {
            base_index = i;
            max_count = count;
        }
    }
    return base_index;
}

/* The last point after `base_index` with a run time; null if there is none, or the base has none.
 */
static const ChartPoint *find_last_point(const GArray *curve, guint base_index)
{
    if (!has_run_time(curve_get_point(curve, base_index)))
        return nullptr;
    for (guint i = curve->len - 1; i > base_index; i--)
        if (has_run_time(curve_get_point(curve, i)))
            return curve_get_point(curve, i);
    return nullptr;
}

static double get_computation(const SweepPoint *point, gconstpointer)
{
    return (double)point->computing;
}

static double get_total_bytes(const SweepPoint *point, gconstpointer)
{
    return (double)point->total_bytes;
}

static bool is_weak_scaling(const ChartFigure *figure, const Sweep *sweep, const ChartPoint *base,
                            const ChartPoint *last)
{
    double base_work =
        figure_summarize_seeds(figure, sweep, base->point_index, get_computation, nullptr).y;
    double last_work =
        figure_summarize_seeds(figure, sweep, last->point_index, get_computation, nullptr).y;
    /* Without computation, the work is the bytes of the messages. */
    if (base_work <= 0 && last_work <= 0) {
        base_work =
            figure_summarize_seeds(figure, sweep, base->point_index, get_total_bytes, nullptr).y;
        last_work =
            figure_summarize_seeds(figure, sweep, last->point_index, get_total_bytes, nullptr).y;
    }
    double task_ratio = last->x / base->x;
    return base_work > 0 && last_work >= base_work * fmax(pow(task_ratio, WEAK_SCALING_EXPONENT),
                                                          task_ratio * WEAK_SCALING_FRACTION);
}

/* Appends a panel of `factor` * (tasks / base tasks)^`exponent` * base run time / run time. */
static ChartPanel *add_ratio_panel(ChartFigure *figure, ChartQuantity y, guint base_index,
                                   double factor, int exponent)
{
    const ChartPanel *times = figure->panels->pdata[0];
    ChartPanel *panel = figure_add_panel(
        figure, (ChartQuantity){.title = g_strdup(times->x.title), times->x.unit}, y);
    for (guint series = 0; series < times->curves->len; series++) {
        const GArray *curve = times->curves->pdata[series];
        const ChartPoint *base = curve_get_point(curve, base_index);
        for (guint i = base_index; has_run_time(base) && i < curve->len; i++) {
            ChartPoint point = *curve_get_point(curve, i);
            double numerator = has_run_time(&point)
                                   ? factor * pow(point.x / base->x, exponent) * base->y
                                   : (double)NAN;
            double min_time = point.min_y;
            point.sample_count *= has_run_time(&point);
            point.y = numerator / point.y;
            point.min_y = numerator / point.max_y;
            point.max_y = numerator / min_time;
            g_array_append_val(panel->curves->pdata[series], point);
        }
    }
    return panel;
}

/* Sets the reference curve to `factor` * (tasks / base tasks)^`exponent`. */
static void set_ideal(ChartPanel *panel, const GArray *times, guint base_index, double factor,
                      int exponent)
{
    for (guint i = base_index; i < times->len; i++) {
        double x = curve_get_point(times, i)->x;
        double y = factor * pow(x / curve_get_point(times, base_index)->x, exponent);
        ChartPoint point = {x, y, y, y, .sample_count = 1};
        g_array_append_val(panel->ideal, point);
    }
}

void figure_add_scaling_panels(ChartFigure *figure, Chart *chart)
{
    const GPtrArray *curves = ((ChartPanel *)figure->panels->pdata[0])->curves;
    guint base_index = find_base_index(curves), curve_count = 0;
    bool is_weak = true;
    for (guint series = 0; series < curves->len; series++) {
        const ChartPoint *last = find_last_point(curves->pdata[series], base_index);
        if (!last)
            continue;
        curve_count++;
        is_weak &= is_weak_scaling(figure, chart->sweep,
                                   curve_get_point(curves->pdata[series], base_index), last);
    }
    if (curve_count == 0)
        return;
    ChartQuantity speedup = {.title = g_strdup(is_weak ? "Scaled speed-up" : "Speed-up"),
                             SWEEP_UNIT_NUMBER};
    ChartQuantity efficiency = {.title = g_strdup("Efficiency"), SWEEP_UNIT_PERCENT};
    set_ideal(add_ratio_panel(figure, speedup, base_index, 1, is_weak ? 1 : 0), curves->pdata[0],
              base_index, 1, 1);
    set_ideal(add_ratio_panel(figure, efficiency, base_index, 100, is_weak ? 0 : -1),
              curves->pdata[0], base_index, 100, 0);
    FormattedValue base =
        units_format_count((gint64)curve_get_point(curves->pdata[0], base_index)->x);
    chart_add_note(
        chart, is_weak ? g_strdup_printf("Weak scaling, as the work grows with the task "
                                         "count n: efficiency is T(%s) / T(n).",
                                         base.text)
                       : g_strdup_printf("Speed-up is T(%s) / T(n), for the run time T on n tasks.",
                                         base.text));
}
