#include "backends/visualization/page_json.h"
#include "sim/analysis/line_totals.h"
#include "sim/results/collective_messages.h"

static constexpr int MAX_LISTED_LINES = 200;
static constexpr int MAX_ARROWS = 50000;
static constexpr int ARROW_BYTES = 25;

static void write_totals(JsonWriter *json, const Run *run)
{
    json_break_line(json, 0);
    json_begin_object(json, "collectiveCounts");
    for (CollectiveKind kind = 0; kind < COLLECTIVE_KIND_COUNT; kind++)
        if (run->collective_counts[kind] > 0)
            json_write_int(json, collective_types[kind].name, run->collective_counts[kind]);
    json_end_object(json);
    json_write_int(json, "collectiveMessageCount", run->collective_message_count);
    json_write_int(json, "collectiveBytes", run->collective_bytes);
}

/* Returns the last line written. */
static guint32 write_summaries(JsonWriter *json, const GArray *summaries)
{
    guint32 line_count = 0, line = 0, last_written_line = 0;
    page_begin_long_array(json, "collectiveSummaries");
    for (guint i = 0; i < summaries->len; i++) {
        const CollectiveSummary *summary = &g_array_index(summaries, CollectiveSummary, i);
        line_count += summary->site->line != line;
        line = summary->site->line;
        if (line_count > MAX_LISTED_LINES)
            continue;
        last_written_line = line;
        json_begin_object(json, nullptr);
        json_write_int(json, "line", line);
        json_write_string(json, "name", summary->name.text);
        json_write_int(json, "minBytes", summary->min_bytes);
        json_write_int(json, "maxBytes", summary->max_bytes);
        json_write_string(json, "blockUnit", collective_summary_get_block_unit(summary));
        json_end_object(json);
    }
    json_end_array(json);
    json_write_int(json, "collectiveLineCount", line_count);
    return last_written_line;
}

static void write_algorithms(JsonWriter *json, const Run *run, guint32 last_line)
{
    g_autoptr(GArray) uses = line_algorithms_new(run);
    page_begin_long_array(json, "algorithms");
    for (guint i = 0; i < uses->len; i++) {
        const AlgorithmUse *use = &g_array_index(uses, AlgorithmUse, i);
        if (use->site->line > last_line)
            break;
        json_begin_object(json, nullptr);
        json_write_int(json, "line", use->site->line);
        json_write_string(json, "routine", use->routine);
        json_write_string(json, "name", use->algorithm);
        json_write_bool(json, "isAuto", use->is_auto);
        json_write_int(json, "minBytes", use->min_bytes);
        json_write_int(json, "maxBytes", use->max_bytes);
        json_end_object(json);
    }
    json_end_array(json);
}

static bool is_message_visible(const TimelineView *view, guint32 sender,
                               const CollectiveMessage *message)
{
    return timeline_view_has_transfer(view, sender, message->receiver, message->departed,
                                      message->arrived);
}

static gint64 count_visible_messages(const TimelineView *view)
{
    if (!view->is_partial)
        return view->run->collective_message_count;
    gint64 message_count = 0;
    for (guint32 sender = 0; sender < view->run->task_count; sender++) {
        CollectiveMessageCursor cursor = collective_message_cursor_start(view->run, sender);
        for (const CollectiveMessage *message; (message = collective_message_cursor_next(&cursor));)
            message_count += is_message_visible(view, sender, message);
    }
    return message_count;
}

static void write_messages(JsonWriter *json, const TimelineView *view)
{
    const Run *run = view->run;
    page_begin_long_array(json, "collectiveMessages");
    for (guint32 sender = 0; sender < run->task_count; sender++) {
        CollectiveMessageCursor cursor = collective_message_cursor_start(run, sender);
        for (const CollectiveMessage *message;
             (message = collective_message_cursor_next(&cursor));) {
            if (!is_message_visible(view, sender, message))
                continue;
            const Site *site = run->sites->pdata[message->site_id];
            json_begin_array(json, nullptr);
            json_write_int(json, nullptr, sender);
            json_write_int(json, nullptr, message->receiver);
            json_write_int(json, nullptr, site->line);
            json_write_time(json, nullptr, message->departed);
            json_write_time(json, nullptr, message->arrived);
            json_end_array(json);
        }
    }
    json_end_array(json);
}

void page_write_collectives(JsonWriter *json, const TimelineView *view, gint64 max_list_bytes)
{
    const Run *run = view->run;
    write_totals(json, run);
    write_algorithms(json, run, write_summaries(json, view->collectives));
    if (view->bars &&
        count_visible_messages(view) <= page_limit_count(MAX_ARROWS, max_list_bytes, ARROW_BYTES))
        write_messages(json, view);
}
