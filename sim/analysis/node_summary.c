#include "sim/analysis/node_summary.h"

NodeSummary node_layout_summarize(const NodeLayout *layout)
{
    NodeSummary summary = {.min_task_count = layout->task_count};
    for (guint32 node = 0; node < layout->node_count; node++) {
        guint32 task_count;
        node_layout_get_tasks(layout, node, &task_count);
        if (task_count == 0)
            continue;
        summary.used_node_count++;
        summary.min_task_count = MIN(summary.min_task_count, task_count);
        summary.max_task_count = MAX(summary.max_task_count, task_count);
    }
    g_assert(summary.used_node_count > 0 && summary.max_task_count > 0);
    bool is_block = true, is_cyclic = true;
    for (guint32 task = 0; task < layout->task_count; task++) {
        is_block &= layout->locations[task].node == task / summary.max_task_count;
        is_cyclic &= layout->locations[task].node == task % summary.used_node_count;
    }
    if (!is_block)
        summary.order = is_cyclic ? NODE_ORDER_CYCLIC : NODE_ORDER_IRREGULAR;
    return summary;
}

const char *node_order_get_name(NodeOrder order)
{
    static const char *const names[] = {"block", "cyclic", "irregular"};
    return names[order];
}
