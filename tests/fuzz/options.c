/* Any command line yields a usage error, or settings under which a small pattern satisfies the
 * run invariants.
 *
 * The input has one argument per line. One that could name an input file is skipped. */
#include "cli/sweep/plan.h"
#include "sim/models/network.h"
#include "tests/fuzz/targets.h"

static constexpr guint MAX_CHECKED_POINTS = 64;
static constexpr int MAX_SIMULATED_TASKS = 64;
static constexpr int MAX_SIMULATED_LINKS = 4096;

static const char pattern[] =
    "size is \"Bytes\" and comes from \"--size\" or \"-s\" with default 100K.\n"
    "salt is \"A name that ncsim has too\" and comes from \"--seed\" or \"-o\" with default 1.\n"
    "all tasks t compute for t + salt microseconds then\n"
    "all tasks t asynchronously send a size byte message to task (t + 1) mod num_tasks then\n"
    "task 0 multicasts a 2K byte message to all other tasks then\n"
    "region \"blocks\" { all tasks s gather a 8 * s byte message to task 0 then\n"
    "  task 0 scatters a 1K byte message to all tasks then\n"
    "  all tasks asynchronously allgather a 100 byte message then\n"
    "  all tasks s alltoall a s + d byte message to all tasks d then\n"
    "  all tasks reduce-scatter 100 halfwords } then\n"
    "all tasks reduce 100 doublewords then all tasks await completion then all tasks synchronize";

static bool is_small(const Settings *settings)
{
    const Machine *machine = network_get_machine(settings->network);
    return settings->task_count <= MAX_SIMULATED_TASKS &&
           (!machine || machine->link_count <= MAX_SIMULATED_LINKS);
}

static bool may_name_file(const char *text)
{
    return g_regex_match_simple("(?i)file|placement(?!=(block|cyclic|random)(\\n|$))", text,
                                G_REGEX_RAW, 0);
}

static void check_sweep(const Arguments *arguments, const Program *program)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(SweepPlan) plan = sweep_plan_new(arguments, program, nullptr, &error);
    if (plan && plan->sweep.point_count <= MAX_CHECKED_POINTS)
        sweep_plan_check(plan, &(JobPoolOptions){.thread_count = 1}, &error);
    g_assert_true(error ? error->code == NCSIM_ERROR_USAGE : plan != nullptr);
    if (plan)
        g_free(sweep_plan_format_command(plan, nullptr));
}

void fuzz_options(const guint8 *data, gsize size)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(Source) source = source_new("fuzz.ncptl", pattern, sizeof pattern - 1, &error);
    g_autoptr(Program) program = program_parse(source, &error);
    g_assert_no_error(error);

    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    if (may_name_file(text))
        return;
    g_autofree char *line = g_strconcat("fuzz.ncptl\n", g_strchomp(text), nullptr);
    g_auto(GStrv) argv = g_strsplit(line, "\n", 0);
    g_autoptr(Arguments) arguments = arguments_split((const char *const *)argv);
    bool is_bound = arguments_bind(arguments, program, &error);
    if (is_bound && arguments->values[OPTION_SWEEP])
        check_sweep(arguments, program);
    g_autoptr(Config) config = is_bound ? config_new(arguments, program, nullptr, &error) : nullptr;
    g_assert_true((config == nullptr) == (error != nullptr));
    if (!config) {
        g_assert_cmpint(error->code, ==, NCSIM_ERROR_USAGE);
        return;
    }
    g_free(arguments_format_command(arguments, program, (const char *[OPTION_COUNT]){}));
    if (is_small(&config->settings)) {
        [[maybe_unused]] g_autoptr(Run) run = fuzz_checked_run(program, config->settings);
    }
}
