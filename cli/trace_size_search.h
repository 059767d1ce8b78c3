/* --trace-size: extrapolates the repeat count from a few small dry runs. */
#pragma once

#include <glib.h>

/* Returns the output size in bytes for `repeat` repetitions, or -1 on an error. Sets `*deadlocked`
 * if the run deadlocks, so that further repetitions cannot execute. */
typedef gint64 (*MeasureSizeFunc)(gpointer data, gint64 repeat, bool *deadlocked, GError **error);

/* Returns the repeat count whose output size is nearest to `target_bytes`, or 0 on an error. */
gint64 trace_size_find_repeat_count(gint64 target_bytes, MeasureSizeFunc measure, gpointer data,
                                    GError **error);
