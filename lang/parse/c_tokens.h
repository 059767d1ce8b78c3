/* Splits BACKEND text into C tokens. */
#pragma once

#include "lang/ast_internal.h"

typedef enum {
    C_TOKEN_END,
    C_TOKEN_WORD,   /* an identifier, a keyword or a number */
    C_TOKEN_SPLICE, /* an expression of the pattern */
    C_TOKEN_OTHER,  /* a string or character literal, or one punctuation character */
} CTokenKind;

typedef struct {
    CTokenKind kind;
    const char *text; /* never null; it lives as long as the Ast */
    Expr *value;      /* SPLICE */
} CToken;

/* Returns a new array of CToken for the concatenation of `items`, without comments. Its last
 * element is a C_TOKEN_END. */
GArray *c_tokens_scan(Ast *ast, const OutputItem *items);

static inline bool c_token_equals(const CToken *token, const char *text)
{
    return g_str_equal(token->text, text);
}

/* If `token` starts a call of an MPI function with any prefix, as in PMPI_Send( or UNION_MPI_Send(,
 * returns the name after MPI_. Otherwise returns null. */
const char *c_token_get_mpi_function(const CToken *token);
