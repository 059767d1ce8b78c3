"""--sweep, --sweep-shard and --tolerance."""

import csv
import decimal
import io
import json
import resource
import shlex
import signal
import statistics
import subprocess
import time

import harness
import patterns

COSTS = ("computation", "overhead", "latency", "transfer", "contention")
SIZE = 'size is "Bytes" and comes from "--size" or "-s" with default 1000.\n'
# On a star: 100 us + 2 * (2 * latency + size / bandwidth), which is 104 us by default.
ROUND_TRIP = SIZE + """\
task 0 computes for 100 microseconds then
task 0 sends a size byte message to task 1 then
task 1 sends a size byte message to task 0.
"""
# Deadlocks above the eager threshold, and fails for the size 13.
HEAD_TO_HEAD = SIZE + """\
assert that "the size is allowed" with size <> 13.
all tasks t asynchronously receive a 0 byte message from task t then
all tasks t send a 0 byte message to unsuspecting task t then all tasks await completion.
all tasks t send a size byte message to unsuspecting task 1 - t then
all tasks t receive a size byte message from task 1 - t.
"""
LOGGING = patterns.RING + 'all tasks log elapsed_usecs as "Time" then task 0 outputs "done".'


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


class SweepTestCase(patterns.TestCase):
    def run_sweep(self, text, *options, **run_options):
        """Returns the rows of the CSV."""
        return parse_csv(self.run_ncsim("--program", text, "--output=-", *options,
                                        **run_options).stdout)

    def read_rows(self, name):
        return parse_csv((self.dir / name).read_text())

    def assert_row_equals_run(self, row, text, *options):
        analysis = json.loads(
            self.run_ncsim("--program", text, "--backend=analysis", "--output=-", *options).stdout,
            parse_float=decimal.Decimal)
        truth = json.loads(
            self.run_ncsim("--program", text, "--backend=truth", "--output=-", *options).stdout)
        self.assertEqual(row["status"], "ok")
        self.assertEqual([int(row[key]) for key in ("messages", "bytes")],
                         [truth["messages"], truth["bytes"]])
        self.assertEqual(decimal.Decimal(row["end_ns"]), analysis["end_ns"])
        self.assertEqual([decimal.Decimal(row[f"{cost}_ns"]) for cost in COSTS],
                         [analysis["critical_path"]["ns"][cost] for cost in COSTS])


class Rows(SweepTestCase):
    def test_each_row_equals_the_single_run(self):
        rows = self.run_sweep(
            patterns.RING, "-T9", "--network=loggops", "--noise=jitter=10%",
            "--sweep=network.latency=300ns,2us", "--sweep=tasks=4,8",
            "--sweep=network=torus,bandwidth=3GB/s,latency=9us,fattree", "--sweep=reps=1,2E1")
        self.assertEqual(list(rows[0])[:9], ["index", "network.latency", "tasks", "network", "reps",
                                             "status", "end_ns", "messages", "bytes"])
        self.assertEqual([row["index"] for row in rows], list(map(str, range(16))))
        self.assertEqual([row["reps"] for row in rows], ["1", "20"] * 8)
        self.assertEqual([row["network.latency_ns"] for row in rows], ["300"] * 8 + ["2000"] * 8)
        for row in rows:
            network = row["network"].removesuffix(",latency=9us")
            self.assert_row_equals_run(
                row, patterns.RING, "--noise=jitter=10%", f"--tasks={row['tasks']}",
                f"--network={network},latency={row['network.latency']}", f"--reps={row['reps']}")

    def test_sweeps_the_options_and_keys_of_the_machine(self):
        (self.dir / "nodes.csv").write_text("task,node\n0,1\n1,0\n2,3\n3,2\n")
        base = ("-T4", "--network=fattree,shape=2x2x2", "--link=leaf0:spine1,latency=9us")
        single_options = {
            "node.tasks=1,2": ("--node=tasks=1", "--node=tasks=2"),
            "placement=cyclic,nodes.csv": ("--placement=cyclic", "--placement=nodes.csv"),
            "link=none,leaf0:spine0,down,leaf1:spine1,latency=5us":
                ("--quiet", "--link=leaf0:spine0,down", "--link=leaf1:spine1,latency=5us"),
            "link.latency=7us": ("--link=leaf0:spine1,latency=7us",),
        }
        for argument, options in single_options.items():
            rows = self.run_sweep(patterns.RING, *base, f"--sweep={argument}")
            for row, option in zip(rows, options, strict=True):
                self.assert_row_equals_run(row, patterns.RING,
                                           *(base[:2] if "7us" in option else base), option)
            self.assertEqual(len({row["end_ns"] for row in rows}), len(rows))

    def test_ring_overtakes_recursive_doubling_at_the_predicted_size(self):
        # 6 * (1 us + n ns) = 126 * (1 us + n / 64 ns) at n = 29,767.
        rows = self.run_sweep(SIZE + "all tasks reduce size/8 doublewords", "-T64",
                              "--network=star", "--sweep=size=28160,28672,...,31232",
                              "--sweep=collectives.allreduce=ring,recursive-doubling")
        self.assertEqual([float(ring["end_ns"]) < float(doubling["end_ns"])
                          for ring, doubling in zip(rows[::2], rows[1::2])],
                         [int(row["size"]) > 29767 for row in rows[::2]])
        self.assertEqual(len(rows), 14)

    def test_writes_only_the_table_by_default(self):
        result = self.run_ncsim(self.write_pattern(ROUND_TRIP), "--network=star",
                                "--sweep=size=1000,2000")
        self.assertEqual(result.stdout, (
            "index  size  status     end  messages      bytes  computation  latency  transfer\n"
            "    0  1000  ok      104 us         2  1.953 KiB       100 us     2 us      2 us\n"
            "    1  2000  ok      106 us         2  3.906 KiB       100 us     2 us      4 us\n"))
        for name in ("a.csv", "b.sweep.csv"):
            self.run_ncsim("ring.ncptl", "--sweep=size=1", "-o", name)
        self.assertEqual(self.list_names(), ["a.sweep.csv", "b.sweep.csv", "ring.sweep.csv"])

    def test_failed_and_deadlocked_points_are_rows(self):
        options = (self.write_pattern(HEAD_TO_HEAD), "-T2", "--network=star", "--backend=truth")
        result = self.run_ncsim(*options, "--sweep=size=13,1M,8", status=1)
        rows = self.read_rows("ring.sweep.csv")
        self.assertEqual([(row["status"], row["stem"], bool(row["end_ns"])) for row in rows],
                         [("error", "", False), ("deadlock", "ring-1", True),
                          ("ok", "ring-2", True)])
        self.assertRegex(result.stderr, r"error at point 0 \(size=13\):\n.*the size is allowed")
        self.assertIn("deadlock at point 1 (size=1048576)", result.stderr)
        self.assertEqual(self.list_names(),
                         ["ring-1.truth.json", "ring-2.truth.json", "ring.sweep.csv"])
        self.run_ncsim(*options, "--sweep=size=1M,8", status=harness.DEADLOCK)

    def test_points_fail_on_several_threads(self):
        rows = self.run_sweep(HEAD_TO_HEAD, "-T2", "--network=star", "--sweep=size=13,1M,-1",
                              "--sweep=seed=1,...,4", "--threads=4", status=1)
        self.assertEqual([row["status"] for row in rows],
                         ["error"] * 4 + ["deadlock"] * 4 + ["error"] * 4)

    def test_seeds_give_the_mean_and_spread(self):
        result = self.run_ncsim(self.write_pattern(), "--sweep=seed=1,...,5",
                                "--sweep=noise.jitter=10%,50%", "--network=star")
        self.assertIn("End time over 5 seeds:", result.stdout)
        rows = self.read_rows("ring.sweep.csv")
        summaries = self.read_rows("ring.seeds.csv")
        self.assertEqual([(summary["noise.jitter"], summary["runs"]) for summary in summaries],
                         [("10%", "5"), ("50%", "5")])
        for index, summary in enumerate(summaries):
            ends = [float(row["end_ns"]) for row in rows[index::2]]
            self.assertEqual(len(set(ends)), 5)
            for name, function in (("mean", statistics.mean), ("stddev", statistics.stdev),
                                   ("min", min), ("max", max)):
                self.assertAlmostEqual(float(summary[f"{name}_end_ns"]), function(ends), delta=1e-3)

    def test_random_seed_is_the_same_in_all_points(self):
        rows = self.run_sweep(patterns.RING, "--seed=0", "--noise=jitter=50%",
                              "--sweep=max-events=1M,2M,3M")
        self.assertEqual(len({row["end_ns"] for row in rows}), 1)

    def test_text_stays_text_in_a_spreadsheet(self):
        self.run_ncsim(self.write_pattern(), "--sweep=hierarchy=4:1;2:1,2:5", "--backend=truth",
                       "--sweep=seed=-1", "--output", '=A1,"x"\n')
        self.assertEqual([(row["hierarchy"], row["seed"], row["stem"])
                          for row in self.read_rows('=A1,"x"\n.sweep.csv')],
                         [("'4:1", "-1", '\'=A1,"x"?-0'), ("'2:1,2:5", "-1", '\'=A1,"x"?-1')])


class Values(SweepTestCase):
    LISTS = {
        "size=8,16,32,...,200": "8 16 32 64 128",
        "size=1,2,...,4": "1 2 3 4",
        "size=3,...,1": "3 2 1",
        "size=4K,2K,1K,...,500": "4096 2048 1024 512",
        "size=1,...,3,3,6,12,...,24,100": "1 2 3 6 12 24 100",
        "size=1K, 1024, 1E3": "1024 1000",
        "size=9007199254740993,...,9007199254740994": "9007199254740993 9007199254740994",
        "network.latency=250ns,500ns,1us,...,4us": "250ns 500ns 1us 2us 4us",
        "network.latency=0,0.1us,...,0.3us": "0us 0.1us 0.2us 0.3us",
        "network.latency=1us,...,3000": "1us 2us 3us",
        "network.latency=250ns,125ns,62.5ns,...,30ns": "250ns 125ns 62.5ns 31.25ns",
        "network.bandwidth=250Gb/s,500Gb/s,1Tb/s,...,2Tb/s": "250Gb/s 500Gb/s 1Tb/s 2Tb/s",
        "network.eager=256KiB,512KiB,1MiB,...,2MiB": "256KiB 512KiB 1MiB 2MiB",
        "noise.jitter=0%,2.5%,...,5%": "0% 2.5% 5%",
        "comp-time=0.5,1,...,2": "0.5 1 1.5 2",
        "network.sharing=fair,hops": "fair hops",
        "network=torus,shape=2x2,latency=1us,star": "torus,shape=2x2,latency=1us star",
        "noise=none,period=9us,detour=1us,period=8us,detour=1us":
            "none period=9us,detour=1us period=8us,detour=1us",
        "collectives=bcast=linear;barrier=tree;": "bcast=linear barrier=tree",
    }
    ERRORS = {
        "tasks": "needs NAME=V1,V2",
        "taks=1": "did you mean 'tasks'",
        "backend=truth": "--backend cannot vary",
        "tasks.x=1": "--tasks has no keys",
        "network.latency=1us": "network.latency needs --network",
        "size=": "is empty",
        "size=1,,2": "value 2 is empty",
        "size=1,...": "a bound after it",
        "size=1,2,4,9,...,99": "neither an arithmetic nor a geometric",
        "size=5,4,...,9": "the range is empty",
        "size=1,...,1T": "limit of 100,000 points",
        "size=1,2,1us": "point 2 (size=1us): size: '1us' is not an integer",
        "event-time=1us,...,1GB": "units of one kind",
        "event-time=1,...,1e300": "more than 63 bits",
        "network=star,...,torus": "a range needs numbers",
        "tasks=4,0,-1": "point 1 (tasks=0): --tasks must be",
        "seed=1,0": "start the seeds at 1",
        "damage=skew": "needs one of the back ends",
        "trace-size=1M": "needs one of the back ends",
    }

    def test_expands_lists(self):
        for argument, expected in self.LISTS.items():
            rows = self.run_sweep(ROUND_TRIP, "--network=star", "--sweep", argument, status=(0, 1))
            self.assertEqual([row[argument.split("=")[0]] for row in rows], expected.split())

    def test_rejects_invalid_lists_before_any_run(self):
        name = self.write_pattern(ROUND_TRIP)
        for argument, message in self.ERRORS.items():
            self.assertEqual(self.assert_fails(2, message, name, "--sweep", argument).stdout, "")

    def test_rejects_invalid_combinations(self):
        name = self.write_pattern(ROUND_TRIP)
        self.assert_fails(2, "--sweep-shard needs --sweep", name, "--sweep-shard=0/2")
        for message, *options in (
                ("given twice", "--sweep=pattern.size=3"),
                ("1,000,000 points, past the limit", "--sweep=seed=1,...,1000"),
                ("files for each point", "--backend=truth", "--output=-"),
                ("another seed in each shard", "--seed=0", "--sweep-shard=0/2"),
                *(("needs K/N", f"--sweep-shard={shard}") for shard in ("2/2", "0/0", "1", "a/2"))):
            self.assert_fails(2, message, name, "--sweep=size=1,...,1000", *options)

    def test_resolves_names_that_the_pattern_declares(self):
        text = "".join(f'v{short} is "" and comes from "--{name}" or "-{short}" with default 1. '
                       for name, short in (("sweep", "a"), ("repeat", "b"), ("bytes", "c")))
        text += "task 0 sends va * vb vc byte messages to task 1"
        [row] = self.run_sweep(text, "--sweep=2", "--ncsim-sweep=pattern.repeat=3",
                               "--ncsim-sweep=ncsim-repeat=5", "--ncsim-sweep=bytes=7")
        self.assertEqual((row["messages"], row["bytes"], row["pattern.bytes"]), ("30", "210", "7"))
        self.assert_fails(2, "write pattern.repeat", "--program", text, "--ncsim-sweep=repeat=1")


class Files(SweepTestCase):
    def test_corpus_equals_the_single_runs_of_its_index(self):
        name = self.write_pattern(patterns.IRREGULAR)
        for directory in ("corpus", "single"):
            (self.dir / directory).mkdir()
        self.run_ncsim(name, "--backend=paraver,truth", "--output=corpus/", "--trace-size=20K",
                       "--sweep=seed=1,2", "--sweep=damage=none,skew,unclosed:2")
        rows = self.read_rows("corpus/ring.sweep.csv")
        self.assertEqual([row["stem"] for row in rows], [f"ring-{index}" for index in range(6)])
        for row in rows:
            self.run_ncsim(*shlex.split(row["command"])[1:], f"--output=single/{row['stem']}")
        corpus = self.take_snapshot("corpus")
        del corpus["ring.sweep.csv"], corpus["ring.seeds.csv"]
        self.assertEqual(corpus, self.take_snapshot("single"))
        self.assertEqual(len({corpus[f"ring-{index}.prv"] for index in range(6)}), 6)

    def test_terminal_back_ends_write_a_file_for_each_point(self):
        name = self.write_pattern(LOGGING)
        self.run_ncsim(name, "--backend=stats,interpret", "--sweep=tasks=4,4,5")
        self.assertEqual((self.dir / "ring-1.stats.txt").read_text(),
                         self.run_ncsim(name, "--backend=stats", "-T5").stdout)
        self.assertEqual((self.dir / "ring-0.interpret.txt").read_text(), "done\n")
        self.run_ncsim(name, "--backend=interpret", "--sweep=tasks=3")
        self.assertEqual([path for path in self.list_names() if path.endswith(".log")],
                         [f"ring-0-{task}.log" for task in range(3)]
                         + [f"ring-1-{task}.log" for task in range(5)])

    def test_bytes_do_not_depend_on_the_thread_count(self):
        backends = ("paraver,ranklog,chrome,kineto,cms,xray,callgrind,events,messages,truth,"
                    "analysis,stats,text,goal,simgrid,interpret,svg,html")
        outputs = []
        for thread_count in (1, 5):
            directory = harness.make_temp_directory(self.addCleanup)
            result = self.run_ncsim(
                "--program", LOGGING, f"--backend={backends}", f"--threads={thread_count}",
                "--noise=jitter=9%", "--sweep=seed=1,2", "--sweep=tasks=2,4",
                "--sweep=network=star,loggops", cwd=directory)
            outputs.append((result.stdout, result.stderr, self.take_snapshot(directory)))
        self.assertTrue(outputs[0] == outputs[1])

    def test_threads_write_otf2_archives(self):
        harness.require_feature("otf2")
        self.run_ncsim(self.write_pattern(), "--backend=otf2", "--sweep=reps=1,...,6",
                       "--threads=4")
        self.assertEqual(len(list(self.dir.glob("ring-?.otf2/traces.otf2"))), 6)

    def test_failed_point_keeps_its_earlier_files(self):
        options = (self.write_pattern(), "--backend=ranklog,paraver")
        self.run_ncsim(*options, "--sweep=damage=none,truncate")
        before = self.take_snapshot()
        self.run_ncsim(*options, "--sweep=damage=none,unmatched:99999", status=1)
        after = self.take_snapshot()
        self.assertNotEqual(before.pop("ring.sweep.csv"), after.pop("ring.sweep.csv"))
        self.assertEqual(before, after)

    def test_failed_sweep_changes_no_file(self):
        options = (self.write_pattern(), "--backend=paraver")
        self.run_ncsim(*options, "--sweep=reps=1,2")
        (self.dir / "ring.seeds.csv").mkdir()
        self.assert_fails(1, "cannot write ring.seeds.csv", *options, "--sweep=seed=3,4")

    def test_protects_the_input_files_of_any_point(self):
        (self.dir / "ring-0.csv").write_text("task,node\n0,1\n1,0\n")
        options = (self.write_pattern(ROUND_TRIP), "--backend=events")
        self.assert_fails(1, "this run's input", *options, "--placement=ring-0.csv", "-oring-0")
        result = self.run_ncsim(*options, "--sweep=placement=block,ring-0.csv", status=1)
        self.assertIn("cannot write ring-0.csv: it is this run's input", result.stderr)
        self.assert_fails(2, "must be a regular file", *options, "--sweep=placement=block,-")

    def test_interrupted_sweep_changes_no_file(self):
        options = (self.write_pattern(), "--backend=paraver", "--threads=3")
        self.run_ncsim(*options, "--sweep=reps=1,2")
        before = self.take_snapshot()
        with subprocess.Popen([harness.NCSIM, *options, "--sweep=reps=1000,...,3000"], cwd=self.dir,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not list(self.dir.glob(".ncsim-*/ring-3.prv")):
                time.sleep(0.002)
            process.terminate()
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assertEqual(self.take_snapshot(), before)

    def test_many_threads_fit_in_the_memory_limit(self):
        if harness.is_sanitized():
            self.skipTest("needs a build without sanitizers")
        limit = 160 << 20
        rows = self.run_sweep(patterns.RING, "-T20K", "--sweep=seed=1,...,8", "--threads=64",
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS,
                                                                    (limit, limit)))
        self.assertEqual([row["status"] for row in rows], ["ok"] * 8)


class Shards(SweepTestCase):
    OPTIONS = ("--program", patterns.RING, "--sweep=reps=1,...,5", "--sweep=tasks=3,4")

    def test_shard_runs_the_indices_of_its_remainder(self):
        rows = self.run_sweep(*self.OPTIONS[1:])
        for shard in range(3):
            self.assertEqual(self.run_sweep(*self.OPTIONS[1:], f"--sweep-shard={shard}/3"),
                             rows[shard::3])
        self.assertEqual(self.run_sweep(*self.OPTIONS[1:], "--sweep-shard=10/11"), [])

    def test_does_not_merge_rows_of_another_sweep(self):
        self.run_ncsim(*self.OPTIONS, "--sweep-shard=0/2")
        self.run_ncsim(*self.OPTIONS, "--sweep-shard=1/2", "--network=star")
        self.assertEqual([row["index"] for row in self.read_rows("ncsim.sweep.csv")], list("13579"))

    def test_gnu_parallel_gives_the_files_of_one_process(self):
        command = (harness.NCSIM, *self.OPTIONS, "--backend=ranklog,truth")
        for directory in ("whole", "shards"):
            (self.dir / directory).mkdir()
        harness.run_command(*command, cwd=self.dir / "whole")
        harness.run_command(harness.require_tool("parallel"), "--quote", "--jobs=4", *command,
                            "--sweep-shard={}/4", ":::", *range(4), cwd=self.dir / "shards",
                            env={"HOME": str(self.dir)})
        for shard in range(4):
            (self.dir / f"shards/ncsim.sweep.{shard}-of-4.part").unlink()
        self.assertEqual(self.take_snapshot("shards"), self.take_snapshot("whole"))


class Tolerance(SweepTestCase):
    def find_tolerance(self, argument, *options):
        return self.run_ncsim("--program", ROUND_TRIP, "--network=star", f"--tolerance={argument}",
                              *options).stdout

    def test_matches_the_calculated_value(self):
        # 5% is 5.2 us, over four links or two transfers.
        self.assertEqual(self.find_tolerance("network.latency:5%"), "network.latency=1800ns\n")
        self.assertEqual(self.find_tolerance("network.latency:0.1%"), "network.latency=526ns\n")
        self.assertEqual(self.find_tolerance("size:5%"), "size=3600\n")
        self.assertEqual(self.find_tolerance("network.header:5%"), "network.header=2600\n")
        self.assertEqual(self.find_tolerance("repeat:150%"), "repeat=3\n")
        rate = self.find_tolerance("network.bandwidth:5%").split("=")[1].removesuffix("B/s\n")
        self.assertAlmostEqual(int(rate) / (1000 / 3.6e-6), 1, delta=1e-6)
        self.assertEqual(self.find_tolerance("link.bandwidth:50%",
                                             "--link=node0:switch,latency=500ns")[:21],
                         "link.bandwidth=370370")  # 1000 bytes in 27 us
        # The run takes 100 us + 2 * L.
        self.assertEqual(self.find_tolerance("network.L:10%", "--network=loggops,L=5us,o=0,G=0"),
                         "network.L=10500ns\n")
        self.assertEqual(self.list_names(), [])

    def test_finds_the_end_of_a_hidden_latency(self):
        text = ("task 0 asynchronously sends a 0 byte message to task 1 then "
                "all tasks compute for 100 microseconds then all tasks await completion")
        result = self.run_ncsim("--program", text, "--network=star",
                                "--tolerance=network.latency:5%", "--backend=truth")
        self.assertEqual(result.stdout, "network.latency=52500ns\n")
        self.assertEqual(self.list_names(), ["ncsim.truth.json"])

    def test_searches_downward_if_the_run_shortens_upward(self):
        result = self.run_ncsim("--program", SIZE + "task 0 computes for 1E6 / size microseconds",
                                "--tolerance=size:25%")
        self.assertEqual(result.stdout, "size=800\n")

    def test_is_a_column_of_a_sweep_on_several_threads(self):
        rows = self.run_sweep(ROUND_TRIP, "--network=star", "--tolerance=network.latency:5%",
                              "--sweep=size=1000,9000", "--threads=2")
        self.assertEqual([row["tolerance_ns"] for row in rows], ["1800", "2000"])

    def test_reports_errors(self):
        name = self.write_pattern(ROUND_TRIP)
        for status, message, argument in (
                (2, "a percentage above 0", "network.latency"),
                (2, "a percentage above 0", "size:5"),
                (2, "a percentage above 0", "size:0%"),
                (2, "did you mean 'latency'", "network.latncy:5%"),
                (2, "not a number", "network.sharing:5%"),
                (2, "not a quantity", "seed:5%"),
                (1, "no value of network.eager-buffer from", "network.eager-buffer:5%")):
            self.assert_fails(status, message, name, "--network=star", f"--tolerance={argument}")
        self.assert_fails(harness.DEADLOCK, "deadlock", "--program", HEAD_TO_HEAD, "-T2",
                          "--network=star", "--size=1M", "--tolerance=network.latency:5%")
