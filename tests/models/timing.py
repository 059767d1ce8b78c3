"""Support functions for the tests of the network models."""

import csv
import dataclasses
import json
import os
import random

import harness
import random_patterns

ALGORITHMS = {
    "barrier": ("dissemination", "tree"),
    "bcast": ("binomial", "binomial-concurrent", "linear", "scatter-allgather", "pipelined"),
    "reduce": ("binomial", "linear", "reduce-scatter"),
    "allreduce": ("recursive-doubling", "reduce-scatter", "dissemination", "ring", "double-tree",
                  "hierarchical"),
    "gather": ("binomial", "linear"),
    "scatter": ("binomial", "linear"),
    "allgather": ("recursive-doubling", "bruck", "ring"),
    "alltoall": ("pairwise", "bruck", "linear"),
    "reduce-scatter": ("recursive-halving", "ring"),
}


def format_collective(routine, size, root=0, unit="bytes"):
    """Returns a statement on all tasks. `size` is in `unit` for a reduction, else in bytes."""
    message, vector = f"a {size} byte message", f"{size} {unit}"
    return {"barrier": "all tasks synchronize",
            "bcast": f"task {root} multicasts {message} to all other tasks",
            "reduce": f"all tasks reduce {vector} to task {root}",
            "allreduce": f"all tasks reduce {vector}",
            "gather": f"all tasks gather {message} to task {root}",
            "scatter": f"task {root} scatters {message} to all tasks",
            "allgather": f"all tasks allgather {message}",
            "alltoall": f"all tasks alltoall {message}",
            "reduce-scatter": f"all tasks reduce-scatter {vector}"}[routine]


def get_end_times(run):
    return [task["end_ns"] for task in run.truth["per_task"]]


def read_events(run):
    with open(run.file(".csv"), encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table))


def compute_tolerance(time):
    """Link-sharing times agree within 1 ns or one part in a million, whichever is larger."""
    return max(1, time * 1e-6)


def assert_close(test, actual, expected):
    test.assertEqual(len(actual), len(expected))
    for task, (actual_time, expected_time) in enumerate(zip(actual, expected)):
        test.assertAlmostEqual(actual_time, expected_time, delta=compute_tolerance(expected_time),
                               msg=f"task {task}")


def list_seeds(default_count):
    """NCSIM_PEER_RUNS sets how many random patterns each model is compared on."""
    return range(int(os.environ.get("NCSIM_PEER_RUNS", default_count)))


def make_random_case(seed, task_count, network):
    text = random_patterns.generate(seed, task_count, statements=12)[1]
    options = (f"--tasks={task_count}", f"--network={network}", f"--comp-time={seed % 3}")
    rng = random.Random(seed)
    algorithms = ",".join(f"{key}={rng.choice(names)}" for key, names in ALGORITHMS.items())
    return harness.Case(f"random-{seed}", (*options, f"--collectives={algorithms}"), text=text)


def list_physical_cases(network):
    """Returns the conformance cases that are valid under a physical model. Some deadlock there."""
    logical_only = ("--hierarchy", "--mcastsync")
    return [dataclasses.replace(case, args=(*case.args, f"--network={network}"),
                                status=(0, harness.DEADLOCK))
            for case in harness.list_conformance_cases()
            if "timed" not in case.name
            and not any(argument.startswith(logical_only) for argument in case.args)]


class TimingCase(harness.TestCase):
    def simulate_end_times(self, text, task_count, network, *options):
        """Returns each task's end time in ns."""
        return get_end_times(self.simulate(text, "", f"--tasks={task_count}",
                                           f"--network={network}", *options))

    def simulate_end_time(self, text, task_count, network, *options):
        """Returns the run's end time in ns. Writes no file."""
        process = self.run_ncsim(f"--program={text}", f"--tasks={task_count}",
                                 f"--network={network}", *options, "--backend=truth", "--output=-")
        return json.loads(process.stdout)["end_ns"]
