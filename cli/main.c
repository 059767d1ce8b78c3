#include "backends/io/escape.h"
#include "base/units.h"
#include "base/usage_error.h"
#include "cli/calibrate.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/progress.h"
#include "cli/run_backends.h"
#include "cli/signals.h"
#include "cli/summary.h"
#include "cli/sweep/tolerance.h"
#include "cli/sweep_command.h"
#include "sim/simulate.h"

#include <stdio.h>
#include <string.h>

/* The state of one invocation. */
typedef struct {
    Config *config;
    Output *output;
    ProgressLine progress;
    const Tolerance *tolerance; /* or null */
    Time end;                   /* of the finished run */
} Invocation;

static Run *simulate_program(Invocation *invocation, GError **error)
{
    Config *config = invocation->config;
    const GPtrArray *backends = config->output_options.backends;
    /* Report an unwritable output directory before a long simulation, not after it. */
    if (backends->len > 0 && ((const Backend *)backends->pdata[0])->extension &&
        !config->output_options.stream_path &&
        !staging_create(output_get_staging(invocation->output), error))
        return nullptr;
    if (!resolve_trace_size(config, invocation->output, error))
        return nullptr;
    return run_simulate(config->program, &config->settings, error);
}

/* Prints NAME=VALUE on standard output. */
static ExitStatus search_tolerance(Invocation *invocation)
{
    const Tolerance *tolerance = invocation->tolerance;
    ToleranceResult result;
    g_autoptr(GError) error = nullptr;
    bool ok = tolerance_search(tolerance, invocation->config, invocation->end, &result, &error);
    progress_erase(&invocation->progress);
    if (!ok)
        return report_error(error);
    g_autofree char *value = result.value.text;
    g_autofree char *name = escape_line(tolerance->variable.name);
    if (!invocation->config->arguments->values[OPTION_QUIET])
        (void)fprintf(stderr, "  result: %g%% longer at %s=%s, ending at %s\n", tolerance->percent,
                      name, value, units_format_time(result.end).text);
    g_autofree char *line = g_strdup_printf("%s=%s\n", name, value);
    return print_to_stdout(line);
}

static ExitStatus simulate_and_write(Invocation *invocation)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(Run) run = simulate_program(invocation, &error);
    progress_erase(&invocation->progress);
    if (!run)
        return report_error(error);
    print_lines(run->warnings);
    invocation->end = run->end;

    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    WriterContext context = create_terminal_context();
    context.run = run;
    context.output = invocation->output;
    context.notes = notes;
    bool ok = run_backends(invocation->config, context, &error);
    progress_erase(&invocation->progress);
    ok = ok && staging_commit(output_get_staging(context.output), report_commit_wait, &error);
    if (run->deadlock_report)
        print_line(run->deadlock_report);
    if (!ok)
        return report_error(error);
    if (!invocation->config->arguments->values[OPTION_QUIET]) {
        g_autofree char *summary = format_summary(invocation->config, &context);
        (void)fputs(summary, stderr);
    }
    return run->deadlock_report ? STATUS_DEADLOCK : STATUS_SUCCESS;
}

static Tolerance *parse_tolerance(const Config *config, GError **error)
{
    const char *text = config->arguments->values[OPTION_TOLERANCE];
    g_autoptr(Tolerance) tolerance = text ? tolerance_parse(text, config->program, error) : nullptr;
    if (!tolerance || !tolerance_check(tolerance, config, error))
        return nullptr;
    if (g_strcmp0(config->output_options.stream_path, "-") != 0 ||
        config->output_options.backends->len == 0)
        return g_steal_pointer(&tolerance);
    set_usage_error(error,
                    "--tolerance prints its result on standard output; choose another --output");
    return nullptr;
}

static ExitStatus run_program(const Arguments *arguments, const Program *program)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(Config) config =
        config_new(arguments, program, g_getenv("SOURCE_DATE_EPOCH"), &error);
    g_autoptr(Tolerance) tolerance = config ? parse_tolerance(config, &error) : nullptr;
    if (!config || error)
        return report_error(error);
    print_lines(program->warnings);
    if (config->warning)
        print_line(config->warning);
    if (config->is_seed_random)
        report_random_seed(config->settings.seed);

    Invocation invocation = {.config = config, .tolerance = tolerance};
    if (shows_progress(arguments))
        config->settings.progress = progress_start(&invocation.progress);
    g_autoptr(Output) output = create_output(config);
    invocation.output = output;
    signals_set_cleanup_directory(output_get_staging(output));
    ExitStatus status = simulate_and_write(&invocation);
    staging_remove(output_get_staging(output));
    signals_set_cleanup_directory(nullptr);
    return tolerance && status == STATUS_SUCCESS ? search_tolerance(&invocation) : status;
}

/* Returns null without an error if the command line names no pattern. */
static Source *load_source(const Arguments *arguments, GError **error)
{
    const char *text = arguments->values[OPTION_PROGRAM];
    if (text)
        return source_new("<program>", text, strlen(text), error);
    const char *path = arguments_get_pattern(arguments);
    return path ? source_load(path, error) : nullptr;
}

int main(int argc, char **argv)
{
    signals_install_handlers();
    g_autoptr(Arguments) arguments = arguments_split((const char *const *)argv + MIN(argc, 1));
    g_autoptr(GError) error = nullptr;
    g_autoptr(Source) source = load_source(arguments, &error);
    g_autoptr(Program) program = source ? program_parse(source, &error) : nullptr;
    /* In "--calibrate a.txt b.txt", the cause is not the syntax of b.txt. */
    if (arguments->values[OPTION_CALIBRATE] && source && !g_str_has_suffix(source->name, ".ncptl"))
        g_clear_error(&error);
    if (error || !arguments_bind(arguments, program, &error))
        return (int)report_error(error);
    if (arguments->values[OPTION_VERSION])
        return (int)print_to_stdout("ncsim " NCSIM_VERSION "\n");
    if (arguments->values[OPTION_HELP]) {
        g_autofree char *help = format_help(program);
        return (int)print_to_stdout(help);
    }
    if (arguments->values[OPTION_CALIBRATE])
        return (int)run_calibration(arguments);
    g_assert(program); /* otherwise arguments_bind() has failed */
    return (int)(arguments->values[OPTION_SWEEP] ? run_sweep : run_program)(arguments, program);
}
