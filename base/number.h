/* A number that is an integer or a fraction. */
#pragma once

#include <glib.h>

/* An integer is stored in both fields, since a double would lose its low digits. */
typedef struct {
    double real;
    gint64 integer;
    bool is_integer;
} Number;

static inline Number number_from_integer(gint64 value)
{
    return (Number){(double)value, value, true};
}

static inline Number number_from_real(double value)
{
    return (Number){value, 0, false};
}
