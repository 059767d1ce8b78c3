/* Collective operations as sequences of MPI calls whose times obey MPI's causality.
 *
 * A reduction to several targets that differ from its sources is split into a reduce to one target,
 * the root, and a broadcast from it. The timeline has one interval per member, so the root and the
 * time at which it passes from one call to the other are derived here, such that
 *
 *     every source's entry <= the root's entry into the broadcast <= every target's completion. */
#pragma once

#include "backends/common/mpi_calls.h"

typedef struct {
    MpiCollective arguments;
    Time begin, end;
    bool deadlocked; /* the call never returns: `end` is the end of the run */
} CollectiveCall;

typedef struct CollectiveCallMapper CollectiveCallMapper;

CollectiveCallMapper *collective_call_mapper_new(const Run *run);
void collective_call_mapper_free(CollectiveCallMapper *mapper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CollectiveCallMapper, collective_call_mapper_free)

/* Returns the number of calls, at least 1. A call's group may be one that the mapper creates and
 * owns; the ids of those follow the ids of Run.groups. */
guint collective_call_mapper_get_calls(CollectiveCallMapper *mapper, const Op *op,
                                       CollectiveCall calls[COLLECTIVE_PHASES_MAX]);

/* Whether some group of the run lacks a task. */
bool run_has_proper_subgroup(const Run *run);
