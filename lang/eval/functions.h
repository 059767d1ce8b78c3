/* The built-in functions. */
#pragma once

#include "base/suggest.h"
#include "lang/ast_internal.h"
#include "lang/eval/interval_analysis.h"

constexpr int MAX_MESH_DIMENSIONS = 3;
/* The maximum after lowering, reached by MESH_NEIGHBOR. */
constexpr int MAX_ARGUMENTS = (2 * MAX_MESH_DIMENSIONS) + 1;
/* A mesh function's arguments are the lengths, a task, and the function-specific ones. */
constexpr int MESH_TASK_INDEX = MAX_MESH_DIMENSIONS;
constexpr int MESH_EXTRA_INDEX = MESH_TASK_INDEX + 1;
constexpr int VARIADIC = 255; /* lowered to calls with two arguments */

typedef struct {
    Eval *eval;
    const Expr *expr;
    guint argument_count;
} BuiltinCall;

typedef gint64 IntegerFunction(const BuiltinCall *call, const gint64 *arguments);
typedef double RealFunction(const BuiltinCall *call, const double *arguments);

typedef enum : guint8 {
    SYNTAX_PLAIN,
    SYNTAX_MESH,     /* starts with a list of dimensions */
    SYNTAX_NEIGHBOR, /* and ends with a list of offsets */
    SYNTAX_FILE,     /* has strings around its numbers */
} CallSyntax;

struct BuiltinFunction {
    const char *name;
    const char *parameters; /* for messages */
    IntegerFunction *integer;
    RealFunction *real;                            /* null: `integer`, on truncated arguments */
    guint8 min_argument_count, max_argument_count; /* numeric arguments */
    guint16 uses;                                  /* UseFlags */
    CallSyntax syntax;
    bool is_monotonic; /* nondecreasing in its first argument, where that is not negative */
};

/* Ignores letter case. Null if there is no such function. */
const BuiltinFunction *function_find(const char *name);
void function_add_name_candidates(NameSuggestion *suggestion);
/* FLOOR, CEILING or ROUND. */
bool function_is_rounding(const BuiltinFunction *function);
/* The UseFlags of a call, excluding those of its arguments. */
guint function_get_use_flags(const Expr *call);

/* Fails with "NAME needs REQUIREMENT" if `condition` is false. Returns `condition`. */
static inline bool call_require(const BuiltinCall *call, bool condition, const char *requirement)
{
    if (!condition)
        eval_fail(call->eval, call->expr->span, "%s needs %s", call->expr->function->name,
                  requirement);
    return condition;
}

static inline gint64 call_get_optional_argument(const BuiltinCall *call, const gint64 *arguments,
                                                guint index, gint64 default_value)
{
    return index < call->argument_count ? arguments[index] : default_value;
}

/* numeric.c */
IntegerFunction builtin_abs, builtin_bits, builtin_cbrt, builtin_factor10, builtin_log10,
    builtin_max, builtin_min, builtin_root, builtin_sqrt, builtin_identity;
RealFunction real_abs, real_cbrt, real_ceiling, real_factor10, real_floor, real_log10, real_max,
    real_min, real_root, real_round, real_sqrt;

/* topology.c */
IntegerFunction builtin_tree_parent, builtin_tree_child, builtin_knomial_parent,
    builtin_knomial_children, builtin_knomial_child, builtin_mesh_coordinate, builtin_mesh_distance,
    builtin_mesh_neighbor, builtin_processor_of, builtin_task_of;
/* Bounds MESH_DISTANCE from `origin` to each of `tasks`, and finds the first of them with the least
 * value, or -1. Returns false if `lengths` are invalid or their product overflows. */
bool mesh_get_distance_bounds(const BuiltinCall *call, const gint64 *lengths, gint64 origin,
                              ValueBounds tasks, ValueBounds *bounds, gint64 *nearest_task);

/* random.c */
IntegerFunction builtin_uniform, builtin_gaussian, builtin_poisson, builtin_pareto;
RealFunction real_uniform, real_gaussian, real_pareto;

/* file_data.c */
IntegerFunction builtin_file_data;
RealFunction real_file_data;
