#include "cli/sweep/job_pool.h"
#include "tests/unit/unit.h"

#include <sched.h>
#include <stdatomic.h>

static constexpr guint JOB_COUNT = 40;
static constexpr guint THREAD_COUNT = 4;

typedef struct {
    gint64 available_bytes;
    gint64 reserved_bytes; /* by each job; 0 to report progress instead */
    _Atomic guint active_count, call_count;
    guint active_counts[JOB_COUNT], finish_order[JOB_COUNT];
    gint64 reported_count;
} JobLog;

static gint64 get_available_memory(gconstpointer data)
{
    return ((const JobLog *)data)->available_bytes;
}

static void record_progress(gpointer data, const char *, gint64 done, gint64)
{
    ((JobLog *)data)->reported_count = done;
}

static void record_job(Job *job, guint index, gpointer data)
{
    JobLog *log = data;
    Progress progress = job_get_progress(job);
    if (log->reserved_bytes > 0)
        job_reserve_memory(job, log->reserved_bytes);
    else
        progress.report(progress.data, "simulating", 0, 0);
    log->active_counts[index] = ++log->active_count;
    g_usleep(100);
    log->active_count--;
    log->finish_order[index] = log->call_count++;
}

static void run_pool(JobLog *log, JobFunc run_job)
{
    JobPoolOptions options = {THREAD_COUNT, {record_progress, log}, get_available_memory, log};
    job_pool_run(&options, "testing", JOB_COUNT, run_job, log);
    CHECK_INT(log->call_count, JOB_COUNT);
    CHECK_INT(log->reported_count, JOB_COUNT);
}

TEST(only_the_oldest_thread_continues_over_budget)
{
    JobLog logs[] = {{.available_bytes = -1}, {.available_bytes = 99, .reserved_bytes = 100}};
    for (JobLog *log = logs; log < logs + G_N_ELEMENTS(logs); log++) {
        run_pool(log, record_job);
        for (guint i = 0; i < JOB_COUNT; i++) {
            CHECK_INT(log->active_counts[i], 1);
            CHECK_INT(log->finish_order[i], i);
        }
    }
}

TEST(reservations_limit_the_active_threads)
{
    JobLog log = {.available_bytes = 250, .reserved_bytes = 100};
    run_pool(&log, record_job);
    /* Two fit, and the oldest job never waits. */
    for (guint i = 0; i < JOB_COUNT; i++)
        CHECK(log.active_counts[i] <= 3, "%u jobs are active", log.active_counts[i]);
}

/* Never returns unless THREAD_COUNT jobs run at once. */
static void wait_for_all_threads(Job *job, guint, gpointer data)
{
    JobLog *log = data;
    job_reserve_memory(job, log->reserved_bytes);
    for (log->call_count++; log->call_count < THREAD_COUNT;)
        sched_yield();
}

TEST(all_threads_run_within_the_budget)
{
    run_pool(&(JobLog){.available_bytes = 400, .reserved_bytes = 100}, wait_for_all_threads);
}
