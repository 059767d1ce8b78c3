#include "base/suboptions.h"

#include "base/units.h"

bool suboption_parse_time(const SuboptionSpec *, const char *text, gpointer field, GError **error)
{
    return units_parse_time(text, TIME_NS, field, error);
}

bool suboption_parse_bytes(const SuboptionSpec *, const char *text, gpointer field, GError **error)
{
    return units_parse_bytes(text, field, error);
}

bool suboption_parse_rate(const SuboptionSpec *, const char *text, gpointer field, GError **error)
{
    double *rate = field;
    if (!units_parse_rate(text, rate, error))
        return false;
    return *rate > 0 || set_usage_error(error, "must be above 0, such as 1GB/s or 100Gb/s");
}

bool suboption_parse_choice(const SuboptionSpec *spec, const char *text, gpointer field,
                            GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const char *const *choice = spec->choices; *choice; choice++)
        g_ptr_array_add(names, (gpointer)*choice);
    return usage_find_choice(text, "choice", names, field, error);
}

bool suboption_parse_factor(const SuboptionSpec *, const char *text, gpointer field, GError **error)
{
    char *end;
    double factor = g_ascii_strtod(text, &end);
    if (*end != '\0' || !(factor >= 1 && factor <= MAX_FACTOR))
        return set_usage_error(error, "'%s' is not a number from 1 to %s, such as 2 or 1.5", text,
                               units_format_count(MAX_FACTOR).text);
    *(double *)field = factor;
    return true;
}

bool suboption_parse_flag(const SuboptionSpec *, const char *text, gpointer field, GError **error)
{
    *(bool *)field = g_str_equal(text, "1");
    return *(bool *)field || g_str_equal(text, "0") ||
           set_usage_error(error, "must be 0 or 1, not '%s'", text);
}

bool suboption_read_count(const char *text, guint32 min, guint32 max, guint32 *count,
                          GError **error)
{
    guint64 value;
    if (!g_ascii_string_to_unsigned(text, 10, min, max, &value, nullptr))
        return set_usage_error(error, "'%s' is not an integer from %u to %s", text, min,
                               units_format_count(max).text);
    *count = (guint32)value;
    return true;
}

static const SuboptionSpec *find_spec(const char *name, const char *noun,
                                      const SuboptionSpec *specs, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const SuboptionSpec *spec = specs; spec->name; spec++)
        g_ptr_array_add(names, (gpointer)spec->name);
    guint index;
    return usage_find_choice(name, noun, names, &index, error) ? &specs[index] : nullptr;
}

bool suboptions_parse(const char *text, const char *noun, const SuboptionSpec *specs,
                      gpointer target, GError **error)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    guint64 seen_mask = 0;
    for (char **item = items; *item; item++) {
        char *value = strchr(*item, '=');
        if (value)
            *value++ = '\0';
        const SuboptionSpec *spec = find_spec(g_strstrip(*item), noun, specs, error);
        if (!spec)
            return false;
        if (!value && spec->parse != suboption_parse_flag)
            return set_usage_error(error, "%s needs a value: write %s=VALUE", spec->name,
                                   spec->name);
        guint64 bit = (guint64)1 << (spec - specs);
        if (seen_mask & bit)
            return set_usage_error(error, "%s is given twice", spec->name);
        seen_mask |= bit;
        if (!spec->parse(spec, value ? g_strstrip(value) : "1", (char *)target + spec->offset,
                         error)) {
            g_prefix_error(error, "%s: ", spec->name);
            return false;
        }
    }
    return true;
}

void suboption_append_fractional_time(GString *text, const char *key, Time time, gint64 fraction)
{
    const TimeSum nanosecond = (TimeSum)TIME_NS * TIME_FRACTION_SCALE;
    g_string_append_printf(text, ",%s=%" G_GINT64_FORMAT, key, time / TIME_NS);
    TimeSum remainder = (TimeSum)(time % TIME_NS) * TIME_FRACTION_SCALE + fraction;
    if (remainder > 0)
        g_string_append_c(text, '.');
    for (; remainder > 0; remainder = remainder * 10 % nanosecond)
        g_string_append_c(text, (char)('0' + remainder * 10 / nanosecond));
}

void suboption_append_time(GString *text, const char *key, Time time)
{
    suboption_append_fractional_time(text, key, time, 0);
}

void suboption_append_rate(GString *text, const char *key, double rate)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    guint unit = 0;
    for (; rate >= 1000 && unit + 1 < G_N_ELEMENTS(units); unit++)
        rate /= 1000;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", rate);
    g_string_append_printf(text, ",%s=%s%s/s", key, digits, units[unit]);
}
