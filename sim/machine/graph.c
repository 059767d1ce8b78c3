#include "sim/machine/graph.h"

#include "base/csv_records.h"
#include "base/hash.h"
#include "base/suboptions.h"
#include "sim/settings.h"

#include <string.h>

static constexpr int MAX_NAME_LENGTH = 64;
/* Marks a vertex as the index of a switch, until the number of endpoints is known. */
static constexpr guint32 SWITCH_FLAG = 1U << 31;

enum {
    FIELD_FROM,
    FIELD_TO,
    FIELD_BANDWIDTH,
    FIELD_LATENCY
};
static const CsvSchema graph_schema = {{"from", "to", "bandwidth", "latency"}, 2};

typedef struct {
    Graph *graph;
    GHashTable *switch_indices; /* by normalized name */
    GHashTable *cable_lines;    /* by the pair of vertices, as a guint64 */
    GArray *cable_rows;         /* guint32, by cable */
    guint32 highest_endpoint_row;
} GraphReader;

GraphCable *graph_get_cable(const Graph *graph, guint32 index)
{
    return &g_array_index(graph->cables, GraphCable, index);
}

char *normalize_vertex_name(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *normalized = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    g_autoptr(GString) result = g_string_new(normalized);
    g_string_replace(result, " ", "", 0);
    return g_utf8_casefold(result->str, -1);
}

/* A name must be usable in --link, and in every report without escaping. */
static bool is_valid_name(const char *name)
{
    if (strlen(name) > MAX_NAME_LENGTH || !g_utf8_validate(name, -1, nullptr) ||
        !g_unichar_isalnum(g_utf8_get_char(name)))
        return false;
    for (; *name != '\0'; name = g_utf8_next_char(name))
        if (!g_unichar_isalnum(g_utf8_get_char(name)) && !g_unichar_ismark(g_utf8_get_char(name)) &&
            strchr(" _.-/", *name) == nullptr)
            return false;
    return true;
}

static guint32 intern_switch(GraphReader *reader, const char *key, const char *name)
{
    GPtrArray *names = reader->graph->switch_names;
    gpointer index;
    if (!g_hash_table_lookup_extended(reader->switch_indices, key, nullptr, &index)) {
        index = GUINT_TO_POINTER(names->len);
        g_hash_table_insert(reader->switch_indices, g_strdup(key), index);
        g_ptr_array_add(names, g_strdup(name));
    }
    return GPOINTER_TO_UINT(index) | SWITCH_FLAG;
}

static bool read_vertex(GraphReader *reader, const CsvRecords *records, guint field,
                        guint32 *vertex, GError **error)
{
    const char *name = csv_records_get_text(records, field);
    if (!is_valid_name(name))
        return csv_records_set_error(records, field, error,
                                     "is not a name of up to %d letters, digits and the characters "
                                     "_ . - / that starts with a letter or digit",
                                     MAX_NAME_LENGTH);
    g_autofree char *key = normalize_vertex_name(name);
    const char *suffix = g_str_has_prefix(key, "node") ? key + strlen("node") : nullptr;
    if (suffix == nullptr || suffix[strspn(suffix, G_CSET_DIGITS "-")] != '\0') {
        *vertex = intern_switch(reader, key, name);
        return true;
    }
    if (!suboption_read_count(suffix, 0, TASKS_MAX - 1, vertex, nullptr))
        return csv_records_set_error(records, field, error,
                                     "is an unknown node; nodes are named node0, node1 and so on");
    if (*vertex >= reader->graph->endpoint_count) {
        reader->graph->endpoint_count = *vertex + 1;
        reader->highest_endpoint_row = records->row;
    }
    return true;
}

/* Leaves `value` unchanged if the cell is empty. */
static bool read_quantity(const CsvRecords *records, guint field, SuboptionParser *parse,
                          const char *examples, gpointer value, GError **error)
{
    const char *text = csv_records_get_text(records, field);
    if (*text == '\0')
        return true;
    if (!g_ascii_isalpha(text[strlen(text) - 1]) && g_ascii_isdigit(*text) &&
        !g_str_equal(text, "0"))
        return csv_records_set_error(records, field, error, "has no unit; write a %s such as %s",
                                     graph_schema.names[field], examples);
    return parse(nullptr, text, value, nullptr) ||
           csv_records_set_error(records, field, error, "is not a %s such as %s",
                                 graph_schema.names[field], examples);
}

static bool read_cable(const CsvRecords *records, gpointer data, GError **error)
{
    GraphReader *reader = data;
    GraphCable cable = {.latency = TIME_NEVER};
    if (!read_vertex(reader, records, FIELD_FROM, &cable.ends.from, error) ||
        !read_vertex(reader, records, FIELD_TO, &cable.ends.to, error) ||
        !read_quantity(records, FIELD_BANDWIDTH, suboption_parse_rate, "100Gb/s or 12.5GB/s",
                       &cable.bandwidth, error) ||
        !read_quantity(records, FIELD_LATENCY, suboption_parse_time, "500ns or 1.5us",
                       &cable.latency, error))
        return false;
    if (cable.ends.from == cable.ends.to)
        return csv_records_set_error(records, FIELD_TO, error, "is linked to itself");
    guint64 key =
        (guint64)MIN(cable.ends.from, cable.ends.to) << 32 | MAX(cable.ends.from, cable.ends.to);
    guint line = GPOINTER_TO_UINT(g_hash_table_lookup(reader->cable_lines, &key));
    if (line > 0)
        return csv_table_set_row_error(records->table, records->row, error,
                                       "a duplicate of the link between %s and %s on line %u; a "
                                       "row stands for both directions",
                                       csv_records_get_text(records, FIELD_FROM),
                                       csv_records_get_text(records, FIELD_TO), line);
    g_hash_table_insert(reader->cable_lines, g_memdup2(&key, sizeof key),
                        GUINT_TO_POINTER(csv_records_get_line(records, records->row)));
    g_array_append_val(reader->graph->cables, cable);
    g_array_append_val(reader->cable_rows, records->row);
    return true;
}

static guint32 resolve_vertex(const Graph *graph, guint32 vertex)
{
    return vertex & SWITCH_FLAG ? graph->endpoint_count + (vertex & ~SWITCH_FLAG) : vertex;
}

/* Union-find with path halving. `parents` holds a parent's index plus 1, or 0 for a root. */
static guint32 find_component(guint32 *parents, guint32 vertex)
{
    for (; parents[vertex] > 0; vertex = parents[vertex] - 1)
        if (parents[parents[vertex] - 1] > 0)
            parents[vertex] = parents[parents[vertex] - 1];
    return vertex;
}

static bool check_connectivity(const GraphReader *reader, CsvRecords *records, GError **error)
{
    const Graph *graph = reader->graph;
    guint32 vertex_count = graph->endpoint_count + graph->switch_names->len;
    g_autofree guint32 *parents = g_new0(guint32, vertex_count);
    g_autofree bool *has_cable = g_new0(bool, vertex_count);
    for (guint i = 0; i < graph->cables->len; i++) {
        LinkEnds ends = graph_get_cable(graph, i)->ends;
        has_cable[ends.from] = has_cable[ends.to] = true;
        guint32 first = find_component(parents, ends.from),
                second = find_component(parents, ends.to);
        if (first != second)
            parents[first] = second + 1;
    }
    for (guint32 endpoint = 0; endpoint < graph->endpoint_count; endpoint++)
        if (!has_cable[endpoint])
            return csv_table_set_row_error(
                records->table, reader->highest_endpoint_row, error,
                "there is a node%u, but no row names node%u; nodes count from 0 without gaps",
                graph->endpoint_count - 1, endpoint);
    for (guint i = 0; i < graph->cables->len; i++) {
        records->row = g_array_index(reader->cable_rows, guint32, i);
        if (find_component(parents, graph_get_cable(graph, i)->ends.from) !=
            find_component(parents, 0))
            return csv_records_set_error(records, FIELD_FROM, error,
                                         "has no path to node0, so the graph is disconnected");
    }
    return true;
}

static guint hash_vertex_pair(gconstpointer key)
{
    return (guint)hash_splitmix64(*(const guint64 *)key);
}

Graph *graph_parse(const Source *source, GError **error)
{
    g_autoptr(Graph) graph = g_new(Graph, 1);
    *graph = (Graph){.path = g_strdup(source->name),
                     .switch_names = g_ptr_array_new_with_free_func(g_free),
                     .cables = g_array_new(false, false, sizeof(GraphCable))};
    g_autoptr(GHashTable) switch_indices =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GHashTable) cable_lines =
        g_hash_table_new_full(hash_vertex_pair, g_int64_equal, g_free, nullptr);
    g_autoptr(GArray) cable_rows = g_array_new(false, false, sizeof(guint32));
    GraphReader reader = {graph, switch_indices, cable_lines, cable_rows, 0};
    g_auto(CsvRecords) records = {};
    if (!csv_records_init(&records, source, &graph_schema, error) ||
        !csv_records_read_rows(&records, read_cable, &reader, error))
        return nullptr;
    if (graph->endpoint_count == 0) {
        csv_table_set_row_error(
            records.table, records.header_row, error,
            "no row below this header names a node; write node0, node1 and so on");
        return nullptr;
    }
    for (guint i = 0; i < graph->cables->len; i++) {
        LinkEnds *ends = &graph_get_cable(graph, i)->ends;
        *ends = (LinkEnds){resolve_vertex(graph, ends->from), resolve_vertex(graph, ends->to)};
    }
    return check_connectivity(&reader, &records, error) ? g_steal_pointer(&graph) : nullptr;
}

void graph_free(Graph *graph)
{
    g_free(graph->path);
    g_ptr_array_unref(graph->switch_names);
    g_array_unref(graph->cables);
    g_free(graph);
}
