#include "sim/models/packet/route_table.h"

void route_table_clear(RouteTable *table)
{
    g_free(table->words);
    g_free(table->free_lists);
}

static guint32 append_route(RouteTable *table, guint32 hop_count)
{
    guint64 route = (guint64)table->word_count + ROUTE_HEADER_WORDS, end = route + hop_count + 1;
    if (end > G_MAXUINT32)
        g_error("the routes of the packets in the network exceed 16 GiB");
    if (end > table->capacity) {
        table->capacity = (guint32)MIN(2 * end, G_MAXUINT32);
        table->words = g_renew(guint32, table->words, table->capacity);
    }
    table->word_count = (guint32)end;
    table->words[route - 1] = table->words[end - 1] = NO_CHANNEL;
    return (guint32)route;
}

guint32 route_table_add(RouteTable *table, guint32 hop_count, Transfer *transfer)
{
    if (hop_count >= table->free_list_count) {
        table->free_lists = g_renew(guint32, table->free_lists, (gsize)hop_count + 1);
        while (table->free_list_count <= hop_count)
            table->free_lists[table->free_list_count++] = NO_ROUTE;
    }
    guint32 route = table->free_lists[hop_count];
    if (route != NO_ROUTE)
        table->free_lists[hop_count] = table->words[route];
    else
        route = append_route(table, hop_count);
    memcpy(&table->words[route - ROUTE_HEADER_WORDS], &(gpointer){transfer}, sizeof(gpointer));
    return route;
}

void route_table_remove(RouteTable *table, guint32 route)
{
    guint32 hop_count = 0;
    while (table->words[route + hop_count] != NO_CHANNEL)
        hop_count++;
    table->words[route] = table->free_lists[hop_count];
    table->free_lists[hop_count] = route;
}
