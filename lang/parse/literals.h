/* Decodes numeric and string literals, and reports lexical errors. */
#pragma once

#include "base/time.h"
#include "lang/ast_internal.h"

typedef enum {
    INTEGER_VALID,
    INTEGER_MALFORMED,
    INTEGER_TOO_LARGE,
} IntegerStatus;

/* Reads digits, then K, M, G, T or an exponent, then ST, ND, RD or TH. */
IntegerStatus literal_parse_integer(const char *text, gsize length, gint64 *value);
/* Reads a DECIMAL token, which may end in K, M, G, T or an exponent. */
double literal_parse_decimal(const char *text);
/* Multiplies the DECIMAL token at `span` by `unit` in integer arithmetic, rounding to nearest and
 * saturating. Returns false if the token has a suffix or too many digits. */
bool literal_scale_decimal(const Ast *ast, Span span, Time unit, Time *result);
/* Decodes the string at `span`, which includes its quotes, into valid UTF-8. */
const char *literal_parse_string(Ast *ast, Span span);

void report_invalid_character(Ast *ast, guint32 offset);
void report_unclosed_string(Ast *ast, Span span);
void report_digit_groups(Ast *ast, Span span);
