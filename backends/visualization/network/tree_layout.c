/* A fat tree has a row for each tier. A large one has a vertex for the nodes of each leaf, and a
 * larger one for each pod or range of switches. */
#include "backends/visualization/network/layout.h"

static constexpr int MAX_NODE_COUNT = 64;
static constexpr int MAX_SWITCH_COUNT = 32; /* in a row below the top one */
static constexpr int MAX_POD_COUNT = 16;    /* the ranges in such a row, if it has more switches */
/* Past MAX_TOP_CABLE_COUNT, the top row has ranges, with at most MAX_TOP_BUNDLE_COUNT bundles. */
static constexpr int MAX_TOP_CABLE_COUNT = 64;
static constexpr int MAX_TOP_BUNDLE_COUNT = 32;
static constexpr int MAX_TOP_RANGE_COUNT = 4;
static constexpr int MAX_TASK_CAPTION_COUNT = 16;
static constexpr double ROW_LEFT = 76;
static constexpr double ROW_WIDTH = DIAGRAM_WIDTH - ROW_LEFT - 20;
static constexpr double CAPTION_X = 46;
static constexpr double TOP_Y = 24;
static constexpr double BOTTOM_Y = DIAGRAM_HEIGHT - 42;
static constexpr double NODE_TIER_HEIGHT = 88;

typedef enum {
    TIER_NODES,
    TIER_LEAVES,
    TIER_SPINES,
    TIER_CORES,
    TIER_COUNT
} Tier;

static void select_ranges(const Topology *tree, VertexRanges tiers[TIER_COUNT])
{
    const guint32 *sizes = tree->shape.sizes;
    guint32 leaf_size = sizes[0], pod_count = MAX(sizes[3], 1),
            rail_count = tree->has_rails ? tree->nic_count : 1;
    VertexRanges *nodes = &tiers[TIER_NODES], *leaves = &tiers[TIER_LEAVES],
                 *spines = &tiers[TIER_SPINES], *cores = &tiers[TIER_CORES];
    *nodes = topology_get_node_ranges(tree);
    *leaves = (VertexRanges){"leaf", "leaves", sizes[1] * pod_count, 1, true};
    *spines = (VertexRanges){"spine", "spines", sizes[2] * pod_count, 1, true};
    *cores = (VertexRanges){"core", "cores", sizes[2] * sizes[4], 1, true};
    bool has_cores = cores->count > 0;
    VertexRanges *top = has_cores ? cores : spines, *below_top = has_cores ? spines : leaves;
    if (MAX(leaves->count, below_top->count) > MAX_SWITCH_COUNT ||
        (leaves->count > MAX_POD_COUNT && nodes->count > MAX_NODE_COUNT)) {
        guint32 pods_per_range = compute_range_size(pod_count, MAX_POD_COUNT);
        leaves->range_size =
            pod_count > 1 ? pods_per_range * sizes[1]
                          : rail_count * compute_range_size(sizes[1] / rail_count, MAX_POD_COUNT);
        if (has_cores)
            spines->range_size = pods_per_range * sizes[2];
    }
    guint32 uplink_count = has_cores ? sizes[4] : sizes[2];
    if (leaves->range_size > 1 || top->count > MAX_SWITCH_COUNT ||
        below_top->count * uplink_count > MAX_TOP_CABLE_COUNT)
        top->range_size = compute_range_size(
            top->count, MIN(MAX_TOP_BUNDLE_COUNT / count_ranges(below_top), MAX_TOP_RANGE_COUNT));
    if (nodes->count > MAX_NODE_COUNT || leaves->range_size > 1)
        nodes->range_size =
            compute_range_size(MAX(leaves->range_size, rail_count) * leaf_size, tree->nic_count);
}

static double get_column_x(guint32 index, guint32 count)
{
    return ROW_LEFT + (index + 0.5) * ROW_WIDTH / count;
}

static void add_row(NetworkDiagram *diagram, const VertexRanges *ranges, double y)
{
    guint32 count = count_ranges(ranges);
    for (guint32 i = 0; i < count; i++)
        diagram_add_range(diagram, ranges, i, (DiagramPoint){get_column_x(i, count), y},
                          MIN(0.86 * ROW_WIDTH / count, 150));
    /* The last label is the longest, and so has the smallest font. */
    guint32 last = diagram->vertices->len - 1;
    for (guint32 i = last + 1 - count; i < last; i++) {
        DiagramVertex *vertex = diagram_get_vertex(diagram, i);
        vertex->font_size = MIN(vertex->font_size, MAX(diagram_get_vertex(diagram, last)->font_size,
                                                       MIN_LABEL_FONT_SIZE));
    }
    diagram_add_caption(diagram, (DiagramPoint){CAPTION_X, y}, ranges->plural);
}

/* Returns a new string: "8–11", or "2, 6, …" if the node's tasks are not consecutive. */
static char *format_node_tasks(const NodeLayout *layout, guint32 node)
{
    guint32 count = 0;
    const guint32 *tasks = node_layout_get_tasks(layout, node, &count);
    if (count == 0)
        return g_strdup("");
    if (tasks[count - 1] - tasks[0] + 1 == count)
        return format_index_range(tasks[0], tasks[count - 1]);
    return g_strdup_printf("%u, %u%s", tasks[0], tasks[1], count > 2 ? ", …" : "");
}

static void add_task_captions(NetworkDiagram *diagram, const VertexRanges *nodes)
{
    const NodeLayout *layout = diagram->run->machine->nodes;
    if (layout == nullptr || nodes->range_size > 1 || nodes->count > MAX_TASK_CAPTION_COUNT)
        return;
    double y = BOTTOM_Y + 31;
    diagram_add_caption(diagram, (DiagramPoint){CAPTION_X, y}, "tasks");
    for (guint32 node = 0; node < layout->node_count; node++) {
        g_autofree char *text = format_node_tasks(layout, node);
        diagram_add_caption(diagram, (DiagramPoint){get_column_x(node, nodes->count), y}, text);
    }
}

/* Nodes that are too many for labels of their own get one for each leaf. */
static void add_node_captions(NetworkDiagram *diagram, const VertexRanges *nodes,
                              guint32 leaf_count)
{
    if (*diagram_get_vertex(diagram, 0)->label != '\0' || nodes->range_size > 1 ||
        leaf_count > MAX_TASK_CAPTION_COUNT || nodes->count % leaf_count != 0)
        return;
    guint32 leaf_size = nodes->count / leaf_count;
    for (guint32 leaf = 0; leaf < leaf_count; leaf++) {
        g_autofree char *text = format_index_range(leaf * leaf_size, (leaf + 1) * leaf_size - 1);
        diagram_add_caption(diagram, (DiagramPoint){get_column_x(leaf, leaf_count), BOTTOM_Y + 20},
                            text);
    }
}

void lay_out_fat_tree(NetworkDiagram *diagram)
{
    const Topology *tree = &diagram->run->machine->topology;
    VertexRanges tiers[TIER_COUNT];
    select_ranges(tree, tiers);
    diagram_assign_nodes(diagram, &tiers[TIER_NODES], 0);
    add_row(diagram, &tiers[TIER_NODES], BOTTOM_Y);
    add_task_captions(diagram, &tiers[TIER_NODES]);
    add_node_captions(diagram, &tiers[TIER_NODES], tiers[TIER_LEAVES].count);

    Tier top_tier = tiers[TIER_CORES].count > 0 ? TIER_CORES : TIER_SPINES;
    double leaf_y = BOTTOM_Y - (tree->has_rails ? 1.5 : 1) * NODE_TIER_HEIGHT;
    /* The cables of the top tier cross most, so they get more of the height. */
    double row_y[TIER_COUNT] = {BOTTOM_Y, leaf_y, 0.6 * leaf_y + 0.4 * TOP_Y};
    row_y[top_tier] = TOP_Y;
    guint32 vertex = tree->endpoint_count;
    for (Tier tier = TIER_LEAVES; tier <= top_tier; tier++) {
        for (guint32 i = 0; i < tiers[tier].count; i++)
            diagram->vertex_indices[vertex++] = diagram->vertices->len + i / tiers[tier].range_size;
        add_row(diagram, &tiers[tier], row_y[tier]);
    }
    if (tiers[TIER_NODES].range_size > 1)
        g_string_append_printf(diagram->note, "Aggregated by %s. ",
                               tiers[TIER_LEAVES].range_size == 1 ? "leaf"
                               : tree->shape.sizes[3] > 1         ? "pod"
                                                                  : "ranges of leaves");
}
