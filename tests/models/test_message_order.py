"""Under link sharing, a pair's messages are transferred in order, through a finite eager buffer."""

import json

import harness
import timing

LATENCY = 1000  # ns, of a route on the default star, where a byte takes 1 ns
AWAIT = "all tasks await completion"


def format_sends(count, size, source=0, target=1, mode=""):
    return f"task {source} {mode} sends {count} {size} byte messages to task {target}"


def format_async_sends(count, size, source=0, target=1):
    return format_sends(count, size, source, target, "asynchronously")


class StarCase(timing.TimingCase):
    def list_completions(self, text, task, kind, network="star"):
        run = self.simulate(text, "events", "--tasks=3", f"--network={network}")
        return [float(event["completed_ns"]) for event in timing.read_events(run)
                if event["kind"] == kind and int(event["task"]) == task]

    def list_arrivals(self, text, network="star"):
        """Returns (size, arrival time) of each message, in the order of arrival."""
        run = self.simulate(text, "paraver", "--tasks=3", f"--network={network}")
        records = [line.split(":") for line in run.file(".prv").read_text().splitlines()
                   if line.startswith("3:")]
        return sorted(((int(fields[13]), int(fields[12])) for fields in records),
                      key=lambda arrival: arrival[1])


class Order(StarCase):
    def test_stream_arrives_one_message_after_another(self):
        text = "for 1000 repetitions task 0 sends a 32 kilobyte message to task 1"
        self.assertEqual(self.list_completions(text, 1, "recv"),
                         [LATENCY + 32768 * count for count in range(1, 1001)])

    def test_eager_pipeline_overlaps_its_stages(self):
        text = "for 100 repetitions all tasks t send a 65535 byte message to task t+1"
        self.assertEqual(self.simulate_end_times(text, 8, "star")[-1], 7 * LATENCY + 106 * 65535)

    def test_pipelined_multicast_overlaps_eager_segments(self):
        text = "task 0 multicasts a 16 megabyte message to all other tasks"
        end_times = self.simulate_end_times(text, 64, "star",
                                            "--collectives=bcast=pipelined,segment=8K")
        self.assertEqual(max(end_times), 63 * LATENCY + (2048 + 62) * 8192)

    def test_small_message_follows_earlier_rendezvous_message_in_either_direction(self):
        for source, target in ((0, 1), (1, 0)):
            text = " then ".join([format_async_sends(1, 100_000, source, target),
                                  format_async_sends(1, 8, source, target), AWAIT])
            self.assertEqual(self.list_arrivals(text), [(100_000, 101_000), (8, 101_008)])

    def test_empty_messages_follow_earlier_message(self):
        text = f"{format_sends(1, 5000)} then {format_sends(3, 0)}"
        self.assertEqual(self.list_arrivals(text), [(5000, 6000), *[(0, 6000)] * 3])

    def test_messages_to_different_receivers_share_the_link(self):
        text = f"{format_sends(1, 5000)} then {format_sends(1, 5000, target=2)}"
        self.assertEqual(self.list_arrivals(text), [(5000, 11_000)] * 2)

    def test_unmatched_rendezvous_message_does_not_block_later_messages(self):
        text = ("task 0 asynchronously sends a 100000 byte message to unsuspecting task 1 then "
                f"{format_sends(1, 8)} then {format_sends(1, 70_000)} then "
                f"task 1 receives a 100000 byte message from task 0 then {AWAIT}")
        self.assertEqual(self.list_arrivals(text),
                         [(8, 1008), (70_000, 72_008), (100_000, 173_008)])

    def test_hops_sharing_has_no_order_and_no_buffer(self):
        text = format_sends(100, 32768)
        self.assertEqual(self.list_completions(text, 0, "send", "star,sharing=hops"), [0] * 100)
        self.assertEqual(self.list_completions(text, 1, "recv", "star,sharing=hops"),
                         [LATENCY + 100 * 32768] * 100)


class EagerBuffer(StarCase):
    def test_send_waits_once_one_mebibyte_is_in_flight(self):
        self.assertEqual(self.list_completions(format_sends(34, 32768), 0, "send"),
                         [*[0] * 32, LATENCY + 32768, LATENCY + 2 * 32768])

    def test_small_message_occupies_64_bytes(self):
        self.assertEqual(
            self.list_completions(format_sends(5, 1), 0, "send", "star,eager-buffer=256"),
            [0, 0, 0, 0, LATENCY + 1])

    def test_message_larger_than_buffer_is_sent_alone(self):
        for size in (0, 100):
            self.assertEqual(self.list_completions(format_sends(3, 500), 0, "send",
                                                   f"star,eager-buffer={size}"), [0, 1500, 3000])

    def test_one_buffer_serves_all_receivers(self):
        text = f"{format_sends(1, 500)} then {format_sends(1, 500, target=2)}"
        self.assertEqual(self.list_completions(text, 0, "send", "star,eager-buffer=999"), [0, 1500])

    def test_asynchronous_sends_wait_without_blocking_their_task(self):
        text = (f"{format_async_sends(100, 32768)} then task 0 computes for 5 milliseconds then "
                f"{AWAIT}")
        self.assertEqual(self.simulate_end_times(text, 2, "star"), [5e6, LATENCY + 100 * 32768])

    def test_rendezvous_message_follows_held_sends_only_to_its_own_receiver(self):
        # To task 1 it departs with the third send, at 3000, and follows it. To task 2 it departs at
        # once, and shares the link with the three sends.
        for target, expected_arrival in ((1, 3000 + LATENCY + 70_500), (2, LATENCY + 71_500)):
            text = " then ".join([format_async_sends(3, 500),
                                  format_async_sends(1, 70_000, target=target), AWAIT])
            self.assertEqual(self.list_arrivals(text, "star,eager-buffer=0")[-1],
                             (70_000, expected_arrival))

    def test_full_buffers_do_not_deadlock_head_to_head_sends(self):
        text = ("all tasks t send 100 60000 byte messages to unsuspecting task 1 - t then "
                "all tasks t receive 100 60000 byte messages from task 1 - t")
        self.assertEqual(self.simulate_end_times(text, 2, "star"), [LATENCY + 6_000_000] * 2)

    def test_random_patterns_complete_with_any_buffer_size(self):
        for seed in range(8):
            truths = [timing.make_random_case(seed, 6, f"torus,{keys}").simulate(self.dir, "").truth
                      for keys in ("sharing=hops", "eager-buffer=0", "eager-buffer=3000")]
            self.assertEqual({(truth["clean"], truth["messages"]) for truth in truths},
                             {(True, truths[0]["messages"])})


class Analysis(harness.TestCase):
    def analyze(self, text, task_count):
        """Returns the nonzero costs of the critical path and the nonzero causes of waiting."""
        run = self.simulate(text, "analysis", f"--tasks={task_count}", "--network=star")
        analysis = json.loads(run.file(".analysis.json").read_text())
        return [{name: time for name, time in times.items() if time}
                for times in (analysis["critical_path"]["ns"], analysis["waiting_ns"])]

    def test_lone_stream_has_no_contention(self):
        path, waiting = self.analyze(format_sends(100, 32768), 2)
        self.assertEqual(path, {"latency": LATENCY, "transfer": 100 * 32768})
        self.assertEqual(waiting, {"in_flight": 2 * LATENCY + (100 + 68) * 32768})

    def test_two_streams_on_one_link_spend_half_their_time_in_contention(self):
        for mode in ("", "asynchronously"):
            path, waiting = self.analyze(f"tasks t such that t > 0 {mode} send 100 32768 byte "
                                         f"messages to task 0 then {AWAIT}", 3)
            self.assertEqual(path, {"latency": LATENCY, "transfer": 100 * 32768,
                                    "contention": 100 * 32768})
            self.assertEqual(set(waiting), {"contention", "in_flight"})
            self.assertAlmostEqual(waiting["contention"] / waiting["in_flight"], 1, delta=0.001)

    def test_queued_rendezvous_send_still_reports_its_late_receiver(self):
        text = " then ".join([format_async_sends(1, 1_000_000),
                              "task 1 computes for 100 microseconds",
                              format_async_sends(1, 100_000), AWAIT])
        path, waiting = self.analyze(text, 2)
        self.assertEqual(path, {"latency": LATENCY, "transfer": 1_100_000})
        self.assertEqual(waiting, {"late_receiver": 100_000, "in_flight": 2_002_000})
