/* The built-in arithmetic functions. */
#include "lang/eval/functions.h"
#include "lang/eval/integers.h"

#include <math.h>

gint64 builtin_identity(const BuiltinCall *, const gint64 *arguments)
{
    return arguments[0];
}

double real_ceiling(const BuiltinCall *, const double *arguments)
{
    return ceil(arguments[0]);
}

double real_floor(const BuiltinCall *, const double *arguments)
{
    return floor(arguments[0]);
}

double real_round(const BuiltinCall *, const double *arguments)
{
    return round(arguments[0]);
}

gint64 builtin_abs(const BuiltinCall *call, const gint64 *arguments)
{
    return arguments[0] == G_MININT64 ? eval_report_overflow(call->eval, call->expr)
                                      : ABS(arguments[0]);
}

double real_abs(const BuiltinCall *, const double *arguments)
{
    return fabs(arguments[0]);
}

gint64 builtin_min(const BuiltinCall *, const gint64 *arguments)
{
    return MIN(arguments[0], arguments[1]);
}

double real_min(const BuiltinCall *, const double *arguments)
{
    return fmin(arguments[0], arguments[1]);
}

gint64 builtin_max(const BuiltinCall *, const gint64 *arguments)
{
    return MAX(arguments[0], arguments[1]);
}

double real_max(const BuiltinCall *, const double *arguments)
{
    return fmax(arguments[0], arguments[1]);
}

gint64 builtin_bits(const BuiltinCall *, const gint64 *arguments)
{
    return arguments[0] ? 64 - __builtin_clzll((guint64)arguments[0]) : 0;
}

gint64 builtin_log10(const BuiltinCall *call, const gint64 *arguments)
{
    call_require(call, arguments[0] > 0, "a positive number");
    gint64 exponent = 0;
    for (gint64 remaining = arguments[0]; remaining >= 10; remaining /= 10)
        exponent++;
    return exponent;
}

double real_log10(const BuiltinCall *call, const double *arguments)
{
    call_require(call, arguments[0] >= 0, "a positive number");
    return log10(arguments[0]);
}

gint64 builtin_factor10(const BuiltinCall *, const gint64 *arguments)
{
    gint64 digit = arguments[0];
    gint64 scale = 1;
    for (; get_magnitude(digit) >= 10; digit /= 10)
        scale *= 10;
    return digit * scale;
}

double real_factor10(const BuiltinCall *, const double *arguments)
{
    if (arguments[0] == 0)
        return 0;
    double scale = pow(10, floor(log10(fabs(arguments[0]))));
    return trunc(arguments[0] / scale) * scale;
}

static bool check_root_arguments(const BuiltinCall *call, double degree, double x)
{
    return call_require(call, x >= 0, "a number that is not negative") &&
           call_require(call, degree != 0, "a degree other than zero") &&
           call_require(call, degree > 0 || x > 0, "a positive number when the degree is negative");
}

static bool is_power_above(gint64 base, gint64 exponent, gint64 limit)
{
    gint64 power = 0;
    return !compute_checked_power(base, exponent, &power) || power > limit;
}

static gint64 compute_integer_root(const BuiltinCall *call, gint64 degree, gint64 x)
{
    if (!check_root_arguments(call, (double)degree, (double)x))
        return 0;
    if (degree < 0)
        return x == 1;
    if (degree == 1)
        return x;
    /* The floating-point estimate is within 1 of the result. */
    gint64 root = (gint64)pow((double)x, 1 / (double)degree) + 1;
    while (is_power_above(root, degree, x))
        root--;
    return root;
}

gint64 builtin_root(const BuiltinCall *call, const gint64 *arguments)
{
    return compute_integer_root(call, arguments[0], arguments[1]);
}

double real_root(const BuiltinCall *call, const double *arguments)
{
    return check_root_arguments(call, arguments[0], arguments[1])
               ? pow(arguments[1], 1 / arguments[0])
               : 0;
}

gint64 builtin_sqrt(const BuiltinCall *call, const gint64 *arguments)
{
    return compute_integer_root(call, 2, arguments[0]);
}

double real_sqrt(const BuiltinCall *call, const double *arguments)
{
    return check_root_arguments(call, 2, arguments[0]) ? sqrt(arguments[0]) : 0;
}

gint64 builtin_cbrt(const BuiltinCall *call, const gint64 *arguments)
{
    return compute_integer_root(call, 3, arguments[0]);
}

double real_cbrt(const BuiltinCall *call, const double *arguments)
{
    return check_root_arguments(call, 3, arguments[0]) ? cbrt(arguments[0]) : 0;
}
