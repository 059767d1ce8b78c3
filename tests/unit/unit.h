/* A suite is one file in this directory, listed in tests/meson.build:
 *
 *     #include "tests/unit/unit.h"
 *
 *     TEST(halves_round_down)
 *     {
 *         CHECK_INT(7 / 2, 3);
 *     }
 *
 * All of CUnit's CU_ASSERT macros work too. The CHECK ones also show the actual value. */
#pragma once

#include <CUnit/CUnit.h>
#include <glib.h>

#define TEST(name)                                                                                 \
    static void test_##name(void);                                                                 \
    [[gnu::constructor]] static void register_##name(void)                                         \
    {                                                                                              \
        unit_register_test(__FILE__, #name, test_##name);                                          \
    }                                                                                              \
    static void test_##name(void)

/* Fails with a printf-style message, which suits a table of cases. Each returns whether it passed.
 */
#define CHECK(condition, ...) unit_check(__FILE__, __LINE__, (condition), __VA_ARGS__)
#define CHECK_INT(actual, expected)                                                                \
    unit_check_int(__FILE__, __LINE__, #actual, (gint64)(actual), (gint64)(expected))
#define CHECK_TEXT(actual, expected) unit_check_text(__FILE__, __LINE__, #actual, actual, expected)
#define CHECK_CONTAINS(actual, substring)                                                          \
    unit_check_contains(__FILE__, __LINE__, #actual, actual, substring)

void unit_register_test(const char *file, const char *name, CU_TestFunc test);
bool unit_check(const char *file, unsigned line, bool condition, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
bool unit_check_int(const char *file, unsigned line, const char *expression, gint64 actual,
                    gint64 expected);
bool unit_check_text(const char *file, unsigned line, const char *expression, const char *actual,
                     const char *expected);
bool unit_check_contains(const char *file, unsigned line, const char *expression,
                         const char *actual, const char *substring);
