/* Formats the report of a deadlock, or of unmatched sends and unawaited requests. */
#pragma once

#include "sim/engine/state.h"

/* The items of one list that the report prints. It counts the others. */
constexpr int DEADLOCK_REPORT_MAX_LISTED = 8;

/* Sets Run.blocked_tasks, Run.deadlock_cycle and Run.deadlock_report. Sorts `unmatched`: the
 * messages with one side. */
void report_deadlock_or_leftovers(Engine *engine, GPtrArray *unmatched);
