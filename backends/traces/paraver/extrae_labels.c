#include "backends/traces/paraver/extrae_labels.h"

#include "backends/io/escape.h"
#include "backends/traces/region_names.h"

static constexpr guint POINT_TO_POINT_TYPE = 50000001;
static constexpr guint COLLECTIVE_TYPE = 50000002;
static constexpr guint OTHER_CALL_TYPE = 50000003;
/* Extrae reserves 0 for the end, and 1 and 2 for addresses that it cannot resolve. */
static constexpr guint FIRST_SYMBOL_VALUE = 3;

ExtraeEvent extrae_get_call_event(MpiFunction function)
{
    static const ExtraeEvent events[MPI_FUNCTION_COUNT] = {
        [MPI_FUNCTION_SSEND] = {POINT_TO_POINT_TYPE, 34},
        [MPI_FUNCTION_BSEND] = {POINT_TO_POINT_TYPE, 33},
        [MPI_FUNCTION_RSEND] = {POINT_TO_POINT_TYPE, 35},
        [MPI_FUNCTION_SENDRECV] = {POINT_TO_POINT_TYPE, 41},
        [MPI_FUNCTION_WAIT] = {POINT_TO_POINT_TYPE, 5},
        [MPI_FUNCTION_TEST] = {OTHER_CALL_TYPE, 39},
        [MPI_FUNCTION_INIT] = {OTHER_CALL_TYPE, 31},
        [MPI_FUNCTION_COMM_RANK] = {OTHER_CALL_TYPE, 19},
        [MPI_FUNCTION_COMM_SIZE] = {OTHER_CALL_TYPE, 20},
        [MPI_FUNCTION_COMM_SPLIT] = {OTHER_CALL_TYPE, 23},
        [MPI_FUNCTION_COMM_FREE] = {OTHER_CALL_TYPE, 25},
        [MPI_FUNCTION_FINALIZE] = {OTHER_CALL_TYPE, 32},
    };
    if (function >= MPI_FUNCTION_SSEND)
        return events[function];
    MpiCall call = (MpiCall)(function % MPI_CALL_COUNT);
    return (ExtraeEvent){mpi_call_is_collective(call) ? COLLECTIVE_TYPE : POINT_TO_POINT_TYPE,
                         paraver_get_call_value(call, function >= MPI_CALL_COUNT)};
}

guint extrae_get_counter_type(HardwareCounter counter)
{
    static const guint types[HARDWARE_COUNTER_COUNT] = {
        [HARDWARE_INSTRUCTIONS] = 42000050,  [HARDWARE_CYCLES] = 42000059,
        [HARDWARE_L1_MISSES] = 42000000,     [HARDWARE_L2_MISSES] = 42000002,
        [HARDWARE_L3_MISSES] = 42000008,     [HARDWARE_BRANCHES] = 42000055,
        [HARDWARE_BRANCH_MISSES] = 42000046, [HARDWARE_STALLS] = 42001047,
    };
    return types[counter];
}

/* Symbols */

/* Numbers distinct labels, and appends each to `text` on first use. */
typedef struct {
    const InstrumentModel *model;
    guint32 id_scope;
    GHashTable *indices; /* by owned label */
    GString *text;
} LabelInterner;

static guint64 intern_label(const LabelInterner *interner, const char *label)
{
    gpointer index = nullptr;
    bool is_new = !g_hash_table_lookup_extended(interner->indices, label, nullptr, &index);
    if (is_new)
        index = GUINT_TO_POINTER(g_hash_table_size(interner->indices));
    guint64 value =
        FIRST_SYMBOL_VALUE +
        instrument_get_local_id(interner->model, interner->id_scope, GPOINTER_TO_UINT(index));
    if (is_new) {
        g_hash_table_insert(interner->indices, g_strdup(label), index);
        g_string_append_printf(interner->text, "%" G_GUINT64_FORMAT " %s\n", value, label);
    }
    return value;
}

static guint64 intern_line(const LabelInterner *interner, guint32 line, const char *file_name)
{
    g_autofree char *label = g_strdup_printf("%u (%s, ncsim)", line, file_name);
    return intern_label(interner, label);
}

SymbolTable *symbol_table_new(const InstrumentModel *model, const char *pattern_name)
{
    const GPtrArray *sites = model->run->sites;
    SymbolTable *symbols = g_new(SymbolTable, 1);
    *symbols = (SymbolTable){
        .sites = g_new0(SymbolValues, sites->len),
        .function_labels = g_string_new("VALUES\n0   End\n1 Unresolved\n2 _NOT_Found\n"),
        .line_labels = g_string_new("VALUES\n0   End\n1 0 (Unresolved)\n2 0 (_NOT_Found)\n"),
    };
    g_autoptr(GHashTable) function_indices =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GHashTable) line_indices =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    const LabelInterner functions = {model, 0, function_indices, symbols->function_labels};
    const LabelInterner lines = {model, 1, line_indices, symbols->line_labels};
    g_auto(GStrv) names = format_function_names(sites, nullptr);
    g_autofree char *file_name = escape_line(pattern_name);
    symbols->main.function = intern_label(&functions, "main");
    symbols->main.line = intern_line(&lines, 1, file_name);
    for (guint id = 0; id < sites->len; id++) {
        const Site *site = sites->pdata[id];
        if (!site_makes_calls(site))
            symbols->sites[id].function = intern_label(&functions, names[id]);
        symbols->sites[id].line = intern_line(&lines, site->line, file_name);
    }
    return symbols;
}

void symbol_table_free(SymbolTable *symbols)
{
    g_string_free(symbols->function_labels, true);
    g_string_free(symbols->line_labels, true);
    g_free(symbols->sites);
    g_free(symbols);
}

/* The .pcf */

static void write_call_type(Sink *sink, const ExtraeSummary *summary, guint type, const char *label)
{
    sink_printf(sink, "\nEVENT_TYPE\n9   %u    %s\nVALUES\n", type, label);
    for (MpiFunction function = 0; function < MPI_FUNCTION_COUNT; function++) {
        ExtraeEvent event = extrae_get_call_event(function);
        if (summary->has_function[function] && event.type == type)
            sink_printf(sink, "%u   %s\n", event.value, mpi_function_get_name(function));
    }
    sink_puts(sink, "0   Outside MPI\n");
}

static void write_symbol_type(Sink *sink, const char *type_and_label, const GString *value_labels)
{
    sink_printf(sink, "\nEVENT_TYPE\n0    %s\n", type_and_label);
    sink_puts(sink, value_labels->str);
}

static void write_caller_types(Sink *sink, guint first_type, const char *label, guint level_count,
                               const GString *value_labels)
{
    sink_puts(sink, "\nEVENT_TYPE\n");
    for (guint level = 1; level <= level_count; level++)
        sink_printf(sink, "0    %u    %s at level %u\n", first_type + level, label, level);
    sink_puts(sink, value_labels->str);
}

static void write_counter_types(Sink *sink)
{
    sink_puts(sink, "\nEVENT_TYPE\n");
    for (HardwareCounter counter = 0; counter < HARDWARE_COUNTER_COUNT; counter++)
        sink_printf(sink, "7  %u %s [%s]\n", extrae_get_counter_type(counter),
                    hardware_counter_get_name(counter), hardware_counter_get_description(counter));
    sink_puts(sink, "7  " TYPE_COUNTER_SET " Active hardware counter set\n");
}

#define BEGIN_END_VALUES "VALUES\n0      End\n1      Begin\n"

static void write_startup_types(Sink *sink)
{
    sink_puts(sink, "\nEVENT_TYPE\n"
                    "6    " TYPE_CPU "    Executing CPU\n"
                    "6    " TYPE_CPU_INTERVAL "    CPU-Event sampling interval\n"
                    "\nEVENT_TYPE\n6    " TYPE_FLUSH "    Flushing Traces\n" BEGIN_END_VALUES
                    "\nEVENT_TYPE\n6    " TYPE_TRACE_INIT
                    "    Trace initialization\n" BEGIN_END_VALUES "\nEVENT_TYPE\n"
                    "6    " TYPE_PID "    Process IDentifier\n"
                    "6    " TYPE_PARENT_PID "    Parent Process IDentifier\n"
                    "6    " TYPE_FORK_DEPTH "    fork() depth\n"
                    "\nEVENT_TYPE\n9    " TYPE_TRACING_MODE "    Tracing mode:\n"
                    "VALUES\n1      Detailed\n2      CPU Bursts\n");
}

static void write_openmp_types(Sink *sink, const SymbolTable *symbols)
{
    sink_puts(sink, "\nEVENT_TYPE\n0 " TYPE_OMP_PARALLEL "  Parallel (OMP)\n"
                    "VALUES\n0 close\n1 DO (open)\n2 SECTIONS (open)\n3 REGION (open)\n");
    write_symbol_type(sink, TYPE_OMP_FUNCTION "    Executed OpenMP parallel function",
                      symbols->function_labels);
    write_symbol_type(sink, TYPE_OMP_LINE "    Executed OpenMP parallel function line and file",
                      symbols->line_labels);
}

bool extrae_write_pcf(const WriterContext *context, const SymbolTable *symbols,
                      const ExtraeSummary *summary, GError **error)
{
    Sink *sink = paraver_open_pcf(context, "THREAD", error);
    if (sink == nullptr)
        return false;
    const Instrumentation *instrumentation = &context->instrumentation;
    write_call_type(sink, summary, POINT_TO_POINT_TYPE, "MPI Point-to-point");
    write_call_type(sink, summary, COLLECTIVE_TYPE, "MPI Collective Comm");
    write_call_type(sink, summary, OTHER_CALL_TYPE, "MPI Other");
    paraver_write_collective_argument_types(sink);
    sink_puts(sink, "\nEVENT_TYPE\n6    " TYPE_PROGRAM "    Application\n" BEGIN_END_VALUES);
    if (instrumentation_has(instrumentation, FEATURE_CLOCK))
        sink_puts(sink, "\nEVENT_TYPE\n6    " TYPE_RAW_CLOCK "    RAW clock() value from system\n");
    if (instrumentation_has(instrumentation, FEATURE_STARTUP))
        write_startup_types(sink);
    if (instrumentation_has(instrumentation, FEATURE_COUNTERS))
        write_counter_types(sink);
    if (instrumentation_has(instrumentation, FEATURE_THREADS))
        write_openmp_types(sink, symbols);
    write_symbol_type(sink, TYPE_USER_FUNCTION "    User function", symbols->function_labels);
    write_symbol_type(sink, TYPE_USER_FUNCTION_LINE "    User function line", symbols->line_labels);
    if (summary->caller_level_count > 0) {
        write_caller_types(sink, FIRST_CALLER_TYPE, "Caller", summary->caller_level_count,
                           symbols->function_labels);
        write_caller_types(sink, FIRST_CALLER_LINE_TYPE, "Caller line", summary->caller_level_count,
                           symbols->line_labels);
    }
    return sink_close(sink, error);
}
