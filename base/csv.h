/* Tables of text: CSV and TSV as spreadsheets save them, and tables separated by blanks. */
#pragma once

#include "base/number.h"
#include "base/source.h"

/* Immutable once created. Rows and columns count from 0. A row without any nonempty cell is
 * omitted. */
typedef struct CsvTable CsvTable;

typedef struct {
    const char *text; /* NUL-terminated, without quotes or surrounding blanks; any other bytes */
    guint32 length;
    guint32 line; /* on which the cell ends, from 1 */
} CsvCell;

/* The delimiter is the one of comma, semicolon and tab that the text uses. */
constexpr char CSV_DETECT_DELIMITER = '\0';

/* Parses with libcsv. Each byte of `row_separators` ends a row; pass "\n" for a plain CSV file. An
 * error is an NCSIM_ERROR_RUN that starts with the name of `source`, which the result does not
 * reference. */
CsvTable *csv_table_parse(const Source *source, char delimiter, const char *row_separators,
                          GError **error);
/* Splits at any of the given bytes, without quoting. A run of separators counts as one. */
CsvTable *csv_table_split(const Source *source, const char *column_separators,
                          const char *row_separators);
void csv_table_free(CsvTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvTable, csv_table_free)

guint32 csv_table_count_rows(const CsvTable *table);
guint32 csv_table_count_cells(const CsvTable *table);
guint32 csv_table_count_columns(const CsvTable *table, guint32 row);
/* The number of columns up to the last one that is nonempty in some row. */
guint32 csv_table_count_used_columns(const CsvTable *table);
CsvCell csv_table_get_cell(const CsvTable *table, guint32 row, guint32 column);

/* Sets an NCSIM_ERROR_RUN of the form `NAME, row R, column C (line L): "TEXT" MESSAGE`, in which
 * rows and columns count from 1. Always returns false. */
bool csv_table_set_cell_error(const CsvTable *table, guint32 row, guint32 column, GError **error,
                              const char *message);
/* Likewise, `NAME, row R (line L): MESSAGE`. */
bool csv_table_set_row_error(const CsvTable *table, guint32 row, GError **error, const char *format,
                             ...) G_GNUC_PRINTF(4, 5);
/* Reads a decimal or hexadecimal number. A table from csv_table_parse() may use a decimal comma.
 * A number whose separator could also group thousands, such as 4,096, is an error. */
bool csv_table_read_number(const CsvTable *table, guint32 row, guint32 column, Number *number,
                           GError **error);
