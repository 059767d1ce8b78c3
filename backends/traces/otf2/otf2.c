/* Opens and closes an OTF2 archive, and handles its files, buffers and errors. */
#include "backends/traces/traces.h"

#include "backends/traces/otf2/archive.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <pthread.h>

/* The definition chunk size that libotf2 requires for each member of a group or mapping table. */
static constexpr int DEFINITION_BYTES_PER_MEMBER = 10;
/* An upper bound on the rest of a location's definitions, in such members. */
static constexpr int LOCAL_DEFINITION_OVERHEAD = 64;
/* libotf2 scans all locations of an archive for each new one, which takes quadratic time. So they
 * are written in batches of this size, one archive per batch. */
static constexpr int MAX_LOCATIONS_PER_ARCHIVE = 4096;
/* otf2-print opens a file for each location, and RLIMIT_NOFILE is usually 1,024. */
static constexpr int OTF2_PRINT_MAX_LOCATIONS = 1016;
static constexpr int OTF2_PRINT_EXTRA_DESCRIPTORS = 64;

/* libotf2's error callback is global, so one archive is written at a time. */
static pthread_mutex_t library_mutex = PTHREAD_MUTEX_INITIALIZER;

static void *allocate_chunk(void *data, OTF2_FileType, OTF2_LocationRef, void **, uint64_t)
{
    Otf2Chunk *chunk = data;
    if (chunk->is_allocated)
        return nullptr;
    chunk->is_allocated = true;
    return chunk->memory;
}

static void free_chunk(void *data, OTF2_FileType, OTF2_LocationRef, void **, bool)
{
    ((Otf2Chunk *)data)->is_allocated = false;
}

static OTF2_FlushType flush_unless_failed(void *data, OTF2_FileType, OTF2_LocationRef, void *, bool)
{
    return ((const ArchiveWriter *)data)->error ? OTF2_NO_FLUSH : OTF2_FLUSH;
}

static void set_first_error(ArchiveWriter *archive, const char *cause)
{
    if (!archive->error)
        archive->error = g_error_new(NCSIM_ERROR, NCSIM_ERROR_RUN, "cannot write %s.otf2: %s",
                                     output_get_base_name(archive->context->output), cause);
}

static OTF2_ErrorCode record_library_error(void *data, const char *, uint64_t, const char *,
                                           OTF2_ErrorCode code, const char *, va_list)
{
    if (code > OTF2_SUCCESS)
        set_first_error(data, OTF2_Error_GetDescription(code));
    return code;
}

static OTF2_Archive *open_handle(ArchiveWriter *archive, const char *name,
                                 guint64 definition_chunk_size)
{
    static const OTF2_FlushCallbacks flush_callbacks = {flush_unless_failed, nullptr};
    static const OTF2_MemoryCallbacks memory_callbacks = {allocate_chunk, free_chunk};
    /* Readers hold an event chunk for each task, so the smallest is best. */
    OTF2_Archive *handle =
        OTF2_Archive_Open(archive->directory, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          definition_chunk_size, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(handle, &flush_callbacks, archive);
    OTF2_Archive_SetMemoryCallbacks(handle, &memory_callbacks, &archive->chunk);
    OTF2_Archive_SetSerialCollectiveCallbacks(handle);
    OTF2_Archive_SetCreator(handle, "ncsim " NCSIM_VERSION);
    return handle;
}

/* After a failed write, libotf2 3.0.2 crashes if the file is written to again or closed. So a
 * failed archive is left open and leaked. */
static void close_handle(const ArchiveWriter *archive, OTF2_Archive *handle)
{
    if (!archive->error)
        OTF2_Archive_Close(handle);
}

static void write_location(ArchiveWriter *archive, OTF2_Archive *handle, guint32 task,
                           guint32 thread)
{
    OTF2_LocationRef location = get_location_id(task, thread);
    OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(handle, location);
    if (archive->model->features)
        archive_write_instrumented_events(archive, task, thread, writer);
    else
        archive_write_events(archive, task, writer);
    if (archive->error)
        return;
    OTF2_EvtWriter_GetNumberOfEvents(writer, archive_get_event_count(archive, task, thread));
    OTF2_Archive_CloseEvtWriter(handle, writer);
    if (archive->error)
        return;
    /* Readers require a local definitions file, even an empty one. */
    OTF2_DefWriter *definitions = OTF2_Archive_GetDefWriter(handle, location);
    archive_write_local_definitions(archive, task, definitions);
    OTF2_Archive_CloseDefWriter(handle, definitions);
}

static guint32 get_batch_end(const ArchiveWriter *archive, guint32 first)
{
    return MIN(first + MAX_LOCATIONS_PER_ARCHIVE / archive->model->thread_count,
               archive->context->run->task_count);
}

static void write_batch(ArchiveWriter *archive, OTF2_Archive *handle, guint32 first)
{
    OTF2_Archive_OpenEvtFiles(handle);
    OTF2_Archive_OpenDefFiles(handle);
    for (guint32 task = first; task < get_batch_end(archive, first); task++)
        for (guint32 thread = 0; thread < archive->model->thread_count && !archive->error; thread++)
            write_location(archive, handle, task, thread);
    OTF2_Archive_CloseDefFiles(handle);
    OTF2_Archive_CloseEvtFiles(handle);
}

static void move_location_file(ArchiveWriter *archive, OTF2_LocationRef location,
                               const char *extension)
{
    g_autofree char *name = g_strdup_printf("%" G_GUINT64_FORMAT ".%s", location, extension);
    g_autofree char *from = g_build_filename(archive->directory, "batch", name, nullptr);
    g_autofree char *to = g_build_filename(archive->directory, "traces", name, nullptr);
    if (g_rename(from, to) != 0)
        set_first_error(archive, g_strerror(errno));
}

static void remove_file(ArchiveWriter *archive, const char *name)
{
    g_autofree char *path = g_build_filename(archive->directory, name, nullptr);
    if (g_remove(path) != 0)
        set_first_error(archive, g_strerror(errno));
}

/* Writes a batch into a temporary archive, and moves its files into the main one. */
static void write_batch_via_temporary_archive(ArchiveWriter *archive, guint32 first)
{
    OTF2_Archive *handle = open_handle(archive, "batch", archive->local_chunk_size);
    write_batch(archive, handle, first);
    close_handle(archive, handle);
    for (guint32 task = first; task < get_batch_end(archive, first) && !archive->error; task++) {
        for (guint32 thread = 0; thread < archive->model->thread_count; thread++) {
            move_location_file(archive, get_location_id(task, thread), "evt");
            move_location_file(archive, get_location_id(task, thread), "def");
        }
    }
    remove_file(archive, "batch");
    remove_file(archive, "batch.otf2");
}

/* Score-P's statements that the archive has all records of a kind. */
static void set_properties(const ArchiveWriter *archive, OTF2_Archive *handle)
{
    const struct {
        const char *name;
        bool value;
    } properties[] = {
        {"OTF2::MPI_COMMUNICATION_COMPLETE", archive->context->run->deadlock_report == nullptr},
        {"OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE", true},
        {"OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE", true},
        {"OTF2::THREAD_LOCK_EVENT_COMPLETE", true},
        {"OTF2::PTHREAD_LOCATION_REUSED", false},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(properties); i++)
        OTF2_Archive_SetBoolProperty(handle, properties[i].name, properties[i].value, false);
}

static void write_archive(ArchiveWriter *archive, guint64 definition_chunk_size)
{
    OTF2_Archive *handle = open_handle(archive, "traces", definition_chunk_size);
    if (archive->model->features)
        set_properties(archive, handle);
    write_batch(archive, handle, 0);
    for (guint32 first = get_batch_end(archive, 0);
         first < archive->context->run->task_count && !archive->error;
         first = get_batch_end(archive, first))
        write_batch_via_temporary_archive(archive, first);
    if (archive->error)
        return;
    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(handle);
    archive_write_definitions(archive, writer);
    if (!archive->error)
        OTF2_Archive_CloseGlobalDefWriter(handle, writer);
    close_handle(archive, handle);
}

/* A digest of the pattern and its results, so that different runs have different ids. */
static guint64 compute_trace_id(const InstrumentModel *model)
{
    const Run *run = model->run;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    const Source *source = run->program->source;
    g_checksum_update(checksum, (const guchar *)source->text, (gssize)source->length);
    g_checksum_update(checksum, (const guchar *)run->task_totals,
                      (gssize)(run->task_count * sizeof *run->task_totals));
    const guint32 options[] = {model->features, model->thread_count, (guint32)run->settings.seed};
    if (model->features)
        g_checksum_update(checksum, (const guchar *)options, sizeof options);
    guint64 digest[4];
    g_checksum_get_digest(checksum, (guint8 *)digest, &(gsize){sizeof digest});
    return digest[0];
}

/* libotf2 derives the trace id from the process id and the wall clock, and its API cannot set one.
 * The anchor file holds it as 8 bytes in the writer's byte order. */
static void replace_trace_id(ArchiveWriter *archive)
{
    g_autofree char *path = g_build_filename(archive->directory, "traces.otf2", nullptr);
    guint64 old_id = 0, new_id = compute_trace_id(archive->model);
    OTF2_Reader *reader = OTF2_Reader_Open(path);
    OTF2_Reader_GetTraceId(reader, &old_id);
    OTF2_Reader_Close(reader);

    g_autofree char *anchor = nullptr;
    gsize length = 0;
    g_autoptr(GError) error = nullptr;
    if (g_file_get_contents(path, &anchor, &length, &error)) {
        char *field = memmem(anchor, length, &old_id, sizeof old_id);
        if (field)
            memcpy(field, &new_id, sizeof new_id);
        g_file_set_contents_full(path, anchor, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0666,
                                 &error);
    }
    if (error)
        set_first_error(archive, error->message);
}

static void add_limit_notes(const WriterContext *context, guint64 location_count)
{
    if (context->run->max_tag > G_MAXUINT32)
        g_ptr_array_add(context->notes, g_strdup("OTF2 keeps only the low 32 bits of a tag"));
    if (location_count > OTF2_PRINT_MAX_LOCATIONS)
        g_ptr_array_add(
            context->notes,
            g_strdup_printf("otf2-print opens a file for each %s: run it under "
                            "ulimit -n %" G_GUINT64_FORMAT,
                            location_count > context->run->task_count ? "thread" : "task",
                            location_count + OTF2_PRINT_EXTRA_DESCRIPTORS));
}

/* Returns the size of a definition chunk that holds `member_count` members, or 0. */
static guint64 select_chunk_size(guint64 member_count, const char *noun, GError **error)
{
    guint64 chunk_size = OTF2_CHUNK_SIZE_MIN;
    while (chunk_size < member_count * DEFINITION_BYTES_PER_MEMBER)
        chunk_size *= 2;
    if (chunk_size <= OTF2_CHUNK_SIZE_MAX)
        return chunk_size;
    g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN,
                "OTF2 holds at most %u %s, not %" G_GUINT64_FORMAT,
                (guint)(OTF2_CHUNK_SIZE_MAX / DEFINITION_BYTES_PER_MEMBER), noun, member_count);
    return 0;
}

static void create_archive(ArchiveWriter *archive)
{
    const WriterContext *context = archive->context;
    guint32 thread_count = archive->model->thread_count;
    guint64 location_count = (guint64)context->run->task_count * thread_count;
    guint64 chunk_size =
        select_chunk_size(location_count, thread_count > 1 ? "threads" : "tasks", &archive->error);
    if (!archive->error)
        archive->local_chunk_size =
            select_chunk_size(archive_init_local_ids(archive) + LOCAL_DEFINITION_OVERHEAD,
                              "local ids", &archive->error);
    if (!archive->error)
        archive->directory = output_create_directory(context->output, ".otf2", &archive->error);
    if (archive->error)
        return;
    add_limit_notes(context, location_count);

    chunk_size = MAX(chunk_size, archive->local_chunk_size);
    archive->event_counts = g_new0(guint64, location_count);
    archive->chunk.memory = g_malloc(chunk_size);
    pthread_mutex_lock(&library_mutex);
    OTF2_Error_RegisterCallback(record_library_error, archive);
    write_archive(archive, chunk_size);
    if (!archive->error)
        replace_trace_id(archive);
    OTF2_Error_RegisterCallback(nullptr, nullptr);
    pthread_mutex_unlock(&library_mutex);
    if (!archive->error && output_has_filter(context->output))
        archive_filter_files(archive, &archive->error);
}

bool otf2_backend_write(const WriterContext *context, GError **error)
{
    g_autoptr(InstrumentModel) model =
        instrument_model_new(context->run, &context->instrumentation);
    g_auto(RegionTable) regions = {};
    region_table_init(&regions, model);
    LocalIdTable local_ids[LOCAL_KIND_COUNT] = {};
    ArchiveWriter archive = {
        .context = context, .model = model, .regions = &regions, .local_ids = local_ids};
    create_archive(&archive);
    archive_clear_local_ids(&archive);
    g_free(archive.event_counts);
    g_free(archive.chunk.memory);
    if (archive.error)
        g_propagate_error(error, archive.error);
    return !archive.error;
}
