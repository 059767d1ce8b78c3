#include "tests/unit/support/pattern.h"

#include <string.h>

#define INT64_MAX_TEXT "9223372036854775807"
#define INT64_MIN_TEXT "(-9223372036854775807-1)"

TEST(integer_literals_accept_suffixes_and_report_overflow)
{
    static const TestCase cases[] = {
        {"7", "007"},
        {"2048", "2k"},
        {"1099511627776", "1T"},
        {"1", "1TH"},
        {"1099511627776", "1Tth"},
        {"3000", "3E3"},
        {"1024", "1Kst"},
        {"0", "0E999"},
        {INT64_MAX_TEXT, INT64_MAX_TEXT},
        {"!does not fit", "9223372036854775808"},
        {"!does not fit", "1E19"},
        {"!does not fit", "8388608T"},
        {"!does not fit", "1E99999999999999999999"},
    };
    CHECK_CASES(evaluate_integer, cases);
}

TEST(program_parse_integer_accepts_only_integer_literals)
{
    gint64 value = 0;
    CU_ASSERT(program_parse_integer("-64K", &value, nullptr) && value == -65536);
    CU_ASSERT(program_parse_integer("+2e3", &value, nullptr) && value == 2000);
    static const char *const invalid[] = {"",    "-",    "1.5",  "1,000", "K", "1e",
                                          "1KB", "1e-3", "1E19", "0x10",  " 1"};
    for (gsize i = 0; i < G_N_ELEMENTS(invalid); i++)
        CHECK(!program_parse_integer(invalid[i], &value, nullptr), "'%s' was accepted", invalid[i]);
}

TEST(operators_follow_precedence_and_integer_semantics)
{
    static const TestCase cases[] = {
        {"-4", "-2**2"},
        {"512", "2**3**2"},
        {"0", "2**-1"},
        {"-1", "(-1)**-3"},
        {"1", "(-1)**-4"},
        {"-3", "-7/2"},
        {"5", "-16 mod 7"},
        {"2", "16 mod -7"},
        {"0", "-14 mod 7"},
        {"17", "1+1<<4"},
        {"12", "96<<-3"},
        {"768", "96>>-3"},
        {"-1", "-1>>1K"},
        {"0", "0<<1K"},
        {"-13", "not 12"},
        {"12", "12|1&2"},
        {"4294967296", "8G/2"},
        {"1", "(8G+1) mod 4G"},
        {"9", "num_tasks+1"},
        {"-1", "2 -3"},
        {"1", "5 - bits(8)"},
        {"1", "3-real(2)"},
        {"5", "real(9/2 + 1/2)"},
        {"4", "9/2 + 1/2"},
        {"1536", "real(1.5*1K)"},
        {"3", "3 if 1=1 otherwise 1/0"},
        {"-9223372036854775808", "(-2)**63"},
        {"-9223372036854775808", "-1<<63"},
        {"0", INT64_MIN_TEXT " mod -1"},
        {INT64_MAX_TEXT, "-1 mod " INT64_MIN_TEXT},
    };
    CHECK_CASES(evaluate_integer, cases);
}

TEST(operators_report_overflow_and_zero_division)
{
    static const TestCase cases[] = {
        {"!division by zero", "1/0"},
        {"!division by zero", "1 mod 0"},
        {"!positive power", "0**0"},
        {"!positive power", "0**-1"},
        {"!overflow", INT64_MAX_TEXT "+1"},
        {"!overflow", INT64_MIN_TEXT "-1"},
        {"!overflow", "-" INT64_MIN_TEXT},
        {"!overflow", INT64_MIN_TEXT "/-1"},
        {"!overflow", "2**63"},
        {"!overflow", "3**1T"},
        {"!overflow", "1<<63"},
        {"!overflow", "1>>" INT64_MIN_TEXT},
        {"!overflow", "real(10**30)"},
    };
    CHECK_CASES(evaluate_integer, cases);
}

TEST(conditions_evaluate_with_short_circuit)
{
    static const TestCase cases[] = {
        {"1", "-3 is odd"},
        {"1", "-4 is even"},
        {"1", "-3 divides 9"},
        {"0", "9 divides 3"},
        {"1", "1=1 \\/ 1/0=1"},
        {"0", "1=2 /\\ 1/0=1"},
        {"1", "1=1 \\/ 1=2 /\\ 1=2"},
        {"1", "((1+1) = 2)"},
        {"1", "7 is in [8, 6]"},
        {"1", "9 is not in [8, 6]"},
        {"1", "1T-1 is in {1, 3, ..., 1T}"},
        {"0", "1T is in {1, 3, ..., 1T}"},
        {"1", "4 is in {10, 7, ..., -5}"},
        {"1", "64 is in {0}, {1, 2, 4, ..., 1T}"},
        {"!division by zero", "0 divides 4"},
    };
    CHECK_CASES(evaluate_condition, cases);
}

TEST(numeric_functions_are_exact_on_integers)
{
    static const TestCase cases[] = {
        {"3037000499", "sqrt(" INT64_MAX_TEXT ")"},
        {"3037000498", "sqrt(3037000499**2-1)"},
        {"2097151", "cbrt(" INT64_MAX_TEXT ")"},
        {"10", "cbrt(1000)"},
        {"3", "root(5, 245)"},
        {"1", "root(1T, 5)"},
        {"0", "root(1T, 0)"},
        {INT64_MAX_TEXT, "root(1, " INT64_MAX_TEXT ")"},
        {"0", "root(-3, 8)"},
        {"1", "root(-3, 1)"},
        {"17", "log10(1E18-1)"},
        {"18", "log10(1E18)"},
        {"900000000000000000", "factor10(1E18-1)"},
        {"-9000000000000000000", "factor10(" INT64_MIN_TEXT ")"},
        {"64", "bits(-1)"},
        {"14", "bits(12345)"},
        {"0", "min(8,6,7,5,3,0,9)"},
        {"9", "max(8,6,7,5,3,0,9)"},
        {"4", "max(4)"},
        {"!not negative", "sqrt(-1)"},
        {"!other than zero", "root(0, 0)"},
        {"!positive number", "log10(0)"},
        {"!overflow", "abs(" INT64_MIN_TEXT ")"},
    };
    CHECK_CASES(evaluate_integer, cases);
}

TEST(topology_functions_return_expected_tasks)
{
    static const TestCase cases[] = {
        {"2", "tree_parent(9, 3)"},
        {"-1", "tree_parent(0)"},
        {"9", "tree_child(2, 2, 3)"},
        {"-1", "tree_child(2, 2)"},
        {"5", "knomial_child(1, 1)"},
        {"-1", "knomial_child(7, 0)"},
        {"20", "knomial_child(2, 3, 3, 27)"},
        {"1", "knomial_children(8, 3, 26)"},
        {"63", "knomial_children(0, 2, " INT64_MAX_TEXT ")"},
        {"999999999999", "knomial_children(0, 1E12, 1E12)"},
        {"3", "knomial_parent(2**62+3, 2, " INT64_MAX_TEXT ")"},
        {"-1", "knomial_parent(8)"},
        {"11", "mesh_neighbor((4*, 3*, 2*), 7, (+100, -200, +300))"},
        {"-1", "mesh_neighbor((4, 3*), 5, (-2, -2))"},
        {"2", "mesh_neighbor((5*), 0, (" INT64_MAX_TEXT "))"},
        {"-1", "mesh_neighbor((5), 3, (" INT64_MAX_TEXT "))"},
        {"4", "mesh_distance((4*, 3*, 2*), 14, 8)"},
        {"1", "mesh_coordinate((1T, 1T, 1T), 1T, 1)"},
        {"-1", "mesh_coordinate((4), -1, 0)"},
        {"3", "processor_of(3)"},
        {"-1", "task_of(8)"},
        {"!arity of at least 1", "tree_parent(1, 0)"},
        {"!k of at least 2", "knomial_parent(1, 1)"},
        {"!overflow", "tree_child(" INT64_MAX_TEXT ", 0)"},
        {"!axis", "mesh_coordinate((4), 0, 3)"},
        {"!at least 1", "mesh_distance((4, 0), 0, 0)"},
        {"!overflow", "mesh_neighbor((1T, 1T, 1T), 0, (0, 0, 1))"},
    };
    CHECK_CASES(evaluate_integer, cases);
}

TEST(knomial_child_is_inverse_of_knomial_parent)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int iteration = 0; iteration < 100; iteration++) {
        int k = g_rand_int_range(random, 2, 7);
        int size = g_rand_int_range(random, 2, 80);
        g_autofree char *query = g_strdup_printf(
            "{c for each c in {1, ..., %d} for each p in {knomial_parent(c, %d, %d)} where c is "
            "not in "
            "{knomial_child(p, i-1, %d, %d) for each i in {1, ..., knomial_children(p, %d, %d)}}}",
            size - 1, k, size, k, size, k, size);
        g_autofree char *found = evaluate_ranges(query);
        CHECK_TEXT(found, "");
    }
}

TEST(functions_handle_extreme_arguments)
{
    static const char *const extremes[] = {INT64_MIN_TEXT, "-1",          "0", "1", "2",
                                           "1T",           INT64_MAX_TEXT};
    static const char *const calls[] = {
        "X**Y",
        "X<<Y",
        "X>>Y",
        "X mod Y",
        "X/Y",
        "root(X, Y)",
        "sqrt(X)+factor10(Y)",
        "tree_parent(X, Y)",
        "tree_child(X, 0, Y)",
        "knomial_parent(X, Y, 9E18)",
        "knomial_children(1, X, Y)",
        "knomial_child(0, X, Y, 9E18)",
        "mesh_neighbor((X*, X), 1, (Y, Y))",
        "mesh_distance((X*, Y), 0, 9E18)",
        "random_uniform(X, Y)",
        "random_gaussian(X, Y)",
        "random_poisson(X)",
        "random_pareto(X, Y)",
        "random_pareto(X, 1, Y)",
        "1 if 5 is in {X, Y, ..., X}, {1, X, Y, ..., Y} otherwise 0",
    };
    const gsize count = G_N_ELEMENTS(extremes);
    for (gsize i = 0; i < G_N_ELEMENTS(calls) * count * count; i++) {
        g_autoptr(GString) text = g_string_new(calls[i / count / count]);
        g_autofree char *x = g_strdup_printf("(%s)", extremes[i % count]);
        g_autofree char *y = g_strdup_printf("(%s)", extremes[i / count % count]);
        g_string_replace(text, "X", x, 0);
        g_string_replace(text, "Y", y, 0);
        g_autofree char *integer = evaluate_integer(text->str);
        g_autofree char *real = evaluate_real(text->str);
        CHECK(!strstr(integer, "unexpected") && !strstr(real, "unexpected") && !strstr(real, "nan"),
              "%s gave %s and %s", text->str, integer, real);
    }
}

TEST(floating_point_context_keeps_fractions)
{
    static const TestCase cases[] = {
        {"24", "24/5*5"},
        {"0.25", "2**-2"},
        {"12", "1.5*num_tasks"},
        {"3", "(15/2) mod 4"},
        {"1e+30", "10**30"},
        {"-778", "round(-7777/10)"},
        {"-777", "ceiling(-7777/10)"},
        {"-0.03", "factor10(-3/80)"},
        {"1", "1 if 5/2 is in {5/2} otherwise 0"},
        {"0", "1 if 5/2 is in {1, ..., 4} otherwise 0"},
        {"1", "1 if 5/2 is in [3, 2] otherwise 0"},
        {"2", "tree_parent(11/2)"},
        {"!division by zero", "1/0"},
        {"!fractional power", "(-8)**(1/3)"},
        {"!overflow", "10**30 mod 7"},
    };
    CHECK_CASES(evaluate_real, cases);
}

TEST(eval_captured_reads_counters)
{
    static const TestCase cases[] = {
        {"12.5", "bytes_sent/num_tasks"},
        {"10", "sqrt(bytes_sent)"},
        {"inf", "bytes_sent/msgs_sent"},
        {"nan", "msgs_sent/msgs_sent"},
        {"nan", "1 mod msgs_sent"},
        {"7", "1/0 if msgs_sent > 0 otherwise 7"},
        {"nan", "1/0 if bytes_sent > 0 otherwise 7"},
        {"1", "1 if bytes_sent is in {num_tasks/2, num_tasks, ..., bytes_sent} otherwise 0"},
        {"!division by zero", "bytes_sent + 1/0"},
        {"!list comprehension", "1 if bytes_sent is in {k for each k in {1}} otherwise 0"},
    };
    CHECK_CASES(evaluate_real, cases);
}
