"""--calibrate reads benchmark output, and the network that it prints reproduces that output."""

import re
import statistics

import benchmarks
import harness

PAGE = harness.ROOT / "docs/models/calibration.md"
SIZES = [1 << exponent for exponent in range(23)]
LATENCY_HEADING = "# OSU MPI Latency Test v5.6.2\n# Size          Latency (us)\n"
BANDWIDTH_HEADING = "# OSU MPI Bandwidth Test v5.6.2\n# Size      Bandwidth (MB/s)\n"
LATENCIES = {size: 2 + size / 1000 for size in (0, 10, 100, 1000, 10000, 100000, 1000000)}
ROWS = benchmarks.format_rows(LATENCIES)
ALLREDUCE = "# OSU MPI Allreduce Latency Test v5.6.2\n# Size       Avg Latency(us)\n4   5.47\n"
IMB_HEADING = ("# Benchmarking {}\n# #processes = 2\n#-----\n"
               "       #bytes #repetitions      t[usec]   Mbytes/sec\n")


def compute_mean_error(actual, expected):
    return statistics.mean(abs(actual[size] / expected[size] - 1) for size in expected)


class CalibrationCase(harness.TestCase):
    def calibrate(self, *texts, status=0):
        names = [f"{index}.txt" for index in range(len(texts))]
        for name, text in zip(names, texts):
            (self.dir / name).write_bytes(text.encode())
        return self.run_ncsim("--calibrate=" + ",".join(names), status=status)


class Formats(CalibrationCase):
    TEXTS = {
        "osu_5": LATENCY_HEADING + ROWS,
        "osu_7_5": ("\n# OSU MPI Latency Test v7.5\n# Datatype: MPI_CHAR.\n"
                    "# Size       Avg Latency(us)        Validation\n"
                    + ROWS.replace("\n", "    Pass\n")),
        "osu_cuda_7_1": ("# OSU MPI-CUDA Latency Test v7.1\n"
                         "# Send Buffer on DEVICE (D) and Receive Buffer on DEVICE (D)\n"
                         "# Size          Latency (us)\n# Datatype: MPI_CHAR.\n" + ROWS),
        "no_title": "# Size\t\tLatency (us) \n" + re.sub(" +", "\t\t", ROWS),
        "byte_order_mark_and_crlf": "\ufeff" + (LATENCY_HEADING + ROWS).replace("\n", "\r\n"),
        "srun_labels": re.sub("(?m)^(?=.)", "0: ", LATENCY_HEADING + ROWS),
        "mpirun_tags": re.sub("(?m)^(?=.)", "[1,0]<stdout>:", LATENCY_HEADING + ROWS),
        "job_log": ("Job 42 on 2 nodes\n" + ALLREDUCE + LATENCY_HEADING
                    + ROWS.replace("\n1000 ", "\n[n1:77] UCX WARN\n1000 ")
                    + "1 more process has sent help message\n2020-09-11 15:04:20 done\n"
                    + ALLREDUCE),
        "imb_with_other_benchmarks": (
            IMB_HEADING.format("PingPong")
            + benchmarks.format_rows(LATENCIES, "{size:13} 1000 {value:12.2f} 9.99\n")
            + "      4194304 out-of-mem.; needed X=   1.001 GB; use flag\n"
            + IMB_HEADING.format("PingPing") + "0 1000 77.00 0.00\n"),
    }

    def check_format(self, text):
        self.assertEqual(self.calibrate(text).stdout, "star,bandwidth=1GB/s,latency=1000ns\n")


harness.add_tests(Formats, {f"reads_{name}": text for name, text in Formats.TEXTS.items()},
                  Formats.check_format)


class Errors(CalibrationCase):
    EXPECTED = "expected the output of osu_latency, osu_bw or IMB PingPong"

    def test_other_benchmark_is_rejected_at_its_title(self):
        for text in (ALLREDUCE, "# Size       Avg Latency(us)\n" + ROWS,
                     BANDWIDTH_HEADING.replace("Bandwidth T", "Bi-Directional Bandwidth T") + ROWS,
                     LATENCY_HEADING.replace("MPI", "MPI_Put") + ROWS,
                     IMB_HEADING.format("PingPing") + "0 1000 77.00 0.00\n"):
            self.assertIn("1.txt:1:1: error: cannot calibrate from this benchmark; "
                          + self.EXPECTED,
                          self.calibrate(LATENCY_HEADING + ROWS, text, status=1).stderr)

    def test_file_without_rows_is_rejected(self):
        for text in "", ROWS, "size,latency\n1,2\n", LATENCY_HEADING:
            self.assertIn(self.EXPECTED, self.calibrate(text, status=1).stderr)

    def test_malformed_row_is_rejected_at_its_line(self):
        for row, cause in (("8 1,02", "a time"), ("8 -1", "a time"), ("8 nan", "a time"),
                           ("8 0.00", "a time"), ("8", "a time"), ("1,024 2.5", "a size"),
                           ("4K 2.5", "a size"), ("-8 2.5", "a size")):
            self.assertIn(f"0.txt:3:1: error: expected {cause}",
                          self.calibrate(f"{LATENCY_HEADING}{row}\n{ROWS}", status=1).stderr)

    def test_measurements_that_determine_no_bandwidth_are_rejected(self):
        for rows in "1 1.5\n", "1 1.5\n2 1.5\n4 1.5\n", "1 9\n1000 5\n1000000 1\n":
            self.assertIn("do not determine a bandwidth",
                          self.calibrate(LATENCY_HEADING + rows, status=1).stderr)

    def test_too_many_rows_are_rejected(self):
        self.assertIn("limit of 4096",
                      self.calibrate(LATENCY_HEADING + 600 * ROWS, status=1).stderr)

    def test_usage_errors_name_their_cause(self):
        (self.dir / "b.txt").write_text(LATENCY_HEADING + ROWS)
        for arguments, cause in ((["--calibrate=b.txt,"], "file name is empty"),
                                 (["--calibrate", "b.txt", "b.txt"], "commas separate"),
                                 (["--calibrate=b.txt", "--tasks=4"], "--tasks does not apply")):
            self.assertIn(cause, self.run_ncsim(*arguments, status=2).stderr)
        self.assertIn("cannot read a.txt", self.run_ncsim("--calibrate=a.txt", status=1).stderr)


class Fit(CalibrationCase):
    def test_recovers_every_parameter_of_a_simulated_network(self):
        for network in ("star,bandwidth=12.5GB/s,latency=400ns,overhead=150ns,eager=16384,"
                        "copy-bandwidth=5GB/s,handshake=3000ns",
                        "star,bandwidth=125MB/s,latency=20000ns,overhead=4000ns,eager=65536,"
                        "copy-bandwidth=500MB/s,handshake=90000ns"):
            process = self.calibrate(
                LATENCY_HEADING + benchmarks.format_rows(
                    benchmarks.simulate_latency(network, SIZES), "{size} {value:.4f}\n"),
                BANDWIDTH_HEADING + benchmarks.format_rows(
                    benchmarks.simulate_bandwidth(network, SIZES), "{size} {value:.6f}\n"))
            number = r"\d[\d.]*"
            self.assertEqual(re.sub(number, "", process.stdout), re.sub(number, "", network) + "\n")
            for actual, expected in zip(*(re.findall(number, text)
                                          for text in (process.stdout, network))):
                self.assertAlmostEqual(float(actual) / float(expected), 1, delta=0.005)
            self.assertEqual(process.stderr.count("mean error 0.0%"), 2)

    def test_bandwidth_alone_keeps_the_default_latency(self):
        network = "star,bandwidth=10GB/s,latency=500ns,overhead=200ns"
        process = self.calibrate(BANDWIDTH_HEADING + benchmarks.format_rows(
            benchmarks.simulate_bandwidth(network, SIZES[::2]), "{size} {value:.6f}\n"))
        self.assertEqual(process.stdout, network + "\n")
        self.assertIn("No file measures the latency", process.stderr)


class RecordedBenchmarks(harness.TestCase):
    """Each test also checks that the figures on PAGE are current."""

    def calibrate(self, *names):
        paths = [str(harness.require_recorded_file(f"benchmarks/{name}.txt")) for name in names]
        return self.run_ncsim("--calibrate=" + ",".join(paths))

    def assert_published(self, text):
        self.assertTrue(text in PAGE.read_text(encoding="utf-8"), f"{PAGE} lacks:\n{text}")

    def check_fit(self, names):
        process = self.calibrate(*names)
        errors = []
        for name in names:
            measured = benchmarks.read_recorded_values(name)
            is_bandwidth = name.endswith("_bw")
            simulate = (benchmarks.simulate_bandwidth if is_bandwidth
                        else benchmarks.simulate_latency)
            error = compute_mean_error(simulate(process.stdout.strip(), measured), measured)
            self.assertTrue(is_bandwidth or error < 0.1, f"{name}: mean error {error}")
            errors.append(error)
        for reported, error in zip(re.findall(r"mean error (\S+)%", process.stderr), errors,
                                   strict=True):
            self.assertAlmostEqual(float(reported), 100 * error, delta=0.1)
        self.assert_published(f"| {', '.join(f'`{name}`' for name in names)} | "
                              f"{', '.join(f'{error:.1%}' for error in errors)} |")

    def test_published_collective_predictions_are_current(self):
        network = self.calibrate("alaska-ib-osu_latency", "alaska-ib-imb_pingpong",
                                 "alaska-ib-osu_bw").stdout.strip()
        lines = [network]
        for name, statement in (("alltoall", "all tasks alltoall a size byte message"),
                                ("allreduce", "all tasks reduce size/4 integers")):
            measured = benchmarks.read_recorded_values(f"alaska-ib-osu_{name}")
            end_times = benchmarks.simulate_sizes(statement, measured, f"--network={network}",
                                                  "--tasks=64", "--node=tasks=32")
            predicted = {size: statistics.mean(times) for size, times in end_times.items()}
            rows = "".join(f"| {size:,} | {measured[size]:,.1f} | {predicted[size]:,.1f} | "
                           f"{predicted[size] / measured[size] - 1:+.0%} |\n" for size in measured)
            mean_error = compute_mean_error(predicted, measured)
            lines.append(f"{rows}\nThe mean error is {mean_error:.0%}.")
        page = PAGE.read_text(encoding="utf-8")
        self.assertTrue(all(text in page for text in lines),
                        "\n\n".join([f"{PAGE} needs:", *lines]))


RECORDED_INPUTS = (
    ["alaska-ib-osu_latency"], ["alaska-ib-imb_pingpong"], ["alaska-roce-osu_latency"],
    ["csd3-ib-osu_latency"], ["csd3-ib-imb_pingpong"],
    ["alaska-ib-osu_latency", "alaska-ib-osu_bw"],
    ["alaska-roce-osu_latency", "alaska-roce-osu_bw"],
)
harness.add_tests(RecordedBenchmarks,
                  {f"fit_to_{'_and_'.join(names)}_is_within_10_percent": names
                   for names in RECORDED_INPUTS}, RecordedBenchmarks.check_fit)
