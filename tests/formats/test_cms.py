"""CMS tracer logs, read by CMSSW's viewer. These tests add pairing and order checks."""

import collections
import functools
import itertools
import re
import unittest

import harness
import reader_fixtures
import span_formats
from function_names import BLOCK_COLLECTIVE_NAMES, remove_v_suffix

EVENT_PHASE = 0
UNPAIRED_PHASES = (13, 15)
# (letter, phase), of each group of consecutive begin records before and after the events.
JOB_START = [("F", 15), ("S", 14), ("M", 14), ("F", 11), ("M", 11), ("M", 10), ("F", 8),
             ("F", 13), ("F", 12), ("S", 5), ("F", 5), ("F", 4),
             ("F", 13), ("F", 12), ("S", 2), ("F", 2), ("F", 1)]
JOB_END = [("F", -1), ("F", -2), ("F", -3), ("F", 13), ("F", 12), ("F", -4), ("F", -5), ("F", -6),
           ("F", -8), ("F", -9), ("M", -10), ("M", -11), ("M", -14)]
VIEWER_OPERATION_LINE = re.compile(
    r"^ *(\d+) \++ (starting prefetch|finished action): (?!loop|region)([a-z_]+)_L(\d+) "
    r"during event : id=(\d+)$", re.MULTILINE)

Record = collections.namedtuple("Record", "letter phase index fields time")


@functools.cache
def get_runs():
    return span_formats.simulate_all(unittest.addModuleCleanup, "cms")


@functools.cache
def read_records(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    rows = (line.split(" ") for line in itertools.dropwhile(lambda line: line[0] == "#", lines))
    return [Record(letter, int(phase), int(index), " ".join(fields), int(time))
            for letter, phase, index, *fields, time in rows]


def find_time_origin(records):
    return max(record.time for record in records
               if record.phase > EVENT_PHASE and record.fields != "1 4294967295 0") + 1


class Cms(harness.TestCase):
    def check_each_log(self, check_log):
        for run in get_runs():
            with self.subTest(run.case.name):
                check_log(run, read_records(run.file(".cmslog")))

    def test_viewer_shows_every_record_and_operation(self):
        viewer = harness.require_tool("edmTracerCompactLogViewer.py")

        def check_log(run, records):
            output = span_formats.run_script(viewer, run.file(".cmslog"))
            framework_output = span_formats.run_script(viewer, "-f", run.file(".cmslog"))
            self.assertNotIn("None", output + framework_output)
            self.assertEqual(output.count("\n"), len(records))
            self.assertEqual(framework_output.count("\n"),
                             sum(record.letter in "FfSs" for record in records))

            origin, actual = find_time_origin(records), [[] for _ in run.truth["per_task"]]
            for time, _, kind, line, stream in VIEWER_OPERATION_LINE.findall(output):
                actual[int(stream)].append((remove_v_suffix(kind), int(line),
                                            int(time) - origin))
            self.assertEqual(actual, [[(op.kind, op.line, time // 1000) for op in ops
                                       for time in (op.start, op.end)]
                                      for ops in span_formats.read_operations(run)])
            for ends, totals in zip(actual, run.truth["per_task"]):
                spans = [(start[0], end[2] - start[2]) for start, end in zip(ends[::2], ends[1::2])]
                span_formats.assert_state_times(self, spans, totals, unit_ns=1000)
            span_formats.assert_collective_counts(
                self, [[kind for kind, _, _ in ends[::2]] for ends in actual], run)
            if run.truth["clean"]:
                kinds = collections.Counter(end[0] for ends in actual for end in ends)
                self.assertEqual(kinds["send"] + kinds["isend"], 2 * run.truth["messages"])
        self.check_each_log(check_log)

    def test_records_are_paired_and_nested(self):
        def check_log(_, records):
            stacks = collections.defaultdict(list)
            for record in records:
                stack = stacks[record.phase, record.index]
                if record.letter.islower():
                    self.assertEqual(stack.pop(), (record.letter.upper(), record.fields))
                elif record.phase not in UNPAIRED_PHASES:
                    stack.append((record.letter, record.fields))
            self.assertFalse(any(stacks.values()))
        self.check_each_log(check_log)

    def test_records_are_sorted_by_time_then_stream(self):
        def check_log(_, records):
            keys = [(record.time, record.index) for record in records]
            self.assertEqual(keys, sorted(keys))
            numbers = [record.fields for record in records if record[:2] == ("F", EVENT_PHASE)]
            self.assertEqual(numbers, [f"1 1 {number + 1}" for number in range(len(numbers))])
        self.check_each_log(check_log)

    def test_log_has_every_job_phase_in_order(self):
        def check_log(run, records):
            opening = (record[:2] if record.phase != EVENT_PHASE else "events" for record in records
                       if record.letter.isupper())
            actual = [key for key, _ in itertools.groupby(opening)]
            has_modules = "#M" in run.file(".cmslog").read_text(encoding="utf-8")
            events = ["events"] if any(span_formats.read_operations(run)) else []
            self.assertEqual(actual, [key for key in JOB_START + events + JOB_END
                                      if has_modules or key[0] != "M"])
            for phase in (4, 1, -1, -4):
                self.assertEqual([record.index for record in records if record[:2] == ("F", phase)],
                                 list(range(run.truth["tasks"])))
            end = next(record.time for record in records if record.phase < EVENT_PHASE) - 1
            self.assertEqual(end - find_time_origin(records), int(run.truth["end_ns"]) // 1000)
        self.check_each_log(check_log)

    def simulate_letters(self, text, stream, *options):
        records = read_records(self.simulate(text, "cms", *options).file(".cmslog"))
        read_records.cache_clear()
        return "".join(record.letter for record in records if record[1:3] == (EVENT_PHASE, stream))

    def test_each_operation_kind_has_expected_record_letters(self):
        for text, stream, expected in [
            ("task 0 computes for 1 microsecond", 0, "PpMm"),
            ("task 0 sleeps for 1 microsecond", 0, "PpAaMm"),
            ("task 0 sends a message to task 1", 0, "PpAaMm"),
            ("task 0 sends a message to task 1", 1, "PRrpMm"),
            ("task 0 asynchronously sends a message to task 1 then all tasks await completion",
             1, "PpAaMm" "PpMDdm"),
            ("for 2 repetitions all tasks synchronize", 0, "P" + 2 * "PQqNnpMm" + "pMm"),
            ("all tasks reduce an integer to task 0", 1, "PQqNnpMm"),
            ("all tasks alltoall a message", 1, "PQqNnpMm"),
            ("all tasks asynchronously allgather a message then all tasks await completion",
             1, "PQqNnpAaMm" "PpMDdm"),
            ('region "a" { task 0 computes for 1 microsecond }', 0, "P" "PpMm" "pMm"),
            ("tasks {0, 1} reduce an integer to tasks {2, 3}", 2, "PQQqNnqNnpMm"),
            ("tasks {0, 1} reduce an integer to tasks {2, 3}", 1, "PQqNnpMm"),
        ]:
            with self.subTest(text):
                self.assertEqual(self.simulate_letters(text, stream), f"SsF{expected}f")

    def test_idle_task_has_no_event(self):
        self.assertEqual(self.simulate_letters("task 0 sends a message to task 1", 2, "--tasks=3"),
                         "")

    def list_viewer_prefetches(self, edge_case_name):
        """Returns what stream 0 prefetches: modules and EventSetup modules."""
        log = span_formats.find_run(get_runs(), edge_case_name).file(".cmslog")
        output = span_formats.run_script(harness.require_tool("edmTracerCompactLogViewer.py"), log)
        return re.findall(r"starting prefetch: (.*) during event : id=0$", output, re.MULTILINE)

    def test_viewer_shows_regions_as_modules(self):
        self.assertEqual(self.list_viewer_prefetches("named-regions")[::3],
                         [names.cms for names in span_formats.REGION_NAMES])

    def test_viewer_shows_collectives_as_setup_modules(self):
        prefetches = self.list_viewer_prefetches("block-collectives")
        self.assertEqual([text.split()[1] for text in prefetches[1::2]],
                         ["Gather", "Scatter", "Allgather", "Alltoall", "ReduceScatter",
                          "Gatherv", "Scatterv", "Allgatherv", "Alltoallv"])
        self.assertEqual(prefetches[::2], BLOCK_COLLECTIVE_NAMES)

    def test_viewer_indents_by_requester(self):
        viewer = harness.require_tool("edmTracerCompactLogViewer.py")
        run = self.simulate("for 1 repetition\n tasks {0, 1} reduce an integer to tasks {2, 3}",
                            "cms")
        output = harness.run_command("python3", viewer, run.file(".cmslog")).stdout
        actual = re.findall(r"(\++) starting prefetch: (.*) during event : id=2", output)
        self.assertEqual([(len(indent) // 2, re.sub(r"Group\d+", "Group", name))
                          for indent, name in actual],
                         [(4, "loop_L1"), (5, "reduce_L2"),
                          (6, "esmodule Multicast in record GroupRcd"),
                          (7, "esmodule Reduce in record GroupRcd")])


class Instrumented(harness.TestCase):
    def simulate_main_case(self, features):
        return reader_fixtures.simulate(reader_fixtures.MAIN_CASE, self.dir, "cms", features)

    def run_viewer(self, run):
        """Returns (time, depth, step, module, transition, index) of each line of a module."""
        output = span_formats.run_script(harness.require_tool("edmTracerCompactLogViewer.py"),
                                         run.file(".cmslog"))
        self.assertNotIn("None", output)
        self.assertEqual(output.count("\n"), len(read_records(run.file(".cmslog"))))
        return [(int(time), len(indent) // 2, step, module, transition, int(index))
                for time, indent, step, module, transition, index in re.findall(
                    r"^ *(\d+) (\++) (\w+ \w+): (\S+) during (.*) : id=(\d+)$", output,
                    re.MULTILINE)]

    def test_viewer_finds_times_of_threads_and_regions(self):
        for case in reader_fixtures.list_cases():
            with self.subTest(case.name):
                run = reader_fixtures.simulate(case, self.dir, "cms")
                origin = run.truth["instrument"]["clock"]["origin_ns"] // 1000
                records = read_records(run.file(".cmslog"))
                self.assertEqual(find_time_origin(records), origin)
                keys = [(record.time, record.index) for record in records]
                self.assertEqual(keys, sorted(keys))
                self.check_times(run, self.run_viewer(run))

    def check_times(self, run, steps):
        times, counts = collections.Counter(), collections.Counter()
        for time, _, step, module, transition, stream in steps:
            sign = {"starting prefetch": -1, "finished action": 1}.get(step)
            if transition == "event" and sign:
                match = re.fullmatch(r"compute_L\d+_thread(\d+)", module)
                for key in [module, (stream, int(match[1]))] if match else [module]:
                    times[key] += sign * time * 1000
                    counts[key] += sign > 0
        for key, expected in reader_fixtures.get_compute_times(run).items():
            self.assertAlmostEqual(times[key], expected, delta=1000 * counts[key], msg=key)
        for region in run.truth["instrument"]["regions"]:
            if region["kind"] != "main":
                name = region["name"]
                self.assertEqual(counts[name], region["count"], name)
                self.assertAlmostEqual(times[name], region["inclusive_ns"],
                                       delta=1000 * counts[name], msg=name)

    def test_requester_stacks_agree_with_truth(self):
        run = self.simulate_main_case("callers,local-ids")
        stacks, counts = collections.defaultdict(dict), collections.Counter()
        for _, depth, step, module, transition, stream in self.run_viewer(run):
            stacks[stream][depth] = module
            if (transition, step) == ("event", "starting prefetch") and re.match(
                    r"(?!stmt|loop|compute).*_L", module):
                counts[(*(stacks[stream][outer] for outer in range(depth - 1, 3, -1)), "main")] += 1
        self.assertEqual(counts, reader_fixtures.get_stack_counts(run))

    def test_every_module_runs_in_every_transition(self):
        run = reader_fixtures.simulate(reader_fixtures.RESERVED_NAMES_CASE, self.dir, "cms")
        modules = collections.defaultdict(list)
        for _, _, step, module, transition, index in self.run_viewer(run):
            if step == "finished action" and transition != "event":
                modules[transition, index].append(module)
        declared = re.findall(r"^#M \d+ (.*)", run.file(".cmslog").read_text("ascii"), re.MULTILINE)
        self.assertEqual(len(set(declared)), len(declared))
        # 14 global transitions, and 6 for each of the 2 streams.
        self.assertEqual(list(map(sorted, modules.values())), [sorted(declared)] * (14 + 6 * 2))

    def test_each_feature_breaks_a_naive_reader(self):
        def has_nested_actions(records, _):
            stacks = collections.defaultdict(list)
            for record in records:
                stack = stacks[record.phase, record.index]
                if record.letter == "M":
                    stack.append(record.fields)
                elif record.letter == "m" and stack.pop() != record.fields:
                    return False
            return True

        def has_only_event_prefetches(records, _):
            return all(record.phase == EVENT_PHASE for record in records if record.letter == "P")

        def starts_at_zero(records, _):
            return records[0].time == 0

        def has_ids_in_table_order(_, modules):
            return list(modules) == list(range(1, len(modules) + 1))

        def has_no_statement_modules(_, modules):
            return not any(name.startswith("stmt") for name in modules.values())

        def read(run):
            table = re.findall(r"^#M (\d+) (.*)", run.file(".cmslog").read_text("ascii"),
                               re.MULTILINE)
            return read_records(run.file(".cmslog")), {int(id): name for id, name in table}

        case = harness.Case("sample", ("--comp-time=30",), text=span_formats.SAMPLE)
        plain_log = read(case.simulate(self.dir, "cms"))
        for feature, assumption in (
                ("threads=4", has_nested_actions), ("startup", has_only_event_prefetches),
                ("clock", starts_at_zero), ("local-ids", has_ids_in_table_order),
                ("callers", has_no_statement_modules)):
            with self.subTest(feature):
                self.assertTrue(assumption(*plain_log))
                self.assertFalse(
                    assumption(*read(reader_fixtures.simulate(case, self.dir, "cms", feature))))
