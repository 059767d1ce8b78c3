/* Any text gives a table whose cells are numbers or errors, or an error, with each delimiter. */
#include "base/csv.h"
#include "tests/fuzz/targets.h"

#include <math.h>

static void check_cell(const CsvTable *table, const Source *source, guint32 row, guint32 column)
{
    g_autoptr(GError) error = nullptr;
    Number number;
    if (csv_table_read_number(table, row, column, &number, &error))
        g_assert_true(isfinite(number.real));
    else
        fuzz_check_file_error(error, source);
}

static void check_table(const CsvTable *table, const Source *source)
{
    guint32 cell_count = 0;
    guint32 line = 1;
    for (guint32 row = 0; row < csv_table_count_rows(table); row++) {
        bool has_content = false;
        for (guint32 column = 0; column < csv_table_count_columns(table, row); column++) {
            CsvCell cell = csv_table_get_cell(table, row, column);
            g_assert_true(cell.text[cell.length] == '\0');
            g_assert_true(cell.line >= line && cell.line <= source_count_lines(source) + 1);
            g_assert_true(cell.length == 0 || column < csv_table_count_used_columns(table));
            check_cell(table, source, row, column);
            has_content |= cell.length > 0;
            line = cell.line;
            cell_count++;
        }
        g_assert_true(has_content);
    }
    g_assert_cmpuint(cell_count, ==, csv_table_count_cells(table));
}

void fuzz_table(const guint8 *data, gsize size)
{
    static const struct {
        char delimiter;
        const char *row_separators;
    } dialects[] = {
        {CSV_DETECT_DELIMITER, "\n"}, {',', "\n"}, {';', "\n"}, {'\t', "\n"}, {',', ";"}};

    g_autoptr(Source) source = source_new("fuzz.csv", (const char *)data, size, nullptr);
    if (!source)
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(dialects); i++) {
        g_autoptr(GError) error = nullptr;
        g_autoptr(CsvTable) table =
            csv_table_parse(source, dialects[i].delimiter, dialects[i].row_separators, &error);
        if (table)
            check_table(table, source);
        else
            fuzz_check_file_error(error, source);
    }
    g_autoptr(CsvTable) split_table = csv_table_split(source, " \t", "\n");
    check_table(split_table, source);
}
