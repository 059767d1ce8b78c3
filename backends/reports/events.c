/* STEM.csv: one row per operation, task by task. */
#include "backends/reports/reports.h"

#include "backends/common/operation_sizes.h"
#include "backends/io/escape.h"
#include "backends/io/format.h"

/* Preformatted cells that are the same in many rows of a site. */
typedef struct {
    ShortString kind_and_line;      /* ",send,12," */
    const OpDescriptor *descriptor; /* of the latest message */
    char payload[80];               /* its ",BYTES,TAG," */
    guint8 payload_length;
    const char *region; /* of the innermost enclosing region, or null */
} SiteCells;

typedef struct {
    const Run *run;
    Sink *sink;
    SiteCells *sites; /* by Site.id */
    bool has_region_column;
} EventTable;

/* Adds the text of each region's cell to `region_cells`, which owns it. */
static SiteCells *format_sites(const Run *run, GPtrArray *region_cells)
{
    SiteCells *cells = g_new0(SiteCells, run->sites->len);
    for (guint id = 0; id < run->sites->len; id++) {
        const Site *site = run->sites->pdata[id];
        char text[2 * sizeof(ShortString)] = ",";
        char *end = append_string(append_string(text + 1, site->mnemonic), ",");
        short_string_set(&cells[id].kind_and_line, text,
                         append_string(append_uint(end, site->line), ","));
        if (site->is_region) {
            g_ptr_array_add(region_cells, escape_csv(site->name));
            cells[id].region = region_cells->pdata[region_cells->len - 1];
        } else if (site->parent) {
            cells[id].region = cells[site->parent->id].region;
        }
    }
    return cells;
}

/* Returns the number of operations before the task's last completed await. A later asynchronous
 * receive never completes. */
static gint64 count_awaited_operations(const Run *run, guint32 task)
{
    if (!run->deadlock_report)
        return G_MAXINT64;
    gint64 awaited_count = 0;
    TaskCursor cursor = task_cursor_start(run, task, CURSOR_EVENTS);
    Op op;
    for (gint64 index = 0; task_cursor_next(&cursor, &op); index++)
        if (op.descriptor->kind == OP_WAIT_ALL && !op.deadlocked)
            awaited_count = index;
    return awaited_count;
}

/* The columns from `peer` to `collective_id`, each followed by its comma. */
static char *format_message(char *out, const Op *op, SiteCells *cells, bool is_received)
{
    if (cells->descriptor != op->descriptor) {
        char *end = append_int(append_string(cells->payload, ","), op->descriptor->bytes);
        end = append_string(append_int(append_string(end, ","), op->descriptor->tag), ",");
        cells->payload_length = (guint8)(end - cells->payload);
        cells->descriptor = op->descriptor;
    }
    out = append_small_uint(out, op->peer);
    memcpy(out, cells->payload, sizeof cells->payload); /* a constant size is faster */
    out += cells->payload_length;
    return append_string(is_received ? append_int(out, op->id) : out, ",,");
}

static char *format_collective(char *out, const Op *op)
{
    const OpDescriptor *descriptor = op->descriptor;
    guint32 root = op_get_root(op);
    out = append_string(root == NO_TASK ? out : append_uint(out, root), ",");
    out = append_string(append_int(out, op_get_bytes(op)), ",");
    out = append_string(
        descriptor->kind == OP_MCAST ? append_int(out, descriptor->operands->tag) : out, ",,");
    return append_string(append_int(out, op->id + 1), ",");
}

static char *format_details(char *out, const Op *op, SiteCells *cells, bool is_awaited)
{
    switch (op->descriptor->kind) {
    case OP_SEND:
        return format_message(out, op, cells, op->receive_completed != TIME_NEVER);
    case OP_RECEIVE:
        return format_message(out, op, cells, op->descriptor->async ? is_awaited : !op->deadlocked);
    default:
        return op_kind_is_collective(op->descriptor->kind) ? format_collective(out, op)
                                                           : append_string(out, ",,,,,");
    }
}

/* The last formatted time. Most operations start at the time at which their predecessor ends. */
typedef struct {
    Time time;
    ShortString cell;
} TimeCellCache;

static inline char *format_time(char *out, Time time, TimeCellCache *cache)
{
    if (time == cache->time)
        return append_short_string(out, &cache->cell);
    char *end = append_string(append_exact_ns(out, time), ",");
    cache->time = time;
    short_string_set(&cache->cell, out, end);
    return end;
}

/* Writes the columns from `stuck` on, and commits the row. */
static inline void end_row(const EventTable *table, char *out, const Op *op, const SiteCells *cells)
{
    *out++ = op->deadlocked ? '1' : '0';
    if (G_UNLIKELY(table->has_region_column)) {
        sink_commit(table->sink, append_string(out, ","));
        if (cells->region)
            sink_puts(table->sink, cells->region);
        out = sink_reserve(table->sink);
    }
    sink_commit(table->sink, append_string(out, "\n"));
}

static void write_task(const EventTable *table, guint32 task)
{
    char digits[2 * sizeof(ShortString)] = "";
    ShortString task_cell;
    short_string_set(&task_cell, digits, append_uint(digits, task));
    TimeCellCache cache = {.time = TIME_NEVER};
    gint64 awaited_count = count_awaited_operations(table->run, task);
    TaskCursor cursor = task_cursor_start(table->run, task, CURSOR_EVENTS);
    Op op;
    for (gint64 index = 0; task_cursor_next(&cursor, &op) && !table->sink->failed; index++) {
        if (op.descriptor->kind == OP_NEWSTMT)
            continue;
        char *out = append_short_string(sink_reserve(table->sink), &task_cell);
        SiteCells *cells = &table->sites[op.descriptor->site->id];
        out = format_time(append_short_string(out, &cells->kind_and_line), op.posted, &cache);
        out = format_time(out, op.completed, &cache);
        out = format_details(out, &op, cells, index < awaited_count);
        end_row(table, out, &op, cells);
    }
}

bool events_write(const WriterContext *context, GError **error)
{
    Sink *sink = output_open_file(context->output, ".csv", FILE_MAIN, error);
    if (!sink)
        return false;
    g_autoptr(GPtrArray) region_cells = g_ptr_array_new_with_free_func(g_free);
    g_autofree SiteCells *sites = format_sites(context->run, region_cells);
    EventTable table = {context->run, sink, sites, .has_region_column = region_cells->len > 0};
    sink_puts(sink, "task,kind,line,posted_ns,completed_ns,peer,bytes,tag,message_id,"
                    "collective_id,stuck");
    sink_puts(sink, table.has_region_column ? ",region\n" : "\n");
    for (guint32 task = 0; task < context->run->task_count; task++)
        write_task(&table, task);
    return sink_close(sink, error);
}
