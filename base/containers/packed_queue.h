/* A compressed FIFO queue of records, each an array of `field_count` integers.
 *
 * A record is stored as the change in each field's difference from the previous record. So a
 * sequence of any length in which every field advances by a constant takes a few bytes, and a
 * nearly regular one a few bytes per record. All but the two end blocks are in a BlockStore. */
#pragma once

#include "base/containers/block_store.h"

constexpr guint PACKED_QUEUE_MAX_FIELDS = 16;

typedef struct {
    BlockId next;
    gsize size; /* of the used part of `bytes` */
    guint8 bytes[STORED_BLOCK_BYTES - sizeof(BlockId) - sizeof(gsize)];
} PackedBlock;

/* The state of the encoder or of the decoder. Arithmetic is modulo 2^64. */
typedef struct {
    guint64 values[PACKED_QUEUE_MAX_FIELDS], deltas[PACKED_QUEUE_MAX_FIELDS];
    guint64 run_length; /* records with unchanged `deltas`, not yet encoded or not yet returned */
    PackedBlock block;
} PackedQueueEnd;

typedef struct {
    BlockStore *store;
    guint field_count;
    gint64 length;
    /* The stored blocks are a list from `first_stored` to the reserved and unwritten
     * `tail.block.next`. Both are 0 if there is no stored block. */
    BlockId first_stored;
    gsize read_offset; /* in `head.block.bytes` */
    PackedQueueEnd head, tail;
} PackedQueue;

/* An empty queue holds no block of `store`, so it needs no cleanup. */
void packed_queue_init(PackedQueue *queue, BlockStore *store, guint field_count);
void packed_queue_push(PackedQueue *queue, const guint64 *fields);
/* The queue must not be empty. The result is valid until the next pop. */
const guint64 *packed_queue_pop(PackedQueue *queue);
