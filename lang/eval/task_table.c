#include "lang/eval/task_table.h"

#include "lang/eval/state.h"

#include <stdlib.h>

/* Beyond this many entries in all tables, those of other conditions are discarded. */
static constexpr gsize MAX_CACHED_ENTRIES = 4 << 20;
/* The number of tasks in a leaf of TaskTable.block_bounds. */
static constexpr guint32 BLOCK_SIZE = 16;

static constexpr ValueBounds EMPTY_BOUNDS = {G_MAXINT64, G_MININT64};

/* A value that a table depends on, and its copy from the last lookup. */
typedef struct {
    const gint64 *current;
    gint64 previous;
} TableInput;

typedef struct {
    gint64 value, task;
} IndexEntry;

struct TaskTable {
    const Expr *condition;
    Slot variable;   /* of the SUCH THAT */
    bool has_ranges; /* the inputs of an IS IN are not tracked, so no table is built */
    GArray *inputs;
    guint32 lookup_count; /* since an input last changed */

    guint32 task_count;
    gint64 *values;            /* by task; null until the table is built */
    guint32 *error_counts;     /* prefix sums over the tasks for which evaluation fails; or null */
    IndexEntry *index;         /* by value, then by task; null until needed */
    ValueBounds *block_bounds; /* a segment tree whose root is at 1; null until needed */
};

struct TaskTableCache {
    GHashTable *tables; /* by Expr */
    GPtrArray *built_tables;
};

static void discard_values(TaskTable *table)
{
    table->lookup_count = 0;
    g_clear_pointer(&table->values, g_free);
    g_clear_pointer(&table->error_counts, g_free);
    g_clear_pointer(&table->index, g_free);
    g_clear_pointer(&table->block_bounds, g_free);
}

static void free_table(gpointer data)
{
    TaskTable *table = data;
    discard_values(table);
    g_array_unref(table->inputs);
    g_free(table);
}

void task_table_cache_free(TaskTableCache *cache)
{
    g_hash_table_unref(cache->tables);
    g_ptr_array_unref(cache->built_tables);
    g_free(cache);
}

static void add_input(TaskTable *table, const gint64 *value)
{
    g_array_append_vals(table->inputs, &(TableInput){value, *value}, 1);
}

static void collect_inputs(Eval *eval, TaskTable *table, const Expr *expr)
{
    table->has_ranges |= expr->kind == EXPR_IN;
    if (expr->kind == EXPR_VARIABLE && (expr->uses & USES_CANDIDATE))
        table->variable = expr->index;
    else if (expr->kind == EXPR_VARIABLE)
        add_input(table, &eval->variables[expr->index]);
    for (const Expr *operand = expr->operands; operand; operand = operand->next)
        collect_inputs(eval, table, operand);
}

static TaskTable *get_table(Eval *eval, const Expr *condition, const Expr *expr)
{
    EvalState *state = eval_get_state(eval);
    if (!state->task_tables) {
        state->task_tables = g_new(TaskTableCache, 1);
        *state->task_tables = (TaskTableCache){
            g_hash_table_new_full(nullptr, nullptr, nullptr, free_table), g_ptr_array_new()};
    }
    TaskTable *table = g_hash_table_lookup(state->task_tables->tables, expr);
    if (table)
        return table;
    table = g_new(TaskTable, 1);
    *table = (TaskTable){condition, .inputs = g_array_new(false, false, sizeof(TableInput)),
                         .task_count = eval->num_tasks};
    collect_inputs(eval, table, expr);
    if (expr->uses & USES_PROCESSOR_MAP)
        add_input(table, &state->assignment_count);
    g_hash_table_insert(state->task_tables->tables, (gpointer)expr, table);
    return table;
}

/* Returns whether an input has changed. */
static bool update_inputs(TaskTable *table)
{
    bool has_changed = false;
    for (guint i = 0; i < table->inputs->len; i++) {
        TableInput *input = &g_array_index(table->inputs, TableInput, i);
        has_changed |= input->previous != *input->current;
        input->previous = *input->current;
    }
    return has_changed;
}

static void limit_cache_size(TaskTableCache *cache, const TaskTable *added)
{
    GPtrArray *tables = cache->built_tables;
    if (tables->len < MAX_CACHED_ENTRIES / added->task_count)
        return;
    for (guint i = tables->len; i-- > 0;)
        if (((const TaskTable *)tables->pdata[i])->condition != added->condition)
            discard_values(g_ptr_array_remove_index_fast(tables, i));
}

static void build_table(Eval *eval, TaskTable *table, const Expr *expr)
{
    table->values = g_new(gint64, table->task_count);
    Speculation speculation = eval_begin_speculation(eval);
    for (guint32 task = 0; task < table->task_count; task++) {
        eval->variables[table->variable] = task;
        table->values[task] = eval_int(eval, expr);
        if (eval->error && !table->error_counts)
            table->error_counts = g_new0(guint32, table->task_count + 1);
        if (table->error_counts)
            table->error_counts[task + 1] = table->error_counts[task] + (eval->error != nullptr);
        g_clear_error(&eval->error);
    }
    eval_end_speculation(eval, speculation);
}

TaskTable *task_table_find(Eval *eval, const Expr *condition, const Expr *expr, ValueBounds tasks)
{
    TaskTable *table = get_table(eval, condition, expr);
    TaskTableCache *cache = eval_get_state(eval)->task_tables;
    if (update_inputs(table)) {
        if (table->values)
            g_ptr_array_remove_fast(cache->built_tables, table);
        discard_values(table);
    }
    if (!table->values) {
        if (table->has_ranges || ++table->lookup_count < table->task_count)
            return nullptr;
        limit_cache_size(cache, table);
        build_table(eval, table, expr);
        g_ptr_array_add(cache->built_tables, table);
    }
    const guint32 *error_counts = table->error_counts;
    return error_counts && error_counts[tasks.high + 1] > error_counts[tasks.low] ? nullptr : table;
}

/* Extends `bounds` by the values of the tasks in [begin, end). */
static ValueBounds merge_values(const TaskTable *table, ValueBounds bounds, guint32 begin,
                                guint32 end)
{
    for (guint32 task = begin; task < end; task++)
        bounds =
            value_bounds_merge(bounds, (ValueBounds){table->values[task], table->values[task]});
    return bounds;
}

static void build_segment_tree(TaskTable *table, guint32 block_count)
{
    ValueBounds *nodes = table->block_bounds = g_new(ValueBounds, 2 * (gsize)block_count);
    for (guint32 block = 0; block < block_count; block++)
        nodes[block_count + block] =
            merge_values(table, EMPTY_BOUNDS, block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE);
    for (gsize node = block_count - 1; node > 0; node--)
        nodes[node] = value_bounds_merge(nodes[2 * node], nodes[2 * node + 1]);
}

ValueBounds task_table_get_bounds(TaskTable *table, ValueBounds tasks)
{
    guint32 begin = (guint32)tasks.low, end = (guint32)tasks.high + 1;
    guint32 begin_block = (begin + BLOCK_SIZE - 1) / BLOCK_SIZE, end_block = end / BLOCK_SIZE;
    if (begin_block >= end_block)
        return merge_values(table, EMPTY_BOUNDS, begin, end);
    guint32 block_count = table->task_count / BLOCK_SIZE;
    if (!table->block_bounds)
        build_segment_tree(table, block_count);
    ValueBounds bounds = merge_values(table, EMPTY_BOUNDS, begin, begin_block * BLOCK_SIZE);
    for (guint32 left = block_count + begin_block, right = block_count + end_block; left < right;
         left /= 2, right /= 2) {
        if (left % 2)
            bounds = value_bounds_merge(bounds, table->block_bounds[left++]);
        if (right % 2)
            bounds = value_bounds_merge(bounds, table->block_bounds[--right]);
    }
    return merge_values(table, bounds, end_block * BLOCK_SIZE, end);
}

static int compare_entries(const void *first, const void *second)
{
    const IndexEntry *a = first, *b = second;
    return a->value != b->value ? (a->value < b->value ? -1 : 1) : (int)(a->task - b->task);
}

static void build_index(TaskTable *table)
{
    table->index = g_new(IndexEntry, table->task_count);
    for (guint32 task = 0; task < table->task_count; task++)
        table->index[task] = (IndexEntry){table->values[task], task};
    qsort(table->index, table->task_count, sizeof(IndexEntry), compare_entries);
}

/* Returns the first of `count` sorted entries that is not below `key`, or their end. */
static const IndexEntry *find_lower_bound(const IndexEntry *entries, gsize count, IndexEntry key)
{
    while (count > 0) {
        gsize half = count / 2;
        bool is_below = compare_entries(&entries[half], &key) < 0;
        entries += is_below ? half + 1 : 0;
        count = is_below ? count - half - 1 : half;
    }
    return entries;
}

guint32 task_table_count_matches(TaskTable *table, gint64 value, ValueBounds tasks,
                                 ValueBounds *matches)
{
    if (!table->index)
        build_index(table);
    const IndexEntry *index_end = table->index + table->task_count;
    const IndexEntry *first =
        find_lower_bound(table->index, table->task_count, (IndexEntry){value, tasks.low});
    if (first == index_end || first->value != value || first->task > tasks.high)
        return 0;
    const IndexEntry *end =
        find_lower_bound(first, (gsize)(index_end - first), (IndexEntry){value, tasks.high + 1});
    *matches = (ValueBounds){first->task, end[-1].task};
    return (guint32)(end - first);
}
