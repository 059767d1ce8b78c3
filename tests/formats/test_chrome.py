"""Chrome traces, read by Perfetto's trace processor, Chrome DevTools' engine and speedscope."""

import collections
import functools
import json
import os
import re
import unittest
from pathlib import Path

import harness
import span_formats

SCRIPT_DIRECTORY = Path(__file__).parent
JOIN_THREAD = "JOIN thread_track ON track_id = thread_track.id JOIN thread USING (utid) " \
            "JOIN process USING (upid)"
QUERIES = {
    "errors": "SELECT name FROM stats WHERE value AND (severity != 'info' OR name GLOB 'flow*')",
    "threads": "SELECT process.name, thread.name FROM thread JOIN process USING (upid) "
               "WHERE pid ORDER BY pid, tid",
    "slices": "SELECT pid - 1, category, slice.name, ts, ts + dur, depth, "
              "extract_arg(slice.arg_set_id, 'args.line') "
              f"FROM slice {JOIN_THREAD} WHERE thread.name = 'program' ORDER BY slice.id",
    "requests": "SELECT pid - 1, slice.name, ts, ts + dur FROM slice "
                "JOIN process_track ON track_id = process_track.id JOIN process USING (upid)",
    "markers": "SELECT slice.id, slice.name, pid - 1, ts, "
               "extract_arg(slice.arg_set_id, 'args.bytes') "
               f"FROM slice {JOIN_THREAD} WHERE thread.name = 'messages'",
    "flows": "SELECT slice_out, slice_in FROM flow",
    "counters": "SELECT pid - 1, track.name, ts, value FROM counter "
                "JOIN process_counter_track AS track ON track_id = track.id "
                "JOIN process USING (upid) ORDER BY ts",
}
BYTES_PER_NS = 2**20 / 1e9  # at 1 MB/s
SPEEDSCOPE_CASES = ("edge-zero-cost", "edge-picoseconds", "edge-nanoseconds", "edge-repeated",
                    "edge-async-collectives", "edge-nested-regions", "edge-named-regions")
LOOPS_ON_ONE_LINE = """for 2 repetitions {
  for 3 repetitions all tasks synchronize } then for 2 repetitions all tasks synchronize then
all tasks reduce an integer"""

Flow = collections.namedtuple("Flow", "sender receiver bytes departed arrived")


@functools.cache
def get_runs():
    return span_formats.simulate_all(unittest.addModuleCleanup, "chrome")


def run_node_script(script, *arguments):
    # --liftoff-only: optimizing the WebAssembly costs more time than it saves.
    process = harness.run_command(harness.require_tool("node"), "--liftoff-only",
                                  SCRIPT_DIRECTORY / script, *arguments)
    errors = re.sub("Loading trace.*", "", process.stderr).strip()
    assert not errors, errors[:2000]
    return [json.loads(line) for line in process.stdout.split("\n") if line]


def query_perfetto(*traces, queries=QUERIES):
    """Runs `queries` on each trace, with the Perfetto UI build found under NCSIM_PERFETTO."""
    root = os.environ.get("NCSIM_PERFETTO")
    wasm_path = root and next(Path(root).rglob("trace_processor.wasm"), None)
    if not wasm_path:
        raise unittest.SkipTest("needs Perfetto")
    return run_node_script("perfetto.mjs", wasm_path.parent, json.dumps(queries), *traces)


def read_events(run):
    return json.loads(run.file(".json").read_text(encoding="utf-8"))["traceEvents"]


def extract_flows(trace):
    markers = {key: marker for key, *marker in trace["markers"]}
    flows = []
    for start, finish in trace["flows"]:
        (depart, sender, departed, size), (arrive, receiver, arrived, _) = \
            markers.pop(start), markers.pop(finish)
        assert (depart, arrive) == ("depart", "arrive")
        flows.append(Flow(sender, receiver, size, departed, arrived))
    assert not markers
    return flows


def extract_counter_series(trace):
    series = collections.defaultdict(list)
    for process, name, time, value in trace["counters"]:
        series[process, name].append((time, value))
    return series


def extract_slices(events):
    """Returns [task, category, name, start, end] for the program threads, in nanoseconds."""
    slices, stack = [], []
    for event in events:
        if event.get("cat") in ("stmt", "loop", "region", "op"):
            start = round(event["ts"] * 1000)
            if event["ph"] == "E":
                stack.pop()[-1] = start
                continue
            end = start + round(event.get("dur", 0) * 1000)
            slices.append([event["pid"] - 1, event["cat"], event["name"], start, end])
            if event["ph"] == "B":
                stack.append(slices[-1])
    assert not stack
    return slices


def integrate_samples(samples):
    return sum(value * (end - start) for (start, value), (end, _) in zip(samples, samples[1:]))


def derive_requests(task, operations, end):
    """An asynchronous operation lasts until the end of the next await."""
    for operation in reversed(operations):
        if operation.kind == "await":
            end = operation.end
        elif operation.kind.startswith("i"):
            yield [task, operation.kind, operation.start, end]


class Perfetto(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.traces = query_perfetto(*(run.file(".json") for run in get_runs()))

    def check_each_trace(self, check_trace):
        for run, trace in zip(get_runs(), self.traces, strict=True):
            with self.subTest(run.case.name):
                check_trace(run, trace)

    def test_imports_without_error_and_names_the_tracks(self):
        def check_trace(run, trace):
            self.assertEqual(trace["errors"], [])
            self.assertEqual(trace["threads"], [[f"task {task}", thread]
                                                for task in range(run.truth["tasks"])
                                                for thread in ("program", "messages")]
                             + [["AI Core Utilization", "counters"]]
                             + [["Ports", "counters"]] * (run.case.network == "packet"))
        self.check_each_trace(check_trace)

    def test_each_operation_has_a_slice(self):
        def check_trace(run, trace):
            actual = [[] for _ in run.truth["per_task"]]
            for task, category, name, start, end, _, line in trace["slices"]:
                if category == "op":
                    actual[task].append((name, line, start, end))
            self.assertEqual(actual, [[op[:4] for op in ops]
                                      for ops in span_formats.read_operations(run)])
            for slices, totals in zip(actual, run.truth["per_task"]):
                span_formats.assert_state_times(self, [(s[0], s[3] - s[2]) for s in slices], totals)
            span_formats.assert_collective_counts(
                self, [[name for name, *_ in slices] for slices in actual], run)
        self.check_each_trace(check_trace)

    def test_slices_nest_as_statement_loop_operation(self):
        def check_trace(_, trace):
            stacks = collections.defaultdict(list)
            for task, category, name, start, end, depth, _ in trace["slices"]:
                stack = stacks[task]
                del stack[depth:]
                # An empty statement is an instant, which cannot enclose its empty children.
                if category == "stmt" or start < end:
                    self.assertEqual(category == "stmt", depth == 0, (task, name, start))
                self.assertLessEqual(start, end)
                if stack:
                    self.assertNotEqual(stack[-1][0], "op", (task, name, start))
                    self.assertTrue(stack[-1][1] <= start and end <= stack[-1][2])
                stack.append((category, start, end))
        self.check_each_trace(check_trace)

    def test_region_slices_have_exact_names_and_durations(self):
        runs = get_runs()
        trace = self.traces[runs.index(span_formats.find_run(runs, "named-regions"))]
        self.assertEqual([(name, end - start) for task, category, name, start, end, _, _
                          in trace["slices"] if (task, category) == (0, "region")],
                         [(names.text, 1000 * (line + 1))
                          for line, names in enumerate(span_formats.REGION_NAMES, 1)])

    def test_each_message_has_a_flow(self):
        def check_trace(run, trace):
            flows = extract_flows(trace)
            self.assertEqual(len(flows), run.truth["messages"])
            self.assertEqual(sum(flow.bytes for flow in flows), run.truth["bytes"])
            sends = [(task, op.peer, op.bytes, op.start)
                     for task, ops in enumerate(span_formats.read_operations(run)) for op in ops
                     if op.kind in ("send", "isend") and op.message]
            for flow, send in zip(sorted(flows), sorted(sends), strict=True):
                self.assertEqual(flow[:3], send[:3])
                self.assertTrue(send[3] <= flow.departed <= flow.arrived <= run.truth["end_ns"])
        self.check_each_trace(check_trace)

    def test_requests_last_until_their_await(self):
        def check_trace(run, trace):
            expected = [request for task, ops in enumerate(span_formats.read_operations(run))
                        for request in derive_requests(task, ops, int(run.truth["end_ns"]))]
            self.assertEqual(sorted(row for row in trace["requests"] if row[1] != "multicast"),
                             sorted(expected))
            self.assertTrue(all(start <= end for _, _, start, end in trace["requests"]))
        self.check_each_trace(check_trace)

    def test_rate_counters_integrate_to_bytes_transferred(self):
        def check_trace(run, trace):
            expected_bytes = collections.Counter()
            for flow in extract_flows(trace):
                if flow.bytes and flow.arrived > flow.departed:
                    expected_bytes[flow.sender, "Tx Tx(MB/s)"] += flow.bytes
                    expected_bytes[flow.receiver, "Rx Rx(MB/s)"] += flow.bytes
            rates = {key: value for key, value in extract_counter_series(trace).items()
                     if "MB/s" in key[1]}
            self.assertEqual(rates.keys(), expected_bytes.keys())
            tolerance = 0.001 * BYTES_PER_NS * run.truth["end_ns"]
            for key, samples in rates.items():
                self.assertAlmostEqual(integrate_samples(samples) * BYTES_PER_NS,
                                       expected_bytes[key],
                                       delta=tolerance + 1e-12 * expected_bytes[key])
                self.assertEqual(len(dict(samples)), len(samples))
                self.assertEqual(samples[-1][1], 0)
        self.check_each_trace(check_trace)

    def test_utilization_integrates_to_compute_time(self):
        def check_trace(run, trace):
            tasks, series = run.truth["tasks"], extract_counter_series(trace)
            cores = [series[tasks, f"Core {task} Utilization(%)"] for task in range(tasks)]
            average = series[tasks, "Average Utilization(%)"]
            tolerance = 1e-5 * run.truth["end_ns"]
            for samples in (*cores, average):
                self.assertEqual((samples[0][0], samples[-1][1]), (0, 0))
                self.assertTrue(all(0 <= value <= 100 for _, value in samples))
            self.assertAlmostEqual(integrate_samples(average) / 100,
                                   sum(map(integrate_samples, cores)) / 100 / tasks,
                                   delta=2 * tolerance)
            for samples, ops in zip(cores, span_formats.read_operations(run)):
                running = sum(op.end - op.start
                              for op in ops if op.kind not in span_formats.STATE_BY_KIND)
                self.assertLessEqual(integrate_samples(samples) / 100, running + tolerance)
                # Only under LogGOPS can a computation wait for its processor.
                if not any("loggops" in argument for argument in run.case.args):
                    self.assertAlmostEqual(integrate_samples(samples) / 100, running,
                                           delta=tolerance)
        self.check_each_trace(check_trace)

    def test_sample_has_expected_events_plain_and_gzipped(self):
        harness.require_feature("gzip")
        for name in ("run.json", "run.json.gz"):
            self.run_ncsim("-", "--comp-time=3", "-o", name, input=span_formats.SAMPLE)
        trace, gzipped = query_perfetto(self.dir / "run.json", self.dir / "run.json.gz")
        self.assertEqual(gzipped, trace)
        self.assertEqual([row[2:6] for row in trace["slices"] if row[0] == 0], [
            ["stmt1_L1", 0, 8000, 0], ["loop_L1", 0, 8000, 1],
            ["compute", 0, 3000, 2], ["send", 3000, 4000, 2],
            ["compute", 4000, 7000, 2], ["send", 7000, 8000, 2]])
        self.assertEqual(extract_flows(trace), [(0, 1, 1024, 3000, 4000), (0, 1, 1024, 7000, 8000)])
        series = extract_counter_series(trace)
        rates = [(3000, 976.562), (4000, 0), (7000, 976.562), (8000, 0)]
        self.assertEqual((series[0, "Tx Tx(MB/s)"], series[1, "Rx Rx(MB/s)"]), (rates, rates))
        self.assertEqual(series[2, "Core 0 Utilization(%)"], [
            (0, 100), (2960, 50), (3040, 0), (4000, 100), (6960, 50), (7040, 0)])

    def test_summary_warns_when_nesting_exceeds_perfetto_limit(self):
        runs = [harness.Case(f"deep{depth}", text=span_formats.make_nested_pattern(depth))
                .simulate(self.dir, "chrome") for depth in (254, 255)]
        traces = query_perfetto(*(run.file(".json") for run in runs))
        self.assertEqual([[row[5] for row in trace["slices"] if row[1] == "op"] == [depth] * 2
                          for trace, depth in zip(traces, (254, 255))], [True, False])
        self.assertEqual(["nested more than" in run.stderr for run in runs], [False, True])

    def test_imports_multi_block_gzip_trace(self):
        harness.require_feature("gzip")
        self.run_ncsim("--program=task 0 sends 5000 8 byte messages to task 1", "-o", "run.json.gz")
        [trace] = query_perfetto(self.dir / "run.json.gz")
        self.assertEqual((trace["errors"], len(extract_flows(trace))), ([], 5000))


class DevTools(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        harness.require_tool("@paulirish/trace_engine")
        cls.traces = run_node_script("devtools.mjs", *(run.file(".json") for run in get_runs()))

    def test_binds_each_flow_of_nonzero_duration(self):
        for run, trace in zip(get_runs(), self.traces, strict=True):
            with self.subTest(run.case.name):
                endpoints = collections.defaultdict(list)
                for event in read_events(run):
                    if event["ph"] in "sf":
                        endpoints[event["id"]].append([event["pid"], event["ts"]])
                self.assertEqual(len(endpoints), run.truth["messages"])
                nonzero_flows = [flow for flow in endpoints.values() if flow[0][1] < flow[1][1]]
                self.assertEqual(sorted(trace["flows"]), sorted(nonzero_flows))
                self.assertEqual(len(nonzero_flows) < len(endpoints),
                                 "drops the flows" in run.stderr)

    def test_renders_regions_named_like_chrome_events(self):
        engine = harness.require_tool("@paulirish/trace_engine")
        source = (engine / "models/trace/types/TraceEvents.js").read_text(encoding="utf-8")
        names = sorted(set(re.findall(r"""['"]([A-Za-z][\w:.]+)['"]""", source)))
        self.assertIn("Paint", names)
        run = self.simulate(span_formats.make_region_pattern(names), "chrome")
        [trace] = run_node_script("devtools.mjs", run.file(".json"))
        self.assertEqual([name.removesuffix("_region") for task, category, name, _, _
                          in trace["slices"] if (task, category) == (0, "region")], names)

    def test_renders_every_slice_unless_summary_warns(self):
        for run, trace in zip(get_runs(), self.traces, strict=True):
            with self.subTest(run.case.name):
                rendered = collections.Counter((*row, round(start * 1000), round(end * 1000))
                                               for *row, start, end in trace["slices"])
                written = collections.Counter(map(tuple, extract_slices(read_events(run))))
                self.assertFalse(rendered - written)
                if "may hide some slices" in run.stderr:
                    self.assertTrue(any(row[-1] % 1000 for row in written))
                else:
                    self.assertFalse(written - rendered)


class Speedscope(harness.TestCase):
    def import_slices(self, runs):
        """Returns [task, name, start, end] of each slice, in nanoseconds, for each run."""
        for package in ("speedscope", "playwright-core"):
            harness.require_tool(package)
        traces = run_node_script("speedscope.mjs", harness.require_tool("chromium"),
                                 *(run.file(".json") for run in runs))
        return [[[int(profile.split()[1]), frame.partition(' {"')[0], round(start * 1000),
                  round(end * 1000)]
                 for profile, slices in trace.items() for frame, start, end in slices]
                for trace in traces]

    def test_ping_pong_with_empty_sends_shows_all_receive_time(self):
        run = self.simulate("task 0 sends a 1000 byte message to task 1 then "
                            "task 1 sends a 1000 byte message to task 0",
                            "chrome", "--network=star")
        [slices] = self.import_slices([run])
        self.assertEqual(sum(end - start for _, name, start, end in slices if name == "recv"),
                         6000)

    def test_time_of_each_frame_equals_time_of_its_slices(self):
        """speedscope joins equal consecutive slices, and starts each thread at its first slice."""
        cases = [case for case in span_formats.list_cases() if case.name in SPEEDSCOPE_CASES]
        self.assertEqual(len(cases), len(SPEEDSCOPE_CASES))
        cases += harness.list_random_cases(per_network=1)
        cases.append(harness.Case("loops-on-one-line", text=LOOPS_ON_ONE_LINE))
        runs = [case.simulate(self.dir, "chrome") for case in cases]
        for run, slices in zip(runs, self.import_slices(runs), strict=True):
            with self.subTest(run.case.name):
                actual, expected = collections.Counter(), collections.Counter()
                for task, name, start, end in slices:
                    actual[task, name] += end - start
                for task, _, name, start, end in extract_slices(read_events(run)):
                    expected[task, name] += end - start
                self.assertEqual(+actual, +expected)


class FileLayout(harness.TestCase):
    def test_has_one_event_per_line_and_tracks_sorted_by_time(self):
        for run in get_runs():
            with self.subTest(run.case.name):
                events = read_events(run)
                lines = run.file(".json").read_text(encoding="utf-8").splitlines()
                self.assertEqual(len(lines), len(events) + 2)
                self.assertTrue(all(line.startswith('{"name":') for line in lines[1:-1]))
                tracks = collections.defaultdict(list)
                for event in events:
                    track = event["tid"], event["ph"] == "C" and event["name"]
                    tracks[track].append(event.get("ts", -1))
                self.assertTrue(all(times == sorted(times) for times in tracks.values()))

    def test_slice_times_equal_events_table(self):
        for run in get_runs():
            with self.subTest(run.case.name):
                slices = extract_slices(read_events(run))
                self.assertEqual([(task, *rest) for task, cat, *rest in slices if cat == "op"],
                                 [(task, op.kind, op.start, op.end)
                                  for task, ops in enumerate(span_formats.read_operations(run))
                                  for op in ops])

    def test_collectives_have_root_and_size_arguments(self):
        events = read_events(span_formats.find_run(get_runs(), "block-collectives"))
        self.assertEqual([(event["name"], event["args"]) for event in events
                          if (event["pid"], event.get("cat")) == (3, "op") and event["ph"] != "E"],
                         [(kind, {"line": line, **arguments}) for line, (kind, arguments)
                          in enumerate(span_formats.BLOCK_COLLECTIVE_ARGUMENTS, 1)])

    def test_counters_have_the_key_order_of_msprof(self):
        run = self.simulate(span_formats.SAMPLE, "chrome")
        self.assertEqual({tuple(event) for event in read_events(run) if event["ph"] == "C"},
                         {("name", "ts", "pid", "tid", "args", "ph")})

    def test_deadlocked_operation_has_stuck_argument(self):
        run = self.simulate("task 0 receives a 5 byte message from task 1", "chrome", status=3)
        self.assertEqual([event["args"] for event in read_events(run) if event["name"] == "recv"],
                         [{"line": 1, "from": 1, "bytes": 5, "stuck": True}])
