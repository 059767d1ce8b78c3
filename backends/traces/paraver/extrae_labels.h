/* The numeric codes of an instrumented trace, which are Extrae's, and the .pcf that labels them. */
#pragma once

#include "backends/common/instrument/model.h"
#include "backends/common/instrument/mpi_functions.h"
#include "backends/traces/paraver/labels.h"

#define TYPE_TRACE_INIT "40000002"
#define TYPE_FLUSH "40000003"
#define TYPE_TRACING_MODE "40000018"
#define TYPE_CPU "40000033"
#define TYPE_PID "40000036"
#define TYPE_PARENT_PID "40000037"
#define TYPE_FORK_DEPTH "40000038"
#define TYPE_RAW_CLOCK "40000050"
#define TYPE_CPU_INTERVAL "40000133"
#define TYPE_COUNTER_SET "41999999"
#define TYPE_OMP_PARALLEL "60000001"
#define TYPE_OMP_FUNCTION "60000018"
#define TYPE_OMP_LINE "60000118"
#define TYPE_USER_FUNCTION_LINE "60000119"

/* The value of TYPE_OMP_PARALLEL that opens a parallel region. */
#define VALUE_OMP_REGION "3"

/* The caller at level n has these types plus n. */
constexpr guint FIRST_CALLER_TYPE = 70000000;
constexpr guint FIRST_CALLER_LINE_TYPE = 80000000;
constexpr guint CALLER_LEVELS_MAX = 100;

typedef struct {
    guint type, value;
} ExtraeEvent;

/* The event that enters `function`. */
ExtraeEvent extrae_get_call_event(MpiFunction function);
guint extrae_get_counter_type(HardwareCounter counter);

/* The values that stand for a function and for a line of the pattern. */
typedef struct {
    guint64 function, line;
} SymbolValues;

/* Equal names have equal values, and so have equal lines. */
typedef struct {
    SymbolValues *sites; /* by Site.id; `function` is 0 for a site that makes MPI calls */
    SymbolValues main;
    GString *function_labels, *line_labels; /* as in the .pcf */
} SymbolTable;

SymbolTable *symbol_table_new(const InstrumentModel *model, const char *pattern_name);
void symbol_table_free(SymbolTable *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SymbolTable, symbol_table_free)

/* `site` is null for `main`. */
static inline SymbolValues symbol_table_get_values(const SymbolTable *symbols, const Site *site)
{
    return site ? symbols->sites[site->id] : symbols->main;
}

/* What the records contain. */
typedef struct {
    bool has_function[MPI_FUNCTION_COUNT];
    guint caller_level_count;
} ExtraeSummary;

bool extrae_write_pcf(const WriterContext *context, const SymbolTable *symbols,
                      const ExtraeSummary *summary, GError **error);
