#pragma once

#include "backends/traces/paraver/extrae_labels.h"
#include "backends/traces/paraver/layout.h"

/* Writes an instrumented .prv: its header, then its records in order of time. */
ExtraeSummary extrae_write_prv(const ParaverLayout *layout, const InstrumentModel *model,
                               const SymbolTable *symbols, Sink *sink);
