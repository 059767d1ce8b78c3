"""truth and events, read by Python's JSON and CSV parsers, and checked against each other."""

import collections
import json
import shlex
from decimal import Decimal

import harness
import operations
import span_formats

SAMPLE = """Task 0 sends a 1 kilobyte message using tag 7 to task 1.
Task 1 asynchronously sends a 10 byte message to task 2 then all tasks await completion.
Task 2 computes for 5 microseconds.
Task 2 multicasts a 64 byte message to task 0.
Tasks {0, 1} reduce 3 integers.
"""
SAMPLE_TABLE = """\
task,kind,line,posted_ns,completed_ns,peer,bytes,tag,message_id,collective_id,stuck
0,send,1,0,1000,1,1024,7,1,,0
0,await,2,1000,2000,,,,,,0
0,multicast,4,2000,5000,2,64,0,,1,0
0,reduce,5,5000,6000,,12,,,2,0
1,recv,1,0,1000,0,1024,7,1,,0
1,isend,2,1000,2000,2,10,0,2,,0
1,await,2,2000,3000,,,,,,0
1,reduce,5,3000,6000,,12,,,2,0
2,irecv,2,0,1000,1,10,0,2,,0
2,await,2,1000,2000,,,,,,0
2,compute,3,2000,4000,,,,,,0
2,multicast,4,4000,5000,2,64,0,,1,0
"""


class Sample(harness.TestCase):
    def test_sample_has_expected_events_table(self):
        run = self.simulate(SAMPLE, "events", "--tasks=3", "--comp-time=2")
        self.assertEqual(run.file(".csv").read_text(), SAMPLE_TABLE)

    def test_sample_has_expected_truth_totals(self):
        truth = self.simulate(SAMPLE, "", "--tasks=3", "--comp-time=2").truth
        self.assertEqual(truth.pop("per_task")[2], {
            "task": 2, "end_ns": 5000, "messages_sent": 0, "bytes_sent": 0,
            "messages_received": 1, "bytes_received": 10,
            "state_ns": {"running": 2000, "send": 0, "receive": 0, "async_send": 0,
                         "async_receive": 1000, "await": 1000, "sync": 0, "collective": 1000}})
        self.assertEqual(truth, {
            "format": "ncsim-truth", "version": 1, "tasks": 3, "repeat": 1, "seed": 1,
            "clean": True, "end_ns": 6000, "messages": 2, "bytes": 1034, "unmatched": 0,
            "collectives": {"sync": 0, "multicast": 1, "reduce": 1, "gather": 0, "scatter": 0,
                            "allgather": 0, "alltoall": 0, "reduce-scatter": 0},
            "collective_messages": 0, "collective_bytes": 0, "damage": [],
            "command": "ncsim run.ncptl --tasks=3 --comp-time=2 --backend=truth"})

    def test_command_reproduces_the_truth_file(self):
        expected = self.run_ncsim("--program", span_formats.NESTED_REGIONS, "--noise=jitter=5%",
                                  "--seed=0", "--repeat=2", "--backend=truth", "-o-").stdout
        _, *arguments = shlex.split(json.loads(expected)["command"])
        self.assertEqual(self.run_ncsim(*arguments, "-o-").stdout, expected)

    def test_collective_rows_have_root_and_own_block_size(self):
        for prefix in ("", "all tasks t are assigned to processor 2 - t.\n"):
            run = self.simulate(prefix + span_formats.BLOCK_COLLECTIVES, "events", "--tasks=3")
            processors = "210" if prefix else "012"
            self.assertEqual(
                [(row["kind"], row["peer"], int(row["bytes"])) for row in operations.read_rows(run)
                 if row["task"] == processors[2] and row["collective_id"]],
                [(kind, processors[arguments["root"]] if "root" in arguments else "",
                  arguments["bytes"])
                 for kind, arguments in span_formats.BLOCK_COLLECTIVE_ARGUMENTS])

    def test_region_column_names_the_innermost_region(self):
        run = self.simulate(span_formats.NESTED_REGIONS + " then all tasks synchronize", "events")
        self.assertEqual([row["region"] for row in operations.read_rows(run) if row["task"] == "0"],
                         ["b"] * 4 + [" ", ""])

    def test_region_cell_is_one_line_and_never_a_formula(self):
        cells = {'a "b",\\c': 'a "b",\\c', "a\nb": "a?b", "größe": "größe", "=1+1": "'=1+1",
                 "+a": "'+a", "-a": "'-a", "@a": "'@a", " =a": "' =a", "\t=a": "?=a",
                 span_formats.LONG_NAME: span_formats.LONG_NAME}
        run = self.simulate(span_formats.make_region_pattern(cells), "events")
        self.assertEqual([row["region"] for row in operations.read_rows(run)
                          if row["kind"] == "send"], list(cells.values()))

    def test_times_keep_fractional_nanoseconds(self):
        run = self.simulate("task 0 computes for 1 second", "events", "--comp-time=1.25ns")
        self.assertEqual(run.truth["end_ns"], 1.25)
        self.assertEqual(operations.read_rows(run)[0]["completed_ns"], "1.25")

    def test_unmatched_send_has_no_message_id(self):
        run = self.simulate("task 0 asynchronously sends a message to task 1", "events",
                            status=harness.DEADLOCK)
        self.assertEqual([row["message_id"] for row in operations.read_rows(run)], ["", ""])
        self.assertEqual([run.truth[key] for key in ("clean", "messages", "unmatched")],
                         [False, 0, 1])


class Corpus(harness.TestCase):
    def test_events_sum_to_truth_totals(self):
        for case in harness.list_corpus_cases() + harness.list_deadlock_cases():
            with self.subTest(case.name):
                run = case.simulate(self.dir, "events")
                truth = json.loads(run.file(".truth.json").read_text(), parse_float=Decimal)
                rows = operations.read_rows(run)
                self.assertEqual(truth["clean"], run.status == 0)
                self.check_messages(rows, truth)
                self.check_collectives(rows, truth)
                self.check_tasks(rows, truth)

    def check_messages(self, rows, truth):
        sends = [row for row in rows if row["kind"] in ("send", "isend")]
        sent = {row["message_id"]: (row["task"], row["peer"], row["bytes"], row["tag"])
                for row in sends if row["message_id"]}
        received = [(row["message_id"], (row["peer"], row["task"], row["bytes"], row["tag"]))
                    for row in rows if row["kind"] in ("recv", "irecv") and row["message_id"]]
        self.assertEqual(sorted(sent.items()), sorted(received))
        self.assertEqual(len(sent), truth["messages"])
        self.assertEqual(len(sends) - len(sent), truth["unmatched"])
        self.assertEqual(sum(int(message[2]) for message in sent.values()), truth["bytes"])

    def check_collectives(self, rows, truth):
        instances = {(row["collective_id"], row["kind"]) for row in rows if row["collective_id"]}
        self.assertEqual(len(instances), len(dict(instances)))
        self.assertEqual(collections.Counter(operations.COLLECTIVE_BY_KIND[kind]
                                             for _, kind in instances),
                         collections.Counter(truth["collectives"]))

    def check_tasks(self, rows, truth):
        totals = [collections.Counter() for _ in range(truth["tasks"])]
        for row in rows:
            total = totals[int(row["task"])]
            self.assertEqual(Decimal(row["posted_ns"]), total["end_ns"])
            total["end_ns"] = Decimal(row["completed_ns"])
            state = operations.STATE_BY_KIND.get(row["kind"], "running")
            total[state] += total["end_ns"] - Decimal(row["posted_ns"])
            if row["message_id"]:
                direction = "sent" if "send" in row["kind"] else "received"
                total.update({f"messages_{direction}": 1, f"bytes_{direction}": int(row["bytes"])})
        for task, (total, expected) in enumerate(zip(totals, truth["per_task"], strict=True)):
            expected.update(expected.pop("state_ns"))
            self.assertEqual(expected.pop("task"), task)
            self.assertEqual(total, collections.Counter(expected))
        self.assertEqual(max(total["end_ns"] for total in totals), truth["end_ns"])
