/* The options --backend, --output and --compress. */
#pragma once

#include "backends/backend.h"
#include "backends/io/output_config.h"
#include "cli/arguments.h"

typedef struct {
    /* const Backend, without duplicates, in command-line order. Empty if --sweep or --tolerance
     * names none */
    GPtrArray *backends;
    char *stem;
    char *stream_path;              /* as in OutputDestination */
    const Compression *compression; /* or null */
} OutputOptions;

/* `options` must be zero-initialized, and needs output_options_clear() even on failure. */
bool output_options_parse(OutputOptions *options, const Arguments *arguments, GError **error);
void output_options_clear(OutputOptions *options);

/* Whether any selected back end has any of the BackendFlags in `flags`. */
bool output_options_has_backend_flag(const OutputOptions *options, guint flags);
/* The compression of a selected back end's main file, or null. */
const Compression *output_options_get_compression(const OutputOptions *options,
                                                  const Backend *backend);

/* Returns a new string that lists the back ends that have all the BackendFlags in `flags`. */
char *format_backend_names(guint flags);

/* Whether `path` exists and is neither a regular file nor a directory. */
bool is_device_or_pipe(const char *path);
