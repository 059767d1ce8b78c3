/* Formats a syntax error: the token found, the tokens expected, and a fix-it hint. */
#include "base/suggest.h"
#include "lang/parse/literals.h"
#include "lang/parse/tokens.h"

static constexpr int MAX_QUOTED_LENGTH = 40;
static constexpr int MAX_CLASS_SIZE = 15;

/* When the first member of a class is expected, `name` replaces all members in the message. */
typedef struct {
    const char *name;                       /* null: the members are omitted */
    yytoken_kind_t members[MAX_CLASS_SIZE]; /* up to the first zero */
} TokenClass;

static const TokenClass token_classes[] = {
    {"an expression",
     {TOKEN_NUMBER, TOKEN_DECIMAL, TOKEN_NAME, TOKEN_OPEN, TOKEN_PLUS_SIGN, TOKEN_MINUS, TOKEN_NOT,
      TOKEN_MY, TOKEN_REAL, TOKEN_BITS, TOKEN_FUNCTION, TOKEN_MESH_FUNCTION,
      TOKEN_NEIGHBOR_FUNCTION, TOKEN_FILE_FUNCTION}},
    {"a statement",
     {TOKEN_LET, TOKEN_FOR, TOKEN_IF, TOKEN_ASSERT, TOKEN_REGION, TOKEN_ALL, TOKEN_TASKS,
      TOKEN_OPEN_BRACE}},
    {"a declaration", {TOKEN_REQUIRE, TOKEN_THE, TOKEN_NAME}},
    {"a verb (such as SENDS or COMPUTES)",
     {TOKEN_SYNCHRONIZES, TOKEN_SENDS, TOKEN_RECEIVES, TOKEN_MULTICASTS, TOKEN_REDUCES,
      TOKEN_AWAITS, TOKEN_COMPUTES, TOKEN_SLEEPS, TOKEN_OUTPUTS, TOKEN_LOGS}},
    {nullptr,
     {TOKEN_TOUCHES, TOKEN_RESETS, TOKEN_STORES, TOKEN_RESTORES, TOKEN_BACKEND, TOKEN_IS,
      TOKEN_SYNCHRONOUSLY, TOKEN_ASYNCHRONOUSLY}},
    {"a comparison",
     {TOKEN_EQUAL, TOKEN_UNEQUAL, TOKEN_BELOW, TOKEN_AT_MOST, TOKEN_ABOVE, TOKEN_AT_LEAST,
      TOKEN_DIVIDES, TOKEN_IS}},
    {"a size unit (such as BYTE or KILOBYTE)",
     {TOKEN_BYTES, TOKEN_BITS, TOKEN_HALFWORDS, TOKEN_WORDS, TOKEN_INTEGERS, TOKEN_DOUBLEWORDS,
      TOKEN_QUADWORDS, TOKEN_PAGES, TOKEN_KILOBYTE, TOKEN_MEGABYTE, TOKEN_GIGABYTE}},
    {"a time unit (such as MICROSECONDS or SECONDS)",
     {TOKEN_MICROSECONDS, TOKEN_MILLISECONDS, TOKEN_SECONDS, TOKEN_MINUTES, TOKEN_HOURS,
      TOKEN_DAYS}},
    /* These are expected only along with a name, a time unit or a verb. */
    {nullptr, {TOKEN_NANOSECONDS}},
    {nullptr,
     {TOKEN_GATHERS, TOKEN_SCATTERS, TOKEN_ALLGATHERS, TOKEN_ALLTOALLS, TOKEN_REDUCE_SCATTERS}},
    {"a statistic (such as MEAN)",
     {TOKEN_VARIANCE, TOKEN_MEAN, TOKEN_ARITHMETIC, TOKEN_HARMONIC, TOKEN_GEOMETRIC, TOKEN_MEDIAN,
      TOKEN_STANDARD, TOKEN_SUM, TOKEN_MINIMUM, TOKEN_MAXIMUM, TOKEN_FINAL}},
    {nullptr,
     {TOKEN_POWER, TOKEN_PLUS_SIGN, TOKEN_MINUS, TOKEN_STAR, TOKEN_SLASH, TOKEN_MOD,
      TOKEN_SHIFT_LEFT, TOKEN_SHIFT_RIGHT, TOKEN_AMPERSAND, TOKEN_BAR, TOKEN_XOR, TOKEN_IF}},
};

/* Whether the keyword is also valid without its last letter. */
static bool has_optional_s(const GrammarTerminal *keyword)
{
    static const yytoken_kind_t invariable[] = {
        TOKEN_AGGREGATES, TOKEN_AS,  TOKEN_COMES, TOKEN_COUNTERS, TOKEN_DECLARES, TOKEN_DIVIDES,
        TOKEN_IS,         TOKEN_ITS, TOKEN_LESS,  TOKEN_PLUS,     TOKEN_TOUCHES,
    };
    for (gsize i = 0; i < G_N_ELEMENTS(invariable); i++)
        if (keyword->kind == invariable[i])
            return false;
    return g_str_has_suffix(keyword->name, "S");
}

static char *format_terminal_name(const GrammarTerminal *terminal)
{
    return g_ascii_isalpha(terminal->name[0]) ? g_strdup(terminal->name)
                                              : g_strdup_printf("'%s'", terminal->name);
}

/* Returns a new string, such as "FROM, TO or USING". */
static char *format_expected_tokens(const GrammarTerminal *terminals, guint count)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree bool *covered = g_new0(bool, count);
    for (const TokenClass *token_class = token_classes;
         token_class < token_classes + G_N_ELEMENTS(token_classes); token_class++) {
        if (!terminals[token_class->members[0]].expected)
            continue;
        for (const yytoken_kind_t *member = token_class->members; *member; member++)
            covered[*member] = true;
        if (token_class->name)
            g_ptr_array_add(names, g_strdup(token_class->name));
    }
    for (guint kind = TOKEN_END + 1; kind < count; kind++)
        if (terminals[kind].expected && !covered[kind])
            g_ptr_array_add(names, format_terminal_name(&terminals[kind]));

    GString *list = g_string_new(nullptr);
    for (guint i = 0; i < names->len; i++) {
        if (i > 0)
            g_string_append(list, i + 1 < names->len ? ", " : " or ");
        g_string_append(list, g_ptr_array_index(names, i));
    }
    return g_string_free(list, false);
}

static NameSuggestion suggest_keyword(const char *lexeme, const GrammarTerminal *terminals,
                                      guint count, bool only_expected)
{
    NameSuggestion suggestion = {.input = lexeme};
    for (guint kind = FIRST_KEYWORD; kind < count; kind++) {
        const char *keyword = terminals[kind].name;
        if (only_expected && !terminals[kind].expected)
            continue;
        name_suggestion_add_candidate(&suggestion, keyword, strlen(keyword));
        if (has_optional_s(&terminals[kind]))
            name_suggestion_add_candidate(&suggestion, keyword, strlen(keyword) - 1);
    }
    if (terminals[TOKEN_MICROSECONDS].expected)
        name_suggestion_add_candidate(&suggestion, "NANOSECONDS", strlen("NANOSECONDS"));
    for (guint kind = TOKEN_GATHERS; terminals[TOKEN_SENDS].expected && kind <= TOKEN_ALLTOALLS;
         kind++)
        for (gsize suffix_length = 0; suffix_length <= 1; suffix_length++)
            name_suggestion_add_candidate(&suggestion, terminals[kind].name,
                                          strlen(terminals[kind].name) - suffix_length);
    if (!only_expected)
        function_add_name_candidates(&suggestion);
    return suggestion;
}

/* A misspelled keyword is often parsed as a variable, so the error occurs at the next token. */
static bool is_after_unknown_identifier(const Parser *parser)
{
    const Token *previous = &parser->recent[1];
    yytoken_kind_t before = parser->recent[2].kind;
    if (previous->kind != TOKEN_NAME || before == TOKEN_EACH || before == TOKEN_LET)
        return false;
    gpointer first_use = g_hash_table_lookup(parser->names, previous->value.lexeme.text);
    return GPOINTER_TO_UINT(first_use) == previous->span.begin;
}

/* A comma between two numbers, with no space on either side. */
static bool is_digit_separator(Parser *parser)
{
    const Token *token = parser->recent;
    return token->kind == TOKEN_COMMA && token[1].kind == TOKEN_NUMBER &&
           parser_peek(parser, 0)->kind == TOKEN_NUMBER && token[1].span.end == token->span.begin &&
           parser_peek(parser, 0)->span.begin == token->span.end;
}

/* Returns a new string that names the current token. */
static char *format_current_token(const Parser *parser)
{
    const Token *token = parser->recent;
    if (token->kind == TOKEN_END)
        return g_strdup("end of the pattern");
    if (token->kind == TOKEN_STRING)
        return g_strdup("string");
    Span span = token->span;
    if ((token[1].kind == TOKEN_NUMBER || token[1].kind == TOKEN_DECIMAL) &&
        token->kind == TOKEN_NAME && token[1].span.end == span.begin)
        span.begin = token[1].span.begin; /* 10ms was read as 10M and s */
    return g_strdup_printf("'%.*s'", (int)MIN(span.end - span.begin, MAX_QUOTED_LENGTH),
                           parser->ast->program.source->text + span.begin);
}

void report_syntax_error(Parser *parser, const GrammarTerminal *terminals, guint count)
{
    Ast *ast = parser->ast;
    const Token *token = parser->recent;
    const Token *previous = token + 1;
    g_autofree char *found = format_current_token(parser);
    g_autofree char *expected = format_expected_tokens(terminals, count);
    g_autofree char *specific_hint = find_specific_hint(parser, terminals);
    const char *hint = find_general_hint(parser, terminals);
    bool has_digit_separator = is_digit_separator(parser);
    g_clear_error(&ast->error); /* lookahead may have set a later error */

    NameSuggestion current_suggestion = {};
    NameSuggestion previous_suggestion = {};
    if (token->kind == TOKEN_NAME)
        current_suggestion = suggest_keyword(token->value.lexeme.text, terminals, count, true);
    if (is_after_unknown_identifier(parser))
        previous_suggestion = suggest_keyword(previous->value.lexeme.text, terminals, count, false);

    if (has_digit_separator)
        report_digit_groups(ast, (Span){previous->span.begin, parser_peek(parser, 0)->span.end});
    else if (specific_hint)
        ast_set_error(ast, token->span, "unexpected %s; expected %s; %s", found, expected,
                      specific_hint);
    else if (current_suggestion.nearest[0])
        ast_set_error(ast, token->span, "unexpected %s; expected %s; did you mean %s?", found,
                      expected, current_suggestion.nearest);
    else if (previous_suggestion.nearest[0])
        ast_set_error(ast, previous->span,
                      "unknown word '%s'; did you mean %s? (after a variable, expected %s)",
                      previous_suggestion.input, previous_suggestion.nearest, expected);
    else
        ast_set_error(ast, token->span, "unexpected %s; expected %s%s%s", found, expected,
                      hint ? "; " : "", hint ? hint : "");
}
