#include "cli/run_backends.h"

#include "cli/input_files.h"
#include "cli/trace_size_search.h"
#include "sim/simulate.h"

/* Below this, one thread writes uncompressed output faster than several. */
static constexpr int MIN_THREADED_OPERATION_COUNT = 20000;

Output *create_output_with_inputs(const Config *config, const GPtrArray *inputs)
{
    return output_new(&(OutputDestination){.stem = config->output_options.stem,
                                           .stream_path = config->output_options.stream_path,
                                           .inputs = inputs,
                                           .progress = config->settings.progress});
}

Output *create_output(const Config *config)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    list_pattern_files(config->arguments, config->program, inputs);
    list_option_files(config->arguments, inputs);
    return create_output_with_inputs(config, inputs);
}

/* The command names only `backend`, so that its output does not depend on the other back ends. */
static char *format_backend_command(const Config *config, const Backend *backend,
                                    const Settings *settings)
{
    g_autofree char *seed = g_strdup_printf("%d", settings->seed);
    g_autofree char *repeat = g_strdup_printf("%" G_GINT64_FORMAT, settings->repeat);
    const char *resolved_values[OPTION_COUNT] = {
        [OPTION_BACKEND] = backend->name,
        [OPTION_SEED] = settings->seed != 1 ? seed : nullptr,
        [OPTION_REPEAT] = settings->repeat != 1 ? repeat : nullptr,
    };
    return arguments_format_command(config->arguments, config->program, resolved_values);
}

static guint select_thread_count(const Config *config, const Run *run,
                                 const Compression *compression)
{
    bool is_explicit = config->arguments->values[OPTION_THREADS] != nullptr;
    return is_explicit || compression || run->operation_count >= MIN_THREADED_OPERATION_COUNT
               ? config->thread_count
               : 1;
}

WriterContext create_writer_context(const Config *config, const Backend *backend,
                                    WriterContext context)
{
    context.pattern_name = g_path_get_basename(config->program->source->name);
    context.command = format_backend_command(
        config, backend, context.run ? &context.run->settings : &config->settings);
    context.date = config->date;
    context.options = backend_select_options(backend, &config->backend_options);
    context.instrumentation = backend_select_instrumentation(backend, &config->backend_options);
    context.thread_count = 1;
    return context;
}

void writer_context_clear(WriterContext *context)
{
    g_free((gpointer)context->pattern_name);
    g_free((gpointer)context->command);
}

static bool run_backend(const Config *config, const Backend *backend, WriterContext base_context,
                        bool apply_filters, GError **error)
{
    g_auto(WriterContext) context = create_writer_context(config, backend, base_context);
    const Compression *compression =
        output_options_get_compression(&config->output_options, backend);
    context.thread_count = select_thread_count(config, context.run, compression);
    output_set_thread_count(context.output, context.thread_count);
    output_set_backend_name(context.output, backend->name);
    if (apply_filters) {
        OutputFilter filter = {};
        if (config->damage && backend->damage_format &&
            !damage_prepare(config->damage, backend_get_damage_target(backend), &context, &filter,
                            error))
            return false;
        output_set_filters(context.output, compression, filter);
    }
    return backend->write(&context, error);
}

/* Runs the selected back ends whose BACKEND_RUNS_LAST flag equals `runs_last`. */
static bool run_backend_group(const Config *config, WriterContext context, bool runs_last,
                              GError **error)
{
    const GPtrArray *backends = config->output_options.backends;
    for (guint i = 0; i < backends->len; i++) {
        const Backend *backend = backends->pdata[i];
        if ((bool)(backend->flags & BACKEND_RUNS_LAST) == runs_last &&
            !run_backend(config, backend, context, true, error))
            return false;
    }
    return true;
}

bool run_backends(const Config *config, WriterContext context, GError **error)
{
    context.injected_faults = config->damage ? damage_get_injected_faults(config->damage) : nullptr;
    return run_backend_group(config, context, false, error) &&
           run_backend_group(config, context, true, error);
}

typedef struct {
    const Config *config;
    Output *output;
} SizeMeasurement;

/* The MeasureSizeFunc of the first back end. */
static gint64 measure_output_size(gpointer data, gint64 repeat, bool *deadlocked, GError **error)
{
    const Config *config = ((const SizeMeasurement *)data)->config;
    Output *output = ((const SizeMeasurement *)data)->output;
    const Backend *backend = config->output_options.backends->pdata[0];
    Settings settings = config->settings;
    settings.repeat = repeat;
    settings.record_flags = backend_get_record_flags(backend, &settings, &config->backend_options);
    g_autoptr(Run) run = run_simulate(config->program, &settings, error);
    if (!run)
        return -1;
    *deadlocked = run->blocked_tasks && run->blocked_tasks->len > 0;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    output_begin_dry_run(output);
    bool ok =
        run_backend(config, backend, (WriterContext){.run = run, .output = output, .notes = notes},
                    false, error);
    gint64 size = output_end_dry_run(output);
    return ok ? size : -1;
}

bool resolve_trace_size(Config *config, Output *output, GError **error)
{
    if (config->trace_size > 0)
        config->settings.repeat = trace_size_find_repeat_count(
            config->trace_size, measure_output_size, &(SizeMeasurement){config, output}, error);
    return config->settings.repeat > 0;
}
