/* The OutputStream that applies a DamagePlan line by line. */
#include "backends/damage/damage.h"
#include "backends/damage/plan.h"
#include "backends/io/format.h"

static constexpr int PPM_SCALE = 1000000;

typedef struct {
    OutputStream base;
    OutputStream *next;
    DamagePlan *plan;
    const char *name;
    ParserState parser;
    InjectionPoint position; /* the current file and line */
    guint next_point_index;  /* in plan->points */
    gint64 file_task;        /* see DamageFormat.has_file_per_task */
    GString *line;           /* without its newline */
    GString *deferred_line;  /* written after the next line, for DAMAGE_UNSORTED; or empty */
    GString *buffer;         /* output; its last 2 bytes are retained for repair_separator() */
    gint64 output_line_count;
    gint64 swapped_line; /* in a dry run: the second line of the latest unsorted pair */
    bool truncated;
} FaultInjector;

static void parse_current_line(FaultInjector *injector, TraceRecord *record)
{
    const DamagePlan *plan = injector->plan;
    *record = (TraceRecord){.task = -1};
    plan->format->parse_record(&injector->parser, injector->line->str, injector->line->len, record);
    if (injector->position.line == 1)
        injector->file_task = record->task;
    if (plan->format->has_file_per_task)
        record->task = record->timestamps[0].task = injector->file_task;
    if (record->task >= plan->run->task_count)
        record->task = record->timestamps[0].task = -1;
}

static void replace_substring(GString *line, Substring substring, const char *text)
{
    g_string_erase(line, (gssize)substring.begin, (gssize)(substring.end - substring.begin));
    g_string_insert(line, (gssize)substring.begin, text);
}

static void set_timestamp(FaultInjector *injector, const TimestampField *timestamp, gint64 value)
{
    char text[64];
    char *end = injector->plan->format->has_three_decimals
                    ? append_padded_uint(append_string(append_int(text, value / 1000), "."),
                                         (guint64)value % 1000, 3)
                    : append_int(text, value);
    *end = '\0';
    replace_substring(injector->line, timestamp->substring, text);
}

static void skew_clocks(FaultInjector *injector, TraceRecord *record)
{
    bool changed = false;
    /* Right to left, so that the offsets of the remaining fields stay valid. */
    for (guint i = record->timestamp_count; i-- > 0;) {
        const TimestampField *timestamp = &record->timestamps[i];
        const TaskFault *task_fault =
            timestamp->task >= 0 ? &injector->plan->task_faults[timestamp->task] : nullptr;
        if (!task_fault || task_fault->offset == 0)
            continue;
        gint64 drift = (gint64)((TimeSum)damage_plan_get_elapsed(injector->plan, timestamp->value) *
                                task_fault->drift_ppm / PPM_SCALE);
        set_timestamp(injector, timestamp, timestamp->value + task_fault->offset + drift);
        changed = true;
    }
    if (changed)
        parse_current_line(injector, record);
}

/* Returns whether the caller must still emit the line. */
static bool inject_fault(FaultInjector *injector, const InjectionPoint *point,
                         const TraceRecord *record)
{
    Substring target = record->targets[point->kind];
    const char *replacement = injector->plan->format->replacements[point->kind];
    if (point->kind == DAMAGE_UNDEFINED && record->undefined_replacement)
        replacement = record->undefined_replacement;
    switch (point->kind) {
    case DAMAGE_MISSING_TASK:
    case DAMAGE_SKEW:
        return true; /* applied through TaskFault */
    case DAMAGE_UNSORTED:
        g_string_assign(injector->deferred_line, injector->line->str);
        return false;
    case DAMAGE_BACKWARD:
        set_timestamp(injector, &record->timestamps[0], point->value);
        return true;
    case DAMAGE_CONTROL_CHARS:
        g_string_insert_c(injector->line, (gssize)target.begin + 1, (char)point->value);
        return true;
    case DAMAGE_TRUNCATE:
        g_string_append_len(injector->buffer, injector->line->str, (gssize)point->value);
        injector->truncated = true;
        return false;
    default:
        if (replacement)
            replace_substring(injector->line, target, replacement);
        return replacement != nullptr;
    }
}

static const InjectionPoint *pop_point(FaultInjector *injector)
{
    const GArray *points = injector->plan->points;
    if (injector->next_point_index == points->len)
        return nullptr;
    const InjectionPoint *point =
        &g_array_index(points, InjectionPoint, injector->next_point_index);
    if (point->file != injector->position.file || point->line != injector->position.line)
        return nullptr;
    injector->next_point_index++;
    return point;
}

static void emit_line(FaultInjector *injector, GString *line)
{
    g_string_append_len(injector->buffer, line->str, (gssize)line->len);
    g_string_append_c(injector->buffer, '\n');
    g_string_truncate(line, 0);
    injector->output_line_count++;
}

/* If the last record is removed, removes the trailing separator of the preceding one. */
static void repair_separator(FaultInjector *injector)
{
    char separator = injector->plan->format->separator;
    GString *buffer = injector->buffer;
    if (separator && injector->line->str[injector->line->len - 1] != separator &&
        buffer->len >= 2 && buffer->str[buffer->len - 2] == separator)
        g_string_erase(buffer, (gssize)buffer->len - 2, 1);
}

static bool is_task_missing(const FaultInjector *injector, const TraceRecord *record)
{
    return record->task >= 0 && injector->plan->task_faults[record->task].is_missing;
}

static void damage_line(FaultInjector *injector, const TraceRecord *record)
{
    bool has_deferred_line = injector->deferred_line->len > 0;
    bool keep_line = !is_task_missing(injector, record);
    if (!keep_line)
        repair_separator(injector);
    for (const InjectionPoint *point; (point = pop_point(injector));) {
        InjectedFault fault = {damage_get_kind_name(point->kind), injector->name,
                               injector->output_line_count + 1, point->task};
        g_array_append_val(injector->plan->injected_faults, fault);
        keep_line = inject_fault(injector, point, record) && keep_line;
    }
    if (keep_line)
        emit_line(injector, injector->line);
    if (has_deferred_line)
        emit_line(injector, injector->deferred_line);
}

static void sample_line(FaultInjector *injector, const TraceRecord *record)
{
    bool has_fault = injector->position.line == injector->swapped_line;
    for (const InjectionPoint *point; (point = pop_point(injector));) {
        has_fault = true;
        if (point->kind == DAMAGE_UNSORTED)
            injector->swapped_line = point->line + 1;
    }
    sampler_add_line(injector->plan->sampler, injector->position,
                     is_task_missing(injector, record) ? &(TraceRecord){.task = -1} : record,
                     injector->line->len, has_fault);
}

static void process_line(FaultInjector *injector)
{
    TraceRecord record;
    injector->position.line++;
    parse_current_line(injector, &record);
    skew_clocks(injector, &record);
    if (injector->plan->sampler)
        sample_line(injector, &record);
    else
        damage_line(injector, &record);
    g_string_truncate(injector->line, 0);
}

/* Writes all but the last `retained_length` bytes of the buffer to the next stream. */
static bool flush_buffer(FaultInjector *injector, gsize retained_length, GError **error)
{
    if (injector->buffer->len <= retained_length)
        return true;
    gsize length = injector->buffer->len - retained_length;
    bool ok = injector->next->write(injector->next, injector->buffer->str, length, error);
    g_string_erase(injector->buffer, 0, (gssize)length);
    return ok;
}

static bool injector_write(OutputStream *stream, const char *data, gsize length, GError **error)
{
    FaultInjector *injector = (FaultInjector *)stream;
    for (const char *end = data + length; data < end && !injector->truncated;) {
        const char *line_end = memchr(data, '\n', (gsize)(end - data));
        g_string_append_len(injector->line, data, (line_end ? line_end : end) - data);
        if (!line_end)
            break;
        process_line(injector);
        data = line_end + 1;
    }
    return flush_buffer(injector, strlen(",\n"), error);
}

static bool injector_close(OutputStream *stream, GError **error)
{
    g_autofree FaultInjector *injector = (FaultInjector *)stream;
    if (injector->plan->sampler)
        sampler_end_file(injector->plan->sampler);
    g_string_append(injector->buffer, injector->line->str);
    bool ok = flush_buffer(injector, 0, error);
    g_hash_table_unref(injector->parser.tasks_by_pid);
    g_string_free(injector->line, true);
    g_string_free(injector->deferred_line, true);
    g_string_free(injector->buffer, true);
    return output_stream_close_next(injector->next, ok, error);
}

static OutputStream *injector_open(gpointer data, const char *name, OutputStream *next)
{
    DamagePlan *plan = data;
    const DamageFormat *format = plan->format;
    guint file = plan->opened_file_count++;
    while (plan->first_point_index < plan->points->len &&
           g_array_index(plan->points, InjectionPoint, plan->first_point_index).file < file)
        plan->first_point_index++;
    FaultInjector *injector = g_new(FaultInjector, 1);
    *injector =
        (FaultInjector){.base = {injector_write, injector_close},
                        .next = format->open_encoder ? format->open_encoder(name, next) : next,
                        .plan = plan,
                        .name = g_string_chunk_insert_const(plan->file_names, name),
                        .parser = {plan->is_instrumented, g_hash_table_new(nullptr, nullptr)},
                        .position = {.file = file},
                        .next_point_index = plan->first_point_index,
                        .line = g_string_new(nullptr),
                        .deferred_line = g_string_new(nullptr),
                        .buffer = g_string_new(nullptr)};
    return format->open_decoder ? format->open_decoder(name, &injector->base) : &injector->base;
}

OutputFilter damage_plan_start_pass(DamagePlan *plan)
{
    plan->opened_file_count = plan->first_point_index = 0;
    return (OutputFilter){injector_open, plan};
}
