#include "backends/io/replacement.h"

#include "backends/io/escape.h"
#include "backends/io/file_tree.h"
#include "backends/io/manifest.h"
#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The state of the update of an existing output directory. */
typedef struct {
    Transaction *transaction;
    const char *source, *target;
    const GPtrArray *inputs;
    const Manifest *manifest; /* of `target` */
} DirectoryUpdate;

/* Returns the S_IFMT bits of `path`, or 0 if it does not exist. Does not follow a symbolic link. */
static mode_t get_file_type(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

bool is_regular_file(const char *path)
{
    return get_file_type(path) == S_IFREG;
}

static bool is_input(const char *path, const GPtrArray *inputs)
{
    char real_path[PATH_MAX];
    return inputs->len > 0 && realpath(path, real_path) &&
           g_ptr_array_find_with_equal_func((GPtrArray *)inputs, real_path, g_str_equal, nullptr);
}

/* Returns the reason why `path` must not be replaced, or null. */
static const char *find_conflict(const char *path, bool is_directory, const GPtrArray *inputs)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENAMETOOLONG ? "the name is too long" : nullptr;
    if (is_input(path, inputs))
        return "it is this run's input";
    if (!is_directory)
        return S_ISREG(status.st_mode) ? nullptr : "it exists and is not a regular file";
    g_autofree char *manifest_path = g_build_filename(path, MANIFEST_NAME, nullptr);
    return is_regular_file(manifest_path) ? nullptr
                                          : "it exists and is not a directory that ncsim wrote";
}

static bool report_conflict(const char *path, const char *reason, GError **error)
{
    g_autofree char *display_name = escape_line(path);
    g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN, "cannot write %s: %s; choose another --output",
                display_name, reason);
    return false;
}

bool check_replaceable(const char *path, bool is_directory, const GPtrArray *inputs, GError **error)
{
    const char *reason = find_conflict(path, is_directory, inputs);
    return !reason || report_conflict(path, reason, error);
}

void plan_removal(Transaction *transaction, const char *path, const GPtrArray *inputs)
{
    if (!is_input(path, inputs))
        transaction_add_removal(transaction, path);
}

/* In this function and the next two, `relative_path` is empty for the output directory itself. */
static bool plan_stale_removals(const DirectoryUpdate *update, const char *relative_path,
                                GError **error)
{
    g_autofree char *path = g_build_filename(update->target, relative_path, nullptr);
    g_autoptr(GDir) directory = open_directory(path, error);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *child = g_build_filename(relative_path, name, nullptr);
        g_autofree char *source = g_build_filename(update->source, child, nullptr);
        g_autofree char *target = g_build_filename(update->target, child, nullptr);
        if (manifest_contains(update->manifest, child) && !get_file_type(source) &&
            is_regular_file(target))
            plan_removal(update->transaction, target, update->inputs);
    }
    return directory != nullptr;
}

static bool plan_entry(const DirectoryUpdate *update, const char *relative_path, GError **error);

static bool plan_directory_update(const DirectoryUpdate *update, const char *relative_path,
                                  GError **error)
{
    g_autofree char *path = g_build_filename(update->source, relative_path, nullptr);
    g_autoptr(GDir) directory = open_directory(path, error);
    if (!directory || !plan_stale_removals(update, relative_path, error))
        return false;
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *child = g_build_filename(relative_path, name, nullptr);
        if (!plan_entry(update, child, error))
            return false;
    }
    return true;
}

static bool plan_entry(const DirectoryUpdate *update, const char *relative_path, GError **error)
{
    g_autofree char *source = g_build_filename(update->source, relative_path, nullptr);
    g_autofree char *target = g_build_filename(update->target, relative_path, nullptr);
    mode_t target_type = get_file_type(target);
    if (get_file_type(source) == S_IFDIR && target_type == S_IFDIR)
        return plan_directory_update(update, relative_path, error);
    bool is_manifest = g_str_equal(relative_path, MANIFEST_NAME);
    if (target_type && !is_manifest &&
        (target_type != get_file_type(source) ||
         !manifest_contains(update->manifest, relative_path)))
        return report_conflict(target, "it exists and ncsim did not write it", error);
    transaction_add_rename(update->transaction,
                           is_manifest ? TRANSACTION_PHASE_MANIFESTS : TRANSACTION_PHASE_OUTPUTS,
                           source, target);
    return check_replaceable(target, false, update->inputs, error);
}

static void plan_child_sync(Transaction *transaction, const char *source, const char *target,
                            const char *relative_path)
{
    g_autofree char *child_source = g_build_filename(source, relative_path, nullptr);
    g_autofree char *child_target = g_build_filename(target, relative_path, nullptr);
    transaction_add_sync(transaction, child_source, child_target);
}

static bool plan_directory(Transaction *transaction, const char *source, const char *target,
                           const GPtrArray *inputs, GError **error)
{
    g_autoptr(GPtrArray) relative_paths = file_tree_list(source, error);
    if (!relative_paths || !manifest_write(source, relative_paths, target, error))
        return false;
    mode_t target_type = get_file_type(target);
    if (target_type) {
        for (guint i = 0; i < relative_paths->len; i++)
            plan_child_sync(transaction, source, target, relative_paths->pdata[i]);
        plan_child_sync(transaction, source, target, MANIFEST_NAME);
    }
    if (target_type == S_IFDIR) {
        g_autoptr(Manifest) manifest = manifest_load(target, error);
        return manifest &&
               plan_directory_update(
                   &(DirectoryUpdate){transaction, source, target, inputs, manifest}, "", error);
    }
    /* rename() cannot replace a symbolic link with a directory. */
    if (target_type == S_IFLNK) {
        transaction_add_sync(transaction, source, target);
        transaction_add_removal(transaction, target);
    }
    transaction_add_rename(transaction, TRANSACTION_PHASE_OUTPUTS, source, target);
    return true;
}

bool plan_replacement(Transaction *transaction, const char *source, const char *target,
                      const GPtrArray *inputs, GError **error)
{
    bool is_directory = get_file_type(source) == S_IFDIR;
    if (!check_replaceable(target, is_directory, inputs, error))
        return false;
    if (is_directory)
        return plan_directory(transaction, source, target, inputs, error);
    if (get_file_type(target))
        transaction_add_sync(transaction, source, target);
    transaction_add_rename(transaction, TRANSACTION_PHASE_OUTPUTS, source, target);
    return true;
}
