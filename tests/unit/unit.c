/* Runs the suite named on the command line, or all of them, with a line for each test. */
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void unit_register_test(const char *file, const char *name, CU_TestFunc test)
{
    if (!CU_registry_initialized())
        CU_initialize_registry();
    g_autofree char *suite_name = g_path_get_basename(file);
    *strrchr(suite_name, '.') = '\0';
    CU_pSuite suite = CU_get_suite(suite_name);
    CU_add_test(suite ? suite : CU_add_suite(suite_name, nullptr, nullptr), name, test);
}

bool unit_check(const char *file, unsigned line, bool condition, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = condition ? nullptr : g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return CU_assertImplementation(condition, line, condition ? "" : message, file, "", CU_FALSE);
}

bool unit_check_int(const char *file, unsigned line, const char *expression, gint64 actual,
                    gint64 expected)
{
    return unit_check(file, line, actual == expected,
                      "%s is %" G_GINT64_FORMAT ", not %" G_GINT64_FORMAT, expression, actual,
                      expected);
}

static const char *format_nullable(const char *text)
{
    return text ? text : "(null)";
}

bool unit_check_text(const char *file, unsigned line, const char *expression, const char *actual,
                     const char *expected)
{
    return unit_check(file, line, g_strcmp0(actual, expected) == 0, "%s is \"%s\", not \"%s\"",
                      expression, format_nullable(actual), format_nullable(expected));
}

bool unit_check_contains(const char *file, unsigned line, const char *expression,
                         const char *actual, const char *substring)
{
    return unit_check(file, line, actual && strstr(actual, substring),
                      "%s is \"%s\", without \"%s\"", expression, format_nullable(actual),
                      substring);
}

static void report_test(CU_pTest test, CU_pSuite suite, CU_pFailureRecord failures)
{
    for (const CU_FailureRecord *failure = failures; failure; failure = failure->pNext)
        g_print("%s:%u: %s\n", failure->strFileName, failure->uiLineNumber, failure->strCondition);
    g_print("%s %s.%s\n", failures ? "FAIL" : "PASS", suite->pName, test->pName);
}

int main(int argc, char **argv)
{
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): they are flags */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    CU_set_test_complete_handler(report_test);
    CU_ErrorCode code = argc > 1 ? CU_run_suite(CU_get_suite(argv[1])) : CU_run_all_tests();
    if (code != CUE_SUCCESS)
        g_printerr("%s: is the suite listed in tests/meson.build?\n", CU_get_error_msg());
    bool passed = code == CUE_SUCCESS && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
