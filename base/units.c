#include "base/units.h"

#include "base/usage_error.h"

#include <stdckdint.h>
#include <string.h>

__extension__ typedef __int128 Int128;

static constexpr gint64 KIBI = 1024;
static constexpr gint64 KILO = 1000;

typedef struct {
    const char *name;
    gint64 factor;
} Unit;

/* Each table ends with a row without a name. */
static const Unit time_units[] = {
    {"ps", 1},     {"ns", TIME_NS}, {"us", TIME_US},      {"ms", TIME_MS},
    {"s", TIME_S}, {"µs", TIME_US}, {"\u03bcs", TIME_US}, {nullptr, 0},
};

static const Unit byte_units[] = {
    {"B", 1},
    {"kB", KILO},
    {"MB", KILO * KILO},
    {"GB", KILO * KILO * KILO},
    {"TB", KILO * KILO * KILO * KILO},
    {"KiB", KIBI},
    {"MiB", KIBI * KIBI},
    {"GiB", KIBI * KIBI * KIBI},
    {"TiB", KIBI * KIBI * KIBI * KIBI},
    {"K", KIBI},
    {"M", KIBI * KIBI},
    {"G", KIBI * KIBI * KIBI},
    {"T", KIBI * KIBI * KIBI * KIBI},
    {nullptr, 0},
};

/* A decimal number, held exactly as digits / scale, and the text that follows it. */
typedef struct {
    Int128 digits, scale;
    const char *unit;
} Decimal;

/* Keeps a product with any unit inside 128 bits. */
static constexpr Int128 MAX_DECIMAL = (Int128)G_MAXINT64 * 1000000;

static const char *parse_exponent(const char *text, int *exponent)
{
    if (g_ascii_tolower(text[0]) != 'e' || !g_ascii_isdigit(text[text[1] == '-' ? 2 : 1]))
        return text;
    char *end = nullptr;
    gint64 value = g_ascii_strtoll(text + 1, &end, 10);
    *exponent = (int)CLAMP(value, -100, 100);
    return end;
}

static bool parse_decimal(const char *text, Decimal *number)
{
    *number = (Decimal){.scale = 1};
    bool has_digit = false;
    bool in_fraction = false;
    for (; g_ascii_isdigit(*text) || (*text == '.' && !in_fraction); text++) {
        if (*text == '.') {
            in_fraction = true;
            continue;
        }
        has_digit = true;
        if (in_fraction && MAX(number->scale, number->digits) >= MAX_DECIMAL / 10)
            continue;
        number->digits = MIN(number->digits * 10 + (*text - '0'), MAX_DECIMAL);
        number->scale *= in_fraction ? 10 : 1;
    }
    int exponent = 0;
    text = parse_exponent(text, &exponent);
    for (; exponent > 0 && number->scale > 1; exponent--)
        number->scale /= 10;
    for (; exponent > 0; exponent--)
        number->digits = MIN(number->digits * 10, MAX_DECIMAL);
    for (; exponent < 0; exponent++)
        number->scale = MIN(number->scale * 10, MAX_DECIMAL);
    number->unit = text + strspn(text, " ");
    return has_digit;
}

/* Returns 0 for an unknown unit. */
static gint64 get_unit_factor(const Unit *units, const char *name, gint64 bare_factor)
{
    if (*name == '\0')
        return bare_factor;
    for (; units->name; units++)
        if (g_ascii_strcasecmp(units->name, name) == 0)
            return units->factor;
    return 0;
}

static bool set_value_error(const char *text, const char *reason, GError **error)
{
    return set_usage_error(error, "'%s' %s", text, reason);
}

bool units_parse_fractional_time(const char *text, Time bare_unit, Time *time, gint64 *fraction,
                                 GError **error)
{
    Decimal number;
    gint64 factor = parse_decimal(text, &number) ? get_unit_factor(time_units, number.unit, 1) : 0;
    if (factor == 0)
        return set_value_error(
            text,
            "is not a time: give a number from 0 up, alone or with ps, ns, us, ms or s, "
            "as in 2.5us",
            error);
    Int128 product = 0;
    if (ckd_mul(&product, number.digits, (Int128)(*number.unit ? factor : bare_unit)) ||
        product / number.scale >= TIME_MAX)
        return set_value_error(text, "is too long: simulated time ends at 106 days", error);
    *time = (Time)(product / number.scale);
    Int128 remainder = product % number.scale;
    *fraction = 0;
    for (gint64 scale = 1; scale < TIME_FRACTION_SCALE; scale *= 10) {
        *fraction = *fraction * 10 + (gint64)(remainder * 10 / number.scale);
        remainder = remainder * 10 % number.scale;
    }
    if (*fraction == 0 && remainder > 0)
        *fraction = 1; /* so that units_parse_time() rejects it */
    return true;
}

bool units_parse_time(const char *text, Time bare_unit, Time *time, GError **error)
{
    Time whole = 0;
    gint64 fraction = 0;
    if (!units_parse_fractional_time(text, bare_unit, &whole, &fraction, error))
        return false;
    if (fraction != 0)
        return set_value_error(text, "is finer than the clock, which counts whole picoseconds",
                               error);
    *time = whole;
    return true;
}

bool units_parse_bytes(const char *text, gint64 *bytes, GError **error)
{
    Decimal number;
    gint64 factor = parse_decimal(text, &number) ? get_unit_factor(byte_units, number.unit, 1) : 0;
    if (factor == 0)
        return set_value_error(
            text,
            "is not a size: give a number from 0 up, alone or with B, kB, MB, GB, TB, "
            "KiB, MiB, GiB, TiB, K, M, G or T, as in 64KiB",
            error);
    Int128 byte_count = number.digits * factor / number.scale;
    if (byte_count > G_MAXINT64)
        return set_value_error(text, "is too large: a size must be under 8 EiB", error);
    if (factor == 1 && number.digits % number.scale != 0)
        return set_value_error(text, "is not a whole number of bytes", error);
    *bytes = (gint64)byte_count;
    return true;
}

/* In bytes per second; 0 for an unknown unit. Only the case of the B distinguishes bits from bytes.
 */
static double get_rate_factor(const char *unit)
{
    if (!g_str_has_suffix(unit, "/s") && !g_str_has_suffix(unit, "ps"))
        return strpbrk(unit, "Bb") ? 0 : (double)get_unit_factor(byte_units, unit, 1);
    g_autofree char *size = g_strndup(unit, strlen(unit) - strlen("/s"));
    if (g_str_has_suffix(size, "bit"))
        size[strlen(size) - strlen("it")] = '\0';
    return (double)get_unit_factor(byte_units, size, 0) / (g_str_has_suffix(size, "b") ? 8 : 1);
}

bool units_parse_rate(const char *text, double *bytes_per_second, GError **error)
{
    Decimal number;
    double factor = parse_decimal(text, &number) ? get_rate_factor(number.unit) : 0;
    if (factor == 0)
        return set_value_error(
            text,
            "is not a rate: give bytes per second, or a number with a unit, as in 1GB/s "
            "(bytes) or 100Gb/s (bits)",
            error);
    if (number.digits == MAX_DECIMAL)
        return set_value_error(text, "is too large for a rate", error);
    *bytes_per_second = (double)number.digits * factor / (double)number.scale;
    return true;
}

/* Four significant digits, in the largest unit of `names` in which the value is at least 1. */
static FormattedValue format_scaled(double value, double step, const char *const *names)
{
    for (; names[1] && value >= step - 0.05; names++)
        value /= step;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, value < 1000 ? "%.4g" : "%.0f", value);
    FormattedValue formatted;
    g_snprintf(formatted.text, sizeof formatted.text, "%s %s", digits, *names);
    return formatted;
}

FormattedValue units_format_time(TimeSum time)
{
    static const char *const names[] = {"ps", "ns", "us", "ms", "s", nullptr};
    return format_scaled((double)time, 1000, time == 0 ? names + 1 : names);
}

FormattedValue units_format_bytes(gint64 bytes)
{
    static const char *const names[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", nullptr};
    return bytes == 1 ? (FormattedValue){"1 byte"} : format_scaled((double)bytes, 1024, names);
}

FormattedValue units_format_rate(double bytes_per_second)
{
    static const char *const names[] = {"B/s", "kB/s", "MB/s", "GB/s", "TB/s", "PB/s", nullptr};
    return format_scaled(bytes_per_second, 1000, names);
}

FormattedValue units_format_count(gint64 number)
{
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, number);
    FormattedValue formatted = {{}};
    char *out = formatted.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0 && digits[i - 1] != '-')
            *out++ = ',';
        *out++ = digits[i];
    }
    return formatted;
}
