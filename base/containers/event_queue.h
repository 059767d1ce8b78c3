/* A priority queue by (time, sequence number), used by every event loop and to merge timelines.
 * Simulations have many equal times, so a pop returns all events of one time. */
#pragma once

#include "base/time.h"

typedef struct {
    guint64 sequence_number;
    gpointer item;
} QueuedEvent;

typedef struct EventQueue EventQueue;

EventQueue *event_queue_new(void);
void event_queue_free(EventQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventQueue, event_queue_free)

void event_queue_push(EventQueue *queue, Time time, guint64 sequence_number, gpointer item);
/* The earliest time, or TIME_NEVER if the queue is empty. */
Time event_queue_peek_time(const EventQueue *queue);
/* Removes all events of the earliest time and returns their count, 0 if the queue is empty.
 * `events` is sorted by `sequence_number`, and stays valid across pushes until the next pop. */
gsize event_queue_pop(EventQueue *queue, Time *time, const QueuedEvent **events);
