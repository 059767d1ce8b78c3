/* A file is a sequence of chunks, each with a header and padded with zeros, except for the last.
 * Numbers are in the byte order of this machine. */
#include "backends/damage/otf2_codec.h"

#include "backends/io/format.h"

/* That of the OTF2 writer: OTF2_CHUNK_SIZE_MIN. */
static constexpr gsize EVENT_CHUNK_BYTES = 256 * 1024;
/* The type, the byte order, and the positions of the chunk's first and last event. */
static constexpr gsize CHUNK_HEADER_BYTES = 2 + 2 * sizeof(guint64);
static constexpr guint8 BYTE_ORDER_MARK = G_BYTE_ORDER == G_LITTLE_ENDIAN ? 0x42 : 0x23;
static constexpr gsize TIMESTAMP_BYTES = 1 + sizeof(guint64);
/* As a record's length: 8 bytes of length follow. As an integer's size: it is undefined. */
static constexpr guint8 ESCAPE_BYTE = 0xff;

enum {
    FLAG_HAS_TIMESTAMP = 1 << 0,
    FLAG_STARTS_CHUNK = 1 << 1,
};

typedef struct {
    OutputStream base;
    OutputStream *next;
    bool is_event_file;
    GString *input, *output;

    guint32 task, thread; /* decoder */
    guint64 time;         /* encoder: of the latest event */
    guint64 event_count;  /* encoder */
    gsize chunk_offset;   /* encoder: of the open chunk in `output` */
} Codec;

static Codec *codec_new(OutputStream base, const char *name, OutputStream *next)
{
    Codec *codec = g_new(Codec, 1);
    *codec = (Codec){base, next, g_str_has_suffix(name, ".evt"), .input = g_string_new(nullptr),
                     .output = g_string_new(nullptr)};
    return codec;
}

/* Passes on the first `length` bytes of the output. */
static bool flush_output(Codec *codec, gsize length, GError **error)
{
    bool ok = length == 0 || codec->next->write(codec->next, codec->output->str, length, error);
    g_string_erase(codec->output, 0, (gssize)length);
    return ok;
}

static bool close_codec(Codec *codec, GError **error)
{
    bool ok = flush_output(codec, codec->output->len, error);
    OutputStream *next = codec->next;
    g_string_free(codec->input, true);
    g_string_free(codec->output, true);
    g_free(codec);
    return output_stream_close_next(next, ok, error);
}

/* Decoding */

static guint64 read_uint64(const guint8 *bytes)
{
    guint64 value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static const guint8 *skip_integer(const guint8 *integer)
{
    return integer + 1 + (*integer == ESCAPE_BYTE ? 0 : *integer);
}

static const guint8 *skip_length(const guint8 *record)
{
    return record + 2 + (record[1] == ESCAPE_BYTE ? sizeof(guint64) : 0);
}

static const guint8 *skip_record(const guint8 *record)
{
    return skip_length(record) + (record[1] == ESCAPE_BYTE ? read_uint64(record + 2) : record[1]);
}

/* An event that is one integer has no length. */
static const guint8 *skip_event(const guint8 *record)
{
    switch (*record) {
    case OTF2_RECORD_ENTER:
    case OTF2_RECORD_LEAVE:
    case OTF2_RECORD_ISEND_COMPLETE:
    case OTF2_RECORD_IRECV_REQUEST:
    case OTF2_RECORD_REQUEST_TEST:
        return skip_integer(record + 1);
    default:
        return skip_record(record);
    }
}

static void append_hex(GString *text, const guint8 *begin, const guint8 *end, char terminator)
{
    static const char digits[] = "0123456789abcdef";
    gsize offset = text->len;
    char *out = g_string_set_size(text, offset + 2 * (gsize)(end - begin) + 1)->str + offset;
    for (; begin < end; begin++) {
        *out++ = digits[*begin >> 4];
        *out++ = digits[*begin & 15];
    }
    *out = terminator;
}

static void decode_event_chunk(Codec *codec, const guint8 *chunk)
{
    guint64 time = 0;
    guint flags = FLAG_STARTS_CHUNK;
    for (const guint8 *record = chunk + CHUNK_HEADER_BYTES; *record > OTF2_RECORD_END_OF_FILE;
         flags = 0) {
        if (*record == OTF2_RECORD_TIMESTAMP) {
            flags |= FLAG_HAS_TIMESTAMP;
            time = read_uint64(record + 1);
            record += TIMESTAMP_BYTES;
        }
        const guint8 *event = *record == OTF2_RECORD_ATTRIBUTES ? skip_record(record) : record;
        const guint64 numbers[] = {codec->task, codec->thread, time, flags, *event};
        char text[128], *out = text;
        for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
            out = append_string(append_uint(out, numbers[i]), " ");
        g_string_append_len(codec->output, text, out - text);
        append_hex(codec->output, record, event, ' ');
        record = skip_event(event);
        append_hex(codec->output, event + 1, record, '\n');
    }
}

/* A line starts with the padding and the chunk header that precede its record. */
static void decode_definitions(Codec *codec)
{
    const guint8 *line = (const guint8 *)codec->input->str, *end = line + codec->input->len;
    while (line < end) {
        const guint8 *record = line;
        while (*record == OTF2_RECORD_END_OF_CHUNK)
            record++;
        if (*record == OTF2_RECORD_CHUNK_HEADER)
            record += CHUNK_HEADER_BYTES;
        const guint8 *next = *record == OTF2_RECORD_END_OF_FILE ? end : skip_record(record);
        g_string_append_c(codec->output, '#');
        if (*record == OTF2_RECORD_STRING) {
            const guint8 *text = skip_integer(skip_length(record));
            append_hex(codec->output, line, text, ' ');
            g_string_append_c(g_string_append(codec->output, (const char *)text), '\n');
        } else {
            append_hex(codec->output, line, next, '\n');
        }
        line = next;
    }
}

static bool decoder_write(OutputStream *stream, const char *data, gsize length, GError **error)
{
    Codec *codec = (Codec *)stream;
    g_string_append_len(codec->input, data, (gssize)length);
    while (codec->is_event_file && codec->input->len >= EVENT_CHUNK_BYTES) {
        decode_event_chunk(codec, (const guint8 *)codec->input->str);
        g_string_erase(codec->input, 0, EVENT_CHUNK_BYTES);
    }
    return flush_output(codec, codec->output->len, error);
}

static bool decoder_close(OutputStream *stream, GError **error)
{
    Codec *codec = (Codec *)stream;
    if (!codec->is_event_file)
        decode_definitions(codec);
    else if (codec->input->len > CHUNK_HEADER_BYTES)
        decode_event_chunk(codec, (const guint8 *)codec->input->str);
    return close_codec(codec, error);
}

OutputStream *otf2_decoder_new(const char *name, OutputStream *next)
{
    Codec *codec = codec_new((OutputStream){decoder_write, decoder_close}, name, next);
    /* The inverse of the writer's get_location_id(). */
    guint64 location = g_ascii_strtoull(strrchr(name, '/') + 1, nullptr, 10);
    codec->thread = (guint32)(location >> 32);
    codec->task = (guint32)location - codec->thread;
    return &codec->base;
}

/* Encoding */

/* Returns the first character that is not a hexadecimal digit. */
static const char *append_from_hex(GString *bytes, const char *text)
{
    for (; g_ascii_isxdigit(*text); text += 2)
        g_string_append_c(
            bytes, (char)(g_ascii_xdigit_value(text[0]) << 4 | g_ascii_xdigit_value(text[1])));
    return text;
}

/* A control character replaces the character after it, so that the record keeps its length. */
static void encode_definition(Codec *codec, const char *line)
{
    const char *text = append_from_hex(codec->output, line + 1);
    if (*text != ' ')
        return;
    for (text++; *text != '\n'; text += g_ascii_iscntrl(*text) ? 2 : 1)
        g_string_append_c(codec->output, *text);
    g_string_append_c(codec->output, '\0');
}

static void start_chunk(Codec *codec)
{
    GString *output = codec->output;
    if (codec->event_count > 0) {
        gsize end = output->len;
        codec->chunk_offset += EVENT_CHUNK_BYTES;
        memset(g_string_set_size(output, codec->chunk_offset)->str + end, OTF2_RECORD_END_OF_CHUNK,
               codec->chunk_offset - end);
    }
    const guint64 positions[] = {codec->event_count + 1, codec->event_count};
    g_string_append_c(output, OTF2_RECORD_CHUNK_HEADER);
    g_string_append_c(output, BYTE_ORDER_MARK);
    g_string_append_len(output, (const char *)positions, sizeof positions);
}

static void append_timestamp(GString *output, guint64 time)
{
    g_string_append_c(output, OTF2_RECORD_TIMESTAMP);
    g_string_append_len(output, (const char *)&time, sizeof time);
}

static void encode_event(Codec *codec, const char *line, const char *line_end)
{
    GString *output = codec->output;
    guint64 fields[OTF2_FIELD_ATTRIBUTES] = {};
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++, line++)
        for (; *line != ' '; line++)
            fields[i] = fields[i] * 10 + (guint64)(*line - '0');

    guint64 time = fields[OTF2_FIELD_TIME], flags = fields[OTF2_FIELD_FLAGS];
    bool has_timestamp = (flags & FLAG_HAS_TIMESTAMP) || time != codec->time;
    gsize size = (has_timestamp ? TIMESTAMP_BYTES : 0) + 1 + (gsize)(line_end - line) / 2;
    bool starts_chunk = codec->event_count == 0 || (flags & FLAG_STARTS_CHUNK) ||
                        output->len - codec->chunk_offset + size >= EVENT_CHUNK_BYTES;
    if (starts_chunk)
        start_chunk(codec);
    if (starts_chunk || has_timestamp)
        append_timestamp(output, time);
    line = append_from_hex(output, line);
    g_string_append_c(output, (char)fields[OTF2_FIELD_TYPE]);
    append_from_hex(output, line + 1);

    codec->time = time;
    codec->event_count++;
    memcpy(output->str + codec->chunk_offset + CHUNK_HEADER_BYTES - sizeof(guint64),
           &codec->event_count, sizeof(guint64));
}

static bool encoder_write(OutputStream *stream, const char *data, gsize length, GError **error)
{
    Codec *codec = (Codec *)stream;
    const char *line = g_string_append_len(codec->input, data, (gssize)length)->str;
    for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
        if (codec->is_event_file)
            encode_event(codec, line, end);
        else
            encode_definition(codec, line);
    }
    g_string_erase(codec->input, 0, line - codec->input->str);
    gsize complete_length = codec->chunk_offset;
    codec->chunk_offset = 0;
    return flush_output(codec, complete_length, error);
}

/* An incomplete last line truncates the file inside that event's timestamp. */
static bool encoder_close(OutputStream *stream, GError **error)
{
    Codec *codec = (Codec *)stream;
    if (codec->input->len > 0) {
        if (codec->event_count == 0)
            start_chunk(codec);
        append_timestamp(codec->output, codec->time);
        g_string_truncate(codec->output, codec->output->len - sizeof(guint64) / 2);
    } else if (codec->event_count > 0) {
        g_string_append_c(codec->output, OTF2_RECORD_END_OF_FILE);
        g_string_append_c(codec->output, OTF2_RECORD_END_OF_BUFFER);
    }
    return close_codec(codec, error);
}

OutputStream *otf2_encoder_new(const char *name, OutputStream *next)
{
    return &codec_new((OutputStream){encoder_write, encoder_close}, name, next)->base;
}
