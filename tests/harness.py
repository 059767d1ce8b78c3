"""Shared test support: runs ncsim, finds external tools, and lists the corpus of test cases.

    import harness

    class Csv(harness.TestCase):
        def test_default_output_name_is_ncsim_csv(self):
            self.run_ncsim("--program=all tasks synchronize", "--backend=events")
            self.assertTrue((self.dir / "ncsim.csv").exists())

        def test_reference_parser_agrees_with_truth(self):
            parser = harness.require_tool("some-parser")
            for case in harness.list_corpus_cases() + harness.list_deadlock_cases():
                with self.subTest(case.name):
                    run = case.simulate(self.dir, "events")
                    output = harness.run_command(parser, run.file(".csv")).stdout
                    self.assertEqual(int(output), run.truth["messages"])

Run them with tests/run.py, which lets a test import this module and those in its own directory.
"""

import dataclasses
import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import random_patterns

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("NCSIM_BUILD", ROOT / "build")).resolve()
NCSIM = BUILD / "ncsim"
CONFORMANCE = ROOT / "tests/conformance/cases"
EXAMPLES = ROOT / "examples"
NETWORKS = ("logical", "loggops", "star", "torus", "fattree", "dragonfly", "torus,model=packet")
DEADLOCK = 3  # exit status of a run that deadlocks or has unmatched messages
SYSTEM_PYTHON = "/usr/bin/python3"  # can import the distribution's Python packages
SANITIZED_CORPUS_STRIDE = 6
TIMEOUT = 300  # seconds; only terminates a hung process


def run_command(*command, status=0, env=None, **options):
    """Runs any program and returns its CompletedProcess, with the output as text.

    `status` is the expected exit status, a tuple of them, or None for any. `env` adds to the
    environment. Other options (cwd, input, encoding=None for bytes) go to subprocess.run().
    """
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8",
                "timeout": TIMEOUT}
    if "input" not in options:
        defaults["stdin"] = subprocess.DEVNULL
    if options.get("encoding", "utf-8"):
        defaults["errors"] = "surrogateescape"
    argv = [argument if isinstance(argument, bytes) else str(argument) for argument in command]
    process = subprocess.run(argv, env={**os.environ, **(env or {})}, **{**defaults, **options})
    allowed_statuses = status if isinstance(status, tuple) else (status,)
    if status is not None and process.returncode not in allowed_statuses:
        raise AssertionError(f"{argv} exited with {process.returncode}, expected {status}:\n"
                             f"{(process.stdout or '')[-2000:]}\n{(process.stderr or '')[-6000:]}")
    return process


def run_ncsim(*arguments, cwd, **options):
    """Runs the program under test, with the options of run_command()."""
    return run_command(NCSIM, *arguments, cwd=cwd, **options)


def make_temp_directory(add_cleanup):
    """`add_cleanup` is addCleanup, addClassCleanup or unittest.addModuleCleanup."""
    directory = tempfile.TemporaryDirectory(prefix="ncsim-test-")
    add_cleanup(directory.cleanup)
    return Path(directory.name)


class TestCase(unittest.TestCase):
    """Gives each test its own temporary directory, `self.dir`."""

    maxDiff = 4000

    @functools.cached_property
    def dir(self):
        return make_temp_directory(self.addCleanup)

    def run_ncsim(self, *arguments, **options):
        return run_ncsim(*arguments, **{"cwd": self.dir, **options})

    def simulate(self, text, backends, *options, status=0):
        """Runs the pattern `text` and returns a Run."""
        return Case("run", text=text, status=status).simulate(self.dir, backends, *options)


def add_tests(test_class, items, check):
    """For each (name, item) of `items`, adds a method test_NAME that calls check(self, item)."""
    for name, item in items.items():
        setattr(test_class, "test_" + re.sub(r"\W", "_", name),
                lambda self, item=item: check(self, item))


def require_tool(name):
    """Returns the path of the external tool `name`, or skips the test if it is missing.

    `name` is a program on PATH, a file in the directory NCSIM_READERS, a package of
    package.json, or "python3-MODULE", for which the result is a Python that can import MODULE.
    """
    if name.startswith("python3-"):
        module = name.removeprefix("python3-")
        if run_command(SYSTEM_PYTHON, "-c", f"import {module}", status=None).returncode == 0:
            return Path(SYSTEM_PYTHON)
    if program := shutil.which(name):
        return Path(program)
    for directory in filter(None, (os.environ.get("NCSIM_READERS"), ROOT / "node_modules")):
        if Path(directory, name).exists():
            return Path(directory, name).resolve()
    raise unittest.SkipTest(f"needs {name}")


def require_recorded_file(name):
    """Returns the path of a recorded trace or benchmark in the directory NCSIM_REAL, or skips."""
    directory = os.environ.get("NCSIM_REAL")
    if directory and Path(directory, name).exists():
        return Path(directory, name).resolve()
    raise unittest.SkipTest(f"needs NCSIM_REAL/{name}")


def require_playground():
    """Returns the path of the page that `./dev playground` builds, or skips the test."""
    path = Path(os.environ.get("NCSIM_PLAYGROUND", ROOT / "build/playground.html"))
    if path.exists():
        return path.resolve()
    raise unittest.SkipTest("needs ./dev playground")


def require_feature(feature):
    """Skips the test if the program was built without "gzip", "zstd" or "otf2"."""
    library = {"gzip": "libz.", "zstd": "libzstd.", "otf2": "otf2|open-trace-format2"}[feature]
    if not re.search(library, _read_dynamic_section()):
        raise unittest.SkipTest(f"needs a build with {feature}")


def is_sanitized():
    """Whether the program runs under a sanitizer, whose shadow memory rules out `ulimit -v`."""
    return re.search("lib[at]san", _read_dynamic_section()) is not None


@functools.cache
def _read_dynamic_section():
    return run_command("readelf", "--dynamic", NCSIM).stdout


@dataclasses.dataclass
class Run:
    """The output files, exit status, stdout and stderr of one simulation."""

    case: "Case"
    stem: Path
    status: int
    stdout: str
    stderr: str

    def file(self, extension):
        return Path(f"{self.stem}{extension}")

    @functools.cached_property
    def truth(self):
        return json.loads(self.file(".truth.json").read_text(encoding="utf-8"))


@dataclasses.dataclass(frozen=True)
class Case:
    """A pattern, in the file `path` or as `text`, and its command line."""

    name: str  # unique, and valid as a file name
    args: tuple = ()
    path: Path = None
    text: str = None
    status: object = 0  # as for run_command()
    network: str = "logical"

    def simulate(self, directory, backends, *options, **run_options):
        """Writes `backends` ("a,b") and truth to the stem directory/name, and returns a Run."""
        names = dict.fromkeys(filter(None, [*backends.split(","), "truth"]))
        return self.run(directory, "--backend=" + ",".join(names), *options, **run_options)

    def run(self, directory, *options, **run_options):
        """Like simulate(), but leaves the choice of back ends to `options`."""
        stem = Path(directory, self.name)
        path = self.path or Path(f"{stem}.ncptl")
        if not self.path:
            path.write_text(self.text, encoding="utf-8")
        # Run in the pattern's directory, where FILE_DATA resolves relative paths.
        process = run_ncsim(path.name, *self.args, f"--output={stem}", *options, cwd=path.parent,
                            **{"status": self.status, **run_options})
        return Run(self, stem, process.returncode, process.stdout, process.stderr)


def read_directive(path, key):
    """Returns the whitespace-separated values of the line `# KEY: ...`, or () if it is absent."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    match = re.search(rf"^# {key}:(.*)$", text, re.MULTILINE)
    return tuple(match[1].split()) if match else ()


def load_case(path, prefix="", status=0):
    return Case(prefix + path.stem, read_directive(path, "args"), path=path, status=status)


def list_conformance_cases():
    return [load_case(path) for path in sorted(CONFORMANCE.glob("*.ncptl"))]


def list_example_cases():
    """Every example at its default size. Some lessons deadlock on purpose."""
    return [load_case(path, "example-", (0, DEADLOCK) if "lessons" in path.parts else 0)
            for path in sorted(EXAMPLES.rglob("*.ncptl"))]


def make_random_case(seed, network="logical", without=()):
    """`network` is a value of --network; `without` is as for random_patterns.generate()."""
    model = "packet" if "model=packet" in network else network.split(",")[0]
    tasks, text = random_patterns.generate(seed, without=without)
    args = (f"--tasks={tasks}", f"--network={network}", f"--comp-time={seed % 3}")
    return Case(f"random-{model}-{seed}", args, text=text, network=model)


def list_random_cases(per_network=4):
    return [make_random_case(100 * index + seed, network)
            for index, network in enumerate(NETWORKS) for seed in range(per_network)]


def list_whole_corpus():
    """Every conformance case, every example, and random patterns under each network model."""
    return list_conformance_cases() + list_example_cases() + list_random_cases()


def list_corpus_cases():
    """The whole corpus, or under a sanitizer a sample of it.

    A sanitizer does not change what a reader finds, and sim/test_corpus.py runs every back end on
    the whole corpus in every build.
    """
    return list_whole_corpus()[::SANITIZED_CORPUS_STRIDE if is_sanitized() else 1]


def list_deadlock_cases():
    """Cases that end in a deadlock or with unmatched messages, and still write their files."""
    paths = sorted(CONFORMANCE.glob("errors/deadlock_*.ncptl"))
    paths += sorted(CONFORMANCE.glob("errors/leftover_*.ncptl"))
    cases = [load_case(path, status=DEADLOCK) for path in paths]
    ring = "all tasks t send a 1 megabyte message to task (t + 1) mod num_tasks"
    for seed, network in enumerate(NETWORKS):
        case = make_random_case(seed, network)
        cases.append(dataclasses.replace(case, name=f"deadlock-{case.network}", status=DEADLOCK,
                                         text=f"{case.text}{ring}.\n"))
    return cases
