/* An invocation with --sweep. */
#pragma once

#include "cli/arguments.h"
#include "cli/console.h"

ExitStatus run_sweep(const Arguments *arguments, const Program *program);
