#include "lang/parse/c_arguments.h"

#include "lang/language_limits.h"
#include "lang/parse/build.h"

#include <errno.h>

/* Sizes on LP64 Linux. A name is that of an MPI datatype without its prefix, or of a C type. */
static const struct {
    gint64 size;
    const char *names; /* with a space before and after each */
} datatypes[] = {
    {1, " byte char signed_char unsigned_char int8_t uint8_t c_bool packed character "},
    {2, " short unsigned_short int16_t uint16_t "},
    {4, " int unsigned unsigned_int float int32_t uint32_t wchar integer real logical "},
    {8, " long unsigned_long long_long long_long_int unsigned_long_long double int64_t uint64_t "
        "size_t aint count offset double_precision complex c_complex c_float_complex 2int "
        "float_int "},
    {12, " double_int long_int "},
    {16, " long_double double_complex c_double_complex "},
};

static gint64 find_type_size(const char *name)
{
    g_autofree char *lowercase = g_ascii_strdown(name, -1);
    g_autofree char *padded = g_strconcat(" ", lowercase, " ", nullptr);
    for (gsize i = 0; i < G_N_ELEMENTS(datatypes); i++)
        if (strstr(datatypes[i].names, padded))
            return datatypes[i].size;
    return 0;
}

/* Returns the name of a constant without its prefix: MPI_, UNION_MPI_ or, as in UNION_Int, one word
 * in capitals. Returns "" for any other argument. */
static const char *get_constant_name(CArgument argument)
{
    if (argument.end - argument.begin != 1 || argument.begin->kind != C_TOKEN_WORD)
        return "";
    const char *name = argument.begin->text;
    const char *prefix = g_strrstr(name, "MPI_");
    if (prefix)
        return prefix + strlen("MPI_");
    const char *end = name + strspn(name, G_CSET_A_2_Z);
    return end > name && *end == '_' ? end + 1 : "";
}

gint64 c_argument_get_datatype_size(CArgument argument)
{
    return find_type_size(get_constant_name(argument));
}

bool c_argument_is_world(CArgument argument)
{
    return g_ascii_strcasecmp(get_constant_name(argument), "COMM_WORLD") == 0;
}

typedef struct {
    Ast *ast;
    Span span;
    const CToken *next; /* no rule consumes the comma or parenthesis that ends the argument */
    guint depth;
} CExprParser;

/* All arithmetic is in floating point, as a splice is a double in C. */
typedef struct {
    Expr *expr;      /* null after a syntax error */
    bool is_integer; /* by its C type */
} CValue;

static CValue parse_sum(CExprParser *parser);

static bool accept_token(CExprParser *parser, const char *text)
{
    bool is_match = c_token_equals(parser->next, text);
    parser->next += is_match;
    return is_match;
}

static bool is_integer_leaf(const Expr *expr)
{
    return expr->kind == EXPR_NUMBER || expr->kind == EXPR_VARIABLE;
}

/* FLOOR equals C's truncation for every valid count and rank. */
static CValue convert_to_integer(const CExprParser *parser, CValue value)
{
    if (value.expr && !value.is_integer && !is_integer_leaf(value.expr))
        value.expr = build_call(parser->ast, parser->span, function_find("floor"), value.expr);
    return (CValue){value.expr, true};
}

/* Consumes a type in parentheses and returns its name with _ between the words, as a new string.
 * Returns null, and consumes nothing, if none follows. */
static char *parse_type_name(CExprParser *parser)
{
    if (!c_token_equals(parser->next, "("))
        return nullptr;
    g_autoptr(GString) name = g_string_new(nullptr);
    const CToken *token = parser->next + 1;
    for (; token->kind == C_TOKEN_WORD; token++)
        g_string_append_printf(name, "%s%s", name->len ? "_" : "", token->text);
    if (!c_token_equals(token, ")") || find_type_size(name->str) == 0)
        return nullptr;
    parser->next = token + 1;
    return g_strdup(name->str);
}

static CValue parse_literal(CExprParser *parser)
{
    const char *text = parser->next->text;
    if (!g_ascii_isdigit(*text))
        return (CValue){};
    char *suffix = nullptr;
    errno = 0;
    gint64 number = g_ascii_strtoll(text, &suffix, 0);
    if (errno != 0 || suffix[strspn(suffix, "uUlL")] != '\0')
        return (CValue){};
    parser->next++;
    return (CValue){build_number(parser->ast, parser->span, number), true};
}

static CValue parse_operand(CExprParser *parser)
{
    if (parser->next->kind == C_TOKEN_SPLICE)
        return (CValue){parser->next++->value, false};
    bool is_sizeof = accept_token(parser, "sizeof");
    g_autofree char *type = parse_type_name(parser);
    if (is_sizeof)
        return (CValue){
            type ? build_number(parser->ast, parser->span, find_type_size(type)) : nullptr, true};
    if (!type && !accept_token(parser, "("))
        return parse_literal(parser);
    if (parser->depth == MAX_NESTING)
        return (CValue){};
    parser->depth++;
    CValue value = type ? parse_operand(parser) : parse_sum(parser);
    parser->depth--;
    if (!type)
        return value.expr && accept_token(parser, ")") ? value : (CValue){};
    bool is_floating = strstr(type, "double") || strstr(type, "float");
    return is_floating ? (CValue){value.expr, false} : convert_to_integer(parser, value);
}

static CValue apply_operator(const CExprParser *parser, ExprKind kind, CValue left, CValue right)
{
    if (!right.expr)
        return right;
    CValue result = {build_binary(parser->ast, parser->span, kind, left.expr, right.expr), false};
    if (!left.is_integer || !right.is_integer)
        return result;
    result.is_integer = kind != EXPR_DIVIDE;
    return convert_to_integer(parser, result);
}

static CValue parse_product(CExprParser *parser)
{
    CValue value = parse_operand(parser);
    while (value.expr && (accept_token(parser, "*") || accept_token(parser, "/"))) {
        ExprKind kind = c_token_equals(parser->next - 1, "*") ? EXPR_MULTIPLY : EXPR_DIVIDE;
        value = apply_operator(parser, kind, value, parse_operand(parser));
    }
    return value;
}

static CValue parse_sum(CExprParser *parser)
{
    CValue value = parse_product(parser);
    while (value.expr && (accept_token(parser, "+") || accept_token(parser, "-"))) {
        ExprKind kind = c_token_equals(parser->next - 1, "+") ? EXPR_ADD : EXPR_SUBTRACT;
        value = apply_operator(parser, kind, value, parse_product(parser));
    }
    return value;
}

Expr *c_argument_parse_integer(Ast *ast, Span span, CArgument argument)
{
    CExprParser parser = {ast, span, .next = argument.begin};
    Expr *expr = convert_to_integer(&parser, parse_sum(&parser)).expr;
    if (!expr || parser.next != argument.end)
        return nullptr;
    return is_integer_leaf(expr) ? expr : build_expr(ast, span, EXPR_REAL, expr);
}
