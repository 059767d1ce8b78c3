"""Independent models of the collective algorithms, which derive message sizes from the data moved.

A model takes a Call and returns its transfers as a list of stages, each a list of (source,
destination, bytes). A member posts all its transfers of one stage, and waits for them before the
next. Unless a docstring names another origin, a model has the behavior of the MPICH function of the
same algorithm, in src/mpi/coll.
"""

import collections
import dataclasses
import itertools

SEGMENT_SIZE = 96


@dataclasses.dataclass(frozen=True)
class Call:
    size: int  # of the group
    root: int = 0
    item_count: int = 1  # of a vector
    item_size: int = 1
    blocks: tuple = ()  # bytes by rank; for an alltoall, by source and then by destination
    has_unequal_blocks: bool = False
    nodes: tuple = ()  # the ranks of each node; by default, each rank has its own

    @property
    def vector_bytes(self):
        return self.item_count * self.item_size


def list_powers_of_two(limit):
    return [1 << exponent for exponent in range((limit - 1).bit_length())]


def split_evenly(call, part_count):
    return [len(range(part, call.item_count, part_count)) * call.item_size
            for part in range(part_count)]


def split_by_ceiling(call):
    length = -(-call.item_count // call.size)
    return [len(range(call.item_count)[part * length:(part + 1) * length]) * call.item_size
            for part in range(call.size)]


def omit_empty(call, stages):
    """Unlike MPICH, ncsim does send the messages of a collective that has no data at all."""
    return [[transfer for transfer in stage if transfer[2] or not call.vector_bytes]
            for stage in stages]


def reverse(stages):
    return [[(destination, source, size) for source, destination, size in stage]
            for stage in reversed(stages)]


def renumber(stages, ranks):
    return [[(ranks[source], ranks[destination], size) for source, destination, size in stage]
            for stage in stages]


def rotate_to_root(call, stages):
    return renumber(stages, [(node + call.root) % call.size for node in range(call.size)])


def swap_with_root(call, stages):
    ranks = list(range(call.size))
    ranks[0], ranks[call.root] = call.root, 0
    return renumber(stages, ranks)


def descend_binomial_tree(size, get_subtree_bytes):
    return [[(node, node + distance, get_subtree_bytes(node + distance, node + 2 * distance))
             for node in range(0, size - distance, 2 * distance)]
            for distance in reversed(list_powers_of_two(size))]


def scatter_parts(parts):
    return descend_binomial_tree(len(parts), lambda begin, end: sum(parts[begin:end]))


def circulate_parts(parts, first_lag):
    size = len(parts)
    return [[(rank, (rank + 1) % size, parts[(rank - first_lag - step) % size])
             for rank in range(size)] for step in range(size - 1)]


def double_parts(parts):
    """Each member sends all that it holds, nearest partner first."""
    stages = []
    for distance in list_powers_of_two(len(parts)):
        stages.append([(rank, rank ^ distance, part) for rank, part in enumerate(parts)])
        parts = [part + parts[rank ^ distance] for rank, part in enumerate(parts)]
    return stages


def halve_parts(parts, distances):
    """Of two partners, the lower keeps the lower half. Also returns what each one keeps."""
    held_parts, stages = [parts] * len(parts), []
    for distance in distances:
        half = len(held_parts[0]) // 2
        held_parts = [held[half:] if rank & distance else held[:half]
                      for rank, held in enumerate(held_parts)]
        stages.append([(rank ^ distance, rank, sum(held)) for rank, held in enumerate(held_parts)])
    return stages, [sum(held) for held in held_parts]


def pair_ranks(size):
    """Returns a power-of-two number of tuples: the first ranks in pairs, and the others alone."""
    pair_count = size - (1 << size.bit_length() - 1)
    return ([(2 * pair, 2 * pair + 1) for pair in range(pair_count)]
            + [(rank,) for rank in range(2 * pair_count, size)])


def fold(call, stages, get_input_bytes, get_result_bytes):
    """Runs `stages` on the last rank of each tuple of pair_ranks()."""
    groups = pair_ranks(call.size)
    pairs = [group for group in groups if len(group) == 2]
    return [[(even, odd, get_input_bytes(even)) for even, odd in pairs],
            *renumber(stages, [group[-1] for group in groups]),
            [(odd, even, get_result_bytes(even)) for even, odd in pairs]]


def disseminate(call):
    """LogGOPSim's; MPICH has it as a barrier."""
    return [[(rank, (rank + distance) % call.size, call.vector_bytes) for rank in range(call.size)]
            for distance in list_powers_of_two(call.size)]


def bcast_binomial(call):
    return rotate_to_root(call, descend_binomial_tree(call.size, lambda *_: call.vector_bytes))


def bcast_binomial_concurrent(call):
    """LogGOPSim's."""
    return swap_with_root(call, [[(node, node + distance, call.vector_bytes)
                                  for distance in list_powers_of_two(call.size - node)
                                  if distance > node] for node in range(call.size)])


def bcast_linear(call):
    """LogGOPSim's."""
    return swap_with_root(call, [[(0, node, call.vector_bytes) for node in range(1, call.size)]])


def bcast_scatter_allgather(call):
    parts = split_by_ceiling(call)
    allgather = double_parts(parts) if call.size.bit_count() == 1 else circulate_parts(parts, 0)
    return rotate_to_root(call, omit_empty(call, scatter_parts(parts)) + allgather)


def split_into_segments(byte_count):
    return [min(SEGMENT_SIZE, byte_count - offset)
            for offset in range(0, max(byte_count, 1), SEGMENT_SIZE)]


def bcast_pipelined(call):
    """The textbook chain."""
    stages = collections.defaultdict(list)
    for index, segment in enumerate(split_into_segments(call.vector_bytes)):
        for node in range(call.size - 1):
            stages[index + node].append((node, node + 1, segment))
    return swap_with_root(call, [stages[step] for step in sorted(stages)])


def reduce_by_halving(call):
    ranks = [group[0] for group in pair_ranks(call.size)]
    distances = list_powers_of_two(len(ranks))
    halving, held = halve_parts(split_evenly(call, len(ranks)), distances)
    stages = [[(group[1], group[0], call.vector_bytes) for group in pair_ranks(call.size)
               if len(group) == 2], *renumber(halving, ranks)]
    if call.root not in ranks:
        stages.append([(0, call.root, held[0])])
        ranks[0] = call.root
    active_nodes = range(len(ranks))
    for distance in reversed(distances):
        active_nodes = [node for node in active_nodes
                        if not (node ^ ranks.index(call.root)) & distance]
        stages += renumber([[(node ^ distance, node, held[node ^ distance])
                             for node in active_nodes]], ranks)
        for node in active_nodes:
            held[node] += held[node ^ distance]
    return stages


def allreduce_by_doubling(call):
    size = len(pair_ranks(call.size))
    stages = [[(node, node ^ distance, call.vector_bytes) for node in range(size)]
              for distance in list_powers_of_two(size)]
    return fold(call, stages, lambda _: call.vector_bytes, lambda _: call.vector_bytes)


def allreduce_by_halving(call):
    size = len(pair_ranks(call.size))
    halving = halve_parts(split_evenly(call, size), list_powers_of_two(size))[0]
    return fold(call, halving + reverse(halving), lambda _: call.vector_bytes,
                lambda _: call.vector_bytes)


def allreduce_ring(call):
    """Without the 32 KiB segments of MPICH's allgather phase."""
    parts = split_by_ceiling(call)
    return circulate_parts(parts, 1) + omit_empty(call, circulate_parts(parts, 0))


def list_tree_edges(parent, begin, end, depth):
    """Returns (child, parent, depth of child) for NCCL's binary tree on the nodes [begin, end)."""
    if begin >= end:
        return []
    node = max(range(begin, end), key=lambda candidate: candidate & -candidate)
    return [(node, parent, depth), *list_tree_edges(node, begin, node, depth + 1),
            *list_tree_edges(node, node + 1, end, depth + 1)]


def allreduce_double_tree(call):
    """The trees of NCCL's src/graph/trees.cc. A segment crosses one level in each stage."""
    nodes, height = range(call.size), len(list_powers_of_two(call.size))
    second_ranks = [*nodes[1:], 0] if call.size % 2 else nodes[::-1]
    stages = collections.defaultdict(list)
    for ranks, half in zip((nodes, second_ranks), split_evenly(call, 2)):
        for index, segment in enumerate(split_into_segments(half)):
            for child, parent, depth in list_tree_edges(0, 1, call.size, 1):
                stages[index + height - depth].append((ranks[child], ranks[parent], segment))
                stages[index + height + depth - 1].append((ranks[parent], ranks[child], segment))
    return omit_empty(call, [stages[step] for step in sorted(stages)])


def scatter_binomial(call):
    return rotate_to_root(call, scatter_parts(call.blocks[call.root:] + call.blocks[:call.root]))


def scatter_linear(call):
    return [[(call.root, rank, block) for rank, block in enumerate(call.blocks)
             if rank != call.root]]


def allgather_by_doubling(call):
    """MPICH requires a power of two. Other sizes are folded as in its allreduce."""
    parts = [sum(call.blocks[rank] for rank in group) for group in pair_ranks(call.size)]
    return fold(call, double_parts(parts), lambda rank: call.blocks[rank],
                lambda rank: sum(call.blocks) - call.blocks[rank])


def allgather_bruck(call):
    held, stages = [{rank} for rank in range(call.size)], []
    for distance in list_powers_of_two(call.size):
        sources = [(rank + distance) % call.size for rank in range(call.size)]
        stages.append([(source, rank, sum(call.blocks[i] for i in held[source] - held[rank]))
                       for rank, source in enumerate(sources)])
        held = [held[rank] | held[source] for rank, source in enumerate(sources)]
    return stages


def alltoall_pairwise(call):
    def get_peer(rank, step):
        return rank ^ step if call.size.bit_count() == 1 else (rank + step) % call.size
    return [[(rank, get_peer(rank, step), call.blocks[rank][get_peer(rank, step)])
             for rank in range(call.size)] for step in range(1, call.size)]


def alltoall_bruck(call):
    locations = {pair: pair[0] for pair in itertools.product(range(call.size), repeat=2)}
    stages = []
    for distance in list_powers_of_two(call.size):
        sizes = [0] * call.size
        for (source, destination), rank in locations.items():
            if (destination - source) % call.size & distance:
                sizes[rank] += call.blocks[source][destination]
                locations[source, destination] = (rank + distance) % call.size
        stages.append([(rank, (rank + distance) % call.size, size)
                       for rank, size in enumerate(sizes)])
    return stages


def reduce_scatter_by_halving(call):
    blocks = split_evenly(call, call.size)
    parts = [sum(blocks[rank] for rank in group) for group in pair_ranks(call.size)]
    halving = halve_parts(parts, reversed(list_powers_of_two(len(parts))))[0]
    return omit_empty(call, fold(call, halving, lambda _: call.vector_bytes,
                                 lambda rank: blocks[rank]))


def allreduce_hierarchical(call):
    """As docs/models/collectives.md describes it."""
    nodes = call.nodes or [(rank,) for rank in range(call.size)]
    leader_count = max(1, min(call.item_count, *map(len, nodes)))
    slice_items = -(-call.item_count // leader_count)
    slice_bytes = slice_items * call.item_size

    def run_on_each(algorithm, groups, item_count):
        return [stage for ranks in groups for stage in renumber(
            MODELS[algorithm](Call(len(ranks), 0, item_count, call.item_size,
                                   [slice_bytes] * len(ranks))), ranks)]

    if slice_bytes <= 2048:
        across = "recursive-doubling"
    elif len(nodes).bit_count() == 1 or slice_bytes < len(nodes) * SEGMENT_SIZE:
        across = "reduce-scatter"
    else:
        across = "ring"
    halving, doubling = (("recursive-halving", "recursive-doubling")
                         if leader_count.bit_count() == 1 else ("ring", "ring"))
    teams = [node[index::leader_count] for node in nodes for index in range(leader_count)]
    leaders = [node[:leader_count] for node in nodes]
    return [*run_on_each("reduce=binomial", teams, call.item_count),
            *run_on_each(f"reduce-scatter={halving}", leaders, slice_items * leader_count),
            *run_on_each(f"allreduce={across}", list(zip(*leaders)), slice_items),
            *run_on_each(f"allgather={doubling}", leaders, slice_items),
            *run_on_each("bcast=binomial", teams, call.item_count)]


MODELS = {
    "barrier=dissemination": disseminate,
    "barrier=tree": lambda call: (reverse(bcast_binomial_concurrent(call))
                                  + bcast_binomial_concurrent(call)),
    "bcast=binomial": bcast_binomial,
    "bcast=binomial-concurrent": bcast_binomial_concurrent,
    "bcast=linear": bcast_linear,
    "bcast=scatter-allgather": bcast_scatter_allgather,
    "bcast=pipelined": bcast_pipelined,
    "reduce=binomial": lambda call: reverse(bcast_binomial_concurrent(call)),
    "reduce=linear": lambda call: reverse(bcast_linear(call)),
    "reduce=reduce-scatter": reduce_by_halving,
    "allreduce=recursive-doubling": allreduce_by_doubling,
    "allreduce=reduce-scatter": allreduce_by_halving,
    "allreduce=dissemination": disseminate,
    "allreduce=ring": allreduce_ring,
    "allreduce=double-tree": allreduce_double_tree,
    "allreduce=hierarchical": allreduce_hierarchical,
    "gather=binomial": lambda call: reverse(scatter_binomial(call)),
    "gather=linear": lambda call: reverse(scatter_linear(call)),
    "scatter=binomial": scatter_binomial,
    "scatter=linear": scatter_linear,
    "allgather=recursive-doubling": allgather_by_doubling,
    "allgather=bruck": allgather_bruck,
    "allgather=ring": lambda call: circulate_parts(call.blocks, 0),
    "alltoall=pairwise": alltoall_pairwise,
    "alltoall=bruck": alltoall_bruck,
    # MPICH's `scattered` without a throttle.
    "alltoall=linear": lambda call: [sum(alltoall_pairwise(call), [])],
    "reduce-scatter=recursive-halving": reduce_scatter_by_halving,
    # The first phase of MPICH's ring allreduce.
    "reduce-scatter=ring": lambda call: circulate_parts(split_evenly(call, call.size), 1),
}


def schedule_transfers(algorithm, call, ready_times):
    """Returns (source, destination, bytes, start time) for each transfer, if each is a rendezvous
    of one time unit. Advances `ready_times`, which is indexed by rank."""
    transfers = []
    for stage in MODELS[algorithm](call):
        post_times = list(ready_times)
        for source, destination, size in stage:
            if size == 0 and call.has_unequal_blocks:
                continue
            start_time = max(post_times[source], post_times[destination])
            transfers.append((source, destination, size, start_time))
            for rank in source, destination:
                ready_times[rank] = max(ready_times[rank], start_time + 1)
    return transfers
