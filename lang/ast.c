#include "lang/ast_internal.h"

#include "lang/eval/file_data.h"
#include "lang/language_limits.h"

static constexpr int BLOCK_SIZE = 32 * 1024;
static constexpr int STRING_BLOCK_SIZE = 1024;

Ast *ast_new(const Source *source)
{
    Ast *ast = g_new0(Ast, 1);
    ast->program.source = source;
    ast->program.parameters = g_array_new(false, false, sizeof(Parameter));
    ast->program.warnings = g_ptr_array_new_with_free_func(g_free);
    ast->program.stmts_by_id = g_ptr_array_new();
    ast->program.data_files = g_ptr_array_new();
    ast->program.slot_count = SLOT_FIRST_FREE;
    ast->strings = g_string_chunk_new(STRING_BLOCK_SIZE);
    ast->tables =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)data_table_free);
    ast->blocks = g_ptr_array_new_with_free_func(g_free);
    return ast;
}

void ast_free(Ast *ast)
{
    if (!ast)
        return;
    g_array_unref(ast->program.parameters);
    g_ptr_array_unref(ast->program.warnings);
    g_ptr_array_unref(ast->program.data_files);
    g_ptr_array_unref(ast->program.stmts_by_id);
    g_string_chunk_free(ast->strings);
    g_hash_table_unref(ast->tables);
    g_ptr_array_unref(ast->blocks);
    g_clear_error(&ast->error);
    g_free(ast);
}

void *ast_allocate(Ast *ast, gsize size)
{
    size = (size + sizeof(gint64) - 1) & ~(sizeof(gint64) - 1);
    if (size > ast->remaining_bytes) {
        ast->next_unused = g_malloc0(BLOCK_SIZE);
        ast->remaining_bytes = BLOCK_SIZE;
        g_ptr_array_add(ast->blocks, ast->next_unused);
    }
    void *node = ast->next_unused;
    ast->next_unused += size;
    ast->remaining_bytes -= size;
    return node;
}

void ast_set_error(Ast *ast, Span span, const char *format, ...)
{
    if (ast->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    source_set_error(ast->program.source, span, &ast->error, "%s", message);
}

void ast_add_warning(Ast *ast, Span span, const char *format, ...)
{
    if (ast->program.warnings->len == MAX_WARNINGS)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(ast->program.warnings,
                    source_format_diagnostic(ast->program.source, span, "warning", "%s", message));
}
