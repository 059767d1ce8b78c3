"""The messages table, read by Python's CSV parser and checked against truth and events."""

import collections
import csv
import gzip
from decimal import Decimal

import harness
import operations
import span_formats

SAMPLE = """all tasks allgather a 1000 byte message then
task 1 sends a 500 byte message to task 0.
"""
SAMPLE_OPTIONS = ("--tasks=3", "--network=star,latency=0.25ns", "--collectives=allgather=ring")
# At 1 GB/s a byte takes 1 ns, and a route has two links.
SAMPLE_TABLE = """\
source,destination,bytes,line,collective,departed_ns,arrived_ns
0,1,1000,1,allgather,0,1000.5
0,1,1000,1,allgather,1000.5,2001
1,0,500,2,,2001,2501.5
1,2,1000,1,allgather,0,1000.5
1,2,1000,1,allgather,1000.5,2001
2,0,1000,1,allgather,0,1000.5
2,0,1000,1,allgather,1000.5,2001
"""


def read_rows(run):
    with run.file(".messages.csv").open(newline="", encoding="ascii") as file:
        return list(csv.DictReader(file, strict=True))


def sum_traffic(rows):
    return len(rows), sum(int(row["bytes"]) for row in rows)


class Sample(harness.TestCase):
    def write_sample(self, *options):
        return self.run_ncsim("--program", SAMPLE, *SAMPLE_OPTIONS, *options)

    def test_piped_table_has_expected_rows(self):
        self.assertEqual(self.write_sample("--backend=messages", "-o-").stdout, SAMPLE_TABLE)

    def test_extension_selects_the_back_end(self):
        self.write_sample("-o", "x.messages.csv")
        self.assertEqual((self.dir / "x.messages.csv").read_text(), SAMPLE_TABLE)

    def test_compressed_table_has_expected_rows(self):
        harness.require_feature("gzip")
        self.write_sample("-o", "x.messages.csv.gz")
        self.assertEqual(gzip.decompress((self.dir / "x.messages.csv.gz").read_bytes()).decode(),
                         SAMPLE_TABLE)

    def test_logical_clock_has_no_messages_inside_collectives(self):
        run = self.simulate(SAMPLE, "messages")
        self.assertEqual([row["collective"] for row in read_rows(run)], [""])


class Corpus(harness.TestCase):
    def test_rows_agree_with_truth_and_events(self):
        for run in span_formats.simulate_all(self.addCleanup, "messages"):
            with self.subTest(run.case.name):
                rows, events = read_rows(run), operations.read_rows(run)
                keys = [(int(row["source"]), bool(row["collective"])) for row in rows]
                self.assertEqual(keys, sorted(keys))
                for row in rows:
                    self.assertTrue(0 <= Decimal(row["departed_ns"]) <= Decimal(row["arrived_ns"])
                                    <= Decimal(str(run.truth["end_ns"])), row)
                self.check_sends([row for row in rows if not row["collective"]], events, run.truth)
                self.check_collectives([row for row in rows if row["collective"]], events,
                                       run.truth)

    def check_sends(self, rows, events, truth):
        self.assertEqual(sum_traffic(rows), (truth["messages"], truth["bytes"]))
        self.assertEqual(
            [(row["source"], row["destination"], row["bytes"], row["line"]) for row in rows],
            [(event["task"], event["peer"], event["bytes"], event["line"]) for event in events
             if event["message_id"] and event["kind"] in ("send", "isend")])

    def check_collectives(self, rows, events, truth):
        self.assertEqual(sum_traffic(rows),
                         (truth["collective_messages"], truth["collective_bytes"]))
        posted_times = collections.defaultdict(list)
        for event in events:
            name = operations.COLLECTIVE_BY_KIND.get(event["kind"])
            posted_times[event["task"], event["line"], name].append(Decimal(event["posted_ns"]))
        for row in rows:
            self.assertLessEqual(posted_times[row["source"], row["line"], row["collective"]][0],
                                 Decimal(row["departed_ns"]))
