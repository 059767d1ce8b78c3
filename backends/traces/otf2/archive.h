/* State shared by the files of the OTF2 writer. */
#pragma once

#include "backends/common/instrument/model.h"
#include "backends/common/instrument/mpi_functions.h"
#include "backends/common/writer.h"

#include <otf2/otf2.h>

/* The single buffer of the one writer that is open at a time. Failing its second allocation makes
 * libotf2 flush the first chunk instead of buffering up to 128 MiB. */
typedef struct {
    void *memory;
    bool is_allocated;
} Otf2Chunk;

/* Global ids are dense. Those of the MPI functions outside the predefined ones follow all others,
 * in order of first use. */
typedef struct {
    OTF2_RegionRef *by_site; /* by Site.id; undefined for sites that map to MPI calls */
    /* By Site.id, for a computation with FEATURE_THREADS; else 0. Its implicit barrier has the next
     * id. */
    OTF2_RegionRef *parallel_by_site;
    OTF2_RegionRef by_function[MPI_FUNCTION_COUNT];
    OTF2_RegionRef main;                 /* with FEATURE_STARTUP */
    OTF2_RegionRef user_begin, user_end; /* the range of the ids that are not in `by_function` */
    OTF2_RegionRef count;
    bool has_parallel_region;
} RegionTable;

/* The local ids that the current location has used, of one kind of definition. */
typedef struct {
    guint32 *local_ids; /* by global id; 0 if it is unused. Null without FEATURE_LOCAL_IDS */
    GArray *used;       /* IdPair */
} LocalIdTable;

typedef enum {
    LOCAL_STRINGS,
    LOCAL_REGIONS,
    LOCAL_COMMUNICATORS,
    LOCAL_SOURCE_LOCATIONS,
    LOCAL_KIND_COUNT,
} LocalIdKind;

typedef struct {
    const WriterContext *context;
    const InstrumentModel *model;
    const char *directory;
    Otf2Chunk chunk;
    guint64 local_chunk_size; /* holds all local definitions of a location */
    RegionTable *regions;
    LocalIdTable *local_ids; /* by LocalIdKind */
    guint64 *event_counts;   /* by task, then by thread */
    /* The library reports every failure to a callback, even those that no function returns.
     * This is the first one. */
    GError *error;
} ArchiveWriter;

/* Global ids that events use and the definitions must match. A source code location has the id of
 * its site, and an MPI communicator its number in Communicators. */
enum : guint32 {
    COMM_WORLD = 0,
    STRING_PROGRAM_NAME = 2,
    METRIC_COUNTERS = 0,
    ATTRIBUTE_SOURCE_LOCATION = 0,
    ATTRIBUTE_PROCESS_ID = 2,
    ATTRIBUTE_THREAD_ID = 3,
};

static inline OTF2_CommRef get_thread_team(const InstrumentModel *model, guint32 task)
{
    return model->communicators->count + task;
}

/* Score-P has the thread in the high half, and the task in the low half. Pipit takes the thread
 * from the difference of the low halves, so it is added to them too. */
static inline OTF2_LocationRef get_location_id(guint32 task, guint32 thread)
{
    return (guint64)thread << 32 | (task + thread);
}

static inline guint64 *archive_get_event_count(const ArchiveWriter *archive, guint32 task,
                                               guint32 thread)
{
    return &archive->event_counts[(gsize)task * archive->model->thread_count + thread];
}

void archive_write_events(const ArchiveWriter *archive, guint32 task, OTF2_EvtWriter *writer);
void archive_write_instrumented_events(const ArchiveWriter *archive, guint32 task, guint32 thread,
                                       OTF2_EvtWriter *writer);
void archive_write_definitions(const ArchiveWriter *archive, OTF2_GlobalDefWriter *writer);
/* Rewrites the global definitions, and each event file that has an event. */
bool archive_filter_files(const ArchiveWriter *archive, GError **error);

/* regions.c */

void region_table_init(RegionTable *regions, const InstrumentModel *model);
void region_table_clear(RegionTable *regions);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RegionTable, region_table_clear)

/* Assigns the id on first use. */
static inline OTF2_RegionRef region_table_get_function(RegionTable *regions, MpiFunction function)
{
    OTF2_RegionRef *region = &regions->by_function[function];
    if (G_UNLIKELY(*region == OTF2_UNDEFINED_REGION))
        *region = regions->count++;
    return *region;
}

/* local_definitions.c */

/* Returns the greatest number of ids that a location can map. */
guint64 archive_init_local_ids(const ArchiveWriter *archive);
void archive_clear_local_ids(const ArchiveWriter *archive);
guint32 archive_add_local_id(const ArchiveWriter *archive, LocalIdKind kind, guint32 task,
                             guint32 global_id);
/* Writes the clock offsets and the mapping tables, and resets the local ids. */
void archive_write_local_definitions(const ArchiveWriter *archive, guint32 task,
                                     OTF2_DefWriter *writer);

/* The id by which the events of `task` refer to a definition. */
static inline guint32 archive_get_local_id(const ArchiveWriter *archive, LocalIdKind kind,
                                           guint32 task, guint32 global_id)
{
    const guint32 *local_ids = archive->local_ids[kind].local_ids;
    if (!local_ids)
        return global_id;
    return local_ids[global_id] > 0 ? local_ids[global_id]
                                    : archive_add_local_id(archive, kind, task, global_id);
}
