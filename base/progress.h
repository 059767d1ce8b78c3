/* A callback through which a long computation reports its progress. */
#pragma once

#include <glib.h>

/* `report` is called frequently, on the calling thread. `total` is 0 while it is unknown. */
typedef struct {
    void (*report)(gpointer data, const char *phase, gint64 done, gint64 total);
    gpointer data;
} Progress;
