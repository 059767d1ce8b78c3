/* Standard output, standard error and the exit status. */
#pragma once

#include "backends/common/writer.h"
#include "cli/arguments.h"

typedef enum {
    STATUS_SUCCESS,
    STATUS_ERROR,
    STATUS_USAGE,
    STATUS_DEADLOCK,
} ExitStatus;

/* These print to standard error. */
void print_line(const char *text);
void print_lines(const GPtrArray *lines);
ExitStatus report_error(const GError *error);
void report_random_seed(gint32 seed);
/* A CommitWaitFunc. */
void report_commit_wait(const char *stem);

ExitStatus print_to_stdout(const char *text);
/* Sets only `column_count` and `use_color`. */
WriterContext create_terminal_context(void);
bool shows_progress(const Arguments *arguments);
