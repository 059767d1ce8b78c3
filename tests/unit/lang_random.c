#include "lang/eval/mt19937.h"
#include "tests/unit/support/pattern.h"

#include <math.h>

TEST(generator_matches_mt19937_64_reference)
{
    /* The C++ standard gives the 10000th output for the default seed. */
    RandomGenerator standard = {.seed = 5489};
    for (int i = 1; i < 10000; i++)
        random_generator_next(&standard);
    CU_ASSERT_EQUAL(random_generator_next(&standard), 9981545732273789042ULL);
    random_generator_clear(&standard);

    RandomGenerator first = {.seed = 1};
    CU_ASSERT_EQUAL(random_generator_next(&first), 2469588189546311528ULL);
}

TEST(lazy_state_allocation_preserves_sequence)
{
    /* Outputs 156 and 157 of C++'s mt19937_64 with seed 1, before and after the state is allocated.
     */
    RandomGenerator rng = {.seed = 1};
    for (int i = 1; i < 156; i++)
        random_generator_next(&rng);
    CU_ASSERT_EQUAL(random_generator_next(&rng), 8573432893358607887ULL);
    CU_ASSERT_PTR_NULL(rng.words);
    CU_ASSERT_EQUAL(random_generator_next(&rng), 10948119734808069364ULL);
    random_generator_clear(&rng);
}

TEST(processors_and_copies_have_independent_generators)
{
    g_autoptr(TestPattern) pattern = pattern_new("for random_uniform(0, 1T) repetitions {}");
    const Expr *draw = pattern->first->amount;
    for (int i = 0; i < 200; i++)
        eval_int(pattern->eval, draw);
    g_autoptr(Eval) copy = eval_copy(pattern->eval);
    gint64 next = eval_int(pattern->eval, draw);

    copy->processor = 1;
    CU_ASSERT_NOT_EQUAL(eval_int(copy, draw), next);
    copy->processor = 0;
    CHECK_INT(eval_int(copy, draw), next);
}

TEST(distributions_match_mean_and_deviation)
{
    static const struct {
        const char *call;
        double mean, deviation;
    } cases[] = {
        {"random_uniform(100, 200)", 149.5, 28.87},
        {"random_gaussian(1M, 1000)", 1048576, 1000},
        {"random_poisson(6)", 6, 2.449},
        {"random_poisson(900)", 900, 30},
        {"random_poisson(1E10)", 1e10, 1e5},
        {"random_pareto(10, 9000)", 10000, 1118},
        {"random_pareto(1, 1000, 2000)", 1386.3, 279.6},
    };
    const int draw_count = 20000;
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TestPattern) pattern = pattern_new("for %s repetitions {}", cases[i].call);
        double sum = 0;
        double squares = 0;
        for (int draw = 0; draw < draw_count; draw++) {
            double value = (double)eval_int(pattern->eval, pattern->first->amount);
            double score = (value - cases[i].mean) / cases[i].deviation;
            sum += score;
            squares += score * score;
        }
        CHECK(fabs(sum / draw_count) < 0.03 && fabs((squares / draw_count) - 1) < 0.08,
              "%s: scores have mean %g and variance %g", cases[i].call, sum / draw_count,
              squares / draw_count);
    }
}

static char *list_drawn_tasks(const char *constraint)
{
    g_autoptr(TestPattern) pattern =
        pattern_new("let r be a random task %s while for r repetitions {}", constraint);
    bool seen[PATTERN_TASK_COUNT + 1] = {false};
    for (int draw = 0; draw < 200; draw++) {
        eval_bind(pattern->eval, pattern->first->bindings);
        seen[eval_int(pattern->eval, pattern->first->body->amount) + 1] = true;
    }
    GString *text = g_string_new(nullptr);
    for (int task = -1; task < PATTERN_TASK_COUNT; task++)
        if (seen[task + 1])
            g_string_append_printf(text, "%s%d", text->len ? " " : "", task);
    return g_string_free(text, false);
}

TEST(random_tasks_meet_their_constraints)
{
    static const TestCase cases[] = {
        {"0 1 2 3 4 5 6 7", ""},
        {"0 1 2 4 5 6 7", "other than 3"},
        {"0 2", "less than 3 but not 1"},
        {"6 7", "greater than 5"},
        {"0 1", "in [-9E18, 1]"},
        {"-1", "in [5, 3]"},
        {"-1", "greater than 9223372036854775807"},
        {"-1", "less than -9223372036854775807-1"},
        {"0 1 2 3 4 5 6 7", "less than 1T"},
        {"0 1 2 3 4 5 6 7", "greater than -5"},
    };
    CHECK_CASES(list_drawn_tasks, cases);
}
