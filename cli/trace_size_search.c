/* Timestamps and ids gain a digit whenever a run grows tenfold, so n repetitions take about
 *
 *     fixed + n * (first + growth * log10(n))
 *
 * bytes. Digit counts are a step function, so the model is off by about 1%. That error is the same
 * at n, n/10 and n/100, so the final samples are taken at such fractions of an initial estimate.
 */
#include "cli/trace_size_search.h"

#include "base/usage_error.h"

#include <math.h>

/* A sample of this size is sufficient for the initial estimate. */
static constexpr double ESTIMATE_SAMPLE_BYTES = 1024.0 * 1024;
/* A sample of up to this size is cheap for any target. */
static constexpr double MAX_SAMPLE_BYTES = 32e6;
/* The search fails if the output has not grown at this repeat count. */
static constexpr int MAX_REPEAT_WITHOUT_GROWTH = 2000;
static constexpr double MAX_REPEAT_COUNT = 1e18;

typedef struct {
    double repeat, bytes;
} SizeSample;

typedef struct {
    double target_bytes;
    MeasureSizeFunc measure;
    gpointer data;
    double single_repeat_bytes;
    SizeSample previous, latest; /* the last two samples */
    bool deadlocked;
} SizeSearch;

static bool measure_sample(SizeSearch *search, double repeat, GError **error)
{
    search->previous = search->latest;
    search->latest.repeat = MAX(1, round(repeat));
    search->latest.bytes = (double)search->measure(search->data, (gint64)search->latest.repeat,
                                                   &search->deadlocked, error);
    return search->latest.bytes >= 0;
}

/* In the model, get_bytes_per_repeat() = first + growth * get_growth_factor(). */
static double get_bytes_per_repeat(const SizeSearch *search, SizeSample sample)
{
    return (sample.bytes - search->single_repeat_bytes) / (sample.repeat - 1);
}

static double get_growth_factor(double repeat)
{
    return log10(repeat) * repeat / (repeat - 1);
}

/* Fits the model to the first sample and the last two, and solves it for `target_bytes`. */
static double predict_repeat_count(const SizeSearch *search)
{
    SizeSample previous = search->previous;
    SizeSample latest = search->latest;
    double bytes_per_repeat = get_bytes_per_repeat(search, latest);
    double growth = 0;
    if (previous.repeat > 1 && previous.repeat < latest.repeat)
        growth = (bytes_per_repeat - get_bytes_per_repeat(search, previous)) /
                 (get_growth_factor(latest.repeat) - get_growth_factor(previous.repeat));
    growth = CLAMP(growth, 0, bytes_per_repeat / 4);
    double repeat = latest.repeat;
    for (int i = 0; i < 10 && bytes_per_repeat > 0; i++) {
        double average = bytes_per_repeat + growth * (get_growth_factor(MAX(repeat, 2)) -
                                                      get_growth_factor(latest.repeat));
        repeat = MIN(1 + (search->target_bytes - search->single_repeat_bytes) /
                             MAX(average, bytes_per_repeat / 2),
                     MAX_REPEAT_COUNT);
    }
    return repeat;
}

/* Samples 1, 2, 20, 200, ... repetitions until an initial estimate is possible. */
static bool search_exponentially(SizeSearch *search, GError **error)
{
    if (!measure_sample(search, 1, error))
        return false;
    search->single_repeat_bytes = search->latest.bytes;
    if (search->single_repeat_bytes >= search->target_bytes || search->deadlocked)
        return true;
    if (!measure_sample(search, 2, error))
        return false;
    while (!search->deadlocked && search->latest.bytes < search->target_bytes &&
           search->latest.bytes - search->single_repeat_bytes <
               MIN(ESTIMATE_SAMPLE_BYTES, search->target_bytes / 20)) {
        /* Totals gain digits even in a fixed-size output, but less than 1 byte per 10 repetitions.
         */
        if (search->latest.repeat >= MAX_REPEAT_WITHOUT_GROWTH &&
            search->latest.bytes - search->single_repeat_bytes < search->latest.repeat / 10)
            return set_usage_error(error,
                                   "--trace-size: the output does not grow as the pattern repeats");
        if (!measure_sample(search, search->latest.repeat * 10, error))
            return false;
    }
    return true;
}

/* The first repetitions are atypical, so a longer extrapolation needs a sample with more of them.
 */
static double select_final_repeat_count(double target_bytes, double estimate)
{
    if (target_bytes <= MAX_SAMPLE_BYTES || estimate < 200)
        return estimate;
    if (estimate < 500)
        return estimate / 2;
    double repeat = estimate / 10;
    while (target_bytes * repeat / estimate > MAX_SAMPLE_BYTES && repeat / 10 >= 500)
        repeat /= 10;
    return repeat;
}

static bool refine_estimate(SizeSearch *search, GError **error)
{
    /* 2 repetitions do not determine `growth`, and 20 are cheap relative to 1000. */
    if (search->latest.repeat == 2 && predict_repeat_count(search) >= 1000 &&
        !measure_sample(search, 20, error))
        return false;
    double repeat =
        MAX(2, select_final_repeat_count(search->target_bytes, predict_repeat_count(search)));
    return measure_sample(search, repeat / 10, error) && measure_sample(search, repeat, error);
}

gint64 trace_size_find_repeat_count(gint64 target_bytes, MeasureSizeFunc measure, gpointer data,
                                    GError **error)
{
    SizeSearch search = {.target_bytes = (double)target_bytes, .measure = measure, .data = data};
    if (!search_exponentially(&search, error))
        return 0;
    if (search.latest.repeat == 1)
        return 1;
    if (!search.deadlocked && !refine_estimate(&search, error))
        return 0;
    return (gint64)(search.deadlocked ? search.latest.repeat
                                      : round(predict_repeat_count(&search)));
}
