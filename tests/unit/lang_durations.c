#include "tests/unit/support/pattern.h"

TEST(decimal_and_nanosecond_durations_are_exact)
{
    static const TestCase cases[] = {
        {"1500000000", "1.5 milliseconds"},
        {"500000000000", ".5 seconds"},
        {"250000", "250 nanoseconds"},
        {"1000", "1 NanoSecond"},
        {"1", "0.001 nanoseconds"},
        {"100000000000000001", "100000.000000000001 seconds"},
        {"8640000000000000", "0.1 days"},
        {"1000000000", "1e-3 seconds"},
        {"1536000", "1.5K nanoseconds"},
        {"300000", "0.1*3 microseconds"},
        {"62500000", "0.5/num_tasks milliseconds"},
        {"2500000", "max(1, 2.5) microseconds"},
        {"500000", "0.5 if num_tasks > 1 otherwise 1 microseconds"},
        {"500000000", "2**-1 milliseconds"},
        {"9223372036854775807", "1000.5 days"},
        {"9223372036854775807", "1.0e999 days"},
        {"!resolution of 1 picosecond", "0.0001 nanoseconds"},
        {"!'2.5' is a fraction", "2.5 mod 2 seconds"},
        {"!'0.5' is a fraction", "1 if num_tasks > 0.5 otherwise 2 seconds"},
    };
    CHECK_CASES(evaluate_duration, cases);
}

TEST(division_that_loses_part_of_duration_is_error)
{
    static const TestCase cases[] = {
        {"!1:21: error: the integer division 1/2 gives 0 and loses part of this duration; write "
         "0.5",
         "1/2 milliseconds"},
        {"!write 1.5", "3/2 microseconds"},
        {"!write 0.5", "max(0, 1 + num_tasks*(1/2)) seconds"},
        {"!REAL(...) to get 1.25", "10/num_tasks milliseconds"},
        {"!division by zero", "1/0 seconds"},
        {"2000000000", "4/2 milliseconds"},
        {"2000000000", "16/num_tasks milliseconds"},
        {"1250000000", "real(10/num_tasks) milliseconds"},
        {"1000000000", "floor(10/num_tasks) milliseconds"},
        {"2000000000", "ceiling(10/num_tasks) milliseconds"},
        {"1000000000", "(7/2) mod 2 milliseconds"},
    };
    CHECK_CASES(evaluate_duration, cases);
}

TEST(variable_division_in_microseconds_rounds_down_but_not_to_zero)
{
    static const TestCase cases[] = {
        {"12000000", "100/num_tasks microseconds"},
        {"250000", "2/num_tasks microseconds"},
        {"0", "(2/num_tasks)*100 microseconds"},
    };
    CHECK_CASES(evaluate_duration, cases);

    g_autoptr(TestPattern) pattern = pattern_new("all tasks t compute for t/2 microseconds");
    pattern->eval->variables[pattern->first->tasks->variable] = 1;
    CHECK_INT(eval_duration(pattern->eval, pattern->first->amount), 0);
}

TEST(negative_duration_is_error)
{
    static const TestCase cases[] = {
        {"!1:21: error: a duration cannot be negative, but this is -5", "-5 microseconds"},
        {"!this is -0.5", "7.5 - num_tasks seconds"},
        {"!cannot be negative", "random_uniform(-9, -1) seconds"},
        {"!cannot be negative", "random_gaussian(-100, 1) seconds"},
        {"0", "max(0, 7 - num_tasks) seconds"},
    };
    CHECK_CASES(evaluate_duration, cases);
}

TEST(negative_gaussian_draw_counts_as_zero_and_keeps_sequence)
{
    g_autoptr(TestPattern) duration =
        pattern_new("task 0 sleeps for 1 + random_gaussian(0, 100) microseconds");
    g_autoptr(TestPattern) integer = pattern_new("for 1 + random_gaussian(0, 100) repetitions {}");
    int negative_count = 0;
    for (int i = 0; i < 100; i++) {
        gint64 draw = eval_int(integer->eval, integer->first->amount);
        negative_count += draw < 0;
        CHECK_INT(eval_duration(duration->eval, duration->first->amount), MAX(draw, 0) * TIME_US);
    }
    CU_ASSERT(negative_count > 0);
    CU_ASSERT_PTR_NULL(pattern_get_error(duration));
}

TEST(timed_loop_and_warmup_take_decimals_and_nanoseconds)
{
    g_autoptr(TestPattern) pattern = pattern_new("for 1.5 seconds plus 2.5 warmup nanoseconds {}");
    CHECK_INT(eval_duration(pattern->eval, pattern->first->amount), 1500 * TIME_MS);
    CHECK_INT(eval_duration(pattern->eval, pattern->first->warmup), 2500);
}

TEST(nanoseconds_remains_valid_variable_name)
{
    static const TestCase cases[] = {
        {"ok", "let nanoseconds be 5 while task 0 computes for nanoseconds nanoseconds"},
        {"ok", "for each nanosecond in {1} task 0 sends 2 nanosecond byte messages to task 1"},
        {"ok", "all tasks nanoseconds output 5-nanoseconds"},
        {"ok", "n is \"\" and comes from \"--n\" with default 1 "
               "nanoseconds is \"\" and comes from \"--m\" with default 1 "
               "for nanoseconds*n repetitions {}"},
    };
    CHECK_CASES(get_first_diagnostic, cases);
}
