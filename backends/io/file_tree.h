/* Operations on a file, or on a directory and everything below it. */
#pragma once

#include <glib.h>

/* Does not follow symbolic links. Returns whether it removed anything. Async-signal-safe. */
bool file_tree_remove(const char *path);
/* Returns the total size of the files in bytes. */
gint64 file_tree_measure(const char *path);
/* Returns a new sorted array: the paths, relative to `directory`, of all entries below it. */
GPtrArray *file_tree_list(const char *directory, GError **error);

/* g_dir_open(), with an NCSIM_ERROR_RUN on failure. */
GDir *open_directory(const char *path, GError **error);
/* Whether `regex` matches the whole of `path`, which may be any bytes. */
bool path_matches_regex(const char *path, const char *regex);
