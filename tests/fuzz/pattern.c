/* Any text gives a program, or an error with a location, in valid UTF-8. */
#include "lang/program.h"
#include "tests/fuzz/targets.h"

#include <string.h>

bool fuzz_may_leave_directory(const guint8 *data, gsize size)
{
    static const char name[] = "file_data";
    if (!memchr(data, '/', size))
        return false;
    for (gsize offset = 0; offset + strlen(name) <= size; offset++)
        if (g_ascii_strncasecmp((const char *)data + offset, name, strlen(name)) == 0)
            return true;
    return false;
}

static void check_message(const char *message)
{
    g_assert_nonnull(strstr(message, "fuzz.ncptl:"));
    g_assert_true(g_utf8_validate(message, -1, nullptr));
}

void fuzz_pattern(const guint8 *data, gsize size)
{
    if (fuzz_may_leave_directory(data, size))
        return;
    g_autoptr(GError) error = nullptr;
    g_autoptr(Source) source = source_new("fuzz.ncptl", (const char *)data, size, &error);
    g_autoptr(Program) program = source ? program_parse(source, &error) : nullptr;
    g_assert_true((program == nullptr) == (error != nullptr));
    if (!program) {
        check_message(error->message);
        return;
    }
    for (guint i = 0; i < program->warnings->len; i++)
        check_message(program->warnings->pdata[i]);
    NamedTasks tasks = program_find_named_tasks(program, nullptr, 0);
    g_assert_cmpint(tasks.count, >=, 0);
    g_assert_cmpuint(tasks.span.end, <=, source->length);
}
