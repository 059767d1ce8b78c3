#include "backends/common/parallel_format.h"

#include "base/containers/worker_thread.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* Most waits are shorter than the time to wake a sleeping thread. */
static constexpr int MAX_SPIN_COUNT = 200;

/* Admits threads one at a time, in the order of their part numbers. */
typedef struct {
    _Atomic guint64 current_part;
    pthread_mutex_t mutex;
    pthread_cond_t advanced;
} Sequencer;

typedef struct {
    Sink *sink;
    const PartFormatter *formatter;
    _Atomic guint64 part_count;
    _Atomic bool has_failed;
    Sequencer taking, writing;
} FormatJob;

static void sequencer_wait(Sequencer *sequencer, guint64 part)
{
    for (int spin_count = 0; spin_count < MAX_SPIN_COUNT; spin_count++) {
        if (sequencer->current_part == part)
            return;
        sched_yield();
    }
    pthread_mutex_lock(&sequencer->mutex);
    while (sequencer->current_part != part)
        pthread_cond_wait(&sequencer->advanced, &sequencer->mutex);
    pthread_mutex_unlock(&sequencer->mutex);
}

static void sequencer_advance(Sequencer *sequencer)
{
    pthread_mutex_lock(&sequencer->mutex);
    sequencer->current_part++;
    pthread_cond_broadcast(&sequencer->advanced);
    pthread_mutex_unlock(&sequencer->mutex);
}

static void run_worker(gpointer worker, gpointer data)
{
    FormatJob *job = data;
    for (;;) {
        guint64 part = job->part_count++;
        sequencer_wait(&job->taking, part);
        bool has_part = !job->has_failed && job->formatter->take_part(worker);
        sequencer_advance(&job->taking);
        if (!has_part)
            return;
        FormattedText text = job->formatter->format_part(worker);
        sequencer_wait(&job->writing, part);
        sink_write_unbuffered(job->sink, text.data, text.length);
        if (job->sink->failed)
            job->has_failed = true;
        sequencer_advance(&job->writing);
    }
}

void parallel_format(Sink *sink, const PartFormatter *formatter, gpointer *workers,
                     guint worker_count)
{
    g_assert(worker_count <= PARALLEL_FORMAT_MAX_THREADS);
    FormatJob job = {
        .sink = sink,
        .formatter = formatter,
        .taking = {0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER},
        .writing = {0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER},
    };
    WorkerThread *threads[PARALLEL_FORMAT_MAX_THREADS];
    for (guint i = 1; i < worker_count; i++) {
        threads[i] = worker_thread_new(run_worker, &job);
        worker_thread_submit(threads[i], workers[i]);
    }
    run_worker(workers[0], &job);
    for (guint i = 1; i < worker_count; i++) {
        worker_thread_collect(threads[i]);
        worker_thread_free(threads[i]);
    }
}
