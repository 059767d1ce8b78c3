#include "lang/eval/file_data.h"

#include "base/csv.h"
#include "lang/eval/state.h"

#include <math.h>
#include <string.h>

struct DataTable {
    const char *path;
    const char *column_separators; /* null: the extension of `path` decides */
    const char *row_separators;
    CsvTable *cells; /* null if `error` is set */
    GError *error;
};

DataTable *data_table_intern(Ast *ast, const char *path, const char *column_separators,
                             const char *row_separators)
{
    row_separators = row_separators ? row_separators : "\n";
    /* The strings are valid UTF-8, so none contains the byte 0xFF. */
    g_autofree char *key = g_strjoin("\xFF", path, row_separators, column_separators, nullptr);
    DataTable *table = g_hash_table_lookup(ast->tables, key);
    if (!table) {
        table = g_new(DataTable, 1);
        *table = (DataTable){path, column_separators, row_separators, nullptr, nullptr};
        g_hash_table_insert(ast->tables, g_steal_pointer(&key), table);
        g_ptr_array_add(ast->program.data_files, (gpointer)path);
    }
    return table;
}

void data_table_free(DataTable *table)
{
    g_clear_error(&table->error);
    csv_table_free(table->cells);
    g_free(table);
}

static bool has_extension(const char *path, const char *extension)
{
    const char *period = strrchr(path, '.');
    return period && g_ascii_strcasecmp(period, extension) == 0;
}

/* Returns the CSV delimiter that `separators` specifies, or 0. */
static char get_csv_delimiter(const char *separators)
{
    if (g_str_equal(separators, "\t"))
        return '\t';
    g_autofree char *stripped = g_strstrip(g_strdup(separators));
    bool is_single = g_str_equal(stripped, ",") || g_str_equal(stripped, ";");
    return is_single && !strpbrk(separators, "\t\r\n") ? stripped[0] : '\0';
}

static CsvTable *parse_table(const DataTable *table, const Source *source, GError **error)
{
    const char *separators = table->column_separators;
    if (!separators && has_extension(table->path, ".csv")) {
        g_autoptr(GError) cause = nullptr;
        CsvTable *cells =
            csv_table_parse(source, CSV_DETECT_DELIMITER, table->row_separators, &cause);
        if (cause)
            g_set_error(error, cause->domain, cause->code,
                        "%s; the argument after the row sets the separator, such as \";\"",
                        cause->message);
        return cells;
    }
    if (!separators)
        separators = has_extension(table->path, ".tsv") ? "\t" : " \t";
    char delimiter = get_csv_delimiter(separators);
    return delimiter ? csv_table_parse(source, delimiter, table->row_separators, error)
                     : csv_table_split(source, separators, table->row_separators);
}

static void load_table(void *, void *value, void *data)
{
    DataTable *table = value;
    Ast *ast = data;
    g_autoptr(Source) source =
        source_load(g_str_equal(table->path, "-") ? "./-" : table->path, &table->error);
    if (source)
        table->cells = parse_table(table, source, &table->error);
    if (table->cells)
        ast->table_cell_count += csv_table_count_cells(table->cells);
}

void data_table_load_all(Ast *ast)
{
    g_hash_table_foreach(ast->tables, load_table, ast);
}

/* Positions count from 1, or back from -1. */
static bool convert_to_index(gint64 position, guint32 count, guint32 *index)
{
    gint64 resolved = position > 0 ? position - 1 : count + position;
    *index = (guint32)resolved;
    return resolved >= 0 && resolved < count;
}

static bool find_cell(const BuiltinCall *call, const gint64 *arguments, guint32 *row_index,
                      guint32 *column_index)
{
    const DataTable *table = call->expr->table;
    gint64 column = call_get_optional_argument(call, arguments, 0, 1);
    gint64 row = call_get_optional_argument(call, arguments, 1, 1);
    if (table->error) {
        eval_fail(call->eval, call->expr->span, "%s", table->error->message);
        return false;
    }
    if (!call_require(call, column && row, "a column and a row other than 0: the first is 1"))
        return false;
    guint32 row_count = csv_table_count_rows(table->cells);
    if (!convert_to_index(row, row_count, row_index)) {
        eval_fail(call->eval, call->expr->span, "%s has no row %" G_GINT64_FORMAT "; it has %u",
                  table->path, row, row_count);
        return false;
    }
    guint32 column_count = csv_table_count_columns(table->cells, *row_index);
    if (column < 0) /* spreadsheets may append empty columns */
        column_count = MIN(column_count, csv_table_count_used_columns(table->cells));
    if (convert_to_index(column, column_count, column_index))
        return true;
    bool is_unsplit = column_count == 1 &&
                      strpbrk(csv_table_get_cell(table->cells, *row_index, 0).text, ",;| \t");
    eval_fail(call->eval, call->expr->span,
              "%s has no column %" G_GINT64_FORMAT " in row %" G_GINT64_FORMAT "; it has %u%s",
              table->path, column, row, column_count,
              is_unsplit ? "; the argument after the row sets the separator, such as \",\"" : "");
    return false;
}

static Number read_cell(const BuiltinCall *call, const gint64 *arguments, bool requires_integer)
{
    guint32 row = 0;
    guint32 column = 0;
    if (!find_cell(call, arguments, &row, &column))
        return number_from_integer(0);
    const CsvTable *cells = call->expr->table->cells;
    g_autoptr(GError) error = nullptr;
    Number number;
    if (csv_table_read_number(cells, row, column, &number, &error) && requires_integer &&
        number.real != trunc(number.real))
        csv_table_set_cell_error(cells, row, column, &error,
                                 "is a fraction, but an integer is required here; only a duration "
                                 "keeps a fraction, and REAL(...) rounds it");
    if (!error)
        return number;
    eval_fail(call->eval, call->expr->span, "%s", error->message);
    return number_from_integer(0);
}

Number file_data_read(const BuiltinCall *call, const gint64 *arguments)
{
    return read_cell(call, arguments, false);
}

gint64 builtin_file_data(const BuiltinCall *call, const gint64 *arguments)
{
    Number number = read_cell(call, arguments, true);
    return number.is_integer ? number.integer : eval_truncate(call->eval, call->expr, number.real);
}

double real_file_data(const BuiltinCall *call, const double *arguments)
{
    gint64 position[MAX_ARGUMENTS] = {};
    for (guint i = 0; i < call->argument_count; i++)
        position[i] = eval_truncate(call->eval, call->expr, arguments[i]);
    return file_data_read(call, position).real;
}
