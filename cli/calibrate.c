#include "cli/calibrate.h"

#include "backends/io/escape.h"
#include "base/usage_error.h"
#include "sim/calibration/fit.h"

#include <math.h>
#include <stdio.h>

static const struct {
    const char *heading;
    const char *absence_note; /* if no file has this kind */
} kind_texts[BENCHMARK_KIND_COUNT] = {
    [BENCHMARK_LATENCY] = {"latency in us", "No file measures the latency, so it is the default; "
                                            "add the output of osu_latency."},
    [BENCHMARK_BANDWIDTH] = {"bandwidth in MB/s",
                             "No file measures the message rate, so the latency includes the "
                             "overhead; add the output of osu_bw."},
};

static bool load_measurements(char *const *paths, GArray *measurements, GError **error)
{
    if (!paths[0] || g_strv_contains((const char *const *)paths, ""))
        return set_usage_error(error, "--calibrate: a file name is empty; expected FILE[,FILE]");
    for (guint i = 0; paths[i]; i++) {
        g_autoptr(Source) source = source_load(paths[i], error);
        if (!source || !benchmark_output_parse(source, i, measurements, error))
            return false;
    }
    return true;
}

/* Appends the measurements from `begin` that have its file and kind, and returns their end. */
static guint append_residual_table(GString *text, const NetworkFit *fit, char *const *paths,
                                   const GArray *measurements, guint begin)
{
    const Measurement *first = &g_array_index(measurements, Measurement, begin);
    g_autofree char *name = escape_line(paths[first->file_index]);
    g_string_append_printf(text, "%s: %s\n%12s %12s %12s %8s\n", name,
                           kind_texts[first->kind].heading, "bytes", "measured", "fitted", "error");
    double sum = 0, max = 0;
    guint end = begin;
    for (; end < measurements->len; end++) {
        const Measurement *row = &g_array_index(measurements, Measurement, end);
        if (row->file_index != first->file_index || row->kind != first->kind)
            break;
        double fitted = network_fit_predict(fit, row), percent = 100 * (fitted / row->value - 1);
        g_string_append_printf(text, "%12" G_GINT64_FORMAT " %12.2f %12.2f %+7.1f%%\n", row->bytes,
                               row->value, fitted, percent);
        sum += fabs(percent);
        max = fmax(max, fabs(percent));
    }
    g_string_append_printf(text, "mean error %.1f%%, maximum %.1f%%\n\n", sum / (end - begin), max);
    return end;
}

static void print_residuals(const NetworkFit *fit, char *const *paths, const GArray *measurements)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (guint begin = 0; begin < measurements->len;)
        begin = append_residual_table(text, fit, paths, measurements, begin);
    for (BenchmarkKind kind = 0; kind < BENCHMARK_KIND_COUNT; kind++)
        if (!fit->has_kind[kind])
            g_string_append_printf(text, "%s\n", kind_texts[kind].absence_note);
    (void)fputs(text->str, stderr);
}

ExitStatus run_calibration(const Arguments *arguments)
{
    g_auto(GStrv) paths = g_strsplit(arguments->values[OPTION_CALIBRATE], ",", 0);
    g_autoptr(GArray) measurements = g_array_new(false, false, sizeof(Measurement));
    g_autoptr(GError) error = nullptr;
    NetworkFit fit;
    if (!load_measurements(paths, measurements, &error) ||
        !network_fit_compute(measurements, &fit, &error))
        return report_error(error);
    if (!arguments->values[OPTION_QUIET])
        print_residuals(&fit, paths, measurements);
    g_autofree char *network = network_fit_format(&fit);
    g_autofree char *line = g_strconcat(network, "\n", nullptr);
    return print_to_stdout(line);
}
