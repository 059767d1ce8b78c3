/* Runs on several threads share one parsed program. */
#include "sim/models/network.h"
#include "sim/simulate.h"
#include "tests/unit/unit.h"

#include <pthread.h>
#include <string.h>

static constexpr int THREAD_COUNT = 4;
static constexpr int TASK_COUNT = 8;

typedef struct {
    const Program *program;
    const Network *network;
    gint64 repetition_count;
    gint64 message_count, collective_count;
    pthread_t thread;
} RunThread;

static void *simulate_on_thread(void *data)
{
    RunThread *thread = data;
    Settings settings = {
        .task_count = TASK_COUNT,
        .parameter_values = &thread->repetition_count,
        .repeat = 1,
        .max_events = G_MAXINT32,
        .network = thread->network,
        .record_flags = RECORD_TIMELINE | RECORD_ANALYSIS,
    };
    g_autoptr(Run) run = run_simulate(thread->program, &settings, nullptr);
    thread->message_count = run->message_count;
    thread->collective_count = run->collective_count;
    return nullptr;
}

TEST(concurrent_runs_use_their_own_parameter_values)
{
    static const char text[] =
        "n is \"Count\" and comes from \"--count\" or \"-n\" with default 1. "
        "For n repetitions { all tasks t send 3 8 byte messages to task t+1 "
        "then all tasks synchronize }";
    g_autoptr(Source) source = source_new("pattern", text, strlen(text), nullptr);
    g_autoptr(Program) program = program_parse(source, nullptr);
    g_autoptr(Network) network = network_parse("star", TASK_COUNT, nullptr);
    RunThread threads[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        threads[i] = (RunThread){program, network, .repetition_count = 100 + i};
        CHECK_INT(pthread_create(&threads[i].thread, nullptr, simulate_on_thread, &threads[i]), 0);
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(threads[i].thread, nullptr);
        CHECK_INT(threads[i].message_count, (100 + i) * 3 * (TASK_COUNT - 1));
        CHECK_INT(threads[i].collective_count, 100 + i);
    }
}
