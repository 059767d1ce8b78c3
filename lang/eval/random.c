/* The RANDOM_ functions. Each processor has its own generator. */
#include "lang/eval/functions.h"
#include "lang/eval/integers.h"
#include "lang/eval/state.h"

#include <math.h>
#include <stdckdint.h>

/* coNCePTuaL's constant, so that equal seeds give equal values. */
static constexpr int SEED_FACTOR = 1083743797;
static constexpr int MAX_SMALL_MEAN = 745; /* beyond this, exp(-mean) is zero */

static RandomGenerator *get_processor_rng(const BuiltinCall *call)
{
    Eval *eval = call->eval;
    EvalState *state = eval_get_state(eval);
    if (!state->processor_rngs)
        state->processor_rngs = g_new0(RandomGenerator, eval->num_tasks);
    RandomGenerator *rng = &state->processor_rngs[eval->processor];
    rng->seed = (guint64)(((gint64)state->seed * SEED_FACTOR) + eval->processor);
    return rng;
}

/* For a function whose integer form rounds or truncates its floating-point form. */
static double call_as_real(const BuiltinCall *call, const gint64 *arguments)
{
    double reals[MAX_ARGUMENTS] = {};
    for (guint i = 0; i < call->argument_count; i++)
        reals[i] = (double)arguments[i];
    return call->expr->function->real(call, reals);
}

#define ORDERED_BOUNDS "an upper bound above the lower one"

gint64 builtin_uniform(const BuiltinCall *call, const gint64 *arguments)
{
    gint64 width = 0;
    if (!call_require(call, arguments[0] < arguments[1], ORDERED_BOUNDS))
        return 0;
    if (ckd_sub(&width, arguments[1], arguments[0]))
        return eval_report_overflow(call->eval, call->expr);
    return arguments[0] + get_modulo((gint64)random_generator_next(get_processor_rng(call)), width);
}

double real_uniform(const BuiltinCall *call, const double *arguments)
{
    if (!call_require(call, arguments[0] < arguments[1], ORDERED_BOUNDS))
        return 0;
    return arguments[0] +
           (random_generator_next_double(get_processor_rng(call)) * (arguments[1] - arguments[0]));
}

/* Marsaglia's polar method, which yields two values at a time. */
static double draw_standard_gaussian(RandomGenerator *rng)
{
    rng->has_cached_gaussian = !rng->has_cached_gaussian;
    if (!rng->has_cached_gaussian)
        return rng->cached_gaussian;
    for (;;) {
        double x = (2 * random_generator_next_double(rng)) - 1;
        double y = (2 * random_generator_next_double(rng)) - 1;
        double square = (x * x) + (y * y);
        if (square > 0 && square < 1) {
            double scale = sqrt(-2 * log(square) / square);
            rng->cached_gaussian = y * scale;
            return x * scale;
        }
    }
}

double real_gaussian(const BuiltinCall *call, const double *arguments)
{
    return arguments[0] + (draw_standard_gaussian(get_processor_rng(call)) * arguments[1]);
}

gint64 builtin_gaussian(const BuiltinCall *call, const gint64 *arguments)
{
    return eval_truncate(call->eval, call->expr, call_as_real(call, arguments));
}

static gint64 draw_small_poisson(RandomGenerator *rng, double mean)
{
    double threshold = exp(-mean);
    double product = random_generator_next_double(rng);
    gint64 count = 0;
    for (; product >= threshold; count++)
        product *= random_generator_next_double(rng);
    return count;
}

/* Hormann's transformed rejection (PTRS, 1993), whose cost does not grow with the mean. */
static double draw_large_poisson(RandomGenerator *rng, double mean)
{
    double b = 0.931 + (2.53 * sqrt(mean));
    double a = -0.059 + (0.02483 * b);
    double inverse_alpha = 1.1239 + (1.1328 / (b - 3.4));
    for (;;) {
        double u = random_generator_next_double(rng) - 0.5;
        double v = random_generator_next_double(rng);
        double edge = 0.5 - fabs(u);
        if (edge == 0)
            continue;
        double k = floor((((2 * a / edge) + b) * u) + mean + 0.43);
        if (edge >= 0.07 && v <= 0.9277 - (3.6224 / (b - 2)))
            return k;
        if (k < 0 || (edge < 0.013 && v > edge))
            continue;
        int sign = 0;
        if (log(v * inverse_alpha / ((a / (edge * edge)) + b)) <=
            (k * log(mean)) - mean - lgamma_r(k + 1, &sign))
            return k;
    }
}

gint64 builtin_poisson(const BuiltinCall *call, const gint64 *arguments)
{
    double mean = (double)arguments[0];
    if (!call_require(call, mean >= 0, "a mean that is not negative"))
        return 0;
    if (mean <= MAX_SMALL_MEAN)
        return draw_small_poisson(get_processor_rng(call), mean);
    return eval_truncate(call->eval, call->expr, draw_large_poisson(get_processor_rng(call), mean));
}

double real_pareto(const BuiltinCall *call, const double *arguments)
{
    double shape = arguments[0];
    double low = arguments[1];
    double high = call->argument_count > 2 ? arguments[2] : low;
    if (!call_require(call, shape > 0 && low > 0, "a positive shape and lower bound") ||
        !call_require(call, low <= high, "an upper bound that is not below the lower one"))
        return 0;
    double u = 0;
    while (u == 0)
        u = random_generator_next_double(get_processor_rng(call));
    /* Equal bounds mean no upper bound, as in coNCePTuaL. */
    double tail = low == high ? u : 1 - (u * (1 - pow(low / high, shape)));
    return low / pow(tail, 1 / shape);
}

gint64 builtin_pareto(const BuiltinCall *call, const gint64 *arguments)
{
    return eval_truncate(call->eval, call->expr, round(call_as_real(call, arguments)));
}
