/* A link: one direction of a cable between two vertices. */
#pragma once

#include "base/time.h"

typedef struct {
    guint32 from, to;
} LinkEnds;

typedef struct {
    double bandwidth; /* in bytes per second */
    Time latency;
    bool is_down;
} LinkProperties;

typedef struct {
    const guint32 *links;
    guint32 hop_count; /* 0 if there is no route */
} Route;

/* Duplex link n consists of links 2n, towards the upper vertex, and 2n + 1, away from it. */

static inline guint32 get_uplink(guint32 duplex_link)
{
    return 2 * duplex_link;
}

static inline guint32 get_downlink(guint32 duplex_link)
{
    return 2 * duplex_link + 1;
}

static inline LinkEnds get_duplex_link_ends(guint32 link, guint32 lower, guint32 upper)
{
    return link % 2 == 0 ? (LinkEnds){lower, upper} : (LinkEnds){upper, lower};
}
