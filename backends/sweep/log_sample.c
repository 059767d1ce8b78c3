#include "backends/sweep/log_sample.h"

static LogColumn copy_column(const LogColumn *column, gsize stride)
{
    gsize count = (column->count + stride - 1) / stride;
    double *values = g_new(double, count);
    for (gsize row = 0; row < count; row++)
        values[row] = column->values[row * stride];
    return (LogColumn){g_strdup(column->heading), g_strdup(column->function), column->aggregate,
                       values, count};
}

static LogTable copy_table(const LogTable *table, gsize max_row_count)
{
    gsize stride = MAX((table->row_count + max_row_count - 1) / max_row_count, 1);
    LogTable copy = *table;
    copy.column_count = MIN(table->column_count, LOG_SAMPLE_MAX_COLUMN_COUNT);
    copy.row_count = 0;
    LogColumn *columns = g_new(LogColumn, copy.column_count);
    for (guint i = 0; i < copy.column_count; i++) {
        columns[i] = copy_column(&table->columns[i], stride);
        copy.row_count = MAX(copy.row_count, columns[i].count);
    }
    copy.columns = columns;
    return copy;
}

static void clear_table(gpointer data)
{
    const LogTable *table = data;
    for (guint i = 0; i < table->column_count; i++) {
        g_free((gpointer)table->columns[i].heading);
        g_free((gpointer)table->columns[i].function);
        g_free((gpointer)table->columns[i].values);
    }
    g_free((gpointer)table->columns);
}

GArray *log_sample_new(const WriterContext *context, gsize max_row_count, GError **error)
{
    g_autoptr(GArray) sample = g_array_new(false, false, sizeof(LogTable));
    g_array_set_clear_func(sample, clear_table);
    g_autoptr(LogTables) tables = log_tables_new(context);
    GError *local_error = nullptr;
    /* Reads every table, so that an error in a later one fails the point as it does a run. */
    for (const LogTable *table; (table = log_tables_next(tables, &local_error));) {
        if (sample->len < LOG_SAMPLE_MAX_TABLE_COUNT) {
            LogTable copy = copy_table(table, max_row_count);
            g_array_append_val(sample, copy);
        }
    }
    if (!local_error)
        return g_steal_pointer(&sample);
    g_propagate_error(error, local_error);
    return nullptr;
}
