"""A parser of instrumented Chrome traces."""

import decimal
import json
import re
from collections import defaultdict

from trace_totals import CallStack, Totals

SLICE_CATEGORIES = ("main", "stmt", "loop", "region", "op", "omp")


def read_trace(path):
    """Converts "ts" and "dur" to exact nanoseconds."""
    trace = json.loads(path.read_text(encoding="utf-8"), parse_float=decimal.Decimal)
    for event in trace["traceEvents"]:
        for key in event.keys() & {"ts", "dur"}:
            event[key] = int(event[key] * 1000)
    return trace


def filter_events(trace, **members):
    return [event for event in trace["traceEvents"] if members.items() <= event.items()]


def map_threads(trace):
    """Returns (task, thread) by tid, from the names of processes and threads."""
    tasks = {event["pid"]: int(match[1]) for event in filter_events(trace, name="process_name")
             if (match := re.fullmatch(r"task (\d+)", event["args"]["name"]))}
    return {event["tid"]: (tasks[event["pid"]], int(match[1] or 0))
            for event in filter_events(trace, name="thread_name")
            if (match := re.fullmatch(r"program|worker (\d+)", event["args"]["name"]))}


def get_call_stack(trace, frame_id):
    stack = []
    while frame_id is not None:
        frame = trace["stackFrames"][str(frame_id)]
        stack.append((frame["name"], frame["line"]))
        frame_id = frame.get("parent")
    return stack


def sum_totals(trace):
    totals = Totals()
    threads = map_threads(trace)
    stacks = defaultdict(lambda: CallStack(Totals()))
    stacks.update({tid: CallStack(totals) for tid, (_, thread) in threads.items() if thread == 0})
    for event in trace["traceEvents"]:
        name, phase, tid = event["name"], event["ph"], event["tid"]
        if event.get("cat") in SLICE_CATEGORIES:
            totals.add_stack(get_call_stack(trace, event.get("sf")))
            if phase != "E":
                stacks[tid].enter(name, event["ts"])
                totals.compute_ns[threads[tid]] -= event.get("args", {}).get("delay_ns", 0)
            if phase != "B":
                end = event["ts"] + event.get("dur", 0)
                entered_name, begin = stacks[tid].leave(end)
                assert entered_name == name, event
                if name.startswith("compute_L"):
                    totals.compute_ns[threads[tid]] += end - begin
        elif name == "depart":
            totals.scalars.update(messages=1, bytes=event["args"]["bytes"])
        elif name == "buffer flush":
            totals.scalars["flushes"] += 1
        elif name.startswith("Thread "):
            for counter, value in event["args"].items():
                totals.counters[threads[tid][0], int(name.split()[1]), counter] = value
    assert not any(stack.frames for stack in stacks.values())
    return totals


def integrate_counter(events, series):
    """The area under one series, in its unit times seconds, summed over processes and names."""
    area, last_samples = 0, {}
    for event in events:
        time, value = last_samples.get((event["pid"], event["name"]), (0, 0))
        area += value * (event["ts"] - time)
        last_samples[event["pid"], event["name"]] = event["ts"], event["args"][series]
    assert not any(value for _, value in last_samples.values())
    return float(area) / 1e9
