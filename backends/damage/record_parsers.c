#include "backends/damage/record_parsers.h"

#include "backends/damage/otf2_codec.h"

#include <string.h>

/* Ignores a decimal point, so a number with three decimals is returned in thousandths. */
static gint64 parse_number(const char *line, Substring substring)
{
    guint64 value = 0;
    for (gsize i = substring.begin; i < substring.end; i++)
        if (g_ascii_isdigit(line[i]))
            value = value * 10 + (guint64)(line[i] - '0');
    return line[substring.begin] == '-' ? -(gint64)value : (gint64)value;
}

static void add_timestamp(TraceRecord *record, const char *line, Substring substring, gint64 task)
{
    record->timestamps[record->timestamp_count++] =
        (TimestampField){substring, task, parse_number(line, substring)};
}

/* Stores up to `max_field_count` fields and returns their count. */
static guint split_fields(const char *line, gsize length, char separator, Substring *fields,
                          guint max_field_count)
{
    guint count = 0;
    gsize begin = 0;
    for (gsize i = 0; i <= length && count < max_field_count; i++) {
        if (i == length || line[i] == separator) {
            fields[count++] = (Substring){begin, i};
            begin = i + 1;
        }
    }
    return count;
}

/* The text between `key` and the next character in `terminators`. */
static Substring find_value(const char *line, gsize length, const char *key,
                            const char *terminators)
{
    const char *found = memmem(line, length, key, strlen(key));
    if (!found)
        return (Substring){0, 0};
    Substring substring = {.begin = (gsize)(found - line) + strlen(key)};
    for (substring.end = substring.begin;
         substring.end < length && !strchr(terminators, line[substring.end]);)
        substring.end++;
    return substring;
}

static bool substring_equals(const char *line, Substring substring, const char *text)
{
    return substring.end - substring.begin == strlen(text) &&
           memcmp(line + substring.begin, text, strlen(text)) == 0;
}

/* In the .pcf, a number is followed by its name. */
static void parse_paraver_label(const char *line, gsize length, TraceRecord *record)
{
    gsize offset = 0;
    while (offset < length && (g_ascii_isdigit(line[offset]) || g_ascii_isspace(line[offset])))
        offset++;
    if (g_ascii_isdigit(line[0]) && offset < length && g_ascii_isalpha(line[offset]))
        record->targets[DAMAGE_CONTROL_CHARS] = (Substring){offset, length};
}

/* A state or message record contains both ends, so its second end is set to 0, not removed. */
static void parse_paraver(ParserState *, const char *line, gsize length, TraceRecord *record)
{
    enum {
        TASK = 3,
        TIME = 5,
        END = 6,
        STATE = 7,
        RECEIVER = 9,
        RECEIVED = 11,
        FIELD_COUNT = 13
    };
    Substring fields[FIELD_COUNT];
    guint count = split_fields(line, length, ':', fields, FIELD_COUNT);
    if (count <= STATE || !g_ascii_isdigit(line[0]) || line[1] != ':') {
        parse_paraver_label(line, length, record);
        return;
    }
    record->is_data = record->is_time_ordered = true;
    record->task = parse_number(line, fields[TASK]) - 1;
    add_timestamp(record, line, fields[TIME], record->task);
    if (line[0] != '2')
        add_timestamp(record, line, fields[END], record->task);
    /* For a state that starts at 0, an end time of 0 would be valid. */
    bool starts_after_zero = record->timestamps[0].value > 0;
    if (line[0] == '1') {
        record->targets[DAMAGE_UNDEFINED] = fields[STATE];
        if (starts_after_zero)
            record->targets[DAMAGE_UNCLOSED] = fields[END];
    } else if (line[0] == '3' && count == FIELD_COUNT) {
        gint64 receiver = parse_number(line, fields[RECEIVER]) - 1;
        add_timestamp(record, line, fields[RECEIVED], receiver);
        add_timestamp(record, line, fields[RECEIVED + 1], receiver);
        if (record->timestamps[3].value > 0)
            record->targets[DAMAGE_UNMATCHED] =
                (Substring){fields[RECEIVED].begin, fields[RECEIVED + 1].end};
    }
}

static bool is_ranklog_transfer(const char *line, Substring call)
{
    static const char *const names[] = {"send", "Isend", "Ssend",       "Bsend",      "Rsend",
                                        "recv", "Irecv", "Sendrecv(s)", "Sendrecv(r)"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (substring_equals(line, call, names[i]))
            return true;
    return false;
}

/* The tracer logs the collective id -1 on a communicator that it does not know. */
static void find_ranklog_communicator(const ParserState *state, const char *line, gsize length,
                                      TraceRecord *record)
{
    Substring *target = &record->targets[DAMAGE_UNDEFINED];
    *target = find_value(line, length, " on comm ", " ");
    if (state->is_instrumented && target->end > 0 && target->end + 1 < length &&
        strspn(line + target->end + 1, "0123456789") == length - target->end - 1) {
        target->end = length;
        record->undefined_replacement = "no_such_comm -1";
    }
}

static void parse_ranklog(ParserState *state, const char *line, gsize length, TraceRecord *record)
{
    Substring fields[3];
    if (split_fields(line, length, ' ', fields, G_N_ELEMENTS(fields)) < 2)
        return;
    record->is_data = true;
    if (substring_equals(line, fields[0], "Phase")) {
        record->targets[DAMAGE_CONTROL_CHARS] = fields[1];
        if (substring_equals(line, fields[2], "end."))
            record->targets[DAMAGE_UNCLOSED] = fields[2];
    } else if (g_ascii_isdigit(line[0])) {
        record->task = parse_number(line, fields[0]);
        find_ranklog_communicator(state, line, length, record);
        if (is_ranklog_transfer(line, fields[1]))
            record->targets[DAMAGE_UNMATCHED] = fields[1];
    }
}

static void parse_cms(ParserState *, const char *line, gsize length, TraceRecord *record)
{
    enum {
        STEP,
        PHASE,
        INDEX,
        MODULE,
    };
    constexpr int FIELD_COUNT = 7;
    Substring fields[FIELD_COUNT];
    guint count = split_fields(line, length, ' ', fields, FIELD_COUNT);
    if (line[0] == '#' && count == 3)
        record->targets[DAMAGE_CONTROL_CHARS] = fields[2];
    if (line[0] == '#' || count <= MODULE)
        return;
    record->is_data = record->is_time_ordered = true;
    /* Events, and the beginnings and ends of a stream, its run and its luminosity block. */
    gint64 phase = ABS(parse_number(line, fields[PHASE]));
    if (phase == 0 || phase == 1 || phase == 4 || phase == 10)
        record->task = parse_number(line, fields[INDEX]);
    add_timestamp(record, line, fields[count - 1], record->task);
    if (g_ascii_islower(line[0]))
        record->targets[DAMAGE_UNCLOSED] = fields[STEP];
    if (!strchr("FfSs", line[0]))
        record->targets[DAMAGE_UNDEFINED] = fields[MODULE];
}

/* A task's first event names its process. Other processes have no task. */
static gint64 find_chrome_task(ParserState *state, const char *line, gsize length, gint64 pid)
{
    if (g_str_has_prefix(line, "{\"name\":\"process_name\"")) {
        Substring task = find_value(line, length, "{\"name\":\"task ", "\"");
        if (task.end > 0)
            g_hash_table_insert(state->tasks_by_pid, GSIZE_TO_POINTER(pid),
                                GSIZE_TO_POINTER(parse_number(line, task) + 1));
    }
    return (gint64)GPOINTER_TO_SIZE(
               g_hash_table_lookup(state->tasks_by_pid, GSIZE_TO_POINTER(pid))) -
           1;
}

static void parse_chrome(ParserState *state, const char *line, gsize length, TraceRecord *record)
{
    Substring phase = find_value(line, length, "\"ph\":\"", "\"");
    if (phase.end == 0)
        return;
    Substring process = find_value(line, length, "\"pid\":", ",}");
    record->is_data = true;
    gint64 pid = parse_number(line, process);
    record->task = find_chrome_task(state, line, length, pid);
    if (substring_equals(line, phase, "M"))
        return;
    add_timestamp(record, line, find_value(line, length, "\"ts\":", ",}"), record->task);
    if (substring_equals(line, phase, "E"))
        record->targets[DAMAGE_UNCLOSED] = phase;
    if (substring_equals(line, phase, "s") || substring_equals(line, phase, "f"))
        record->targets[DAMAGE_UNMATCHED] = phase;
    /* Time order is guaranteed only on a task's program thread, which is written contiguously. */
    bool is_operation = substring_equals(line, find_value(line, length, "\"cat\":\"", "\""), "op");
    record->is_time_ordered = (is_operation || substring_equals(line, phase, "B") ||
                               substring_equals(line, phase, "E")) &&
                              parse_number(line, find_value(line, length, "\"tid\":", ",}")) == pid;
    if (is_operation) {
        record->targets[DAMAGE_UNDEFINED] = process;
        record->targets[DAMAGE_CONTROL_CHARS] = find_value(line, length, "\"name\":\"", "\"");
    }
}

static void parse_kineto(ParserState *, const char *line, gsize length, TraceRecord *record)
{
    Substring rank = find_value(line, length, "\"rank\": ", ",");
    if (rank.end > 0)
        record->task = parse_number(line, rank);
    Substring time = find_value(line, length, "\"ts\": ", ",}");
    if (time.end == 0)
        return;
    record->is_data = true;
    add_timestamp(record, line, time, record->task);
    Substring category = find_value(line, length, "\"cat\": \"", "\"");
    Substring name = find_value(line, length, "\"name\": \"", "\"");
    /* Only the main thread's calls of the runtime are in time order. */
    record->is_time_ordered = substring_equals(line, category, "cuda_runtime");
    if (record->is_time_ordered && substring_equals(line, name, "cudaLaunchKernel"))
        record->targets[DAMAGE_UNMATCHED] = name;
    if (substring_equals(line, category, "kernel"))
        record->targets[DAMAGE_UNDEFINED] = find_value(line, length, "\"device\": ", ",");
    if (substring_equals(line, category, "cpu_op")) {
        record->targets[DAMAGE_UNCLOSED] = find_value(line, length, "\"dur\": ", ",");
        record->targets[DAMAGE_CONTROL_CHARS] = name;
    }
}

/* The lines are those of otf2_codec.h. */
static void parse_otf2(ParserState *, const char *line, gsize length, TraceRecord *record)
{
    Substring fields[OTF2_FIELD_COUNT];
    guint count = split_fields(line, length, ' ', fields, OTF2_FIELD_COUNT);
    if (line[0] == '#') {
        if (count > 1 && g_ascii_isalpha(line[fields[1].begin]) &&
            g_ascii_isalpha(line[fields[1].begin + 1]))
            record->targets[DAMAGE_CONTROL_CHARS] = fields[1];
        return;
    }
    if (count < OTF2_FIELD_COUNT)
        return;
    record->is_data = true;
    record->task = parse_number(line, fields[OTF2_FIELD_TASK]);
    record->is_time_ordered = parse_number(line, fields[OTF2_FIELD_THREAD]) == 0;
    add_timestamp(record, line, fields[OTF2_FIELD_TIME], record->task);
    gint64 type = parse_number(line, fields[OTF2_FIELD_TYPE]);
    if (type == OTF2_RECORD_ENTER)
        record->targets[DAMAGE_UNDEFINED] = fields[OTF2_FIELD_BODY];
    else if (type == OTF2_RECORD_LEAVE)
        record->targets[DAMAGE_UNCLOSED] = fields[OTF2_FIELD_BODY];
    else if (type == OTF2_RECORD_SEND || type == OTF2_RECORD_ISEND)
        record->targets[DAMAGE_UNMATCHED] = fields[OTF2_FIELD_BODY];
}

const DamageFormat paraver_damage_format = {
    .parse_record = parse_paraver,
    .replacements = {[DAMAGE_UNCLOSED] = "0",
                     [DAMAGE_UNMATCHED] = "0:0",
                     [DAMAGE_UNDEFINED] = "999"},
    .timestamp_unit_ns = 1,
};

const DamageFormat ranklog_damage_format = {
    .parse_record = parse_ranklog,
    .replacements = {[DAMAGE_UNDEFINED] = "no_such_comm"},
    .unsupported_kinds = 1 << DAMAGE_SKEW | 1 << DAMAGE_UNSORTED | 1 << DAMAGE_BACKWARD,
    .timestamp_unit_ns = 1,
    .has_file_per_task = true,
};

const DamageFormat cms_damage_format = {
    .parse_record = parse_cms,
    .replacements = {[DAMAGE_UNDEFINED] = "999999999"},
    .unsupported_kinds = 1 << DAMAGE_UNMATCHED,
    .timestamp_unit_ns = 1000,
    .timestamp_kind = TIMESTAMPS_FROM_ORIGIN,
};

const DamageFormat chrome_damage_format = {
    .parse_record = parse_chrome,
    .replacements = {[DAMAGE_UNDEFINED] = "999999999"},
    .timestamp_unit_ns = 1,
    .timestamp_kind = TIMESTAMPS_FROM_ORIGIN,
    .has_three_decimals = true,
    .separator = ',',
};

const DamageFormat kineto_damage_format = {
    .parse_record = parse_kineto,
    .replacements = {[DAMAGE_UNCLOSED] = "-1.000", [DAMAGE_UNDEFINED] = "999999999"},
    .unsupported_kinds = 1 << DAMAGE_UNSORTED,
    .timestamp_unit_ns = 1,
    .timestamp_kind = TIMESTAMPS_FROM_ORIGIN,
    .has_three_decimals = true,
    .has_file_per_task = true,
};

const DamageFormat otf2_damage_format = {
    .parse_record = parse_otf2,
    /* A compressed integer: 4 bytes, which read the same in either byte order. */
    .replacements = {[DAMAGE_UNDEFINED] = "043b3b3b3b"},
    .open_decoder = otf2_decoder_new,
    .open_encoder = otf2_encoder_new,
    .timestamp_unit_ns = 1,
    .timestamp_kind = TIMESTAMPS_IN_TICKS,
};
