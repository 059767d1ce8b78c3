"""Stated durations, timed loops, the default task count, and the rejection of oversize runs."""

import resource

import harness

SECOND_NS = 10**9


def limit_file_size():
    """A run that starts to spill its schedule then fails with another message."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))


class StatedDurations(harness.TestCase):
    def test_computation_and_sleep_take_their_stated_time_by_default(self):
        for verb in "compute", "sleep":
            run = self.simulate(f"all tasks {verb} for 1 second", "paraver")
            self.assertEqual(run.truth["end_ns"], SECOND_NS)
            self.assertIn(f"1:1:1:1:1:0:{SECOND_NS}:1\n", run.file(".prv").read_text())

    def test_comp_time_replaces_stated_durations_under_the_logical_clock(self):
        for ticks in 0, 100:
            run = self.simulate("all tasks compute for 1 second", "", f"--comp-time={ticks}")
            self.assertEqual(run.truth["end_ns"], ticks * 1000)

    def test_noise_applies_to_stated_durations_under_the_logical_clock(self):
        run = self.simulate("task 0 computes for 1 second", "", "--noise=period=1ms,detour=500us")
        self.assertAlmostEqual(run.truth["end_ns"], 2 * SECOND_NS, delta=10**6)


class TimedLoops(harness.TestCase):
    def assert_fills(self, milliseconds, body, *options):
        run = self.simulate(f"for {milliseconds} milliseconds {body}", "", *options)
        self.assertAlmostEqual(run.truth["end_ns"] / 10**6, milliseconds, delta=0.02 * milliseconds)

    def test_stream_of_small_messages_fills_the_duration(self):
        self.assert_fills(10, "task 0 sends a 8 byte message to task 1", "--network=star")

    def test_pipeline_fills_the_duration(self):
        self.assert_fills(1000, "all tasks t send a 1 kilobyte message to task t+1", "-T16",
                          "--network=loggops")

    def test_heavy_tailed_computation_fills_the_duration(self):
        for seed in range(1, 4):
            self.assert_fills(1000, "all tasks compute for random_pareto(2,100) microseconds",
                              "-T16", "--network=star", f"--seed={seed}")

    def test_noisy_computation_fills_the_duration(self):
        self.assert_fills(100, "all tasks compute for 10 microseconds", "--network=star",
                          "--noise=period=1ms,detour=250us")

    def test_inner_loop_is_calibrated_for_each_value_of_an_outer_variable(self):
        run = self.simulate("for each d in {1, 10, 100} for 1 millisecond "
                            "task 0 computes for d microseconds", "", "--network=star")
        self.assertEqual(run.truth["end_ns"], 3 * 10**6)

    def test_nested_timed_loops_need_few_calibration_iterations(self):
        text = "for 1 microsecond " * 40 + "task 0 computes for 1 microsecond"
        run = self.simulate(text, "", "--network=star", "--max-events=1000")
        self.assertEqual(run.truth["end_ns"], 1000)


class OversizeRuns(harness.TestCase):
    def test_oversize_run_is_rejected_before_it_is_stored(self):
        send = "all tasks s asynchronously send a 8 byte message to"
        for text, *options in (
            (f"{send} tasks t such that t<>s", "-T100000"),
            (f"{send} tasks t such that t<s", "-T100000"),
            (f"{send} all other tasks", "-T47000"),
            ("all tasks s multicast a message to tasks t such that t<>s", "-T100000"),
            ("all tasks t asynchronously receive a message from tasks s such that s<>t",
             "-T100000"),
            ("for 3G repetitions all tasks compute for random_uniform(1,5) microseconds", "-T8"),
            ("for 3G repetitions let r be a random task while tasks t such that t<=r synchronize",
             "-T8"),
            ("all tasks compute for random_uniform(1,5) microseconds", "-T2", "--repeat=2100M"),
            ("for 100 days all tasks synchronize", "-T8"),
        ):
            with self.subTest(text):
                run = harness.Case("run", text=text, status=1).simulate(
                    self.dir, "", "--network=loggops", *options, preexec_fn=limit_file_size)
                self.assertRegex(run.stderr, r":1:\d+: error: .*--max-events")

    def test_dense_statement_at_the_limit_is_accepted(self):
        text = "all tasks s asynchronously send a message to tasks t such that t<s " \
               "then all tasks await completion"
        operation_count = 1600 * 1599 + 2 * 1600
        self.simulate(text, "", "-T1600", f"--max-events={operation_count}")
        self.simulate(text, "", "-T1600", f"--max-events={operation_count - 1}", status=1)


class DefaultTaskCount(harness.TestCase):
    LOOP = "for each i in {1,...,15}\ntask 0 sends a 8 byte message to task i"

    def test_default_count_covers_the_tasks_of_a_loop(self):
        run = self.simulate(self.LOOP, "")
        self.assertEqual((run.truth["tasks"], run.truth["messages"]), (16, 15))
        self.assertNotIn("warning", run.stderr)

    def test_default_count_covers_a_task_from_an_option(self):
        text = ('n is "Peer" and comes from "--peer" with default 1. '
                "task 0 sends a message to task n")
        self.assertEqual(self.simulate(text, "", "--peer=20").truth["tasks"], 21)

    def test_excluded_task_is_reported_with_its_line_and_the_needed_count(self):
        self.assertRegex(self.simulate(self.LOOP, "", "--tasks=4").stderr,
                         r":2:\d+: warning: this names task 15, .* needs 16 tasks")
