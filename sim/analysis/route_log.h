/* The links that each message crossed, under a routing that decides them during the run. */
#pragma once

#include "sim/machine/machine.h"

typedef struct RouteLog RouteLog;

typedef struct {
    guint32 link;
    double share; /* the fraction of the message's packets; 1 unless it was sprayed */
} LinkShare;

typedef struct {
    guint32 sender, receiver;
    gint64 bytes;
    Time departed, arrived;
} RoutedMessage;

/* Whether every message between two tasks takes the route that router_find_route() returns. */
bool machine_has_fixed_routes(const Machine *machine);

RouteLog *route_log_new(guint32 task_count);
void route_log_free(RouteLog *log);

/* Adds a route of the whole message, or of one of its packets. `message` is only a key. */
void route_log_add_route(RouteLog *log, gconstpointer message, Route route);
/* Stores the message with its routes, and releases the key. It may have none. */
void route_log_add_arrival(RouteLog *log, gconstpointer message, RoutedMessage arrival);

/* A position in one sender's messages, which are in order of arrival. */
typedef struct {
    const RouteLog *log;
    guint32 sender;
    gconstpointer next;
} RouteCursor;

RouteCursor route_cursor_start(const RouteLog *log, guint32 sender);
/* Sets `links` to the message's LinkShare elements, in order of distance from the sender. Returns
 * false after the last message. */
bool route_cursor_next(RouteCursor *cursor, RoutedMessage *message, GArray *links);
