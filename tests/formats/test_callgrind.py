"""Callgrind profiles, read by callgrind_annotate."""

import collections
import os
import re
import unittest

import harness
import reader_fixtures
import span_formats
from annotate import parse_cost_rows, run_annotate
from function_names import BLOCK_COLLECTIVE_NAMES


def parse_source_costs(output):
    """Returns the costs of each source line in the annotated listing."""
    listing = output.partition("-- Auto-annotated source:")[2]
    return [costs for text, costs in parse_cost_rows(listing, 4)
            if not text.startswith("=> ") and text != "events annotated"]


class CallgrindAnnotate(harness.TestCase):
    def test_line_costs_match_simulation(self):
        harness.require_tool("callgrind_annotate")
        for run in span_formats.simulate_all(unittest.addModuleCleanup, "callgrind"):
            with self.subTest(run.case.name):
                directory = (run.case.path or run.stem).parent
                output = run_annotate(run.file(".callgrind"), "--context=100000", cwd=directory)
                self.assertNotRegex(output, "WARNING|could not be found")
                self.check_costs(run, output)

    def check_costs(self, run, output):
        named_costs = dict(parse_cost_rows(output, 4))
        total = named_costs.get("PROGRAM TOTALS") or named_costs["PROGRAM TOTALS (calculated)"]
        self.assertEqual(total[2:], (run.truth["messages"], run.truth["bytes"]))
        self.assertEqual(named_costs.get("events annotated", (0, 0, 0, 0)), total)

        operations = [op for ops in span_formats.read_operations(run) for op in ops]
        total_state_ns = sum(sum(task["state_ns"].values()) for task in run.truth["per_task"])
        self.assertAlmostEqual(total[0], total_state_ns, delta=len(operations))
        by_line = collections.defaultdict(list)
        for op in operations:
            by_line[op.line].append(op)
        for line, (time, waiting, *message_totals) in enumerate(parse_source_costs(output), 1):
            ops = by_line.pop(line, [])
            sizes = [op.bytes for op in ops if op.kind in ("send", "isend") and op.message]
            self.assertEqual(message_totals, [len(sizes), sum(sizes)], line)
            self.assertAlmostEqual(time, sum(op.end - op.start for op in ops), delta=2 * len(ops))
            self.assertTrue(0 <= waiting <= time, line)
        self.assertFalse(by_line)

    def test_sample_has_expected_line_and_call_costs(self):
        run = self.simulate(span_formats.SAMPLE, "callgrind", "--network=star,latency=250ns")
        output = run_annotate(run.file(".callgrind"), cwd=self.dir)
        # The second message departs at 6 us, and takes 0.5 us + 1,024 ns.
        self.assertEqual(parse_source_costs(output),
                         [(0, 0, 0, 0), (6000, 0, 0, 0), (7524, 7524, 2, 2048),
                          (0, 0, 0, 0)])
        self.assertIn(("=> run.ncptl:send_L3 (2x)", (0, 0, 2, 2048)), parse_cost_rows(output, 4))

    def test_loops_nested_on_one_line_count_once(self):
        run = self.simulate("for 2 repetitions for 3 repetitions task 0 computes for 1 microsecond",
                            "callgrind", "--comp-time=1")
        cost_rows = parse_cost_rows(run_annotate(run.file(".callgrind"), "--inclusive=yes",
                                                 "--auto=no"), 4)
        self.assertEqual({text.rpartition(":")[2]: costs[0] for text, costs in cost_rows},
                         dict.fromkeys(["PROGRAM TOTALS", "stmt1_L1", "loop_L1", "loop_L1'2",
                                        "compute_L1"], 6000))

    def read_inclusive_times(self, text, *options):
        run = self.simulate(text, "callgrind", *options)
        output = run_annotate(run.file(".callgrind"), "--inclusive=yes", "--auto=no")
        return {text.removeprefix("run.ncptl:"): costs[0]
                for text, costs in parse_cost_rows(output, 4)}

    def test_regions_are_functions_with_inclusive_times(self):
        times = self.read_inclusive_times(span_formats.NAMED_REGIONS)
        for line, names in enumerate(span_formats.REGION_NAMES, 1):
            # Both tasks are in the region until the message arrives.
            self.assertEqual(times[names.callgrind], 2 * 1000 * (line + 1))
        self.assertEqual(times["send_L1"], 1000)

    def test_regions_with_one_name_are_one_function_and_count_once(self):
        times = self.read_inclusive_times(span_formats.NESTED_REGIONS, "--tasks=2")
        self.assertEqual([times[name] for name in ("a", "a'2", "b", "region_L3")],
                         [8000, 8000, 8000, 5000])

    def test_collectives_are_functions(self):
        times = self.read_inclusive_times(span_formats.BLOCK_COLLECTIVES, "--tasks=3")
        for name in BLOCK_COLLECTIVE_NAMES:
            self.assertGreater(times[name], 0)

    def annotate_with_source_name(self, name):
        path = self.dir / os.fsdecode(name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(span_formats.SAMPLE, encoding="ascii")
        process = self.run_ncsim(name, "-o", "run.callgrind")
        (self.dir / "run.callgrind").read_text(encoding="utf-8")
        output = run_annotate("run.callgrind", cwd=self.dir)
        self.assertEqual(dict(parse_cost_rows(output, 4))["PROGRAM TOTALS"][2:], (2, 2048))
        return output, process.stderr

    def test_annotates_source_with_special_characters_in_name(self):
        for name in ("sub/a.ncptl", "(2) \"é\" 'b'.ncptl", "fn=x.ncptl"):
            with self.subTest(name):
                output, summary = self.annotate_with_source_name(name.encode())
                self.assertEqual(len(parse_source_costs(output)), 4)
                self.assertNotIn("callgrind_annotate", summary)

    def test_unresolvable_source_name_is_sanitized_and_reported(self):
        for name in (b"a\n1 9 9 9 9\nb.ncptl", b"\xff\r.ncptl", b"a:b.ncptl"):
            with self.subTest(name):
                self.assertIn("callgrind_annotate", self.annotate_with_source_name(name)[1])


class Instrumented(harness.TestCase):
    def read_inclusive_costs(self, profile):
        """Returns {function without its callers: {event or PAPI counter: inclusive cost}}."""
        header = profile.read_text(encoding="utf-8").partition("\nsummary:")[0]
        long_names = dict(re.findall(r"^event: (\w+) : (.*)", header, re.MULTILINE))
        events = [long_names.get(event, event) for event in header.rpartition("events:")[2].split()]
        costs = collections.defaultdict(collections.Counter)
        for text, row in parse_cost_rows(run_annotate(profile, "--inclusive=yes", "--auto=no"),
                                         len(events)):
            name = re.sub(r"^[^:]*:|'.*| \[.*| \(calculated\)", "", text)
            costs[name].update(dict(zip(events, row)))
        return costs

    def test_annotate_finds_times_of_calls_and_regions(self):
        for case in reader_fixtures.list_cases():
            with self.subTest(case.name):
                run = reader_fixtures.simulate(case, self.dir, "callgrind")
                self.assertNotRegex(run.file(".callgrind").read_text("utf-8"), r" -|\d{25}")
                costs = self.read_inclusive_costs(run.file(".callgrind"))
                expected = collections.Counter(reader_fixtures.get_call_totals(run, "time_ns"))
                for region in run.truth["instrument"]["regions"]:
                    expected[region["name"]] += region["inclusive_ns"]
                self.assertEqual({name: costs[name]["Time"] for name in expected}, expected)
                self.assertEqual([costs["PROGRAM TOTALS"][event] for event in ("Msgs", "Bytes")],
                                 [run.truth["messages"], run.truth["bytes"]])

    def test_annotate_finds_time_and_counters_of_each_thread(self):
        run = reader_fixtures.simulate(reader_fixtures.MAIN_CASE, self.dir, "callgrind")
        for thread, suffix in enumerate(("", "-02", "-03", "-04")):
            expected, actual = collections.Counter(), collections.Counter()
            for totals in run.truth["instrument"]["per_thread"][thread::4]:
                expected.update(totals["counters"], Time=totals["compute_ns"])
            for name, costs in self.read_inclusive_costs(run.file(".callgrind" + suffix)).items():
                if name.endswith("._omp_fn.0"):
                    actual += costs
            self.assertEqual(actual, expected)

    def test_call_counts_agree_with_truth(self):
        run = reader_fixtures.simulate(reader_fixtures.MAIN_CASE, self.dir, "callgrind")
        counts = collections.Counter()
        for name, count in re.findall(r"> +\?\?\?:(MPI_\w+)\S* \(([\d,]+)x\)", run_annotate(
                run.file(".callgrind"), "--tree=calling", "--auto=no")):
            counts[name] += int(count.replace(",", ""))
        self.assertEqual(counts, reader_fixtures.get_call_totals(run, "count"))

    def test_compressed_names_and_positions_give_the_same_listing(self):
        case = harness.Case("mixed", ("--tasks=4", "--comp-time=2"),
                            text=span_formats.MIXED_OPERATIONS)
        plain_costs, compressed_costs = (
            parse_source_costs(run_annotate(run.file(".callgrind"), cwd=self.dir)) for run in (
                case.simulate(self.dir, "callgrind"),
                reader_fixtures.simulate(case, self.dir, "callgrind", "local-ids")))
        self.assertEqual(len(plain_costs), 9)
        self.assertEqual(compressed_costs, plain_costs)

    def test_regions_do_not_merge_with_added_functions(self):
        run = reader_fixtures.simulate(reader_fixtures.RESERVED_NAMES_CASE, self.dir, "callgrind",
                                       "startup")
        costs = self.read_inclusive_costs(run.file(".callgrind"))
        self.assertEqual([costs[name + "_region"]["Time"]
                          for name in reader_fixtures.RESERVED_NAMES], [4000, 6000, 8000])

    def test_run_with_fewer_threads_removes_only_its_own_stale_files(self):
        (self.dir / "run.callgrind-09").write_text("# callgrind format\n", encoding="ascii")
        for thread_count in (4, 2):
            self.simulate(span_formats.SAMPLE, "callgrind,interpret",
                          f"--instrument=threads={thread_count}")
        self.assertEqual(sorted(path.suffix for path in self.dir.glob("*.callgrind*")),
                         [".callgrind", ".callgrind-02", ".callgrind-09"])

    def test_each_feature_breaks_a_naive_reader(self):
        def read_self_times(run):
            """Takes a name literally, and expects four events and one file for the profile."""
            pairs = re.findall(r"^fn=(.*)\n\d+ (\d+) \d+ \d+ \d+$",
                               run.file(".callgrind").read_text("ascii"), re.MULTILINE)
            return {name: int(time) for name, time in pairs if time != "0"}

        case = harness.Case("sample", ("--network=loggops",), text=span_formats.SAMPLE)
        expected = read_self_times(case.simulate(self.dir, "callgrind"))
        self.assertEqual(expected["compute_L2"], 6000)
        for feature in ("threads=2", "counters", "callers", "startup", "local-ids",
                        "call-variants"):
            with self.subTest(feature):
                run = reader_fixtures.simulate(case, self.dir, "callgrind", feature)
                self.assertNotEqual(read_self_times(run), expected)
