/* An endpoint with one link, a stub, is never inside a route. The search runs on the other
 * vertices, so all stubs of a switch share one table of distances to that switch. */
#include "sim/machine/path_search.h"

#include "sim/machine/route_position.h"

#include <string.h>

static constexpr guint32 NONE = G_MAXUINT32;
/* Past this size the cached tables are dropped. */
static constexpr gsize MAX_CACHE_BYTES = 256 << 20;
/* Route counts are only weights, and must stay finite when summed. */
static constexpr float MAX_ROUTE_COUNT = 1e30F;

typedef struct {
    guint32 link, target; /* `target` is an inner index */
} Arc;

/* How an endpoint reaches the inner vertices. The links are NONE unless it is a stub. */
typedef struct {
    guint32 inner_index, uplink, downlink;
} Attachment;

typedef struct {
    guint32 distance; /* NONE if unreachable */
    float route_count;
} TableEntry;

struct PathSearch {
    Attachment *attachments; /* by vertex */
    guint32 inner_count;
    guint32 *first_arcs; /* inner_count + 1 indices into `arcs` */
    Arc *arcs;
    TableEntry **tables; /* by the inner index of the destination; null until needed */
    gsize cache_bytes;
    guint32 *queue, *route;
};

/* Returns the usable links, as LinkEnds by link; `from` is NONE for any other. */
static LinkEnds *list_link_ends(const Machine *machine, bool ignores_failures)
{
    LinkEnds *ends = g_new(LinkEnds, machine->topology.link_count);
    for (guint32 link = 0; link < machine->topology.link_count; link++)
        if (!topology_get_link_ends(&machine->topology, link, &ends[link]) ||
            (!ignores_failures && machine_get_link(machine, link)->is_down))
            ends[link].from = NONE;
    return ends;
}

static void attach_vertices(PathSearch *self, const Topology *topology, const LinkEnds *ends)
{
    g_assert(topology->endpoint_count <= topology->vertex_count);
    g_autofree guint32 *degrees = g_new0(guint32, topology->vertex_count);
    Attachment *attachments = self->attachments = g_new(Attachment, topology->vertex_count);
    memset(attachments, 0xFF, topology->vertex_count * sizeof *attachments);
    for (guint32 link = 0; link < topology->link_count; link++)
        if (ends[link].from != NONE)
            degrees[ends[link].from]++;
    for (guint32 link = 0; link < topology->link_count; link++) {
        guint32 from = ends[link].from, to = ends[link].to;
        if (from == NONE)
            continue;
        if (from < topology->endpoint_count && degrees[from] == 1 && degrees[to] > 1)
            attachments[from].uplink = link;
        if (to < topology->endpoint_count && degrees[to] == 1 && degrees[from] > 1)
            attachments[to].downlink = link;
    }
    for (guint32 vertex = 0; vertex < topology->vertex_count; vertex++)
        if (attachments[vertex].uplink == NONE)
            attachments[vertex].inner_index = self->inner_count++;
    for (guint32 vertex = 0; vertex < topology->endpoint_count; vertex++)
        if (attachments[vertex].uplink != NONE)
            attachments[vertex].inner_index =
                attachments[ends[attachments[vertex].uplink].to].inner_index;
}

static bool is_inner_link(const PathSearch *self, LinkEnds ends)
{
    return ends.from != NONE && self->attachments[ends.from].uplink == NONE &&
           self->attachments[ends.to].uplink == NONE;
}

/* A counting sort, which keeps each vertex's arcs in order of link. */
static void index_arcs(PathSearch *self, guint32 link_count, const LinkEnds *ends)
{
    guint32 *first_arcs = self->first_arcs = g_new0(guint32, self->inner_count + 1);
    for (guint32 link = 0; link < link_count; link++)
        if (is_inner_link(self, ends[link]))
            first_arcs[self->attachments[ends[link].from].inner_index]++;
    for (guint32 index = 0; index < self->inner_count; index++)
        first_arcs[index + 1] += first_arcs[index];
    self->arcs = g_new(Arc, first_arcs[self->inner_count]);
    for (guint32 link = link_count; link-- > 0;)
        if (is_inner_link(self, ends[link]))
            self->arcs[--first_arcs[self->attachments[ends[link].from].inner_index]] =
                (Arc){link, self->attachments[ends[link].to].inner_index};
}

PathSearch *path_search_new(const Machine *machine, bool ignores_failures)
{
    PathSearch *self = g_new0(PathSearch, 1);
    g_autofree LinkEnds *ends = list_link_ends(machine, ignores_failures);
    attach_vertices(self, &machine->topology, ends);
    index_arcs(self, machine->topology.link_count, ends);
    self->tables = g_new0(TableEntry *, self->inner_count);
    self->queue = g_new(guint32, self->inner_count);
    self->route = g_new(guint32, self->inner_count + 1);
    return self;
}

static void drop_tables(PathSearch *self)
{
    for (guint32 index = 0; index < self->inner_count; index++)
        g_clear_pointer(&self->tables[index], g_free);
    self->cache_bytes = 0;
}

void path_search_free(PathSearch *search)
{
    drop_tables(search);
    g_free((gpointer)search->tables);
    g_free(search->attachments);
    g_free(search->first_arcs);
    g_free(search->arcs);
    g_free(search->queue);
    g_free(search->route);
    g_free(search);
}

/* Every link has a reverse, so the distances from the destination are those to it. */
static TableEntry *compute_table(PathSearch *self, guint32 destination)
{
    g_assert(destination < self->inner_count);
    TableEntry *table = g_new(TableEntry, self->inner_count);
    memset(table, 0xFF, self->inner_count * sizeof *table);
    table[destination] = (TableEntry){0, 1};
    self->queue[0] = destination;
    for (guint32 head = 0, tail = 1; head < tail; head++) {
        guint32 index = self->queue[head];
        TableEntry next = {table[index].distance + 1,
                           MIN(table[index].route_count, MAX_ROUTE_COUNT)};
        for (guint32 i = self->first_arcs[index]; i < self->first_arcs[index + 1]; i++) {
            TableEntry *neighbor = &table[self->arcs[i].target];
            if (neighbor->distance == next.distance) {
                neighbor->route_count += next.route_count;
            } else if (neighbor->distance == NONE) {
                *neighbor = next;
                self->queue[tail++] = self->arcs[i].target;
            }
        }
    }
    return table;
}

static const TableEntry *get_table(PathSearch *self, guint32 to)
{
    guint32 destination = self->attachments[to].inner_index;
    if (self->tables[destination] == nullptr) {
        if (self->cache_bytes > MAX_CACHE_BYTES)
            drop_tables(self);
        self->tables[destination] = compute_table(self, destination);
        self->cache_bytes += self->inner_count * sizeof(TableEntry);
    }
    return self->tables[destination];
}

double path_search_count_routes(PathSearch *search, guint32 from, guint32 to)
{
    TableEntry entry = get_table(search, to)[search->attachments[from].inner_index];
    return entry.distance != NONE ? entry.route_count : 0;
}

/* The state of the choices along one route. */
typedef struct {
    bool is_static;
    guint32 digits;
    double position;
} ArcSelector;

static const Arc *select_arc(const PathSearch *self, const TableEntry *table, guint32 index,
                             ArcSelector *selector)
{
    guint32 distance = table[index].distance - 1, count = 0;
    double total_weight = 0;
    guint32 *candidates = self->queue;
    for (guint32 i = self->first_arcs[index]; i < self->first_arcs[index + 1]; i++) {
        if (table[self->arcs[i].target].distance == distance) {
            candidates[count++] = i;
            total_weight += table[self->arcs[i].target].route_count;
        }
    }
    g_assert(count > 0);
    guint32 choice = 0;
    if (selector->is_static) {
        choice = selector->digits % count;
        selector->digits /= count;
    } else {
        while (!route_position_accept(&selector->position,
                                      table[self->arcs[candidates[choice]].target].route_count,
                                      &total_weight) &&
               choice + 1 < count)
            choice++;
    }
    return &self->arcs[candidates[choice]];
}

static Route find_route(PathSearch *self, guint32 from, guint32 to, ArcSelector selector)
{
    const TableEntry *table = get_table(self, to);
    guint32 index = self->attachments[from].inner_index, hop_count = 0;
    if (table[index].distance == NONE)
        return (Route){};
    if (self->attachments[from].uplink != NONE)
        self->route[hop_count++] = self->attachments[from].uplink;
    while (table[index].distance > 0) {
        const Arc *arc = select_arc(self, table, index, &selector);
        self->route[hop_count++] = arc->link;
        index = arc->target;
    }
    if (self->attachments[to].downlink != NONE)
        self->route[hop_count++] = self->attachments[to].downlink;
    return (Route){self->route, hop_count};
}

Route path_search_find_static_route(PathSearch *search, guint32 from, guint32 to)
{
    return find_route(search, from, to, (ArcSelector){.is_static = true, .digits = to});
}

Route path_search_find_route(PathSearch *search, guint32 from, guint32 to, double position)
{
    return find_route(search, from, to, (ArcSelector){.position = position});
}
