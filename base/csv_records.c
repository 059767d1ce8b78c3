#include "base/csv_records.h"

#include <string.h>

static constexpr guint32 NO_COLUMN = G_MAXUINT32;

static bool is_comment_row(const CsvTable *table, guint32 row)
{
    return csv_table_get_cell(table, row, 0).text[0] == '#';
}

/* Returns the index of `heading` in the null-terminated `names`, or -1. */
static int find_name(const char *const *names, const char *heading)
{
    for (int i = 0; names[i] != nullptr; i++)
        if (g_ascii_strcasecmp(names[i], heading) == 0)
            return i;
    return -1;
}

static bool is_header_row(const CsvRecords *records, guint32 row)
{
    for (guint32 column = 0; column < csv_table_count_columns(records->table, row); column++)
        if (find_name(records->schema->names,
                      csv_table_get_cell(records->table, row, column).text) >= 0)
            return !is_comment_row(records->table, row);
    return false;
}

static bool is_unknown_heading(const CsvSchema *schema, const char *heading)
{
    static const char *const ignored_names[] = {"",        "note",     "notes",
                                                "comment", "comments", nullptr};
    return find_name(schema->names, heading) < 0 && find_name(ignored_names, heading) < 0;
}

static bool map_columns(CsvRecords *records, GError **error)
{
    const CsvSchema *schema = records->schema;
    guint32 unknown_column = NO_COLUMN;
    for (guint32 column = csv_table_count_columns(records->table, records->row); column-- > 0;) {
        const char *heading = csv_table_get_cell(records->table, records->row, column).text;
        int field = find_name(schema->names, heading);
        if (is_unknown_heading(schema, heading))
            unknown_column = column;
        if (field >= 0 && records->columns[field] != NO_COLUMN)
            return csv_records_set_error(records, (guint)field, error,
                                         "is the name of an earlier column too");
        if (field >= 0)
            records->columns[field] = column;
    }
    for (guint field = 0; schema->names[field] != nullptr; field++) {
        if (records->columns[field] == NO_COLUMN && unknown_column != NO_COLUMN) {
            g_autofree char *names = g_strjoinv(",", (char **)schema->names);
            g_autofree char *message =
                g_strdup_printf("is not one of the columns %s; rename it, or name it note", names);
            return csv_table_set_cell_error(records->table, records->row, unknown_column, error,
                                            message);
        }
        if (records->columns[field] == NO_COLUMN && field < schema->required_count)
            return csv_table_set_row_error(records->table, records->row, error,
                                           "the header has no column '%s'", schema->names[field]);
    }
    return true;
}

bool csv_records_init(CsvRecords *records, const Source *source, const CsvSchema *schema,
                      GError **error)
{
    *records = (CsvRecords){.table = csv_table_parse(source, CSV_DETECT_DELIMITER, "\n", error),
                            .schema = schema};
    if (records->table == nullptr)
        return false;
    memset(records->columns, 0xFF, sizeof records->columns);
    guint32 row_count = csv_table_count_rows(records->table);
    while (records->row < row_count && !is_header_row(records, records->row))
        records->row++;
    if (records->row == row_count) {
        g_autofree char *expected_header = g_strjoinv(",", (char **)schema->names);
        g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN,
                    "%s has no header row; its first row must name the columns %s", source->name,
                    expected_header);
        return false;
    }
    records->header_row = records->row;
    return map_columns(records, error);
}

void csv_records_clear(CsvRecords *records)
{
    g_clear_pointer(&records->table, csv_table_free);
}

static bool check_row(const CsvRecords *records, GError **error)
{
    const CsvTable *table = records->table;
    for (guint32 column = csv_table_count_columns(table, records->header_row);
         column < csv_table_count_columns(table, records->row); column++)
        if (csv_table_get_cell(table, records->row, column).length > 0)
            return csv_table_set_cell_error(table, records->row, column, error,
                                            "is past the last column of the header");
    for (guint field = 0; field < MAX_CSV_FIELDS; field++) {
        const char *text = csv_records_get_text(records, field);
        if (*text == '\0' && field < records->schema->required_count)
            return csv_table_set_row_error(table, records->row, error, "the column '%s' is empty",
                                           records->schema->names[field]);
        if (*text != '\0' &&
            strlen(text) < csv_table_get_cell(table, records->row, records->columns[field]).length)
            return csv_records_set_error(records, field, error, "is followed by a NUL byte");
    }
    return true;
}

bool csv_records_read_rows(CsvRecords *records,
                           bool (*read_row)(const CsvRecords *records, gpointer data,
                                            GError **error),
                           gpointer data, GError **error)
{
    for (records->row = records->header_row + 1;
         records->row < csv_table_count_rows(records->table); records->row++)
        if (!is_comment_row(records->table, records->row) &&
            (!check_row(records, error) || !read_row(records, data, error)))
            return false;
    return true;
}

const char *csv_records_get_text(const CsvRecords *records, guint field)
{
    guint32 column = records->columns[field];
    return column < csv_table_count_columns(records->table, records->row)
               ? csv_table_get_cell(records->table, records->row, column).text
               : "";
}

guint32 csv_records_get_line(const CsvRecords *records, guint32 row)
{
    return csv_table_get_cell(records->table, row, 0).line;
}

bool csv_records_set_error(const CsvRecords *records, guint field, GError **error,
                           const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return csv_table_set_cell_error(records->table, records->row, records->columns[field], error,
                                    message);
}
