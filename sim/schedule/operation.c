#include "sim/schedule/operation.h"

const char *task_state_get_name(TaskState state)
{
    static const char *const names[STATE_COUNT] = {
        "running", "send", "receive", "async_send", "async_receive", "await", "sync", "collective",
    };
    return names[state];
}

guint32 group_get_rank(const Group *group, guint32 task)
{
    /* Most groups are consecutive. */
    guint32 guess = task - group->members[0];
    if (guess < group->size && group->members[guess] == task)
        return guess;

    guint32 low = 0, high = group->size;
    while (low < high) {
        guint32 middle = low + (high - low) / 2;
        if (group->members[middle] < task)
            low = middle + 1;
        else
            high = middle;
    }
    return low < group->size && group->members[low] == task ? low : NO_TASK;
}
