/* The number format of OUTPUTS and LOGS. */
#pragma once

#include <glib.h>

/* The minimum size of the buffer of number_format(). */
constexpr int NUMBER_BUFFER_SIZE = 64;

/* Writes what "%.10g" would in the C locale, but a NaN never has a sign. Returns the end. */
char *number_format(char *out, double value);
