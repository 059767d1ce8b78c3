/* A streaming JSON writer, inline so that the compiler folds the length of each literal key.
 *
 * Each function that takes a `key` writes an object member, or, if `key` is null, an array element
 * or the root value. A key is a short identifier and is not escaped. The caller must pair the begin
 * and end calls. */
#pragma once

#include "backends/io/format.h"
#include "backends/io/sink.h"

typedef enum : guint8 {
    JSON_COMPACT = 1, /* {"a":1,"b":2} */
    JSON_SPACED = 2,  /* {"a": 1, "b": 2} */
} JsonSpacing;        /* the length of a separator */

typedef struct {
    Sink *sink;
    JsonSpacing spacing;
    guint8 comma_length; /* of the separator before the next value; 0 if it needs none */
} JsonWriter;

static inline JsonWriter json_writer_make(Sink *sink, JsonSpacing spacing)
{
    return (JsonWriter){.sink = sink, .spacing = spacing};
}

/* Private. Writes the comma and the key, and returns the position of the value. */
[[gnu::always_inline]] static inline char *json_begin_value(JsonWriter *json, const char *key)
{
    char *out = sink_reserve(json->sink);
    append_string(out, ", ");
    out += json->comma_length;
    if (!key)
        return out;
    out = append_string(append_string(out, "\""), key);
    append_string(out, "\": ");
    return out + 1 + json->spacing;
}

/* Private. */
static inline void json_end_value(JsonWriter *json, char *end)
{
    sink_commit(json->sink, end);
    json->comma_length = json->spacing;
}

[[gnu::always_inline]] static inline void json_begin_object(JsonWriter *json, const char *key)
{
    sink_commit(json->sink, append_string(json_begin_value(json, key), "{"));
    json->comma_length = 0;
}

static inline void json_end_object(JsonWriter *json)
{
    json_end_value(json, append_string(sink_reserve(json->sink), "}"));
}

[[gnu::always_inline]] static inline void json_begin_array(JsonWriter *json, const char *key)
{
    sink_commit(json->sink, append_string(json_begin_value(json, key), "["));
    json->comma_length = 0;
}

static inline void json_end_array(JsonWriter *json)
{
    json_end_value(json, append_string(sink_reserve(json->sink), "]"));
}

/* Starts a new line, indented by `indent` spaces. A member or an element must follow. */
static inline void json_break_line(JsonWriter *json, guint8 indent)
{
    char *out = sink_reserve(json->sink);
    *out = ',';
    out = append_string(out + (json->comma_length > 0), "\n");
    memset(out, ' ', indent);
    sink_commit(json->sink, out + indent);
    json->comma_length = 0;
}

[[gnu::always_inline]] static inline void json_write_int(JsonWriter *json, const char *key,
                                                         gint64 value)
{
    char *out = json_begin_value(json, key);
    if (value >= 0 && value <= 9) /* a fast path for a common case */
        *out++ = (char)('0' + value);
    else
        out = append_int(out, value);
    json_end_value(json, out);
}

/* Writes `time` in nanoseconds, without rounding. */
[[gnu::always_inline]] static inline void json_write_time(JsonWriter *json, const char *key,
                                                          TimeSum time)
{
    char *out = json_begin_value(json, key);
    json_end_value(json, time == 0 ? append_string(out, "0") : append_exact_ns(out, time));
}

void json_write_bool(JsonWriter *json, const char *key, bool value);
/* `format` is one conversion for g_ascii_formatd(). Writes null if `value` is not finite. */
void json_write_real(JsonWriter *json, const char *key, const char *format, double value);
/* `text` may be any bytes. The result is also safe inside an HTML <script>. */
void json_write_string(JsonWriter *json, const char *key, const char *text);
/* Faster, for `text` that has no character to escape. Never for user input. */
void json_write_unescaped_string(JsonWriter *json, const char *key, const char *text);
