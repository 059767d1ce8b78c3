"""Invariants of every run, checked on seeded random patterns."""

import csv
import json

import harness
import timing

TASK_COUNT = 12
TOPOLOGIES = ("star", "torus,shape=2x3x2", "fattree,shape=4x3x1", "dragonfly,shape=2x3x2")
SEEDS = range(6)


class Properties(harness.TestCase):
    def simulate_random_cases(self, networks, backends):
        for network in networks:
            for seed in SEEDS:
                case = timing.make_random_case(seed, TASK_COUNT, network)
                yield case.simulate(self.dir, backends)

    def test_message_time_is_at_least_size_over_bandwidth(self):
        message_count = 0
        for run in self.simulate_random_cases(("loggops,G=1", *TOPOLOGIES), "paraver"):
            for line in run.file(".prv").read_text().splitlines():
                if line.startswith("3:"):
                    fields = [int(field) for field in line.split(":")]
                    sender, posted, departed = fields[3], fields[5], fields[6]
                    receiver, arrived, size = fields[9], fields[12], fields[13]
                    self.assertLessEqual(posted, departed, (run.case, line))
                    min_transfer_ns = size if sender != receiver else 0  # a byte takes 1 ns
                    self.assertGreaterEqual(arrived - posted, min_transfer_ns, (run.case, line))
                    self.assertGreaterEqual(arrived, departed, (run.case, line))
                    message_count += 1
        self.assertGreater(message_count, 1000)

    def test_links_respect_bandwidth_and_conserve_bytes(self):
        for run in self.simulate_random_cases(TOPOLOGIES, "analysis,messages"):
            balance = {}
            for link in json.loads(run.file(".analysis.json").read_text())["links"]:
                self.assertLessEqual(link["bytes"], link["busy_ns"] + 1, (run.case, link))
                self.assertLessEqual(link["shared_ns"], link["busy_ns"], (run.case, link))
                self.assertLessEqual(link["busy_ns"], run.truth["end_ns"], (run.case, link))
                for vertex, sign in zip(link["name"].split(" -> "), (-1, 1)):
                    balance[vertex] = balance.get(vertex, 0) + sign * link["bytes"]
            with open(run.file(".messages.csv"), encoding="utf-8", newline="") as table:
                for row in csv.DictReader(table):
                    for column, sign in (("source", 1), ("destination", -1)):
                        vertex = f"node {row[column]}"
                        balance[vertex] = balance.get(vertex, 0) + sign * int(row["bytes"])
            self.assertEqual({vertex: excess for vertex, excess in balance.items() if excess}, {},
                             run.case)
