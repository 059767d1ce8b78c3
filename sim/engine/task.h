/* Executes one task's instructions. */
#pragma once

#include "sim/engine/state.h"

void task_init(Engine *engine, Task *task, guint32 id);
/* Runs the task for one time slice. Returns false if it is blocked or has finished. */
bool task_run(Engine *engine, Task *task);
/* After the run, once Run.end is known: ends a deadlocked operation, and the task's timeline. */
void task_finalize(Engine *engine, Task *task);
