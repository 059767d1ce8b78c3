"""OSU's benchmarks as patterns, and their output as text."""

import json
import re

import harness

WINDOW_MESSAGE_COUNT = 64


def simulate_sizes(statement, sizes, *options):
    """Runs `statement`, which may use the variable `size`, once for each size. Returns each run's
    end times of the tasks in us."""
    def simulate_size(size):
        process = harness.run_ncsim(f"--program=let size be {size} while {{ {statement} }}",
                                    *options, "--backend=truth", "--output=-", cwd=harness.ROOT)
        return [task["end_ns"] / 1000 for task in json.loads(process.stdout)["per_task"]]
    return {size: simulate_size(size) for size in sizes}


def simulate_latency(network, sizes):
    """osu_latency: half of a round trip, in us."""
    end_times = simulate_sizes("task 0 sends a size byte message to task 1 then "
                               "task 1 sends a size byte message to task 0",
                               sizes, f"--network={network}")
    return {size: times[0] / 2 for size, times in end_times.items()}


def simulate_bandwidth(network, sizes):
    """osu_bw: a window of messages and its acknowledgement, in MB/s."""
    end_times = simulate_sizes(
        f"task 0 asynchronously sends {WINDOW_MESSAGE_COUNT} size byte messages to task 1 then "
        "all tasks await completion then task 1 sends a 4 byte message to task 0",
        sizes, f"--network={network}")
    return {size: WINDOW_MESSAGE_COUNT * size / times[0] for size, times in end_times.items()}


def format_rows(values, row_format="{size:<10}{value:18.2f}\n"):
    return "".join(row_format.format(size=size, value=value) for size, value in values.items())


def read_recorded_values(name):
    """Returns a recorded file's values by size: the second column of OSU, or the third of IMB."""
    text = harness.require_recorded_file(f"benchmarks/{name}.txt").read_text()
    return {int(size): float(value)
            for size, value in re.findall(r"(?m)^ *(\d+) +(?:\d+ +)?(\d+\.\d+)", text)}
