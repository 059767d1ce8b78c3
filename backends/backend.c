#include "backends/backend.h"

#include "backends/common/instrument/model.h"
#include "backends/exports/exports.h"
#include "backends/reports/reports.h"
#include "backends/traces/traces.h"
#include "backends/visualization/visualization.h"
#include "base/usage_error.h"

#ifdef HAVE_OTF2
#define OTF2_WRITE otf2_backend_write
#else
#define OTF2_WRITE nullptr
#endif

static gconstpointer select_paraver_options(const BackendOptions *options)
{
    return &options->paraver;
}

static gconstpointer select_view_window(const BackendOptions *options)
{
    return &options->view;
}

static const Backend backends[] = {
    {"paraver", ".prv", "a trace for BSC's Paraver, and for Dimemas with --dimemas-events=1",
     RECORD_TIMELINE, BACKEND_SINGLE_FILE | BACKEND_SIZED, .write = paraver_write,
     select_paraver_options, paraver_get_extra_record_flags,
     .damage_format = &paraver_damage_format, .features = FEATURES_ALL},
    {"interpret", nullptr, "OUTPUTS on standard output, and LOGS in coNCePTuaL's log files",
     RECORD_COUNTERS, BACKEND_SHOWS_OUTPUTS | BACKEND_SHOWS_LOGS, .write = interpret_write},
    {"ranklog", ".ranklog", "a log of MPI calls for each task", RECORD_TIMELINE, BACKEND_SIZED,
     .write = ranklog_write, .damage_format = &ranklog_damage_format,
     .features = FEATURE_CALLERS | FEATURE_STARTUP | FEATURE_LOCAL_IDS | FEATURE_CALL_VARIANTS},
    {"otf2", ".otf2", "an OTF2 archive, for Vampir, Scalasca and Pipit", RECORD_TIMELINE,
     BACKEND_SIZED, .write = OTF2_WRITE, .damage_format = &otf2_damage_format,
     .features = FEATURES_ALL},
    {"chrome", ".json", "Chrome trace events, for Perfetto and Chrome DevTools",
     RECORD_TIMELINE | RECORD_TRANSFER_TIMES | RECORD_PORT_STATS,
     BACKEND_SINGLE_FILE | BACKEND_SIZED, .write = chrome_write,
     .damage_format = &chrome_damage_format, .features = FEATURES_ALL},
    {"kineto", ".kineto", "PyTorch profiler traces, for HolisticTraceAnalysis and Perfetto",
     RECORD_TIMELINE | RECORD_TRANSFER_TIMES, BACKEND_SIZED | BACKEND_COMPRESSED_FILES,
     .write = kineto_write, .damage_format = &kineto_damage_format,
     .features = FEATURES_ALL & ~FEATURE_CALL_VARIANTS},
    {"cms", ".cmslog", "compact tracer log of the CMS experiment's framework", RECORD_TIMELINE,
     BACKEND_SINGLE_FILE | BACKEND_SIZED, .write = cms_write, .damage_format = &cms_damage_format,
     .features = FEATURES_ALL & ~(FEATURE_COUNTERS | FEATURE_CALL_VARIANTS)},
    {"xray", ".xray", "XRay report: each task's call tree", RECORD_TIMELINE,
     BACKEND_SINGLE_FILE | BACKEND_SIZED, .write = xray_write,
     .features = FEATURES_ALL & ~FEATURE_COUNTERS},
    {"callgrind", ".callgrind", "Callgrind profile: time, waiting and traffic per line",
     RECORD_BREAKDOWN, BACKEND_SINGLE_FILE, .write = callgrind_write,
     .features = FEATURES_ALL & ~FEATURE_CLOCK},
    {"events", ".csv", "one row per operation, as CSV", RECORD_TIMELINE,
     BACKEND_SINGLE_FILE | BACKEND_SIZED, .write = events_write},
    {"messages", ".messages.csv", "one row per message, those inside collectives too, as CSV",
     RECORD_TIMELINE | RECORD_TRANSFER_TIMES | RECORD_COLLECTIVE_MESSAGES,
     BACKEND_SINGLE_FILE | BACKEND_SIZED, .write = messages_write},
    {"truth", ".truth.json", "the totals that a correct reader must find, as JSON", RECORD_TOTALS,
     BACKEND_SINGLE_FILE | BACKEND_RUNS_LAST | BACKEND_SIDECAR, .write = truth_write,
     .features = FEATURES_ALL},
    {"analysis", ".analysis.json", "critical path, waits, totals by line and the matrix, as JSON",
     RECORD_TIMELINE | RECORD_ANALYSIS, BACKEND_SINGLE_FILE, .write = analysis_write},
    {"stats", nullptr, "totals, the critical path and causes of waiting, on standard output",
     RECORD_ANALYSIS, 0, .write = stats_write},
    {"goal", ".goal", "a GOAL schedule, for LogGOPSim", RECORD_TIMELINE, BACKEND_SINGLE_FILE,
     .write = goal_write},
    {"simgrid", ".simgrid", "a platform and traces, for SimGrid's replay", RECORD_TIMELINE, 0,
     .write = simgrid_write},
    {"text", nullptr, "a timeline in the terminal", RECORD_TIMELINE, 0, .write = terminal_write,
     select_view_window},
    {"svg", ".svg", "a space-time diagram for a slide", RECORD_TIMELINE | RECORD_TRANSFER_TIMES,
     BACKEND_SINGLE_FILE, .write = svg_write, select_view_window, .write_sweep = svg_write_sweep},
    {"network", ".network.svg", "the topology with the load of its links, for a slide",
     RECORD_LINK_LOAD, BACKEND_SINGLE_FILE | BACKEND_NEEDS_LINKS, .write = network_view_write,
     select_view_window},
    {"html", ".html", "a page that shows the run and why it took that long",
     RECORD_TIMELINE | RECORD_TRANSFER_TIMES | RECORD_ANALYSIS | RECORD_LINK_LOAD |
         RECORD_COUNTERS | RECORD_COLLECTIVE_MESSAGES,
     BACKEND_SINGLE_FILE | BACKEND_SHOWS_OUTPUTS | BACKEND_SHOWS_LOGS, .write = html_write,
     select_view_window, .write_sweep = html_write_sweep},
};

const Backend *backend_get(guint index)
{
    return index < G_N_ELEMENTS(backends) ? &backends[index] : nullptr;
}

gconstpointer backend_select_options(const Backend *backend, const BackendOptions *options)
{
    return backend->select_options ? backend->select_options(options) : nullptr;
}

guint backend_get_record_flags(const Backend *backend, const Settings *settings,
                               const BackendOptions *options)
{
    guint flags =
        backend->record_flags |
        instrument_get_record_flags(backend_select_instrumentation(backend, options).features);
    if (backend->get_extra_record_flags)
        flags |=
            backend->get_extra_record_flags(settings, backend_select_options(backend, options));
    return flags;
}

DamageTarget backend_get_damage_target(const Backend *backend)
{
    return (DamageTarget){backend->name, backend->damage_format, backend->write};
}

Instrumentation backend_select_instrumentation(const Backend *backend,
                                               const BackendOptions *options)
{
    Instrumentation instrumentation = options->instrumentation;
    instrumentation.features &= backend->features;
    return instrumentation;
}

static bool report_unsupported_feature(const char *name, guint features, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < G_N_ELEMENTS(backends); i++)
        if ((backends[i].features & features) && !(backends[i].flags & BACKEND_SIDECAR))
            g_ptr_array_add(names, (gpointer)backends[i].name);
    g_autofree char *list = usage_format_list(names);
    return set_usage_error(error, "no selected trace format can express %s; these can: %s", name,
                           list);
}

bool backends_check_instrumentation(const GPtrArray *selected,
                                    const Instrumentation *instrumentation, GError **error)
{
    guint supported = 0;
    for (guint i = 0; i < selected->len; i++) {
        const Backend *backend = selected->pdata[i];
        if (selected->len == 1 || !(backend->flags & BACKEND_SIDECAR))
            supported |= backend->features;
    }
    guint missing = instrumentation->named_features & ~supported;
    if (missing) {
        guint index = (guint)g_bit_nth_lsf(missing, -1);
        return report_unsupported_feature(feature_get_name(index), 1U << index, error);
    }
    return supported != 0 || report_unsupported_feature("any feature", FEATURES_ALL, error);
}
