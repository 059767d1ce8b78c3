#include "lang/language_limits.h"
#include "tests/unit/support/pattern.h"

#include <string.h>

#define PARAMETER(name, options, value)                                                            \
    name " is \"\" and comes from " options " with default " value "."

TEST(diagnostic_quotes_and_underlines_source_line)
{
    static const TestCase cases[] = {
        {"p:2:25: error: variable 'sise' is not declared here; did you mean 'size'?\n"
         "    2 |  task 0 outputs \"\u00E9\" and sise\n"
         "      |                         ^~~~",
         "let size be 1 while\n\ttask 0 outputs \"\u00E9\" and sise\n"},
        {"p:1:13: error: unexpected end of the pattern; expected COMPLETIONS\n"
         "    1 | task 0 await\n"
         "      |             ^",
         "task 0 await\n\n# more to come\n"},
    };
    CHECK_CASES(get_first_diagnostic, cases);
}

TEST(diagnostic_truncates_long_source_line)
{
    g_autofree char *padding = repeat_string("{} ", 10000);
    g_autoptr(TestPattern) pattern = pattern_new("%s?%s", padding, padding);
    CHECK_CONTAINS(pattern_get_error(pattern), "p:1:30001: ");
    CHECK_CONTAINS(pattern_get_error(pattern), "| ...");
    CU_ASSERT(strlen(pattern_get_error(pattern)) < 500);
}

TEST(syntax_errors_name_expected_tokens_and_hints)
{
    static const TestCase cases[] = {
        {"!expected FROM, TO, USING, WITH or WITHOUT", "task 0 sends a message task 1"},
        {"!did you mean SEND?", "task 0 sned a message to task 1"},
        {"!did you mean KILOBYTE?", "task 0 sends a 4 kilobytes message to task 1"},
        {"!1:23: error: unknown word 'mesage'; did you mean MESSAGE?",
         "task 0 sends a 4 byte mesage to task 1"},
        {"!did you mean TASK?", "Tsak 0 synchronizes"},
        {"!did you mean SQRT?", "task 0 outputs sqr(4)"},
        {"!did you mean SYNCHRONIZE?", "all tasks syncronize"},
        {"!unexpected '{'; expected IN", "for each size {1} {}"},
        {"!unexpected '10ms'; expected a time unit", "task 0 computes for 10ms"},
        {"!reserved word", "for each time in {1} {}"},
        {"!join conditions", "if 1=1 and 2=2 then {}"},
        {"!write = to test", "if 1==1 then {}"},
        {"!joined by THEN", "{ {}. {} }"},
        {"!put THEN or a period", "task 0 outputs 1 if 1=1 then {}"},
        {"!declarations must come before", "{} require language version \"1.5\""},
        {"!not to UNSUSPECTING",
         "task 0 sends a message to unsuspecting task 1 who receives it synchronously"},
        {"!write ROOT(degree, x)", "task 0 outputs root(8)"},
        {"!write FILE_DATA(", "task 0 outputs file_data(\"f\", 1, \",\")"},
        {"!one offset for each", "task 0 outputs mesh_neighbor((2, 2), 0, (1))"},
        {"!at most 3 dimensions", "task 0 outputs mesh_distance((2, 2, 2, 2), 0, 1)"},
    };
    CHECK_CASES(get_first_diagnostic, cases);
}

TEST(newcomer_mistakes_lead_to_valid_statement)
{
    static const TestCase cases[] = {
        {"!'a 1024 byte message'", "task 0 sends 1024 bytes to task 1"},
        {"!'a 4 kilobyte message'", "task 0 sends 4 kilobytes to task 1"},
        {"!a count comes before the size", "task 0 sends 4 kilobyte messages to task 1"},
        {"!A 64 BYTE MESSAGE", "task 0 sends a message of 64 bytes to task 1"},
        {"!A 64 BYTE MESSAGE", "task 0 sends to task 1"},
        {"!MULTICASTS", "task 0 broadcasts"},
        {"!MULTICASTS", "all tasks broadcast a message"},
        {"!ALL TASKS SYNCHRONIZE", "all tasks barrier"},
        {"!AWAITS COMPLETION", "all tasks wait for completion"},
        {"!write OUTPUTS", "task 0 prints 1"},
        {"!REDUCES 8 DOUBLEWORDS", "all tasks reduce a 8 byte message"},
        {"!DOUBLEWORDS or INTEGERS", "all tasks reduce 8 doubles"},
        {"!BITS(x-1)", "task 0 outputs log2(num_tasks)"},
        {"!x**y", "task 0 outputs pow(2, 3)"},
        {"!RANDOM_UNIFORM", "task 0 computes for random(1, 5) seconds"},
        {"!no function of that name", "task 0 outputs frobnicate(1)"},
        {"!FOR EACH i IN", "for i in {1, 2} {}"},
        {"!FOR EACH i IN", "for i = 0 to 3 {}"},
        {"!FOR 10 REPETITIONS", "repeat 10 times {}"},
        {"!write REPETITIONS", "for 10 iterations {}"},
        {"!{0, ..., 3}", "for each i in {0..3} {}"},
        {"!{0, ..., 3}", "for each i in {0...3} {}"},
        {"!{0, ..., 3}", "for each i in {0 to 3} {}"},
        {"!{0, ..., 3}", "for each i in [0, 3] {}"},
        {"!TASKS {0, ..., 3}", "tasks 0 to 3 synchronize"},
        {"!TASKS {0, ..., 3}", "task 0 sends a message to tasks 1 to 3"},
        {"!TASKS {1, ..., 5}", "tasks 1-5 synchronize"},
        {"!LET r BE A RANDOM TASK", "task 0 sends a message to a random task"},
        {"!there is no wildcard", "task 0 receives a message from any task"},
        {"!write ALL TASKS", "every task synchronizes"},
        {"!write TASK", "rank 0 synchronizes"},
        {"!SUCH THAT", "all tasks except 0 synchronize"},
        {"!SUCH THAT t IS EVEN", "all even tasks synchronize"},
        {"!ALL TASKS t", "all tasks send a message to task t+1"},
        {"!ASYNCHRONOUSLY SENDS", "task 0 sends a message to task 1 asynchronously"},
        {"!USING TAG 5", "task 0 sends a message with tag 5 to task 1"},
        {"!LET n BE 5 WHILE", "let n = 5 while {}"},
        {"!join conditions", "if 1=1 && 2=2 then {}"},
        {"!joined by THEN", "all tasks synchronize and all tasks synchronize"},
        {"!joined by AND", "task 0 outputs 1, 2"},
        {"!starts with #", "// comment"},
        {"!did you mean NANOSECONDS?", "task 0 sleeps for 1 nanosecnds"},
    };
    CHECK_CASES(get_first_diagnostic, cases);
}

TEST(mod_after_sum_warns_only_where_sum_was_meant)
{
    static const TestCase cases[] = {
        {"!1:36: warning: MOD binds before",
         "all tasks t send a message to task t+1 mod num_tasks"},
        {"!MOD binds before", "all tasks t send a message to task t-1 mod 4"},
        {"!MOD binds before", "all tasks t send a message to task 1+t mod num_tasks"},
        {"!MOD binds before", "for each k in {1} all tasks t send a message to task t+k mod 4"},
        {"!MOD binds before", "for each i in {1} let n be i+1 mod 4 while task n synchronizes"},
        {"ok", "all tasks t send a message to task (t+1) mod num_tasks"},
        {"ok", "all tasks t send a message to task t + (1 mod num_tasks)"},
        {"ok", "all tasks t send a message to task t - t mod 4"},
        {"ok", "all tasks t compute for 20 + t mod 7 microseconds"},
        {"ok", "for each i in {1} task 1 + i mod (num_tasks-1) synchronizes"},
    };
    CHECK_CASES(get_first_diagnostic, cases);
}

TEST(invalid_characters_and_numbers_get_hints)
{
    static const TestCase cases[] = {
        {"!curly quote (U+201C)", "task 0 outputs \u201Chi\u201D"},
        {"!curly quote (U+201D)", "task 0 outputs \"hi\u201D"},
        {"!no-break space (U+00A0)", "task\u00A00 outputs 1"},
        {"!long dash (U+2013)", "task 0 outputs 3 \u2013 1"},
        {"!long dash (U+2014)", "task 0 outputs \u20141"},
        {"!three periods", "for each i in {1, \u2026, 3} {}"},
        {"!only in a string", "let \u00E9 be 1"},
        {"!the byte 0x93 is not UTF-8", "task 0 outputs \x93hi\x94"},
        {"!control character (U+001B)", "\033"},
        {"!no closing quote", "task 0 outputs \"hi\\"},
        {"!write MOD", "task 0 outputs 7 % 2"},
        {"!'1.5' is a fraction", "task 0 sends a 1.5 megabyte message to task 1"},
        {"!'.5' is a fraction", "for .5 repetitions {}"},
        {"!'1,000' is not an integer", "for 1,000 repetitions {}"},
        {"!'1,500' is not an integer", "for 1,500 repetitions {}"},
        {"!'1,000,000' is not an integer", "tasks {1,000,000} synchronize"},
        {"ok", "tasks {1,100,0,1000,...,9} synchronize"},
        {"ok", "task 0 outputs 1.task 0 outputs 2."},
    };
    CHECK_CASES(get_first_diagnostic, cases);
}

TEST(checker_enforces_scopes_and_expression_contexts)
{
    static const TestCase cases[] = {
        {"!did you mean 'num_tasks'?", "task num_task synchronizes"},
        {"!write TASK GROUP g", "let g be all tasks while task g synchronizes"},
        {"!'k' is not declared", "tasks {k for each k in {1}}, {k} synchronize"},
        {"!'t' is not declared", "let g be all tasks t while task t synchronizes"},
        {"!'b' is not declared", "task 0 sends a message from buffer b to task 1"},
        {"!'n' is not declared", "task 0 touches a n byte memory region"},
        {"!a SCATTER or a SEND", "task 0 multicasts a d byte message to tasks d such that d > 0"},
        {"!predeclared", "all tasks num_tasks synchronize"},
        {"!only by OUTPUTS", "for bytes_sent repetitions {}"},
        {"!only by OUTPUTS", "assert that \"\" with bit_errors = 0"},
        {"!MY TASK can be used only", "assert that \"\" with my task = 0"},
        {"!in an IF condition", "if random_poisson(1) = 0 then {}"},
        {"!in a LET binding", "let r be a random task less than random_poisson(1) while {}"},
        {"!use STATIC_FILE_DATA", "task file_data(\"f\") synchronizes"},
        {"!ALL OTHER TASKS can only", "task 0 receives a message from all other tasks"},
        {"!ALL OTHER TASKS can only", "task 0 reduces an integer to all other tasks"},
        {"!cannot go to ALL TASKS", "task 0 multicasts a message to all tasks"},
        {"!different things", "all tasks t receive a message from all tasks t"},
        {"!different things",
         "let s be 5 while tasks d such that d < s receive a message from all tasks s"},
        {"!cannot be WITH VERIFICATION", "all tasks reduce an integer with verification"},
        {"!same type", "all tasks reduce an integer to a doubleword"},
        {"!counts must be equal",
         "all tasks reduce an integer to task 0 who receives the result as 2 integers"},
        {"ok", "task 0 sends a message with verification to task 1 who receives it asynchronously"},
        {"ok", "if 1 = 2 then task 1/0 synchronizes"},
    };
    CHECK_CASES(get_first_diagnostic, cases);
}

TEST(invalid_parameter_declarations_are_rejected)
{
    static const TestCase cases[] = {
        {"!a long option is", PARAMETER("n", "\"-n\" or \"-n\"", "1")},
        {"!a short option is", PARAMETER("n", "\"--n\" or \"-N\"", "1")},
        {"!a short option is", PARAMETER("n", "\"--n\" or \"\"", "1")},
        {"!parameter's default", PARAMETER("n", "\"--n\" or \"-n\"", "num_tasks")},
        {"!division by zero", PARAMETER("n", "\"--n\" or \"-n\"", "1/0")},
        {"!'n' is already declared",
         PARAMETER("n", "\"--n\" or \"-n\"", "1") PARAMETER("N", "\"--m\" or \"-m\"", "1")},
        {"!'n' is not declared",
         PARAMETER("n", "\"--n\" or \"-n\"", "1") PARAMETER("m", "\"--m\" or \"-m\"", "n")},
    };
    CHECK_CASES(get_first_diagnostic, cases);
}

TEST(suspicious_patterns_produce_warnings)
{
    static const TestCase cases[] = {
        {"!warning: variable 'n' is never used", "let n be 1 while {}"},
        {"!warning: task group 'g' is never used", "let g be all tasks while {}"},
        {"!warning: with MY TASK", "if my task = 0 then {}"},
        {"!warning: the pattern is read as language version 1.5",
         "require language version \"1.4\""},
        {"!warning: this unknown escape", "task 0 outputs \"\\q\""},
        {"!warning: bytes of this string", "task 0 outputs \"caf\xE9\""},
    };
    CHECK_CASES(get_first_diagnostic, cases);
}

#define BACKEND(text) "all tasks backend execute \"" text "\""
#define ALLREDUCE(count, type)                                                                     \
    BACKEND("MPI_Allreduce(a, b, " count ", " type ", op, MPI_COMM_WORLD)")

TEST(backend_text_with_unreadable_mpi_call_is_rejected)
{
    static const TestCase cases[] = {
        {"!MPI_Allreduce; express it in the language: ALL TASKS REDUCE",
         BACKEND("e=MPI_Allreduce(x);")},
        {"!MULTICASTS", BACKEND("MPI_\" and \"Bcast (\" and 1 and \")")},
        {"!SYNCHRONIZE", "the backend declares \"void f(void) { PMPI_Barrier(c); }\""},
        {"!TASK 0 SENDS", BACKEND("MPI_Put()")},
        {"!call of UNION_MPI_Send;", BACKEND("UNION_MPI_Send();")},
        {"!number of arguments",
         BACKEND("MPI_Barrier(MPI_COMM_WORLD, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0)")},
        {"!number of arguments", BACKEND("MPI_Ibarrier(MPI_COMM_WORLD)")},
        {"!communicator", BACKEND("MPI_Barrier(MPI_COMM_SELF)")},
        {"!communicator", BACKEND("MPI_Barrier()")},
        {"!not one complete call", BACKEND("MPI_Barrier(MPI_COMM_WORLD")},
        {"!not one complete call", BACKEND("MPI_Barrier(MPI_COMM_WORLD])")},
        {"!not one complete call", BACKEND("if (x) MPI_Barrier(MPI_COMM_WORLD);")},
        {"!not one complete call", BACKEND("MPI_Barrier(MPI_COMM_WORLD); f();")},
        {"!not one complete call", ALLREDUCE("MPI_Wtime()", "MPI_INT")},
        {"!not ALL TASKS", "task 0 backend executes \"MPI_Barrier(MPI_COMM_WORLD)\""},
        {"!the root", BACKEND("MPI_Bcast(a, 1, MPI_INT, root, MPI_COMM_WORLD)")},
        {"!the count", ALLREDUCE("n", "MPI_INT")},
        {"!the count", ALLREDUCE("", "MPI_INT")},
        {"!the count", ALLREDUCE("(1 +)", "MPI_INT")},
        {"!the count", ALLREDUCE("1\" and 2 and \"", "MPI_INT")},
        {"!the count", ALLREDUCE("99999999999999999999", "MPI_INT")},
        {"!the count", ALLREDUCE("sizeof(buffer)", "MPI_INT")},
        {"!the datatype", ALLREDUCE("1", "my_int")},
        {"!'n' is not declared", ALLREDUCE("\" and n and \"", "MPI_INT")},
        {"!'r' is not declared", BACKEND("MPI_Ibarrier(MPI_COMM_WORLD, &q[(int)\" and r and \"])")},
        {"ok", BACKEND("f(MPI_COMM_WORLD); P")},
        {"ok", BACKEND("/* MPI_Send() */ puts(\\\"MPI_Send()\\\"); // MPI_Recv()")},
        {"!MPI_Send", BACKEND("n = 1'000; c = '\\\"'; /**/ MPI_Send()")},
    };
    CHECK_CASES(get_first_diagnostic, cases);

    g_autofree char *open = repeat_string("(", 100000);
    g_autofree char *close = repeat_string(")", 100000);
    g_autofree char *text = g_strdup_printf(ALLREDUCE("%s1%s", "MPI_INT"), open, close);
    check_cases(get_first_diagnostic, &(TestCase){"!the count", text}, 1);
}

TEST(collective_verbs_remain_valid_as_names)
{
    static const TestCase cases[] = {
        {"ok", "all tasks gather send a gather byte message to task gather + 1"},
        {"ok", "all tasks gather gather a gather byte message to task 0"},
        {"ok", "all tasks scatter asynchronously alltoall a scatter byte message"},
        {"ok", "task 0 scatters a allgather byte message to all tasks allgather"},
        {"ok", "tasks alltoall such that alltoall > 1 alltoall a message"},
        {"ok",
         "let gathers be 1 while task gathers gathers gathers 8 byte messages to task 2-gathers"},
        {"ok", "scatter is \"\" and comes from \"--s\" with default 1 all tasks reduce-scatter "
               "scatter bytes"},
        {"ok", "for each scatter in {1} all tasks reduce-scatter + 9 integers to task 0"},
        {"ok", "for each scatter in {0} all tasks reduce - scatter integers to task 0"},
        {"ok", "all tasks gather (1) 8 byte message to task 0"},
    };
    CHECK_CASES(get_first_diagnostic, cases);
}

TEST(misspelled_collectives_get_hints)
{
    static const TestCase cases[] = {
        {"!ALL TASKS GATHER A 64 BYTE MESSAGE TO TASK 0", "all tasks gather to task 0"},
        {"!ALL TASKS ALLTOALL A", "all tasks alltoallv a 8 byte message"},
        {"!ALLTOALL or ALLGATHER as one word", "all tasks all-to-all a 8 byte message"},
        {"!ALL TASKS REDUCE-SCATTER 8", "all tasks reduce_scatter 8 doublewords"},
        {"!ALL TASKS REDUCE-SCATTER 8", "all tasks reduce scatter 8 doublewords to task 0"},
        {"!a count comes before the size", "all tasks allgather 8 bytes"},
        {"!did you mean SCATTERS?", "task 0 scaters a message to all tasks"},
        {"!did you mean ALLGATHER?", "all tasks algather a message"},
        {"!a REDUCE takes a count of items", "all tasks reduce-scatter a 8 byte message"},
        {"!expected a string", "region solve all tasks synchronize"},
        {"!cannot be empty", "region \"\" all tasks synchronize"},
    };
    CHECK_CASES(get_first_diagnostic, cases);
}

static char *build_nested(const char *open, const char *middle, const char *close, guint depth)
{
    g_autofree char *before = repeat_string(open, depth);
    g_autofree char *after = repeat_string(close, depth);
    return g_strconcat(before, middle, after, nullptr);
}

TEST(expression_depth_is_limited)
{
    static const struct {
        const char *open, *close;
        guint depth;
    } shapes[] = {
        {"(", ")", MAX_NESTING},
        {"abs(", ")", MAX_NESTING},
        {"1 if 8 is in {k for each k in {8}} /\\ 8 = (", ") otherwise 0", MAX_NESTING - 2},
        {"", "+0", MAX_EXPRESSION_DEPTH - 1},
        {"not ", "", MAX_EXPRESSION_DEPTH - 1},
        {"1**", "", MAX_EXPRESSION_DEPTH - 1},
        {"0 if 1=2 otherwise ", "", MAX_EXPRESSION_DEPTH - 2},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autofree char *deep =
            build_nested(shapes[i].open, "num_tasks", shapes[i].close, shapes[i].depth);
        g_autofree char *integer = evaluate_integer(deep);
        g_autofree char *real = evaluate_real(deep);
        CHECK(!strstr(integer, "error") && g_str_equal(integer, real), "%s and %s", integer, real);
        g_autofree char *deeper = build_nested(shapes[i].open, "1", shapes[i].close, 100000);
        check_cases(evaluate_integer, &(TestCase){"!the limit of", deeper}, 1);
    }
}

TEST(statement_depth_is_limited)
{
    g_autofree char *deep = build_nested("for 1 repetition ", "{}", "", MAX_NESTING - 1);
    g_autofree char *deeper = build_nested("for 1 repetition ", "{}", "", MAX_NESTING);
    g_autofree char *deepest = build_nested("if 1=1 then ", "{}", "", 100000);
    g_autofree char *generators = build_nested("", "tasks {k", " for each k in {1}", 100000);
    g_autofree char *comprehension = g_strconcat(generators, "} synchronize", nullptr);
    const TestCase cases[] = {
        {"ok", deep},
        {"!the limit of 1000", deeper},
        {"!the limit of 1000", deepest},
        {"!the limit of 5000", comprehension},
    };
    CHECK_CASES(get_first_diagnostic, cases);
}

TEST(long_argument_list_stays_within_depth_limit)
{
    g_autofree char *arguments = repeat_string(", 1", 100000);
    g_autofree char *call = g_strconcat("max(num_tasks", arguments, ")", nullptr);
    check_cases(evaluate_integer, &(TestCase){"8", call}, 1);
}
