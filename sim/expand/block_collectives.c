/* GATHER, SCATTER, ALLGATHER and ALLTOALL, in which each member or pair has a block of its own. */
#include "base/units.h"
#include "sim/expand/expander.h"

/* An ALLTOALL with unequal blocks stores a matrix of 8 bytes per pair. */
static constexpr guint MAX_MATRIX_MEMBERS = 16384;

/* The block of one task in a rooted collective, or in an ALLGATHER. */
typedef struct {
    guint32 root, task;
    Payload payload;
} Block;

/* The members of a collective make the same number of calls. */
static bool check_count(Expander *expander, const Stmt *stmt, gint64 expected, gint64 actual)
{
    if (MAX(actual, 0) != MAX(expected, 0))
        eval_fail(expander->eval, expr_get_span(stmt->message.count),
                  "the number of messages must be the same for all members of a collective, but is "
                  "%" G_GINT64_FORMAT " and %" G_GINT64_FORMAT "; only their sizes may differ",
                  expected, actual);
    return expander->eval->error == nullptr;
}

/* No message or total of an algorithm can then overflow. */
static bool check_total_bytes(Expander *expander, const Stmt *stmt, gint64 total)
{
    if (total == G_MAXINT64)
        eval_fail(
            expander->eval, stmt->span,
            "the blocks of this collective add up to 2**63 bytes or more, which is the limit");
    return expander->eval->error == nullptr;
}

/* `blocks` are ascending by task and share one root. If the root has none, its block is empty and
 * does not make the sizes unequal, as with MPI_IN_PLACE. */
static void emit_blocks(Expander *expander, const Stmt *stmt, OpKind kind, const Block *blocks,
                        guint block_count)
{
    guint32 root = blocks[0].root;
    Payload first = blocks[0].payload;
    gint64 total = 0;
    bool is_uniform = true;
    for (guint i = 0;
         i < block_count && check_count(expander, stmt, first.count, blocks[i].payload.count);
         i++) {
        total = saturating_add(total, blocks[i].payload.bytes);
        is_uniform &= blocks[i].payload.bytes == first.bytes;
    }
    if (!check_total_bytes(expander, stmt, saturating_add(total, first.bytes)) || first.count <= 0)
        return;

    OpDescriptor descriptor = expander_make_descriptor(expander, stmt, kind);
    descriptor.bytes = total / block_count;
    CollectiveOperands operands = {};
    operands.tag = first.tag;
    if (root != NO_TASK) {
        descriptor.root = expander_get_processor(expander, root);
        expander_add_members(expander, &root, 1);
    }
    if (kind == OP_GATHER)
        operands.targets = expander_intern_members(expander);
    for (guint i = 0; i < block_count; i++)
        expander_add_members(expander, &blocks[i].task, 1);
    const Group *group = expander_intern_members(expander);
    if (kind != OP_SCATTER)
        operands.sources = group;
    if (kind == OP_ALLGATHER)
        operands.targets = group;

    if (!is_uniform) {
        g_autofree gint64 *offsets = g_new0(gint64, (gsize)group->size + 1);
        const Block *block = blocks, *end = blocks + block_count;
        for (guint rank = 0; rank < group->size; rank++) {
            bool has_block =
                block < end && block->task == g_array_index(expander->members, guint32, rank);
            offsets[rank + 1] = offsets[rank] + (has_block ? block++->payload.bytes : 0);
        }
        operands.block_sizes =
            intern_array(expander->intern_table, offsets, (group->size + 1) * sizeof *offsets);
    }
    expander_emit_collective(expander, descriptor, &operands, first.count);
}

static void append_block(Expander *expander, const Stmt *stmt, GArray *blocks, guint32 root,
                         guint32 task)
{
    Block block = {root, task, expand_payload(expander, &stmt->message)};
    g_array_append_val(blocks, block);
}

static int compare_by_root(gconstpointer first, gconstpointer second)
{
    return (int)((const Block *)first)->root - (int)((const Block *)second)->root;
}

/* Each root has one gather, from the tasks that name it. */
void expand_gather(Expander *expander, const Stmt *stmt)
{
    const TaskList *sources = &expander->executing_tasks, *roots = &expander->peers;
    expander_eval_tasks(expander, stmt, stmt->tasks, NO_TASK, &expander->executing_tasks);
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(Block));
    FanOut fan_out = {stmt, stmt->tasks, stmt->peers, 1,
                      .has_count_per_peer = stmt->message_uses_peer};
    for (guint32 i = 0; i < sources->count; i++) {
        if (!expander_check_fan_out(expander, &fan_out, i) ||
            !expander_check_operation_limit(expander, stmt, blocks->len))
            return;
        expander_bind(expander, stmt->tasks, sources->ids[i]);
        expander_eval_tasks(expander, stmt, stmt->peers, sources->ids[i], &expander->peers);
        fan_out.peer_count += roots->count;
        for (guint32 k = 0; k < roots->count; k++) {
            expander_bind(expander, stmt->peers, roots->ids[k]);
            append_block(expander, stmt, blocks, roots->ids[k], sources->ids[i]);
        }
    }
    g_array_sort(blocks, compare_by_root); /* stable */
    const Block *sorted = (const Block *)blocks->data;
    for (guint begin = 0, end = 0; begin < blocks->len && expander_check(expander, stmt);
         begin = end) {
        while (end < blocks->len && sorted[end].root == sorted[begin].root)
            end++;
        emit_blocks(expander, stmt, OP_GATHER, sorted + begin, end - begin);
    }
}

void expand_scatter(Expander *expander, const Stmt *stmt)
{
    const TaskList *roots = &expander->executing_tasks, *targets = &expander->peers;
    expander_eval_tasks(expander, stmt, stmt->tasks, NO_TASK, &expander->executing_tasks);
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(Block));
    FanOut fan_out = {stmt, stmt->tasks, stmt->peers, 1,
                      .has_count_per_peer = stmt->message_uses_peer};
    for (guint32 i = 0; i < roots->count && expander_check(expander, stmt) &&
                        expander_check_fan_out(expander, &fan_out, i);
         i++) {
        expander_bind(expander, stmt->tasks, roots->ids[i]);
        expander_eval_tasks(expander, stmt, stmt->peers, roots->ids[i], &expander->peers);
        fan_out.peer_count += targets->count;
        g_array_set_size(blocks, 0);
        for (guint32 k = 0; k < targets->count; k++) {
            expander_bind(expander, stmt->peers, targets->ids[k]);
            append_block(expander, stmt, blocks, roots->ids[i], targets->ids[k]);
        }
        if (blocks->len > 0)
            emit_blocks(expander, stmt, OP_SCATTER, (const Block *)blocks->data, blocks->len);
    }
}

/* Returns a Block for each executing task. */
static GArray *eval_member_blocks(Expander *expander, const Stmt *stmt)
{
    const TaskList *members = &expander->executing_tasks;
    GArray *blocks = g_array_sized_new(false, false, sizeof(Block), members->count);
    for (guint32 i = 0; i < members->count; i++) {
        expander_bind(expander, stmt->tasks, members->ids[i]);
        append_block(expander, stmt, blocks, NO_TASK, members->ids[i]);
    }
    return blocks;
}

void expand_allgather(Expander *expander, const Stmt *stmt)
{
    expander_eval_tasks(expander, stmt, stmt->tasks, NO_TASK, &expander->executing_tasks);
    g_autoptr(GArray) blocks = eval_member_blocks(expander, stmt);
    if (blocks->len > 0)
        emit_blocks(expander, stmt, OP_ALLGATHER, (const Block *)blocks->data, blocks->len);
}

/* Sets `payload` and returns true if every pair of members evidently has the same block. This takes
 * linear time, and so serves any number of tasks. */
static bool find_common_payload(Expander *expander, const Stmt *stmt, Payload *payload)
{
    bool has_all_pairs =
        stmt->peers == nullptr ||
        ((stmt->peers->kind == TASKS_ALL_OTHER || !stmt->peers_depend) &&
         expander->members->len == expander->executing_tasks.count &&
         (stmt->peers->kind == TASKS_ALL_OTHER || expander->peers.count == expander->members->len));
    if (!has_all_pairs || stmt->message_uses_peer)
        return false;
    g_autoptr(GArray) blocks = eval_member_blocks(expander, stmt);
    *payload = g_array_index(blocks, Block, 0).payload;
    for (guint i = 1; i < blocks->len; i++) {
        const Payload *other = &g_array_index(blocks, Block, i).payload;
        if (other->count != payload->count || other->bytes != payload->bytes)
            return false;
    }
    return true;
}

/* Fills the zeroed matrix of Expander.members, and returns the payload of its first pair. */
static Payload fill_matrix(Expander *expander, const Stmt *stmt, gint64 *matrix)
{
    const TaskList *sources = &expander->executing_tasks;
    const TaskList *targets = stmt->peers != nullptr ? &expander->peers : sources;
    const guint32 *members = (const guint32 *)expander->members->data;
    Payload first = {};
    bool has_first = false;
    for (guint32 i = 0, row = 0; i < sources->count && expander_check(expander, stmt); i++) {
        while (members[row] != sources->ids[i])
            row++;
        expander_bind(expander, stmt->tasks, sources->ids[i]);
        if (stmt->peers != nullptr)
            eval_tasks(expander->eval, stmt->peers, sources->ids[i], &expander->peers);
        for (guint32 k = 0, column = 0; k < targets->count; k++) {
            while (members[column] != targets->ids[k])
                column++;
            if (stmt->peers != nullptr)
                expander_bind(expander, stmt->peers, targets->ids[k]);
            Payload payload = expand_payload(expander, &stmt->message);
            first = has_first ? first : payload;
            has_first = true;
            check_count(expander, stmt, first.count, payload.count);
            matrix[(gsize)row * expander->members->len + column] = payload.bytes;
        }
    }
    return first;
}

/* Sets CollectiveOperands.block_sizes if they differ, and returns the payload with the mean size.
 * An empty block from a member to itself does not make them differ. */
static Payload eval_pair_blocks(Expander *expander, const Stmt *stmt, CollectiveOperands *operands)
{
    gsize size = expander->members->len;
    if (size > MAX_MATRIX_MEMBERS) {
        eval_fail(
            expander->eval, stmt->span,
            "an ALLTOALL whose sizes or targets vary is limited to %s members, and this has %s",
            units_format_count(MAX_MATRIX_MEMBERS).text, units_format_count((gint64)size).text);
        return (Payload){};
    }
    g_autofree gint64 *matrix = g_new0(gint64, size * size);
    Payload payload = fill_matrix(expander, stmt, matrix);
    gint64 total = 0, common = matrix[size > 1];
    bool is_uniform = true;
    for (gsize i = 0; i < size * size; i++) {
        total = saturating_add(total, matrix[i]);
        is_uniform &= matrix[i] == common || (matrix[i] == 0 && i % (size + 1) == 0);
    }
    check_total_bytes(expander, stmt, total);
    payload.bytes = is_uniform ? common : total / (gint64)(size * size);
    if (!is_uniform)
        operands->block_sizes =
            intern_array(expander->intern_table, matrix, size * size * sizeof *matrix);
    return payload;
}

/* Its members are the sources and all their targets. */
void expand_alltoall(Expander *expander, const Stmt *stmt)
{
    const TaskList *sources = &expander->executing_tasks;
    expander_eval_tasks(expander, stmt, stmt->tasks, NO_TASK, &expander->executing_tasks);
    if (stmt->peers != nullptr)
        expander_add_targets(expander, stmt);
    if (sources->count == 0 || (stmt->peers != nullptr && expander->members->len == 0))
        return;
    expander_add_members(expander, sources->ids, sources->count);
    CollectiveOperands operands = {};
    operands.sources = operands.targets = expander_intern_members(expander);
    Payload payload;
    if (!find_common_payload(expander, stmt, &payload))
        payload = eval_pair_blocks(expander, stmt, &operands);
    gint64 pair_count = (gint64)expander->members->len * expander->members->len;
    if (!check_total_bytes(expander, stmt, saturating_multiply(payload.bytes, pair_count)) ||
        payload.count <= 0) {
        g_array_set_size(expander->members, 0);
        return;
    }
    OpDescriptor descriptor = expander_make_descriptor(expander, stmt, OP_ALLTOALL);
    descriptor.bytes = payload.bytes;
    operands.tag = payload.tag;
    expander_emit_collective(expander, descriptor, &operands, payload.count);
}
