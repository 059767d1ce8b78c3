/* --calibrate: prints the value for --network that fits benchmark output. */
#pragma once

#include "cli/console.h"

ExitStatus run_calibration(const Arguments *arguments);
