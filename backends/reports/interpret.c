/* OUTPUTS on standard output, and LOGS in STEM-RANK.log. */
#include "backends/reports/reports.h"

#include "backends/common/logs/comments.h"
#include "backends/common/logs/logs.h"
#include "backends/common/logs/number.h"
#include "backends/io/escape.h"
#include "backends/io/format.h"

#include <math.h>
#include <stdio.h>

/* The comments that identify a log are within this many bytes of its start. */
static constexpr int LOG_HEADER_BYTES = 512;
#define LOG_EXTENSION ".log"
#define SEPARATOR_LINE                                                                             \
    "###########################################################################\n"

static bool write_outputs(const WriterContext *context, GError **error)
{
    g_autoptr(OutputLines) lines = output_lines_new(context);
    g_autoptr(GError) evaluation_error = nullptr;
    Sink *sink = output_open_terminal(context->output);
    const OutputLine *line = nullptr;
    while (!sink->failed && (line = output_lines_next(lines, &evaluation_error))) {
        sink_write(sink, line->text, line->length);
        sink_write(sink, "\n", 1);
    }
    if (!evaluation_error)
        return sink_close(sink, error);
    sink_close(sink, nullptr);
    g_propagate_error(error, g_steal_pointer(&evaluation_error));
    return false;
}

/* Returns a new string: the last part of the prologue, which is the same in every file. */
static char *format_source_listing(const Source *source)
{
    GString *text = g_string_new("#\n# coNCePTuaL source code\n# ----------------------\n");
    for (guint32 line = 1; line <= source_count_lines(source); line++) {
        g_autofree char *quoted = source_get_line_text(source, line);
        g_string_append_printf(text, "#     %s\n", quoted);
    }
    return g_string_free(g_string_append(text, "#\n" SEPARATOR_LINE), false);
}

static void write_heading(Sink *sink, const char *heading)
{
    g_autofree char *line = escape_line(heading);
    g_autoptr(GString) text = g_string_new(line);
    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "\"", "\\\"", 0);
    /* ncptl-logextract treats a quote after any backslash as escaped. */
    sink_printf(sink, "\"%s%s\"", text->str, g_str_has_suffix(line, "\\") ? " " : "");
}

/* ncptl-logextract ends a table at a row that starts with a letter. */
static char *format_first_cell(char *out, double value)
{
    if (isnan(value))
        return append_string(out, "-nan");
    return value == INFINITY ? append_string(out, "1e+999") : number_format(out, value);
}

static void write_row(Sink *sink, const LogTable *table, gsize row)
{
    for (guint i = 0; i < table->column_count; i++) {
        const LogColumn *column = &table->columns[i];
        char *out = sink_reserve(sink);
        if (row < column->count)
            out = (i == 0 ? format_first_cell : number_format)(out, column->values[row]);
        *out = i + 1 < table->column_count ? ',' : '\n';
        sink_commit(sink, out + 1);
    }
}

static void write_table(Sink *sink, const LogTable *table)
{
    for (guint i = 0; i < table->column_count; i++) {
        write_heading(sink, table->columns[i].heading);
        sink_puts(sink, i + 1 < table->column_count ? "," : "\n");
    }
    for (guint i = 0; i < table->column_count; i++)
        sink_printf(sink, "\"(%s)\"%c", table->columns[i].function,
                    i + 1 < table->column_count ? ',' : '\n');
    for (gsize row = 0; row < table->row_count && !sink->failed; row++)
        write_row(sink, table, row);
}

static void write_epilogue(Sink *sink, const Run *run, guint32 task)
{
    sink_puts(sink, SEPARATOR_LINE);
    sink_puts(sink, run->deadlock_report ? "# Program aborted with the following error message:\n"
                                           "#     Deadlock, or messages left over\n"
                                         : "# Program exited normally.\n");
    char *out = append_string(sink_reserve(sink), "# Elapsed time: ");
    out = number_format(out, (double)run->task_totals[task].end / TIME_S);
    sink_commit(sink, append_string(out, " seconds\n" SEPARATOR_LINE));
}

/* Writes the logs sequentially, one for each task that has a table. */
typedef struct {
    const WriterContext *context;
    LogTables *tables;
    Comments *comments;
    const char *source;
    const LogTable *next; /* null after the last table or an evaluation error */
    GError *evaluation_error;
} LogFileWriter;

static void write_task_log(LogFileWriter *writer, Sink *sink)
{
    guint32 task = writer->next->task;
    sink_puts(sink, SEPARATOR_LINE
              "# ===================\n# coNCePTuaL log file\n# ===================\n");
    comments_write(writer->comments, task, sink);
    sink_puts(sink, writer->source);
    for (const char *separator = ""; writer->next && writer->next->task == task; separator = "\n") {
        sink_puts(sink, separator);
        write_table(sink, writer->next);
        writer->next = log_tables_next(writer->tables, &writer->evaluation_error);
    }
    if (!writer->evaluation_error)
        write_epilogue(sink, writer->context->run, task);
}

/* Writes the next task's log to its file, or all remaining logs to the output stream. */
static bool write_log_file(LogFileWriter *writer, GError **error)
{
    Output *output = writer->context->output;
    bool is_stream = output_is_stream(output);
    g_autofree char *suffix = g_strdup_printf("-%u" LOG_EXTENSION, writer->next->task);
    Sink *sink = output_open_file(output, suffix, is_stream ? FILE_MAIN : FILE_COMPANION, error);
    if (!sink)
        return false;
    do
        write_task_log(writer, sink);
    while (is_stream && writer->next && !sink->failed);
    return sink_close(sink, writer->evaluation_error ? nullptr : error);
}

static bool write_logs(const WriterContext *context, GError **error)
{
    g_autoptr(LogTables) tables = log_tables_new(context);
    g_autoptr(Comments) comments = comments_new(context);
    g_autofree char *source = format_source_listing(context->run->program->source);
    LogFileWriter writer = {context, tables, comments, source, nullptr, nullptr};
    writer.next = log_tables_next(tables, &writer.evaluation_error);
    bool ok = true;
    while (ok && writer.next)
        ok = write_log_file(&writer, error);
    if (!writer.evaluation_error)
        return ok;
    g_propagate_error(error, writer.evaluation_error);
    return false;
}

/* Reads the file's header, so that a log of coNCePTuaL itself or a renamed copy is not removed. */
static bool is_own_log_file(const char *path, const char *suffix)
{
    if (suffix[0] != '-' || !g_str_has_suffix(suffix, LOG_EXTENSION))
        return false;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char header[LOG_HEADER_BYTES + 1];
    header[fread(header, 1, LOG_HEADER_BYTES, file)] = '\0';
    (void)fclose(file);
    g_autofree char *task = g_strndup(suffix + 1, strlen(suffix + 1) - strlen(LOG_EXTENSION));
    return comments_match_task(header, task);
}

bool interpret_write(const WriterContext *context, GError **error)
{
    output_set_owned_files(context->output, is_own_log_file);
    return write_outputs(context, error) &&
           (!context->run->program->has_logs || write_logs(context, error));
}
