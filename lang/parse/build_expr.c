#include "lang/eval/file_data.h"
#include "lang/language_limits.h"
#include "lang/parse/build.h"
#include "lang/parse/literals.h"

Expr *join_exprs(Expr *first, Expr *second)
{
    Expr **end = &first;
    while (*end)
        end = &(*end)->next;
    *end = second;
    return first;
}

static guint get_list_length(const Expr *list)
{
    guint length = 0;
    for (; list; list = list->next)
        length++;
    return length;
}

static guint get_list_depth(const Expr *list)
{
    guint depth = 0;
    for (; list; list = list->next)
        depth = MAX(depth, list->depth);
    return depth;
}

static guint get_ranges_depth(const Ranges *ranges)
{
    guint depth = 0;
    for (; ranges; ranges = ranges->next)
        depth = MAX(depth, ranges->depth);
    return depth;
}

/* AST traversals are recursive, so this bounds their stack depth. */
static guint16 limit_depth(Ast *ast, Span span, guint depth)
{
    if (depth <= MAX_EXPRESSION_DEPTH)
        return (guint16)depth;
    ast_set_error(ast, span, "this expression exceeds the limit of %d chained or nested operations",
                  MAX_EXPRESSION_DEPTH);
    return MAX_EXPRESSION_DEPTH;
}

Ranges *set_range_depth(Ast *ast, Ranges *range)
{
    guint depth = get_list_depth(range->terms);
    depth = MAX(depth, get_list_depth(range->bound));
    depth = MAX(depth, get_list_depth(range->filter));
    for (const Generator *generator = range->generators; generator; generator = generator->next)
        depth += get_ranges_depth(generator->ranges); /* later generators nest inside this one */
    range->depth = limit_depth(ast, range->span, depth + 1);
    return range;
}

Expr *build_expr(Ast *ast, Span span, ExprKind kind, Expr *operands)
{
    return NODE(Expr, .kind = kind, .span = span, .operands = operands,
                .depth = limit_depth(ast, span, get_list_depth(operands) + 1));
}

Expr *build_number(Ast *ast, Span span, gint64 number)
{
    return NODE(Expr, .kind = EXPR_NUMBER, .span = span, .number = number, .depth = 1);
}

Expr *build_binary(Ast *ast, Span span, ExprKind kind, Expr *left, Expr *right)
{
    return build_expr(ast, span, kind, join_exprs(left, right));
}

Expr *build_negative(Ast *ast, Span span, Expr *value)
{
    if (value->kind == EXPR_NUMBER)
        return build_number(ast, span, -value->number);
    return build_scaled(ast, span, value, -1);
}

Expr *build_even(Ast *ast, Span span, Expr *value)
{
    return build_binary(ast, span, EXPR_DIVIDES, build_number(ast, span, 2), value);
}

Expr *build_negation(Ast *ast, Expr *condition)
{
    Span span = condition->span;
    return build_binary(ast, span, EXPR_EQUAL, condition, build_number(ast, span, false));
}

Expr *build_membership(Ast *ast, Span span, Expr *value, Ranges *ranges)
{
    guint depth = MAX(value->depth, get_ranges_depth(ranges));
    return NODE(Expr, .kind = EXPR_IN, .span = span, .operands = value, .ranges = ranges,
                .depth = limit_depth(ast, span, depth + 1));
}

Expr *build_scaled(Ast *ast, Span span, Expr *amount, gint64 factor)
{
    if (factor == 1)
        return amount;
    return build_binary(ast, span, EXPR_MULTIPLY, amount, build_number(ast, span, factor));
}

Expr *build_duration(Ast *ast, Expr *amount, Time unit)
{
    Time exact_time = 0;
    if (amount->kind == EXPR_DECIMAL &&
        literal_scale_decimal(ast, amount->span, unit, &exact_time)) {
        if (exact_time == 0 && amount->decimal > 0)
            ast_set_error(ast, amount->span,
                          "this duration is below the resolution of 1 picosecond");
        amount = build_number(ast, amount->span, exact_time);
        unit = 1;
    }
    Expr *duration = build_expr(ast, amount->span, EXPR_DURATION, amount);
    duration->number = unit;
    return duration;
}

Expr *build_bytes(Ast *ast, Span span, Expr *amount, gint64 unit)
{
    if (unit != UNIT_BIT)
        return build_scaled(ast, span, amount, unit == UNIT_INTEGER ? 8 : unit);
    Expr *padded = build_binary(ast, span, EXPR_ADD, amount, build_number(ast, span, 7));
    return build_binary(ast, span, EXPR_DIVIDE, padded, build_number(ast, span, 8));
}

/* FNV-1a, mapped into [2**30, 2**31): above typical numeric tags, and still a valid MPI tag. */
Expr *build_string_tag(Ast *ast, Lexeme string)
{
    const guint32 min = 1U << 30;
    guint32 hash = 2166136261U;
    for (const char *cursor = string.text; *cursor; cursor++)
        hash = (hash ^ (guchar)*cursor) * 16777619U;
    return build_number(ast, string.span, min + (hash % min));
}

static Expr *build_call_node(Ast *ast, Span span, const BuiltinFunction *function, Expr *arguments)
{
    Expr *call = build_expr(ast, span, EXPR_CALL, arguments);
    call->function = function;
    return call;
}

/* MIN or MAX of the next `count` arguments, as a balanced tree of calls with two each. */
static Expr *build_balanced_call_tree(Ast *ast, Span span, const BuiltinFunction *function,
                                      Expr **arguments, guint count)
{
    if (count == 1) {
        Expr *argument = *arguments;
        g_assert(argument != nullptr);
        *arguments = g_steal_pointer(&argument->next);
        return argument;
    }
    Expr *left = build_balanced_call_tree(ast, span, function, arguments, count / 2);
    Expr *right = build_balanced_call_tree(ast, span, function, arguments, count - (count / 2));
    return build_call_node(ast, span, function, join_exprs(left, right));
}

static void report_argument_count_error(Ast *ast, Span span, const BuiltinFunction *function)
{
    ast_set_error(ast, span, "wrong number of arguments; write %s(%s)", function->name,
                  function->parameters);
}

Expr *build_call(Ast *ast, Span span, const BuiltinFunction *function, Expr *arguments)
{
    guint count = get_list_length(arguments);
    if (function->max_argument_count == VARIADIC)
        return build_balanced_call_tree(ast, span, function, &arguments, count);
    if (count < function->min_argument_count || count > function->max_argument_count)
        report_argument_count_error(ast, span, function);
    return build_call_node(ast, span, function, arguments);
}

static Expr *pad_dimensions(Ast *ast, Span span, Expr *list, gint64 padding)
{
    for (guint length = get_list_length(list); length < MAX_MESH_DIMENSIONS; length++)
        list = join_exprs(list, build_number(ast, span, padding));
    return list;
}

/* The arguments become three lengths, the task, and then one number or three offsets. */
Expr *build_mesh_call(Ast *ast, Span span, const BuiltinFunction *function, Expr *dimensions,
                      Expr *task, Expr *last)
{
    guint32 periodic_mask = 0;
    guint count = 0;
    for (Expr *length = dimensions; length; length = length->next, count++) {
        if (count < MAX_MESH_DIMENSIONS && length->next->number)
            periodic_mask |= 1U << count;
        length->next = length->next->next;
    }
    if (count > MAX_MESH_DIMENSIONS)
        ast_set_error(ast, span, "a mesh has at most %d dimensions", MAX_MESH_DIMENSIONS);
    if (function->syntax == SYNTAX_NEIGHBOR) {
        if (get_list_length(last) != count)
            ast_set_error(ast, span, "%s needs one offset for each dimension", function->name);
        last = pad_dimensions(ast, span, last, 0);
    }
    Expr *arguments = join_exprs(pad_dimensions(ast, span, dimensions, 1), join_exprs(task, last));
    Expr *call = build_call_node(ast, span, function, arguments);
    call->periodic_mask = periodic_mask;
    return call;
}

Expr *build_file_call(Ast *ast, Span span, const BuiltinFunction *function, const char *path,
                      Expr *position, const char *column_separators, const char *row_separators)
{
    if (column_separators && get_list_length(position) < function->max_argument_count)
        report_argument_count_error(ast, span, function);
    Expr *call = build_call(ast, span, function, position);
    call->table = data_table_intern(ast, path, column_separators, row_separators);
    return call;
}
