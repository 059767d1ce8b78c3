/* Shortest routes by breadth-first search, over the links of a topology that are up. */
#pragma once

#include "sim/machine/machine.h"

typedef struct PathSearch PathSearch;

PathSearch *path_search_new(const Machine *machine, bool ignores_failures);
void path_search_free(PathSearch *search);

/* These take two different endpoints. A route is valid until the next call. */

/* 0 if there is no route. */
double path_search_count_routes(PathSearch *search, guint32 from, guint32 to);
/* At each vertex, the next digit of `to` selects among the links that lead closer. On a fat tree
 * that is destination-mod-k routing. */
Route path_search_find_static_route(PathSearch *search, guint32 from, guint32 to);
/* `position` is as in topology_compute_route(). */
Route path_search_find_route(PathSearch *search, guint32 from, guint32 to, double position);
