/* A priority queue for events that are scheduled a few distinct delays ahead.
 *
 * Events with equal delays are pushed in order of time, so each delay has a FIFO lane, and only the
 * lanes are in a heap. A push and a pop then take constant time, and the events to come can be
 * inspected for prefetching. */
#pragma once

#include "base/containers/heap.h"
#include "base/containers/pool.h"
#include "sim/models/packet/packet.h"

constexpr int DELAY_LANE_BITS = 6;
constexpr int LANE_PREFETCH_BYTES = 1536;

typedef struct {
    Time time;
    guint32 channel;
    Packet packet;
} PacketEvent;

/* A ring buffer. */
typedef struct {
    PacketEvent *events;
    gsize capacity;   /* 0 or a power of 2 */
    gsize head, tail; /* they only increase */
    Time delay;
} DelayLane;

typedef struct {
    Time next_time; /* TIME_NEVER if the queue is empty */
    Heap heap;      /* the lanes that have events, by the time of their first */
    Pool overflow_lanes;
    DelayLane lanes[1 << DELAY_LANE_BITS]; /* by the hash of their delay */
} DelayQueue;

void delay_queue_init(DelayQueue *queue);
void delay_queue_clear(DelayQueue *queue);

/* The slow paths of the functions below. */
DelayLane *delay_queue_prepare_lane(DelayQueue *queue, DelayLane *lane, Time time, Time delay);
void delay_queue_remove_lane(DelayQueue *queue);

static inline PacketEvent *delay_lane_get_event(const DelayLane *lane, gsize position)
{
    return &lane->events[position & (lane->capacity - 1)];
}

/* A prefetch beyond the end of the ring buffer is harmless. */
[[gnu::always_inline]] static inline void prefetch_lane(const PacketEvent *event)
{
    __builtin_prefetch((gconstpointer)((guintptr)event + LANE_PREFETCH_BYTES), 1);
}

/* `now` is non-decreasing. */
static inline void delay_queue_push(DelayQueue *queue, Time now, Time delay, guint32 channel,
                                    Packet packet)
{
    DelayLane *lane = &queue->lanes[(guint64)delay * 0x9E3779B97F4A7C15 >> (64 - DELAY_LANE_BITS)];
    Time time = saturating_add(now, delay);
    gsize count = lane->tail - lane->head;
    if (G_UNLIKELY(lane->delay != delay || count == 0 || count == lane->capacity))
        lane = delay_queue_prepare_lane(queue, lane, time, delay);
    PacketEvent *event = delay_lane_get_event(lane, lane->tail++);
    prefetch_lane(event);
    *event = (PacketEvent){time, channel, packet};
}

/* The event `distance` positions after the earliest one in its lane, or null. The queue must not be
 * empty. */
static inline const PacketEvent *delay_queue_peek(const DelayQueue *queue, gsize distance)
{
    const DelayLane *lane = queue->heap.entries[1].item;
    return lane->tail - lane->head > distance ? delay_lane_get_event(lane, lane->head + distance)
                                              : nullptr;
}

/* Removes the earliest event. Events of one time and delay keep their order. */
static inline PacketEvent delay_queue_pop(DelayQueue *queue)
{
    DelayLane *lane = queue->heap.entries[1].item;
    prefetch_lane(delay_lane_get_event(lane, lane->head));
    PacketEvent event = *delay_lane_get_event(lane, lane->head++);
    if (G_UNLIKELY(lane->head == lane->tail)) {
        delay_queue_remove_lane(queue);
        return event;
    }
    Time time = delay_lane_get_event(lane, lane->head)->time;
    if (time != event.time) {
        HeapEntry *entries = queue->heap.entries;
        entries[queue->heap.count + 1].key = time;
        entries[heap_sift_down(entries, queue->heap.count, 1, time, false)] =
            (HeapEntry){time, lane};
        queue->next_time = heap_get_min_key(&queue->heap);
    }
    return event;
}
