"""The packet model agrees with times recorded from htsim (revision 841d9e7) and ns-3 3.37, and with
a direct implementation of its rules."""

import csv
import itertools
import random
from pathlib import Path

import harness
import reference_packets
from packet_runs import (FAST_LINKS, HEADER, LATENCY, MTU, Flow, PacketCase, get_arrivals,
                         read_analysis)

TOPOLOGIES = {"star9": (9, "star"), "tree8x2x1": (16, "fattree,shape=8x2x1")}


def read_recorded_runs():
    with open(Path(__file__).with_name("packets") / "expected.tsv", encoding="utf-8") as table:
        rows = [{key: int(value) if value.isdigit() else None if value == "-" else value
                 for key, value in row.items()} for row in csv.DictReader(table, delimiter="\t")]
    return {name: list(group) for name, group in itertools.groupby(rows, lambda row: row["case"])}


def format_options(row):
    """Returns the task count, the network and the further options of a recorded run."""
    task_count, topology = TOPOLOGIES[row["topology"]]
    keys = [topology, FAST_LINKS, f"mtu=4096,header={row['header_B']}",
            f"xoff={row['xoff_B']},xon={row['xon_B']}" if row["xoff_B"] else "flow-control=none"]
    if row["window_pkts"]:
        keys.append(f"congestion-control=window,window={row['window_pkts']}")
    if row["mark_pkts"]:
        keys.append(f"congestion-control=dctcp,ecn={row['mark_pkts']}")
    links = [f"--link=node{host}:{'switch' if topology == 'star' else f'leaf{host // 8}'},"
             f"latency={LATENCY + host * row['skew_ps']}ps"
             for host in range(task_count) if row["skew_ps"]]
    return task_count, ",".join(keys), *links


def compute_mean_depth(port, begin_ns, end_ns):
    samples = port["over_time"]
    intervals = itertools.pairwise(samples["time_ns"])
    return sum(depth * max(0, min(end, end_ns) - max(begin, begin_ns)) for (begin, end), depth
               in zip(intervals, samples["mean_queue_bytes"])) / (end_ns - begin_ns)


class RecordedRuns(PacketCase):
    def check_run(self, rows):
        flows = [Flow(row["src"], row["dst"], row["start_ps"], row["size_B"]) for row in rows]
        run = self.simulate_flows(flows, *format_options(rows[0]))
        arrivals, analysis = get_arrivals(run), read_analysis(run)
        ends = [arrivals[flow[:2]] for flow in flows]
        self.assertEqual(analysis["packets"]["drops"], 0)
        check = {"exact": self.check_exact, "exact-ends-first": self.check_exact,
                 "range": self.check_range, "loose": self.check_dctcp}[rows[0]["check"]]
        check(rows, ends, analysis["packets"]["peak_queue_bytes"], analysis)

    def check_exact(self, rows, ends, peak, _):
        self.assertEqual(ends, [row["end_ps"] for row in rows])
        self.assertEqual(peak, rows[0]["peak_queue_B"])

    def check_range(self, rows, ends, peak, _):
        for row, end in zip(rows, ends):
            self.assertGreaterEqual(end, row["end_low_ps"])
            self.assertLessEqual(end, row["end_high_ps"])
        if rows[0]["case"] == "incast8-pause":
            self.assertEqual((max(ends), peak), (683_907_200, rows[0]["peak_queue_B"]))
        else:
            self.assertTrue(586_560 <= peak <= 619_840, peak)

    def check_dctcp(self, rows, ends, peak, analysis):
        self.assertTrue(680_300_000 <= max(ends) <= 680_300_000 * 1.03, max(ends))
        self.assertAlmostEqual(peak / rows[0]["peak_queue_B"], 1, delta=0.15)
        port, = [port for port in analysis["ports"] if port["name"] == "switch -> node 0"]
        mean_packet_count = compute_mean_depth(port, 100_000, 550_000) / (MTU + rows[0]["header_B"])
        self.assertAlmostEqual(mean_packet_count / 18, 1, delta=0.25)
        self.assertGreater(port["marks"], 0)


harness.add_tests(RecordedRuns, read_recorded_runs(), RecordedRuns.check_run)

LEAF_SIZE, LEAF_COUNT = 4, 3
# For reference_packets.Simulation, and as keys.
CONTROLS = (
    ({}, "flow-control=none"),
    ({"xoff": 20000, "xon": 9000}, "xoff=20000,xon=9000"),
    ({"xoff": 1, "xon": 1, "window": 9}, "xoff=1,xon=1,congestion-control=window,window=9"),
    ({"buffer": 13000, "rto": 30_000_001}, "flow-control=none,buffer=13000,rto=30000001ps"),
    ({"buffer": 8320, "rto": 30_000_001, "window": 6},
     "flow-control=none,buffer=8320,rto=30000001ps,congestion-control=window,window=6"),
)


def list_route_vertices(source, destination):
    leaves = [f"leaf{host // LEAF_SIZE}" for host in (source, destination)]
    middle = leaves[:1] if leaves[0] == leaves[1] else [leaves[0], "spine0", leaves[1]]
    return [f"node{source}", *middle, f"node{destination}"]


class DirectImplementation(PacketCase):
    def check_seed(self, seed):
        """Random latencies keep the packets of different links from arriving at one instant."""
        rng = random.Random(seed)
        hosts = rng.sample(range(LEAF_SIZE * LEAF_COUNT), LEAF_SIZE * LEAF_COUNT)
        cables = [(f"node{host}", f"leaf{host // LEAF_SIZE}") for host in hosts]
        cables += [(f"leaf{leaf}", "spine0") for leaf in range(LEAF_COUNT)]
        ports, options = {}, []
        for first, second in cables:
            byte_time, latency = rng.choice((40, 80, 160)), rng.randrange(10_000, 2_000_000)
            ports[first, second] = reference_packets.Port(byte_time, latency)
            ports[second, first] = reference_packets.Port(byte_time, latency)
            options.append(f"--link={first}:{second},bandwidth={10**12 // byte_time},"
                           f"latency={latency}ps")
        pairs = rng.sample(list(itertools.product(hosts[:8], hosts[8:])), 14)
        flows = [Flow(*pair, start, rng.randrange(1, 150_000))
                 for pair, start in zip(pairs, sorted(rng.sample(range(20_000_000), len(pairs))))]
        transfers = {}
        for flow in flows:
            routes = [[ports[ends] for ends in itertools.pairwise(list_route_vertices(*pair))]
                      for pair in (flow[:2], flow[1::-1])]
            sizes = [min(MTU, flow.size - offset) + HEADER for offset in range(0, flow.size, MTU)]
            transfers[flow] = reference_packets.Transfer(*routes, sizes)
        parameters, keys = CONTROLS[seed % len(CONTROLS)]
        simulation = reference_packets.Simulation(**parameters)
        simulation.run((flow.start, transfer) for flow, transfer in transfers.items())

        run = self.simulate_flows(flows, len(hosts),
                                  f"fattree,shape={LEAF_SIZE}x{LEAF_COUNT}x1,{keys}", *options)
        self.assertEqual(get_arrivals(run),
                         {flow[:2]: transfer.arrived for flow, transfer in transfers.items()})
        totals = read_analysis(run)["packets"]
        self.assertEqual((totals["drops"], totals["peak_queue_bytes"]),
                         (simulation.drop_count, max(port.peak_depth for port in ports.values())))


harness.add_tests(DirectImplementation, {f"seed_{seed}": seed for seed in range(20)},
                  DirectImplementation.check_seed)
