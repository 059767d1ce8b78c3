"""The Paraver trace: against coNCePTuaL, against a copy of the file, and at the largest scales."""

import statistics

from context import describe_missing_tools, parse_workload
from measure import Command
from report import (MIB, Table, check_max, check_speedups, format_ratio, format_seconds,
                    format_size, make_skipped_result)

SMALL_WORKLOADS = ("pingpong --tasks=2 --reps=25000",
                   "halo --tasks=1024 --steps=10",
                   "alltoall --tasks=192",
                   "dissemination --tasks=4096",
                   "irregular --tasks=256 --reps=30000",
                   "phases --tasks=16 --reps=3000",
                   "collectives --tasks=32 --steps=20")
LARGE_WORKLOADS = ("pingpong --tasks=2 --reps=5M",
                   "halo --tasks=4096 --steps=600",
                   "alltoall --tasks=3072",
                   "dissemination --tasks=512K",
                   "irregular --tasks=4096 --reps=10M",
                   "phases --tasks=64 --reps=160K",
                   "collectives --tasks=16K --steps=150")
MILLION_TASKS = "dissemination --tasks=1M"
# Maps a workload to the value of its last option that produces 10 million messages.
LONG_WORKLOADS = {"pingpong --tasks=2 --reps": 5_000_000,
                  "halo --tasks=4096 --steps": 611,
                  "irregular --tasks=4096 --reps": 10_000_000,
                  "phases --tasks=64 --reps": 156_250}


def measure_small_inputs(context):
    """the seven small inputs, compared with coNCePTuaL's paraver back end"""
    label = "Small inputs, speedup over coNCePTuaL"
    skip_reason = describe_missing_tools("ncptl")
    table = Table("Paraver, the small inputs", "Input", "ncsim", "Peak RSS", "To a file",
                  "coNCePTuaL", "Peer RSS", "Speedup")
    ratios = []
    for workload in SMALL_WORKLOADS:
        arguments = parse_workload(workload)
        ncsim, to_file = context.measure_medians(context.make_null_command(*arguments),
                                                 context.make_file_command(*arguments))
        peer_cells = ("", "", "")
        if not skip_reason:
            peer = Command(("ncptl", "--backend=paraver", f"--output={context.output}/peer.prv",
                            *arguments), output_directory=context.output).run()
            ratios.append(peer.wall / ncsim.wall)
            peer_cells = (format_seconds(peer.wall), format_size(peer.rss),
                          format_ratio(ratios[-1]))
        table.print_row(workload, format_seconds(ncsim.wall), format_size(ncsim.rss),
                        format_seconds(to_file.wall), *peer_cells)
    if skip_reason:
        return [make_skipped_result(label, skip_reason)]
    return check_speedups(label, ratios, mean_target=1000, min_target=500)


def measure_large_inputs(context):
    """the seven large inputs to a file, compared with dd copying that file"""
    table = Table("Paraver to a file, the large inputs", "Input", "Trace", "ncsim", "MiB/s",
                  "Peak RSS", "dd", "Time ratio")
    copies = context.temp_directory / "copies"
    copy = Command(("dd", "bs=1M", f"if={context.output}/run.prv", f"of={copies}/run.prv"),
                   output_directory=copies)
    ratios = []
    for workload in LARGE_WORKLOADS:
        ncsim, peer = context.measure_medians(context.make_file_command(*parse_workload(workload)),
                                              copy)
        ratios.append(ncsim.wall / peer.wall)
        output_bytes = context.count_output_bytes()
        table.print_row(workload, format_size(output_bytes), format_seconds(ncsim.wall),
                        f"{output_bytes / MIB / ncsim.wall:,.0f}",
                        format_size(ncsim.rss), format_seconds(peer.wall), format_ratio(ratios[-1]))
    label = "Large inputs to a file, time relative to dd"
    return [check_max(f"{label}: geometric mean", statistics.geometric_mean(ratios), 2),
            check_max(f"{label}: maximum", max(ratios), 3)]


def measure_million_tasks(context):
    """memory for a million tasks"""
    table = Table("Paraver, a million tasks (one run)", "Input", "ncsim", "Peak RSS")
    timing = context.make_null_command(*parse_workload(MILLION_TASKS)).run()
    table.print_row(MILLION_TASKS, format_seconds(timing.wall), format_size(timing.rss))
    return [check_max("1,048,576 tasks: peak RSS", timing.rss, 1024 * MIB, format_size)]


def measure_long_runs(context):
    """time and memory for 100 million messages, compared with a tenth of that"""
    table = Table("Paraver, 100 million messages (at most three runs)", "Input", "ncsim",
                  "Peak RSS", "A tenth", "Tenth RSS", "Time ratio")
    ratios, peaks = [], []
    for workload_prefix, value in LONG_WORKLOADS.items():
        workloads = (f"{workload_prefix}={10 * value}", f"{workload_prefix}={value}")
        full, tenth = context.measure_medians(*(context.make_null_command(*parse_workload(workload))
                                                for workload in workloads),
                                              min_run_count=3)
        ratios.append(full.wall / tenth.wall)
        peaks.append(full.rss)
        table.print_row(workloads[0], format_seconds(full.wall), format_size(full.rss),
                        format_seconds(tenth.wall),
                        format_size(tenth.rss), format_ratio(ratios[-1]))
    return [check_max("100 million messages, time relative to a tenth: maximum", max(ratios), 12),
            check_max("100 million messages: peak RSS", max(peaks), 512 * MIB, format_size)]
