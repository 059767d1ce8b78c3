/* The table of built-in options. */
#pragma once

#include <glib.h>

/* Prefixed to a long name, selects the built-in option even if the pattern declares that name. */
#define OPTION_PREFIX "ncsim-"

/* In the order of --help. */
typedef enum {
    OPTION_PROGRAM,
    OPTION_TASKS,
    OPTION_SEED,
    OPTION_KILL_REPS,
    OPTION_COMP_TIME,
    OPTION_EVENT_TIME,
    OPTION_HIERARCHY,
    OPTION_MCASTSYNC,
    OPTION_NETWORK,
    OPTION_COLLECTIVES,
    OPTION_NOISE,
    OPTION_NODE,
    OPTION_PLACEMENT,
    OPTION_LINK,
    OPTION_CALIBRATE,
    OPTION_BACKEND,
    OPTION_OUTPUT,
    OPTION_COMPRESS,
    OPTION_VIEW,
    OPTION_CONC_SOURCE,
    OPTION_CONC_EVENTS,
    OPTION_DIMEMAS_EVENTS,
    OPTION_REPEAT,
    OPTION_TRACE_SIZE,
    OPTION_INSTRUMENT,
    OPTION_DAMAGE,
    OPTION_SWEEP,
    OPTION_SWEEP_SHARD,
    OPTION_TOLERANCE,
    OPTION_THREADS,
    OPTION_MAX_EVENTS,
    OPTION_QUIET,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
} OptionId;

typedef enum {
    /* If the pattern declares the name, it selects the pattern's option and is no conflict. */
    OPTION_PATTERN_HAS_PRECEDENCE = 1 << 0,
    OPTION_REPEATABLE = 1 << 1, /* every value counts, not only the last */
    OPTION_NOT_SWEEPABLE = 1 << 2,
    OPTION_HAS_KEYS = 1 << 3,    /* the value is a list with KEY=VALUE items: see --sweep */
    OPTION_HAS_SUBJECT = 1 << 4, /* the list starts with a required item that has no key */
} OptionFlags;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): most rows omit the last fields */
typedef struct {
    const char *name;
    char short_name;        /* or 0 */
    bool affects_output;    /* WriterContext.command includes its value verbatim */
    const char *value_name; /* shown in --help; null for a flag */
    const char *help;
    const char *heading;       /* on the first option of a group */
    guint flags;               /* OptionFlags */
    const char *valueless_key; /* with OPTION_HAS_SUBJECT: a key without "=VALUE"; or null */
} OptionSpec;

extern const OptionSpec option_table[OPTION_COUNT];

/* `option_name` is "--tasks", "--ncsim-tasks" or "-T". Returns OPTION_COUNT for any other option.
 */
OptionId option_find(const char *option_name);
