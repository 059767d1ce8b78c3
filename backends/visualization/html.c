/* The `html` back end: the files of page/ in one document, with the run's data as JSON. */
#include "backends/visualization/page_data.h"
#include "backends/visualization/page_template.h"
#include "backends/visualization/visualization.h"

static bool write_data(Sink *sink, const WriterContext *context, GError **error)
{
    JsonWriter json = json_writer_make(sink, JSON_COMPACT);
    json_begin_object(&json, nullptr);
    page_write_source_text(&json, context->run->program->source);
    if (!page_write_run(&json, context, context->options, G_MAXINT64, error))
        return false;
    json_end_object(&json);
    return true;
}

bool html_write(const WriterContext *context, GError **error)
{
    if (!timeline_view_check_window(context->run, context->options, error))
        return false;
    Sink *sink = output_open_file(context->output, ".html", FILE_MAIN, error);
    if (!sink)
        return false;
    g_auto(PageTemplate) page = page_template_build();
    sink_puts(sink, page.before_data);
    if (!write_data(sink, context, error)) {
        sink_close(sink, nullptr);
        return false;
    }
    sink_puts(sink, page.after_data);
    return sink_close(sink, error);
}
