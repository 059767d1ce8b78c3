#include "backends/visualization/page_data.h"

#include "backends/visualization/caption.h"
#include "backends/visualization/page_operations.h"
#include "sim/models/network.h"

#include <math.h>

static constexpr int MAX_OPERATION_COUNT = 1 << 20;
static constexpr int MAX_TASK_COUNT = 1 << 17;
/* Leaves 4 MB of a 20 MB page for the other sections. */
static constexpr gint64 MAX_ENCODED_BYTES = 16'000'000;
/* Routes take up to this much of what the operations leave unused, and at least the minimum. */
static constexpr gint64 MIN_ROUTE_BYTES = 600'000;
static constexpr gint64 MAX_ROUTE_BYTES = 3'000'000;
/* Typical sizes in the JSON. */
static constexpr int OPERATION_BYTES = 10;
static constexpr int CELL_BYTES = 13;
static constexpr int MIN_CELL_COUNT = 64;
/* Each list other than the timeline takes at most this fraction of the document. */
static constexpr int LIST_SHARE_DIVISOR = 8;

static TimelineViewLimits compute_limits(gint64 max_bytes)
{
    guint32 max_cells = (guint32)page_limit_count(256 * 1024, max_bytes, CELL_BYTES);
    max_cells = MAX(max_cells, MIN_CELL_COUNT);
    return (TimelineViewLimits){
        .max_bar_operations = page_limit_count(MAX_OPERATION_COUNT, max_bytes, OPERATION_BYTES),
        .max_bar_tasks = MAX_TASK_COUNT,
        .max_task_bins = (guint32)sqrt(max_cells) / 2,
        .max_time_bins = 16384,
        .max_cells = max_cells,
    };
}

/* Sets `*operations` to the encoded bars, or to null if the view is a grid. */
static TimelineView *create_view(const Run *run, const ViewWindow *window, gint64 max_bytes,
                                 EncodedOperations **operations)
{
    TimelineViewLimits limits = compute_limits(max_bytes);
    TimelineView *view = timeline_view_new(run, window, limits);
    *operations =
        view->bars ? encoded_operations_new(view, MIN(max_bytes, MAX_ENCODED_BYTES)) : nullptr;
    if (*operations || !view->bars)
        return view;
    timeline_view_free(view);
    limits.max_bar_tasks = 0;
    return timeline_view_new(run, window, limits);
}

/* Only an operation in the timeline can select a route, so a grid needs none. */
static gint64 compute_max_route_bytes(const EncodedOperations *operations, gint64 max_list_bytes)
{
    if (operations == nullptr)
        return 0;
    gint64 unused_bytes = MAX_ENCODED_BYTES - encoded_operations_get_bytes(operations);
    return MIN(CLAMP(unused_bytes, MIN_ROUTE_BYTES, MAX_ROUTE_BYTES), max_list_bytes / 2);
}

static void write_parameter_names(JsonWriter *json, const Program *program)
{
    json_begin_array(json, "parameterNames");
    for (guint i = 0; i < program->parameters->len; i++) {
        const Parameter *parameter = &g_array_index(program->parameters, Parameter, i);
        page_write_string(json, nullptr, parameter->long_name);
    }
    json_end_array(json);
}

static void write_metadata(JsonWriter *json, const WriterContext *context)
{
    const Run *run = context->run;
    g_autofree char *clock = caption_format_clock(run);
    page_write_string(json, "name", context->pattern_name);
    json_write_string(json, "command", context->command);
    write_parameter_names(json, run->program);
    page_write_string(json, "version", NCSIM_VERSION);
    page_write_string(json, "clock", clock);
    json_write_bool(json, "physical", network_is_physical(run->settings.network));
    json_write_bool(json, "hasUnfilledTimedLoop", run->has_unfilled_timed_loop);
    json_write_int(json, "taskCount", run->task_count);
    json_write_time(json, "end", run->end);
    json_write_int(json, "messageCount", run->message_count);
    json_write_int(json, "bytes", run->total_bytes);
    json_write_int(json, "unmatchedSendCount", run->unmatched_send_count);
    json_write_int(json, "collectiveCount", run->collective_count);
}

bool page_write_run(JsonWriter *json, const WriterContext *context, const ViewWindow *window,
                    gint64 max_bytes, GError **error)
{
    g_autoptr(EncodedOperations) operations = nullptr;
    g_autoptr(TimelineView) view = create_view(context->run, window, max_bytes / 2, &operations);
    gint64 max_list_bytes = max_bytes / LIST_SHARE_DIVISOR;
    write_metadata(json, context);
    page_write_timeline(json, view);
    if (operations)
        encoded_operations_write(operations, json);
    page_write_source(json, context->run);
    page_write_analysis(json, context, view, max_list_bytes);
    page_write_traffic(json, view, max_list_bytes);
    page_write_nodes(json, view, max_list_bytes);
    page_write_links(json, context->run, max_list_bytes);
    page_write_network(json, view, window, max_list_bytes,
                       compute_max_route_bytes(operations, max_list_bytes));
    page_write_collectives(json, view, max_list_bytes);
    return page_write_logs(json, context, max_list_bytes, error);
}
