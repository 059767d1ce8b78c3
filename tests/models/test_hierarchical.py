"""The hierarchical allreduce, and `auto` on a machine with nodes."""

import collections
import csv
import itertools
import random

import harness
import reference_algorithms
import timing

GPU_NODE = "--node=tasks=8,nics=8,bandwidth=450GB/s,latency=1us"
RAILS = "fattree,rails=1,bandwidth=50GB/s"


class Messages(harness.TestCase):
    def check_random_machine(self, seed):
        rng = random.Random(seed)
        node_sizes = [rng.randint(rng.choice((1, 3, 4)), 8) for _ in range(rng.randint(1, 7))]
        placement = [node for node, size in enumerate(node_sizes) for _ in range(size)]
        rng.shuffle(placement)
        tasks = range(len(placement))
        (self.dir / "placement.csv").write_text(
            "task,node\n" + "".join(f"{task},{placement[task]}\n" for task in tasks))
        members = sorted(rng.sample(tasks, rng.choice((len(tasks), rng.randint(1, len(tasks))))))
        item_count = rng.choice((0, 1, 3, 101, 1500, 9001))
        segment_size = reference_algorithms.SEGMENT_SIZE
        # Every message takes 1 ms, so its start time identifies the messages that it waited for.
        output = self.run_ncsim(
            f"--program=tasks {{{', '.join(map(str, members))}}} reduce {item_count} integers",
            f"--tasks={len(tasks)}", "--network=star,bandwidth=1000GB/s,latency=500us,eager=0",
            "--node=tasks=8,latency=1ms", "--placement=placement.csv", "--backend=messages",
            f"--collectives=allreduce=hierarchical,segment={segment_size}", "--output=-").stdout
        actual = [(int(row["source"]), int(row["destination"]), int(row["bytes"]),
                   round(float(row["departed_ns"]) / 1e6))
                  for row in csv.DictReader(output.splitlines())]

        nodes = collections.defaultdict(list)
        for rank, task in enumerate(members):
            nodes[placement[task]].append(rank)
        call = reference_algorithms.Call(len(members), 0, item_count, 4,
                                         nodes=[nodes[node] for node in sorted(nodes)])
        expected = [(members[source], members[destination], size, start_time)
                    for source, destination, size, start_time in
                    reference_algorithms.schedule_transfers("allreduce=hierarchical", call,
                                                            [0] * len(members))]
        self.assertEqual(sorted(actual), sorted(expected))

    def test_messages_match_reference_model_for_any_placement_and_group(self):
        for seed in range(60):
            with self.subTest(seed=seed):
                self.check_random_machine(seed)


class Times(timing.TimingCase):
    SIZE = 96 << 20

    def simulate_allreduce(self, task_count, *options, prefix=""):
        return self.simulate_end_time(f"{prefix}all tasks reduce {self.SIZE} bytes", task_count,
                                      "star,bandwidth=50GB/s,latency=1us", *options,
                                      "--collectives=allreduce=hierarchical")

    def test_time_equals_closed_form_under_any_placement(self):
        for node_count, step_count in ((1, 0), (4, 4), (3, 4), (6, 10)):
            expected = (2 * (3 * 1000 + self.SIZE * 7 / 8 / 450) + step_count * 2000
                        + 2 * (node_count - 1) / node_count * self.SIZE / 8 / 50)
            for placement in "block", "cyclic", "random":
                self.assertAlmostEqual(
                    self.simulate_allreduce(8 * node_count, GPU_NODE, f"--placement={placement}"),
                    expected, delta=1, msg=f"{node_count} nodes, {placement}")

    def test_reassignment_does_not_change_time(self):
        self.assertEqual(
            self.simulate_allreduce(32, GPU_NODE,
                                    prefix="all tasks are assigned to a random processor then "),
            self.simulate_allreduce(32, GPU_NODE))


class Selection(timing.TimingCase):
    def test_auto_is_close_to_best_named_algorithm(self):
        machines = ((24, RAILS, GPU_NODE), (32, RAILS, GPU_NODE, "--placement=cyclic"),
                    (6, RAILS, GPU_NODE), (22, "star", "--node=tasks=6", "--placement=random"))
        for machine, routine, size in itertools.product(
                machines, ("allreduce", "bcast", "allgather"), (64, 1 << 21)):
            with self.subTest((machine, routine, size)):
                arguments = (timing.format_collective(routine, size), *machine)
                best_time = min(
                    self.simulate_end_time(*arguments, f"--collectives={routine}={name}")
                    for name in timing.ALGORITHMS[routine])
                self.assertLessEqual(self.simulate_end_time(*arguments), 1.25 * best_time)

    def test_auto_is_hierarchical_for_a_group_too_large_to_probe(self):
        output = self.run_ncsim("--program=all tasks reduce 1G bytes", "--tasks=4096", GPU_NODE,
                                "--placement=cyclic", f"--network={RAILS}", "--backend=stats")
        self.assertIn("allreduce=hierarchical", output.stdout)

    def test_groups_of_equal_size_on_different_nodes_get_separate_choices(self):
        statements = [f"tasks {{{first}, ..., {first + 5}}} reduce 6M bytes" for first in (0, 13)]
        times = [self.simulate_end_time(text, 24, RAILS, GPU_NODE)
                 for text in (statements[1], " then ".join(statements))]
        self.assertEqual(times[0], times[1])

    def test_nodes_do_not_change_the_choice_under_loggops(self):
        for size in 8, 1 << 20:
            arguments = (f"all tasks reduce {size} bytes", 24, "loggops")
            self.assertEqual(self.simulate_end_time(*arguments, "--node=tasks=8"),
                             self.simulate_end_time(*arguments))
