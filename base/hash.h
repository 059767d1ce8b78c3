/* Seeded pseudorandom values that do not depend on the order of evaluation. */
#pragma once

#include <glib.h>

/* The output function of SplitMix64. */
static inline guint64 hash_splitmix64(guint64 x)
{
    x += 0x9E3779B97F4A7C15;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
}

/* Uniform from 0 up to, but excluding, 1. */
static inline double hash_to_fraction(guint64 hash)
{
    return (double)(hash >> 11) * 0x1p-53;
}
