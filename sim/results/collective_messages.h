/* The messages inside collectives that were received. Needs RECORD_COLLECTIVE_MESSAGES. The logical
 * clock has none. */
#pragma once

#include "sim/results/run.h"

typedef struct {
    guint32 site_id; /* of the sender's collective; also the record's opcode in its ChunkList */
    guint32 receiver;
    gint64 bytes;
    Time departed, arrived; /* as in TransferTimes */
} CollectiveMessage;

/* A position in one sender's messages, which are in the order in which they were received. */
typedef struct {
    const Run *run;
    gconstpointer next;
} CollectiveMessageCursor;

CollectiveMessageCursor collective_message_cursor_start(const Run *run, guint32 sender);
/* Returns null after the last. The result lives as long as the run. */
const CollectiveMessage *collective_message_cursor_next(CollectiveMessageCursor *cursor);
