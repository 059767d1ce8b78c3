/* The ids and the definitions of regions. */
#include "backends/traces/otf2/definitions.h"

#include "backends/io/escape.h"

/* In characters. A definition must fit in one chunk of OTF2_CHUNK_SIZE_MIN bytes. */
static constexpr int MAX_REGION_NAME_LENGTH = 16384;

/* Every archive defines these first. */
static void predefine_functions(RegionTable *regions)
{
    for (gsize i = 0; i < G_N_ELEMENTS(regions->by_function); i++)
        regions->by_function[i] = OTF2_UNDEFINED_REGION;
    for (MpiCall call = MPI_CALL_SEND; call <= MPI_CALL_ALLREDUCE; call++)
        region_table_get_function(regions, mpi_function_from_call(call, false));
    region_table_get_function(regions, mpi_function_from_call(MPI_CALL_BCAST, true));
    region_table_get_function(regions, MPI_FUNCTION_INIT);
    region_table_get_function(regions, MPI_FUNCTION_FINALIZE);
}

void region_table_init(RegionTable *regions, const InstrumentModel *model)
{
    const GPtrArray *sites = model->run->sites;
    *regions = (RegionTable){.by_site = g_new(OTF2_RegionRef, sites->len),
                             .parallel_by_site = g_new0(OTF2_RegionRef, sites->len)};
    predefine_functions(regions);
    regions->user_begin = regions->count;
    if (instrument_has(model, FEATURE_STARTUP))
        regions->main = regions->count++;
    for (guint id = 0; id < sites->len; id++) {
        const Site *site = sites->pdata[id];
        regions->by_site[id] =
            site->state == STATE_RUNNING ? regions->count++ : OTF2_UNDEFINED_REGION;
        if (site->kind == OP_COMPUTE && instrument_has(model, FEATURE_THREADS)) {
            regions->has_parallel_region = true;
            regions->parallel_by_site[id] = regions->count;
            regions->count += 2;
        }
    }
    regions->user_end = regions->count;
}

void region_table_clear(RegionTable *regions)
{
    g_free(regions->by_site);
    g_free(regions->parallel_by_site);
}

static OTF2_RegionRole get_call_role(MpiCall call)
{
    switch (call) {
    case MPI_CALL_BARRIER:
        return OTF2_REGION_ROLE_BARRIER;
    case MPI_CALL_BCAST:
    case MPI_CALL_SCATTER:
    case MPI_CALL_SCATTERV:
        return OTF2_REGION_ROLE_COLL_ONE2ALL;
    case MPI_CALL_REDUCE:
    case MPI_CALL_GATHER:
    case MPI_CALL_GATHERV:
        return OTF2_REGION_ROLE_COLL_ALL2ONE;
    default:
        return mpi_call_is_collective(call) ? OTF2_REGION_ROLE_COLL_ALL2ALL
                                            : OTF2_REGION_ROLE_POINT2POINT;
    }
}

static OTF2_RegionRole get_function_role(MpiFunction function)
{
    if (function >= MPI_FUNCTION_INIT)
        return OTF2_REGION_ROLE_FUNCTION;
    return function >= MPI_FUNCTION_SSEND ? OTF2_REGION_ROLE_POINT2POINT
                                          : get_call_role((MpiCall)(function % MPI_CALL_COUNT));
}

/* Defines the MPI functions whose region ids are in [`begin`, `end`), in ascending order of ids. */
static void define_functions(DefinitionWriter *definitions, OTF2_RegionRef begin,
                             OTF2_RegionRef end)
{
    for (OTF2_RegionRef region = begin; region < end; region++) {
        for (MpiFunction function = 0; function < MPI_FUNCTION_COUNT; function++) {
            if (definitions->archive->regions->by_function[function] != region)
                continue;
            OTF2_StringRef name = define_string(definitions, mpi_function_get_name(function));
            OTF2_GlobalDefWriter_WriteRegion(definitions->writer, region, name, name,
                                             definitions->empty, get_function_role(function),
                                             OTF2_PARADIGM_MPI, OTF2_REGION_FLAG_NONE,
                                             definitions->mpi, 0, 0);
        }
    }
}

static guint32 get_last_line(const Run *run, const Site *site)
{
    Span span = site->span;
    return source_get_line_number(run->program->source, MAX(span.begin + 1, span.end) - 1);
}

static OTF2_RegionRole get_site_role(const Site *site)
{
    if (site->is_region)
        return OTF2_REGION_ROLE_FUNCTION;
    return site->kind == OP_ENTER_LOOP ? OTF2_REGION_ROLE_LOOP : OTF2_REGION_ROLE_CODE;
}

static char *truncate_name(char *name)
{
    if (g_utf8_strlen(name, -1) > MAX_REGION_NAME_LENGTH)
        *g_utf8_offset_to_pointer(name, MAX_REGION_NAME_LENGTH) = '\0';
    return name;
}

static void define_site_region(DefinitionWriter *definitions, const Site *site,
                               OTF2_RegionRef region, const char *text, OTF2_RegionRole role,
                               OTF2_Paradigm paradigm)
{
    OTF2_StringRef name = define_string(definitions, text);
    OTF2_GlobalDefWriter_WriteRegion(definitions->writer, region, name, name, definitions->empty,
                                     role, paradigm, OTF2_REGION_FLAG_NONE, definitions->file,
                                     site->line, get_last_line(definitions->run, site));
}

static void define_site(DefinitionWriter *definitions, const Site *site, const char *file_name)
{
    const RegionTable *regions = definitions->archive->regions;
    if (regions->by_site[site->id] == OTF2_UNDEFINED_REGION)
        return;
    g_autofree char *name = escape_line(site->name);
    define_site_region(definitions, site, regions->by_site[site->id], truncate_name(name),
                       get_site_role(site), OTF2_PARADIGM_USER);
    OTF2_RegionRef parallel = regions->parallel_by_site[site->id];
    if (parallel == 0)
        return;
    g_autofree char *parallel_name =
        g_strdup_printf("!$omp parallel @%s:%u", file_name, site->line);
    g_autofree char *barrier_name = g_strdup_printf("!$omp implicit barrier @%s:%u", file_name,
                                                    get_last_line(definitions->run, site));
    define_site_region(definitions, site, parallel, parallel_name, OTF2_REGION_ROLE_PARALLEL,
                       OTF2_PARADIGM_OPENMP);
    define_site_region(definitions, site, parallel + 1, barrier_name,
                       OTF2_REGION_ROLE_IMPLICIT_BARRIER, OTF2_PARADIGM_OPENMP);
}

static void define_main(DefinitionWriter *definitions)
{
    const Source *source = definitions->run->program->source;
    OTF2_StringRef name = define_string(definitions, "main");
    OTF2_GlobalDefWriter_WriteRegion(
        definitions->writer, definitions->archive->regions->main, name, name, definitions->empty,
        OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER, OTF2_REGION_FLAG_NONE, definitions->file,
        1, source_get_line_number(source, (guint32)MAX(source->length, 1) - 1));
}

void define_regions(DefinitionWriter *definitions)
{
    const RegionTable *regions = definitions->archive->regions;
    const GPtrArray *sites = definitions->run->sites;
    define_functions(definitions, 0, regions->user_begin);
    g_autofree char *file_name = escape_line(definitions->archive->context->pattern_name);
    definitions->file = define_string(definitions, file_name);
    if (instrument_has(definitions->model, FEATURE_STARTUP))
        define_main(definitions);
    for (guint id = 0; id < sites->len; id++)
        define_site(definitions, sites->pdata[id], file_name);
    define_functions(definitions, regions->user_end, regions->count);
}
