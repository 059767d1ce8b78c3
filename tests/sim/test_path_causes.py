"""The links, ports and tasks that analysis and stats name, and the sensitivity estimates."""

import itertools
import json
import re
from decimal import Decimal

import harness

STAR = "--network=star,bandwidth=1GB/s,latency=500ns"
PACKETS = "model=packet,bandwidth=100Gb/s,latency=1us"
ONE_MESSAGE = "task 0 sends a 100000 byte message to task 1"
TWO_ACROSS_LEAVES = ("tasks t such that t < 2 asynchronously send a 100000 byte message to "
                     "task t + 2 then all tasks await completion")
INCAST = ("tasks t such that t > 0 asynchronously send a 1 megabyte message to task 0 then "
          "all tasks await completion")
VICTIM = ("tasks t such that t is in {2, ..., 9} asynchronously send a 1 megabyte message to "
          "task t / 9 then all tasks await completion then task 1 computes for 1 millisecond")
DELAY_COSTS = {"slow": "transfer", "long": "latency", "detour": "latency", "shared": "contention",
               "queued": "contention", "paused": "contention", "dropped": "contention",
               "window": "contention"}


def drop_zeros(times):
    return {name: time for name, time in times.items() if time}


def get_link_delays(analysis):
    return {link["name"]: drop_zeros(link["ns"]) for link in analysis["critical_path"]["links"]}


class AnalysisTestCase(harness.TestCase):
    def analyze(self, text, *options, status=0):
        """Returns the analysis, whose sums it checks, and the output of stats."""
        run = self.simulate(text, "analysis,stats", *options, status=status)
        analysis = json.loads(run.file(".analysis.json").read_text(), parse_float=Decimal)
        path = analysis["critical_path"]
        for cost, total in path["ns"].items():
            self.assertEqual(sum(task["ns"][cost] for task in path["tasks"]), total)
            self.assertLessEqual(sum(time for cause, time in path["link_ns"].items()
                                     if DELAY_COSTS[cause] == cost), total)
        delays = [delay for step in path["steps"] for delay in step.get("delays", ())]
        for cause, total in path["link_ns"].items():
            self.assertEqual(sum(link["ns"][cause] for link in path["links"]), total)
            self.assertEqual(sum(delay["ns"] for delay in delays if delay["cause"] == cause), total)
        return analysis, run.stdout


class Links(AnalysisTestCase):
    def test_uniform_idle_network_has_no_costly_link(self):
        analysis, stats = self.analyze(ONE_MESSAGE, STAR)
        self.assertEqual(get_link_delays(analysis), {})
        self.assertNotIn("by link", stats)

    def test_slow_link_has_the_extra_transfer_time(self):
        analysis, stats = self.analyze(ONE_MESSAGE, STAR, "--link=node1:switch,bandwidth=100MB/s")
        self.assertEqual(get_link_delays(analysis), {"switch -> node 1": {"slow": 900_000}})
        self.assertRegex(stats, r"900 us +89.9%  switch -> node 1: slow link\n")

    def test_slow_link_is_named_under_the_packet_model(self):
        network = "--network=star,model=packet"
        slow, _ = self.analyze(ONE_MESSAGE, network, "--link=node1:switch,bandwidth=100MB/s")
        normal, _ = self.analyze(ONE_MESSAGE, network)
        self.assertEqual(list(get_link_delays(slow)), ["switch -> node 1"])
        self.assertAlmostEqual(
            slow["critical_path"]["link_ns"]["slow"] / (slow["end_ns"] - normal["end_ns"]), 1,
            delta=0.02)

    def test_link_table_ranks_by_load_and_shows_bandwidths(self):
        analysis, stats = self.analyze(
            "task 0 sends a 2000 byte message to task 1 then "
            "task 2 sends a 1000 byte message to task 3",
            "--network=star,latency=0", "--tasks=4", "--link=node3:switch,bandwidth=100MB/s")
        self.assertRegex(stats, r"flows\n +100 MB/s +100.0% +1000 bytes .* switch -> node 3\n"
                                r" +1 GB/s +20.0% ")
        self.assertEqual({link["name"]: link["bandwidth"] for link in analysis["links"]},
                         {"node 0 -> switch": 10**9, "switch -> node 1": 10**9,
                          "node 2 -> switch": 10**9, "switch -> node 3": 10**8})

    def test_long_link_has_the_extra_latency(self):
        analysis, _ = self.analyze(ONE_MESSAGE, STAR, "--link=node0:switch,latency=10us")
        self.assertEqual(get_link_delays(analysis), {"node 0 -> switch": {"long": 9500}})

    def test_improved_link_is_not_named(self):
        analysis, _ = self.analyze(ONE_MESSAGE, STAR,
                                   "--link=node0:switch,latency=1ns,bandwidth=9GB/s")
        self.assertEqual(get_link_delays(analysis), {})

    def test_graph_link_is_slow_only_below_the_bandwidth_of_the_endpoints(self):
        graph = self.dir / "graph.csv"
        for bandwidth, expected in (("500MB/s", {"a -> b": {"slow": 100_000}}), ("4GB/s", {})):
            with self.subTest(bandwidth):
                graph.write_text("from,to,bandwidth\nnode0,a,1GB/s\nnode1,b,1GB/s\n"
                                 f"a,b,{bandwidth}\n")
                analysis, _ = self.analyze(ONE_MESSAGE, f"--network=graph,file={graph}")
                self.assertEqual(get_link_delays(analysis), expected)

    def test_shared_link_is_named_although_the_last_flow_ends_alone(self):
        analysis, _ = self.analyze(
            "tasks t such that t > 0 asynchronously send a 1000*t byte message to task 0 then "
            "all tasks await completion", STAR, "--tasks=4")
        self.assertEqual(get_link_delays(analysis), {"switch -> node 0": {"shared": 3000}})

    def test_failed_link_has_the_latency_of_its_detour(self):
        analysis, stats = self.analyze(ONE_MESSAGE, "--network=torus,shape=5,latency=500ns",
                                       "--tasks=5", "--link=node0:node1,down")
        self.assertEqual(get_link_delays(analysis), {"node 0 -> node 1": {"detour": 1500}})
        self.assertIn("node 0 -> node 1: failed link\n", stats)

    def test_link_that_carries_a_detour_names_the_failed_link(self):
        analysis, stats = self.analyze(TWO_ACROSS_LEAVES, "--network=fattree,shape=2x2x2",
                                       "--tasks=4", "--link=leaf0:spine1,down")
        [link] = analysis["critical_path"]["links"]
        self.assertIn("spine 0", link["name"])
        self.assertEqual((drop_zeros(link["ns"]), link["detour_around"]),
                         ({"shared": 100_000}, "leaf 0 -> spine 1"))
        self.assertIn("on the detour around the failed link leaf 0 -> spine 1\n", stats)


class Tasks(AnalysisTestCase):
    def test_straggler_has_its_extra_computation_but_not_its_sleep(self):
        text = ("for 3 repetitions {all tasks compute for 10 microseconds then "
                "all tasks sleep for 5 microseconds then all tasks synchronize}")
        for network in ("logical", "loggops", "star"):
            with self.subTest(network):
                analysis, stats = self.analyze(text, f"--network={network}", "--tasks=8",
                                               "--noise=slow-task=5,slowdown=4")
                self.assertEqual(analysis["straggler"],
                                 {"task": 5, "slowdown": 4, "critical_path_ns": 90_000})
                first = analysis["critical_path"]["tasks"][0]
                self.assertEqual((first["task"], first["ns"]["computation"]), (5, 135_000))
                self.assertIn("task 5 computes 4 times as long, which is 90 us", stats)

    def test_straggler_off_the_critical_path_costs_nothing(self):
        analysis, stats = self.analyze("all tasks t compute for 1 + 9*t microseconds", STAR,
                                       "--noise=slow-task=0")
        self.assertEqual(analysis["straggler"]["critical_path_ns"], 0)
        self.assertIn("adds nothing to the critical path", stats)

    def test_each_task_has_its_node(self):
        analysis, stats = self.analyze(ONE_MESSAGE, STAR, "--tasks=5", "--node=tasks=3",
                                       "--placement=cyclic")
        self.assertEqual([task["node"] for task in analysis["per_task"]], [0, 1, 0, 1, 0])
        self.assertIn("Nodes        2, with 2 to 3 tasks each, in cyclic order\n", stats)


class Ports(AnalysisTestCase):
    def analyze_ports(self, text, *options):
        """Also checks that the samples add up to each port's totals, and those to the run's."""
        analysis, stats = self.analyze(text, *options)
        for port in analysis["ports"]:
            samples = port["over_time"]
            self.assertEqual(samples["time_ns"], sorted(set(samples["time_ns"])))
            self.assertLessEqual(len(samples["time_ns"]), 1024)
            self.assertEqual(max(samples["peak_queue_bytes"]), port["peak_queue_bytes"])
            for key in ("paused_ns", "marks", "drops"):
                self.assertEqual(sum(samples[key]), port[key])
        for key, total in analysis["packets"].items():
            combine = max if key == "peak_queue_bytes" else sum
            self.assertEqual(combine(port[key] for port in analysis["ports"]), total)
        return analysis, stats

    def test_victim_flow_is_paused_with_back_pressure_and_queued_without(self):
        network = f"--network=fattree,shape=8x2x1,{PACKETS}"
        analysis, stats = self.analyze_ports(VICTIM, "--tasks=16", network)
        path = analysis["critical_path"]
        self.assertEqual(path["links"][0]["name"], "node 9 -> leaf 1")
        self.assertGreater(path["link_ns"]["paused"] / path["ns"]["contention"], 0.9)
        self.assertRegex(stats, r"node 9 -> leaf 1, \d+ pauses for .*\n +paused \|.*#")

        analysis, _ = self.analyze_ports(VICTIM, "--tasks=16", network + ",flow-control=none")
        path = analysis["critical_path"]
        self.assertEqual(path["links"][0]["name"], "leaf 1 -> spine 0")
        self.assertEqual(list(drop_zeros(path["link_ns"])), ["queued"])

    def test_merged_samples_keep_the_peak_and_the_mean_depth(self):
        analysis, _ = self.analyze_ports(INCAST, "--tasks=9",
                                         f"--network=star,{PACKETS},flow-control=none")
        [samples] = [port["over_time"] for port in analysis["ports"]
                     if port["name"] == "switch -> node 0"]
        self.assertEqual(analysis["packets"]["peak_queue_bytes"], (7 * 256 + 1) * 4160)
        # Packet n of round r stays for 7r + n + 1 packet times of 332.8 ns.
        expected = 4160 * 332.8 * sum(7 * r + n + 1 for r in range(256) for n in range(8))
        integral = sum(float(end - begin) * depth for (begin, end), depth in zip(
            itertools.pairwise(samples["time_ns"]), samples["mean_queue_bytes"]))
        self.assertAlmostEqual(integral / expected, 1, places=5)

    def test_marks_and_drops_are_shown_at_the_congested_port(self):
        analysis, stats = self.analyze_ports(
            INCAST, "--tasks=9",
            f"--network=star,{PACKETS},flow-control=none,buffer=128KiB,congestion-control=dctcp")
        marks, drops = analysis["packets"]["marks"], analysis["packets"]["drops"]
        self.assertGreater(min(marks, drops), 0)
        self.assertRegex(stats, rf"switch -> node 0, peak .*, {marks:,} marks, {drops:,} drops\n"
                                r" +queue +\|.{64}\|\n +marks +\|.{64}\|\n +drops +\|.{64}\|\n")

    def test_small_window_is_named_at_the_sender(self):
        network = f"--network=star,{PACKETS}"
        limited, _ = self.analyze(ONE_MESSAGE, network + ",congestion-control=window,window=2")
        unlimited, _ = self.analyze(ONE_MESSAGE, network)
        self.assertEqual(get_link_delays(limited),
                         {"node 0 -> switch": {"window": limited["end_ns"] - unlimited["end_ns"]}})


class AsynchronousCollectives(AnalysisTestCase):
    GATHER = "all tasks %s gather a 10000 byte message to task 0"
    OPTIONS = (STAR, "--tasks=5", "--collectives=gather=linear")

    def test_immediate_await_has_the_waits_of_the_blocking_collective(self):
        blocking, _ = self.analyze(self.GATHER % "", *self.OPTIONS)
        awaited, _ = self.analyze(
            self.GATHER % "asynchronously" + " then all tasks await completion", *self.OPTIONS)
        self.assertEqual(drop_zeros(blocking["waiting_ns"]),
                         {"contention": 30_000, "in_flight": 11_000})
        self.assertEqual(awaited["waiting_ns"], blocking["waiting_ns"])

    def test_contention_that_computation_overlaps_is_not_waiting(self):
        analysis, _ = self.analyze(
            self.GATHER % "asynchronously" + " then task 0 computes for 20.5 microseconds then "
            "all tasks await completion", *self.OPTIONS)
        self.assertEqual(drop_zeros(analysis["waiting_ns"]),
                         {"contention": 15_000, "in_flight": 5_500})


class Sensitivity(AnalysisTestCase):
    # Each has one critical path at all of the latencies and bandwidths below.
    PATTERNS = {
        "ping-pong": "for 3 repetitions {task 0 sends a SIZE byte message to task 1 then "
                     "task 1 computes for 1 millisecond then "
                     "task 1 sends a SIZE byte message to task 0}",
        "burst": "task 0 asynchronously sends 5 SIZE byte messages to task 1 then "
                 "all tasks await completion",
        "incast": "tasks t such that t > 0 asynchronously send a SIZE byte message to task 0 then "
                  "all tasks await completion",
        "multicast": "task 0 multicasts a SIZE byte message to all other tasks",
        "halo": "all tasks t asynchronously send a SIZE byte message to task (t + 1) mod 4 then "
                "all tasks t asynchronously send a SIZE byte message to task (t + 3) mod 4 then "
                "all tasks await completion",
    }

    def check_against_second_runs(self, text, networks, delta=0):
        """`networks` has the option as it is, with double latency, and with half bandwidth."""
        options = ("--tasks=4", "--collectives=bcast=binomial")
        analysis, _ = self.analyze(text, networks[0], *options)
        for key, network in zip(("latency_doubled_ns", "bandwidth_halved_ns"), networks[1:]):
            added = self.simulate(text, "", network, *options).truth["end_ns"] - float(
                analysis["end_ns"])
            self.assertAlmostEqual(float(analysis["sensitivity"][key]), added,
                                   delta=0.01 + delta * added, msg=key)

    def check_patterns(self, template):
        """`template` has fields for the latency in ns, and for the ns per byte or the MB/s."""
        networks = ["--network=" + template.format(latency=latency, gap=gap, rate=1000 // gap)
                    for latency, gap in ((1000, 4), (2000, 4), (1000, 8))]
        for (name, text), size in itertools.product(self.PATTERNS.items(), ("10000", "100000")):
            with self.subTest(name, size=size):
                self.check_against_second_runs(text.replace("SIZE", size), networks)

    def test_estimates_equal_second_runs_under_loggops(self):
        self.check_patterns("loggops,L={latency},G={gap}")

    def test_estimates_equal_second_runs_under_flows(self):
        self.check_patterns("star,latency={latency},bandwidth={rate}MB/s")

    def test_estimates_equal_second_runs_under_packets(self):
        self.check_patterns("star,model=packet,latency={latency},bandwidth={rate}MB/s")

    def test_message_that_its_window_limits_depends_on_the_latency_of_each_round_trip(self):
        self.check_against_second_runs(ONE_MESSAGE, [
            f"--network=star,model=packet,congestion-control=window,window=2,{keys}"
            for keys in ("latency=5us", "latency=10us", "latency=5us,bandwidth=500MB/s")],
            delta=0.01)

    def test_logical_clock_depends_on_latency_alone(self):
        text = self.PATTERNS["ping-pong"].replace("SIZE", "100") + " then all tasks synchronize"
        analysis, stats = self.analyze(text, "--hierarchy=tasks:5")
        doubled = self.simulate(text, "", "--hierarchy=tasks:10").truth["end_ns"]
        self.assertEqual(analysis["sensitivity"],
                         {"estimate": True, "latency_doubled_ns": doubled - analysis["end_ns"],
                          "bandwidth_halved_ns": 0})
        self.assertIn("halving the bandwidth adds  nothing", stats)

    def test_stats_calls_it_an_estimate(self):
        _, stats = self.analyze(ONE_MESSAGE, STAR)
        self.assertIn("Sensitivity, an estimate along this critical path\n"
                      " doubling the latency adds 1 us 1.0%\n"
                      " halving the bandwidth adds 100 us 99.0%\n", re.sub(" +", " ", stats))

    def test_deadlock_has_no_estimate(self):
        analysis, stats = self.analyze(ONE_MESSAGE + " then task 0 receives a message from task 1",
                                       STAR, status=harness.DEADLOCK)
        self.assertNotIn("sensitivity", analysis)
        self.assertNotIn("Sensitivity", stats)
