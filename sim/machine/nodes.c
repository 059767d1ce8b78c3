#include "sim/machine/nodes.h"

#include "base/suboptions.h"

static constexpr int MAX_NIC_COUNT = 256;

static bool parse_task_count(const SuboptionSpec *, const char *text, gpointer field,
                             GError **error)
{
    return suboption_read_count(text, 1, TASKS_MAX, field, error);
}

static bool parse_nic_count(const SuboptionSpec *, const char *text, gpointer field, GError **error)
{
    return suboption_read_count(text, 1, MAX_NIC_COUNT, field, error);
}

static const SuboptionSpec node_keys[] = {
    {"tasks", parse_task_count, offsetof(NodeLayout, tasks_per_node), nullptr},
    {"bandwidth", suboption_parse_rate, offsetof(NodeLayout, bandwidth), nullptr},
    {"latency", suboption_parse_time, offsetof(NodeLayout, latency), nullptr},
    {"nics", parse_nic_count, offsetof(NodeLayout, nic_count), nullptr},
    {},
};

NodeLayout *node_layout_parse(const char *text, guint32 task_count, GError **error)
{
    NodeLayout layout = {
        .tasks_per_node = 1, .nic_count = 1, .latency = TIME_NEVER, .task_count = task_count};
    if (text != nullptr && !suboptions_parse(text, "key", node_keys, &layout, error))
        return nullptr;
    layout.locations = g_new0(TaskLocation, task_count);
    return g_memdup2(&layout, sizeof layout);
}

void node_layout_free(NodeLayout *layout)
{
    g_free(layout->locations);
    g_free(layout->tasks_by_node);
    g_free(layout->first_indices);
    g_free(layout->path);
    g_free(layout);
}
