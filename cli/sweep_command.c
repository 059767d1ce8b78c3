#include "cli/sweep_command.h"

#include "backends/io/escape.h"
#include "backends/sweep/tables.h"
#include "base/units.h"
#include "cli/memory_budget.h"
#include "cli/progress.h"
#include "cli/run_backends.h"
#include "cli/signals.h"
#include "cli/summary.h"
#include "cli/sweep/files.h"
#include "cli/sweep/shards.h"

#include <stdio.h>

/* Of the warnings, and of the points with each status other than "ok". */
static constexpr guint MAX_PRINTED_DIAGNOSTICS = 3;

static void print_warnings(const GPtrArray *warnings)
{
    for (guint i = 0; i < MIN(warnings->len, MAX_PRINTED_DIAGNOSTICS); i++)
        print_line(warnings->pdata[i]);
    if (warnings->len > MAX_PRINTED_DIAGNOSTICS)
        (void)fprintf(stderr, "ncsim: further warnings: %s\n",
                      units_format_count(warnings->len - MAX_PRINTED_DIAGNOSTICS).text);
}

/* Prints the messages of the first points with `status`. Returns whether there is such a point. */
static bool report_points(const Sweep *sweep, SweepStatus status)
{
    guint count = 0;
    for (guint index = 0; index < sweep->point_count; index++) {
        if (sweep->points[index].status != status || count++ >= MAX_PRINTED_DIAGNOSTICS)
            continue;
        g_autofree char *label = sweep_format_point_label(sweep, index);
        g_autofree char *escaped_label = escape_line(label);
        (void)fprintf(stderr, "ncsim: %s at point %u (%s):\n%s\n", sweep_status_get_name(status),
                      index, escaped_label, sweep->points[index].message);
    }
    if (count > MAX_PRINTED_DIAGNOSTICS)
        (void)fprintf(stderr, "ncsim: further points with the status %s: %s\n",
                      sweep_status_get_name(status),
                      units_format_count(count - MAX_PRINTED_DIAGNOSTICS).text);
    return count > 0;
}

/* Appends a line about the merged file to `summary`. */
static bool merge_shards(const SweepPlan *plan, Output *output, GString *summary, GError **error)
{
    guint finished_count = 0;
    if (!shards_merge(plan, output, report_commit_wait, &finished_count, error))
        return false;
    g_autofree char *stem = escape_line(plan->first_point.config->output_options.stem);
    g_string_append_printf(summary, "  merged: %u of %u shards in %s" SWEEP_CSV_EXTENSION "\n",
                           finished_count, plan->shard_count,
                           stem + (g_str_has_prefix(stem, "./") ? 2 : 0));
    return true;
}

static bool print_table(const Sweep *sweep, Output *output, GError **error)
{
    if (output_is_stream(output))
        return true;
    Sink *sink = output_open_terminal(output);
    sweep_write_table(sink, sweep);
    return sink_close(sink, error);
}

static ExitStatus simulate_and_write(const SweepPlan *plan, const JobPoolOptions *pool,
                                     Output *output, ProgressLine *progress)
{
    g_autoptr(GError) error = nullptr;
    StagingDirectory *staging = output_get_staging(output);
    if (!output_is_stream(output) && !staging_create(staging, &error))
        return report_error(error);
    g_autoptr(SweepRun) run = sweep_run_new(plan, pool, output);
    progress_erase(progress);
    print_warnings(run->warnings);
    bool ok = sweep_write_files(run, output, &error);
    progress_erase(progress);
    ok = ok && staging_commit(staging, report_commit_wait, &error);
    g_autofree char *summary_start = format_sweep_summary(&run->sweep, staging, run->notes);
    g_autoptr(GString) summary = g_string_new(summary_start);
    /* The table comes after the commit, so that a closed pipe does not discard the files. */
    ok = ok &&
         (!sweep_is_merged_from_shards(plan) || merge_shards(plan, output, summary, &error)) &&
         print_table(&run->sweep, output, &error);
    bool has_deadlock = report_points(&run->sweep, SWEEP_STATUS_DEADLOCK);
    bool has_error = report_points(&run->sweep, SWEEP_STATUS_ERROR);
    if (!ok)
        return report_error(error);
    if (!plan->arguments->values[OPTION_QUIET])
        (void)fputs(summary->str, stderr);
    if (has_error)
        return STATUS_ERROR;
    return has_deadlock ? STATUS_DEADLOCK : STATUS_SUCCESS;
}

ExitStatus run_sweep(const Arguments *arguments, const Program *program)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(SweepPlan) plan =
        sweep_plan_new(arguments, program, g_getenv("SOURCE_DATE_EPOCH"), &error);
    if (!plan)
        return report_error(error);
    const Config *config = plan->first_point.config;
    MemoryBudget budget = memory_budget_detect();
    JobPoolOptions pool = {memory_budget_limit_threads(&budget, config->thread_count),
                           .get_available_memory = memory_budget_get_available, .data = &budget};
    ProgressLine progress = {};
    if (shows_progress(arguments))
        pool.progress = progress_start(&progress);
    bool is_valid = sweep_plan_check(plan, &pool, &error);
    progress_erase(&progress);
    if (!is_valid)
        return report_error(error);
    print_lines(program->warnings);
    if (plan->is_seed_random)
        report_random_seed(config->settings.seed);

    g_autoptr(Output) output = create_output_with_inputs(config, plan->inputs);
    signals_set_cleanup_directory(output_get_staging(output));
    ExitStatus status = simulate_and_write(plan, &pool, output, &progress);
    staging_remove(output_get_staging(output));
    signals_set_cleanup_directory(nullptr);
    return status;
}
