#include "base/suggest.h"
#include "lang/check/checker.h"

#include <string.h>

static const char *const predeclared[COUNTER_COUNT + 1] = {
    [COUNTER_BYTES_SENT] = "bytes_sent",
    [COUNTER_BYTES_RECEIVED] = "bytes_received",
    [COUNTER_TOTAL_BYTES] = "total_bytes",
    [COUNTER_MSGS_SENT] = "msgs_sent",
    [COUNTER_MSGS_RECEIVED] = "msgs_received",
    [COUNTER_TOTAL_MSGS] = "total_msgs",
    [COUNTER_ELAPSED_USECS] = "elapsed_usecs",
    [COUNTER_BIT_ERRORS] = "bit_errors",
    [COUNTER_COUNT] = "num_tasks",
};

static const char *const namespace_labels[NAMESPACE_COUNT] = {"variable", "task group"};

static int find_predeclared(const char *name)
{
    for (int i = 0; i <= COUNTER_COUNT; i++)
        if (name[0] == predeclared[i][0] && g_str_equal(name, predeclared[i]))
            return i;
    return -1;
}

guint scope_resolve_predeclared(Expr *variable)
{
    int found = find_predeclared(variable->name);
    if (found < 0)
        return 0;
    if (found == COUNTER_COUNT) {
        variable->index = SLOT_NUM_TASKS;
        return USES_TASK_COUNT;
    }
    variable->kind = EXPR_COUNTER;
    variable->index = (guint32)found;
    return USES_COUNTER;
}

guint scope_get_inherited_uses(guint uses)
{
    guint inherited = uses & (USES_TASK_COUNT | USES_TASK_VARIABLE | USES_RANDOM_VARIABLE);
    return uses & USES_RANDOM ? inherited | USES_RANDOM_VARIABLE : inherited;
}

Symbol *scope_find(const Checker *checker, Namespace name_space, const char *name)
{
    return g_hash_table_lookup(checker->symbols[name_space], name);
}

Symbol *scope_declare(Checker *checker, Namespace name_space, Lexeme name)
{
    if (find_predeclared(name.text) >= 0)
        ast_set_error(checker->ast, name.span, "'%s' is predeclared; choose another name",
                      name.text);
    Symbol *symbol = AST_NEW(checker->ast, Symbol);
    *symbol = (Symbol){
        .previous = checker->last_symbol,
        .shadowed = scope_find(checker, name_space, name.text),
        .name = name,
        .name_space = name_space,
        .slot = checker->next_slot++,
    };
    Program *program = &checker->ast->program;
    program->slot_count = MAX(program->slot_count, checker->next_slot);
    g_hash_table_insert(checker->symbols[name_space], (gpointer)name.text, symbol);
    checker->last_symbol = symbol;
    return symbol;
}

static void report_undeclared(Checker *checker, Namespace name_space, Lexeme name)
{
    NameSuggestion suggestion = {.input = name.text};
    for (const Symbol *symbol = checker->last_symbol; symbol; symbol = symbol->previous)
        if (symbol->name_space == name_space)
            name_suggestion_add_candidate(&suggestion, symbol->name.text,
                                          strlen(symbol->name.text));
    for (int i = 0; name_space == NAMESPACE_VARIABLES && i <= COUNTER_COUNT; i++)
        name_suggestion_add_candidate(&suggestion, predeclared[i], strlen(predeclared[i]));

    g_autofree char *hint = nullptr;
    if (name_space == NAMESPACE_VARIABLES && scope_find(checker, NAMESPACE_GROUPS, name.text))
        hint = g_strdup_printf("; for the group, write TASK GROUP %s", name.text);
    else if (suggestion.nearest[0])
        hint = g_strdup_printf("; did you mean '%s'?", suggestion.nearest);
    else if (name_space == NAMESPACE_VARIABLES)
        hint = g_strdup_printf("; declare it with ALL TASKS %s for a task's own number, with LET "
                               "or with FOR EACH, each of which covers one statement",
                               name.text);
    ast_set_error(checker->ast, name.span, "%s '%s' is not declared here%s",
                  namespace_labels[name_space], name.text, hint ? hint : "");
}

Symbol *scope_use(Checker *checker, Namespace name_space, Lexeme name)
{
    Symbol *symbol = scope_find(checker, name_space, name.text);
    if (symbol)
        symbol->used = true;
    else if (!checker->ast->error)
        report_undeclared(checker, name_space, name);
    return symbol;
}

void scope_leave(Checker *checker, const Symbol *scope_start)
{
    for (; checker->last_symbol != scope_start;
         checker->last_symbol = checker->last_symbol->previous) {
        const Symbol *symbol = checker->last_symbol;
        /* Inputs were declared earlier, so they leave their scope later. */
        for (const SymbolLink *input = symbol->inputs; input; input = input->next)
            input->symbol->affects_op_count |= symbol->affects_op_count;
        checker->has_random_op_count |= symbol->is_random_task && symbol->affects_op_count;
        if (!symbol->used)
            ast_add_warning(checker->ast, symbol->name.span, "%s '%s' is never used",
                            namespace_labels[symbol->name_space], symbol->name.text);
        g_hash_table_insert(checker->symbols[symbol->name_space], (gpointer)symbol->name.text,
                            symbol->shadowed);
    }
}
