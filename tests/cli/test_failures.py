"""I/O errors, resource limits and signals end a run cleanly and leave earlier outputs intact."""

import functools
import os
import resource
import shutil
import signal
import subprocess

import harness
import patterns

MEBIBYTE = 1 << 20
# Its OUTPUTS text fills a pipe, so the run blocks with its trace staged but not committed.
BLOCKING_PATTERN = f'{patterns.RING}for 20000 repetitions task 0 outputs "{"x" * 100}".'
# Options that exceed the simulator's memory budget, so that it creates a spill file.
SPILL_OPTIONS = ("--reps=1M", "--tasks=16")
TERMINATING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1,
                       signal.SIGUSR2, signal.SIGALRM)


def make_rlimit_options(limit, value):
    return {"preexec_fn": lambda: resource.setrlimit(limit, (value, value))}


class Failures(patterns.TestCase):
    def setUp(self):
        self.pattern_name = self.write_pattern()
        self.run_ncsim(self.pattern_name, "--backend=paraver,ranklog")

    def test_reports_missing_output_directory(self):
        self.assert_fails(1, "nowhere: No such file", self.pattern_name, "-o", "nowhere/run")
        self.assert_fails(1, "ring.prv: Not a directory", self.pattern_name, "-o", "ring.prv/run")

    def test_reports_too_long_output_name(self):
        self.assert_fails(1, "too long", self.pattern_name, "-o", "x" * 300)

    def test_reports_unwritable_output_directory(self):
        program = shutil.copy(harness.NCSIM, self.dir)
        self.dir.chmod(0o555)
        self.addCleanup(self.dir.chmod, 0o700)
        user = {"user": 65534} if os.getuid() == 0 else {}  # root may write anywhere
        self.assert_fails(1, "Permission denied", self.pattern_name, executable=program, **user)
        self.run_ncsim(self.pattern_name, "--backend=stats", executable=program, **user)

    def test_reports_file_size_limit(self):
        for options in (["--threads=1"], ["--threads=2"], ["--backend=ranklog"]):
            self.assert_fails(1, "File too large", self.pattern_name, "--reps=5000", *options,
                              **make_rlimit_options(resource.RLIMIT_FSIZE, 300_000))

    def test_reports_file_size_limit_while_compressing(self):
        for method in ("gzip", "zstd"):
            harness.require_feature(method)
            self.assert_fails(1, "File too large", self.pattern_name, "--reps=10000", "--compress",
                              method, **make_rlimit_options(resource.RLIMIT_FSIZE, 50_000))

    def test_reports_file_size_limit_in_libotf2(self):
        harness.require_feature("otf2")
        # libotf2 does not free an archive that it has failed to close.
        self.assert_fails(1, "too large", self.pattern_name,
                          "--reps=5000", "--backend=otf2", env={"LSAN_OPTIONS": "detect_leaks=0"},
                          **make_rlimit_options(resource.RLIMIT_FSIZE, 50_000))

    def test_reports_full_standard_output(self):
        with open("/dev/full", "wb") as full:
            for options in (["-o", "-"], ["--backend=paraver,stats"], ["--help"]):
                self.assert_fails(1, "standard output: No space left", self.pattern_name, *options,
                                  stdout=full)

    def run_on_small_disk(self, script, **options):
        """Runs a shell script with a private 1 MiB tmpfs mounted on ./disk."""
        (self.dir / "disk").mkdir()
        command = ("unshare", "--map-root-user", "--mount", "sh", "-ec")
        mount = "mount -t tmpfs -o size=1m tmpfs disk"
        if harness.run_command(*command, mount, cwd=self.dir, status=None).returncode != 0:
            self.skipTest("needs user namespaces")
        return harness.run_command(*command, f"{mount}; {script}", harness.NCSIM, cwd=self.dir,
                                   **options)

    def test_full_disk_keeps_earlier_outputs(self):
        result = self.run_on_small_disk(
            'cd disk; "$0" ../ring.ncptl; "$0" ../ring.ncptl --reps=5000 ||'
            'echo $?; cmp ring.prv ../ring.prv; ls -A')
        self.assertEqual(result.stdout.split(), ["1", "ring.pcf", "ring.prv", "ring.row"])
        self.assertIn("cannot write ring.prv: No space left on device", result.stderr)

    def test_reports_full_temporary_directory(self):
        result = self.run_on_small_disk(
            f'TMPDIR=disk "$0" ring.ncptl -o /dev/null {" ".join(SPILL_OPTIONS)}'
            '|| echo $?; ls -A disk')
        self.assertEqual(result.stdout, "1\n")
        self.assertRegex(result.stderr, "ncsim: error: .*disk.*No space left")

    def test_reports_missing_temporary_directory_only_when_spilling(self):
        unusable = {"TMPDIR": str(self.dir / "nowhere")}
        self.run_ncsim(self.pattern_name, env=unusable)
        self.assert_fails(1, "nowhere", self.pattern_name, *SPILL_OPTIONS, env=unusable)

    def test_reports_out_of_memory(self):
        if harness.is_sanitized():
            self.skipTest("needs a build without sanitizers")
        for mebibytes in (40, 64, 100):
            for options in (["--tasks=16M"], ["--tasks=300K"], SPILL_OPTIONS):
                self.assert_fails(1, "out of memory", self.pattern_name, *options,
                                  **make_rlimit_options(resource.RLIMIT_AS, mebibytes * MEBIBYTE))

    def start_blocked_writer(self, *options, **popen_options):
        process = subprocess.Popen([harness.NCSIM, "--program", BLOCKING_PATTERN, "--output=ring",
                                    "-T7", *options], cwd=self.dir, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE, **popen_options)
        self.addCleanup(process.__exit__, None, None, None)
        process.stdout.read(1)
        return process

    def test_signal_removes_staging_directory(self):
        before = self.take_snapshot()
        for signal_number in (*TERMINATING_SIGNALS, signal.SIGRTMIN):
            process = self.start_blocked_writer(
                "--backend=paraver,ranklog,interpret",
                preexec_fn=functools.partial(signal.signal, signal_number, signal.SIG_DFL))
            self.assertGreater(len(self.take_snapshot()), len(before) + 10)
            process.send_signal(signal_number)
            self.assertEqual(process.wait(), -signal_number)
            self.assertIn(b"interrupted", process.stderr.read())
            self.assertEqual(self.take_snapshot(), before)

    def test_signal_inherited_as_ignored_stays_ignored(self):
        for signal_number in TERMINATING_SIGNALS:
            process = self.start_blocked_writer(
                "--backend=paraver,interpret",
                preexec_fn=functools.partial(signal.signal, signal_number, signal.SIG_IGN))
            process.send_signal(signal_number)
            process.communicate()
            self.assertEqual(process.returncode, 0, signal_number)

    def test_next_run_removes_staging_directories_of_killed_runs(self):
        before = self.take_snapshot()
        processes = [self.start_blocked_writer("--backend=paraver,ranklog,interpret")
                     for _ in range(3)]
        for process in processes:
            process.kill()
            process.wait()
        visible = {name: data for name, data in self.take_snapshot().items() if name[0] != "."}
        self.assertEqual(visible, before)
        self.run_ncsim(self.pattern_name)
        self.assertEqual(self.take_snapshot(), before)

    def test_concurrent_run_keeps_its_staging_directory(self):
        process = self.start_blocked_writer("--backend=paraver,interpret")
        self.run_ncsim(self.pattern_name)
        process.communicate()
        self.assertEqual(process.returncode, 0)
        self.assertIn(":7(1,", (self.dir / "ring.prv").read_text())

    def test_closed_pipe_terminates_without_message(self):
        before = self.take_snapshot()
        for options in (["-o", "-", "--reps=5000"], ["-o", "-", "--reps=5000", "--threads=1"],
                        ["--backend=paraver,interpret"]):
            process = self.start_blocked_writer(*options)
            process.stdout.close()
            self.assertEqual((process.wait(), process.stderr.read()), (-signal.SIGPIPE, b""))
            self.assertEqual(self.take_snapshot(), before)


class Limits(patterns.TestCase):
    def assert_fails_within_rlimits(self, status, message, text, *options):
        def set_limits():
            resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
            if not sanitized:
                resource.setrlimit(resource.RLIMIT_AS, (2048 * MEBIBYTE,) * 2)

        sanitized = harness.is_sanitized()
        self.assert_fails(status, message, self.write_pattern(text), *options,
                          preexec_fn=set_limits)

    def test_rejects_too_many_operations(self):
        send = patterns.ONE_MESSAGE
        self.assert_fails_within_rlimits(1, "--max-events", f"for 1T repetitions {send}")
        self.assert_fails_within_rlimits(1, "--max-events", f"for each i in {{1, ..., 1T}} {send}")
        self.assert_fails_within_rlimits(1, "--max-events",
                                         "task 0 sends 1T 1 byte messages to task 1")
        self.assert_fails_within_rlimits(1, "--max-events",
                                         "for each i in {1, ..., 64K} for each j in "
                                         "{1, ..., 64K} task 0 sends an i*j byte message to task 1")
        self.assert_fails_within_rlimits(1, "--max-events", send, "--repeat=1T")
        self.assert_fails_within_rlimits(1, "--max-events", "all tasks reduce an integer",
                                         "--tasks=100K", "--network=loggops",
                                         "--collectives=allreduce=ring")
        self.assert_fails_within_rlimits(1, "--max-events",
                                         "task 0 multicasts a 4G byte message to all other tasks",
                                         "--tasks=100K", "--network=star",
                                         "--collectives=bcast=pipelined")
        self.assert_fails_within_rlimits(1, "--max-events", send, "--trace-size=100T")
        self.assert_fails_within_rlimits(1, "--max-events", patterns.RING, "--max-events=10")

    def test_rejects_too_many_tasks(self):
        self.assert_fails_within_rlimits(2, "16,777,216", patterns.RING, "--tasks=1T")
        self.assert_fails_within_rlimits(1, "16,777,216",
                                         "task 0 sends a 1 byte message to task 1T")

    def test_rejects_too_deep_nesting(self):
        self.assert_fails_within_rlimits(1, "nest",
                                         f'task 0 outputs {"(" * 100_000}1{")" * 100_000}')

    def test_rejects_too_large_source(self):
        self.assert_fails(1, "64 MiB", "/dev/zero")

    def test_rejects_too_long_simulated_time(self):
        self.assert_fails_within_rlimits(1, "106 days",
                                         "task 0 computes for 100 days then task 0 sleeps for "
                                         "100 days", "--network=loggops")
