#include "backends/io/escape.h"

#include <string.h>

typedef void (*AppendCharacter)(GString *out, gunichar character);

static GString *append_escaped(GString *out, const char *text, AppendCharacter append)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *position = valid; *position; position = g_utf8_next_char(position))
        append(out, g_utf8_get_char(position));
    return out;
}

/* Includes U+2028 and U+2029, which some parsers treat as line terminators. */
static bool is_control_character(gunichar character)
{
    return g_unichar_iscntrl(character) || character == 0x2028 || character == 0x2029;
}

static void append_json_character(GString *out, gunichar character)
{
    if (character == '"' || character == '\\')
        g_string_append_printf(out, "\\%c", (char)character);
    else if (character == '\n')
        g_string_append(out, "\\n");
    else if (is_control_character(character) || character == '<')
        g_string_append_printf(out, "\\u%04x", character);
    else
        g_string_append_unichar(out, character);
}

/* XML 1.0 forbids most control characters, even as character references. */
static void append_xml_character(GString *out, gunichar character)
{
    bool allowed = character == '\n' || character == '\t' ||
                   !(is_control_character(character) || character == 0xFFFE || character == 0xFFFF);
    g_string_append_unichar(out, allowed ? character : '?');
}

static void append_printable_character(GString *out, gunichar character)
{
    g_string_append_unichar(out, is_control_character(character) ? '?' : character);
}

char *escape_json(const char *text)
{
    GString *out = append_escaped(g_string_new("\""), text, append_json_character);
    return g_string_free(g_string_append_c(out, '"'), false);
}

char *escape_markup(const char *text)
{
    g_autoptr(GString) sanitized =
        append_escaped(g_string_new(nullptr), text, append_xml_character);
    return g_markup_escape_text(sanitized->str, -1);
}

char *escape_line(const char *text)
{
    return g_string_free(append_escaped(g_string_new(nullptr), text, append_printable_character),
                         false);
}

static void append_csv_character(GString *out, gunichar character)
{
    if (character == '"')
        g_string_append_c(out, '"');
    append_printable_character(out, character);
}

char *escape_csv(const char *text)
{
    bool is_formula = strspn(text + strspn(text, " "), "=+-@") > 0;
    GString *out =
        append_escaped(g_string_new(is_formula ? "\"'" : "\""), text, append_csv_character);
    return g_string_free(g_string_append_c(out, '"'), false);
}
