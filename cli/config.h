/* The validated options of one invocation. Creating one performs no I/O. */
#pragma once

#include "backends/damage/damage.h"
#include "cli/output_options.h"

constexpr int MAX_THREAD_COUNT = 256;

typedef struct {
    const Arguments *arguments;
    const Program *program;
    Settings settings; /* owns the objects that it points to */
    OutputOptions output_options;
    NamedTasks named_tasks;
    char *warning; /* formatted, if --tasks excludes a task that the pattern names; else null */
    bool is_seed_random;
    gint64 trace_size; /* or 0 */
    Damage *damage;    /* or null */
    guint thread_count;
    BackendOptions backend_options;
    GDateTime *date;
} Config;

/* Call after arguments_bind(). `epoch` is the value of SOURCE_DATE_EPOCH, or null. */
Config *config_new(const Arguments *arguments, const Program *program, const char *epoch,
                   GError **error);
void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)

/* The RecordFlags that the selected back ends need. */
guint config_get_record_flags(const Config *config);
