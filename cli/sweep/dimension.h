/* The value list of one --sweep option. */
#pragma once

#include "cli/sweep/variable.h"

/* Sets all of `dimension` but `stride`. It needs dimension_clear() even on failure, and borrows
 * from `variable` and `program`. Errors are NCSIM_ERROR_USAGE. */
bool dimension_parse(SweepDimension *dimension, const Variable *variable, const char *list,
                     const Program *program, GError **error);
void dimension_clear(SweepDimension *dimension);
