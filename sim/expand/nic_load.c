#include "sim/expand/nic_load.h"

#include "sim/collectives/node_grouping.h"
#include "sim/collectives/steps.h"
#include "sim/machine/nodes.h"

static guint32 select_node_index(const CollectivePhase *phase)
{
    const NodeGrouping *grouping = phase->node_grouping;
    if (phase->root != NO_TASK)
        return grouping->node_indices[group_get_rank(phase->group, phase->root)];
    guint32 index = 0;
    while (node_grouping_count_members(grouping, index) < grouping->max_member_count)
        index++;
    return index;
}

double nic_load_compute(const OpDescriptor *descriptor, guint phase_index, guint8 algorithm,
                        const NodeLayout *layout)
{
    CollectiveOperands operands = *descriptor->operands;
    operands.algorithms[phase_index] = algorithm;
    OpDescriptor candidate = *descriptor;
    candidate.operands = &operands;
    CollectivePhase phase;
    collective_get_phase(&candidate, phase_index, &phase);
    const NodeGrouping *grouping = phase.node_grouping;
    guint32 node_index = select_node_index(&phase);

    g_autofree double *loads = g_new0(double, 2 * (gsize)layout->nic_count);
    double max_load = 0;
    for (guint32 i = grouping->first_indices[node_index];
         i < grouping->first_indices[node_index + 1]; i++) {
        guint32 task = grouping->tasks[i];
        TaskLocation location = layout->locations[task];
        StepCursor cursor = {.phase = (guint8)phase_index};
        for (Step step; collective_next_step(&candidate, task, &cursor, &step) &&
                        cursor.phase == phase_index;) {
            if (step.kind == STEP_WAIT || layout->locations[step.peer].node == location.node)
                continue;
            double *load =
                &loads[2 * (location.local_index % layout->nic_count) + (step.kind == STEP_SEND)];
            *load += (double)step.bytes;
            max_load = MAX(max_load, *load);
        }
    }
    return max_load;
}
