#include "backends/visualization/page_json.h"
#include "sim/analysis/node_summary.h"

static constexpr int MAX_LISTED_TASKS = 1 << 17;
static constexpr int TASK_BYTES = 4;

void page_write_nodes(JsonWriter *json, const TimelineView *view, gint64 max_list_bytes)
{
    const NodeLayout *layout = view->run->settings.nodes;
    if (layout == nullptr)
        return;
    NodeSummary summary = node_layout_summarize(layout);
    json_begin_object(json, "nodes");
    json_write_int(json, "count", summary.used_node_count);
    json_write_int(json, "highest", layout->node_count - 1);
    json_write_int(json, "minTaskCount", summary.min_task_count);
    json_write_int(json, "maxTaskCount", summary.max_task_count);
    json_write_string(json, "order", node_order_get_name(summary.order));
    if (summary.order == NODE_ORDER_IRREGULAR &&
        layout->task_count <= page_limit_count(MAX_LISTED_TASKS, max_list_bytes, TASK_BYTES)) {
        page_begin_long_array(json, "byTask");
        for (guint32 task = 0; task < layout->task_count; task++)
            json_write_int(json, nullptr, node_layout_locate_task(layout, task).node);
        json_end_array(json);
    }
    json_end_object(json);
}
