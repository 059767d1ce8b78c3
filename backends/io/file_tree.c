#include "backends/io/file_tree.h"

#include "base/error.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Uses getdents64(), because readdir() and nftw() allocate. */
static bool remove_tree(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0)
        return true;
    int directory = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
    if (directory < 0)
        return false;
    _Alignas(struct dirent64) char entries[4096];
    bool removed_any = false;
    for (gssize length; (length = getdents64(directory, (void *)entries, sizeof entries)) > 0;) {
        for (gssize offset = 0; offset < length;) {
            const struct dirent64 *entry = (const void *)(entries + offset);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                removed_any |= remove_tree(directory, entry->d_name);
            offset += entry->d_reclen;
        }
    }
    close(directory);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0 || removed_any;
}

bool file_tree_remove(const char *path)
{
    return remove_tree(AT_FDCWD, path);
}

gint64 file_tree_measure(const char *path)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, nullptr);
    if (!directory) {
        struct stat status;
        return stat(path, &status) == 0 ? status.st_size : 0;
    }
    gint64 byte_count = 0;
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *child = g_build_filename(path, name, nullptr);
        byte_count += file_tree_measure(child);
    }
    return byte_count;
}

GDir *open_directory(const char *path, GError **error)
{
    g_autoptr(GError) cause = nullptr;
    GDir *directory = g_dir_open(path, 0, &cause);
    if (!directory)
        g_set_error_literal(error, NCSIM_ERROR, NCSIM_ERROR_RUN, cause->message);
    return directory;
}

/* `relative_path` is empty for `root` itself. */
static bool append_entries(GPtrArray *paths, const char *root, const char *relative_path,
                           GError **error)
{
    g_autofree char *path = g_build_filename(root, relative_path, nullptr);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_autoptr(GDir) directory = open_directory(path, error);
    if (!directory)
        return false;
    for (const char *name; (name = g_dir_read_name(directory));) {
        char *child = g_build_filename(relative_path, name, nullptr);
        g_ptr_array_add(paths, child);
        if (!append_entries(paths, root, child, error))
            return false;
    }
    return true;
}

static gint compare_by_path(gconstpointer left, gconstpointer right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GPtrArray *file_tree_list(const char *directory, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!append_entries(paths, directory, "", error))
        return nullptr;
    g_ptr_array_sort(paths, compare_by_path);
    return g_steal_pointer(&paths);
}

bool path_matches_regex(const char *path, const char *regex)
{
    g_autofree char *anchored = g_strconcat("\\A(", regex, ")\\z", nullptr);
    return g_regex_match_simple(anchored, path, G_REGEX_RAW, 0);
}
