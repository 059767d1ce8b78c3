"""A parser of Paraver traces in Extrae's layout, recorded or instrumented."""

import dataclasses
import gzip
import re
from collections import defaultdict, namedtuple

from prv import USER_FUNCTION
from trace_totals import CallStack, Totals

HEADER = re.compile(r"#Paraver \([^)]*\):(\d+)_ns:(\d+)\(([\d,]+)\):1:(\d+)\(([\d:,]+)\),(\d+)")
CALL_TYPES = (50000001, 50000002, 50000003)
FLUSH, RAW_CLOCK, OMP_FUNCTION, INSTRUCTIONS = 40000003, 40000050, 60000018, 42000050
CALLER, CALLER_LINE = 70000000, 80000000
RUNNING = 1

# `thread` is (task, thread), both from 0.
State = namedtuple("State", "thread time end state")
Event = namedtuple("Event", "thread time pairs")
Message = namedtuple("Message", "thread time departed receiver receive_posted arrived bytes tag")


@dataclasses.dataclass
class Trace:
    cpu_counts: list  # by node
    thread_counts: list  # by task
    nodes: list  # by task, from 0
    communicators: dict  # members by id
    cpus: dict  # by thread, from 1
    records: list
    type_labels: dict = None
    value_labels: dict = None  # by type, then by value

    def filter_records(self, record_type):
        return [record for record in self.records if isinstance(record, record_type)]

    def list_values(self, *event_types):
        """Returns (event, type, value) for each pair with one of these types."""
        return [(event, *pair) for event in self.filter_records(Event) for pair in event.pairs
                if pair[0] in event_types]


def read_labels(path):
    type_labels, value_labels = {}, {}
    for block in path.read_text(encoding="utf-8").split("\n\n"):
        if block.strip().startswith("EVENT_TYPE"):
            types, _, values = block.partition("\nVALUES")
            labels = {int(value): label
                      for value, label in re.findall(r"^ *(\d+) +(.*)", values, re.MULTILINE)}
            for event_type, label in re.findall(r"^ *\d+ +(\d+) +(.*)", types, re.MULTILINE):
                type_labels[int(event_type)], value_labels[int(event_type)] = label, labels
    return type_labels, value_labels


def read_trace(path):
    """`path` is a .prv or a .prv.gz, beside its .pcf."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    first_line, *lines = data.decode("ascii").splitlines()
    header = HEADER.fullmatch(first_line)
    tasks = [tuple(map(int, task.split(":"))) for task in header[5].split(",")]
    trace = Trace(list(map(int, header[3].split(","))), [count for count, _ in tasks],
                  [node - 1 for _, node in tasks], {}, {}, [])
    assert (len(trace.cpu_counts), len(tasks)) == (int(header[2]), int(header[4]))
    for line in lines[:int(header[6])]:
        _, communicator_id, size, *members = map(int, line.removeprefix("c:").split(":"))
        assert len(members) == size and communicator_id not in trace.communicators, line
        trace.communicators[communicator_id] = [member - 1 for member in members]

    def parse_thread(cpu, application, task, thread):
        assert application == 1 and 1 <= thread <= trace.thread_counts[task - 1]
        assert trace.cpus.setdefault((task - 1, thread - 1), cpu) == cpu
        return task - 1, thread - 1

    for line in lines[int(header[6]):]:
        kind, *fields = map(int, line.split(":"))
        thread = parse_thread(*fields[:4])
        if kind == 1:
            record = State(thread, *fields[4:])
        elif kind == 2:
            record = Event(thread, fields[4], list(zip(fields[5::2], fields[6::2], strict=True)))
        else:
            record = Message(thread, *fields[4:6], parse_thread(*fields[6:10]), *fields[10:])
        trace.records.append(record)
    trace.type_labels, trace.value_labels = read_labels(
        path.with_name(re.sub(r"\.prv(\.gz)?$", ".pcf", path.name)))
    return trace


def get_call_stack(trace, pairs):
    values = dict(pairs)
    levels = range(1, 1 + sum(CALLER < event_type < CALLER_LINE for event_type in values))
    return [(trace.value_labels[CALLER + level][values[CALLER + level]],
             int(trace.value_labels[CALLER_LINE + level][values[CALLER_LINE + level]].split()[0]))
            for level in levels]


def sum_totals(trace):
    """Without the OpenMP events, `compute_ns` is the time in functions named compute_L*."""
    totals = Totals()
    stacks = defaultdict(lambda: CallStack(totals))
    fork_times = {}
    for message in trace.filter_records(Message):
        totals.scalars.update(messages=1, bytes=message.bytes)
    for thread, time, pairs in trace.filter_records(Event):
        totals.add_stack(get_call_stack(trace, pairs))
        for event_type, value in pairs:
            if event_type in (USER_FUNCTION, *CALL_TYPES):
                if value:
                    stacks[thread].enter(trace.value_labels[event_type][value], time)
                    continue
                name, begin = stacks[thread].leave(time)
                if name.startswith("compute_L") and OMP_FUNCTION not in trace.type_labels:
                    totals.compute_ns[thread] += time - begin
            elif event_type == OMP_FUNCTION and value:
                fork_times[thread] = time
            elif event_type == OMP_FUNCTION:
                totals.compute_ns[thread] += time - fork_times.pop(thread)
            elif event_type // 1000000 == 42:
                totals.counters[(*thread, trace.type_labels[event_type].split()[0])] += value
            elif event_type == FLUSH:
                totals.scalars["flushes"] += value
    assert not fork_times and not any(stack.frames for stack in stacks.values())
    return totals
