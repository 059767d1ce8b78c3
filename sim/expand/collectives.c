/* Emits collectives, and expands those on a whole vector: SYNCHRONIZE, MULTICAST and reductions. */
#include "sim/expand/expander.h"

#include "sim/collectives/algorithms.h"
#include "sim/collectives/node_grouping.h"

#include <string.h>

static int compare_ids(gconstpointer first, gconstpointer second)
{
    return (int)*(const guint32 *)first - (int)*(const guint32 *)second;
}

/* Skips the sort if `numbers` is already strictly ascending. */
static void sort_and_deduplicate(GArray *numbers)
{
    guint32 *ids = (guint32 *)numbers->data;
    guint sorted = 1;
    while (sorted < numbers->len && ids[sorted - 1] < ids[sorted])
        sorted++;
    if (sorted >= numbers->len)
        return;
    g_array_sort(numbers, compare_ids);
    guint kept = 1;
    for (guint i = 1; i < numbers->len; i++)
        if (ids[i] != ids[kept - 1])
            ids[kept++] = ids[i];
    g_array_set_size(numbers, kept);
}

void expander_add_members(Expander *expander, const guint32 *tasks, guint32 count)
{
    g_array_append_vals(expander->members, tasks, count);
}

static const Group *intern_members(Expander *expander, bool is_communicator)
{
    sort_and_deduplicate(expander->members);
    g_autoptr(GArray) set = g_array_copy(expander->members);
    guint32 *ids = (guint32 *)set->data;
    for (guint i = 0; i < set->len; i++)
        ids[i] = expander_get_processor(expander, ids[i]);
    sort_and_deduplicate(set);
    return is_communicator ? intern_communicator(expander->intern_table, ids, set->len)
                           : intern_group(expander->intern_table, ids, set->len);
}

const Group *expander_intern_members(Expander *expander)
{
    return intern_members(expander, false);
}

/* See CollectiveOperands.rank_orders. `group` is a subset of the sorted Expander.members. */
static const guint32 *intern_rank_order(Expander *expander, const Group *group)
{
    if (expander->eval->processor_of == nullptr)
        return nullptr;
    g_autofree guint32 *order = g_new(guint32, 2 * (gsize)group->size);
    guint32 rank = 0;
    for (guint i = 0; i < expander->members->len; i++) {
        guint32 processor =
            expander_get_processor(expander, g_array_index(expander->members, guint32, i));
        guint32 index = group_get_rank(group, processor);
        if (index != NO_TASK) {
            order[group->size + index] = rank;
            order[rank++] = processor;
        }
    }
    gsize size = group->size * sizeof(guint32);
    return memcmp(order, group->members, size) == 0
               ? nullptr
               : intern_array(expander->intern_table, order, 2 * size);
}

static const NodeGrouping *intern_node_grouping(Expander *expander, const Group *group)
{
    GPtrArray *groupings = expander->node_groupings;
    if (group->id >= groupings->len)
        g_ptr_array_set_size(groupings, (int)group->id + 1);
    if (groupings->pdata[group->id] == nullptr)
        groupings->pdata[group->id] = (gpointer)node_grouping_new(group, expander->settings->nodes,
                                                                  expander->schedule->arena);
    return groupings->pdata[group->id];
}

void expander_emit_collective(Expander *expander, OpDescriptor descriptor,
                              CollectiveOperands *operands, gint64 count)
{
    descriptor.group = intern_members(expander, true);
    descriptor.operands = operands;
    operands->item_size = MAX(operands->item_size, 1);
    operands->segment_size = algorithms_get_segment_size(expander->settings->algorithms);
    CollectivePhase phase;
    for (guint index = 0; collective_get_phase(&descriptor, index, &phase); index++) {
        operands->rank_orders[index] = intern_rank_order(expander, phase.group);
        if (algorithm_selector_needs_nodes(expander->selector, phase.routine))
            operands->node_groupings[index] = intern_node_grouping(expander, phase.group);
    }
    gint64 message_count =
        algorithm_selector_choose(expander->selector, expander->schedule, &descriptor, operands,
                                  builder_scale_by_trip_count(&expander->builder, count));
    expander->collective_message_count =
        saturating_add(expander->collective_message_count, message_count);

    descriptor.operands =
        intern_attachment(expander->intern_table, descriptor.site, operands, sizeof *operands);
    guint32 descriptor_index = intern_descriptor(expander->intern_table, &descriptor);
    const guint32 *tasks = (const guint32 *)expander->members->data;
    OperationRun run = {descriptor_index, .task_step = 1, .peer_step = 1, .count = count,
                        .is_relative = true};
    for (guint32 i = 0; i < expander->members->len; i += run.length) {
        run.task = tasks[i];
        run.peer = group_get_rank(descriptor.group, expander_get_processor(expander, run.task));
        run.length = expander->eval->processor_of == nullptr
                         ? count_consecutive_tasks(tasks + i, expander->members->len - i)
                         : 1;
        expander_emit(expander, run);
    }
    g_array_set_size(expander->members, 0);
}

void expand_sync(Expander *expander, const Stmt *stmt)
{
    const TaskDescription all = {.kind = TASKS_ALL};
    const TaskDescription *tasks = stmt->kind == STMT_SYNC ? stmt->tasks : &all;
    expander_eval_tasks(expander, stmt, tasks, NO_TASK, &expander->executing_tasks);
    if (expander->executing_tasks.count == 0)
        return;
    OpDescriptor descriptor = expander_make_descriptor(expander, stmt, OP_SYNC);
    expander_add_members(expander, expander->executing_tasks.ids, expander->executing_tasks.count);
    CollectiveOperands operands = {};
    operands.sources = operands.targets = expander_intern_members(expander);
    expander_emit_collective(expander, descriptor, &operands, 1);
}

void expand_multicast(Expander *expander, const Stmt *stmt)
{
    const TaskList *roots = &expander->executing_tasks, *targets = &expander->peers;
    expander_eval_tasks(expander, stmt, stmt->tasks, NO_TASK, &expander->executing_tasks);
    FanOut fan_out = {stmt, stmt->tasks, stmt->peers, .operations_per_message = 1};
    for (guint32 i = 0; i < roots->count && expander_check(expander, stmt); i++) {
        if (!expander_check_fan_out(expander, &fan_out, i))
            return;
        guint32 root = roots->ids[i];
        expander_bind(expander, stmt->tasks, root);
        expander_eval_tasks(expander, stmt, stmt->peers, root, &expander->peers);
        fan_out.peer_count += targets->count;
        if (targets->count == 0)
            continue;
        Payload payload = expand_payload(expander, &stmt->message);
        if (payload.count <= 0)
            continue;

        OpDescriptor descriptor = expander_make_descriptor(expander, stmt, OP_MCAST);
        descriptor.root = expander_get_processor(expander, root);
        descriptor.bytes = payload.bytes;
        CollectiveOperands operands = {};
        operands.tag = payload.tag;
        /* Inserting the root at its sorted position avoids a sort. */
        guint32 root_index = 0;
        while (root_index < targets->count && targets->ids[root_index] < root)
            root_index++;
        expander_add_members(expander, targets->ids, root_index);
        expander_add_members(expander, &root, 1);
        expander_add_members(expander, targets->ids + root_index, targets->count - root_index);
        expander_emit_collective(expander, descriptor, &operands, payload.count);
    }
}

static bool has_same_tasks(const TaskList *list, const GArray *tasks, guint from)
{
    return tasks->len - from == list->count &&
           memcmp(&g_array_index(tasks, guint32, from), list->ids, list->count * sizeof(guint32)) ==
               0;
}

void expander_add_targets(Expander *expander, const Stmt *stmt)
{
    const TaskList *sources = &expander->executing_tasks, *targets = &expander->peers;
    GArray *members = expander->members;
    guint last_added = 0;
    for (guint32 i = 0; i < sources->count && expander->eval->error == nullptr; i++) {
        expander_bind(expander, stmt->tasks, sources->ids[i]);
        expander_eval_tasks(expander, stmt, stmt->peers, sources->ids[i], &expander->peers);
        if (targets->count > 0 && !has_same_tasks(targets, members, last_added)) {
            last_added = members->len;
            expander_add_members(expander, targets->ids, targets->count);
        }
        /* Two sources' ALL OTHER TASKS are all tasks. */
        if (stmt->peers->kind == TASKS_ALL_OTHER ? i == 1 : !stmt->peers_depend)
            break;
        if (members->len > 2 * expander->settings->task_count) {
            sort_and_deduplicate(members);
            last_added = 0;
        }
    }
}

/* Evaluates the sources and the vector. Returns false if there is no source, or on an error. */
static bool eval_vector(Expander *expander, const Stmt *stmt, gint64 *bytes,
                        CollectiveOperands *operands)
{
    const TaskList *sources = &expander->executing_tasks;
    expander_eval_tasks(expander, stmt, stmt->tasks, NO_TASK, &expander->executing_tasks);
    if (sources->count == 0)
        return false;
    expander_bind(expander, stmt->tasks, sources->ids[0]);
    gint64 item_count = eval_int(expander->eval, stmt->message.count);
    operands->item_size = (guint32)eval_int(expander->eval, stmt->message.bytes);
    if (item_count < 0 || item_count > G_MAXINT64 / 8)
        eval_fail(expander->eval, expr_get_span(stmt->message.count),
                  "cannot reduce %" G_GINT64_FORMAT " items", item_count);
    else
        *bytes = item_count * operands->item_size;
    return expander->eval->error == nullptr;
}

void expand_reduce(Expander *expander, const Stmt *stmt)
{
    const TaskList *sources = &expander->executing_tasks;
    CollectiveOperands operands = {};
    gint64 bytes = 0;
    if (!eval_vector(expander, stmt, &bytes, &operands))
        return;
    if (stmt->peers != nullptr)
        expander_add_targets(expander, stmt);
    else
        expander_add_members(expander, sources->ids, sources->count);
    if (expander->members->len == 0 || expander->eval->error != nullptr)
        return;

    operands.targets = expander_intern_members(expander);
    g_autoptr(GArray) targets = g_array_copy(expander->members);
    const guint32 *target_ids = (const guint32 *)targets->data;
    g_array_set_size(expander->members, 0);
    expander_add_members(expander, sources->ids, sources->count);
    operands.sources = expander_intern_members(expander);

    OpDescriptor descriptor = expander_make_descriptor(expander, stmt, OP_REDUCE);
    descriptor.bytes = bytes;
    if (operands.sources != operands.targets || targets->len == 1) {
        descriptor.root = expander_get_processor(expander, target_ids[0]);
        expander_add_members(expander, target_ids, 1);
        operands.reduce_group = expander_intern_members(expander);
        expander_add_members(expander, target_ids, targets->len);
    }
    expander_emit_collective(expander, descriptor, &operands, 1);
}

void expand_reduce_scatter(Expander *expander, const Stmt *stmt)
{
    CollectiveOperands operands = {};
    gint64 bytes = 0;
    if (!eval_vector(expander, stmt, &bytes, &operands))
        return;
    expander_add_members(expander, expander->executing_tasks.ids, expander->executing_tasks.count);
    operands.sources = operands.targets = expander_intern_members(expander);
    OpDescriptor descriptor = expander_make_descriptor(expander, stmt, OP_REDUCE_SCATTER);
    descriptor.bytes = bytes;
    expander_emit_collective(expander, descriptor, &operands, 1);
}
