/* The policy for existing files: which of them a run replaces, removes or must keep. */
#pragma once

#include "backends/io/transaction.h"

/* In all three functions, `inputs` holds the real paths of the run's input files. */

/* Fails if an output file, or an output directory if `is_directory`, may not be written at `path`.
 */
bool check_replaceable(const char *path, bool is_directory, const GPtrArray *inputs,
                       GError **error);

/* Adds the steps that install the staged file or directory `source` as `target`. An existing output
 * directory is updated in place, so entries that ncsim did not write are never moved. */
bool plan_replacement(Transaction *transaction, const char *source, const char *target,
                      const GPtrArray *inputs, GError **error);

/* Adds the removal of an earlier run's file, unless it is an input. */
void plan_removal(Transaction *transaction, const char *path, const GPtrArray *inputs);

/* Does not follow a symbolic link. */
bool is_regular_file(const char *path);
