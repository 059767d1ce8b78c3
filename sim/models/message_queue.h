/* A FIFO queue of messages, linked through Message.next_queued. */
#pragma once

#include "sim/engine/model.h"

/* A circular list, in which the newest message points to the oldest. A zeroed queue is empty. */
typedef struct {
    Message *newest;
} MessageQueue;

static inline bool message_queue_is_empty(const MessageQueue *queue)
{
    return queue->newest == nullptr;
}

static inline void message_queue_push(MessageQueue *queue, Message *message)
{
    if (queue->newest == nullptr) {
        message->next_queued = message;
    } else {
        message->next_queued = queue->newest->next_queued;
        queue->newest->next_queued = message;
    }
    queue->newest = message;
}

/* The queue must not be empty, for this function and the next. */
static inline Message *message_queue_peek(const MessageQueue *queue)
{
    return queue->newest->next_queued;
}

static inline Message *message_queue_pop(MessageQueue *queue)
{
    Message *oldest = queue->newest->next_queued;
    queue->newest->next_queued = oldest->next_queued;
    if (oldest == queue->newest)
        queue->newest = nullptr;
    return oldest;
}
