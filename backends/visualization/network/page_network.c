/* The page's member `network`, which page/network_data.js documents. */
#include "backends/visualization/network/edge_series.h"
#include "backends/visualization/network/traffic.h"
#include "backends/visualization/page_json.h"
#include "sim/analysis/port_stats.h"

#include <math.h>

static constexpr int MAX_BIN_COUNT = 400;
static constexpr int MIN_BIN_COUNT = 16;
static constexpr int MAX_STATE_COUNT = 128 * 1024;
static constexpr int LEVEL_SCALE = 250; /* the byte that encodes the maximum of a series */
static constexpr double SHARE_TOLERANCE = 1e-4;
/* Typical sizes in the JSON. */
static constexpr int EDGE_BYTES = 350;
static constexpr int STATE_BYTES = 4;
static constexpr int ROUTE_ITEM_BYTES = 10; /* a route, or one of its edges */

static void write_length(JsonWriter *json, const char *key, double length)
{
    page_write_real(json, key, round(length * 10) / 10);
}

static void write_point(JsonWriter *json, const char *key, DiagramPoint point)
{
    json_begin_array(json, key);
    write_length(json, nullptr, point.x);
    write_length(json, nullptr, point.y);
    json_end_array(json);
}

static void write_vertices(JsonWriter *json, const NetworkDiagram *diagram)
{
    page_begin_long_array(json, "vertices");
    for (guint32 i = 0; i < diagram->vertices->len; i++) {
        const DiagramVertex *vertex = diagram_get_vertex(diagram, i);
        g_autofree char *description = diagram_describe_vertex(diagram, vertex);
        json_begin_object(json, nullptr);
        json_write_string(json, "name", description);
        json_write_string(json, "label", vertex->label);
        json_write_string(json, "kind",
                          vertex->is_switch        ? "switch"
                          : vertex->task_count > 0 ? "node"
                                                   : "unused");
        write_point(json, "center", vertex->center);
        write_point(json, "size", (DiagramPoint){vertex->width, vertex->height});
        write_length(json, "fontSize", vertex->font_size);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "captions");
    for (guint i = 0; i < diagram->captions->len; i++) {
        const DiagramCaption *caption = &g_array_index(diagram->captions, DiagramCaption, i);
        json_begin_object(json, nullptr);
        json_write_string(json, "text", caption->text);
        write_point(json, "center", caption->center);
        json_end_object(json);
    }
    json_end_array(json);
}

/* Only 0 is encoded as 0. */
static guint8 encode_level(double value, double maximum)
{
    return value > 1e-9 ? (guint8)MAX(lround(value / maximum * LEVEL_SCALE), 1) : 0;
}

static void write_levels(JsonWriter *json, const EdgeSeries *series, const EdgeState *total,
                         guint32 edge)
{
    const struct {
        const char *key;
        double total;
    } columns[] = {
        {"loads", total->load}, {"pauses", total->paused}, {"queues", total->queue_bytes}};
    guint8 levels[G_N_ELEMENTS(columns)][MAX_BIN_COUNT];
    for (guint32 bin = 0; bin < series->bin_count; bin++) {
        const EdgeState *state = &series->states[(gsize)edge * series->bin_count + bin];
        levels[0][bin] = encode_level(state->load, 1);
        levels[1][bin] = encode_level(state->paused, 1);
        levels[2][bin] = encode_level(state->queue_bytes, series->maximum.queue_bytes);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++) {
        if (columns[i].total <= 0)
            continue;
        g_autofree char *encoded = g_base64_encode(levels[i], series->bin_count);
        json_write_unescaped_string(json, columns[i].key, encoded);
    }
}

static void write_users(JsonWriter *json, const EdgeUsers *users)
{
    json_write_int(json, "pairCount", users->pair_count);
    json_begin_array(json, "pairs");
    for (gint64 i = 0; i < MIN(users->pair_count, MAX_LISTED_USERS); i++) {
        json_begin_array(json, nullptr);
        json_write_int(json, nullptr, users->pairs[i].sender);
        json_write_int(json, nullptr, users->pairs[i].receiver);
        json_write_int(json, nullptr, users->pairs[i].message_count);
        page_write_real(json, nullptr, users->pairs[i].bytes);
        json_end_array(json);
    }
    json_end_array(json);
}

static void write_edge_layout(JsonWriter *json, const DiagramEdge *edge, const EdgeState *total)
{
    json_write_string(json, "name", edge->name);
    json_write_int(json, "linkCount", edge->link_count);
    json_write_string(json, "path", edge->path);
    if (total->load > 0)
        json_write_string(json, "arrowhead", edge->arrowhead);
    if (total->queue_bytes > 0)
        write_point(json, "queuePosition", edge->queue_position);
    if (total->paused > 0)
        write_point(json, "pausePosition", edge->pause_position);
    if (edge->fault != nullptr) {
        json_write_string(json, "fault", edge->fault);
        json_write_bool(json, "isDown", edge->failed_link_count == edge->link_count);
    }
    if (diagram_edge_has_fault_label(edge))
        write_point(json, "faultPosition", edge->fault_position);
}

static void write_edges(JsonWriter *json, const NetworkDiagram *diagram, const ViewWindow *window,
                        const EdgeUsers *users, gint64 max_list_bytes)
{
    gint64 bin_count = page_limit_count(MAX_STATE_COUNT, max_list_bytes / 2, STATE_BYTES) /
                       MAX(diagram->edges->len, 1);
    g_autofree EdgeSeries *series =
        edge_series_new(diagram, window, (guint32)CLAMP(bin_count, MIN_BIN_COUNT, MAX_BIN_COUNT));
    g_autofree EdgeSeries *totals = edge_series_new(diagram, window, 1);
    g_autofree double *bytes = diagram_sum_edge_bytes(diagram);
    json_write_time(json, "begin", series->begin);
    json_write_time(json, "end", series->end);
    json_write_int(json, "binCount", series->bin_count);
    json_write_int(json, "levelScale", LEVEL_SCALE);
    page_write_real(json, "meanLoadScale", select_load_scale(totals->maximum.load));
    page_write_real(json, "maxQueueBytes", series->maximum.queue_bytes);
    page_begin_long_array(json, "edges");
    for (guint32 i = 0; i < diagram->edges->len; i++) {
        const EdgeState *total = &totals->states[i];
        json_begin_object(json, nullptr);
        write_edge_layout(json, diagram_get_edge(diagram, i), total);
        page_write_real(json, "bytes", bytes[i]);
        json_begin_array(json, "total");
        json_write_real(json, nullptr, "%.4g", total->load);
        json_write_real(json, nullptr, "%.4g", total->paused);
        page_write_real(json, nullptr, total->queue_bytes);
        json_end_array(json);
        write_levels(json, series, total, i);
        if (users[i].pair_count > 0)
            write_users(json, &users[i]);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_route(JsonWriter *json, const DiagramRoute *route, const GArray *route_edges)
{
    const EdgeShare *edges = &g_array_index(route_edges, EdgeShare, route->first_edge_index);
    bool is_split = false;
    json_begin_array(json, nullptr);
    json_write_int(json, nullptr, route->sender);
    json_write_int(json, nullptr, route->receiver);
    json_begin_array(json, nullptr);
    for (guint i = 0; i < route->edge_count; i++) {
        json_write_int(json, nullptr, edges[i].edge);
        is_split |= edges[i].share < 1 - SHARE_TOLERANCE;
    }
    json_end_array(json);
    if (route->arrived != TIME_NEVER)
        json_write_time(json, nullptr, route->arrived);
    if (is_split) {
        json_begin_array(json, nullptr);
        for (guint i = 0; i < route->edge_count; i++)
            json_write_real(json, nullptr, "%.3g", edges[i].share);
        json_end_array(json);
    }
    json_end_array(json);
}

static void write_colors(JsonWriter *json)
{
    json_begin_array(json, "loadColors");
    for (int load_class = 0; load_class < LOAD_CLASS_COUNT; load_class++) {
        json_begin_object(json, nullptr);
        json_write_string(json, "light", load_class_get_color(load_class, false));
        json_write_string(json, "dark", load_class_get_color(load_class, true));
        json_end_object(json);
    }
    json_end_array(json);
}

void page_write_network(JsonWriter *json, const TimelineView *view, const ViewWindow *window,
                        gint64 max_list_bytes, gint64 max_route_bytes)
{
    const Run *run = view->run;
    if (run->machine == nullptr)
        return;
    g_autoptr(NetworkDiagram) diagram = network_diagram_new(run);
    if ((gint64)diagram->edges->len * EDGE_BYTES > max_list_bytes) {
        json_write_bool(json, "isNetworkOmitted", true);
        return;
    }
    g_auto(DiagramTraffic) traffic =
        diagram_traffic_collect(diagram, view, max_route_bytes / ROUTE_ITEM_BYTES);
    json_begin_object(json, "network");
    write_point(json, "size", (DiagramPoint){DIAGRAM_WIDTH, DIAGRAM_HEIGHT});
    write_length(json, "lineWidth", diagram->line_width);
    json_write_string(json, "note", diagram->note->str);
    write_colors(json);
    write_vertices(json, diagram);
    write_edges(json, diagram, window, traffic.users, max_list_bytes);
    page_begin_long_array(json, "routes");
    for (guint i = 0; i < traffic.routes->len; i++)
        write_route(json, &g_array_index(traffic.routes, DiagramRoute, i), traffic.route_edges);
    json_end_array(json);
    json_end_object(json);
}
