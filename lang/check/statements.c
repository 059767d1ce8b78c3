#include "lang/check/check.h"
#include "lang/check/checker.h"
#include "lang/language_limits.h"

static const ExprContext statement_context = {"a statement", .forbidden = USES_OWN_STATE};
static const ExprContext operand_context = {"a statement", USES_OWN_STATE, .is_operand = true};
static const ExprContext splice_context = {"BACKEND text", USES_MY_TASK, .is_real = true,
                                           .accepts_decimals = true, .is_operand = true};
static const ExprContext binding_context = {"a LET binding", USES_UNSHARED, .is_binding = true};
static const ExprContext condition_context = {"an IF condition",
                                              .forbidden = USES_UNSHARED & ~USES_MY_TASK};

static void check_statements(Checker *checker, Stmt *stmts);

static void check_binding(Checker *checker, Binding *binding)
{
    guint uses = 0;
    bool is_random_task = !binding->tasks && !binding->value;
    if (binding->tasks) {
        const Symbol *scope_start = checker->last_symbol;
        check_source_tasks(checker, binding->tasks);
        scope_leave(checker, scope_start);
    } else if (binding->value) {
        uses = check_exprs(checker, binding->value, &binding_context);
    } else {
        check_exprs(checker, binding->min, &binding_context);
        check_exprs(checker, binding->max, &binding_context);
        check_exprs(checker, binding->excluded, &binding_context);
        uses = USES_RANDOM;
        checker->has_side_effects = true;
        checker->ast->constant_tasks.is_open_ended = true;
    }
    Namespace name_space = binding->tasks ? NAMESPACE_GROUPS : NAMESPACE_VARIABLES;
    Symbol *symbol = scope_declare(checker, name_space, binding->name);
    symbol->is_random_task = is_random_task;
    symbol->uses = scope_get_inherited_uses(uses);
    symbol->inputs = g_steal_pointer(&checker->binding_inputs);
    binding->variable = symbol->slot;
}

static void check_for_each(Checker *checker, StmtInternal *statement)
{
    Stmt *stmt = &statement->stmt;
    guint uses = check_ranges(checker, stmt->ranges, &statement_context);
    Symbol *variable = scope_declare(checker, NAMESPACE_VARIABLES, statement->name);
    variable->uses = scope_get_inherited_uses(uses);
    check_statements(checker, stmt->body);
    stmt->variable = variable->used ? variable->slot : 0;
    stmt->has_constant_op_count =
        !variable->affects_op_count && stmt->body->has_deterministic_op_count;
}

/* Operands that a statement kind lacks are null, and checking them is a no-op. */
static void check_operands(Checker *checker, StmtInternal *statement)
{
    Stmt *stmt = &statement->stmt;
    if (stmt->tasks)
        check_source_tasks(checker, stmt->tasks);
    for (Binding *binding = stmt->bindings; binding; binding = binding->next)
        check_binding(checker, binding);
    check_exprs(checker, stmt->amount, stmt->body ? &statement_context : &operand_context);
    check_exprs(checker, stmt->warmup, &statement_context);
    check_exprs(checker, statement->ignored_operands, &operand_context);
    const ExprContext *context = stmt->kind == STMT_IF ? &condition_context : &statement_context;
    stmt->per_task = (check_exprs(checker, stmt->condition, context) & USES_MY_TASK) != 0;
    check_output_items(checker, statement);
    check_statements(checker, stmt->body);
    check_statements(checker, stmt->else_body);
}

static void record_effects(Checker *checker, Stmt *stmt)
{
    checker->ast->program.has_outputs |= stmt->kind == STMT_OUTPUT;
    checker->ast->program.has_logs |= stmt->kind == STMT_LOG;
    if (stmt->kind == STMT_FOR_COUNT)
        stmt->has_constant_op_count = stmt->body->has_deterministic_op_count;
    /* Any size, duration or placement may change the iteration count of a timed loop. */
    if (stmt->kind == STMT_FOR_TIME) {
        for (Symbol *symbol = checker->last_symbol; symbol; symbol = symbol->previous)
            symbol->affects_op_count = true;
        checker->has_random_op_count |= checker->has_side_effects || checker->ast->has_assignments;
    }
    if (stmt->kind != STMT_ASSIGN)
        return;
    checker->has_side_effects = true;
    if (stmt->amount && stmt->amount->kind == EXPR_NUMBER)
        record_named_task(checker, stmt->amount->number, stmt->span);
    else
        checker->ast->constant_tasks.is_open_ended = true;
}

static void check_statement(Checker *checker, StmtInternal *statement)
{
    Stmt *stmt = &statement->stmt;
    const Symbol *scope_start = checker->last_symbol;
    Slot first_slot = checker->next_slot;
    bool had_side_effects = checker->has_side_effects;
    bool had_random_op_count = checker->has_random_op_count;
    checker->has_side_effects = checker->has_random_op_count = false;
    stmt->id = checker->ast->program.stmts_by_id->len;
    g_ptr_array_add(checker->ast->program.stmts_by_id, stmt);

    if (statement->sent)
        check_communication(checker, statement);
    else if (stmt->kind == STMT_FOR_EACH)
        check_for_each(checker, statement);
    else
        check_operands(checker, statement);
    check_exprs(checker, statement->ignored_splices, &splice_context);
    record_effects(checker, stmt);
    checker->next_slot = first_slot;
    scope_leave(checker, scope_start);

    stmt->has_side_effects = checker->has_side_effects;
    stmt->has_deterministic_op_count = !checker->has_random_op_count;
    checker->has_side_effects |= had_side_effects;
    checker->has_random_op_count |= had_random_op_count;
}

static void check_statements(Checker *checker, Stmt *stmts)
{
    /* The implicit block around each top-level statement does not count toward the limit. */
    if (stmts && checker->depth > MAX_NESTING)
        ast_set_error(checker->ast, stmts->span, "statement nesting exceeds the limit of %d levels",
                      MAX_NESTING);
    checker->depth++;
    for (Stmt *stmt = stmts; stmt && !checker->ast->error; stmt = stmt->next)
        check_statement(checker, (StmtInternal *)stmt);
    checker->depth--;
}

void check_program(Ast *ast)
{
    g_autoptr(Eval) eval = eval_new(&ast->program, nullptr, 1, 1);
    g_autoptr(GHashTable) variables = g_hash_table_new(g_direct_hash, g_direct_equal);
    g_autoptr(GHashTable) groups = g_hash_table_new(g_direct_hash, g_direct_equal);
    Checker checker = {
        .ast = ast,
        .eval = eval,
        .symbols = {[NAMESPACE_VARIABLES] = variables, [NAMESPACE_GROUPS] = groups},
        .next_slot = SLOT_FIRST_FREE,
    };
    check_parameters(&checker);
    check_statements(&checker, ast->program.statements);
    scope_leave(&checker, nullptr);
}
