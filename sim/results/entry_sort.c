/* A most-significant-digit radix sort with about one bucket for each entry. Most buckets then hold
 * a single time, and need no further pass. */
#include "sim/results/entry_sort.h"

#include <string.h>

static constexpr gsize INSERTION_SORT_MAX_COUNT = 16;

static guint get_bit_width(guint64 value)
{
    return 64 - (guint)__builtin_clzll(value | 1);
}

static inline gsize get_bucket(Time time, Time min_time, guint shift)
{
    return (gsize)((guint64)(time - min_time) >> shift);
}

static void sort_by_insertion(TimelineEntry *entries, gsize count)
{
    for (gsize i = 1; i < count; i++) {
        TimelineEntry entry = entries[i];
        gsize hole = i;
        for (; hole > 0 && entries[hole - 1].time > entry.time; hole--)
            entries[hole] = entries[hole - 1];
        entries[hole] = entry;
    }
}

static void sort_bucket(TimelineEntry *entries, gsize count, TimelineEntry *scratch,
                        guint32 *bucket_offsets)
{
    if (count <= INSERTION_SORT_MAX_COUNT) {
        sort_by_insertion(entries, count);
        return;
    }
    Time min_time = TIME_MAX, max_time = 0;
    for (gsize i = 0; i < count; i++) {
        scratch[i] = entries[i];
        min_time = MIN(min_time, entries[i].time);
        max_time = MAX(max_time, entries[i].time);
    }
    entry_sort(scratch, entries, count, min_time, max_time, bucket_offsets);
}

void entry_sort(TimelineEntry *input, TimelineEntry *output, gsize count, Time min_time,
                Time max_time, guint32 *bucket_offsets)
{
    guint time_bits = get_bit_width((guint64)(max_time - min_time));
    guint shift = time_bits - MIN(time_bits, get_bit_width(count));
    gsize bucket_count = get_bucket(max_time, min_time, shift) + 1;
    memset(bucket_offsets, 0, bucket_count * sizeof *bucket_offsets);
    for (gsize i = 0; i < count; i++)
        bucket_offsets[get_bucket(input[i].time, min_time, shift)]++;
    guint32 offset = 0;
    for (gsize bucket = 0; bucket < bucket_count; bucket++) {
        guint32 size = bucket_offsets[bucket];
        bucket_offsets[bucket] = offset;
        offset += size;
    }
    for (gsize i = 0; i < count; i++)
        output[bucket_offsets[get_bucket(input[i].time, min_time, shift)]++] = input[i];

    for (gsize i = 1; i < count; i++) {
        if (G_LIKELY(output[i - 1].time <= output[i].time))
            continue;
        gsize bucket = get_bucket(output[i].time, min_time, shift), begin = i - 1;
        while (begin > 0 && get_bucket(output[begin - 1].time, min_time, shift) == bucket)
            begin--;
        while (i + 1 < count && get_bucket(output[i + 1].time, min_time, shift) == bucket)
            i++;
        sort_bucket(output + begin, i + 1 - begin, input, bucket_offsets);
    }
}
