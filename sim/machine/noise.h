/* --noise: seeded perturbation of computation times. */
#pragma once

#include "sim/settings.h"

constexpr guint32 NO_SLOW_TASK = G_MAXUINT32;

/* Free the result with g_free(). */
Noise *noise_parse(const char *text, GError **error);
/* Fails if the slow task does not exist. */
bool noise_check_task_count(const Noise *noise, guint32 task_count, GError **error);
/* Returns the straggler and sets `slowdown`, or returns NO_SLOW_TASK. `noise` may be null. */
guint32 noise_get_slow_task(const Noise *noise, double *slowdown);

/* Returns the duration of the task's `index`-th computation if it starts at `start`. */
Time noise_apply(const Noise *noise, gint32 seed, guint32 task, guint64 index, Time start,
                 Time duration);
