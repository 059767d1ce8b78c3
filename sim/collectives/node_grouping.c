#include "sim/collectives/node_grouping.h"

#include "base/containers/spill_arena.h"
#include "sim/machine/nodes.h"

#include <stdlib.h>

typedef struct {
    guint32 node, member_index;
} MemberLocation;

static int compare_by_node(const void *first, const void *second)
{
    const MemberLocation *a = first, *b = second;
    return a->node != b->node ? (a->node > b->node) - (a->node < b->node)
                              : (int)a->member_index - (int)b->member_index;
}

static guint32 *allocate_indices(SpillArena *arena, gsize count)
{
    return spill_arena_alloc(arena, count * sizeof(guint32));
}

const NodeGrouping *node_grouping_new(const Group *group, const NodeLayout *layout,
                                      SpillArena *arena)
{
    guint32 size = group->size;
    g_autofree MemberLocation *locations = g_new(MemberLocation, size);
    for (guint32 i = 0; i < size; i++)
        locations[i] = (MemberLocation){node_layout_locate_task(layout, group->members[i]).node, i};
    qsort(locations, size, sizeof *locations, compare_by_node);

    guint32 *tasks = allocate_indices(arena, size);
    guint32 *first_indices = allocate_indices(arena, size + 1);
    guint32 *task_indices = allocate_indices(arena, size);
    guint32 *node_indices = allocate_indices(arena, size);
    guint32 node_count = 0;
    for (guint32 i = 0; i < size; i++) {
        if (i == 0 || locations[i].node != locations[i - 1].node)
            first_indices[node_count++] = i;
        tasks[i] = group->members[locations[i].member_index];
        task_indices[locations[i].member_index] = i;
        node_indices[locations[i].member_index] = node_count - 1;
    }
    first_indices[node_count] = size;

    NodeGrouping *grouping = spill_arena_alloc(arena, sizeof *grouping);
    *grouping =
        (NodeGrouping){node_count, size, 0, tasks, first_indices, task_indices, node_indices};
    for (guint32 i = 0; i < node_count; i++) {
        guint32 count = node_grouping_count_members(grouping, i);
        grouping->min_member_count = MIN(grouping->min_member_count, count);
        grouping->max_member_count = MAX(grouping->max_member_count, count);
    }
    return grouping;
}
