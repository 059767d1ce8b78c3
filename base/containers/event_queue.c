/* A heap of buckets, each a list of blocks of events with one time. A direct-mapped cache finds the
 * bucket of a recent time. After a cache miss one time has several buckets, which a pop merges.
 * An event that is pushed to an empty queue waits outside the heap until a second one follows. */
#include "base/containers/event_queue.h"

#include "base/containers/heap.h"
#include "base/containers/pool.h"

static constexpr int EVENTS_PER_BLOCK = 7;
static constexpr int CACHE_BITS = 8;

typedef struct EventBlock {
    struct EventBlock *next;
    gsize count;
    QueuedEvent events[EVENTS_PER_BLOCK];
} EventBlock;

typedef struct {
    Time time;
    EventBlock *block; /* the last of the bucket, or null */
} CachedBucket;

struct EventQueue {
    Heap buckets;   /* by time; an item is the first EventBlock */
    Time sole_time; /* TIME_NEVER unless `sole_event` is the only event */
    QueuedEvent sole_event, single_event;
    QueuedEvent *popped, *scratch;
    gsize popped_capacity;
    Pool blocks;
    CachedBucket cache[1 << CACHE_BITS];
};

EventQueue *event_queue_new(void)
{
    EventQueue *queue = g_new0(EventQueue, 1);
    queue->blocks = POOL_OF(EventBlock);
    queue->sole_time = TIME_NEVER;
    return queue;
}

void event_queue_free(EventQueue *queue)
{
    pool_clear(&queue->blocks);
    heap_clear(&queue->buckets);
    g_free(queue->popped);
    g_free(queue->scratch);
    g_free(queue);
}

static CachedBucket *get_cached_bucket(EventQueue *queue, Time time)
{
    return &queue->cache[(guint64)time * 0x9E3779B97F4A7C15 >> (64 - CACHE_BITS)];
}

static EventBlock *append_block(EventQueue *queue, CachedBucket *cached, Time time)
{
    EventBlock *block = pool_alloc(&queue->blocks);
    block->next = nullptr;
    block->count = 0;
    if (cached->block != nullptr && cached->time == time)
        cached->block->next = block;
    else
        heap_push(&queue->buckets, time, block);
    *cached = (CachedBucket){time, block};
    return block;
}

static void append_event(EventQueue *queue, Time time, QueuedEvent event)
{
    CachedBucket *cached = get_cached_bucket(queue, time);
    EventBlock *block = cached->block;
    if (block == nullptr || cached->time != time || block->count == EVENTS_PER_BLOCK)
        block = append_block(queue, cached, time);
    block->events[block->count++] = event;
}

[[gnu::noinline]] static void move_sole_event_to_heap(EventQueue *queue)
{
    append_event(queue, queue->sole_time, queue->sole_event);
    queue->sole_time = TIME_NEVER;
}

void event_queue_push(EventQueue *queue, Time time, guint64 sequence_number, gpointer item)
{
    if (queue->buckets.count == 0) {
        if (queue->sole_time == TIME_NEVER) {
            queue->sole_time = time;
            queue->sole_event = (QueuedEvent){sequence_number, item};
            return;
        }
        move_sole_event_to_heap(queue);
    }
    append_event(queue, time, (QueuedEvent){sequence_number, item});
}

Time event_queue_peek_time(const EventQueue *queue)
{
    return queue->buckets.count > 0 ? heap_get_min_key(&queue->buckets) : queue->sole_time;
}

static gsize find_run_end(const QueuedEvent *events, gsize begin, gsize count)
{
    gsize end = begin + 1;
    while (end < count && events[end - 1].sequence_number <= events[end].sequence_number)
        end++;
    return MIN(end, count);
}

/* Branchless merge: the comparison of `sequence_number` is unpredictable. */
static void merge_runs(const QueuedEvent *from, QueuedEvent *to, gsize begin, gsize middle,
                       gsize end)
{
    gsize left = begin, right = middle, out = begin;
    while (left < middle && right < end) {
        gsize from_right = from[right].sequence_number < from[left].sequence_number;
        to[out++] = from[left + (right - left) * from_right];
        right += from_right;
        left += 1 - from_right;
    }
    for (gsize remaining = left < middle ? left : right; out < end;)
        to[out++] = from[remaining++];
}

/* Natural merge sort: the events form a few sorted runs, one for each time at which they were
 * pushed, and qsort() would not exploit that. */
[[gnu::noinline]] static void sort_popped_events(EventQueue *queue, gsize count)
{
    for (gsize runs = 2; runs > 1;) {
        QueuedEvent *from = queue->popped;
        runs = 0;
        for (gsize begin = 0, end = 0; begin < count; begin = end, runs++) {
            gsize middle = find_run_end(from, begin, count);
            end = find_run_end(from, middle, count);
            merge_runs(from, queue->scratch, begin, middle, end);
        }
        queue->popped = queue->scratch;
        queue->scratch = from;
    }
}

[[gnu::noinline]] static void grow_pop_buffers(EventQueue *queue)
{
    queue->popped_capacity = MAX(64, 2 * queue->popped_capacity);
    queue->popped = g_renew(QueuedEvent, queue->popped, queue->popped_capacity);
    g_free(queue->scratch);
    queue->scratch = g_new(QueuedEvent, queue->popped_capacity);
}

static bool has_bucket(const EventQueue *queue, Time time)
{
    return queue->buckets.count > 0 && heap_get_min_key(&queue->buckets) == time;
}

/* Moves the events of the bucket that starts with `block`, and of any other bucket of the time
 * `now`, to `popped` in sorted order. Returns their count. */
[[gnu::noinline]] static gsize pop_blocks(EventQueue *queue, EventBlock *block, Time now)
{
    gsize count = 0;
    guint64 previous = 0;
    bool is_sorted = true;
    while (block != nullptr) {
        if (G_UNLIKELY(count + EVENTS_PER_BLOCK > queue->popped_capacity))
            grow_pop_buffers(queue);
        for (gsize i = 0; i < block->count; i++) {
            is_sorted &= block->events[i].sequence_number >= previous;
            previous = block->events[i].sequence_number;
            queue->popped[count++] = block->events[i];
        }
        EventBlock *next = block->next;
        pool_release(&queue->blocks, block);
        block = next == nullptr && has_bucket(queue, now) ? heap_pop(&queue->buckets) : next;
    }
    if (!is_sorted)
        sort_popped_events(queue, count);
    return count;
}

gsize event_queue_pop(EventQueue *queue, Time *time, const QueuedEvent **events)
{
    if (queue->buckets.count == 0) {
        if (queue->sole_time == TIME_NEVER)
            return 0;
        *time = queue->sole_time;
        queue->sole_time = TIME_NEVER;
        queue->single_event = queue->sole_event;
        *events = &queue->single_event;
        return 1;
    }
    Time now = heap_get_min_key(&queue->buckets);
    CachedBucket *cached = get_cached_bucket(queue, now);
    if (cached->time == now)
        cached->block = nullptr;

    /* Most timestamps of a small run have one event, which needs no sort. */
    EventBlock *first = heap_pop(&queue->buckets);
    *time = now;
    if (first->count == 1 && !has_bucket(queue, now)) {
        queue->single_event = first->events[0];
        pool_release(&queue->blocks, first);
        *events = &queue->single_event;
        return 1;
    }
    gsize count = pop_blocks(queue, first, now);
    *events = queue->popped;
    return count;
}
