#include "backends/common/logs/number.h"
#include "tests/unit/unit.h"

#include <math.h>

static bool matches_printf(double value)
{
    char expected[G_ASCII_DTOSTR_BUF_SIZE];
    char actual[NUMBER_BUFFER_SIZE];
    g_ascii_formatd(expected, sizeof expected, "%.10g", value);
    *number_format(actual, value) = '\0';
    return g_str_equal(actual, expected) || CHECK_TEXT(actual, expected);
}

TEST(edge_cases_match_printf)
{
    static const double values[] = {
        0,
        -0.0,
        1,
        0.5,
        1e-4,
        9.9999999996e-5,
        0.99999999996,
        999999999.5,
        9999999999.5,
        1e10,
        9999999999.25,
        1000000000.5,
        1000000001.5,
        0.00099999999996,
        1e-300,
        1e300,
        5e-324,
        INFINITY,
    };
    for (gsize i = 0; i < G_N_ELEMENTS(values); i++)
        CU_ASSERT(matches_printf(values[i]) && matches_printf(-values[i]));
}

TEST(random_numbers_match_printf)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    bool all_match = true;
    for (int i = 0; i < 50000 && all_match; i++) {
        double scale = pow(10, g_rand_int_range(rng, 0, 16));
        double digits = floor(g_rand_double_range(rng, 1e9, 1e10));
        all_match = matches_printf(pow(10, g_rand_double_range(rng, -6, 12))) &&
                    matches_printf(digits / scale) && matches_printf((digits + 0.5) / scale);
    }
    CU_ASSERT(all_match);
}

TEST(nan_is_formatted_without_sign)
{
    char text[NUMBER_BUFFER_SIZE];
    *number_format(text, copysign(NAN, -1)) = '\0';
    CHECK_TEXT(text, "nan");
}
