#include "backends/common/json_writer.h"

#include "backends/io/escape.h"

#include <math.h>

void json_write_bool(JsonWriter *json, const char *key, bool value)
{
    json_end_value(json, append_string(json_begin_value(json, key), value ? "true" : "false"));
}

void json_write_real(JsonWriter *json, const char *key, const char *format, double value)
{
    constexpr int BUFFER_SIZE = SINK_RESERVE_BYTES / 2; /* "%f" writes up to 309 integer digits */
    char *out = json_begin_value(json, key);
    json_end_value(json, isfinite(value)
                             ? out + strlen(g_ascii_formatd(out, BUFFER_SIZE, format, value))
                             : append_string(out, "null"));
}

void json_write_string(JsonWriter *json, const char *key, const char *text)
{
    g_autofree char *quoted = escape_json(text);
    json_end_value(json, json_begin_value(json, key));
    sink_puts(json->sink, quoted);
}

void json_write_unescaped_string(JsonWriter *json, const char *key, const char *text)
{
    sink_commit(json->sink, append_string(json_begin_value(json, key), "\""));
    sink_puts(json->sink, text);
    json_end_value(json, append_string(sink_reserve(json->sink), "\""));
}
