#include "backends/io/manifest.h"

#include "backends/io/file_tree.h"
#include "backends/io/output_stream.h"
#include "base/error.h"

#define RANK_REGEX "(0|[1-9][0-9]*)"

struct Manifest {
    GHashTable *relative_paths;
    const char *legacy_regex; /* null unless the manifest file is empty */
};

/* Earlier releases wrote an empty manifest. This table is a record of the entries that they wrote,
 * and does not follow changes to the back ends. */
static const char *find_legacy_regex(const char *directory)
{
    static const struct {
        const char *suffix, *regex;
    } layouts[] = {
        {".ranklog", "ti_trace" RANK_REGEX "[.]txt"},
        {".otf2", "traces([.]otf2|[.]def|/" RANK_REGEX "[.](def|evt))?"},
        {".simgrid", "hosts|list|platform[.]xml|replay[.]sh|task" RANK_REGEX "[.]txt"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(layouts); i++)
        if (g_str_has_suffix(directory, layouts[i].suffix))
            return layouts[i].regex;
    return nullptr;
}

bool manifest_write(const char *directory, const GPtrArray *relative_paths,
                    const char *display_name, GError **error)
{
    g_autofree char *path = g_build_filename(directory, MANIFEST_NAME, nullptr);
    Sink *sink = sink_new(file_stream_new(path, display_name), false, nullptr);
    sink_puts(sink, "# ncsim wrote these entries, and its next run replaces or removes them.\n");
    for (guint i = 0; i < relative_paths->len; i++)
        sink_printf(sink, "%s\n", (const char *)relative_paths->pdata[i]);
    return sink_close(sink, error);
}

Manifest *manifest_load(const char *directory, GError **error)
{
    g_autofree char *path = g_build_filename(directory, MANIFEST_NAME, nullptr);
    g_autofree char *text = nullptr;
    g_autoptr(GError) cause = nullptr;
    if (!g_file_get_contents(path, &text, nullptr, &cause)) {
        g_set_error_literal(error, NCSIM_ERROR, NCSIM_ERROR_RUN, cause->message);
        return nullptr;
    }
    Manifest *manifest = g_new(Manifest, 1);
    *manifest = (Manifest){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
                           *text ? nullptr : find_legacy_regex(directory)};
    g_autofree char **lines = g_strsplit_set(text, "\n", -1);
    for (char **line = lines; *line; line++)
        g_hash_table_add(manifest->relative_paths, *line);
    return manifest;
}

void manifest_free(Manifest *manifest)
{
    g_hash_table_unref(manifest->relative_paths);
    g_free(manifest);
}

bool manifest_contains(const Manifest *manifest, const char *relative_path)
{
    return manifest->legacy_regex ? path_matches_regex(relative_path, manifest->legacy_regex)
                                  : g_hash_table_contains(manifest->relative_paths, relative_path);
}
