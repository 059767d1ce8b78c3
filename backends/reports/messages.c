/* STEM.messages.csv: one row per received message, sender by sender. */
#include "backends/reports/reports.h"

#include "backends/io/format.h"
#include "sim/results/collective_messages.h"
#include "sim/results/timeline.h"

typedef struct {
    const Run *run;
    Sink *sink;
    const ShortString *site_cells; /* by Site.id: ",LINE,COLLECTIVE," */
    ShortString source_cell;       /* "SOURCE," */
} MessageTable;

static ShortString *format_site_cells(const GPtrArray *sites)
{
    ShortString *cells = g_new0(ShortString, sites->len);
    for (guint id = 0; id < sites->len; id++) {
        const Site *site = sites->pdata[id];
        cells[id].length = (guint8)g_snprintf(
            cells[id].text, sizeof cells[id].text, ",%u,%s,", site->line,
            op_kind_is_collective(site->kind) ? collective_get_type(site->kind)->name : "");
    }
    return cells;
}

static inline void write_row(const MessageTable *table, guint32 destination, gint64 bytes,
                             guint32 site_id, Time departed, Time arrived)
{
    char *out = append_short_string(sink_reserve(table->sink), &table->source_cell);
    out = append_int(append_string(append_small_uint(out, destination), ","), bytes);
    out = append_short_string(out, &table->site_cells[site_id]);
    out = append_exact_ns(append_string(append_exact_ns(out, departed), ","), arrived);
    sink_commit(table->sink, append_string(out, "\n"));
}

static void write_sends(const MessageTable *table, guint32 source)
{
    TaskCursor cursor = task_cursor_start(table->run, source, CURSOR_EVENTS);
    for (Op op; !table->sink->failed && task_cursor_next(&cursor, &op);)
        if (op.receive_completed != TIME_NEVER)
            write_row(table, op.peer, op.descriptor->bytes, op.descriptor->site->id,
                      op.transfer_times->departed, op.transfer_times->arrived);
}

static void write_collective_messages(const MessageTable *table, guint32 source)
{
    CollectiveMessageCursor cursor = collective_message_cursor_start(table->run, source);
    for (const CollectiveMessage *message;
         !table->sink->failed && (message = collective_message_cursor_next(&cursor));)
        write_row(table, message->receiver, message->bytes, message->site_id, message->departed,
                  message->arrived);
}

bool messages_write(const WriterContext *context, GError **error)
{
    const Run *run = context->run;
    Sink *sink = output_open_file(context->output, ".messages.csv", FILE_MAIN, error);
    if (!sink)
        return false;
    g_autofree ShortString *site_cells = format_site_cells(run->sites);
    MessageTable table = {.run = run, .sink = sink, .site_cells = site_cells};
    sink_puts(sink, "source,destination,bytes,line,collective,departed_ns,arrived_ns\n");
    for (guint32 source = 0; source < run->task_count; source++) {
        char text[2 * sizeof(ShortString)] = "";
        short_string_set(&table.source_cell, text, append_string(append_uint(text, source), ","));
        if (run->task_totals[source].messages_sent > 0)
            write_sends(&table, source);
        write_collective_messages(&table, source);
    }
    return sink_close(sink, error);
}
