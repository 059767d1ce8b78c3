/* --collectives: the algorithms of each routine, and the user's choice among them. */
#pragma once

#include "sim/collectives/kinds.h"
#include "sim/collectives/round.h"
#include "sim/settings.h"

typedef struct {
    const char *name; /* its key in --collectives */
    /* Null-terminated. Among algorithms that are about equally fast, `auto` prefers the first. */
    const Algorithm *const *algorithms;
} RoutineType;

extern const RoutineType routine_types[ROUTINE_COUNT];

constexpr int ALGORITHM_AUTO = -1;

/* Free the result with g_free(). */
Algorithms *algorithms_parse(const char *text, GError **error);

/* An index into RoutineType.algorithms, or ALGORITHM_AUTO. Null `algorithms` are the defaults. */
int algorithms_get_choice(const Algorithms *algorithms, CollectiveRoutine routine);
gint64 algorithms_get_segment_size(const Algorithms *algorithms);

/* The arguments of rank 0 in one phase of a collective. */
CollectiveArgs collective_get_args(const OpDescriptor *descriptor, const CollectivePhase *phase);
