#include "backends/common/communicators.h"

/* The first collective call on a group. Site ids and the ids of OpDescriptor.group are in order of
 * first use. The ids of a Reduction's groups are not, and some of those groups have no call. */
typedef struct {
    const Group *group; /* null if the group has no call */
    guint64 sort_key;
} GroupFirstUse;

/* `first_uses` is indexed by Group.id. */
static void record_first_use(GArray *first_uses, const OpDescriptor *descriptor,
                             const MpiCollective *call)
{
    if (call->group->id >= first_uses->len)
        g_array_set_size(first_uses, call->group->id + 1);
    GroupFirstUse *use = &g_array_index(first_uses, GroupFirstUse, call->group->id);
    guint64 sort_key = (guint64)descriptor->site->id << 33 | (guint64)descriptor->group->id << 1 |
                       (call->call == MPI_CALL_BCAST);
    if (!use->group || sort_key < use->sort_key)
        *use = (GroupFirstUse){call->group, sort_key};
}

static void record_task_uses(const Run *run, CollectiveCallMapper *mapper, guint32 task,
                             GArray *first_uses)
{
    TaskCursor cursor = task_cursor_start(run, task, CURSOR_EVENTS);
    for (Op op; task_cursor_next(&cursor, &op);) {
        if (!op_kind_is_collective(op.descriptor->kind))
            continue;
        CollectiveCall calls[COLLECTIVE_PHASES_MAX];
        guint count = collective_call_mapper_get_calls(mapper, &op, calls);
        for (guint i = 0; i < count; i++)
            record_first_use(first_uses, op.descriptor, &calls[i].arguments);
    }
}

static gint compare_by_first_use(gconstpointer first, gconstpointer second)
{
    guint64 a = ((const GroupFirstUse *)first)->sort_key;
    guint64 b = ((const GroupFirstUse *)second)->sort_key;
    return (a > b) - (a < b);
}

Communicators *communicators_new(const Run *run, CollectiveCallMapper *mapper)
{
    g_autoptr(GArray) first_uses =
        g_array_set_size(g_array_new(false, true, sizeof(GroupFirstUse)), run->groups->len);
    if (run_has_proper_subgroup(run))
        for (guint32 task = 0; task < run->task_count; task++)
            record_task_uses(run, mapper, task, first_uses);
    g_array_sort(first_uses, compare_by_first_use);

    guint group_count = first_uses->len;
    Communicators *communicators = g_new(Communicators, 1);
    *communicators = (Communicators){.count = 1,
                                     .groups = g_new0(const Group *, group_count + 1),
                                     .numbers = g_new0(guint32, group_count)};
    for (guint i = 0; i < group_count; i++) {
        const Group *group = g_array_index(first_uses, GroupFirstUse, i).group;
        if (!group || group->size == run->task_count)
            continue;
        communicators->numbers[group->id] = communicators->count;
        communicators->groups[communicators->count++] = group;
    }
    return communicators;
}

/* A counting sort of the (member, communicator) pairs by member. */
void communicators_index_memberships(Communicators *communicators, guint32 task_count)
{
    if (communicators->membership_offsets)
        return;
    gsize *offsets = g_new0(gsize, task_count + 1);
    for (guint32 number = 1; number < communicators->count; number++)
        for (guint32 rank = 0; rank < communicators->groups[number]->size; rank++)
            offsets[communicators->groups[number]->members[rank]]++;
    for (guint32 task = 0; task < task_count; task++)
        offsets[task + 1] += offsets[task];
    communicators->memberships = g_new(guint32, offsets[task_count]);
    for (guint32 number = communicators->count - 1; number > 0; number--)
        for (guint32 rank = 0; rank < communicators->groups[number]->size; rank++)
            communicators->memberships[--offsets[communicators->groups[number]->members[rank]]] =
                number;
    communicators->membership_offsets = offsets;
}

void communicators_free(Communicators *communicators)
{
    g_free((gpointer)communicators->groups);
    g_free(communicators->numbers);
    g_free(communicators->membership_offsets);
    g_free(communicators->memberships);
    g_free(communicators);
}
