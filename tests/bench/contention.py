"""How the time of link sharing grows with the messages, where many flows affect each other."""

import json
import math

from context import parse_workload
from measure import Command
from report import Table, check_max, format_number, format_seconds, format_size

# Each workload, its back end and its task counts.
WORKLOADS = (
    ("alltoall_irregular --network=star", "truth", (64, 128, 202)),
    ("permutation_staggered --network=torus", "truth", (1000, 10_000)),
    ("one_to_all --network=fattree", "html", (1000, 10_000, 100_000)),
    ("one_to_all --network=fattree --step=1", "truth", (1000, 10_000, 100_000)),
    ("one_to_all --network=fattree --step=1", "html", (1000, 10_000)),
    ("allreduce --network=torus --size=1M", "truth", (5000, 50_000)),
)
TOTALS_BYTES = 1 << 16  # truth has its totals within this prefix
MAX_GROWTH = 15  # of the time, for ten times the messages


def count_messages(context, arguments):
    """Counts those of the pattern and those inside its collectives."""
    path = context.temp_directory / "truth.json"
    Command(context.make_null_command(*arguments, "--backend=truth").arguments, path).run()
    # Parsing every task would raise this process's peak RSS, which later commands inherit.
    with open(path) as file:
        totals = json.loads(file.read(TOTALS_BYTES).partition('"per_task"')[0] + '"per_task": []}')
    return totals["messages"] + totals["collective_messages"]


def measure_contention(context):
    """link sharing under heavy contention, at several sizes"""
    table = Table("Link sharing at several sizes", "Input", "Tasks", "Messages", "CPU time",
                  "ns/message", "Peak RSS", width=46)
    results = []
    for workload, backend, task_counts in WORKLOADS:
        name = f"{workload}, {backend}"
        points = []
        for task_count in task_counts:
            arguments = (*parse_workload(workload), f"--tasks={task_count}")
            message_count = count_messages(context, arguments)
            timing, = context.measure_medians(
                context.make_null_command(*arguments, f"--backend={backend}"), min_run_count=1)
            table.print_row(name, f"{task_count:,}", f"{message_count:,}",
                            format_seconds(timing.cpu),
                            format_number(timing.cpu / message_count * 1e9),
                            format_size(timing.rss))
            points.append((message_count, timing.cpu))
        (first_count, first_time), (last_count, last_time) = points[-2:]
        growth = (last_time / first_time) ** (1 / math.log10(last_count / first_count))
        results.append(check_max(f"{name}: time for ten times the messages", growth, MAX_GROWTH))
    return results
