/* A thread that processes jobs, and returns them, in FIFO order. */
#pragma once

#include <glib.h>

/* The maximum number of jobs that are submitted and not yet collected. */
constexpr int WORKER_QUEUE_CAPACITY = 4;

typedef struct WorkerThread WorkerThread;

/* The thread calls `process_job(job, data)`. */
WorkerThread *worker_thread_new(GFunc process_job, gpointer data);
void worker_thread_submit(WorkerThread *worker, gpointer job);
/* Waits for the oldest job and returns it; null if there is none. */
gpointer worker_thread_collect(WorkerThread *worker);
/* Every job must have been collected. */
void worker_thread_free(WorkerThread *worker);
