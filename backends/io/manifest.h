/* The file that marks an output directory as ncsim's and lists the entries that ncsim wrote in it:
 * a header line, then one relative path per line. It is only used to look up existing entries, so
 * its contents cannot direct a removal outside the directory. */
#pragma once

#include <glib.h>

#define MANIFEST_NAME ".ncsim"

typedef struct Manifest Manifest;

/* Writes the manifest of `directory`. Errors use `display_name`. */
bool manifest_write(const char *directory, const GPtrArray *relative_paths,
                    const char *display_name, GError **error);

Manifest *manifest_load(const char *directory, GError **error);
void manifest_free(Manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_free)

bool manifest_contains(const Manifest *manifest, const char *relative_path);
