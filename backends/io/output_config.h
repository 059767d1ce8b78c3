/* Creation and configuration of an Output, for the code that runs the writers. */
#pragma once

#include "backends/io/output.h"
#include "backends/io/output_stream.h"
#include "backends/io/staging_directory.h"

typedef struct {
    const char *name;
    const char *extension;
    OutputStream *(*open)(OutputStream *next,
                          guint thread_count); /* null in a build without the library */
} Compression;

/* Returns null if `index` is out of range. */
const Compression *compression_get(guint index);

/* Only `stream_path` must outlive the Output. */
typedef struct {
    const char *stem;
    /* Null to write files; otherwise the pipe, device or "-" that receives the main file. */
    const char *stream_path;
    const GPtrArray *inputs; /* paths that must not be replaced; may be null */
    Progress progress;       /* optional; a null phase is a request to erase the progress line */
} OutputDestination;

/* Inserts a stream between each sink and its file. `name` is relative to the stem's directory. A
 * file in an output directory is not created if the filter never writes to it. */
typedef struct {
    OutputStream *(*open)(gpointer data, const char *name, OutputStream *next);
    gpointer data;
} OutputFilter;

Output *output_new(const OutputDestination *destination);
/* Removes all uncommitted files. */
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

/* Returns the Output of the stem of `parent` + `suffix`, for one thread of several. The staging
 * directory of `parent` must exist. */
Output *output_new_child(Output *parent, const char *suffix);
/* Frees `child`, and makes its files part of the commit of `parent`. */
void output_merge_child(Output *parent, Output *child);
/* Names the file that a child has instead of standard output. Borrows `backend_name`. */
void output_set_backend_name(Output *output, const char *backend_name);

/* Applies to files opened after this call. `compression` and `filter.open` may be null. */
void output_set_filters(Output *output, const Compression *compression, OutputFilter filter);
/* Applies to files opened after this call. The default is 1. */
void output_set_thread_count(Output *output, guint thread_count);

/* The directory that holds the files until staging_commit(). */
StagingDirectory *output_get_staging(const Output *output);

/* Until output_end_dry_run(), sinks count their bytes and discard them. Clears the filters. */
void output_begin_dry_run(Output *output);
/* Returns the size in bytes of the dry run's main files and directories, before any filter. */
gint64 output_end_dry_run(Output *output);
