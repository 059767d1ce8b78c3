/* A stable sort of timeline entries by time. */
#pragma once

#include "sim/results/time_cursor.h"

constexpr gsize MAX_BUCKETS_PER_ENTRY = 2;

/* Sorts `count` entries from `input`, which it overwrites, into `output`. Their times are from
 * `min_time` to `max_time`. `bucket_offsets` is scratch space for MAX_BUCKETS_PER_ENTRY * `count`
 * values. */
void entry_sort(TimelineEntry *input, TimelineEntry *output, gsize count, Time min_time,
                Time max_time, guint32 *bucket_offsets);
