/* Parses text into an unchecked AST: scanner.l produces tokens, tokens.c classifies those that need
 * lookahead, and grammar.y builds the nodes through build.h. */
#pragma once

#include "lang/ast_internal.h"

/* Sets the declarations and statements of `ast`, or its error. */
void parse_program(Ast *ast);
