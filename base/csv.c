#include "base/csv.h"

#include <csv.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#define BLANKS " \t"

static constexpr int MAX_QUOTED_LENGTH = 40;

typedef struct {
    guint32 offset; /* in CsvTable.text */
    guint32 line;
} CsvCellEntry;

struct CsvTable {
    char *name;         /* valid UTF-8 */
    char delimiter;     /* 0 in a table from csv_table_split() */
    GString *text;      /* the cells in order, each followed by a NUL */
    GArray *cells;      /* CsvCellEntry */
    GArray *row_starts; /* guint32: the index of each row's first cell, then the cell count */
    guint32 used_column_count;
    bool has_decimal_point; /* some cell has a period that cannot be a thousands separator */
    guint32 current_line;   /* while the table is being built */
};

static CsvTable *csv_table_new(const Source *source, char delimiter)
{
    CsvTable *table = g_new(CsvTable, 1);
    *table = (CsvTable){
        .name = g_utf8_make_valid(source->name, -1),
        .delimiter = delimiter,
        .text = g_string_new(nullptr),
        .cells = g_array_new(false, false, sizeof(CsvCellEntry)),
        .row_starts = g_array_new(false, false, sizeof(guint32)),
        .current_line = 1,
    };
    g_array_append_val(table->row_starts, table->cells->len);
    return table;
}

void csv_table_free(CsvTable *table)
{
    if (!table)
        return;
    g_free(table->name);
    g_string_free(table->text, true);
    g_array_unref(table->cells);
    g_array_unref(table->row_starts);
    g_free(table);
}

static guint32 get_row_start(const CsvTable *table, guint32 row)
{
    return g_array_index(table->row_starts, guint32, row);
}

guint32 csv_table_count_rows(const CsvTable *table)
{
    return table->row_starts->len - 1;
}

guint32 csv_table_count_cells(const CsvTable *table)
{
    return table->cells->len;
}

guint32 csv_table_count_columns(const CsvTable *table, guint32 row)
{
    return get_row_start(table, row + 1) - get_row_start(table, row);
}

guint32 csv_table_count_used_columns(const CsvTable *table)
{
    return table->used_column_count;
}

CsvCell csv_table_get_cell(const CsvTable *table, guint32 row, guint32 column)
{
    guint32 index = get_row_start(table, row) + column;
    const CsvCellEntry *entry = &g_array_index(table->cells, CsvCellEntry, index);
    guint32 end = index + 1 < table->cells->len ? entry[1].offset : (guint32)table->text->len;
    return (CsvCell){table->text->str + entry->offset, end - entry->offset - 1, entry->line};
}

static const char *skip_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

/* Whether `text` is 1 to 3 digits, `separator` and 3 digits, like 4,096. */
static bool is_like_thousands(const char *text, char separator)
{
    const char *digits = skip_sign(text);
    gsize length = strspn(digits, G_CSET_DIGITS);
    return length >= 1 && length <= 3 && digits[0] != '0' && digits[length] == separator &&
           strspn(digits + length + 1, G_CSET_DIGITS) == 3 && digits[length + 4] == '\0';
}

/* Accepts a decimal point only. */
static bool parse_number(const char *text, gsize length, Number *number)
{
    const char *digits = skip_sign(text);
    if (!g_ascii_isdigit(*digits) && *digits != '.')
        return false;
    char *end = nullptr;
    errno = 0;
    *number = number_from_integer(
        g_ascii_strtoll(text, &end, g_ascii_tolower(digits[1]) == 'x' ? 16 : 10));
    if (end != text + length || errno != 0)
        *number = number_from_real(g_ascii_strtod(text, &end));
    return end == text + length && isfinite(number->real);
}

static void append_cell(CsvTable *table, const char *text, gsize length)
{
    while (length > 0 && g_ascii_isspace(text[length - 1]))
        length--;
    for (; length > 0 && g_ascii_isspace(*text); length--)
        text++;
    CsvCellEntry entry = {(guint32)table->text->len, table->current_line};
    g_array_append_val(table->cells, entry);
    g_string_append_c(g_string_append_len(table->text, text, (gssize)length), '\0');

    const char *cell = table->text->str + entry.offset;
    Number number;
    if (!table->has_decimal_point && strchr(cell, '.') && !is_like_thousands(cell, '.'))
        table->has_decimal_point = parse_number(cell, length, &number);
}

static void end_row(CsvTable *table)
{
    guint32 row = csv_table_count_rows(table);
    guint32 column_count = table->cells->len - get_row_start(table, row);
    guint32 used_count = column_count;
    while (used_count > 0 && csv_table_get_cell(table, row, used_count - 1).length == 0)
        used_count--;
    table->used_column_count = MAX(table->used_column_count, used_count);
    if (used_count > 0) {
        g_array_append_val(table->row_starts, table->cells->len);
    } else {
        g_string_truncate(table->text, table->text->len - column_count);
        g_array_set_size(table->cells, table->cells->len - column_count);
    }
}

/* A Source has only LF line ends, so CR as a row separator means LF. */
static bool is_row_separator(const char *row_separators, char byte)
{
    return byte && (strchr(row_separators, byte) || (byte == '\n' && strchr(row_separators, '\r')));
}

CsvTable *csv_table_split(const Source *source, const char *column_separators,
                          const char *row_separators)
{
    CsvTable *table = csv_table_new(source, '\0');
    const char *text = source->text;
    for (gsize begin = 0, end = 0; end <= source->length; end++) {
        bool ends_row = end == source->length || is_row_separator(row_separators, text[end]);
        if (ends_row || (text[end] && strchr(column_separators, text[end]))) {
            /* Blanks at the end of a row are no cell. */
            gsize content = begin;
            while (ends_row && content < end && g_ascii_isspace(text[content]))
                content++;
            if (content < end)
                append_cell(table, text + content, end - content);
            begin = end + 1;
        }
        if (ends_row)
            end_row(table);
        table->current_line += text[end] == '\n';
    }
    return table;
}

static void on_field_end(void *text, size_t length, void *table)
{
    append_cell(table, text, length);
}

static void on_record_end(int, void *table)
{
    end_row(table);
}

/* Passes one line at a time, so that `current_line` locates cells and errors. libcsv's hook for row
 * terminators takes no context, so `row_separators` are translated to LF instead. */
static bool parse_lines(CsvTable *table, struct csv_parser *parser, const Source *source,
                        guint32 first_line, const char *row_separators)
{
    g_autoptr(GString) line = g_string_new(nullptr);
    for (guint32 number = first_line; number <= source_count_lines(source); number++) {
        table->current_line = number;
        g_string_truncate(line, 0);
        for (gsize i = g_array_index(source->line_starts, guint32, number - 1); i < source->length;
             i++) {
            char byte = source->text[i];
            if (is_row_separator(row_separators, byte))
                g_string_append_c(line, '\n');
            else
                g_string_append_c(line, byte == '\n' ? ' ' : byte);
            if (byte == '\n')
                break;
        }
        if (csv_parse(parser, line->str, line->len, on_field_end, on_record_end, table) < line->len)
            return false;
    }
    return true;
}

static CsvTable *parse_with_delimiter(const Source *source, char delimiter, guint32 first_line,
                                      const char *row_separators, GError **error)
{
    g_autoptr(CsvTable) table = csv_table_new(source, delimiter);
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_realloc_func(&parser, g_realloc); /* aborts, so every error is a syntax error */
    csv_set_free_func(&parser, g_free);
    csv_set_blk_size(&parser, source->length + 1); /* the buffer would grow in linear steps */

    bool is_parsed = parse_lines(table, &parser, source, first_line, row_separators);
    bool is_complete = is_parsed && csv_fini(&parser, on_field_end, on_record_end, table) == 0;
    csv_free(&parser);
    if (is_complete)
        return g_steal_pointer(&table);
    g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN, "%s, row %u (line %u): %s", table->name,
                csv_table_count_rows(table) + 1, table->current_line,
                is_parsed ? "the file ends inside a quoted cell; add the closing quote (\")"
                          : "a quote (\") must enclose a whole cell, and be doubled inside one");
    return nullptr;
}

/* How well a delimiter explains a file, in ascending order. */
typedef enum {
    DELIMITER_INVALID,   /* the quotes do not parse */
    DELIMITER_ABSENT,    /* one column */
    DELIMITER_IRREGULAR, /* the rows differ in length */
    DELIMITER_REGULAR,
} DelimiterScore;

static DelimiterScore score_delimiter(const CsvTable *table)
{
    if (!table)
        return DELIMITER_INVALID;
    guint32 row_count = csv_table_count_rows(table);
    if (csv_table_count_cells(table) == row_count)
        return DELIMITER_ABSENT;
    for (guint32 row = 1; row < row_count; row++)
        if (csv_table_count_columns(table, row) != csv_table_count_columns(table, 0))
            return DELIMITER_IRREGULAR;
    return DELIMITER_REGULAR;
}

/* Whether a comma-separated table could be one column with a heading, above numbers like 1,5. */
static bool is_like_decimal_comma_column(const CsvTable *table)
{
    Number number;
    CsvCell heading = csv_table_get_cell(table, 0, 0);
    if (table->delimiter != ',' || table->used_column_count != 2 ||
        csv_table_count_columns(table, 0) != 1 ||
        parse_number(heading.text, heading.length, &number))
        return false;
    for (guint32 row = 1; row < csv_table_count_rows(table); row++) {
        for (guint32 column = 0; column < csv_table_count_columns(table, row); column++) {
            CsvCell cell = csv_table_get_cell(table, row, column);
            if (!parse_number(cell.text, cell.length, &number) || !number.is_integer)
                return false;
        }
    }
    return true;
}

/* Whether some cell looks like two numbers that `delimiter` separates. */
static bool has_delimiter_between_digits(const CsvTable *table, char delimiter)
{
    const char *text = table->text->str;
    for (gsize i = 1; i < table->text->len; i++)
        if (text[i] == delimiter && g_ascii_isdigit(text[i - 1]) &&
            g_ascii_isdigit(*skip_sign(text + i + 1)))
            return true;
    return false;
}

static CsvTable *parse_with_detection(const Source *source, const char *row_separators,
                                      GError **error)
{
    static const struct {
        char delimiter;
        const char *name;
    } candidates[] = {{',', "a comma"}, {';', "a semicolon"}, {'\t', "a tab"}};

    g_autoptr(CsvTable) best_table = nullptr;
    const char *best_name = nullptr;
    const char *tied_name = nullptr;
    DelimiterScore best_score = DELIMITER_INVALID;
    for (gsize i = 0; i < G_N_ELEMENTS(candidates); i++) {
        char delimiter = candidates[i].delimiter;
        /* Tabs that occur only around cells are padding. */
        if (delimiter == '\t' && best_table &&
            !memchr(best_table->text->str, '\t', best_table->text->len) &&
            best_score > DELIMITER_ABSENT)
            break;
        g_autoptr(CsvTable) table =
            parse_with_delimiter(source, delimiter, 1, row_separators, nullptr);
        DelimiterScore score = score_delimiter(table);
        if (score > best_score) {
            csv_table_free(best_table);
            best_table = g_steal_pointer(&table);
            best_score = score;
            best_name = candidates[i].name;
            tied_name = nullptr;
        } else if (score > DELIMITER_ABSENT &&
                   (score == best_score || has_delimiter_between_digits(best_table, delimiter))) {
            tied_name = candidates[i].name;
        }
    }
    if (!best_table) { /* report the error for the delimiter that occurs first */
        char delimiter = source->text[strcspn(source->text, ",;\t")];
        return parse_with_delimiter(source, delimiter ? delimiter : ',', 1, row_separators, error);
    }
    if (tied_name)
        g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN,
                    "%s is ambiguous: both %s and %s could be the column separator",
                    best_table->name, best_name, tied_name);
    else if (best_score == DELIMITER_IRREGULAR && is_like_decimal_comma_column(best_table))
        g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN,
                    "%s is ambiguous: a comma could be the column separator or a decimal comma",
                    best_table->name);
    else
        return g_steal_pointer(&best_table);
    return nullptr;
}

CsvTable *csv_table_parse(const Source *source, char delimiter, const char *row_separators,
                          GError **error)
{
    /* Excel takes the delimiter from a first line such as "sep=;", and does not show that line. */
    const gsize prefix_length = strlen("sep=");
    const char *text = source->text;
    if (g_str_has_prefix(text, "sep=") && text[prefix_length] && text[prefix_length + 1] == '\n')
        return parse_with_delimiter(source, delimiter ? delimiter : text[prefix_length], 2,
                                    row_separators, error);
    if (delimiter == CSV_DETECT_DELIMITER)
        return parse_with_detection(source, row_separators, error);
    return parse_with_delimiter(source, delimiter, 1, row_separators, error);
}

bool csv_table_set_cell_error(const CsvTable *table, guint32 row, guint32 column, GError **error,
                              const char *message)
{
    CsvCell cell = csv_table_get_cell(table, row, column);
    g_autofree char *text = g_utf8_make_valid(cell.text, MIN(cell.length, MAX_QUOTED_LENGTH));
    g_autoptr(GString) quoted = g_string_new(nullptr);
    for (const char *cursor = text; *cursor; cursor = g_utf8_next_char(cursor)) {
        gunichar code_point = g_utf8_get_char(cursor);
        if (code_point == ' ' || g_unichar_isgraph(code_point))
            g_string_append_unichar(quoted, code_point);
        else
            g_string_append_printf(quoted, "<U+%04X>", code_point);
    }
    g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN, "%s, row %u, column %u (line %u): \"%s%s\" %s",
                table->name, row + 1, column + 1, cell.line, quoted->str,
                cell.length > MAX_QUOTED_LENGTH ? "..." : "", message);
    return false;
}

bool csv_table_set_row_error(const CsvTable *table, guint32 row, GError **error, const char *format,
                             ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN, "%s, row %u (line %u): %s", table->name,
                row + 1, csv_table_get_cell(table, row, 0).line, message);
    return false;
}

/* Returns a new message about a cell for which is_like_thousands() holds. */
static char *format_ambiguity(const char *text, char separator)
{
    int length = (int)(strchr(text, separator) - text);
    const char *fraction = text + length + 1;
    return g_strdup_printf("is ambiguous: the %s could be a thousands separator or a decimal "
                           "separator; write %.*s%s, or %s0 for the fraction",
                           separator == ',' ? "comma" : "period", length, text, fraction, text);
}

static const char *explain_invalid_number(const CsvTable *table, CsvCell cell)
{
    if (cell.length == 0)
        return "is an empty cell, not a number";
    const char *digits = skip_sign(cell.text);
    bool has_only_digits_and_separators = !digits[strspn(digits, G_CSET_DIGITS ".,;'" BLANKS)];
    if (!g_ascii_isdigit(*digits) || !has_only_digits_and_separators)
        return "is not a number such as 1000, 2.5 or 0x1F";
    return table->delimiter && !strchr(digits, ';')
               ? "is not a number such as 1000, 2.5 or 0x1F; remove any thousands separators, or "
                 "specify the column separator"
               : "is not a number such as 1000, 2.5 or 0x1F; if it is several cells, specify the "
                 "column separator";
}

bool csv_table_read_number(const CsvTable *table, guint32 row, guint32 column, Number *number,
                           GError **error)
{
    CsvCell cell = csv_table_get_cell(table, row, column);
    const char *comma = table->delimiter ? strchr(cell.text, ',') : nullptr;
    /* Spreadsheets write semicolons in the locales that group thousands with a period. */
    bool may_group_with_period = table->delimiter == ';' && !table->has_decimal_point;
    char separator = comma ? ',' : '.';
    if ((comma || may_group_with_period) && is_like_thousands(cell.text, separator)) {
        g_autofree char *message = format_ambiguity(cell.text, separator);
        return csv_table_set_cell_error(table, row, column, error, message);
    }
    g_autofree char *with_point = comma ? g_memdup2(cell.text, cell.length + 1) : nullptr;
    if (comma)
        with_point[comma - cell.text] = '.';
    return parse_number(comma ? with_point : cell.text, cell.length, number) ||
           csv_table_set_cell_error(table, row, column, error, explain_invalid_number(table, cell));
}
