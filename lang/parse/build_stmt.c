#include "lang/parse/build.h"

#define LANGUAGE_VERSION "1.5"

Stmt *set_span_and_subject(Ast *ast, Span span, Stmt *stmt, TaskDescription *subject)
{
    stmt->span = span;
    stmt->line = source_get_line_number(ast->program.source, span.begin);
    stmt->tasks = subject;
    ast->has_assignments |= stmt->kind == STMT_ASSIGN;
    return stmt;
}

static MessageSpec build_message_spec(Ast *ast, const MessageSyntax *message, bool async)
{
    return (MessageSpec){
        .count = message->count,
        .bytes = message->bytes ? message->bytes : build_number(ast, message->span, 0),
        .tag = message->tag ? message->tag : build_number(ast, message->span, 0),
        .async = async,
    };
}

Stmt *build_transfer(Ast *ast, StmtKind kind, BlockingMode blocking_mode, MessageSyntax *message,
                     TaskDescription *peers)
{
    bool async = blocking_mode == BLOCKING_MODE_ASYNCHRONOUS;
    Stmt *stmt = ACTION(.kind = kind, .peers = peers,
                        .message = build_message_spec(ast, message, async), .receive_async = async);
    STMT_INTERNAL(stmt)->sent = message;
    return stmt;
}

Stmt *set_reception(Ast *ast, Span span, Stmt *send, BlockingMode blocking_mode,
                    MessageSyntax *reception)
{
    if (blocking_mode == BLOCKING_MODE_UNSPECIFIED && reception->span.begin == reception->span.end)
        ast_set_error(ast, span,
                      "WHO RECEIVES IT must be followed by an attribute, such as ASYNCHRONOUSLY");
    if (reception->verification != VERIFICATION_UNSPECIFIED &&
        (reception->verification == VERIFICATION_ON) !=
            (STMT_INTERNAL(send)->sent->verification == VERIFICATION_ON))
        ast_set_error(
            ast, reception->span,
            "WITH VERIFICATION must hold for both the sender and the receiver, or neither");
    if (blocking_mode != BLOCKING_MODE_UNSPECIFIED)
        send->receive_async = blocking_mode == BLOCKING_MODE_ASYNCHRONOUS;
    send->receive_tag = reception->tag;
    STMT_INTERNAL(send)->received = reception;
    return send;
}

static void reject_verification(Ast *ast, const MessageSyntax *message)
{
    if (message && message->verification == VERIFICATION_ON)
        ast_set_error(ast, message->span, "a REDUCE cannot be WITH VERIFICATION");
}

Stmt *build_reduce(Ast *ast, BlockingMode blocking_mode, MessageSyntax *sent,
                   TaskDescription *peers, MessageSyntax *received)
{
    reject_verification(ast, sent);
    reject_verification(ast, received);
    Stmt *stmt = build_transfer(ast, STMT_REDUCE, blocking_mode, sent, peers);
    STMT_INTERNAL(stmt)->received = received;
    if (received && received->count) {
        if (received->bytes->number != sent->bytes->number)
            ast_set_error(ast, received->bytes->span,
                          "the result of a REDUCE must have the same type as its input");
        stmt->message.count =
            build_binary(ast, received->count->span, EXPR_SAME_COUNT, sent->count, received->count);
    }
    return stmt;
}

Stmt *build_synchronize(Ast *ast, BlockingMode blocking_mode)
{
    return ACTION(.kind = STMT_SYNC, .message.async = blocking_mode == BLOCKING_MODE_ASYNCHRONOUS);
}

Stmt *build_region(Ast *ast, Span span, Lexeme name, Stmt *body)
{
    if (name.text[0] == '\0')
        ast_set_error(ast, name.span, "the name of a REGION cannot be empty");
    return STMT(STMT_REGION, span, .text = name.text, .body = body);
}

Stmt *build_touch(Ast *ast, StmtKind kind, Expr *ignored_operands)
{
    return &NODE(StmtInternal, .stmt.kind = kind, .ignored_operands = ignored_operands)->stmt;
}

MessageSyntax *build_items(Ast *ast, Expr *count, Expr *alignment, Span type_span, gint64 type)
{
    if (type != UNIT_INTEGER && type != 1 && type != 2 && type != 8)
        ast_set_error(ast, type_span,
                      "only BYTES, HALFWORDS, INTEGERS and DOUBLEWORDS can be reduced");
    return NODE(MessageSyntax, .count = count, .alignment = alignment,
                .bytes = build_number(ast, type_span, type == UNIT_INTEGER ? 4 : type));
}

MessageSyntax *build_options(Ast *ast, Span span, VerificationMode verification, Expr *tag,
                             Expr *buffer)
{
    return NODE(MessageSyntax, .span = span, .verification = verification, .tag = tag,
                .buffer = buffer);
}

MessageSyntax *set_message_options(Span span, MessageSyntax *message, const MessageSyntax *options)
{
    message->span = span;
    message->verification = options->verification;
    message->tag = options->tag;
    message->buffer = options->buffer;
    return message;
}

void set_heading(Span span, OutputItem *columns, const OutputItem *heading)
{
    for (OutputItem *column = columns; column; column = column->next) {
        column->span = span;
        column->value = columns->value;
        column->text = heading->text;
        column->is_key = heading->is_key;
    }
}

void check_language_version(Ast *ast, Lexeme version)
{
    if (!g_str_equal(version.text, LANGUAGE_VERSION))
        ast_add_warning(ast, version.span,
                        "the pattern is read as language version " LANGUAGE_VERSION);
}
