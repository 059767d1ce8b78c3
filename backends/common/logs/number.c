#include "backends/common/logs/number.h"

#include "backends/io/format.h"

#include <math.h>

/* Writes a number from 1e-4 up to 1e10 without an exponent, or returns null if the rounding error
 * of the scaling could change the last digit. */
static char *format_fixed_point(char *out, double value)
{
    guint64 scale = 1;
    while (value * (double)scale < 1e9)
        scale *= 10;
    double scaled = value * (double)scale;
    guint64 digits = (guint64)(scaled + 0.5);
    if (fabs(scaled - (double)digits) > 0.4999 || (double)digits >= 1e10)
        return nullptr;

    char *point = append_uint(out, digits / scale);
    if (digits % scale == 0)
        return point;
    /* Adding `scale` preserves the fraction's leading zeros; the point overwrites its 1. */
    out = append_uint(point, scale + digits % scale);
    *point = '.';
    while (out[-1] == '0')
        out--;
    return out;
}

char *number_format(char *out, double value)
{
    if (isnan(value))
        return append_string(out, "nan");
    if (signbit(value))
        out = append_string(out, "-");
    value = fabs(value);
    if (value < 1e10 && value == (double)(gint64)value)
        return append_uint(out, (guint64)value);
    char *end = value >= 1e-4 && value < 1e10 ? format_fixed_point(out, value) : nullptr;
    return end ? end : out + strlen(g_ascii_formatd(out, G_ASCII_DTOSTR_BUF_SIZE, "%.10g", value));
}
