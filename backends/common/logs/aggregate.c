#include "backends/common/logs/aggregate.h"

#include "backends/common/logs/number.h"

#include <math.h>
#include <stdlib.h>

static GArray *double_array_new(void)
{
    return g_array_new(false, false, sizeof(double));
}

Aggregator aggregator_make(Aggregate function, double percentile)
{
    return (Aggregator){.function = function,
                        .percentile = percentile,
                        .results = double_array_new(),
                        .frequencies = double_array_new(),
                        .values = double_array_new()};
}

void aggregator_clear(Aggregator *aggregator)
{
    g_array_unref(aggregator->results);
    g_array_unref(aggregator->frequencies);
    g_array_unref(aggregator->values);
}

/* A total order, in which NaNs come last and are equal. */
static int compare_doubles(double a, double b)
{
    if (isnan(a) || isnan(b))
        return !isnan(b) - !isnan(a);
    return (a > b) - (a < b);
}

static int compare_double_pointers(const void *a, const void *b)
{
    return compare_doubles(*(const double *)a, *(const double *)b);
}

/* Stores the exponent separately, so that a long product neither overflows nor underflows. */
static void update_product(Aggregator *aggregator, double value)
{
    int exponent = 0;
    double product = aggregator->value_count == 1 ? value : aggregator->accumulator * value;
    aggregator->accumulator = frexp(product, &exponent);
    aggregator->exponent += exponent;
}

/* Welford's method, which avoids cancellation when the values are close together. */
static void update_variance(Aggregator *aggregator, double value)
{
    double deviation = value - aggregator->accumulator;
    aggregator->accumulator += deviation / (double)aggregator->value_count;
    aggregator->squared_deviations += deviation * (value - aggregator->accumulator);
}

bool aggregator_add(Aggregator *aggregator, double value)
{
    bool is_first = ++aggregator->value_count == 1;
    double *accumulator = &aggregator->accumulator;
    switch (aggregator->function) {
    case AGGREGATE_NONE:
        g_array_append_val(aggregator->results, value);
        return true;
    case AGGREGATE_ONLY:
        *accumulator = is_first ? value : *accumulator;
        return compare_doubles(*accumulator, value) == 0;
    case AGGREGATE_MEAN:
    case AGGREGATE_SUM:
        *accumulator += value;
        return true;
    case AGGREGATE_HARMONIC_MEAN:
        *accumulator += 1 / value;
        return value != 0;
    case AGGREGATE_GEOMETRIC_MEAN:
        update_product(aggregator, value);
        return value != 0;
    case AGGREGATE_STANDARD_DEVIATION:
    case AGGREGATE_VARIANCE:
        update_variance(aggregator, value);
        return true;
    case AGGREGATE_MINIMUM:
        *accumulator = is_first ? value : fmin(*accumulator, value);
        return true;
    case AGGREGATE_MAXIMUM:
        *accumulator = is_first ? value : fmax(*accumulator, value);
        return true;
    case AGGREGATE_FINAL:
        *accumulator = value;
        return true;
    default:
        g_array_append_val(aggregator->values, value);
        return true;
    }
}

/* Skips qsort() if the array is sorted already, as the equal values of a noiseless run are. */
static const double *sort_values(GArray *array)
{
    double *values = &g_array_index(array, double, 0);
    guint sorted_count = 1;
    while (sorted_count < array->len && values[sorted_count - 1] <= values[sorted_count])
        sorted_count++;
    if (sorted_count < array->len)
        qsort(values, array->len, sizeof *values, compare_double_pointers);
    return values;
}

/* Interpolates between the two nearest values. */
static double compute_percentile(GArray *array, double percentile)
{
    const double *values = sort_values(array);
    double position = (array->len - 1) * percentile / 100;
    guint lower_index = (guint)position;
    double fraction = position - lower_index;
    if (fraction == 0)
        return values[lower_index];
    return (1 - fraction) * values[lower_index] + fraction * values[lower_index + 1];
}

static double compute_median_deviation(GArray *values)
{
    double median = compute_percentile(values, 50);
    for (guint i = 0; i < values->len; i++)
        g_array_index(values, double, i) = fabs(g_array_index(values, double, i) - median);
    return compute_percentile(values, 50);
}

static double compute_result(Aggregator *aggregator)
{
    double count = (double)aggregator->value_count;
    double variance = count > 1 ? aggregator->squared_deviations / (count - 1) : 0;
    switch (aggregator->function) {
    case AGGREGATE_MEAN:
        return aggregator->accumulator / count;
    case AGGREGATE_HARMONIC_MEAN:
        return count / aggregator->accumulator;
    case AGGREGATE_GEOMETRIC_MEAN:
        return pow(aggregator->accumulator, 1 / count) * exp2((double)aggregator->exponent / count);
    case AGGREGATE_STANDARD_DEVIATION:
        return sqrt(variance);
    case AGGREGATE_VARIANCE:
        return variance;
    case AGGREGATE_MEDIAN:
        return compute_percentile(aggregator->values, 50);
    case AGGREGATE_MEDIAN_DEVIATION:
        return compute_median_deviation(aggregator->values);
    case AGGREGATE_PERCENTILE:
        return compute_percentile(aggregator->values, aggregator->percentile);
    default:
        return aggregator->accumulator;
    }
}

static void append_histogram(Aggregator *aggregator)
{
    const double *values = sort_values(aggregator->values);
    guint first = 0;
    for (guint end = 1; end <= aggregator->values->len; end++) {
        if (end < aggregator->values->len && compare_doubles(values[first], values[end]) == 0)
            continue;
        double frequency = end - first;
        g_array_append_val(aggregator->results, values[first]);
        g_array_append_val(aggregator->frequencies, frequency);
        first = end;
    }
}

void aggregator_flush(Aggregator *aggregator)
{
    if (aggregator->value_count == 0 || aggregator->function == AGGREGATE_NONE)
        return;
    if (aggregator->function == AGGREGATE_HISTOGRAM) {
        append_histogram(aggregator);
    } else {
        double result = compute_result(aggregator);
        g_array_append_val(aggregator->results, result);
    }
    g_array_set_size(aggregator->values, 0);
    aggregator->value_count = aggregator->exponent = 0;
    aggregator->accumulator = aggregator->squared_deviations = 0;
}

static char *format_percentile_name(double percentile)
{
    static const char *const suffixes[] = {"th", "st", "nd", "rd"};
    int integer_part = (int)percentile;
    bool has_th_suffix =
        integer_part != percentile || integer_part / 10 == 1 || integer_part % 10 > 3;
    char number[NUMBER_BUFFER_SIZE];
    *number_format(number, percentile) = '\0';
    return g_strconcat(number, suffixes[has_th_suffix ? 0 : integer_part % 10], " percentile",
                       nullptr);
}

char *aggregator_format_name(const Aggregator *aggregator)
{
    static const char *const names[] = {
        [AGGREGATE_NONE] = "all data",
        [AGGREGATE_ONLY] = "only value",
        [AGGREGATE_MEAN] = "mean",
        [AGGREGATE_HARMONIC_MEAN] = "harm. mean",
        [AGGREGATE_GEOMETRIC_MEAN] = "geom. mean",
        [AGGREGATE_MEDIAN] = "median",
        [AGGREGATE_MEDIAN_DEVIATION] = "med. abs. dev.",
        [AGGREGATE_STANDARD_DEVIATION] = "std. dev.",
        [AGGREGATE_VARIANCE] = "variance",
        [AGGREGATE_SUM] = "sum",
        [AGGREGATE_MINIMUM] = "minimum",
        [AGGREGATE_MAXIMUM] = "maximum",
        [AGGREGATE_FINAL] = "final",
        [AGGREGATE_HISTOGRAM] = "hist. values",
    };
    if (aggregator->function == AGGREGATE_PERCENTILE)
        return format_percentile_name(aggregator->percentile);
    return g_strdup(names[aggregator->function]);
}
