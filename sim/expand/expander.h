/* The state of one expansion, shared by the files of this directory. Errors go to Eval.error. */
#pragma once

#include "lang/eval.h"
#include "sim/expand/algorithm_selection.h"
#include "sim/schedule/builder.h"
#include "sim/schedule/intern.h"

/* Accumulated over all executions of a statement. */
typedef enum {
    STATEMENT_EMITTED = 1 << 0,
    STATEMENT_MATCHED_NO_TASK = 1 << 1,
} StatementFlags;

/* Equal sends to consecutive targets, from one sender or from consecutive senders. */
typedef struct {
    guint32 first_sender, first_target;
    guint32 length : 31;
    guint32 sender_step : 1;
    guint32 descriptor_index;
    gint64 count; /* to each target */
} SendRun;

typedef struct {
    Eval *eval;
    const Settings *settings;
    const NetworkOracle *oracle;
    AlgorithmSelector *selector; /* borrowed */
    GPtrArray *node_groupings;   /* by Group.id; null until needed */
    Schedule *schedule;
    InternTable *intern_table;
    ScheduleBuilder builder;
    const Site **sites; /* two for each Stmt.id */

    const Site *parent;    /* the enclosing loop or top-level statement */
    const guint8 *allowed; /* by task, under IF MY TASK; null if all tasks execute */
    bool warmup;
    bool is_calibration; /* the schedule only measures the body of a timed loop */

    bool has_side_effects; /* some statement of the program has */
    /* Identifies the values of the enclosing FOR EACH variables, and the IF MY TASK branches. */
    guint64 scope_hash;
    GHashTable *calibration_cache; /* see calibrate_timed_loop() */

    gint64 bytes;                    /* of all sends */
    gint64 collective_message_count; /* inside rings and pipelines; they count as operations */
    gint64 iteration_count;          /* the loop iterations that were expanded individually */
    gint64 check_count;
    guint8 *statement_flags; /* StatementFlags, by Stmt.id */

    /* Buffers that the statements reuse. */
    TaskList executing_tasks, peers;
    SendRun *deferred; /* until the receives of their statement are emitted */
    gsize deferred_count, deferred_capacity;
    GArray *members, *captured;
} Expander;

void expander_init(Expander *expander, Eval *eval, const Settings *settings,
                   const NetworkOracle *oracle, AlgorithmSelector *selector);
/* Returns the schedule, or null if expansion failed. */
Schedule *expander_finish(Expander *expander);

/* Checks the limits, and returns false if expansion has failed for any reason. */
bool expander_check(Expander *expander, const Stmt *stmt);

/* Calls eval_tasks(), and sets STATEMENT_MATCHED_NO_TASK if the list is empty. */
void expander_eval_tasks(Expander *expander, const Stmt *stmt, const TaskDescription *tasks,
                         guint32 other_than, TaskList *list);
/* Returns a descriptor for the statement, without operands. */
OpDescriptor expander_make_descriptor(Expander *expander, const Stmt *stmt, OpKind kind);

static inline guint32 expander_get_processor(const Expander *expander, guint32 task)
{
    const guint32 *processor_of = expander->eval->processor_of;
    return processor_of != nullptr ? processor_of[task] : task;
}

static inline void expander_bind(Expander *expander, const TaskDescription *tasks, guint32 task)
{
    expander->eval->variables[tasks->variable] = task;
}

static inline bool expander_allows(const Expander *expander, guint32 task)
{
    return expander->allowed == nullptr || expander->allowed[task];
}

/* A sequence of equal operations, whose task and peer each advance by 0 or 1. */
typedef struct {
    guint32 descriptor_index;
    guint32 length;
    guint32 task, task_step;
    guint32 peer, peer_step;
    gint64 count; /* of each operation */
    /* Changes no result. It selects the encoding of the peer that is more likely to be the same for
     * other tasks, which then share a list. */
    bool is_relative;
    bool is_peer_task; /* the peer is a task, not a rank or 0 */
} OperationRun;

/* Appends the operations to the instruction lists of their tasks' processors. */
static inline void expander_emit(Expander *expander, OperationRun run)
{
    guint32 task_count = expander->eval->num_tasks;
    bool is_uniform = run.length > 1 && run.task_step == 1 && run.peer_step == run.is_relative &&
                      expander->allowed == nullptr && expander->eval->processor_of == nullptr;
    for (guint32 i = 0; i < run.length; i++, run.task += run.task_step, run.peer += run.peer_step) {
        if (!expander_allows(expander, run.task))
            continue;
        guint32 processor = expander_get_processor(expander, run.task);
        guint32 peer = run.is_peer_task ? expander_get_processor(expander, run.peer) : run.peer;
        StoredInstruction instruction = {
            run.descriptor_index,
            run.is_relative ? encode_relative_peer(peer, processor, task_count) : peer};
        if (is_uniform) {
            builder_append_range(&expander->builder, processor, processor + run.length, instruction,
                                 run.count);
            return;
        }
        builder_append(&expander->builder, processor, instruction, run.count);
    }
}

/* Returns how many of the `count` ascending, distinct `tasks` are consecutive with the first. */
static inline guint32 count_consecutive_tasks(const guint32 *tasks, guint32 count)
{
    if (tasks[count - 1] - tasks[0] == count - 1)
        return count;
    guint32 length = 1;
    while (tasks[length] == tasks[0] + length)
        length++;
    return length;
}

/* A message specification's values. */
typedef struct {
    gint64 count, bytes, tag;
} Payload;

/* messages.c */
Payload expand_payload(Expander *expander, const MessageSpec *spec);
void expand_send(Expander *expander, const Stmt *stmt);
void expand_receive(Expander *expander, const Stmt *stmt);

/* collectives.c */
/* Adds tasks to Expander.members, which collects the participants of the next collective. */
void expander_add_members(Expander *expander, const guint32 *tasks, guint32 count);
/* Sorts and deduplicates Expander.members, and returns the group of their processors. */
const Group *expander_intern_members(Expander *expander);
/* Adds the union of the targets of all executing tasks to Expander.members. */
void expander_add_targets(Expander *expander, const Stmt *stmt);
/* Emits the collective `count` times on Expander.members, and empties that array. It fills in the
 * descriptor's group and the ranks and algorithms of `operands`, whose padding must be zero. */
void expander_emit_collective(Expander *expander, OpDescriptor descriptor,
                              CollectiveOperands *operands, gint64 count);
/* In a loop, all tasks synchronize. */
void expand_sync(Expander *expander, const Stmt *stmt);
void expand_multicast(Expander *expander, const Stmt *stmt);
void expand_reduce(Expander *expander, const Stmt *stmt);
void expand_reduce_scatter(Expander *expander, const Stmt *stmt);

/* block_collectives.c */
void expand_gather(Expander *expander, const Stmt *stmt);
void expand_scatter(Expander *expander, const Stmt *stmt);
void expand_allgather(Expander *expander, const Stmt *stmt);
void expand_alltoall(Expander *expander, const Stmt *stmt);

/* local_statements.c: statements that involve no other task */
void expand_local_statement(Expander *expander, const Stmt *stmt);

/* limits.c */
/* Fails if `count` more operations in the open frames would exceed --max-events. */
bool expander_check_operation_limit(Expander *expander, const Stmt *stmt, gint64 count);
/* For a loop whose iterations differ only by random draws. It began at the operation count `start`,
 * and `done` of its iterations are expanded. */
void expander_check_random_iterations(Expander *expander, const Stmt *stmt, gint64 start,
                                      gint64 done, gint64 iteration_count);

/* A statement in which each of Expander.executing_tasks has a set of peers. */
typedef struct {
    const Stmt *stmt;
    const TaskDescription *tasks, *peers;
    gint64 operations_per_message;
    bool has_count_per_peer; /* the message count may depend on the peer */
    gint64 peer_count;       /* summed by the caller over the tasks so far */
    bool is_checked;
} FanOut;

/* Call before expanding the executing task at `index`. Fails early if the remaining tasks would
 * exceed --max-events. */
bool expander_check_fan_out(Expander *expander, FanOut *fan_out, guint32 index);

/* timed_loops.c */
/* Returns the number of iterations that fill `duration`, or 0 on failure. */
gint64 calibrate_timed_loop(Expander *expander, const Stmt *stmt, Time duration);

static inline guint64 extend_scope_hash(guint64 hash, guint64 value)
{
    hash = (hash + value + 1) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 32;
}

/* loops.c */
void expand_iterations(Expander *expander, const Stmt *stmt, gint64 iteration_count);
/* Also a region, which has the same markers. */
void expand_loop(Expander *expander, const Stmt *stmt);

/* expand.c */
void expand_statement(Expander *expander, const Stmt *stmt);
