/* POSIX threads rather than GLib's, whose locks ThreadSanitizer cannot see. */
#include "cli/sweep/job_pool.h"

#include "base/error.h"

#include <pthread.h>

typedef struct {
    const JobPoolOptions *options;
    const char *phase;
    JobFunc run_job;
    gpointer data;
    guint job_count;

    pthread_mutex_t mutex; /* protects the remaining fields */
    pthread_cond_t job_finished;
    guint started_count, finished_count;
    GQueue running; /* Job, the oldest first */
    gint64 reserved_bytes;
} JobPool;

struct Job {
    JobPool *pool;
    gint64 reserved_bytes;
};

static void report_progress(const JobPool *pool)
{
    const Progress *progress = &pool->options->progress;
    if (progress->report)
        progress->report(progress->data, pool->phase, pool->finished_count, pool->job_count);
}

static bool must_wait(const Job *job, gint64 required_bytes)
{
    const JobPoolOptions *options = job->pool->options;
    return options->get_available_memory && job->pool->running.head->data != job &&
           options->get_available_memory(options->data) < required_bytes;
}

void job_reserve_memory(Job *job, gint64 bytes)
{
    JobPool *pool = job->pool;
    pthread_mutex_lock(&pool->mutex);
    while (must_wait(job, pool->reserved_bytes + bytes))
        pthread_cond_wait(&pool->job_finished, &pool->mutex);
    job->reserved_bytes += bytes;
    pool->reserved_bytes += bytes;
    pthread_mutex_unlock(&pool->mutex);
}

static void suspend_while_over_budget(gpointer data, const char *, gint64, gint64)
{
    Job *job = data;
    JobPool *pool = job->pool;
    pthread_mutex_lock(&pool->mutex);
    report_progress(pool);
    while (must_wait(job, 0))
        pthread_cond_wait(&pool->job_finished, &pool->mutex);
    pthread_mutex_unlock(&pool->mutex);
}

Progress job_get_progress(Job *job)
{
    return (Progress){suspend_while_over_budget, job};
}

static void *run_jobs(void *data)
{
    JobPool *pool = data;
    pthread_mutex_lock(&pool->mutex);
    while (pool->started_count < pool->job_count) {
        guint index = pool->started_count++;
        Job job = {.pool = pool};
        GList link = {.data = &job};
        g_queue_push_tail_link(&pool->running, &link);
        pthread_mutex_unlock(&pool->mutex);
        pool->run_job(&job, index, pool->data);
        pthread_mutex_lock(&pool->mutex);
        g_queue_unlink(&pool->running, &link);
        pool->reserved_bytes -= job.reserved_bytes;
        pool->finished_count++;
        report_progress(pool);
        pthread_cond_broadcast(&pool->job_finished);
    }
    pthread_mutex_unlock(&pool->mutex);
    return nullptr;
}

void job_pool_run(const JobPoolOptions *options, const char *phase, guint job_count,
                  JobFunc run_job, gpointer data)
{
    JobPool pool = {options,
                    phase,
                    run_job,
                    data,
                    job_count,
                    .mutex = PTHREAD_MUTEX_INITIALIZER,
                    .job_finished = PTHREAD_COND_INITIALIZER};
    /* The first GError allocates a lock, which GLib publishes unseen by ThreadSanitizer. */
    g_error_free(g_error_new_literal(NCSIM_ERROR, NCSIM_ERROR_RUN, ""));
    g_autofree pthread_t *threads = g_new(pthread_t, options->thread_count);
    guint started_count = 0;
    /* If a thread cannot start, the others run its jobs. */
    while (started_count + 1 < MIN(options->thread_count, job_count) &&
           pthread_create(&threads[started_count], nullptr, run_jobs, &pool) == 0)
        started_count++;
    run_jobs(&pool);
    for (guint i = 0; i < started_count; i++)
        pthread_join(threads[i], nullptr);
}
