#include "backends/traces/otf2/definitions.h"

#include "backends/io/escape.h"

OTF2_StringRef define_string(DefinitionWriter *definitions, const char *text)
{
    OTF2_GlobalDefWriter_WriteString(definitions->writer, definitions->string_count, text);
    return definitions->string_count++;
}

OTF2_StringRef define_numbered_string(DefinitionWriter *definitions, const char *prefix,
                                      guint32 number)
{
    g_autofree char *text = g_strdup_printf("%s%u", prefix, number);
    return define_string(definitions, text);
}

static void define_name_template(DefinitionWriter *definitions, OTF2_Paradigm paradigm,
                                 OTF2_ParadigmProperty property, const char *text)
{
    OTF2_GlobalDefWriter_WriteParadigmProperty(
        definitions->writer, paradigm, property, OTF2_TYPE_STRING,
        (OTF2_AttributeValue){.stringRef = define_string(definitions, text)});
}

/* What Score-P defines in every archive, whether or not an event refers to it. */
static void define_measurement_system(DefinitionWriter *definitions)
{
    static const struct {
        const char *name, *description;
        OTF2_Type type;
    } attributes[] = {
        [ATTRIBUTE_SOURCE_LOCATION] = {"SOURCE_CODE_LOCATION", "Source code location",
                                       OTF2_TYPE_SOURCE_CODE_LOCATION},
        {"Offset", "Absolute read/write offset within a file.", OTF2_TYPE_UINT64},
        [ATTRIBUTE_PROCESS_ID] = {"ProcessId", "Process identifier", OTF2_TYPE_UINT64},
        [ATTRIBUTE_THREAD_ID] = {"ThreadId", "Thread identifier", OTF2_TYPE_UINT64},
    };
    g_autofree char *program_name = escape_line(definitions->archive->context->pattern_name);
    g_assert(definitions->string_count == STRING_PROGRAM_NAME);
    define_string(definitions, program_name);
    define_name_template(definitions, OTF2_PARADIGM_MPI, OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE,
                         "Comm ${id}");
    define_name_template(definitions, OTF2_PARADIGM_MPI,
                         OTF2_PARADIGM_PROPERTY_RMA_WIN_NAME_TEMPLATE, "Win ${id}");
    OTF2_StringRef name = define_string(definitions, "MPI-IO");
    OTF2_GlobalDefWriter_WriteIoParadigm(definitions->writer, 0, name, name,
                                         OTF2_IO_PARADIGM_CLASS_PARALLEL,
                                         OTF2_IO_PARADIGM_FLAG_NONE, 0, nullptr, nullptr, nullptr);
    for (OTF2_AttributeRef id = 0; id < G_N_ELEMENTS(attributes); id++) {
        name = define_string(definitions, attributes[id].name);
        OTF2_GlobalDefWriter_WriteAttribute(definitions->writer, id, name,
                                            define_string(definitions, attributes[id].description),
                                            attributes[id].type);
    }
}

static void define_openmp(DefinitionWriter *definitions)
{
    OTF2_GlobalDefWriter_WriteParadigm(definitions->writer, OTF2_PARADIGM_OPENMP,
                                       define_string(definitions, "OpenMP"),
                                       OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN);
    define_name_template(definitions, OTF2_PARADIGM_OPENMP,
                         OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE, "Thread team ${id}");
}

static void define_counters(DefinitionWriter *definitions)
{
    OTF2_StringRef unit = define_string(definitions, "#");
    OTF2_MetricMemberRef members[HARDWARE_COUNTER_COUNT];
    for (HardwareCounter counter = 0; counter < HARDWARE_COUNTER_COUNT; counter++) {
        members[counter] = counter;
        OTF2_StringRef name = define_string(definitions, hardware_counter_get_name(counter));
        OTF2_GlobalDefWriter_WriteMetricMember(
            definitions->writer, counter, name,
            define_string(definitions, hardware_counter_get_description(counter)),
            OTF2_METRIC_TYPE_PAPI, OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64,
            OTF2_BASE_DECIMAL, 0, unit);
    }
    OTF2_GlobalDefWriter_WriteMetricClass(definitions->writer, METRIC_COUNTERS,
                                          HARDWARE_COUNTER_COUNT, members,
                                          OTF2_METRIC_SYNCHRONOUS_STRICT, OTF2_RECORDER_KIND_CPU);
}

static void define_source_locations(const DefinitionWriter *definitions)
{
    const GPtrArray *sites = definitions->run->sites;
    for (guint id = 0; id < sites->len; id++)
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(definitions->writer, id, definitions->file,
                                                     site_get_caller(sites->pdata[id]).line);
}

void archive_write_definitions(const ArchiveWriter *archive, OTF2_GlobalDefWriter *writer)
{
    const InstrumentModel *model = archive->model;
    const TraceClock *clock = &model->clock;
    DefinitionWriter definitions = {
        .archive = archive, .model = model, .run = model->run, .writer = writer};
    OTF2_GlobalDefWriter_WriteClockProperties(
        writer, clock->ticks_per_second, clock->origin_ticks,
        trace_clock_get_ticks(clock, time_to_ns(model->run->end)) - clock->origin_ticks,
        OTF2_UNDEFINED_TIMESTAMP);
    definitions.empty = define_string(&definitions, "");
    definitions.mpi = define_string(&definitions, "MPI");
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_MPI, definitions.mpi,
                                       OTF2_PARADIGM_CLASS_PROCESS);
    if (model->features)
        define_measurement_system(&definitions);
    if (instrument_has(model, FEATURE_THREADS))
        define_openmp(&definitions);
    define_locations(&definitions);
    define_regions(&definitions);
    if (instrument_has(model, FEATURE_CALLERS))
        define_source_locations(&definitions);
    if (instrument_has(model, FEATURE_COUNTERS))
        define_counters(&definitions);
    define_communicators(&definitions);
}
