"""Patterns in many styles through every back end and model, at three sizes a factor of ten apart.

Times here are CPU times of single runs. A run is flagged when its time grows well beyond both the
pattern's operations and the back end's output.
"""

import dataclasses
import random
import re

from context import BENCH_DIRECTORY, ROOT
from measure import CommandError
from report import Table, check_max, format_number, format_ratio, format_seconds, format_size

FACTORS = (1, 10, 100)
NETWORKS = ("loggops", "star", "torus", "fattree", "dragonfly")
# The back ends that accept every feature of --instrument. The others run without that option.
INSTRUMENTED_BACKENDS = {"paraver", "otf2", "chrome", "kineto", "cms", "xray", "callgrind"}
# The option that scales each pattern of scaling/, and its value at the small size. A pattern's
# other options are in its "# args:" line.
SCALING_OPTIONS = {
    "adaptive_shift": ("--tasks=", 32), "explicit_receives": ("--tasks=", 100),
    "failed_links": ("--tasks=", 64), "heavy_logs": ("--count=", 200), "incast": ("--tasks=", 100),
    "instrumented_mesh": ("--tasks=", 36), "instrumented_tree": ("--count=", 3),
    "lossy_incast": ("--tasks=", 64), "many_tags": ("--count=", 1000),
    "network_sweep": ("--tasks=", 32), "rail_allreduce": ("--tasks=", 16),
    "reassignment": ("--tasks=", 100), "seed_sweep": ("--sweep=seed=1,...,", 2),
    "sharded_groups": ("--tasks=", 32), "small_communicators": ("--tasks=", 100),
    "sprayed_collectives": ("--tasks=", 32), "such_that": ("--tasks=", 100),
    "such_that_pairs": ("--tasks=", 40), "task_groups": ("--tasks=", 100),
    "timed_loop": ("--count=", 25), "token": ("--tasks=", 100), "trees": ("--tasks=", 100),
    "uneven_alltoall": ("--tasks=", 32), "uneven_gather": ("--tasks=", 100),
    "varying_sizes": ("--rows=", 12),
}
GENERATED_LINE_COUNT = 1000
# The message count is quadratic in the task count, so 10x the work is about 3x the tasks.
ALL_TO_ALL = ("data_parallel", "fft", "fsdp", "mixture_of_experts")
SMALL_OPERATION_COUNT = 1500  # examples are repeated to about this operation count
CPU_LIMIT = 20  # seconds
MIN_MEASURABLE_SECONDS = 0.1  # the growth of a shorter run is mostly noise
MAX_EXCESS = 2.5  # allows for cache effects and logarithmic factors


@dataclasses.dataclass(frozen=True)
class Growth:
    """Measurements of one pattern in one configuration, at the two largest sizes."""

    configuration: str
    cpu: tuple  # None where the run failed
    output_bytes: tuple
    operation_counts: tuple

    @property
    def excess(self):
        """The growth factor of CPU time divided by the larger of those of output and operations."""
        allowed = max(after / max(before, 1)
                      for before, after in (self.output_bytes, self.operation_counts))
        return self.cpu[1] / self.cpu[0] / allowed

    @property
    def is_flagged(self):
        return None in self.cpu or (self.cpu[1] > MIN_MEASURABLE_SECONDS
                                    and self.excess > MAX_EXCESS)


def generate_pattern(path, line_count):
    """Writes a pattern like those converted from traces: one top-level statement per line."""
    rng = random.Random(line_count)
    with open(path, "w") as file:
        for line in range(line_count):
            source, target = rng.sample(range(16), 2)
            amount = rng.randrange(1, 10000)
            print(f"Task {source} sends a {amount} byte message to task {target}." if line % 4
                  else f"Task {source} computes for {amount} microseconds.", file=file)
    return path


def make_command(context, arguments, **options):
    """`arguments` end with --backend."""
    if INSTRUMENTED_BACKENDS.isdisjoint(arguments[-1].removeprefix("--backend=").split(",")):
        arguments = [argument for argument in arguments
                     if not str(argument).startswith("--instrument=")]
    return context.make_file_command(*arguments, allowed_statuses=(0, 3), **options)


def count_operations(context, arguments):
    """Counts the operations and the messages, those inside collectives too, of all sweep points."""
    make_command(context, (*arguments, "--backend=events,messages")).run()
    return sum(path.read_bytes().count(b"\n") - 1 for path in context.output.rglob("*.csv")
               if not path.name.endswith(".sweep.csv"))


def read_arguments(path):
    """Returns `path`, and the options of its "# args:" lines."""
    return (path, *" ".join(re.findall(r"^# args:(.*)", path.read_text(), re.MULTILINE)).split())


def iterate_patterns(context):
    """Yields a name, and ncsim's arguments at each size."""
    for name, (option, value) in SCALING_OPTIONS.items():
        arguments = read_arguments(BENCH_DIRECTORY / f"scaling/{name}.ncptl")
        yield name, [(*arguments, f"{option}{value * k}") for k in FACTORS]
    yield "generated", [(generate_pattern(context.temp_directory / f"lines{k}.ncptl",
                                          GENERATED_LINE_COUNT * k),)
                        for k in FACTORS]
    for path in sorted((ROOT / "examples").rglob("*.ncptl")):
        arguments = read_arguments(path)
        repeat = max(1, SMALL_OPERATION_COUNT // count_operations(context, arguments))
        yield f"{path.stem} by --repeat", [(*arguments, f"--repeat={repeat * k}") for k in FACTORS]
        if "num_tasks" in path.read_text() and path.parent.name == "examples":
            counts = (8, 25, 80) if path.stem in ALL_TO_ALL else [16 * k for k in FACTORS]
            yield f"{path.stem} by --tasks", [(path, f"--tasks={count}") for count in counts]


def list_configurations(context, arguments):
    """Each back end alone, each model alone, and each model (if quick, one) with all back ends.
    If `arguments` name a network, only the back ends vary."""
    configurations = {backend: (f"--backend={backend}",) for backend in context.list_backends()}
    if any(re.match("--(sweep=)?network=", str(argument)) for argument in arguments):
        return configurations
    for network in NETWORKS:
        configurations[network] = (f"--network={network}", "--backend=truth")
        if network == "torus" or not context.quick:
            configurations[f"{network}, all"] = (f"--network={network}",
                                                 "--backend=" + ",".join(context.list_backends()))
    return configurations


def measure_run(context, arguments):
    """Returns the CPU time, or None, and the bytes written."""
    try:
        timing = make_command(context, arguments, cpu_limit=CPU_LIMIT).run()
    except CommandError as error:
        print(error)
        return None, 0
    return timing.cpu, context.count_output_bytes()


def measure_growth(context, arguments_by_size):
    operation_counts = tuple(count_operations(context, arguments)
                             for arguments in arguments_by_size)
    for configuration, options in list_configurations(context, arguments_by_size[0]).items():
        cpu, output_bytes = zip(*(measure_run(context, (*arguments, *options))
                                  for arguments in arguments_by_size))
        yield Growth(configuration, cpu[-2:], output_bytes[-2:], operation_counts[-2:])


def print_flagged_runs(flagged_runs):
    table = Table("Growing faster than output and operations", "Pattern: configuration", "Medium",
                  "Large", "Output", "Excess", width=56)
    for name, growth in flagged_runs:
        table.print_row(f"{name}: {growth.configuration}",
                        *("failed" if cpu is None else format_seconds(cpu) for cpu in growth.cpu),
                        format_size(growth.output_bytes[1]),
                        "" if None in growth.cpu else format_ratio(growth.excess))


def measure_scaling(context):
    """other patterns, the examples and the lessons; flags times that grow faster than output"""
    table = Table("CPU time at the largest size", "Pattern", "Operations", "truth", "paraver",
                  "Slowest back end".rjust(20), "Slowest model".rjust(20), "Flagged", width=36)
    flagged_runs = []
    for name, arguments_by_size in iterate_patterns(context):
        if context.name_filter not in name:
            continue
        growths = {growth.configuration: growth
                   for growth in measure_growth(context, arguments_by_size)}
        cpu = {configuration: growth.cpu[1] or CPU_LIMIT
               for configuration, growth in growths.items()}
        slowest = [max(cpu.keys() & names, key=cpu.get, default=None)
                   for names in (context.list_backends(), NETWORKS)]
        flagged = [(name, growth) for growth in growths.values() if growth.is_flagged]
        table.print_row(name, format_number(growths["truth"].operation_counts[1]),
                        format_seconds(cpu["truth"]), format_seconds(cpu["paraver"]),
                        *(f"{configuration} {format_seconds(cpu[configuration])}"
                          if configuration else "" for configuration in slowest),
                        len(flagged) or "")
        flagged_runs += flagged
    if flagged_runs:
        print_flagged_runs(flagged_runs)
    return [check_max("Runs that grow faster than their output", len(flagged_runs), 0, str)]
