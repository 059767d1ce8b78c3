/* The fields and flags of checked statements. */
#include "tests/unit/support/pattern.h"

static char *format_message(const char *action)
{
    g_autoptr(TestPattern) pattern = pattern_new("task 0 %s to task 1", action);
    if (!pattern->first)
        return g_strdup(pattern_get_error(pattern));
    const MessageSpec *spec = &pattern->first->message;
    gint64 count = eval_int(pattern->eval, spec->count);
    if (pattern_get_error(pattern))
        return g_strdup(pattern_get_error(pattern));
    return g_strdup_printf("%" G_GINT64_FORMAT " x %" G_GINT64_FORMAT, count,
                           eval_int(pattern->eval, spec->bytes));
}

TEST(message_count_and_size_are_parsed)
{
    static const TestCase cases[] = {
        {"1 x 0", "sends a message"},
        {"2 x 3", "sends 2 17 bit messages"},
        {"2 x 4", "sends 2 bits(8) byte messages"},
        {"1 x 1", "sends a 8-bit message"},
        {"1 x 1", "sends a 8 bits (6) byte misaligned message"},
        {"2 x 3", "sends 2 (3) byte messages"},
        {"1 x 0", "sends a 256 byte aligned message"},
        {"2 x 0", "sends 2 word aligned messages"},
        {"1 x 8", "sends an integer-sized page-aligned message"},
        {"3 x 4", "reduces 3 integers"},
        {"3 x 8", "reduces 3 integer aligned doublewords"},
        {"!count comes before", "sends 2 -3 byte messages"},
    };
    CHECK_CASES(format_message, cases);
}

TEST(reduce_counts_are_compared_at_evaluation)
{
    g_autoptr(TestPattern) equal = pattern_new("all tasks reduce num_tasks integers to 8 integers");
    CHECK_INT(eval_int(equal->eval, equal->first->message.count), 8);
    CU_ASSERT_PTR_NULL(pattern_get_error(equal));
    g_autoptr(TestPattern) unequal =
        pattern_new("all tasks reduce num_tasks integers to 9 integers");
    eval_int(unequal->eval, unequal->first->message.count);
    CHECK_CONTAINS(pattern_get_error(unequal), "8 items cannot give 9");
}

static char *format_flags(const char *text)
{
    g_autoptr(TestPattern) pattern = pattern_new("%s", text);
    const Stmt *stmt = pattern->first;
    if (!stmt)
        return g_strdup(pattern_get_error(pattern));
    return g_strchomp(g_strconcat(
        stmt->has_side_effects ? "has_side_effects " : "", stmt->per_task ? "per_task " : "",
        stmt->senders_first ? "senders_first " : "", stmt->peers_depend ? "peers_depend " : "",
        stmt->receive_async ? "receive_async " : "", stmt->variable ? "variable " : "", nullptr));
}

TEST(checker_sets_statement_flags)
{
    static const TestCase cases[] = {
        {"", "for each i in {1, 2} all tasks synchronize"},
        {"variable", "for each i in {1, 2} task i synchronizes"},
        {"", "for each i in {1, 2} all tasks i compute for i seconds"},
        {"has_side_effects",
         "for 2 repetitions {{} then task 0 computes for random_poisson(3) seconds then {}}"},
        {"has_side_effects", "let r be a random task while task r synchronizes"},
        {"has_side_effects", "if 1=1 then {} otherwise task 0 is assigned to processor 1"},
        {"", "{} then task 0 is assigned to processor 1"},
        {"per_task", "if 3 - my task > 0 then {}"},
        {"senders_first peers_depend", "task s+1 receives a message from all tasks s"},
        {"senders_first", "all other tasks receive a message from task 0"},
        {"senders_first", "all tasks d receive a s+d byte message from all tasks s"},
        {"peers_depend", "all tasks d receive a s byte message from tasks s such that s > d"},
        {"peers_depend", "all tasks t reduce an integer to task t/2"},
        {"", "all tasks t reduce an integer to tasks t such that t < 2"},
        {"receive_async", "task 0 asynchronously sends a message to task 1"},
        {"", "task 0 asynchronously sends a message to task 1 who receives it synchronously"},
    };
    CHECK_CASES(format_flags, cases);
}

static char *format_op_count_flags(const char *text)
{
    g_autoptr(TestPattern) pattern = pattern_new("%s", text);
    const Stmt *stmt = pattern->first;
    if (!stmt)
        return g_strdup(pattern_get_error(pattern));
    return g_strconcat(stmt->has_deterministic_op_count ? "deterministic" : "random",
                       stmt->has_constant_op_count ? " constant" : "", nullptr);
}

TEST(op_count_flags_ignore_random_sizes_tags_and_durations)
{
    static const TestCase cases[] = {
        {"deterministic", "all tasks compute for random_uniform(1, 5) microseconds"},
        {"deterministic constant", "for 3G repetitions all tasks sleep for random_poisson(3) days"},
        {"deterministic constant", "for 9 repetitions let r be a random task and s be 8*r while "
                                   "task 0 sends a s byte message using tag r to task 1"},
        {"deterministic constant", "for 9 repetitions task 0 is assigned to a random processor"},
        {"deterministic constant",
         "for each i in {1, 2} let s be 2*i while task 0 sleeps for s*random_poisson(3) days"},
        {"deterministic", "for each i in {1, 2} let s be i and t be s while task t synchronizes"},
        {"deterministic", "for each i in {1, 2} task 0 sends i messages to task 1"},
        {"deterministic", "for each i in {1, 2} for 1 second task 0 sleeps for i microseconds"},
        {"random constant", "for random_poisson(3) repetitions all tasks synchronize"},
        {"random",
         "for 9 repetitions let r be a random task and t be r+1 while task t synchronizes"},
        {"random", "for 9 repetitions for 1 second task 0 sleeps for random_poisson(3) seconds"},
        {"random", "for 9 repetitions { task 0 is assigned to a random processor then "
                   "for processor_of(0) repetitions all tasks synchronize }"},
    };
    CHECK_CASES(format_op_count_flags, cases);
}

TEST(parameter_value_overrides_default)
{
    g_autoptr(TestPattern) pattern =
        pattern_new("N is \"Size\" and comes from \"--msg-size\" or \"-s\" with default 2*1K. "
                    "For n+1 repetitions {}");
    Parameter *parameter = &g_array_index(pattern->program->parameters, Parameter, 0);
    CHECK_TEXT(parameter->long_name, "msg-size");
    CHECK_INT(parameter->short_name, 's');
    CHECK_INT(parameter->default_value, 2048);
    g_autoptr(Eval) eval = eval_new(pattern->program, (gint64[]){5}, 1, 1);
    CHECK_INT(eval_int(eval, pattern->first->amount), 6);
}

TEST(parameter_needs_no_short_option)
{
    g_autoptr(TestPattern) pattern =
        pattern_new("M is \"\" and comes from \"--first\" with default 1. "
                    "N is \"\" and comes from \"--size\" with default 2. For m+n repetitions {}");
    CHECK_INT(g_array_index(pattern->program->parameters, Parameter, 1).short_name, 0);
    CHECK_INT(eval_int(pattern->eval, pattern->first->amount), 3);
}

TEST(aggregates_share_one_value_expression)
{
    g_autoptr(TestPattern) pattern =
        pattern_new("task 0 logs the mean and the num_tasks percentile of "
                    "random_uniform(0, 9) as \"A\" and 5 as the value of \"B\"");
    const OutputItem *mean = pattern->first->items;
    CHECK_INT(pattern->first->capture_count, 2);
    CHECK_INT(mean->next->aggregate, AGGREGATE_PERCENTILE);
    CU_ASSERT_PTR_EQUAL(mean->next->value, mean->value);
    CHECK_TEXT(mean->next->text, "A");
    CU_ASSERT(mean->next->next->is_key && !mean->is_key);
}

TEST(variable_slots_are_reused_across_statements)
{
    g_autofree char *lines = repeat_string("all tasks t send a message to task t+1 then\n", 100000);
    g_autoptr(TestPattern) pattern = pattern_new("%s{}", lines);
    CHECK_INT(pattern->program->stmts_by_id->len, 100002);
    CHECK_INT(pattern->program->slot_count, 3);
}
