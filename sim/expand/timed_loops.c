/* Finds the iteration count of a timed loop: the smallest n with T(n) >= its duration, where T(n)
 * is the end time of n iterations that run alone. Each probe of T is a simulation. A probe starts
 * from the current random state, so it draws the same numbers as the loop itself will. */
#include "sim/expand/expander.h"

#include <math.h>

/* The maximum ratio of the iteration counts of consecutive probes. */
static constexpr int GROWTH_FACTOR = 8;
/* The search stops at a probe that exceeds the duration by at most this fraction. */
static constexpr double DURATION_TOLERANCE = 0.005;
/* T is taken to be linear once a probe has this many iterations and operations, which covers the
 * filling of pipelines and buffers, and two consecutive slopes agree. */
static constexpr int MIN_LINEAR_ITERATIONS = 512;
static constexpr int MIN_LINEAR_OPERATIONS = 256 * 1024;
static constexpr double SLOPE_TOLERANCE = 0.001;

typedef struct {
    gint64 iteration_count, operation_count;
    Time end;
} Probe;

/* Returns false after setting Eval.error. */
static bool run_probe(Expander *expander, const Stmt *stmt, gint64 iteration_count, Probe *probe)
{
    Settings settings = *expander->settings;
    settings.record_flags = RECORD_TOTALS;

    g_autoptr(Eval) eval = eval_copy(expander->eval);
    Expander calibration;
    expander_init(&calibration, eval, &settings, expander->oracle, expander->selector);
    calibration.is_calibration = true;
    calibration.allowed = expander->allowed;
    calibration.scope_hash = expander->scope_hash;
    calibration.calibration_cache = g_hash_table_ref(expander->calibration_cache);
    calibration.iteration_count = expander->iteration_count;
    expand_iterations(&calibration, stmt, iteration_count);
    expander->iteration_count = calibration.iteration_count;
    *probe = (Probe){iteration_count, calibration.schedule->operation_count, 0};
    Schedule *schedule = expander_finish(&calibration);

    CalibrationResult result = {};
    if (schedule == nullptr ||
        !expander->oracle->simulate(schedule, &settings, &result, &eval->error))
        expander->eval->error = g_steal_pointer(&eval->error);
    else if (result.deadlock_report != nullptr)
        eval_fail(
            expander->eval, stmt->span,
            "this timed loop deadlocks when it runs alone, so its iterations cannot be timed:\n%s",
            result.deadlock_report);
    else if (result.end == 0 && iteration_count >= MIN_LINEAR_ITERATIONS)
        eval_fail(expander->eval, stmt->span,
                  "cannot compute the iteration count of this timed loop: %" G_GINT64_FORMAT
                  " calibration iterations took 0 ns",
                  iteration_count);
    g_free(result.deadlock_report);
    probe->end = result.end;
    return expander->eval->error == nullptr;
}

static double get_slope(Probe first, Probe second)
{
    return (double)(second.end - first.end) /
           (double)(second.iteration_count - first.iteration_count);
}

/* Where the line through the two probes reaches `duration`, rounded up. */
static gint64 predict_iteration_count(Probe first, Probe second, Time duration)
{
    TimeSum rise = second.end - first.end, run = second.iteration_count - first.iteration_count;
    if (rise <= 0)
        return G_MAXINT64;
    TimeSum count = first.iteration_count + ((duration - first.end) * run + rise - 1) / rise;
    return (gint64)MIN(count, G_MAXINT64);
}

/* T(low) < duration <= T(high). Interpolation alternates with bisection, which bounds the number of
 * probes if T is far from linear. */
static gint64 search_between(Expander *expander, const Stmt *stmt, Time duration, Probe low,
                             Probe high)
{
    for (bool bisect = false; high.iteration_count - low.iteration_count > 1; bisect = !bisect) {
        if ((double)(high.end - duration) <= DURATION_TOLERANCE * (double)duration)
            break;
        gint64 count =
            bisect ? low.iteration_count + (high.iteration_count - low.iteration_count) / 2
                   : MIN(predict_iteration_count(low, high, duration), high.iteration_count - 1);
        Probe probe;
        if (!run_probe(expander, stmt, count, &probe))
            return 0;
        *(probe.end < duration ? &low : &high) = probe;
    }
    return high.iteration_count;
}

/* Whether `count` is far enough beyond --max-events that its accuracy does not matter. */
static bool is_oversize(const Expander *expander, Probe probe, gint64 count)
{
    double operations =
        (double)probe.operation_count / (double)probe.iteration_count * (double)count;
    return operations > 2 * (double)expander->settings->max_events;
}

static gint64 search_iteration_count(Expander *expander, const Stmt *stmt, Time duration)
{
    Probe low = {}, probe;
    double previous_slope = 0;
    for (gint64 count = 1; run_probe(expander, stmt, count, &probe); low = probe) {
        if (probe.end >= duration)
            return search_between(expander, stmt, duration, low, probe);
        gint64 predicted = predict_iteration_count(low, probe, duration);
        double slope = get_slope(low, probe);
        bool is_large = probe.operation_count >= MIN_LINEAR_OPERATIONS;
        bool is_linear = is_large && count >= MIN_LINEAR_ITERATIONS &&
                         !stmt->body->has_side_effects &&
                         fabs(slope - previous_slope) <= SLOPE_TOLERANCE * slope;
        bool has_reliable_slope = slope > 0 && (is_large || count >= MIN_LINEAR_ITERATIONS);
        if (is_linear || (has_reliable_slope && is_oversize(expander, probe, predicted)))
            return predicted;
        previous_slope = slope;
        count = MIN(predicted, saturating_multiply(count, GROWTH_FACTOR));
    }
    return 0;
}

gint64 calibrate_timed_loop(Expander *expander, const Stmt *stmt, Time duration)
{
    if (duration == 0 || expander->eval->error != nullptr)
        return 0;
    /* Without the cache, each probe of an outer loop would calibrate the inner loops again, in time
     * exponential in their depth. The key omits the random state and the processor map, so a loop
     * that may depend on those uses a cached count only inside a probe. */
    guint64 key =
        extend_scope_hash(extend_scope_hash(expander->scope_hash, stmt->id), (guint64)duration);
    gpointer cached;
    if ((expander->is_calibration || !expander->has_side_effects) &&
        g_hash_table_lookup_extended(expander->calibration_cache, &key, nullptr, &cached))
        return *(const gint64 *)cached;
    gint64 count = search_iteration_count(expander, stmt, duration);
    g_hash_table_insert(expander->calibration_cache, g_memdup2(&key, sizeof key),
                        g_memdup2(&count, sizeof count));
    return count;
}
