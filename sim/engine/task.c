#include "sim/engine/task.h"

#include "sim/engine/accounting.h"
#include "sim/engine/collective_matching.h"
#include "sim/engine/collective_progress.h"
#include "sim/engine/counters.h"
#include "sim/engine/point_to_point.h"
#include "sim/machine/noise.h"

void task_init(Engine *engine, Task *task, guint32 id)
{
    /* Each operation is posted after the delay, and the first at time 0. */
    *task = (Task){.next_instruction = engine->schedule->first_instructions[id],
                   .clock = -engine->inter_event_delay,
                   .id = id};
    if (engine->timelines != nullptr)
        engine->run->timeline->tasks[id].first_record =
            chunk_list_init(&engine->timelines[id].records, &engine->allocator);
}

[[gnu::cold, gnu::noinline]] static void fail_task(Engine *engine, const Task *task,
                                                   const char *problem)
{
    if (engine->error == nullptr)
        source_set_error(engine->schedule->source, task->descriptor->site->span, &engine->error,
                         "%s %u %s", engine->run->task_noun, task->id, problem);
    engine->slice_budget = 0;
}

static inline void notify_started(Engine *engine, Task *started, Time until)
{
    started->clock = MAX(started->clock, until);
    started->is_starting = false;
    engine_wake(engine, started);
}

void engine_notify_started(Engine *engine, const Message *message, Side side, Time until)
{
    notify_started(engine, get_poster(engine, message, side), until);
}

void engine_notify_computed(Engine *engine, guint32 task, Time time)
{
    notify_started(engine, &engine->tasks[task], time);
}

void engine_add_overhead(Engine *engine, const Message *message, Side side, Time duration,
                         Time transfer)
{
    if (G_UNLIKELY(engine->accounts != nullptr))
        account_message_overhead(engine, (EngineMessage *)message, side, duration, transfer);
}

Time engine_add_computation(Engine *engine, guint32 task, Time start, Time duration)
{
    const Settings *settings = &engine->run->settings;
    const Task *state = &engine->tasks[task];
    if (settings->noise != nullptr && state->descriptor->kind != OP_SLEEP)
        duration = noise_apply(settings->noise, settings->seed, task,
                               engine->task_counts[task].computation_count++, start, duration);
    Time end = saturating_add(start, duration);
    if (engine->accounts != nullptr)
        account_computation(engine, task, end - start);
    if (state->record != nullptr)
        state->record->compute_time = end - start;
    return end;
}

static inline void record_op_duration(Engine *engine, Task *task)
{
    const OpDescriptor *descriptor = g_steal_pointer(&task->descriptor);
    engine->task_totals[task->id].in_state[descriptor->state] += task->clock - task->posted;
    if (task->record != nullptr)
        task->record->end = task->clock;
}

static inline void finish_op(Engine *engine, Task *task)
{
    const OpDescriptor *descriptor = task->descriptor;
    end_wait(engine, task,
             descriptor->state == STATE_RUNNING ? task->clock : get_call_end(engine, task));
    if (G_UNLIKELY(task->clock >= engine->time_limit))
        fail_task(engine, task,
                  "reaches this statement after 106 days of simulated time, which is the limit");
    if (descriptor->kind == OP_WAIT_ALL) {
        consume_completed_receives(engine, task);
        task->unawaited_site_id = 0;
    }
    if (G_UNLIKELY(engine->counters != nullptr))
        counters_update(engine->counters, task);
    record_op_duration(engine, task);
}

static void begin_collective(Engine *engine, Task *task, guint32 rank)
{
    gint64 instance = collective_matcher_enter(engine->matcher, task, rank);
    if (task->record != nullptr)
        task->record->instance = instance;
    task->steps = (StepCursor){};
    if (task->descriptor->async && engine->model->enter_collective == nullptr)
        start_background_collective(engine, task, rank);
}

static void begin_local_op(Engine *engine, Task *task)
{
    const OpDescriptor *descriptor = task->descriptor;
    if (descriptor->kind == OP_STORE && !descriptor->warmup)
        engine->task_counts[task->id].stored_counter_count++;
    if (descriptor->kind == OP_RESTORE && !descriptor->warmup &&
        engine->task_counts[task->id].stored_counter_count-- == 0)
        fail_task(engine, task, "restores its counters, but has not stored them");
    if (descriptor->duration > 0) {
        task->is_starting = true;
        engine->model->compute(engine->model, task->id, task->clock, descriptor->duration);
    }
}

static inline void begin_op(Engine *engine, Task *task, const OpDescriptor *descriptor,
                            guint32 peer)
{
    task->descriptor = descriptor;
    task->posted = task->clock += engine->inter_event_delay;
    if (descriptor->state == STATE_RUNNING) {
        begin_local_op(engine, task);
        return;
    }
    if (G_UNLIKELY(engine->accounts != nullptr))
        account_overhead(engine, task, engine->min_call_duration);
    if (descriptor->async && task->unawaited_site_id == 0)
        task->unawaited_site_id = descriptor->site->id;
    RequestSet request_set = descriptor->async ? REQUESTS_ASYNC : REQUESTS_BLOCKING;
    if (descriptor->kind == OP_WAIT_ALL)
        task->awaited_set = REQUESTS_ASYNC;
    else if (descriptor->group != nullptr)
        begin_collective(engine, task, peer);
    else if (descriptor->kind == OP_SEND)
        post_send(engine, task, peer, descriptor->bytes, descriptor->tag, request_set);
    else
        post_receive(engine, task, peer, descriptor->bytes, descriptor->tag, request_set);
}

static inline void open_record(const Engine *engine, Task *task, Instruction instruction,
                               const OpDescriptor *descriptor)
{
    guint32 size =
        has_transfer_times(engine->run) &&
                (descriptor->kind == OP_SEND || (descriptor->async && descriptor->group != nullptr))
            ? sizeof(SendRecord)
            : sizeof(OpRecord);
    task->record =
        chunk_list_append(&engine->timelines[task->id].records, &engine->allocator, size);
    task->record->descriptor_index = instruction.descriptor_index;
    task->record->peer = instruction.peer;
}

bool task_run(Engine *engine, Task *task)
{
    engine->slice_budget = engine->full_slice_budget;
    while (task_is_runnable(task)) {
        if (task->descriptor != nullptr) {
            if (task->descriptor->group != nullptr && engine->model->enter_collective == nullptr &&
                !task->descriptor->async && begin_collective_step(engine, task))
                continue;
            finish_op(engine, task);
        }
        if (G_UNLIKELY(--engine->slice_budget < 0))
            return true;
        Instruction instruction;
        if (G_UNLIKELY(!schedule_reader_fetch(&engine->reader, task->id, &task->next_instruction,
                                              &instruction)))
            return false;

        const OpDescriptor *descriptor =
            schedule_get_descriptor(engine->schedule, instruction.descriptor_index);
        if (engine->timelines != nullptr)
            open_record(engine, task, instruction, descriptor);
        if (G_LIKELY(descriptor->kind < OP_ENTER_LOOP)) {
            get_site_totals(engine, descriptor->site)->count++;
            engine->operations_done++;
            begin_op(engine, task, descriptor, instruction.peer);
        } else if (descriptor->kind == OP_ENTER_LOOP) {
            get_site_totals(engine, descriptor->site)->count++;
        }
    }
    task->is_blocked = true;
    return false;
}

/* Copies to the timeline the markers that end `loop` and the loops around it. */
static void leave_loops(const Engine *engine, Task *task, const Site *loop)
{
    for (; loop != nullptr && loop->kind == OP_ENTER_LOOP; loop = loop->parent) {
        guint32 index = schedule_skip_loop(engine->schedule, &task->next_instruction, loop);
        open_record(engine, task, (Instruction){.descriptor_index = index},
                    schedule_get_descriptor(engine->schedule, index));
    }
}

static void end_deadlocked_op(Engine *engine, Task *task)
{
    const Site *site = task->descriptor->site;
    if (engine->accounts != nullptr)
        account_deadlock(engine, task);
    task->clock = engine->run->end;
    record_op_duration(engine, task);
    if (task->record == nullptr)
        return;

    task->record->peer |= PEER_FLAG_DEADLOCKED;
    leave_loops(engine, task, site->parent);
}

void task_finalize(Engine *engine, Task *task)
{
    Time reached = task->clock = MAX(task->clock, 0); /* it may have had no operation */
    if (task->descriptor != nullptr)
        end_deadlocked_op(engine, task);
    engine->task_totals[task->id].end = task->clock;
    if (engine->accounts != nullptr)
        close_account(engine, task->id);
    task->clock = reached; /* the critical path excludes the time spent deadlocked */
    if (engine->timelines != nullptr)
        chunk_list_terminate(&engine->timelines[task->id].records);
}
