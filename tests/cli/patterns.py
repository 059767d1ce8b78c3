"""Patterns and the base class shared by the command-line tests."""

import harness

ONE_MESSAGE = "task 0 sends a 1 kilobyte message to task 1"

RING = """\
reps is "Repetitions" and comes from "--reps" or "-r" with default 3.
for reps repetitions {
  all tasks t asynchronously send a 64 byte message to task (t + 1) mod num_tasks then
  all tasks await completion then
  all tasks compute for 5 microseconds
}.
all tasks synchronize.
task 0 sends a 1 kilobyte message to task 2.
task 1 multicasts a 32 byte message to all other tasks.
"""

IRREGULAR = """\
for 20 repetitions
  let source be a random task while
    let target be a random task other than source while
      task source sends a 100 byte message to task target.
"""


class TestCase(harness.TestCase):
    def write_pattern(self, text=RING, name="ring.ncptl"):
        """Writes a pattern into the test's directory, and returns its name."""
        (self.dir / name).write_text(text, encoding="utf-8")
        return name

    def list_names(self, directory="."):
        """The sorted entries of `directory`, including hidden files and excluding patterns."""
        return sorted(path.name for path in (self.dir / directory).iterdir()
                      if path.suffix != ".ncptl")

    def take_snapshot(self, directory="."):
        """Maps each path under `directory` to its bytes, or to None for a directory."""
        root = self.dir / directory
        return {str(path.relative_to(root)): path.read_bytes() if path.is_file() else None
                for path in root.rglob("*")}

    def assert_fails(self, status, message, *arguments, **options):
        """Asserts that ncsim exits with `status`, prints `message` and changes no file."""
        before = self.take_snapshot()
        result = self.run_ncsim(*arguments, status=status, **options)
        self.assertIn(message, result.stderr)
        self.assertTrue(self.take_snapshot() == before, f"the files changed: {self.list_names()}")
        return result

    def trace_ncsim(self, strace_options, *arguments, **options):
        """Runs ncsim under strace. Returns the CompletedProcess and the lines of the trace."""
        log = harness.make_temp_directory(self.addCleanup) / "calls"
        # LeakSanitizer does not work under ptrace.
        result = harness.run_command(harness.require_tool("strace"), "-f", "-y", "-o", log,
                                     *strace_options, harness.NCSIM, *arguments, cwd=self.dir,
                                     env={"LSAN_OPTIONS": "detect_leaks=0"}, **options)
        return result, log.read_text().splitlines()
