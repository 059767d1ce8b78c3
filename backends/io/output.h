/* The output files of one run. They are written in a staging directory and committed together at
 * the end, so a failed run leaves earlier files unchanged. */
#pragma once

#include "backends/io/sink.h"

typedef struct Output Output;

typedef enum {
    /* The format's main file: it is compressed on request, and goes to standard output when the
     * stem is "-". */
    FILE_MAIN,
    /* A companion, such as Paraver's .pcf: never compressed, and dropped when the stem is "-". */
    FILE_COMPANION,
} FileRole;

/* Opens STEM + `suffix`. */
Sink *output_open_file(Output *output, const char *suffix, FileRole role, GError **error);
/* Opens standard output, for human-readable text; in a point of a sweep, STEM.BACKEND.txt. */
Sink *output_open_terminal(Output *output);

/* Creates the directory STEM + `suffix`. In an existing one, only ncsim's files are replaced.
 * Returns its temporary path, owned by `output`, for a library that creates files itself. */
const char *output_create_directory(Output *output, const char *suffix, GError **error);
/* Opens the file `name` in a directory that output_create_directory() returned. It is
 * compressed like a FILE_MAIN. */
Sink *output_open_directory_file(Output *output, const char *directory, const char *name,
                                 GError **error);

/* Whether ncsim wrote the regular file at `path`, which is STEM + `suffix`. */
typedef bool (*OwnedFileFunc)(const char *path, const char *suffix);
/* For a writer whose set of files varies between runs: the commit removes the owned files that this
 * run has not written. Each writer's `is_owned` applies. */
void output_set_owned_files(Output *output, OwnedFileFunc is_owned);

/* Whether the main file goes to standard output, a pipe or a device, and no file is written. */
bool output_is_stream(const Output *output);
/* Whether a filter changes what sinks write. Files that a library creates itself bypass it. */
bool output_has_filter(const Output *output);
/* The stem without its directory, for a file that refers to another by name. */
const char *output_get_base_name(const Output *output);
