"""Runs flows under the packet model, and reads the results. Times are in picoseconds."""

import collections
import csv
import decimal
import json

import harness

Flow = collections.namedtuple("Flow", "source destination start size")
Message = collections.namedtuple("Message", "source destination size departed arrived")

FAST_LINKS = "bandwidth=100Gb/s,latency=1us"
BYTE_TIME = 80  # of those links
LATENCY = 1_000_000
MTU = 4096
HEADER = 64
PACKET_TIME = (MTU + HEADER) * BYTE_TIME


def parse_time(nanoseconds):
    return int(decimal.Decimal(nanoseconds) * 1000)


def format_flows(flows):
    """Returns a pattern whose receives are posted at 0. `flows` is sorted by start."""
    statements = [f"task {flow.destination} asynchronously receives a {flow.size} byte message "
                  f"from task {flow.source}" for flow in flows]
    clocks = collections.Counter()
    for flow in flows:
        if delay := flow.start - clocks[flow.source]:
            statements.append(f"task {flow.source} computes for "
                              f"{decimal.Decimal(delay) / 1000} nanoseconds")
        clocks[flow.source] = flow.start
        statements.append(f"task {flow.source} asynchronously sends a {flow.size} byte message to "
                          f"unsuspecting task {flow.destination}")
    return " then\n".join([*statements, "all tasks await completion"])


def read_messages(run):
    with open(run.file(".messages.csv"), encoding="utf-8", newline="") as table:
        return [Message(int(row["source"]), int(row["destination"]), int(row["bytes"]),
                        parse_time(row["departed_ns"]), parse_time(row["arrived_ns"]))
                for row in csv.DictReader(table)]


def read_analysis(run):
    return json.loads(run.file(".analysis.json").read_text(encoding="utf-8"))


def get_arrivals(run):
    """For a run with one message per pair."""
    return {message[:2]: message.arrived for message in read_messages(run)}


def count_packets(size, mtu=MTU):
    return max(1, -(-size // mtu))


class PacketCase(harness.TestCase):
    def simulate_packets(self, text, task_count, network, *options, **run_options):
        return self.simulate(text, "messages,analysis", f"--tasks={task_count}",
                             f"--network={network},model=packet", *options, **run_options)

    def simulate_flows(self, flows, task_count, network, *options):
        return self.simulate_packets(format_flows(flows), task_count, f"{network},eager=0",
                                     *options)
