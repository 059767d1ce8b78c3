"""The expansion of collective statements and regions, and their timing under the logical clock."""

import csv
import json
from collections import defaultdict

import harness

TICK_NS = 1000
STAGGER = "all tasks t compute for 10*t microseconds then\n"  # task t enters at tick 10 t
AWAIT = " then\nall tasks await completion"
# Kind: the statement, with {} where ASYNCHRONOUSLY may stand.
STATEMENTS = {
    "sync": "all tasks {} synchronize",
    "reduce": "all tasks {} reduce 4 halfwords",
    "gather": "all tasks {} gather a 8 byte message to task 1",
    "scatter": "task 2 {} scatters a 8 byte message to all tasks",
    "allgather": "all tasks {} allgather a 8 byte message",
    "alltoall": "all tasks {} alltoall a 8 byte message",
    "reduce-scatter": "all tasks {} reduce-scatter 8 bytes",
}
# Kind: the tick at which each task completes the blocking statement after STAGGER.
COMPLETION_TICKS = {kind: [31] * 4 for kind in STATEMENTS} | {
    "gather": [1, 31, 21, 31],
    "scatter": [21, 21, 21, 31],
}
REPORT_NOUNS = {kind: kind for kind in STATEMENTS} | {"sync": "synchronization",
                                                      "reduce": "reduction"}


class CollectiveTestCase(harness.TestCase):
    def simulate_pattern(self, text, backends="", *options, tasks=4, status=0):
        return self.simulate(text, backends, f"--tasks={tasks}", *options, status=status)

    def read_rows(self, run, extension):
        with open(run.file(extension), newline="") as file:
            return list(csv.DictReader(file))

    def list_collectives(self, text, **options):
        """Returns (kind, root or None, {member: bytes}) of each instance."""
        instances = defaultdict(list)
        for row in self.read_rows(self.simulate_pattern(text, "events", **options), ".csv"):
            if row["collective_id"]:
                instances[int(row["collective_id"])].append(row)
        return [(rows[0]["kind"], int(rows[0]["peer"]) if rows[0]["peer"] else None,
                 {int(row["task"]): int(row["bytes"] or 0) for row in rows})
                for _, rows in sorted(instances.items())]

    def list_messages(self, text, algorithms="gather=linear,scatter=linear,alltoall=linear"):
        """Returns the sorted (source, destination, bytes) of the messages that are not empty."""
        run = self.simulate_pattern(text, "messages", "--network=star",
                                    f"--collectives={algorithms}")
        return sorted((int(row["source"]), int(row["destination"]), int(row["bytes"]))
                      for row in self.read_rows(run, ".messages.csv") if row["bytes"] != "0")

    def get_end_ticks(self, text, *options):
        run = self.simulate_pattern(text, "", *options)
        return [task["end_ns"] / TICK_NS for task in run.truth["per_task"]]

    def assert_error(self, text, message, *options, tasks=4):
        run = self.simulate_pattern(text, "", *options, tasks=tasks, status=1)
        self.assertIn(message, run.stderr)


class Expansion(CollectiveTestCase):
    def test_gather_and_scatter_sizes_may_differ_by_member(self):
        self.assertEqual(self.list_messages("all tasks s gather a s+1 byte message to task 1"),
                         [(0, 1, 1), (2, 1, 3), (3, 1, 4)])
        self.assertEqual(self.list_messages("task 2 scatters a d+1 byte message to all tasks d"),
                         [(2, 0, 1), (2, 1, 2), (2, 3, 4)])

    def test_root_outside_the_set_is_a_member(self):
        self.assertEqual(self.list_messages("tasks {0, 3} gather a 8 byte message to task 2"),
                         [(0, 2, 8), (3, 2, 8)])
        self.assertEqual(
            self.list_messages("task 1 scatters a d byte message to tasks d such that d > 1"),
            [(1, 2, 2), (1, 3, 3)])

    def test_each_root_has_its_own_collective(self):
        self.assertEqual(
            self.list_collectives("all tasks s gather a 8 byte message to task s - s mod 2"),
            [("gather", 0, {0: 8, 1: 8}), ("gather", 2, {2: 8, 3: 8})])
        self.assertEqual(
            self.list_collectives("tasks r such that r is even scatter a r+1 byte message "
                                  "to tasks {r, r+1}"),
            [("scatter", 0, {0: 1, 1: 1}), ("scatter", 2, {2: 3, 3: 3})])

    def test_allgather_of_a_subset_forwards_each_unequal_block(self):
        self.assertEqual(
            self.list_messages("tasks s such that s > 0 allgather a s byte message",
                               "allgather=ring"),
            [(1, 2, 1), (1, 2, 3), (2, 3, 1), (2, 3, 2), (3, 1, 2), (3, 1, 3)])

    def test_alltoall_size_is_per_ordered_pair(self):
        pairs = [(s, d) for s in range(4) for d in range(4) if s != d]
        for text, get_size in (
                ("all tasks alltoall a 8 byte message", lambda s, d: 8),
                ("all tasks alltoall a 8 byte message to all other tasks", lambda s, d: 8),
                ("all tasks s alltoall a s byte message", lambda s, d: s),
                ("all tasks s alltoall a 9*s+d byte message to all tasks d", lambda s, d: 9*s + d),
                ("all tasks s alltoall a 8 byte message to task s+1", lambda s, d: 8*(d == s + 1)),
                ("tasks {0, 1} alltoall a 8 byte message to tasks {1, 3}",
                 lambda s, d: 8 * (s < 2 and d % 2))):
            with self.subTest(text):
                self.assertEqual(self.list_messages(text),
                                 [(s, d, get_size(s, d)) for s, d in pairs if get_size(s, d)])

    def test_reduction_size_is_that_of_the_whole_vector(self):
        for item, size in (("bytes", 1), ("halfwords", 2), ("integers", 4), ("doublewords", 8)):
            for kind in ("reduce", "reduce-scatter"):
                self.assertEqual(self.list_collectives(f"tasks {{1, 2}} {kind} 6 {item}"),
                                 [(kind.replace("-", "_"), None, {1: 6 * size, 2: 6 * size})])

    def test_message_count_repeats_the_collective(self):
        self.assertEqual(self.list_collectives("tasks {0, 1} allgather 2 8 byte messages"),
                         [("allgather", None, {0: 8, 1: 8})] * 2)
        self.assertEqual(self.list_collectives("all tasks alltoall 0 8 byte messages"), [])

    def test_collective_without_an_existing_root_is_left_out(self):
        run = self.simulate_pattern("all tasks gather a message to task num_tasks")
        self.assertEqual(run.truth["collectives"]["gather"], 0)
        self.assertIn("never executed", run.stderr)

    def test_blocks_and_ranks_follow_tasks_after_reassignment(self):
        swap = "task 0 is assigned to processor 2 then "
        self.assertEqual(
            self.list_messages(swap + "all tasks s gather a s+1 byte message to task 0"),
            [(0, 2, 3), (1, 2, 2), (3, 2, 4)])
        self.assertEqual(
            self.list_messages(swap + "all tasks s alltoall a s+1 byte message to task s+1"),
            [(0, 3, 3), (1, 0, 2), (2, 1, 1)])
        ring = self.list_messages(swap + "all tasks allgather a 8 byte message", "allgather=ring")
        self.assertEqual(set(ring), {(2, 1, 8), (1, 0, 8), (0, 3, 8), (3, 2, 8)})

    def test_send_message_may_use_target_variable(self):
        self.assertEqual(
            self.list_messages("task 0 sends d 10*d byte messages using tag d "
                               "to tasks d such that d < 3"),
            [(0, 1, 10), (0, 2, 20), (0, 2, 20)])

    def test_outer_variable_takes_precedence_over_target_variable(self):
        self.assertEqual(
            self.list_messages("let d be 7 while "
                               "task 0 sends a d byte message to tasks d such that d > 1"),
            [(0, 2, 7), (0, 3, 7)])

    def test_regions_change_no_time(self):
        body = STAGGER + "for 2 repetitions {} all tasks allgather a 8 byte message"
        self.assertEqual(self.get_end_ticks('region "a" {' + body.format('region "b"') + "}"),
                         self.get_end_ticks(body.format("")))

    def test_default_task_count_covers_roots_and_regions(self):
        text = 'for each i in {1, 9} region "r" task 0 gathers a message to task i'
        self.assertEqual(self.simulate(text, "").truth["tasks"], 10)


class Limits(CollectiveTestCase):
    def test_message_count_must_not_differ_between_members(self):
        for text in ("all tasks s allgather s+1 messages", "all tasks s alltoall s messages",
                     "task 0 scatters d messages to all tasks d"):
            self.assert_error(text, "only their sizes may differ")

    def test_negative_size_is_an_error(self):
        self.assert_error("all tasks s gather a 2-s byte message to task 0", "cannot be negative")
        self.assert_error("all tasks reduce-scatter (-1) bytes", "cannot reduce -1 items")

    def test_total_size_is_limited(self):
        for text in ("all tasks allgather a 2**62 byte message",
                     "all tasks alltoall a 2**60 byte message",
                     "all tasks s alltoall a 2**60+s byte message"):
            self.assert_error(text, "2**63 bytes")

    def test_only_alltoall_with_unequal_sizes_has_a_member_limit(self):
        self.simulate_pattern("all tasks alltoall a 8 byte message to all tasks", tasks=16385)
        self.assert_error("all tasks s alltoall a s byte message", "limited to 16,384 members",
                          tasks=16385)

    def test_operation_limit_covers_collectives_of_many_roots(self):
        for verb in ("gather", "scatter"):
            self.assert_error(f"all tasks {verb} a message to all tasks", "--max-events",
                              "--max-events=1000000", tasks=100000)


class LogicalClock(CollectiveTestCase):
    def check_blocking_form(self, kind):
        self.assertEqual(self.get_end_ticks(STAGGER + STATEMENTS[kind].format("")),
                         COMPLETION_TICKS[kind])

    def check_asynchronous_form(self, kind):
        call = STAGGER + STATEMENTS[kind].format("asynchronously")
        # The call and the AWAIT take at least one tick each.
        self.assertEqual(self.get_end_ticks(call + AWAIT),
                         [max(tick, 10 * task + 2)
                          for task, tick in enumerate(COMPLETION_TICKS[kind])])
        self.assertEqual(
            self.get_end_ticks(f"{call} then all tasks compute for 50 microseconds{AWAIT}"),
            [52, 62, 72, 82])

    def check_critical_path(self, kind):
        """The path leads from the last source's computation through the collective to task 1."""
        text = (f"{STAGGER}{STATEMENTS[kind].format('')} then\n"
                "task 1 computes for 100 microseconds")
        analysis = json.loads(self.simulate_pattern(text, "analysis")
                              .file(".analysis.json").read_text())
        costs = {line["line"]: {cost: ns for cost, ns in line["critical_path_ns"].items() if ns}
                 for line in analysis["lines"]}
        last_source = 2 if kind == "scatter" else 3
        self.assertEqual(costs, {1: {"computation": 10 * last_source * TICK_NS},
                                 2: {"latency": TICK_NS}, 3: {"computation": 100 * TICK_NS}})
        self.assertEqual(analysis["critical_path"]["steps"][0]["task"], last_source)

    def check_deadlock_report(self, kind):
        blocked = "task 2 receives a message from task 3 then\n"
        statement = STATEMENTS[kind]
        for text in (statement.format(""), statement.format("asynchronously") + AWAIT):
            run = self.simulate_pattern(blocked + text, status=harness.DEADLOCK)
            self.assertRegex(run.stderr, "task 1, at line ., waits for task 2 to join the "
                             + REPORT_NOUNS[kind])

    def check_never_awaited_report(self, kind):
        run = self.simulate_pattern(STATEMENTS[kind].format("asynchronously"),
                                    status=harness.DEADLOCK)
        self.assertIn(f"task 1, at line 1, starts an asynchronous {REPORT_NOUNS[kind]} "
                      "and does not await it", run.stderr)

    def test_latency_is_that_of_the_farthest_receiver(self):
        """The latency is 1 within {0, 1} and within {2, 3}, and 5 between them."""
        for text, expected in (
                ("all tasks gather a message to task 3", [1, 11, 21, 31]),
                ("all tasks gather a message to task 0", [35, 11, 21, 31]),
                ("task 1 scatters a message to all tasks", [15, 11, 21, 31]),
                ("tasks {0, 1} alltoall a message", [11, 11, 20, 30]),
                ("all tasks allgather a message", [35] * 4)):
            with self.subTest(text):
                actual = self.get_end_ticks(STAGGER + text, "--hierarchy=2:1,2:4")
                self.assertEqual(actual, expected)


for check_name in ("blocking_form", "asynchronous_form", "critical_path", "deadlock_report",
                   "never_awaited_report"):
    harness.add_tests(LogicalClock, {f"{kind}_{check_name}": kind for kind in STATEMENTS},
                      getattr(LogicalClock, f"check_{check_name}"))
