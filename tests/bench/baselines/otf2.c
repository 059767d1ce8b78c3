/* Usage: otf2-loop DIRECTORY ROUND_TRIPS
 *
 * Writes the messages of a ping-pong with only calls to libotf2, configured as in ncsim.
 * DIRECTORY must not contain an archive. Definitions are omitted, as their cost is negligible. */
#include <glib.h>
#include <otf2/otf2.h>

enum {
    REGION_SEND,
    REGION_RECEIVE,
};
static constexpr int MESSAGE_BYTES = 1024;
static constexpr int CALL_DURATION = 1000;

static void *allocate_chunk(void *data, OTF2_FileType, OTF2_LocationRef, void **allocated_chunk,
                            uint64_t)
{
    return *allocated_chunk ? nullptr : (*allocated_chunk = data);
}

static void free_chunk(void *, OTF2_FileType, OTF2_LocationRef, void **allocated_chunk, bool)
{
    *allocated_chunk = nullptr;
}

static OTF2_FlushType approve_flush(void *, OTF2_FileType, OTF2_LocationRef, void *, bool)
{
    return OTF2_FLUSH;
}

static void write_task(OTF2_EvtWriter *writer, guint32 task, guint64 round_trip_count)
{
    for (guint64 step = 0; step < 2 * round_trip_count; step++) {
        OTF2_TimeStamp begin = step * CALL_DURATION;
        OTF2_RegionRef region = step % 2 == task ? REGION_SEND : REGION_RECEIVE;
        OTF2_EvtWriter_Enter(writer, nullptr, begin, region);
        if (region == REGION_SEND)
            OTF2_EvtWriter_MpiSend(writer, nullptr, begin, 1 - task, 0, 0, MESSAGE_BYTES);
        else
            OTF2_EvtWriter_MpiRecv(writer, nullptr, begin + CALL_DURATION, 1 - task, 0, 0,
                                   MESSAGE_BYTES);
        OTF2_EvtWriter_Leave(writer, nullptr, begin + CALL_DURATION, region);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        g_printerr("Usage: otf2-loop DIRECTORY ROUND_TRIPS\n");
        return 2;
    }
    g_autofree void *chunk = g_malloc(OTF2_CHUNK_SIZE_MIN);
    const OTF2_FlushCallbacks flush_callbacks = {approve_flush, nullptr};
    const OTF2_MemoryCallbacks memory_callbacks = {allocate_chunk, free_chunk};
    OTF2_Archive *archive =
        OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flush_callbacks, nullptr);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory_callbacks, chunk);
    if (OTF2_Archive_SetSerialCollectiveCallbacks(archive) != OTF2_SUCCESS)
        return 1;
    OTF2_Archive_OpenEvtFiles(archive);
    for (guint32 task = 0; task < 2; task++) {
        OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, task);
        write_task(writer, task, g_ascii_strtoull(argv[2], nullptr, 10));
        OTF2_Archive_CloseEvtWriter(archive, writer);
    }
    OTF2_Archive_CloseEvtFiles(archive);
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
