"""The keys, limits and closed forms of the packet model."""

import re
import resource

import harness
from packet_runs import (BYTE_TIME, FAST_LINKS, HEADER, LATENCY, MTU, PACKET_TIME, Flow, PacketCase,
                         get_arrivals, read_analysis, read_messages)

STAR = f"star,{FAST_LINKS}"
ONE_MESSAGE = "--program=task 0 sends a 1 byte message to task 1"


class ClosedForms(PacketCase):
    def test_ping_pong(self):
        for size, latency, header in ((8, LATENCY, 64), (0, LATENCY, 64), (8, 0, 64), (0, 0, 0)):
            with self.subTest(size=size, latency=latency, header=header):
                run = self.simulate_packets(
                    f"for 100 repetitions {{ task 0 sends a {size} byte message to task 1 then "
                    f"task 1 sends a {size} byte message to task 0 }}", 2,
                    f"star,bandwidth=100Gb/s,latency={latency}ps,header={header}")
                self.assertEqual(max(message.arrived for message in read_messages(run)),
                                 200 * 2 * (latency + (size + header) * BYTE_TIME))

    def test_idle_time_has_no_events(self):
        start = 30 * 86400 * 10**12
        run = self.simulate_flows([Flow(0, 1, 0, MTU), Flow(1, 0, start, MTU)], 2, STAR)
        self.assertEqual(get_arrivals(run)[1, 0], start + 2 * (LATENCY + PACKET_TIME))

    def test_messages_of_one_pair_are_pipelined_in_order(self):
        run = self.simulate_packets("task 0 asynchronously sends 5 8192 byte messages to task 1 "
                                    "then all tasks await completion", 2, STAR)
        self.assertEqual([message[3:] for message in read_messages(run)],
                         [(2 * index * PACKET_TIME, 2 * LATENCY + (2 * index + 3) * PACKET_TIME)
                          for index in range(5)])

    def test_host_serves_its_destinations_in_turn(self):
        run = self.simulate_flows([Flow(0, task, 0, 10 * MTU) for task in (1, 2, 3)], 4, STAR)
        self.assertEqual(get_arrivals(run), {(0, task): 2 * LATENCY + (28 + task) * PACKET_TIME
                                             for task in (1, 2, 3)})

    def test_window_limits_rate_to_one_window_per_round_trip(self):
        run = self.simulate_flows([Flow(0, 1, 0, 10 * MTU)], 2,
                                  f"{STAR},congestion-control=window,window=2")
        one_way = 2 * (LATENCY + PACKET_TIME)
        round_trip = one_way + 2 * (LATENCY + 64 * BYTE_TIME)
        self.assertEqual(get_arrivals(run)[0, 1], 4 * round_trip + PACKET_TIME + one_way)

    def test_dropped_packet_is_sent_again_after_rto(self):
        run = self.simulate_flows([Flow(1, 0, 0, MTU), Flow(2, 0, 1000, MTU)], 3,
                                  f"{STAR},flow-control=none,buffer=4160,rto=50us")
        self.assertEqual(get_arrivals(run)[2, 0], 1000 + 50_000_000 + 3 * (LATENCY + PACKET_TIME))
        self.assertEqual(read_analysis(run)["packets"]["drops"], 1)

    def test_message_within_a_node_uses_the_node_links(self):
        run = self.simulate_flows([Flow(0, 1, 0, 10 * MTU)], 4, STAR,
                                  "--node=tasks=2,bandwidth=800Gb/s,latency=300ns")
        self.assertEqual(get_arrivals(run)[0, 1], 300_000 + 11 * (MTU + HEADER) * 10)

    def test_message_alone_on_unequal_links_has_no_contention(self):
        run = self.simulate_flows([Flow(0, 2, 0, 5 * MTU + 100)], 4,
                                  f"fattree,shape=2x2x1,{FAST_LINKS}",
                                  "--link=leaf0:spine0,bandwidth=25Gb/s")
        path = read_analysis(run)["critical_path"]["ns"]
        self.assertEqual((path["latency"], path["contention"]), (4000, 0))


class CriticalPath(PacketCase):
    def get_largest_delay(self, flows, network):
        """Returns the port and cause of the largest delay, and the share of that cause."""
        path = read_analysis(self.simulate_flows(flows, 16, network))["critical_path"]
        _, port, cause = max((time, link["name"], cause) for link in path["links"]
                             for cause, time in link["ns"].items())
        return port, cause, path["link_ns"][cause] / path["ns"]["contention"]

    def test_names_the_port_and_the_cause(self):
        incast = [Flow(source, 0, 1000 * source, 1 << 20) for source in range(1, 9)]
        for keys, expected_port, expected_cause in (
                ("flow-control=none", "switch -> node 0", "queued"),
                ("congestion-control=window,window=8", "switch -> node 0", "queued"),
                ("congestion-control=dctcp", "switch -> node 0", "queued"),
                ("flow-control=pause", r"node \d -> switch", "paused"),
                ("flow-control=none,buffer=64K", "switch -> node 0", "dropped")):
            with self.subTest(keys):
                port, cause, share = self.get_largest_delay(incast, f"{STAR},{keys}")
                self.assertRegex(port, expected_port)
                self.assertEqual(cause, expected_cause)
                self.assertGreater(share, 0.5)

    def test_stream_on_an_idle_network_is_transfer(self):
        run = self.simulate_packets("task 0 asynchronously sends 50 8192 byte messages to task 1 "
                                    "then all tasks await completion", 2, STAR)
        costs = read_analysis(run)["critical_path"]["ns"]
        self.assertEqual((costs["latency"], costs["contention"]), (2000, 0))


class Routing(PacketCase):
    def simulate_end(self, routing):
        """Static routing sends both flows over spine 0."""
        run = self.simulate_flows([Flow(0, 2, 0, 1000 * MTU), Flow(1, 4, 0, 1000 * MTU)], 6,
                                  f"fattree,shape=2x3x2,{FAST_LINKS},routing={routing}")
        return max(get_arrivals(run).values())

    def test_adaptive_routing_and_spraying_avoid_a_collision(self):
        self.assertEqual(self.simulate_end("static"), 4 * LATENCY + 2003 * PACKET_TIME)
        self.assertEqual(self.simulate_end("adaptive"), 4 * LATENCY + 1003 * PACKET_TIME)
        self.assertLess(self.simulate_end("spray"), 1200 * PACKET_TIME)

    def test_separated_tasks_are_an_error(self):
        process = self.run_ncsim(ONE_MESSAGE, "--network=star,model=packet",
                                 "--link=node1:switch,down", status=1)
        self.assertIn("no route is left from task 0 to task 1", process.stderr)


class Limits(PacketCase):
    def run_pattern(self, text, *options, **run_options):
        return self.run_ncsim(f"--program={text}", "--network=star,model=packet", "--backend=truth",
                              *options, **run_options)

    def test_packet_limit_is_exact(self):
        for text, packet_count in (
                ("for 3 repetitions for 5 repetitions task 0 sends a 40961 byte message to task 1",
                 165),
                ("for 2 repetitions all tasks allgather a 40960 byte message", 240)):
            with self.subTest(text):
                self.run_pattern(text, "--tasks=4", f"--max-events={packet_count}")
                process = self.run_pattern(text, "--tasks=4", f"--max-events={packet_count - 1}",
                                           status=1)
                self.assertRegex(process.stderr, rf":1:\d+: error: .* past {packet_count - 1} "
                                 "packets .* --max-events")

    def test_huge_run_is_refused_before_it_starts(self):
        for text in ("task 0 sends a 100T byte message to task 1",
                     "for 1M repetitions task 0 sends a 1G byte message to task 1",
                     "for 1000 repetitions all tasks reduce 4G bytes"):
            with self.subTest(text):
                process = self.run_pattern(text, "--tasks=64", status=1, timeout=60)
                self.assertIn("past 4,294,967,296 packets", process.stderr)

    def test_retransmissions_are_limited(self):
        process = self.run_ncsim(
            "--program=all tasks asynchronously send a 400K byte message to task 0 then all tasks "
            "await completion", "--tasks=16", "--max-events=1500",
            "--network=star,model=packet,flow-control=none,buffer=8K", status=1)
        self.assertIn("past 1,500 retransmitted packets", process.stderr)

    def test_memory_does_not_depend_on_message_size(self):
        """The 2 million packets would take 32 MB if they existed at once."""
        max_bytes = resource.RLIM_INFINITY if harness.is_sanitized() else 24 << 20
        self.run_pattern("task 0 sends a 8G byte message to task 1", preexec_fn=lambda:
                         resource.setrlimit(resource.RLIMIT_DATA, (max_bytes, max_bytes)))


class Keys(harness.TestCase):
    def test_invalid_keys_are_usage_errors(self):
        for keys, expected in {
            "mtu=1500": "mtu needs model=packet",
            "routing=spray": "routing=spray needs model=packet",
            "model=packet,sharing=hops": "sharing=hops needs model=flow",
            "model=packet,mtu=0": "mtu: must be at least 1 byte",
            "model=packet,mtu=4G": "mtu: must be at most 1 GiB",
            "model=packet,header=4G": "header: must be at most 1 GiB",
            "model=packet,buffer=1M": "buffer needs flow-control=none",
            "model=packet,flow-control=none,buffer=4096": "cannot hold a packet of 4160 bytes",
            "model=packet,xon=65537": "xon=65537 is above xoff=65536",
            "model=packet,xon=0": "xon: must be at least 1 byte",
            "model=packet,rto=0": "rto: must be above 0",
            "model=packet,window=8": "window needs congestion-control=window or dctcp",
            "model=packet,ecn=8": "ecn needs congestion-control=dctcp",
            "model=packet,congestion-control=window,window=0": "window: '0' is not an integer",
        }.items():
            with self.subTest(keys):
                process = self.run_ncsim(ONE_MESSAGE, f"--network=star,{keys}", status=2)
                self.assertIn(expected, process.stderr)

    def describe_network(self, network):
        process = self.run_ncsim(ONE_MESSAGE, f"--network={network}", "--backend=truth")
        return re.search(r"clock: +(\S+)", process.stderr)[1]

    def test_description_states_the_defaults_and_can_be_parsed(self):
        for keys, expected in {
            "xoff=32K": "mtu=4096,flow-control=pause,xoff=32768,xon=24576,congestion-control=none",
            "flow-control=none,buffer=1M,congestion-control=dctcp":
                "buffer=1048576,rto=100000ns,congestion-control=dctcp,window=10,ecn=20",
            "congestion-control=window": "xoff=65536,xon=49152,congestion-control=window,window=64",
        }.items():
            with self.subTest(keys):
                description = self.describe_network(f"star,model=packet,{keys}")
                self.assertIn("header=64,model=packet", description)
                self.assertIn(expected, description)
                self.assertEqual(self.describe_network(description), description)
