/* The members of a group, by node. */
#pragma once

#include "sim/schedule/operation.h"
#include "sim/settings.h"

/* It lists only the nodes that have a member, in ascending order. */
struct NodeGrouping {
    guint32 node_count;
    guint32 min_member_count, max_member_count; /* of one node */
    const guint32 *tasks;                       /* in order of node, and then of task */
    const guint32 *first_indices;               /* node_count + 1 indices into `tasks` */
    const guint32 *task_indices;                /* by index in the Group: an index into `tasks` */
    const guint32 *node_indices;                /* by index in the Group */
};

typedef struct SpillArena SpillArena;

/* Allocates the result in `arena`. `layout` may be null. */
const NodeGrouping *node_grouping_new(const Group *group, const NodeLayout *layout,
                                      SpillArena *arena);

static inline guint32 node_grouping_count_members(const NodeGrouping *grouping, guint32 node_index)
{
    return grouping->first_indices[node_index + 1] - grouping->first_indices[node_index];
}
