/* The definitions of one location: its mapping tables and clock offsets. */
#include "backends/traces/otf2/archive.h"

typedef struct {
    guint32 local_id, global_id;
} IdPair;

guint64 archive_init_local_ids(const ArchiveWriter *archive)
{
    const InstrumentModel *model = archive->model;
    if (!instrument_has(model, FEATURE_LOCAL_IDS))
        return 0;
    const guint32 counts[LOCAL_KIND_COUNT] = {
        [LOCAL_STRINGS] = STRING_PROGRAM_NAME + 1,
        [LOCAL_REGIONS] = archive->regions->count + MPI_FUNCTION_COUNT,
        [LOCAL_COMMUNICATORS] = get_thread_team(model, model->run->task_count),
        [LOCAL_SOURCE_LOCATIONS] = model->run->sites->len,
    };
    guint64 total = 0;
    for (LocalIdKind kind = 0; kind < LOCAL_KIND_COUNT; kind++) {
        archive->local_ids[kind] = (LocalIdTable){g_new0(guint32, counts[kind]),
                                                  g_array_new(false, false, sizeof(IdPair))};
        total += counts[kind];
    }
    return total - (model->run->task_count - 1); /* a location is in one thread team */
}

void archive_clear_local_ids(const ArchiveWriter *archive)
{
    for (LocalIdKind kind = 0; kind < LOCAL_KIND_COUNT; kind++) {
        g_free(archive->local_ids[kind].local_ids);
        g_clear_pointer(&archive->local_ids[kind].used, g_array_unref);
    }
}

guint32 archive_add_local_id(const ArchiveWriter *archive, LocalIdKind kind, guint32 task,
                             guint32 global_id)
{
    LocalIdTable *table = &archive->local_ids[kind];
    IdPair pair = {(guint32)instrument_get_local_id(archive->model, task, global_id), global_id};
    g_array_append_val(table->used, pair);
    return table->local_ids[global_id] = pair.local_id;
}

static gint compare_by_local_id(gconstpointer left, gconstpointer right)
{
    guint32 a = ((const IdPair *)left)->local_id, b = ((const IdPair *)right)->local_id;
    return (a > b) - (a < b);
}

static void write_mapping_table(OTF2_DefWriter *writer, OTF2_MappingType type, LocalIdTable *table)
{
    if (!table->used || table->used->len == 0)
        return;
    g_array_sort(table->used, compare_by_local_id);
    OTF2_IdMap *map = OTF2_IdMap_Create(OTF2_ID_MAP_SPARSE, table->used->len);
    for (guint i = 0; i < table->used->len; i++) {
        IdPair pair = g_array_index(table->used, IdPair, i);
        OTF2_IdMap_AddIdPair(map, pair.local_id, pair.global_id);
        table->local_ids[pair.global_id] = 0;
    }
    OTF2_DefWriter_WriteMappingTable(writer, type, map);
    OTF2_IdMap_Free(map);
    g_array_set_size(table->used, 0);
}

/* Readers interpolate between the two records, so their times must differ. */
static void write_clock_offsets(OTF2_DefWriter *writer, const InstrumentModel *model, guint32 task)
{
    gint64 offset = instrument_get_node_offset_ticks(model, instrument_get_node(model, task));
    const guint64 times[] = {0, time_to_ns(model->run->end) + 1};
    for (gsize i = 0; i < G_N_ELEMENTS(times); i++)
        OTF2_DefWriter_WriteClockOffset(
            writer, trace_clock_get_ticks(&model->clock, times[i]) + (guint64)offset, -offset, 0);
}

void archive_write_local_definitions(const ArchiveWriter *archive, guint32 task,
                                     OTF2_DefWriter *writer)
{
    static const OTF2_MappingType types[LOCAL_KIND_COUNT] = {
        [LOCAL_STRINGS] = OTF2_MAPPING_STRING,
        [LOCAL_REGIONS] = OTF2_MAPPING_REGION,
        [LOCAL_COMMUNICATORS] = OTF2_MAPPING_COMM,
        [LOCAL_SOURCE_LOCATIONS] = OTF2_MAPPING_SOURCE_CODE_LOCATION,
    };
    for (LocalIdKind kind = 0; kind < LOCAL_KIND_COUNT; kind++)
        write_mapping_table(writer, types[kind], &archive->local_ids[kind]);
    if (instrument_has(archive->model, FEATURE_CLOCK))
        write_clock_offsets(writer, archive->model, task);
}
