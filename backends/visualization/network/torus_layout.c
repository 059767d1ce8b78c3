/* A torus is a ring, a grid, or a grid in oblique projection. A large one has a vertex for each
 * block of nodes, and a block includes all dimensions after the third. */
#include "backends/visualization/network/layout.h"

/* By the number of axes, and then by axis. A torus past `max_node_counts` is aggregated. */
static const guint32 max_node_counts[TORUS_AXIS_COUNT + 1][TORUS_AXIS_COUNT] = {
    {1, 1, 1}, {64, 1, 1}, {16, 12, 1}, {5, 4, 4}};
static const guint32 max_block_counts[TORUS_AXIS_COUNT + 1][TORUS_AXIS_COUNT] = {
    {1, 1, 1}, {16, 1, 1}, {8, 6, 1}, {4, 4, 2}};

typedef struct {
    guint32 axis_count; /* the dimensions that are drawn, each of size 2 or more */
    guint32 sizes[TORUS_AXIS_COUNT], block_sizes[TORUS_AXIS_COUNT], block_counts[TORUS_AXIS_COUNT];
    guint32 hidden_size; /* the product of the other dimensions */
} TorusGrid;

static TorusGrid make_grid(const Topology *torus)
{
    TorusGrid grid = {.sizes = {1, 1, 1}, .hidden_size = 1};
    for (guint32 d = 0; d < torus->shape.size_count; d++) {
        if (grid.axis_count == TORUS_AXIS_COUNT)
            grid.hidden_size *= torus->shape.sizes[d];
        else if (torus->shape.sizes[d] > 1)
            grid.sizes[grid.axis_count++] = torus->shape.sizes[d];
    }
    bool is_aggregated = grid.hidden_size > 1;
    for (guint32 axis = 0; axis < TORUS_AXIS_COUNT; axis++)
        is_aggregated |= grid.sizes[axis] > max_node_counts[grid.axis_count][axis];
    for (guint32 axis = 0; axis < TORUS_AXIS_COUNT; axis++) {
        grid.block_sizes[axis] =
            is_aggregated
                ? compute_range_size(grid.sizes[axis], max_block_counts[grid.axis_count][axis])
                : 1;
        grid.block_counts[axis] = compute_range_size(grid.sizes[axis], grid.block_sizes[axis]);
    }
    return grid;
}

/* Returns the block's center, and sets the width that is available to it. */
static DiagramPoint locate_block(const TorusGrid *grid, const guint32 *coordinates,
                                 double *max_width)
{
    const guint32 *counts = grid->block_counts;
    if (grid->axis_count < 2) {
        DiagramPoint radii = {counts[0] <= 8 ? 260 : 420, DIAGRAM_HEIGHT / 2.0 - 24};
        *max_width = MIN(0.5 * measure_ellipse(radii) / counts[0], 90);
        return locate_on_ellipse(radii, (double)coordinates[0] / counts[0]);
    }
    /* The layers of the third axis together are shifted by less than one cell. */
    double depth = (double)coordinates[2] / counts[2], max_depth = 1 - 1.0 / counts[2],
           cell_height = (DIAGRAM_HEIGHT - 8) / (counts[1] + (counts[2] > 1 ? 0.55 : 0)),
           cell_width =
               MIN((DIAGRAM_WIDTH - 48.0) / (counts[0] + max_depth / 2), 2.4 * cell_height),
           shift = depth - max_depth / 2;
    *max_width =
        counts[2] > 1 ? MIN(1.05 * cell_height / counts[2], 56) : MIN(0.56 * cell_height, 56);
    if (counts[2] == 1 && cell_height >= 50) /* boxes have their full height, and may be wider */
        *max_width = MIN(0.42 * cell_width, 56);
    return (DiagramPoint){DIAGRAM_WIDTH / 2.0 +
                              cell_width * (coordinates[0] - (counts[0] - 1) / 2.0 + shift),
                          DIAGRAM_HEIGHT / 2.0 +
                              cell_height * (coordinates[1] - (counts[1] - 1) / 2.0 - 0.9 * shift)};
}

static void add_block(NetworkDiagram *diagram, const TorusGrid *grid, const guint32 *coordinates,
                      guint32 first_endpoint, bool is_aggregated)
{
    double max_width = 0;
    DiagramPoint center = locate_block(grid, coordinates, &max_width);
    g_autofree char *first_name =
        topology_format_vertex_name(&diagram->run->machine->topology, first_endpoint);
    g_autofree char *name = g_strdup_printf("the block of %s", first_name);
    g_autofree char *label = format_index_range(first_endpoint, first_endpoint);
    DiagramVertex *vertex =
        is_aggregated
            ? diagram_add_vertex(diagram, name, label, false, center, max_width)
            : diagram_add_topology_vertex(diagram, first_endpoint, center,
                                          grid->axis_count > 1 ? MIN(max_width, 34) : max_width);
    /* A ring has no wrapped edges. */
    for (guint32 axis = 0; grid->axis_count > 1 && axis < TORUS_AXIS_COUNT; axis++)
        vertex->coordinates[axis] = coordinates[axis];
}

void lay_out_torus(NetworkDiagram *diagram)
{
    const Topology *torus = &diagram->run->machine->topology;
    TorusGrid grid = make_grid(torus);
    guint32 block_size =
        grid.block_sizes[0] * grid.block_sizes[1] * grid.block_sizes[2] * grid.hidden_size;
    /* The first endpoints of the blocks are in the order of the blocks. */
    for (guint32 endpoint = 0; endpoint < torus->endpoint_count; endpoint++) {
        guint32 coordinates[TORUS_AXIS_COUNT], remainder = endpoint, block = 0, stride = 1;
        for (guint32 axis = 0; axis < TORUS_AXIS_COUNT; axis++) {
            coordinates[axis] = remainder % grid.sizes[axis] / grid.block_sizes[axis];
            remainder /= grid.sizes[axis];
            block += coordinates[axis] * stride;
            stride *= grid.block_counts[axis];
        }
        if (block == diagram->vertices->len)
            add_block(diagram, &grid, coordinates, endpoint, block_size > 1);
        diagram->vertex_indices[endpoint] = block;
    }
    if (block_size > 1)
        g_string_append_printf(diagram->note, "Aggregated by blocks of up to %u nodes. ",
                               block_size);
    if (grid.axis_count > 1 &&
        MAX(grid.block_counts[0], MAX(grid.block_counts[1], grid.block_counts[2])) > 2)
        g_string_append(diagram->note, "Open ends wrap around. ");
}

EdgeShape select_torus_edge_shape(const DiagramVertex *from, const DiagramVertex *to)
{
    for (guint32 axis = 0; axis < TORUS_AXIS_COUNT; axis++)
        if (from->coordinates[axis] > to->coordinates[axis] + 1 ||
            to->coordinates[axis] > from->coordinates[axis] + 1)
            return EDGE_WRAPPED;
    return EDGE_STRAIGHT;
}
