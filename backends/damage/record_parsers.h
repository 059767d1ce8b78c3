/* Minimal parsers of the formats that --damage supports. Each has one record per line. */
#pragma once

#include "backends/damage/formats.h"
#include "backends/io/output_stream.h"

/* In the order of selection: each kind excludes the lines chosen for earlier kinds. */
typedef enum {
    DAMAGE_MISSING_TASK,
    DAMAGE_SKEW,
    DAMAGE_UNSORTED,
    DAMAGE_UNCLOSED,
    DAMAGE_UNMATCHED,
    DAMAGE_UNDEFINED,
    DAMAGE_CONTROL_CHARS,
    DAMAGE_BACKWARD,
    DAMAGE_TRUNCATE,
    DAMAGE_KIND_COUNT,
} DamageKind;

/* A byte range of a line; empty if the line has no such field. */
typedef struct {
    gsize begin, end;
} Substring;

/* A timestamp on the clock of `task`. */
typedef struct {
    Substring substring;
    gint64 task; /* or -1 */
    gint64 value;
} TimestampField;

typedef struct {
    bool is_data;                 /* false for a header, a bracket or a line of a companion file */
    bool is_time_ordered;         /* parsers expect a time no earlier than the previous record's */
    gint64 task;                  /* the task that owns the record, or -1 */
    TimestampField timestamps[4]; /* the first is the record's own time */
    guint timestamp_count;
    /* The field to modify, indexed by DamageKind: a closing event, one end of a message, an id or
     * a name. */
    Substring targets[DAMAGE_KIND_COUNT];
    const char *undefined_replacement; /* overrides the format's, unless it is null */
} TraceRecord;

/* Of one file. */
typedef struct {
    bool is_instrumented;
    GHashTable *tasks_by_pid; /* task + 1, from the lines so far */
} ParserState;

/* How a format's timestamps show the clock of --instrument. */
typedef enum {
    TIMESTAMPS_FROM_ZERO,
    TIMESTAMPS_FROM_ORIGIN,
    TIMESTAMPS_IN_TICKS,
} TimestampKind;

struct DamageFormat {
    /* `line` has no newline. `record` is zero-initialized, except for `task`, which is -1. */
    void (*parse_record)(ParserState *state, const char *line, gsize length, TraceRecord *record);
    /* Replacement text for a target, indexed by DamageKind; null removes the whole line. */
    const char *replacements[DAMAGE_KIND_COUNT];
    /* For a binary format: return streams that convert the file `name` to lines, and back. */
    OutputStream *(*open_decoder)(const char *name, OutputStream *next);
    OutputStream *(*open_encoder)(const char *name, OutputStream *next);
    gint64 timestamp_unit_ns;
    TimestampKind timestamp_kind;
    guint unsupported_kinds; /* bit mask of DamageKind */
    bool has_three_decimals;
    bool has_file_per_task; /* every line belongs to the task of the file's first line */
    char separator;         /* terminates every record but the last, or 0 */
};
