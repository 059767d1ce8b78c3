/* Runs the selected back ends. */
#pragma once

#include "cli/config.h"

/* WriterContext.column_count without a terminal. */
constexpr guint DEFAULT_COLUMN_COUNT = 80;

#define UNFILLED_TIMED_LOOP_NOTE                                                                   \
    "the logical clock runs a timed loop 3 times; under a model such as --network=star it fills "  \
    "its duration"

/* Returns a new Output, which borrows from `config` and does not replace its input files. */
Output *create_output(const Config *config);
/* With `inputs` as the paths that it does not replace. */
Output *create_output_with_inputs(const Config *config, const GPtrArray *inputs);

/* The caller sets only `run`, `output`, `notes`, `column_count` and `use_color` in `context`. */
bool run_backends(const Config *config, WriterContext context, GError **error);

/* Returns `context` with the fields that depend on the options. It needs writer_context_clear(). */
WriterContext create_writer_context(const Config *config, const Backend *backend,
                                    WriterContext context);
void writer_context_clear(WriterContext *context);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WriterContext, writer_context_clear)

/* With --trace-size, sets `config->settings.repeat` from dry runs of the first back end. */
bool resolve_trace_size(Config *config, Output *output, GError **error);
