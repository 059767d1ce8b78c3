/* Simulated time. */
#pragma once

#include "base/saturating.h"

/* Picoseconds. */
typedef gint64 Time;
/* A sum of times over many tasks, which can exceed 64 bits. */
__extension__ typedef __int128 TimeSum;

constexpr Time TIME_NS = 1000;
constexpr Time TIME_US = 1000 * TIME_NS;
constexpr Time TIME_MS = 1000 * TIME_US;
constexpr Time TIME_S = 1000 * TIME_MS;
/* About 106 days. Arithmetic saturates here, and a run that reaches it fails. */
constexpr Time TIME_MAX = G_MAXINT64;
constexpr Time TIME_NEVER = -1;
/* A time per byte has a fraction, which counts units of 1 ps / TIME_FRACTION_SCALE. */
constexpr gint64 TIME_FRACTION_SCALE = 1'000'000'000'000'000'000;

/* Whole nanoseconds, rounded down. */
static inline guint64 time_to_ns(Time time)
{
    return (guint64)time / TIME_NS;
}

/* Rounds to the nearest picosecond, saturating. */
static inline Time time_from_real(double picoseconds)
{
    return picoseconds < 0x1p63 ? (Time)(MAX(picoseconds, 0) + 0.5) : TIME_MAX;
}

/* TIME_NEVER is later than any other time. */
static inline Time time_get_earlier(Time a, Time b)
{
    return (Time)MIN((guint64)a, (guint64)b);
}
