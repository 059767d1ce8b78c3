/* A hidden directory beside a run's outputs, in which they are written. A commit renames either
 * all of its entries into the output directory or none. */
#pragma once

#include "backends/io/output.h"

typedef struct StagingDirectory StagingDirectory;

/* Creates no file. The paths in `inputs`, which may be null, are protected from replacement. */
StagingDirectory *staging_new(const char *stem, const GPtrArray *inputs);
/* Removes all uncommitted entries. */
void staging_free(StagingDirectory *staging);

/* Returns a list of entries for another stem, which one thread may fill while others fill theirs.
 * They are stored in the directory of `parent`, which must have been created. `base_name` must
 * start with that of `parent`. */
StagingDirectory *staging_new_child(StagingDirectory *parent, const char *base_name);
/* Moves the entries of `child` to `parent`, whose commit then includes them. */
void staging_merge_child(StagingDirectory *parent, StagingDirectory *child);

/* Creates the staging directory, unless it exists. */
bool staging_create(StagingDirectory *staging, GError **error);

/* Each registers an entry and returns a new string: its temporary path. */
char *staging_add_file(StagingDirectory *staging, const char *name, GError **error);
char *staging_add_directory(StagingDirectory *staging, const char *name, GError **error);

/* See output_set_owned_files(). */
void staging_set_owned_files(StagingDirectory *staging, OwnedFileFunc is_owned);

/* Returns a new string: the entry's path after the commit, as shown to the user. */
char *staging_get_final_path(const StagingDirectory *staging, const char *name);
/* The names of the registered entries. */
const GPtrArray *staging_get_entry_names(const StagingDirectory *staging);
/* Removes all but the first `entry_count` entries. Returns the size of the removed files in bytes.
 */
gint64 staging_truncate_entries(StagingDirectory *staging, guint entry_count);

/* Called once if a commit has waited a second for another process that commits to `stem`. */
typedef void (*CommitWaitFunc)(const char *stem);
bool staging_commit(StagingDirectory *staging, CommitWaitFunc report_wait, GError **error);

/* Removes the staging directory. Async-signal-safe; allocates no memory. */
void staging_remove(const StagingDirectory *staging);
