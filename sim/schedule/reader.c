#include "sim/schedule/reader.h"

#include "base/saturating.h"

ScheduleReader schedule_reader_make(const Schedule *schedule)
{
    return (ScheduleReader){
        schedule, g_new(LoopState, (gsize)schedule->loop_depth_count * schedule->task_count)};
}

void schedule_reader_clear(ScheduleReader *reader)
{
    g_clear_pointer(&reader->loops, g_free);
}

guint32 schedule_skip_loop(const Schedule *schedule, gconstpointer *position, const Site *loop)
{
    for (;;) {
        const guint8 *record = chunk_find_record(*position, schedule->arena);
        *position = record + schedule_get_record_size(record);
        guint32 opcode = chunk_get_opcode(record);
        if (opcode >= OPCODE_LOOP_BEGIN)
            continue;
        const OpDescriptor *descriptor = schedule_get_descriptor(schedule, opcode);
        if (descriptor->kind == OP_LEAVE_LOOP && descriptor->site == loop)
            return opcode;
    }
}

typedef struct {
    const Schedule *schedule;
    guint32 task;
    InstructionVisitor *visit;
    void *data;
} Traversal;

/* Visits up to the end of the loop body or of the list, and advances `position` past a body. */
static bool visit_body(const Traversal *traversal, gconstpointer *position, gint64 trip_count)
{
    const Schedule *schedule = traversal->schedule;
    for (const StoredInstruction *stored;
         (stored = chunk_find_record(*position, schedule->arena)) != nullptr;) {
        *position = (const guint8 *)stored + schedule_get_record_size(stored);
        if (stored->opcode == OPCODE_LOOP_END)
            break;
        if (stored->opcode == OPCODE_LOOP_BEGIN) {
            gconstpointer body = *position;
            gint64 repeat_count = ((const LoopBegin *)stored)->iteration_count - 1;
            if (!visit_body(traversal, &body, trip_count) ||
                !visit_body(traversal, position, saturating_multiply(trip_count, repeat_count)))
                return false;
        } else if (!traversal->visit(
                       decode_instruction(stored, traversal->task, schedule->task_count),
                       trip_count, traversal->data)) {
            return false;
        }
    }
    return true;
}

bool schedule_visit_instructions(const Schedule *schedule, guint32 task, InstructionVisitor *visit,
                                 void *data)
{
    gconstpointer position = schedule->first_instructions[task];
    return visit_body(&(Traversal){schedule, task, visit, data}, &position, 1);
}
