/* Helpers for the language's unit tests. Where a function returns a new string, it is the error
 * message if the pattern fails. */
#pragma once

#include "lang/eval.h"
#include "tests/unit/unit.h"

constexpr int PATTERN_TASK_COUNT = 8;

typedef struct {
    Source *source;
    Program *program; /* null if the pattern was rejected */
    Eval *eval;       /* for PATTERN_TASK_COUNT tasks, with seed 1 */
    Stmt *first;      /* the first statement in the source */
    GError *error;
} TestPattern;

TestPattern *pattern_new_from_bytes(const char *text, gsize length);
TestPattern *pattern_new(const char *format, ...) G_GNUC_PRINTF(1, 2);
void pattern_free(TestPattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestPattern, pattern_free)
/* The message of a failure to parse or to evaluate, or null. */
const char *pattern_get_error(const TestPattern *pattern);

typedef char *Evaluator(const char *text);
Evaluator evaluate_integer;     /* an expression */
Evaluator evaluate_real;        /* an expression, with bytes_sent 100 and the other counters 0 */
Evaluator evaluate_condition;   /* a condition, as 0 or 1 */
Evaluator evaluate_duration;    /* a duration, in picoseconds */
Evaluator evaluate_ranges;      /* a list of ranges, with spaces between the values */
Evaluator get_first_diagnostic; /* a program: "ok", or its first warning */

/* An `expected` that starts with '!' is a substring of the error message. */
typedef struct {
    const char *expected, *text;
} TestCase;

void check_cases(Evaluator *evaluate, const TestCase *cases, gsize count);
#define CHECK_CASES(evaluate, cases) check_cases(evaluate, cases, G_N_ELEMENTS(cases))

/* Returns a new string. */
char *repeat_string(const char *text, guint repeat_count);
