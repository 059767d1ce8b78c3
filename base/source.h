/* Source text, and diagnostics with locations in it. */
#pragma once

#include "base/error.h"

constexpr int MAX_SOURCE_MIB = 64; /* a pattern, or a FILE_DATA table */

/* Byte offsets into the text; `end` is one past the last byte. */
typedef struct {
    guint32 begin, end;
} Span;

typedef struct {
    char *name; /* as the user gave it; any bytes */
    char *text; /* NUL-terminated, with LF line ends and no byte-order mark; comments may hold any
                   bytes */
    gsize length;
    GArray *line_starts; /* guint32 offsets */
} Source;

Source *source_new(const char *name, const char *text, gsize length, GError **error);
/* A `path` of "-" is standard input. */
Source *source_load(const char *path, GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* Lines count from 1. */
guint32 source_get_line_number(const Source *source, guint32 offset);
guint32 source_count_lines(const Source *source);
/* Returns a new string of valid UTF-8, without the line end. */
char *source_get_line_text(const Source *source, guint32 line);

/* Returns a new string, "FILE:LINE:COLUMN: SEVERITY: MESSAGE" followed by the line, quoted and
 * underlined, with no final newline. */
char *source_format_diagnostic(const Source *source, Span span, const char *severity,
                               const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Sets an NCSIM_ERROR_PATTERN in the same form. Always returns false. */
bool source_set_error(const Source *source, Span span, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
