/* A WorkerThread without a thread: a job runs when it is submitted. */
#include "base/containers/worker_thread.h"

struct WorkerThread {
    GFunc process_job;
    gpointer data;
    GQueue finished_jobs;
};

WorkerThread *worker_thread_new(GFunc process_job, gpointer data)
{
    WorkerThread *worker = g_new(WorkerThread, 1);
    *worker = (WorkerThread){.process_job = process_job, .data = data};
    return worker;
}

void worker_thread_submit(WorkerThread *worker, gpointer job)
{
    worker->process_job(job, worker->data);
    g_queue_push_tail(&worker->finished_jobs, job);
}

gpointer worker_thread_collect(WorkerThread *worker)
{
    return g_queue_pop_head(&worker->finished_jobs);
}

void worker_thread_free(WorkerThread *worker)
{
    g_free(worker);
}
