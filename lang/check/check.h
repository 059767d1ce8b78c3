/* Resolves names, enforces context restrictions, folds constants and numbers the statements. */
#pragma once

#include "lang/ast_internal.h"

/* Completes a parsed AST, or sets its error. */
void check_program(Ast *ast);
