/* The state of each (sender, receiver) pair that has messages in progress. */
#pragma once

#include "base/containers/pool.h"
#include "sim/models/message_queue.h"

typedef struct TaskPair {
    struct TaskPair *next_in_bucket;
    guint64 key;
    MessageQueue transfers; /* in a transport's table: those that it has not delivered */
    gint64 held_count;      /* in the protocol's table: its sends that wait for the eager buffer */
} TaskPair;

/* A chained hash table. A GHashTable would shrink and grow with every phase of a pattern. */
typedef struct {
    TaskPair **buckets;
    guint bucket_bits;
    gsize count;
    Pool pairs;
} PairTable;

PairTable pair_table_make(void);
void pair_table_clear(PairTable *table);

/* Returns the pair of the message, which is created if it is absent. */
TaskPair *pair_table_get(PairTable *table, const Message *message);
/* Frees the pair if it has no transfers and no held sends. */
void pair_table_release_if_idle(PairTable *table, TaskPair *pair);
