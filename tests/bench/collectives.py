"""The collective algorithms, and the cost of choosing among them."""

import json

from context import parse_workload
from measure import Command
from report import Table, format_number, format_ratio, format_seconds, format_size

NETWORKS = ("loggops", "fattree")
TASK_COUNT = 256
MESSAGE_COUNT = 500_000  # of one run, roughly
MESSAGE = "a 1 megabyte message"
VECTOR = "128K doublewords"
# By routine: a statement, and the routine's algorithms.
ROUTINES = {
    "barrier": ("all tasks synchronize", "dissemination tree"),
    "bcast": (f"task 0 multicasts {MESSAGE} to all other tasks",
              "binomial binomial-concurrent linear scatter-allgather pipelined"),
    "reduce": (f"all tasks reduce {VECTOR} to task 0", "binomial linear reduce-scatter"),
    "allreduce": (f"all tasks reduce {VECTOR}",
                  "recursive-doubling reduce-scatter dissemination ring double-tree"),
    "gather": (f"all tasks gather {MESSAGE} to task 0", "binomial linear"),
    "scatter": (f"task 0 scatters {MESSAGE} to all tasks", "binomial linear"),
    "allgather": (f"all tasks allgather {MESSAGE}", "recursive-doubling bruck ring"),
    "alltoall": (f"all tasks alltoall {MESSAGE}", "pairwise bruck linear"),
    "reduce-scatter": (f"all tasks reduce-scatter {VECTOR}", "recursive-halving ring"),
}
# Each workload, and the algorithms that `auto` chooses for it or their nearest equivalent.
SELECTION_WORKLOADS = {
    "collectives --tasks=32 --steps=20":
        "barrier=dissemination,bcast=scatter-allgather,allreduce=recursive-doubling",
    "allreduce --tasks=100000 --size=8": "allreduce=recursive-doubling",
    "allreduce --tasks=1000 --size=16M": "allreduce=ring",
    "allreduce --tasks=16 --size=8 --sizes=10000": "allreduce=reduce-scatter",
    "allreduce --tasks=16K --size=8 --group=4": "allreduce=recursive-doubling",
}


def count_collective_messages(context, arguments):
    path = context.temp_directory / "analysis.json"
    Command(context.make_null_command(*arguments, "--backend=analysis").arguments, path).run()
    return json.loads(path.read_text())["collective_messages"]


def measure_algorithm(context, statement, choice):
    """Returns the table cells of the algorithm `choice`, such as "bcast=linear"."""
    options = (f"--tasks={TASK_COUNT}", f"--collectives={choice}")
    call_message_count = count_collective_messages(
        context, (f"--program={statement}", "--network=star", *options))
    call_count = max(MESSAGE_COUNT // call_message_count, 1)
    timings = context.measure_medians(*(
        context.make_null_command(f"--program=for {call_count} repetitions {statement}",
                                  f"--network={network}", "--backend=truth", *options)
        for network in NETWORKS))
    return (f"{call_message_count:,}",
            *(format_number(call_count * call_message_count / timing.wall / 1e6)
              for timing in timings))


def measure_selection(context):
    table = Table("Choosing algorithms on fattree", "Input", "auto", "Peak RSS", "Named",
                  "Slowdown", width=44)
    for workload, choices in SELECTION_WORKLOADS.items():
        arguments = (*parse_workload(workload), "--network=fattree", "--backend=truth")
        automatic, named = context.measure_medians(
            context.make_null_command(*arguments),
            context.make_null_command(*arguments, f"--collectives={choices}"))
        table.print_row(workload, format_seconds(automatic.wall), format_size(automatic.rss),
                        format_seconds(named.wall), format_ratio(automatic.wall / named.wall))


def measure_collectives(context):
    """each collective algorithm, and the cost of auto"""
    table = Table(f"Collective algorithms on {TASK_COUNT} tasks, in million messages per second",
                  "Algorithm", "Messages per call", *NETWORKS)
    for routine, (statement, names) in ROUTINES.items():
        for name in names.split():
            choice = f"{routine}={name}"
            table.print_row(choice, *measure_algorithm(context, statement, choice))
    measure_selection(context)
    return []
