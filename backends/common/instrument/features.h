/* The value of --instrument. */
#pragma once

#include <glib.h>

typedef enum {
    FEATURE_THREADS = 1 << 0,
    FEATURE_COUNTERS = 1 << 1,
    FEATURE_CALLERS = 1 << 2,
    FEATURE_STARTUP = 1 << 3,
    FEATURE_CLOCK = 1 << 4,
    FEATURE_LOCAL_IDS = 1 << 5,
    FEATURE_CALL_VARIANTS = 1 << 6,
    FEATURES_ALL = (1 << 7) - 1,
} Feature;

constexpr guint32 THREADS_PER_TASK_MAX = 1024;

/* Zero-initialized means no instrumentation. */
typedef struct {
    guint features;       /* Feature flags */
    guint named_features; /* the subset given by name; `all` implies the rest */
    guint32 thread_count; /* per task; valid with FEATURE_THREADS */
} Instrumentation;

bool instrumentation_parse(const char *text, Instrumentation *instrumentation, GError **error);

/* Sets a usage error if all tasks together have more than TASKS_MAX threads. */
bool instrumentation_check_thread_count(const Instrumentation *instrumentation, guint32 task_count,
                                        GError **error);

static inline bool instrumentation_has(const Instrumentation *instrumentation, Feature feature)
{
    return (instrumentation->features & feature) != 0;
}

/* The name of the feature `1 << index`, then "all", then null. */
const char *feature_get_name(guint index);
