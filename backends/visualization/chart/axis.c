#include "backends/visualization/chart/axis.h"

#include "backends/io/escape.h"
#include "backends/visualization/chart/labels.h"

#include <math.h>

/* The smallest ratio of the maximum to the minimum for which an axis may be logarithmic. */
static constexpr double MIN_LOG_X_RATIO = 8;
static constexpr double MIN_LOG_Y_RATIO = 25;
static constexpr guint MAX_DATA_TICKS = 40;
static constexpr double LABEL_GAP = 12;
static constexpr double Y_TICK_SPACING = 33;
static constexpr double X_PADDING = 12;
static constexpr double MAX_SLANTED_LABEL_WIDTH = 150;
static constexpr double MIN_WRAPPED_LABEL_WIDTH = 120;
static constexpr int MAX_LABEL_ROWS = 3;
static constexpr int TICK_DIGIT_COUNT = 10;

static double get_value(const GArray *values, guint index)
{
    return g_array_index(values, double, index);
}

static gint compare_values(gconstpointer left, gconstpointer right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void append_curve_values(GArray *values, const GArray *curve, bool is_x)
{
    for (guint i = 0; i < curve->len; i++) {
        const ChartPoint *point = curve_get_point(curve, i);
        if (is_x)
            g_array_append_val(values, point->x);
        else if (point->sample_count > 0)
            g_array_append_vals(values, (double[]){point->min_y, point->max_y}, 2);
    }
}

/* Returns the distinct coordinates in ascending order; at least one. */
static GArray *list_values(const ChartPanel *panel, bool is_x)
{
    GArray *values = g_array_new(false, true, sizeof(double));
    append_curve_values(values, panel->ideal, is_x);
    for (guint i = 0; i < panel->curves->len; i++)
        append_curve_values(values, panel->curves->pdata[i], is_x);
    g_array_sort(values, compare_values);
    guint count = 1;
    for (guint i = 1; i < values->len; i++)
        if (get_value(values, i) > get_value(values, count - 1))
            g_array_index(values, double, count++) = get_value(values, i);
    return g_array_set_size(values, count);
}

/* Whether the values from index `first` on are positive, span `min_ratio`, and have their median
 * nearer the middle of a logarithmic scale than of a linear one. */
static bool is_geometric(const GArray *values, guint first, double min_ratio)
{
    if (values->len < first + 3)
        return false;
    double min = get_value(values, first), max = get_value(values, values->len - 1);
    double median = get_value(values, (first + values->len - 1) / 2);
    return min > 0 && max >= min_ratio * min &&
           fabs(log(median / min) / log(max / min) - 0.5) <
               fabs((median - min) / (max - min) - 0.5) &&
           (median - min) / (max - min) < 0.3;
}

static double convert_to_scale(const ChartAxis *axis, double value)
{
    if (!axis->is_logarithmic)
        return value;
    return value > 0 ? log10(value) : axis->zero;
}

double axis_get_pixel(const ChartAxis *axis, double value)
{
    return axis->start + (axis->end - axis->start) * (convert_to_scale(axis, value) - axis->min) /
                             (axis->max - axis->min);
}

double axis_measure_widest_label(const ChartAxis *axis)
{
    double width = 0;
    for (guint i = 0; i < axis->ticks->len; i++)
        width = fmax(width, label_measure_width(axis_get_tick(axis, i)->label, TICK_FONT_SIZE));
    return width;
}

static void clear_tick(gpointer tick)
{
    g_free(((AxisTick *)tick)->label);
}

static ChartAxis make_axis(double start, double end)
{
    ChartAxis axis = {.label_row_count = 1,
                      .start = start,
                      .end = end,
                      .ticks = g_array_new(false, false, sizeof(AxisTick))};
    g_array_set_clear_func(axis.ticks, clear_tick);
    return axis;
}

void axis_clear(ChartAxis *axis)
{
    g_array_unref(axis->ticks);
}

static void add_tick(ChartAxis *axis, double value, SweepUnit unit)
{
    int digit_count = unit == SWEEP_UNIT_BYTES ? 5 : TICK_DIGIT_COUNT;
    AxisTick tick = {value, g_strdup(label_format_value(value, unit, digit_count).text)};
    g_array_append_val(axis->ticks, tick);
}

/* The smallest round number that is at least `min_step`. */
static double round_up_step(double min_step, bool is_binary)
{
    if (is_binary && min_step > 256)
        return exp2(ceil(log2(min_step)));
    double power = pow(10, floor(log10(min_step))), multiple = min_step / power;
    return power * (multiple <= 1 ? 1 : multiple <= 2 ? 2 : multiple <= 5 ? 5 : 10);
}

static void add_linear_ticks(ChartAxis *axis, double step, SweepUnit unit)
{
    double first = ceil(axis->min / step - 1e-9);
    for (guint i = 0; i < MAX_DATA_TICKS && (first + i) * step <= axis->max + step * 1e-9; i++)
        add_tick(axis, (first + i) * step, unit);
}

/* Ticks at powers of 2 for sizes; else at powers of 10, and if there is space, at 2 and 5 times
 * them. */
static void add_logarithmic_ticks(ChartAxis *axis, double max_count, SweepUnit unit)
{
    static const double multiples[] = {1, 2, 5};
    double base = unit == SWEEP_UNIT_BYTES ? 2 : 10;
    double first = axis->min / log10(base), last = axis->max / log10(base);
    int stride = (int)ceil((last - first) / max_count);
    guint multiple_count = unit != SWEEP_UNIT_BYTES && 3 * (last - first) <= max_count + 1 ? 3 : 1;
    for (int exponent = (int)floor(first / stride) * stride; exponent <= last + 1e-9;
         exponent += stride) {
        for (guint i = 0; i < multiple_count; i++) {
            double value = multiples[i] * pow(base, exponent);
            if (log10(value) >= axis->min - 1e-9 && log10(value) <= axis->max + 1e-9)
                add_tick(axis, value, unit);
        }
    }
}

/* Y */

static void set_linear_y(ChartAxis *axis, const ChartPanel *panel, double min, double max)
{
    /* The spread over seeds is the subject of its panel, and would be invisible from 0. */
    if (!panel->shows_mean || max - min <= 1e-7 * fabs(max)) {
        min = fmin(min, 0);
        max = fmax(max, 0);
    }
    if (max <= min) { /* no value, or only 0 */
        axis->max = 1;
        add_tick(axis, 0, panel->y.unit);
        return;
    }
    if (panel->kind == PANEL_BARS) /* space for the labels */
        max *= 1.06;
    double step = round_up_step((max - min) / fmax((axis->start - axis->end) / Y_TICK_SPACING, 2),
                                panel->y.unit == SWEEP_UNIT_BYTES);
    axis->min = floor(min / step) * step;
    axis->max = fmin(ceil(max / step - 1e-9) * step, max + 0.04 * (max - min));
    add_linear_ticks(axis, step, panel->y.unit);
}

ChartAxis axis_make_y(const ChartPanel *panel, double bottom, double top)
{
    ChartAxis axis = make_axis(bottom, top);
    g_autoptr(GArray) values = list_values(panel, false);
    g_autoptr(GArray) x_values = list_values(panel, true);
    double min = get_value(values, 0), max = get_value(values, values->len - 1);
    /* An ideal speed-up is straight only if both axes have the same kind of scale. */
    if (panel->ideal->len > 0)
        axis.is_logarithmic =
            panel->y.unit != SWEEP_UNIT_PERCENT && is_geometric(x_values, 0, MIN_LOG_X_RATIO);
    else
        axis.is_logarithmic = panel->kind != PANEL_BARS && is_geometric(values, 0, MIN_LOG_Y_RATIO);
    if (!axis.is_logarithmic) {
        set_linear_y(&axis, panel, min, max);
        return axis;
    }
    double padding = 0.04 * log10(max / min);
    axis.min = log10(min) - padding;
    axis.max = log10(max) + padding;
    add_logarithmic_ticks(&axis, (bottom - top) / Y_TICK_SPACING, panel->y.unit);
    return axis;
}

/* X */

static bool has_overlapping_labels(const ChartAxis *axis, guint stride)
{
    for (guint i = stride; i < axis->ticks->len; i += stride) {
        const AxisTick *left = axis_get_tick(axis, i - stride), *right = axis_get_tick(axis, i);
        double width = axis->has_slanted_labels
                           ? 2 * TICK_FONT_SIZE
                           : (label_measure_width(left->label, TICK_FONT_SIZE) +
                              label_measure_width(right->label, TICK_FONT_SIZE)) /
                                     2 +
                                 LABEL_GAP;
        if (axis_get_pixel(axis, right->value) - axis_get_pixel(axis, left->value) < width)
            return true;
    }
    return false;
}

/* Keeps every n-th tick, for the smallest n without overlaps. */
static void thin_ticks(ChartAxis *axis)
{
    guint stride = 1;
    while (has_overlapping_labels(axis, stride))
        stride++;
    for (guint i = axis->ticks->len; i-- > 0;)
        if (i % stride != 0)
            g_array_remove_index(axis->ticks, i);
}

/* Puts the items of a list such as "torus,shape=4x4" on separate rows. */
static char *wrap_label(ChartAxis *axis, const char *label, double max_width)
{
    g_auto(GStrv) rows = g_strsplit(label, ",", MAX_LABEL_ROWS);
    axis->label_row_count = MAX(axis->label_row_count, g_strv_length(rows));
    for (char **row = rows; *row; row++) {
        g_autofree char *text = *row;
        *row = label_shorten(text, TICK_FONT_SIZE, max_width);
    }
    return g_strjoinv("\n", rows);
}

static void set_categories(ChartAxis *axis, const SweepValue *categories, guint count)
{
    axis->min = -0.5;
    axis->max = count - 0.5;
    for (guint i = 0; i < count; i += (count + MAX_DATA_TICKS - 1) / MAX_DATA_TICKS)
        g_array_append_val(axis->ticks, ((AxisTick){i, escape_line(categories[i].text)}));
    double max_width = (axis->end - axis->start) / count - LABEL_GAP;
    if (axis_measure_widest_label(axis) <= max_width)
        return;
    axis->has_slanted_labels = max_width < MIN_WRAPPED_LABEL_WIDTH;
    for (guint i = 0; i < axis->ticks->len; i++) {
        AxisTick *tick = &g_array_index(axis->ticks, AxisTick, i);
        g_autofree char *label = tick->label;
        tick->label = axis->has_slanted_labels
                          ? label_shorten(label, TICK_FONT_SIZE, MAX_SLANTED_LABEL_WIDTH)
                          : wrap_label(axis, label, max_width);
    }
}

/* Whether the values are few and nearly equidistant on the axis, so that they can be its ticks. */
static bool are_suitable_ticks(const ChartAxis *axis, const GArray *values, SweepUnit unit)
{
    double mean_gap = (axis->max - axis->min) / MAX(values->len - 1, 1);
    for (guint i = 1; i < values->len; i++) {
        double value = get_value(values, i), gap = convert_to_scale(axis, value) -
                                                   convert_to_scale(axis, get_value(values, i - 1));
        if (gap < 0.6 * mean_gap ||
            strlen(label_format_value(value, unit, TICK_DIGIT_COUNT).text) > strlen("1,048,576"))
            return false;
    }
    return values->len <= (axis->is_logarithmic ? MAX_DATA_TICKS : 12);
}

static bool are_integers(const GArray *values)
{
    for (guint i = 0; i < values->len; i++)
        if (islessgreater(get_value(values, i), round(get_value(values, i))))
            return false;
    return true;
}

static void set_numeric_x(ChartAxis *axis, const ChartPanel *panel, const GArray *values)
{
    guint first = fpclassify(get_value(values, 0)) == FP_ZERO; /* the first positive value */
    double max = get_value(values, values->len - 1), width = axis->end - axis->start;
    axis->is_logarithmic = is_geometric(values, first, MIN_LOG_X_RATIO);
    if (axis->is_logarithmic) {
        double min = get_value(values, first);
        axis->zero = log10(min) - log10(max / min) / MIN(values->len - first - 1, 12);
    }
    axis->min = convert_to_scale(axis, get_value(values, 0));
    axis->max = convert_to_scale(axis, max);
    if (are_suitable_ticks(axis, values, panel->x.unit)) {
        for (guint i = 0; i < values->len; i++)
            add_tick(axis, get_value(values, i), panel->x.unit);
    } else if (axis->is_logarithmic) {
        add_logarithmic_ticks(axis, width / 50, panel->x.unit);
    } else {
        double step =
            round_up_step((axis->max - axis->min) / (width / 60),
                          panel->x.unit == SWEEP_UNIT_BYTES && !label_is_decimal_size(max));
        add_linear_ticks(axis, are_integers(values) ? fmax(step, 1) : step, panel->x.unit);
    }
    double padding =
        values->len > 1 ? (axis->max - axis->min) * X_PADDING / width : fmax(fabs(max), 1);
    axis->min -= padding;
    axis->max += padding;
}

ChartAxis axis_make_x(const ChartPanel *panel, double left, double right)
{
    ChartAxis axis = make_axis(left, right);
    g_autoptr(GArray) values = list_values(panel, true);
    if (panel->x.unit == SWEEP_UNIT_CATEGORY)
        set_categories(&axis, panel->x.categories, values->len);
    else
        set_numeric_x(&axis, panel, values);
    if (axis.label_row_count == 1)
        thin_ticks(&axis);
    return axis;
}
