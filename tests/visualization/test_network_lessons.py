"""Lessons 13 to 20, on machines and packets. See lesson_case.py."""

import math
import statistics

import lesson_case
from lesson_case import compute_message_time, get_logged_ns


class NetworkLessons(lesson_case.LessonCase):
    def test_placement_lesson(self):
        rows, columns = self.run_lesson("13-placement", input_values=["0.25"])
        self.assert_documented_time(rows["block"]["end"], compute_message_time(100000))
        for run in (rows["cyclic"], columns["block", 4]):
            self.assert_documented_time(run["end"], compute_message_time(4 * 100000))
        self.assert_documented_time(columns["cyclic", 4]["end"],
                                    compute_message_time(100000, latency=0.25, bytes_per_us=10000))

    def test_oversubscription_lesson(self):
        sweep, drawn, by_distance = self.run_lesson("14-oversubscription", input_values=[])
        self.assertEqual(drawn["end"], sweep[4, 8]["end"])
        self.assert_documented_time(sweep[1, 8]["total"]["path"]["latency"], 4 * 0.5)
        for ratio in (1, 2, 4, 8):
            self.assert_documented_time(sweep[ratio, 1]["end"], 2 + 100)
            self.assertEqual(sweep[ratio, 8]["end"], (2 + ratio * 100) * 1000)
        self.assert_documented_time(sweep[4, 8]["end"], 2 + 4 * 100)
        for distance, run in by_distance.items():
            self.assertEqual(run["end"], (2 + math.ceil(distance / 2) * 100) * 1000)
        self.assert_documented_time(by_distance[3]["end"], 2 + 2 * 100)

    def test_routing_lesson(self):
        def list_ends(sweep, value):
            return [sweep[value, seed]["end"] for seed in range(1, 21)]

        by_routing, drawn, by_shape = self.run_lesson("15-routing", input_values=[])
        self.assertEqual([link["peakFlowCount"] for link in drawn["links"]
                          if link["name"].startswith("leaf 0 -> spine")], [2, 2])
        ecmp = list_ends(by_routing, "ecmp")
        for flow_count, end in zip((1, 2, 3), sorted(set(ecmp)), strict=True):
            self.assert_documented_time(end, 5 + flow_count * 400)
        self.assert_documented_count(ecmp.count(405000), "seeds")
        # Of four flows on four spines, the busiest has 2.125 on average. The standard error of
        # the mean over 20 seeds is 0.13 flows, and `delta` is twice that.
        self.assert_documented_time(statistics.mean(ecmp), 5 + 2.125 * 400, delta=0.26 * 400)
        self.assertEqual(set(list_ends(by_routing, "adaptive")), {405000})
        # A spine's packet count has a standard deviation of 17.3.
        self.assert_documented_time(statistics.mean(list_ends(by_routing, "spray")), 405,
                                    delta=2 * 17.3)
        for spine_count in (4, 16):
            ends = list_ends(by_shape, f"4x2x{spine_count}")
            self.assert_documented_percent(ends.count(405000) / len(ends),
                                           math.perm(spine_count, 4) / spine_count ** 4, delta=0.2)

    def test_slow_link_lesson(self):
        run, sweep = self.run_lesson("16-slow-link", input_values=[])
        self.assert_documented_time(sweep["1GB/s", "1GB/s"]["end"],
                                    5 * compute_message_time(100000))
        for slow in (run, sweep["250MB/s", "10GB/s"]):
            self.assert_documented_time(slow["end"],
                                        5 * compute_message_time(100000, bytes_per_us=250))
        for task in (0, 1, 5):
            ends = [operation.end for operation in run["operations"]
                    if operation.task == task and operation.mnemonic == "await"]
            self.assert_documented_time(ends[0], compute_message_time(100000))
            self.assertGreater(ends[-1], 2 * 505000)
        self.assertIn("node 3", run["pathLinks"][0]["name"])

    def test_window_lesson(self):
        by_window, by_control = self.run_lesson(
            "17-window", input_values=["1", "5", "500 packets", "8 packets", "64 packets"])
        small, exact, large = (by_window[window, "window"] for window in (4, 12, 40))
        # The lesson's round trip omits 0.128 microseconds for the acknowledgement.
        round_trip = 4 * 5 + 2
        self.assert_documented_estimate(small["end"] / 125, round_trip, delta=0.128)
        self.assert_documented_count(round_trip, "packets")
        self.assert_documented_estimate(small["end"], 125 * round_trip, delta=125 * 0.128)
        self.assert_documented_time(small["end"], 125 * round_trip, delta=125 * 0.128)
        self.assert_documented_estimate(get_logged_ns(small), 4 * 5, delta=0.2)
        for run in (exact, large):
            self.assert_documented_time(run["end"], 2 * 5 + 1 + 1000, delta=0.2)
        for window, run in ((4, small), (12, exact), (40, large), (64, by_control["window"])):
            self.assert_documented_time(get_logged_ns(run),
                                        4 * 5 + max(0, 2 * window - round_trip), delta=0.2)
        excess = 2 * 40 - round_trip
        self.assertAlmostEqual(large["packets"]["peakQueueBytes"] / 1000, excess, delta=2)
        self.assert_documented_count(excess, "packets")
        self.assert_documented_estimate(get_logged_ns(large), 4 * 5 + excess, delta=0.2)
        self.assert_documented_time(get_logged_ns(by_control["dctcp"]), 4 * 5, delta=8)
        self.assert_documented_time(by_control["dctcp"]["end"], 1011, delta=round_trip)

    def test_pause_lesson(self):
        sweep, paused, by_control = self.run_lesson("18-pause", input_values=[])
        self.assert_documented_estimate(get_logged_ns(sweep[1, "pause"]), 2 * 500, delta=5)
        for sender_count in range(1, 8):
            self.assert_documented_time(get_logged_ns(sweep[sender_count, "none"]), 5 + 2 * 500)
        controlled = by_control["dctcp", 7]
        self.assert_documented_estimate(get_logged_ns(paused), 7 * 500, delta=35)
        self.assert_documented_time(get_logged_ns(paused), 7 * 500, delta=35)
        self.assertLessEqual({"spine 0 -> leaf 0", "leaf 1 -> spine 0", "node 9 -> leaf 1"},
                             {port["name"] for port in paused["ports"] if port["pausedTime"]})
        # Task 8 takes a seventh of the shared route, after a faster start.
        self.assert_documented_time(get_logged_ns(controlled), 5 + 500 * 7 / 6, delta=35)
        self.assert_documented_count(controlled["packets"]["pauseCount"], "pauses")
        self.assert_documented(f"instead of {paused['packets']['pauseCount']}.")

    def test_ecn_lesson(self):
        sweep, by_senders = self.run_lesson(
            "19-ecn", input_values=["1,000", "480 packets", "100 packets", "10 packets",
                                    "20 packets"])
        marked, lossy = sweep["1ms", 20], sweep["1ms", 1000]
        self.assert_documented_estimate(marked["bytes"], 480, delta=0)
        for run in (marked, sweep["3ms", 20], by_senders[8]):
            self.assert_documented_time(run["end"], 2 + 480)
            self.assertEqual(run["packets"]["dropCount"], 0)
        self.assert_documented_count(marked["packets"]["peakQueueBytes"] // 1000, "packets")
        self.assert_documented_count(lossy["packets"]["dropCount"], "drops")
        self.assertEqual(lossy["packets"]["markCount"], 0)
        self.assertEqual(sweep["3ms", 1000]["end"] - lossy["end"], 2000000)
        for run in (lossy, by_senders[10]):
            # One timeout, and part of the transfer.
            self.assert_documented_time(run["end"], 1000 + 480 / 2, delta=480 / 2)
            self.assertEqual(run["packets"]["peakQueueBytes"], 100000)

    def test_prefetch_lesson(self):
        plain, overlapped, sweep = self.run_lesson("20-prefetch", input_values=["400", "100"])
        allgather = 3 * compute_message_time(100000)
        self.assert_documented_time(plain["operations"][0].end, allgather)
        self.assert_documented_time(plain["end"], 4 * (allgather + 400))
        self.assert_documented_time(overlapped["end"], allgather + 4 * 400)
        self.assert_documented_time(sweep[100, 1]["end"], 4 * allgather + 100)
        self.assert_documented_percent(sweep[100, 1]["parallelEfficiency"],
                                       4 * 100 / (4 * allgather + 100))
