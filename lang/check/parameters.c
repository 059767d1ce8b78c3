/* The command-line options that a pattern declares. */
#include "lang/check/checker.h"

#include <string.h>

static const ExprContext default_context = {
    "a parameter's default", .forbidden = USES_OWN_STATE | USES_TASK_COUNT | USES_RANDOM};

static bool is_long_option(const char *text)
{
    return g_str_has_prefix(text, "--") && text[2] &&
           !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")];
}

static bool is_short_option(const char *text)
{
    return text[0] == '-' && (g_ascii_islower(text[1]) || g_ascii_isdigit(text[1])) && !text[2];
}

static void reject_duplicate(Ast *ast, Lexeme lexeme, Lexeme previous)
{
    if (lexeme.text && previous.text && g_str_equal(lexeme.text, previous.text))
        ast_set_error(ast, lexeme.span, "'%s' is already declared on line %u", lexeme.text,
                      source_get_line_number(ast->program.source, previous.span.begin));
}

static void check_declaration(Ast *ast, const Declaration *declaration)
{
    if (!is_long_option(declaration->long_option.text))
        ast_set_error(
            ast, declaration->long_option.span,
            "a long option is \"--\" followed by letters, digits, hyphens or underscores");
    if (declaration->short_option.text && !is_short_option(declaration->short_option.text))
        ast_set_error(ast, declaration->short_option.span,
                      "a short option is \"-\" followed by one lower-case letter or digit");
    for (const Declaration *other = ast->declarations; other != declaration; other = other->next) {
        reject_duplicate(ast, declaration->name, other->name);
        reject_duplicate(ast, declaration->long_option, other->long_option);
        reject_duplicate(ast, declaration->short_option, other->short_option);
    }
}

static gint64 evaluate_default(Ast *ast, const Expr *expr)
{
    g_autoptr(Eval) eval = eval_new(&ast->program, nullptr, 1, 1);
    gint64 value = eval_int(eval, expr);
    ast->error = g_steal_pointer(&eval->error);
    return value;
}

static void add_parameter(Checker *checker, const Declaration *declaration)
{
    gint64 value = evaluate_default(checker->ast, declaration->default_value);
    Parameter parameter = {
        .description = declaration->description.text,
        .long_name = declaration->long_option.text + strlen("--"),
        .short_name = declaration->short_option.text ? declaration->short_option.text[1] : '\0',
        .span = {declaration->name.span.begin, declaration->default_value->span.end},
        .variable = scope_declare(checker, NAMESPACE_VARIABLES, declaration->name)->slot,
        .default_value = value,
    };
    g_array_append_val(checker->ast->program.parameters, parameter);
}

void check_parameters(Checker *checker)
{
    Ast *ast = checker->ast;
    /* A default sees no other parameter, so none is in scope until all are checked. */
    for (const Declaration *declaration = ast->declarations; declaration && !ast->error;
         declaration = declaration->next) {
        check_declaration(ast, declaration);
        check_exprs(checker, declaration->default_value, &default_context);
    }
    for (const Declaration *declaration = ast->declarations; declaration && !ast->error;
         declaration = declaration->next)
        add_parameter(checker, declaration);
}
