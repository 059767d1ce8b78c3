"""With --dimemas-events=1, prv2dim finds every operation and Dimemas replays them all."""

import re
from collections import defaultdict, namedtuple
from subprocess import STDOUT

import harness
import mpi_patterns
import operations
import prv
from prv import (BYTES_IN, BYTES_OUT, COLLECTIVE, COMMUNICATOR, IS_ROOT, POINT_TO_POINT, PROGRAM,
                 Event, Message)

POINT_TO_POINT_CALLS = {1: "send", 2: "recv", 3: "isend", 4: "irecv", 6: "await"}
MPI_WAIT = 5
# By Dimemas's id.
DIMEMAS_COLLECTIVES = ("Barrier", "Bcast", "Gather", "Gatherv", "Scatter", "Scatterv", "Allgather",
                       "Allgatherv", "Alltoall", "Alltoallv", "Reduce", "Allreduce",
                       "Reduce_scatter", "Reduce_scatter_block")
DIMEMAS_ASYNC, DIMEMAS_WAIT = 0, 2
IGNORED_PRV2DIM_WARNINGS = re.compile(r"wrapped with not matching blocks|'non-deterministic'")
IGNORED_DIMEMAS_WARNINGS = re.compile(
    r"WARNING.*pending global operation\s+WARNING.* 0 tasks involved")
ALL_OPERATION_KINDS = """
    Task 0 sends a 100 byte message using tag 7 to task 1 then
    task 2 asynchronously sends a 9 byte message to task 2 then
    all tasks t asynchronously send a 64 byte message to task (t + 1) mod 5 then
    all tasks await completion then
    all tasks t compute for 10*t microseconds then
    tasks {1, 3, 4} synchronize then
    task 3 multicasts a 128 byte message to tasks {0, 4} then
    task 1 asynchronously multicasts a 32 byte message to all other tasks then
    all tasks await completion then
    tasks {0, 2, 4} reduce 4 integers to task 2 then
    tasks {0, 1} reduce 3 doublewords to tasks {3, 4} then
    all tasks reduce 2 integers.
"""
MIXED_REDUCES = harness.Case("mixed-reduces", ("--tasks=3",), text="""
    All tasks asynchronously reduce 5 integers to task 1 then all tasks await completion then
    all tasks reduce 5 integers to task 2 then all tasks synchronize""")

# `kind` is as in the events table, but "allreduce" for a reduction without a root. A size is None
# if that table does not determine it.
Collective = namedtuple("Collective", "kind is_root bytes_out bytes_in")


def simulate_for_dimemas(case, directory):
    return case.simulate(directory, "paraver,events", "--dimemas-events=1")


def convert_row_to_collective(row, total_bytes, has_blocking_reduce):
    """`total_bytes` is the sum of the column `bytes` over the members."""
    kind = operations.COLLECTIVE_BY_KIND[row["kind"]].replace("-", "_")
    size, is_root = int(row["bytes"]), row["peer"] == row["task"]
    if kind == "reduce" and (not row["peer"] or (row["kind"] == "ireduce" and has_blocking_reduce)):
        kind, is_root = "allreduce", False
    return Collective(kind, is_root, *{
        "sync": (0, 0), "multicast": (size * is_root, size * (not is_root)),
        "reduce": (size * (not is_root), size * is_root), "allreduce": (size, size),
        "gather": (size, total_bytes * is_root), "scatter": (total_bytes * is_root, size),
        "allgather": (size, total_bytes), "alltoall": (size, None),
        "reduce_scatter": (size, None)}[kind])


def convert_event_to_collective(event, trace):
    name, _ = prv.COLLECTIVE_CALLS[event.values[COLLECTIVE]]
    kind = "allreduce" if name == "Allreduce" else mpi_patterns.get_kind(name)
    bytes_out = event.values[BYTES_OUT]
    if name == "Alltoallv":  # the events table has the mean
        bytes_out //= len(trace.communicators[event.values[COMMUNICATOR]])
    return Collective(kind, IS_ROOT in event.values, bytes_out,
                      None if kind in ("alltoall", "reduce_scatter") else event.values[BYTES_IN])


def read_expected_calls(run):
    """Returns for each task a list of ("await",), (call, peer, bytes) and Collective."""
    rows = operations.read_rows(run)
    has_blocking_reduce = any(row["kind"] == "reduce" and row["peer"] for row in rows)
    total_bytes = defaultdict(int)
    for row in rows:
        total_bytes[row["collective_id"]] += int(row["bytes"] or 0)
    calls = defaultdict(list)
    for row in rows:
        kind = "isend" if row["kind"] == "send" and row["peer"] == row["task"] else row["kind"]
        if row["collective_id"]:
            call = convert_row_to_collective(row, total_bytes[row["collective_id"]],
                                             has_blocking_reduce)
        elif kind in POINT_TO_POINT_CALLS.values():
            call = (kind,) if kind == "await" else (kind, int(row["peer"]), int(row["bytes"]))
        else:
            continue
        calls[int(row["task"])].append(call)
    return calls


def list_expected_translations(run, trace):
    """As read_expected_calls(), in the form of read_translated_calls()."""
    translations = defaultdict(list)
    for task, calls in read_expected_calls(run).items():
        events = (event.values for event in trace.filter_events(COLLECTIVE, task)
                  if event.values[COLLECTIVE])
        pending_count = 0
        for call in calls:
            if isinstance(call, Collective):
                values = next(events)
                name, is_nonblocking = prv.COLLECTIVE_CALLS[values[COLLECTIVE]]
                pending_count += is_nonblocking
                is_root = None if (name, is_nonblocking) == ("Reduce", True) else IS_ROOT in values
                translations[task].append((name, is_nonblocking, is_root,
                                           values[BYTES_OUT], values[BYTES_IN]))
            elif call != ("await",):
                translations[task].append(call)
            elif pending_count:
                translations[task] += pending_count * ["wait"]
                pending_count = 0
    return translations


def read_translated_calls(path):
    """Returns the calls in a .dim file, except the waits for messages."""
    calls = defaultdict(list)
    for line in re.findall(r"^(?:2|3|10):.*", path.read_text(), re.MULTILINE):
        kind, task, _, *fields = map(int, line.split(":"))
        if kind == 10 and fields[6] == DIMEMAS_WAIT:
            calls[task].append("wait")
        elif kind == 10:
            name, is_nonblocking = DIMEMAS_COLLECTIVES[fields[0]], fields[6] == DIMEMAS_ASYNC
            is_root = fields[2] == 1
            if name == "Reduce":  # prv2dim writes an arbitrary root for MPI_Ireduce
                is_root = None if is_nonblocking else fields[2] == task
            calls[task].append((name, is_nonblocking, is_root, fields[4], fields[5]))
        elif kind == 2:
            calls[task].append(("isend" if fields[5] & 2 else "send", fields[0], fields[2]))
        elif fields[5] != 2:
            calls[task].append(("irecv" if fields[5] else "recv", fields[0], fields[2]))
    return calls


class CallEvents(harness.TestCase):
    """Checks the preconditions of prv2dim without running it."""

    def check_task(self, trace, events, expected, arrivals):
        *call_events, last = events
        self.assertEqual(last.values, {PROGRAM: 0})
        expected_calls, times, ends = iter(expected), [], set()
        pending_count = 0
        for start, end in zip(call_events[::2], call_events[1::2], strict=True):
            kind, value = next(iter(start.values.items()))
            self.assertEqual(end.values, {kind: 0})
            if (kind, value) == (POINT_TO_POINT, MPI_WAIT):
                pending_count -= 1
                continue
            call = next(expected_calls)
            times += [start.time, end.time]
            if kind == COLLECTIVE:
                self.assertEqual(convert_event_to_collective(start, trace), call)
                pending_count += prv.COLLECTIVE_CALLS[value][1]
                continue
            self.assertEqual(POINT_TO_POINT_CALLS[value], call[0])
            if call[0] == "await":
                self.assertEqual(pending_count, 0, "each non-blocking collective has an MPI_Wait")
            if call[0] in ("recv", "await"):
                ends.add(end.time)
        self.assertEqual(list(expected_calls), [])
        self.assertEqual(times, sorted(set(times)), "call event times must be strictly increasing")
        self.assertLessEqual(arrivals, ends)

    def test_corpus_has_begin_and_end_events_for_each_call(self):
        for case in [*harness.list_corpus_cases(), MIXED_REDUCES]:
            with self.subTest(case.name):
                run = simulate_for_dimemas(case, self.dir)
                trace = prv.read_trace(run.file(".prv"))
                events, arrivals = defaultdict(list), defaultdict(set)
                for event in trace.filter_records(Event):
                    if event.values.keys() & {POINT_TO_POINT, COLLECTIVE, PROGRAM}:
                        events[event.task].append(event)
                for message in trace.filter_records(Message):
                    arrivals[message.receiver].add(message.arrived)
                expected = read_expected_calls(run)
                for task in range(trace.task_count):
                    self.check_task(trace, events[task], expected[task], arrivals[task])


class Replay(harness.TestCase):
    def setUp(self):
        self.programs = {name: harness.require_tool(name) for name in ("prv2dim", "Dimemas")}

    def run_tool(self, name, *arguments):
        return harness.run_command(self.programs[name], *arguments, cwd=self.dir,
                                   stderr=STDOUT).stdout

    def translate_trace(self, run):
        output = self.run_tool("prv2dim", run.file(".prv"), "replay.dim")
        warning_block = re.compile(r"^\*{80}\n\* +WARNING +\*\n\*{80}\n(.*?)^\*{80}$", re.M | re.S)
        for warning in warning_block.findall(output):
            self.assertRegex(warning, IGNORED_PRV2DIM_WARNINGS)
        self.assertNotRegex(warning_block.sub("", output), "(?i)warning|error")
        return read_translated_calls(self.dir / "replay.dim")

    def replay_trace(self, run, *options):
        output = self.run_tool("Dimemas", "-F", "--dim", "replay.dim", *options,
                               prv.SAMPLES / "dimemas-machine.cfg")
        self.assertNotIn("WARNING", IGNORED_DIMEMAS_WARNINGS.sub("", output))
        totals = re.search(r"^Total\t(.*)", output, re.MULTILINE)[1].split()
        sent, bytes_sent, immediate, blocked, bytes_received = map(float, totals[:5])
        rounded = [float(f"{run.truth[key]:e}") for key in ("messages", "bytes")]
        self.assertEqual([sent, bytes_sent], rounded)
        self.assertEqual([immediate + blocked, bytes_received], rounded)
        return re.search(r"Execution time:\t(.*)", output)[1]

    def check_replay(self, case, *options):
        run = simulate_for_dimemas(case, self.dir)
        trace = prv.read_trace(run.file(".prv"))
        numbers = [max(message.bytes, message.tag) for message in trace.filter_records(Message)]
        numbers += [event.values.get(key, 0) for event in trace.filter_records(Event)
                    for key in (BYTES_OUT, BYTES_IN)]
        if max(numbers, default=0) >= 1 << 31:
            return self.assertIn("prv2dim cuts sizes and tags", run.stderr)
        self.assertEqual(self.translate_trace(run), list_expected_translations(run, trace))
        return self.replay_trace(run, *options)

    def test_sample_replays_in_expected_time(self):
        case = harness.Case("sample", ("--tasks=4",), path=prv.SAMPLES / "sample.ncptl")
        self.assertEqual(self.check_replay(case, "-p", "replayed.prv"), "0.000015329")

    def test_replays_every_operation_kind_under_every_model(self):
        for network in harness.NETWORKS:
            with self.subTest(network):
                self.check_replay(harness.Case(network, ("--tasks=5", f"--network={network}"),
                                               text=ALL_OPERATION_KINDS))

    def test_replays_every_collective_and_nested_regions(self):
        for name in ("BLOCKING_COLLECTIVES", "NONBLOCKING_COLLECTIVES", "NESTED_REGIONS"):
            with self.subTest(name):
                self.check_replay(harness.Case(name, (mpi_patterns.TASK_OPTION,),
                                               text=getattr(mpi_patterns, name)))

    def test_replays_nonblocking_reduce_before_blocking_reduce(self):
        self.check_replay(MIXED_REDUCES)

    def test_corpus_replays_with_matching_totals(self):
        for case in harness.list_corpus_cases():
            with self.subTest(case.name):
                self.check_replay(case)
