#include "backends/visualization/svg_canvas.h"

#include "backends/io/escape.h"

#include <math.h>

static constexpr int MAX_TITLE_LENGTH = 76; /* characters */

FormattedValue format_px(double value)
{
    FormattedValue number;
    g_ascii_formatd(number.text, sizeof number.text, "%g", round(value * 10) / 10);
    return number;
}

double svg_canvas_get_x(const SvgCanvas *canvas, Time time)
{
    return canvas->left + (PLOT_RIGHT - canvas->left) * (double)(time - canvas->view->begin) /
                              (double)timeline_view_get_duration(canvas->view);
}

double svg_canvas_get_y(const SvgCanvas *canvas, guint32 row)
{
    return PLOT_TOP + (row + 0.5) * canvas->row_height;
}

double svg_canvas_get_task_y(const SvgCanvas *canvas, guint32 task)
{
    return PLOT_TOP +
           ((double)task - canvas->view->task_bins.first_task + 0.5) * canvas->row_height;
}

char *svg_format_title(const WriterContext *context)
{
    g_autofree char *name = escape_line(context->pattern_name);
    GString *title = g_string_new(name);
    const GArray *parameters = context->run->program->parameters;
    for (guint i = 0; i < parameters->len; i++) {
        const Parameter *parameter = &g_array_index(parameters, Parameter, i);
        gint64 value = run_get_parameter_value(context->run, i);
        if (value != parameter->default_value)
            g_string_append_printf(title, " --%s=%" G_GINT64_FORMAT, parameter->long_name, value);
    }
    if (g_utf8_strlen(title->str, -1) > MAX_TITLE_LENGTH) {
        const char *end = g_utf8_offset_to_pointer(title->str, MAX_TITLE_LENGTH);
        g_string_append(g_string_truncate(title, (gsize)(end - title->str)), "…");
    }
    return g_string_free(title, false);
}

void svg_begin_document(Sink *sink, double height, const char *title, const char *summary,
                        const char *command)
{
    g_autofree char *escaped_title = escape_markup(title);
    g_autofree char *escaped_summary = escape_markup(summary);
    g_autofree char *escaped_command = escape_markup(command);
    sink_printf(sink,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%s\" "
                "viewBox=\"0 0 %d %s\" role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" "
                "font-size=\"15\" fill=\"" TEXT_COLOR
                "\">\n<title>%s: %s</title>\n<desc>%s</desc>\n",
                CANVAS_WIDTH, format_px(height).text, CANVAS_WIDTH, format_px(height).text,
                escaped_title, escaped_summary, escaped_command);
}

void svg_draw_text(Sink *sink, double x, double y, const char *attributes, const char *text)
{
    g_autofree char *escaped = escape_markup(text);
    sink_printf(sink, "<text x=\"%s\" y=\"%s\"%s>%s</text>\n", format_px(x).text, format_px(y).text,
                attributes, escaped);
}

void svg_draw_rect(Sink *sink, double x, double y, double width, double height, const char *color)
{
    sink_printf(sink, "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" fill=\"%s\"/>\n",
                format_px(x).text, format_px(y).text, format_px(width).text, format_px(height).text,
                color);
}

void svg_canvas_begin_strokes(const SvgCanvas *canvas, StrokeKind stroke)
{
    static const char *const styles[] = {
        [STROKE_GRIDLINE] = "stroke=\"#e3e6ea\"",
        [STROKE_ARROW] = "stroke=\"" TEXT_COLOR "\" marker-end=\"url(#head)\"",
        [STROKE_CONNECTOR] = "stroke=\"" TEXT_COLOR "\" stroke-dasharray=\"2 3\"",
        [STROKE_WAIT] = "stroke=\"" TEXT_COLOR "\" marker-end=\"url(#head)\" stroke-width=\"1.5\" "
                        "stroke-dasharray=\"6 3\" fill=\"none\"",
    };
    sink_printf(canvas->sink, "<g %s", styles[stroke]);
    /* Width and opacity fall as arrow_count rises, so that the bars stay visible. */
    if (stroke == STROKE_ARROW) {
        double weight = CLAMP(1.3 - sqrt(canvas->arrow_count) / 22, 0.4, 1.1);
        sink_printf(canvas->sink, " stroke-width=\"%s\" opacity=\"%s\"", format_px(weight).text,
                    format_px(MIN(weight, 0.9)).text);
    }
    sink_puts(canvas->sink, ">\n");
}

void svg_draw_line(Sink *sink, double x0, double y0, double x1, double y1)
{
    sink_printf(sink, "<path d=\"M%s %sL%s %s\"/>\n", format_px(x0).text, format_px(y0).text,
                format_px(x1).text, format_px(y1).text);
}

/* Narrows `range`, the part of a segment from 0 to 1, to where `start` + t * `delta` is from `min`
 * to `max`. */
static void clip_range(double start, double delta, double min, double max, double range[2])
{
    if (fpclassify(delta) == FP_ZERO) {
        range[1] = start < min || start > max ? -1 : range[1];
        return;
    }
    double at_min = (min - start) / delta, at_max = (max - start) / delta;
    range[0] = fmax(range[0], fmin(at_min, at_max));
    range[1] = fmin(range[1], fmax(at_min, at_max));
}

void svg_canvas_draw_clipped_line(const SvgCanvas *canvas, double x0, double y0, double x1,
                                  double y1)
{
    if (!canvas->view->is_partial) {
        svg_draw_line(canvas->sink, x0, y0, x1, y1);
        return;
    }
    double range[2] = {0, 1}, dx = x1 - x0, dy = y1 - y0;
    clip_range(x0, dx, canvas->left, PLOT_RIGHT, range);
    clip_range(y0, dy, PLOT_TOP, canvas->bottom, range);
    if (range[0] < range[1])
        svg_draw_line(canvas->sink, x0 + range[0] * dx, y0 + range[0] * dy, x0 + range[1] * dx,
                      y0 + range[1] * dy);
}

void svg_canvas_end_group(const SvgCanvas *canvas)
{
    sink_puts(canvas->sink, "</g>\n");
}
