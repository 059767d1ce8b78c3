#include "sim/engine/engine.h"

#include "base/containers/aligned_memory.h"
#include "sim/engine/backlog.h"
#include "sim/engine/collective_matching.h"
#include "sim/engine/collective_progress.h"
#include "sim/engine/collective_traffic.h"
#include "sim/engine/counters.h"
#include "sim/engine/critical_path_tracker.h"
#include "sim/engine/deadlock_report.h"
#include "sim/engine/point_to_point.h"
#include "sim/engine/task.h"

static constexpr int OPERATIONS_PER_REPORT = 65536;
/* An estimate of the arena bytes that one operation touches. */
static constexpr gsize BYTES_PER_OPERATION = 64;

/* With more tasks, only the last chunks of each timeline fit the arena's budget. Short slices keep
 * tasks from running ahead, which would scatter their writes over the spilled chunks. */
static constexpr guint32 MAX_TASKS_FOR_LONG_SLICES = 256 * 1024;
static constexpr int SHORT_SLICE_BUDGET = 6;

static gint32 choose_slice_budget(const Run *run)
{
    /* The analysis depends on the slices, and must not depend on the other back ends. */
    guint flags = run->settings.record_flags & (RECORD_TIMELINE | RECORD_ANALYSIS);
    return run->task_count > MAX_TASKS_FOR_LONG_SLICES && flags == RECORD_TIMELINE
               ? SHORT_SLICE_BUDGET
               : TIME_SLICE_BUDGET;
}

static void engine_init(Engine *engine, Run *run, Model *model)
{
    const Schedule *schedule = run->schedule;
    guint record_flags = run->settings.record_flags;
    gsize paths_size = record_flags & RECORD_ANALYSIS ? sizeof(MessagePaths) : 0;
    *engine = (Engine){
        .run = run,
        .schedule = schedule,
        .model = model,
        .tasks = aligned_memory_alloc(run->task_count, sizeof(Task)),
        .task_counts = g_new0(TaskCounts, run->task_count),
        .task_totals = run->task_totals,
        .last_ready = &engine->first_ready,
        .reader = schedule_reader_make(schedule),
        .site_totals = run->site_totals,
        .allocator = chunk_allocator_make(run->arena, run->task_count),
        .messages = {.size = sizeof(EngineMessage) + paths_size},
        .completed_receives = POOL_OF(CompletedReceive),
        .queued_collectives = POOL_OF(QueuedCollective),
        .inter_event_delay = run->settings.inter_event_delay,
        .min_call_duration = model->min_call_duration,
        .full_slice_budget = choose_slice_budget(run),
        .time_limit = TIME_MAX - run->settings.inter_event_delay,
    };
    model->engine = engine;
    collective_traffic_init(engine);
    match_table_init(&engine->match_table, run->task_count);
    backlogs_init(engine);
    engine->matcher = collective_matcher_new(engine);
    if (record_flags & RECORD_TIMELINE) {
        run->timeline = g_malloc(sizeof(Timeline) + run->task_count * sizeof(TaskTimeline));
        run->timeline->finish = (OpDescriptor){.kind = OP_FINISH};
        engine->timelines = g_new0(TimelineWriter, run->task_count);
    }
    if (record_flags & (RECORD_BREAKDOWN | RECORD_ANALYSIS)) {
        engine->accounts = g_new0(TaskAccount, run->task_count);
        run->task_breakdowns = g_new0(TaskBreakdown, run->task_count);
    }
    if (record_flags & RECORD_ANALYSIS)
        engine->tracker = tracker_new(engine);
    if (record_flags & RECORD_COUNTERS && (schedule->has_outputs || schedule->has_logs))
        engine->counters = counters_new(engine);
    for (guint32 id = 0; id < run->task_count; id++) {
        task_init(engine, &engine->tasks[id], id);
        engine_enqueue(engine, &engine->tasks[id]);
    }
}

[[gnu::always_inline]] static inline void prefetch_range(gconstpointer start, gsize size)
{
    for (gsize offset = 0; offset < size; offset += CACHE_LINE_SIZE)
        __builtin_prefetch((const guint8 *)start + offset);
}

/* With many tasks, each time slice would otherwise begin with a chain of cache misses. GCC drops a
 * call that does nothing but prefetch, unless it is inlined. */
[[gnu::always_inline]] static inline void prefetch_next_tasks(const Engine *engine,
                                                              const Task *next)
{
    __builtin_prefetch(next->next_instruction);
    __builtin_prefetch(next->record);
    __builtin_prefetch(next->oldest_completed_receive);
    prefetch_range(&engine->task_totals[next->id], sizeof(TaskTotals));
    if (next->next_ready != nullptr)
        prefetch_range(next->next_ready, sizeof(Task));
}

static Task *dequeue_task(Engine *engine)
{
    Task *task = engine->first_ready;
    while (task == nullptr && engine->error == nullptr && engine->model->step(engine->model))
        task = engine->first_ready;
    if (task != nullptr) {
        engine->first_ready = task->next_ready;
        if (engine->first_ready == nullptr)
            engine->last_ready = &engine->first_ready;
        else
            prefetch_next_tasks(engine, engine->first_ready);
    }
    return task;
}

[[gnu::noinline]] static void report_progress(Engine *engine)
{
    const Progress *progress = &engine->run->settings.progress;
    if (progress->report != nullptr)
        progress->report(progress->data, "simulating", engine->operations_done,
                         engine->run->operation_count);
    spill_arena_record_access(engine->run->arena, OPERATIONS_PER_REPORT * BYTES_PER_OPERATION);
    spill_arena_record_access(engine->schedule->arena, OPERATIONS_PER_REPORT * BYTES_PER_OPERATION);
    if (spill_arena_check_error(engine->run->arena, &engine->error))
        block_store_check_error(engine->backlog_store, &engine->error);
}

[[gnu::noinline, gnu::flatten]] static void run_tasks(Engine *engine)
{
    gint64 next_report = OPERATIONS_PER_REPORT;
    for (Task *task = dequeue_task(engine); task != nullptr;) {
        bool is_runnable = false;
        if (G_UNLIKELY(task->is_progress_context))
            progress_context_run(engine, task);
        else
            is_runnable = task_run(engine, task);
        if (G_UNLIKELY(engine->operations_done >= next_report) && engine->error == nullptr) {
            next_report = engine->operations_done + OPERATIONS_PER_REPORT;
            report_progress(engine);
        }
        if (G_UNLIKELY(engine->error != nullptr))
            return;
        if (is_runnable && !engine->model->allows_preemption)
            continue;
        if (is_runnable)
            engine_enqueue(engine, task);
        task = dequeue_task(engine);
    }
}

static void finalize_run(Engine *engine)
{
    Run *run = engine->run;
    for (guint32 id = 0; id < run->task_count; id++)
        run->end = MAX(run->end, engine->tasks[id].clock);

    g_autoptr(GPtrArray) unmatched = list_unmatched_messages(engine, DEADLOCK_REPORT_MAX_LISTED);
    subtract_unmatched_sends(engine, unmatched);
    report_deadlock_or_leftovers(engine, unmatched);

    gint64 send_count = 0;
    for (guint32 id = 0; id < run->task_count; id++) {
        timeline_release_pages_periodically(run, id);
        task_finalize(engine, &engine->tasks[id]);
        run->message_count += run->task_totals[id].messages_sent;
        run->total_bytes += run->task_totals[id].bytes_sent;
        if (run->timeline != nullptr) {
            run->timeline->tasks[id].first_send_index = send_count;
            send_count += engine->timelines[id].send_count;
        }
    }
}

bool engine_run(Run *run, Model *model, GError **error)
{
    Engine engine;
    engine_init(&engine, run, model);
    run_tasks(&engine);
    if (engine.error == nullptr)
        finalize_run(&engine);

    if (engine.tracker != nullptr)
        run->analysis = tracker_finish(engine.tracker);
    g_clear_pointer(&engine.counters, counters_free);
    free_progress_contexts(&engine);
    collective_traffic_finish(&engine);
    collective_matcher_free(engine.matcher);
    match_table_clear(&engine.match_table);
    backlogs_clear(&engine);
    pool_clear(&engine.messages);
    pool_clear(&engine.completed_receives);
    schedule_reader_clear(&engine.reader);
    g_free(engine.timelines);
    g_free(engine.accounts);
    g_free(engine.task_counts);
    g_aligned_free(engine.tasks);
    model->engine = nullptr;
    if (engine.error == nullptr)
        return true;
    g_propagate_error(error, engine.error);
    return false;
}
