/* The value of --view: the tasks and the time interval that a timeline shows. */
#pragma once

#include "base/time.h"

typedef struct {
    guint32 first, last;
} TaskRange;

typedef struct {
    bool is_set; /* if false, the other fields are ignored */
    TaskRange tasks;
    Time from, to;
} ViewWindow;

/* Parses "tasks=A-B,from=T,to=T", of which each key is optional. The upper bounds may exceed those
 * of the run. */
bool view_window_parse(const char *text, guint32 task_count, ViewWindow *window, GError **error);
