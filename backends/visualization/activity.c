#include "backends/visualization/activity.h"

const ActivityStyle *activity_get_style(Activity activity)
{
    /* The colors differ in lightness as well as in hue, for color-blind users. */
    static const ActivityStyle styles[ACTIVITY_COUNT] = {
        [ACTIVITY_COMPUTE] = {"compute", "#6cb8ea", "#3f8ddd", 74, '#'},
        [ACTIVITY_SEND] = {"send", "#e8961e", "#e08a14", 172, '>'},
        [ACTIVITY_RECEIVE] = {"receive", "#f7db97", "#e3d59a", 222, '-'},
        [ACTIVITY_AWAIT] = {"await", "#d2dde3", "#464b5d", 250, '.'},
        [ACTIVITY_SYNC] = {"synchronize", "#af78af", "#b991b5", 140, '='},
        [ACTIVITY_COLLECTIVE] = {"collective", "#2ea673", "#248069", 36, '*'},
        [ACTIVITY_DEADLOCKED] = {"deadlocked", "#c2361b", "#c8321e", 160, 'X'},
    };
    return &styles[activity];
}

const ActivityStyle *activity_get_secondary_style(void)
{
    static const ActivityStyle style = {
        .label = "compute", .light_color = "#a9d6f5", .dark_color = "#7db7f0"};
    return &style;
}

Activity activity_from_op(const Op *op)
{
    static const Activity activity_by_state[STATE_COUNT] = {
        [STATE_RUNNING] = ACTIVITY_COMPUTE,
        [STATE_SEND] = ACTIVITY_SEND,
        [STATE_RECEIVE] = ACTIVITY_RECEIVE,
        [STATE_ASYNC_SEND] = ACTIVITY_SEND,
        [STATE_ASYNC_RECEIVE] = ACTIVITY_RECEIVE,
        [STATE_AWAIT] = ACTIVITY_AWAIT,
        [STATE_SYNC] = ACTIVITY_SYNC,
        [STATE_COLLECTIVE] = ACTIVITY_COLLECTIVE,
    };
    return op->deadlocked ? ACTIVITY_DEADLOCKED : activity_by_state[op->descriptor->state];
}
