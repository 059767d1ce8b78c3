#include "backends/visualization/chart/labels.h"

#include <math.h>

typedef struct {
    double step;
    const char *suffixes[6]; /* null-terminated */
} UnitScale;

static const UnitScale unit_scales[] = {
    [SWEEP_UNIT_CATEGORY] = {1, {""}},
    [SWEEP_UNIT_NUMBER] = {1, {""}},
    [SWEEP_UNIT_NANOSECONDS] = {1000, {" ns", " µs", " ms", " s"}},
    [SWEEP_UNIT_BYTES] = {1024, {" B", " KiB", " MiB", " GiB", " TiB"}},
    [SWEEP_UNIT_BYTES_PER_SECOND] = {1000, {" B/s", " kB/s", " MB/s", " GB/s", " TB/s"}},
    [SWEEP_UNIT_PERCENT] = {1, {"%"}},
};
static const UnitScale decimal_bytes = {1000, {" B", " kB", " MB", " GB", " TB"}};

static FormattedValue format_number(double value, int digit_count)
{
    char format[8];
    FormattedValue number;
    g_snprintf(format, sizeof format, "%%.%dg", digit_count);
    g_ascii_formatd(number.text, sizeof number.text, format, value);
    double rounded = g_ascii_strtod(number.text, nullptr);
    bool is_integer = !islessgreater(rounded, round(rounded));
    if (is_integer && fabs(rounded) < 1e10)
        return units_format_count((gint64)rounded);
    return number;
}

bool label_is_decimal_size(double bytes)
{
    return fpclassify(fmod(bytes, 250)) == FP_ZERO;
}

FormattedValue label_format_value(double value, SweepUnit unit, int digit_count)
{
    return label_format_like(value, value, unit, digit_count);
}

FormattedValue label_format_like(double value, double reference, SweepUnit unit, int digit_count)
{
    if (fpclassify(value) == FP_ZERO && unit != SWEEP_UNIT_PERCENT)
        return (FormattedValue){"0"};
    bool is_decimal_size = unit == SWEEP_UNIT_BYTES && label_is_decimal_size(reference);
    const UnitScale *scale = is_decimal_size ? &decimal_bytes : &unit_scales[unit];
    const char *const *suffix = scale->suffixes;
    for (; suffix[1] && fabs(value) >= scale->step * (1 - 1e-9); suffix++)
        value /= scale->step;
    FormattedValue label = format_number(value, digit_count);
    g_strlcat(label.text, *suffix, sizeof label.text);
    return label;
}

/* In units of the font size. */
static double get_character_width(gunichar character)
{
    if (character >= 0x80)
        return g_unichar_iswide(character) ? 1 : 0.7;
    if (strchr(" ,.:;'!|()/-fijlrtI", (int)character))
        return 0.36;
    return strchr("mwMW%=@&<>", (int)character) ? 0.95 : g_ascii_isupper(character) ? 0.7 : 0.63;
}

double label_measure_width(const char *text, double font_size)
{
    double width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += get_character_width(g_utf8_get_char(text));
    return width * font_size;
}

char *label_shorten(const char *text, double font_size, double max_width)
{
    if (label_measure_width(text, font_size) <= max_width)
        return g_strdup(text);
    const char *head_end = text, *tail = text + strlen(text);
    double remaining_width = max_width / font_size - 1;
    while (head_end < tail) {
        const char *previous = g_utf8_prev_char(tail);
        remaining_width -= get_character_width(g_utf8_get_char(head_end)) +
                           get_character_width(g_utf8_get_char(previous));
        if (remaining_width < 0)
            break;
        head_end = g_utf8_next_char(head_end);
        tail = previous;
    }
    return g_strdup_printf("%.*s…%s", (int)(head_end - text), text, tail);
}
