/* The stream of tokens between the scanner and the grammar. */
#pragma once

#include "grammar.h"

typedef struct {
    yytoken_kind_t kind;
    YYSTYPE value;
    Span span;
} Token;

struct Parser {
    Ast *ast;
    void *scanner;
    char *text;        /* the scanner's own copy */
    GHashTable *names; /* identifier -> offset of its first occurrence */
    Token lookahead[3];
    guint lookahead_count;
    Token recent[3]; /* the current token, then its two predecessors */
    guint bracket_depth;
};

/* In scanner.l. A lexical error sets Ast.error and returns TOKEN_YYerror. */
void scanner_open(Parser *parser);
yytoken_kind_t scanner_next(Token *token, void *yyscanner);
void scanner_close(Parser *parser);

/* Sets the token's value, and returns TOKEN_NAME or the kind of a built-in function. */
yytoken_kind_t scanner_classify_identifier(Parser *parser, Token *token, char *text);
/* Returns a lookahead token. `distance` is 0 for the next token, and at most 2. */
const Token *parser_peek(Parser *parser, guint distance);
int yylex(YYSTYPE *value, Span *span, Parser *parser);

typedef struct {
    yytoken_kind_t kind;
    const char *name; /* a keyword's is in capitals */
    bool expected;
} GrammarTerminal;

/* In syntax_error.c. Reports the current token, given all terminals of the grammar. */
void report_syntax_error(Parser *parser, const GrammarTerminal *terminals, guint count);

/* In hints.c. Each returns null if it has no hint. The specific hint, a new string, takes
 * precedence over a spelling suggestion, which takes precedence over the general hint. */
char *find_specific_hint(Parser *parser, const GrammarTerminal *terminals);
const char *find_general_hint(Parser *parser, const GrammarTerminal *terminals);
