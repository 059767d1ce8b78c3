/* The text of a chart: numbers with units, and the width of a string. */
#pragma once

#include "backends/sweep/sweep.h"
#include "base/units.h"

/* "2.5 µs", "64 KiB", "1 GB/s", "4,096", with at most `digit_count` significant digits. */
FormattedValue label_format_value(double value, SweepUnit unit, int digit_count);
/* The same, but a size is in kB and MB only if `reference` would be. */
FormattedValue label_format_like(double value, double reference, SweepUnit unit, int digit_count);
/* Whether the size is rounder in kB and MB than in KiB and MiB. */
bool label_is_decimal_size(double bytes);

/* An estimate in pixels, for the widest of the usual sans-serif fonts. */
double label_measure_width(const char *text, double font_size);
/* Returns a copy of `text` whose middle is replaced by an ellipsis if it is too wide. */
char *label_shorten(const char *text, double font_size, double max_width);
