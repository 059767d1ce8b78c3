#include "lang/eval/functions.h"

#include <string.h>

#define FILE_DATA_PARAMETERS                                                                       \
    "\"file\"[, column[, row[, \"column separators\"[, \"row separators\"]]]]"
#define PLAIN(uses) uses, SYNTAX_PLAIN, false
#define MONOTONIC 0, SYNTAX_PLAIN, true

static const BuiltinFunction functions[] = {
    {"ABS", "x", builtin_abs, real_abs, 1, 1, PLAIN(0)},
    {"BITS", "x", builtin_bits, nullptr, 1, 1, MONOTONIC},
    {"CBRT", "x", builtin_cbrt, real_cbrt, 1, 1, MONOTONIC},
    {"CEILING", "x", builtin_identity, real_ceiling, 1, 1, MONOTONIC},
    {"FACTOR10", "x", builtin_factor10, real_factor10, 1, 1, MONOTONIC},
    {"FLOOR", "x", builtin_identity, real_floor, 1, 1, MONOTONIC},
    {"LOG10", "x", builtin_log10, real_log10, 1, 1, MONOTONIC},
    {"MAX", "x, ...", builtin_max, real_max, 1, VARIADIC, PLAIN(0)},
    {"MIN", "x, ...", builtin_min, real_min, 1, VARIADIC, PLAIN(0)},
    {"ROOT", "degree, x", builtin_root, real_root, 2, 2, PLAIN(0)},
    {"ROUND", "x", builtin_identity, real_round, 1, 1, MONOTONIC},
    {"SQRT", "x", builtin_sqrt, real_sqrt, 1, 1, MONOTONIC},

    {"TREE_PARENT", "task[, arity]", builtin_tree_parent, nullptr, 1, 2, MONOTONIC},
    {"TREE_CHILD", "task, child[, arity]", builtin_tree_child, nullptr, 2, 3, PLAIN(0)},
    {"KNOMIAL_PARENT", "task[, k[, tasks]]", builtin_knomial_parent, nullptr, 1, 3,
     PLAIN(USES_TASK_COUNT)},
    {"KNOMIAL_CHILDREN", "task[, k[, tasks]]", builtin_knomial_children, nullptr, 1, 3,
     PLAIN(USES_TASK_COUNT)},
    {"KNOMIAL_CHILD", "task, child[, k[, tasks]]", builtin_knomial_child, nullptr, 2, 4,
     PLAIN(USES_TASK_COUNT)},
    {"MESH_COORDINATE", .integer = builtin_mesh_coordinate, .syntax = SYNTAX_MESH},
    {"MESH_DISTANCE", .integer = builtin_mesh_distance, .syntax = SYNTAX_MESH},
    {"MESH_NEIGHBOR", .integer = builtin_mesh_neighbor, .syntax = SYNTAX_NEIGHBOR},
    {"PROCESSOR_OF", "task", builtin_processor_of, nullptr, 1, 1,
     PLAIN(USES_TASK_COUNT | USES_PROCESSOR_MAP)},
    {"TASK_OF", "processor", builtin_task_of, nullptr, 1, 1,
     PLAIN(USES_TASK_COUNT | USES_PROCESSOR_MAP)},

    {"RANDOM_UNIFORM", "low, high", builtin_uniform, real_uniform, 2, 2, PLAIN(USES_RANDOM)},
    {"RANDOM_GAUSSIAN", "mean, deviation", builtin_gaussian, real_gaussian, 2, 2,
     PLAIN(USES_RANDOM)},
    {"RANDOM_POISSON", "mean", builtin_poisson, nullptr, 1, 1, PLAIN(USES_RANDOM)},
    {"RANDOM_PARETO", "shape, low[, high]", builtin_pareto, real_pareto, 2, 3, PLAIN(USES_RANDOM)},

    {"FILE_DATA", FILE_DATA_PARAMETERS, builtin_file_data, real_file_data, 0, 2, USES_FILE,
     SYNTAX_FILE, false},
    {"STATIC_FILE_DATA", FILE_DATA_PARAMETERS, builtin_file_data, real_file_data, 0, 2,
     USES_STATIC_FILE, SYNTAX_FILE, false},
};

const BuiltinFunction *function_find(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(functions); i++)
        if (g_ascii_strcasecmp(name, functions[i].name) == 0)
            return &functions[i];
    return nullptr;
}

void function_add_name_candidates(NameSuggestion *suggestion)
{
    for (gsize i = 0; i < G_N_ELEMENTS(functions); i++)
        name_suggestion_add_candidate(suggestion, functions[i].name, strlen(functions[i].name));
}

bool function_is_rounding(const BuiltinFunction *function)
{
    return function->integer == builtin_identity;
}

guint function_get_use_flags(const Expr *call)
{
    const BuiltinFunction *function = call->function;
    guint count = 0;
    for (const Expr *argument = call->operands; argument; argument = argument->next)
        count++;
    /* The last optional argument of a k-nomial function replaces num_tasks. */
    bool has_task_count_argument =
        count == function->max_argument_count && count > function->min_argument_count;
    return has_task_count_argument ? function->uses & ~(guint)USES_TASK_COUNT : function->uses;
}
