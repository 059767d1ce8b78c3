/* Handlers for terminations that cannot be reported as a GError: signals, including SIGPIPE, and
 * allocation failure. Each removes the staging directory first. */
#pragma once

#include "backends/io/staging_directory.h"

void signals_install_handlers(void);
/* Sets the directory that the handlers remove; may be null. */
void signals_set_cleanup_directory(const StagingDirectory *staging);
