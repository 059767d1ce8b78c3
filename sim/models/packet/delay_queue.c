#include "sim/models/packet/delay_queue.h"

#include <string.h>

static constexpr gsize MIN_LANE_CAPACITY = 8;

/* Holds one event whose lane is in use for another delay. Only these have a capacity of 1. */
typedef struct {
    DelayLane lane;
    PacketEvent event;
} OverflowLane;

void delay_queue_init(DelayQueue *queue)
{
    *queue = (DelayQueue){.next_time = TIME_NEVER, .overflow_lanes = POOL_OF(OverflowLane)};
}

void delay_queue_clear(DelayQueue *queue)
{
    for (gsize i = 0; i < G_N_ELEMENTS(queue->lanes); i++)
        g_free(queue->lanes[i].events);
    pool_clear(&queue->overflow_lanes);
    heap_clear(&queue->heap);
}

/* The lane is full. */
static void grow_lane(DelayLane *lane)
{
    gsize count = lane->capacity, head = count > 0 ? lane->head & (count - 1) : 0;
    lane->capacity = MAX(2 * count, MIN_LANE_CAPACITY);
    lane->events = g_renew(PacketEvent, lane->events, lane->capacity);
    memcpy(lane->events + count, lane->events, head * sizeof *lane->events);
    lane->head = head;
    lane->tail = head + count;
}

DelayLane *delay_queue_prepare_lane(DelayQueue *queue, DelayLane *lane, Time time, Time delay)
{
    if (lane->head != lane->tail && lane->delay != delay) {
        OverflowLane *overflow = pool_alloc(&queue->overflow_lanes);
        lane = &overflow->lane;
        *lane = (DelayLane){.events = &overflow->event, .capacity = 1};
    }
    if (lane->tail - lane->head == lane->capacity)
        grow_lane(lane);
    if (lane->head == lane->tail) {
        lane->delay = delay;
        heap_push(&queue->heap, time, lane);
        queue->next_time = heap_get_min_key(&queue->heap);
    }
    return lane;
}

void delay_queue_remove_lane(DelayQueue *queue)
{
    DelayLane *lane = heap_pop(&queue->heap);
    if (lane->capacity == 1)
        pool_release(&queue->overflow_lanes, lane);
    queue->next_time = queue->heap.count > 0 ? heap_get_min_key(&queue->heap) : TIME_NEVER;
}
