/* Keep the name __TIME__ in this comment. It turns off ccache's direct mode, which does not track
 * embedded files (https://github.com/ccache/ccache/issues/1540). */
#include "backends/visualization/page_template.h"

/* clang-format off */
static const unsigned char html[] = {
#embed "page/page.html" suffix(,)
    '\0'};

static const unsigned char styles[] = {
#embed "page/theme.css" suffix(,)
#embed "page/layout.css" suffix(,)
#embed "page/run.css" suffix(,)
#embed "page/charts.css" suffix(,)
#embed "page/network.css" suffix(,)
    '\0'};

/* A single file cannot import, so the modules are concatenated into one script. Each must follow
 * those that it imports, and no two may declare the same top-level name. */
static const unsigned char modules[] = {
#embed "page/data.js" suffix(,)
#embed "page/dom.js" suffix(,)
#embed "page/format.js" suffix(,)
#embed "page/state.js" suffix(,)
#embed "page/theme.js" suffix(,)
#embed "page/tooltip.js" suffix(,)
#embed "page/view.js" suffix(,)
#embed "page/canvas.js" suffix(,)
#embed "page/nodes.js" suffix(,)
#embed "page/operation_table.js" suffix(,)
#embed "page/operations.js" suffix(,)
#embed "page/operation_style.js" suffix(,)
#embed "page/density_image.js" suffix(,)
#embed "page/view_command.js" suffix(,)
#embed "page/describe.js" suffix(,)
#embed "page/operation_layer.js" suffix(,)
#embed "page/aggregate_layer.js" suffix(,)
#embed "page/overlays.js" suffix(,)
#embed "page/timeline.js" suffix(,)
#embed "page/playback.js" suffix(,)
#embed "page/selection.js" suffix(,)
#embed "page/source.js" suffix(,)
#embed "page/controls.js" suffix(,)
#embed "page/breakdown.js" suffix(,)
#embed "page/path_causes.js" suffix(,)
#embed "page/summary.js" suffix(,)
#embed "page/analysis.js" suffix(,)
#embed "page/chart_navigation.js" suffix(,)
#embed "page/task_times.js" suffix(,)
#embed "page/collectives.js" suffix(,)
#embed "page/matrix.js" suffix(,)
#embed "page/link_chart.js" suffix(,)
#embed "page/links.js" suffix(,)
#embed "page/ports.js" suffix(,)
#embed "page/network_data.js" suffix(,)
#embed "page/network_diagram.js" suffix(,)
#embed "page/network_selection.js" suffix(,)
#embed "page/network.js" suffix(,)
#embed "page/logs.js" suffix(,)
#embed "page/main.js" suffix(,)
    '\0'};
/* clang-format on */

/* Returns `scripts` without import statements, `export` keywords and JSDoc comments. */
static char *build_script(const char *scripts)
{
    g_autoptr(GRegex) regex = g_regex_new("(?ms)^(?:import [^;]*;\\n|export | */\\*\\*.*?\\*/\\n)",
                                          G_REGEX_RAW, 0, nullptr);
    return g_regex_replace_literal(regex, scripts, -1, 0, "", 0, nullptr);
}

/* Returns the Base64 SHA-256 digest with which the Content-Security-Policy allows `script`. */
static char *compute_digest(const char *script)
{
    guint8 digest[32];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

/* `script` is inserted last, so that it is not altered and `digest` stays valid. */
static char *replace_placeholders(const char *text, const char *style_sheets, const char *script,
                                  const char *digest)
{
    GString *result = g_string_new(text);
    g_string_replace(result, "@DIGEST@", digest, 1);
    g_string_replace(result, "@STYLES@", style_sheets, 1);
    g_string_replace(result, "@SCRIPT@", script, 1);
    return g_string_free(result, false);
}

PageTemplate page_template_assemble(const char *document, const char *style_sheets,
                                    const char *scripts)
{
    g_autofree char *script = build_script(scripts);
    char *digest = compute_digest(script);
    g_auto(GStrv) halves = g_strsplit(document, "@DATA@", 2);
    return (PageTemplate){replace_placeholders(halves[0], style_sheets, script, digest),
                          replace_placeholders(halves[1], style_sheets, script, digest), digest};
}

PageTemplate page_template_build(void)
{
    return page_template_assemble((const char *)html, (const char *)styles, (const char *)modules);
}

void page_template_clear(PageTemplate *page)
{
    g_free(page->before_data);
    g_free(page->after_data);
    g_free(page->script_digest);
}
