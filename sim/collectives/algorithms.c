#include "sim/collectives/algorithms.h"

#include "base/suboptions.h"

#define ALGORITHMS(...) ((const Algorithm *const[]){__VA_ARGS__, nullptr})

const RoutineType routine_types[ROUTINE_COUNT] = {
    [ROUTINE_BARRIER] = {"barrier", ALGORITHMS(&exchange_dissemination, &barrier_tree)},
    [ROUTINE_BCAST] = {"bcast",
                       ALGORITHMS(&bcast_binomial, &bcast_binomial_concurrent, &bcast_linear,
                                  &bcast_scatter_allgather, &bcast_pipelined)},
    [ROUTINE_REDUCE] = {"reduce",
                        ALGORITHMS(&reduce_binomial, &reduce_linear, &reduce_reduce_scatter)},
    [ROUTINE_ALLREDUCE] = {"allreduce",
                           ALGORITHMS(&allreduce_recursive_doubling, &allreduce_reduce_scatter,
                                      &exchange_dissemination, &allreduce_ring,
                                      &allreduce_double_tree, &allreduce_hierarchical)},
    [ROUTINE_GATHER] = {"gather", ALGORITHMS(&gather_binomial, &gather_linear)},
    [ROUTINE_SCATTER] = {"scatter", ALGORITHMS(&scatter_binomial, &scatter_linear)},
    [ROUTINE_ALLGATHER] = {"allgather", ALGORITHMS(&allgather_recursive_doubling, &allgather_bruck,
                                                   &allgather_ring)},
    [ROUTINE_ALLTOALL] = {"alltoall",
                          ALGORITHMS(&alltoall_pairwise, &alltoall_bruck, &alltoall_linear)},
    [ROUTINE_REDUCE_SCATTER] = {"reduce-scatter", ALGORITHMS(&reduce_scatter_recursive_halving,
                                                             &reduce_scatter_ring)},
};

struct Algorithms {
    guint choices[ROUTINE_COUNT]; /* 0 for `auto`; else an algorithm's index plus 1 */
    gint64 segment_size;
};

static const Algorithms defaults = {.segment_size = 65536};

static bool parse_choice(const SuboptionSpec *spec, const char *text, gpointer field,
                         GError **error)
{
    const RoutineType *routine =
        &routine_types[(spec->offset - offsetof(Algorithms, choices)) / sizeof(guint)];
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (gpointer) "auto");
    for (const Algorithm *const *algorithm = routine->algorithms; *algorithm; algorithm++)
        g_ptr_array_add(names, (gpointer)(*algorithm)->name);
    return usage_find_choice(text, "choice", names, field, error);
}

Algorithms *algorithms_parse(const char *text, GError **error)
{
    SuboptionSpec specs[ROUTINE_COUNT + 2] = {
        [ROUTINE_COUNT] = {"segment", suboption_parse_bytes, offsetof(Algorithms, segment_size),
                           nullptr},
    };
    for (gsize i = 0; i < ROUTINE_COUNT; i++)
        specs[i] = (SuboptionSpec){routine_types[i].name, parse_choice,
                                   offsetof(Algorithms, choices) + i * sizeof(guint), nullptr};
    Algorithms algorithms = defaults;
    if (!suboptions_parse(text, "key", specs, &algorithms, error))
        return nullptr;
    if (algorithms.segment_size == 0) {
        set_usage_error(error, "segment: must be at least 1 byte, such as 64KiB");
        return nullptr;
    }
    return g_memdup2(&algorithms, sizeof algorithms);
}

int algorithms_get_choice(const Algorithms *algorithms, CollectiveRoutine routine)
{
    return (int)(algorithms ? algorithms : &defaults)->choices[routine] - 1;
}

gint64 algorithms_get_segment_size(const Algorithms *algorithms)
{
    return (algorithms ? algorithms : &defaults)->segment_size;
}

CollectiveArgs collective_get_args(const OpDescriptor *descriptor, const CollectivePhase *phase)
{
    const CollectiveOperands *operands = descriptor->operands;
    return (CollectiveArgs){
        .size = phase->group->size,
        .root = phase->root == NO_TASK ? 0 : phase_get_rank(phase, phase->root),
        .bytes = phase->routine == ROUTINE_BARRIER ? 1 : descriptor->bytes,
        .item_size = operands->item_size,
        .segment_size = operands->segment_size,
        .block_sizes = operands->block_sizes,
        .node_grouping = phase->node_grouping,
    };
}
