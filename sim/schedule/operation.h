/* The operands and the source location of an operation. Nothing here refers to the AST.
 *
 * From the schedule on, "task" means processor: expansion has applied reassignments. */
#pragma once

#include "base/source.h"
#include "base/time.h"

constexpr guint32 NO_TASK = G_MAXUINT32;

typedef enum : guint8 {
    OP_NONE,
    /* Local operations. */
    OP_AGGREGATE,
    OP_BACKEND,
    OP_COMPUTE,
    OP_LOG,
    OP_NEWSTMT, /* starts a top-level statement */
    OP_OUTPUT,
    OP_PROCSTMT, /* IS ASSIGNED TO */
    OP_RESET,
    OP_RESTORE,
    OP_SLEEP,
    OP_STORE,
    OP_TOUCH,
    /* Point-to-point operations. */
    OP_SEND,
    OP_RECEIVE,
    OP_WAIT_ALL,
    /* Collectives, in the order of CollectiveKind. */
    OP_SYNC,
    OP_MCAST,
    OP_REDUCE,
    OP_GATHER,
    OP_SCATTER,
    OP_ALLGATHER,
    OP_ALLTOALL,
    OP_REDUCE_SCATTER,
    /* Markers, which take no time. They come last. */
    OP_ENTER_LOOP, /* once before all iterations, on the tasks that have an operation in the loop */
    OP_LEAVE_LOOP,
    OP_FINISH, /* after a task's last operation */
} OpKind;

/* What a task is doing during an operation. */
typedef enum : guint8 {
    STATE_RUNNING, /* any local operation */
    STATE_SEND,
    STATE_RECEIVE,
    STATE_ASYNC_SEND,
    STATE_ASYNC_RECEIVE,
    STATE_AWAIT,
    STATE_SYNC,
    STATE_COLLECTIVE, /* any collective but a synchronization */
    STATE_COUNT,
} TaskState;

/* "running", "send", "receive", "async_send", "async_receive", "await", "sync", "collective" */
const char *task_state_get_name(TaskState state);

/* A node of the tree statement > loop > operation. A SEND statement has two: its sends and its
 * implicit receives. */
typedef struct Site {
    guint32 id;  /* index in Run.sites; a parent comes before its children */
    OpKind kind; /* OP_NEWSTMT for a top-level statement, OP_ENTER_LOOP for a loop */
    TaskState state;
    const struct Site *parent; /* null for a top-level statement */
    guint32 depth;             /* 0 for a top-level statement */
    guint32 statement;         /* which top-level statement it is in, from 1 */
    guint32 stmt_id;           /* Stmt.id, for the writers of OUTPUTS and LOGS */
    Span span;                 /* of the statement */
    guint32 line;
    bool is_async;
    bool is_region;           /* its kind is OP_ENTER_LOOP, as it has the same markers */
    bool is_implicit_receive; /* the receives of a SEND statement */
    bool has_unequal_blocks;  /* some operation has CollectiveOperands.block_sizes */
    /* "stmt", "loop", "region", "send", "isend", "compute", "allgather", "iallgather", ... */
    const char *mnemonic;
    /* "stmt2_L5", "loop_L5", "send_L6"; for a region, the pattern's own text, in valid UTF-8. */
    char *name;
} Site;

/* A distinct set of tasks. A member's index is its rank. */
typedef struct {
    guint32 id; /* index in Run.groups, which is in order of first use */
    /* From 1, by lowest member and then by first use, for a set that is some collective's whole
     * membership; 0 for a set that is only part of one. */
    guint32 communicator;
    guint32 size;
    guint32 members[]; /* ascending */
} Group;

/* The task's rank, or NO_TASK if it is not a member. */
guint32 group_get_rank(const Group *group, guint32 task);

typedef struct NodeGrouping NodeGrouping; /* sim/collectives/node_grouping.h */

/* A REDUCE may be a reduce and then a broadcast. */
constexpr int COLLECTIVE_PHASES_MAX = 2;

/* The further operands of a collective. Equal sets are the same Group. */
typedef struct {
    /* No target can complete before every source has entered. */
    const Group *sources; /* null: the root alone */
    const Group *targets; /* null: every member but the root */
    /* A REDUCE that is not an allreduce: the sources and the root. Else null. */
    const Group *reduce_group;
    /* By phase; null unless reassignment makes the order of tasks differ from that of processors.
     * For a group of size n: its processors in task order, then the n inverse indices. */
    const guint32 *rank_orders[COLLECTIVE_PHASES_MAX];
    /* By phase; null unless the run has nodes or the algorithm needs it. */
    const NodeGrouping *node_groupings[COLLECTIVE_PHASES_MAX];
    /* Null if all blocks are equal. ALLTOALL: an n x n matrix, by sender and then by receiver.
     * GATHER, SCATTER, ALLGATHER: n + 1 prefix sums. Both are in task order. */
    const gint64 *block_sizes;
    gint64 tag;                               /* never negative */
    gint64 segment_size;                      /* of a pipelined algorithm */
    guint32 item_size;                        /* REDUCE, REDUCE_SCATTER: 1, 2, 4 or 8; else 1 */
    guint8 algorithms[COLLECTIVE_PHASES_MAX]; /* by phase: an index into RoutineType.algorithms */
} CollectiveOperands;

/* The operands of an operation except its task and peer. Equal operations share one descriptor. */
typedef struct {
    const Site *site;
    OpKind kind;
    TaskState state;
    bool async;
    bool warmup;  /* in warm-up repetitions, or their synchronization */
    guint32 root; /* collectives: a member, or NO_TASK */
    union {
        /* SEND, RECEIVE, MCAST, REDUCE, REDUCE_SCATTER: of the whole message or vector. The other
         * collectives: of one block, or their mean if they differ; 0 for SYNC. */
        gint64 bytes;
        Time duration; /* local operations: before noise */
    };
    union {
        gint64 tag;                         /* SEND, RECEIVE; never negative */
        const CollectiveOperands *operands; /* collectives */
        const double *captured;             /* OUTPUT, LOG: see eval_capture() */
    };
    const Group *group; /* collectives: all participants */
} OpDescriptor;
