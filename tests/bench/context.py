"""State shared by the benchmark sections: the build, the patterns and a temporary directory."""

import dataclasses
import shutil
from pathlib import Path

from measure import Command, measure_medians

BENCH_DIRECTORY = Path(__file__).resolve().parent
ROOT = BENCH_DIRECTORY.parent.parent
BACKENDS = ("paraver", "ranklog", "cms", "xray", "callgrind", "chrome", "kineto", "otf2", "goal",
            "simgrid", "events", "messages", "truth", "analysis", "stats", "interpret", "text",
            "svg", "network", "html")


def parse_workload(workload):
    """Turns "halo --tasks=4" into the pattern's path and its options."""
    name, *options = workload.split()
    return (BENCH_DIRECTORY / "patterns" / f"{name}.ncptl", *options)


def describe_missing_tools(*programs):
    """Returns a message naming the `programs` that are not on PATH, or "" if all are found."""
    names = [program for program in programs if not shutil.which(program)]
    return f"needs {' and '.join(names)} on PATH" if names else ""


@dataclasses.dataclass(frozen=True)
class BenchmarkContext:
    build: Path
    temp_directory: Path
    quick: bool
    name_filter: str  # the scaling section runs only the patterns whose name contains this

    @property
    def output(self):
        """The directory with only the output of the last make_file_command() that was run."""
        return self.temp_directory / "output"

    def make_null_command(self, *arguments):
        return Command((self.build / "ncsim", *arguments, "--quiet", "--output=-"))

    def make_file_command(self, *arguments, **options):
        return Command((self.build / "ncsim", *arguments, "--quiet", f"--output={self.output}/run"),
                       stdout=self.output / "stdout", output_directory=self.output, **options)

    def count_output_bytes(self):
        return sum(path.stat().st_size for path in self.output.rglob("*") if path.is_file())

    def get_baseline_path(self, library):
        return self.build / f"tests/bench/{library}-loop"

    def list_backends(self):
        return [name for name in BACKENDS
                if name != "otf2" or self.get_baseline_path(name).exists()]

    def measure_medians(self, *commands, min_run_count=5):
        return measure_medians(commands, 1 if self.quick else min_run_count)
