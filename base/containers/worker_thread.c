/* POSIX threads rather than GLib's, whose locks ThreadSanitizer cannot see. */
#include "base/containers/worker_thread.h"

#include <pthread.h>
#include <semaphore.h>

/* Jobs need little stack, and many default-sized stacks would exhaust a limited address space. */
static constexpr gsize STACK_BYTES = 512 * 1024;

struct WorkerThread {
    GFunc process_job;
    gpointer data;
    pthread_t thread;
    sem_t job_submitted, job_finished;
    gpointer jobs[WORKER_QUEUE_CAPACITY]; /* a ring buffer; a null job ends the thread */
    guint64 submitted_count, collected_count;
};

static void wait_for_semaphore(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue; /* interrupted */
}

static void *run_jobs(void *data)
{
    WorkerThread *worker = data;
    for (guint64 index = 0;; index++) {
        wait_for_semaphore(&worker->job_submitted);
        gpointer job = worker->jobs[index % WORKER_QUEUE_CAPACITY];
        if (!job)
            return nullptr;
        worker->process_job(job, worker->data);
        sem_post(&worker->job_finished);
    }
}

WorkerThread *worker_thread_new(GFunc process_job, gpointer data)
{
    WorkerThread *worker = g_new(WorkerThread, 1);
    *worker = (WorkerThread){.process_job = process_job, .data = data};
    sem_init(&worker->job_submitted, 0, 0);
    sem_init(&worker->job_finished, 0, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&worker->thread, &attributes, run_jobs, worker) != 0)
        g_error("out of memory or processes: cannot start a thread; try a lower --threads");
    pthread_attr_destroy(&attributes);
    return worker;
}

void worker_thread_submit(WorkerThread *worker, gpointer job)
{
    g_assert(worker->submitted_count - worker->collected_count < WORKER_QUEUE_CAPACITY);
    worker->jobs[worker->submitted_count++ % WORKER_QUEUE_CAPACITY] = job;
    sem_post(&worker->job_submitted);
}

gpointer worker_thread_collect(WorkerThread *worker)
{
    if (worker->collected_count == worker->submitted_count)
        return nullptr;
    wait_for_semaphore(&worker->job_finished);
    return worker->jobs[worker->collected_count++ % WORKER_QUEUE_CAPACITY];
}

void worker_thread_free(WorkerThread *worker)
{
    worker_thread_submit(worker, nullptr);
    pthread_join(worker->thread, nullptr);
    sem_destroy(&worker->job_submitted);
    sem_destroy(&worker->job_finished);
    g_free(worker);
}
