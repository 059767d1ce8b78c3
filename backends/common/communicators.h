/* The communicators used by the calls of a CollectiveCallMapper. Number 0 is MPI_COMM_WORLD,
 * and the others follow in order of first use. */
#pragma once

#include "backends/common/collective_calls.h"

typedef struct {
    guint32 count;        /* including MPI_COMM_WORLD */
    const Group **groups; /* by number; null for MPI_COMM_WORLD */
    guint32 *numbers;     /* by Group.id */
    /* Null before communicators_index_memberships(). Besides MPI_COMM_WORLD, task t is in the
     * communicators memberships[i] for membership_offsets[t] <= i < membership_offsets[t + 1]. */
    gsize *membership_offsets;
    guint32 *memberships;
} Communicators;

Communicators *communicators_new(const Run *run, CollectiveCallMapper *mapper);
/* Idempotent. */
void communicators_index_memberships(Communicators *communicators, guint32 task_count);
void communicators_free(Communicators *communicators);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Communicators, communicators_free)
