#include "backends/visualization/network/traffic.h"

#include "backends/common/operation_sizes.h"
#include "base/hash.h"
#include "sim/analysis/link_stats.h"
#include "sim/analysis/route_log.h"
#include "sim/machine/router.h"
#include "sim/results/collective_messages.h"

#include <math.h>

typedef struct {
    const NetworkDiagram *diagram;
    const TimelineView *view;
    gint64 max_item_count;
    DiagramTraffic traffic;
    Router *router;
    GArray *edges;           /* EdgeShare: the current route, with each edge once */
    guint32 *edge_positions; /* by edge: its index in `edges`, if it is there */
} Collector;

/* More bytes come first, and then lower task numbers. */
static bool is_ranked_before(const PairTraffic *a, const PairTraffic *b)
{
    if (islessgreater(a->bytes, b->bytes))
        return a->bytes > b->bytes;
    return a->sender != b->sender ? a->sender < b->sender : a->receiver < b->receiver;
}

static void add_user(EdgeUsers *users, const PairTraffic *pair)
{
    gint64 index = MIN(users->pair_count, MAX_LISTED_USERS);
    users->pair_count++;
    for (; index > 0 && is_ranked_before(pair, &users->pairs[index - 1]); index--)
        if (index < MAX_LISTED_USERS)
            users->pairs[index] = users->pairs[index - 1];
    if (index < MAX_LISTED_USERS)
        users->pairs[index] = *pair;
}

/* Adds the link's edge to the current route. */
static void add_link(Collector *self, LinkShare link)
{
    guint32 edge = self->diagram->edge_indices[link.link], position = self->edge_positions[edge];
    if (position >= self->edges->len ||
        g_array_index(self->edges, EdgeShare, position).edge != edge) {
        position = self->edge_positions[edge] = self->edges->len;
        g_array_append_vals(self->edges, &(EdgeShare){.edge = edge}, 1);
    }
    EdgeShare *entry = &g_array_index(self->edges, EdgeShare, position);
    entry->share = MIN(entry->share + link.share, 1);
}

static void add_idle_route_links(Collector *self, guint32 sender, guint32 receiver)
{
    Route route = router_find_route(self->router, sender, receiver);
    for (guint32 hop = 0; hop < route.hop_count; hop++)
        add_link(self, (LinkShare){route.links[hop], 1});
}

static void store_current_route(Collector *self, guint32 sender, guint32 receiver, Time arrived)
{
    GArray *routes = self->traffic.routes, *route_edges = self->traffic.route_edges;
    if (routes->len + route_edges->len >= self->max_item_count ||
        !(timeline_view_has_task(self->view, sender) ||
          timeline_view_has_task(self->view, receiver)))
        return;
    DiagramRoute route = {sender, receiver, arrived, route_edges->len, self->edges->len};
    g_array_append_val(routes, route);
    g_array_append_vals(route_edges, self->edges->data, self->edges->len);
}

/* Fixed routes */

/* The traffic of one sender. */
typedef struct {
    PairTraffic *pairs; /* by receiver */
    GArray *receivers;  /* guint32: those that have a message */
} SenderTraffic;

static void count_message(SenderTraffic *traffic, guint32 sender, guint32 receiver, gint64 bytes)
{
    PairTraffic *pair = &traffic->pairs[receiver];
    if (receiver == sender)
        return;
    if (pair->message_count == 0) {
        *pair = (PairTraffic){.sender = sender, .receiver = receiver};
        g_array_append_val(traffic->receivers, receiver);
    }
    pair->message_count++;
    pair->bytes += (double)bytes;
}

static void count_messages(SenderTraffic *traffic, const Run *run, guint32 sender)
{
    TaskCursor cursor = task_cursor_start(run, sender, CURSOR_EVENTS);
    for (Op op; task_cursor_next(&cursor, &op);)
        if (op.descriptor->kind == OP_SEND && op.receive_completed != TIME_NEVER)
            count_message(traffic, sender, op.peer, op_get_bytes(&op));
    CollectiveMessageCursor messages = collective_message_cursor_start(run, sender);
    for (const CollectiveMessage *message; (message = collective_message_cursor_next(&messages));)
        count_message(traffic, sender, message->receiver, message->bytes);
}

static void collect_fixed_routes(Collector *self)
{
    const Run *run = self->diagram->run;
    g_autofree PairTraffic *pairs = g_new0(PairTraffic, run->task_count);
    g_autoptr(GArray) receivers = g_array_new(false, false, sizeof(guint32));
    for (guint32 sender = 0; sender < run->task_count; sender++) {
        count_messages(&(SenderTraffic){pairs, receivers}, run, sender);
        for (guint i = 0; i < receivers->len; i++) {
            guint32 receiver = g_array_index(receivers, guint32, i);
            g_array_set_size(self->edges, 0);
            add_idle_route_links(self, sender, receiver);
            for (guint hop = 0; hop < self->edges->len; hop++)
                add_user(&self->traffic.users[g_array_index(self->edges, EdgeShare, hop).edge],
                         &pairs[receiver]);
            pairs[receiver].message_count = 0;
            store_current_route(self, sender, receiver, TIME_NEVER);
        }
        g_array_set_size(receivers, 0);
        timeline_release_pages_periodically(run, sender);
    }
}

/* Routes that were decided during the run */

/* An element of a set for one sender, whose key is the edge and the receiver. */
typedef struct {
    guint32 edge;
    PairTraffic pair;
} EdgeTraffic;

static guint hash_edge_traffic(gconstpointer pointer)
{
    const EdgeTraffic *traffic = pointer;
    return (guint)hash_splitmix64((guint64)traffic->edge << 32 | traffic->pair.receiver);
}

static gboolean have_equal_keys(gconstpointer first, gconstpointer second)
{
    const EdgeTraffic *a = first, *b = second;
    return a->edge == b->edge && a->pair.receiver == b->pair.receiver;
}

static void count_routed_message(GHashTable *set, const RoutedMessage *message, EdgeShare edge)
{
    EdgeTraffic key = {edge.edge, {.sender = message->sender, .receiver = message->receiver}};
    EdgeTraffic *traffic = g_hash_table_lookup(set, &key);
    if (traffic == nullptr) {
        traffic = g_memdup2(&key, sizeof key);
        g_hash_table_add(set, traffic);
    }
    traffic->pair.message_count++;
    traffic->pair.bytes += round(edge.share * (double)message->bytes);
}

static gboolean move_to_users(gpointer element, gpointer, gpointer users)
{
    const EdgeTraffic *traffic = element;
    add_user(&((EdgeUsers *)users)[traffic->edge], &traffic->pair);
    return true;
}

static void collect_logged_routes(Collector *self, const RouteLog *log)
{
    g_autoptr(GHashTable) set =
        g_hash_table_new_full(hash_edge_traffic, have_equal_keys, g_free, nullptr);
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(LinkShare));
    for (guint32 sender = 0; sender < self->diagram->run->task_count; sender++) {
        RouteCursor cursor = route_cursor_start(log, sender);
        for (RoutedMessage message; route_cursor_next(&cursor, &message, links);) {
            g_array_set_size(self->edges, 0);
            for (guint i = 0; i < links->len; i++)
                add_link(self, g_array_index(links, LinkShare, i));
            if (links->len == 0) /* an empty message is no flow, and has this route's latency */
                add_idle_route_links(self, sender, message.receiver);
            for (guint i = 0; i < self->edges->len; i++)
                count_routed_message(set, &message, g_array_index(self->edges, EdgeShare, i));
            if (timeline_view_has_interval(self->view, message.departed, message.arrived))
                store_current_route(self, sender, message.receiver, message.arrived);
        }
        g_hash_table_foreach_remove(set, move_to_users, self->traffic.users);
    }
}

DiagramTraffic diagram_traffic_collect(const NetworkDiagram *diagram, const TimelineView *view,
                                       gint64 max_item_count)
{
    const Run *run = diagram->run;
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(EdgeShare));
    g_autofree guint32 *edge_positions = g_new0(guint32, diagram->edges->len);
    Collector self = {
        .diagram = diagram,
        .view = view,
        .max_item_count = max_item_count,
        .traffic = {g_new0(EdgeUsers, diagram->edges->len),
                    g_array_new(false, false, sizeof(DiagramRoute)),
                    g_array_new(false, false, sizeof(EdgeShare))},
        .router = router_new(run->machine, run->settings.seed, false),
        .edges = edges,
        .edge_positions = edge_positions,
    };
    if (run->link_stats->route_log != nullptr)
        collect_logged_routes(&self, run->link_stats->route_log);
    else
        collect_fixed_routes(&self);
    router_free(self.router);
    return self.traffic;
}

void diagram_traffic_clear(DiagramTraffic *traffic)
{
    g_free(traffic->users);
    g_clear_pointer(&traffic->routes, g_array_unref);
    g_clear_pointer(&traffic->route_edges, g_array_unref);
}
