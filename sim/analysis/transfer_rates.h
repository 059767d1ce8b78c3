/* The messages in flight, and the rate at which each task sends and receives. A message has a
 * constant rate from its departure to its arrival. Times are integer nanoseconds. */
#pragma once

#include "sim/results/timeline.h"

/* Bytes per second. An integer, so that adding and then subtracting rates gives exactly 0. */
__extension__ typedef __int128 ByteRate;

typedef enum {
    TRANSFER_SENDER,
    TRANSFER_RECEIVER,
} TransferEnd;

typedef struct {
    gint64 id, bytes;
    guint32 tasks[2]; /* by TransferEnd */
    guint64 duration;
    ByteRate rate; /* 0 if `duration` is 0 */
} Transfer;

/* For each timestamp the callbacks run in this order: the time change, the transfer events by
 * message id, then each changed rate once. */
typedef struct {
    /* Returns false to stop. */
    bool (*on_time_change)(gpointer data, guint64 ns);
    /* The message leaves its sender, or reaches its receiver. */
    void (*on_transfer_event)(gpointer data, const Transfer *transfer, TransferEnd end);
    void (*on_rate_change)(gpointer data, guint32 task, TransferEnd end, ByteRate rate);
} TransferObserver;

/* Reports the messages whose receive completed, in time order. */
void replay_transfers(const Run *run, const TransferObserver *observer, gpointer data);
