/* Evaluates durations, the one context in which a value may be an integer or a fraction. */
#include "lang/eval/file_data.h"
#include "lang/eval/functions.h"
#include "lang/eval/integers.h"
#include "lang/eval/state.h"

#include <math.h>

typedef struct {
    Eval *eval;
    const Expr *duration;
    bool has_gaussian;       /* a RANDOM_GAUSSIAN has been evaluated */
    bool uses_gaussian_mean; /* RANDOM_GAUSSIAN gives its mean instead of a draw */
} DurationContext;

static Number eval_number(DurationContext *context, const Expr *expr);

bool expr_accepts_fractions(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CALL:
        return expr->function->real != nullptr && expr->function->syntax != SYNTAX_FILE;
    case EXPR_DURATION:
    case EXPR_REAL:
    case EXPR_CHOICE:
    case EXPR_ADD:
    case EXPR_SUBTRACT:
    case EXPR_MULTIPLY:
    case EXPR_DIVIDE:
    case EXPR_POWER:
        return true;
    default:
        return false;
    }
}

[[gnu::noinline]] static void report_remainder(Eval *eval, const Expr *division, gint64 a, gint64 b)
{
    char quotient[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(quotient, sizeof quotient, "%.12g", (double)a / (double)b);
    g_autofree char *hint =
        division->uses
            ? g_strdup_printf(
                  "put the division in REAL(...) to get %s, or in FLOOR(...) to round down",
                  quotient)
            : g_strdup_printf("write %s", quotient);
    eval_fail(eval, division->span,
              "the integer division %" G_GINT64_FORMAT "/%" G_GINT64_FORMAT
              " gives %" G_GINT64_FORMAT " and loses part of this duration; %s",
              a, b, a / b, hint);
}

/* Divides integers with a remainder. Patterns written for coNCePTuaL, whose finest unit is the
 * microsecond, divide variables in that unit and expect the integer quotient. */
static Number divide_inexactly(const DurationContext *context, const Expr *division, gint64 a,
                               gint64 b)
{
    bool is_whole_duration = division == context->duration->operands;
    bool rounds_to_zero = a / b == 0 && is_whole_duration && !(division->uses & USES_TASK_VARIABLE);
    if (division->uses & (USES_FILE | USES_STATIC_FILE)) /* the next cell may be a fraction */
        return number_from_real((double)a / (double)b);
    if (!division->uses || context->duration->number > TIME_US)
        report_remainder(context->eval, division, a, b);
    return rounds_to_zero ? number_from_real((double)a / (double)b) : number_from_integer(a / b);
}

static Number eval_arithmetic(DurationContext *context, const Expr *expr)
{
    Number a = eval_number(context, expr->operands);
    Number b = eval_number(context, expr->operands->next);
    if (!a.is_integer || !b.is_integer || (expr->kind == EXPR_POWER && b.integer < 0))
        return number_from_real(operator_apply_real(context->eval, expr, a.real, b.real));
    if (expr->kind == EXPR_DIVIDE && b.integer != 0 && get_modulo(a.integer, b.integer) != 0)
        return divide_inexactly(context, expr, a.integer, b.integer);
    return number_from_integer(operator_apply(context->eval, expr, a.integer, b.integer));
}

[[gnu::noinline]] static Number eval_call(DurationContext *context, const Expr *expr)
{
    const BuiltinFunction *function = expr->function;
    if (function_is_rounding(function))
        return number_from_integer(
            eval_truncate(context->eval, expr, eval_real(context->eval, expr)));

    gint64 integers[MAX_ARGUMENTS] = {};
    double reals[MAX_ARGUMENTS] = {};
    BuiltinCall call = {context->eval, expr, 0};
    bool has_fraction = false;
    for (const Expr *operand = expr->operands; operand; operand = operand->next) {
        Number argument = function->syntax == SYNTAX_FILE
                              ? number_from_integer(eval_int(context->eval, operand))
                              : eval_number(context, operand);
        has_fraction |= !argument.is_integer;
        integers[call.argument_count] = argument.integer;
        reals[call.argument_count++] = argument.real;
    }
    if (function->syntax == SYNTAX_FILE)
        return file_data_read(&call, integers);
    if (function->integer == builtin_gaussian) {
        context->has_gaussian = true;
        if (context->uses_gaussian_mean)
            return number_from_real(reals[0]);
    }
    return has_fraction ? number_from_real(function->real(&call, reals))
                        : number_from_integer(function->integer(&call, integers));
}

static Number eval_number(DurationContext *context, const Expr *expr)
{
    const Expr *first = expr->operands;
    if (expr->kind == EXPR_DECIMAL || expr->kind == EXPR_REAL)
        return number_from_real(eval_real(context->eval, expr));
    if (expr->kind == EXPR_CHOICE)
        return eval_number(context,
                           eval_int(context->eval, first) ? first->next : first->next->next);
    if (expr->kind == EXPR_CALL && expr->function->real != nullptr)
        return eval_call(context, expr);
    if (expr_accepts_fractions(expr))
        return eval_arithmetic(context, expr);
    return number_from_integer(eval_int(context->eval, expr));
}

/* The lower tail of RANDOM_GAUSSIAN is negative for any mean, so a negative draw counts as 0 unless
 * the duration is negative at the mean too. */
[[gnu::noinline]] static void check_negative_duration(DurationContext *context, Number amount)
{
    context->uses_gaussian_mean = true;
    if (context->has_gaussian && eval_number(context, context->duration->operands).real >= 0)
        return;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    eval_fail(context->eval, context->duration->operands->span,
              "a duration cannot be negative, but this is %s; MAX(0, ...) gives 0 instead",
              g_ascii_formatd(text, sizeof text, "%.12g", amount.real));
}

Time eval_duration(Eval *eval, const Expr *expr)
{
    DurationContext context = {eval, expr, false, false};
    Number amount = eval_number(&context, expr->operands);
    if (amount.real < 0) {
        check_negative_duration(&context, amount);
        return 0;
    }
    if (amount.is_integer)
        return saturating_multiply(amount.integer, expr->number);
    double picoseconds = round(amount.real * (double)expr->number);
    if (isnan(picoseconds))
        return eval_report_overflow(eval, expr);
    return picoseconds < 0x1p63 ? (Time)picoseconds : TIME_MAX;
}
