/* The interface that every writer implements. */
#pragma once

#include "backends/common/injected_fault.h"
#include "backends/common/instrument/features.h"
#include "backends/io/output.h"
#include "sim/results/run.h"

/* The arguments of a writer. */
typedef struct {
    const Run *run;
    Output *output;
    const char *pattern_name;        /* base name of the pattern file; not necessarily UTF-8 */
    const char *command;             /* shell-quoted; omits options that do not affect the output */
    GDateTime *date;                 /* for headers, in UTC */
    gconstpointer options;           /* back-end specific, such as ParaverOptions; or null */
    guint column_count;              /* of the terminal, or 80 */
    bool use_color;                  /* standard output is a terminal with color enabled */
    guint thread_count;              /* maximum number of threads for the writer; at least 1 */
    Instrumentation instrumentation; /* only the features that the back end can express */
    /* Owned strings that the writer appends for the summary, such as an exceeded parser limit. */
    GPtrArray *notes;
    /* InjectedFault, from the writers that ran earlier; may be null. */
    const GArray *injected_faults;
} WriterContext;

typedef bool (*WriterFunc)(const WriterContext *context, GError **error);
