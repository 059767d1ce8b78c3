#include "lang/check/checker.h"
#include "lang/eval/functions.h"
#include "lang/eval/integers.h"
#include "lang/eval/state.h"

static void report_forbidden_use(Checker *checker, const Expr *expr, guint uses,
                                 const ExprContext *context)
{
    Ast *ast = checker->ast;
    const char *name = expr->kind == EXPR_CALL ? expr->function->name : expr->name;
    if (uses & USES_MY_TASK)
        ast_set_error(ast, expr->span,
                      "MY TASK can be used only in the condition of an IF statement; "
                      "elsewhere, name the task with ALL TASKS t");
    else if (uses & USES_COUNTER)
        ast_set_error(ast, expr->span,
                      "the counter '%s' can be read only by OUTPUTS, LOGS and BACKEND EXECUTES",
                      name);
    else if (uses & USES_FILE)
        ast_set_error(ast, expr->span, "%s cannot be used in %s; use STATIC_FILE_DATA", name,
                      context->name);
    else if ((uses & USES_RANDOM) && !(context->forbidden & USES_TASK_COUNT))
        ast_set_error(ast, expr->span,
                      "%s cannot be used in %s, as each task would draw its own value; "
                      "all agree on LET r BE A RANDOM TASK",
                      name, context->name);
    else
        ast_set_error(ast, expr->span, "%s cannot be used in %s", name, context->name);
}

static guint resolve_variable(Checker *checker, Expr *expr, const ExprContext *context)
{
    guint predeclared = scope_resolve_predeclared(expr);
    if (predeclared)
        return predeclared;
    Symbol *symbol = scope_use(checker, NAMESPACE_VARIABLES, (Lexeme){expr->name, expr->span});
    if (!symbol)
        return USES_VARIABLE;
    if (context->is_binding) {
        SymbolLink *input = AST_NEW(checker->ast, SymbolLink);
        *input = (SymbolLink){checker->binding_inputs, symbol};
        checker->binding_inputs = input;
    } else {
        symbol->affects_op_count |= !context->is_operand;
    }
    expr->index = symbol->slot;
    return USES_VARIABLE | symbol->uses | (symbol == checker->candidate ? USES_CANDIDATE : 0);
}

static void report_decimal(Checker *checker, const Expr *expr)
{
    Span span = expr->span;
    ast_set_error(checker->ast, span,
                  "'%.*s' is a fraction, but an integer is required here; fractions can stand in "
                  "durations, OUTPUTS, LOGS and REAL(...), which rounds; for a size, use a smaller "
                  "unit",
                  (int)MIN(span.end - span.begin, 40),
                  checker->ast->program.source->text + span.begin);
}

/* Returns the UseFlags of the node itself, excluding its operands. */
static guint get_node_use_flags(Checker *checker, Expr *expr, const ExprContext *context)
{
    switch (expr->kind) {
    case EXPR_VARIABLE:
        return resolve_variable(checker, expr, context);
    case EXPR_CALL:
        return function_get_use_flags(expr);
    case EXPR_DECIMAL:
        if (!context->accepts_decimals)
            report_decimal(checker, expr);
        return 0;
    case EXPR_MY_TASK:
        ast_add_warning(
            checker->ast, expr->span,
            "with MY TASK, each task does only its own share of the branch that it takes");
        return USES_MY_TASK;
    default:
        return 0;
    }
}

/* A constant whose evaluation fails is not folded, since it may be unreachable. */
static void fold_constant(Checker *checker, Expr *expr)
{
    for (const Expr *operand = expr->operands; operand; operand = operand->next)
        if (operand->kind != EXPR_NUMBER && expr->kind != EXPR_REAL)
            return;
    Speculation speculation = eval_begin_speculation(checker->eval);
    gint64 number = eval_int(checker->eval, expr);
    if (eval_end_speculation(checker->eval, speculation))
        *expr =
            (Expr){.kind = EXPR_NUMBER, .span = expr->span, .next = expr->next, .number = number};
}

/* Returns the right operand of a sum or difference, if it is a MOD without parentheses. */
static const Expr *find_trailing_modulo(const Expr *expr)
{
    if (expr->kind != EXPR_ADD && expr->kind != EXPR_SUBTRACT)
        return nullptr;
    const Expr *right = expr->operands->next;
    return right->kind == EXPR_MODULO && right->span.end == expr->span.end ? right : nullptr;
}

/* Warns about `t+1 MOD n`, but not about forms such as `20 + t MOD 7` or `t - t MOD 4`. */
static void check_modulo_precedence(Checker *checker, const Expr *sum, const Expr *dividend,
                                    const ExprContext *context)
{
    guint left_uses = sum->operands->uses;
    const Expr *divisor = dividend->next;
    bool is_constant_offset = left_uses && !dividend->uses;
    bool is_task_offset = context->is_task_description && (left_uses & USES_TASK_VARIABLE) &&
                          !(dividend->uses & USES_TASK_VARIABLE);
    bool wraps_task_count = divisor->kind == EXPR_VARIABLE && divisor->index == SLOT_NUM_TASKS;
    if (is_constant_offset || is_task_offset || wraps_task_count)
        ast_add_warning(checker->ast, sum->span,
                        "MOD binds before + and -, so it applies only to the last term; write "
                        "(t+1) MOD n to wrap the sum, or t + (1 MOD n) to keep this meaning");
}

static ExprContext get_operand_context(const Expr *expr, const ExprContext *context)
{
    ExprContext inner = *context;
    if (expr->kind == EXPR_DURATION) {
        inner.is_duration = inner.accepts_decimals = true;
    } else if (expr->kind == EXPR_REAL || (context->is_duration && expr->kind == EXPR_CALL &&
                                           function_is_rounding(expr->function))) {
        inner.is_duration = false;
        inner.is_real = inner.accepts_decimals = true;
    } else if (context->is_duration && !expr_accepts_fractions(expr)) {
        inner.is_duration = inner.accepts_decimals = false;
    }
    return inner;
}

static void check_expr(Checker *checker, Expr *expr, const ExprContext *context)
{
    guint uses = get_node_use_flags(checker, expr, context);
    if (uses & context->forbidden)
        report_forbidden_use(checker, expr, uses & context->forbidden, context);
    checker->has_side_effects |= (uses & USES_RANDOM) != 0;
    checker->has_random_op_count |=
        !context->is_operand &&
        ((uses & USES_RANDOM) || ((uses & USES_PROCESSOR_MAP) && checker->ast->has_assignments));
    checker->ast->constant_tasks.is_open_ended |= (uses & USES_TASK_COUNT) != 0;

    /* Folding may replace the MOD node, but leaves its operands intact. */
    const Expr *modulo = find_trailing_modulo(expr);
    const Expr *dividend = modulo ? modulo->operands : nullptr;
    ExprContext inner = get_operand_context(expr, context);
    uses |= check_exprs(checker, expr->operands, &inner);
    if (expr->kind == EXPR_IN)
        uses |= check_ranges(checker, expr->ranges, &inner);
    if (dividend)
        check_modulo_precedence(checker, expr, dividend, context);
    expr->uses = (guint16)uses;
    expr_select_evaluator(expr);
    bool is_integer = !context->is_real && !context->is_duration && expr->kind != EXPR_DURATION;
    if (!uses && is_integer && !checker->ast->error)
        fold_constant(checker, expr);
}

guint check_exprs(Checker *checker, Expr *exprs, const ExprContext *context)
{
    guint uses = 0;
    for (Expr *expr = exprs; expr; expr = expr->next) {
        if (expr->kind != EXPR_NUMBER)
            check_expr(checker, expr, context);
        uses |= expr->uses;
    }
    return uses;
}

static guint check_range(Checker *checker, Ranges *range, const ExprContext *context)
{
    const Symbol *scope_start = checker->last_symbol;
    guint uses = 0;
    for (Generator *generator = range->generators; generator; generator = generator->next) {
        uses |= check_ranges(checker, generator->ranges, context) | USES_VARIABLE;
        generator->variable = scope_declare(checker, NAMESPACE_VARIABLES, generator->name)->slot;
    }
    /* Three terms or more may be evaluated again in floating point. */
    ExprContext terms = *context;
    terms.is_real |=
        range->kind == RANGE_PROGRESSION && range->terms->next && range->terms->next->next;
    uses |= check_exprs(checker, range->terms, &terms);
    uses |= check_exprs(checker, range->bound, context);
    uses |= check_exprs(checker, range->filter, context);
    scope_leave(checker, scope_start);
    return uses;
}

guint check_ranges(Checker *checker, Ranges *ranges, const ExprContext *context)
{
    for (Ranges *range = ranges; range; range = range->next) {
        /* Only a list or an interval, in floating point, may contain fractions. */
        ExprContext range_context = *context;
        range_context.accepts_decimals &=
            range->kind == RANGE_LIST || range->kind == RANGE_INTERVAL;
        range->own_uses = (guint16)check_range(checker, range, &range_context);
        ranges->uses |= range->own_uses;
    }
    return ranges ? ranges->uses : 0;
}

bool exprs_contain_name(const Expr *exprs, const char *name)
{
    for (const Expr *expr = exprs; expr; expr = expr->next)
        if ((expr->kind == EXPR_VARIABLE && expr->name == name) ||
            (expr->kind == EXPR_IN && ranges_contain_name(expr->ranges, name)) ||
            exprs_contain_name(expr->operands, name))
            return true;
    return false;
}

static bool range_contains_name(const Ranges *range, const char *name)
{
    for (const Generator *generator = range->generators; generator; generator = generator->next) {
        if (ranges_contain_name(generator->ranges, name))
            return true;
        if (generator->name.text == name)
            return false;
    }
    return exprs_contain_name(range->terms, name) || exprs_contain_name(range->bound, name) ||
           exprs_contain_name(range->filter, name);
}

bool ranges_contain_name(const Ranges *ranges, const char *name)
{
    for (const Ranges *range = ranges; range; range = range->next)
        if (range_contains_name(range, name))
            return true;
    return false;
}
