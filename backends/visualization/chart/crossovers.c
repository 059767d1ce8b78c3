/* Finds where two curves change their order, and which curves coincide. */
#include "backends/visualization/chart/figure.h"
#include "backends/visualization/chart/labels.h"

#include <math.h>

/* With more crossovers, only those that change the lowest or highest curve are kept. */
static constexpr guint MAX_UNFILTERED_COUNT = 4;
static constexpr guint MAX_MARKED_COUNT = 6;
/* Values that differ by at most this fraction count as equal. */
static constexpr double RELATIVE_TOLERANCE = 0.001;

/* Returns null unless the curve has a value at exactly `x`. */
static const ChartPoint *find_point(const GArray *curve, double x)
{
    guint low = 0, high = curve->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        const ChartPoint *point = curve_get_point(curve, middle);
        if (point->x < x)
            low = middle + 1;
        else if (point->x > x)
            high = middle;
        else
            return point->sample_count > 0 ? point : nullptr;
    }
    return nullptr;
}

/* About two standard errors of the mean. */
static double estimate_uncertainty(const ChartPoint *point)
{
    return (point->max_y - point->min_y) / 2 / sqrt(point->sample_count);
}

/* The sign of `a->y - b->y`, or 0 if the difference is not significant. */
static int compare_values(const ChartPoint *a, const ChartPoint *b)
{
    double tolerance =
        RELATIVE_TOLERANCE * fabs(a->y) + estimate_uncertainty(a) + estimate_uncertainty(b);
    return (a->y - b->y > tolerance) - (b->y - a->y > tolerance);
}

/* A count, such as of tasks, has no fraction unless there is no integer between the points. */
static FormattedValue format_crossover(const Crossover *crossover, SweepUnit unit)
{
    bool is_rounded = unit == SWEEP_UNIT_NUMBER && crossover->after.x - crossover->before.x >= 2;
    return label_format_like(is_rounded ? round(crossover->x) : crossover->x, crossover->after.x,
                             unit, 3);
}

/* Appends each crossover at which `lower_series` goes from above `upper_series` to below it. */
static void find_descents(ChartPanel *panel, guint lower_series, guint upper_series)
{
    const GArray *curve = panel->curves->pdata[lower_series];
    const ChartPoint *previous = nullptr, *previous_other = nullptr;
    Crossover crossover = {.lower_series = lower_series, .upper_series = upper_series};
    bool was_above = false;
    for (guint i = 0; i < curve->len; i++) {
        const ChartPoint *point = curve_get_point(curve, i);
        const ChartPoint *other = point->sample_count > 0
                                      ? find_point(panel->curves->pdata[upper_series], point->x)
                                      : nullptr;
        if (other && previous_other && previous->y > previous_other->y && point->y <= other->y) {
            double gap_before = previous->y - previous_other->y, gap_after = other->y - point->y;
            crossover = (Crossover){.lower_series = lower_series,
                                    upper_series,
                                    *previous,
                                    *point,
                                    previous_other->y,
                                    other->y,
                                    previous->x + (point->x - previous->x) * gap_before /
                                                      (gap_before + gap_after)};
        }
        int order = other ? compare_values(point, other) : 0;
        if (order < 0 && was_above) {
            crossover.label = format_crossover(&crossover, panel->x.unit);
            g_array_append_val(panel->crossovers, crossover);
        }
        /* No line is drawn across a missing value, so there is no intersection to mark. */
        was_above = other && (order > 0 || (order == 0 && was_above));
        previous = point;
        previous_other = other;
    }
}

/* Returns null unless the two series differ in exactly one dimension. */
static const SweepDimension *find_differing_dimension(const ChartFigure *figure, const Sweep *sweep,
                                                      guint a, guint b)
{
    const SweepDimension *differing = nullptr;
    for (const SweepDimension *dimension = sweep->dimensions;
         dimension < sweep->dimensions + sweep->dimension_count; dimension++) {
        if (sweep_get_value_index(dimension, figure_get_series(figure, a)->point_index) ==
            sweep_get_value_index(dimension, figure_get_series(figure, b)->point_index))
            continue;
        if (differing)
            return nullptr;
        differing = dimension;
    }
    return differing;
}

/* Whether the crossover changes which of the alternatives to its two series is the lowest, or if
 * `allows_highest`, which is the highest. */
static bool is_on_envelope(const ChartPanel *panel, const ChartFigure *figure, const Sweep *sweep,
                           const Crossover *crossover, bool allows_highest)
{
    const SweepDimension *dimension =
        find_differing_dimension(figure, sweep, crossover->lower_series, crossover->upper_series);
    bool is_lowest = true, is_highest = allows_highest;
    for (guint series = 0; series < panel->curves->len; series++) {
        const ChartPoint *before = find_point(panel->curves->pdata[series], crossover->before.x);
        const ChartPoint *after = find_point(panel->curves->pdata[series], crossover->after.x);
        if (!before || !after ||
            find_differing_dimension(figure, sweep, series, crossover->lower_series) != dimension)
            continue;
        is_lowest &= before->y >= crossover->other_before && after->y >= crossover->after.y;
        is_highest &= before->y <= crossover->before.y && after->y <= crossover->other_after;
    }
    return is_lowest || is_highest;
}

static gint compare_by_x(gconstpointer left, gconstpointer right)
{
    const Crossover *a = left, *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

static void keep_envelope(ChartPanel *panel, const ChartFigure *figure, const Sweep *sweep,
                          bool allows_highest)
{
    Crossover *crossovers = &g_array_index(panel->crossovers, Crossover, 0);
    guint count = 0;
    for (guint i = 0; i < panel->crossovers->len; i++)
        if (is_on_envelope(panel, figure, sweep, &crossovers[i], allows_highest))
            crossovers[count++] = crossovers[i];
    g_array_set_size(panel->crossovers, count);
}

static void add_crossover_notes(const ChartPanel *panel, const ChartFigure *figure, Chart *chart)
{
    for (guint i = 0; i < panel->crossovers->len; i++) {
        const Crossover *crossover = &g_array_index(panel->crossovers, Crossover, i);
        chart_add_note(chart,
                       g_strdup_printf("At %s ≈ %s, %s becomes faster than %s.",
                                       figure->x_dimension->name, crossover->label.text,
                                       figure_get_series(figure, crossover->lower_series)->label,
                                       figure_get_series(figure, crossover->upper_series)->label));
    }
}

static bool are_curves_equal(const GArray *a, const GArray *b)
{
    guint common_count = 0;
    for (guint i = 0; i < a->len; i++) {
        const ChartPoint *point = curve_get_point(a, i), *other = find_point(b, point->x);
        if (point->sample_count == 0 || !other)
            continue;
        if (fabs(point->y - other->y) > RELATIVE_TOLERANCE * fabs(point->y))
            return false;
        common_count++;
    }
    return common_count > 0;
}

void figure_note_hidden_curves(const ChartFigure *figure, Chart *chart)
{
    const ChartPanel *panel = figure->panels->pdata[0];
    guint hidden_count = 0, first_pair[2] = {};
    for (guint a = 0; panel->curves->len <= CHART_MAX_STYLED_SERIES && a < panel->curves->len;
         a++) {
        guint b = a + 1;
        while (b < panel->curves->len &&
               !are_curves_equal(panel->curves->pdata[a], panel->curves->pdata[b]))
            b++;
        if (b < panel->curves->len && hidden_count++ == 0)
            memcpy(first_pair, (guint[]){a, b}, sizeof first_pair);
    }
    if (hidden_count == 0)
        return;
    chart_add_note(chart,
                   g_strdup_printf("%s %s and %s coincide.",
                                   hidden_count > 1 ? "Several lines such as" : "The lines of",
                                   figure_get_series(figure, first_pair[0])->label,
                                   figure_get_series(figure, first_pair[1])->label));
}

void panel_find_crossovers(ChartPanel *panel, const ChartFigure *figure, Chart *chart,
                           bool is_run_time)
{
    guint series_count = figure->series->len;
    if (panel->kind != PANEL_LINES || panel->x.unit == SWEEP_UNIT_CATEGORY ||
        series_count > CHART_MAX_STYLED_SERIES)
        return;
    for (guint a = 0; a < series_count; a++)
        for (guint b = 0; b < series_count; b++)
            if (find_differing_dimension(figure, chart->sweep, a, b))
                find_descents(panel, a, b);
    guint total_count = panel->crossovers->len;
    if (total_count > MAX_UNFILTERED_COUNT)
        keep_envelope(panel, figure, chart->sweep, !is_run_time);
    bool are_too_many = panel->crossovers->len > MAX_MARKED_COUNT;
    if (are_too_many)
        g_array_set_size(panel->crossovers, 0);
    g_array_sort(panel->crossovers, compare_by_x);
    if (!is_run_time)
        return;
    add_crossover_notes(panel, figure, chart);
    if (are_too_many)
        chart_add_note(chart,
                       g_strdup_printf("The %u crossovers are too many to mark.", total_count));
    else if (total_count > panel->crossovers->len)
        chart_add_note(chart, g_strdup("Crossovers among slower lines are not marked."));
}
