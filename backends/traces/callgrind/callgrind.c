/* A Callgrind profile of the pattern, summed over all tasks: see docs/formats/callgrind.md. */
#include "backends/io/escape.h"
#include "backends/io/format.h"
#include "backends/traces/callgrind/profile.h"
#include "backends/traces/function_names.h"
#include "backends/traces/traces.h"

#include <stdio.h>

#define SIGNATURE "# callgrind format\nversion: 1\ncreator: ncsim\n"
#define WORKER_SUFFIX ".callgrind-"
#define UNKNOWN_FILE "???"

/* As Callgrind's option --separate-callers. */
static constexpr int CALLERS_IN_NAME = 2;

/* Each has its own compressed names, and is a scope of instrument_get_local_id(). */
typedef enum {
    NAMES_OF_OBJECTS,
    NAMES_OF_FILES,
    NAMES_OF_FUNCTIONS,
    NAME_TABLE_COUNT,
} NameTable;

/* Writes one file. */
typedef struct {
    Sink *sink;
    const InstrumentModel *model;           /* null without --instrument */
    const char *path;                       /* of the pattern, on one line */
    ProfileObject object;                   /* of the last "fl=" line */
    guint32 line;                           /* of the last cost line */
    GHashTable *name_ids[NAME_TABLE_COUNT]; /* only with FEATURE_LOCAL_IDS */
} CallgrindWriter;

/* Callgrind's events; it has none for cycles and stalls. */
static const char *const counter_events[HARDWARE_COUNTER_COUNT] = {
    [HARDWARE_INSTRUCTIONS] = "Ir",   [HARDWARE_CYCLES] = "Cycles",  [HARDWARE_L1_MISSES] = "D1mr",
    [HARDWARE_L2_MISSES] = "D2mr",    [HARDWARE_L3_MISSES] = "DLmr", [HARDWARE_BRANCHES] = "Bc",
    [HARDWARE_BRANCH_MISSES] = "Bcm", [HARDWARE_STALLS] = "Stalls",
};

static bool has_feature(const CallgrindWriter *writer, Feature feature)
{
    return writer->model && instrument_has(writer->model, feature);
}

/* Writes the cost columns and the newline. */
static void write_costs(const CallgrindWriter *writer, const TimeSum costs[EVENT_COUNT])
{
    int count = has_feature(writer, FEATURE_COUNTERS) ? EVENT_COUNT : EVENT_FIRST_COUNTER;
    char *out = sink_reserve(writer->sink);
    for (int event = 0; event < count; event++) /* the only formatter of 128-bit integers */
        out = append_whole_ns(append_string(out, " "), costs[event] * TIME_NS);
    sink_commit(writer->sink, append_string(out, "\n"));
}

/* With FEATURE_LOCAL_IDS, a position is relative to the previous one, unless either is unknown. */
static void write_cost_line(CallgrindWriter *writer, guint32 line, const TimeSum costs[EVENT_COUNT])
{
    if (!has_feature(writer, FEATURE_LOCAL_IDS) || line == 0 || writer->line == 0)
        sink_printf(writer->sink, "%u", line);
    else if (line == writer->line)
        sink_puts(writer->sink, "*");
    else
        sink_printf(writer->sink, "%+" G_GINT64_FORMAT, (gint64)line - writer->line);
    writer->line = line;
    write_costs(writer, costs);
}

/* With FEATURE_LOCAL_IDS, the first use of a name defines an id, and later uses have only the id.
 * Otherwise a name that starts like "(2)" gets `unique_id`, so that it is not parsed as an id. */
static void write_name(const CallgrindWriter *writer, const char *key, NameTable table,
                       const char *name, guint unique_id)
{
    GHashTable *ids = writer->name_ids[table];
    guint id = ids ? GPOINTER_TO_UINT(g_hash_table_lookup(ids, name)) : 0;
    if (id != 0) {
        sink_printf(writer->sink, "%s=(%u)\n", key, id);
    } else if (ids) {
        id = (guint)instrument_get_local_id(writer->model, table, g_hash_table_size(ids));
        g_hash_table_insert(ids, g_strdup(name), GUINT_TO_POINTER(id));
        sink_printf(writer->sink, "%s=(%u) %s\n", key, id, name);
    } else if (name[0] == '(') {
        sink_printf(writer->sink, "%s=(%u) %s\n", key, unique_id, name);
    } else {
        sink_printf(writer->sink, "%s=%s\n", key, name);
    }
}

/* A library has no debug information. Without --instrument, all functions are in one object. */
static void write_object(const CallgrindWriter *writer, const char *object_key,
                         const char *file_key, ProfileObject object)
{
    const char *objects[OBJECT_COUNT] = {writer->path, "/usr/lib/libmpi.so.40",
                                         "/usr/lib/libgomp.so.1"};
    if (writer->model)
        write_name(writer, object_key, NAMES_OF_OBJECTS, objects[object], 1);
    write_name(writer, file_key, NAMES_OF_FILES,
               object == OBJECT_PATTERN ? writer->path : UNKNOWN_FILE, 1);
}

/* Loops on one line share a name, and so may regions. Callgrind's recursion suffix ('2) keeps the
 * inner ones from being counted twice in the outer one. */
static guint get_recursion_level(const ProfileNode *node)
{
    guint level = 1;
    if (node->site && node->site->kind == OP_ENTER_LOOP)
        for (const ProfileNode *outer = node->caller; outer; outer = outer->caller)
            level += g_str_equal(outer->name, node->name) ? 1 : 0;
    return level;
}

static void write_function(const CallgrindWriter *writer, const char *key, const ProfileNode *node)
{
    g_autoptr(GString) name = g_string_new(node->name);
    guint recursion_level = get_recursion_level(node);
    if (recursion_level > 1)
        g_string_append_printf(name, "'%u", recursion_level);
    int caller_count = has_feature(writer, FEATURE_CALLERS) ? CALLERS_IN_NAME : 0;
    for (const ProfileNode *outer = node->caller; outer && caller_count-- > 0;
         outer = outer->caller)
        g_string_append(g_string_append_c(name, '\''), outer->name);
    write_name(writer, key, NAMES_OF_FUNCTIONS, name->str, node->site ? node->site->id + 1 : 0);
}

static void start_function(CallgrindWriter *writer, const ProfileNode *node)
{
    if (node->object != writer->object)
        write_object(writer, "ob", "fl", node->object);
    writer->object = node->object;
    write_function(writer, "fn", node);
}

static void write_node(CallgrindWriter *writer, const ProfileNode *node)
{
    if (node->caller) {
        start_function(writer, node->caller);
        if (node->object != writer->object)
            write_object(writer, "cob", "cfi", node->object);
        write_function(writer, "cfn", node);
        sink_printf(writer->sink, "calls=%" G_GINT64_FORMAT " %u\n", node->call_count, node->line);
        write_cost_line(writer, node->call_line, node->inclusive_costs);
    }
    start_function(writer, node);
    write_cost_line(writer, node->line, node->self_costs);
}

/* callgrind_annotate takes "events:" for the last line of the header. */
static void write_header(const CallgrindWriter *writer, guint32 thread)
{
    Sink *sink = writer->sink;
    sink_printf(sink, SIGNATURE "cmd: %s\n", writer->path);
    if (has_feature(writer, FEATURE_THREADS))
        sink_printf(sink, "part: 1\nthread: %u\n", thread + 1);
    sink_puts(sink, "positions: line\n");
    HardwareCounter count = has_feature(writer, FEATURE_COUNTERS) ? HARDWARE_COUNTER_COUNT : 0;
    for (HardwareCounter counter = 0; counter < count; counter++)
        sink_printf(sink, "event: %s : %s\n", counter_events[counter],
                    hardware_counter_get_name(counter));
    sink_puts(sink, "events: Time Wait Msgs Bytes");
    for (HardwareCounter counter = 0; counter < count; counter++)
        sink_printf(sink, " %s", counter_events[counter]);
    sink_puts(sink, "\n");
}

static void write_body(CallgrindWriter *writer, const GPtrArray *profile)
{
    TimeSum totals[EVENT_COUNT] = {};
    for (guint index = 0; index < profile->len; index++)
        for (int event = 0; event < EVENT_COUNT; event++)
            totals[event] += ((const ProfileNode *)profile->pdata[index])->self_costs[event];
    sink_puts(writer->sink, "summary:");
    write_costs(writer, totals);
    sink_puts(writer->sink, "\n");
    write_object(writer, "ob", "fl", OBJECT_PATTERN);
    /* callgrind_annotate needs at least one line of costs. */
    if (profile->len == 0) {
        sink_puts(writer->sink, "fl=" UNKNOWN_FILE "\nfn=nothing\n");
        write_cost_line(writer, 0, totals);
    }
    for (guint index = 0; index < profile->len; index++) {
        const ProfileNode *node = profile->pdata[index];
        /* After "calls=0", parsers treat the next line as the caller's self costs. */
        if (node->call_count > 0)
            write_node(writer, node);
    }
    sink_puts(writer->sink, "totals:");
    write_costs(writer, totals);
}

/* Callgrind numbers threads from 1, and appends the number to the file's name. */
static bool write_file(CallgrindWriter writer, Output *output, guint32 thread,
                       const GPtrArray *profile, GError **error)
{
    g_autofree char *worker_suffix = g_strdup_printf(WORKER_SUFFIX "%02u", thread + 1);
    writer.sink = thread == 0 ? output_open_file(output, ".callgrind", FILE_MAIN, error)
                              : output_open_file(output, worker_suffix, FILE_COMPANION, error);
    if (!writer.sink)
        return false;
    int table_count = has_feature(&writer, FEATURE_LOCAL_IDS) ? NAME_TABLE_COUNT : 0;
    for (int table = 0; table < table_count; table++)
        writer.name_ids[table] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    write_header(&writer, thread);
    write_body(&writer, profile);
    for (int table = 0; table < table_count; table++)
        g_hash_table_unref(writer.name_ids[table]);
    return sink_close(writer.sink, error);
}

static bool is_worker_file(const char *path, const char *suffix)
{
    if (!g_str_has_prefix(suffix, WORKER_SUFFIX) ||
        !g_ascii_string_to_unsigned(suffix + strlen(WORKER_SUFFIX), 10, 2, THREADS_PER_TASK_MAX,
                                    nullptr, nullptr))
        return false;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char header[sizeof SIGNATURE];
    header[fread(header, 1, sizeof header - 1, file)] = '\0';
    (void)fclose(file);
    return g_str_equal(header, SIGNATURE);
}

/* With FEATURE_CALLERS, an apostrophe separates a function from its caller. */
static bool is_name_character(gunichar character)
{
    return character != '\'';
}

static bool write_files(const WriterContext *context, const char *escaped_path, GError **error)
{
    const Instrumentation *instrumentation = &context->instrumentation;
    g_auto(GStrv) names = format_site_names(
        context,
        instrumentation_has(instrumentation, FEATURE_CALLERS) ? is_name_character : nullptr);
    CallgrindWriter writer = {.path = escaped_path};
    if (!instrumentation->features) {
        g_autoptr(GPtrArray) profile = profile_from_totals(context->run, names);
        return write_file(writer, context->output, 0, profile, error);
    }
    g_autoptr(InstrumentModel) model = instrument_model_new(context->run, instrumentation);
    g_autoptr(GPtrArray) profiles = profiles_from_steps(model, names);
    writer.model = model;
    for (guint32 thread = 0; thread < profiles->len; thread++)
        if (!write_file(writer, context->output, thread, profiles->pdata[thread], error))
            return false;
    return true;
}

bool callgrind_write(const WriterContext *context, GError **error)
{
    const char *path = context->run->program->source->name;
    g_autofree char *escaped_path = escape_line(path);
    if (strchr(path, ':') || !g_str_equal(path, escaped_path))
        g_ptr_array_add(context->notes,
                        g_strdup("callgrind_annotate will not find the pattern's lines: its path "
                                 "holds a colon, a control character or invalid UTF-8"));
    output_set_owned_files(context->output, is_worker_file);
    return write_files(context, escaped_path, error);
}
