#include "cli/input_files.h"

#include "base/usage_error.h"
#include "cli/output_options.h"
#include "cli/sweep/variable.h"

#define STDIN_PATH "/dev/stdin"

static void add_path(GPtrArray *paths, const char *path)
{
    if (g_strcmp0(path, "-") == 0)
        path = STDIN_PATH;
    if (path && !g_ptr_array_find_with_equal_func(paths, path, g_str_equal, nullptr))
        g_ptr_array_add(paths, g_strdup(path));
}

void list_pattern_files(const Arguments *arguments, const Program *program, GPtrArray *paths)
{
    add_path(paths, arguments_get_pattern(arguments));
    for (guint i = 0; i < program->data_files->len; i++)
        add_path(paths, program->data_files->pdata[i]);
}

void list_option_files(const Arguments *arguments, GPtrArray *paths)
{
    g_autofree char *graph = find_key_value(arguments->values[OPTION_NETWORK], "file");
    add_path(paths, graph);
    add_path(paths, arguments->values[OPTION_PLACEMENT]); /* a rule names no existing file */
}

bool check_option_files_are_rereadable(const Arguments *arguments, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    list_option_files(arguments, paths);
    for (guint i = 0; i < paths->len; i++)
        if (g_str_equal(paths->pdata[i], STDIN_PATH) || is_device_or_pipe(paths->pdata[i]))
            return set_usage_error(error, "%s must be a regular file, because each run reads it",
                                   (const char *)paths->pdata[i]);
    return true;
}
