#include "backends/common/collective_calls.h"

#include "sim/models/network.h"

/* One instance of a split reduction. Zeroed means that no member has entered. */
typedef struct {
    Time last_source_entry, root_entry;
    Time min_target_completion; /* valid if `has_root` */
    guint32 entered_source_count;
    guint32 root;
    bool has_root;
} SplitReduction;

struct CollectiveCallMapper {
    const Run *run;
    SplitReduction *reductions; /* by Op.id; null if the run has no split reduction */
    GHashTable *reduce_groups;  /* Group, by the id of the sources << 32 | the root */
    GHashTable *groups;         /* Group, by the GBytes of its members; filled on first use */
    GPtrArray *created_groups;
};

bool run_has_proper_subgroup(const Run *run)
{
    for (guint id = 0; id < run->groups->len; id++)
        if (((const Group *)run->groups->pdata[id])->size < run->task_count)
            return true;
    return false;
}

static bool is_member(const Group *group, guint32 task)
{
    return group_get_rank(group, task) != NO_TASK;
}

static bool is_split_reduction(const OpDescriptor *descriptor)
{
    return descriptor->kind == OP_REDUCE && collective_count_phases(descriptor) > 1;
}

/* A lower bound of the time at which the target has the result. An asynchronous target has it in a
 * later await, which under a physical model cannot complete before OpDescriptor.root enters. */
static Time get_target_completion(const Run *run, const Op *op)
{
    bool is_unbounded =
        op->deadlocked || (op->descriptor->async && network_is_physical(run->settings.network));
    return is_unbounded ? G_MAXINT64 : op->completed;
}

/* The root is OpDescriptor.root, as in the physical models, unless a target completes before that
 * task has entered, which the logical clock allows; that target then becomes the root. Invariant:
 * `root_entry` <= `min_target_completion`. */
static void record_member(const Run *run, SplitReduction *instance, const Op *op)
{
    const CollectiveOperands *reduction = op->descriptor->operands;
    if (is_member(reduction->sources, op->task)) {
        instance->entered_source_count++;
        instance->last_source_entry = MAX(instance->last_source_entry, op->posted);
    }
    if (!is_member(reduction->targets, op->task))
        return;
    Time completion = get_target_completion(run, op);
    Time min_completion = instance->has_root ? instance->min_target_completion : G_MAXINT64;
    bool becomes_root = op->task == op->descriptor->root ? op->posted <= min_completion
                        : instance->has_root             ? completion < instance->root_entry
                                                         : !op->deadlocked;
    instance->min_target_completion = MIN(min_completion, completion);
    if (becomes_root) {
        instance->has_root = true;
        instance->root = op->task;
        instance->root_entry = op->posted;
    }
}

static void record_task(CollectiveCallMapper *mapper, guint32 task)
{
    TaskCursor cursor = task_cursor_start(mapper->run, task, CURSOR_EVENTS);
    for (Op op; task_cursor_next(&cursor, &op);) {
        if (!is_split_reduction(op.descriptor))
            continue;
        if (!mapper->reductions)
            mapper->reductions = g_new0(SplitReduction, (gsize)mapper->run->collective_count);
        record_member(mapper->run, &mapper->reductions[op.id], &op);
    }
}

CollectiveCallMapper *collective_call_mapper_new(const Run *run)
{
    CollectiveCallMapper *mapper = g_new(CollectiveCallMapper, 1);
    *mapper = (CollectiveCallMapper){
        .run = run,
        .reduce_groups = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, nullptr),
        .groups = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                        nullptr),
        .created_groups = g_ptr_array_new_with_free_func(g_free),
    };
    if (run->collective_counts[COLLECTIVE_REDUCE] > 0 && run_has_proper_subgroup(run))
        for (guint32 task = 0; task < run->task_count; task++)
            record_task(mapper, task);
    return mapper;
}

void collective_call_mapper_free(CollectiveCallMapper *mapper)
{
    g_free(mapper->reductions);
    g_hash_table_unref(mapper->reduce_groups);
    g_hash_table_unref(mapper->groups);
    g_ptr_array_unref(mapper->created_groups);
    g_free(mapper);
}

/* Returns the first interned group that has the members of `group`. */
static Group *intern_group(CollectiveCallMapper *mapper, Group *group)
{
    g_autoptr(GBytes) key = g_bytes_new_static(group->members, group->size * sizeof(guint32));
    if (!g_hash_table_contains(mapper->groups, key))
        g_hash_table_insert(mapper->groups, g_bytes_ref(key), group);
    return g_hash_table_lookup(mapper->groups, key);
}

/* `task` is not a member of `group`. */
static Group *create_group_with_task(CollectiveCallMapper *mapper, const Group *group, guint32 task)
{
    const GPtrArray *run_groups = mapper->run->groups;
    for (guint id = g_hash_table_size(mapper->groups); id < run_groups->len; id++)
        intern_group(mapper, run_groups->pdata[id]);

    Group *created = g_malloc0(sizeof(Group) + (group->size + 1) * sizeof(guint32));
    created->id = run_groups->len + mapper->created_groups->len;
    created->size = group->size + 1;
    guint32 rank = group->size;
    memcpy(created->members, group->members, group->size * sizeof(guint32));
    for (; rank > 0 && created->members[rank - 1] > task; rank--)
        created->members[rank] = created->members[rank - 1];
    created->members[rank] = task;
    g_ptr_array_add(mapper->created_groups, created);
    return intern_group(mapper, created);
}

/* The sources and `root`. */
static const Group *get_reduce_group(CollectiveCallMapper *mapper, const OpDescriptor *descriptor,
                                     guint32 root)
{
    const CollectiveOperands *reduction = descriptor->operands;
    if (root == descriptor->root)
        return reduction->reduce_group;
    if (is_member(reduction->sources, root))
        return reduction->sources;
    guint64 key = (guint64)reduction->sources->id << 32 | root;
    Group *group = g_hash_table_lookup(mapper->reduce_groups, &key);
    if (!group) {
        group = create_group_with_task(mapper, reduction->sources, root);
        g_hash_table_insert(mapper->reduce_groups, g_memdup2(&key, sizeof key), group);
    }
    return group;
}

static CollectiveCall make_whole_call(const Op *op, const CollectivePhase *phase)
{
    return (CollectiveCall){mpi_get_phase_call(op->descriptor, phase, op->task), op->posted,
                            op->completed, op->deadlocked};
}

static guint split_reduction(CollectiveCallMapper *mapper, const Op *op, CollectiveCall *calls)
{
    const OpDescriptor *descriptor = op->descriptor;
    const CollectiveOperands *reduction = descriptor->operands;
    const SplitReduction *instance = &mapper->reductions[op->id];
    /* With IF MY TASK, the members of one instance may name different targets. */
    bool has_root = instance->has_root && is_member(reduction->targets, instance->root);
    guint32 root = has_root ? instance->root : descriptor->root;
    CollectivePhase reduce = {ROUTINE_REDUCE, get_reduce_group(mapper, descriptor, root),
                              .root = root};
    CollectivePhase broadcast = {ROUTINE_BCAST, reduction->targets, .root = root};

    guint count = 0;
    if (is_member(reduce.group, op->task))
        calls[count++] = make_whole_call(op, &reduce);
    if (is_member(broadcast.group, op->task))
        calls[count++] = make_whole_call(op, &broadcast);
    bool can_reduce_complete =
        has_root && instance->entered_source_count == reduction->sources->size;
    if (count == 1 || (op->deadlocked && !can_reduce_complete))
        return 1;

    /* A task spends its time in the call in which it waits for data. */
    calls[0].end = calls[1].begin =
        op->task == root ? CLAMP(instance->last_source_entry, op->posted, op->completed)
                         : op->posted;
    calls[0].deadlocked = false;
    return 2;
}

guint collective_call_mapper_get_calls(CollectiveCallMapper *mapper, const Op *op,
                                       CollectiveCall calls[COLLECTIVE_PHASES_MAX])
{
    if (mapper->reductions && is_split_reduction(op->descriptor))
        return split_reduction(mapper, op, calls);
    CollectivePhase phase;
    collective_get_phase(op->descriptor, 0, &phase);
    calls[0] = make_whole_call(op, &phase);
    return 1;
}
