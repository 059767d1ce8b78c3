#include "lang/parse/tokens.h"

#include "lang/eval/functions.h"
#include "lang/language_limits.h"
#include "lang/parse/parse.h"

void parse_program(Ast *ast)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_direct_hash, g_direct_equal);
    Parser parser = {.ast = ast, .names = names};
    scanner_open(&parser);
    (void)yyparse(&parser, ast); /* a failure sets ast->error */
    scanner_close(&parser);
}

yytoken_kind_t scanner_classify_identifier(Parser *parser, Token *token, char *text)
{
    static const yytoken_kind_t token_by_syntax[] = {
        [SYNTAX_PLAIN] = TOKEN_FUNCTION,
        [SYNTAX_MESH] = TOKEN_MESH_FUNCTION,
        [SYNTAX_NEIGHBOR] = TOKEN_NEIGHBOR_FUNCTION,
        [SYNTAX_FILE] = TOKEN_FILE_FUNCTION,
    };

    for (char *letter = text; *letter; letter++)
        *letter = g_ascii_tolower(*letter);
    char *name = g_string_chunk_insert_const(parser->ast->strings, text);
    if (!g_hash_table_contains(parser->names, name)) {
        token->value.function = function_find(name);
        if (token->value.function)
            return token_by_syntax[token->value.function->syntax];
        g_hash_table_insert(parser->names, name, GUINT_TO_POINTER(token->span.begin));
    }
    token->value.lexeme = (Lexeme){name, token->span};
    return TOKEN_NAME;
}

static void scan_token(Parser *parser, Token *token)
{
    token->kind = scanner_next(token, parser->scanner);
}

const Token *parser_peek(Parser *parser, guint distance)
{
    while (parser->lookahead_count <= distance)
        scan_token(parser, &parser->lookahead[parser->lookahead_count++]);
    return &parser->lookahead[distance];
}

static void consume_token(Parser *parser, Token *token)
{
    if (parser->lookahead_count == 0) {
        scan_token(parser, token);
        return;
    }
    *token = parser->lookahead[0];
    parser->lookahead[0] = parser->lookahead[1];
    parser->lookahead[1] = parser->lookahead[2];
    parser->lookahead_count--;
}

/* A '-' before a keyword joins two words, as in 64-BYTE, unless the keyword starts a value. */
static bool is_hyphen(Parser *parser)
{
    yytoken_kind_t next = parser_peek(parser, 0)->kind;
    if (next == TOKEN_BITS)
        return parser_peek(parser, 1)->kind != TOKEN_OPEN;
    return next >= FIRST_KEYWORD && next != TOKEN_MY && next != TOKEN_REAL;
}

static bool is_torus_mark(Parser *parser)
{
    yytoken_kind_t next = parser_peek(parser, 0)->kind;
    return next == TOKEN_COMMA || next == TOKEN_CLOSE;
}

static bool is_unreserved_verb(yytoken_kind_t kind)
{
    return kind == TOKEN_GATHERS || kind == TOKEN_SCATTERS || kind == TOKEN_ALLGATHERS ||
           kind == TOKEN_ALLTOALLS;
}

/* Whether a count of messages or items may start with this token, and no expression continue. */
static bool starts_count(yytoken_kind_t kind)
{
    switch (kind) {
    case TOKEN_A:
    case TOKEN_NUMBER:
    case TOKEN_DECIMAL:
    case TOKEN_NAME:
    case TOKEN_NANOSECONDS:
    case TOKEN_OPEN:
    case TOKEN_NOT:
    case TOKEN_MY:
    case TOKEN_REAL:
    case TOKEN_BITS:
    case TOKEN_FUNCTION:
    case TOKEN_MESH_FUNCTION:
    case TOKEN_NEIGHBOR_FUNCTION:
    case TOKEN_FILE_FUNCTION:
        return true;
    default:
        return false;
    }
}

/* After ALL TASKS, a word such as GATHER is the verb if a count follows, and else the variable. */
static bool is_task_variable(Parser *parser)
{
    const Token *token = parser->recent;
    if (token[2].kind != TOKEN_ALL || token[1].kind != TOKEN_TASKS)
        return false;
    yytoken_kind_t next = parser_peek(parser, 0)->kind;
    return !starts_count(next) && next != TOKEN_PLUS_SIGN && next != TOKEN_MINUS;
}

/* REDUCE-SCATTER has no spaces and is followed by a count. Otherwise, as in REDUCE -scatter + 9
 * INTEGERS, the count starts with the negation of a variable. */
static bool is_reduce_scatter(Parser *parser)
{
    const Token *hyphen = parser_peek(parser, 0);
    if (hyphen->kind != TOKEN_MINUS || hyphen->span.begin != parser->recent->span.end)
        return false;
    const Token *word = parser_peek(parser, 1);
    if (word->kind != TOKEN_SCATTERS || word->span.begin != hyphen->span.end)
        return false;
    yytoken_kind_t next = parser_peek(parser, 2)->kind;
    return starts_count(next) || is_unreserved_verb(next);
}

static void join_reduce_scatter(Parser *parser, Token *token)
{
    guint32 begin = token->span.begin;
    consume_token(parser, token);
    consume_token(parser, token);
    token->kind = TOKEN_REDUCE_SCATTERS;
    token->span.begin = begin;
}

static void track_bracket_depth(Parser *parser, const Token *token)
{
    if (token->kind == TOKEN_CLOSE || token->kind == TOKEN_CLOSE_BRACE)
        parser->bracket_depth--;
    else if (token->kind == TOKEN_OPEN || token->kind == TOKEN_OPEN_BRACE)
        if (++parser->bracket_depth > MAX_NESTING)
            ast_set_error(parser->ast, token->span,
                          "bracket nesting exceeds the limit of %d levels", MAX_NESTING);
}

int yylex(YYSTYPE *value, Span *span, Parser *parser)
{
    Token *token = parser->recent;
    token[2] = token[1];
    token[1] = token[0];
    consume_token(parser, token);
    if (token->kind == TOKEN_MINUS && is_hyphen(parser))
        consume_token(parser, token);
    else if (token->kind == TOKEN_STAR && is_torus_mark(parser))
        token->kind = TOKEN_TORUS_MARK;
    else if (token->kind == TOKEN_REDUCES && is_reduce_scatter(parser))
        join_reduce_scatter(parser, token);
    else if (is_unreserved_verb(token->kind) && is_task_variable(parser))
        token->kind = TOKEN_NAME;
    else if (token->kind == TOKEN_END)
        token->span = (Span){token[1].span.end, token[1].span.end};
    track_bracket_depth(parser, token);
    *value = token->value;
    *span = token->span;
    return parser->ast->error ? TOKEN_YYerror : token->kind;
}
