"""A strict parser of Paraver traces, and a wrapper for Paraver's paramedir tool."""

import dataclasses
import re
from collections import namedtuple

import harness

SAMPLES = harness.ROOT / "tests/formats/paraver"
HEADER = re.compile(r"#Paraver \(\d\d/\d\d/\d{4} at \d\d:\d\d\):(\d+)_ns:(\d+)\(([1,]+)\)"
                    r":1:\2\(([\d:,]+)\),(\d+)")

# Extrae's event types.
POINT_TO_POINT, COLLECTIVE, PROGRAM, USER_FUNCTION = 50000001, 50000002, 40000001, 60000019
BYTES_OUT, BYTES_IN, IS_ROOT, COMMUNICATOR = 50100001, 50100002, 50100003, 50100004
# Extrae's values of COLLECTIVE for the blocking and the non-blocking form of each call.
COLLECTIVE_VALUES = {
    "Bcast": (7, 157), "Barrier": (8, 156), "Reduce": (9, 154), "Allreduce": (10, 155),
    "Alltoall": (11, 158), "Alltoallv": (12, 159), "Gather": (13, 162), "Gatherv": (14, 163),
    "Scatter": (15, 164), "Scatterv": (16, 165), "Allgather": (17, 160), "Allgatherv": (18, 161),
    "Reduce_scatter": (80, 166), "Reduce_scatter_block": (168, 169)}
# (name, is non-blocking) by value.
COLLECTIVE_CALLS = {value: (name, bool(index)) for name, values in COLLECTIVE_VALUES.items()
                    for index, value in enumerate(values)}

# Task numbers are zero-based, as in the pattern.
State = namedtuple("State", "task begin end state")
Event = namedtuple("Event", "task time values")
Message = namedtuple("Message",
                     "sender send_posted departed receiver receive_posted arrived bytes tag")


@dataclasses.dataclass
class Trace:
    duration: int
    task_count: int
    communicators: dict  # id: member list
    records: list  # in file order

    def filter_records(self, record_type):
        return [record for record in self.records if isinstance(record, record_type)]

    def filter_events(self, event_type, task):
        return [event for event in self.filter_records(Event)
                if event.task == task and event_type in event.values]


def _assert_valid(condition, line):
    if not condition:
        raise AssertionError(f"invalid .prv line: {line[:200]}")


def _parse_record(line, task_count):
    _assert_valid(re.fullmatch(r"[123](:(0|[1-9]\d*))+", line), line)
    kind, *fields = map(int, line.split(":"))

    def parse_task(index):
        cpu = fields[index]
        _assert_valid(fields[index:index + 4] == [cpu, 1, cpu, 1] and 1 <= cpu <= task_count, line)
        return cpu - 1

    if kind == 1:
        return State(parse_task(0), *fields[4:])
    if kind == 2:
        return Event(parse_task(0), fields[4], dict(zip(fields[5::2], fields[6::2], strict=True)))
    return Message(parse_task(0), *fields[4:6], parse_task(6), *fields[10:])


def read_trace(path):
    first_line, *lines, last_line = path.read_bytes().decode("ascii").split("\n")
    header = HEADER.fullmatch(first_line)
    _assert_valid(header and not last_line, last_line or first_line)
    duration, task_count, communicator_count = int(header[1]), int(header[2]), int(header[5])
    _assert_valid(header[3] == ",".join("1" * task_count), first_line)
    _assert_valid(header[4] == ",".join(f"1:{task + 1}" for task in range(task_count)), first_line)
    communicators = {}
    for communicator_id, line in enumerate(lines[:communicator_count], 1):
        members = [int(member) - 1 for member in line.split(":")[4:]]
        _assert_valid(line.startswith(f"c:1:{communicator_id}:{len(members)}:"), line)
        _assert_valid(members == sorted(set(members) & set(range(task_count))), line)
        communicators[communicator_id] = members
    _assert_valid(len(communicators) == communicator_count, first_line)
    return Trace(duration, task_count, communicators,
                 [_parse_record(line, task_count) for line in lines[communicator_count:]])


def read_labels(path):
    """Returns the states of a .pcf file, and the labeled values of each event type."""
    states, types = set(), {}
    for block in path.read_text(encoding="utf-8").split("\n\n"):
        title, _, body = block.strip().partition("\n")
        numbers = [[list(map(int, re.findall(r"\d+", line)[:2])) for line in part.splitlines()]
                   for part in body.split("\nVALUES\n")]
        if title == "STATES":
            states = {row[0] for row in numbers[0]}
        elif title == "EVENT_TYPE":
            values = {row[0] for part in numbers[1:] for row in part}
            types.update({row[1]: values for row in numbers[0]})
    return states, types


def read_value_labels(path, event_type):
    """Returns the labels of an event type in a .pcf file, by value."""
    block = re.search(rf"^ *\d+ +{event_type} .*\nVALUES\n((?:.+\n)+)",
                      path.read_text(encoding="utf-8"), re.MULTILINE)[1]
    return {int(value): label for value, label in re.findall(r"(\d+)    (.*)", block)}


def run_paramedir(trace, *views):
    """Returns for each view a table {(task, column heading): number} of its cells that are not 0.

    paramedir exits with 0 even if it skips records, so any output is treated as a failure.
    """
    outputs = [trace.with_name(f"{view}.csv") for view in views]
    arguments = [argument for view, output in zip(views, outputs)
                 for argument in (SAMPLES / f"{view}.cfg", output)]
    process = harness.run_command(harness.require_tool("paramedir"), trace, *arguments,
                                  env={"HOME": str(trace.parent)})
    if process.stdout or process.stderr:
        raise AssertionError(f"paramedir: {process.stdout}{process.stderr}")
    return [_read_table(output) for output in outputs]


def _parse_row_name(name):
    """Returns the task of "Task 0", or the (task, thread) of "THREAD 1.1.1", from 0."""
    first, *rest = map(int, name.split()[1].split("."))
    return tuple(number - 1 for number in rest) if rest else first


def _read_table(path):
    headings, *rows = [line.rstrip("\t").split("\t") for line in path.read_text().splitlines()]
    path.unlink()
    return {(_parse_row_name(row[0]), heading): float(cell)
            for row in rows if row[0].startswith(("Task ", "THREAD "))
            for heading, cell in zip(headings[1:], row[1:]) if float(cell)}
