"""Asynchronous collectives progress while their tasks go on."""

import json

import harness

STAR = "--network=star,eager=0"
AWAIT = "all tasks await completion"
COLLECTIVES = (
    "all tasks {} synchronize",
    "task 2 {} multicasts a 300000 byte message to all other tasks",
    "all tasks {} reduce 20000 doublewords",
    "tasks t such that t > 1 {} reduce 20000 doublewords to tasks t such that t < 3",
    "all tasks t {} gather a 1000 * t byte message to task 1",
    "task 1 {} scatters a 100000 byte message to all tasks",
    "all tasks {} allgather a 100 byte message",
    "all tasks s {} alltoall a 30000 * (s + d) byte message to all tasks d",
    "all tasks {} reduce-scatter 100000 halfwords",
)


class AsynchronousCollectives(harness.TestCase):
    def get_end_times(self, text, *options):
        run = self.simulate(text, "", "--tasks=6", *options)
        return [task["end_ns"] for task in run.truth["per_task"]]

    def test_immediate_await_takes_the_time_of_the_blocking_form(self):
        for network in "loggops", "star", "torus":
            for statement in COLLECTIVES:
                with self.subTest(statement, network=network):
                    option = f"--network={network}"
                    self.assertEqual(
                        self.get_end_times(f"{statement.format('asynchronously')} then {AWAIT}",
                                           option),
                        self.get_end_times(statement.format(""), option))

    def test_long_computation_hides_the_collective(self):
        for network in "loggops", "fattree":
            for statement in COLLECTIVES:
                with self.subTest(statement, network=network):
                    text = (f"{statement.format('asynchronously')} then "
                            f"all tasks compute for 1 second then {AWAIT}")
                    self.assertEqual(self.get_end_times(text, f"--network={network}"), [10**9] * 6)

    def test_calls_on_one_group_run_in_order(self):
        blocking = "for 3 repetitions all tasks {} allgather a 1000 byte message"
        options = STAR, "--collectives=allgather=ring"
        self.assertEqual(self.get_end_times(f"{blocking.format('asynchronously')} then {AWAIT}",
                                            *options), [3 * 5 * (1000 + 1000)] * 6)

    def test_calls_on_different_groups_may_start_in_different_orders(self):
        first = "tasks {0, 1} asynchronously synchronize"
        second = "tasks {0, 1, 2} asynchronously synchronize"
        text = (f"if my task = 0 then {{{first} then {second}}} "
                f"otherwise {{{second} then {first}}} then {AWAIT}")
        self.assertEqual(self.simulate(text, "", "--tasks=3", STAR).truth["collectives"]["sync"], 2)

    def test_background_messages_share_links_with_the_tasks_own(self):
        text = ("task 0 asynchronously multicasts a 1000000 byte message to task 1 then "
                f"task 0 sends a 1000000 byte message to task 2 then {AWAIT}")
        self.assertEqual(self.get_end_times(text, STAR, "--collectives=bcast=binomial")[:3],
                         [2001000] * 3)

    def test_critical_path_runs_through_the_late_member_and_the_collective(self):
        text = ("task 3 computes for 1 millisecond then\n"
                "all tasks asynchronously reduce 1000 doublewords then\n"
                f"all tasks compute for 5 microseconds then\n{AWAIT}")
        run = self.simulate(text, "analysis", "--tasks=4", STAR,
                            "--collectives=allreduce=recursive-doubling")
        analysis = json.loads(run.file(".analysis.json").read_text())
        self.assertEqual(run.truth["end_ns"], 10**6 + 2 * 9000)
        self.assertEqual(analysis["critical_path"]["ns"],
                         {"computation": 10**6, "overhead": 0, "latency": 2000, "transfer": 16000,
                          "contention": 0})

    def test_deadlock_report_names_the_member_that_never_joins(self):
        text = ("task 2 receives a message from task 0 then\n"
                f"all tasks asynchronously allgather a 8 byte message then\n{AWAIT}")
        for network in "logical", "loggops", "star":
            run = self.simulate(text, "", "--tasks=4", f"--network={network}",
                                status=harness.DEADLOCK)
            self.assertIn("task 1, at line 3, waits for task 2 to join the allgather at line 2",
                          run.stderr)
