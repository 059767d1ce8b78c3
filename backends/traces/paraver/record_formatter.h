/* Formats timeline entries as the records of a trace without instrumentation. */
#pragma once

#include "backends/common/parallel_format.h"
#include "backends/traces/paraver/records.h"
#include "sim/results/time_cursor.h"

/* In the order of the records that have equal times. */
typedef enum {
    RECORDS_NONE = 0,
    RECORDS_MESSAGES = 1 << 0,
    RECORDS_EVENTS = 1 << 1,
    RECORDS_STATES = 1 << 2,
    RECORDS_ALL = RECORDS_MESSAGES | RECORDS_EVENTS | RECORDS_STATES,
} RecordTypes;

/* The options and preformatted fields of a trace, which its formatters share. */
typedef struct TraceFormat TraceFormat;

TraceFormat *trace_format_new(const ParaverLayout *layout);
void trace_format_free(TraceFormat *format);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceFormat, trace_format_free)

/* The CursorFlags that select the entries to format. */
guint trace_format_get_cursor_flags(const TraceFormat *format);
/* Whether records depend on earlier entries, so that one formatter must receive all in order. */
bool trace_format_is_sequential(const TraceFormat *format);

/* The state of one thread. */
typedef struct RecordFormatter RecordFormatter;

RecordFormatter *record_formatter_new(const TraceFormat *format);
/* Adds to `summary` what the formatter's records contain, and frees it. */
void record_formatter_finish(RecordFormatter *formatter, RecordSummary *summary);

/* Returns the records of `types` for `entries`. The text is valid until the next call. */
FormattedText record_formatter_format(RecordFormatter *formatter, TimeWindow entries,
                                      RecordTypes types);
