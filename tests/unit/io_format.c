#include "backends/io/format.h"
#include "tests/unit/unit.h"

static void check_number(guint64 number)
{
    g_autofree char *expected = g_strdup_printf("%" G_GUINT64_FORMAT, number);
    char text[64];
    *append_uint(text, number) = '\0';
    CHECK_TEXT(text, expected);
    if (number <= time_to_ns(TIME_MAX)) {
        Digits digits = digits_from_uint(number);
        *append_digits(text, &digits) = '\0';
        CHECK_TEXT(text, expected);
    }
}

TEST(integer_formatting_matches_printf)
{
    for (guint64 power = 1; power <= G_MAXUINT64 / 10; power *= 10) {
        check_number(power - 1);
        check_number(power);
    }
    for (guint64 number = 0; number < 10000; number++)
        check_number(number);
    check_number(G_MAXUINT64);
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    for (guint i = 0; i < 20000; i++) {
        guint64 high = g_rand_int(rng);
        check_number((high << 32 | g_rand_int(rng)) >> i % 64);
    }
}
