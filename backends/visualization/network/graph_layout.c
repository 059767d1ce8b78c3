/* A graph file has a row for each tier if it is a multi-level tree or Clos network. Any other is
 * laid out by stress majorization (Gansner, Koren and North, 2004), so that
 * distances approximate hop counts. A large graph is first partitioned into clusters around evenly
 * spaced vertices. */
#include "backends/visualization/network/layout.h"

#include <math.h>

static constexpr int MAX_VERTEX_COUNT = 96;
static constexpr int MAX_CABLE_COUNT = 400;
static constexpr int MAX_CLUSTER_COUNT = 24;
static constexpr int ITERATION_COUNT = 200;
static constexpr int SEPARATION_PASS_COUNT = 20;
static constexpr guint32 NO_CLUSTER = G_MAXUINT32;
static constexpr double MARGIN_X = 80;
static constexpr double MARGIN_Y = 28;

typedef struct {
    guint32 count;
    guint32 centers[MAX_VERTEX_COUNT], sizes[MAX_VERTEX_COUNT];
    double distances[MAX_VERTEX_COUNT][MAX_VERTEX_COUNT]; /* in hops */
    DiagramPoint positions[MAX_VERTEX_COUNT];
} Clusters;

/* The centers are switches if there are any, so that a node joins the cluster of its switch. */
static void select_centers(const Topology *topology, Clusters *clusters)
{
    bool is_large =
        topology->vertex_count > MAX_VERTEX_COUNT || topology->graph->cables->len > MAX_CABLE_COUNT;
    guint32 first = is_large && topology->vertex_count > topology->endpoint_count
                        ? topology->endpoint_count
                        : 0,
            stride = is_large
                         ? compute_range_size(topology->vertex_count - first, MAX_CLUSTER_COUNT)
                         : 1;
    for (guint32 vertex = first; vertex < topology->vertex_count; vertex += stride)
        clusters->centers[clusters->count++] = vertex;
}

/* Sets `indices` to the cluster of each vertex, by a breadth-first search from all centers. */
static void assign_clusters(const Topology *topology, Clusters *clusters, guint32 *indices)
{
    /* Adjacency lists of link indices plus 1. */
    g_autofree guint32 *first_links = g_new0(guint32, topology->vertex_count);
    guint32 link_count = 2 * topology->graph->cables->len;
    g_autofree guint32 *next_links = g_new(guint32, link_count);
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(guint32));
    LinkEnds ends = {};
    for (guint32 link = 0; link < link_count; link++) {
        topology_get_link_ends(topology, link, &ends);
        g_assert(ends.from < topology->vertex_count);
        next_links[link] = first_links[ends.from];
        first_links[ends.from] = link + 1;
    }
    for (guint32 vertex = 0; vertex < topology->vertex_count; vertex++)
        indices[vertex] = NO_CLUSTER;
    g_array_append_vals(queue, clusters->centers, clusters->count);
    for (guint32 i = 0; i < clusters->count; i++)
        indices[clusters->centers[i]] = i;
    for (guint i = 0; i < queue->len; i++) {
        guint32 vertex = g_array_index(queue, guint32, i);
        clusters->sizes[indices[vertex]]++;
        for (guint32 link = first_links[vertex]; link > 0; link = next_links[link - 1]) {
            topology_get_link_ends(topology, link - 1, &ends);
            if (indices[ends.to] != NO_CLUSTER)
                continue;
            indices[ends.to] = indices[vertex];
            g_array_append_val(queue, ends.to);
        }
    }
}

/* The Floyd-Warshall algorithm. */
static void compute_distances(const Graph *graph, const guint32 *indices, Clusters *clusters)
{
    auto distances = clusters->distances;
    for (guint32 i = 0; i < clusters->count; i++)
        for (guint32 j = 0; j < clusters->count; j++)
            distances[i][j] = MAX_VERTEX_COUNT;
    for (guint32 cable = 0; cable < graph->cables->len; cable++) {
        LinkEnds ends = graph_get_cable(graph, cable)->ends;
        distances[indices[ends.from]][indices[ends.to]] = 1;
        distances[indices[ends.to]][indices[ends.from]] = 1;
    }
    for (guint32 k = 0; k < clusters->count; k++)
        for (guint32 i = 0; i < clusters->count; i++)
            for (guint32 j = 0; j < clusters->count; j++)
                distances[i][j] = MIN(distances[i][j], distances[i][k] + distances[k][j]);
    for (guint32 i = 0; i < clusters->count; i++)
        distances[i][i] = 0;
}

/* The cluster whose nearer one of `a` and `b` is farthest. */
static guint32 find_farthest_cluster(const Clusters *clusters, guint32 a, guint32 b)
{
    const double *from_a = clusters->distances[a], *from_b = clusters->distances[b];
    guint32 farthest = 0;
    for (guint32 i = 1; i < clusters->count; i++)
        if (MIN(from_a[i], from_b[i]) > MIN(from_a[farthest], from_b[farthest]))
            farthest = i;
    return farthest;
}

/* Starts from the distances to four pivots. An offset separates clusters with equal distances. */
static void set_initial_positions(Clusters *clusters)
{
    guint32 right = find_farthest_cluster(clusters, 0, 0),
            left = find_farthest_cluster(clusters, right, right),
            top = find_farthest_cluster(clusters, left, right),
            bottom = find_farthest_cluster(clusters, top, top);
    for (guint32 i = 0; i < clusters->count; i++) {
        const double *distances = clusters->distances[i];
        double offset = (double)i / clusters->count;
        clusters->positions[i] =
            (DiagramPoint){distances[left] - distances[right] + 0.1 * sin(i),
                           0.5 * (distances[top] - distances[bottom]) + offset + 0.1 * cos(i)};
    }
}

static void reduce_stress(Clusters *clusters, guint32 index)
{
    DiagramPoint position = clusters->positions[index], sum = {};
    double total_weight = 0;
    for (guint32 i = 0; i < clusters->count; i++) {
        if (i == index)
            continue;
        DiagramPoint other = clusters->positions[i];
        double distance = clusters->distances[index][i], weight = 1 / (distance * distance),
               dx = position.x - other.x, dy = position.y - other.y,
               scale = distance / fmax(sqrt(dx * dx + dy * dy), 1e-9);
        sum.x += weight * (other.x + scale * dx);
        sum.y += weight * (other.y + scale * dy);
        total_weight += weight;
    }
    if (total_weight > 0)
        clusters->positions[index] = (DiagramPoint){sum.x / total_weight, sum.y / total_weight};
}

/* Rotates the principal axis to the horizontal, and scales the positions to the diagram. */
static void fit_positions(Clusters *clusters)
{
    DiagramPoint *positions = clusters->positions, mean = {}, min = {}, max = {};
    for (guint32 i = 0; i < clusters->count; i++)
        mean = (DiagramPoint){mean.x + positions[i].x / clusters->count,
                              mean.y + positions[i].y / clusters->count};
    double covariance = 0, variance_difference = 0;
    for (guint32 i = 0; i < clusters->count; i++) {
        DiagramPoint p = positions[i] =
            (DiagramPoint){positions[i].x - mean.x, positions[i].y - mean.y};
        covariance += p.x * p.y;
        variance_difference += p.x * p.x - p.y * p.y;
    }
    double angle = atan2(2 * covariance, variance_difference) / 2;
    for (guint32 i = 0; i < clusters->count; i++) {
        DiagramPoint p = positions[i];
        p = positions[i] = (DiagramPoint){p.x * cos(angle) + p.y * sin(angle),
                                          p.y * cos(angle) - p.x * sin(angle)};
        min = (DiagramPoint){fmin(min.x, p.x), fmin(min.y, p.y)};
        max = (DiagramPoint){fmax(max.x, p.x), fmax(max.y, p.y)};
    }
    for (guint32 i = 0; i < clusters->count; i++)
        positions[i] = (DiagramPoint){
            DIAGRAM_WIDTH / 2.0 + (positions[i].x - (min.x + max.x) / 2) *
                                      (DIAGRAM_WIDTH - 2 * MARGIN_X) / fmax(max.x - min.x, 1),
            DIAGRAM_HEIGHT / 2.0 + (positions[i].y - (min.y + max.y) / 2) *
                                       (DIAGRAM_HEIGHT - 2 * MARGIN_Y) / fmax(max.y - min.y, 1)};
}

/* Moves apart clusters that overlap, such as switches with the same neighbors. */
static void separate_positions(Clusters *clusters)
{
    DiagramPoint *positions = clusters->positions;
    double min_distance = clusters->count <= 32 ? 56 : 26;
    for (guint32 step = 0; step < SEPARATION_PASS_COUNT * clusters->count; step++) {
        DiagramPoint *p = &positions[step % clusters->count];
        for (const DiagramPoint *other = positions; other < positions + clusters->count; other++) {
            double dx = p->x - other->x, dy = p->y - other->y, distance = hypot(dx, dy);
            if (other == p || distance >= min_distance)
                continue;
            double scale = (min_distance - distance) / fmax(distance, 1e-9) / 2;
            *p = (DiagramPoint){CLAMP(p->x + scale * dx, MARGIN_X, DIAGRAM_WIDTH - MARGIN_X),
                                CLAMP(p->y + scale * dy, MARGIN_Y, DIAGRAM_HEIGHT - MARGIN_Y)};
        }
    }
}

static void lay_out_by_stress(Clusters *clusters)
{
    set_initial_positions(clusters);
    for (guint32 i = 0; i < ITERATION_COUNT * clusters->count; i++)
        reduce_stress(clusters, i % clusters->count);
    fit_positions(clusters);
    separate_positions(clusters);
}

/* A vertex's tier is its distance from the nearest endpoint. Returns false unless each cluster is
 * one vertex, there are two tiers of switches or more, and no cable is within a tier. */
static bool lay_out_by_tier(const Topology *topology, Clusters *clusters)
{
    guint32 tiers[MAX_VERTEX_COUNT] = {}, tier_sizes[MAX_VERTEX_COUNT] = {},
            next_columns[MAX_VERTEX_COUNT] = {}, top_tier = 0;
    if (clusters->count < topology->vertex_count)
        return false;
    for (guint32 i = 0; i < clusters->count; i++) {
        tiers[i] = MAX_VERTEX_COUNT - 1;
        for (guint32 endpoint = 0; endpoint < topology->endpoint_count; endpoint++)
            tiers[i] = MIN(tiers[i], (guint32)clusters->distances[i][endpoint]);
        tier_sizes[tiers[i]]++;
        top_tier = MAX(top_tier, tiers[i]);
    }
    for (guint32 cable = 0; cable < topology->graph->cables->len; cable++) {
        LinkEnds ends = graph_get_cable(topology->graph, cable)->ends;
        if (tiers[ends.from] == tiers[ends.to])
            return false;
    }
    if (top_tier < 2)
        return false;
    /* Endpoints are sorted by their first switch, and switches keep their order. */
    guint32 keys[MAX_VERTEX_COUNT] = {};
    for (guint32 i = 0; i < topology->endpoint_count; i++)
        while (keys[i] == i || clusters->distances[i][keys[i]] > 1)
            keys[i]++;
    for (guint32 key = 0; key < clusters->count; key++)
        for (guint32 i = 0; i < clusters->count; i++)
            if (keys[i] == key)
                clusters->positions[i] = (DiagramPoint){
                    MARGIN_Y + (DIAGRAM_WIDTH - 2 * MARGIN_Y) * (next_columns[tiers[i]]++ + 0.5) /
                                   tier_sizes[tiers[i]],
                    MARGIN_Y + (DIAGRAM_HEIGHT - 2 * MARGIN_Y) * (top_tier - tiers[i]) / top_tier};
    return true;
}

/* The width at which the cluster does not overlap another. */
static double compute_max_width(const Clusters *clusters, guint32 index)
{
    double width = 130;
    for (guint32 i = 0; i < clusters->count; i++) {
        double dx = fabs(clusters->positions[i].x - clusters->positions[index].x),
               dy = fabs(clusters->positions[i].y - clusters->positions[index].y);
        if (i != index && dy < 34)
            width = fmin(width, 0.8 * fmax(dx, dy));
    }
    return fmax(width, 10);
}

void lay_out_graph(NetworkDiagram *diagram)
{
    const Topology *topology = &diagram->run->machine->topology;
    g_autofree Clusters *clusters = g_new0(Clusters, 1);
    select_centers(topology, clusters);
    assign_clusters(topology, clusters, diagram->vertex_indices);
    compute_distances(topology->graph, diagram->vertex_indices, clusters);
    if (!lay_out_by_tier(topology, clusters))
        lay_out_by_stress(clusters);
    for (guint32 i = 0; i < clusters->count; i++) {
        bool is_switch = clusters->centers[i] >= topology->endpoint_count;
        double max_width = compute_max_width(clusters, i);
        DiagramVertex *vertex = diagram_add_topology_vertex(
            diagram, clusters->centers[i], clusters->positions[i],
            is_switch || clusters->count <= 16 ? max_width : MIN(max_width, 30));
        if (clusters->sizes[i] > 1) {
            g_autofree char *center_name = vertex->name;
            vertex->name = g_strdup_printf("%s and %u more", center_name, clusters->sizes[i] - 1);
        }
    }
    if (clusters->count < topology->vertex_count)
        g_string_append(diagram->note,
                        "Aggregated: each vertex includes the nodes and switches nearest to it. ");
}
