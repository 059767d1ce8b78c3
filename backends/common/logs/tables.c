/* LOGS: each item of a statement is a column, and each top-level statement starts a new table. */
#include "backends/common/logs/aggregate.h"
#include "backends/common/logs/comments.h"
#include "backends/common/logs/logs.h"
#include "backends/common/logs/number.h"
#include "sim/results/counter_snapshots.h"

typedef struct {
    const Stmt *stmt;
    const OutputItem *item;
    Aggregator aggregator;
} Series;

struct LogTables {
    const Run *run;
    Eval *eval;
    Comments *comments;
    guint32 task;
    SnapshotCursor cursor;

    /* The table that is being filled, or was last returned. */
    GArray *series;      /* Series; those of one statement are adjacent */
    guint *first_series; /* by Stmt.id: its index + 1, or 0 if the statement has not logged */
    GArray *unflushed;   /* guint: the series that have had values since COMPUTES AGGREGATES */
    GArray *columns;     /* LogColumn */
    GPtrArray *names;    /* owns each LogColumn.function */
    LogTable table;
};

static void clear_table(LogTables *tables)
{
    for (guint i = 0; i < tables->series->len; i++) {
        Series *series = &g_array_index(tables->series, Series, i);
        tables->first_series[series->stmt->id] = 0;
        aggregator_clear(&series->aggregator);
    }
    g_array_set_size(tables->series, 0);
    g_array_set_size(tables->columns, 0);
    g_ptr_array_set_size(tables->names, 0);
}

LogTables *log_tables_new(const WriterContext *context)
{
    const Run *run = context->run;
    LogTables *tables = g_new0(LogTables, 1);
    tables->run = run;
    tables->eval =
        eval_new(run->program, run->settings.parameter_values, run->task_count, run->settings.seed);
    tables->comments = comments_new(context);
    tables->task = run->program->has_logs ? 0 : run->task_count;
    tables->cursor = snapshot_cursor_start(run, 0);
    tables->series = g_array_new(false, false, sizeof(Series));
    tables->first_series = g_new0(guint, run->program->stmts_by_id->len);
    tables->unflushed = g_array_new(false, false, sizeof(guint));
    tables->columns = g_array_new(false, false, sizeof(LogColumn));
    tables->names = g_ptr_array_new_with_free_func(g_free);
    return tables;
}

void log_tables_free(LogTables *tables)
{
    clear_table(tables);
    eval_free(tables->eval);
    comments_free(tables->comments);
    g_array_unref(tables->series);
    g_free(tables->first_series);
    g_array_unref(tables->unflushed);
    g_array_unref(tables->columns);
    g_ptr_array_unref(tables->names);
    g_free(tables);
}

/* Returns the index of the statement's first series. */
static guint find_or_add_series(LogTables *tables, const Stmt *stmt)
{
    guint *first = &tables->first_series[stmt->id];
    if (*first == 0) {
        *first = tables->series->len + 1;
        for (const OutputItem *item = stmt->items; item; item = item->next) {
            Series series = {stmt, item, aggregator_make(item->aggregate, -1)};
            g_array_append_val(tables->series, series);
        }
    }
    return *first - 1;
}

static void set_percentile(Eval *eval, Series *series, double percentile)
{
    Span span = expr_get_span(series->item->percentile);
    if (!(percentile >= 0 && percentile <= 100))
        eval_fail(eval, span, "a percentile must be from 0 to 100");
    else if (series->aggregator.percentile >= 0 && series->aggregator.percentile != percentile)
        eval_fail(eval, span, "a column's percentile must stay the same throughout its table");
    series->aggregator.percentile = percentile;
}

static void report_invalid_value(LogTables *tables, const Series *series, double value)
{
    Span span = series->item->span;
    if (series->item->aggregate != AGGREGATE_ONLY) {
        eval_fail(tables->eval, span,
                  "task %u logs a zero, but a harmonic or geometric mean requires nonzero values",
                  tables->task);
        return;
    }
    char first[NUMBER_BUFFER_SIZE];
    char second[NUMBER_BUFFER_SIZE];
    *number_format(first, series->aggregator.accumulator) = '\0';
    *number_format(second, value) = '\0';
    eval_fail(tables->eval, span,
              "THE requires a single value, but task %u logs %s and then %s; write EACH, or put "
              "COMPUTES AGGREGATES between them",
              tables->task, first, second);
}

static void add_row(LogTables *tables, const CounterSnapshot *snapshot)
{
    Eval *eval = tables->eval;
    const OpDescriptor *descriptor = snapshot->descriptor;
    const Stmt *stmt = run_get_stmt(tables->run, descriptor->site);
    guint index = find_or_add_series(tables, stmt);
    for (const OutputItem *item = stmt->items; item; item = item->next, index++) {
        Series *series = &g_array_index(tables->series, Series, index);
        if (item->aggregate == AGGREGATE_PERCENTILE)
            set_percentile(
                eval, series,
                eval_captured(eval, item->percentile, descriptor->captured, snapshot->counters));
        if (series->aggregator.value_count == 0)
            g_array_append_val(tables->unflushed, index);
        double value = eval_captured(eval, item->value, descriptor->captured, snapshot->counters);
        if (!aggregator_add(&series->aggregator, value))
            report_invalid_value(tables, series, value);
    }
}

static void compute_aggregates(LogTables *tables)
{
    for (guint i = 0; i < tables->unflushed->len; i++) {
        guint index = g_array_index(tables->unflushed, guint, i);
        aggregator_flush(&g_array_index(tables->series, Series, index).aggregator);
    }
    g_array_set_size(tables->unflushed, 0);
}

/* Reads the values of the task's next table. Returns false if there is none, or on an error. */
static bool read_table(LogTables *tables)
{
    CounterSnapshot snapshot;
    while (!tables->eval->error && snapshot_cursor_next(&tables->cursor, &snapshot)) {
        const OpDescriptor *descriptor = snapshot.descriptor;
        if (descriptor->kind == OP_LOG)
            add_row(tables, &snapshot);
        else if (descriptor->kind == OP_AGGREGATE)
            compute_aggregates(tables);
        else if (descriptor->kind == OP_NEWSTMT && tables->series->len > 0)
            break;
    }
    return !tables->eval->error && tables->series->len > 0;
}

static gint compare_by_source_offset(gconstpointer first, gconstpointer second)
{
    guint32 a = ((const Series *)first)->stmt->span.begin;
    guint32 b = ((const Series *)second)->stmt->span.begin;
    return (a > b) - (a < b);
}

static void add_column(LogTables *tables, const OutputItem *item, const char *function,
                       const GArray *values)
{
    LogColumn column = {comments_resolve(tables->comments, tables->task, item), function,
                        item->aggregate, &g_array_index(values, double, 0), values->len};
    g_array_append_val(tables->columns, column);
    tables->table.row_count = MAX(tables->table.row_count, column.count);
}

static const LogTable *finish_table(LogTables *tables)
{
    compute_aggregates(tables);
    g_array_sort(tables->series, compare_by_source_offset); /* stable, so items keep their order */
    tables->table = (LogTable){.task = tables->task,
                               .line = g_array_index(tables->series, Series, 0).stmt->line};
    for (guint i = 0; i < tables->series->len; i++) {
        const Series *series = &g_array_index(tables->series, Series, i);
        char *name = aggregator_format_name(&series->aggregator);
        g_ptr_array_add(tables->names, name);
        add_column(tables, series->item, name, series->aggregator.results);
        if (series->item->aggregate == AGGREGATE_HISTOGRAM)
            add_column(tables, series->item, "hist. tallies", series->aggregator.frequencies);
    }
    tables->table.columns = &g_array_index(tables->columns, LogColumn, 0);
    tables->table.column_count = tables->columns->len;
    return &tables->table;
}

const LogTable *log_tables_next(LogTables *tables, GError **error)
{
    clear_table(tables);
    while (tables->task < tables->run->task_count) {
        if (read_table(tables))
            return finish_table(tables);
        if (tables->eval->error) {
            g_propagate_error(error, g_error_copy(tables->eval->error));
            return nullptr;
        }
        if (++tables->task < tables->run->task_count)
            tables->cursor = snapshot_cursor_start(tables->run, tables->task);
    }
    return nullptr;
}
