/* Parses and formats quantities with units. A parser's error is an NCSIM_ERROR_USAGE that gives
 * the valid syntax; the caller prefixes the option's name. No result depends on the locale. */
#pragma once

#include "base/time.h"

/* "2.5us", "100ns", "0.04". Exact down to 1 ps. A bare number counts `bare_unit`s. */
bool units_parse_time(const char *text, Time bare_unit, Time *time, GError **error);
/* Like units_parse_time(), but also accepts a part below 1 ps, which it stores in `fraction`. See
 * TIME_FRACTION_SCALE. */
bool units_parse_fractional_time(const char *text, Time bare_unit, Time *time, gint64 *fraction,
                                 GError **error);
/* "64KiB", "1.5MB", "10G" (the language's K, M, G and T are powers of 1024), "100". */
bool units_parse_bytes(const char *text, gint64 *bytes, GError **error);
/* "1GB/s", "100Gb/s", "1000000000". */
bool units_parse_rate(const char *text, double *bytes_per_second, GError **error);

/* Returned by value, so `units_format_time(t).text` can be an argument of printf. */
typedef struct {
    char text[48];
} FormattedValue;

FormattedValue units_format_time(TimeSum time);  /* "12.5 us": at most four significant digits */
FormattedValue units_format_bytes(gint64 bytes); /* "1 byte", "640 bytes", "1.5 MiB" */
FormattedValue units_format_rate(double bytes_per_second); /* "12.5 GB/s" */
FormattedValue units_format_count(gint64 number);          /* "1,048,576" */
