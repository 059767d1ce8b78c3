/* Command-line parsing. It takes two steps, because the set of options depends on the pattern,
 * which is itself an argument. */
#pragma once

#include "cli/options.h"
#include "lang/program.h"

typedef struct {
    GArray *parsed_options; /* ParsedOption, in command-line order */
    GPtrArray *operands;    /* the arguments that are not options */
    /* The last value of each built-in option; "" for a flag; null if absent. Until
     * arguments_bind() succeeds, a value may belong to a pattern parameter of the same name. */
    const char *values[OPTION_COUNT];
    /* All values of each option with OPTION_REPEATABLE; else null. Set by arguments_bind(). */
    GPtrArray *repeated_values[OPTION_COUNT];
    GPtrArray *owned_values;
    gint64 *parameter_values; /* by index in Program.parameters; set by arguments_bind() */
} Arguments;

/* Borrows `argv`, which is null-terminated and excludes the program name. */
Arguments *arguments_split(const char *const *argv);
void arguments_free(Arguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arguments, arguments_free)

/* Call after arguments_bind(). `arguments` must outlive the copy. */
Arguments *arguments_copy(const Arguments *arguments, const Program *program);
/* Sets a built-in option to `value`, or appends that to a repeatable one. Takes ownership. */
void arguments_take_value(Arguments *arguments, OptionId id, char *value);

/* The pattern's path or "-"; null if there is none. */
const char *arguments_get_pattern(const Arguments *arguments);

/* Validates every argument and sets `parameter_values`. `program` is null if no pattern was given.
 * Errors are NCSIM_ERROR_USAGE. */
bool arguments_bind(Arguments *arguments, const Program *program, GError **error);

/* Returns a new string: the canonical shell-quoted command that reproduces this output. It does
 * not depend on option order, short names or the working directory. `resolved_values`, indexed by
 * OptionId, holds computed values such as a random seed. */
char *arguments_format_command(const Arguments *arguments, const Program *program,
                               const char *const resolved_values[OPTION_COUNT]);

/* `option_name` is "--size" or "-s". Returns -1 if the pattern declares no such option. */
int find_parameter_index(const Program *program, const char *option_name);
/* Whether it is an error to use the pattern's option `option_name` before "--". */
bool is_conflicting_name(const char *option_name);
