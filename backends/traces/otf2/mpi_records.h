/* The records between the Enter and the Leave of an MPI call. */
#pragma once

#include "backends/traces/otf2/archive.h"

typedef struct {
    const ArchiveWriter *archive;
    OTF2_EvtWriter *writer;
    guint32 task;
    OTF2_TimeStamp begin, end; /* of the current call */

    /* Private. */
    GArray *requests;    /* PendingRequest */
    guint first_pending; /* the requests before this index are complete */
    guint64 first_pending_id, next_request_id;
} LocationWriter;

LocationWriter location_writer_make(const ArchiveWriter *archive, guint32 task,
                                    OTF2_EvtWriter *writer);
void location_writer_clear(LocationWriter *location);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LocationWriter, location_writer_clear)

static inline guint32 location_get_local_id(const LocationWriter *location, LocalIdKind kind,
                                            guint32 global_id)
{
    return archive_get_local_id(location->archive, kind, location->task, global_id);
}

/* `op` is a send or a receive. One that never completes has no record. */
void location_write_transfer(LocationWriter *location, const Op *op);
void location_write_collective(LocationWriter *location, const OpDescriptor *descriptor,
                               const MpiCollective *arguments, bool deadlocked);

/* Completes the `count` oldest requests, or all if there are fewer. */
void location_complete_requests(LocationWriter *location, guint64 count);
/* Records a failed test of the oldest request. */
void location_test_request(const LocationWriter *location);
