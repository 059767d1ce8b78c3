"""The page's encoding of operations, at and past its limits."""

import csv
import itertools
from decimal import Decimal
from pathlib import Path

import harness
import page_data

HALO = Path(__file__).parents[2] / "examples/halo3d.ncptl"
MAX_PAGE_BYTES = 20_000_000


class LargeRuns(harness.TestCase):
    def write_page(self, *options):
        self.run_ncsim(*options, "--backend=html,events", "--output=run")
        self.assertLessEqual((self.dir / "run.html").stat().st_size, MAX_PAGE_BYTES)
        return page_data.read_page_data(self.dir / "run.html")

    def assert_operations_equal_events(self, operations, indices):
        """Compares the operations at `indices` with their rows of the `events` back end."""
        header, *lines = next(self.dir.glob("run*.csv")).read_text().splitlines()
        self.assertEqual(len(operations), len(lines))

        def read_event(index):
            return next(csv.DictReader([header, lines[index]]))

        for index in indices:
            operation, event = operations[index], read_event(index)
            self.assertEqual(
                (operation.task, operation.mnemonic, operation.line, operation.begin,
                 operation.end, operation.peer, operation.bytes),
                (int(event["task"]), event["kind"], int(event["line"]),
                 Decimal(event["posted_ns"]), Decimal(event["completed_ns"]),
                 *(int(event[key]) if event[key] else None for key in ("peer", "bytes"))))
            if operation.mnemonic.endswith("send"):
                receive = read_event(operation.next)
                self.assertEqual((receive["message_id"], receive["task"]),
                                 (event["message_id"], event["peer"]))
                completion = next(
                    row for row in map(read_event, itertools.count(operation.next))
                    if row["kind"] in ("recv", "await"))
                self.assertEqual(operation.receive_end_time, Decimal(completion["completed_ns"]))

    def test_a_million_operations_with_noise_are_exact_within_20_mb(self):
        operations = self.write_page(HALO, "-T4096", "--steps=19", "--network=loggops",
                                     "--noise=jitter=20%")["operations"]
        self.assertGreater(len(operations), 1_000_000)
        # The sample is from a prefix, since decoding a million records in Python takes seconds.
        self.assert_operations_equal_events(operations, range(0, 150_000, 149))

    def test_times_above_2_to_the_53_picoseconds_are_exact(self):
        operations = self.write_page(
            "--program=for 3 repetitions { all tasks t compute for 20 + t days then "
            "task 1 sends a 1T byte message to task 0 }", "--network=loggops")["operations"]
        self.assertGreater(operations[-1].end * 1000, 2**62)
        self.assert_operations_equal_events(operations, range(len(operations)))

    def test_sweep_aggregates_a_run_whose_encoding_exceeds_its_budget(self):
        # 8 runs have about 1.2 MB each: 100,000 operations at 10 bytes, but these take over 20.
        (self.dir / "run.ncptl").write_text(
            'spread is "Spread" and comes from "--spread" or "-s" with default 0.\n'
            "for each i in {1, ..., 50000} task 0 sends "
            "a 1 + spread * (i * i mod 9973) * 100003 byte message to task 1.")
        self.run_ncsim("run.ncptl", "--network=loggops", "--backend=html",
                       "--sweep=spread=0,...,7")
        runs = dict(page_data.read_page_data(self.dir / "run.html")["runs"])
        self.assertEqual(len(runs[0]["operations"]), 100_000)
        self.assertEqual(["grid" in run for run in runs.values()], [False] + 7 * [True])
