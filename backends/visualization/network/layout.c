#include "backends/visualization/network/layout.h"

#include "backends/io/escape.h"
#include "backends/visualization/chart/labels.h"

#include <string.h>

static constexpr double MAX_FONT_SIZE = 14;
static constexpr double MAX_VERTEX_HEIGHT = 28;
static constexpr double MIN_RANGE_FONT_SIZE = 10; /* below it, a range shows only its start */
static constexpr double LABEL_PADDING = 12;
static constexpr double MAX_LABEL_FILL = 0.86; /* of the available width */

char *format_index_range(guint32 first, guint32 last)
{
    return first == last ? g_strdup_printf("%u", first) : g_strdup_printf("%u–%u", first, last);
}

DiagramVertex *diagram_add_vertex(NetworkDiagram *diagram, const char *name,
                                  const char *short_label, bool is_switch, DiagramPoint center,
                                  double max_width)
{
    bool has_full_name = label_measure_width(name, MAX_FONT_SIZE) + LABEL_PADDING <= max_width;
    const char *label = has_full_name ? name : short_label;
    double height = MIN(max_width, MAX_VERTEX_HEIGHT), unit_width = label_measure_width(label, 1),
           font_size =
               MIN(MAX_FONT_SIZE, MIN(0.62 * height, MAX_LABEL_FILL * max_width / unit_width));
    bool is_legible = font_size >= MIN_LABEL_FONT_SIZE;
    DiagramVertex vertex = {
        .center = center,
        .width =
            is_legible ? CLAMP(unit_width * font_size + LABEL_PADDING, height, max_width) : height,
        .height = height,
        .name = escape_line(name),
        .label = escape_line(is_legible ? label : ""),
        .font_size = font_size,
        .is_switch = is_switch,
    };
    g_array_append_val(diagram->vertices, vertex);
    return diagram_get_vertex(diagram, diagram->vertices->len - 1);
}

DiagramVertex *diagram_add_range(NetworkDiagram *diagram, const VertexRanges *ranges, guint32 index,
                                 DiagramPoint center, double max_width)
{
    guint32 first = index * ranges->range_size,
            last = MIN(first + ranges->range_size, ranges->count) - 1;
    g_autofree char *numbers = format_index_range(first, last);
    g_autofree char *name =
        g_strdup_printf("%s %s", first == last ? ranges->singular : ranges->plural, numbers);
    /* All vertices of a row have the same form of label, which the longest decides. */
    g_autofree char *longest_numbers = format_index_range(
        ranges->count - MIN(ranges->range_size, ranges->count), ranges->count - 1);
    g_autofree char *longest_name = g_strdup_printf(
        "%s %s", ranges->range_size == 1 ? ranges->singular : ranges->plural, longest_numbers);
    bool is_abbreviated =
        first < last &&
        label_measure_width(longest_numbers, MIN_RANGE_FONT_SIZE) > MAX_LABEL_FILL * max_width;
    if (label_measure_width(longest_name, MAX_FONT_SIZE) + LABEL_PADDING > max_width)
        max_width = MIN(max_width, label_measure_width(name, MAX_FONT_SIZE) + LABEL_PADDING - 1);
    g_autofree char *start = g_strdup_printf("%u–", first);
    return diagram_add_vertex(diagram, name, is_abbreviated ? start : numbers, ranges->is_switch,
                              center, max_width);
}

DiagramVertex *diagram_add_topology_vertex(NetworkDiagram *diagram, guint32 topology_vertex,
                                           DiagramPoint center, double max_width)
{
    const Topology *topology = &diagram->run->machine->topology;
    g_autofree char *name = topology_format_vertex_name(topology, topology_vertex);
    bool is_switch = topology_vertex >= topology->endpoint_count;
    const char *space = is_switch && topology->graph != nullptr ? nullptr : strchr(name, ' ');
    diagram->vertex_indices[topology_vertex] = diagram->vertices->len;
    return diagram_add_vertex(diagram, name, space != nullptr ? space + 1 : name, is_switch, center,
                              max_width);
}

void diagram_add_caption(NetworkDiagram *diagram, DiagramPoint center, const char *text)
{
    DiagramCaption caption = {center, g_strdup(text)};
    g_array_append_val(diagram->captions, caption);
}

VertexRanges topology_get_node_ranges(const Topology *topology)
{
    guint32 count = (topology->endpoint_count + topology->nic_count - 1) / topology->nic_count;
    return (VertexRanges){"node", "nodes", count, 1, false};
}

void diagram_assign_nodes(NetworkDiagram *diagram, const VertexRanges *nodes, guint32 first_index)
{
    const Topology *topology = &diagram->run->machine->topology;
    for (guint32 i = 0; i < topology->endpoint_count; i++) {
        guint32 node = i / topology->nic_count;
        diagram->vertex_indices[topology_get_endpoint(topology, node, i % topology->nic_count)] =
            first_index + node / nodes->range_size;
    }
}
