/* The writer of Paraver traces. */
#pragma once

#include "backends/common/writer.h"

/* The type of WriterContext.options. Each field is the command-line option of that name. */
typedef struct {
    bool conc_source, conc_events, dimemas_events;
} ParaverOptions;

bool paraver_write(const WriterContext *context, GError **error);
guint paraver_get_extra_record_flags(const Settings *settings, gconstpointer options);
