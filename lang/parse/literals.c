#include "lang/parse/literals.h"

#include <math.h>
#include <stdckdint.h>
#include <string.h>

static const char multipliers[] = "kmgt"; /* powers of 1024 */

static bool has_ordinal_suffix(const char *text, gsize length)
{
    static const char *const suffixes[] = {"st", "nd", "rd", "th"};
    for (gsize i = 0; length > 2 && i < G_N_ELEMENTS(suffixes); i++)
        if (g_ascii_strncasecmp(text + length - 2, suffixes[i], 2) == 0)
            return true;
    return false;
}

/* Returns the end of the digits. */
static const char *read_digits(const char *cursor, const char *end, gint64 *value, bool *overflow)
{
    for (*value = 0; cursor < end && g_ascii_isdigit(*cursor); cursor++)
        if (ckd_mul(value, *value, 10) || ckd_add(value, *value, *cursor - '0'))
            *overflow = true;
    return cursor;
}

IntegerStatus literal_parse_integer(const char *text, gsize length, gint64 *value)
{
    if (length == 0 || !g_ascii_isdigit(text[0]))
        return INTEGER_MALFORMED;
    const char *end = text + length;
    if (!g_ascii_isdigit(end[-1]) && has_ordinal_suffix(text, length))
        end -= 2;
    bool overflow = false;
    const char *cursor = read_digits(text, end, value, &overflow);

    gint64 base = 10;
    gint64 exponent = 0;
    const char *multiplier = cursor < end ? strchr(multipliers, g_ascii_tolower(*cursor)) : nullptr;
    if (multiplier) {
        base = 1024;
        exponent = multiplier - multipliers + 1;
        cursor++;
    } else if (end - cursor > 1 && g_ascii_tolower(*cursor) == 'e') {
        cursor = read_digits(cursor + 1, end, &exponent, &overflow);
    }
    if (cursor < end)
        return INTEGER_MALFORMED;
    for (; exponent > 0 && *value != 0 && !overflow; exponent--)
        overflow = ckd_mul(value, *value, base);
    return overflow ? INTEGER_TOO_LARGE : INTEGER_VALID;
}

double literal_parse_decimal(const char *text)
{
    char *suffix = nullptr;
    double value = g_ascii_strtod(text, &suffix);
    if (!*suffix)
        return value;
    return ldexp(value,
                 10 * (int)(strchr(multipliers, g_ascii_tolower(*suffix)) - multipliers + 1));
}

bool literal_scale_decimal(const Ast *ast, Span span, Time unit, Time *result)
{
    TimeSum numerator = 0;
    TimeSum denominator = 1;
    bool is_fraction_digit = false;
    for (guint32 offset = span.begin; offset < span.end; offset++) {
        char digit = ast->program.source->text[offset];
        if (digit == '.')
            is_fraction_digit = true;
        else if (!g_ascii_isdigit(digit) || ckd_mul(&numerator, numerator, 10) ||
                 ckd_add(&numerator, numerator, (digit - '0') * unit) ||
                 ckd_mul(&denominator, denominator, is_fraction_digit ? 10 : 1))
            return false;
    }
    if (ckd_add(&numerator, numerator, denominator / 2))
        return false;
    *result = (Time)MIN(numerator / denominator, TIME_MAX);
    return true;
}

/* `cursor` is the offset of a backslash. Returns the offset after the escape. */
static guint32 append_escape(Ast *ast, GString *string, guint32 cursor)
{
    static const char escape_letters[] = "ntr\\\"";
    static const char escaped_characters[] = "\n\t\r\\\"";

    const char *text = ast->program.source->text;
    const char *match = text[cursor + 1] ? strchr(escape_letters, text[cursor + 1]) : nullptr;
    guint32 end = cursor + 2;
    if (match) {
        g_string_append_c(string, escaped_characters[match - escape_letters]);
    } else if (text[cursor + 1] != '\n') {
        while ((text[end] & 0xC0) == 0x80) /* the rest of a UTF-8 character */
            end++;
        ast_add_warning(ast, (Span){cursor, end},
                        "this unknown escape is dropped; write \\\\ for a backslash");
    }
    return end;
}

const char *literal_parse_string(Ast *ast, Span span)
{
    const char *text = ast->program.source->text;
    g_autoptr(GString) string = g_string_new(nullptr);
    for (guint32 cursor = span.begin + 1; cursor < span.end - 1;) {
        if (text[cursor] == '\\')
            cursor = append_escape(ast, string, cursor);
        else
            g_string_append_c(string, text[cursor++]);
    }
    g_autofree char *valid = g_utf8_make_valid(string->str, (gssize)string->len);
    if (!g_str_equal(valid, string->str))
        ast_add_warning(ast, span,
                        "bytes of this string that are not valid UTF-8 are replaced; "
                        "save the file as UTF-8");
    return g_string_chunk_insert(ast->strings, valid);
}

typedef struct {
    gunichar first, last;
    const char *name, *hint;
} InvalidCharacter;

#define STRAIGHT_QUOTES "write strings in straight double quotes (\")"
#define PLAIN_SPACE "replace it with an ordinary space"

static const InvalidCharacter invalid_characters[] = {
    {0x2018, 0x201F, "a curly quote", STRAIGHT_QUOTES},
    {0x00AB, 0x00AB, "an angle quote", STRAIGHT_QUOTES},
    {0x00BB, 0x00BB, "an angle quote", STRAIGHT_QUOTES},
    {'\'', '\'', "a single quote", STRAIGHT_QUOTES},
    {0x00A0, 0x00A0, "a no-break space", PLAIN_SPACE},
    {0x202F, 0x202F, "a narrow no-break space", PLAIN_SPACE},
    {0x2000, 0x200A, "a typographic space", PLAIN_SPACE},
    {0x3000, 0x3000, "an ideographic space", PLAIN_SPACE},
    {0x200B, 0x200F, "an invisible character", "delete it"},
    {0x00AD, 0x00AD, "a soft hyphen", "delete it"},
    {0xFEFF, 0xFEFF, "a byte-order mark in mid-file", "delete it"},
    {0x2010, 0x2011, "a typographic hyphen", "write a plain hyphen (-)"},
    {0x2012, 0x2015, "a long dash", "write a plain hyphen (-)"},
    {0x2212, 0x2212, "a typographic minus", "write a plain hyphen (-)"},
    {0x2026, 0x2026, "an ellipsis character", "write three periods (...)"},
    {0x00D7, 0x00D7, "a multiplication sign", "write *"},
    {0x2260, 0x2260, "a not-equal sign", "write <>"},
    {0x2264, 0x2265, "a typographic comparison", "write <= or >="},
    {'%', '%', "'%'", "write MOD for a remainder"},
    {'^', '^', "'^'", "write ** for a power, or XOR"},
    {'!', '!', "'!'", "write <> for 'differs from'"},
    {':', ':', "':'", "delete it; braces group the statements of a loop or an IF"},
    {'_', '_', "'_' at the start of a name or in a number", "delete it"},
    {';', ';', "';'", "join statements with THEN, or end them with a period"},
};

static void report_invalid_code_point(Ast *ast, Span span, gunichar code_point)
{
    g_autofree char *code = code_point < 0x80 && g_unichar_isprint(code_point)
                                ? g_strdup("")
                                : g_strdup_printf(" (U+%04X)", code_point);
    for (const InvalidCharacter *entry = invalid_characters;
         entry < invalid_characters + G_N_ELEMENTS(invalid_characters); entry++) {
        if (code_point >= entry->first && code_point <= entry->last) {
            ast_set_error(ast, span, "%s%s is not part of the language; %s", entry->name, code,
                          entry->hint);
            return;
        }
    }
    if (g_unichar_isgraph(code_point))
        ast_set_error(ast, span, "'%.*s'%s can appear here only in a string or a comment",
                      (int)(span.end - span.begin), ast->program.source->text + span.begin, code);
    else
        ast_set_error(ast, span, "a control character%s is not part of the language; delete it",
                      code);
}

void report_invalid_character(Ast *ast, guint32 offset)
{
    const char *cursor = ast->program.source->text + offset;
    gunichar code_point = g_utf8_get_char_validated(cursor, -1);
    if (g_unichar_validate(code_point))
        report_invalid_code_point(
            ast, (Span){offset, offset + (guint32)(g_utf8_next_char(cursor) - cursor)}, code_point);
    else
        ast_set_error(ast, (Span){offset, offset + 1},
                      "the byte 0x%02X is not UTF-8; save the file as UTF-8, with plain quotes, "
                      "spaces and hyphens",
                      (guchar)*cursor);
}

void report_unclosed_string(Ast *ast, Span span)
{
    const char *text = ast->program.source->text;
    const char *curly_quote = strstr(text + span.begin, "\u201D");
    if (curly_quote)
        report_invalid_character(ast, (guint32)(curly_quote - text));
    else
        ast_set_error(ast, span, "this string has no closing quote (\")");
}

void report_digit_groups(Ast *ast, Span span)
{
    ast_set_error(ast, span,
                  "'%.*s' is not an integer; write it without a comma, as in 1000, or 1.5 in a "
                  "duration (in a list, put a space after each comma)",
                  (int)MIN(span.end - span.begin, 40), ast->program.source->text + span.begin);
}
