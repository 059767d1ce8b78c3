#include "backends/traces/paraver/layout.h"

#include "sim/machine/nodes.h"

static guint32 count_node_tasks(const Run *run, guint32 node)
{
    guint32 count = 1;
    if (run->settings.nodes)
        node_layout_get_tasks(run->settings.nodes, node, &count);
    return count;
}

ParaverLayout *paraver_layout_new(const WriterContext *context, guint32 thread_count)
{
    const Run *run = context->run;
    guint32 node_count = run->settings.nodes ? run->settings.nodes->node_count : run->task_count;
    guint64 *first_cpus = g_new(guint64, node_count + 1);
    first_cpus[0] = 1;
    for (guint32 node = 0; node < node_count; node++)
        first_cpus[node + 1] =
            first_cpus[node] + MAX(1, (guint64)count_node_tasks(run, node) * thread_count);
    ParaverLayout *layout = g_new(ParaverLayout, 1);
    *layout = (ParaverLayout){context, thread_count, node_count, first_cpus};
    return layout;
}

void paraver_layout_free(ParaverLayout *layout)
{
    g_free(layout->first_cpus);
    g_free(layout);
}

static TaskLocation locate_task(const ParaverLayout *layout, guint32 task)
{
    return node_layout_locate_task(layout->context->run->settings.nodes, task);
}

guint64 paraver_layout_get_cpu(const ParaverLayout *layout, guint32 task, guint32 thread)
{
    TaskLocation location = locate_task(layout, task);
    return layout->first_cpus[location.node] +
           (guint64)location.local_index * layout->thread_count + thread;
}

void paraver_layout_format_object_id(const ParaverLayout *layout, guint32 task, guint32 thread,
                                     ShortString *object_id)
{
    char text[2 * sizeof(ShortString)] = "";
    char *out = append_uint(append_string(text, ":"), paraver_layout_get_cpu(layout, task, thread));
    out = append_uint(append_string(out, ":1:"), task + 1);
    out = append_uint(append_string(out, ":"), thread + 1);
    short_string_set(object_id, text, append_string(out, ":"));
}

static inline void write_number(Sink *sink, const char *prefix, guint64 number, const char *suffix)
{
    char *out = append_uint(append_string(sink_reserve(sink), prefix), number);
    sink_commit(sink, append_string(out, suffix));
}

void paraver_write_header(const ParaverLayout *layout, guint64 communicator_count, Sink *sink)
{
    const Run *run = layout->context->run;
    g_autofree char *date = g_date_time_format(layout->context->date, "%d/%m/%Y at %H:%M");
    sink_printf(sink, "#Paraver (%s):%" G_GUINT64_FORMAT "_ns:%u", date, time_to_ns(run->end) + 1,
                layout->node_count);
    for (guint32 node = 0; node < layout->node_count; node++)
        write_number(sink, node == 0 ? "(" : ",",
                     layout->first_cpus[node + 1] - layout->first_cpus[node], "");
    write_number(sink, "):1:", run->task_count, "");
    for (guint32 task = 0; task < run->task_count; task++) {
        write_number(sink, task == 0 ? "(" : ",", layout->thread_count, ":");
        write_number(sink, "", locate_task(layout, task).node + 1, "");
    }
    write_number(sink, "),", communicator_count, "\n");
}

void paraver_write_communicator(Sink *sink, guint64 id, const guint32 *members, guint32 size)
{
    write_number(sink, "c:1:", id, "");
    write_number(sink, ":", size, "");
    for (guint32 rank = 0; rank < size; rank++)
        write_number(sink, ":", (members ? members[rank] : rank) + 1, "");
    sink_commit(sink, append_string(sink_reserve(sink), "\n"));
}

static void write_numbered_rows(Sink *sink, const char *level, const char *prefix, guint32 count)
{
    sink_printf(sink, "\nLEVEL %s SIZE %u\n", level, count);
    for (guint32 i = 0; i < count; i++)
        write_number(sink, prefix, i, "\n");
}

static void write_plain_rows(const ParaverLayout *layout, Sink *sink)
{
    const Run *run = layout->context->run;
    for (guint32 node = 0; node < layout->node_count; node++) {
        guint32 count = 1;
        const guint32 *tasks =
            run->settings.nodes ? node_layout_get_tasks(run->settings.nodes, node, &count) : &node;
        if (count == 0)
            sink_puts(sink, "Unused\n");
        for (guint32 i = 0; i < count; i++)
            write_number(sink, "Task ", tasks[i], "\n");
    }
    write_numbered_rows(sink, "NODE", "Node ", layout->node_count);
    write_numbered_rows(sink, "TASK", "Task ", run->task_count);
    write_numbered_rows(sink, "THREAD", "Task ", run->task_count);
}

/* As Extrae names them: "07.node1" and "THREAD 1.2.3". */
static void write_extrae_rows(const ParaverLayout *layout, Sink *sink)
{
    guint32 task_count = layout->context->run->task_count;
    int width = (int)digits_from_uint(layout->first_cpus[layout->node_count] - 1).length;
    for (guint32 node = 0; node < layout->node_count; node++)
        for (guint64 cpu = layout->first_cpus[node]; cpu < layout->first_cpus[node + 1]; cpu++)
            sink_printf(sink, "%0*" G_GUINT64_FORMAT ".node%u\n", width, cpu, node);
    write_numbered_rows(sink, "NODE", "node", layout->node_count);
    write_number(sink, "\nLEVEL THREAD SIZE ", (guint64)task_count * layout->thread_count, "\n");
    for (guint32 task = 0; task < task_count; task++) {
        for (guint32 thread = 0; thread < layout->thread_count; thread++) {
            write_number(sink, "THREAD 1.", task + 1, "");
            write_number(sink, ".", thread + 1, "\n");
        }
    }
}

bool paraver_write_row(const ParaverLayout *layout, GError **error)
{
    Sink *sink = output_open_file(layout->context->output, ".row", FILE_COMPANION, error);
    if (sink == nullptr)
        return false;
    write_number(sink, "LEVEL CPU SIZE ", layout->first_cpus[layout->node_count] - 1, "\n");
    if (layout->context->instrumentation.features)
        write_extrae_rows(layout, sink);
    else
        write_plain_rows(layout, sink);
    return sink_close(sink, error);
}
