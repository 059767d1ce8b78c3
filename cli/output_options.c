#include "cli/output_options.h"

#include "backends/sweep/tables.h"
#include "base/usage_error.h"

#include <string.h>
#include <sys/stat.h>

static constexpr guint COMPRESSIBLE = BACKEND_SINGLE_FILE | BACKEND_COMPRESSED_FILES;

static GPtrArray *list_backend_names(guint flags)
{
    GPtrArray *names = g_ptr_array_new();
    const Backend *backend = nullptr;
    for (guint i = 0; (backend = backend_get(i)); i++)
        if (flags == 0 || (backend->flags & flags))
            g_ptr_array_add(names, (gpointer)backend->name);
    return names;
}

char *format_backend_names(guint flags)
{
    g_autoptr(GPtrArray) names = list_backend_names(flags);
    return usage_format_list(names);
}

static bool add_backend(OutputOptions *options, const Backend *backend, GError **error)
{
    if (!backend->write)
        return set_usage_error(
            error,
            "this ncsim was built without %s; install its library, and build again "
            "with -D%s=enabled",
            backend->name, backend->name);
    if (!g_ptr_array_find(options->backends, backend, nullptr))
        g_ptr_array_add(options->backends, (gpointer)backend);
    return true;
}

static bool parse_backend_name(OutputOptions *options, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = list_backend_names(0);
    guint index = 0;
    return usage_find_choice(name, "back end", names, &index, error) &&
           add_backend(options, backend_get(index), error);
}

static bool parse_backend_list(OutputOptions *options, const char *list, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    if (!names[0])
        return parse_backend_name(options, "", error);
    for (char **name = names; *name; name++)
        if (!parse_backend_name(options, g_strstrip(*name), error))
            return false;
    return true;
}

/* The leading dot of a hidden file does not start an extension. */
static bool has_extension(const char *path, const char *extension)
{
    gsize length = strlen(path);
    return extension && length > strlen(extension) && g_str_has_suffix(path, extension) &&
           path[length - strlen(extension) - 1] != '/';
}

static void strip_extension(char *path, const char *extension)
{
    path[strlen(path) - strlen(extension)] = '\0';
}

static bool parse_compression(OutputOptions *options, const char *name, GError **error)
{
    const Compression *by_extension = nullptr;
    const Compression *compression = nullptr;
    for (guint i = 0; (compression = compression_get(i)); i++) {
        if (has_extension(options->stem, compression->extension))
            by_extension = compression;
        if (g_strcmp0(name, compression->name) == 0)
            options->compression = compression;
    }
    if (name && !options->compression)
        return set_usage_error(error, "--compress: '%s' is neither gzip nor zstd", name);
    if (name && by_extension && by_extension != options->compression)
        return set_usage_error(error, "--compress=%s conflicts with the extension %s of --output",
                               name, by_extension->extension);
    if (by_extension) {
        options->compression = by_extension;
        strip_extension(options->stem, by_extension->extension);
    }
    if (options->compression && !options->compression->open)
        return set_usage_error(error, "this ncsim was built without %s",
                               options->compression->name);
    return true;
}

/* Prefers the longest match, so that run.truth.json is not a Chrome trace. */
static const Backend *find_backend_by_extension(const OutputOptions *options)
{
    const Backend *match = nullptr;
    const Backend *backend = nullptr;
    for (guint i = 0; (backend = backend_get(i)); i++) {
        bool eligible =
            options->backends->len == 0 || g_ptr_array_find(options->backends, backend, nullptr);
        if (eligible && has_extension(options->stem, backend->extension) &&
            (!match || strlen(backend->extension) > strlen(match->extension)))
            match = backend;
    }
    return match;
}

bool is_device_or_pipe(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

static char *derive_default_stem(const char *pattern)
{
    if (!pattern || g_str_equal(pattern, "-") || is_device_or_pipe(pattern))
        return g_strdup("ncsim");
    char *name = g_path_get_basename(pattern);
    const char *extension = strrchr(name, '.');
    if (has_extension(name, extension))
        strip_extension(name, extension);
    return name;
}

static bool is_directory_path(const char *path)
{
    g_autofree char *base_name = g_path_get_basename(path);
    return g_str_has_suffix(path, "/") || g_str_equal(base_name, ".") ||
           g_str_equal(base_name, "..");
}

/* Parses --output, whose extensions may select the back end and the compression. */
static bool parse_stem(OutputOptions *options, const Arguments *arguments, GError **error)
{
    const char *output = arguments->values[OPTION_OUTPUT];
    if (output && !*output)
        return set_usage_error(error, "--output is empty: give a name, or - for standard output");
    if (output && (g_str_equal(output, "-") || g_str_equal(output, "/dev/stdout")))
        options->stream_path = g_strdup("-");
    else if (output && is_device_or_pipe(output))
        options->stream_path = g_strdup(output);

    options->stem = g_strdup(output ? output : "./");
    if (!parse_compression(options, arguments->values[OPTION_COMPRESS], error))
        return false;
    bool is_sweep = arguments->values[OPTION_SWEEP] != nullptr;
    if (is_sweep && has_extension(options->stem, SWEEP_CSV_EXTENSION))
        strip_extension(options->stem, SWEEP_CSV_EXTENSION);
    else if (is_sweep && options->backends->len == 0 && has_extension(options->stem, ".csv"))
        strip_extension(options->stem, ".csv"); /* the table is meant, not `events` */
    const Backend *by_extension = find_backend_by_extension(options);
    if (by_extension)
        strip_extension(options->stem, by_extension->extension);
    if (options->stream_path || is_directory_path(options->stem)) {
        g_autofree char *directory = options->stem;
        g_autofree char *name = derive_default_stem(arguments_get_pattern(arguments));
        options->stem = g_build_filename(options->stream_path ? "." : directory, name, nullptr);
    }
    bool has_own_output = is_sweep || arguments->values[OPTION_TOLERANCE];
    return options->backends->len > 0 || (has_own_output && !by_extension) ||
           add_backend(options, by_extension ? by_extension : backend_get(0), error);
}

static bool check_stream_output(const OutputOptions *options, GError **error)
{
    const Backend *first_backend = options->backends->pdata[0];
    if (options->backends->len > 1)
        return set_usage_error(error, "--output=%s takes one back end; run ncsim once for each",
                               options->stream_path);
    if (first_backend->extension && !(first_backend->flags & BACKEND_SINGLE_FILE))
        return set_usage_error(error, "--output=%s takes a single file, but %s writes a directory",
                               options->stream_path, first_backend->name);
    return true;
}

bool output_options_parse(OutputOptions *options, const Arguments *arguments, GError **error)
{
    options->backends = g_ptr_array_new();
    const char *list = arguments->values[OPTION_BACKEND];
    if ((list && !parse_backend_list(options, list, error)) ||
        !parse_stem(options, arguments, error) ||
        (options->stream_path && options->backends->len > 0 &&
         !check_stream_output(options, error)))
        return false;
    if (!options->compression || output_options_has_backend_flag(options, COMPRESSIBLE))
        return true;
    g_autofree char *backend_names = format_backend_names(COMPRESSIBLE);
    return set_usage_error(error, "%s needs a back end that supports compression: %s",
                           options->compression->name, backend_names);
}

void output_options_clear(OutputOptions *options)
{
    g_clear_pointer(&options->backends, g_ptr_array_unref);
    g_free(options->stem);
    g_free(options->stream_path);
}

static guint count_backends_with_flag(const OutputOptions *options, guint flags)
{
    guint count = 0;
    for (guint i = 0; i < options->backends->len; i++)
        count += (((const Backend *)options->backends->pdata[i])->flags & flags) != 0;
    return count;
}

bool output_options_has_backend_flag(const OutputOptions *options, guint flags)
{
    return count_backends_with_flag(options, flags) > 0;
}

const Compression *output_options_get_compression(const OutputOptions *options,
                                                  const Backend *backend)
{
    if (!(backend->flags & COMPRESSIBLE) ||
        ((backend->flags & BACKEND_SIDECAR) && count_backends_with_flag(options, COMPRESSIBLE) > 1))
        return nullptr;
    return options->compression;
}
