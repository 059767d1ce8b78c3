"""A sweep against a shell loop over the same points."""

from context import ROOT
from measure import Command
from report import Table, check_min, format_ratio, format_seconds

POINT_COUNT = 1000
# An example, and its options. Each has the option --compute or --size, which varies.
WORKLOADS = (("pingpong", "size", "--network=star"),
             ("halo3d", "compute", "--network=torus", "--tasks=8"))
# `analysis` has the columns of a sweep's table.
LOOP = (f'for value in $(seq {POINT_COUNT}); do "$@" "--$0=$value" --backend=analysis || exit; '
        'done')


def measure_sweeps(context):
    """1,000 small points, against a shell loop"""
    table = Table(f"Sweeps of {POINT_COUNT:,} points", "Pattern", "Shell loop", "1 thread",
                  "All threads", "Speed-up", "CPU time ratio")
    results = []
    for name, parameter, *options in WORKLOADS:
        arguments = context.make_null_command(ROOT / f"examples/{name}.ncptl", *options).arguments
        sweep = (*arguments, f"--sweep={parameter}=1,...,{POINT_COUNT}")
        loop, serial, parallel = context.measure_medians(
            Command(("sh", "-c", LOOP, parameter, *arguments)), Command((*sweep, "--threads=1")),
            Command(sweep), min_run_count=3)
        table.print_row(" ".join([name, *options]),
                        *(format_seconds(timing.wall) for timing in (loop, serial, parallel)),
                        format_ratio(loop.wall / parallel.wall),
                        format_ratio(loop.cpu / parallel.cpu))
        results.append(check_min(f"Sweep of {name} against a shell loop",
                                 loop.wall / parallel.wall, 3))
    return results
