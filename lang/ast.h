/* The public AST of a checked program. Expressions are opaque: lang/eval.h evaluates them. */
#pragma once

#include "base/source.h"

typedef struct Expr Expr;     /* arithmetic or relational */
typedef struct Ranges Ranges; /* a list of ranges: {1, 2, ..., n}, {7} */
typedef struct Stmt Stmt;

/* The index of a variable in Eval.variables, valid while it is in scope. Slot 0 is
 * never read, so a binding without a name can write there. */
typedef guint32 Slot;

typedef enum {
    TASKS_ALL,
    TASKS_ALL_OTHER,
    TASKS_ONE,
    TASKS_SUCH_THAT,
    TASKS_RANGES,
    TASKS_GROUP,
} TaskDescriptionKind;

typedef struct {
    TaskDescriptionKind kind;
    Span span;
    const char *name; /* of its variable or group, or null */
    Slot variable;    /* set to each task's id */
    Expr *expr;       /* ONE: the task; SUCH_THAT: the condition */
    Ranges *ranges;
    guint32 group; /* GROUP: the Slot of its LET binding */
} TaskDescription;

/* The attributes of a message that affect a simulation. None of the expressions is null. */
typedef struct {
    Expr *count; /* messages; in a REDUCE or REDUCE_SCATTER, items */
    Expr *bytes; /* of one message or item, with the unit applied */
    Expr *tag;   /* a string tag is replaced by its hash */
    bool async;
} MessageSpec;

typedef enum {
    AGGREGATE_NONE,
    AGGREGATE_ONLY,
    AGGREGATE_MEAN,
    AGGREGATE_HARMONIC_MEAN,
    AGGREGATE_GEOMETRIC_MEAN,
    AGGREGATE_MEDIAN,
    AGGREGATE_MEDIAN_DEVIATION,
    AGGREGATE_STANDARD_DEVIATION,
    AGGREGATE_VARIANCE,
    AGGREGATE_SUM,
    AGGREGATE_MINIMUM,
    AGGREGATE_MAXIMUM,
    AGGREGATE_FINAL,
    AGGREGATE_PERCENTILE,
    AGGREGATE_HISTOGRAM,
} Aggregate;

/* A term of OUTPUTS or BACKEND EXECUTES (a value or a text), or a column of LOGS (both). */
typedef struct OutputItem {
    struct OutputItem *next;
    Span span;
    Expr *value;
    const char *text; /* valid UTF-8 */
    bool is_key;      /* THE VALUE OF text */
    Aggregate aggregate;
    Expr *percentile;
} OutputItem;

typedef struct Binding Binding; /* the list in a LET */

typedef enum {
    STMT_BLOCK,
    STMT_FOR_COUNT,
    STMT_FOR_TIME,
    STMT_FOR_EACH,
    STMT_REGION,
    STMT_LET,
    STMT_IF,
    STMT_ASSERT,
    STMT_SEND,
    STMT_RECEIVE,
    STMT_AWAIT,
    STMT_SYNC,
    STMT_MULTICAST,
    STMT_REDUCE,
    STMT_GATHER,
    STMT_SCATTER,
    STMT_ALLGATHER,
    STMT_ALLTOALL,
    STMT_REDUCE_SCATTER,
    STMT_COMPUTE,
    STMT_SLEEP,
    STMT_TOUCH,
    STMT_TOUCH_BUFFER,
    STMT_OUTPUT,
    STMT_LOG,
    STMT_AGGREGATE,
    STMT_RESET,
    STMT_STORE,
    STMT_RESTORE,
    STMT_ASSIGN,
    STMT_BACKEND,
} StmtKind;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): fields are grouped by purpose */
struct Stmt {
    StmtKind kind;
    guint32 id; /* index in Program.stmts_by_id */
    Span span;
    guint32 line; /* of its first token */
    Stmt *next;   /* in its block, or at the top level */
    /* It or a statement inside it draws a random number or reassigns a processor, so two
     * executions with equal variables may differ. */
    bool has_side_effects;
    /* All executions with equal variables emit the same number of operations, whatever the random
     * draws and the processor map: these affect at most sizes, tags, durations and output. */
    bool has_deterministic_op_count;

    TaskDescription *tasks; /* the tasks that execute it */
    TaskDescription
        *peers; /* after TO or FROM; null in a collective whose sources are its targets */
    MessageSpec message;
    bool unsuspecting;  /* SEND */
    bool receive_async; /* SEND: the implicit receive, inherited unless WHO RECEIVES IT sets it */
    Expr *receive_tag;  /* SEND: may use both sides' variables; null means message.tag */
    bool senders_first; /* RECEIVE: the receivers are described in terms of the sender */
    bool peers_depend;  /* one side's description reads the other side's variable */
    bool has_uniform_message; /* `message` and `receive_tag` read no task variable */
    bool message_uses_peer;   /* SEND, GATHER, SCATTER, ALLTOALL: `message` reads the variable of
                                 `peers` */

    /* FOR_COUNT: repetitions. FOR_TIME, COMPUTE, SLEEP: a duration, for eval_duration().
     * ASSIGN: the processor, or null for a random one. */
    Expr *amount;
    Expr *warmup; /* of the same kind, or null */
    bool synchronize;

    Slot variable;              /* FOR_EACH; 0 if the body never reads it */
    bool has_constant_op_count; /* FOR_COUNT, FOR_EACH: all iterations emit equally many */
    Ranges *ranges;
    Binding *bindings;
    Expr *condition;  /* IF, ASSERT */
    bool per_task;    /* IF: the condition uses MY TASK */
    const char *text; /* ASSERT; REGION: its name, in valid UTF-8 */
    Stmt *body;       /* BLOCK: its first statement, or null */
    Stmt *else_body;

    OutputItem *items;     /* OUTPUT, LOG, BACKEND; one item per aggregate function */
    guint32 capture_count; /* see eval_capture() */
};
