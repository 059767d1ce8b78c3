/* Assigns tasks to nodes, by a rule or from a file. */
#include "base/csv_records.h"
#include "base/hash.h"
#include "base/suboptions.h"
#include "base/units.h"
#include "sim/machine/nodes.h"

#include <math.h>
#include <string.h>

/* Derives the other fields from the node of each task. */
static void index_tasks_by_node(NodeLayout *layout)
{
    for (guint32 task = 0; task < layout->task_count; task++)
        layout->node_count = MAX(layout->node_count, layout->locations[task].node + 1);
    g_assert(layout->node_count <= TASKS_MAX);
    guint32 *first_indices = layout->first_indices = g_new0(guint32, layout->node_count + 1);
    for (guint32 task = 0; task < layout->task_count; task++)
        layout->locations[task].local_index = first_indices[layout->locations[task].node + 1]++;
    for (guint32 node = 0; node < layout->node_count; node++)
        first_indices[node + 1] += first_indices[node];
    layout->tasks_by_node = g_new(guint32, layout->task_count);
    for (guint32 task = 0; task < layout->task_count; task++) {
        TaskLocation location = layout->locations[task];
        g_assert(location.node < layout->node_count);
        guint32 index = first_indices[location.node] + location.local_index;
        g_assert(index < layout->task_count);
        layout->tasks_by_node[index] = task;
    }
}

/* Rules */

static void place_in_blocks(NodeLayout *layout, gint32)
{
    for (guint32 task = 0; task < layout->task_count; task++)
        layout->locations[task].node = task / layout->tasks_per_node;
}

static void place_cyclically(NodeLayout *layout, gint32)
{
    guint32 node_count = (layout->task_count - 1) / layout->tasks_per_node + 1;
    for (guint32 task = 0; task < layout->task_count; task++)
        layout->locations[task].node = task % node_count;
}

/* A Fisher-Yates shuffle of the block placement. */
static void place_randomly(NodeLayout *layout, gint32 seed)
{
    place_in_blocks(layout, seed);
    guint64 seed_hash = hash_splitmix64(~(guint64)(guint32)seed);
    for (guint32 count = layout->task_count; count > 1; count--) {
        guint32 task = count - 1;
        TaskLocation *other = &layout->locations[hash_splitmix64(seed_hash + task) % count];
        TaskLocation moved = *other;
        *other = layout->locations[task];
        layout->locations[task] = moved;
    }
}

static const struct {
    const char *name;
    void (*place_tasks)(NodeLayout *layout, gint32 seed);
} placement_rules[] = {
    {"block", place_in_blocks}, {"cyclic", place_cyclically}, {"random", place_randomly}};

/* Files */

enum {
    FIELD_TASK,
    FIELD_NODE
};
static const CsvSchema placement_schema = {{"task", "node"}, 2};

typedef struct {
    NodeLayout *layout;
    guint32 *task_lines;     /* by task: the line that placed it, or 0 */
    GHashTable *task_counts; /* by node */
} PlacementReader;

/* Reads a number, or a name such as "node3" that starts with the name of the field. */
static bool read_index(const CsvRecords *records, guint field, guint32 *index, GError **error)
{
    const char *noun = placement_schema.names[field], *text = csv_records_get_text(records, field);
    Number number = {.real = -1};
    if (g_ascii_strncasecmp(text, noun, strlen(noun)) == 0) {
        text += strlen(noun);
        if (suboption_read_count(text + strspn(text, " "), 0, TASKS_MAX - 1, index, nullptr))
            return true;
    } else if (!g_ascii_isalpha(*text) &&
               !csv_table_read_number(records->table, records->row, records->columns[field],
                                      &number, error)) {
        return false;
    }
    if (!(number.real >= 0 && number.real < TASKS_MAX) || number.real != floor(number.real))
        return csv_records_set_error(records, field, error,
                                     "is not a %s; give its number, from 0 to %s", noun,
                                     units_format_count(TASKS_MAX - 1).text);
    *index = (guint32)number.real;
    return true;
}

static bool read_placement_row(const CsvRecords *records, gpointer data, GError **error)
{
    PlacementReader *reader = data;
    NodeLayout *layout = reader->layout;
    guint32 task = 0, node = 0;
    if (!read_index(records, FIELD_TASK, &task, error) ||
        !read_index(records, FIELD_NODE, &node, error))
        return false;
    if (task >= layout->task_count)
        return csv_records_set_error(records, FIELD_TASK, error,
                                     "is an unknown task; the tasks are 0 to %u (see --tasks)",
                                     layout->task_count - 1);
    if (reader->task_lines[task] > 0)
        return csv_records_set_error(records, FIELD_TASK, error,
                                     "is a duplicate; line %u has placed this task",
                                     reader->task_lines[task]);
    gpointer key = GUINT_TO_POINTER(node);
    guint task_count = GPOINTER_TO_UINT(g_hash_table_lookup(reader->task_counts, key)) + 1;
    if (task_count > layout->tasks_per_node)
        return csv_records_set_error(records, FIELD_NODE, error,
                                     "is a node with more tasks than --node=tasks=%u allows",
                                     layout->tasks_per_node);
    g_hash_table_insert(reader->task_counts, key, GUINT_TO_POINTER(task_count));
    layout->locations[task].node = node;
    reader->task_lines[task] = csv_records_get_line(records, records->row);
    if (node >= layout->node_count) {
        layout->node_count = node + 1;
        layout->highest_node_line = reader->task_lines[task];
    }
    return true;
}

bool node_layout_read_placement(NodeLayout *layout, const Source *source, GError **error)
{
    g_auto(CsvRecords) records = {};
    g_autofree guint32 *task_lines = g_new0(guint32, layout->task_count);
    g_autoptr(GHashTable) task_counts = g_hash_table_new(nullptr, nullptr);
    if (!csv_records_init(&records, source, &placement_schema, error) ||
        !csv_records_read_rows(&records, read_placement_row,
                               &(PlacementReader){layout, task_lines, task_counts}, error))
        return false;
    for (guint32 task = 0; task < layout->task_count; task++)
        if (task_lines[task] == 0)
            return set_usage_error(error, "%s has no row for task %u; the tasks are 0 to %u",
                                   source->name, task, layout->task_count - 1);
    layout->path = g_strdup(source->name);
    index_tasks_by_node(layout);
    return true;
}

bool node_layout_place_tasks(NodeLayout *layout, const char *placement, gint32 seed, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (gsize i = 0; i < G_N_ELEMENTS(placement_rules); i++)
        g_ptr_array_add(names, (gpointer)placement_rules[i].name);
    guint rule = 0;
    if (placement == nullptr ||
        g_ptr_array_find_with_equal_func(names, placement, g_str_equal, &rule)) {
        placement_rules[rule].place_tasks(layout, seed);
        index_tasks_by_node(layout);
        return true;
    }
    if (strpbrk(placement, "./") == nullptr && !g_file_test(placement, G_FILE_TEST_EXISTS)) {
        g_ptr_array_add(names, (gpointer) "FILE.csv");
        return usage_find_choice(placement, "placement", names, &rule, error);
    }
    g_autoptr(Source) source = source_load(placement, error);
    return source != nullptr && node_layout_read_placement(layout, source, error);
}
