/* Keeps each task's counters, and records them where the pattern reads them. */
#pragma once

#include "sim/engine/state.h"

/* Sets Run.first_snapshots. */
Counters *counters_new(Engine *engine);
void counters_free(Counters *counters);

/* The task's operation has just completed. */
void counters_update(Counters *counters, const Task *task);
