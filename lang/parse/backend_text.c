/* BACKEND text is never run. A single call of an MPI collective becomes the equivalent statement.
 * Any other MPI call is an error, since its communication would be missing from the trace. */
#include "lang/parse/build.h"
#include "lang/parse/c_arguments.h"
#include "lang/parse/mpi_advice.h"

static constexpr int MAX_ARGUMENT_COUNT = 10;
static constexpr int MAX_QUOTED_NAME_LENGTH = 80;

typedef struct {
    const char *name;
    StmtKind kind;
    /* A letter for each parameter: c is the count, t its datatype, r the root, w the communicator,
     * and . is ignored. Of two counts, c is the one that is significant on every rank. */
    const char *parameters;
} MpiCollective;

static const MpiCollective mpi_collectives[] = {
    {"Barrier", STMT_SYNC, "w"},
    {"Bcast", STMT_MULTICAST, ".ctrw"},
    {"Reduce", STMT_REDUCE, "..ct.rw"},
    {"Allreduce", STMT_REDUCE, "..ct.w"},
    {"Reduce_scatter_block", STMT_REDUCE_SCATTER, "..ct.w"},
    {"Gather", STMT_GATHER, ".ct...rw"},
    {"Gatherv", STMT_GATHER, ".ct....rw"},
    {"Scatter", STMT_SCATTER, "....ctrw"},
    {"Scatterv", STMT_SCATTER, ".....ctrw"},
    {"Allgather", STMT_ALLGATHER, "....ctw"},
    {"Allgatherv", STMT_ALLGATHER, ".ct....w"},
    {"Alltoall", STMT_ALLTOALL, "....ctw"},
};

typedef struct {
    const MpiCollective *collective;
    bool is_nonblocking;
    CArgument arguments[MAX_ARGUMENT_COUNT];
    guint argument_count; /* may exceed MAX_ARGUMENT_COUNT */
    Expr *count, *root;   /* null if the function has none */
    gint64 datatype_size;
} MpiCall;

/* Returns the first MPI call from `token` on, or null. */
static const CToken *find_mpi_call(const CToken *token)
{
    for (; token->kind != C_TOKEN_END; token++)
        if (c_token_get_mpi_function(token))
            return token;
    return nullptr;
}

static void reject_mpi_call(Ast *ast, Span span, const CToken *name, const char *reason)
{
    g_autofree char *advice = format_mpi_advice(c_token_get_mpi_function(name));
    ast_set_error(ast, span,
                  "BACKEND text is never run, and %s, so the trace would lack this call of %.*s; "
                  "express it in the language: %s",
                  reason, MAX_QUOTED_NAME_LENGTH, name->text, advice);
}

static const MpiCollective *find_collective(const char *function)
{
    for (gsize i = 0; i < G_N_ELEMENTS(mpi_collectives); i++)
        if (g_ascii_strcasecmp(function, mpi_collectives[i].name) == 0)
            return &mpi_collectives[i];
    return nullptr;
}

/* Returns the token after the call's closing parenthesis, or null if there is none. */
static const CToken *split_arguments(const CToken *name, MpiCall *call)
{
    const CToken *begin = name + 2;
    guint depth = 0;
    for (const CToken *token = begin; token->kind != C_TOKEN_END; token++) {
        bool is_last = c_token_equals(token, ")");
        if (depth == 0 && (is_last || c_token_equals(token, ","))) {
            if (call->argument_count < MAX_ARGUMENT_COUNT)
                call->arguments[call->argument_count] = (CArgument){begin, token};
            call->argument_count++;
            begin = token + 1;
            if (is_last)
                return begin;
        } else if (strchr("([{", token->text[0])) {
            depth++;
        } else if (strchr(")]}", token->text[0]) && depth-- == 0) {
            break;
        }
    }
    return nullptr;
}

/* The call's result may be cast to void or assigned, as in `int error =`. */
static bool is_call_prefix(const CToken *first, const CToken *name)
{
    const CToken *token = first;
    while (token < name && token->kind == C_TOKEN_WORD)
        token++;
    return first == name || (token > first && token + 1 == name && c_token_equals(token, "=")) ||
           (name - first == 3 && c_token_equals(first, "(") && c_token_equals(first + 1, "void") &&
            c_token_equals(first + 2, ")"));
}

static bool is_call_suffix(const CToken *token)
{
    while (c_token_equals(token, ";"))
        token++;
    return token->kind == C_TOKEN_END;
}

/* These two return null, or the reason why the call cannot be simulated. */

static const char *parse_call(const CToken *first, const CToken *name, MpiCall *call)
{
    const char *function = c_token_get_mpi_function(name);
    call->is_nonblocking = g_ascii_toupper(function[0]) == 'I';
    call->collective = find_collective(function + call->is_nonblocking);
    if (!call->collective)
        return "only a collective with one count and datatype is read from it";
    const CToken *end = split_arguments(name, call);
    if (!end || !is_call_prefix(first, name) || !is_call_suffix(end) || find_mpi_call(name + 1))
        return "it is not one complete call and nothing else";
    if (call->argument_count != strlen(call->collective->parameters) + call->is_nonblocking)
        return "the number of arguments is not that of the MPI standard";
    return nullptr;
}

static const char *parse_arguments(Ast *ast, Span span, MpiCall *call)
{
    const char *parameters = call->collective->parameters;
    for (guint i = 0; parameters[i]; i++) {
        CArgument argument = call->arguments[i];
        if (parameters[i] == 'c') {
            call->count = c_argument_parse_integer(ast, span, argument);
            if (!call->count)
                return "the count is not made of numbers and expressions of the pattern";
        } else if (parameters[i] == 'r') {
            call->root = c_argument_parse_integer(ast, span, argument);
            if (!call->root)
                return "the root is not made of numbers and expressions of the pattern";
        } else if (parameters[i] == 't') {
            call->datatype_size = c_argument_get_datatype_size(argument);
            if (call->datatype_size == 0)
                return "the datatype is not a predefined one, such as MPI_DOUBLE";
        } else if (parameters[i] == 'w' && !c_argument_is_world(argument)) {
            return "the communicator is not MPI_COMM_WORLD";
        }
    }
    return nullptr;
}

/* Returns a list of the splices that are part of neither the count nor the root. */
static Expr *list_ignored_splices(const MpiCall *call)
{
    const char *parameters = call->collective->parameters;
    Expr *list = nullptr, **end = &list;
    for (guint i = 0; i < call->argument_count; i++) {
        if (parameters[i] == 'c' || parameters[i] == 'r')
            continue;
        for (const CToken *token = call->arguments[i].begin; token < call->arguments[i].end;
             token++) {
            if (token->kind == C_TOKEN_SPLICE) {
                *end = token->value;
                end = &token->value->next;
            }
        }
    }
    return list;
}

static MessageSyntax *build_call_message(Ast *ast, Span span, const MpiCall *call)
{
    StmtKind kind = call->collective->kind;
    gint64 size = call->datatype_size;
    if (kind != STMT_REDUCE && kind != STMT_REDUCE_SCATTER)
        return NODE(MessageSyntax, .span = span, .count = build_number(ast, span, 1),
                    .bytes = build_scaled(ast, span, call->count, size));
    /* A datatype of more than 8 bytes counts as several items. */
    gint64 item_size = 8;
    while (size % item_size != 0)
        item_size /= 2;
    Expr *count = build_scaled(ast, span, call->count, size / item_size);
    if (kind == STMT_REDUCE_SCATTER) { /* MPI's count is that of one member's result */
        Expr *task_count = build_expr(ast, span, EXPR_VARIABLE, nullptr);
        task_count->name = g_string_chunk_insert_const(ast->strings, "num_tasks");
        count = build_binary(ast, span, EXPR_MULTIPLY, count, task_count);
    }
    return NODE(MessageSyntax, .span = span, .count = count,
                .bytes = build_number(ast, span, item_size));
}

static Stmt *build_collective(Ast *ast, const Stmt *backend, Span span, const MpiCall *call)
{
    StmtKind kind = call->collective->kind;
    TaskDescription *sources = backend->tasks, *targets = nullptr;
    if (call->root)
        targets = NODE(TaskDescription, .kind = TASKS_ONE, .span = span, .expr = call->root);
    if (kind == STMT_MULTICAST || kind == STMT_SCATTER) {
        sources = targets;
        targets = backend->tasks;
        targets->kind = kind == STMT_MULTICAST ? TASKS_ALL_OTHER : TASKS_ALL;
    }
    BlockingMode mode =
        call->is_nonblocking ? BLOCKING_MODE_ASYNCHRONOUS : BLOCKING_MODE_SYNCHRONOUS;
    Stmt *stmt = kind == STMT_SYNC ? build_synchronize(ast, mode)
                                   : build_transfer(ast, kind, mode,
                                                    build_call_message(ast, span, call), targets);
    STMT_INTERNAL(stmt)->ignored_splices = list_ignored_splices(call);
    return set_span_and_subject(ast, backend->span, stmt, sources);
}

Stmt *translate_backend_statement(Ast *ast, Stmt *backend)
{
    g_autoptr(GArray) tokens = c_tokens_scan(ast, backend->items);
    const CToken *first = &g_array_index(tokens, CToken, 0);
    const CToken *name = find_mpi_call(first);
    if (!name)
        return backend;
    Span span = {backend->items->span.begin, backend->span.end};
    MpiCall call = {};
    const char *reason = parse_call(first, name, &call);
    if (!reason)
        reason = parse_arguments(ast, span, &call);
    if (!reason && backend->tasks->kind != TASKS_ALL)
        reason = "its subject is not ALL TASKS";
    if (!reason)
        return build_collective(ast, backend, span, &call);
    reject_mpi_call(ast, span, name, reason);
    return backend;
}

void check_backend_declaration(Ast *ast, Lexeme text)
{
    g_autoptr(GArray) tokens = c_tokens_scan(ast, &(OutputItem){.text = text.text});
    const CToken *name = find_mpi_call(&g_array_index(tokens, CToken, 0));
    if (name)
        reject_mpi_call(ast, text.span, name, "no call is read from a declaration");
}
