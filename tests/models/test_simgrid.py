"""The simgrid export, and link-sharing times compared with SimGrid's replay of that export."""

import collections
import csv
import math
import random
import re
import xml.etree.ElementTree

import export_cases
import harness
import timing

SIMGRID_COMPATIBLE = "header=16,sharing=hops"


def make_random_shape(rng, topology):
    """Returns the dimension sizes and the node count."""
    if topology == "star":
        sizes = [rng.randint(2, 16)]
    elif topology == "torus":
        sizes = [rng.randint(2, limit) for limit in rng.choice(([9], [6, 4], [4, 3, 3]))]
        sizes.insert(rng.randint(0, len(sizes)), rng.choice((1, 1, 2)))
    elif topology == "fattree":
        sizes = [rng.randint(1, 4), rng.randint(2, 5), rng.randint(1, 4)]
    else:
        group_count = rng.randint(1, 4)
        sizes = [group_count, rng.randint(max(group_count, 2), 4), rng.randint(1, 2)]
    return sizes, math.prod(sizes[:2] if topology == "fattree" else sizes)


def make_topology_case(seed, topology):
    rng = random.Random(seed)
    sizes, node_count = make_random_shape(rng, topology)
    network = (f"{topology},shape={'x'.join(map(str, sizes))},{SIMGRID_COMPATIBLE},"
               f"bandwidth={rng.choice(('1GB/s', '100Gb/s', '300MB/s'))},"
               f"latency={rng.choice((0, 500, 500, 1300))},"
               f"eager={rng.choice((0, 1024, 65536))}")
    return timing.make_random_case(seed, rng.choice((node_count, rng.randint(2, node_count))),
                                   network)


def run_replay(run, *options, status=0):
    """Returns SimGrid's log."""
    return harness.run_command("sh", run.file(".simgrid/replay.sh"), *options, status=status).stderr


def replay_end_times(run, *options):
    times = [0] * run.truth["tasks"]
    for seconds, task in re.findall(r"(?m)^(\d+\.\d{12}) (\d+) ", run_replay(run, *options)):
        if int(task) < len(times):  # higher ranks are progress contexts
            times[int(task)] = float(seconds) * 1e9
    return times


def split_by_rank(trace):
    lines = collections.defaultdict(list)
    for line in trace.splitlines(keepends=True):
        lines[int(line.split()[0])].append(line)
    return ["".join(lines[rank]) for rank in sorted(lines)]


def check_times(test, run):
    actual, expected = timing.get_end_times(run), replay_end_times(run)
    if all(abs(a - b) <= timing.compute_tolerance(b) for a, b in zip(actual, expected)):
        return
    # Rare patterns amplify rounding errors, and SimGrid's times then depend on surf/precision.
    coarser, finer = (replay_end_times(run, f"--cfg=surf/precision:{seconds}")
                      for seconds in (1e-11, 1e-16))
    test.assertTrue(any(abs(a - b) > timing.compute_tolerance(b)
                        for a, b in zip(finer, expected)),
                    f"end times {actual} differ from those of SimGrid, {expected}")
    for time, *simgrid_times in zip(actual, expected, coarser, finer):
        margin = timing.compute_tolerance(time)
        test.assertTrue(min(simgrid_times) - margin <= time <= max(simgrid_times) + margin,
                        (time, simgrid_times))


class EndTimes(harness.TestCase):
    def setUp(self):
        harness.require_tool("smpirun")

    def check_topology(self, topology):
        for seed in timing.list_seeds(8):
            case = make_topology_case(seed, topology)
            with self.subTest(seed=seed, options=case.args):
                check_times(self, case.simulate(self.dir, "simgrid"))

    def test_corpus_times_match_simgrid(self):
        cases = timing.list_physical_cases(f"torus,{SIMGRID_COMPATIBLE}")
        for case in random.Random(1).sample(cases, min(len(timing.list_seeds(16)), len(cases))):
            with self.subTest(case.name):
                run = case.simulate(self.dir, "simgrid")
                if run.status == 0:
                    check_times(self, run)

    def test_times_of_every_algorithm_match_simgrid(self):
        for blocking_mode in "", "asynchronously":
            for case in export_cases.list_algorithm_cases(f"torus,{SIMGRID_COMPATIBLE}",
                                                          blocking_mode):
                with self.subTest(case.name):
                    check_times(self, case.simulate(self.dir, "simgrid"))

    def test_collective_that_a_member_never_joins_deadlocks_simgrid(self):
        run = self.simulate("task 2 receives a message from task 0 then "
                            "all tasks asynchronously synchronize then all tasks await completion",
                            "simgrid", "--tasks=4", "--network=star", status=harness.DEADLOCK)
        self.assertIn("Deadlock", run_replay(run, status=None))

    def test_replays_more_tasks_than_open_file_limit(self):
        run = self.simulate("tasks t such that t is even send a 1000 byte message to task t + 1",
                            "simgrid", "--tasks=1100", f"--network=star,{SIMGRID_COMPATIBLE}")
        log = harness.run_command("sh", "-c", 'ulimit -n 1024 && sh "$0"',
                                  run.file(".simgrid/replay.sh")).stderr
        end_times = re.findall(r"(?m)^(\S+) \d+ recv", log)
        self.assertEqual(len(end_times), 550)
        for seconds in end_times:
            self.assertAlmostEqual(float(seconds) * 1e9, run.truth["end_ns"], delta=0.01)

    def test_times_of_sizes_over_31_bits_match_simgrid(self):
        for size in ("2G - 1", "2G", "4G", "5G + 1"):
            with self.subTest(size):
                check_times(self, self.simulate(
                    f"""Task 1 computes for 1 second then
                    task 0 sends a {size} byte message to task 1 then
                    task 1 asynchronously sends a {size} byte message to task 2 then
                    task 2 multicasts a {size} byte message to task 0 then
                    all tasks await completion""",
                    "simgrid", f"--network=star,latency=0,{SIMGRID_COMPATIBLE}"))

    def test_exported_deadlock_also_deadlocks_simgrid(self):
        run = self.simulate("all tasks t send a 1 megabyte message to task (t + 1) mod num_tasks",
                            "simgrid", "--network=star", status=harness.DEADLOCK)
        self.assertIn("Deadlock", run_replay(run, status=None))


harness.add_tests(EndTimes, {f"{name}_times_match_simgrid": name
                             for name in ("star", "torus", "fattree", "dragonfly")},
                  EndTimes.check_topology)


class Export(harness.TestCase):
    def test_exported_traces_contain_every_message(self):
        for case in (harness.list_conformance_cases() + harness.list_random_cases()
                     + harness.list_deadlock_cases()):
            with self.subTest(case.name):
                run = case.simulate(self.dir, "simgrid,events")
                sizes = self.read_send_sizes(run.file(".simgrid"), run.truth["tasks"])
                if run.status == 0 and not any(run.truth["collectives"].values()):
                    with run.file(".csv").open(encoding="ascii", newline="") as table:
                        extra_fragments = sum(max(int(row["bytes"]) - 1, 0) // (2**31 - 1)
                                              for row in csv.DictReader(table)
                                              if row["kind"] in ("send", "isend"))
                    self.assertEqual((len(sizes), sum(sizes)),
                                     (run.truth["messages"] + extra_fragments, run.truth["bytes"]))

    def read_send_sizes(self, directory, task_count):
        cluster = xml.etree.ElementTree.parse(directory / "platform.xml").find("cluster")
        self.assertGreaterEqual(int(cluster.get("radical").split("-")[1]) + 1, task_count)
        hosts = (directory / "hosts").read_text().split()
        self.assertEqual(hosts[:task_count], [f"n{n}" for n in range(task_count)])
        self.assertLessEqual(set(hosts[task_count:]), set(hosts[:task_count]))
        names = (directory / "list").read_text().split()
        traces = [(directory / name).read_text() for name in names]
        if names == ["tasks.txt"]:
            traces = split_by_rank(traces[0])
        self.assertEqual(len(traces), len(hosts))
        action = r"(i?(send|recv)|wait)( \d+){3}|waitall|compute [\d.]+"
        for rank, trace in enumerate(traces):
            self.assertRegex(trace, rf"\A{rank} init\n({rank} ({action})\n)*{rank} finalize\n\Z")
        return [int(size) for size in re.findall(r"send \d+ \d+ (\d+)", "".join(traces))]

    def test_summary_warns_when_replay_times_will_differ(self):
        for network, note in (("torus", "header=16,sharing=hops"), ("loggops", "--network=star"),
                              ("star,header=16", "header=16,sharing=hops"),
                              ("torus,header=16,latency=0", "header=16,sharing=hops")):
            run = self.simulate("all tasks synchronize", "simgrid", f"--network={network}")
            self.assertIn(note, run.stderr)
        run = self.simulate("all tasks synchronize", "simgrid",
                            f"--network=torus,{SIMGRID_COMPATIBLE}")
        self.assertNotIn("differ", run.stderr)

    def test_summary_reports_fragments_of_sizes_over_31_bits(self):
        for size, expected in (("2G - 1", False), ("2G", True)):
            run = self.simulate(f"task 0 sends a {size} byte message to task 1", "simgrid")
            self.assertEqual("in fragments" in run.stderr, expected)

    def test_rejects_a_message_of_too_many_fragments(self):
        process = self.run_ncsim("--program=task 0 sends a 2**60 byte message to task 1",
                                 "--backend=simgrid", status=1)
        self.assertIn(f"cannot export a message of {2**60} bytes", process.stderr)
