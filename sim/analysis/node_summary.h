/* Describes how the tasks lie on the nodes, whichever option placed them. */
#pragma once

#include "sim/machine/nodes.h"

typedef enum {
    NODE_ORDER_BLOCK,  /* task t is on node t / max_task_count */
    NODE_ORDER_CYCLIC, /* task t is on node t mod used_node_count */
    NODE_ORDER_IRREGULAR,
} NodeOrder;

typedef struct {
    guint32 used_node_count;
    guint32 min_task_count, max_task_count; /* of a used node */
    NodeOrder order;
} NodeSummary;

NodeSummary node_layout_summarize(const NodeLayout *layout);
/* "block", "cyclic", "irregular" */
const char *node_order_get_name(NodeOrder order);
