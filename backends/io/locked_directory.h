/* A hidden directory that belongs to one process, which holds flock() on it. The kernel releases
 * the lock of a killed process, so a later run can remove its directory. Names start with
 * ".ncsim-HOST-", because network file systems do not share directory locks between hosts. */
#pragma once

#include <glib.h>
#include <signal.h>

/* Zero-initialized until it is created. */
typedef struct {
    char *_Atomic path; /* null unless this process owns the directory */
    int descriptor;
} LockedDirectory;

/* Creates a directory with a unique name in `parent`. Sets errno on failure. */
bool locked_directory_create(LockedDirectory *directory, const char *parent);
/* Uses a directory in `parent` as a mutex for `key`. Returns false if another process holds it.
 * Where locking is impossible, returns true and leaves `directory->path` null. */
bool locked_directory_try_acquire(LockedDirectory *directory, const char *parent, const char *key);
/* Removes and unlocks the directory, if there is one. */
void locked_directory_clear(LockedDirectory *directory);

/* Removes from `parent` the directories of this host's terminated processes. */
void remove_orphaned_directories(const char *parent);

/* Keeps signal handlers from observing an intermediate state. Returns the previous mask. */
sigset_t block_signals(void);
void restore_signals(const sigset_t *previous_mask);
