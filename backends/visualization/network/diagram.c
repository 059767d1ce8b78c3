#include "backends/visualization/caption.h"
#include "backends/visualization/network/layout.h"

#include <math.h>

static const struct {
    void (*lay_out)(NetworkDiagram *diagram);
    EdgeShape (*select_edge_shape)(const DiagramVertex *from, const DiagramVertex *to);
} layouts[] = {
    [TOPOLOGY_STAR] = {lay_out_star, nullptr},
    [TOPOLOGY_TORUS] = {lay_out_torus, select_torus_edge_shape},
    [TOPOLOGY_FAT_TREE] = {lay_out_fat_tree, nullptr},
    [TOPOLOGY_DRAGONFLY] = {lay_out_dragonfly, select_dragonfly_edge_shape},
    [TOPOLOGY_GRAPH] = {lay_out_graph, nullptr},
};

/* Counts each vertex's tasks. The links within a node belong to the vertex of its first NIC. */
static void assign_tasks(NetworkDiagram *diagram)
{
    const Machine *machine = diagram->run->machine;
    guint32 *indices = diagram->vertex_indices;
    for (guint32 task = 0; task < diagram->run->task_count; task++) {
        DiagramVertex *vertex =
            diagram_get_vertex(diagram, indices[machine_get_task_endpoint(machine, task)]);
        if (vertex->task_count++ == 0)
            vertex->first_task = task;
        vertex->last_task = task;
        if (machine->vertex_count == machine->topology.vertex_count)
            continue;
        LinkEnds ends = {};
        machine_get_link_ends(machine, get_uplink(machine_get_task_duplex_link(machine, task)),
                              &ends);
        guint32 node = node_layout_locate_task(machine->nodes, task).node;
        indices[ends.from] = indices[ends.to] =
            indices[topology_get_endpoint(&machine->topology, node, 0)];
    }
    if (machine->vertex_count > machine->topology.vertex_count)
        g_string_append_printf(diagram->note, "A node has up to %u tasks. ",
                               machine->nodes->tasks_per_node);
}

/* Returns a new string that describes what --link changed, or null. */
static char *describe_link_change(const Machine *machine, guint32 link)
{
    const LinkProperties *actual = machine_get_link(machine, link);
    LinkProperties original = machine_get_original_link(machine, link);
    if (actual->is_down)
        return g_strdup("down");
    g_autoptr(GString) text = g_string_new(nullptr);
    if (islessgreater(actual->bandwidth, original.bandwidth))
        g_string_printf(text, "%s: %s", actual->bandwidth < original.bandwidth ? "slow" : "fast",
                        units_format_rate(actual->bandwidth).text);
    if (actual->latency != original.latency)
        g_string_append_printf(text, "%slatency %s", text->len > 0 ? ", " : "",
                               units_format_time(actual->latency).text);
    return text->len > 0 ? caption_format_with_micro_sign(text->str) : nullptr;
}

static void add_link(const Machine *machine, DiagramEdge *edge, guint32 link)
{
    edge->link_count++;
    g_autofree char *change =
        machine->has_changed_link ? describe_link_change(machine, link) : nullptr;
    if (change == nullptr)
        return;
    bool is_down = machine_get_link(machine, link)->is_down;
    edge->changed_link_count++;
    edge->failed_link_count += (guint32)is_down;
    if (edge->fault == nullptr || is_down) {
        g_free(edge->fault);
        edge->fault = g_steal_pointer(&change);
    }
}

static void add_edges(NetworkDiagram *diagram)
{
    const Machine *machine = diagram->run->machine;
    gsize vertex_count = diagram->vertices->len;
    /* The index plus 1 of the edge between each two vertices. */
    g_autofree guint32 *matrix = g_new0(guint32, vertex_count * vertex_count);
    for (guint32 link = 0; link < machine->link_count; link++) {
        LinkEnds ends = {};
        diagram->edge_indices[link] = NO_EDGE;
        if (!machine_get_link_ends(machine, link, &ends))
            continue;
        guint32 from = diagram->vertex_indices[ends.from], to = diagram->vertex_indices[ends.to],
                *entry = &matrix[from * vertex_count + to];
        if (*entry == 0) {
            DiagramEdge edge = {.from = from, .to = to, .first_link = link};
            *entry = g_array_append_val(diagram->edges, edge)->len;
        }
        diagram->edge_indices[link] = *entry - 1;
        add_link(machine, diagram_get_edge(diagram, *entry - 1), link);
    }
}

static char *format_edge_name(const NetworkDiagram *diagram, const DiagramEdge *edge)
{
    const char *from = diagram_get_vertex(diagram, edge->from)->name;
    if (edge->from == edge->to)
        return g_strdup_printf("within %s", from);
    if (edge->link_count > 1)
        return g_strdup_printf("%s → %s", from, diagram_get_vertex(diagram, edge->to)->name);
    g_autofree char *link_name = machine_format_link_name(diagram->run->machine, edge->first_link);
    GString *name = g_string_new(link_name);
    g_string_replace(name, " -> ", " → ", 1);
    return g_string_free(name, false);
}

static void finish_edges(NetworkDiagram *diagram)
{
    auto select_shape = layouts[diagram->run->machine->topology.kind].select_edge_shape;
    bool has_outline = false, has_bundle = false;
    diagram->line_width = CLAMP(38 / sqrt(MAX(diagram->edges->len, 1)), 1.5, 4.5);
    for (guint32 i = 0; i < diagram->edges->len; i++) {
        DiagramEdge *edge = diagram_get_edge(diagram, i);
        edge->name = format_edge_name(diagram, edge);
        diagram_compute_edge_geometry(diagram, edge,
                                      select_shape != nullptr
                                          ? select_shape(diagram_get_vertex(diagram, edge->from),
                                                         diagram_get_vertex(diagram, edge->to))
                                          : EDGE_STRAIGHT);
        if (edge->fault != nullptr && edge->link_count > 1) {
            g_autofree char *change = edge->fault;
            edge->fault = g_strdup_printf("%u of %u %s",
                                          edge->failed_link_count > 0 ? edge->failed_link_count
                                                                      : edge->changed_link_count,
                                          edge->link_count, change);
        }
        has_outline |= edge->from == edge->to;
        has_bundle |= edge->from != edge->to && edge->link_count > 1;
    }
    if (has_bundle && has_outline)
        g_string_append(diagram->note, "A line or an outline shows the busiest of its links. ");
    else if (has_bundle)
        g_string_append(diagram->note, "A line shows the busiest of its links. ");
    else if (has_outline)
        g_string_append(diagram->note, "An outline shows the busiest link inside. ");
    g_string_truncate(diagram->note, MAX(diagram->note->len, 1) - 1);
}

static void clear_vertex(gpointer data)
{
    DiagramVertex *vertex = data;
    g_free(vertex->name);
    g_free(vertex->label);
}

static void clear_edge(gpointer data)
{
    DiagramEdge *edge = data;
    g_free(edge->name);
    g_free(edge->fault);
    g_free(edge->path);
    g_free(edge->arrowhead);
}

static void clear_caption(gpointer data)
{
    g_free(((DiagramCaption *)data)->text);
}

static GArray *create_array(guint element_size, GDestroyNotify clear_element)
{
    GArray *array = g_array_new(false, false, element_size);
    g_array_set_clear_func(array, clear_element);
    return array;
}

NetworkDiagram *network_diagram_new(const Run *run)
{
    NetworkDiagram *diagram = g_new(NetworkDiagram, 1);
    *diagram = (NetworkDiagram){
        .run = run,
        .vertices = create_array(sizeof(DiagramVertex), clear_vertex),
        .edges = create_array(sizeof(DiagramEdge), clear_edge),
        .captions = create_array(sizeof(DiagramCaption), clear_caption),
        .vertex_indices = g_new0(guint32, run->machine->vertex_count),
        .edge_indices = g_new(guint32, run->machine->link_count),
        .note = g_string_new(nullptr),
    };
    layouts[run->machine->topology.kind].lay_out(diagram);
    assign_tasks(diagram);
    add_edges(diagram);
    finish_edges(diagram);
    return diagram;
}

void network_diagram_free(NetworkDiagram *diagram)
{
    g_array_unref(diagram->vertices);
    g_array_unref(diagram->edges);
    g_array_unref(diagram->captions);
    g_free(diagram->vertex_indices);
    g_free(diagram->edge_indices);
    g_string_free(diagram->note, true);
    g_free(diagram);
}

char *diagram_describe_vertex(const NetworkDiagram *diagram, const DiagramVertex *vertex)
{
    const char *noun = diagram->run->task_noun;
    if (vertex->task_count == 0)
        return g_strdup(vertex->name);
    g_autofree char *range = format_index_range(vertex->first_task, vertex->last_task);
    if (vertex->last_task - vertex->first_task + 1 == vertex->task_count)
        return g_strdup_printf("%s, %s%s %s", vertex->name, noun, vertex->task_count > 1 ? "s" : "",
                               range);
    return g_strdup_printf("%s, %u of %ss %s", vertex->name, vertex->task_count, noun, range);
}
