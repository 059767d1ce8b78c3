/* Reads the instruction lists of a schedule. A task's position starts at its entry in
 * Schedule.first_instructions. */
#pragma once

#include "sim/schedule/schedule.h"

/* A loop that a task is in. */
typedef struct {
    gconstpointer body;
    gint64 remaining_count; /* iterations, including the current one */
} LoopState;

typedef struct {
    const Schedule *schedule;
    LoopState *loops; /* by LoopBegin.depth, then by task */
} ScheduleReader;

ScheduleReader schedule_reader_make(const Schedule *schedule);
void schedule_reader_clear(ScheduleReader *reader);

/* Stores the task's next operation or marker in `instruction`, and advances `position`. Returns
 * false after the last. */
static inline bool schedule_reader_fetch(const ScheduleReader *reader, guint32 task,
                                         gconstpointer *position, Instruction *instruction)
{
    const Schedule *schedule = reader->schedule;
    for (;;) {
        const StoredInstruction *stored = *position;
        if (G_LIKELY(stored->opcode < OPCODE_LOOP_BEGIN)) {
            *instruction = decode_instruction(stored, task, schedule->task_count);
            *position = stored + 1;
            return true;
        }
        if (stored->opcode == OPCODE_END)
            return false;
        if (stored->opcode == OPCODE_NEXT_CHUNK) {
            *position = chunk_follow_link(stored, schedule->arena);
            continue;
        }
        LoopState *loop = &reader->loops[(gsize)stored->operand * schedule->task_count + task];
        if (stored->opcode == OPCODE_LOOP_END) {
            *position = --loop->remaining_count > 0 ? loop->body : stored + 1;
        } else {
            const LoopBegin *begin = *position;
            *loop = (LoopState){begin + 1, begin->iteration_count};
            *position = loop->body;
        }
    }
}

/* Advances `position` past the marker that leaves `loop`, which encloses it, without repeating any
 * loop. Returns the marker's descriptor index. */
guint32 schedule_skip_loop(const Schedule *schedule, gconstpointer *position, const Site *loop);

/* Returns false to stop. */
typedef bool InstructionVisitor(Instruction instruction, gint64 trip_count, void *data);

/* Visits the task's instructions without unrolling loops: a body is visited for its first
 * iteration, and then once for all the others. Returns false if `visit` did. */
bool schedule_visit_instructions(const Schedule *schedule, guint32 task, InstructionVisitor *visit,
                                 void *data);
