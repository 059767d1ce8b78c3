/* STEM.prv, with its companions .pcf and .row. */
#include "backends/traces/paraver/paraver.h"

#include "backends/traces/paraver/extrae_records.h"
#include "backends/traces/paraver/records.h"
#include "sim/models/network.h"

static constexpr int PARAVER_MAX_TASKS = 65534;

static void add_limit_notes(const ParaverLayout *layout, gint64 max_collective_bytes)
{
    const WriterContext *context = layout->context;
    const Run *run = context->run;
    if (run->task_count > PARAVER_MAX_TASKS)
        g_ptr_array_add(context->notes,
                        g_strdup("Paraver's default build opens at most 65,534 tasks"));
    else if (layout->first_cpus[layout->node_count] - 1 > PARAVER_MAX_TASKS)
        g_ptr_array_add(context->notes,
                        g_strdup("Paraver's default build opens at most 65,534 CPUs"));
    const ParaverOptions *options = context->options;
    gint64 max_bytes = MAX(run->max_message_bytes, max_collective_bytes);
    if (options->dimemas_events && MAX(max_bytes, run->max_tag) > G_MAXINT32)
        g_ptr_array_add(context->notes, g_strdup("prv2dim cuts sizes and tags to 32 bits, and this "
                                                 "run has one above 2,147,483,647"));
}

static bool write_plain_trace(const WriterContext *context, Sink *sink, GError **error)
{
    g_autoptr(ParaverLayout) layout = paraver_layout_new(context, 1);
    RecordSummary summary = paraver_write_prv(layout, sink);
    add_limit_notes(layout, summary.max_collective_bytes);
    return sink_close(sink, error) && paraver_write_pcf(context, &summary, error) &&
           paraver_write_row(layout, error);
}

static bool write_instrumented_trace(const WriterContext *context, Sink *sink, GError **error)
{
    g_autoptr(InstrumentModel) model =
        instrument_model_new(context->run, &context->instrumentation);
    g_autoptr(ParaverLayout) layout = paraver_layout_new(context, model->thread_count);
    g_autoptr(SymbolTable) symbols = symbol_table_new(model, context->pattern_name);
    ExtraeSummary summary = extrae_write_prv(layout, model, symbols, sink);
    add_limit_notes(layout, 0);
    return sink_close(sink, error) && extrae_write_pcf(context, symbols, &summary, error) &&
           paraver_write_row(layout, error);
}

bool paraver_write(const WriterContext *context, GError **error)
{
    Sink *sink = output_open_file(context->output, ".prv", FILE_MAIN, error);
    if (sink == nullptr)
        return false;
    return context->instrumentation.features ? write_instrumented_trace(context, sink, error)
                                             : write_plain_trace(context, sink, error);
}

guint paraver_get_extra_record_flags(const Settings *settings, gconstpointer options)
{
    bool dimemas_events = ((const ParaverOptions *)options)->dimemas_events;
    return network_is_physical(settings->network) || dimemas_events ? RECORD_TRANSFER_TIMES : 0;
}
