/* The `text` back end: the grid, with one character per cell. Color is redundant with the
 * characters. */
#include "backends/io/escape.h"
#include "backends/visualization/caption.h"
#include "backends/visualization/visualization.h"
#include "base/units.h"

#include <string.h>

static constexpr int MAX_ROWS = 32;
static constexpr int MIN_COLUMNS = 30;
static constexpr int MAX_COLUMNS = 400;
static constexpr int MAX_LISTED_NOTES = 8; /* of collectives, and of regions */
static constexpr int TICK_COLUMNS = 10;    /* the width of one tick label */

typedef struct {
    Sink *sink;
    const TimelineView *view;
    bool use_color;
    guint column_count;
    int label_width;               /* of the row labels */
    bool is_drawn[ACTIVITY_COUNT]; /* for the legend */
} TerminalCanvas;

/* Writes `text`, wrapped at spaces to `column_count`. */
static void write_wrapped(const TerminalCanvas *canvas, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    glong column = 0;
    for (char **word = words; *word; word++) {
        glong width = g_utf8_strlen(*word, -1);
        if (column > 0) {
            bool is_within_width = column + 1 + width <= (glong)canvas->column_count;
            sink_puts(canvas->sink, is_within_width ? " " : "\n");
            column = is_within_width ? column + 1 : 0;
        }
        sink_puts(canvas->sink, *word);
        column += width;
    }
    sink_puts(canvas->sink, "\n");
}

/* An `activity` of ACTIVITY_COUNT denotes a finished task. */
static void write_glyphs(TerminalCanvas *canvas, Activity activity, guint count)
{
    if (activity == ACTIVITY_COUNT) {
        sink_printf(canvas->sink, "%*s", (int)count, "");
        return;
    }
    const ActivityStyle *style = activity_get_style(activity);
    g_autofree char *glyphs = g_strnfill(count, style->glyph);
    if (canvas->use_color)
        sink_printf(canvas->sink, "\033[38;5;16;48;5;%um%s\033[0m", style->terminal_color, glyphs);
    else
        sink_puts(canvas->sink, glyphs);
    canvas->is_drawn[activity] = true;
}

static Activity get_dominant_activity(const GridCell *cell)
{
    Activity dominant = 0;
    int finished_share = SHARE_SCALE;
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        finished_share -= cell->shares[activity];
        if (cell->shares[activity] > cell->shares[dominant])
            dominant = activity;
    }
    /* One deadlocked task takes precedence over all other activities in its bin. */
    if (cell->shares[ACTIVITY_DEADLOCKED] > 0)
        return ACTIVITY_DEADLOCKED;
    return cell->shares[dominant] >= finished_share ? dominant : ACTIVITY_COUNT;
}

static void write_row(TerminalCanvas *canvas, guint32 task_bin)
{
    const TimelineView *view = canvas->view;
    const GridCell *row = timeline_view_get_row(view, task_bin);
    g_autofree char *label = caption_format_task_bin(view->task_bins, task_bin);
    sink_printf(canvas->sink, "%*s |", canvas->label_width, label);
    for (guint32 bin = 0, end = 0; bin < view->time_bin_count; bin = end) {
        Activity activity = get_dominant_activity(&row[bin]);
        while (end < view->time_bin_count && get_dominant_activity(&row[end]) == activity)
            end++;
        write_glyphs(canvas, activity, end - bin);
    }
    sink_puts(canvas->sink, "|\n");
}

static void write_axis(const TerminalCanvas *canvas)
{
    const TimelineView *view = canvas->view;
    gsize width = view->time_bin_count + 2;
    g_autofree char *axis = g_strnfill(width, '-');
    g_autofree char *labels = g_strnfill(width, ' ');
    TimeTicks ticks = caption_choose_ticks(view, MAX(view->time_bin_count / TICK_COLUMNS, 1));
    for (gint64 tick = ticks.first_index; tick <= ticks.last_index; tick++) {
        gsize column = (gsize)((TimeSum)(tick * ticks.step - view->begin) * view->time_bin_count /
                               timeline_view_get_duration(view));
        FormattedValue label = caption_format_tick(ticks, tick);
        axis[column] = '+';
        if (column + strlen(label.text) <= width)
            memcpy(labels + column, label.text, strlen(label.text));
    }
    sink_printf(canvas->sink, "%*s %s\n", canvas->label_width, "", axis);
    sink_printf(canvas->sink, "%*s %s\n\n", canvas->label_width, "", g_strchomp(labels));
}

static void write_legend(TerminalCanvas *canvas)
{
    gsize column = 0;
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        if (!canvas->is_drawn[activity])
            continue;
        const char *label = caption_get_activity_label(canvas->view, activity);
        gsize width = 2 + strlen(label);
        if (column > 0) {
            bool is_within_width = column + 3 + width <= canvas->column_count;
            sink_puts(canvas->sink, is_within_width ? "   " : "\n");
            column = is_within_width ? column + 3 : 0;
        }
        write_glyphs(canvas, activity, 1);
        sink_printf(canvas->sink, " %s", label);
        column += width;
    }
    if (column > 0)
        sink_puts(canvas->sink, "\n");
}

/* Writes the first MAX_LISTED_NOTES of `notes`, and the number of the others. */
static void write_notes(const TerminalCanvas *canvas, const GPtrArray *notes, const char *title)
{
    if (notes->len == 0)
        return;
    sink_printf(canvas->sink, "\n%s\n", title);
    for (guint i = 0; i < MIN(notes->len, MAX_LISTED_NOTES); i++)
        write_wrapped(canvas, notes->pdata[i]);
    if (notes->len > MAX_LISTED_NOTES)
        sink_printf(canvas->sink, "... and %s more\n",
                    units_format_count(notes->len - MAX_LISTED_NOTES).text);
}

static GPtrArray *list_regions(const Run *run)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    for (guint id = 0; id < run->sites->len; id++) {
        const Site *site = run->sites->pdata[id];
        if (!site->is_region)
            continue;
        g_autofree char *path = caption_format_region(site);
        guint32 last_line = source_get_line_number(run->program->source, site->span.end - 1);
        g_ptr_array_add(notes,
                        last_line == site->line
                            ? g_strdup_printf("line %u: %s", site->line, path)
                            : g_strdup_printf("lines %u-%u: %s", site->line, last_line, path));
    }
    return notes;
}

static int measure_label_width(const Run *run, const ViewWindow *window)
{
    TaskBins task_bins = timeline_view_make_task_bins(run, window, MAX_ROWS);
    gsize max_width = strlen(run->task_noun);
    for (guint32 task_bin = 0; task_bin < task_bins.bin_count; task_bin++) {
        g_autofree char *label = caption_format_task_bin(task_bins, task_bin);
        max_width = MAX(max_width, strlen(label));
    }
    return (int)max_width;
}

bool terminal_write(const WriterContext *context, GError **error)
{
    if (!timeline_view_check_window(context->run, context->options, error))
        return false;
    TerminalCanvas canvas = {
        .sink = output_open_terminal(context->output),
        .use_color = context->use_color,
        .column_count = CLAMP(context->column_count, MIN_COLUMNS, MAX_COLUMNS),
        .label_width = measure_label_width(context->run, context->options),
    };
    guint32 time_bin_count = canvas.column_count - (guint)canvas.label_width - (guint)strlen(" ||");
    g_autoptr(TimelineView) view =
        timeline_view_new(context->run, context->options,
                          (TimelineViewLimits){.max_task_bins = MAX_ROWS,
                                               .max_time_bins = time_bin_count,
                                               .max_cells = MAX_ROWS * time_bin_count});
    canvas.view = view;

    g_autofree char *name = escape_line(context->pattern_name);
    g_autofree char *result = caption_format_result(context->run);
    g_autofree char *window = caption_format_window(view);
    g_autofree char *title = g_strdup_printf("%s: %s%s", name, result, window);
    write_wrapped(&canvas, title);
    sink_printf(canvas.sink, "\n%*s\n", canvas.label_width, view->task_noun);
    for (guint32 task_bin = 0; task_bin < view->task_bins.bin_count; task_bin++)
        write_row(&canvas, task_bin);
    write_axis(&canvas);
    write_legend(&canvas);

    g_autofree char *grid = caption_format_grid(view);
    g_autofree char *note =
        g_strdup_printf("%s%s and shows its main activity.",
                        view->task_bins.tasks_per_bin > 1 ? "Aggregated: " : "", grid);
    note[0] = g_ascii_toupper(note[0]);
    write_wrapped(&canvas, note);
    g_autoptr(GPtrArray) collectives = caption_list_collectives(view);
    g_autoptr(GPtrArray) regions = list_regions(context->run);
    write_notes(&canvas, collectives, "Collectives");
    write_notes(&canvas, regions, "Regions");
    return sink_close(canvas.sink, error);
}
