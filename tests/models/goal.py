"""A GOAL parser, and a reference implementation of docs/models/loggops.md with one event queue.

It substitutes for LogGOPSim if that is not installed. ncsim's optimizations must not change times.
Signals (the messages on `nic 1`) are pure dependencies here, as in ncsim, and cost nothing.
"""

import collections
import dataclasses
import heapq
import itertools
import re


@dataclasses.dataclass(eq=False)
class Operation:
    task: int
    kind: str
    amount: int  # bytes for send and recv, ns for calc
    peer: int = None
    tag: int = None
    cpu: int = 0
    is_signal: bool = False
    earliest_start: int = 0
    dependency_count: int = 0
    dependents: dict = dataclasses.field(default_factory=lambda: {"requires": [], "irequires": []})


def parse_schedule(text):
    """Returns each task's operations. Accepts only the subset of GOAL that ncsim writes."""
    header, *blocks = text.split("\n\n")
    tasks = []
    for task, block in enumerate(blocks):
        opening, *lines, closing = block.splitlines()
        assert (opening, closing) == (f"rank {task} {{", "}"), block[:200]
        labels = {}
        for line in lines:
            if match := re.fullmatch(r"(l\d+) (i?requires) (l\d+)", line):
                labels[match[1]].dependency_count += 1
                labels[match[3]].dependents[match[2]].append(labels[match[1]])
                continue
            label, kind, *numbers, cpu, nic = re.fullmatch(
                r"(l\d+): (send|recv|calc) (\d+)(?:b (?:to|from) (\d+) tag (\d+))?"
                r"( cpu 1)?( nic 1)?", line).groups()
            labels[label] = Operation(task, kind, *(int(n) for n in numbers if n),
                                      cpu=1 if cpu else 0, is_signal=bool(nic))
        tasks.append(list(labels.values()))
    assert header == f"num_ranks {len(tasks)}", header
    return tasks


class Simulation:
    def __init__(self, tasks, parameters):
        self.params = parameters
        self.cpu_clocks = [[0, 0] for _ in tasks]  # by task, then by Operation.cpu
        self.tx_clock, self.rx_clock = [0] * len(tasks), [0] * len(tasks)
        self.queue = []
        self.sequence_numbers = itertools.count()
        self.match_queues = collections.defaultdict(collections.deque)
        self.ready = [op for ops in tasks for op in ops if not op.dependency_count]

    def compute_end_times(self):
        self.schedule_ready_operations()
        while self.queue:
            time, sequence_number, kind, op = heapq.heappop(self.queue)
            available_time = self.get_available_time(kind, op)
            if available_time > time:
                heapq.heappush(self.queue, (available_time, sequence_number, kind, op))
            else:
                getattr(self, f"handle_{kind}")(time, op)
                self.schedule_ready_operations()
        return [max(clocks) for clocks in self.cpu_clocks]

    def schedule_ready_operations(self):
        """A signal's successor on its own CPU precedes the other ready operations."""
        pending = collections.deque(sorted(self.ready, key=lambda op: op.task))
        while pending:
            op, self.ready = pending.popleft(), []
            if op.is_signal:
                self.resolve_dependencies(op, "irequires", op.earliest_start)
                pending.extendleft(other for other in self.ready if other.cpu == op.cpu)
                pending.extend(other for other in self.ready if other.cpu != op.cpu)
            else:
                time = max(op.earliest_start, self.cpu_clocks[op.task][op.cpu],
                           self.tx_clock[op.task] if op.kind == "send" else 0)
                heapq.heappush(self.queue, (time, next(self.sequence_numbers), op.kind, op))
        self.ready = []

    def get_available_time(self, kind, op):
        if kind == "arrive":
            return max(self.cpu_clocks[op.peer][op.cpu], self.rx_clock[op.peer])
        cpu = self.cpu_clocks[op.task][op.cpu]
        return {"send": max(cpu, self.tx_clock[op.task]), "calc": cpu, "recv": 0}[kind]

    def resolve_dependencies(self, op, relation, time):
        if not op.is_signal:
            time = max(time, self.cpu_clocks[op.task][op.cpu])
        for dependent in op.dependents[relation]:
            dependent.earliest_start = max(dependent.earliest_start, time)
            dependent.dependency_count -= 1
            if not dependent.dependency_count:
                self.ready.append(dependent)

    def handle_calc(self, time, op):
        self.cpu_clocks[op.task][op.cpu] = time + op.amount
        self.resolve_dependencies(op, "requires", time)

    def handle_send(self, time, op):
        params, extra_bytes = self.params, op.amount - 1
        self.cpu_clocks[op.task][op.cpu] = time + params["o"] + extra_bytes * params["O"]
        self.tx_clock[op.task] = time + params["g"] + extra_bytes * params["G"]
        heapq.heappush(self.queue, (time + params["o"] + params["L"], next(self.sequence_numbers),
                                    "arrive", op))
        self.resolve_dependencies(op, "irequires", time)
        if op.amount <= params["S"]:
            self.resolve_dependencies(op, "requires", time)

    def handle_arrive(self, time, op):
        params, extra_bytes = self.params, op.amount - 1
        self.cpu_clocks[op.peer][op.cpu] = (time + params["o"]
                                            + extra_bytes * max(params["O"], params["G"]))
        self.rx_clock[op.peer] = time + params["g"] + extra_bytes * params["G"]
        self.match_message(time, op, (op.task, op.peer, op.tag))

    def handle_recv(self, time, op):
        self.resolve_dependencies(op, "irequires", time)
        self.match_message(time, op, (op.peer, op.task, op.tag))

    def match_message(self, time, op, key):
        match_queue = self.match_queues[key]
        if not match_queue or match_queue[0].kind == op.kind:
            match_queue.append(op)
            return
        receive, send = sorted((op, match_queue.popleft()), key=lambda side: side.kind)
        self.resolve_dependencies(receive, "requires", time)
        if send.amount > self.params["S"]:
            self.cpu_clocks[send.task][send.cpu] = max(self.cpu_clocks[send.task][send.cpu], time)
            self.tx_clock[send.task] = max(self.tx_clock[send.task], time)
            self.resolve_dependencies(send, "requires", time)
