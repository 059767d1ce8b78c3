#include "backends/common/logs/logs.h"
#include "backends/visualization/page_json.h"

static constexpr int MAX_TABLES = 6;
static constexpr int MAX_COLUMNS = 12;
static constexpr int MAX_ROWS = 500;
static constexpr int MAX_OUTPUT_LINES = 200;
static constexpr int VALUE_BYTES = 10;
static constexpr int OUTPUT_LINE_BYTES = 50;

static void write_column(JsonWriter *json, const LogColumn *column, gsize stride)
{
    json_begin_object(json, nullptr);
    page_write_string(json, "title", column->heading);
    page_write_string(json, "aggregate", column->function);
    json_begin_array(json, "values");
    for (gsize row = 0; row < column->count; row += stride)
        page_write_real(json, nullptr, column->values[row]);
    json_end_array(json);
    json_end_object(json);
}

static void write_table(JsonWriter *json, const LogTable *table, gint64 max_list_bytes)
{
    gint64 max_rows =
        page_limit_count(MAX_ROWS, max_list_bytes, (gint64)VALUE_BYTES * table->column_count);
    gint64 stride = page_compute_stride((gint64)table->row_count, max_rows);
    json_begin_object(json, nullptr);
    json_write_int(json, "task", table->task);
    json_write_int(json, "rowCount", (gint64)table->row_count);
    json_write_int(json, "stride", stride);
    json_write_int(json, "columnCount", table->column_count);
    json_begin_array(json, "columns");
    for (guint i = 0; i < MIN(table->column_count, MAX_COLUMNS); i++)
        write_column(json, &table->columns[i], (gsize)stride);
    json_end_array(json);
    json_end_object(json);
}

static void write_tables(JsonWriter *json, const WriterContext *context, gint64 max_list_bytes,
                         GError **error)
{
    g_autoptr(LogTables) tables = log_tables_new(context);
    gint64 table_count = 0;
    page_begin_long_array(json, "logs");
    for (const LogTable *table; (table = log_tables_next(tables, error)); table_count++)
        if (table_count < MAX_TABLES)
            write_table(json, table, max_list_bytes);
    json_end_array(json);
    json_write_int(json, "logCount", table_count);
}

static void write_outputs(JsonWriter *json, const WriterContext *context, gint64 max_list_bytes,
                          GError **error)
{
    g_autoptr(OutputLines) lines = output_lines_new(context);
    gint64 line_count = 0;
    page_begin_long_array(json, "outputs");
    for (const OutputLine *line; (line = output_lines_next(lines, error)); line_count++) {
        if (line_count < page_limit_count(MAX_OUTPUT_LINES, max_list_bytes, OUTPUT_LINE_BYTES)) {
            json_begin_array(json, nullptr);
            json_write_int(json, nullptr, line->task);
            page_write_string(json, nullptr, line->text);
            json_end_array(json);
        }
    }
    json_end_array(json);
    json_write_int(json, "outputCount", line_count);
}

bool page_write_logs(JsonWriter *json, const WriterContext *context, gint64 max_list_bytes,
                     GError **error)
{
    GError *local_error = nullptr;
    write_tables(json, context, max_list_bytes, &local_error);
    if (!local_error)
        write_outputs(json, context, max_list_bytes, &local_error);
    if (local_error)
        g_propagate_error(error, local_error);
    return !local_error;
}
