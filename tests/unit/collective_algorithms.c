/* Runs each algorithm without buffering, and tracks which tasks' data each member holds. */
#include "base/containers/spill_arena.h"
#include "sim/collectives/algorithms.h"
#include "sim/collectives/node_grouping.h"
#include "sim/collectives/steps.h"
#include "sim/machine/nodes.h"
#include "tests/unit/unit.h"

static constexpr int TASK_COUNT = 40;

typedef guint64 TaskSet;

typedef struct {
    StepCursor cursor;
    Step unmatched_steps[2 * TASK_COUNT];
    guint unmatched_count;
    bool is_waiting, is_done;
    TaskSet contributors;      /* the tasks whose data it holds */
    TaskSet sent_contributors; /* `contributors` when it posted its sends */
} MemberState;

static Group *make_group(TaskSet set)
{
    Group *group = g_malloc0(sizeof(Group) + TASK_COUNT * sizeof(guint32));
    for (guint32 task = 0; task < TASK_COUNT; task++)
        if (set >> task & 1)
            group->members[group->size++] = task;
    return group;
}

static void start_step(MemberState *members, guint32 task, Step step)
{
    MemberState *self = &members[task], *peer = &members[step.peer];
    CHECK(step.peer != task, "task %u is its own peer", task);
    for (guint i = 0; i < peer->unmatched_count; i++) {
        if (peer->unmatched_steps[i].peer != task || peer->unmatched_steps[i].kind == step.kind)
            continue;
        CHECK_INT(peer->unmatched_steps[i].bytes, step.bytes);
        peer->unmatched_steps[i] = peer->unmatched_steps[--peer->unmatched_count];
        if (step.kind == STEP_SEND)
            peer->contributors |= self->sent_contributors;
        else
            self->contributors |= peer->sent_contributors;
        return;
    }
    self->unmatched_steps[self->unmatched_count++] = step;
}

static bool advance_member(const OpDescriptor *descriptor, MemberState *members, guint32 rank)
{
    guint32 task = descriptor->group->members[rank];
    MemberState *self = &members[task];
    if (self->is_done || (self->is_waiting && self->unmatched_count > 0))
        return false;
    if (self->is_waiting)
        self->sent_contributors = self->contributors;
    Step step = {};
    self->is_done = !collective_next_step(descriptor, task, &self->cursor, &step);
    self->is_waiting = step.kind == STEP_WAIT || step.blocking;
    if (!self->is_done && step.kind != STEP_WAIT)
        start_step(members, task, step);
    return true;
}

static void check_collective(const OpDescriptor *descriptor, TaskSet from, TaskSet to)
{
    g_autofree MemberState *members = g_new0(MemberState, TASK_COUNT);
    for (guint32 task = 0; task < TASK_COUNT; task++)
        members[task].contributors = members[task].sent_contributors = (TaskSet)1 << task;
    for (bool has_progress = true; has_progress;) {
        has_progress = false;
        for (guint32 rank = 0; rank < descriptor->group->size; rank++)
            has_progress |= advance_member(descriptor, members, rank);
    }
    for (guint32 rank = 0; rank < descriptor->group->size; rank++) {
        guint32 task = descriptor->group->members[rank];
        CHECK(members[task].is_done && members[task].unmatched_count == 0, "task %u is deadlocked",
              task);
        CHECK(!(to >> task & 1) || (members[task].contributors & from) == from,
              "task %u lacks data", task);
    }
}

/* Checks every algorithm of the collective's phases. */
static void check_algorithms(OpDescriptor descriptor, CollectiveOperands operands, TaskSet from,
                             TaskSet to)
{
    operands.item_size = 4;
    operands.segment_size = 100;
    descriptor.operands = &operands;
    g_autoptr(NodeLayout) layout = node_layout_parse("tasks=6", TASK_COUNT, nullptr);
    node_layout_place_tasks(layout, "random", (gint32)descriptor.bytes, nullptr);
    SpillArena *arena = spill_arena_new(G_MAXSIZE);
    operands.node_groupings[0] = node_grouping_new(descriptor.group, layout, arena);
    CollectivePhase phase;
    for (guint index = 0; collective_get_phase(&descriptor, index, &phase); index++) {
        for (guint8 i = 0; routine_types[phase.routine].algorithms[i]; i++) {
            operands.algorithms[index] = i;
            check_collective(&descriptor, from, to);
        }
    }
    spill_arena_free(arena);
}

static void check_sets(TaskSet from, TaskSet to, gint64 bytes)
{
    TaskSet all = from | to;
    g_autofree Group *group = make_group(all);
    g_autofree Group *targets = make_group(to);
    g_autofree Group *reduce_group = make_group(from | (to & -to));
    OpDescriptor descriptor = {.root = NO_TASK, .bytes = bytes, .group = group};
    static const OpKind symmetric[] = {OP_SYNC, OP_REDUCE, OP_ALLGATHER, OP_ALLTOALL,
                                       OP_REDUCE_SCATTER};
    for (gsize i = 0; i < G_N_ELEMENTS(symmetric); i++) {
        descriptor.kind = symmetric[i];
        check_algorithms(descriptor, (CollectiveOperands){}, all, all);
    }

    descriptor.root = targets->members[0];
    TaskSet root = (TaskSet)1 << descriptor.root;
    descriptor.kind = OP_MCAST;
    check_algorithms(descriptor, (CollectiveOperands){}, root, all);
    descriptor.kind = OP_SCATTER;
    check_algorithms(descriptor, (CollectiveOperands){}, root, all);
    descriptor.kind = OP_GATHER;
    check_algorithms(descriptor, (CollectiveOperands){}, all, root);
    descriptor.kind = OP_REDUCE;
    check_algorithms(descriptor,
                     (CollectiveOperands){.targets = targets, .reduce_group = reduce_group}, from,
                     to);
}

TEST(every_algorithm_delivers_all_sources_to_all_targets)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint32 size = 1; size <= TASK_COUNT; size++) {
        gint64 bytes = (gint64)4 * g_rand_int_range(random, TASK_COUNT, 120);
        for (guint32 root = 0; root < size; root += 1 + root / 4)
            check_sets(((TaskSet)1 << size) - 1, (TaskSet)1 << root, bytes);
        check_sets(g_rand_int(random) | 1, g_rand_int(random) | 4, bytes);
    }
}
