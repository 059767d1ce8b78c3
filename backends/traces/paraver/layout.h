/* The nodes, CPUs, tasks and threads of a trace: its first line, and the .row file that labels
 * them. A node has a CPU for each thread of its tasks, in task order. A node without tasks has one.
 */
#pragma once

#include "backends/common/writer.h"
#include "backends/io/format.h"

typedef struct {
    const WriterContext *context;
    guint32 thread_count; /* per task */
    guint32 node_count;
    guint64 *first_cpus; /* by node, from 1; then the CPU count plus 1 */
} ParaverLayout;

ParaverLayout *paraver_layout_new(const WriterContext *context, guint32 thread_count);
void paraver_layout_free(ParaverLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ParaverLayout, paraver_layout_free)

/* From 1. */
guint64 paraver_layout_get_cpu(const ParaverLayout *layout, guint32 task, guint32 thread);
/* Sets `object_id` to ":CPU:1:TASK:THREAD:". */
void paraver_layout_format_object_id(const ParaverLayout *layout, guint32 task, guint32 thread,
                                     ShortString *object_id);

/* Writes the first line. `communicator_count` calls of paraver_write_communicator() must follow. */
void paraver_write_header(const ParaverLayout *layout, guint64 communicator_count, Sink *sink);
/* Null `members` stands for the tasks from 0 to `size` - 1. */
void paraver_write_communicator(Sink *sink, guint64 id, const guint32 *members, guint32 size);
bool paraver_write_row(const ParaverLayout *layout, GError **error);
