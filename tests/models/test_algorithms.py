"""Each collective algorithm has its closed-form time, and the messages of its reference model."""

import csv
import itertools
import math
import re

import harness
import reference_algorithms
import timing
from reference_algorithms import Call

# An uncontended message takes ALPHA + 1 ns per byte, and waits for its receiver.
STAR, ALPHA = "star,bandwidth=1GB/s,latency=500ns,eager=0", 1000
ALL_ALGORITHMS = [f"{routine}={name}" for routine, names in timing.ALGORITHMS.items()
                  for name in names]
VECTOR_ROUTINES = ("bcast", "reduce", "allreduce", "reduce-scatter")
ROOTED_ROUTINES = ("bcast", "reduce", "gather", "scatter")


def list_vector_calls(routine, task_count, root):
    """Yields (statement, Call): empty, shorter than the group, and not divisible by its size."""
    units = {"bytes": 1, "halfwords": 2, "doublewords": 8}
    for item_count, unit in zip((0, 1, task_count + 1, 7 * task_count - 2), itertools.cycle(units)):
        item_size = 1 if routine == "bcast" else units[unit]
        item_count *= 1 if item_count <= task_count + 1 else 8 // item_size
        yield (timing.format_collective(routine, item_count, root, unit),
               Call(task_count, root, item_count, item_size))


def list_block_calls(routine, task_count, root):
    """Yields (statement, Call) for empty, equal and unequal blocks, some of which are empty."""
    ranks = range(task_count)
    for expression, get_bytes in (("0", lambda s, d: 0), ("24", lambda s, d: 24),
                                  ("(3*s + 5*d) mod 4 * 7", lambda s, d: (3 * s + 5 * d) % 4 * 7)):
        message = f"a ({expression}) byte message"
        if routine == "alltoall":
            statement = f"all tasks s alltoall {message} to all tasks d"
            blocks = [[get_bytes(source, rank) for rank in ranks] for source in ranks]
        elif routine == "scatter":
            statement = f"let s be {root} while task s scatters {message} to all tasks d"
            blocks = [get_bytes(root, rank) for rank in ranks]
        else:
            target = " to task d" if routine == "gather" else ""
            statement = f"let d be {root} while all tasks s {routine} {message}{target}"
            blocks = [get_bytes(rank, root) for rank in ranks]
        yield statement, Call(task_count, root, blocks=blocks,
                              has_unequal_blocks="s" in expression)


def list_calls(routine, task_count):
    if routine == "barrier":
        return [(timing.format_collective(routine, 0), Call(task_count))]
    roots = {0, 1, 2, 3, task_count - 1} if routine in ROOTED_ROUTINES else {0}
    list_root_calls = list_vector_calls if routine in VECTOR_ROUTINES else list_block_calls
    return [call for root in sorted(roots) if root < task_count
            for call in list_root_calls(routine, task_count, root)]


class MessageOrder(harness.TestCase):
    # Every message takes 1 ms and a negligible transfer time, so its start time in ms identifies
    # the messages that it waited for.
    NETWORK = "star,bandwidth=1000GB/s,latency=500us,eager=0"

    def check_messages(self, algorithm, task_count, processors=None):
        """`processors` is indexed by task."""
        calls = list_calls(algorithm.split("=")[0], task_count)
        assignments = "".join(f"task {task} is assigned to processor {processor} then "
                              for task, processor in enumerate(processors or ()))
        text = assignments + " then\n".join(f"{{ {statement} }}" for statement, _ in calls)
        output = self.run_ncsim(
            f"--program={text}", f"--tasks={task_count}", f"--network={self.NETWORK}",
            f"--collectives={algorithm},segment={reference_algorithms.SEGMENT_SIZE}",
            "--backend=messages", "--output=-").stdout
        rows = list(csv.DictReader(output.splitlines()))
        processors = processors or range(task_count)
        ready_times = [0] * task_count
        for line, (statement, call) in enumerate(calls, 1):
            expected = [(processors[source], processors[destination], size, start_time)
                        for source, destination, size, start_time
                        in reference_algorithms.schedule_transfers(algorithm, call, ready_times)]
            actual = [(int(row["source"]), int(row["destination"]), int(row["bytes"]),
                       round(float(row["departed_ns"]) / 1e6))
                      for row in rows if int(row["line"]) == line]
            self.assertEqual(sorted(actual), sorted(expected), f"{task_count} tasks: {statement}")

    def check_algorithm(self, algorithm):
        for task_count in (2, 3, 5, 8, 14, 19):
            self.check_messages(algorithm, task_count)
        if algorithm != "allreduce=hierarchical":  # it follows the processors' nodes
            self.check_messages(algorithm, 6, processors=(4, 2, 5, 0, 3, 1))

    def test_every_algorithm_of_the_option_is_tested(self):
        for routine, names in timing.ALGORITHMS.items():
            error = self.run_ncsim("--program=all tasks synchronize", "--network=star",
                                   f"--collectives={routine}=?", status=2).stderr
            choices = re.findall(r"[\w-]+", error[error.index("auto"):].splitlines()[0])
            self.assertEqual(set(choices) - {"auto", "or", "and"}, set(names))


harness.add_tests(MessageOrder, {f"{algorithm}_matches_reference_model": algorithm
                                 for algorithm in ALL_ALGORITHMS}, MessageOrder.check_algorithm)

SIZE = 13440  # bytes; its doublewords are divisible by each task count
SEGMENT_COUNT = 10
TIME = ALPHA + SIZE
POWERS_OF_TWO, ANY_COUNTS = (2, 4, 16), (2, 3, 7, 12, 16)


def count_rounds(n):
    return math.ceil(math.log2(n))


def compute_halving_time(n):
    return count_rounds(n) * ALPHA + SIZE * (n - 1) / n


def compute_block_tree_time(n):
    return count_rounds(n) * ALPHA + SIZE * (n - 1)


def compute_flat_time(n):
    return ALPHA + SIZE * (n - 1)


def add_fold_time(compute_cube_time, compute_fold_time):
    """Extends a formula from powers of two to any task count."""
    def compute_time(n):
        cube_size = 1 << n.bit_length() - 1
        return compute_cube_time(cube_size) + (compute_fold_time(n) if n > cube_size else 0)
    return compute_time


CLOSED_FORMS = {
    "barrier=dissemination": (ANY_COUNTS, lambda n: count_rounds(n) * (ALPHA + 1)),
    "barrier=tree": (POWERS_OF_TWO, lambda n: sum(2 * ALPHA + 1 + level
                                                  for level in range(1, count_rounds(n) + 1))),
    "bcast=binomial": (ANY_COUNTS, lambda n: count_rounds(n) * TIME),
    "bcast=binomial-concurrent": (POWERS_OF_TWO, lambda n: sum(
        ALPHA + level * SIZE for level in range(1, count_rounds(n) + 1))),
    "bcast=linear": (ANY_COUNTS, compute_flat_time),
    "bcast=scatter-allgather": (ANY_COUNTS, lambda n: compute_halving_time(n) + (
        compute_halving_time(n) if n.bit_count() == 1 else (n - 1) * (ALPHA + SIZE / n))),
    "bcast=pipelined": (ANY_COUNTS,
                        lambda n: (n - 2 + SEGMENT_COUNT) * (ALPHA + SIZE / SEGMENT_COUNT)),
    "reduce=binomial": (POWERS_OF_TWO, lambda n: count_rounds(n) * TIME),
    "reduce=linear": (ANY_COUNTS, compute_flat_time),
    "reduce=reduce-scatter": (ANY_COUNTS, add_fold_time(lambda n: 2 * compute_halving_time(n),
                                                        lambda n: TIME)),
    "allreduce=recursive-doubling": (ANY_COUNTS, add_fold_time(lambda n: count_rounds(n) * TIME,
                                                               lambda n: 2 * TIME)),
    "allreduce=reduce-scatter": (ANY_COUNTS, add_fold_time(lambda n: 2 * compute_halving_time(n),
                                                           lambda n: 2 * TIME)),
    "allreduce=dissemination": (ANY_COUNTS, lambda n: count_rounds(n) * TIME),
    "allreduce=ring": (ANY_COUNTS, lambda n: 2 * (n - 1) * (ALPHA + SIZE / n)),
    "gather=binomial": (ANY_COUNTS, compute_block_tree_time),
    "gather=linear": (ANY_COUNTS, compute_flat_time),
    "scatter=binomial": (ANY_COUNTS, compute_block_tree_time),
    "scatter=linear": (ANY_COUNTS, compute_flat_time),
    "allgather=recursive-doubling": (POWERS_OF_TWO, compute_block_tree_time),
    "allgather=bruck": (ANY_COUNTS, compute_block_tree_time),
    "allgather=ring": (ANY_COUNTS, lambda n: (n - 1) * TIME),
    "alltoall=pairwise": (ANY_COUNTS, lambda n: (n - 1) * TIME),
    "alltoall=bruck": (ANY_COUNTS, lambda n: count_rounds(n) * ALPHA
                       + SIZE * sum(map(int.bit_count, range(n)))),
    "alltoall=linear": (ANY_COUNTS, compute_flat_time),
    "reduce-scatter=recursive-halving": (POWERS_OF_TWO, compute_halving_time),
    "reduce-scatter=ring": (ANY_COUNTS, lambda n: (n - 1) * (ALPHA + SIZE / n)),
}


class ClosedForms(timing.TimingCase):
    def simulate_algorithm(self, algorithm, task_count, segment_size=SIZE // SEGMENT_COUNT):
        text = timing.format_collective(algorithm.split("=")[0], SIZE, root=task_count - 1)
        return self.simulate_end_time(text, task_count, STAR,
                                      f"--collectives={algorithm},segment={segment_size}")

    def check_closed_form(self, algorithm):
        task_counts, compute_time = CLOSED_FORMS[algorithm]
        for task_count in task_counts:
            self.assertAlmostEqual(self.simulate_algorithm(algorithm, task_count),
                                   compute_time(task_count), delta=0.1, msg=f"{task_count} tasks")

    def test_double_tree_time_is_close_to_closed_form(self):
        segment_count, segment_size = 60, SIZE // 120  # of each tree
        for task_count in (4, 7, 12, 16, 33):
            step_count = segment_count + 2 * count_rounds(task_count) - 1
            expected = step_count * (ALPHA + 4 * segment_size)
            self.assertAlmostEqual(
                self.simulate_algorithm("allreduce=double-tree", task_count, segment_size),
                expected, delta=0.05 * expected, msg=f"{task_count} tasks")


harness.add_tests(ClosedForms, {f"{algorithm}_time_equals_closed_form": algorithm
                                for algorithm in CLOSED_FORMS}, ClosedForms.check_closed_form)


class TextbookTimes(timing.TimingCase):
    def test_binomial_bcast_of_1_mb_to_1024_tasks_takes_10_ms(self):
        self.assertEqual(self.simulate_end_time(timing.format_collective("bcast", 10**6), 1024,
                                                "star", "--collectives=bcast=binomial"), 10_010_000)

    def test_default_allreduce_of_1_gib_on_fat_tree_takes_under_50_ms(self):
        self.assertLess(self.simulate_end_time("all tasks reduce 128M doublewords", 1024,
                                               "fattree,shape=32x32x16,bandwidth=400Gb/s"), 50e6)

    def test_reduce_scatter_allreduce_sends_largest_messages_to_nearest_partner(self):
        time = self.simulate_end_time("all tasks reduce 1M doublewords", 64, "dragonfly",
                                      "--collectives=allreduce=reduce-scatter")
        self.assertAlmostEqual(time, 35.8e6, delta=0.1e6)

    def test_ring_after_reassignment_takes_as_long_as_explicit_ring(self):
        explicit_ring = ("for 126 repetitions { all tasks t asynchronously send a 125000 byte "
                         "message to task (t + 1) mod 64 then all tasks await completion }")
        actual, expected = (
            self.simulate_end_time(f"all tasks are assigned to a random processor then {text}", 64,
                                   "torus,shape=64", "--collectives=allreduce=ring")
            for text in ("all tasks reduce 1000000 doublewords", explicit_ring))
        self.assertAlmostEqual(actual, expected, delta=timing.compute_tolerance(expected))
        self.assertGreater(actual, 100e6)
