#include "sim/analysis/route_log.h"

#include "base/containers/chunk_list.h"

static constexpr gsize RESIDENT_BUDGET_BYTES = 32 << 20;

/* In a sender's list, `link_count` LinkRecords follow each MessageRecord. */
typedef struct {
    guint32 receiver; /* also the record's opcode */
    guint32 link_count;
    gint64 bytes;
    Time departed, arrived;
} MessageRecord;

typedef struct {
    guint32 link; /* also the record's opcode */
    float share;
} LinkRecord;

typedef struct {
    guint64 key; /* the hop index in the high half, and the link in the low half */
    gint64 route_count;
} HopCount;

struct RouteLog {
    ChunkAllocator allocator;
    ChunkList *lists;             /* by sender */
    gconstpointer *first_records; /* by sender; null if it has no message */
    GHashTable *in_flight;        /* by message: a GArray of HopCount, sorted by key */
};

bool machine_has_fixed_routes(const Machine *machine)
{
    return machine->routing == ROUTING_STATIC || machine->routing == ROUTING_ECMP ||
           machine->topology.kind == TOPOLOGY_STAR;
}

RouteLog *route_log_new(guint32 task_count)
{
    RouteLog *log = g_new(RouteLog, 1);
    *log = (RouteLog){
        .allocator = chunk_allocator_make(spill_arena_new(RESIDENT_BUDGET_BYTES), task_count),
        .lists = g_new0(ChunkList, task_count),
        .first_records = g_new0(gconstpointer, task_count),
        .in_flight =
            g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_array_unref),
    };
    return log;
}

void route_log_free(RouteLog *log)
{
    spill_arena_free(log->allocator.arena);
    g_free(log->lists);
    g_free(log->first_records);
    g_hash_table_unref(log->in_flight);
    g_free(log);
}

static void count_hop(GArray *hops, guint64 key)
{
    guint low = 0;
    for (guint high = hops->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(hops, HopCount, middle).key < key)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == hops->len || g_array_index(hops, HopCount, low).key != key)
        g_array_insert_vals(hops, low, &(HopCount){.key = key}, 1);
    g_array_index(hops, HopCount, low).route_count++;
}

void route_log_add_route(RouteLog *log, gconstpointer message, Route route)
{
    GArray *hops = g_hash_table_lookup(log->in_flight, message);
    if (hops == nullptr) {
        hops = g_array_sized_new(false, false, sizeof(HopCount), route.hop_count);
        g_hash_table_insert(log->in_flight, (gpointer)message, hops);
    }
    for (guint32 hop = 0; hop < route.hop_count; hop++)
        count_hop(hops, (guint64)hop << 32 | route.links[hop]);
}

/* Each route has one hop with index 0. */
static gint64 count_routes(const HopCount *hops, guint32 hop_count)
{
    gint64 route_count = 0;
    for (guint32 i = 0; i < hop_count && hops[i].key <= G_MAXUINT32; i++)
        route_count += hops[i].route_count;
    return route_count;
}

void route_log_add_arrival(RouteLog *log, gconstpointer message, RoutedMessage arrival)
{
    const GArray *array = g_hash_table_lookup(log->in_flight, message);
    const HopCount *hops = array != nullptr ? &g_array_index(array, HopCount, 0) : nullptr;
    guint32 link_count = array != nullptr ? array->len : 0;
    ChunkList *list = &log->lists[arrival.sender];
    if (list->next == nullptr)
        log->first_records[arrival.sender] = chunk_list_init(list, &log->allocator);
    MessageRecord *record = chunk_list_append(list, &log->allocator, sizeof *record);
    *record = (MessageRecord){arrival.receiver, link_count, arrival.bytes, arrival.departed,
                              arrival.arrived};
    double route_count = (double)count_routes(hops, link_count);
    for (guint32 i = 0; i < link_count; i++) {
        LinkRecord *link = chunk_list_append(list, &log->allocator, sizeof *link);
        *link =
            (LinkRecord){(guint32)hops[i].key, (float)((double)hops[i].route_count / route_count)};
    }
    chunk_list_terminate(list);
    g_hash_table_remove(log->in_flight, message);
}

RouteCursor route_cursor_start(const RouteLog *log, guint32 sender)
{
    return (RouteCursor){log, sender, log->first_records[sender]};
}

/* Returns null at the end of the list. */
static gconstpointer read_record(RouteCursor *cursor, gsize size)
{
    const guint8 *record = chunk_find_record(cursor->next, cursor->log->allocator.arena);
    cursor->next = record != nullptr ? record + size : nullptr;
    return record;
}

bool route_cursor_next(RouteCursor *cursor, RoutedMessage *message, GArray *links)
{
    const MessageRecord *record = read_record(cursor, sizeof *record);
    if (record == nullptr)
        return false;
    *message = (RoutedMessage){cursor->sender, record->receiver, record->bytes, record->departed,
                               record->arrived};
    g_array_set_size(links, record->link_count);
    for (guint32 i = 0; i < record->link_count; i++) {
        const LinkRecord *link = read_record(cursor, sizeof *link);
        g_assert(link != nullptr);
        g_array_index(links, LinkShare, i) = (LinkShare){link->link, (double)link->share};
    }
    return true;
}
