"""The instrumented runs for the tests of ranklog, cms, xray and callgrind."""

import dataclasses

import harness
import mpi_patterns
import span_formats

# Every call, on MPI_COMM_WORLD and on a split communicator. All tasks enter each loop and region.
SUBSET_COLLECTIVES = mpi_patterns.BLOCKING_COLLECTIVES.replace(
    "all tasks s", "tasks s such that s < 3").replace(
    "all tasks d", "tasks d such that d < 3").replace(
    "all tasks", "tasks {0, 1, 2}").replace("all other tasks", "tasks {0, 2}")
EVERY_CALL = f"""region "solve" {{
  for 12 repetitions {{
    region "work" {{
      all tasks t compute for 20 + 3 * t microseconds }} then
    for 2 repetitions {{
      all tasks t asynchronously send 2 100 byte messages to task (t + 1) mod num_tasks then
      all tasks await completion }} then
    task 0 sends a 64 byte message to task 3 then
    task 3 sends a 32 byte message to task 0 then
    {mpi_patterns.BLOCKING_COLLECTIVES} then
    {SUBSET_COLLECTIVES} }} }}.
task 1 computes for 7 microseconds.
{mpi_patterns.NONBLOCKING_COLLECTIVES}.
"""
MAIN_CASE = harness.Case("every-call", ("--tasks=4", "--network=loggops"), text=EVERY_CALL)
# Its regions have the names of functions that --instrument adds.
RESERVED_NAMES = ("main", "MPI_Send", "compute_L1_thread1")
RESERVED_NAMES_CASE = harness.Case("reserved-names",
                                   text=span_formats.make_region_pattern(RESERVED_NAMES))


def list_cases():
    """MAIN_CASE, then cases with rounding, gaps, idle tasks, split reductions and a deadlock."""
    cases = {case.name: case for case in span_formats.list_cases()}
    return [MAIN_CASE, *(cases[name] for name in (
        "edge-empty", "edge-picoseconds", "edge-gaps", "edge-repeated",
        "deadlock-star")), harness.make_random_case(5, "loggops")]


def simulate(case, directory, backends, features="all", *options):
    """Runs with different features get different stems."""
    case = dataclasses.replace(case, name=f"{case.name}-{features}".replace("=", ""))
    return case.simulate(directory, backends, f"--instrument={features}", *options)


def get_call_totals(run, key):
    """Returns {MPI function: truth's "count" or "time_ns"}."""
    return {name: totals[key] for name, totals in run.truth["instrument"]["calls"].items()}


def get_compute_times(run):
    """Returns {(task, thread): ns}, for the threads that compute."""
    return {(totals["task"], totals["thread"]): totals["compute_ns"]
            for totals in run.truth["instrument"]["per_thread"] if totals["compute_ns"]}


def get_stack_counts(run):
    """Returns {the names of an MPI call's callers, innermost first: number of calls}."""
    counts = {}
    for entry in run.truth["instrument"]["callers"]:
        stack = tuple(frame["function"] for frame in entry["stack"])
        counts[stack] = counts.get(stack, 0) + entry["count"]
    return counts
