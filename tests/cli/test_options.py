"""End-to-end tests of options. tests/unit/cli_config.c has the table of usage errors."""

import json
import os
import pty
import re
import subprocess

import harness
import patterns
from patterns import ONE_MESSAGE

CONFLICTING_OPTIONS = """\
size is "Bytes" and comes from "--repeat" or "-o" with default 8.
task 0 sends a size byte message to task 1.
"""


class Options(patterns.TestCase):
    def read_truth(self, *arguments, **options):
        result = self.run_ncsim("--backend=truth", "--ncsim-output=-", *arguments, **options)
        return {key: value for key, value in json.loads(result.stdout).items() if key != "command"}

    def test_option_syntax_and_position_do_not_affect_the_result(self):
        name = self.write_pattern()
        expected = self.read_truth(name, "--tasks=5", "--reps=2", "--comp-time=7")
        self.assertEqual((expected["tasks"], expected["messages"]), (5, 11))
        for words in (["--tasks", "5", "--reps", "2", "--comp-time", "7us", name],
                      ["-T5", "-r", "2", name, "-O", "7"],
                      ["-O", "7000ns", "-T", "5", name, "--", "-r2"],
                      [name, "-T", "9", "-T", "5", "-r", "2", "-O7"]):
            self.assertEqual(self.read_truth(*words), expected, words)

    def test_pattern_from_standard_input(self):
        self.run_ncsim("-", input=ONE_MESSAGE)
        self.assertEqual(self.list_names(), ["ncsim.pcf", "ncsim.prv", "ncsim.row"])

    def test_default_task_count(self):
        for text, tasks, reason in (
                (ONE_MESSAGE, 2, "as many as the pattern names"),
                ("all tasks synchronize", 4, "works for any number"),
                ("task 6 sends a 1 byte message to task num_tasks - 2", 7, "as many as"),
                ("", 1, "names none")):
            result = self.run_ncsim("--program", text, "--backend=truth", "-o", "-")
            self.assertEqual(json.loads(result.stdout)["tasks"], tasks, text)
            self.assertIn(reason, result.stderr)

    def test_conflicting_option_name_needs_prefix_or_separator(self):
        name = self.write_pattern(CONFLICTING_OPTIONS)
        result = self.assert_fails(2, "after '--'", name, "--repeat=3")
        self.assertIn("--ncsim-repeat", result.stderr)
        self.assert_fails(2, "for ncsim's, write --output", name, "-o", "3")
        truth = self.read_truth(name, "--ncsim-repeat=3", "--", "--repeat=100")
        self.assertEqual((truth["messages"], truth["bytes"]), (3, 300))

    def test_help_lists_built_in_and_pattern_options(self):
        general = self.run_ncsim("--help").stdout
        self.assertEqual(self.run_ncsim("-h").stdout, general)
        self.assertLessEqual(max(map(len, general.splitlines())), 80)
        pattern_help = self.run_ncsim(self.write_pattern(), "--help").stdout.removeprefix(general)
        self.assertRegex(pattern_help, r"-r, --reps=N +Repetitions \(default 3\)")
        self.assertEqual(self.list_names(), [])

    def test_version_is_semantic(self):
        self.assertRegex(self.run_ncsim("--version").stdout, r"\Ancsim \d+\.\d+\.\d+\n\Z")

    def test_exit_status_identifies_error_class(self):
        self.assert_fails(1, "missing.ncptl: No such file", "missing.ncptl")
        self.assert_fails(1, "<program>:1:8: error:", "--program=task 0 flies")
        self.assert_fails(1, "too few", '--program=assert that "too few" with num_tasks > 9')
        self.assert_fails(2, "no pattern")
        self.assert_fails(2, "did you mean '--quiet'", "--quite", self.write_pattern())
        ring = "all tasks t send a 1 byte message to task (t + 1) mod num_tasks"
        result = self.run_ncsim("--program", ring, "--quiet", status=harness.DEADLOCK)
        self.assertIn("deadlock", result.stderr)
        self.assertIn("ncsim.prv", self.list_names())

    def test_picked_seed_is_reported_and_repeats_the_run(self):
        name = self.write_pattern(patterns.IRREGULAR)
        first, second = (self.run_ncsim(name, "--seed=0", "-o", "-") for _ in range(2))
        self.assertNotEqual(first.stdout, second.stdout)
        seed = re.search(r"--seed=\d+", first.stderr)[0]
        self.assertEqual(self.run_ncsim(name, seed, "-o", "-").stdout, first.stdout)

    def test_header_date_follows_source_date_epoch(self):
        for epoch, date in (("", "01/01/2000 at 00:00"), ("1700000000", "14/11/2023 at 22:13")):
            result = self.run_ncsim("--program", ONE_MESSAGE, "-o-",
                                    env={"SOURCE_DATE_EPOCH": epoch})
            self.assertTrue(result.stdout.startswith(f"#Paraver ({date})"), result.stdout)
        self.assert_fails(2, "SOURCE_DATE_EPOCH", self.write_pattern(),
                          env={"SOURCE_DATE_EPOCH": "noon"})

    def test_dimemas_events_add_delay_in_every_output(self):
        plain, spaced = (self.read_truth("--program", ONE_MESSAGE, "-D", flag) for flag in "01")
        self.assertEqual((plain["end_ns"], spaced["end_ns"]), (1000, 1001))


class Summary(patterns.TestCase):
    def test_summary_lists_totals_clock_and_files(self):
        result = self.run_ncsim(self.write_pattern(), "--comp-time", "100")
        self.assertEqual(result.stdout, "")
        for part in ("ring.ncptl on 4 tasks", "13 messages", "2 collectives", "logical",
                     "100 ticks = 100 us", "ring.prv", "ring.pcf", "ring.row"):
            self.assertIn(part, result.stderr)

    def test_summary_notes_a_timed_loop_under_the_logical_clock(self):
        name = self.write_pattern("for 1 millisecond all tasks compute for 1 microsecond")
        self.assertIn("runs a timed loop 3 times", self.run_ncsim(name).stderr)
        physical = self.run_ncsim(name, "--network=loggops").stderr
        self.assertIn("loggops,L=2500", physical)
        self.assertNotIn("timed loop", physical)

    def test_summary_notes_unwritten_outputs_and_logs(self):
        name = self.write_pattern('task 0 outputs "hello" then task 0 logs 1 as "one"')
        self.assertRegex(self.run_ncsim(name).stderr, "OUTPUTS.*interpret\n.*LOGS.*interpret")
        self.assertNotIn("note:", self.run_ncsim(name, "--backend=interpret").stderr)

    def test_summary_abbreviates_long_file_list(self):
        result = self.run_ncsim('--program=all tasks log 1 as "one"', "-T50", "--backend=interpret")
        self.assertIn("ncsim-3.log, 45 more, ncsim-49.log", result.stderr)

    def test_quiet_keeps_only_warnings(self):
        self.assertEqual(self.run_ncsim(self.write_pattern(), "--quiet").stderr, "")
        result = self.run_ncsim("--program", ONE_MESSAGE, "--tasks=1", "--quiet")
        self.assertIn("warning", result.stderr)

    def test_progress_is_drawn_and_erased_on_a_terminal(self):
        """The test delays reading the pipe, so that the run outlasts the progress delay."""
        master, terminal = pty.openpty()
        self.addCleanup(os.close, master)
        with subprocess.Popen([harness.NCSIM, self.write_pattern(), "--reps=5000", "-o", "-"],
                              cwd=self.dir, env={**os.environ, "TERM": "xterm"},
                              stdout=subprocess.PIPE, stderr=terminal) as process:
            os.close(terminal)
            process.stdout.read(1)
            with self.assertRaises(subprocess.TimeoutExpired):
                process.wait(1.1)
            process.stdout.read()
        self.assertRegex(os.read(master, 4096).decode(),
                         r"\r\x1b\[Kwriting: [\d.]+ [KM]iB\r\x1b\[KSimulated")


class Manuals(patterns.TestCase):
    def setUp(self):
        text = self.run_ncsim("--help").stdout
        self.options = re.findall(r"^  (?:-., |    )(--[a-z-]+)", text, re.MULTILINE)
        self.short_options = re.findall(r"^  (-., --[a-z-]+)", text, re.MULTILINE)
        backends, kinds = re.search(r"Back ends:(.*)Damage:\s+kinds(.*?)\n\n", text, re.S).groups()
        self.backends = re.findall(r"^  (\w+)", backends, re.MULTILINE)
        self.kinds = re.findall(r"[\w-]+", kinds)
        table = re.search(r"Collective algorithms:(.*?)\n\n", text, re.S)[1].replace(",", "")
        self.algorithms = {key: names for key, *names
                           in map(str.split, re.split(r"\n  (?! )", table)[1:])}
        self.assertEqual(len(self.algorithms), 9)
        header = (harness.ROOT / "cli/options.h").read_text()
        option_ids = re.findall(r"^    OPTION_(\w+),$", header, re.MULTILINE)[:-1]
        self.assertEqual(self.options, ["--" + id.lower().replace("_", "-") for id in option_ids])
        self.assertEqual(len(self.kinds), 9)
        self.assertIn("paraver", self.backends)

    def list_completions(self, *words):
        script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ncsim;'
                  'echo "${COMPREPLY[@]}"')
        return harness.run_command("bash", "-c", script, harness.ROOT / "cli/completion.bash",
                                   harness.NCSIM, *words, cwd=self.dir).stdout.split()

    def test_man_page_covers_help(self):
        page = (harness.ROOT / "cli/ncsim.1").read_text().replace("\\-", "-")
        for word in self.options + self.short_options + self.backends + self.kinds:
            self.assertIn(word, page)

    def test_man_page_lists_the_algorithms_of_each_key(self):
        page = (harness.ROOT / "cli/ncsim.1").read_text().replace("\\-", "-")
        section = page.split(".SH COLLECTIVE ALGORITHMS")[1].split(".SH")[0]
        self.assertEqual({key: ["auto", *names.split(", ")]
                          for keys, names in re.findall(r"\.TP\n\.BR? (.*)\n(.*)", section)
                          for key in keys.split(' ", " ')}, self.algorithms)

    def test_every_listed_algorithm_is_accepted(self):
        for key, names in self.algorithms.items():
            for name in names:
                self.run_ncsim("--program={}", "--network=star", f"--collectives={key}={name}",
                               "--backend=truth")

    def test_bash_completes_collective_keys_and_algorithms(self):
        self.assertEqual(self.list_completions("--collectives", "="),
                         [f"{key}=" for key in (*self.algorithms, "segment")])
        for key, names in self.algorithms.items():
            self.assertEqual(self.list_completions("--collectives", "=", key, "="), names)
        self.assertEqual(self.list_completions("--collectives", "bcast", "=", "linear,allg"),
                         ["linear,allgather="])
        self.assertEqual(self.list_completions("--collectives", "=", "bcast", "=",
                                               "linear,alltoall", "=", "br"), ["bruck"])
        self.assertEqual(self.list_completions("--collectives", "=", "bcast", "=", "linear",
                                               "--qu"), ["--quiet"])

    def test_manual_covers_help(self):
        page = (harness.ROOT / "docs/command-line.md").read_text()
        for word in self.options + self.backends:
            self.assertIn(f"`{word}", page)
        page = (harness.ROOT / "docs/fixtures.md").read_text()
        for kind in self.kinds:
            self.assertIn(f"`{kind}`", page)

    def test_bash_completion_matches_help(self):
        self.assertEqual([word.rstrip("=") for word in self.list_completions("--")], self.options)
        self.assertEqual(self.list_completions("--backend", "="), self.backends)
        self.assertEqual(self.list_completions("--damage", ""), self.kinds)
        self.assertEqual(self.list_completions("--backend", "=", "truth,par"), ["truth,paraver"])
        self.assertEqual(self.list_completions(self.write_pattern(), "--rep"),
                         ["--repeat=", "--reps="])
        self.assertEqual(self.list_completions("ring.ncptl", "--sweep", "=", "rep"),
                         ["repeat", "reps"])
        self.assertEqual(self.list_completions("--quiet", "ri"), ["ring.ncptl"])
