/* The predictions are closed forms of the rules in sim/models/fabric/protocol.c, for two tasks on
 * a star. They are continuous in every parameter but the eager threshold, so each measured size is
 * tried as that. */
#include "sim/calibration/fit.h"

#include "base/suboptions.h"
#include "sim/calibration/nelder_mead.h"

#include <math.h>

static constexpr double NS_PER_US = 1e3;
static constexpr double NS_PER_S = 1e9;
static constexpr int LINKS_PER_ROUTE = 2;
/* If no file measures it. */
static constexpr double DEFAULT_LATENCY_NS = 500;

/* osu_bw sends a window of messages, and then waits for an acknowledgement. */
static constexpr int WINDOW_MESSAGE_COUNT = 64;
static constexpr int ACKNOWLEDGEMENT_BYTES = 4;

/* Where both kinds determine a parameter, the latency has precedence. */
static const double kind_weights[BENCHMARK_KIND_COUNT] = {[BENCHMARK_LATENCY] = 1,
                                                          [BENCHMARK_BANDWIDTH] = 0.2};

static constexpr guint MAX_THRESHOLD_COUNT = 48;
static constexpr guint MIN_SIZES_PER_PROTOCOL = 2;
/* A further parameter must reduce the mean relative error by this much. */
static constexpr double MIN_ERROR_REDUCTION = 1e-3;
/* Halving the bandwidth must change some prediction by this fraction. */
static constexpr double MIN_BANDWIDTH_SENSITIVITY = 0.02;

static bool is_eager(const NetworkFit *fit, gint64 bytes)
{
    return fit->eager_threshold == 0 || bytes < fit->eager_threshold;
}

static double get_send_time(const NetworkFit *fit, gint64 bytes)
{
    return fit->values[FIT_OVERHEAD] +
           (is_eager(fit, bytes) ? (double)bytes * fit->values[FIT_COPY_BYTE_TIME] : 0);
}

static double get_message_time(const NetworkFit *fit, gint64 bytes)
{
    const double *values = fit->values;
    return get_send_time(fit, bytes) + (is_eager(fit, bytes) ? 0 : values[FIT_HANDSHAKE]) +
           LINKS_PER_ROUTE * values[FIT_LATENCY] + (double)bytes * values[FIT_BYTE_TIME] +
           values[FIT_OVERHEAD];
}

double network_fit_predict(const NetworkFit *fit, const Measurement *measurement)
{
    gint64 bytes = measurement->bytes;
    if (measurement->kind == BENCHMARK_LATENCY)
        return get_message_time(fit, bytes) / NS_PER_US;
    double interval = fmax(get_send_time(fit, bytes), (double)bytes * fit->values[FIT_BYTE_TIME]);
    double window_time = get_message_time(fit, bytes) + (WINDOW_MESSAGE_COUNT - 1) * interval +
                         get_message_time(fit, ACKNOWLEDGEMENT_BYTES);
    return (double)bytes * WINDOW_MESSAGE_COUNT / window_time * NS_PER_US;
}

typedef struct {
    const GArray *measurements;
    double weights[BENCHMARK_KIND_COUNT]; /* of one measurement; they add up to 1 */
    NetworkFit estimate;                  /* the scale of each parameter */
    NetworkFit fixed;                     /* the values of those that are not free */
    FitParameter free_parameters[FIT_PARAMETER_COUNT];
    guint free_count;
} FitProblem;

static const Measurement *get_measurement(const FitProblem *problem, guint index)
{
    return &g_array_index(problem->measurements, Measurement, index);
}

static double compute_mean_error(const FitProblem *problem, const NetworkFit *fit)
{
    double sum = 0;
    for (guint i = 0; i < problem->measurements->len; i++) {
        const Measurement *measurement = get_measurement(problem, i);
        sum += problem->weights[measurement->kind] *
               fabs(network_fit_predict(fit, measurement) / measurement->value - 1);
    }
    return sum;
}

/* The absolute value keeps each parameter at 0 or above. */
static NetworkFit decode_coordinates(const FitProblem *problem, const double *coordinates)
{
    NetworkFit fit = problem->fixed;
    for (guint i = 0; i < problem->free_count; i++) {
        FitParameter parameter = problem->free_parameters[i];
        fit.values[parameter] = fabs(coordinates[i]) * problem->estimate.values[parameter];
    }
    return fit;
}

static double evaluate_coordinates(const double *coordinates, gconstpointer problem)
{
    NetworkFit fit = decode_coordinates(problem, coordinates);
    return compute_mean_error(problem, &fit);
}

static bool is_determined(const NetworkFit *fit, FitParameter parameter)
{
    switch (parameter) {
    case FIT_BYTE_TIME:
        return true;
    case FIT_LATENCY:
        return fit->has_kind[BENCHMARK_LATENCY];
    case FIT_OVERHEAD:
        return fit->has_kind[BENCHMARK_BANDWIDTH];
    default:
        return fit->eager_threshold > 0;
    }
}

static NetworkFit fit_with_threshold(FitProblem *problem, gint64 eager_threshold)
{
    Vertex start = {};
    problem->fixed.eager_threshold = eager_threshold;
    problem->free_count = 0;
    for (FitParameter parameter = 0; parameter < FIT_PARAMETER_COUNT; parameter++) {
        if (is_determined(&problem->fixed, parameter)) {
            start.coordinates[problem->free_count] = 1;
            problem->free_parameters[problem->free_count++] = parameter;
        }
    }
    Vertex best = nelder_mead_minimize(evaluate_coordinates, problem, problem->free_count, start);
    return decode_coordinates(problem, best.coordinates);
}

/* Estimates each parameter from the least time per message and per byte. */
static FitProblem create_problem(const GArray *measurements)
{
    FitProblem problem = {.measurements = measurements,
                          .fixed.values[FIT_LATENCY] = DEFAULT_LATENCY_NS};
    guint counts[BENCHMARK_KIND_COUNT] = {};
    double message_times[BENCHMARK_KIND_COUNT] = {INFINITY, INFINITY}, byte_time = INFINITY;
    for (guint i = 0; i < measurements->len; i++) {
        const Measurement *measurement = get_measurement(&problem, i);
        double bytes = (double)measurement->bytes;
        double time =
            NS_PER_US * (measurement->kind == BENCHMARK_LATENCY ? measurement->value
                                                                : bytes / measurement->value);
        message_times[measurement->kind] = fmin(message_times[measurement->kind], time);
        byte_time = fmin(byte_time, time / fmax(bytes, 1));
        counts[measurement->kind]++;
    }
    double total_weight = 0;
    for (BenchmarkKind kind = 0; kind < BENCHMARK_KIND_COUNT; kind++) {
        problem.fixed.has_kind[kind] = counts[kind] > 0;
        total_weight += counts[kind] > 0 ? kind_weights[kind] : 0;
    }
    for (BenchmarkKind kind = 0; kind < BENCHMARK_KIND_COUNT; kind++)
        problem.weights[kind] = kind_weights[kind] / total_weight / MAX(counts[kind], 1);
    problem.estimate = (NetworkFit){.values = {
                                        [FIT_BYTE_TIME] = byte_time,
                                        [FIT_LATENCY] = message_times[BENCHMARK_LATENCY] / 2,
                                        [FIT_OVERHEAD] = message_times[BENCHMARK_BANDWIDTH],
                                        [FIT_COPY_BYTE_TIME] = byte_time,
                                        [FIT_HANDSHAKE] = message_times[BENCHMARK_LATENCY],
                                    }};
    return problem;
}

static int compare_sizes(gconstpointer a, gconstpointer b)
{
    gint64 left = *(const gint64 *)a, right = *(const gint64 *)b;
    return (left > right) - (left < right);
}

/* Returns the distinct sizes of the measurements of `kind`, in ascending order. */
static GArray *list_sizes(const FitProblem *problem, BenchmarkKind kind)
{
    GArray *sizes = g_array_new(false, false, sizeof(gint64));
    for (guint i = 0; i < problem->measurements->len; i++)
        if (get_measurement(problem, i)->kind == kind)
            g_array_append_val(sizes, get_measurement(problem, i)->bytes);
    g_array_sort(sizes, compare_sizes);
    guint count = 0;
    for (guint i = 0; i < sizes->len; i++)
        if (count == 0 || g_array_index(sizes, gint64, i) > g_array_index(sizes, gint64, count - 1))
            g_array_index(sizes, gint64, count++) = g_array_index(sizes, gint64, i);
    return g_array_set_size(sizes, count);
}

static NetworkFit search_threshold(FitProblem *problem, const GArray *latency_sizes)
{
    NetworkFit best = fit_with_threshold(problem, 0);
    double best_error = compute_mean_error(problem, &best) - MIN_ERROR_REDUCTION;
    guint stride = 1 + latency_sizes->len / MAX_THRESHOLD_COUNT;
    for (guint i = MIN_SIZES_PER_PROTOCOL; i + MIN_SIZES_PER_PROTOCOL <= latency_sizes->len;
         i += stride) {
        NetworkFit fit = fit_with_threshold(problem, g_array_index(latency_sizes, gint64, i));
        double mean_error = compute_mean_error(problem, &fit);
        if (mean_error < best_error) {
            best = fit;
            best_error = mean_error;
        }
    }
    return best;
}

/* The largest relative change of a prediction if `parameter` is multiplied by `factor`. */
static double compute_sensitivity(const FitProblem *problem, const NetworkFit *fit,
                                  FitParameter parameter, double factor)
{
    NetworkFit changed = *fit;
    changed.values[parameter] *= factor;
    double max_change = 0;
    for (guint i = 0; i < problem->measurements->len; i++) {
        const Measurement *measurement = get_measurement(problem, i);
        double change =
            network_fit_predict(&changed, measurement) - network_fit_predict(fit, measurement);
        max_change = fmax(max_change, fabs(change) / measurement->value);
    }
    return max_change;
}

static double round_to_four_digits(double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.4g", value), nullptr);
}

static bool is_byte_time(FitParameter parameter)
{
    return parameter == FIT_BYTE_TIME || parameter == FIT_COPY_BYTE_TIME;
}

static void round_parameters(const FitProblem *problem, NetworkFit *fit)
{
    for (FitParameter parameter = 0; parameter < FIT_PARAMETER_COUNT; parameter++) {
        double *value = &fit->values[parameter];
        if (is_determined(fit, parameter) &&
            compute_sensitivity(problem, fit, parameter, 0) < MIN_ERROR_REDUCTION)
            *value = 0;
        else if (is_byte_time(parameter) && *value > 0)
            *value = 1 / round_to_four_digits(1 / *value);
        else
            *value = round(round_to_four_digits(*value) * TIME_NS) / TIME_NS;
    }
}

bool network_fit_compute(const GArray *measurements, NetworkFit *fit, GError **error)
{
    FitProblem problem = create_problem(measurements);
    g_autoptr(GArray) latency_sizes = list_sizes(&problem, BENCHMARK_LATENCY);
    g_autoptr(GArray) bandwidth_sizes = list_sizes(&problem, BENCHMARK_BANDWIDTH);
    *fit = search_threshold(&problem, latency_sizes);
    if (latency_sizes->len + bandwidth_sizes->len < 2 ||
        compute_sensitivity(&problem, fit, FIT_BYTE_TIME, 2) < MIN_BANDWIDTH_SENSITIVITY) {
        g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN,
                    "the measurements do not determine a bandwidth; expected several sizes, from "
                    "a few bytes to 1 MiB or more, with times that grow with the size");
        return false;
    }
    round_parameters(&problem, fit);
    return true;
}

static void append_time(GString *text, const char *key, double nanoseconds)
{
    suboption_append_time(text, key, time_from_real(nanoseconds * TIME_NS));
    g_string_append(text, "ns");
}

static void append_rate(GString *text, const char *key, double byte_time)
{
    suboption_append_rate(text, key, round_to_four_digits(NS_PER_S / byte_time));
}

char *network_fit_format(const NetworkFit *fit)
{
    const double *values = fit->values;
    GString *text = g_string_new("star");
    append_rate(text, "bandwidth", values[FIT_BYTE_TIME]);
    append_time(text, "latency", values[FIT_LATENCY]);
    if (values[FIT_OVERHEAD] > 0)
        append_time(text, "overhead", values[FIT_OVERHEAD]);
    if (fit->eager_threshold > 0)
        g_string_append_printf(text, ",eager=%" G_GINT64_FORMAT, fit->eager_threshold);
    if (values[FIT_COPY_BYTE_TIME] > 0)
        append_rate(text, "copy-bandwidth", values[FIT_COPY_BYTE_TIME]);
    if (values[FIT_HANDSHAKE] > 0)
        append_time(text, "handshake", values[FIT_HANDSHAKE]);
    return g_string_free(text, false);
}
