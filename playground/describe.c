/* The module's second entry point, beside main(): the data for the page's controls. */
#include "backends/backend.h"
#include "backends/common/json_writer.h"
#include "cli/arguments.h"

#include <unistd.h>

static void write_parameter(JsonWriter *json, const Parameter *parameter)
{
    g_autofree char *option_name = g_strconcat("--", parameter->long_name, nullptr);
    /* A string, because a JavaScript number holds only 53 bits. */
    g_autofree char *default_value = g_strdup_printf("%" G_GINT64_FORMAT, parameter->default_value);
    json_begin_object(json, nullptr);
    json_write_string(json, "longName", parameter->long_name);
    json_write_string(json, "shortName", (char[]){parameter->short_name, '\0'});
    json_write_string(json, "description", parameter->description);
    json_write_string(json, "defaultValue", default_value);
    json_write_bool(json, "needsSeparator", is_conflicting_name(option_name));
    json_end_object(json);
}

static void write_parameters(JsonWriter *json, const Program *program)
{
    json_begin_array(json, "parameters");
    for (guint i = 0; i < program->parameters->len; i++)
        write_parameter(json, &g_array_index(program->parameters, Parameter, i));
    json_end_array(json);
}

static void write_backends(JsonWriter *json)
{
    json_begin_array(json, "backends");
    const Backend *backend = nullptr;
    for (guint i = 0; (backend = backend_get(i)); i++) {
        if (!backend->write)
            continue;
        json_begin_object(json, nullptr);
        json_write_string(json, "name", backend->name);
        json_write_string(json, "description", backend->summary);
        json_write_string(json, "extension", backend->extension ? backend->extension : "");
        json_end_object(json);
    }
    json_end_array(json);
}

/* Prints JSON on standard output, without "parameters" if the pattern at `path` is invalid.
 * Returns an exit status. */
/* NOLINTNEXTLINE(misc-use-internal-linkage): JavaScript calls it */
int describe_pattern(const char *path);

int describe_pattern(const char *path)
{
    g_autoptr(Source) source = source_load(path, nullptr);
    g_autoptr(Program) program = source ? program_parse(source, nullptr) : nullptr;
    Sink *sink = sink_new(descriptor_stream_new(STDOUT_FILENO, "standard output"), false, nullptr);
    JsonWriter json = json_writer_make(sink, JSON_COMPACT);
    json_begin_object(&json, nullptr);
    if (program)
        write_parameters(&json, program);
    write_backends(&json);
    json_end_object(&json);
    return !sink_close(sink, nullptr);
}
