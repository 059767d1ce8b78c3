/* Iterators over the results of a pattern's LOGS and OUTPUTS statements.
 *
 * Both need RECORD_COUNTERS. They return null at the end, and also after setting `error` to an
 * error in the pattern, such as two distinct values in a THE column. The iterator owns the result,
 * which is valid until the next call. */
#pragma once

#include "backends/common/writer.h"

/* A histogram is two columns: its values and their frequencies. */
typedef struct {
    const char *heading;  /* the pattern's text: valid UTF-8, not escaped */
    const char *function; /* "all data", "only value", "median", "hist. tallies", ... */
    Aggregate aggregate;
    const double *values; /* may be infinite or NaN */
    gsize count;          /* at least 1 */
} LogColumn;

/* The values that one task logged in one top-level statement. Columns may differ in length. */
typedef struct {
    guint32 task;
    guint32 line; /* of the first LOGS statement that wrote to it */
    const LogColumn *columns;
    guint column_count; /* at least 1 */
    gsize row_count;    /* of the longest column */
} LogTable;

/* The tables by task, then in the order of execution. */
typedef struct LogTables LogTables;
LogTables *log_tables_new(const WriterContext *context);
const LogTable *log_tables_next(LogTables *tables, GError **error);
void log_tables_free(LogTables *tables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogTables, log_tables_free)

/* One execution of an OUTPUTS statement. */
typedef struct {
    Time time;
    guint32 task;
    guint32 line;     /* of the statement */
    const char *text; /* valid UTF-8, not escaped, without the final newline */
    gsize length;
} OutputLine;

/* The lines by simulated time, then by task. */
typedef struct OutputLines OutputLines;
OutputLines *output_lines_new(const WriterContext *context);
const OutputLine *output_lines_next(OutputLines *lines, GError **error);
void output_lines_free(OutputLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputLines, output_lines_free)
