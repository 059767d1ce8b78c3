/* The JSON embedded in the page; page/data.js documents its schema. Each section has a bounded
 * size, and is written as members of the root object. Times are in nanoseconds. A list takes
 * about `max_list_bytes` at most, so that the page of a sweep can hold many runs. */
#pragma once

#include "backends/common/json_writer.h"
#include "backends/common/writer.h"
#include "backends/visualization/timeline_view.h"

/* The axes and colors, and the grid if there is one. page_operations.h writes the bars. */
void page_write_timeline(JsonWriter *json, const TimelineView *view);
void page_write_source_text(JsonWriter *json, const Source *source);
/* Statement ranges, and totals by line. */
void page_write_source(JsonWriter *json, const Run *run);
/* The critical path with its links, tasks and sensitivity; efficiencies and deadlock. */
void page_write_analysis(JsonWriter *json, const WriterContext *context, const TimelineView *view,
                         gint64 max_list_bytes);
/* The node of each task, if the run has nodes. */
void page_write_nodes(JsonWriter *json, const TimelineView *view, gint64 max_list_bytes);
/* The load of links and the queues of ports, over time. */
void page_write_links(JsonWriter *json, const Run *run, gint64 max_list_bytes);
/* The diagram of the machine, if it has links, for the time of `window`, which may be null. */
void page_write_network(JsonWriter *json, const TimelineView *view, const ViewWindow *window,
                        gint64 max_list_bytes, gint64 max_route_bytes);
/* Times by task, and the communication matrix. */
void page_write_traffic(JsonWriter *json, const TimelineView *view, gint64 max_list_bytes);
/* Counts, sizes and algorithms of the collectives, and the messages inside them. */
void page_write_collectives(JsonWriter *json, const TimelineView *view, gint64 max_list_bytes);
/* LOGS and OUTPUTS. Fails if the evaluation of one of their expressions fails. */
bool page_write_logs(JsonWriter *json, const WriterContext *context, gint64 max_list_bytes,
                     GError **error);

/* Truncates `text` to 4096 bytes and an ellipsis. */
void page_write_string(JsonWriter *json, const char *key, const char *text);
/* Returns a new copy of `message` whose locations in `source` have no directory, as a page must not
 * depend on it. `message` may be null. */
char *page_strip_source_directory(const char *message, const Source *source);
void page_write_link_name(JsonWriter *json, const char *key, const Run *run, guint32 link);
/* Rounds `value` to 10 significant digits. */
void page_write_real(JsonWriter *json, const char *key, double value);
/* Begins an array member on a new line. */
void page_begin_long_array(JsonWriter *json, const char *key);

/* Returns the number of items of `item_bytes` that fit in `max_bytes`, from 1 to `max_count`. */
static inline gint64 page_limit_count(gint64 max_count, gint64 max_bytes, gint64 item_bytes)
{
    return CLAMP(max_bytes / item_bytes, 1, max_count);
}

/* Returns the smallest stride that samples at most `max_count` of `count` items. */
static inline gint64 page_compute_stride(gint64 count, gint64 max_count)
{
    return MAX((count + max_count - 1) / max_count, 1);
}
