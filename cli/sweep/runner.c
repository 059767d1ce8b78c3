#include "cli/sweep/runner.h"

#include "backends/sweep/log_sample.h"
#include "cli/run_backends.h"
#include "sim/models/network.h"
#include "sim/simulate.h"

/* An estimate of the memory that a run allocates between two reports of its progress. */
static constexpr gint64 RESERVED_BYTES_PER_RUN = 16 << 20;
static constexpr gint64 RESERVED_BYTES_PER_TASK = 2048;
/* The rows that all points together keep of a LOGS column, unless each has only the minimum. */
static constexpr guint LOG_ROW_BUDGET = 500'000;
static constexpr guint MIN_LOG_ROW_COUNT = 16;

/* The results of a point that are merged in the order of the points. */
typedef struct {
    Output *output; /* null if the point has no files */
    GPtrArray *warnings, *notes;
} PointOutput;

typedef struct {
    SweepRun *run;
    Output *output;
    guint job_count;
    PointOutput *point_outputs; /* by job */
} SweepRunner;

Run *simulate_point(Config *config, Job *job, GError **error)
{
    job_reserve_memory(job, RESERVED_BYTES_PER_RUN +
                                RESERVED_BYTES_PER_TASK * config->settings.task_count);
    config->settings.progress = job_get_progress(job);
    return run_simulate(config->program, &config->settings, error);
}

static char *format_point_command(const SweepPlan *plan, const Config *config)
{
    g_autoptr(GString) names = g_string_new(nullptr);
    for (guint i = 0; i < plan->point_backends->len; i++)
        g_string_append_printf(names, ",%s",
                               ((const Backend *)plan->point_backends->pdata[i])->name);
    const char *const *values = config->arguments->values;
    const Compression *compression = config->output_options.compression;
    const char *resolved_values[OPTION_COUNT] = {
        [OPTION_BACKEND] = names->len > 0 ? names->str + 1 : nullptr,
        [OPTION_COMPRESS] = names->len > 0 && compression ? compression->name : nullptr,
        [OPTION_SEED] = values[OPTION_SEED],
        [OPTION_REPEAT] = values[OPTION_REPEAT],
        [OPTION_TRACE_SIZE] = values[OPTION_TRACE_SIZE],
        [OPTION_DAMAGE] = values[OPTION_DAMAGE],
    };
    return arguments_format_command(config->arguments, config->program, resolved_values);
}

/* Makes `config` that of a single run with only the back ends that write files for each point. */
static void configure_point(const SweepRunner *runner, Config *config)
{
    const SweepPlan *plan = runner->run->plan;
    g_ptr_array_set_size(config->output_options.backends, 0);
    g_ptr_array_extend(config->output_options.backends, plan->point_backends, nullptr, nullptr);
    config->thread_count = MAX(config->thread_count / runner->job_count, 1);
    config->settings.record_flags = config_get_record_flags(config) | RECORD_ANALYSIS;
    if (plan->chart_backends->len > 0 && config->program->has_logs)
        config->settings.record_flags |= RECORD_COUNTERS;
}

static void copy_totals(SweepPoint *point, const Run *run)
{
    point->status = run->deadlock_report ? SWEEP_STATUS_DEADLOCK : SWEEP_STATUS_OK;
    point->message = g_strdup(run->deadlock_report);
    point->task_count = run->task_count;
    point->end = run->end;
    point->operation_count = run->operation_count;
    point->message_count = run->message_count;
    point->total_bytes = run->total_bytes;
    point->collective_count = run->collective_count;
    point->collective_message_count = run->collective_message_count;
    point->collective_bytes = run->collective_bytes;
    for (guint32 task = 0; task < run->task_count; task++)
        point->computing += run->task_breakdowns[task].computing;
    point->breakdown = run->analysis->total;
}

static bool copy_chart_data(const SweepPlan *plan, SweepPoint *point, const Config *config,
                            const Run *run, GError **error)
{
    g_auto(WriterContext) context =
        create_writer_context(config, plan->chart_backends->pdata[0], (WriterContext){.run = run});
    point->log_tables = log_sample_new(&context,
                                       CLAMP(LOG_ROW_BUDGET / plan->sweep.point_count,
                                             MIN_LOG_ROW_COUNT, LOG_SAMPLE_MAX_ROW_COUNT),
                                       error);
    if (!point->log_tables)
        return false;
    point->network = network_describe(run->settings.network);
    point->lines = line_totals_new(run);
    return true;
}

static void find_tolerance(const SweepPlan *plan, SweepPoint *point, const Config *config,
                           GPtrArray *notes)
{
    ToleranceResult result;
    g_autoptr(GError) error = nullptr;
    if (tolerance_search(plan->tolerance, config, point->end, &result, &error))
        point->tolerance = result.value;
    else
        g_ptr_array_add(notes, g_strndup(error->message, strcspn(error->message, "\n")));
}

static bool run_point(const SweepRunner *runner, Job *job, guint index, PointOutput *point_output,
                      GError **error)
{
    const SweepPlan *plan = runner->run->plan;
    SweepPoint *point = &runner->run->sweep.points[index];
    g_auto(PointOptions) options = {};
    if (!point_options_init(&options, plan, index, error))
        return false;
    Config *config = options.config;
    point->command = format_point_command(plan, config);
    if (config->warning)
        g_ptr_array_add(point_output->warnings, g_strdup(config->warning));
    configure_point(runner, config);
    config->settings.progress = job_get_progress(job);
    if (!resolve_trace_size(config, point_output->output, error))
        return false;
    runner->run->repeat_counts[index] = config->settings.repeat;
    g_autoptr(Run) run = simulate_point(config, job, error);
    if (!run)
        return false;
    for (guint i = 0; i < run->warnings->len; i++)
        g_ptr_array_add(point_output->warnings, g_strdup(run->warnings->pdata[i]));
    if (run->has_unfilled_timed_loop)
        g_ptr_array_add(point_output->notes, g_strdup(UNFILLED_TIMED_LOOP_NOTE));
    WriterContext context = {.run = run,
                             .output = point_output->output,
                             .notes = point_output->notes,
                             .column_count = DEFAULT_COLUMN_COUNT};
    if (!run_backends(config, context, error) ||
        (plan->chart_backends->len > 0 && !copy_chart_data(plan, point, config, run, error)))
        return false;
    copy_totals(point, run);
    g_clear_pointer(&run, run_free);
    if (plan->tolerance && point->status == SWEEP_STATUS_OK)
        find_tolerance(plan, point, config, point_output->notes);
    return true;
}

static void run_point_job(Job *job, guint job_index, gpointer data)
{
    const SweepRunner *runner = data;
    const SweepPlan *plan = runner->run->plan;
    guint index = plan->shard_index + job_index * plan->shard_count;
    SweepPoint *point = &runner->run->sweep.points[index];
    PointOutput *point_output = &runner->point_outputs[job_index];
    *point_output = (PointOutput){.warnings = g_ptr_array_new_with_free_func(g_free),
                                  .notes = g_ptr_array_new_with_free_func(g_free)};
    if (plan->sweep.has_point_files) {
        g_autofree char *suffix = g_strdup_printf("-%u", index);
        point_output->output = output_new_child(runner->output, suffix);
    }
    g_autoptr(GError) error = nullptr;
    if (!run_point(runner, job, index, point_output, &error)) {
        point->status = SWEEP_STATUS_ERROR;
        point->message = g_strdup(error->message);
        g_clear_pointer(&point_output->output, output_free);
    } else if (point_output->output) {
        point->stem = g_strdup(output_get_base_name(point_output->output));
    }
}

/* Moves the strings that are not in `seen` from `source`, which it frees, to `target`. */
static void merge_distinct(GPtrArray *target, GPtrArray *source, GHashTable *seen)
{
    for (guint i = 0; i < source->len; i++) {
        if (g_hash_table_contains(seen, source->pdata[i]))
            continue;
        g_hash_table_add(seen, source->pdata[i]);
        g_ptr_array_add(target, g_steal_pointer(&source->pdata[i]));
    }
    g_ptr_array_unref(source);
}

SweepRun *sweep_run_new(const SweepPlan *plan, const JobPoolOptions *pool, Output *output)
{
    guint point_count = plan->sweep.point_count;
    SweepRun *run = g_new(SweepRun, 1);
    *run = (SweepRun){plan,
                      pool,
                      plan->sweep,
                      g_new0(gint64, point_count),
                      g_ptr_array_new_with_free_func(g_free),
                      g_ptr_array_new_with_free_func(g_free)};
    run->sweep.points = g_new0(SweepPoint, point_count);
    guint job_count = sweep_plan_count_shard_points(plan, plan->shard_index);
    g_autofree PointOutput *point_outputs = g_new(PointOutput, job_count);
    SweepRunner runner = {run, output, job_count, point_outputs};
    job_pool_run(pool, PROGRESS_PHASE_SWEEPING, job_count, run_point_job, &runner);

    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < job_count; i++) {
        merge_distinct(run->warnings, point_outputs[i].warnings, seen);
        merge_distinct(run->notes, point_outputs[i].notes, seen);
        if (point_outputs[i].output)
            output_merge_child(output, point_outputs[i].output);
    }
    return run;
}

void sweep_run_free(SweepRun *run)
{
    for (guint i = 0; i < run->sweep.point_count; i++) {
        SweepPoint *point = &run->sweep.points[i];
        g_free(point->command);
        g_free(point->message);
        g_free(point->stem);
        g_free(point->tolerance.text);
        g_free(point->network);
        g_clear_pointer(&point->lines, g_array_unref);
        g_clear_pointer(&point->log_tables, g_array_unref);
    }
    g_free(run->sweep.points);
    g_free(run->repeat_counts);
    g_ptr_array_unref(run->warnings);
    g_ptr_array_unref(run->notes);
    g_free(run);
}
