/* Escaping of user-supplied text. Each function returns a new string of valid UTF-8. */
#pragma once

#include <glib.h>

/* A JSON string with its quotes, also safe inside an HTML <script>. */
char *escape_json(const char *text);
/* For XML or HTML text and attributes. */
char *escape_markup(const char *text);
/* For a line-based format or a terminal: control characters become '?'. */
char *escape_line(const char *text);
/* A quoted CSV cell, with control characters as in escape_line(). An apostrophe precedes text that
 * a spreadsheet would evaluate as a formula. */
char *escape_csv(const char *text);
