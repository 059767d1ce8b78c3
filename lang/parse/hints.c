/* Fix-it hints for common syntax errors, chosen by the tokens around the error. */
#include "lang/parse/tokens.h"

#include <string.h>

#define RANGE_HINT "a range is written {0, ..., 3}"
#define TASK_RANGE_HINT "several tasks are written TASKS {0, ..., 3} or TASKS {0, 2}"
#define SUCH_THAT_HINT "select tasks with TASKS t SUCH THAT and a condition, such as t > 0"
#define MESSAGE_HINT "a count comes before the size, as in A 64 BYTE MESSAGE or 10 64 BYTE MESSAGES"
#define LOOP_HINT "a loop is FOR 10 REPETITIONS, FOR 1 SECOND or FOR EACH i IN {0, ..., 3}"
#define LET_HINT "a variable is bound with LET n BE 5 WHILE, followed by a statement"
#define REDUCE_SCATTER_HINT "a reduce-scatter is written ALL TASKS REDUCE-SCATTER 8 DOUBLEWORDS"
#define LOGIC_HINT "join conditions with /\\ (and) or \\/ (or)"
#define COMMENT_HINT "a comment starts with #"

typedef struct {
    const char *words; /* lowercase, with a space before and after each */
    const char *hint;
} WordHint;

static const WordHint verb_hints[] = {
    {" broadcast broadcasts bcast bcasts ",
     "a broadcast is written TASK 0 MULTICASTS A 64 BYTE MESSAGE TO ALL OTHER TASKS"},
    {" barrier barriers sync syncs ", "a barrier is written ALL TASKS SYNCHRONIZE"},
    {" wait waits waitall ", "write AWAITS COMPLETION for messages, or SLEEPS FOR a duration"},
    {" allreduce allreduces ", "an allreduce is written ALL TASKS REDUCE 8 DOUBLEWORDS"},
    {" gather gathers gatherv ",
     "a gather is written ALL TASKS GATHER A 64 BYTE MESSAGE TO TASK 0"},
    {" scatter scatters scatterv ",
     "a scatter is written TASK 0 SCATTERS A 64 BYTE MESSAGE TO ALL TASKS"},
    {" allgather allgathers allgatherv all_gather ",
     "an allgather is written ALL TASKS ALLGATHER A 64 BYTE MESSAGE"},
    {" alltoall alltoalls alltoallv all_to_all ",
     "an all-to-all is written ALL TASKS ALLTOALL A 64 BYTE MESSAGE"},
    {" reduce_scatter reduce_scatters reducescatter ", REDUCE_SCATTER_HINT},
    {" all ", "write ALLTOALL or ALLGATHER as one word, and an allreduce as REDUCE"},
    {" isend isends irecv irecvs ", "write ASYNCHRONOUSLY SENDS or ASYNCHRONOUSLY RECEIVES"},
    {" recv recvs ", "write RECEIVES"},
    {" print prints say says write writes ", "write OUTPUTS"},
    {" work works calculate calculates ", "write COMPUTES FOR and a duration"},
    {" except where whose ", SUCH_THAT_HINT},
    {" to through thru and ", TASK_RANGE_HINT},
};

static const WordHint function_hints[] = {
    {" log2 lg ", "BITS(x-1) is the base-2 logarithm rounded up, and BITS(x)-1 rounded down"},
    {" pow power ", "a power is written x**y"},
    {" ceil ", "write CEILING"},
    {" rand random randint uniform ", "write RANDOM_UNIFORM(low, high)"},
    {" normal gauss gaussian ", "write RANDOM_GAUSSIAN(mean, deviation)"},
};

static const WordHint statement_hints[] = {
    {" repeat loop do while foreach ", LOOP_HINT},
    {" each every everyone everybody ", "write ALL TASKS, or ALL TASKS t to name each one"},
    {" rank ranks process processes node nodes ", "write TASK, as in TASK 0 or ALL TASKS"},
    {" else ", "write OTHERWISE"},
    {" set var int ", LET_HINT},
};

/* The tokens around a syntax error. */
typedef struct {
    Parser *parser;
    const GrammarTerminal *terminals;
    yytoken_kind_t current, previous, next;
} HintContext;

static bool is_expected(const HintContext *context, yytoken_kind_t kind)
{
    return context->terminals[kind].expected;
}

/* `distance` is 0 for the current token and 1 for the previous one. */
static bool is_token_among(const HintContext *context, guint distance, const char *words)
{
    Span span = context->parser->recent[distance].span;
    g_autofree char *text = g_ascii_strdown(context->parser->ast->program.source->text + span.begin,
                                            span.end - span.begin);
    g_autofree char *padded = g_strconcat(" ", text, " ", nullptr);
    return strstr(words, padded) != nullptr;
}

static const char *find_word_hint(const HintContext *context, guint distance, const WordHint *hints,
                                  gsize hint_count)
{
    for (gsize i = 0; i < hint_count; i++)
        if (is_token_among(context, distance, hints[i].words))
            return hints[i].hint;
    return nullptr;
}

#define FIND_WORD_HINT(context, distance, hints)                                                   \
    find_word_hint(context, distance, hints, G_N_ELEMENTS(hints))

/* A word from another language is often parsed as a variable, so the error is at the next token. */
static const char *find_foreign_word_hint(const HintContext *context)
{
    const char *hint = nullptr;
    bool follows_name = context->previous == TOKEN_NAME;
    if (is_expected(context, TOKEN_SYNCHRONIZES)) {
        hint = follows_name ? FIND_WORD_HINT(context, 1, verb_hints) : nullptr;
        return hint ? hint : FIND_WORD_HINT(context, 0, verb_hints);
    }
    if (context->current == TOKEN_OPEN && follows_name)
        return FIND_WORD_HINT(context, 1, function_hints);
    if (context->next == TOKEN_OPEN)
        hint = FIND_WORD_HINT(context, 0, function_hints);
    if (!hint && follows_name && is_expected(context, TOKEN_IS) &&
        !is_expected(context, TOKEN_EQUAL))
        hint = FIND_WORD_HINT(context, 1, statement_hints);
    if (!hint && is_expected(context, TOKEN_TASKS))
        hint = FIND_WORD_HINT(context, 0, statement_hints);
    return hint;
}

static const char *find_task_hint(const HintContext *context)
{
    yytoken_kind_t current = context->current;
    bool expects_verb = is_expected(context, TOKEN_SYNCHRONIZES);
    if (is_expected(context, TOKEN_TASKS)) {
        if (current == TOKEN_RANDOM || (current == TOKEN_A && context->next == TOKEN_RANDOM))
            return "write LET r BE A RANDOM TASK WHILE before the statement, and TASK r here";
        if (is_token_among(context, 0, " any anyone anybody mpi_any_source "))
            return "there is no wildcard: name the tasks, as in TASK 1 or TASKS {1, ..., 3}";
        if (current == TOKEN_EVEN || current == TOKEN_ODD)
            return "write TASKS t SUCH THAT t IS EVEN, or IS ODD";
        if (current == TOKEN_NUMBER && !is_expected(context, TOKEN_LET))
            return "write TASK before the number";
    }
    if (expects_verb && current == TOKEN_SUCH)
        return SUCH_THAT_HINT ", without ALL";
    bool follows_task_number = expects_verb || is_expected(context, TOKEN_WHO);
    bool is_range_mark = current == TOKEN_TO || current == TOKEN_ELLIPSIS ||
                         current == TOKEN_COMMA || current == TOKEN_AND;
    if (follows_task_number && is_range_mark && (expects_verb || context->next == TOKEN_NUMBER))
        return TASK_RANGE_HINT;
    return nullptr;
}

static const char *find_loop_hint(const HintContext *context)
{
    yytoken_kind_t current = context->current;
    if (is_expected(context, TOKEN_REPETITIONS) && is_expected(context, TOKEN_SECONDS)) {
        if (current == TOKEN_IN || current == TOKEN_EQUAL || current == TOKEN_FROM)
            return "a loop with a variable is written FOR EACH i IN {0, ..., 3}";
        if (is_token_among(context, 0, " time times iteration iterations steps rounds reps "))
            return "write REPETITIONS";
    }
    if (context->previous == TOKEN_EACH && current == TOKEN_TASKS)
        return "write ALL TASKS t and a verb, or FOR EACH t IN {0, ..., num_tasks-1}";
    bool is_inside_range = is_expected(context, TOKEN_COMMA) && current == TOKEN_TO;
    if (current == TOKEN_ELLIPSIS || context->previous == TOKEN_ELLIPSIS ||
        (is_inside_range && is_expected(context, TOKEN_CLOSE_BRACE)) ||
        (context->previous == TOKEN_IN && is_expected(context, TOKEN_OPEN_BRACE)))
        return RANGE_HINT;
    return nullptr;
}

static bool has_seen_name(const HintContext *context, const char *name)
{
    const Parser *parser = context->parser;
    return g_hash_table_contains(parser->names,
                                 g_string_chunk_insert_const(parser->ast->strings, name));
}

static const char *find_message_hint(const HintContext *context)
{
    yytoken_kind_t current = context->current;
    yytoken_kind_t previous = context->previous;
    bool follows_verb =
        previous == TOKEN_SENDS || previous == TOKEN_RECEIVES || previous == TOKEN_MULTICASTS;
    bool is_unit = current == TOKEN_KILOBYTE || current == TOKEN_MEGABYTE ||
                   current == TOKEN_GIGABYTE || current == TOKEN_BITS;
    if (is_expected(context, TOKEN_ALIGNED) && !is_expected(context, TOKEN_SIZED) &&
        current == TOKEN_MESSAGES)
        return "a REDUCE takes a count of items, as in REDUCES 8 DOUBLEWORDS";
    /* REDUCE SCATTER 8 DOUBLEWORDS is parsed as a count and the start of an alignment. */
    if (is_expected(context, TOKEN_ALIGNED) && !is_expected(context, TOKEN_MESSAGES) &&
        !is_expected(context, TOKEN_SIZED) && has_seen_name(context, "scatter"))
        return REDUCE_SCATTER_HINT;
    if (is_token_among(context, 1, " double doubles float floats int ints ") &&
        is_expected(context, TOKEN_DOUBLEWORDS))
        return "the items of a REDUCE are DOUBLEWORDS or INTEGERS (8 or 4 bytes), HALFWORDS or "
               "BYTES";
    if ((follows_verb && is_expected(context, TOKEN_A)) ||
        (is_unit && is_expected(context, TOKEN_MESSAGES)) ||
        (previous == TOKEN_MESSAGES && current == TOKEN_OF))
        return MESSAGE_HINT;
    if ((current == TOKEN_ASYNCHRONOUSLY || current == TOKEN_SYNCHRONOUSLY) &&
        (is_expected(context, TOKEN_THEN) || is_expected(context, TOKEN_USING)))
        return "this word comes before the verb, as in TASK 0 ASYNCHRONOUSLY SENDS";
    if ((current == TOKEN_TAG && previous == TOKEN_WITH) ||
        (current == TOKEN_USING && is_expected(context, TOKEN_THEN)))
        return "a tag follows the message, as in A MESSAGE USING TAG 5 TO TASK 1";
    if (current == TOKEN_WHO && is_expected(context, TOKEN_THEN))
        return "WHO RECEIVES goes only with a REDUCE, or a SEND that is not to UNSUSPECTING tasks";
    return nullptr;
}

static const char *find_operator_hint(const HintContext *context)
{
    yytoken_kind_t current = context->current;
    bool is_doubled = current == context->previous;
    if (current == TOKEN_EQUAL && is_doubled)
        return "write = to test for equality";
    if ((current == TOKEN_AMPERSAND || current == TOKEN_BAR) && is_doubled)
        return LOGIC_HINT;
    if (is_expected(context, TOKEN_WEDGE) &&
        is_token_among(context, 0, " and or < <= > >= = <> & | "))
        return LOGIC_HINT;
    if (current == TOKEN_THEN && is_expected(context, TOKEN_WEDGE))
        return "an IF after an expression continues it; put THEN or a period before an IF "
               "statement";
    if (current == TOKEN_SLASH &&
        (is_doubled || context->next == TOKEN_SLASH || context->next == TOKEN_STAR))
        return COMMENT_HINT;
    if (current == TOKEN_STAR && context->previous == TOKEN_SLASH)
        return COMMENT_HINT;
    return nullptr;
}

static const char *find_statement_hint(const HintContext *context)
{
    yytoken_kind_t current = context->current;
    bool is_declaration = current == TOKEN_REQUIRE ||
                          (current == TOKEN_THE && context->next == TOKEN_BACKEND) ||
                          (current == TOKEN_NAME && context->next == TOKEN_IS);
    if (is_declaration && is_expected(context, TOKEN_END))
        return "declarations must come before the first statement";
    if (is_expected(context, TOKEN_BE) || is_expected(context, TOKEN_WHILE) ||
        (current == TOKEN_EQUAL && is_expected(context, TOKEN_IS)))
        return LET_HINT;
    if (context->previous == TOKEN_IS && is_expected(context, TOKEN_STRING))
        return LET_HINT "; an option is declared as "
                        "n IS \"text\" AND COMES FROM \"--n\" WITH DEFAULT 5";
    if (current == TOKEN_COMMA && is_expected(context, TOKEN_AND))
        return "items are joined by AND";
    if ((current == TOKEN_AND || current == TOKEN_COMMA) && is_expected(context, TOKEN_THEN))
        return "statements are joined by THEN alone";
    if (is_expected(context, TOKEN_AS) && !is_expected(context, TOKEN_THEN))
        return "a logged value needs a heading, as in LOGS elapsed_usecs AS \"Time\"";
    return nullptr;
}

static HintContext make_hint_context(Parser *parser, const GrammarTerminal *terminals)
{
    return (HintContext){parser, terminals, parser->recent[0].kind, parser->recent[1].kind,
                         parser_peek(parser, 0)->kind};
}

/* The size was parsed as the count, as in SENDS 1024 BYTES. */
static char *format_missing_count_hint(const HintContext *context)
{
    const Token *size = &context->parser->recent[2];
    Span unit = context->parser->recent[1].span;
    bool is_plural_unit = is_token_among(context, 1, " kilobytes megabytes gigabytes ") &&
                          context->current != TOKEN_MESSAGES;
    if (!is_expected(context, TOKEN_SIZED) && !is_plural_unit)
        return nullptr;
    if (size->kind != TOKEN_NUMBER)
        return g_strdup(MESSAGE_HINT);
    const char *text = context->parser->ast->program.source->text;
    unit.end -= g_ascii_tolower(text[unit.end - 1]) == 's';
    return g_strdup_printf("a count comes before the size, as in 'a %" G_GINT64_FORMAT
                           " %.*s message'",
                           size->value.number, (int)(unit.end - unit.begin), text + unit.begin);
}

char *find_specific_hint(Parser *parser, const GrammarTerminal *terminals)
{
    static const char *(*const finders[])(const HintContext *) = {
        find_foreign_word_hint, find_task_hint,     find_loop_hint,
        find_message_hint,      find_operator_hint, find_statement_hint,
    };
    HintContext context = make_hint_context(parser, terminals);
    for (gsize i = 0; i < G_N_ELEMENTS(finders); i++) {
        const char *hint = finders[i](&context);
        if (hint)
            return g_strdup(hint);
    }
    return format_missing_count_hint(&context);
}

const char *find_general_hint(Parser *parser, const GrammarTerminal *terminals)
{
    HintContext context = make_hint_context(parser, terminals);
    yytoken_kind_t current = context.current;
    if (current == TOKEN_NAME &&
        (is_expected(&context, TOKEN_BYTES) || is_expected(&context, TOKEN_SECONDS)))
        return "units are written in full, after a space";
    if (current == TOKEN_OPEN && context.previous == TOKEN_NAME)
        return "there is no function of that name";
    if (current != TOKEN_END && is_expected(&context, TOKEN_CLOSE_BRACE) &&
        is_expected(&context, TOKEN_THEN))
        return "statements inside braces are joined by THEN";
    if (current >= FIRST_KEYWORD && is_expected(&context, TOKEN_NAME) &&
        !is_expected(&context, TOKEN_NUMBER) &&
        (context.next == TOKEN_IS || !is_expected(&context, TOKEN_LET)) &&
        !is_expected(&context, TOKEN_SYNCHRONIZES))
        return "a reserved word cannot name a variable";
    return nullptr;
}
