"""The critical path, wait states and totals that the analysis and stats back ends report."""

import itertools
import json
from decimal import Decimal

import harness

STAR = "--network=star,bandwidth=1GB/s,latency=500ns"
# Each statement depends on task 0. %s stands for "asynchronously" or for nothing.
BLOCK_COLLECTIVES = {
    "gather": "all tasks %s gather a 9000 byte message to task 1",
    "gatherv": "all tasks t %s gather a 9000*(t+1) byte message to task 1",
    "scatter": "task 0 %s scatters a 9000 byte message to all tasks",
    "scatterv": "task 0 %s scatters a 9000*(t+1) byte message to all tasks t",
    "allgather": "all tasks %s allgather a 9000 byte message",
    "allgatherv": "all tasks t %s allgather a 9000*(t+1) byte message",
    "alltoall": "all tasks %s alltoall a 9000 byte message",
    "alltoallv": "all tasks s %s alltoall a 9000*(s+d) byte message to all tasks d",
    "reduce-scatter": "all tasks %s reduce-scatter 9001 doublewords",
    "allreduce": "all tasks %s reduce 9000 halfwords",
}


def read_analysis(run):
    return json.loads(run.file(".analysis.json").read_text(), parse_float=Decimal)


def drop_zeros(times):
    return {name: time for name, time in times.items() if time}


class Sums(harness.TestCase):
    def check_sums(self, case, *options):
        run = case.simulate(self.dir, "analysis,stats", *options)
        analysis = read_analysis(run)
        end, path, lines = analysis["end_ns"], analysis["critical_path"], analysis["lines"]
        self.assertEqual(float(end), run.truth["end_ns"])
        self.assertEqual(sum(path["ns"].values()), end)
        for key, total in (("critical_path_ns", path["ns"]),
                           ("waiting_ns", analysis["waiting_ns"])):
            summed = {name: sum(line[key][name] for line in lines) for name in total}
            self.assertEqual(summed, total)
            self.assertTrue(all(time >= 0 for line in lines for time in line[key].values()))
        previous_end = path["steps"][0]["begin_ns"] if path["steps_omitted"] else 0
        for step in path["steps"]:
            self.assertEqual(step["begin_ns"], previous_end)
            previous_end += sum(step["ns"].values())
            self.assertEqual(step["end_ns"], previous_end)
        self.assertEqual(previous_end, end)

        tasks = analysis["per_task"]
        self.assertEqual(sum(task["waiting_ns"] for task in tasks),
                         sum(analysis["waiting_ns"].values()))
        for task in tasks if not options else ():
            self.assertEqual(task["computing_ns"] + task["overhead_ns"] + task["waiting_ns"],
                             task["end_ns"])
        for key in ("messages", "bytes"):
            self.assertEqual(sum(line[key] for line in lines), run.truth[key])
            sent = [0] * len(tasks)
            for cell in analysis["matrix"]:
                sent[cell["from"]] += cell[key]
            self.assertEqual(sent, [task[key + "_sent"] for task in run.truth["per_task"]])
        self.assertIn(f"Messages     {run.truth['messages']:,},", run.stdout)
        return analysis

    def check_collective_on_critical_path(self, statement, network, is_async):
        """Task 0 is late, so the path leads from its computation through the collective."""
        text = ("task 0 computes for 5 milliseconds then\n"
                + statement % ("asynchronously" if is_async else "")
                + (" then\nall tasks await completion" if is_async else "")
                + " then\ntask 1 computes for 7 milliseconds")
        analysis = self.check_sums(
            harness.Case("collective", ("--tasks=5", f"--network={network}"), text=text))
        lines = {line["line"]: line for line in analysis["lines"]}
        self.assertEqual(analysis["critical_path"]["ns"]["computation"], 12_000_000)
        collective_time = sum(lines[2]["critical_path_ns"].values())
        self.assertGreater(collective_time, 0)
        if network != "logical":
            self.assertGreater(lines[2]["critical_path_ns"]["transfer"], 0)
            self.assertEqual(collective_time, analysis["end_ns"] - 12_000_000)
        self.assertGreater(lines[3 if is_async else 2]["waiting_ns"]["imbalance"], 0)
        self.assertEqual(analysis["waiting_ns"]["late_sender"], 0)

    def test_each_collective_is_on_the_critical_path_under_each_model(self):
        for name, network, is_async in itertools.product(
                BLOCK_COLLECTIVES, ("logical", "loggops", "star"), (False, True)):
            with self.subTest(name, network=network, is_async=is_async):
                self.check_collective_on_critical_path(BLOCK_COLLECTIVES[name], network, is_async)

    def test_time_categories_sum_to_totals(self):
        for case in harness.list_corpus_cases() + harness.list_deadlock_cases():
            with self.subTest(case.name):
                self.check_sums(case)

    def test_time_categories_sum_to_totals_with_inter_event_delay(self):
        for case in harness.list_random_cases() + harness.list_deadlock_cases():
            with self.subTest(case.name):
                self.check_sums(case, "--dimemas-events=1")


class Causes(harness.TestCase):
    def assert_breakdown(self, text, *options, path, waiting):
        analysis = read_analysis(self.simulate(text, "analysis", *options))
        self.assertEqual(drop_zeros(analysis["critical_path"]["ns"]), path)
        self.assertEqual(drop_zeros(analysis["waiting_ns"]), waiting)
        return analysis

    def test_logical_message_time_is_attributed_to_latency(self):
        self.assert_breakdown("task 0 sends a message to task 1", "--hierarchy=tasks:5",
                              path={"latency": 5000}, waiting={"in_flight": 4000})

    def test_wait_for_computing_sender_is_late_sender(self):
        analysis = self.assert_breakdown(
            "task 0 computes for 10 microseconds then\ntask 0 sends a 2000 byte message to task 1",
            STAR, path={"computation": 10000, "latency": 1000, "transfer": 2000},
            waiting={"late_sender": 10000, "in_flight": 3000})
        self.assertEqual([(step["from"], step["task"], step["line"])
                          for step in analysis["critical_path"]["steps"]], [(0, 0, 1), (0, 1, 2)])

    def test_rendezvous_wait_is_late_receiver_on_shared_links(self):
        self.assert_breakdown(
            "task 1 computes for 10 microseconds then task 0 sends a 2000 byte message to task 1",
            STAR + ",eager=0", path={"computation": 10000, "latency": 1000, "transfer": 2000},
            waiting={"late_receiver": 10000, "in_flight": 6000})

    def test_rendezvous_wait_is_late_receiver_under_loggops(self):
        self.assert_breakdown(
            "task 1 computes for 10 microseconds then task 0 sends a 101 byte message to task 1",
            "--network=loggops,S=100",
            path={"computation": 10000, "overhead": 1500, "transfer": 600},
            waiting={"late_receiver": 8500})

    def test_loggops_message_splits_into_overhead_latency_and_transfer(self):
        self.assert_breakdown("task 0 sends a 101 byte message to task 1", "--network=loggops",
                              path={"overhead": 3000, "latency": 2500, "transfer": 600},
                              waiting={"in_flight": 4000})

    def test_per_byte_time_is_transfer_in_task_totals_too(self):
        analysis = read_analysis(self.simulate("task 0 sends a 101 byte message to task 1",
                                               "analysis", "--network=loggops,O=2"))
        self.assertEqual(
            [(task["overhead_ns"], task["transfer_ns"]) for task in analysis["per_task"]],
            [(1500 + 200, 200), (1500 + 600, 600)])

    def test_deadlock_has_no_efficiency(self):
        run = self.simulate("all tasks compute for 5 microseconds then "
                            "task 0 receives a message from task 1", "analysis,stats", STAR,
                            status=harness.DEADLOCK)
        self.assertEqual(set(read_analysis(run)["efficiency"].values()), {None})
        self.assertNotIn("Efficiency", run.stdout)

    def test_shared_link_delay_is_attributed_to_contention(self):
        self.assert_breakdown(
            "tasks {1, 2} asynchronously send a 2000 byte message to task 0 then "
            "all tasks await completion",
            STAR, "--tasks=3", path={"latency": 1000, "transfer": 2000, "contention": 2000},
            waiting={"contention": 2000, "in_flight": 3000})

    def test_broadcast_tree_propagation_is_not_imbalance(self):
        analysis = read_analysis(self.simulate("task 0 multicasts a message to all other tasks",
                                               "analysis", STAR, "--tasks=4",
                                               "--collectives=bcast=binomial-concurrent"))
        self.assertEqual(drop_zeros(analysis["waiting_ns"]), {"in_flight": 1000 + 1000 + 2000})

    def test_collective_that_computation_overlaps_is_off_the_critical_path(self):
        self.assert_breakdown(
            "all tasks asynchronously allgather a 9000 byte message then "
            "all tasks compute for 500 microseconds then all tasks await completion",
            STAR, path={"computation": 500_000}, waiting={})

    def test_uneven_computation_determines_imbalance_and_efficiency(self):
        analysis = self.assert_breakdown(
            "all tasks t compute for 10 + 20*t microseconds then all tasks synchronize",
            STAR, "--tasks=2", path={"computation": 30000, "latency": 1000, "transfer": 1},
            waiting={"imbalance": 20000, "in_flight": 1001})
        self.assertAlmostEqual(float(analysis["efficiency"]["load_balance"]), 20 / 30)
        self.assertAlmostEqual(float(analysis["efficiency"]["communication"]), 30 / 31.001)
        self.assertAlmostEqual(float(analysis["efficiency"]["parallel"]), 20 / 31.001)


class Stats(harness.TestCase):
    def test_stats_names_busiest_link_and_sanitizes_source_line(self):
        run = self.simulate("tasks t such that t > 0 send a 1000 byte message to task 0 # \x1b[2J",
                            "stats", STAR, "--tasks=40")
        self.assertRegex(run.stdout, r"Busiest links.*\n.*\n +38.09 KiB .* 39  switch -> node 0")
        self.assertIn("| tasks t such that", run.stdout)
        self.assertNotIn("\x1b", run.stdout)
        self.assertIn("waits most", run.stdout)


class CollectiveReports(harness.TestCase):
    def test_totals_of_a_ring_allgather_match_the_closed_form(self):
        run = self.simulate("for 2 repetitions all tasks allgather a 1 kilobyte message then\n"
                            "tasks {0, 1} alltoall a 1 kilobyte message", "analysis,stats", STAR,
                            "--tasks=4", "--collectives=allgather=ring")
        analysis = read_analysis(run)
        message_count = 2 * 4 * 3 + 2
        self.assertEqual((analysis["collective_messages"], analysis["collective_bytes"]),
                         (message_count, message_count * 1024))
        self.assertEqual((analysis["messages"], analysis["matrix"]), (0, []))
        self.assertEqual(analysis["algorithms"][0],
                         {"line": 1, "collective": "allgather", "algorithm": "ring", "auto": False,
                          "min_bytes": 1024, "max_bytes": 1024})
        self.assertIn("--collectives=allgather=ring", analysis["command"])
        self.assertIn("Collectives  2 allgather, 1 alltoall\n"
                      "Inside them  26 messages, carrying 26 KiB\n", run.stdout)
        self.assertRegex(run.stdout, r"line 1 +allgather=ring +named +1 KiB\n"
                                     r" +line 2 +alltoall=\S+ +auto +1 KiB\n")

    def test_line_with_several_algorithms_has_their_size_ranges(self):
        run = self.simulate("for each n in {1M, 2, 1} all tasks reduce n doublewords then "
                            "all tasks reduce 2M doublewords", "stats", STAR, "--tasks=8")
        self.assertRegex(run.stdout,
                         r"algorithms\n +line 1 +allreduce=recursive-doubling +auto +8 bytes to 16 "
                         r"bytes\n +line 1 +allreduce=\S+ +auto +8 MiB to 16 MiB\n\n")

    def test_stats_truncates_the_algorithms_that_analysis_lists(self):
        run = self.simulate(" then\n".join(["all tasks synchronize"] * 100), "analysis,stats", STAR)
        self.assertEqual(len(read_analysis(run)["algorithms"]), 100)
        self.assertEqual(run.stdout.count("barrier="), 24)
        self.assertIn("... and 76 more", run.stdout)

    def test_line_after_a_deadlock_has_no_algorithm(self):
        run = self.simulate("task 0 receives a message from task 1 then\n"
                            "all tasks synchronize then\nall tasks reduce an integer",
                            "analysis", STAR, status=harness.DEADLOCK)
        self.assertEqual([use["line"] for use in read_analysis(run)["algorithms"]], [2])

    def test_logical_clock_has_no_algorithms_and_no_traffic(self):
        run = self.simulate("all tasks alltoall a 1 kilobyte message", "analysis,stats")
        analysis = read_analysis(run)
        self.assertEqual((analysis["algorithms"], analysis["collective_messages"]), ([], 0))
        self.assertIn("Collectives  1 alltoall\n\nTime by task", run.stdout)
