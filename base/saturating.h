/* Arithmetic on non-negative counts and times. A result that overflows is G_MAXINT64. */
#pragma once

#include <glib.h>
#include <stdckdint.h>

static inline gint64 saturating_add(gint64 a, gint64 b)
{
    gint64 sum;
    return ckd_add(&sum, a, b) ? G_MAXINT64 : sum;
}

static inline gint64 saturating_multiply(gint64 a, gint64 b)
{
    gint64 product;
    return ckd_mul(&product, a, b) ? G_MAXINT64 : product;
}
