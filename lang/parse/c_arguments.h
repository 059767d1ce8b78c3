/* Interprets the arguments of an MPI call in BACKEND text. */
#pragma once

#include "lang/parse/c_tokens.h"

/* The tokens from `begin` up to `end`, which is the comma or parenthesis after the argument. */
typedef struct {
    const CToken *begin, *end;
} CArgument;

/* Returns the expression for an int argument, or null unless it consists of literals, splices,
 * casts, sizeof and + - * /. Its nodes have the location `span`. */
Expr *c_argument_parse_integer(Ast *ast, Span span, CArgument argument);
/* Returns the size in bytes of a predefined MPI datatype, or 0 for any other argument. */
gint64 c_argument_get_datatype_size(CArgument argument);
bool c_argument_is_world(CArgument argument);
