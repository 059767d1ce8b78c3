/* The checker's private interface. Checking continues after an error; only the first is stored. */
#pragma once

#include "lang/ast_internal.h"
#include "lang/eval.h"

/* Task groups have a separate namespace. */
typedef enum {
    NAMESPACE_VARIABLES,
    NAMESPACE_GROUPS,
    NAMESPACE_COUNT,
} Namespace;

/* A node of a list of symbols. */
typedef struct SymbolLink {
    struct SymbolLink *next;
    struct Symbol *symbol;
} SymbolLink;

typedef struct Symbol {
    struct Symbol *previous; /* declared before it, and still in scope */
    struct Symbol *shadowed; /* the outer symbol of the same name, or null */
    Lexeme name;
    Namespace name_space;
    Slot slot;
    bool used;
    bool affects_op_count; /* its value may change the operation count */
    bool is_random_task;
    guint uses;         /* the UseFlags that an expression inherits from it */
    SymbolLink *inputs; /* of a LET variable: the symbols in its value */
} Symbol;

typedef struct {
    Ast *ast;
    Eval *eval; /* for constants */
    GHashTable *symbols[NAMESPACE_COUNT];
    Symbol *last_symbol;
    /* A slot is free again only when its statement ends, so the parts of one statement may be
     * evaluated in any order. */
    Slot next_slot;
    const Symbol *candidate;    /* inside the condition of a SUCH THAT, its variable */
    guint depth;                /* of statements */
    bool has_side_effects;      /* accumulates Stmt.has_side_effects */
    bool has_random_op_count;   /* accumulates the negation of Stmt.has_deterministic_op_count */
    SymbolLink *binding_inputs; /* accumulates Symbol.inputs */
} Checker;

/* The syntactic context of an expression, which restricts what it may use. */
typedef struct {
    const char *name;
    guint forbidden; /* UseFlags */
    bool is_real;    /* it may be evaluated in floating point, so integer folding would be wrong */
    bool is_operand; /* an attribute of an operation; it cannot change the operation count */
    bool is_binding; /* the value of a LET variable, whose uses decide whether it is an operand */
    bool is_task_description;
    bool is_duration; /* evaluated by eval_duration(), so it may be a fraction */
    bool accepts_decimals;
} ExprContext;

/* Values available only in OUTPUTS and LOGS, or only to one task. */
constexpr int USES_OWN_STATE = USES_COUNTER | USES_MY_TASK;
/* Values that may differ between tasks. */
constexpr int USES_UNSHARED = USES_OWN_STATE | USES_RANDOM | USES_FILE;

/* scope.c */

/* Returns the UseFlags that a variable inherits from a value with `uses`. */
guint scope_get_inherited_uses(guint uses);
Symbol *scope_declare(Checker *checker, Namespace name_space, Lexeme name);
/* Null if it is not in scope. */
Symbol *scope_find(const Checker *checker, Namespace name_space, const char *name);
/* Marks the name as used. Fails and returns null if it is not in scope. */
Symbol *scope_use(Checker *checker, Namespace name_space, Lexeme name);
/* Removes the symbols that were declared after `scope_start`. */
void scope_leave(Checker *checker, const Symbol *scope_start);
/* Resolves a predeclared variable and returns its UseFlags. Returns 0 for any other name. */
guint scope_resolve_predeclared(Expr *variable);

/* expressions.c: each takes a list, which may be empty, and returns its UseFlags. */

guint check_exprs(Checker *checker, Expr *exprs, const ExprContext *context);
guint check_ranges(Checker *checker, Ranges *ranges, const ExprContext *context);
bool exprs_contain_name(const Expr *exprs, const char *name);
bool ranges_contain_name(const Ranges *ranges, const char *name);

/* output_items.c */
void check_output_items(Checker *checker, StmtInternal *statement);

/* parameters.c */
void check_parameters(Checker *checker);

/* communication.c */

/* Any description but ALL OTHER TASKS. Its variable stays in scope. */
void check_source_tasks(Checker *checker, TaskDescription *tasks);
/* A statement with a message specification. */
void check_communication(Checker *checker, StmtInternal *statement);
/* Records a task or processor that the pattern names by number. */
void record_named_task(Checker *checker, gint64 task, Span span);
