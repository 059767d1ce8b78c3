"""Times whole processes, from posix_spawn() to wait4()."""

import dataclasses
import os
import resource
import shutil
import signal
import statistics
import time
from pathlib import Path

MAX_RUN_COUNT = 100
MIN_TOTAL_SECONDS = 0.5  # short commands are repeated until their total time reaches this


class CommandError(Exception):
    """A command failed, so its timing is invalid."""


@dataclasses.dataclass(frozen=True)
class Timing:
    wall: float  # seconds
    cpu: float  # user and system seconds, of all threads
    # Peak resident bytes. On Linux a child inherits its parent's peak, about 15 MiB here.
    rss: float


def wait_for_child(pid):
    try:
        return os.wait4(pid, 0)[1:]
    except KeyboardInterrupt:  # stop the child before its output directory is removed
        os.kill(pid, signal.SIGTERM)
        os.waitpid(pid, 0)
        raise


@dataclasses.dataclass(frozen=True)
class Command:
    arguments: tuple
    stdout: Path = Path(os.devnull)
    output_directory: Path = None  # emptied, untimed, before each run
    allowed_statuses: tuple = (0,)
    cpu_limit: int = None  # seconds

    def run(self):
        if self.output_directory:
            shutil.rmtree(self.output_directory, ignore_errors=True)
            self.output_directory.mkdir()
        arguments = [str(argument) for argument in self.arguments]
        environment = dict(os.environb)
        with open(self.stdout, "wb") as stdout, open(os.memfd_create("stderr"), "rb") as stderr:
            redirections = [(os.POSIX_SPAWN_DUP2, stdout.fileno(), 1),
                            (os.POSIX_SPAWN_DUP2, stderr.fileno(), 2)]
            start = time.perf_counter()
            pid = os.posix_spawnp(arguments[0], arguments, environment, file_actions=redirections)
            if self.cpu_limit:
                resource.prlimit(pid, resource.RLIMIT_CPU, (self.cpu_limit, self.cpu_limit))
            status, usage = wait_for_child(pid)
            wall = time.perf_counter() - start
            exit_code = os.waitstatus_to_exitcode(status)
            if exit_code not in self.allowed_statuses:
                stderr.seek(0)
                termination = (signal.Signals(-exit_code).name if exit_code < 0
                               else f"exit status {exit_code}")
                raise CommandError(f"{termination} after {wall:.1f} s: {' '.join(arguments)}\n"
                                   f"{stderr.read(1000).decode(errors='replace')}".rstrip())
        return Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def measure_medians(commands, min_run_count):
    """Interleaves at least `min_run_count` runs of each command; returns their median Timings."""
    rounds = []
    total_seconds = 0
    while (len(rounds) < min_run_count
           or (total_seconds < MIN_TOTAL_SECONDS and len(rounds) < MAX_RUN_COUNT)):
        rounds.append([command.run() for command in commands])
        total_seconds += sum(timing.wall for timing in rounds[-1])
    return [Timing(*map(statistics.median, zip(*map(dataclasses.astuple, timings))))
            for timings in zip(*rounds)]
