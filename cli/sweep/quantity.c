#include "cli/sweep/quantity.h"

#include "base/units.h"

#include <math.h>
#include <string.h>

/* Sets `factor` and `unit` from `suffix`. */
static bool parse_suffix(Quantity *quantity)
{
    g_autofree char *one = g_strconcat("1", quantity->suffix, nullptr);
    gint64 integer = 1;
    double rate = 0;
    if (g_ascii_isdigit(*quantity->suffix) || *quantity->suffix == '.')
        return false;
    if (g_str_equal(quantity->suffix, "%"))
        quantity->unit = SWEEP_UNIT_PERCENT;
    else if (program_parse_integer(one, &integer, nullptr))
        quantity->unit = SWEEP_UNIT_NUMBER;
    else if (units_parse_time(one, TIME_NS, &integer, nullptr))
        quantity->unit = SWEEP_UNIT_NANOSECONDS;
    else if (units_parse_bytes(one, &integer, nullptr))
        quantity->unit = SWEEP_UNIT_BYTES;
    else if (units_parse_rate(one, &rate, nullptr))
        quantity->unit = SWEEP_UNIT_BYTES_PER_SECOND;
    else
        return false;
    quantity->factor = rate > 0 ? rate : (long double)integer;
    if (quantity->unit == SWEEP_UNIT_NANOSECONDS)
        quantity->factor /= TIME_NS;
    return true;
}

bool quantity_parse(const char *text, Quantity *quantity)
{
    const char *digits = text + (*text == '-');
    char *suffix = nullptr;
    double number = g_ascii_strtod(text, &suffix);
    *quantity = (Quantity){.suffix = suffix};
    /* strtod() also accepts "inf" and hexadecimal numbers, such as the shape 0x4. */
    if (suffix == text || !isfinite(number) || strspn(digits, G_CSET_DIGITS ".") == 0 ||
        strpbrk(text, "xX") || !parse_suffix(quantity))
        return false;
    gint64 integer = 0;
    quantity->amount = program_parse_integer(text, &integer, nullptr) ? (long double)integer
                                                                      : number * quantity->factor;
    return true;
}

char *quantity_format(long double amount, const Quantity *notation)
{
    long double number = amount / notation->factor;
    if (number == roundl(number) && fabsl(number) < 0x1p63L)
        return g_strdup_printf("%" G_GINT64_FORMAT "%s", (gint64)number, notation->suffix);
    /* 15 significant digits and no exponent. */
    char format[16];
    g_snprintf(format, sizeof format, "%%.%df",
               CLAMP(14 - (int)floorl(log10l(fabsl(number))), 1, 24));
    char digits[2 * G_ASCII_DTOSTR_BUF_SIZE];
    int length = (int)strlen(g_ascii_formatd(digits, sizeof digits, format, (double)number));
    while (digits[length - 1] == '0')
        length--;
    return g_strdup_printf("%.*s%s", length - (digits[length - 1] == '.'), digits,
                           notation->suffix);
}

char *quantity_format_in_base_unit(long double amount, SweepUnit unit)
{
    static const char *const suffixes[] = {
        [SWEEP_UNIT_CATEGORY] = "",
        [SWEEP_UNIT_NUMBER] = "",
        [SWEEP_UNIT_NANOSECONDS] = "ns",
        [SWEEP_UNIT_BYTES] = "",
        [SWEEP_UNIT_BYTES_PER_SECOND] = "B/s",
        [SWEEP_UNIT_PERCENT] = "%",
    };
    return quantity_format(amount, &(Quantity){.factor = 1, .suffix = suffixes[unit]});
}
