#include "base/source.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static constexpr gsize MAX_SOURCE_BYTES = (gsize)MAX_SOURCE_MIB << 20;

/* Of a long line, a message quotes only this many bytes before and after the span's start. */
static constexpr int CONTEXT_BYTES_BEFORE = 80;
static constexpr int CONTEXT_BYTES_AFTER = 120;

static bool has_prefix(const char *text, gsize length, const char *prefix)
{
    return length >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

/* Without a byte-order mark, UTF-16 shows as a zero in every other byte. */
static bool is_utf16(const char *text, gsize length)
{
    if (has_prefix(text, length, "\xFF\xFE") || has_prefix(text, length, "\xFE\xFF"))
        return true;
    return length >= 4 && !text[0] != !text[1] && !text[0] == !text[2] && !text[1] == !text[3];
}

/* A lone CR ends a line only in a file without LF, since a comment may hold any byte. */
static void normalize_lines(Source *source, const char *text, gsize length)
{
    char line_end = memchr(text, '\n', length) ? '\n' : '\r';
    guint32 size = 0;
    g_array_append_val(source->line_starts, size);
    for (const char *end = text + length; text < end;) {
        const char *line_break = memchr(text, line_end, (gsize)(end - text));
        gsize count = (gsize)((line_break ? line_break : end) - text);
        while (count > 0 && text[count - 1] == '\r')
            count--;
        memcpy(source->text + size, text, count);
        size += (guint32)count;
        text = line_break ? line_break + 1 : end;
        if (line_break)
            source->text[size++] = '\n';
        if (text < end)
            g_array_append_val(source->line_starts, size);
    }
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the text only shrinks */
    source->text[size] = '\0';
    source->length = size;
}

static Source *report_read_error(const char *name, const char *reason, GError **error)
{
    g_autofree char *display_name = g_utf8_make_valid(name, -1);
    g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN, "cannot read %s: %s", display_name, reason);
    return nullptr;
}

Source *source_new(const char *name, const char *text, gsize length, GError **error)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";

    if (length > MAX_SOURCE_BYTES) {
        g_autofree char *reason = g_strdup_printf("it exceeds the limit of %d MiB", MAX_SOURCE_MIB);
        return report_read_error(name, reason, error);
    }
    if (is_utf16(text, length))
        return report_read_error(name, "it is encoded as UTF-16; save it as UTF-8", error);
    if (has_prefix(text, length, byte_order_mark)) {
        text += strlen(byte_order_mark);
        length -= strlen(byte_order_mark);
    }
    Source *source = g_new(Source, 1);
    source->name = g_strdup(name);
    source->text = g_malloc(length + 1);
    source->line_starts = g_array_new(false, false, sizeof(guint32));
    normalize_lines(source, text, length);
    return source;
}

/* Stops just past the limit, because a device or a pipe may never end. */
static Source *read_stream(const char *name, FILE *stream, GError **error)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    char block[BUFSIZ];
    while (text->len <= MAX_SOURCE_BYTES && !feof(stream)) {
        gsize count = fread(block, 1, sizeof block, stream);
        if (ferror(stream))
            return report_read_error(name, g_strerror(errno), error);
        g_string_append_len(text, block, (gssize)count);
    }
    return source_new(name, text->str, text->len, error);
}

Source *source_load(const char *path, GError **error)
{
    if (g_str_equal(path, "-"))
        return read_stream("<stdin>", stdin, error);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return report_read_error(path, g_strerror(errno), error);
    Source *source = read_stream(path, stream, error);
    (void)fclose(stream);
    return source;
}

void source_free(Source *source)
{
    if (!source)
        return;
    g_array_unref(source->line_starts);
    g_free(source->text);
    g_free(source->name);
    g_free(source);
}

guint32 source_count_lines(const Source *source)
{
    return source->line_starts->len;
}

guint32 source_get_line_number(const Source *source, guint32 offset)
{
    guint32 low = 0;
    guint32 high = source_count_lines(source);
    while (high - low > 1) {
        guint32 middle = low + ((high - low) / 2);
        if (g_array_index(source->line_starts, guint32, middle) <= offset)
            low = middle;
        else
            high = middle;
    }
    return low + 1;
}

static Span get_line_span(const Source *source, guint32 line)
{
    const guint32 *starts = &g_array_index(source->line_starts, guint32, line - 1);
    Span span = {starts[0],
                 line < source_count_lines(source) ? starts[1] : (guint32)source->length};
    if (span.end > span.begin && source->text[span.end - 1] == '\n')
        span.end--;
    return span;
}

static char *copy_as_utf8(const Source *source, Span span)
{
    return g_utf8_make_valid(source->text + span.begin, span.end - span.begin);
}

char *source_get_line_text(const Source *source, guint32 line)
{
    if (line < 1 || line > source_count_lines(source))
        return g_strdup("");
    return copy_as_utf8(source, get_line_span(source, line));
}

/* Appends `span` to `quote`, and `mark` to `underline` for each terminal column that it occupies.
 * Control characters would act on the terminal, so they are shown as blanks. */
static void append_quoted_span(const Source *source, Span span, char mark, GString *quote,
                               GString *underline)
{
    g_autofree char *text = copy_as_utf8(source, span);
    for (const char *cursor = text; *cursor; cursor = g_utf8_next_char(cursor)) {
        gunichar code_point = g_utf8_get_char(cursor);
        g_string_append_unichar(quote, g_unichar_iscntrl(code_point) ? ' ' : code_point);
        int column_count = g_unichar_iszerowidth(code_point) ? 0 : 1 + g_unichar_iswide(code_point);
        for (int i = 0; mark && i < column_count; i++)
            g_string_append_c(underline, mark);
    }
}

static void append_quotation(GString *out, const Source *source, guint32 line, Span span)
{
    Span line_extent = get_line_span(source, line);
    guint32 begin = MIN(span.begin, line_extent.end);
    Span excerpt = {begin - MIN(begin - line_extent.begin, CONTEXT_BYTES_BEFORE),
                    MIN(line_extent.end, begin + CONTEXT_BYTES_AFTER)};
    guint32 end = CLAMP(span.end, begin, excerpt.end);

    g_autoptr(GString) underline = g_string_new(excerpt.begin > line_extent.begin ? "   " : "");
    g_string_append_printf(out, "\n%5u | %s", line, excerpt.begin > line_extent.begin ? "..." : "");
    append_quoted_span(source, (Span){excerpt.begin, begin}, ' ', out, underline);
    gsize caret = underline->len;
    append_quoted_span(source, (Span){begin, end}, '~', out, underline);
    append_quoted_span(source, (Span){end, excerpt.end}, '\0', out, underline);
    g_string_overwrite(underline, caret, "^");

    int margin = MAX(5, g_snprintf(nullptr, 0, "%u", line));
    g_string_append_printf(out, "%s\n%*s | %s", excerpt.end < line_extent.end ? "..." : "", margin,
                           "", underline->str);
}

G_GNUC_PRINTF(4, 0)
static char *format_diagnostic_va(const Source *source, Span span, const char *severity,
                                  const char *format, va_list arguments)
{
    guint32 line = source_get_line_number(source, span.begin);
    Span line_extent = get_line_span(source, line);
    g_autofree char *before =
        copy_as_utf8(source, (Span){line_extent.begin, MIN(span.begin, line_extent.end)});
    g_autofree char *name = g_utf8_make_valid(source->name, -1);

    GString *out = g_string_new(nullptr);
    g_string_printf(out, "%s:%u:%ld: %s: ", name, line, g_utf8_strlen(before, -1) + 1, severity);
    g_string_append_vprintf(out, format, arguments);
    append_quotation(out, source, line, span);
    return g_string_free(out, false);
}

char *source_format_diagnostic(const Source *source, Span span, const char *severity,
                               const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = format_diagnostic_va(source, span, severity, format, arguments);
    va_end(arguments);
    return message;
}

bool source_set_error(const Source *source, Span span, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = format_diagnostic_va(source, span, "error", format, arguments);
    va_end(arguments);
    g_set_error_literal(error, NCSIM_ERROR, NCSIM_ERROR_PATTERN, message);
    return false;
}
