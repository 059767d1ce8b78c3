"""--repeat and --trace-size."""

import json
import re

import harness
import patterns

EXTENSIONS = {"paraver": ".prv", "ranklog": ".ranklog", "cms": ".cmslog", "chrome": ".json",
              "xray": ".xray", "otf2": ".otf2", "events": ".csv", "messages": ".messages.csv"}


def measure_size(path):
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())


class Repeat(patterns.TestCase):
    def test_repeat_multiplies_totals(self):
        once, many = (self.simulate(patterns.RING, "", f"--repeat={n}").truth["bytes"]
                      for n in (1, 7))
        self.assertEqual(many, 7 * once)

    def test_clocks_counters_and_random_streams_persist_across_repetitions(self):
        body = ("let t be a random task other than 0 while task 0 sends a 8 byte message to task t "
                'then task 0 outputs msgs_sent and " " and elapsed_usecs')
        runs = []
        for text, repeat in ((body, 9), (f"for 9 repetitions {{ {body} }}", 1)):
            run = self.simulate(text, "interpret", f"--repeat={repeat}")
            runs.append((run.stdout, run.truth["per_task"]))
        self.assertEqual(runs[0], runs[1])
        self.assertEqual(runs[0][0].splitlines()[-1], "9 9")


class TraceSize(patterns.TestCase):
    def assert_size_near_target(self, backend, text=patterns.RING, target_bytes=3_000_000,
                                *options):
        if backend == "otf2":
            harness.require_feature("otf2")
        run = self.simulate(text, backend, f"--trace-size={target_bytes}", *options)
        size = measure_size(run.file(EXTENSIONS[backend]))
        repeat = int(re.search(r"([\d,]+) repetitions", run.stderr)[1].replace(",", ""))
        self.assertLessEqual(abs(size - target_bytes), max(target_bytes / 50, size / repeat))
        self.assertEqual([name for name in self.list_names() if name.startswith(".")], [])
        return run, repeat

    def test_extrapolates_beyond_largest_sample(self):
        self.assert_size_near_target("paraver", patterns.IRREGULAR, 60_000_000, "--tasks=100",
                                     "--network=loggops")

    def test_reaches_target_with_few_large_repetitions(self):
        self.assert_size_near_target("paraver", patterns.RING, 5_000_000, "--tasks=500")

    def test_piped_output_equals_run_with_same_repeat_count(self):
        run, repeat = self.assert_size_near_target("paraver", patterns.RING, 200_000)
        self.assertEqual(run.truth["messages"], 13 * repeat)
        for option in ("--trace-size=200kB", f"--repeat={repeat}"):
            piped = self.run_ncsim("run.ncptl", option, "-o", "-").stdout
            self.assertTrue(piped == run.file(".prv").read_text())

    def test_runs_at_least_one_repetition(self):
        self.run_ncsim(self.write_pattern(), "--trace-size=1", "--backend=cms,truth")
        self.assertEqual(json.loads((self.dir / "ring.truth.json").read_text())["messages"], 13)

    def test_rejects_output_that_does_not_grow(self):
        self.assert_fails(2, "does not grow", "--program=", "--trace-size=1G")

    def test_deadlock_ends_the_search(self):
        self.run_ncsim("--program=task 0 receives a 1 byte message from task 1", "--trace-size=1T",
                       status=harness.DEADLOCK)


harness.add_tests(TraceSize, {f"{name}_size_is_near_target": name for name in EXTENSIONS},
                  TraceSize.assert_size_near_target)
