/* A job's log has any number of tables among other text. Each has a title, a header and rows. Only
 * the title identifies the benchmark: osu_latency 7.5 and osu_allreduce print the same header. */
#include "sim/calibration/benchmark_output.h"

#include <string.h>

#define EXPECTED_INPUT                                                                             \
    "expected the output of osu_latency, osu_bw or IMB PingPong, with a title such as '# OSU MPI " \
    "Latency Test', a header such as '# Size Latency (us)' and a row for each size"

static constexpr gint64 MAX_MESSAGE_BYTES = (gint64)1 << 40;
static constexpr double MIN_VALUE = 1e-3;
static constexpr double MAX_VALUE = 1e9;

typedef struct {
    BenchmarkKind kind;
    const char *title, *header; /* regular expressions */
    guint value_column;
    bool requires_title; /* unsupported benchmarks commonly print this header too */
} TableFormat;

#define OSU_TITLE(name) "^#\\s*(OSU|OMB Python) (MPI|NCCL)(-\\w+)? " name " Test"
#define OSU_HEADER(column) "^#\\s*Size( \\(B\\))?\\s+" column

static const TableFormat table_formats[] = {
    {BENCHMARK_LATENCY, OSU_TITLE("Latency"), OSU_HEADER("Latency ?\\(us\\)"), 1, false},
    {BENCHMARK_LATENCY, OSU_TITLE("Latency"), OSU_HEADER("Avg Latency ?\\(us\\)"), 1, true},
    {BENCHMARK_BANDWIDTH, OSU_TITLE("Bandwidth"), OSU_HEADER("Bandwidth ?\\(MB/s\\)"), 1, false},
    {BENCHMARK_LATENCY, "^#\\s*Benchmarking PingPong", "^#bytes\\s+#repetitions\\s+t\\[usec\\]", 2,
     false},
};

static const char *const value_descriptions[BENCHMARK_KIND_COUNT] = {
    [BENCHMARK_LATENCY] = "a time in microseconds",
    [BENCHMARK_BANDWIDTH] = "a bandwidth in MB/s",
};

typedef enum {
    REGEX_RANK_PREFIX,
    REGEX_TITLE,
    REGEX_HEADER,
    REGEX_ROW,
    REGEX_SKIPPED_ROW,
    REGEX_COUNT,
} RegexId;

static const char *const regex_patterns[REGEX_COUNT] = {
    /* Of mpirun --tag-output, mpiexec -prepend-rank and srun --label. */
    [REGEX_RANK_PREFIX] = "^\\s*(\\[\\d+,\\d+\\]<stdout>:|\\[\\d+\\] |\\d+: )",
    [REGEX_TITLE] = "^#\\s*((OSU|OMB) .*Test|Benchmarking )",
    [REGEX_HEADER] = "^#\\s*(Size\\s|bytes\\s|repetitions\\s)",
    /* Excludes sentences such as "3 more processes have sent help message". */
    [REGEX_ROW] = "^[-+]?\\d[\\d.,;]*[a-zA-Z]{0,3}($|\\s+\\S+$|\\s+[-+]?\\d)",
    /* IMB's rows for sizes that it could not measure. */
    [REGEX_SKIPPED_ROW] = "out-of-mem|time-out|int-overflow",
};

typedef struct {
    const Source *source;
    guint file_index;
    GArray *measurements;
    GRegex *regexes[REGEX_COUNT];
    guint32 line;
    char *title;               /* the latest, or null */
    const TableFormat *format; /* of the current table; null if unsupported or outside a table */
    guint32 title_line;
    guint32 unsupported_line; /* the title or header of the first unsupported table, or 0 */
    guint32 header_line;      /* of the last supported table, or 0 */
} Parser;

static bool matches(const Parser *parser, RegexId id, const char *text)
{
    return g_regex_match(parser->regexes[id], text, 0, nullptr);
}

static Span get_line_span(const Parser *parser, guint32 line)
{
    return (Span){g_array_index(parser->source->line_starts, guint32, line - 1), G_MAXUINT32};
}

static const TableFormat *find_table_format(const char *title, const char *header)
{
    for (gsize i = 0; i < G_N_ELEMENTS(table_formats); i++) {
        const TableFormat *format = &table_formats[i];
        if (g_regex_match_simple(format->header, header, 0, 0) &&
            (title ? g_regex_match_simple(format->title, title, 0, 0) : !format->requires_title))
            return format;
    }
    return nullptr;
}

static void parse_header(Parser *parser, const char *text)
{
    parser->format = find_table_format(parser->title, text);
    if (parser->format)
        parser->header_line = parser->line;
    else if (parser->unsupported_line == 0)
        parser->unsupported_line = parser->title ? parser->title_line : parser->line;
}

static bool parse_row(Parser *parser, const char *text, GError **error)
{
    g_auto(GStrv) fields = g_strsplit_set(text, " \t", 0);
    const char *size = fields[0], *value = "";
    for (guint i = 1, column = 0; fields[i] && column < parser->format->value_column; i++)
        if (*fields[i] && ++column == parser->format->value_column)
            value = fields[i];

    const Source *source = parser->source;
    Span span = get_line_span(parser, parser->line);
    Measurement measurement = {.kind = parser->format->kind, .file_index = parser->file_index};
    if (!g_ascii_string_to_signed(size, 10, 0, MAX_MESSAGE_BYTES, &measurement.bytes, nullptr))
        return source_set_error(source, span, error,
                                "expected a size in bytes, up to 1 TiB, in column 1");
    char *end = nullptr;
    measurement.value = g_ascii_strtod(value, &end);
    bool is_number = *value && !*end;
    /* osu_bw prints 0.00 for a rate below 5 kB/s. */
    if (measurement.kind == BENCHMARK_BANDWIDTH && is_number &&
        (measurement.value == 0 || measurement.bytes == 0))
        return true;
    if (!is_number || !(measurement.value >= MIN_VALUE && measurement.value <= MAX_VALUE))
        return source_set_error(
            source, span, error, "expected %s in column %u: a positive number such as 1.25",
            value_descriptions[measurement.kind], parser->format->value_column + 1);
    if (parser->measurements->len == MAX_MEASUREMENT_COUNT)
        return source_set_error(source, span, error,
                                "the files exceed the limit of %d measurements",
                                MAX_MEASUREMENT_COUNT);
    g_array_append_val(parser->measurements, measurement);
    return true;
}

static bool parse_line(Parser *parser, GError **error)
{
    g_autofree char *line = source_get_line_text(parser->source, parser->line);
    if (!parser->format && !strchr(line, '#'))
        return true;
    g_autofree char *text =
        g_regex_replace_literal(parser->regexes[REGEX_RANK_PREFIX], line, -1, 0, "", 0, nullptr);
    g_strstrip(text);
    if (matches(parser, REGEX_TITLE, text)) {
        g_free(parser->title);
        parser->title = g_steal_pointer(&text);
        parser->title_line = parser->line;
        parser->format = nullptr;
    } else if (matches(parser, REGEX_HEADER, text)) {
        parse_header(parser, text);
    } else if (parser->format && matches(parser, REGEX_ROW, text) &&
               !matches(parser, REGEX_SKIPPED_ROW, text)) {
        return parse_row(parser, text, error);
    }
    return true;
}

static bool report_no_rows(const Parser *parser, GError **error)
{
    const Source *source = parser->source;
    if (parser->header_line > 0)
        return source_set_error(source, get_line_span(parser, parser->header_line), error,
                                "this table has no rows; " EXPECTED_INPUT);
    if (parser->unsupported_line > 0)
        return source_set_error(source, get_line_span(parser, parser->unsupported_line), error,
                                "cannot calibrate from this benchmark; " EXPECTED_INPUT);
    g_autofree char *name = g_utf8_make_valid(source->name, -1);
    g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN, "%s has no benchmark table; " EXPECTED_INPUT,
                name);
    return false;
}

bool benchmark_output_parse(const Source *source, guint file_index, GArray *measurements,
                            GError **error)
{
    Parser parser = {.source = source, .file_index = file_index, .measurements = measurements};
    for (RegexId id = 0; id < REGEX_COUNT; id++)
        parser.regexes[id] = g_regex_new(regex_patterns[id], 0, 0, nullptr);
    guint initial_count = measurements->len;
    bool ok = true;
    for (parser.line = 1; ok && parser.line <= source_count_lines(source); parser.line++)
        ok = parse_line(&parser, error);
    ok = ok && (measurements->len > initial_count || report_no_rows(&parser, error));
    for (RegexId id = 0; id < REGEX_COUNT; id++)
        g_regex_unref(parser.regexes[id]);
    g_free(parser.title);
    return ok;
}
