#include "lang/parse/c_tokens.h"

#include <string.h>

/* Stands for an expression in the concatenated text, which is otherwise valid UTF-8. */
static constexpr char SPLICE_MARK = '\xFF';

static const char *skip_past(const char *cursor, const char *terminator)
{
    while (*cursor && strncmp(cursor, terminator, strlen(terminator)) != 0)
        cursor++;
    return *cursor ? cursor + strlen(terminator) : cursor;
}

/* Returns `cursor` if no blank or comment starts there. */
static const char *skip_blank(const char *cursor)
{
    if (cursor[0] == '/' && cursor[1] == '*')
        return skip_past(cursor + 2, "*/");
    if (cursor[0] == '/' && cursor[1] == '/')
        return skip_past(cursor, "\n");
    return cursor + g_ascii_isspace(*cursor);
}

/* As in C, a literal cannot span lines. */
static const char *skip_literal(const char *cursor)
{
    char quote = *cursor++;
    while (*cursor && *cursor != quote && *cursor != '\n')
        cursor += cursor[0] == '\\' && cursor[1] ? 2 : 1;
    return cursor + (*cursor == quote);
}

static const char *skip_word(const char *cursor)
{
    bool is_number = g_ascii_isdigit(*cursor); /* which may have digit separators */
    while (g_ascii_isalnum(*cursor) || *cursor == '_' || (is_number && *cursor == '\''))
        cursor++;
    return cursor;
}

/* Sets `kind`, and returns the end of the token that starts at `cursor`. */
static const char *scan_c_token(const char *cursor, CTokenKind *kind)
{
    const char *end = skip_word(cursor);
    if (end > cursor) {
        *kind = C_TOKEN_WORD;
        return end;
    }
    *kind = *cursor == SPLICE_MARK ? C_TOKEN_SPLICE : C_TOKEN_OTHER;
    return *cursor == '"' || *cursor == '\'' ? skip_literal(cursor) : cursor + 1;
}

GArray *c_tokens_scan(Ast *ast, const OutputItem *items)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    g_autoptr(GHashTable) values = g_hash_table_new(nullptr, nullptr); /* by offset in `text` */
    for (const OutputItem *item = items; item; item = item->next) {
        if (item->text && !item->is_key) {
            g_string_append(text, item->text);
        } else {
            g_hash_table_insert(values, GSIZE_TO_POINTER(text->len), item->value);
            g_string_append_c(text, item->value ? SPLICE_MARK : '?');
        }
    }

    GArray *tokens = g_array_new(false, false, sizeof(CToken));
    for (const char *cursor = text->str, *end; *cursor; cursor = end) {
        end = skip_blank(cursor);
        if (end > cursor)
            continue;
        CToken token = {.value = g_hash_table_lookup(values, GSIZE_TO_POINTER(cursor - text->str))};
        end = scan_c_token(cursor, &token.kind);
        token.text = g_string_chunk_insert_len(ast->strings, cursor, end - cursor);
        g_array_append_val(tokens, token);
    }
    CToken end_token = {C_TOKEN_END, .text = ""};
    return g_array_append_val(tokens, end_token);
}

const char *c_token_get_mpi_function(const CToken *token)
{
    if (token->kind != C_TOKEN_WORD || !c_token_equals(token + 1, "("))
        return nullptr;
    const char *prefix = g_strrstr(token->text, "MPI_");
    return prefix ? prefix + strlen("MPI_") : nullptr;
}
