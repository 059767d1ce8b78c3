#include "backends/io/staging_directory.h"

#include "backends/io/file_tree.h"
#include "backends/io/locked_directory.h"
#include "backends/io/output_stream.h"
#include "backends/io/replacement.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static constexpr int LOCK_POLL_INTERVAL_US = 10000;
/* A wait for the commit lock is reported after one second. */
static constexpr int SILENT_LOCK_POLL_COUNT = G_USEC_PER_SEC / LOCK_POLL_INTERVAL_US;

/* The earlier files of one writer, which a commit removes unless it replaces them. */
typedef struct {
    char *base_name;
    OwnedFileFunc is_owned;
} OwnedFiles;

struct StagingDirectory {
    StagingDirectory *parent; /* or null; holds the files and `inputs` of a child */
    char *output_directory;
    char *base_name;
    GPtrArray *inputs; /* their real paths */
    GPtrArray *names;
    GArray *owned_files; /* OwnedFiles */
    LockedDirectory contents;
    LockedDirectory commit_lock; /* so that all files of a stem come from one run */
};

static void clear_owned_files(gpointer owned_files)
{
    g_free(((OwnedFiles *)owned_files)->base_name);
}

StagingDirectory *staging_new(const char *stem, const GPtrArray *inputs)
{
    StagingDirectory *staging = g_new0(StagingDirectory, 1);
    staging->output_directory = g_path_get_dirname(stem);
    staging->base_name = g_path_get_basename(stem);
    staging->inputs = g_ptr_array_new_with_free_func(free);
    for (guint i = 0; inputs && i < inputs->len; i++) {
        char *real_path = realpath(inputs->pdata[i], nullptr);
        if (real_path)
            g_ptr_array_add(staging->inputs, real_path);
    }
    staging->names = g_ptr_array_new_with_free_func(g_free);
    staging->owned_files = g_array_new(false, false, sizeof(OwnedFiles));
    g_array_set_clear_func(staging->owned_files, clear_owned_files);
    return staging;
}

StagingDirectory *staging_new_child(StagingDirectory *parent, const char *base_name)
{
    g_assert(parent->contents.path);
    g_autofree char *stem = staging_get_final_path(parent, base_name);
    StagingDirectory *child = staging_new(stem, nullptr);
    child->parent = parent;
    return child;
}

void staging_merge_child(StagingDirectory *parent, StagingDirectory *child)
{
    for (guint i = 0; i < child->names->len; i++)
        g_ptr_array_add(parent->names, g_steal_pointer(&child->names->pdata[i]));
    g_ptr_array_set_size(child->names, 0);
    g_array_append_vals(parent->owned_files, child->owned_files->data, child->owned_files->len);
    g_free(g_array_steal(child->owned_files, nullptr));
}

static const StagingDirectory *get_root(const StagingDirectory *staging)
{
    return staging->parent ? staging->parent : staging;
}

void staging_free(StagingDirectory *staging)
{
    if (staging->parent)
        staging_truncate_entries(staging, 0);
    g_array_unref(staging->owned_files);
    locked_directory_clear(&staging->contents);
    g_free(staging->output_directory);
    g_free(staging->base_name);
    g_ptr_array_unref(staging->inputs);
    g_ptr_array_unref(staging->names);
    g_free(staging);
}

void staging_remove(const StagingDirectory *staging)
{
    /* Another thread may still be adding files. */
    const char *path = staging->contents.path;
    while (path && file_tree_remove(path))
        continue;
    /* Only once: as soon as it is removed, another process may create and lock the same name. */
    const char *lock_path = staging->commit_lock.path;
    if (lock_path)
        file_tree_remove(lock_path);
}

bool staging_create(StagingDirectory *staging, GError **error)
{
    if (get_root(staging)->contents.path)
        return true;
    remove_orphaned_directories(staging->output_directory);
    return locked_directory_create(&staging->contents, staging->output_directory) ||
           set_io_error(error, "write in directory", staging->output_directory);
}

char *staging_get_final_path(const StagingDirectory *staging, const char *name)
{
    if (strcmp(staging->output_directory, ".") == 0)
        return g_strdup(name);
    return g_build_filename(staging->output_directory, name, nullptr);
}

static char *get_staged_path(const StagingDirectory *staging, const char *name)
{
    return g_build_filename(get_root(staging)->contents.path, name, nullptr);
}

static char *add_entry(StagingDirectory *staging, const char *name, bool is_directory,
                       GError **error)
{
    g_autofree char *final_path = staging_get_final_path(staging, name);
    if (!staging_create(staging, error) ||
        !check_replaceable(final_path, is_directory, get_root(staging)->inputs, error))
        return nullptr;
    g_autofree char *path = get_staged_path(staging, name);
    if (is_directory && mkdir(path, 0777) != 0) {
        set_io_error(error, "create", final_path);
        return nullptr;
    }
    g_ptr_array_add(staging->names, g_strdup(name));
    return g_steal_pointer(&path);
}

char *staging_add_file(StagingDirectory *staging, const char *name, GError **error)
{
    return add_entry(staging, name, false, error);
}

char *staging_add_directory(StagingDirectory *staging, const char *name, GError **error)
{
    return add_entry(staging, name, true, error);
}

void staging_set_owned_files(StagingDirectory *staging, OwnedFileFunc is_owned)
{
    OwnedFiles owned_files = {g_strdup(staging->base_name), is_owned};
    g_array_append_val(staging->owned_files, owned_files);
}

const GPtrArray *staging_get_entry_names(const StagingDirectory *staging)
{
    return staging->names;
}

gint64 staging_truncate_entries(StagingDirectory *staging, guint entry_count)
{
    gint64 byte_count = 0;
    for (guint i = entry_count; i < staging->names->len; i++) {
        g_autofree char *path = get_staged_path(staging, staging->names->pdata[i]);
        byte_count += file_tree_measure(path);
        file_tree_remove(path);
    }
    g_ptr_array_set_size(staging->names, (gint)entry_count);
    return byte_count;
}

static bool is_owned_file(const StagingDirectory *staging, const char *name, const char *path)
{
    for (guint i = 0; i < staging->owned_files->len; i++) {
        const OwnedFiles *owned = &g_array_index(staging->owned_files, OwnedFiles, i);
        if (g_str_has_prefix(name, owned->base_name) && is_regular_file(path) &&
            owned->is_owned(path, name + strlen(owned->base_name)))
            return true;
    }
    return false;
}

static void plan_stale_removals(const StagingDirectory *staging, Transaction *transaction)
{
    g_autoptr(GHashTable) staged_names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < staging->names->len; i++)
        g_hash_table_add(staged_names, staging->names->pdata[i]);
    g_autoptr(GDir) directory = g_dir_open(staging->output_directory, 0, nullptr);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        if (!g_str_has_prefix(name, staging->base_name) ||
            g_hash_table_contains(staged_names, name))
            continue;
        g_autofree char *path = staging_get_final_path(staging, name);
        if (is_owned_file(staging, name, path))
            plan_removal(transaction, path, staging->inputs);
    }
}

static bool commit_entries(StagingDirectory *staging, GError **error)
{
    g_autoptr(Transaction) transaction = transaction_new();
    for (guint i = 0; i < staging->names->len; i++) {
        g_autofree char *source = get_staged_path(staging, staging->names->pdata[i]);
        g_autofree char *target = staging_get_final_path(staging, staging->names->pdata[i]);
        if (!plan_replacement(transaction, source, target, staging->inputs, error))
            return false;
    }
    if (staging->owned_files->len > 0)
        plan_stale_removals(staging, transaction);
    return transaction_is_empty(transaction) ||
           (staging_create(staging, error) &&
            transaction_commit(transaction, staging->contents.path, error));
}

bool staging_commit(StagingDirectory *staging, CommitWaitFunc report_wait, GError **error)
{
    if (staging->names->len == 0 && staging->owned_files->len == 0)
        return true;
    for (gint64 poll_count = 0; !locked_directory_try_acquire(
             &staging->commit_lock, staging->output_directory, staging->base_name);
         poll_count++) {
        if (poll_count == SILENT_LOCK_POLL_COUNT) {
            g_autofree char *stem = staging_get_final_path(staging, staging->base_name);
            report_wait(stem);
        }
        g_usleep(LOCK_POLL_INTERVAL_US);
    }
    bool ok = commit_entries(staging, error);
    locked_directory_clear(&staging->commit_lock);
    return ok;
}
