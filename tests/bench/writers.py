"""Compares each back end with the Paraver writer, or with its underlying library."""

import os

from context import parse_workload
from measure import Command
from report import (MIB, Table, check_max, check_min, format_ratio, format_seconds, format_size,
                    make_skipped_result)

SMALL = "halo --tasks=64 --steps=10"
LARGE = "halo --tasks=1024 --steps=250"
# The other back ends write summaries, or leave the writing to a library.
TEXT_TRACES = ("ranklog", "kineto", "cms", "xray", "chrome", "goal", "simgrid", "events")
MULTI_FILE_BACKENDS = ("ranklog", "kineto", "otf2", "simgrid", "interpret")
OTF2_ROUND_TRIPS = 1_000_000


def measure_writers(context):
    """each back end on a small and a large input"""
    table = Table(f"Back ends, on {SMALL} and {LARGE}", "Back end", "Small", "Large", "Output",
                  "MiB/s", "Peak RSS", "Of Paraver's MiB/s", width=18)
    output_bytes, throughput_ratios = {}, {}
    for backend in context.list_backends():
        options = (f"--backend={backend}", *(("--network=torus",) if backend == "network" else ()))
        make_command = (context.make_file_command if backend in MULTI_FILE_BACKENDS
                        else context.make_null_command)
        small, = context.measure_medians(make_command(*parse_workload(SMALL), *options))
        context.make_file_command(*parse_workload(LARGE), *options).run()
        output_bytes[backend] = context.count_output_bytes()
        if backend in TEXT_TRACES:
            large, paraver = context.measure_medians(
                make_command(*parse_workload(LARGE), *options),
                make_command(*parse_workload(LARGE)))
            throughput_ratios[backend] = ((output_bytes[backend] / large.wall)
                                          / (output_bytes["paraver"] / paraver.wall))
        else:
            large, = context.measure_medians(make_command(*parse_workload(LARGE), *options))
        table.print_row(backend + (" (files)" if backend in MULTI_FILE_BACKENDS else ""),
                        format_seconds(small.wall), format_seconds(large.wall),
                        format_size(output_bytes[backend]),
                        f"{output_bytes[backend] / MIB / large.wall:,.0f}", format_size(large.rss),
                        format_ratio(throughput_ratios[backend]) if backend in throughput_ratios
                        else "")
    slowest = min(throughput_ratios, key=throughput_ratios.get)
    return [check_min(f"Text traces, bytes/s relative to Paraver: minimum ({slowest})",
                      throughput_ratios[slowest], 1 / 3)]


def make_compression_commands(context, library):
    arguments = parse_workload(LARGE)
    thread_count = len(os.sched_getaffinity(0))
    context.make_file_command(*arguments).run()
    return (context.make_null_command(*arguments, f"--compress={library}",
                                      f"--threads={thread_count}"),
            Command((context.get_baseline_path(library), context.output / "run.prv", thread_count)))


def make_otf2_commands(context, library):
    arguments = parse_workload(f"pingpong --tasks=2 --reps={OTF2_ROUND_TRIPS}")
    return (context.make_file_command(*arguments, "--backend=otf2"),
            Command((context.get_baseline_path(library), context.output / "loop", OTF2_ROUND_TRIPS),
                    output_directory=context.output))


def measure_libraries(context):
    """gzip, zstd and otf2, compared with loops that only call their libraries"""
    table = Table("Libraries", "Library", "ncsim", "Peak RSS", "Baseline", "Time ratio", width=18)
    results = []
    for library, make_commands in (("gzip", make_compression_commands),
                                   ("zstd", make_compression_commands),
                                   ("otf2", make_otf2_commands)):
        label = f"{library}, time relative to its library alone"
        if not context.get_baseline_path(library).exists():
            results.append(make_skipped_result(label, f"needs a build with {library}"))
            continue
        ncsim, baseline = context.measure_medians(*make_commands(context, library))
        ratio = ncsim.wall / baseline.wall
        table.print_row(library, format_seconds(ncsim.wall), format_size(ncsim.rss),
                        format_seconds(baseline.wall), format_ratio(ratio))
        results.append(check_max(label, ratio, 1.5))
    return results
