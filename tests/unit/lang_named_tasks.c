#include "tests/unit/support/pattern.h"

#define OPTION "n is \"\" and comes from \"--n\" with default 10. "

static char *format_count(const char *text, guint32 task_count)
{
    g_autoptr(TestPattern) pattern = pattern_new("%s", text);
    if (!pattern->program)
        return g_strdup(pattern_get_error(pattern));
    NamedTasks tasks = program_find_named_tasks(pattern->program, nullptr, task_count);
    return g_strdup_printf("%" G_GINT64_FORMAT,
                           task_count ? tasks.count : named_tasks_get_default_count(tasks));
}

static char *format_default_count(const char *text)
{
    return format_count(text, 0);
}

static char *format_count_beyond_4_tasks(const char *text)
{
    return format_count(text, 4);
}

TEST(default_count_covers_loops_bindings_and_options)
{
    static const TestCase cases[] = {
        {"16", "for each i in {1, ..., 15} task 0 sends a message to task i"},
        {"16", "for each i in {15, ..., 1} all tasks send a message to task i"},
        {"21", "for each i in {1, ..., 15} task 21-i synchronizes"},
        {"64", "for each i in {0, ..., 7} for each j in {0, ..., i} task 8*i+j synchronizes"},
        {"8", "let t be 7 while task t synchronizes"},
        {"10", OPTION "tasks {0, ..., n-1} synchronize"},
        {"11", OPTION "tasks {n, num_tasks-1} synchronize"},
        {"21", OPTION "tasks {2*k for each k in {1, ..., n}} synchronize"},
        {"11", OPTION "let g be task n while task group g synchronizes"},
        {"11", OPTION "task 0 is assigned to processor n"},
        {"10", "for each p in {9, 1} task 0 is assigned to processor p"},
        {"17", "for each i in {1, -2, 4, ..., -20} for each j in {i} task j synchronizes"},
    };
    CHECK_CASES(format_default_count, cases);
}

TEST(default_count_ignores_tasks_that_adapt_to_it)
{
    static const TestCase cases[] = {
        {"4", "all tasks t send a message to task t+100"},
        {"4", "for each i in {1, ..., num_tasks} task i synchronizes"},
        {"4", "let last be num_tasks while let t be last+5 while task t synchronizes"},
        {"4", "for each i in {1, ..., 15} task i mod num_tasks synchronizes"},
        {"4", "let r be a random task while task r+9 synchronizes"},
        {"4", "for each i in {random_uniform(9, 99)} task i synchronizes"},
        {"4", "for each i in {1, 2} task i synchronizes"},
        {"4", "for each i in {0, 1} task 1/(i-i) synchronizes"},
        {"2", "task 0 sends a message to task 1"},
        {"9", "if num_tasks > 8 then task 8 synchronizes"},
    };
    CHECK_CASES(format_default_count, cases);
}

TEST(default_count_respects_guards_and_empty_loops)
{
    static const TestCase cases[] = {
        {"4", "for each i in {1, ..., 15} if i < num_tasks then task i synchronizes"},
        {"5", "for each i in {1, ..., 99} if i <= num_tasks then task i synchronizes"},
        {"9", "for each i in {1, ..., 15} if i < 9 then task i synchronizes"},
        {"15", "for each i in {1, ..., 15} if i is odd then {} otherwise task i synchronizes"},
        {"16", "for each i in {1, ..., 15} if my task = i then task i synchronizes"},
        {"4", OPTION "for n-10 repetitions task n synchronizes"},
        {"11", OPTION "for 0 repetitions plus 1 warmup repetition task n synchronizes"},
        {"4", OPTION "for each i in {1, 2, ..., 0} task n synchronizes"},
        {"21", OPTION "task n synchronizes then if num_tasks > 8 then task 2*n synchronizes"},
    };
    CHECK_CASES(format_default_count, cases);
}

TEST(default_count_needs_no_enumeration_of_long_loops)
{
    static const TestCase cases[] = {
        {"11", OPTION "for 1T repetitions for 1T repetitions task n synchronizes"},
        {"16", "for each i in {1, ..., 1T} task i mod 16 synchronizes"},
        {"100", "for each i in {1, ..., 1T} task min(i, 99) synchronizes"},
        {"124", "for each i in {1, ..., 1T} if i = 123456789 then task i/1E6 synchronizes"},
        {"31", "for each i in {1, ..., 1T} for each j in {i, ..., 1T} "
               "task (i mod 16) + (j mod 16) synchronizes"},
        {"1099511627777", "for each i in {1, ..., 1T} task i synchronizes"},
        {"7", "for each i in {-9E18, ..., 9E18} task i mod 7 synchronizes"},
    };
    CHECK_CASES(format_default_count, cases);
}

TEST(explicit_count_reports_only_reachable_excluded_tasks)
{
    static const TestCase cases[] = {
        {"16", "for each i in {1, ..., 15} task 0 sends a message to task i"},
        {"5", "task 4 synchronizes"},
        {"0", "task 3 synchronizes"},
        {"0", "if num_tasks > 8 then task 8 synchronizes"},
        {"0", "all tasks t send a message to task t+1"},
    };
    CHECK_CASES(format_count_beyond_4_tasks, cases);
}

TEST(named_tasks_use_parameter_values_and_locate_highest_task)
{
    g_autoptr(TestPattern) pattern =
        pattern_new(OPTION "\ntask 20 synchronizes then\ntask 0 sends a message to\ntask n");
    NamedTasks by_default = program_find_named_tasks(pattern->program, nullptr, 0);
    CHECK_INT(by_default.count, 21);
    CHECK_INT(source_get_line_number(pattern->source, by_default.span.begin), 2);
    NamedTasks by_value = program_find_named_tasks(pattern->program, (gint64[]){30}, 0);
    CHECK_INT(by_value.count, 31);
    CHECK_INT(source_get_line_number(pattern->source, by_value.span.begin), 4);
}

TEST(named_task_search_matches_enumeration)
{
    static const char *const task_numbers[] = {"i*j mod 37", "(i xor j)/3", "abs(i-2*j)", "60-i-j"};
    static const char *const guards[] = {"i < j", "3 divides i+j", "i*j = 24", "j is in {i, 5}"};
    g_autoptr(GRand) rng = g_rand_new_with_seed(4);
    for (gsize i = 0; i < 200; i++) {
        const char *task = task_numbers[i % G_N_ELEMENTS(task_numbers)];
        const char *guard = guards[i / G_N_ELEMENTS(task_numbers) % G_N_ELEMENTS(guards)];
        int first = g_rand_int_range(rng, -20, 20);
        int stride = g_rand_int_range(rng, 1, 5);
        g_autofree char *loops =
            g_strdup_printf("for each i in {%d, %d, ..., 30} for each j in {i/2, ..., %d}", first,
                            first + stride, g_rand_int_range(rng, -9, 25));
        g_autofree char *searched =
            g_strdup_printf("%s if %s then task %s synchronizes", loops, guard, task);
        g_autofree char *enumerated =
            g_strdup_printf("tasks {%s %s where %s} synchronize", task, loops, guard);
        g_autofree char *expected = format_default_count(enumerated);
        check_cases(format_default_count, &(TestCase){expected, searched}, 1);
    }
}
