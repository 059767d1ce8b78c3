/* The AST nodes that are private to lang/, and the arena that owns all nodes. */
#pragma once

#include "lang/program.h"

typedef struct BuiltinFunction BuiltinFunction;
typedef struct DataTable DataTable;

/* Slot 0 is for unnamed bindings. */
enum {
    SLOT_NUM_TASKS = 1,
    SLOT_FIRST_FREE,
};

/* An identifier, in lower case, or a string, with its escapes decoded. Equal identifiers share
 * one `text`. */
typedef struct {
    const char *text;
    Span span;
} Lexeme;

/* The parser lowers the other operators to these: -x is x * -1, and IS EVEN is 2 DIVIDES. */
typedef enum : guint8 {
    EXPR_NUMBER,
    EXPR_DECIMAL,  /* a literal with a decimal point */
    EXPR_DURATION, /* its operand, times `number` picoseconds */
    EXPR_VARIABLE,
    EXPR_MY_TASK,
    EXPR_COUNTER,
    EXPR_CAPTURED, /* a value that eval_capture() stored */
    EXPR_CALL,
    EXPR_REAL,
    EXPR_CHOICE, /* the condition, then the two branches */
    EXPR_AND,
    EXPR_OR,
    EXPR_IN,

    /* These evaluate both operands, and then call operator_apply(). */
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_MODULO,
    EXPR_POWER,
    EXPR_SHIFT_LEFT,
    EXPR_SHIFT_RIGHT,
    EXPR_BIT_AND,
    EXPR_BIT_OR,
    EXPR_BIT_XOR,
    EXPR_EQUAL,
    EXPR_UNEQUAL,
    EXPR_LESS,
    EXPR_LESS_OR_EQUAL,
    EXPR_GREATER,
    EXPR_GREATER_OR_EQUAL,
    EXPR_DIVIDES,
    EXPR_SAME_COUNT, /* the counts on the two sides of a REDUCE, which must agree */
    EXPR_KIND_COUNT,
} ExprKind;

/* What a value depends on. With none of these, it is a constant. */
typedef enum {
    USES_VARIABLE = 1 << 0,
    USES_CANDIDATE = 1 << 1, /* the variable of the SUCH THAT around it */
    USES_TASK_COUNT = 1 << 2,
    USES_MY_TASK = 1 << 3,
    USES_COUNTER = 1 << 4,
    USES_RANDOM = 1 << 5,
    USES_FILE = 1 << 6,
    USES_STATIC_FILE = 1 << 7,
    USES_PROCESSOR_MAP = 1 << 8,
    USES_TASK_VARIABLE = 1 << 9,    /* the variable of a task description */
    USES_RANDOM_VARIABLE = 1 << 10, /* a variable whose value depends on a random draw */
} UseFlags;

struct Expr {
    ExprKind kind;
    bool has_leaf_operands; /* two, each a number or a variable; set by the checker */
    guint16 depth;          /* of its subtree */
    guint16 uses;           /* UseFlags, once checked */
    Span span;
    Expr *operands;
    Expr *next; /* among the operands, or in another list */
    union {
        gint64 number;
        double decimal;
        guint32 index;         /* VARIABLE: its Slot; COUNTER: its Counter; CAPTURED: its index */
        guint32 periodic_mask; /* a mesh function: bit d is set if dimension d is periodic */
        DataTable *table;      /* FILE_DATA */
    };
    union {
        const char *name;
        const BuiltinFunction *function;
        Ranges *ranges;
    };
};

/* One FOR EACH of a list comprehension. */
typedef struct Generator {
    struct Generator *next;
    Lexeme name;
    Slot variable;
    Ranges *ranges;
} Generator;

typedef enum {
    RANGE_LIST,          /* {terms} */
    RANGE_PROGRESSION,   /* {terms, ..., bound} */
    RANGE_INTERVAL,      /* [terms, bound] */
    RANGE_COMPREHENSION, /* {terms generators WHERE filter} */
} RangeKind;

/* A node of a linked list of ranges. */
struct Ranges {
    Ranges *next;
    RangeKind kind;
    guint16 depth;
    guint16 uses;     /* on the first range, for the whole list */
    guint16 own_uses; /* for this range alone */
    Span span;
    Expr *terms;
    Expr *bound;
    Generator *generators;
    Expr *filter; /* or null */
};

/* Binds a value, a task group or, when it has neither, a random task. */
struct Binding {
    Binding *next;
    Lexeme name;
    Slot variable; /* also identifies a group */
    Expr *value;
    TaskDescription *tasks;
    Expr *min, *max, *excluded; /* of a random task; each may be null */
    bool has_exclusive_bounds;  /* `min` and `max` are excluded */
};

typedef enum {
    VERIFICATION_UNSPECIFIED,
    VERIFICATION_OFF,
    VERIFICATION_ON,
} VerificationMode;

/* A message specification as parsed. Omitted attributes are null. */
typedef struct {
    Span span;
    Expr *count, *bytes, *tag;
    Expr *alignment, *buffer; /* lists; checked, but without effect on a simulation */
    VerificationMode verification;
} MessageSyntax;

/* A subexpression of an item of OUTPUTS or LOGS that reads no counter. */
typedef struct Capture {
    struct Capture *next;
    Expr expr;
    bool is_conditional; /* a counter decides whether its value is used */
} Capture;

/* Every Stmt is the first member of a StmtInternal. */
typedef struct {
    Stmt stmt;
    Lexeme name; /* FOR_EACH */
    MessageSyntax *sent, *received;
    Expr *ignored_operands; /* TOUCH: a list; checked, but without effect on a simulation */
    Expr *ignored_splices;  /* the same, for a collective that was read from BACKEND text */
    Capture *captures;
} StmtInternal;

typedef struct Declaration {
    struct Declaration *next;
    Lexeme name, description, long_option, short_option;
    Expr *default_value;
} Declaration;

/* Every Program is the first member of an Ast. */
typedef struct {
    Program program;
    Declaration *declarations;
    NamedTasks constant_tasks; /* named by constants, whether reachable or not */
    bool has_assignments;      /* of tasks to processors */
    gint64 table_cell_count;   /* of all `tables` */
    GError *error;             /* the first error found */

    GStringChunk *strings;
    GHashTable *tables; /* a DataTable for each distinct file and separators */
    GPtrArray *blocks;  /* the arena's memory blocks */
    char *next_unused;
    gsize remaining_bytes;
} Ast;

Ast *ast_new(const Source *source);
void ast_free(Ast *ast);

/* Returns zeroed memory that lives as long as `ast`. */
void *ast_allocate(Ast *ast, gsize size);
#define AST_NEW(ast, Type) ((Type *)ast_allocate(ast, sizeof(Type)))

/* Sets Ast.error at `span`, unless it is already set. */
void ast_set_error(Ast *ast, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);
void ast_add_warning(Ast *ast, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);
