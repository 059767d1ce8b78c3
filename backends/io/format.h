/* Number and string formatting for hot paths. Each function writes at `out` and returns the new
 * end; it may overwrite up to 32 bytes beyond that end. */
#pragma once

#include "base/time.h"

#include <string.h>

static inline char *append_bytes(char *out, const void *data, gsize length)
{
    memcpy(out, data, length);
    return out + length;
}

/* For short text only; the compiler folds the length of a literal. */
static inline char *append_string(char *out, const char *text)
{
    return append_bytes(out, text, strlen(text));
}

/* Returns the eight decimal digits of `number` < 10^8, one per byte, the most significant in the
 * lowest byte. Each step splits all fields in parallel (SWAR), dividing by multiplication. */
static inline guint64 split_decimal_digits(guint64 number)
{
    guint64 quads = number / 10000 | (number % 10000) << 32;
    guint64 hundreds = (quads * 10486 >> 20) & 0x0000007F0000007F;
    guint64 pairs = hundreds | (quads - 100 * hundreds) << 16;
    guint64 tens = (pairs * 103 >> 10) & 0x000F000F000F000F;
    return tens | (pairs - 10 * tens) << 8;
}

static inline char *append_last_digits(char *out, guint64 digits, int count)
{
    guint64 characters = GUINT64_TO_LE((digits | 0x3030303030303030) >> (64 - 8 * count));
    memcpy(out, &characters, sizeof characters);
    return out + count;
}

/* Exactly `width` digits, from 1 to 8, with leading zeros. */
static inline char *append_padded_uint(char *out, guint64 number, int width)
{
    return append_last_digits(out, split_decimal_digits(number), width);
}

/* For `number` < 10^8. */
static inline char *append_small_uint(char *out, guint64 number)
{
    guint64 digits = split_decimal_digits(number);
    return append_last_digits(out, digits, 8 - __builtin_ctzll(digits | 1ULL << 56) / 8);
}

/* As append_small_uint(), for `number` < 10^4, in half the instructions. */
static inline char *append_tiny_uint(char *out, guint32 number)
{
    guint32 hundreds = number * 10486 >> 20;
    guint32 pairs = hundreds | (number - 100 * hundreds) << 16;
    guint32 tens = (pairs * 103 >> 10) & 0x000F000F;
    guint32 digits = tens | (pairs - 10 * tens) << 8;
    guint skipped_bits = (guint)__builtin_ctz(digits | 1U << 24) & 24;
    guint32 characters = GUINT32_TO_LE((digits | 0x30303030) >> skipped_bits);
    memcpy(out, &characters, sizeof characters);
    return out + 4 - skipped_bits / 8;
}

static inline char *append_wide_uint(char *out, guint64 number)
{
    const guint64 base = 100000000;
    if (number < base)
        return append_small_uint(out, number);
    guint64 high = number / base;
    out = high < base ? append_small_uint(out, high)
                      : append_padded_uint(append_small_uint(out, high / base), high % base, 8);
    return append_padded_uint(out, number % base, 8);
}

static inline char *append_uint(char *out, guint64 number)
{
    return number < 10000 ? append_tiny_uint(out, (guint32)number) : append_wide_uint(out, number);
}

static inline char *append_int(char *out, gint64 number)
{
    if (number >= 0)
        return append_uint(out, (guint64)number);
    *out = '-';
    return append_uint(out + 1, -(guint64)number);
}

/* Whole nanoseconds, rounded down. */
static inline char *append_whole_ns(char *out, TimeSum time)
{
    if (G_LIKELY(time <= TIME_MAX))
        return append_uint(out, time_to_ns((Time)time));
    const guint64 base = 100000000;
    TimeSum ns = time / TIME_NS;
    return append_padded_uint(append_uint(out, (guint64)(ns / base)), (guint64)(ns % base), 8);
}

/* Nanoseconds, with up to three decimals and no trailing zeros. */
static inline char *append_exact_ns(char *out, TimeSum time)
{
    out = append_whole_ns(out, time);
    guint64 fraction = time <= TIME_MAX ? (guint64)time % TIME_NS : (guint64)(time % TIME_NS);
    if (fraction == 0)
        return out;
    *out = '.';
    out = append_padded_uint(out + 1, fraction, 3);
    while (out[-1] == '0')
        out--;
    return out;
}

/* The digits of a number below 10^16, such as any time in ns, for repeated output. They are built
 * in a vector, because reloading the output of append_uint() stalls store forwarding. */
typedef guint64 DigitVector __attribute__((vector_size(16), aligned(8)));
typedef DigitVector UnalignedDigitVector __attribute__((aligned(1), may_alias));

typedef struct {
    DigitVector characters;
    gsize length;
} Digits;

static inline Digits digits_from_uint(guint64 number)
{
    const guint64 base = 100000000, zeros = 0x3030303030303030;
    guint64 low = split_decimal_digits(number % base);
    guint64 leading = number < base ? low : split_decimal_digits(number / base);
    guint skipped_bits = (guint)__builtin_ctzll(leading | 1ULL << 56) & 56;
    if (number < base)
        return (Digits){{GUINT64_TO_LE(leading >> skipped_bits | zeros), 0}, 8 - skipped_bits / 8};
    guint64 first = leading >> skipped_bits | low << 8 << (56 - skipped_bits);
    return (Digits){{GUINT64_TO_LE(first | zeros), GUINT64_TO_LE(low >> skipped_bits | zeros)},
                    16 - skipped_bits / 8};
}

static inline char *append_digits(char *out, const Digits *digits)
{
    DigitVector characters = digits->characters;
    gsize length = digits->length;
    *(UnalignedDigitVector *)out = characters;
    return out + length;
}

/* A string that is formatted once and copied many times with a fixed-size memcpy(). */
typedef struct {
    char text[31];
    guint8 length;
} ShortString;

static inline char *append_short_string(char *out, const ShortString *string)
{
    memcpy(out, string, sizeof *string);
    return out + string->length;
}

/* Copies [`begin`, `end`), at most 31 bytes. At least 32 bytes must be readable at `begin`. */
static inline void short_string_set(ShortString *string, const char *begin, const char *end)
{
    memcpy(string, begin, sizeof *string);
    string->length = (guint8)(end - begin);
}
