"""`auto` is nearly as fast as the best named algorithm, and stays within a run's limits.

NCSIM_FULL_SWEEP=1 compares on a larger grid, which takes minutes in a release build.
"""

import itertools
import math
import os

import harness
import timing

MAX_RATIO = 1.25
SEGMENT_SIZE = 65536
# The minimum latency of a message, and the time per byte, in ns.
NETWORKS = {"star": (1000, 1), "fattree": (1000, 1), "fattree,bandwidth=400Gb/s": (1000, 0.02)}
if os.environ.get("NCSIM_FULL_SWEEP"):
    TASK_COUNTS = (2, 3, 5, 6, 8, 13, 24, 33, 64, 100, 255, 1000, 1024)
    SIZES = [8 ** exponent for exponent in range(1, 11)]
else:
    TASK_COUNTS, SIZES = (5, 16), (64, 4096, 1 << 24)


def compute_lower_bound(algorithm, task_count, size, network):
    """Bounds the time of the algorithms that are expensive to simulate. Returns 0 for others."""
    latency, byte_time = NETWORKS[network]
    step_count, segment_count = task_count - 1, math.ceil(size / SEGMENT_SIZE)
    ring_step_time = latency + byte_time * (size // task_count)
    block_time = byte_time * size
    return {
        "bcast=pipelined": (step_count * (latency + byte_time * min(size, SEGMENT_SIZE))
                            + max(segment_count - 2, 0) * (latency + byte_time * SEGMENT_SIZE)),
        "bcast=scatter-allgather": 2 * step_count * byte_time * (size // task_count),
        "allreduce=double-tree": (min(task_count // 2, 2) * block_time
                                  + segment_count // 2 * latency),
        "allreduce=ring": 2 * step_count * ring_step_time,
        "reduce-scatter=ring": step_count * ring_step_time,
        "allgather=ring": step_count * (latency + block_time),
        "alltoall=pairwise": step_count * (latency + block_time),
        "alltoall=linear": latency + step_count * block_time,
    }.get(algorithm, 0)


class Selection(timing.TimingCase):
    def compare_with_named_algorithms(self, routine, task_count, size, network):
        """Returns the time of `auto` over the best time. Omits an algorithm whose lower bound shows
        that it cannot be 5% faster than `auto`."""
        arguments = (timing.format_collective(routine, size), task_count, network)
        auto_time = self.simulate_end_time(*arguments)
        algorithms = [f"{routine}={name}" for name in timing.ALGORITHMS[routine]]
        times = [self.simulate_end_time(*arguments, f"--collectives={algorithm}")
                 for algorithm in algorithms
                 if 1.05 * compute_lower_bound(algorithm, task_count, size, network) < auto_time]
        return auto_time / min([auto_time, *times])

    def check_routine(self, routine):
        sizes = (1,) if routine == "barrier" else SIZES
        for point in itertools.product(TASK_COUNTS, sizes, NETWORKS):
            with self.subTest(point):
                self.assertLessEqual(self.compare_with_named_algorithms(routine, *point), MAX_RATIO)

    def test_barrier_choice_holds_when_latency_is_below_byte_time(self):
        arguments = ("all tasks synchronize", 16, "loggops,L=1,o=0,g=0")
        self.assertEqual(self.simulate_end_time(*arguments),
                         self.simulate_end_time(*arguments, "--collectives=barrier=dissemination"))

    def test_choice_follows_size_within_one_statement(self):
        sizes = (8, 1 << 24)
        text = f"for each size in {{{sizes[0]}, {sizes[1]}}} all tasks reduce size bytes"
        separate_times = [self.simulate_end_time(f"all tasks reduce {size} bytes", 16, "star")
                          for size in sizes]
        self.assertAlmostEqual(self.simulate_end_time(text, 16, "star"), sum(separate_times),
                               delta=1)

    def test_unequal_blocks_with_equal_mean_get_separate_choices(self):
        dense, sparse = (f"all tasks s alltoall a ({size}) byte message to all tasks d"
                         for size in ("9 if s = 0 /\\ d = 1 otherwise 8",
                                      "512 if d = (s + 63) mod 64 otherwise 0"))
        times = [self.simulate_end_time(text, 64, "loggops")
                 for text in (dense, sparse, f"{dense} then {sparse}")]
        self.assertAlmostEqual(times[2], times[0] + times[1], delta=0.02 * times[2])


harness.add_tests(Selection, {f"{routine}_is_close_to_best_named_algorithm": routine
                              for routine in timing.ALGORITHMS}, Selection.check_routine)


class Limits(timing.TimingCase):
    ALLREDUCE = "all tasks reduce 1M doublewords"

    def test_max_events_counts_only_messages_of_named_algorithms(self):
        self.assertEqual(self.simulate_end_time(self.ALLREDUCE, 24, "star", "--max-events=100"),
                         self.simulate_end_time(self.ALLREDUCE, 24, "star",
                                                "--collectives=allreduce=ring"))
        process = self.run_ncsim(f"--program={self.ALLREDUCE}", "--tasks=24", "--network=star",
                                 "--max-events=100", "--collectives=allreduce=ring", status=1)
        self.assertIn("--max-events", process.stderr)

    def test_algorithm_over_message_budget_is_replaced_with_warning(self):
        # The deadlock ends the run before the loop.
        text = ("all tasks t receive a 1 byte message from task (t + 1) mod 24 then "
                f"for 10M repetitions {self.ALLREDUCE}")
        for options, has_warning in (((), True), (("--max-events=100G",), False)):
            run = self.simulate(text, "", "--tasks=24", "--network=star", *options,
                                status=harness.DEADLOCK)
            self.assertEqual("a slower one with fewer messages" in run.stderr, has_warning)
