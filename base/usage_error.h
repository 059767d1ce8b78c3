/* Errors in the command line, for all code that reads the value of an option. */
#pragma once

#include "base/error.h"

/* Sets an NCSIM_ERROR_USAGE. Always returns false. */
bool set_usage_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns a new string: "; did you mean 'NAME'?" if `input` is a likely misspelling of one of
 * `names`, else "". */
char *usage_format_suggestion(const char *input, const GPtrArray *names);
/* Returns a new string: "a, b, c". */
char *usage_format_list(const GPtrArray *names);

/* Sets `index` to that of `input` in `names`, or reports an unknown `noun` and lists `names`. */
bool usage_find_choice(const char *input, const char *noun, GPtrArray *names, guint *index,
                       GError **error);
