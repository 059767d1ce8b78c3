/* The summary printed at the end of a run. */
#pragma once

#include "cli/config.h"

/* Each returns a new string. The files must have been committed. */
char *format_summary(const Config *config, const WriterContext *context);
char *format_sweep_summary(const Sweep *sweep, const StagingDirectory *staging,
                           const GPtrArray *notes);
