#include "backends/io/escape.h"
#include "backends/io/output_stream.h"
#include "base/error.h"
#include "tests/unit/unit.h"

/* Appends to `text`, and fails once that exceeds `capacity` bytes. */
typedef struct {
    OutputStream base;
    GString *text;
    gsize capacity;
    bool closed;
} MemoryStream;

static bool memory_write(OutputStream *stream, const char *data, gsize length, GError **error)
{
    MemoryStream *memory = (MemoryStream *)stream;
    g_string_append_len(memory->text, data, (gssize)length);
    if (memory->text->len <= memory->capacity)
        return true;
    g_set_error_literal(error, NCSIM_ERROR, NCSIM_ERROR_RUN, "full");
    return false;
}

static bool memory_close(OutputStream *stream, GError **)
{
    ((MemoryStream *)stream)->closed = true;
    return true;
}

TEST(sink_preserves_byte_order_with_and_without_a_worker_thread)
{
    g_autofree char *filler = g_strnfill(600000, 'x');
    for (int threaded = 0; threaded < 2; threaded++) {
        g_autoptr(GString) expected = g_string_new(nullptr);
        g_autoptr(GString) actual = g_string_new(nullptr);
        MemoryStream memory = {{memory_write, memory_close}, actual, G_MAXSIZE, false};
        ByteCounter byte_counter = {};
        Sink *sink = sink_new(&memory.base, threaded, &byte_counter);
        for (int length = 0; length < 2 * SINK_RESERVE_BYTES; length++) {
            sink_printf(sink, "%d%.*s", length, length, filler);
            g_string_append_printf(expected, "%d%.*s", length, length, filler);
        }
        sink_write_unbuffered(sink, "unbuffered", strlen("unbuffered"));
        g_string_append(expected, "unbuffered");
        sink_puts(sink, filler);
        g_string_append(expected, filler);
        CU_ASSERT(sink_close(sink, nullptr));
        CU_ASSERT(memory.closed && g_string_equal(actual, expected));
        CHECK_INT(byte_counter.byte_count, expected->len);
    }
}

TEST(sink_propagates_a_write_error_from_the_worker_thread)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    MemoryStream memory = {{memory_write, memory_close}, text, 1000, false};
    Sink *sink = sink_new(&memory.base, true, nullptr);
    for (int i = 0; i < 1000000 && !sink->failed; i++)
        sink_puts(sink, "0123456789");
    CU_ASSERT(sink->failed);
    g_autoptr(GError) error = nullptr;
    CU_ASSERT(!sink_close(sink, &error) && memory.closed);
    CHECK_TEXT(error->message, "full");
}

TEST(escape_functions_neutralize_markup_and_control_characters)
{
    const char *text = "</script>\"\\'&\n\x1b\xff\u00e9\u2028";
    g_autofree char *json = escape_json(text);
    CHECK_TEXT(json, "\"\\u003c/script>\\\"\\\\'&\\n\\u001b\ufffd\u00e9\\u2028\"");
    g_autofree char *markup = escape_markup(text);
    CHECK_TEXT(markup, "&lt;/script&gt;&quot;\\&apos;&amp;\n?\ufffd\u00e9?");
    g_autofree char *line = escape_line(text);
    CHECK_TEXT(line, "</script>\"\\'&??\ufffd\u00e9?");
}
