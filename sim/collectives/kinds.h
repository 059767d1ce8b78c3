/* The table of collective kinds: their names, and their decomposition into MPI routines. */
#pragma once

#include "sim/schedule/operation.h"

/* In the order of the collective OpKinds. */
typedef enum {
    COLLECTIVE_SYNC,
    COLLECTIVE_MULTICAST,
    COLLECTIVE_REDUCE,
    COLLECTIVE_GATHER,
    COLLECTIVE_SCATTER,
    COLLECTIVE_ALLGATHER,
    COLLECTIVE_ALLTOALL,
    COLLECTIVE_REDUCE_SCATTER,
    COLLECTIVE_KIND_COUNT,
} CollectiveKind;

/* The MPI routines that implement the kinds. Each has its own algorithms. */
typedef enum {
    ROUTINE_BARRIER,
    ROUTINE_BCAST,
    ROUTINE_REDUCE,
    ROUTINE_ALLREDUCE,
    ROUTINE_GATHER,
    ROUTINE_SCATTER,
    ROUTINE_ALLGATHER,
    ROUTINE_ALLTOALL,
    ROUTINE_REDUCE_SCATTER,
    ROUTINE_COUNT,
} CollectiveRoutine;

typedef struct {
    const char *name; /* its key in the truth file */
    const char *noun; /* in diagnostics */
    CollectiveRoutine
        routine; /* of its only phase, unless it has CollectiveOperands.reduce_group */
} CollectiveType;

extern const CollectiveType collective_types[COLLECTIVE_KIND_COUNT];

static_assert((int)OP_SYNC + COLLECTIVE_KIND_COUNT == OP_ENTER_LOOP);

static inline bool op_kind_is_collective(OpKind kind)
{
    return kind >= OP_SYNC && kind < OP_ENTER_LOOP;
}

static inline CollectiveKind collective_get_kind(OpKind kind)
{
    return (CollectiveKind)(kind - OP_SYNC);
}

static inline const CollectiveType *collective_get_type(OpKind kind)
{
    return &collective_types[collective_get_kind(kind)];
}

/* One routine on one subset of OpDescriptor.group. */
typedef struct {
    CollectiveRoutine routine;
    const Group *group;
    guint32 root;                      /* a task, or NO_TASK */
    const guint32 *rank_order;         /* as in CollectiveOperands */
    const NodeGrouping *node_grouping; /* likewise */
} CollectivePhase;

/* Returns false if `index` is past the last phase. */
bool collective_get_phase(const OpDescriptor *descriptor, guint index, CollectivePhase *phase);
guint collective_count_phases(const OpDescriptor *descriptor);

/* The rank by which algorithms and block sizes know the task, or NO_TASK if it is not a member. */
static inline guint32 phase_get_rank(const CollectivePhase *phase, guint32 task)
{
    guint32 index = group_get_rank(phase->group, task);
    return phase->rank_order && index != NO_TASK ? phase->rank_order[phase->group->size + index]
                                                 : index;
}

static inline guint32 phase_get_task(const CollectivePhase *phase, guint32 rank)
{
    return phase->rank_order ? phase->rank_order[rank] : phase->group->members[rank];
}

/* The block that the member `from` passes to the member `to`, which may be the same task. For a
 * gather, scatter, allgather, alltoall or reduce-scatter. */
gint64 collective_get_block_bytes(const OpDescriptor *descriptor, guint32 from, guint32 to);
/* Whether those blocks differ in size, which needs MPI's v form or MPI_Reduce_scatter. */
bool collective_has_unequal_blocks(const OpDescriptor *descriptor);
