"""The goal export, and LogGOPS times compared with LogGOPSim's on the exported schedule."""

import collections
import dataclasses
import random
import re
import statistics

import export_cases
import goal
import harness
import random_patterns
import timing

DEFAULT_PARAMETERS = {"L": 2500, "o": 1500, "g": 1000, "G": 6, "O": 0, "S": 65535}
MAX_LISTED_TASKS = 16  # above this, LogGOPSim prints only the maximum end time
ASYNCHRONOUS_COLLECTIVES = ("asynchronous_collective", "asynchronous_multicast")


def make_random_parameters(rng):
    """Round numbers and zeros maximize the number of equal timestamps."""
    choices = {"L": (0, 1000, 2500, 5300), "o": (0, 200, 1000, 1500), "g": (0, 700, 1000, 4000),
               "G": (0, 1, 6), "O": (0, 0, 3), "S": (0, 100, 65535, 1 << 30)}
    return {key: rng.choice(values) for key, values in choices.items()}


def format_network(parameters):
    return "loggops," + ",".join(f"{key}={value}" for key, value in parameters.items())


def run_loggopsim(run, parameters):
    harness.run_command(harness.require_tool("txt2bin"),
                        "-i", run.file(".goal"), "-o", run.file(".bin"))
    flags = [argument for key, value in parameters.items() for argument in (f"-{key}", value)]
    return harness.run_command(harness.require_tool("LogGOPSim"), "-f", run.file(".bin"),
                               *flags).stdout


def compute_loggopsim_end_times(run, parameters):
    return [int(time) for time in re.findall(r"[Hh]ost \d+: (\d+)", run_loggopsim(run, parameters))]


def read_schedule(run):
    return goal.parse_schedule(run.file(".goal").read_text(encoding="ascii"))


def has_signals(run):
    return "nic 1" in run.file(".goal").read_text(encoding="ascii")


class EndTimes(harness.TestCase):
    def check_random_patterns(self, check_run, without=()):
        for seed in timing.list_seeds(40):
            rng = random.Random(seed)
            parameters = make_random_parameters(rng) if seed % 4 else DEFAULT_PARAMETERS
            task_count = rng.randint(2, 16)
            case = dataclasses.replace(
                timing.make_random_case(seed, task_count, format_network(parameters)),
                text=random_patterns.generate(seed, task_count, statements=12, without=without)[1])
            with self.subTest(seed=seed, options=case.args):
                check_run(case.simulate(self.dir, "goal"), parameters)

    def check_algorithms(self, check_run, blocking_mode):
        network = format_network(DEFAULT_PARAMETERS)
        for case in export_cases.list_algorithm_cases(network, blocking_mode):
            with self.subTest(case.name):
                check_run(case.simulate(self.dir, "goal"), DEFAULT_PARAMETERS)

    def compare_with_loggopsim(self, run, parameters):
        actual, expected = timing.get_end_times(run), compute_loggopsim_end_times(run, parameters)
        self.assertEqual(actual if len(actual) <= MAX_LISTED_TASKS else [max(actual)], expected)

    def compare_with_reference(self, run, parameters):
        expected = goal.Simulation(read_schedule(run), parameters).compute_end_times()
        self.assertEqual(timing.get_end_times(run), expected)

    def test_random_pattern_times_match_reference_implementation(self):
        self.check_random_patterns(self.compare_with_reference)

    def test_random_pattern_times_match_loggopsim(self):
        harness.require_tool("LogGOPSim")
        self.check_random_patterns(self.compare_with_loggopsim, without=ASYNCHRONOUS_COLLECTIVES)

    def test_times_of_every_algorithm_match_reference_implementation(self):
        for blocking_mode in "", "asynchronously":
            self.check_algorithms(self.compare_with_reference, blocking_mode)

    def test_times_of_every_blocking_algorithm_match_loggopsim(self):
        harness.require_tool("LogGOPSim")
        self.check_algorithms(self.compare_with_loggopsim, "")

    def test_random_asynchronous_collectives_have_a_small_median_difference_in_loggopsim(self):
        harness.require_tool("LogGOPSim")
        differences = []

        def record_difference(run, parameters):
            if has_signals(run):
                end_time = max(compute_loggopsim_end_times(run, parameters))
                differences.append(abs(end_time / run.truth["end_ns"] - 1))

        self.check_random_patterns(record_difference)
        self.assertLess(statistics.median(differences), 0.002)

    def test_overlap_matches_loggopsim_when_signals_cost_nothing(self):
        harness.require_tool("LogGOPSim")
        parameters = {**DEFAULT_PARAMETERS, "o": 0, "g": 0}
        for microseconds in 100, 5000:  # shorter and longer than the collective
            with self.subTest(microseconds=microseconds):
                self.compare_with_loggopsim(self.simulate(
                    f"""for 5 repetitions {{
                      all tasks asynchronously reduce 20000 doublewords then
                      all tasks compute for {microseconds} microseconds then
                      all tasks await completion then all tasks compute for 1 millisecond }}""",
                    "goal", "--tasks=4", f"--network={format_network(parameters)}"), parameters)

    def test_corpus_times_match_loggopsim(self):
        harness.require_tool("LogGOPSim")
        for case in timing.list_physical_cases(format_network(DEFAULT_PARAMETERS)):
            with self.subTest(case.name):
                run = case.simulate(self.dir, "goal")
                if run.status == 0:
                    compare = (self.compare_with_reference if has_signals(run)
                               else self.compare_with_loggopsim)
                    compare(run, DEFAULT_PARAMETERS)

    def test_exported_deadlocks_also_deadlock_loggopsim(self):
        harness.require_tool("LogGOPSim")
        for case in harness.list_deadlock_cases():
            with self.subTest(case.name):
                output = run_loggopsim(case.simulate(self.dir, "goal"), DEFAULT_PARAMETERS)
                if case.name.startswith("deadlock"):
                    self.assertRegex(output, r"queue on host \d+ contains")


class Export(harness.TestCase):
    def test_exported_schedule_contains_every_message(self):
        for case in (harness.list_conformance_cases() + harness.list_random_cases()
                     + harness.list_deadlock_cases()):
            with self.subTest(case.name):
                run = case.simulate(self.dir, "goal")
                tasks = read_schedule(run)
                self.assertEqual(len(tasks), run.truth["tasks"])
                if run.status == 0:
                    self.check_messages([op for ops in tasks for op in ops], run.truth)

    def check_messages(self, ops, truth):
        sends = [(op.task, op.peer, op.tag, op.amount) for op in ops if op.kind == "send"]
        receives = [(op.peer, op.task, op.tag, op.amount) for op in ops if op.kind == "recv"]
        self.assertEqual(collections.Counter(sends), collections.Counter(receives))
        if not any(truth["collectives"].values()):
            self.assertEqual(len(sends), truth["messages"])

    def test_exported_schedule_has_expected_dependencies(self):
        run = self.simulate("task 0 asynchronously sends 2 0 byte messages to task 1 then "
                            "all tasks await completion then task 0 computes for 2 microseconds "
                            "then task 0 sends a 64 byte message to task 1",
                            "goal", "--network=loggops", "--tasks=2")
        self.assertEqual(run.file(".goal").read_text().split("\n\n")[1].splitlines(), [
            "rank 0 {", "l1: send 1b to 1 tag 0", "l2: send 1b to 1 tag 0", "l2 irequires l1",
            "l3: calc 2000", "l3 requires l1", "l3 requires l2",
            "l4: send 64b to 1 tag 1", "l4 requires l3", "}"])

    def test_asynchronous_collective_runs_on_a_second_cpu_between_signals(self):
        run = self.simulate("task 0 asynchronously multicasts a 64 byte message to task 1 then "
                            "all tasks await completion then task 0 computes for 2 microseconds",
                            "goal", "--network=loggops", "--tasks=2")
        self.assertEqual([(op.kind, op.peer, op.cpu, op.is_signal) for op in read_schedule(run)[0]
                          if op.kind != "recv"],
                         [("send", 0, 1, True), ("send", 0, 0, True), ("send", 1, 1, False),
                          ("send", 0, 0, True), ("send", 0, 1, True), ("calc", None, 0, False)])

    def test_summary_reports_signals_only_for_asynchronous_collectives(self):
        for blocking_mode, expected in ("", False), ("asynchronously", True):
            run = self.simulate(f"all tasks {blocking_mode} synchronize then "
                                "all tasks await completion", "goal", "--network=loggops")
            self.assertEqual(("extra messages" in run.stderr, has_signals(run)), (expected,) * 2)

    def test_summary_warns_of_fractional_nanoseconds(self):
        for parameter, expected in (("G=0.04", True), ("G=0.0005", True), ("O=1.0005", True),
                                    ("G=1", False)):
            with self.subTest(parameter):
                run = self.simulate("all tasks synchronize", "goal",
                                    f"--network=loggops,{parameter}")
                self.assertEqual("whole nanoseconds" in run.stderr, expected)
