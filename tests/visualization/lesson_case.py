"""Runs a lesson's commands, and checks its images and every documented quantity.

To regenerate the images, run the lessons' tests with NCSIM_UPDATE_IMAGES=1, and review the result.
"""

import os
import re
import shlex
import shutil

import harness
import page_data

LESSONS = harness.EXAMPLES / "lessons"
QUANTITY = re.compile(r"(\d[\d,.]*)(?:\sµs|(%|\s(?:packets|drops|pauses|seeds)\b))")


def compute_message_time(size, latency=1, bytes_per_us=1000):
    """Microseconds for one message on an idle star."""
    return latency + size / bytes_per_us


def get_logged_ns(run):
    """The run's only logged value, which is in microseconds."""
    return run["logs"][0]["columns"][0]["values"][0] * 1000


def extract_commands(markdown):
    blocks = re.findall(r"^```sh\n(.*?)^```", markdown, re.MULTILINE | re.DOTALL)
    return "".join(blocks).replace("\\\n", "").splitlines()


def index_sweep_runs(sweep):
    """Maps each point's value, or tuple of values, to its run. Digits become an integer."""
    runs = {}
    for index, run in sweep["runs"]:
        texts = [dimension["values"][index // dimension["stride"] % len(dimension["values"])]
                 for dimension in sweep["dimensions"]]
        values = tuple(int(text) if text.isdigit() else text for text in texts)
        runs[values if len(values) > 1 else values[0]] = run
    return runs


class LessonCase(harness.TestCase):
    """Expected times are in microseconds."""

    def run_lesson(self, name, input_values):
        """Returns each command's run, or for a sweep a dictionary of runs by swept values.

        `input_values` are the documented quantities that are inputs, not results.
        """
        self.markdown = (LESSONS / f"{name}.md").read_text(encoding="utf-8")
        self.checked_values = set(input_values)
        shutil.copytree(LESSONS, self.dir / "examples/lessons",
                        ignore=shutil.ignore_patterns("*.svg", "*.md"))
        quoted = re.search(r"^```text\n(.*?)^```", self.markdown, re.MULTILINE | re.DOTALL)[1]
        self.assertIn(quoted, (LESSONS / f"{name}.ncptl").read_text(encoding="utf-8"))
        runs = [self.run_command(name, command) for command in extract_commands(self.markdown)]
        for image in re.findall(r"\]\((\S+\.svg)\)", self.markdown):
            if os.environ.get("NCSIM_UPDATE_IMAGES"):
                shutil.copy(self.dir / image, LESSONS)
            self.assertTrue((self.dir / image).read_bytes() == (LESSONS / image).read_bytes(),
                            f"{image} is out of date; see the top of {__file__}")
        self.addCleanup(self.assert_all_values_checked)
        return runs

    def run_command(self, name, command):
        program, *arguments = shlex.split(command, comments=True)
        self.assertEqual(program, "ncsim")
        self.run_ncsim(*arguments, status=harness.DEADLOCK if "# exit status 3" in command else 0)
        stem = arguments[arguments.index("-o") + 1] if "-o" in arguments else name
        data = page_data.read_page_data(self.dir / f"{stem}.html")
        return index_sweep_runs(data) if "dimensions" in data else data

    def assert_all_values_checked(self):
        prose = re.sub(r"!\[.*?\]", "", self.markdown)
        documented = {number + unit.replace("\n", " ") for number, unit in QUANTITY.findall(prose)}
        self.assertEqual(documented - self.checked_values, set())

    def assert_documented(self, value, unit=""):
        """The lesson quotes `value` as a whole number, not as the end of a longer one."""
        self.assertRegex(self.markdown.replace("\n", " "),
                         rf"(?<![\d,.]){re.escape(value + unit)}")
        self.checked_values.add(value)

    def assert_documented_time(self, simulated_ns, expected, delta=1e-9):
        """`simulated_ns` is within `delta` of `expected`, and the lesson quotes it."""
        self.assertAlmostEqual(float(simulated_ns) / 1000, expected, delta=delta)
        self.assert_documented(f"{float(f'{simulated_ns / 1000:.4g}'):,g}", " µs")

    def assert_documented_estimate(self, simulated_ns, estimate, delta):
        """`simulated_ns` is within `delta` of `estimate`, which the lesson quotes."""
        self.assertAlmostEqual(float(simulated_ns) / 1000, estimate, delta=delta)
        self.assert_documented(f"{estimate:,}", " µs")

    def assert_documented_percent(self, simulated, expected, delta=1e-9):
        self.assertAlmostEqual(float(simulated), expected, delta=delta)
        self.assert_documented(f"{expected:.0%}")

    def assert_documented_count(self, count, noun):
        self.assert_documented(f"{count:,} {noun}")
