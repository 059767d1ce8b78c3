#include "tests/unit/support/pattern.h"

TEST(progressions_are_inferred_from_first_terms)
{
    static const TestCase cases[] = {
        {"2 2 2", "{2, 2, 2}"},
        {"2", "{2, 2, ..., 1000}"},
        {"", "{20, 30, 40, ..., 10}"},
        {"20", "{20, 30, 40, ..., 20}"},
        {"15 12 9 6 3", "{15, 12, ..., 1}"},
        {"1 0 -1", "{1,...,-1}"},
        {"2 4 6 8", "{2, 4, ..., 9}"},
        {"2 4 8", "{2, 4, 8, ..., 9}"},
        {"-1 -2 -4 -8", "{-1, -2, -4, ..., -9}"},
        {"", "{1, 2, 4, ..., -9}"},
        {"1 -2 4 -8", "{1, -2, 4, ..., 9}"},
        {"9 3 1 0", "{9, 3, 1, ..., -5}"},
        {"100 150 225 337 506", "{100, 150, 225, ..., 600}"},
        {"27 18 12 8 5", "{27, 18, 12, ..., 5}"},
        {"100 110 121 133", "{100, 110, 121, ..., 140}"},
        {"10 3 1 0", "{10, 10/3, 10/9, ..., 0}"},
        {"1 1000000000 1000000000000000000", "{1, 1E9, 1E18, ..., 9223372036854775807}"},
        {"-9000000000000000000 9000000000000000000", "{-9E18, 9E18, ..., 9E18}"},
        {"!neither", "{2, 4, 4, ..., 50}"},
        {"!neither", "{1, 4, 9, ..., 81}"},
        {"!neither", "{0, 0, 1, ..., 9}"},
        {"!neither", "{1, -1, 1, ..., 9}"},
        {"!neither", "{64, 32, 15, ..., 1}"},
        {"!division by zero", "{1, ..., 1/0}"},
    };
    CHECK_CASES(evaluate_ranges, cases);
}

TEST(list_comprehensions_enumerate_up_to_limit)
{
    static const TestCase cases[] = {
        {"1 1 3 3 5", "{n/2 for each n in {1, ..., 10} where n/2 is odd}"},
        {"11 21 22", "{10*i+j for each i in {1, 2} for each j in {1, ..., i}}"},
        {"4 6", "{2*k for each k in {k+1 for each k in {1, 2}}}"},
        {"!limit of 16777216 values", "{k for each k in {1, ..., 1T}}"},
        {"!limit of 16777216 values", "{i+j for each i in {1, 2} for each j in {1, ..., 16M}}"},
    };
    CHECK_CASES(evaluate_ranges, cases);
}

TEST(progression_length_needs_no_enumeration)
{
    g_autoptr(TestPattern) pattern = pattern_new("for each i in {1, ..., 1T}, {5} {} then "
                                                 "for each i in {-9E18, ..., 9E18}, {5} {}");
    g_autoptr(Sequence) counted = eval_sequence(pattern->eval, pattern->first->ranges);
    g_autoptr(Sequence) saturated = eval_sequence(pattern->eval, pattern->first->next->ranges);
    CHECK_INT(sequence_get_length(counted), (1LL << 40) + 1);
    CHECK_INT(sequence_get_length(saturated), G_MAXINT64);
}

TEST(progression_values_and_membership_match_reference_loop)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int iteration = 0; iteration < 300; iteration++) {
        int first = g_rand_int_range(random, -30, 30);
        int bound = g_rand_int_range(random, -30, 30);
        int step = g_rand_int_range(random, 1, 9) * (g_rand_boolean(random) ? 1 : -1);
        g_autoptr(GString) expected = g_string_new(nullptr);
        for (int value = first; step > 0 ? value <= bound : value >= bound; value += step)
            g_string_append_printf(expected, "%s%d", expected->len ? " " : "", value);

        g_autofree char *range = g_strdup_printf("{%d, %d, ..., %d}", first, first + step, bound);
        g_autofree char *members =
            g_strdup_printf("{v for each v in %s where v is in %s}",
                            step > 0 ? "{-40, ..., 40}" : "{40, ..., -40}", range);
        const TestCase cases[] = {{expected->str, range}, {expected->str, members}};
        CHECK_CASES(evaluate_ranges, cases);
    }
}
