"""The totals that a parser computes from an instrumented trace, and their values in `truth`."""

import dataclasses
from collections import Counter

import harness
import span_formats

FEATURES = ("threads", "counters", "callers", "startup", "clock", "local-ids", "call-variants")
# Uses regions, every point-to-point call, a communicator and a split reduction.
SOLVER = """all tasks synchronize then for 12 repetitions region "step" {
  region "solve" { all tasks t compute for 20 + 7 * t microseconds } then
  task 0 sends a 1 kilobyte message to task 1 then
  task 1 sends a 8 byte message to task 0 then
  all tasks t asynchronously send a 64 kilobyte message to task (t + 1) mod num_tasks then
  all tasks await completion then
  tasks {0, 1} reduce 3 integers to tasks {2, 3} then
  task 2 multicasts a 100 byte message to all other tasks then
  all tasks reduce an integer
}.
task 3 computes for 9 microseconds.
"""
SOLVER_CASE = harness.Case("solver", ("--tasks=4", "--network=loggops"), text=SOLVER)


def list_cases():
    def make_case(name, text, *options):
        return harness.Case(name, ("--tasks=4", *options), text=text)

    return [
        SOLVER_CASE,
        make_case("noisy", SOLVER, "--network=torus", "--noise=jitter=9%", "--seed=-7"),
        make_case("nodes", SOLVER, "--network=star", "--node=tasks=3", "--placement=cyclic"),
        make_case("dimemas", SOLVER, "--dimemas-events=1", "--conc-events=1", "--comp-time=3"),
        make_case("subnanosecond", SOLVER, "--event-time=0.4", "--comp-time=2"),
        make_case("zero-cost", SOLVER, "--network=loggops,L=0,o=0,g=0,G=0,O=0"),
        make_case("flushes", "for 1100 repetitions task 0 sends a message to task 1",
                  "--network=loggops"),
        make_case("blocks", span_formats.BLOCK_COLLECTIVES),
        make_case("nonblocking", span_formats.ASYNC_COLLECTIVES, "--network=loggops"),
        make_case("recursive", span_formats.NESTED_REGIONS.replace('" "', '"c"')),
        make_case("empty", ""),
        *harness.list_random_cases(1),
        *harness.list_deadlock_cases()[::3],
    ]


def find_case(name):
    return next(case for case in list_cases() if case.name == name)


@dataclasses.dataclass
class Totals:
    compute_ns: Counter = dataclasses.field(default_factory=Counter)  # by (task, thread)
    counters: Counter = dataclasses.field(default_factory=Counter)  # by (task, thread, name)
    call_counts: Counter = dataclasses.field(default_factory=Counter)  # by name, as the next four
    call_ns: Counter = dataclasses.field(default_factory=Counter)
    region_counts: Counter = dataclasses.field(default_factory=Counter)
    inclusive_ns: Counter = dataclasses.field(default_factory=Counter)
    exclusive_ns: Counter = dataclasses.field(default_factory=Counter)
    stacks: Counter = dataclasses.field(default_factory=Counter)  # by ((function, line), ...)
    scalars: Counter = dataclasses.field(default_factory=Counter)  # messages, bytes and flushes

    def add_function(self, name, duration, callee_ns):
        if name.startswith("MPI_"):
            self.call_counts[name] += 1
            self.call_ns[name] += duration
        else:
            self.region_counts[name] += 1
            self.inclusive_ns[name] += duration
            self.exclusive_ns[name] += duration - callee_ns

    def add_stack(self, stack):
        if len(stack) > 1:  # truth omits the calls that `main` makes itself
            self.stacks[tuple(stack)] += 1

    def to_dict(self):
        return {name: {key: value for key, value in counter.items() if value}
                for name, counter in vars(self).items()}


class CallStack:
    """Adds each function that one thread leaves to `totals`."""

    def __init__(self, totals):
        self.totals = totals
        self.frames = []  # [name, begin, time in callees]

    def enter(self, name, time):
        self.frames.append([name, time, 0])

    def leave(self, time):
        name, begin, callee_ns = self.frames.pop()
        self.totals.add_function(name, time - begin, callee_ns)
        if self.frames:
            self.frames[-1][2] += time - begin
        return name, begin


def get_expected_totals(truth):
    answers = truth["instrument"]
    totals = Totals(scalars=Counter(messages=truth["messages"], bytes=truth["bytes"],
                                    flushes=answers["flushes"]))
    for row in answers["per_thread"]:
        totals.compute_ns[row["task"], row["thread"]] = row["compute_ns"]
        for name, value in row.get("counters", {}).items():
            totals.counters[row["task"], row["thread"], name] = value
    for name, call in answers["calls"].items():
        totals.call_counts[name], totals.call_ns[name] = call["count"], call["time_ns"]
    for region in answers["regions"]:
        totals.region_counts[region["name"]] += region["count"]
        totals.inclusive_ns[region["name"]] += region["inclusive_ns"]
        totals.exclusive_ns[region["name"]] += region["exclusive_ns"]
    for row in answers.get("callers", ()):
        totals.stacks[tuple((f["function"], f["line"]) for f in row["stack"])] += row["count"]
    return totals
