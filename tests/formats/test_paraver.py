"""Paraver traces match the simulation, as parsed by prv.py and by paramedir."""

import gzip
import math
from collections import Counter
from fractions import Fraction

import harness
import mpi_patterns
import operations
import prv
from prv import Event, Message, State

# Paraver state: (key in truth, label in the .pcf).
STATES = {1: ("running", "Running"), 3: ("receive", "Waiting a message"),
          4: ("send", "Blocking Send"), 5: ("sync", "Synchronization"),
          8: ("await", "Wait/WaitAll"), 10: ("async_send", "Immediate Send"),
          11: ("async_receive", "Immediate Receive"), 13: ("collective", "Group Communication")}
STATE_BY_KIND = {kind: state for kind, kind_key in operations.STATE_BY_KIND.items()
                 for state, (key, _) in STATES.items() if key == kind_key}
COMMUNICATOR = 2000001
SAMPLE = harness.Case("sample", ("--tasks=4",), path=prv.SAMPLES / "sample.ncptl")


def get_task_totals(truth, key):
    return +Counter({row["task"]: row[key] for row in truth["per_task"]})


def get_truth_key(call_name):
    return operations.COLLECTIVE_BY_KIND[mpi_patterns.get_kind(call_name)]


def sum_by_key(pairs):
    sums = Counter()
    for key, amount in pairs:
        sums[key] += amount
    return +sums


def sum_state_times(trace):
    return sum_by_key(((s.task, s.state), s.end - s.begin) for s in trace.filter_records(State))


class Sample(harness.TestCase):
    def assert_matches_golden_files(self, stem, *options):
        run = SAMPLE.run(self.dir, *options)
        for extension in (".prv", ".pcf", ".row"):
            self.assertEqual(run.file(extension).read_bytes().split(b"\n"),
                             (prv.SAMPLES / (stem + extension)).read_bytes().split(b"\n"))

    def test_default_output_matches_golden_files(self):
        self.assert_matches_golden_files("sample")

    def test_dimemas_output_matches_golden_files(self):
        self.assert_matches_golden_files("sample-dimemas", "--dimemas-events=1")


class Collectives(harness.TestCase):
    # (bytes out, bytes in) of each task, as Extrae counts them.
    EXPECTED_BYTES = {
        "Barrier": 3 * [(0, 0)], "Bcast": [(0, 10), (10, 0), (0, 10)],
        "Reduce": [(5, 0), (0, 5), (5, 0)], "Allreduce": 3 * [(10, 10)],
        "Gather": [(10, 0), (10, 30), (10, 0)], "Gatherv": [(1, 0), (10, 111), (100, 0)],
        "Scatter": [(0, 10), (30, 10), (0, 10)], "Scatterv": [(0, 1), (111, 10), (0, 100)],
        "Allgather": 3 * [(10, 30)], "Allgatherv": [(1, 111), (10, 111), (100, 111)],
        "Alltoall": 3 * [(10, 30)], "Alltoallv": [(3, 30), (33, 33), (63, 36)],
        "Reduce_scatter_block": 3 * [(24, 8)], "Reduce_scatter": [(56, 24), (56, 16), (56, 16)]}
    ROOTED_CALLS = ("Bcast", "Reduce", "Gather", "Gatherv", "Scatter", "Scatterv")

    def check_calls(self, text, is_nonblocking, *options):
        run = self.simulate(text, "paraver", mpi_patterns.TASK_OPTION, *options)
        trace = prv.read_trace(run.file(".prv"))
        labels = prv.read_value_labels(run.file(".pcf"), prv.COLLECTIVE)
        for task in range(trace.task_count):
            events = [event.values for event in trace.filter_events(prv.COLLECTIVE, task)]
            for name, begin, end in zip(mpi_patterns.COLLECTIVES, events[::2], events[1::2],
                                        strict=True):
                bytes_out, bytes_in = self.EXPECTED_BYTES[name][task]
                expected = {prv.COLLECTIVE: prv.COLLECTIVE_VALUES[name][is_nonblocking],
                            prv.BYTES_OUT: bytes_out, prv.BYTES_IN: bytes_in, prv.COMMUNICATOR: 1}
                if task == 1 and name in self.ROOTED_CALLS:
                    expected[prv.IS_ROOT] = 1
                self.assertEqual((begin, end), (expected, {prv.COLLECTIVE: 0}), name)
                label = mpi_patterns.get_nonblocking_name(name) if is_nonblocking else name
                self.assertEqual(labels[begin[prv.COLLECTIVE]], "MPI_" + label)

    def test_calls_have_extrae_values_labels_and_byte_counts(self):
        for options in ((), ("--dimemas-events=1",)):
            with self.subTest(options):
                self.check_calls(mpi_patterns.BLOCKING_COLLECTIVES, False, *options)
                self.check_calls(mpi_patterns.NONBLOCKING_COLLECTIVES, True, *options)

    def test_only_the_kinds_in_the_run_extend_the_labels(self):
        run = self.simulate("all tasks alltoall a message", "paraver", "--conc-events=1")
        labels = prv.read_value_labels(run.file(".pcf"), 1000000)
        self.assertEqual({value: labels[value] for value in labels if value > 18}, {22: "ALLTOALL"})
        self.assertEqual(set(prv.read_value_labels(run.file(".pcf"), prv.COLLECTIVE)),
                         {0, 7, 8, 9, 10, 11})

    def test_size_warning_uses_the_total_of_a_buffer(self):
        for task_count, expects_warning in ((3, False), (4, True)):
            run = self.simulate("all tasks allgather a 512 megabyte message", "paraver",
                                f"--tasks={task_count}", "--dimemas-events=1")
            self.assertEqual("prv2dim cuts sizes" in run.stderr, expects_warning)


class Regions(harness.TestCase):
    def test_regions_are_nested_user_functions(self):
        for options in ((), ("--dimemas-events=1",)):
            run = self.simulate(mpi_patterns.NESTED_REGIONS, "paraver", mpi_patterns.TASK_OPTION,
                                *options)
            trace = prv.read_trace(run.file(".prv"))
            self.assertEqual(prv.read_value_labels(run.file(".pcf"), prv.USER_FUNCTION),
                             {0: "End", 1: "outer", 2: "inner", 3: "step"})
            self.assertEqual([[event.values[prv.USER_FUNCTION]
                               for event in trace.filter_events(prv.USER_FUNCTION, task)]
                              for task in (0, 2)],
                             [[1, 2, 0, 3, 0, 3, 0, 0, 1, 0], [1, 3, 0, 3, 0, 0, 1, 0]])

    def test_name_stays_on_one_line(self):
        long_name = 5000 * "ö"
        run = self.simulate(f'region "a\\n\\nSTATES {long_name}" {{ all tasks synchronize }}',
                            "paraver")
        self.assertEqual(prv.read_value_labels(run.file(".pcf"), prv.USER_FUNCTION),
                         {0: "End", 1: f"a??STATES {long_name}"})


class StrictParser(harness.TestCase):
    def check_order(self, trace, network):
        type_order = {Message: 0, Event: 1, State: 2}
        keys = [(record[1], type_order[type(record)], record[0]) for record in trace.records]
        if network != "logical":  # distinct simulated times may round to the same ns
            keys = [key[0] for key in keys]
        self.assertEqual(keys, sorted(keys))

    def check_messages(self, trace, truth):
        messages = trace.filter_records(Message)
        for endpoint, direction in (("sender", "sent"), ("receiver", "received")):
            self.assertEqual(sum_by_key((getattr(m, endpoint), 1) for m in messages),
                             get_task_totals(truth, f"messages_{direction}"))
            self.assertEqual(sum_by_key((getattr(m, endpoint), m.bytes) for m in messages),
                             get_task_totals(truth, f"bytes_{direction}"))
        for message in messages:
            self.assertTrue(
                message.send_posted <= message.departed <= message.arrived < trace.duration
                and message.receive_posted < trace.duration, message)

    def check_states(self, trace, run):
        previous_ends = Counter()
        for state in trace.filter_records(State):
            self.assertTrue(previous_ends[state.task] <= state.begin <= state.end < trace.duration,
                            state)
            previous_ends[state.task] = state.end
        times = sum_state_times(trace)
        counts = Counter((int(row["task"]), STATE_BY_KIND.get(row["kind"], 1))
                         for row in operations.read_rows(run))
        for row in run.truth["per_task"]:
            for state, (key, _) in STATES.items():
                # Both ends of a state are rounded down to whole ns.
                tolerance = 0 if run.case.network == "logical" else counts[row["task"], state]
                self.assertAlmostEqual(times[row["task"], state], row["state_ns"][key],
                                       delta=tolerance, msg=(row["task"], key))

    def check_collectives(self, trace, truth):
        instance_count = 0
        for event in trace.filter_records(Event):
            if COMMUNICATOR in event.values:
                members = trace.communicators[event.values[COMMUNICATOR]]
                self.assertIn(event.task, members)
                instance_count += Fraction(1, len(members))
        if truth["clean"]:
            self.assertEqual(instance_count, sum(truth["collectives"].values()))

    def check_collective_calls(self, trace, truth):
        counts = Counter()
        for event in trace.filter_records(Event):
            if event.values.get(prv.COLLECTIVE):
                name, _ = prv.COLLECTIVE_CALLS[event.values[prv.COLLECTIVE]]
                member_count = len(trace.communicators[event.values[prv.COMMUNICATOR]])
                counts[get_truth_key(name)] += Fraction(1, member_count)
        expected = +Counter(truth["collectives"])
        if truth["clean"] and (counts or expected.keys() - {"sync", "multicast", "reduce"}):
            self.assertEqual(counts, expected)

    def check_labels(self, trace, run):
        states, types = prv.read_labels(run.file(".pcf"))
        self.assertLessEqual({state.state for state in trace.filter_records(State)}, states)
        for kind, value in {pair for event in trace.filter_records(Event)
                            for pair in event.values.items()}:
            self.assertIn(value, types[kind] or {value}, kind)
        self.assertEqual(run.file(".row").read_text().count("\nTask "), 3 * trace.task_count)

    def check_case(self, case, *options):
        with self.subTest(case.name):
            run = case.simulate(self.dir, "paraver,events", *options)
            trace = prv.read_trace(run.file(".prv"))
            self.assertEqual((trace.task_count, trace.duration),
                             (run.truth["tasks"], math.floor(run.truth["end_ns"]) + 1))
            self.check_order(trace, case.network)
            self.check_messages(trace, run.truth)
            self.check_states(trace, run)
            self.check_collectives(trace, run.truth)
            self.check_collective_calls(trace, run.truth)
            self.check_labels(trace, run)

    def test_corpus_traces_match_truth(self):
        for case in harness.list_corpus_cases():
            self.check_case(case)

    def test_deadlock_traces_match_truth(self):
        for case in harness.list_deadlock_cases():
            self.check_case(case)

    def test_traces_with_dimemas_events_match_truth(self):
        for case in harness.list_random_cases() + harness.list_deadlock_cases():
            self.check_case(case, "--dimemas-events=1", "--conc-events=1")

    def test_traces_with_fractional_times_match_truth(self):
        for seed in range(3):
            self.check_case(harness.make_random_case(seed, "loggops,L=0.3,o=0.25,g=0.1,G=0.001"))
            self.check_case(harness.make_random_case(seed, "torus,bandwidth=7GB/s,latency=0.4ns"))


class Paramedir(harness.TestCase):
    def setUp(self):
        harness.require_tool("paramedir")

    def check_views(self, path, trace, truth):
        counts, sizes, times = prv.run_paramedir(path, "message-count", "message-bytes",
                                                 "state-time")
        for table, quantity in ((counts, "messages"), (sizes, "bytes")):
            self.assertEqual(sum_by_key((sender, amount) for (sender, _), amount in table.items()),
                             get_task_totals(truth, f"{quantity}_sent"))
            self.assertEqual(sum_by_key((int(receiver.split()[1]), amount)
                                        for (_, receiver), amount in table.items()),
                             get_task_totals(truth, f"{quantity}_received"))
        actual = Counter({key: time for key, time in times.items() if key[1] != "Idle"})
        expected = Counter({(task, STATES[state][1]): time
                            for (task, state), time in sum_state_times(trace).items()})
        # An operation that deadlocks at the end time may span the 1 ns that the header adds.
        deadlocked = Counter((s.task, STATES[s.state][1]) for s in trace.filter_records(State)
                             if s.begin == trace.duration - 1 and not truth["clean"])
        self.assertEqual((expected - actual, actual - expected - deadlocked), ({}, {}))

    def test_corpus_views_match_truth(self):
        for case in harness.list_corpus_cases() + harness.list_deadlock_cases():
            with self.subTest(case.name):
                run = case.simulate(self.dir, "paraver")
                trace = prv.read_trace(run.file(".prv"))
                if trace.records:  # paramedir rejects a trace without records
                    self.check_views(run.file(".prv"), trace, run.truth)

    def test_compressed_trace_views_match_truth(self):
        harness.require_feature("gzip")
        case = harness.load_case(harness.EXAMPLES / "halo3d.ncptl")
        # Long enough for several blocks, which are compressed independently.
        run = case.simulate(self.dir, "paraver", "--tasks=27", "--steps=80", "--compress=gzip")
        plain = self.dir / "plain.prv"
        plain.write_bytes(gzip.decompress(run.file(".prv.gz").read_bytes()))
        self.check_views(run.file(".prv.gz"), prv.read_trace(plain), run.truth)
