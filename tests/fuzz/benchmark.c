/* Any text gives an error, or a calibration that --network accepts. */
#include "sim/calibration/fit.h"
#include "sim/models/network.h"
#include "tests/fuzz/targets.h"

#include <math.h>

/* The fit's time grows with the square of the count. */
static constexpr guint MAX_FITTED_COUNT = 12;

void fuzz_benchmark(const guint8 *data, gsize size)
{
    g_autoptr(Source) source = source_new("fuzz.txt", (const char *)data, size, nullptr);
    if (!source)
        return;
    g_autoptr(GArray) measurements = g_array_new(false, false, sizeof(Measurement));
    g_autoptr(GError) error = nullptr;
    if (!benchmark_output_parse(source, 0, measurements, &error)) {
        fuzz_check_file_error(error, source);
        return;
    }
    g_array_set_size(measurements, MIN(measurements->len, MAX_FITTED_COUNT));
    NetworkFit fit;
    if (!network_fit_compute(measurements, &fit, nullptr))
        return;
    for (guint i = 0; i < measurements->len; i++)
        g_assert_true(
            isfinite(network_fit_predict(&fit, &g_array_index(measurements, Measurement, i))));
    g_autofree char *text = network_fit_format(&fit);
    [[maybe_unused]] g_autoptr(Network) network = network_parse(text, 2, &error);
    g_assert_no_error(error);
}
