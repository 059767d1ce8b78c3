#include "cli/trace_size_search.h"
#include "tests/unit/unit.h"

/* Each repetition has `fixed_bytes` bytes plus `timestamp_count` timestamps, which advance by
 * `period` per repetition. */
typedef struct {
    gint64 header_bytes, fixed_bytes, timestamp_count, period;
    gint64 measured_bytes; /* total over all samples */
} SyntheticTrace;

static gint64 compute_size(const SyntheticTrace *trace, gint64 repeat)
{
    gint64 digits = repeat;
    for (gint64 power = 10; power / trace->period < repeat; power *= 10)
        digits += repeat - power / trace->period;
    return trace->header_bytes + repeat * trace->fixed_bytes + digits * trace->timestamp_count;
}

static gint64 measure_size(gpointer data, gint64 repeat, bool *deadlocked, GError **)
{
    SyntheticTrace *trace = data;
    *deadlocked = false;
    trace->measured_bytes += compute_size(trace, repeat);
    return compute_size(trace, repeat);
}

TEST(search_is_within_two_percent_or_one_repetition_at_bounded_cost)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    for (int i = 0; i < 5000; i++) {
        gint64 record_count = (gint64)1 << g_rand_int_range(rng, 0, 20);
        SyntheticTrace trace = {.header_bytes = (gint64)1 << g_rand_int_range(rng, 0, 20)};
        trace.fixed_bytes = record_count * g_rand_int_range(rng, 10, 100);
        trace.timestamp_count = record_count * g_rand_int_range(rng, 0, 4);
        trace.period = g_rand_int_range(rng, 1000, 100000);
        gint64 unit = (gint64)1 << g_rand_int_range(rng, 4, 30);
        gint64 target = compute_size(&trace, 1) + unit * g_rand_int_range(rng, 1, 1000);
        gint64 repeat = trace_size_find_repeat_count(target, measure_size, &trace, nullptr);
        gint64 size = compute_size(&trace, repeat);
        gint64 tolerance = MAX(target / 50, size - compute_size(&trace, repeat - 1));
        CHECK(ABS(size - target) <= tolerance,
              "case %d: %" G_GINT64_FORMAT " for %" G_GINT64_FORMAT, i, size, target);
        CHECK(repeat < 1000 || trace.measured_bytes < MAX(target / 7, 50 << 20),
              "case %d measured too many bytes", i);
    }
}
