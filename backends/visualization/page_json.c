#include "backends/visualization/page_json.h"

#include "sim/models/network.h"

static constexpr int MAX_STRING_BYTES = 4096;

void page_write_string(JsonWriter *json, const char *key, const char *text)
{
    bool is_truncated = strnlen(text, MAX_STRING_BYTES + 1) > MAX_STRING_BYTES;
    g_autofree char *prefix =
        g_strdup_printf("%.*s%s", MAX_STRING_BYTES, text, is_truncated ? "…" : "");
    json_write_string(json, key, prefix);
}

char *page_strip_source_directory(const char *message, const Source *source)
{
    GString *text = g_string_new(message);
    g_autofree char *base_name = g_path_get_basename(source->name);
    g_autofree char *path = g_strconcat(source->name, ":", nullptr);
    g_autofree char *name = g_strconcat(base_name, ":", nullptr);
    g_string_replace(text, path, name, 0);
    return g_string_free(text, false);
}

void page_write_link_name(JsonWriter *json, const char *key, const Run *run, guint32 link)
{
    g_autofree char *name = network_format_link_name(run->settings.network, link);
    page_write_string(json, key, name);
}

void page_write_real(JsonWriter *json, const char *key, double value)
{
    json_write_real(json, key, "%.10g", value);
}

void page_begin_long_array(JsonWriter *json, const char *key)
{
    json_break_line(json, 0);
    json_begin_array(json, key);
}
