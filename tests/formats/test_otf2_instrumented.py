"""OTF2 archives under --instrument and --node, read by otf2-print, the otf2 module and Pipit."""

import collections
import json
import re
import shutil
import tarfile
from pathlib import Path

import harness
import operations
from test_otf2 import Otf2TestCase, get_anchor_path

SOLVER = """for 6 repetitions {
  region "solve" { all tasks t compute for 40 + 10 * t microseconds } then
  all tasks t asynchronously send a 10 kilobyte message to task (t + 1) mod num_tasks then
  all tasks await completion then
  task 0 sends a 5 byte message to task 1 then task 1 sends a 6 byte message to task 0 then
  task 1 sends a 7 byte message to task 2 then
  tasks {0, 2} synchronize then all tasks reduce 100 doublewords }"""
SOLVER_OPTIONS = ("--tasks=3", "--network=star")


def setUpModule():
    harness.require_feature("otf2")


def profile_archives(*runs):
    """Returns the totals of each run, in the format of profile_otf2.py."""
    process = harness.run_command(harness.require_tool("python3-otf2"),
                                  Path(__file__).with_name("profile_otf2.py"),
                                  *map(get_anchor_path, runs))
    assert process.stderr == "", process.stderr
    return [json.loads(line) for line in process.stdout.splitlines()]


def print_archive(anchor_path, *options):
    return harness.run_command(harness.require_tool("otf2-print"), *options, anchor_path).stdout


def get_parallel_time(regions):
    """`regions` has the inclusive time of a thread's regions, by name."""
    return sum(time * (name.startswith("!$omp parallel") - name.startswith("!$omp implicit"))
               for name, time in regions.items())


def list_expected_regions(run):
    """Returns [count, inclusive, exclusive] by name, summed over the master threads."""
    truth = run.truth["instrument"]
    regions = {name: [call["count"], call["time_ns"], call["time_ns"]]
               for name, call in truth["calls"].items()}
    for region in truth["regions"]:
        regions[region["name"]] = [region[key] for key in ("count", "inclusive_ns", "exclusive_ns")]
    return regions


class InstrumentedTestCase(Otf2TestCase):
    def simulate_solver(self, name, *options):
        return harness.Case(name, (*SOLVER_OPTIONS, *options), text=SOLVER).simulate(self.dir,
                                                                                     "otf2")


class Truth(InstrumentedTestCase):
    def test_reference_parsers_agree_with_truth(self):
        runs = [self.simulate_solver(features, f"--instrument={features}")
                for features in ("threads=2,local-ids", "counters,callers", "clock,call-variants",
                                 "all")]
        runs.append(self.simulate("task 0 sends 1000 messages to task 1", "otf2", "--tasks=2",
                                  "--instrument=startup"))  # enough calls for a flush
        runs += [case.simulate(self.dir, "otf2", "--instrument=all")
                 for case in (harness.list_random_cases(1)[1:2] + harness.list_deadlock_cases()[:-6]
                              + operations.list_split_reduction_cases()[:1])]
        for run, profile in zip(runs, profile_archives(*runs), strict=True):
            with self.subTest(run.case.name):
                self.check_otf2_print(run)
                self.check_clock(run, profile)
                self.check_regions(run, profile["threads"])
                self.check_threads(run, profile["threads"])
                self.check_messages(run, profile["threads"])

    def check_clock(self, run, profile):
        clock = run.truth["instrument"]["clock"]
        for key in ("ticks_per_second", "origin_ticks"):
            self.assertEqual(profile[key], clock[key])
        self.assertEqual(profile["length_ticks"] * 10**9 // clock["ticks_per_second"],
                         int(run.truth["end_ns"]))
        self.assertEqual(max(thread.get("end", 0) for thread in profile["threads"]),
                         int(run.truth["end_ns"]))

    def check_regions(self, run, threads):
        truth = run.truth["instrument"]
        regions = collections.defaultdict(lambda: [0, 0, 0])
        for thread in threads:
            self.assertEqual((thread["open_regions"], thread["undeclared_events"]), ([], 0))
            for name, totals in thread["regions"].items():
                if not name.startswith("!$omp"):
                    regions[name] = list(map(sum, zip(regions[name], totals)))
        self.assertEqual(dict(regions), list_expected_regions(run))
        self.assertEqual(sum(thread["events"].get("BufferFlush", 0) for thread in threads),
                         truth["flushes"])
        expected = collections.Counter()
        for caller in truth.get("callers", []):
            expected[str([list(frame.values()) for frame in caller["stack"]])] += caller["count"]
        self.assertEqual(collections.Counter(str(stack) for thread in threads
                                             for stack in thread["call_stacks"]), expected)

    def check_threads(self, run, threads):
        truth = run.truth["instrument"]
        for thread, expected in zip(threads, truth["per_thread"], strict=True):
            self.assertEqual(thread["task"], expected["task"])
            for name, value in expected.get("counters", {}).items():
                self.assertEqual(thread["counters"].get(name, 0), value)
            if "threads" not in truth["features"]:
                continue
            time = get_parallel_time({name: totals[1]
                                      for name, totals in thread["regions"].items()})
            if expected["thread"] == 0 and run.case.network == "loggops":
                self.assertGreaterEqual(time, expected["compute_ns"])
            else:
                self.assertEqual(time, expected["compute_ns"])

    def check_messages(self, run, threads):
        sent, received = (collections.defaultdict(list) for _ in range(2))
        for thread in threads:
            for peer, size, time in thread["sent"]:
                sent[thread["task"], peer, size].append(time)
            for peer, size, time in thread["received"]:
                received[peer, thread["task"], size].append(time)
        self.assertEqual(sum(key[2] * len(times) for key, times in received.items()),
                         run.truth["bytes"])
        for key, times in sent.items():
            for send_time, receive_time in zip(times, received[key], strict=True):
                self.assertLessEqual(send_time, receive_time)

    def test_pipit_agrees_with_truth(self):
        python = harness.require_tool("python3-pipit")
        run = self.simulate_solver("all", "--instrument=all")
        result = json.loads(harness.run_command(python, Path(__file__).with_name("read_pipit.py"),
                                                run.file(".otf2")).stdout)
        self.assertEqual([int(result[key]) for key in ("end", "messages", "bytes")],
                         [int(run.truth[key]) for key in ("end_ns", "messages", "bytes")])
        threads = run.truth["instrument"]["per_thread"]
        self.assertEqual(result["instructions"],
                         [thread["counters"]["PAPI_TOT_INS"] for thread in threads])
        # A tick is less than half a nanosecond.
        for name, (count, inclusive_ns, exclusive_ns) in list_expected_regions(run).items():
            rows = [row for row in result["regions"] if row[2] == name]
            self.assertEqual(sum(row[3] for row in rows), count)
            self.assertAlmostEqual(sum(row[4] for row in rows), inclusive_ns, delta=count / 2)
            self.assertAlmostEqual(sum(row[5] for row in rows), exclusive_ns, delta=count)
        for thread in threads:
            times = {name: time for task, number, name, _, time, _ in result["regions"]
                     if (task, number) == (thread["task"], thread["thread"])}
            self.assertAlmostEqual(get_parallel_time(times), thread["compute_ns"], delta=6)

    def test_locations_beyond_one_batch_have_their_definitions(self):
        run = self.simulate("all tasks compute for 1 microsecond", "otf2", "--tasks=5",
                            "--instrument=threads=1024,local-ids")
        text = print_archive(get_anchor_path(run), "-Werror", "--location", 1023 << 32 | 1027)
        self.assertRegex(text, r'THREAD_TEAM_END .* 1000 +Thread Team: "Thread team 4"')


class NaiveReaders(InstrumentedTestCase):
    """Each reader finds the plain archive's value, and another one under the feature."""

    def check_reader_fails(self, feature, read, get_expected):
        plain = self.simulate_solver("plain")
        instrumented = self.simulate_solver("instrumented", f"--instrument={feature}")
        self.assertEqual(read(plain), get_expected(plain))
        self.assertNotEqual(read(instrumented), get_expected(instrumented))

    def list_events(self, run):
        """Returns (kind, location, time, attributes) of each event."""
        return re.findall(r"^([A-Z_]+) +(\d+) +(\d+) *(.*)$", print_archive(get_anchor_path(run)),
                          re.MULTILINE)

    def list_events_without_local_definitions(self, run):
        empty = self.dir / "plain.otf2/traces/0.def"
        for path in set(run.file(".otf2").glob("traces/*.def")) - {empty}:
            shutil.copy(empty, path)
        return self.list_events(run)

    def test_a_location_is_a_task(self):
        self.check_reader_fails("threads=2", lambda run: len({event[1] for event in
                                                              self.list_events(run)}), lambda _: 3)

    def test_a_message_record_is_the_only_one_in_its_call(self):
        def count_sends(run):
            kinds = [event[0] for event in self.list_events(run) if event[1] == "0"]
            return " ".join(kinds).count("ENTER MPI_SEND LEAVE")
        self.check_reader_fails("counters", count_sends, lambda _: 6)

    def test_an_event_has_no_attributes(self):
        def count_lines(run):
            return len(print_archive(get_anchor_path(run)).split("-\n")[-1].splitlines())
        self.check_reader_fails("callers", count_lines, lambda run: len(self.list_events(run)))

    def test_the_first_and_last_events_of_a_task_are_calls(self):
        def get_outer_kinds(run):
            kinds = [event[0] for event in self.list_events(run) if event[1] == "0"]
            return kinds[0], kinds[-1]
        self.check_reader_fails("startup", get_outer_kinds, lambda _: ("ENTER", "LEAVE"))

    def test_a_tick_is_a_nanosecond(self):
        def get_length(run):
            events = self.list_events(run)
            return int(events[-1][2]) - int(events[0][2])
        self.check_reader_fails("clock", get_length, lambda run: int(run.truth["end_ns"]))

    def test_the_nodes_have_one_clock(self):
        def count_start_times(run):
            events = self.list_events_without_local_definitions(run)
            return len(set({location: time for _, location, time, _ in events[::-1]}.values()))
        self.check_reader_fails("clock", count_start_times, lambda _: 1)

    def test_an_id_is_global(self):
        self.check_reader_fails(
            "local-ids", lambda run: sum(event[3].startswith('Region: "solve"') for event in
                                         self.list_events_without_local_definitions(run)),
            lambda _: 2 * 3 * 6)

    def test_every_send_is_mpi_send_or_mpi_isend(self):
        self.check_reader_fails(
            "call-variants",
            lambda run: sum(kind == "ENTER" and bool(re.search('"MPI_(S|Is)end"', text))
                            for kind, _, _, text in self.list_events(run)),
            lambda run: run.truth["messages"])


class SystemTree(InstrumentedTestCase):
    def test_ranks_are_under_their_nodes(self):
        (self.dir / "nodes.csv").write_text("task,node\n0,5\n1,2\n2,5\n")
        placements = {"block": [0, 0, 1], "cyclic": [0, 1, 0], self.dir / "nodes.csv": [5, 2, 5]}
        runs = [harness.Case(f"run{index}", text=SOLVER).simulate(
                    self.dir, "otf2", "--tasks=3", "--node=tasks=2", f"--placement={placement}")
                for index, placement in enumerate(placements)]
        for run, profile, nodes in zip(runs, profile_archives(*runs), placements.values()):
            self.check_otf2_print(run)
            self.assertEqual([thread["node"] for thread in profile["threads"]],
                             [f"node{node}" for node in nodes])

    def test_ranks_of_a_node_share_its_clock(self):
        run = self.simulate_solver("run", "--instrument=clock", "--node=tasks=2",
                                   "--placement=cyclic")
        clock = run.truth["instrument"]["clock"]
        offsets = re.findall(r"Offset: ([+-]\d+)", print_archive(get_anchor_path(run), "-C"))
        self.assertEqual([round(-int(ticks) * 10**9 / clock["ticks_per_second"])
                          for ticks in offsets[::2]],
                         [clock["node_offsets_ns"][node] for node in (0, 1, 0)])


class Census(InstrumentedTestCase):
    # What the recorded archives have and ncsim's lack; docs/fixtures.md gives the reasons.
    OMITTED = {"mapping LOCATION", "role ARTIFICIAL", "role ALLOCATE", "role ATOMIC",
               "role FILE_IO", "role FILE_IO_METADATA", "role RMA", "role COLL_OTHER"}

    def list_kinds(self, anchor_path):
        text = print_archive(anchor_path, "-A") + print_archive(anchor_path, "-M", "-C", "--silent")
        patterns = {"record": r"^([A-Z_]{4,}) ", "mapping": r"^MAPPING_TABLE .* Type: (\w+)",
                    "role": r"Role: (\w+)", "group": r"^GROUP .* Type: (\w+)",
                    "attribute": r'ADDITIONAL ATTRIBUTES: \("(\w+)"',
                    "property": r"^Property name +(\S+)"}
        return {f"{family} {name}" for family, pattern in patterns.items()
                for name in re.findall(pattern, text, re.MULTILINE)}

    def test_fixture_has_every_record_kind_of_the_recorded_archives(self):
        recorded = set()
        for name in ("pingpong", "stencil4d-32"):
            with tarfile.open(harness.require_recorded_file(f"traces/{name}.otf2.tar.gz")) as tar:
                tar.extractall(self.dir / name, filter="data")
            recorded |= self.list_kinds(next((self.dir / name).rglob("traces.otf2")))
        produced = self.list_kinds(get_anchor_path(self.simulate_solver("all", "--instrument=all")))
        self.assertGreater(len(recorded), 40)
        self.assertEqual(recorded - produced, self.OMITTED)
