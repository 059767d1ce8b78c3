/* The NAME of --sweep and --tolerance: an option, a key of an option, or an option of the pattern.
 */
#pragma once

#include "backends/sweep/sweep.h"
#include "cli/arguments.h"

typedef struct {
    char *name;          /* selects this variable, and differs from every fixed column of the CSV */
    OptionId option;     /* OPTION_COUNT for an option of the pattern */
    int parameter_index; /* in Program.parameters, or -1 */
    char *key;           /* or null */
    SweepUnit unit;      /* of a value without a suffix; SWEEP_UNIT_NUMBER if unknown */
    gint64 resolution;   /* the number of distinct values per base unit */
} Variable;

/* `variable` needs variable_clear() even on failure. Errors are NCSIM_ERROR_USAGE. */
bool variable_init(Variable *variable, const char *name, const Program *program, GError **error);
void variable_clear(Variable *variable);
bool variable_equal(const Variable *a, const Variable *b);

/* Changes `arguments` as if the command line had `value`. For a whole option, "none" omits it. */
bool variable_assign(const Variable *variable, const char *value, Arguments *arguments,
                     GError **error);

/* Returns a new string: the value of `key` in the KEY=VALUE `list`, or null. `list` may be null. */
char *find_key_value(const char *list, const char *key);
