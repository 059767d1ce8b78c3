#include "backends/common/json_writer.h"
#include "backends/io/output_stream.h"
#include "tests/unit/unit.h"

#include <math.h>

typedef struct {
    OutputStream base;
    GString *text;
} StringStream;

static bool string_stream_write(OutputStream *stream, const char *data, gsize length, GError **)
{
    g_string_append_len(((StringStream *)stream)->text, data, (gssize)length);
    return true;
}

static bool string_stream_close(OutputStream *, GError **)
{
    return true;
}

static void check_output(void (*write)(JsonWriter *), JsonSpacing spacing, const char *expected)
{
    g_autoptr(GString) actual = g_string_new(nullptr);
    StringStream stream = {{string_stream_write, string_stream_close}, actual};
    JsonWriter json = json_writer_make(sink_new(&stream.base, false, nullptr), spacing);
    write(&json);
    CU_ASSERT(sink_close(json.sink, nullptr));
    CHECK_TEXT(actual->str, expected);
}

static void write_nested_containers(JsonWriter *json)
{
    json_begin_object(json, nullptr);
    json_begin_array(json, "empty");
    json_end_array(json);
    json_begin_array(json, "items");
    json_begin_object(json, nullptr);
    json_end_object(json);
    json_begin_array(json, nullptr);
    json_write_bool(json, nullptr, true);
    json_write_bool(json, nullptr, false);
    json_end_array(json);
    json_end_array(json);
    json_write_int(json, "last", 1);
    json_end_object(json);
}

TEST(nested_containers_have_separators_in_both_spacings)
{
    check_output(write_nested_containers, JSON_COMPACT,
                 "{\"empty\":[],\"items\":[{},[true,false]],\"last\":1}");
    check_output(write_nested_containers, JSON_SPACED,
                 "{\"empty\": [], \"items\": [{}, [true, false]], \"last\": 1}");
}

static void write_broken_lines(JsonWriter *json)
{
    json_begin_array(json, nullptr);
    json_break_line(json, 2);
    json_write_int(json, nullptr, 1);
    json_write_int(json, nullptr, 2);
    json_break_line(json, 0);
    json_write_int(json, nullptr, 3);
    json_end_array(json);
}

TEST(line_break_follows_the_comma_and_replaces_the_space)
{
    check_output(write_broken_lines, JSON_SPACED, "[\n  1, 2,\n3]");
    check_output(write_broken_lines, JSON_COMPACT, "[\n  1,2,\n3]");
}

static void write_integers_and_times(JsonWriter *json)
{
    json_begin_array(json, nullptr);
    json_write_int(json, nullptr, 0);
    json_write_int(json, nullptr, 9);
    json_write_int(json, nullptr, 10);
    json_write_int(json, nullptr, -1);
    json_write_int(json, nullptr, G_MININT64);
    json_write_time(json, nullptr, 0);
    json_write_time(json, nullptr, 1);
    json_write_time(json, nullptr, 5 * TIME_NS / 2);
    json_write_time(json, nullptr, (TimeSum)G_MAXINT64 * TIME_NS + 1);
    json_end_array(json);
}

TEST(integers_and_times_are_exact)
{
    check_output(write_integers_and_times, JSON_COMPACT,
                 "[0,9,10,-1,-9223372036854775808,0,0.001,2.5,9223372036854775807.001]");
}

static void write_reals(JsonWriter *json)
{
    json_begin_array(json, nullptr);
    json_write_real(json, nullptr, "%.3g", 2.0 / 3);
    json_write_real(json, nullptr, "%.0f", 1e15);
    json_write_real(json, nullptr, "%g", NAN);
    json_write_real(json, nullptr, "%g", -INFINITY);
    json_end_array(json);
}

TEST(reals_use_the_format_or_are_null_if_not_finite)
{
    check_output(write_reals, JSON_COMPACT, "[0.667,1000000000000000,null,null]");
}

static void write_strings(JsonWriter *json)
{
    json_begin_object(json, nullptr);
    json_write_string(json, "user", "</script>\"\\\n\xff");
    json_write_unescaped_string(json, "constant", "send");
    json_write_string(json, "empty", "");
    json_end_object(json);
}

TEST(strings_are_quoted_and_escaped)
{
    check_output(write_strings, JSON_COMPACT,
                 "{\"user\":\"\\u003c/script>\\\"\\\\\\n\ufffd\",\"constant\":\"send\","
                 "\"empty\":\"\"}");
}

static constexpr int LONG_LENGTH = 600000; /* exceeds a sink's buffer */

static void write_long_document(JsonWriter *json)
{
    g_autofree char *text = g_strnfill(LONG_LENGTH, 'x');
    json_begin_array(json, nullptr);
    json_write_string(json, nullptr, text);
    json_write_unescaped_string(json, nullptr, text);
    for (int i = 0; i < LONG_LENGTH; i++)
        json_write_int(json, nullptr, 7);
    json_end_array(json);
}

TEST(document_longer_than_the_buffer_is_complete)
{
    g_autofree char *text = g_strnfill(LONG_LENGTH, 'x');
    g_autoptr(GString) expected = g_string_new(nullptr);
    g_string_printf(expected, "[\"%s\", \"%s\"", text, text);
    for (int i = 0; i < LONG_LENGTH; i++)
        g_string_append(expected, ", 7");
    check_output(write_long_document, JSON_SPACED, g_string_append_c(expected, ']')->str);
}
