/* The summary of block sizes that MINI logs for MPI's v forms. */
#pragma once

#include "sim/results/timeline.h"

typedef struct {
    gint64 min, median, max; /* the median is rounded down */
} BlockStatistics;

/* Returns a cache for block_statistics_compute(). */
GHashTable *block_statistics_cache_new(void);

/* Of the blocks of all members; for an alltoall, of those that the task sends. Requires
 * CollectiveOperands.block_sizes. */
BlockStatistics block_statistics_compute(GHashTable *cache, const Op *op);
