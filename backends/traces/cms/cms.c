/* The compact log of CMSSW's Tracer service: see docs/formats/cms.md. A task is a stream, its
 * execution of a top-level statement is an event, and each loop, region and operation is a module.
 */
#include "backends/traces/cms/writer.h"
#include "backends/traces/function_names.h"
#include "backends/traces/traces.h"

/* Prefetch (P) is waiting for other tasks, acquire (A) is work offloaded to the network or a timer,
 * a read from source (R) is a receive, a delayed get (D) is an await, and the action (M) is
 * computing. */
static CmsModule get_module_steps(const Site *site)
{
    if (site->kind == OP_SLEEP || site->state == STATE_ASYNC_SEND ||
        site->state == STATE_ASYNC_RECEIVE)
        return (CmsModule){.steps = {"PpAa", "Mm"}};
    if (op_kind_is_collective(site->kind))
        return (CmsModule){.steps = {"P", site->is_async ? "pAaMm" : "pMm"}};
    switch (site->kind) {
    case OP_SEND:
        return (CmsModule){.steps = {"PpA", "aMm"}};
    case OP_RECEIVE:
        return (CmsModule){.steps = {"PR", "rpMm"}};
    case OP_WAIT_ALL:
        return (CmsModule){.steps = {"PpMD", "dm"}};
    case OP_NEWSTMT:
    case OP_ENTER_LOOP:
        return (CmsModule){.steps = {"P", "pMm"}};
    default:
        return (CmsModule){.steps = {"PpM", "m"}};
    }
}

static guint32 count_workers(const CmsWriter *writer, const Site *site)
{
    return cms_has_feature(writer, FEATURE_THREADS) && site->kind == OP_COMPUTE
               ? writer->model->thread_count
               : 0;
}

/* Sets the id of `module`, and starts the line of its name. `index` counts the declared modules. */
static void declare_module(CmsWriter *writer, CmsModule *module, guint32 index, guint32 requester)
{
    module->id = (guint32)cms_get_id(writer, CMS_SCOPE_MODULES, index);
    module->fields = cms_format_fields((gint64[]){module->id, requester}, 2);
    sink_printf(writer->sink, "#M %u ", module->id);
}

/* A statement is a module only with FEATURE_CALLERS. */
static void declare_modules(CmsWriter *writer, const GPtrArray *sites, GStrv names)
{
    guint32 count = 0, next_worker = sites->len;
    for (guint id = 0; id < sites->len; id++) {
        const Site *site = sites->pdata[id];
        if (!site->parent && !cms_has_feature(writer, FEATURE_CALLERS))
            continue;
        CmsModule *module = &writer->modules[id];
        *module = get_module_steps(site);
        declare_module(writer, module, count++,
                       site->parent ? writer->modules[site->parent->id].id : 0);
        sink_printf(writer->sink, "%s\n", names[id]);
        module->first_worker = next_worker;
        for (guint32 thread = 0; thread < count_workers(writer, site); thread++) {
            declare_module(writer, &writer->modules[next_worker++], count++, module->id);
            sink_printf(writer->sink, "%s_thread%u\n", names[id], thread);
        }
    }
}

/* "reduce-scatter" becomes "ReduceScatter". `index` is as in CmsWriter.setup_module_ids. */
static void declare_setup_module(CmsWriter *writer, guint index, guint32 id)
{
    writer->setup_module_ids[index] = id;
    sink_printf(writer->sink, "#N %u ", id);
    g_auto(GStrv) words = g_strsplit(collective_types[index % COLLECTIVE_KIND_COUNT].name, "-", -1);
    for (char **word = words; *word; word++)
        sink_printf(writer->sink, "%c%s", g_ascii_toupper(**word), *word + 1);
    sink_puts(writer->sink, index < COLLECTIVE_KIND_COUNT ? "\n" : "v\n");
}

/* A v form is declared only if the pattern uses it. */
static void declare_setup_modules(CmsWriter *writer, const GPtrArray *sites)
{
    bool has_v_form[COLLECTIVE_KIND_COUNT] = {};
    for (guint id = 0; id < sites->len; id++) {
        const Site *site = sites->pdata[id];
        if (op_kind_is_collective(site->kind) && site->has_unequal_blocks)
            has_v_form[collective_get_kind(site->kind)] = true;
    }
    guint32 count = 0;
    for (guint index = 0; index < SETUP_MODULE_COUNT; index++)
        if (index < COLLECTIVE_KIND_COUNT || has_v_form[index - COLLECTIVE_KIND_COUNT])
            declare_setup_module(writer, index,
                                 (guint32)cms_get_id(writer, CMS_SCOPE_SETUP_MODULES, count++));
}

/* The viewer splits a declaration at any Unicode whitespace. */
static bool is_name_character(gunichar character)
{
    return !g_unichar_isspace(character);
}

/* The viewer stops parsing declarations after the first steps, so all declarations come first. */
static void write_declarations(CmsWriter *writer, const WriterContext *context)
{
    const Run *run = context->run;
    for (guint group = 0; group < run->groups->len; group++)
        sink_printf(writer->sink, "#R %u Group%uRcd\n",
                    (guint32)cms_get_id(writer, CMS_SCOPE_RECORDS, group), group);
    g_auto(GStrv) names = format_site_names(context, is_name_character);
    declare_modules(writer, run->sites, names);
    declare_setup_modules(writer, run->sites);
}

bool cms_write(const WriterContext *context, GError **error)
{
    const Run *run = context->run;
    Sink *sink = output_open_file(context->output, ".cmslog", FILE_MAIN, error);
    if (!sink)
        return false;

    g_autoptr(InstrumentModel) model = context->instrumentation.features
                                           ? instrument_model_new(run, &context->instrumentation)
                                           : nullptr;
    g_autofree guint64 *current_event_ids = g_new(guint64, run->task_count);
    CmsWriter writer = {.sink = sink,
                        .model = model,
                        .stream_count = run->task_count,
                        .module_count = run->sites->len,
                        .current_event_ids = current_event_ids};
    for (guint id = 0; id < run->sites->len; id++)
        writer.module_count += count_workers(&writer, run->sites->pdata[id]);
    g_autofree CmsModule *modules = g_new0(CmsModule, writer.module_count);
    writer.modules = modules;
    write_declarations(&writer, context);
    cms_write_job_start(&writer);
    cms_write_events(&writer, run);
    cms_write_job_end(&writer);
    return sink_close(sink, error);
}
