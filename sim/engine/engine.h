/* The event loop. */
#pragma once

#include "sim/engine/model.h"

/* Executes Run.schedule under `model`, and fills in the results of `run`. */
bool engine_run(Run *run, Model *model, GError **error);
