/* The files that cover all points of a sweep. */
#pragma once

#include "cli/sweep/runner.h"

/* Stages the CSV files and the charts in `output`. May append to `run->notes`. */
bool sweep_write_files(const SweepRun *run, Output *output, GError **error);
