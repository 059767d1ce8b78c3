"""Cases and assertions for the formats with nested spans: chrome, cms, xray and callgrind."""

import collections
import contextlib
import csv
import functools
import io
import sys
import warnings
from pathlib import Path
from unittest import mock

import harness
from operations import COLLECTIVE_BY_KIND, STATE_BY_KIND

SAMPLE = """for 2 repetitions {
  task 0 computes for 3 microseconds then
  task 0 sends a 1024 byte message to task 1
}
"""
MIXED_OPERATIONS = """for 3 repetitions {
  all tasks t compute for t microseconds then
  all tasks t asynchronously send 2 (t * 333) byte messages to task (t + 1) mod num_tasks then
  all tasks t asynchronously send a 7 byte message to task t then
  for each i in {0, 1} { task i sleeps for 1 microsecond then all tasks synchronize } then
  task 1 asynchronously multicasts a 9 byte message to all other tasks then
  all tasks await completion
}.
tasks {0, 1} reduce 3 integers to tasks {2, 3}.
"""
BLOCK_COLLECTIVES = """all tasks gather a 10 byte message to task 1.
task 2 scatters a 20 byte message to all tasks.
all tasks allgather a 30 byte message.
all tasks alltoall a 40 byte message.
all tasks reduce-scatter 6 halfwords.
all tasks s gather a 10 * s byte message to task 1.
task 2 scatters a 20 * d byte message to all tasks d.
all tasks s allgather a 30 * s byte message.
all tasks s alltoall a 100 * s + d * d byte message to all tasks d.
"""
# The operations of task 2 in BLOCK_COLLECTIVES on 3 tasks, as (kind, root and sizes).
BLOCK_COLLECTIVE_ARGUMENTS = [
    ("gather", {"root": 1, "bytes": 10}), ("scatter", {"root": 2, "bytes": 20}),
    ("allgather", {"bytes": 30}), ("alltoall", {"bytes": 40}), ("reduce_scatter", {"bytes": 12}),
    ("gather", {"root": 1, "bytes": 20}), ("scatter", {"root": 2, "bytes": 40}),
    ("allgather", {"bytes": 60}),
    ("alltoall", {"bytes": 201, "bytes_sent": 605, "bytes_received": 312})]
ASYNC_COLLECTIVES = """for 2 repetitions {
  all tasks asynchronously synchronize then
  all tasks asynchronously reduce 3 bytes then
  all tasks asynchronously gather a 10 byte message to task 1 then
  task 2 asynchronously scatters a 20 byte message to all tasks then
  all tasks asynchronously allgather 2 30 byte messages then
  all tasks asynchronously alltoall a 40 byte message then
  all tasks asynchronously reduce-scatter 6 halfwords then
  all tasks compute for 2 microseconds then all tasks await completion
}"""
LONG_NAME = "x" * 70000
# The text of a region, and its name in each format.
RegionNames = collections.namedtuple("RegionNames", "text cms xray callgrind")
REGION_NAMES = [RegionNames(*names) for names in (
    ["solve"] * 4,
    ["send"] * 4,
    [LONG_NAME] * 4,
    ["send_L1"] + ["send_L1_region"] * 3,
    ("solve'2", "solve'2_region", "solve_2", "solve'2_region"),
    ('a "b",\\c', 'a_"b",\\c', "a__b___c", 'a "b",\\c'),
    ("a\n1 9\tb\u2028", "a?1_9?b?", "a_1_9_b_", "a?1 9?b?"),
    ("(1) größe\u00a0#", "(1)_größe_#", "_1__größe__", "(1) größe\u00a0#"),
    ("(2)", "(2)", "_2_", "(2)"),
    ("=1+a:b", "=1+a:b", "_1_a_b", "=1+a:b"))]


def make_region_pattern(names):
    """The region at line N has task 0 compute for N microseconds and then send a message."""
    literals = (name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
                for name in names)
    return "".join(f'region "{literal}" {{ task 0 computes for {line} microseconds then '
                   "task 0 sends a message to task 1 }.\n"
                   for line, literal in enumerate(literals, 1))


NAMED_REGIONS = make_region_pattern(names.text for names in REGION_NAMES)
NESTED_REGIONS = """region "a" { for 2 repetitions region "a" {
  region "b" { all tasks compute for 1 microsecond } then region "b" { all tasks synchronize } } }
then region " " { task 0 computes for 5 microseconds }"""


def make_nested_pattern(depth):
    """Returns a pattern whose operations are nested `depth` levels below their statement."""
    return "for 1 repetition " * (depth - 1) + "task 0 sends a message to task 1"


# Edge cases for timestamp rounding and span nesting, as name: (pattern, option...).
EDGE_CASES = {
    "empty": ("", "--tasks=2"),
    "idle": ("{}. assert that \"true\" with 1 = 1.", "--tasks=2"),
    "zero-duration": ("for 300 repetitions task 0 outputs \"\"", "--tasks=2"),
    "zero-cost": (MIXED_OPERATIONS, "--tasks=4", "--network=loggops,L=0,o=0,g=0,G=0"),
    "picoseconds": (MIXED_OPERATIONS, "--tasks=5", "--network=loggops,L=0.7,o=0.31,g=0.2,G=0.004",
                    "--noise=jitter=20%"),
    "nanoseconds": (MIXED_OPERATIONS, "--tasks=5", "--event-time=333", "--comp-time=1"),
    "gaps": (MIXED_OPERATIONS, "--tasks=4", "--dimemas-events=1", "--comp-time=2"),
    "repeated": (MIXED_OPERATIONS, "--tasks=4", "--network=star", "--repeat=3"),
    "hours": (MIXED_OPERATIONS, "--tasks=4", "--comp-time=1000.000000123s"),
    "terabytes": ("task 0 sends 3 1T byte messages to task 1", "--event-time=1"),
    "block-collectives": (BLOCK_COLLECTIVES, "--tasks=3", "--network=star"),
    "async-collectives": (ASYNC_COLLECTIVES, "--tasks=3", "--network=loggops"),
    "named-regions": (NAMED_REGIONS,),
    "nested-regions": (NESTED_REGIONS, "--tasks=2"),
    "deep": (make_nested_pattern(40),),
}

Operation = collections.namedtuple("Operation",
                                   "kind line start end peer bytes message collective stuck")


def list_cases():
    edge_cases = [harness.Case(f"edge-{name}", tuple(args), text=text)
                  for name, (text, *args) in EDGE_CASES.items()]
    return harness.list_corpus_cases() + harness.list_deadlock_cases() + edge_cases


def simulate_all(add_cleanup, backend):
    directory = harness.make_temp_directory(add_cleanup)
    return [case.simulate(directory, f"{backend},events") for case in list_cases()]


def find_run(runs, edge_case_name):
    return next(run for run in runs if run.case.name == f"edge-{edge_case_name}")


def assert_collective_counts(test, kinds_by_task, run):
    """`kinds_by_task` has each task's operation kinds in order, as a parser reported them."""
    instances = {(op.collective, COLLECTIVE_BY_KIND[kind])
                 for kinds, ops in zip(kinds_by_task, read_operations(run), strict=True)
                 for kind, op in zip(kinds, ops, strict=True) if kind in COLLECTIVE_BY_KIND}
    test.assertEqual(collections.Counter(name for _, name in instances),
                     collections.Counter(run.truth["collectives"]))


def read_operations(run):
    """Returns each task's operations from the events table, with times truncated to 1 ns."""
    by_task = [[] for _ in range(run.truth["tasks"])]
    with run.file(".csv").open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table):
            numbers = (int(row[key].partition(".")[0]) if row[key] else None for key in (
                "line", "posted_ns", "completed_ns", "peer", "bytes", "message_id",
                "collective_id", "stuck"))
            by_task[int(row["task"])].append(Operation(row["kind"], *numbers))
    return by_task


def assert_state_times(test, spans, task_truth, unit_ns=1):
    """`spans` are (operation kind, duration in multiples of `unit_ns`), rounded at both ends."""
    times, counts = collections.Counter(), collections.Counter()
    for kind, duration in spans:
        times[STATE_BY_KIND.get(kind, "running")] += duration * unit_ns
        counts[STATE_BY_KIND.get(kind, "running")] += 1
    for state, expected in task_truth["state_ns"].items():
        test.assertAlmostEqual(times[state], expected, delta=counts[state] * unit_ns, msg=state)


@functools.cache
def _compile_script(script):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its regular expressions have invalid escapes
        return compile(Path(script).read_text(encoding="utf-8"), script, "exec")


def run_script(script, *arguments):
    """Runs a Python script in this process, to avoid start-up time, and returns its output."""
    output = io.StringIO()
    with mock.patch.object(sys, "argv", [str(argument) for argument in (script, *arguments)]), \
            contextlib.redirect_stdout(output), contextlib.redirect_stderr(output), \
            warnings.catch_warnings():
        warnings.simplefilter("ignore", ResourceWarning)
        exec(_compile_script(script), {"__name__": "__main__", "__file__": str(script)})
    return output.getvalue()
