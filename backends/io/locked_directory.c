#include "backends/io/locked_directory.h"

#include "backends/io/file_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Regular expressions for the part of a name after ".ncsim-HOST-". They exclude '-', so they do
 * not match the directories of a host whose name extends this one's. */
#define PROCESS_NAME_REGEX "[0-9]+[.][0-9A-Za-z]+"
#define MUTEX_NAME_REGEX "lock[.][0-9a-f]+"
#define LEGACY_NAME_REGEX "[0-9]+"

static constexpr int MAX_CREATE_ATTEMPT_COUNT = 100;

typedef enum {
    LOCK_STATUS_ACQUIRED,
    LOCK_STATUS_BUSY,        /* another process holds the directory, or has just removed it */
    LOCK_STATUS_UNSUPPORTED, /* the file system has no flock(), like Lustre mounted with noflock */
    LOCK_STATUS_INACCESSIBLE,
} LockStatus;

sigset_t block_signals(void)
{
    sigset_t all;
    sigset_t previous_mask;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous_mask);
    return previous_mask;
}

void restore_signals(const sigset_t *previous_mask)
{
    pthread_sigmask(SIG_SETMASK, previous_mask, nullptr);
}

static char *format_name_prefix(void)
{
    return g_strdup_printf(".ncsim-%s-", g_get_host_name());
}

static bool is_same_file(int descriptor, const char *path)
{
    struct stat opened;
    struct stat named;
    return fstat(descriptor, &opened) == 0 && lstat(path, &named) == 0 &&
           opened.st_ino == named.st_ino;
}

/* Sets `*descriptor` to the locked descriptor, or to -1 unless the lock is acquired. */
static LockStatus try_lock(const char *path, int *descriptor)
{
    *descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
    if (*descriptor < 0)
        return errno == ENOENT ? LOCK_STATUS_BUSY : LOCK_STATUS_INACCESSIBLE;
    LockStatus status = LOCK_STATUS_BUSY;
    if (flock(*descriptor, LOCK_EX | LOCK_NB) != 0)
        status = errno == EWOULDBLOCK ? LOCK_STATUS_BUSY : LOCK_STATUS_UNSUPPORTED;
    else if (is_same_file(*descriptor, path))
        return LOCK_STATUS_ACQUIRED;
    close(*descriptor);
    *descriptor = -1;
    return status;
}

bool locked_directory_create(LockedDirectory *directory, const char *parent)
{
    g_autofree char *prefix = format_name_prefix();
    sigset_t previous_mask = block_signals();
    /* Repeats if remove_orphaned_directories() in another process locks the directory first. */
    for (int attempt = 0; attempt < MAX_CREATE_ATTEMPT_COUNT && !directory->path; attempt++) {
        g_autofree char *path = g_strdup_printf("%s/%s%d.XXXXXX", parent, prefix, getpid());
        if (!mkdtemp(path))
            break;
        if (try_lock(path, &directory->descriptor) != LOCK_STATUS_BUSY)
            directory->path = g_steal_pointer(&path);
        else
            rmdir(path);
        errno = EBUSY;
    }
    restore_signals(&previous_mask);
    return directory->path != nullptr;
}

bool locked_directory_try_acquire(LockedDirectory *directory, const char *parent, const char *key)
{
    g_autofree char *prefix = format_name_prefix();
    g_autofree char *path = g_strdup_printf("%s/%slock.%x", parent, prefix, g_str_hash(key));
    sigset_t previous_mask = block_signals();
    LockStatus status = mkdir(path, 0777) == 0 || errno == EEXIST
                            ? try_lock(path, &directory->descriptor)
                            : LOCK_STATUS_INACCESSIBLE;
    if (status == LOCK_STATUS_ACQUIRED)
        directory->path = g_steal_pointer(&path);
    else if (status == LOCK_STATUS_UNSUPPORTED)
        rmdir(path);
    restore_signals(&previous_mask);
    return status != LOCK_STATUS_BUSY;
}

void locked_directory_clear(LockedDirectory *directory)
{
    g_autofree char *path = directory->path;
    if (!path)
        return;
    sigset_t previous_mask = block_signals();
    file_tree_remove(path);
    directory->path = nullptr;
    if (directory->descriptor >= 0)
        close(directory->descriptor);
    restore_signals(&previous_mask);
}

/* `suffix` is the part of a directory's name after the prefix. */
static bool names_live_process(const char *suffix)
{
    return path_matches_regex(suffix, PROCESS_NAME_REGEX) &&
           (kill((pid_t)g_ascii_strtoll(suffix, nullptr, 10), 0) == 0 || errno != ESRCH);
}

void remove_orphaned_directories(const char *parent)
{
    static const char regex[] = PROCESS_NAME_REGEX "|" MUTEX_NAME_REGEX "|" LEGACY_NAME_REGEX;
    g_autofree char *prefix = format_name_prefix();
    g_autoptr(GDir) entries = g_dir_open(parent, 0, nullptr);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (!g_str_has_prefix(name, prefix) || !path_matches_regex(name + strlen(prefix), regex))
            continue;
        g_autofree char *path = g_build_filename(parent, name, nullptr);
        int descriptor = -1;
        LockStatus status = try_lock(path, &descriptor);
        if (status == LOCK_STATUS_ACQUIRED ||
            (status == LOCK_STATUS_UNSUPPORTED && !names_live_process(name + strlen(prefix))))
            file_tree_remove(path);
        if (descriptor >= 0)
            close(descriptor);
    }
}
