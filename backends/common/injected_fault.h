/* One fault that --damage injected into a trace. */
#pragma once

#include <glib.h>

/* The strings are owned by the Damage that injected it. */
typedef struct {
    const char *kind; /* as in --damage */
    const char *file; /* relative to the stem's directory, as in "run.prv"; not necessarily UTF-8 */
    gint64 line;      /* 1-based, in the uncompressed damaged file; see docs/fixtures.md */
    gint64 task;      /* the task that owns the record, or -1 */
} InjectedFault;
