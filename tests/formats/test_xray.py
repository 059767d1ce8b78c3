"""XRay reports, converted by conv2kcg.py and then read by callgrind_annotate."""

import collections
import functools
import re
import unittest

import harness
import reader_fixtures
import span_formats
from annotate import parse_cost_rows, run_annotate
from function_names import BLOCK_COLLECTIVE_NAMES, remove_v_suffix

FRAME_ROW = re.compile(r"^ +(\d+) +(\d+) +(\d+) +(\d+)   task_\1$", re.MULTILINE)
CALL_ROW = re.compile(r"^0x[0-9A-F]{8} +(\d+) +(\d+\.\d) +(\w+) (.*)$", re.MULTILINE)
OPERATION_NAME = re.compile(r"(?!loop|region)([a-z_]+)_L\d+")

# `stack` has the function's name, then those of its callers.
Call = collections.namedtuple("Call", "task thread stack ticks")


@functools.cache
def get_runs():
    return span_formats.simulate_all(unittest.addModuleCleanup, "xray")


def convert_to_callgrind(run):
    """Returns the path of each task's profile."""
    output = span_formats.run_script(harness.require_tool("conv2kcg.py"), "-q", run.file(".xray"))
    assert output == "", output
    return [run.file(f"_task_{task}.callgrind") for task in range(run.truth["tasks"])]


def list_operation_ticks(calls):
    """Returns (kind, ticks) of the operations among the matches of CALL_ROW."""
    return [(remove_v_suffix(match[1]), int(ticks)) for ticks, _, name, _ in calls
            if (match := OPERATION_NAME.fullmatch(name))]


class Xray(harness.TestCase):
    def read_self_costs(self):
        """Returns {(run index, task): {function: ticks}}, from one run of callgrind_annotate."""
        joined = ["events: ticks\n"]
        for index, run in enumerate(get_runs()):
            for task, profile in enumerate(convert_to_callgrind(run)):
                header, _, body = profile.read_text(encoding="utf-8").partition("\n\n")
                self.assertEqual(header, "positions: line\nevents: ticks\nsummary: "
                                 f"{int(run.truth['per_task'][task]['end_ns'])}")
                self.assertNotIn(" -", body)
                joined.append(body.replace("fl=", f"fl={index}/{task}/"))
        (self.dir / "all").write_text("".join(joined), encoding="utf-8")
        costs = collections.defaultdict(collections.Counter)
        for text, (ticks,) in parse_cost_rows(run_annotate(self.dir / "all", "--auto=no"), 1):
            if match := re.fullmatch(r"(\d+)/(\d+)/.*:(\w+)_0x\w+", text):
                costs[int(match[1]), int(match[2])][remove_v_suffix(match[3])] += ticks
        return costs

    def test_function_costs_match_simulation(self):
        costs = self.read_self_costs()
        for index, run in enumerate(get_runs()):
            with self.subTest(run.case.name):
                for totals, ops in zip(run.truth["per_task"], span_formats.read_operations(run)):
                    actual, expected = costs[index, totals["task"]], collections.Counter()
                    for op in ops:
                        expected[f"{op.kind}_L{op.line}"] += op.end - op.start
                    self.assertEqual(sum(actual.values()), int(totals["end_ns"]))
                    self.assertEqual({name: ticks for name, ticks in actual.items()
                                      if OPERATION_NAME.fullmatch(name)},
                                     dict(expected))

    def test_frames_and_annotations_agree_with_truth(self):
        for run in get_runs():
            with self.subTest(run.case.name):
                summary, *frames = run.file(".xray").read_text(encoding="utf-8").split("\nlabel ")
                expected, kinds_by_task = [], []
                for frame, totals in zip(frames, run.truth["per_task"], strict=True):
                    calls = CALL_ROW.findall(frame)
                    self.check_calls(calls, totals, run.truth["clean"])
                    kinds_by_task.append([kind for kind, _ in list_operation_ticks(calls)])
                    expected.append((totals["task"], int(totals["end_ns"]), len(calls),
                                     sum(bool(call[3]) for call in calls)))
                span_formats.assert_collective_counts(self, kinds_by_task, run)
                self.assertEqual([tuple(map(int, row)) for row in FRAME_ROW.findall(summary)],
                                 expected + sorted(expected, key=lambda row: -row[1]))
                self.assertIn(f"\nXRay: {len(expected)} frame(s)    "
                              f"{sum(row[2] for row in expected)} total capture(s)\n", summary)

    def check_calls(self, calls, totals, is_clean):
        for ticks, percent, _, _ in calls:
            self.assertAlmostEqual(float(percent), 100 * int(ticks) / max(int(totals["end_ns"]), 1),
                                   delta=0.0501)
        span_formats.assert_state_times(self, list_operation_ticks(calls), totals)
        if is_clean:
            for key, direction in (("to=", "sent"), ("from=", "received")):
                sizes = [int(call[3].rpartition("=")[2]) for call in calls if key in call[3]]
                self.assertEqual((len(sizes), sum(sizes)),
                                 (totals[f"messages_{direction}"], totals[f"bytes_{direction}"]))

    def test_collectives_have_root_and_size_annotations(self):
        report = span_formats.find_run(get_runs(), "block-collectives").file(".xray")
        calls = CALL_ROW.findall(report.read_text("ascii").partition("label task_2")[2])
        self.assertEqual(
            [call[2:] for call in calls[1::2]],
            [(name, " ".join(f"{key}={value}" for key, value in arguments.items()))
             for name, (_, arguments) in zip(BLOCK_COLLECTIVE_NAMES,
                                             span_formats.BLOCK_COLLECTIVE_ARGUMENTS)])

    def test_regions_are_functions_with_inclusive_ticks(self):
        profile = convert_to_callgrind(span_formats.find_run(get_runs(), "named-regions"))[0]
        rows = parse_cost_rows(run_annotate(profile, "--auto=no", "--inclusive=yes"), 1)
        costs = {text.rpartition(":")[2].partition("_0x")[0]: ticks for text, (ticks,) in rows}
        for line, names in enumerate(span_formats.REGION_NAMES, 1):
            self.assertEqual(costs[names.xray], 1000 * (line + 1))

    def test_sample_has_expected_report_rows_and_costs(self):
        run = self.simulate(span_formats.SAMPLE, "xray", "--comp-time=3")
        report = re.sub("0x004000[0-9]0", "0x004000?0", run.file(".xray").read_text("ascii"))
        self.assertIn("\n     0               8000                 6              2   task_0\n",
                      report)
        self.assertIn("0x004000?0           8000     100.0      stmt1_L1 \n"
                      "0x004000?0           8000     100.0       loop_L1 \n"
                      "0x004000?0           3000      37.5        compute_L2 \n"
                      "0x004000?0           1000      12.5        send_L3 to=1 bytes=1024\n",
                      report)
        cost_rows = parse_cost_rows(run_annotate(convert_to_callgrind(run)[0], "--auto=no"), 1)
        self.assertEqual([(text.partition("_0x")[0], ticks)
                          for text, (ticks,) in cost_rows if ticks],
                         [("PROGRAM TOTALS", 8000), ("compute_L2", 6000), ("send_L3", 2000)])

    def test_summary_warns_when_nesting_exceeds_converter_limit(self):
        self.assertIn("conv2kcg.py",
                      self.simulate(span_formats.make_nested_pattern(991), "xray").stderr)
        run = self.simulate(span_formats.make_nested_pattern(990), "xray")
        self.assertNotIn("conv2kcg.py", run.stderr)
        harness.run_command("python3", harness.require_tool("conv2kcg.py"), "-q", run.file(".xray"))
        self.assertEqual(run.file("_task_0.callgrind").read_text("ascii").count("\ncfn="), 991)

    def test_full_width_frame_number_keeps_leading_space(self):
        self.run_ncsim("--program={}", "--tasks=100001", "-o", "run.xray")
        with (self.dir / "run.xray").open(encoding="ascii") as report:
            row = next(line for line in report if line.endswith("task_100000\n"))
        self.assertRegex(row, FRAME_ROW)


class Instrumented(harness.TestCase):
    def read_calls(self, run):
        """Returns a Call for each call in the profiles that conv2kcg.py writes."""
        self.assertEqual(span_formats.run_script(harness.require_tool("conv2kcg.py"), "-q",
                                                 run.file(".xray")), "")
        calls = []
        for totals in run.truth["instrument"]["per_thread"]:
            task, thread = totals["task"], totals["thread"]
            label = f"task_{task}_thread_{thread}" if thread else f"task_{task}"
            blocks = run.file(f"_{label}.callgrind").read_text("utf-8").split("\n\n")[1:-1]
            pending_stacks = [()]  # the blocks are in preorder
            for block in blocks:
                stack = pending_stacks.pop()
                self_ticks, *callee_ticks = map(int, re.findall(r"^\d+ (.*)", block, re.MULTILINE))
                self.assertGreaterEqual(self_ticks, 0)
                callees = re.findall(r"^cfn=(.*)_0x", block, re.MULTILINE)
                pending_stacks += [(callee, *stack) for callee in reversed(callees)]
                if stack:
                    calls.append(Call(task, thread, stack, self_ticks + sum(callee_ticks)))
        return calls

    def assert_totals(self, run, calls, count, ns):
        """Each call's ticks are rounded at both ends."""
        rate = run.truth["instrument"]["clock"]["ticks_per_second"]
        self.assertEqual(len(calls), count)
        self.assertAlmostEqual(sum(call.ticks for call in calls) * 10**9, ns * rate,
                               delta=count * 10**9 if rate != 10**9 else 0)

    def test_converter_finds_times_of_threads_calls_and_regions(self):
        runs = [(case, "all") for case in reader_fixtures.list_cases()]
        for case, features in [*runs, (reader_fixtures.MAIN_CASE, "threads=3,call-variants")]:
            with self.subTest(case.name, features=features):
                run = reader_fixtures.simulate(case, self.dir, "xray", features)
                self.check_calls(run, self.read_calls(run))
                self.check_summary(run)

    def check_calls(self, run, calls):
        groups = collections.defaultdict(list)
        for call in calls:
            # conv2kcg.py cuts "compute_L2._omp_fn.0" at the period.
            is_outlined = call.thread > 0 or (call.stack[0].startswith("compute_L")
                                              and call.stack[0] == call.stack[1])
            groups[(call.task, call.thread) if is_outlined else call.stack[0]].append(call)
        truth = run.truth["instrument"]
        self.assertEqual({name for name in groups if str(name).startswith("MPI_")},
                         set(truth["calls"]))
        for name, totals in truth["calls"].items():
            self.assert_totals(run, groups[name], totals["count"], totals["time_ns"])
        for region in truth["regions"]:
            self.assert_totals(run, groups[region["name"]], region["count"], region["inclusive_ns"])
        for (task, thread), ns in reader_fixtures.get_compute_times(run).items():
            self.assert_totals(run, groups[task, thread], len(groups[task, 0]), ns)
        if "callers" in truth:
            stacks = collections.Counter(call.stack[2:] for call in calls
                                         if call.stack[0].startswith("MPI_") and call.stack[2:])
            self.assertEqual(stacks, reader_fixtures.get_stack_counts(run))

    def check_summary(self, run):
        summary, *frames = run.file(".xray").read_text("utf-8").split("\nlabel ")
        expected = [(str(number), str(frame.count("\n0x")), str(frame.count(" bytes=")),
                     frame.partition("\n")[0]) for number, frame in enumerate(frames)]
        rows = re.findall(r"^ +(\d+) +\d+ +(\d+) +(\d+)   (\w+)$", summary, re.MULTILINE)
        self.assertEqual(rows[:len(frames)], expected)
        self.assertCountEqual(rows[len(frames):], expected)
        self.assertIn(f"XRay: {len(frames)} frame(s)    "
                      f"{sum(int(row[1]) for row in expected)} total", summary)
        if run.truth["clean"]:
            for key in ("to", "from"):
                sizes = re.findall(rf" {key}=\d+ bytes=(\d+)", "".join(frames))
                self.assertEqual(sum(map(int, sizes)), run.truth["bytes"])

    def test_percentages_of_the_longest_run_do_not_overflow(self):
        run = self.simulate("task 0 sleeps for 105 days", "xray", "--instrument=clock")
        self.assertEqual({call[1] for call in CALL_ROW.findall(run.file(".xray").read_text())},
                         {"100.0"})

    def test_each_feature_breaks_a_naive_reader(self):
        def count_frames(report):
            return report.count("\nlabel ")

        def read_first_ticks(report):
            return int(CALL_ROW.search(report)[1])

        def list_top_level_names(report):
            return re.findall(r"\.\d {6}(\w+)", report)

        def has_dense_addresses(report):
            addresses = {int(text, 16) for text in re.findall(r"^0x\w+", report, re.MULTILINE)}
            return max(addresses) - min(addresses) == 16 * (len(addresses) - 1)

        def sum_ticks_without_scopes(report):
            return sum(int(ticks) for ticks, _, name, _ in CALL_ROW.findall(report)
                       if not name.startswith(("stmt", "loop")))

        def count_sends(report):
            return len(re.findall(r" (?:send_L3|MPI_Send) [^\n]*\n(?!.* MPI_)", report))

        case = harness.Case("sample", ("--comp-time=3",), text=span_formats.SAMPLE)
        plain_report = case.simulate(self.dir, "xray").file(".xray").read_text("ascii")
        for feature, read, expected in (
                ("threads=2", count_frames, 2), ("clock", read_first_ticks, 8000),
                ("startup", list_top_level_names, ["stmt1_L1"] * 2),
                ("local-ids", has_dense_addresses, True),
                ("callers", sum_ticks_without_scopes, 16000), ("call-variants", count_sends, 2)):
            with self.subTest(feature):
                run = reader_fixtures.simulate(case, self.dir, "xray", feature)
                self.assertEqual(read(plain_report), expected)
                self.assertNotEqual(read(run.file(".xray").read_text("ascii")), expected)
