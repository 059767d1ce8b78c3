"""Loop folding, limits and warnings in expansion, the phase before simulation."""

import harness
import random_patterns

STAR = "--network=star,bandwidth=1GB/s,latency=500ns"


class Loops(harness.TestCase):
    def test_folded_loop_equals_unrolled_loop(self):
        body = ("{all tasks t asynchronously send 3 8 byte messages to task (t + 1) mod 3 then "
                "for 2 repetitions {task 0 sends a message to task 2 then tasks {1, 2} synchronize}"
                " then all tasks await completion}")
        for network in harness.NETWORKS:
            with self.subTest(network):
                traces = [self.simulate(text, "paraver", f"--network={network}").file(".prv")
                          .read_bytes()
                          for text in (f"for 40 repetitions {body}", " then ".join([body] * 40))]
                self.assertEqual(*traces)

    def test_repeat_option_equals_concatenated_pattern(self):
        for seed in range(10):
            task_count, text = random_patterns.generate(seed)
            repeated = self.simulate(text, "", f"--tasks={task_count}", "--repeat=3").truth
            concatenated = self.simulate(text * 3, "", f"--tasks={task_count}").truth
            self.assertEqual(repeated["per_task"], concatenated["per_task"], seed)

    def test_timed_loop_iterates_until_its_duration_elapses(self):
        run = self.simulate("for 100 microseconds {task 0 sends a 500 byte message to task 1 then "
                            "task 1 sends a 500 byte message to task 0}", "", STAR)
        self.assertEqual((run.truth["messages"], run.truth["end_ns"]), (2 * 34, 34 * 3000))

    def test_timed_loop_calibration_failure_is_an_error(self):
        for body, cause in (("task 0 resets its counters", "calibration iterations took 0 ns"),
                            ("task 0 receives a message from task 1", "deadlocks")):
            run = self.simulate(f"for 1 second {body}", "", STAR, status=1)
            self.assertRegex(run.stderr, f":1:1: error: .*{cause}")


class Limits(harness.TestCase):
    def test_max_events_limit_is_exact(self):
        text = "for 10 repetitions task 0 sends 2 messages to task 1"
        self.simulate(text, "", "--max-events=42")
        self.assertIn("--max-events", self.simulate(text, "", "--max-events=41", status=1).stderr)

    def test_long_first_iteration_does_not_trigger_max_events(self):
        send = "task 0 sends a message to task 1"
        for body in ("task 0 sends i messages to task 1", f"for i repetitions {send}",
                     f"let n be i while for n repetitions {send}",
                     f"if i > 1 then for 100 repetitions {send}",
                     f"for each j in {{1, ..., i}} {send}",
                     "for 100 microseconds task 0 computes for 101 - i microseconds"):
            self.simulate(f"for each i in {{100}}, {{1}}, {{1}} {body}", "", STAR,
                          "--max-events=250")

    def test_limit_errors_name_the_exceeded_limit(self):
        for text, option, cause in (
            ("all tasks send a message to all other tasks", "--tasks=100000", "operations"),
            ("all tasks multicast a message to all other tasks", "--tasks=100000", "operations"),
            ("task 0 sends 4 2**61 byte messages to task 1", "--tasks=2", "bytes"),
            ("for 1000 repetitions task 0 computes for 1 day", STAR, "simulated time"),
            ("task 0 sends a (0 - 1) byte message to task 1", "--tasks=2", "negative"),
        ):
            with self.subTest(text):
                self.assertRegex(self.simulate(text, "", option, status=1).stderr,
                                 f":1:\\d+: error: .*{cause}")


class Warnings(harness.TestCase):
    def test_warns_only_of_statement_that_matches_no_task(self):
        run = self.simulate("all tasks t send a message to task t + 1 then\n"
                            "task 0 sends a message to task 5 then\n"
                            "task 0 sends 0 messages to task 1", "", "--tasks=3")
        self.assertEqual(run.stderr.count("never executed"), 1)
        self.assertRegex(run.stderr, ":2:1: warning: .*never executed")
