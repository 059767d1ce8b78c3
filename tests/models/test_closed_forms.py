"""Simulated times equal their closed-form formulas."""

import math

import harness
import timing

# On this star an uncontended message takes ALPHA + 1 ns per byte, and waits for its receiver.
STAR, ALPHA = "star,bandwidth=1GB/s,latency=500ns,eager=0", 1000
# LogGOPS' defaults.
LATENCY, OVERHEAD, PER_BYTE = 2500, 1500, 6
TASK_COUNTS = (2, 3, 4, 5, 7, 8, 12, 16, 21)


def count_rounds(task_count):
    return math.ceil(math.log2(task_count))


def fit_hypercube(task_count):
    """Returns the largest power of two <= `task_count`, and its base-2 logarithm."""
    dimensions = task_count.bit_length() - 1
    return 1 << dimensions, dimensions


def format_send(size, source=0, target=1, blocking_mode=""):
    return f"task {source} {blocking_mode} sends a {size} byte message to task {target}"


class Collectives(timing.TimingCase):
    SIZE = 8 * 1680  # bytes; the doubleword count is divisible by each of TASK_COUNTS
    MULTICAST = f"task 1 multicasts a {SIZE} byte message to all other tasks"
    REDUCE = f"all tasks reduce {SIZE // 8} doublewords to task 1"
    ALLREDUCE = f"all tasks reduce {SIZE // 8} doublewords"
    UNCONTENDED_TIME = ALPHA + SIZE

    def check_formula(self, text, algorithms, formula, network=STAR, task_counts=TASK_COUNTS):
        for task_count in task_counts:
            with self.subTest(task_count=task_count):
                self.assertEqual(max(self.simulate_end_times(text, task_count, network,
                                                             f"--collectives={algorithms}")),
                                 formula(task_count))

    def test_dissemination_barrier_time_under_loggops(self):
        self.check_formula("all tasks synchronize", "barrier=dissemination",
                           lambda n: count_rounds(n) * (2 * OVERHEAD + LATENCY), "loggops")

    def test_tree_barrier_time_is_twice_tree_depth(self):
        # With o = g = 0 the time depends only on the tree depth: the maximum popcount of a rank.
        self.check_formula("all tasks synchronize", "barrier=tree",
                           lambda n: 2 * LATENCY * fit_hypercube(n)[1], "loggops,o=0,g=0")

    def test_concurrent_binomial_bcast_time_under_loggops(self):
        # A send lasts for the whole transfer, so the tasks that have the data double each round.
        self.check_formula(self.MULTICAST, "bcast=binomial-concurrent",
                           lambda n: count_rounds(n) * (self.SIZE - 1), "loggops,L=0,o=0,g=0,G=1")

    def test_asynchronous_multicast_uses_named_algorithm(self):
        text = self.MULTICAST.replace("multicasts", "asynchronously multicasts")
        self.check_formula(f"{text} then all tasks await completion", "bcast=binomial",
                           lambda n: count_rounds(n) * self.UNCONTENDED_TIME)

    def test_binomial_reduce_time_under_loggops(self):
        self.check_formula(self.REDUCE, "reduce=binomial",
                           lambda n: count_rounds(n) * (self.SIZE - 1), "loggops,L=0,o=0,g=0,G=1")

    def test_reduce_between_two_sets_costs_reduce_plus_bcast(self):
        text = (f"tasks s such that s < 3 reduce {self.SIZE // 8} doublewords "
                "to tasks t such that t >= 3")
        self.check_formula(text, "reduce=linear,bcast=linear",
                           lambda n: 2 * ALPHA + (n - 1) * self.SIZE, task_counts=(5, 8))

    def test_single_member_collective_takes_zero_time(self):
        for key, names in timing.ALGORITHMS.items():
            text = timing.format_collective(key, self.SIZE)
            for name in names:
                self.assertEqual(self.simulate_end_times(text, 1, STAR,
                                                         f"--collectives={key}={name}"), [0])

    def test_collective_is_one_event_per_member(self):
        run = self.simulate(self.ALLREDUCE, "events", "--tasks=5", f"--network={STAR}",
                            "--collectives=allreduce=ring")
        self.assertEqual([event["kind"] for event in timing.read_events(run)], ["reduce"] * 5)
        self.assertEqual(run.truth["messages"], 0)


class Loggops(timing.TimingCase):
    def test_single_message_time_matches_loggops_formula(self):
        self.assertEqual(self.simulate_end_times(format_send(1001), 2, "loggops"),
                         [OVERHEAD, 2 * OVERHEAD + LATENCY + 1000 * PER_BYTE])

    def test_empty_message_costs_same_as_one_byte(self):
        self.assertEqual(self.simulate_end_times(format_send(0), 2, "loggops,O=9000"), [1500, 5500])

    def test_times_keep_fractional_nanoseconds(self):
        self.assertEqual(self.simulate_end_times(format_send(102), 2, "loggops,L=1us,o=0,G=0.04"),
                         [0, 1004.04])

    def test_per_byte_times_are_rounded_only_after_multiplication(self):
        for size, expected in ((1_000_001, 2500), (4, 0.008), (2, 0.003)):
            self.assertEqual(self.simulate_end_times(format_send(size), 2,
                                                     "loggops,L=0,o=0,G=0.0025"), [0, expected])
        self.assertEqual(self.simulate_end_times(format_send(1_000_001), 2,
                                                 "loggops,L=0,o=0,G=0.0001,O=0.0004"), [400, 400])

    def test_rendezvous_send_waits_for_receiver(self):
        text = f"task 1 computes for 1 millisecond then {format_send(101)}"
        self.assertEqual(self.simulate_end_times(text, 2, "loggops,S=101")[0], OVERHEAD)
        self.assertEqual(self.simulate_end_times(text, 2, "loggops,S=100")[0], 1_000_000)

    def test_large_incast_serializes_at_receiver(self):
        text = ("tasks t such that t > 0 asynchronously send a 101 byte message to task 0 then "
                "all tasks await completion")
        self.assertEqual(self.simulate_end_times(text, 30_001, "loggops")[0],
                         OVERHEAD + LATENCY + 30_000 * (OVERHEAD + 100 * PER_BYTE))

    def test_rejects_simulated_time_over_limit(self):
        for network in ("loggops,G=1s", "star,bandwidth=1"):
            process = self.run_ncsim(f"--program={format_send('1T')}", f"--network={network}",
                                     status=1)
            self.assertIn("106 days", process.stderr)


class LinkSharing(timing.TimingCase):
    def test_latency_is_proportional_to_route_length(self):
        for network, target, link_count in (
                ("star", 1, 2), ("torus,shape=4x4x4", 42, 6), ("torus,shape=2x2x2x2x2x2", 63, 6),
                ("torus,shape=64", 60, 4), ("torus,shape=1x64x1", 7, 7),
                ("fattree,shape=8x8x2", 7, 2), ("fattree,shape=8x8x2", 8, 4),
                ("dragonfly,shape=4x4x4", 3, 2), ("dragonfly,shape=4x4x4", 4, 3),
                ("dragonfly,shape=4x4x4", 16, 4), ("dragonfly,shape=4x4x4", 63, 5)):
            with self.subTest(network, target=target):
                self.assertEqual(self.simulate_end_times(format_send(3000, 0, target), 64,
                                                         network)[target],
                                 500 * link_count + 3000)

    def test_transfer_time_uses_option_units_and_header_size(self):
        self.assertEqual(self.simulate_end_times(format_send(984), 2,
                                                 "star,bandwidth=100Gb/s,latency=1us,header=16"),
                         [0, 2080])

    def test_bandwidth_of_finished_flow_is_redistributed(self):
        text = " then ".join([*(format_send(1000 * task, task, 0, "asynchronously")
                                for task in (1, 2, 3)),
                              "all tasks await completion"])
        self.assertEqual(self.simulate_end_times(text, 4, STAR), [7000, 4000, 6000, 7000])

    def test_self_send_takes_zero_time(self):
        text = f"{format_send('1M', 0, 0, 'asynchronously')} then all tasks await completion"
        self.assertEqual(self.simulate_end_times(text, 1, "torus"), [0])

    def test_long_backlog_saturates_link(self):
        text = (f"for 50000 repetitions {{ {format_send(5000)} then "
                "task 0 computes for 1 microsecond }")
        for network in ("star,eager-buffer=1G", "star,sharing=hops"):
            timing.assert_close(self, self.simulate_end_times(text, 2, network),
                                [50e6, ALPHA + 250e6])


class Buffering(harness.TestCase):
    def test_head_to_head_deadlock_reports_eager_threshold(self):
        text = ("all tasks t send a {0} byte message to unsuspecting task 1 - t then "
                "all tasks t receive a {0} byte message from task 1 - t")
        for network, threshold in (("loggops", "S=65535"), ("star", "eager=65536")):
            options = ("--tasks=2", f"--network={network}")
            self.simulate(text.format(65535), "", *options)
            run = self.simulate(text.format(65536), "", *options, status=harness.DEADLOCK)
            self.assertIn(threshold, run.stderr)


class Noise(timing.TimingCase):
    COMPUTE_PATTERN = "all tasks compute for 9 milliseconds"

    def test_jitter_is_bounded_and_determined_by_seed(self):
        first, same_seed, other_seed = (self.simulate_end_times(self.COMPUTE_PATTERN, 200, "star",
                                                                "--noise=jitter=10%",
                                                                f"--seed={seed}")
                                        for seed in (1, 1, 2))
        self.assertEqual(first, same_seed)
        self.assertNotEqual(first, other_seed)
        self.assertTrue(8.1e6 <= min(first) < 8.2e6 and 9.8e6 < max(first) <= 9.9e6)

    def test_one_detour_delays_computation_per_period(self):
        for network in ("loggops", "star"):
            self.assertEqual(self.simulate_end_times(self.COMPUTE_PATTERN, 1, network,
                                                     "--noise=period=1ms,detour=100us",
                                                     "--seed=3"), [10e6])
