#include "cli/config.h"
#include "cli/help.h"
#include "tests/unit/unit.h"

#include <string.h>

static const char pattern[] =
    "size is \"Bytes\" and comes from \"--size\" or \"-s\" with default 8.\n"
    "count is \"Messages\" and comes from \"--threads\" or \"-c\" with default 1.\n"
    "task 0 sends count size byte messages to task 3.\n";

/* Returns a new string: the usage error of a command line, or else its canonical form. */
static char *parse_command_line(const char *line)
{
    g_auto(GStrv) argv = g_strsplit(line, " ", -1);
    g_autoptr(Source) source = source_new("p.ncptl", pattern, strlen(pattern), nullptr);
    g_autoptr(Program) program = program_parse(source, nullptr);
    g_autoptr(Arguments) arguments = arguments_split((const char *const *)argv);
    g_autoptr(GError) error = nullptr;
    g_autoptr(Config) config = arguments_bind(arguments, program, &error)
                                   ? config_new(arguments, program, nullptr, &error)
                                   : nullptr;
    if (config)
        return arguments_format_command(arguments, program, (const char *[OPTION_COUNT]){nullptr});
    CHECK_INT(error->code, NCSIM_ERROR_USAGE);
    return g_strdup(error->message);
}

TEST(usage_errors_name_the_cause_and_the_valid_values)
{
    static const char *const cases[][2] = {
        {"--taks=4", "did you mean '--tasks'"},
        {"-tasks=4", "did you mean '--tasks'"},
        {"--comp_time 4", "did you mean '--comp-time'"},
        {"--szie=4", "did you mean '--size'"},
        {"--colour=4", "the pattern declares --size, --threads"},
        {"-- --tasks=4", "go before '--'"},
        {"a.ncptl b.ncptl", "unexpected argument 'b.ncptl'"},
        {"a.ncptl --program=", "not both"},
        {"--tasks", "needs a value"},
        {"--size --quiet", "needs a value"},
        {"--quiet=1", "takes no value"},
        {"--size=1.5", "--size: "},
        {"--threads=2", "--ncsim-threads"},
        {"--ncsim-threads=0", "from 1 to 256"},
        {"--tasks=0", "from 1 to 16,777,216"},
        {"--seed=2G", "to 2,147,483,647"},
        {"--repeat=0", "at least 1"},
        {"--kill-reps=yes", "0 or 1"},
        {"--comp-time=-1", "--comp-time: '-1' is not a time"},
        {"--event-time=0", "more than 0"},
        {"--backend=chrom", "did you mean 'chrome'"},
        {"--backend=", "there are paraver"},
        {"--network=ethernet", "loggops"},
        {"--network=torus,shape=3", "--network: "},
        {"--network=star --hierarchy=2", "only to the logical clock"},
        {"--network=star --mcastsync=1", "only to the logical clock"},
        {"--collectives=bcast=linear", "needs a physical model"},
        {"--noise=jitter=5% --comp-time=0", "--comp-time"},
        {"--output=", "empty"},
        {"-o - --backend=paraver,truth", "one back end"},
        {"-o - --backend=ranklog", "writes a directory"},
        {"--compress=xz", "neither gzip nor zstd"},
        {"--compress=zstd -o a.gz", "conflicts with"},
        {"--compress=gzip --backend=ranklog", "gzip"},
        {"--trace-size=1G --repeat=2", "not both"},
        {"--trace-size=0", "more than 0"},
        {"--trace-size=1G --backend=truth,paraver", "here truth"},
        {"--damage=fire", "there are missing-task"},
        {"--damage=skew:0", "from 1 to 1,000,000"},
        {"--damage=skew --backend=events", "paraver, ranklog, otf2, chrome, kineto, cms"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = parse_command_line(cases[i][0]);
        CHECK_CONTAINS(message, cases[i][1]);
    }
}

TEST(canonical_command_omits_options_that_do_not_affect_the_output)
{
    static const char *const cases[][2] = {
        {"-s 1K -O 5 some/where/p.ncptl -T8 --quiet -o x --ncsim-threads=3",
         "ncsim p.ncptl --tasks=8 --comp-time=5 --size=1024"},
        {"it's.ncptl -c 2 -s 8", "ncsim 'it'\\''s.ncptl' -- --threads=2"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *command = parse_command_line(cases[i][0]);
        CHECK_TEXT(command, cases[i][1]);
    }
}

TEST(parameter_without_short_name_is_listed_and_bound_by_its_long_name)
{
    g_autoptr(Source) source = source_new("p.ncptl", pattern, strlen(pattern), nullptr);
    g_autoptr(Program) program = program_parse(source, nullptr);
    g_array_index(program->parameters, Parameter, 0).short_name = 0;
    g_autofree char *help = format_help(program);
    CHECK_CONTAINS(help, "\n      --size=N ");

    g_autoptr(Arguments) by_long_name = arguments_split((const char *[]){"--size=3", nullptr});
    CU_ASSERT(arguments_bind(by_long_name, program, nullptr));
    CHECK_INT(by_long_name->parameter_values[0], 3);

    g_autoptr(Arguments) by_short_name = arguments_split((const char *[]){"-s3", nullptr});
    g_autoptr(GError) error = nullptr;
    CU_ASSERT(!arguments_bind(by_short_name, program, &error));
    CHECK_CONTAINS(error->message, "unknown option -s");
}
