/* Splits the expressions of OUTPUTS and LOGS for two-step evaluation: see eval_capture(). */
#include "lang/check/checker.h"

static const ExprContext output_context = {"an output", USES_MY_TASK, .is_real = true,
                                           .accepts_decimals = true, .is_operand = true};

typedef struct {
    Ast *ast;
    Stmt *stmt;
    Capture **end;
} CaptureSplitter;

static void split_expr(CaptureSplitter *splitter, Expr *expr, bool is_conditional);

static void capture_expr(CaptureSplitter *splitter, Expr *expr, bool is_conditional)
{
    Capture *part = AST_NEW(splitter->ast, Capture);
    *part = (Capture){.expr = *expr, .is_conditional = is_conditional};
    *splitter->end = part;
    splitter->end = &part->next;
    *expr = (Expr){
        .kind = EXPR_CAPTURED,
        .span = expr->span,
        .next = expr->next,
        .index = splitter->stmt->capture_count++,
    };
}

static void split_ranges(CaptureSplitter *splitter, Ranges *ranges, bool is_conditional)
{
    for (Ranges *range = ranges; range; range = range->next) {
        if (range->kind == RANGE_COMPREHENSION)
            ast_set_error(splitter->ast, range->span,
                          "one IS IN cannot have both a counter and a list comprehension");
        for (Expr *term = range->terms; term; term = term->next)
            split_expr(splitter, term, is_conditional);
        split_expr(splitter, range->bound, is_conditional);
    }
}

/* Captures the maximal subexpressions that read no counter. */
static void split_expr(CaptureSplitter *splitter, Expr *expr, bool is_conditional)
{
    if (!expr || expr->kind == EXPR_NUMBER)
        return;
    if (!(expr->uses & USES_COUNTER)) {
        capture_expr(splitter, expr, is_conditional);
        return;
    }
    bool is_short_circuit =
        expr->kind == EXPR_CHOICE || expr->kind == EXPR_AND || expr->kind == EXPR_OR;
    for (Expr *operand = expr->operands; operand; operand = operand->next)
        split_expr(splitter, operand,
                   is_conditional || (is_short_circuit && operand != expr->operands));
    if (expr->kind == EXPR_IN)
        split_ranges(splitter, expr->ranges, is_conditional);
}

void check_output_items(Checker *checker, StmtInternal *statement)
{
    CaptureSplitter splitter = {checker->ast, &statement->stmt, &statement->captures};
    const Expr *previous = nullptr;
    for (OutputItem *item = statement->stmt.items; item; item = item->next) {
        check_exprs(checker, item->percentile, &output_context);
        split_expr(&splitter, item->percentile, false);
        if (item->value == previous) /* several statistics of one value */
            continue;
        check_exprs(checker, item->value, &output_context);
        split_expr(&splitter, item->value, false);
        previous = item->value;
    }
}
