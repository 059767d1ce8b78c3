"""--instrument: the option, its keys in truth, and its Paraver and Chrome traces."""

import functools
import gzip
import json
import unittest
from collections import Counter, defaultdict

import chrome_totals
import extrae
import harness
import prv
import span_formats
import test_chrome
import trace_totals
from trace_totals import FEATURES, SOLVER, SOLVER_CASE, get_expected_totals

SEND_NAMES = ("MPI_Send", "MPI_Isend")


@functools.cache
def simulate(features, case=SOLVER_CASE):
    """Writes paraver, chrome and truth; without --instrument if `features` is empty."""
    directory = harness.make_temp_directory(unittest.addModuleCleanup)
    options = [f"--instrument={features}"] if features else []
    return case.simulate(directory, "paraver,chrome", *options)


@functools.cache
def read_paraver(features, case=SOLVER_CASE):
    return extrae.read_trace(simulate(features, case).file(".prv"))


@functools.cache
def read_chrome(features, case=SOLVER_CASE):
    return chrome_totals.read_trace(simulate(features, case).file(".json"))


def list_fixtures():
    """Returns (features, case): every case with all features, and one case with each alone."""
    return [*(("all", case) for case in trace_totals.list_cases()),
            *((feature, SOLVER_CASE) for feature in (*FEATURES, "threads=1", "all,threads=9"))]


class Option(harness.TestCase):
    def test_rejects_invalid_values(self):
        for value, message in (("", "the list is empty"), ("thread=2", "did you mean 'threads'"),
                               ("threads=0", "from 1 to 1024"), ("threads=1025", "from 1 to 1024"),
                               ("threads=", "from 1 to 1024"), ("clock=1", "takes no value"),
                               ("clock,clock", "given twice"), ("clock,", "feature")):
            with self.subTest(value):
                process = self.run_ncsim("--program=all tasks synchronize",
                                         f"--instrument={value}", status=2)
                self.assertIn("--instrument: ", process.stderr)
                self.assertIn(message, process.stderr)
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_rejects_too_many_threads_in_all(self):
        process = self.run_ncsim("--program=all tasks synchronize", "--tasks=16385",
                                 "--instrument=threads=1024", status=2)
        self.assertIn("exceeds the limit of 16,777,216 threads", process.stderr)

    def test_rejects_feature_that_no_selected_format_expresses(self):
        for backends, value in (("events,truth", "threads"), ("events", "all"), ("svg", "clock")):
            process = self.run_ncsim("--program=all tasks synchronize", f"--backend={backends}",
                                     f"--instrument={value}", status=2)
            self.assertRegex(process.stderr, "no selected trace format can express .* paraver")

    def test_leaves_other_formats_unchanged(self):
        outputs = [self.simulate(SOLVER, "paraver,events", *options).file(".csv").read_bytes()
                   for options in ([], ["--instrument=all"])]
        self.assertEqual(*outputs)

    def test_truth_alone_equals_truth_beside_a_trace(self):
        run = SOLVER_CASE.simulate(self.dir, "", "--instrument=all")
        self.assertEqual(run.truth, simulate("all").truth)

    def test_pipes_compression_and_threads_give_the_same_bytes(self):
        harness.require_feature("gzip")
        for backend, extension in (("paraver", ".prv"), ("chrome", ".json")):
            process = self.run_ncsim("solver.ncptl", *SOLVER_CASE.args, "--instrument=all",
                                     f"--backend={backend}", "--output=-", "--compress=gzip",
                                     "--threads=3", cwd=simulate("all").stem.parent, encoding=None)
            self.assertEqual(gzip.decompress(process.stdout),
                             simulate("all").file(extension).read_bytes())

    def test_trace_size_counts_the_instrumented_bytes(self):
        for backend, extension in (("paraver", ".prv"), ("chrome", ".json")):
            run = self.simulate("all tasks compute for 1 microsecond then all tasks synchronize",
                                backend, "--instrument=all", "--trace-size=2M")
            self.assertAlmostEqual(run.file(extension).stat().st_size / 2**21, 1, delta=0.02)


class Truth(harness.TestCase):
    def test_earlier_keys_are_unchanged(self):
        for case in trace_totals.list_cases():
            plain, instrumented = (dict(simulate(features, case).truth, command=None)
                                   for features in ("", "all"))
            del instrumented["instrument"]
            self.assertEqual(instrumented, plain, case.name)

    def test_totals_of_a_small_pattern(self):
        run = self.simulate("""for 2 repetitions region "a" {
            all tasks t compute for 3 + t microseconds then
            task 0 sends a message to task 1 }""", "", "--tasks=2", "--instrument=startup,callers")
        totals = get_expected_totals(run.truth)
        # Task 0 ends at 2 * (3 + 1) us and task 1 at 2 * (4 + 1) us.
        self.assertEqual(totals.compute_ns, {(0, 0): 6000, (1, 0): 8000})
        self.assertEqual(+totals.call_ns,
                         {"MPI_Send": 2000, "MPI_Recv": 2000, "MPI_Finalize": 2000})
        self.assertEqual(totals.inclusive_ns, {"main": 20000, "stmt1_L1": 18000, "loop_L1": 18000,
                                               "a": 18000, "compute_L2": 14000})
        self.assertEqual(+totals.exclusive_ns, {"compute_L2": 14000})
        self.assertEqual(totals.stacks,
                         {(("a", 3), ("loop_L1", 1), ("stmt1_L1", 1), ("main", 1)): 4})

    def test_thread_0_takes_the_stated_time_and_the_others_a_share(self):
        times = get_expected_totals(simulate("all").truth).compute_ns
        for task in range(3):
            master, *workers = (times[task, thread] for thread in range(4))
            self.assertEqual(master, 12 * (20 + 7 * task) * 1000)
            self.assertEqual(len({time for time in workers if master / 2 <= time < master}), 3)

    def test_counters_are_proportional_to_computation(self):
        answers = simulate("all").truth["instrument"]
        for name, total in answers["counters"].items():
            self.assertEqual(total, sum(row["counters"][name] for row in answers["per_thread"]))
            master, *workers = answers["per_thread"][:4]
            rate = master["counters"][name] / master["compute_ns"]
            self.assertGreater(rate, 0)
            for row in workers:
                self.assertAlmostEqual(row["counters"][name], rate * row["compute_ns"], delta=2)

    def test_seed_selects_threads_counters_clock_and_variants(self):
        first = simulate("all").truth["instrument"]
        second = SOLVER_CASE.simulate(self.dir, "", "--instrument=all", "--seed=2").truth
        for key in ("per_thread", "counters", "clock", "calls"):
            self.assertNotEqual(first[key], second["instrument"][key])


class Paraver(harness.TestCase):
    def test_totals_match_truth(self):
        for features, case in list_fixtures():
            with self.subTest(f"{case.name} {features}"):
                self.assertEqual(extrae.sum_totals(read_paraver(features, case)).to_dict(),
                                 get_expected_totals(simulate(features, case).truth).to_dict())

    def test_records_are_sorted_and_labeled_and_states_are_contiguous(self):
        for features, case in list_fixtures():
            with self.subTest(f"{case.name} {features}"):
                trace, ends = read_paraver(features, case), Counter()
                times = [record.time for record in trace.records]
                self.assertEqual(times, sorted(times))
                for state in trace.filter_records(extrae.State):
                    self.assertTrue(ends[state.thread] <= state.time < state.end, state)
                    self.assertTrue(state.thread[1] or state.time == ends[state.thread], state)
                    ends[state.thread] = state.end
                for event_type, value in {pair for event in trace.filter_records(extrae.Event)
                                          for pair in event.pairs}:
                    self.assertIn(value, trace.value_labels[event_type] or [value])
                for event, _, communicator in trace.list_values(prv.COMMUNICATOR):
                    self.assertIn(event.thread[0], trace.communicators[communicator])

    def test_messages_keep_their_times(self):
        for case in trace_totals.list_cases():
            plain, instrumented = (
                sorted(read_paraver(features, case).filter_records(extrae.Message))
                for features in ("", "all"))
            self.assertEqual(instrumented, plain, case.name)

    def test_send_modes_obey_the_posting_of_the_receive(self):
        modes = Counter()
        for trace in (read_paraver("all", trace_totals.find_case("flushes")), read_paraver("all")):
            for state, call, message in zip(trace.records, trace.records[1:], trace.records[2:]):
                if isinstance(message, extrae.Message):
                    name = trace.value_labels[prv.POINT_TO_POINT][call.pairs[0][1]]
                    modes[name] += 1
                    deadline = {"MPI_Rsend": call.time, "MPI_Ssend": state.end}.get(name)
                    self.assertTrue(deadline is None or message.receive_posted <= deadline, name)
        self.assertEqual(modes.keys(), {*SEND_NAMES, "MPI_Ssend", "MPI_Bsend", "MPI_Rsend",
                                        "MPI_Sendrecv"})

    def test_raw_clock_has_the_origin_and_the_offset_of_the_node(self):
        case = trace_totals.find_case("nodes")
        clock, trace = simulate("all", case).truth["instrument"]["clock"], read_paraver("all", case)
        self.assertEqual(clock["origin_ticks"] * 10**9,
                         clock["origin_ns"] * clock["ticks_per_second"])
        self.assertEqual(len(set(clock["node_offsets_ns"])), 2)
        readings = trace.list_values(extrae.RAW_CLOCK)
        self.assertEqual(len(readings), 8)
        for event, _, value in readings:
            self.assertEqual(value - event.time - clock["origin_ns"],
                             clock["node_offsets_ns"][trace.nodes[event.thread[0]]])

    def test_deep_stacks_and_unusual_names(self):
        run = self.simulate(span_formats.make_nested_pattern(120), "paraver", "--instrument=all")
        stacks = extrae.sum_totals(extrae.read_trace(run.file(".prv"))).stacks
        self.assertEqual(stacks,
                         {stack[:100]: count
                          for stack, count in get_expected_totals(run.truth).stacks.items()})
        run = self.simulate(span_formats.NAMED_REGIONS, "paraver,chrome", "--instrument=all")
        names = extrae.sum_totals(extrae.read_trace(run.file(".prv"))).region_counts
        self.assertLessEqual({names.callgrind for names in span_formats.REGION_NAMES}, names.keys())
        totals = chrome_totals.sum_totals(chrome_totals.read_trace(run.file(".json")))
        self.assertEqual(totals.stacks, get_expected_totals(run.truth).stacks)


class ParaverNodes(harness.TestCase):
    def test_header_cpus_and_rows_follow_the_placement(self):
        (self.dir / "nodes.csv").write_text("task,node\n0,2\n1,0\n2,2\n3,2\n")
        for options, thread_count in (([], 1), (["--instrument=threads=2"], 2)):
            run = self.simulate(SOLVER, "paraver", "--tasks=4", "--node=tasks=3",
                                "--placement=nodes.csv", *options)
            trace = extrae.read_trace(run.file(".prv"))
            self.assertEqual(trace.nodes, [2, 0, 2, 2])
            self.assertEqual(trace.nodes, [row["node"] for row in run.truth["per_task"]])
            self.assertEqual(trace.cpu_counts, [thread_count, 1, 3 * thread_count])
            self.assertEqual([trace.cpus[task, 0] for task in range(4)],
                             [3, 1, 4, 5] if thread_count == 1 else [4, 1, 6, 8])
            rows = run.file(".row").read_text().split("\n\n")[0].splitlines()[1:]
            self.assertEqual(rows, ["Task 1", "Unused", "Task 0", "Task 2", "Task 3"]
                             if thread_count == 1 else
                             [f"{cpu}.node{node}" for cpu, node in enumerate("001222222", 1)])


def get_event_family(event_type):
    """Hardware counters, callers and caller lines are a family each; any other type is its own."""
    return event_type // 1000000 * 1000000 if event_type // 1000000 in (42, 70, 80) else event_type


def take_census(trace):
    census = {f"record {type(record).__name__}" for record in trace.records}
    census |= {f"state {state.state}" for state in trace.filter_records(extrae.State)}
    event_types = {pair[0] for event in trace.filter_records(extrae.Event) for pair in event.pairs}
    census |= {f"type {get_event_family(event_type)}" for event_type in event_types}
    return census | {trace.value_labels[event_type][value]
                     for _, event_type, value in trace.list_values(*extrae.CALL_TYPES)}


class RecordedExtraeTrace(harness.TestCase):
    def test_each_kind_is_produced_or_documented(self):
        recorded = extrae.read_trace(harness.require_recorded_file("traces/epoch_4proc.prv.gz"))
        produced = read_paraver("all")
        manual = (harness.ROOT / "docs/fixtures.md").read_text(encoding="utf-8")
        recorded_kinds = take_census(recorded)
        self.assertGreater(len(recorded_kinds), 40)
        for kind in sorted(recorded_kinds - take_census(produced)):
            self.assertRegex(manual, rf"(?m)^\| Extrae \|[^|]*\b{kind}\b[^|]*\| \w")
        for event_type in recorded.type_labels.keys() & produced.type_labels.keys():
            self.assertEqual(produced.type_labels[event_type], recorded.type_labels[event_type])
        for event_type in extrae.CALL_TYPES:
            for value, label in produced.value_labels[event_type].items():
                self.assertEqual(recorded.value_labels[event_type].get(value, label), label)


def sum_by_thread(table, heading=None):
    totals = Counter()
    for (thread, column), value in table.items():
        totals[thread] += value if heading in (None, column) else 0
    return +totals


class ParaverTools(harness.TestCase):
    def test_paramedir_finds_truth(self):
        harness.require_tool("paramedir")
        for case in trace_totals.list_cases()[:3]:
            run = simulate("all", case)
            expected = get_expected_totals(run.truth)
            sizes, parallel, instructions, calls, functions = prv.run_paramedir(
                run.file(".prv"), "message-bytes", "parallel-time", "instructions", "call-time",
                "function-time")
            self.assertEqual(sum(sizes.values()), run.truth["bytes"])
            self.assertEqual(sum_by_thread(parallel), expected.compute_ns)
            self.assertEqual(sum_by_thread(instructions),
                             {key[:2]: value for key, value in expected.counters.items()
                              if key[2] == "PAPI_TOT_INS"})
            for name, time in (+expected.call_ns).items():
                self.assertEqual(sum(sum_by_thread(calls, name).values()), time, name)
            # A function is innermost during its exclusive time and its MPI calls.
            self.assertEqual(sum(sum_by_thread(functions, "step").values()),
                             expected.inclusive_ns["step"] - expected.inclusive_ns["solve"])
            self.assertEqual(sum(sum_by_thread(functions, "compute_L2").values()),
                             expected.exclusive_ns["compute_L2"])

    def test_pypop_finds_truth(self):
        python = harness.require_tool("python3-pypop")
        run = SOLVER_CASE.simulate(self.dir, "paraver", "--instrument=all")
        process = harness.run_command(python, test_chrome.SCRIPT_DIRECTORY / "read_pypop.py",
                                      run.file(".prv"))
        times = [row["compute_ns"] for row in run.truth["instrument"]["per_thread"]]
        self.assertEqual(json.loads(process.stdout), {
            "threads": [4] * 4, "running_ns": times,
            "counters": run.truth["instrument"]["counters"],
            "parallel_region_count": 4 * 12 + 1, "parallel_compute_ns": sum(times)})


class Chrome(harness.TestCase):
    def test_totals_match_truth(self):
        for features, case in list_fixtures():
            with self.subTest(f"{case.name} {features}"):
                trace, truth = read_chrome(features, case), simulate(features, case).truth
                self.assertEqual(chrome_totals.sum_totals(trace).to_dict(),
                                 get_expected_totals(truth).to_dict())
                self.assertEqual(
                    min(event["ts"] for event in trace["traceEvents"] if "ts" in event),
                    truth["instrument"]["clock"]["origin_ns"])
                requests = [sorted((event["pid"], event["id"], event["name"])
                                   for event in chrome_totals.filter_events(trace, ph=phase))
                            for phase in "be"]
                self.assertEqual(*requests)

    def test_derived_datatypes_match_truth(self):
        count = sum("datatype" in event.get("args", {})
                    for event in read_chrome("call-variants")["traceEvents"])
        self.assertGreater(count, 0)
        self.assertEqual(count, simulate("all").truth["instrument"]["derived_datatype_calls"])

    def test_areas_under_pcie_and_nic_counters_are_the_bytes(self):
        for case in trace_totals.list_cases()[:3]:
            trace, truth = read_chrome("all", case), simulate("all", case).truth
            for direction in ("Tx", "Rx"):
                pcie = chrome_totals.filter_events(trace, name="PCIe_post")
                nic = chrome_totals.filter_events(trace, name=f"Port 0/{direction}")
                self.assertAlmostEqual(chrome_totals.integrate_counter(pcie, direction) * 2**20,
                                       truth["bytes"], delta=10)
                self.assertAlmostEqual(
                    chrome_totals.integrate_counter(nic, f"{direction} Packets") * 4096,
                    truth["instrument"]["internode_bytes"], delta=10)

    def test_perfetto_finds_truth(self):
        cases = trace_totals.list_cases()
        runs = [simulate("all", case) for case in cases[:6] + cases[-6:]]
        traces = test_chrome.query_perfetto(*(run.file(".json") for run in runs), queries={
            "errors": test_chrome.QUERIES["errors"],
            "flows": "SELECT count(*) FROM flow",
            "origin": "SELECT min(ts) FROM slice",
            "slices": "SELECT process.name, thread.name, slice.name, dur, "
                      "(SELECT total(dur) FROM slice AS child WHERE child.parent_id = slice.id), "
                      "ifnull(extract_arg(slice.arg_set_id, 'args.delay_ns'), 0) "
                      f"FROM slice {test_chrome.JOIN_THREAD} "
                      "WHERE category NOT IN ('msg', 'tracer')",
            "counters": "SELECT process.name, track.name, max(value) FROM counter "
                        "JOIN process_counter_track AS track ON track_id = track.id "
                        "JOIN process USING (upid) WHERE track.name GLOB 'Thread*' GROUP BY 1, 2"})
        for run, trace in zip(runs, traces, strict=True):
            with self.subTest(run.case.name):
                expected = get_expected_totals(run.truth)
                totals = trace_totals.Totals(stacks=expected.stacks, scalars=expected.scalars)
                for process, thread, name, duration, callee_ns, delay in trace["slices"]:
                    index = 0 if thread == "program" else int(thread.split()[1])
                    if index == 0:
                        totals.add_function(name, duration, callee_ns)
                    if name.startswith("compute_L"):
                        totals.compute_ns[int(process.split()[1]), index] += duration - delay
                for process, track, value in trace["counters"]:
                    _, thread, name = track.split()
                    totals.counters[int(process.split()[1]), int(thread), name] = value
                self.assertEqual(totals.to_dict(), expected.to_dict())
                self.assertEqual((trace["errors"], trace["flows"], trace["origin"]),
                                 ([], [[run.truth["messages"]]],
                                  [[run.truth["instrument"]["clock"]["origin_ns"]]]))


class ChromePorts(harness.TestCase):
    INCAST = "tasks t such that t > 0 send a 256K byte message to task 0"

    def test_counters_match_the_analysis(self):
        for keys, series in (("flow-control=pause", "Paused(%)"),
                             ("flow-control=none,buffer=64KiB", "Drops"),
                             ("congestion-control=dctcp,ecn=4", "Marks")):
            run = self.simulate(self.INCAST, "chrome,analysis", "--tasks=5",
                                f"--network=star,model=packet,eager=1M,{keys}")
            totals = json.loads(run.file(".analysis.json").read_text())["packets"]
            ports = defaultdict(list)
            for event in chrome_totals.read_trace(run.file(".json"))["traceEvents"]:
                if "Queue(B)" in event.get("args", {}):
                    ports[event["name"]].append(event)

            def get_maxima(key):
                return [max(event["args"][key] for event in events) for events in ports.values()]

            self.assertGreater(max(get_maxima(series)), 0, series)
            self.assertEqual(
                (max(get_maxima("Queue(B)")), sum(get_maxima("Marks")), sum(get_maxima("Drops"))),
                (totals["peak_queue_bytes"], totals["marks"], totals["drops"]))
            for events in ports.values():
                times = [event["ts"] for event in events]
                self.assertEqual(times, sorted(set(times)))
                self.assertEqual(events[-1]["args"]["Queue(B)"], 0)


# Each naive reader makes one assumption. It returns its result and the right answer.

def sum_running_time_ignoring_threads(trace, truth):
    return (sum(state.end - state.time for state in trace.filter_records(extrae.State)
                if state.state == extrae.RUNNING),
            sum(row["state_ns"]["running"] for row in truth["per_task"]))


def take_counters_as_cumulative(trace, truth):
    last_values = {event.thread: value
                   for event, _, value in trace.list_values(extrae.INSTRUCTIONS)}
    return sum(last_values.values()), truth["instrument"].get("counters", {}).get("PAPI_TOT_INS", 0)


def take_each_caller_event_as_a_call(trace, truth):
    return (len(trace.list_values(*range(extrae.CALLER, extrae.CALLER + 100))),
            sum(row["count"] for row in truth["instrument"].get("callers", ())))


def take_all_mpi_time_as_communication(trace, truth):
    return (sum(extrae.sum_totals(trace).call_ns.values()),
            sum(row["end_ns"] - row["state_ns"]["running"] for row in truth["per_task"]))


def take_raw_clocks_as_synchronized(trace, truth):
    readings = [value for event, _, value in trace.list_values(extrae.RAW_CLOCK) if event.time == 0]
    return max(readings, default=0) - min(readings, default=0), 0


def index_function_labels_by_value(trace, truth):
    labels = list(trace.value_labels[prv.USER_FUNCTION].values())
    return (sum(labels[value:value + 1] == ["solve"]
                for _, _, value in trace.list_values(prv.USER_FUNCTION)),
            get_expected_totals(truth).region_counts["solve"])


def count_only_standard_sends(trace, truth):
    return sum(extrae.sum_totals(trace).call_counts[name] for name in SEND_NAMES), truth["messages"]


def sum_chrome_computation_ignoring_threads(trace, truth):
    times = defaultdict(int)
    for event in trace["traceEvents"]:
        if event["name"].startswith("compute_L"):
            times[event["pid"]] += {"B": -event["ts"], "E": event["ts"]}.get(event["ph"],
                                                                             event.get("dur", 0))
    return list(times.values()), [row["state_ns"]["running"] for row in truth["per_task"]]


def read_only_first_chrome_series(trace, truth):
    last_values = {(event["pid"], event["name"]): next(iter(event["args"].values()))
                   for event in chrome_totals.filter_events(trace, ph="C")}
    return sum(last_values.values()), sum(truth["instrument"].get("counters", {}).values())


def ignore_parents_of_chrome_frames(trace, truth):
    return (sum("sf" in event for event in trace["traceEvents"]),
            sum(row["count"] * len(row["stack"]) for row in truth["instrument"].get("callers", ())))


def take_all_chrome_mpi_time_as_communication(trace, truth):
    return (sum(chrome_totals.sum_totals(trace).call_ns.values()),
            sum(row["end_ns"] - row["state_ns"]["running"] for row in truth["per_task"]))


def take_chrome_origin_as_zero(trace, truth):
    return max(event.get("ts", 0) for event in trace["traceEvents"]), truth["end_ns"]


def derive_task_from_chrome_pid(trace, truth):
    counts = Counter(event["pid"] - 1
                     for event in chrome_totals.filter_events(trace, name="depart"))
    return [counts[row["task"]] for row in truth["per_task"]], \
        [row["messages_sent"] for row in truth["per_task"]]


def count_only_standard_chrome_sends(trace, truth):
    counts = chrome_totals.sum_totals(trace).call_counts
    return sum(counts[name] for name in SEND_NAMES), truth["messages"]


class NaiveReaders(harness.TestCase):
    def check_readers(self, read_trace, *readers):
        """The reader of each feature is right on a trace without it, and wrong on one with it."""
        for feature, reader in zip(FEATURES, readers, strict=True):
            with self.subTest(feature):
                self.assertEqual(*reader(read_trace("threads=1"), simulate("threads=1").truth))
                self.assertNotEqual(*reader(read_trace(feature), simulate(feature).truth))

    def test_paraver(self):
        self.check_readers(read_paraver, sum_running_time_ignoring_threads,
                           take_counters_as_cumulative, take_each_caller_event_as_a_call,
                           take_all_mpi_time_as_communication, take_raw_clocks_as_synchronized,
                           index_function_labels_by_value, count_only_standard_sends)

    def test_chrome(self):
        self.check_readers(read_chrome, sum_chrome_computation_ignoring_threads,
                           read_only_first_chrome_series, ignore_parents_of_chrome_frames,
                           take_all_chrome_mpi_time_as_communication, take_chrome_origin_as_zero,
                           derive_task_from_chrome_pid, count_only_standard_chrome_sends)
