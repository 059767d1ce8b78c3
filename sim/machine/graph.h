/* The file of --network=graph: a connected graph, with a row for each cable. */
#pragma once

#include "base/source.h"
#include "sim/machine/link.h"

typedef struct {
    LinkEnds ends;
    double bandwidth; /* 0 for the network's */
    Time latency;     /* TIME_NEVER for the network's */
} GraphCable;

/* Vertex n is "node n" below `endpoint_count`. The switches follow in order of appearance. */
typedef struct {
    char *path;
    guint32 endpoint_count;
    GPtrArray *switch_names;
    GArray *cables; /* GraphCable */
} Graph;

Graph *graph_parse(const Source *source, GError **error);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

GraphCable *graph_get_cable(const Graph *graph, guint32 index);

/* Returns a new string in which the spellings of one name are equal: "Leaf 3" and "leaf3". */
char *normalize_vertex_name(const char *name);
