#include "lang/program.h"

#include "lang/check/check.h"
#include "lang/eval/file_data.h"
#include "lang/parse/literals.h"
#include "lang/parse/parse.h"

#include <string.h>

Program *program_parse(const Source *source, GError **error)
{
    Ast *ast = ast_new(source);
    parse_program(ast);
    if (!ast->error) {
        data_table_load_all(ast);
        check_program(ast);
    }
    if (!ast->error)
        return &ast->program;
    g_propagate_error(error, g_steal_pointer(&ast->error));
    ast_free(ast);
    return nullptr;
}

void program_free(Program *program)
{
    ast_free((Ast *)program);
}

bool program_parse_integer(const char *text, gint64 *value, GError **error)
{
    const char *digits = text + (text[0] == '-' || text[0] == '+');
    gint64 magnitude = 0;
    IntegerStatus status = literal_parse_integer(digits, strlen(digits), &magnitude);
    if (status == INTEGER_VALID) {
        *value = text[0] == '-' ? -magnitude : magnitude;
        return true;
    }
    g_autofree char *display_text = g_utf8_make_valid(text, -1);
    g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_USAGE, "'%s' %s", display_text,
                status == INTEGER_TOO_LARGE ? "does not fit in a 64-bit integer"
                                            : "is not an integer such as 1000, 64K or 2E3");
    return false;
}
