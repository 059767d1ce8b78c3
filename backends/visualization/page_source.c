#include "backends/common/analysis_json.h"
#include "backends/visualization/page_json.h"
#include "sim/analysis/line_totals.h"

static constexpr int MAX_SOURCE_LINES = 5000;
static constexpr int MAX_SOURCE_BYTES = 512 * 1024;

/* Whether the line has over 1% of the critical path, or of one cause of waiting. */
static bool is_significant(const LineTotals *line, const Run *run)
{
    for (WaitCause cause = 0; cause < WAIT_COUNT; cause++)
        if (line->breakdown.waiting[cause] > run->analysis->total.waiting[cause] / 100)
            return true;
    return breakdown_sum_path(&line->breakdown) > run->end / 100;
}

static void write_breakdown(JsonWriter *json, const TimeBreakdown *breakdown)
{
    json_write_costs(json, "path", breakdown->path);
    json_write_waits(json, "waiting", breakdown->waiting);
}

static void write_line_totals(JsonWriter *json, const LineTotals *line)
{
    json_begin_object(json, nullptr);
    json_write_int(json, "line", line->line);
    json_write_int(json, "operationCount", line->totals.count);
    json_write_int(json, "messageCount", line->totals.messages);
    json_write_int(json, "bytes", line->totals.bytes);
    json_write_time(json, "time", line->totals.time);
    write_breakdown(json, &line->breakdown);
    json_end_object(json);
}

static guint32 count_listed_lines(const Source *source)
{
    guint32 line_count = MIN(source_count_lines(source), MAX_SOURCE_LINES);
    if (source->length > MAX_SOURCE_BYTES)
        line_count = MIN(line_count, source_get_line_number(source, MAX_SOURCE_BYTES));
    return line_count;
}

void page_write_source_text(JsonWriter *json, const Source *source)
{
    guint32 line_count = count_listed_lines(source);
    json_write_int(json, "sourceLineCount", source_count_lines(source));
    page_begin_long_array(json, "source");
    for (guint32 i = 0; i < line_count; i++) {
        g_autofree char *text = source_get_line_text(source, i + 1);
        page_write_string(json, nullptr, text);
    }
    json_end_array(json);
}

/* For each line on which operations or loops start, the line on which they end. */
static void write_statement_ranges(JsonWriter *json, const Run *run, guint32 line_count)
{
    g_autofree guint32 *last_lines = g_new0(guint32, line_count + 1);
    for (guint i = 0; i < run->sites->len; i++) {
        const Site *site = run->sites->pdata[i];
        if (site->kind != OP_NEWSTMT && site->line <= line_count) {
            guint32 end = source_get_line_number(run->program->source, site->span.end - 1);
            last_lines[site->line] = MAX(last_lines[site->line], end);
        }
    }
    page_begin_long_array(json, "statementRanges");
    for (guint32 line = 1; line <= line_count; line++) {
        if (last_lines[line] > 0) {
            json_begin_array(json, nullptr);
            json_write_int(json, nullptr, line);
            json_write_int(json, nullptr, last_lines[line]);
            json_end_array(json);
        }
    }
    json_end_array(json);
}

void page_write_source(JsonWriter *json, const Run *run)
{
    guint32 line_count = count_listed_lines(run->program->source);
    write_statement_ranges(json, run, line_count);
    g_autoptr(GArray) lines = line_totals_new(run);
    page_begin_long_array(json, "lines");
    for (guint i = 0; i < lines->len; i++) {
        const LineTotals *line = &g_array_index(lines, LineTotals, i);
        if (line->line <= line_count || is_significant(line, run))
            write_line_totals(json, line);
    }
    json_end_array(json);
    json_begin_object(json, "total");
    write_breakdown(json, &run->analysis->total);
    json_end_object(json);
}
