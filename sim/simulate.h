/* The entry point of the simulator: from a parsed program to a finished run. */
#pragma once

#include "sim/results/run.h"

/* Expands and simulates. A deadlock is a result, not an error. `program` must outlive the run, and
 * is only read, so concurrent calls may share it. */
Run *run_simulate(const Program *program, const Settings *settings, GError **error);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)
