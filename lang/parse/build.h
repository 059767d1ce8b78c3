/* Node constructors for the grammar's actions. On an error they set Ast.error and still return a
 * node; parsing stops at the next token. */
#pragma once

#include "lang/ast_internal.h"
#include "lang/eval/functions.h"

#include <string.h>

/* A node with the given fields. These expect a variable `ast`. */
#define NODE(Type, ...) ((Type *)memcpy(AST_NEW(ast, Type), &(Type){__VA_ARGS__}, sizeof(Type)))
#define ACTION(...) (&NODE(StmtInternal, .stmt = {__VA_ARGS__})->stmt)
#define STMT(node_kind, node_span, ...)                                                            \
    set_span_and_subject(ast, node_span, ACTION(.kind = (node_kind), __VA_ARGS__), nullptr)
#define RANGE(node_kind, node_span, ...)                                                           \
    set_range_depth(ast, NODE(Ranges, .kind = (node_kind), .span = (node_span), __VA_ARGS__))
#define STMT_INTERNAL(stmt) ((StmtInternal *)(stmt))

/* A unit is its size in bytes, except for these two. */
constexpr int UNIT_BIT = -1;
constexpr int UNIT_INTEGER = -2; /* 8 bytes in a message, 4 in a REDUCE */

typedef enum {
    BLOCKING_MODE_UNSPECIFIED,
    BLOCKING_MODE_SYNCHRONOUS,
    BLOCKING_MODE_ASYNCHRONOUS,
} BlockingMode;

/* build_expr.c */

/* Concatenates two short lists, either of which may be empty. */
Expr *join_exprs(Expr *first, Expr *second);
Expr *build_expr(Ast *ast, Span span, ExprKind kind, Expr *operands);
Expr *build_number(Ast *ast, Span span, gint64 number);
Expr *build_binary(Ast *ast, Span span, ExprKind kind, Expr *left, Expr *right);
Expr *build_negative(Ast *ast, Span span, Expr *value);
Expr *build_even(Ast *ast, Span span, Expr *value);
Expr *build_negation(Ast *ast, Expr *condition);
Expr *build_membership(Ast *ast, Span span, Expr *value, Ranges *ranges);
Expr *build_scaled(Ast *ast, Span span, Expr *amount, gint64 factor);
Expr *build_duration(Ast *ast, Expr *amount, Time unit);
Expr *build_bytes(Ast *ast, Span span, Expr *amount, gint64 unit);
Expr *build_string_tag(Ast *ast, Lexeme string);
Expr *build_call(Ast *ast, Span span, const BuiltinFunction *function, Expr *arguments);
Expr *build_mesh_call(Ast *ast, Span span, const BuiltinFunction *function, Expr *dimensions,
                      Expr *task, Expr *last);
/* Separators that are null take their default. */
Expr *build_file_call(Ast *ast, Span span, const BuiltinFunction *function, const char *path,
                      Expr *position, const char *column_separators, const char *row_separators);
Ranges *set_range_depth(Ast *ast, Ranges *range);

/* build_stmt.c */

Stmt *set_span_and_subject(Ast *ast, Span span, Stmt *stmt, TaskDescription *subject);
Stmt *build_transfer(Ast *ast, StmtKind kind, BlockingMode blocking_mode, MessageSyntax *message,
                     TaskDescription *peers);
Stmt *set_reception(Ast *ast, Span span, Stmt *send, BlockingMode blocking_mode,
                    MessageSyntax *reception);
Stmt *build_reduce(Ast *ast, BlockingMode blocking_mode, MessageSyntax *sent,
                   TaskDescription *peers, MessageSyntax *received);
Stmt *build_synchronize(Ast *ast, BlockingMode blocking_mode);
Stmt *build_region(Ast *ast, Span span, Lexeme name, Stmt *body);
Stmt *build_touch(Ast *ast, StmtKind kind, Expr *ignored_operands);
MessageSyntax *build_items(Ast *ast, Expr *count, Expr *alignment, Span type_span, gint64 type);
MessageSyntax *build_options(Ast *ast, Span span, VerificationMode verification, Expr *tag,
                             Expr *buffer);
MessageSyntax *set_message_options(Span span, MessageSyntax *message, const MessageSyntax *options);
/* Completes the columns of one measure, of which the first holds the value. */
void set_heading(Span span, OutputItem *columns, const OutputItem *heading);
void check_language_version(Ast *ast, Lexeme version);

/* backend_text.c */

/* Returns the collective that the text of `backend` calls, or else `backend`. Rejects any other
 * call of an MPI function. */
Stmt *translate_backend_statement(Ast *ast, Stmt *backend);
void check_backend_declaration(Ast *ast, Lexeme text);
