/* Evaluates a task description to a list of task ids. */
#include "lang/eval/interval_analysis.h"
#include "lang/eval/ranges.h"
#include "lang/eval/state.h"

#include <stdlib.h>
#include <string.h>

/* Up to this many tasks, a linear scan is no slower than interval analysis. */
static constexpr int LINEAR_SCAN_THRESHOLD = 12;

[[gnu::noinline]] static void reserve_capacity(TaskList *list, guint32 extra_count)
{
    if (list->capacity - list->count >= extra_count)
        return;
    list->capacity = MAX(list->count + extra_count, 2 * list->capacity);
    list->ids = g_renew(guint32, list->ids, list->capacity);
}

/* Adds the tasks from `begin` up to but not including `end`. */
static void add_task_range(TaskList *list, guint32 begin, guint32 end)
{
    reserve_capacity(list, end - begin);
    for (gsize index = list->count, task = begin; task < end; task++)
        list->ids[index++] = (guint32)task;
    list->count += end - begin;
}

static inline void add_task(TaskList *list, guint32 task)
{
    if (G_UNLIKELY(list->count == list->capacity))
        reserve_capacity(list, 1);
    list->ids[list->count++] = task;
}

static void scan_tasks(Eval *eval, const TaskDescription *tasks, guint32 begin, guint32 end,
                       TaskList *list)
{
    for (guint32 task = begin; task < end && !eval->error; task++) {
        eval->variables[tasks->variable] = task;
        if (eval_int(eval, tasks->expr))
            add_task(list, task);
    }
}

/* Decides whole task ranges by interval analysis and splits the undecided ones, so a condition
 * that bounds its variable takes a number of steps at most logarithmic in the task count. */
static void add_such_that(Eval *eval, const TaskDescription *tasks, guint32 begin, guint32 end,
                          TaskList *list)
{
    while (end - begin > 2 && !eval->error) {
        guint32 split_point = 0;
        TriState result = interval_eval_condition(eval, tasks->expr, begin, end, &split_point);
        if (result == TRI_STATE_TRUE)
            add_task_range(list, begin, end);
        if (result != TRI_STATE_UNKNOWN)
            return;
        if (end - begin <= LINEAR_SCAN_THRESHOLD)
            break;
        if (!split_point)
            split_point = begin + ((end - begin) / 2);
        add_such_that(eval, tasks, begin, split_point, list);
        begin = split_point;
    }
    scan_tasks(eval, tasks, begin, end, list);
}

typedef struct {
    TaskList *list;
    guint32 num_tasks;
    bool is_unsorted;
} TaskCollector;

static int compare_by_id(const void *a, const void *b)
{
    guint32 left = *(const guint32 *)a;
    guint32 right = *(const guint32 *)b;
    return (left > right) - (left < right);
}

static void sort_and_deduplicate(TaskCollector *collector)
{
    if (!collector->is_unsorted)
        return;
    TaskList *list = collector->list;
    qsort(list->ids, list->count, sizeof(guint32), compare_by_id);
    guint32 unique_count = 1;
    for (guint32 i = 1; i < list->count; i++)
        if (list->ids[i] != list->ids[unique_count - 1])
            list->ids[unique_count++] = list->ids[i];
    list->count = unique_count;
    collector->is_unsorted = false;
}

static void collect_strided_range(StridedRange values, void *data)
{
    TaskCollector *collector = data;
    TaskList *list = collector->list;
    if (!strided_range_clip(&values, 0, (gint64)collector->num_tasks - 1))
        return;
    collector->is_unsorted |= list->count > 0 && values.first <= list->ids[list->count - 1];
    do
        add_task(list, (guint32)values.first);
    while (strided_range_advance(&values));
    if (list->count / 2 > collector->num_tasks) /* bounds the memory used by duplicates */
        sort_and_deduplicate(collector);
}

static void add_group(TaskList *list, const TaskList *group)
{
    if (group->count == 0)
        return;
    reserve_capacity(list, group->count);
    memcpy(list->ids, group->ids, group->count * sizeof(guint32));
    list->count = group->count;
}

[[gnu::noinline]] static void add_task_set(Eval *eval, const TaskDescription *tasks,
                                           guint32 other_than, TaskList *list)
{
    guint32 num_tasks = eval->num_tasks;
    if (tasks->kind == TASKS_GROUP) {
        add_group(list, &eval_get_state(eval)->groups[tasks->group]);
    } else if (tasks->kind == TASKS_RANGES) {
        TaskCollector collector = {list, num_tasks, false};
        ranges_visit(eval, tasks->ranges, collect_strided_range, &collector);
        sort_and_deduplicate(&collector);
    } else if (tasks->kind == TASKS_SUCH_THAT) {
        (num_tasks <= LINEAR_SCAN_THRESHOLD ? scan_tasks : add_such_that)(eval, tasks, 0, num_tasks,
                                                                          list);
    } else if (tasks->kind == TASKS_ALL_OTHER && other_than < num_tasks) {
        add_task_range(list, 0, other_than);
        add_task_range(list, other_than + 1, num_tasks);
    } else {
        add_task_range(list, 0, num_tasks);
    }
}

void eval_tasks(Eval *eval, const TaskDescription *tasks, guint32 other_than, TaskList *list)
{
    list->count = 0;
    if (tasks->kind == TASKS_ONE) {
        gint64 task = eval_int(eval, tasks->expr);
        if (task >= 0 && task < eval->num_tasks)
            add_task(list, (guint32)task);
    } else {
        add_task_set(eval, tasks, other_than, list);
    }
    if (eval->error)
        list->count = 0;
}
