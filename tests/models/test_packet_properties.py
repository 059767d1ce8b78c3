"""Properties of the packet model on random patterns and machines, and its freedom from deadlock."""

import collections
import itertools
import random

import harness
import random_patterns
from packet_runs import (BYTE_TIME, FAST_LINKS, HEADER, PACKET_TIME, Flow, PacketCase,
                         count_packets, get_arrivals, read_analysis, read_messages)
from timing import ALGORITHMS

TASK_COUNT = 8
ACK_BYTES = 64
# Each has exactly one link to each node, except the tori.
TOPOLOGIES = ("star", "fattree,shape=2x4x2", "fattree,shape=2x2x1x2x2", "dragonfly,shape=4x2x1",
              "graph,file=graph.csv", "torus,shape=8", "torus,shape=3x3")
ROUTINGS = ("static", "ecmp", "adaptive", "spray")
CONGESTION_CONTROLS = ("none", "window,window=3", "dctcp,ecn=2")


def write_random_graph(path, rng):
    """A ring of switches in random order with two chords, so that routes form cycles."""
    switches = [f"s{index}" for index in range(7)]
    rows = [(f"node{node}", rng.choice(switches)) for node in range(TASK_COUNT)]
    rng.shuffle(switches)
    rows += [*itertools.pairwise(switches + switches[:1]), switches[0:4:3], switches[1:6:4]]
    path.write_text("from,to\n" + "".join(f"{first},{second}\n" for first, second in rows))


def group_by_pair(messages):
    pairs = collections.defaultdict(list)
    for message in messages:
        pairs[message[:2]].append(message)
    return pairs


class RandomPatterns(PacketCase):
    def check_seed(self, seed):
        rng = random.Random(seed)
        write_random_graph(self.dir / "graph.csv", rng)
        topology, congestion_control = TOPOLOGIES[seed % 7], CONGESTION_CONTROLS[seed % 3]
        mtu, header = rng.choice((1500, 4096, 9000)), rng.choice((0, 64))
        buffer = rng.choice((mtu + header, 40000)) if seed % 2 else None
        flow_control = (f"flow-control=none,buffer={buffer},rto={rng.choice((1, 30))}us" if buffer
                        else f"xoff={rng.choice((1, 20000))}")
        machine = f"{topology},bandwidth=100Gb/s,latency={rng.choice((0, 1000))}"
        text = random_patterns.generate(seed, TASK_COUNT, statements=5)[1]
        options = ["--collectives=" + ",".join(f"{key}={rng.choice(names)}"
                                               for key, names in ALGORITHMS.items())]
        flow_run = self.simulate(text, "messages", f"--tasks={TASK_COUNT}", f"--network={machine}",
                                 *options)
        expected_messages = sorted(message[:3] for message in read_messages(flow_run))

        run = self.simulate_packets(
            text, TASK_COUNT, f"{machine},routing={rng.choice(ROUTINGS)},mtu={mtu},header={header},"
            f"{flow_control},congestion-control={congestion_control}", *options)
        messages, analysis = read_messages(run), read_analysis(run)
        self.assertEqual(sorted(message[:3] for message in messages), expected_messages)
        messages = [message for message in messages if message.source != message.destination]
        for message in messages:
            self.assertGreaterEqual(message.arrived - message.departed, message.size * BYTE_TIME)
        for pair in group_by_pair(messages).values():
            arrivals = [message.arrived for message in sorted(pair, key=lambda item: item[3:])]
            self.assertEqual(arrivals, sorted(arrivals))
        for link in analysis["links"]:
            self.assertAlmostEqual(link["bytes"] * BYTE_TIME / 1000, link["busy_ns"], delta=1)
            self.assertLessEqual(link["busy_ns"], analysis["links_end_ns"])
        totals = analysis["packets"]
        if buffer:
            self.assertLessEqual(totals["peak_queue_bytes"], buffer)
            self.assertEqual(totals["pauses"], 0)
        else:
            self.assertEqual(totals["drops"], 0)
        has_acks = congestion_control != "none"
        if not topology.startswith("torus") and not (has_acks and totals["drops"]):
            self.check_delivered_bytes(messages, analysis, mtu, header, has_acks)

    def check_delivered_bytes(self, messages, analysis, mtu, header, has_acks):
        """The link to each node carries each byte for that node once."""
        expected, actual = collections.Counter(), collections.Counter()
        for message in messages:
            packet_count = count_packets(message.size, mtu)
            expected[f"node {message.destination}"] += message.size + packet_count * header
            expected[f"node {message.source}"] += packet_count * ACK_BYTES * has_acks
        for link in analysis["links"]:
            if (vertex := link["name"].split(" -> ")[1]).startswith("node"):
                actual[vertex] += link["bytes"]
        self.assertEqual(actual, expected)


harness.add_tests(RandomPatterns, {f"seed_{seed}": seed for seed in range(42)},
                  RandomPatterns.check_seed)


class UncontendedMessages(PacketCase):
    def test_large_message_takes_flow_time_plus_headers_and_store_and_forward(self):
        rng = random.Random(1)
        write_random_graph(self.dir / "graph.csv", rng)
        for topology in TOPOLOGIES:
            source, destination = rng.sample(range(TASK_COUNT), 2)
            size = rng.randrange(1_000_000, 3_000_000)
            text = f"task {source} sends a {size} byte message to task {destination}"
            network = f"{topology},{FAST_LINKS}"
            with self.subTest(topology):
                flow_run = self.simulate(text, "messages,analysis", f"--tasks={TASK_COUNT}",
                                         f"--network={network}")
                flow_end, = get_arrivals(flow_run).values()
                hop_count = len(read_analysis(flow_run)["links"])
                run = self.simulate_packets(text, TASK_COUNT, network)
                self.assertEqual(get_arrivals(run)[source, destination],
                                 flow_end + count_packets(size) * HEADER * BYTE_TIME
                                 + (hop_count - 1) * PACKET_TIME)


def format_shift(distance):
    return ("all tasks t asynchronously send a 300000 byte message to task "
            f"(t + {distance}) mod num_tasks then all tasks await completion")


class Progress(PacketCase):
    """In each of these runs, the routes form a cycle of ports."""

    def check_pause_finishes(self, text, task_count, network, *options):
        run = self.simulate_packets(text, task_count, f"{network},{FAST_LINKS},xoff=8192", *options)
        totals = read_analysis(run)["packets"]
        self.assertGreater(totals["pauses"], 0)
        self.assertEqual(totals["drops"], 0)

    def test_pause_does_not_deadlock_on_a_torus(self):
        self.check_pause_finishes(format_shift(3), 8, "torus,shape=8")
        self.check_pause_finishes(format_shift(14), 36, "torus,shape=6x6,routing=spray")

    def test_pause_does_not_deadlock_on_a_dragonfly(self):
        text = ("all tasks asynchronously send a 100000 byte message to all other tasks then "
                "all tasks await completion")
        for routing in ("static", "adaptive"):
            self.check_pause_finishes(text, 18, f"dragonfly,shape=3x3x2,routing={routing}")

    def test_pause_does_not_deadlock_on_a_ring_of_switches(self):
        (self.dir / "ring.csv").write_text("from,to\n" + "".join(
            f"node{index},s{index}\ns{index},s{(index + 1) % 7}\n" for index in range(7)))
        self.check_pause_finishes(format_shift(3), 7, "graph,file=ring.csv")

    def test_pause_does_not_deadlock_on_detours_in_a_fat_tree(self):
        """The remaining links join the leaves and spines in one ring."""
        failures = [f"--link=leaf{leaf}:spine{spine},down" for leaf in range(5)
                    for spine in range(5) if (spine - leaf) % 5 > 1]
        self.check_pause_finishes(format_shift(4), 10, "fattree,shape=2x5x5", *failures)

    def test_retransmission_does_not_livelock_on_a_ring(self):
        for latency, rto, control in itertools.product(("0", "1us"), ("1ps", "10us"),
                                                       ("none", "window")):
            with self.subTest(latency=latency, rto=rto, control=control):
                run = self.simulate_packets(
                    format_shift(4), 9, f"torus,shape=9,bandwidth=100Gb/s,latency={latency},"
                    f"flow-control=none,buffer=4160,rto={rto},congestion-control={control}",
                    "--max-events=1M")
                self.assertGreater(read_analysis(run)["packets"]["drops"], 0)

    def test_message_arrives_once_if_acknowledgements_are_lost(self):
        """Tasks 2 and 3 keep the one-packet buffer towards task 0 full."""
        flows = [Flow(0, 1, 0, 20 * 4096), Flow(2, 0, 0, 400_000), Flow(3, 0, 0, 400_000)]
        run = self.simulate_flows(flows, 4, f"star,{FAST_LINKS},flow-control=none,buffer=4160,"
                                  "congestion-control=window,window=16")
        self.assertEqual([message[:3] for message in read_messages(run)],
                         [(flow.source, flow.destination, flow.size) for flow in flows])
        ports = {port["name"]: port for port in read_analysis(run)["ports"]}
        self.assertEqual(ports["switch -> node 1"]["drops"], 0)
        self.assertGreater(ports["switch -> node 1"]["hops"], 20)
