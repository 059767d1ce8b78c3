/* --node and --placement: the node of each task. Immutable once the tasks are placed. */
#pragma once

#include "base/source.h"
#include "sim/settings.h"

typedef struct {
    guint32 node;
    guint32 local_index; /* among the tasks of its node, in task order */
} TaskLocation;

struct NodeLayout {
    guint32 tasks_per_node; /* the maximum; a node may have fewer, or none */
    guint32 nic_count;      /* of each node */
    double bandwidth;       /* of a task's link within its node; 0 for the default */
    Time latency;           /* of a message within a node; TIME_NEVER for the default */

    guint32 task_count;
    guint32 node_count;        /* the highest node that has a task, plus 1 */
    TaskLocation *locations;   /* by task */
    guint32 *tasks_by_node;    /* all tasks, in order of node and then of task */
    guint32 *first_indices;    /* node_count + 1 indices into `tasks_by_node` */
    char *path;                /* of the placement file, or null */
    guint32 highest_node_line; /* the first line of that file that names the highest node */
};

/* Parses the value of --node, which may be null. Then place the tasks. */
NodeLayout *node_layout_parse(const char *text, guint32 task_count, GError **error);
void node_layout_free(NodeLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NodeLayout, node_layout_free)

/* `placement` is the value of --placement: a rule, the path of a file, or null for "block". */
bool node_layout_place_tasks(NodeLayout *layout, const char *placement, gint32 seed,
                             GError **error);
/* Places the tasks as the text of a placement file says. */
bool node_layout_read_placement(NodeLayout *layout, const Source *source, GError **error);

/* A null `layout` has task i on node i. */
static inline TaskLocation node_layout_locate_task(const NodeLayout *layout, guint32 task)
{
    return layout != nullptr ? layout->locations[task] : (TaskLocation){task, 0};
}

/* Returns the tasks of a node in ascending order, and sets their count. */
static inline const guint32 *node_layout_get_tasks(const NodeLayout *layout, guint32 node,
                                                   guint32 *task_count)
{
    *task_count = layout->first_indices[node + 1] - layout->first_indices[node];
    return &layout->tasks_by_node[layout->first_indices[node]];
}
