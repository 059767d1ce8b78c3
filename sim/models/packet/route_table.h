/* The routes that are in use, in one array. A route is a list of channels, with NO_CHANNEL before
 * and after it, and is identified by the index of its first channel. */
#pragma once

#include <glib.h>
#include <string.h>

constexpr guint32 NO_CHANNEL = G_MAXUINT32;
constexpr guint32 NO_ROUTE = 0;
/* Before a route: the pointer to its transfer, and NO_CHANNEL. */
constexpr guint32 ROUTE_HEADER_WORDS = sizeof(gpointer) / sizeof(guint32) + 1;

typedef struct Transfer Transfer; /* sim/models/packet/connections.c */

/* A zeroed table is empty. */
typedef struct {
    guint32 *words;
    guint32 word_count, capacity;
    guint32 *free_lists; /* by hop count; each is linked through the routes' first words */
    guint32 free_list_count;
} RouteTable;

void route_table_clear(RouteTable *table);

/* Returns a route, whose `hop_count` channels the caller sets. It may move RouteTable.words. */
guint32 route_table_add(RouteTable *table, guint32 hop_count, Transfer *transfer);
void route_table_remove(RouteTable *table, guint32 route);

/* The route that includes `hop`, which may also be the NO_CHANNEL after it. */
static inline guint32 route_table_find_route(const RouteTable *table, guint32 hop)
{
    while (table->words[hop - 1] != NO_CHANNEL)
        hop--;
    return hop;
}

static inline Transfer *route_table_get_transfer(const RouteTable *table, guint32 route)
{
    gpointer transfer;
    memcpy(&transfer, &table->words[route - ROUTE_HEADER_WORDS], sizeof transfer);
    return transfer;
}
