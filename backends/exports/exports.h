/* The writers of input files for other simulators. */
#pragma once

#include "backends/common/writer.h"

bool goal_write(const WriterContext *context, GError **error);
bool simgrid_write(const WriterContext *context, GError **error);
