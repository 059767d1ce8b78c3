/* The call tree of one thread, summed over all tasks. */
#pragma once

#include "backends/common/instrument/model.h"

typedef enum {
    EVENT_TIME, /* ns */
    EVENT_WAIT, /* ns */
    EVENT_MESSAGES,
    EVENT_BYTES,
    EVENT_FIRST_COUNTER, /* one for each HardwareCounter */
} ProfileEvent;

constexpr int EVENT_COUNT = (gsize)EVENT_FIRST_COUNTER + HARDWARE_COUNTER_COUNT;

typedef enum {
    OBJECT_PATTERN,
    OBJECT_MPI_LIBRARY,
    OBJECT_OPENMP_LIBRARY,
    OBJECT_COUNT,
} ProfileObject;

/* A function on one call path. */
typedef struct ProfileNode {
    struct ProfileNode *caller; /* null for a root */
    char *name;
    const Site *site; /* null for a function that --instrument adds */
    ProfileObject object;
    guint32 line;      /* 0 in a library */
    guint32 call_line; /* in the caller */
    gint64 call_count;
    TimeSum self_costs[EVENT_COUNT], inclusive_costs[EVENT_COUNT];
} ProfileNode;

/* Each returns a GPtrArray of ProfileNode, in which a caller comes before its callees. `names` is
 * by Site.id. */

/* From Run.site_totals, so it needs no timeline. */
GPtrArray *profile_from_totals(const Run *run, GStrv names);
/* Returns an array of InstrumentModel.thread_count of them. */
GPtrArray *profiles_from_steps(const InstrumentModel *model, GStrv names);
