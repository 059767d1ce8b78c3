"""The expected traffic of each example, as docs/workloads.md states it.

predict_NAME() takes the task count `n` and the options of the example NAME, with their defaults.
It returns the point-to-point messages and the collectives.
"""

import math
from collections import Counter

KIB, MIB = 1 << 10, 1 << 20


def sum_traffic(messages=(), collectives=()):
    """Takes (count, bytes) of messages and (count, kind, members, bytes) of collectives. The
    bytes of a collective are those of the events back end, as a sorted tuple if they differ."""
    calls = Counter()
    for count, *call in collectives:
        calls[tuple(call)] += count
    return {"messages": sum(count for count, _ in messages),
            "bytes": sum(count * size for count, size in messages),
            "collectives": dict(+calls)}


def count_2d_neighbor_pairs(n):
    """Rows have floor(sqrt(n)) tasks. Every task outside the first column has a left neighbor,
    and every task outside the first row has an upper neighbor."""
    width = math.isqrt(n)
    return (n - math.ceil(n / width)) + (n - width)


def count_3d_neighbor_pairs(n):
    nx = max(edge for edge in range(1, n + 1) if edge**3 <= n)
    plane = nx * math.isqrt(n // nx)
    in_first_rows = n // plane * nx + min(n % plane, nx)
    return (n - math.ceil(n / nx)) + (n - in_first_rows) + (n - plane)


def predict_pingpong(n, reps=5, size=KIB):
    return sum_traffic([(2 * reps, size)])


def predict_ring(n, reps=3, size=KIB):
    return sum_traffic([(reps * n, size)])


def predict_collectives(n, reps=2, items=128):
    return sum_traffic(collectives=[(reps * (n > 1), "multicast", n, 8 * items),
                                    (2 * reps, "reduce", n, 8 * items),
                                    (reps, "sync", math.ceil(n / 2), 0)])


def predict_latency(n, reps=2, size=MIB):
    return sum_traffic([(2 * reps, 4**k) for k in range(32) if 4**k <= size])


def predict_halo3d(n, steps=3, cells=32):
    return sum_traffic([(2 * steps * count_3d_neighbor_pairs(n), 8 * cells**2)])


def predict_wavefront(n, steps=1, blocks=4, size=2 * KIB):
    return sum_traffic([(4 * steps * blocks * count_2d_neighbor_pairs(n), size)])


def predict_fft(n, steps=2, planes=8):
    return sum_traffic(collectives=[(2 * steps, "alltoall", n, 16 * n * planes**3)])


def predict_multigrid(n, cycles=1, cells=16):
    edges = [cells >> level for level in range(cells.bit_length())]
    return sum_traffic([(2 * cycles * count_3d_neighbor_pairs(n), 8 * edge**2)
                        for edge in edges + edges[:-1]],
                       [(cycles, "gather", n, 8), (cycles, "scatter", n, 8),
                        (cycles, "reduce", n, 8)])


def predict_conjugate_gradient(n, steps=3, cells=256):
    return sum_traffic([(2 * steps * count_2d_neighbor_pairs(n), 8 * cells)],
                       [(2 * steps, "reduce", n, 8)])


def predict_manager_workers(n, jobs=4, size=4 * KIB, answer=256):
    return sum_traffic([(jobs * (n - 1), size), (jobs * (n - 1), answer)])


def predict_data_parallel(n, steps=1, buckets=4, size=MIB):
    return sum_traffic(collectives=[(steps * buckets, "ireduce", n, size)])


def predict_fsdp(n, steps=1, layers=4, weights=512 * KIB):
    shard_bytes = 2 * math.ceil(weights / n)
    return sum_traffic(collectives=[(2 * steps, "allgather", n, shard_bytes),
                                    (2 * steps * (layers - 1), "iallgather", n, shard_bytes),
                                    (steps, "reduce_scatter", n, n * shard_bytes),
                                    (steps * (layers - 1), "ireduce_scatter", n, n * shard_bytes)])


def predict_tensor_parallel(n, steps=1, layers=4, tokens=128, width=512, sequence_parallel=0):
    block_count, items = 4 * steps * layers, tokens * width
    if not sequence_parallel:
        return sum_traffic(collectives=[(block_count, "reduce", n, 4 * items)])
    return sum_traffic(collectives=[(block_count, "allgather", n, 4 * math.ceil(items / n)),
                                    (block_count, "reduce_scatter", n, 4 * items)])


def predict_training_70b(n, layers=80, weights=875_000_000, width=8192, tokens=8192, tensor=8):
    gpus = min(tensor, n)
    nodes, shard_bytes = n // gpus, 2 * math.ceil(weights / n)
    return sum_traffic(collectives=[
        (4 * layers * nodes, "reduce", gpus, 2 * tokens * width),
        (2 * gpus, "allgather", nodes, shard_bytes),
        (2 * gpus * (layers - 1), "iallgather", nodes, shard_bytes),
        (gpus, "reduce_scatter", nodes, nodes * shard_bytes),
        (gpus * (layers - 1), "ireduce_scatter", nodes, nodes * shard_bytes)])


def predict_pipeline_1f1b(n, steps=1, microbatches=8, size=32 * KIB):
    return sum_traffic([(2 * steps * microbatches * (n - 1), size)])


def predict_mixture_of_experts(n, steps=1, layers=2, size=32 * KIB, skew=3):
    """A member's bytes are the mean of the blocks that it sends."""
    pass_count = 2 * steps * layers
    return sum_traffic(collectives=[(pass_count, "alltoall", n, (n - 1 + skew) * size // n),
                                    (pass_count, "alltoall", n, (size, skew * size))])


def predict_three_way_parallel(n, steps=1, tensor=2, stages=2, microbatches=4, activations=8 * KIB,
                               weights=256 * KIB):
    replicas = n // (tensor * stages)
    pass_count = 2 * steps * microbatches * replicas
    return sum_traffic([(pass_count * tensor * (stages - 1), 4 * activations)],
                       [(pass_count * stages * (tensor > 1), "reduce", tensor, 4 * activations),
                        (steps * tensor * stages * (replicas > 1), "reduce", replicas,
                         4 * weights)])
