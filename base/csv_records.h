/* A CSV file whose header row names its columns. Rows above the header, such as a title, and rows
 * that start with # are ignored. So is a column without a name, or named note or comment. Any other
 * unknown column is ignored only if no field is absent, since it could be a misspelling of one. */
#pragma once

#include "base/csv.h"

constexpr int MAX_CSV_FIELDS = 4;

typedef struct {
    const char *names[MAX_CSV_FIELDS + 1]; /* lowercase; null-terminated */
    guint required_count;                  /* the first so many must be present */
} CsvSchema;

/* An iterator over the rows below the header. A field is an index into CsvSchema.names. */
typedef struct {
    CsvTable *table;
    const CsvSchema *schema;
    guint32 header_row, row;
    guint32 columns[MAX_CSV_FIELDS]; /* by field; G_MAXUINT32 if absent */
} CsvRecords;

/* Parses `source` and finds the header. Call csv_records_clear() after a failure too. */
bool csv_records_init(CsvRecords *records, const Source *source, const CsvSchema *schema,
                      GError **error);
void csv_records_clear(CsvRecords *records);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CsvRecords, csv_records_clear)

/* Calls `read_row` for each row, and stops at the first failure. It is an error if a row lacks a
 * required field, or is longer than the header. */
bool csv_records_read_rows(CsvRecords *records,
                           bool (*read_row)(const CsvRecords *records, gpointer data,
                                            GError **error),
                           gpointer data, GError **error);

/* The field of the current row; "" if it is empty or absent. */
const char *csv_records_get_text(const CsvRecords *records, guint field);
/* The line of the file on which `row` is. */
guint32 csv_records_get_line(const CsvRecords *records, guint32 row);
/* Like csv_table_set_cell_error(), for a field of the current row. */
bool csv_records_set_error(const CsvRecords *records, guint field, GError **error,
                           const char *format, ...) G_GNUC_PRINTF(4, 5);
