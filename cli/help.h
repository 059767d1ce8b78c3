/* The text of --help. */
#pragma once

#include "lang/program.h"

/* Returns a new string. `program` may be null. */
char *format_help(const Program *program);
