/* A position from 0 up to 1 encodes the choices along a route, as in arithmetic coding. */
#pragma once

#include <glib.h>

/* Decodes one choice among `count` equally likely ones, and leaves the position of the rest. */
static inline guint32 route_position_select(double *position, guint32 count)
{
    double scaled = *position * count;
    guint32 index = MIN((guint32)scaled, count - 1);
    *position = scaled - index;
    return index;
}

/* Decodes whether an alternative of relative `weight` is chosen, out of `*total_weight`. If it is
 * not, it is removed from `*total_weight`. The last alternative is always chosen. */
static inline bool route_position_accept(double *position, double weight, double *total_weight)
{
    double scaled = *position * *total_weight;
    if (scaled < weight || weight >= *total_weight) {
        *position = scaled < weight ? scaled / weight : 0;
        return true;
    }
    *total_weight -= weight;
    *position = (scaled - weight) / *total_weight;
    return false;
}
