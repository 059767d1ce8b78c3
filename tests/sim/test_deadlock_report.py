"""The report on a deadlock or an unmatched message, and the totals of such a run."""

import json

import harness

RING = "all tasks t send a 64 byte message to task (t + 1) mod num_tasks"


class DeadlockReport(harness.TestCase):
    def simulate_deadlock(self, text, *options):
        return self.simulate(text, "analysis", *options, status=harness.DEADLOCK)

    def test_ring_deadlock_reports_cycle_and_hint(self):
        run = self.simulate_deadlock(RING, "--tasks=3")
        self.assertIn("  task 0, at line 1, waits for 64 bytes with tag 0 from task 2\n"
                      "  task 2, at line 1, waits for 64 bytes with tag 0 from task 1\n"
                      "  task 1, at line 1, waits for 64 bytes with tag 0 from task 0\n",
                      run.stderr)
        self.assertIn("receives come before its sends", run.stderr)
        self.assertIn("ASYNCHRONOUSLY", run.stderr)
        self.assertEqual(json.loads(run.file(".analysis.json").read_text())["cycle"], [0, 2, 1])

    def test_report_truncates_long_list_of_blocked_tasks(self):
        run = self.simulate_deadlock(RING, "--tasks=5000")
        self.assertIn("... and 4,992 more at line 1", run.stderr)
        self.assertLess(run.stderr.count("\n"), 30)

    def test_reports_send_that_differs_only_in_size(self):
        run = self.simulate_deadlock("task 1 receives a 64 byte message from task 0 then\n"
                                     "task 0 sends a 128 byte message to unsuspecting task 1")
        self.assertIn("task 1 waits for 64 bytes with tag 0; "
                      "task 0 sent 128 bytes with tag 0 at line 2", run.stderr)
        self.assertEqual((run.truth["messages"], run.truth["unmatched"]), (0, 1))

    def test_reports_rendezvous_threshold(self):
        text = ("all tasks t send a 101 byte message to unsuspecting task 1 - t then\n"
                "all tasks t receive a 101 byte message from task 1 - t")
        self.simulate(text, "", "--tasks=2", "--network=loggops,S=101")
        run = self.simulate_deadlock(text, "--tasks=2", "--network=loggops,S=100")
        self.assertIn("task 0, at line 1, waits for task 1 to receive its 101 bytes", run.stderr)
        self.assertRegex(run.stderr, "S=100.*rendezvous")

    def test_reports_task_missing_from_collective_under_every_model(self):
        text = "task 2 receives a message from task 0 then\nall tasks synchronize"
        for network in harness.NETWORKS:
            with self.subTest(network):
                run = self.simulate_deadlock(text, "--tasks=8", f"--network={network}")
                self.assertEqual(run.stderr.count("waits for task 2 to join"), 7)

    def test_blocked_await_reports_pending_multicast(self):
        run = self.simulate_deadlock("task 0 receives a message from task 1 then\n"
                                     "task 0 asynchronously multicasts a message to task 1 then\n"
                                     "all tasks await completion", "--tasks=2")
        self.assertIn("task 1, at line 3, waits for task 0 to join the multicast at line 2",
                      run.stderr)

    def test_unawaited_receive_is_reported_and_excluded_from_totals(self):
        run = self.simulate_deadlock("task 0 sends 3 messages to task 1 then\n"
                                     "task 0 sends 2 8 byte messages to task 1 who receives them "
                                     "asynchronously")
        self.assertIn("task 1, at line 2, starts an asynchronous receive and does not await it",
                      run.stderr)
        self.assertEqual([run.truth[key] for key in ("messages", "bytes", "unmatched")], [3, 0, 2])
        self.assertEqual(run.truth["per_task"][1]["messages_received"], 3)

    def test_report_names_processors_after_a_reassignment(self):
        run = self.simulate("task 0 is assigned to processor 1 then "
                            "task 0 receives a message from task 1", "", status=harness.DEADLOCK)
        self.assertIn("processor 1, at line 1, waits for 0 bytes with tag 0 from processor 0",
                      run.stderr)
