/* The kinds of activity that a timeline distinguishes, and the style of each. */
#pragma once

#include "sim/results/timeline.h"

typedef enum {
    ACTIVITY_COMPUTE,
    ACTIVITY_SEND,
    ACTIVITY_RECEIVE,
    ACTIVITY_AWAIT,
    ACTIVITY_SYNC,
    ACTIVITY_COLLECTIVE,
    ACTIVITY_DEADLOCKED,
    ACTIVITY_COUNT,
} Activity;

typedef struct {
    const char *label;
    const char *light_color, *dark_color; /* CSS colors, for the light and the dark theme */
    guint8 terminal_color;                /* index into the 256-color palette */
    char glyph;
} ActivityStyle;

const ActivityStyle *activity_get_style(Activity activity);
/* The style of computation on TimelineView.secondary_line. */
const ActivityStyle *activity_get_secondary_style(void);
Activity activity_from_op(const Op *op);
