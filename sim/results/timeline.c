#include "sim/results/timeline.h"

#include "sim/results/record.h"

static inline void decode_marker(const TaskCursor *cursor, const OpDescriptor *descriptor, Op *op)
{
    *op = (Op){descriptor, cursor->clock, cursor->clock, .task = cursor->task,
               .receive_completed = TIME_NEVER};
}

static inline void decode_operation(TaskCursor *cursor, const OpRecord *record,
                                    const OpDescriptor *descriptor, Op *op)
{
    const Run *run = cursor->run;
    guint32 peer = record_get_peer(record);
    __builtin_prefetch((const guint8 *)record + CHUNK_PREFETCH_BYTES);
    op->descriptor = descriptor;
    op->posted = cursor->started ? cursor->clock + run->settings.inter_event_delay : 0;
    op->completed = cursor->clock = record->end;
    op->task = cursor->task;
    op->peer = peer;
    op->deadlocked = record->peer != peer;
    op->transfer_times = nullptr;
    cursor->started = true;
    cursor->next = (const guint8 *)record + record_get_size(run, descriptor);

    if (descriptor->kind == OP_SEND) {
        op->id = cursor->next_message++;
        op->receive_completed = record->receive_completed;
        op->transfer_times = record_get_transfer_times(run, record);
        return;
    }
    op->receive_completed = TIME_NEVER;
    if (descriptor->kind == OP_RECEIVE) {
        op->id = record->send_index > 0
                     ? run->timeline->tasks[peer].first_send_index + record->send_index
                     : 0;
    } else if (descriptor->group != nullptr) {
        op->id = run->first_instances[descriptor->group->id] + record->instance;
        if (descriptor->async)
            op->transfer_times = record_get_transfer_times(run, record);
    } else {
        op->compute_time = record->compute_time;
    }
}

/* Moves to the next record that the cursor reports, and returns its descriptor, or null after the
 * last. */
static inline const OpDescriptor *seek_next_record(TaskCursor *cursor)
{
    const Schedule *schedule = cursor->run->schedule;
    for (;;) {
        guint32 opcode = chunk_get_opcode(cursor->next);
        if (G_UNLIKELY(opcode == OPCODE_NEXT_CHUNK)) {
            cursor->next = chunk_follow_link(cursor->next, cursor->run->arena);
        } else if (G_UNLIKELY(opcode == OPCODE_END)) {
            return cursor->flags & CURSOR_MARKERS ? &cursor->run->timeline->finish : nullptr;
        } else {
            const OpDescriptor *descriptor = schedule_get_descriptor(schedule, opcode);
            if (G_LIKELY(descriptor->kind < OP_ENTER_LOOP) || cursor->flags & CURSOR_MARKERS)
                return descriptor;
            cursor->next = (const OpRecord *)cursor->next + 1;
        }
    }
}

static inline void decode_record(TaskCursor *cursor, const OpDescriptor *descriptor, Op *op)
{
    if (G_LIKELY(descriptor->kind < OP_ENTER_LOOP)) {
        decode_operation(cursor, cursor->next, descriptor, op);
        return;
    }
    decode_marker(cursor, descriptor, op);
    if (descriptor->kind == OP_FINISH)
        cursor->flags = CURSOR_EVENTS;
    else
        cursor->next = (const OpRecord *)cursor->next + 1;
}

TaskCursor task_cursor_start(const Run *run, guint32 task, guint flags)
{
    const TaskTimeline *timeline = &run->timeline->tasks[task];
    return (TaskCursor){
        .run = run,
        .next = timeline->first_record,
        .next_message = timeline->first_send_index + 1,
        .task = task,
        .flags = (guint8)flags,
    };
}

bool task_cursor_next(TaskCursor *restrict cursor, Op *restrict op)
{
    const OpDescriptor *descriptor = seek_next_record(cursor);
    if (descriptor != nullptr)
        decode_record(cursor, descriptor, op);
    return descriptor != nullptr;
}

void timeline_release_pages(const Run *run)
{
    spill_arena_release_pages(run->arena);
    spill_arena_release_pages(run->schedule->arena);
}
