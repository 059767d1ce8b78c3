"""OUTPUTS text, and LOGS tables as they are written and as ncptl-logextract reads them."""

import collections
import csv
import random
import re
import statistics

import harness
import operations

LATENCY_PATTERN = """For each size in {0, 1, 1K, 32K} {
  for 5 repetitions plus 2 warmup repetitions {
    task 0 resets its counters then
    task 0 sends a size byte message to task 1 then
    task 1 sends a size byte message to task 0 then
    task 0 logs the size as "Bytes" and the median of elapsed_usecs/2 as "Latency"
  } then
  task 0 computes aggregates
}"""


def read_table_lines(run, task=0):
    lines = run.file(f"-{task}.log").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


class Outputs(harness.TestCase):
    def simulate_output(self, text, *options, **simulate_options):
        return self.simulate(text, "interpret", *options, **simulate_options).stdout.splitlines()

    def test_output_lines_are_sorted_by_time(self):
        self.assertEqual(self.simulate_output(
            """All tasks t output "a" and t then all tasks output "b".
            Task 2 sends a message to task 1 then task 1 sends a message to task 0 then
            all tasks t output "c" and t.""", "--tasks=3"),
            ["a0", "b", "a1", "b", "a2", "b", "c2", "c0", "c1"])

    def test_asynchronous_receives_count_when_awaited(self):
        self.assertEqual(self.simulate_output(
            """Task 0 asynchronously sends 2 10 byte messages to task 1.
            Task 1 outputs msgs_received then all tasks await completion then
            task 1 outputs msgs_received and " " and total_bytes and " " and bit_errors then
            task 1 awaits completion then task 1 outputs total_msgs."""), ["0", "2 20 0", "2"])

    def test_warmup_repetitions_do_not_change_counters(self):
        self.assertEqual(self.simulate_output("""Task 0 sends a 7 byte message to task 1.
            For 0 repetitions plus 2 warmup repetitions {
              task 0 resets its counters then task 0 stores its counters then
              task 1 asynchronously sends a message to task 0 then all tasks await completion
            }.
            Task 0 outputs total_msgs and " " and total_bytes and " " and elapsed_usecs."""),
                         ["1 7 1"])

    def test_elapsed_time_is_in_microseconds(self):
        text = "task 0 computes for 30 microseconds then task 0 outputs elapsed_usecs"
        self.assertEqual(self.simulate_output(text, "--comp-time=5", "--event-time=100"), ["0.5"])
        self.assertEqual(self.simulate_output(text, "--network=loggops"), ["30"])

    def test_counters_accumulate_across_repeats(self):
        self.assertEqual(self.simulate_output("task 0 sends a message to task 1 then "
                                              "task 0 outputs msgs_sent", "--repeat=3"),
                         ["1", "2", "3"])

    def test_value_of_looks_up_log_comments(self):
        self.assertEqual(self.simulate_output(
            """n is "Size" and comes from "--n" or "-n" with default 5.
            Tasks {1, 2} output the value of "Rank (0<=P<tasks)" and "/" and
              the value of "Number of tasks" and "/" and the value of "Size" and "/" and
              the value of "PATH" and n.""", "--tasks=3"), ["1/3/5/5", "2/3/5/5"])

    def test_deadlocked_task_skips_later_outputs(self):
        self.assertEqual(self.simulate_output("""Task 0 outputs "before" then
            task 0 receives a message from task 1 then task 0 outputs "after".""",
                                              status=harness.DEADLOCK), ["before"])


class Logs(harness.TestCase):
    def test_aggregates_match_python_statistics(self):
        rng = random.Random(1)
        for count in (1, 2, 7, 400):
            values = [rng.randint(1, 10**rng.randint(1, 9)) for _ in range(count)]
            median = statistics.median(values)
            percentiles = statistics.quantiles(values * (1 + (count == 1)), n=100,
                                               method="inclusive")
            variance = statistics.variance(values) if count > 1 else 0
            expected = {
                ("mean", "mean"): statistics.mean(values),
                ("harmonic mean", "harm. mean"): statistics.harmonic_mean(values),
                ("geometric mean", "geom. mean"): statistics.geometric_mean(values),
                ("median", "median"): median,
                ("median absolute deviation", "med. abs. dev."):
                    statistics.median(abs(value - median) for value in values),
                ("standard deviation", "std. dev."): variance**0.5,
                ("variance", "variance"): variance,
                ("sum", "sum"): sum(values),
                ("minimum", "minimum"): min(values),
                ("maximum", "maximum"): max(values),
                ("final", "final"): values[-1],
                **{(f"{rank} percentile",) * 2: value for rank, value in (
                    ("0th", min(values)), ("1st", percentiles[0]), ("12th", percentiles[11]),
                    ("93rd", percentiles[92]), ("100th", max(values)))}}
            columns = " and ".join(f'the {aggregate} of n as "x"' for aggregate, _ in expected)
            ranges = ", ".join(f"{{{value}}}" for value in values)
            run = self.simulate(f"for each n in {ranges} task 0 logs {columns}", "interpret")
            _, names, row = csv.reader(read_table_lines(run))
            self.assertEqual(names, [f"({name})" for _, name in expected])
            for (key, value), cell in zip(expected.items(), row, strict=True):
                self.assertAlmostEqual(float(cell), value, delta=value * 1e-9, msg=(key, count))

    def test_log_groups_values_into_columns_rows_and_tables(self):
        run = self.simulate("""For each i in {1, 2} {
              if i = 2 then task 1 logs 22/7 as "Late" then
              for each n in {3}, {1}, {3} task 1 logs n as "All" and a histogram of n * i as "H"
                and the sum of n as "Sum" and the i as "Only" then
              task 1 computes aggregates then task 1 computes aggregates
            }.
            Task 0 sends a message to task 1.
            Task 1 logs the final msgs_received as "Next".""", "interpret")
        self.assertEqual(read_table_lines(run, 1), [
            '"Late","All","H","H","Sum","Only"',
            '"(all data)","(all data)","(hist. values)","(hist. tallies)","(sum)","(only value)"',
            "3.142857143,3,1,1,7,1", ",1,3,2,7,2", ",3,2,1,,", ",3,6,2,,", ",1,,,,", ",3,,,,",
            "", '"Next"', '"(final)"', "1"])
        self.assertEqual([path.name for path in self.dir.glob("*.log")], ["run-1.log"])

    def test_aggregate_errors_report_location_and_write_no_files(self):
        for column, message in (("the n", "logs 0 and then 1"), ("the harmonic mean of n", "zero"),
                                ("the geometric mean of n", "zero"),
                                ("the 101 + n percentile of n", "from 0 to 100"),
                                ("the n percentile of n", "stay the same")):
            with self.subTest(column):
                process = self.run_ncsim("--backend=interpret", status=1, *[
                    f'--program=for each n in {{0, 1}} task 0 logs\n{column} as "x"'])
                self.assertRegex(process.stderr, f":2:\\d+: error: .*{message}")
                self.assertEqual(list(self.dir.iterdir()), [])

    def test_logged_latency_matches_loggops_formula(self):
        run = self.simulate(LATENCY_PATTERN, "interpret",
                            "--network=loggops,L=2500,o=1500,g=1000,G=6,O=0")
        self.assertEqual(
            [tuple(map(float, row)) for row in csv.reader(read_table_lines(run)[2:])],
            [(size, (2 * 1500 + 2500 + max(size - 1, 0) * 6) / 1000)
             for size in (0, 1, 1024, 32768)])

    def test_writes_more_logs_than_open_file_limit(self):
        self.run_ncsim('--program=all tasks t log t as "Task"', "--tasks=1500",
                       "--backend=interpret", preexec_fn=operations.limit_open_files)
        self.assertEqual(len(list(self.dir.glob("ncsim-*.log"))), 1500)
        self.assertIn('"(all data)"\n1499\n#', (self.dir / "ncsim-1499.log").read_text())

    def test_final_counters_match_truth(self):
        counters = {"msgs_sent": "messages_sent", "msgs_received": "messages_received",
                    "bytes_sent": "bytes_sent", "bytes_received": "bytes_received"}
        final_columns = " and ".join(f'{name} as "{name}"'
                                     for name in [*counters, "elapsed_usecs*1000"])
        for seed, network in enumerate(harness.NETWORKS * 2):
            with self.subTest(seed):
                case = harness.make_random_case(seed, network,
                                                without=("repetitions", "local_event"))
                run = self.simulate(f"{case.text}All tasks log {final_columns}.", "interpret",
                                    *case.args, "--comp-time=0")
                for totals in run.truth["per_task"]:
                    *counts, elapsed = read_table_lines(run, totals["task"])[-1].split(",")
                    self.assertEqual(counts, [str(totals[key]) for key in counters.values()])
                    self.assertAlmostEqual(float(elapsed), totals["end_ns"], delta=0.5)

    def test_standard_output_gets_outputs_then_every_log(self):
        arguments = ('--program=all tasks t log t + 7 as "Task" then task 0 outputs "hello"',
                     "--backend=interpret", "--tasks=3")
        piped = self.run_ncsim(*arguments, "-o", "-")
        self.assertEqual(list(self.dir.iterdir()), [])
        self.assertNotIn("note:", piped.stderr)
        self.assertIn('"Task"\n"(all data)"\n9\n', piped.stdout)
        self.run_ncsim(*arguments)
        logs = [(self.dir / f"ncsim-{task}.log").read_text() for task in range(3)]
        self.assertEqual(piped.stdout, "".join(["hello\n", *logs]))

    def test_summary_and_log_warn_that_the_logical_clock_ignores_sizes(self):
        case = harness.load_case(harness.EXAMPLES / "latency.ncptl")
        for network, expected in (("logical", True), ("star", False), ("loggops", False)):
            run = case.simulate(self.dir, "interpret", f"--network={network}")
            for text in (run.stderr, run.file("-0.log").read_text()):
                found = re.search("sizes cost nothing.*--network=star", text)
                self.assertEqual(found is not None, expected, text)


class LogExtract(harness.TestCase):
    def setUp(self):
        self.logextract = harness.require_tool("ncptl-logextract")

    def run_logextract(self, run, *options, task=0):
        process = harness.run_command(self.logextract, "--quiet", *options,
                                      run.file(f"-{task}.log"))
        self.assertEqual(process.stderr, "")
        return process.stdout.splitlines()

    def test_extracts_corpus_tables_unchanged(self):
        count_by_status = collections.Counter()
        for case in harness.list_corpus_cases() + harness.list_deadlock_cases():
            if "log" not in (case.text or case.path.read_text(errors="replace")).lower():
                continue
            with self.subTest(case.name):
                run = case.simulate(self.dir, "interpret")
                for path in sorted(self.dir.glob(f"{case.name}-*.log"))[:1]:
                    task = path.stem.rsplit("-", 1)[1]
                    self.assertEqual(self.run_logextract(run, task=task),
                                     read_table_lines(run, task))
                    count_by_status[run.status] += 1
        self.assertGreater(count_by_status[0], 2)

    def test_extracts_source_and_parameters(self):
        text = 'n is "Size: bytes" and comes from "--n" or "-n" with default 5.\n' \
               '\ttask 0 logs n as "N". # é'
        run = self.simulate(text, "interpret", "--tasks=3", "--n=8")
        self.assertEqual(self.run_logextract(run, "--extract=source"), text.splitlines())
        parameters = [" ".join(line.split())
                      for line in self.run_logextract(run, "--extract=params")]
        self.assertRegex("\n".join(parameters), r"Number of tasks ?: 3\n(?s:.*)Size. bytes ?: 8\n")

    def test_extracts_escaped_headings_and_non_finite_values(self):
        run = self.simulate(r"""For each n in {1, 0, -1} task 0 logs n/msgs_sent as "a\"b,\nc" and
            n as "back\\" and n/msgs_sent as "z".""", "interpret")
        lines = [r'"a\"b,?c","back\\ ","z"', '"(all data)","(all data)","(all data)"',
                 "1e+999,1,inf", "-nan,0,nan", "-inf,-1,-inf"]
        self.assertEqual(read_table_lines(run), lines)
        self.assertEqual(self.run_logextract(run), lines)
