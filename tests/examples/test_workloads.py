"""The traffic of each example matches its formula, at several scales and under every model."""

import csv
import json
from collections import Counter, defaultdict

import formulas
import harness

TASK_COUNTS = (1, 2, 3, 5, 8, 12, 27, 30, 100)
MULTI_TASK_COUNTS = TASK_COUNTS[1:-1]
# Name: the task counts to test, and options other than the defaults.
PARAMETERS_BY_EXAMPLE = {
    "pingpong": ((2, 5), {"reps": 7, "size": 100}),
    "ring": (TASK_COUNTS, {"reps": 7, "size": 100}),
    "collectives": (TASK_COUNTS, {"reps": 3, "items": 5}),
    "latency": ((2, 5), {"reps": 3, "size": 1000}),
    "halo3d": (TASK_COUNTS, {"steps": 2, "cells": 100}),
    "wavefront": (TASK_COUNTS, {"steps": 2, "blocks": 3, "size": 70000}),
    "fft": (MULTI_TASK_COUNTS, {"steps": 1, "planes": 3}),
    "multigrid": (TASK_COUNTS, {"cycles": 2, "cells": 100}),
    "conjugate_gradient": (TASK_COUNTS, {"steps": 2, "cells": 9000}),
    "manager_workers": (MULTI_TASK_COUNTS, {"jobs": 1, "size": 70000, "answer": 80000}),
    "data_parallel": (MULTI_TASK_COUNTS, {"steps": 2, "buckets": 1, "size": 1000}),
    "fsdp": (TASK_COUNTS[:-1], {"steps": 2, "layers": 1, "weights": 1000}),
    "tensor_parallel": (TASK_COUNTS, {"steps": 2, "layers": 3, "tokens": 7, "width": 11}),
    "pipeline_1f1b": (TASK_COUNTS, {"steps": 2, "microbatches": 1, "size": 70000}),
    "mixture_of_experts": (MULTI_TASK_COUNTS, {"steps": 2, "layers": 3, "size": 1000, "skew": 5}),
    "three_way_parallel": ((12, 24, 60), {"steps": 2, "tensor": 3, "stages": 4, "microbatches": 5,
                                          "activations": 10, "weights": 1000}),
    "training_70b": ((1, 8, 16), {"layers": 3, "weights": 1000, "width": 7, "tokens": 11,
                                  "tensor": 4}),
}
# No send is buffered, so a pattern that depends on buffering deadlocks.
UNBUFFERED = ["loggops,S=0"] + [f"{model},eager=0" for model in harness.NETWORKS[2:]]


def read_events(run):
    with open(run.file(".csv"), newline="") as file:
        return list(csv.DictReader(file))


def get_distinct_sizes(rows):
    sizes = sorted({int(row["bytes"]) for row in rows})
    return sizes[0] if len(sizes) == 1 else tuple(sizes)


def count_collectives(events):
    members = defaultdict(list)
    for event in events:
        if event["collective_id"]:
            members[event["collective_id"]].append(event)
    return dict(Counter((rows[0]["kind"], len(rows), get_distinct_sizes(rows))
                        for rows in members.values()))


class ExampleTestCase(harness.TestCase):
    def simulate_example(self, name, status=0, **options):
        arguments = tuple(f"--{option.replace('_', '-')}={value}"
                          for option, value in options.items())
        case = harness.Case(name, arguments, path=harness.EXAMPLES / f"{name}.ncptl", status=status)
        return case.simulate(self.dir, "events")


class Traffic(ExampleTestCase):
    def check_traffic(self, name, command_line, **options):
        with self.subTest(**command_line, **options):
            run = self.simulate_example(name, **command_line, **options)
            actual = {"messages": run.truth["messages"], "bytes": run.truth["bytes"],
                      "collectives": count_collectives(read_events(run))}
            predict_traffic = getattr(formulas, f"predict_{name}")
            self.assertEqual(actual, predict_traffic(run.truth["tasks"], **options))
            if run.truth["tasks"] > 1:
                self.assertNotIn("warning", run.stderr)

    def check_all_scales(self, name):
        task_counts, options = PARAMETERS_BY_EXAMPLE[name]
        self.check_traffic(name, {})
        for tasks in task_counts:
            self.check_traffic(name, {"tasks": tasks})
            self.check_traffic(name, {"tasks": tasks, "network": UNBUFFERED[0]}, **options)
        for network in UNBUFFERED:
            self.check_traffic(name, {"tasks": 12, "network": network},
                               **(options if name == "training_70b" else {}))

    def test_every_example_has_a_formula(self):
        self.assertEqual({path.stem for path in harness.EXAMPLES.glob("*.ncptl")},
                         set(PARAMETERS_BY_EXAMPLE))

    def test_three_way_parallel_matches_formula_with_one_dimension_of_size_one(self):
        for options in ({"tensor": 1}, {"stages": 1}, {"tensor": 3}):
            self.check_traffic("three_way_parallel", {"tasks": 6}, **options)

    def test_sequence_parallel_matches_formula(self):
        for tasks in (1, 3, 8):
            self.check_traffic("tensor_parallel", {"tasks": tasks}, sequence_parallel=1)

    def test_invalid_task_count_error_states_requirement(self):
        for name in ("fft", "manager_workers", "data_parallel", "mixture_of_experts"):
            self.assertIn("at least 2 tasks", self.simulate_example(name, status=1, tasks=1).stderr)
        self.assertIn("multiple of --tensor times --stages",
                      self.simulate_example("three_way_parallel", status=1, tasks=6).stderr)


harness.add_tests(Traffic, {f"{name}_traffic_matches_formula": name
                            for name in PARAMETERS_BY_EXAMPLE}, Traffic.check_all_scales)


class Schedules(ExampleTestCase):
    """With zero-cost messages, times depend only on the order of the computations."""

    ZERO_COST_NETWORK = "loggops,L=0,o=0,g=0,G=0,O=0"
    STAR_NETWORK = "star,bandwidth=1GB/s,latency=0"  # a byte takes 1 ns

    def test_pipeline_end_time_includes_1f1b_bubble(self):
        for stages, batches in ((4, 8), (5, 2), (3, 1)):
            run = self.simulate_example("pipeline_1f1b", tasks=stages, microbatches=batches,
                                        compute=1, network=self.ZERO_COST_NETWORK)
            self.assertEqual(run.truth["end_ns"], 3000 * (batches + stages - 1))

    def test_pipeline_alternates_forward_and_backward_in_steady_state(self):
        run = self.simulate_example("pipeline_1f1b", tasks=3, microbatches=4, compute=1,
                                    network=self.ZERO_COST_NETWORK)
        orders = ["", "", ""]
        for event in read_events(run):
            if event["kind"] == "compute":
                duration = int(event["completed_ns"]) - int(event["posted_ns"])
                orders[int(event["task"])] += {1000: "F", 2000: "B"}[duration]
        self.assertEqual(orders, ["FFFBFBBB", "FFBFBFBB", "FBFBFBFB"])

    def test_wavefront_crosses_the_grid_diagonally(self):
        run = self.simulate_example("wavefront", tasks=16, compute=1,
                                    network=self.ZERO_COST_NETWORK)
        starts = {}
        for event in read_events(run):
            if event["kind"] == "compute":
                starts.setdefault(int(event["task"]), int(event["posted_ns"]))
        self.assertEqual(starts, {task: 1000 * (task % 4 + task // 4) for task in range(16)})

    def test_data_parallel_overlaps_all_but_last_bucket_with_computation(self):
        run = self.simulate_example("data_parallel", tasks=4, buckets=3, size=400000, compute=1200,
                                    network=self.STAR_NETWORK, collectives="allreduce=ring")
        compute_ns, last_bucket_ns = 3 * 1200000 * 3 // 2, 6 * 100000
        self.assertEqual(run.truth["end_ns"], compute_ns + last_bucket_ns)

    def test_fsdp_overlaps_prefetched_collectives_with_computation(self):
        ring_ns = 3 * 100000  # an allgather or a reduce-scatter: n - 1 steps of one shard
        for compute_us in (1000, 100):
            run = self.simulate_example("fsdp", tasks=4, layers=3, weights=200000,
                                        compute=compute_us, network=self.STAR_NETWORK,
                                        collectives="allgather=ring,reduce-scatter=ring")
            work_ns = 1000 * compute_us
            forward_ns = ring_ns + 2 * max(work_ns, ring_ns) + work_ns
            backward_ns = (ring_ns + 2 * max(2 * work_ns, ring_ns) + max(2 * work_ns, 2 * ring_ns)
                           + ring_ns)
            self.assertEqual(run.truth["end_ns"], forward_ns + backward_ns)

    def test_training_70b_on_128_nodes_matches_hand_calculation(self):
        layers = 3
        allreduce_ns = 2 * (3 * 1000 + 7 / 8 * 2 * 8192 * 8192 / 450)
        # An allgather or a reduce-scatter on a rail: 7 steps of 2 to 4 links, and 127 shards.
        rail_ns = 7 * 4 * 500 + 127 * 2 * 875e6 / 1024 / 50
        for tflops in (400, 2000):  # limited by the GPUs, and by the network
            process = self.run_ncsim(
                harness.EXAMPLES / "training_70b.ncptl", "--tasks=1024", f"--layers={layers}",
                f"--tflops={tflops}", "--node=tasks=8,nics=8,bandwidth=450GB/s,latency=1us",
                "--network=fattree,rails=1,bandwidth=400Gb/s", "--backend=truth", "--output=-")
            work_ns = 2 * 875e6 * 8192 / 8 / (tflops * 1000)
            forward_ns, backward_ns = (effort * work_ns + 2 * allreduce_ns for effort in (1, 2))
            expected = (rail_ns + (layers - 1) * max(forward_ns, rail_ns) + forward_ns
                        + rail_ns + 2 * max(backward_ns, rail_ns)
                        + (layers - 2) * max(backward_ns, 2 * rail_ns) + rail_ns)
            self.assertAlmostEqual(json.loads(process.stdout)["end_ns"], expected,
                                   delta=0.002 * expected)
