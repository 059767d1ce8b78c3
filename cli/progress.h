/* The progress line that a long run shows on the terminal. */
#pragma once

#include "base/progress.h"

typedef struct {
    gint64 next_draw_time; /* on the monotonic clock */
    bool is_visible;
} ProgressLine;

/* Returns a Progress that draws on standard error, after a delay of one second. */
Progress progress_start(ProgressLine *line);
/* Call before any other output to the terminal. */
void progress_erase(ProgressLine *line);
