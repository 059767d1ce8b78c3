#include "tests/unit/support/pattern.h"

#include <string.h>

TestPattern *pattern_new_from_bytes(const char *text, gsize length)
{
    TestPattern *pattern = g_new0(TestPattern, 1);
    pattern->source = source_new("p", text, length, &pattern->error);
    if (pattern->source)
        pattern->program = program_parse(pattern->source, &pattern->error);
    if (pattern->program) {
        pattern->eval = eval_new(pattern->program, nullptr, PATTERN_TASK_COUNT, 1);
        pattern->first =
            pattern->program->statements ? pattern->program->statements->body : nullptr;
    }
    return pattern;
}

TestPattern *pattern_new(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return pattern_new_from_bytes(text, strlen(text));
}

void pattern_free(TestPattern *pattern)
{
    eval_free(pattern->eval);
    program_free(pattern->program);
    source_free(pattern->source);
    g_clear_error(&pattern->error);
    g_free(pattern);
}

const char *pattern_get_error(const TestPattern *pattern)
{
    const GError *error = pattern->eval ? pattern->eval->error : pattern->error;
    return error ? error->message : nullptr;
}

static char *format_result(const TestPattern *pattern, const char *result)
{
    return g_strdup(pattern_get_error(pattern) ? pattern_get_error(pattern) : result);
}

char *evaluate_integer(const char *text)
{
    g_autoptr(TestPattern) pattern = pattern_new("for %s repetitions {}", text);
    gint64 value = pattern->first ? eval_int(pattern->eval, pattern->first->amount) : 0;
    g_autofree char *result = g_strdup_printf("%" G_GINT64_FORMAT, value);
    return format_result(pattern, result);
}

char *evaluate_duration(const char *text)
{
    g_autoptr(TestPattern) pattern = pattern_new("task 0 computes for %s", text);
    Time duration = pattern->first ? eval_duration(pattern->eval, pattern->first->amount) : 0;
    g_autofree char *result = g_strdup_printf("%" G_GINT64_FORMAT, duration);
    return format_result(pattern, result);
}

char *evaluate_condition(const char *text)
{
    g_autofree char *choice = g_strdup_printf("1 if %s otherwise 0", text);
    return evaluate_integer(choice);
}

char *evaluate_real(const char *text)
{
    static const double counters[COUNTER_COUNT] = {[COUNTER_BYTES_SENT] = 100};
    g_autoptr(TestPattern) pattern = pattern_new("task 0 outputs %s", text);
    char result[G_ASCII_DTOSTR_BUF_SIZE] = "";
    if (pattern->first) {
        g_autofree double *captured = g_new(double, pattern->first->capture_count);
        eval_capture(pattern->eval, pattern->first, captured);
        double value =
            eval_captured(pattern->eval, pattern->first->items->value, captured, counters);
        g_ascii_formatd(result, sizeof result, "%.10g", value);
    }
    return format_result(pattern, result);
}

char *evaluate_ranges(const char *text)
{
    g_autoptr(TestPattern) pattern = pattern_new("for each each_value in %s {}", text);
    g_autoptr(GString) result = g_string_new(nullptr);
    if (pattern->first) {
        g_autoptr(Sequence) sequence = eval_sequence(pattern->eval, pattern->first->ranges);
        gint64 count = 0;
        for (gint64 value = 0; sequence_next(sequence, &value); count++)
            g_string_append_printf(result, "%s%" G_GINT64_FORMAT, count ? " " : "", value);
        CHECK_INT(sequence_get_length(sequence), count);
    }
    return format_result(pattern, result->str);
}

char *get_first_diagnostic(const char *text)
{
    g_autoptr(TestPattern) pattern = pattern_new_from_bytes(text, strlen(text));
    bool has_warning = pattern->program && pattern->program->warnings->len > 0;
    return format_result(pattern,
                         has_warning ? g_ptr_array_index(pattern->program->warnings, 0) : "ok");
}

void check_cases(Evaluator *evaluate, const TestCase *cases, gsize count)
{
    for (const TestCase *test_case = cases; test_case < cases + count; test_case++) {
        g_autofree char *actual = evaluate(test_case->text);
        bool condition = test_case->expected[0] == '!'
                             ? strstr(actual, test_case->expected + 1) != nullptr
                             : g_str_equal(actual, test_case->expected);
        CHECK(condition, "%.200s gave \"%s\", not \"%s\"", test_case->text, actual,
              test_case->expected);
    }
}

char *repeat_string(const char *text, guint repeat_count)
{
    GString *result = g_string_new(nullptr);
    for (guint i = 0; i < repeat_count; i++)
        g_string_append(result, text);
    return g_string_free(result, false);
}
