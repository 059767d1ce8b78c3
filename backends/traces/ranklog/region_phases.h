/* Selects the regions that can be phases of a rank log, and orders their markers.
 *
 * parser.py advances all files in lockstep, so every file must have the same sequence of phases,
 * but a task enters only the regions in which it has an operation. A region outside loops runs at
 * most once per statement, so a task that skips it gets an empty phase. A region inside a loop is a
 * phase only if all tasks enter it equally often, in the same order and the same repetitions. */
#pragma once

#include "sim/results/timeline.h"

typedef struct {
    const Site *site;
    bool is_entry;
} RegionMarker;

typedef struct {
    /* By Site.id: the region's name in a form that parser.py accepts; null if it is no phase. */
    GPtrArray *names;
    GArray *fixed_markers; /* RegionMarker of the regions outside loops, in source order */
} RegionPhases;

/* With `includes_loops`, a loop is treated as a region. */
RegionPhases *region_phases_new(const Run *run, bool includes_loops);
void region_phases_free(RegionPhases *phases);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RegionPhases, region_phases_free)

/* A GCompareFunc for RegionMarker, by source order. */
int region_marker_compare(gconstpointer first, gconstpointer second);
bool site_is_in_loop(const Site *site);
