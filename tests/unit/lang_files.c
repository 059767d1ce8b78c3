/* Encodings and line ends of patterns, and FILE_DATA tables. */
#include "lang/language_limits.h"
#include "tests/unit/support/pattern.h"

#include <glib/gstdio.h>
#include <string.h>

#define BYTES(text) text, sizeof(text) - 1

TEST(line_ends_and_byte_order_mark_do_not_change_pattern)
{
    static const struct {
        const char *text;
        gsize length;
    } files[] = {
        {BYTES("# one\ntask 0 outputs \"\u00E9\nb\\\nc\"\n")},
        {BYTES("# one\r\ntask 0 outputs \"\u00E9\r\nb\\\r\nc\"\r\n")},
        {BYTES("# one\rtask 0 outputs \"\u00E9\rb\\\rc\"\r")},
        {BYTES("\xEF\xBB\xBF# one\nTASK\t0\tOutputs \"\u00E9\nb\\\nc\"")},
        {BYTES("# \xFF\0\"\r\u201C\xE9\ntask 0 outputs \"\u00E9\nb\\\nc\" #\0")},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(TestPattern) pattern = pattern_new_from_bytes(files[i].text, files[i].length);
        if (!CHECK(pattern->first, "%s", pattern_get_error(pattern)))
            continue;
        CHECK_TEXT(pattern->first->items->text, "\u00E9\nbc");
        CHECK_INT(pattern->first->line, 2);
        CHECK_INT(source_count_lines(pattern->source), 4);
        CHECK_INT(pattern->program->warnings->len, 0);
    }
}

TEST(utf16_source_is_rejected)
{
    g_autoptr(TestPattern) with_bom = pattern_new_from_bytes(BYTES("\xFF\xFE{\0}\0"));
    g_autoptr(TestPattern) without_bom = pattern_new_from_bytes(BYTES("\0{\0}"));
    CHECK_CONTAINS(pattern_get_error(with_bom), "UTF-16; save it as UTF-8");
    CHECK_CONTAINS(pattern_get_error(without_bom), "UTF-16; save it as UTF-8");
}

TEST(oversized_source_is_rejected)
{
    gsize length = ((gsize)MAX_SOURCE_MIB << 20) + 1;
    g_autofree char *text = g_malloc0(length);
    g_autoptr(TestPattern) pattern = pattern_new_from_bytes(text, length);
    CHECK_CONTAINS(pattern_get_error(pattern), "limit of 64 MiB");
}

/* `text` is a file's contents, then '|', then the arguments that follow its name. The call of
 * STATIC_FILE_DATA replaces each '@' in `form`. */
static char *read_table(Evaluator *evaluate, const char *name, const char *form, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "|", 2);
    g_autofree char *directory = g_dir_make_tmp(nullptr, nullptr);
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    CU_ASSERT(
        g_file_set_contents_full(path, parts[0], -1, G_FILE_SET_CONTENTS_NONE, 0600, nullptr));
    g_autofree char *call = g_strdup_printf("static_file_data(\"%s\", %s)", path, parts[1]);
    g_autoptr(GString) expression = g_string_new(form);
    g_string_replace(expression, "@", call, 0);
    char *result = evaluate(expression->str);
    CU_ASSERT(g_remove(path) == 0 && g_rmdir(directory) == 0);
    return result;
}

static char *read_integer_cell(const char *text)
{
    return read_table(evaluate_integer, "donn\u00E9es 1.dat", "@", text);
}

static char *read_real_cell(const char *text)
{
    return read_table(evaluate_real, "table.dat", "@", text);
}

static char *read_csv_cell(const char *text)
{
    return read_table(evaluate_real, "table.CSV", "@", text);
}

static char *read_tsv_cell(const char *text)
{
    return read_table(evaluate_real, "table.tsv", "@", text);
}

static char *read_milliseconds(const char *text)
{
    return read_table(evaluate_duration, "table.dat", "@ milliseconds", text);
}

TEST(separator_argument_selects_csv_rules)
{
    static const TestCase cases[] = {
        {"!row 1, column 2 (line 1): \"\" is an empty cell", "1,,3|2, 1, \",\""},
        {"3", "1,,3|3, 1, \",\""},
        {"!column 2 (line 1): \"\" is an empty cell", "1\t\t3|2, 1, \"\\t\""},
        {"3", "1\t\t3|3, 1, \"\\t\""},
        {"3", "\t\t3|3, 1, \"\\t\""},
        {"20", "\"Smith, J\",10,20|3, 1, \",\""},
        {"20", "halo east, 10 , 20|3, 1, \", \""},
        {"4096", "\" 4096\"|1, 1, \",\""},
        {"6", "1,,3;4,,6|3, 2, \",\", \";\""},
        {"2.5", "1,5;2,5|2, 1, \";\""},
        {"3", "1,,3|2, 1, \",;\""},
        {"3", "1\t\t3|2"},
        {"!specify the column separator", "1,5|1"},
        {"!has no column 2 in row 1; it has 1; the argument after the row", "1,5|2"},
    };
    CHECK_CASES(read_real_cell, cases);
}

TEST(csv_delimiter_is_detected_or_reported_as_ambiguous)
{
    static const TestCase cases[] = {
        {"2", "1,2\r\n3,4\r\n|2"},
        {"2", "1;2\n3;4|2"},
        {"2", "name\tsize\nSmith, J\t2|2, 2"},
        {"2", "1,\t2\n3,\t4|2"},
        {"2", "\"a;b\",2|2"},
        {"2.5", "size;time\n1,5;2,5|2, 2"},
        {"2.5", "sep=;\n1,5;2,5|2"},
        {"7", "7\n8|1"},
        {"2", "1 2|2, 1, \" \""},
        {"!both a comma and a semicolon could be the column separator", "1,5;2,5|1"},
        {"!both a comma and a semicolon", "Times, May\n1;2,5\n3;4,5|2, 2"},
        {"2", "a,b\nx;y,2|2, 2"},
        {"!both a comma and a tab", "1,5\t2,5|1"},
        {"!column separator or a decimal comma", "time\n1,5\n2|1, 2"},
        {"!row 2 (line 2): the file ends inside a quoted cell", "1,2\n3,\"4|1"},
        {"!row 2 (line 3): a quote (\") must enclose a whole cell", "1,2\n\n5\" disk,4|1"},
    };
    CHECK_CASES(read_csv_cell, cases);
    check_cases(read_tsv_cell, &(TestCase){"20", "halo east\t10\t20|3"}, 1);
}

TEST(csv_cells_keep_their_position_and_value)
{
    static const TestCase cases[] = {
        {"4", "1,2\n,\n\n3,4|2, 2"},
        {"2", "1,2,,\n3,4,,|-1"},
        {"!is an empty cell", "1,2,\n3,4,5|-1"},
        {"!row 2, column 2 (line 3): \"n/a\"", "\"two\nlines\",1\nx,n/a|2, 2"},
        {"0.125", "x;y\n1;0,125|2, 2"},
        {"1.5", "1,\"1,5\"|2"},
        {"4.096", "1,4.096|2"},
        {"4.096", "0.5;4.096|2"},
        {"!the period could be a thousands separator", "1;4.096|2"},
        {"!the comma could be a thousands separator or a decimal separator; write 4096",
         "1,\"4,096\"|2"},
        {"!remove any thousands separators", "1,\"1,234.5\"|2"},
        {"!\"5 \u00B5s<U+001B>\" is not a number", "1,5 \u00B5s\033|2"},
    };
    CHECK_CASES(read_csv_cell, cases);
}

TEST(table_fractions_count_in_durations)
{
    static const TestCase cases[] = {
        {"700000000", "0.7 2.9 1.5|1"},
        {"2900000000", "0.7 2.9 1.5|5/2"},
        {"1500000000", "0,7;1,5|2, 1, \";\""},
        {"!cannot be negative", "-0.5|1"},
    };
    CHECK_CASES(read_milliseconds, cases);
    g_autofree char *halved = read_table(evaluate_duration, "table.dat", "@/2 microseconds", "3|1");
    CHECK_TEXT(halved, "1500000");
}

static char *format_default_task_count(const char *text)
{
    g_autoptr(TestPattern) pattern = pattern_new("%s", text);
    return g_strdup_printf("%" G_GINT64_FORMAT,
                           program_find_named_tasks(pattern->program, nullptr, 0).count);
}

TEST(table_cells_raise_default_task_count)
{
    g_autofree char *count =
        read_table(format_default_task_count, "table.csv",
                   "for each row in {1, ..., 4} task @ synchronizes", "0,1\n0,41\n0,7\n0,2|2, row");
    CHECK_TEXT(count, "42");
}

TEST(file_data_reads_cells_and_reports_invalid_ones)
{
    static const TestCase cases[] = {
        {"4", "1 2\r\n3 4\r\n|-1, -1"},
        {"1", "\xEF\xBB\xBF"
              "1\t2|1"},
        {"3", "\n1 2\n \t\n3 4|1, 2"},
        {"2", "1, 2 ,3\n|2, 1, \",\""},
        {"4", "1,2;3,4\n|-1, -1, \",\", \";\""},
        {"3", "1,2\n,,\n \n3,4|1, 2, \",\""},
        {"3", "1 2\r\n3 4|1, 2, \" \", \"\\r\\n\""},
        {"10", "010|1"},
        {"-31", "-0x1F|1"},
        {"1000", "1e3|1"},
        {"!\"-2.75\" is a fraction, but an integer is required", "-2.75|1"},
        {"4096", "4096.0|1"},
        {"5", "+5|1"},
        {"9007199254740993", "9007199254740993|1"},
        {"!overflow", "1e30|1"},
        {"!1.dat, row 2, column 1 (line 3): \"n/a\" is not a number", "1\n\nn/a|1, 2"},
        {"!is not a number", "1,000|1"},
        {"!is not a number", "nan|1"},
        {"!is not a number", "12K|1"},
        {"!is not a number", "1e999|1"},
        {"!is not a number", "0x|1"},
        {"!is not a number", "-|1"},
        {"!is an empty cell", "1, ,3|2, 1, \",\""},
        {"!UTF-16", "\xFF\xFE"
                    "1|1"},
        {"!has no row 3; it has 2", "1\n2\n|1, 3"},
        {"!has no row 1; it has 0", "|1"},
        {"!has no column -3 in row 1; it has 2", "1 2|-3"},
        {"!other than 0", "1|0"},
    };
    CHECK_CASES(read_integer_cell, cases);
    check_cases(read_real_cell, &(TestCase){"2.75", "x 2.75|5/2"}, 1);
    check_cases(evaluate_integer,
                &(TestCase){"!cannot read no such.dat", "file_data(\"no such.dat\")"}, 1);
}
