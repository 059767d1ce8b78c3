/* --hierarchy: the latency, in ticks, between two processors under the logical clock. */
#pragma once

#include "sim/settings.h"

/* Free the result with g_free(). */
Hierarchy *hierarchy_parse(const char *text, guint32 task_count, GError **error);
gint64 hierarchy_get_latency(const Hierarchy *hierarchy, guint32 a, guint32 b);
