/* The files that a command line reads. */
#pragma once

#include "cli/arguments.h"

/* Each appends the paths that `paths` lacks, as new strings. Standard input is "/dev/stdin". */

/* The pattern and its FILE_DATA tables, which are read once. */
void list_pattern_files(const Arguments *arguments, const Program *program, GPtrArray *paths);
/* The files that each config_new() reads. */
void list_option_files(const Arguments *arguments, GPtrArray *paths);

/* Fails with an NCSIM_ERROR_USAGE if an option's file is a pipe or a device. */
bool check_option_files_are_rereadable(const Arguments *arguments, GError **error);
