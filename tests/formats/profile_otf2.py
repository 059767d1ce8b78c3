"""Reads the archives that are named as arguments with the otf2 module, and prints a line of JSON
for each: the totals of each thread, with times in nanoseconds since the global offset."""

import collections
import json
import sys

import otf2

REQUEST_STARTS = ("MpiIsend", "MpiIrecvRequest", "NonBlockingCollectiveRequest")
REQUEST_ENDS = ("MpiIsendComplete", "MpiIrecv", "NonBlockingCollectiveComplete")

Frame = collections.namedtuple("Frame", "name entered line")


class ThreadProfile:
    def __init__(self, location):
        self.stack, self.requests, self.call_stacks = [], set(), []
        self.totals = {
            "task": int(location.group.name.removeprefix("MPI Rank ")), "name": location.name,
            "node": location.group.system_tree_parent.name,
            "undeclared_events": -location.number_of_events, "events": collections.Counter(),
            "regions": collections.defaultdict(lambda: [0, 0, 0]),  # count, inclusive, exclusive
            "counters": {}, "sent": [], "received": [], "call_stacks": self.call_stacks,
            "open_regions": self.stack}

    def add_event(self, event, time):
        kind = type(event).__name__
        self.totals["undeclared_events"] += 1
        self.totals["events"][kind] += 1
        self.totals.setdefault("begin", time)
        self.totals["end"] = time
        if kind == "Enter":
            self.enter_region(event, time)
        elif kind == "Leave":
            self.leave_region(event, time)
        elif kind == "Metric":
            self.totals["counters"] = {member.name: value for member, value
                                       in zip(event.metric.members, event.values)}
        elif hasattr(event, "msg_length"):
            assert event.communicator.name == "MPI_COMM_WORLD"
            is_send = hasattr(event, "receiver")
            self.totals["sent" if is_send else "received"].append(
                [event.receiver if is_send else event.sender, event.msg_length, time])
        if kind in REQUEST_STARTS:
            assert event.request_id not in self.requests
            self.requests.add(event.request_id)
        elif kind in REQUEST_ENDS:
            self.requests.remove(event.request_id)
        elif kind == "MpiRequestTest":
            assert event.request_id in self.requests

    def enter_region(self, event, time):
        lines = [value.line_number for value in (event.attributes or {}).values()]
        self.stack.append(Frame(event.region.name, time, *(lines or [None])))
        if lines and event.region.paradigm == otf2.Paradigm.MPI:
            frames = [Frame("main", 0, None), *(frame for frame in self.stack if frame.line)]
            self.call_stacks.append([(caller.name, callee.line)
                                     for caller, callee in zip(frames, frames[1:])][::-1])

    def leave_region(self, event, time):
        frame = self.stack.pop()
        assert frame.name == event.region.name
        totals = self.totals["regions"][frame.name]
        duration = time - frame.entered
        totals[:] = totals[0] + 1, totals[1] + duration, totals[2] + duration
        if self.stack:
            self.totals["regions"][self.stack[-1].name][2] -= duration


def profile_archive(path):
    with otf2.reader.open(path) as trace:
        clock = trace.definitions.clock_properties
        threads = {location: ThreadProfile(location) for location in trace.definitions.locations}
        for location, event in trace.events:
            threads[location].add_event(
                event, (event.time - clock.global_offset) * 10**9 // clock.timer_resolution)
        return {"ticks_per_second": clock.timer_resolution, "origin_ticks": clock.global_offset,
                "length_ticks": clock.trace_length,
                "threads": [thread.totals for thread in threads.values()]}


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(json.dumps(profile_archive(argument)))
