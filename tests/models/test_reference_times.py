"""End times match those recorded from LogGOPSim (revision 76451de) and SimGrid 3.32."""

import collections
import csv
from pathlib import Path

import harness
from timing import assert_close, get_end_times

DATA_DIRECTORY = Path(__file__).resolve().parent
# The algorithms with which the times were recorded.
COLLECTIVES = ("--collectives=barrier=dissemination,allreduce=dissemination,reduce=binomial,"
               "bcast=binomial-concurrent")


def read_tsv_rows(name):
    with open(DATA_DIRECTORY / name, encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def read_expected_times(name, *columns):
    times = collections.defaultdict(dict)
    for row in read_tsv_rows(name):
        times[tuple(row[column] for column in columns)][int(row["task"])] = float(row["end_ns"])
    return {key: [by_task[task] for task in range(len(by_task))] for key, by_task in times.items()}


def simulate_end_times(test, directory, pattern, task_count, network):
    case = harness.Case("run", (f"--tasks={task_count}", f"--network={network}", COLLECTIVES),
                        path=DATA_DIRECTORY / directory / f"{pattern}.ncptl")
    return get_end_times(case.simulate(test.dir, ""))


class ReferenceTimes(harness.TestCase):
    def test_loggops_times_match_recorded_loggopsim_times(self):
        parameter_sets = {row.pop("params"): row for row in read_tsv_rows("loggops/params.tsv")}
        cases = read_expected_times("loggops/expected.tsv", "pattern", "tasks", "params")
        for (pattern, task_count, name), expected in cases.items():
            with self.subTest(pattern=pattern, task_count=task_count, parameters=name):
                network = "loggops," + ",".join(map("=".join, parameter_sets[name].items()))
                self.assertEqual(simulate_end_times(self, "loggops", pattern, task_count, network),
                                 expected)

    def test_link_sharing_times_match_recorded_simgrid_times(self):
        cases = {row["case"]: row for row in read_tsv_rows("flows/cases.tsv")}
        for (name,), expected in read_expected_times("flows/expected.tsv", "case").items():
            case = cases[name]
            for sharing in ("hops", "fair") if case["sharing"] == "maxmin" else ("hops",):
                network = ("{topology},shape={shape},bandwidth={bytes_per_s},header=16,"
                           "latency={link_latency_ns},eager={eager_below},").format(**case)
                with self.subTest(name, sharing=sharing):
                    assert_close(self,
                                 simulate_end_times(self, "flows", case["pattern"], case["tasks"],
                                                    f"{network}sharing={sharing}"), expected)
