/* Checks task descriptions and the statements that have a message specification. */
#include "lang/check/checker.h"
#include "lang/eval/ranges.h"
#include "lang/eval/state.h"

#include <string.h>

static const ExprContext task_context = {"a task description", USES_UNSHARED,
                                         .is_task_description = true};
static const ExprContext count_context = {"a message specification", .forbidden = USES_UNSHARED};
static const ExprContext message_context = {"a message specification", USES_UNSHARED,
                                            .is_operand = true};

void record_named_task(Checker *checker, gint64 task, Span span)
{
    NamedTasks *tasks = &checker->ast->constant_tasks;
    if (task >= tasks->count) {
        tasks->count = saturating_add(task, 1);
        tasks->span = span;
    }
}

static void update_max_value(StridedRange values, void *data)
{
    gint64 *max_value = data;
    *max_value = MAX(*max_value, MAX(values.first, values.last));
}

static void record_named_tasks(Checker *checker, const TaskDescription *tasks)
{
    if (tasks->kind == TASKS_ONE && tasks->expr->kind == EXPR_NUMBER) {
        record_named_task(checker, tasks->expr->number, tasks->span);
    } else if (tasks->kind == TASKS_RANGES && !tasks->ranges->uses && !checker->ast->error) {
        gint64 max_task = -1;
        Speculation speculation = eval_begin_speculation(checker->eval);
        ranges_visit(checker->eval, tasks->ranges, update_max_value, &max_task);
        eval_end_speculation(checker->eval, speculation);
        record_named_task(checker, max_task, tasks->span);
    } else if (tasks->kind != TASKS_GROUP) {
        checker->ast->constant_tasks.is_open_ended = true;
    }
}

static void warn_about_hyphenated_range(Checker *checker, const TaskDescription *tasks)
{
    const Expr *task = tasks->expr;
    const char *keyword = checker->ast->program.source->text + tasks->span.begin;
    if (!task || task->kind != EXPR_SUBTRACT ||
        g_ascii_strncasecmp(keyword, "tasks", strlen("tasks")) != 0)
        return;
    const Expr *first = task->operands;
    const Expr *last = first->next;
    if (first->kind == EXPR_NUMBER && last->kind == EXPR_NUMBER && first->number < last->number)
        ast_add_warning(checker->ast, task->span,
                        "this is a subtraction, and names no task; a range is written "
                        "TASKS {%" G_GINT64_FORMAT ", ..., %" G_GINT64_FORMAT "}",
                        first->number, last->number);
}

static void check_tasks(Checker *checker, TaskDescription *tasks)
{
    warn_about_hyphenated_range(checker, tasks);
    Lexeme name = {tasks->name, tasks->span};
    if (tasks->kind == TASKS_GROUP) {
        const Symbol *group = scope_use(checker, NAMESPACE_GROUPS, name);
        tasks->group = group ? group->slot : 0;
    }
    if (tasks->name) {
        Symbol *variable = scope_declare(checker, NAMESPACE_VARIABLES, name);
        variable->used = tasks->kind == TASKS_GROUP;
        variable->uses = USES_TASK_VARIABLE;
        tasks->variable = variable->slot;
        checker->candidate = variable;
    }
    check_exprs(checker, tasks->expr, &task_context);
    checker->candidate = nullptr;
    check_ranges(checker, tasks->ranges, &task_context);
    record_named_tasks(checker, tasks);
}

void check_source_tasks(Checker *checker, TaskDescription *tasks)
{
    if (tasks->kind == TASKS_ALL_OTHER)
        ast_set_error(checker->ast, tasks->span,
                      "ALL OTHER TASKS can only be the receivers of a message; "
                      "here, write ALL TASKS or TASKS t SUCH THAT t <> ...");
    check_tasks(checker, tasks);
}

static void check_buffer_options(Checker *checker, const MessageSyntax *message)
{
    check_exprs(checker, message->alignment, &message_context);
    check_exprs(checker, message->buffer, &message_context);
}

static void check_message(Checker *checker, StmtInternal *statement)
{
    const MessageSpec *message = &statement->stmt.message;
    guint uses = check_exprs(checker, message->count, &count_context);
    uses |= check_exprs(checker, message->bytes, &message_context);
    uses |= check_exprs(checker, message->tag, &message_context);
    statement->stmt.has_uniform_message = !(uses & USES_TASK_VARIABLE);
    check_buffer_options(checker, statement->sent);
}

static bool tasks_contain_name(const TaskDescription *tasks, const char *name)
{
    return name && tasks->name != name &&
           (exprs_contain_name(tasks->expr, name) || ranges_contain_name(tasks->ranges, name));
}

/* Either side of a RECEIVE may use the other's variable, so neither may shadow a name. */
static void reject_ambiguous_name(Checker *checker, const TaskDescription *side,
                                  const TaskDescription *other)
{
    if (!side->name || !other->name || side->kind == TASKS_GROUP || other->kind == TASKS_GROUP)
        return;
    if (side->name == other->name || scope_find(checker, NAMESPACE_VARIABLES, side->name))
        ast_set_error(checker->ast, side->span,
                      "'%s' means different things on the two sides of this RECEIVE; rename one",
                      side->name);
}

/* The message is evaluated for each pair of tasks, so it sees the variables of both sides. */
static void check_receive(Checker *checker, StmtInternal *statement)
{
    Stmt *stmt = &statement->stmt;
    TaskDescription *receivers = stmt->tasks;
    TaskDescription *senders = stmt->peers;
    reject_ambiguous_name(checker, senders, receivers);
    reject_ambiguous_name(checker, receivers, senders);
    stmt->senders_first = receivers->kind == TASKS_ALL_OTHER ||
                          (senders->name && !tasks_contain_name(senders, receivers->name));
    stmt->peers_depend = tasks_contain_name(senders, receivers->name) ||
                         tasks_contain_name(receivers, senders->name);
    if (stmt->senders_first)
        check_source_tasks(checker, senders);
    check_tasks(checker, receivers);
    if (!stmt->senders_first)
        check_source_tasks(checker, senders);
    check_message(checker, statement);
}

/* A variable of the same name that is already in scope takes precedence in the message. */
static bool message_uses_target_variable(const Checker *checker, const StmtInternal *statement)
{
    const Stmt *stmt = &statement->stmt;
    const char *name = stmt->peers ? stmt->peers->name : nullptr;
    if (!name || scope_find(checker, NAMESPACE_VARIABLES, name))
        return false;
    return exprs_contain_name(stmt->message.count, name) ||
           exprs_contain_name(stmt->message.bytes, name) ||
           exprs_contain_name(stmt->message.tag, name) ||
           exprs_contain_name(statement->sent->alignment, name) ||
           exprs_contain_name(statement->sent->buffer, name);
}

/* All targets of a MULTICAST or a REDUCE receive the same data. */
static void reject_target_variable(Checker *checker, const StmtInternal *statement)
{
    const Stmt *stmt = &statement->stmt;
    if (stmt->kind == STMT_MULTICAST || stmt->kind == STMT_REDUCE)
        ast_set_error(checker->ast, statement->sent->span,
                      "the targets' variable '%s' is not declared in the message, since all "
                      "targets of a %s receive the same data; a SCATTER or a SEND may vary its "
                      "message by target",
                      stmt->peers->name, stmt->kind == STMT_REDUCE ? "REDUCE" : "MULTICAST");
}

static void check_targets(Checker *checker, Stmt *stmt)
{
    if (!stmt->peers)
        return;
    stmt->peers_depend = tasks_contain_name(stmt->peers, stmt->tasks->name);
    if (stmt->kind == STMT_REDUCE) {
        check_source_tasks(checker, stmt->peers);
        return;
    }
    if (stmt->peers->kind == TASKS_ALL && (stmt->kind == STMT_SEND || stmt->kind == STMT_MULTICAST))
        ast_set_error(
            checker->ast, stmt->peers->span,
            "a message cannot go to ALL TASKS; write ALL OTHER TASKS, or include the sender "
            "with TASKS {0, ..., num_tasks-1}");
    check_tasks(checker, stmt->peers);
}

/* Constant counts that agree have been folded into one number. */
static void reject_unequal_counts(Checker *checker, const Expr *count)
{
    if (count->kind != EXPR_SAME_COUNT || count->uses || checker->ast->error)
        return;
    eval_int(checker->eval, count);
    checker->ast->error = g_steal_pointer(&checker->eval->error);
}

void check_communication(Checker *checker, StmtInternal *statement)
{
    if (statement->stmt.kind == STMT_RECEIVE) {
        check_receive(checker, statement);
        return;
    }
    check_source_tasks(checker, statement->stmt.tasks);
    bool uses_peer = message_uses_target_variable(checker, statement);
    statement->stmt.message_uses_peer = uses_peer;
    if (uses_peer) {
        reject_target_variable(checker, statement);
        check_targets(checker, &statement->stmt);
    }
    check_message(checker, statement);
    reject_unequal_counts(checker, statement->stmt.message.count);
    if (!uses_peer)
        check_targets(checker, &statement->stmt);
    if (statement->received) {
        if (check_exprs(checker, statement->received->tag, &message_context) & USES_TASK_VARIABLE)
            statement->stmt.has_uniform_message = false;
        check_buffer_options(checker, statement->received);
    }
}
