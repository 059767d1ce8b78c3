#!/usr/bin/env python3
"""Benchmarks ncsim against reference tools (peers), and prints each ratio with its target.

Times are whole-process wall times, the median of several runs that alternate with the peer's.
Peers are found on PATH. Files go to TMPDIR, which needs about 8 GB, and are removed.
"""

import argparse
import os
import platform
import re
import signal
import sys
import tempfile
import time
from pathlib import Path

import collectives
import contention
import instrumented
import models
import packets
import paraver
import scaling
import sweeps
import writers
from context import ROOT, BenchmarkContext
from measure import Command, CommandError
from report import format_size, make_skipped_result, print_results

DEFAULT_SECTIONS = {
    "small": paraver.measure_small_inputs,
    "large": paraver.measure_large_inputs,
    "loggops": models.measure_loggops,
    "flows": models.measure_link_sharing,
    "training": models.measure_training_step,
    "contention": contention.measure_contention,
    "packets": packets.measure_packets,
    "collectives": collectives.measure_collectives,
    "sweeps": sweeps.measure_sweeps,
    "writers": writers.measure_writers,
    "instrumented": instrumented.measure_instrumented,
    "libraries": writers.measure_libraries,
    "tasks": paraver.measure_million_tasks,
    "long": paraver.measure_long_runs,
}
SECTIONS = {**DEFAULT_SECTIONS, "scaling": scaling.measure_scaling}
ALIASES = {"wide": "scaling"}


def parse_arguments():
    listing = "".join(f"\n  {name:13}{section.__doc__}" for name, section in SECTIONS.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"sections:{listing}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION",
                        type=lambda name: ALIASES.get(name, name),
                        help="default: all but scaling (alias: wide)")
    parser.add_argument("--quick", action="store_true",
                        help="one run of each, not five; in scaling, fewer combinations")
    parser.add_argument("-k", dest="name_filter", default="", metavar="TEXT",
                        help="in scaling, only the patterns whose name contains TEXT")
    parser.add_argument("--build", type=Path, metavar="DIR", default=ROOT / "build")
    arguments = parser.parse_args()
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(f"no section {name}; choose from {', '.join(SECTIONS)}")
    if not (arguments.build / "ncsim").exists():
        parser.error(f"no ncsim in {arguments.build}; run ./dev build")
    return arguments


def describe_machine():
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / (1 << 30)
    return (f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
            f"{memory:.0f} GiB, Linux {platform.release()}, load {os.getloadavg()[0]:.1f}")


def main():
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the files are removed
    print(describe_machine())
    min_rss = Command(("true",)).run().rss
    print(f"A peak RSS below {format_size(min_rss)} is reported as about that value.")
    start = time.monotonic()
    results = []
    failed = False
    for name in arguments.sections or DEFAULT_SECTIONS:
        with tempfile.TemporaryDirectory(prefix="ncsim-bench-") as temp_directory:
            try:
                context = BenchmarkContext(arguments.build.resolve(), Path(temp_directory),
                                           arguments.quick, arguments.name_filter)
                results += SECTIONS[name](context)
            except CommandError as error:
                print(error, file=sys.stderr)
                results.append(make_skipped_result(f"Section {name}", "FAILED"))
                failed = True
    if results:
        print_results(results)
    print(f"\n{(time.monotonic() - start) / 60:.1f} minutes")
    return failed


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
