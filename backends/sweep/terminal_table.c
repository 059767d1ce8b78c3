#include "backends/io/escape.h"
#include "backends/sweep/tables.h"
#include "base/units.h"

#include <math.h>

/* A table that is filled column by column. */
typedef struct {
    GPtrArray *cells;    /* strings; each column starts with its heading */
    GArray *row_indices; /* guint: the point of each row */
    GArray *widths;      /* int, by column; negative for a left-aligned one */
} TextTable;

static TextTable text_table_make(void)
{
    return (TextTable){g_ptr_array_new_with_free_func(g_free),
                       g_array_new(false, false, sizeof(guint)),
                       g_array_new(false, false, sizeof(int))};
}

static void add_cell(TextTable *table, const char *text)
{
    char *cell = escape_line(text);
    g_ptr_array_add(table->cells, cell);
    int *width = &g_array_index(table->widths, int, table->widths->len - 1);
    int length = (int)g_utf8_strlen(cell, -1);
    *width = *width < 0 ? MIN(*width, -length) : MAX(*width, length);
}

static void add_column(TextTable *table, const char *heading, bool is_left_aligned)
{
    int width = is_left_aligned ? -1 : 1;
    g_array_append_val(table->widths, width);
    add_cell(table, heading);
}

static guint get_point_index(const TextTable *table, guint row)
{
    return g_array_index(table->row_indices, guint, row);
}

/* Writes the table and frees it. */
static void text_table_finish(TextTable *table, Sink *sink)
{
    guint line_count = table->row_indices->len + 1;
    g_autoptr(GString) line = g_string_new(nullptr);
    for (guint row = 0; row < line_count && !sink->failed; row++) {
        g_string_truncate(line, 0);
        for (guint column = 0; column < table->widths->len; column++) {
            const char *cell = table->cells->pdata[column * line_count + row];
            int width = g_array_index(table->widths, int, column);
            /* printf() counts bytes, not characters. */
            int extra_bytes = (int)((glong)strlen(cell) - g_utf8_strlen(cell, -1));
            g_string_append_printf(line, "%*s  ",
                                   width < 0 ? width - extra_bytes : width + extra_bytes, cell);
        }
        sink_printf(sink, "%s\n", g_strchomp(line->str));
    }
    g_ptr_array_unref(table->cells);
    g_array_unref(table->row_indices);
    g_array_unref(table->widths);
}

static void add_dimensions(TextTable *table, const Sweep *sweep, const SweepDimension *omitted)
{
    for (guint i = 0; i < sweep->dimension_count; i++) {
        const SweepDimension *dimension = &sweep->dimensions[i];
        if (dimension == omitted)
            continue;
        add_column(table, dimension->name, dimension->unit == SWEEP_UNIT_CATEGORY);
        for (guint row = 0; row < table->row_indices->len; row++)
            add_cell(table, sweep_get_value(dimension, get_point_index(table, row))->text);
    }
}

static FormattedValue format_time(gint64 time)
{
    return units_format_time(time);
}

/* Adds the gint64 at `offset` in SweepPoint. Omits an optional column that is 0 in all rows. */
static void add_total(TextTable *table, const Sweep *sweep, const char *heading, gsize offset,
                      FormattedValue (*format)(gint64), bool is_optional)
{
    bool is_shown = !is_optional;
    for (guint index = 0; index < sweep->point_count && !is_shown; index++)
        is_shown = G_STRUCT_MEMBER(gint64, &sweep->points[index], offset) != 0;
    if (!is_shown)
        return;
    add_column(table, heading, false);
    for (guint row = 0; row < table->row_indices->len; row++) {
        const SweepPoint *point = &sweep->points[get_point_index(table, row)];
        FormattedValue value = format(G_STRUCT_MEMBER(gint64, point, offset));
        add_cell(table, point->status == SWEEP_STATUS_ERROR ? "" : value.text);
    }
}

static void write_points(Sink *sink, const Sweep *sweep)
{
    TextTable table = text_table_make();
    add_column(&table, "index", false);
    for (guint index = 0; index < sweep->point_count; index++) {
        if (sweep->points[index].status != SWEEP_STATUS_SKIPPED) {
            g_array_append_val(table.row_indices, index);
            g_autofree char *text = g_strdup_printf("%u", index);
            add_cell(&table, text);
        }
    }
    add_dimensions(&table, sweep, nullptr);
    add_column(&table, "status", true);
    for (guint row = 0; row < table.row_indices->len; row++)
        add_cell(&table, sweep_status_get_name(sweep->points[get_point_index(&table, row)].status));
    add_total(&table, sweep, "end", offsetof(SweepPoint, end), format_time, false);
    add_total(&table, sweep, "messages", offsetof(SweepPoint, message_count), units_format_count,
              true);
    add_total(&table, sweep, "bytes", offsetof(SweepPoint, total_bytes), units_format_bytes, true);
    for (Cost cost = 0; cost < COST_COUNT; cost++)
        add_total(&table, sweep, cost_get_name(cost),
                  offsetof(SweepPoint, breakdown.path) + cost * sizeof(Time), format_time, true);
    if (sweep->tolerance_name) {
        add_column(&table, "tolerance", false);
        for (guint row = 0; row < table.row_indices->len; row++) {
            const char *text = sweep->points[get_point_index(&table, row)].tolerance.text;
            add_cell(&table, text ? text : "");
        }
    }
    text_table_finish(&table, sink);
}

static void write_seed_statistics(Sink *sink, const Sweep *sweep)
{
    static const char *const headings[] = {"runs", "mean", "std dev", "min", "max"};
    const SweepDimension *seeds = sweep_find_dimension(sweep, SWEEP_ROLE_SEED);
    TextTable table = text_table_make();
    for (guint index = 0; index < sweep->point_count; index++)
        if (sweep_get_value_index(seeds, index) == 0)
            g_array_append_val(table.row_indices, index);
    add_dimensions(&table, sweep, seeds);
    for (gsize column = 0; column < G_N_ELEMENTS(headings); column++) {
        add_column(&table, headings[column], false);
        for (guint row = 0; row < table.row_indices->len; row++) {
            SweepSpread spread = sweep_compute_spread(sweep, seeds, get_point_index(&table, row));
            const FormattedValue cells[] = {
                units_format_count(spread.count), units_format_time((TimeSum)round(spread.mean)),
                units_format_time((TimeSum)round(spread.standard_deviation)),
                units_format_time(spread.min), units_format_time(spread.max)};
            add_cell(&table, column == 0 || spread.count > 0 ? cells[column].text : "");
        }
    }
    sink_printf(sink, "\nEnd time over %s seeds:\n", units_format_count(seeds->value_count).text);
    text_table_finish(&table, sink);
}

void sweep_write_table(Sink *sink, const Sweep *sweep)
{
    write_points(sink, sweep);
    if (sweep_has_seed_statistics(sweep))
        write_seed_statistics(sink, sweep);
}
