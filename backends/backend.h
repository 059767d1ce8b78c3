/* The table of output formats. */
#pragma once

#include "backends/common/writer.h"
#include "backends/damage/damage.h"
#include "backends/sweep/writer.h"
#include "backends/traces/paraver/paraver.h"
#include "backends/visualization/view_window.h"

/* The options that only writers read. */
typedef struct {
    ParaverOptions paraver;
    Instrumentation instrumentation;
    ViewWindow view;
} BackendOptions;

typedef enum {
    BACKEND_SINGLE_FILE = 1 << 0,      /* has a FILE_MAIN, so it can be piped and compressed */
    BACKEND_SIZED = 1 << 1,            /* supports --trace-size */
    BACKEND_SHOWS_OUTPUTS = 1 << 2,    /* includes the text of OUTPUTS */
    BACKEND_SHOWS_LOGS = 1 << 3,       /* includes the tables of LOGS */
    BACKEND_RUNS_LAST = 1 << 4,        /* reports the faults injected into other back ends' files */
    BACKEND_SIDECAR = 1 << 5,          /* is compressed only if no other back end can be */
    BACKEND_COMPRESSED_FILES = 1 << 6, /* each file of its directory can be compressed */
    BACKEND_NEEDS_LINKS = 1 << 7,      /* Run.machine must not be null */
} BackendFlags;

typedef struct {
    const char *name;
    const char *extension; /* selects it in --output and is removed from the stem; or null */
    const char *summary;   /* for --help */
    guint record_flags;    /* the RecordFlags that it always needs */
    guint flags;           /* BackendFlags */
    WriterFunc write;      /* null in a build without its library */
    /* Optional: selects WriterContext.options. */
    gconstpointer (*select_options)(const BackendOptions *options);
    /* Optional: the RecordFlags that it needs only with some settings or options. */
    guint (*get_extra_record_flags)(const Settings *settings, gconstpointer options);
    const DamageFormat *damage_format; /* null if --damage does not support it */
    guint features;                    /* the Features of --instrument that it can express */
    /* Optional: shows all points of a sweep. Without it, `write` runs for each point. */
    SweepWriterFunc write_sweep;
} Backend;

/* The back ends in the order of --help, the default first; null if `index` is out of range. */
const Backend *backend_get(guint index);
/* The RecordFlags that the back end needs for a run with these options. */
guint backend_get_record_flags(const Backend *backend, const Settings *settings,
                               const BackendOptions *options);
/* The value of WriterContext.options for the back end. */
gconstpointer backend_select_options(const Backend *backend, const BackendOptions *options);
DamageTarget backend_get_damage_target(const Backend *backend);

/* The value of WriterContext.instrumentation for the back end. */
Instrumentation backend_select_instrumentation(const Backend *backend,
                                               const BackendOptions *options);
/* Sets a usage error unless `selected` (const Backend) can express each feature that is given by
 * name, and at least one. A BACKEND_SIDECAR counts only if it is the only back end. */
bool backends_check_instrumentation(const GPtrArray *selected,
                                    const Instrumentation *instrumentation, GError **error);
