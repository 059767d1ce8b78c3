#include "cli/sweep/files.h"

#include "backends/sweep/tables.h"
#include "cli/run_backends.h"
#include "cli/sweep/shards.h"
#include "sim/simulate.h"

typedef struct {
    const SweepRun *run;
    const Backend *backend;
} ChartWriter;

typedef struct {
    const ChartWriter *writer;
    const PointReportRequest *request;
    GPtrArray *reports; /* GBytes, by job */
    GError **errors;    /* by job */
} ReportBatch;

static GBytes *create_report(const ReportBatch *batch, Job *job, guint point_index, GError **error)
{
    const ChartWriter *writer = batch->writer;
    g_auto(PointOptions) options = {};
    if (!point_options_init(&options, writer->run->plan, point_index, error))
        return nullptr;
    Config *config = options.config;
    config->thread_count = 1;
    config->settings.repeat = writer->run->repeat_counts[point_index];
    config->settings.record_flags =
        backend_get_record_flags(writer->backend, &config->settings, &config->backend_options);
    g_autoptr(Run) run = simulate_point(config, job, error);
    if (!run)
        return nullptr;
    g_autoptr(GPtrArray) discarded_notes = g_ptr_array_new_with_free_func(g_free);
    g_auto(WriterContext) context = create_writer_context(
        config, writer->backend, (WriterContext){.run = run, .notes = discarded_notes});
    g_autoptr(GString) text = g_string_new(nullptr);
    Sink *sink = sink_new(memory_stream_new(text), false, nullptr);
    bool ok = batch->request->write_report(sink, &context, batch->request->data, error);
    sink_close(sink, nullptr);
    return ok ? g_bytes_new(text->str, text->len) : nullptr;
}

static void run_report_job(Job *job, guint index, gpointer data)
{
    const ReportBatch *batch = data;
    batch->reports->pdata[index] =
        create_report(batch, job, batch->request->point_indices[index], &batch->errors[index]);
}

static GPtrArray *create_reports(const SweepWriterContext *context,
                                 const PointReportRequest *request, GError **error)
{
    g_autoptr(GPtrArray) reports = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_set_size(reports, (gint)request->point_count);
    g_autofree GError **errors = g_new0(GError *, request->point_count);
    ReportBatch batch = {context->data, request, reports, errors};
    job_pool_run(batch.writer->run->pool, "drawing", request->point_count, run_report_job, &batch);
    bool ok = true;
    for (guint i = 0; i < request->point_count; i++) {
        if (errors[i])
            g_propagate_error(ok ? error : nullptr, errors[i]);
        ok = ok && !errors[i];
    }
    return ok ? g_steal_pointer(&reports) : nullptr;
}

static bool write_chart(const SweepRun *run, const Backend *backend, Output *output, GError **error)
{
    const Config *config = run->plan->first_point.config;
    g_auto(WriterContext) common = create_writer_context(
        config, backend, (WriterContext){.output = output, .notes = run->notes});
    g_autofree char *command = sweep_plan_format_command(run->plan, backend->name);
    SweepWriterContext context = {&run->sweep, common, create_reports,
                                  &(ChartWriter){run, backend}};
    context.common.command = command;
    output_set_filters(output, output_options_get_compression(&config->output_options, backend),
                       (OutputFilter){});
    return backend->write_sweep(&context, error);
}

static bool write_csv(const Sweep *sweep, Output *output, const char *suffix, FileRole role,
                      void (*write_table)(Sink *, const Sweep *), GError **error)
{
    Sink *sink = output_open_file(output, suffix, role, error);
    if (sink)
        write_table(sink, sweep);
    return sink && sink_close(sink, error);
}

bool sweep_write_files(const SweepRun *run, Output *output, GError **error)
{
    const SweepPlan *plan = run->plan;
    const Sweep *sweep = &run->sweep;
    if (sweep_is_merged_from_shards(plan))
        return shard_write_rows(run, output, error);
    /* The CSV file is the main file only if there is no other. */
    FileRole role = plan->chart_backends->len > 0 ? FILE_COMPANION : FILE_MAIN;
    if (!write_csv(sweep, output, SWEEP_CSV_EXTENSION, role, sweep_write_csv, error) ||
        (sweep_has_seed_statistics(sweep) &&
         !write_csv(sweep, output, ".seeds.csv", FILE_COMPANION, sweep_write_seed_csv, error)))
        return false;
    for (guint i = 0; i < plan->chart_backends->len; i++)
        if (!write_chart(run, plan->chart_backends->pdata[i], output, error))
            return false;
    return true;
}
