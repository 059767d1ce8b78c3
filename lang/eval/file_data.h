/* The tables that FILE_DATA reads. */
#pragma once

#include "base/number.h"
#include "lang/eval/functions.h"

/* Finds or adds the entry of Ast.tables. Separators that are null take their default. The strings
 * belong to `ast`. */
DataTable *data_table_intern(Ast *ast, const char *path, const char *column_separators,
                             const char *row_separators);
void data_table_free(DataTable *table);
/* Reads every table, so that evaluation never modifies `ast`. A table that cannot be read is an
 * error only when one of its cells is evaluated. */
void data_table_load_all(Ast *ast);

/* Evaluates a call of FILE_DATA or STATIC_FILE_DATA, and keeps a fraction. */
Number file_data_read(const BuiltinCall *call, const gint64 *arguments);
