#!/usr/bin/env python3
"""Runs the CUnit suites and the Python tests, one file per core in parallel."""

import argparse
import collections
import concurrent.futures
import os
import re
import subprocess
import sys
import time
from pathlib import Path

TESTS_DIRECTORY = Path(__file__).resolve().parent
# No package registry provides these tools, so --strict lets their tests be skipped.
UNPACKAGED_TOOLS = {"paramedir", "prv2dim", "Dimemas", "LogGOPSim", "txt2bin", "ncptl",
                    "ncptl-logextract", "python3-pypop", "python3-hta", "python3-pipit"}
# The same applies to these scripts, unless the directory NCSIM_READERS exists.
UNPACKAGED_SCRIPTS = {"parser.py", "edmTracerCompactLogViewer.py", "conv2kcg.py"}
UNSANITIZED = "a build without sanitizers"
# The result line that CUnit suites and run_module.py print for each test.
RESULT_LINE = re.compile(r"^(PASS|FAIL|SKIP) (.*)\n", re.MULTILINE)
# The sanitizers' default exit status, 1, is also ncsim's status for an invalid pattern.
# SIGILL is the signal of -fsanitize-trap.
SANITIZER_OPTIONS = ("exitcode=99:halt_on_error=1:print_stacktrace=1:allocator_may_return_null=1:"
                     "handle_sigill=1")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA",
                        help="prefix of a path under tests/: cli, unit/lang, formats/test_chrome")
    parser.add_argument("-k", dest="match", action="append", default=[], metavar="TEXT",
                        help="only the Python tests whose file, class or name contains TEXT")
    parser.add_argument("--exclude", action="append", default=[], metavar="AREA")
    parser.add_argument("--build", type=Path, metavar="DIR",
                        default=os.environ.get("NCSIM_BUILD", TESTS_DIRECTORY.parent / "build"))
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count(), metavar="N")
    parser.add_argument("--strict", action="store_true",
                        help="fail on a skip, unless no package registry provides the tool")
    arguments = parser.parse_args()
    for area in arguments.areas:
        if not any(is_in_areas(file, [area]) for file in list_test_files()):
            parser.error(f"no test's path starts with {area}")
    return arguments


def list_test_files():
    suites = [file for file in TESTS_DIRECTORY.glob("unit/*.c") if file.name != "unit.c"]
    return sorted(TESTS_DIRECTORY.glob("*/test_*.py")) + sorted(suites)


def is_in_areas(file, areas):
    return str(file.relative_to(TESTS_DIRECTORY)).startswith(
        tuple(area.removeprefix("tests/") for area in areas))


def run_file(file, arguments):
    """Returns the (outcome, test name) pairs, the remaining output, and the elapsed seconds."""
    build = arguments.build.resolve()
    if file.suffix == ".c":
        command = [build / "tests/unit-tests", file.stem]
    else:
        command = [sys.executable, "-B", TESTS_DIRECTORY / "run_module.py", file, *arguments.match]
    environment = {f"{name}SAN_OPTIONS": SANITIZER_OPTIONS for name in ("A", "UB", "T")}
    # GLib's own allocator would hide its blocks from the sanitizers.
    environment.update(os.environ, NCSIM_BUILD=str(build), G_SLICE="always-malloc")
    start = time.monotonic()
    process = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, errors="replace",
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    raw_results = RESULT_LINE.findall(process.stdout)
    if process.returncode and not any(outcome == "FAIL" for outcome, _ in raw_results):
        raw_results.append(("FAIL", f"exit status {process.returncode}"))
    return raw_results, RESULT_LINE.sub("", process.stdout), time.monotonic() - start


def apply_strict_mode(outcome, test, strict):
    exempt = UNPACKAGED_TOOLS | {UNSANITIZED}
    if not os.path.isdir(os.environ.get("NCSIM_READERS", "")):
        exempt |= UNPACKAGED_SCRIPTS
    requirement = test.partition(": needs ")[2]
    if requirement.startswith("NCSIM_REAL/") and not os.path.isdir(os.getenv("NCSIM_REAL", "")):
        return outcome
    return "FAIL" if outcome == "SKIP" and strict and requirement not in exempt else outcome


def format_summary(results):
    counts = collections.Counter(outcome for outcome, _ in results)
    skipped = f", {counts['SKIP']} skipped" if counts["SKIP"] else ""
    return f"{counts['PASS']} passed, {counts['FAIL']} failed{skipped}"


def main():
    arguments = parse_arguments()
    files = [file for file in list_test_files()
             if is_in_areas(file, arguments.areas or [""])
             and not is_in_areas(file, arguments.exclude)
             and not (arguments.match and file.suffix == ".c")]
    results = []
    with concurrent.futures.ThreadPoolExecutor(arguments.jobs) as pool:
        jobs = {pool.submit(run_file, file, arguments): file.relative_to(TESTS_DIRECTORY)
                for file in files}
        for job in concurrent.futures.as_completed(jobs):
            raw_results, output, seconds = job.result()
            file_results = [(apply_strict_mode(outcome, test, arguments.strict),
                             f"{jobs[job]}: {test}")
                            for outcome, test in raw_results]
            if any(outcome == "FAIL" for outcome, _ in file_results):
                print(output, end="")
            if file_results:
                summary = format_summary(file_results)
                print(f"{str(jobs[job]):44}{seconds:6.1f} s   ({summary})", flush=True)
            results += file_results
    for outcome, test in sorted(results, reverse=True):
        if outcome != "PASS":
            print(outcome, test)
    print(format_summary(results))
    return not results or any(outcome == "FAIL" for outcome, _ in results)


if __name__ == "__main__":
    sys.exit(main())
