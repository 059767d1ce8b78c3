/* Each task's instruction list: the result of expansion and the input of the engine.
 *
 * A finished schedule is immutable, so several runs may share it. */
#pragma once

#include "base/containers/chunk_list.h"
#include "sim/schedule/operation.h"

constexpr int DESCRIPTORS_PER_PAGE = 1024;
/* Lower opcodes are descriptor indices. */
constexpr guint32 OPCODE_LOOP_BEGIN = OPCODE_END - 2;
constexpr guint32 OPCODE_LOOP_END = OPCODE_END - 1;

/* An operation or a marker. */
typedef struct {
    guint32 descriptor_index;
    guint32 peer; /* SEND, RECEIVE: the other task. Collectives: the task's rank in the group */
} Instruction;

/* Marks a peer that is stored as its offset from the task, modulo the task count. */
constexpr guint32 PEER_FLAG_RELATIVE = 1U << 31;

/* A list holds these and LoopBegin records. None depends on its address, so tasks whose records are
 * equal can share a list. */
typedef struct {
    guint32 opcode;  /* a descriptor index, OPCODE_LOOP_END or OPCODE_END */
    guint32 operand; /* Instruction.peer, which may be relative, or LoopBegin.depth */
} StoredInstruction;

/* Starts a body that is repeated up to the matching OPCODE_LOOP_END. */
typedef struct {
    guint32 opcode;         /* OPCODE_LOOP_BEGIN */
    guint32 depth;          /* the number of repeated bodies around this one */
    gint64 iteration_count; /* at least 2 */
} LoopBegin;

static inline guint32 schedule_get_record_size(gconstpointer record)
{
    return chunk_get_opcode(record) == OPCODE_LOOP_BEGIN ? sizeof(LoopBegin)
                                                         : sizeof(StoredInstruction);
}

static inline guint32 encode_relative_peer(guint32 peer, guint32 task, guint32 task_count)
{
    return PEER_FLAG_RELATIVE | (peer >= task ? peer - task : peer + task_count - task);
}

static inline Instruction decode_instruction(const StoredInstruction *stored, guint32 task,
                                             guint32 task_count)
{
    guint32 peer = stored->operand;
    if (peer & PEER_FLAG_RELATIVE)
        peer += task - PEER_FLAG_RELATIVE;
    return (Instruction){stored->opcode, peer >= task_count ? peer - task_count : peer};
}

/* The range of sizes for which one site uses one algorithm. */
typedef struct {
    const Site *site;
    const char *routine, *algorithm; /* as in --collectives */
    bool is_auto;
    gint64 min_bytes, max_bytes; /* as in OpDescriptor */
} AlgorithmUse;

typedef struct Schedule {
    const Source *source; /* that each Site.span refers to */
    guint32 task_count;
    SpillArena *arena;
    gconstpointer *first_instructions; /* by task */
    GPtrArray *descriptor_pages;       /* of DESCRIPTORS_PER_PAGE descriptors each */
    GPtrArray *sites, *groups;
    GArray *algorithm_uses;   /* AlgorithmUse, by site; empty under the logical clock */
    guint32 loop_depth_count; /* above every LoopBegin.depth */
    gint64 operation_count;
    gint64 max_message_bytes, max_tag;
    bool has_unfilled_timed_loop; /* it ran 3 times, under the logical clock */
    bool has_outputs, has_logs;
    const char *task_noun; /* "task", or "processor" if the program reassigns processors */
} Schedule;

Schedule *schedule_new(const Source *source, guint32 task_count);
void schedule_free(Schedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schedule, schedule_free)

/* Returns an arena for the records of one run. It shares the schedule's memory budget. */
SpillArena *schedule_create_run_arena(const Schedule *schedule);

static inline const OpDescriptor *schedule_get_descriptor(const Schedule *schedule, guint32 index)
{
    const OpDescriptor *page =
        g_ptr_array_index(schedule->descriptor_pages, index / DESCRIPTORS_PER_PAGE);
    return &page[index % DESCRIPTORS_PER_PAGE];
}
