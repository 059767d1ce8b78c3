"""The keys overhead, copy-bandwidth and handshake, against times calculated by hand."""

import json

import harness
import timing

# In ns: latency 1000, overhead 300 and handshake 5000; per byte, 1 on a link and 0.5 to copy.
COSTS = "overhead=300,copy-bandwidth=2GB/s,handshake=5us,eager=10000"
NETWORK = f"star,{COSTS}"
EAGER, RENDEZVOUS = "a 2000 byte message", "a 20000 byte message"


class Costs(harness.TestCase):
    def check_run(self, text, end_times, overheads, path, network=NETWORK):
        """`path` has the nonzero costs of the critical path."""
        run = self.simulate(text, "analysis", f"--network={network}", f"--tasks={len(end_times)}")
        analysis = json.loads(run.file(".analysis.json").read_text())
        self.assertEqual(timing.get_end_times(run), end_times)
        self.assertEqual([task["overhead_ns"] for task in analysis["per_task"]], overheads)
        self.assertEqual({cost: time for cost, time in analysis["critical_path"]["ns"].items()
                          if time}, path)

    def test_eager_message_pays_overhead_and_copy(self):
        self.check_run(f"task 0 sends {EAGER} to task 1", [1300, 4600], [1300, 300],
                       {"overhead": 600, "latency": 1000, "transfer": 3000})

    def test_rendezvous_pays_overhead_and_handshake(self):
        self.check_run(f"task 0 sends {RENDEZVOUS} to task 1", [26300, 26600], [300, 300],
                       {"overhead": 600, "latency": 6000, "transfer": 20000})

    def test_each_key_works_alone(self):
        text = f"task 0 sends {EAGER} to task 1 then task 1 sends {RENDEZVOUS} to task 0"
        for key, cost in (("overhead=300", 1200), ("copy-bandwidth=2GB/s", 1000),
                          ("handshake=5us", 5000)):
            run = self.simulate(text, "", f"--network=star,eager=10000,{key}")
            self.assertEqual(run.truth["end_ns"], 3000 + 21000 + cost, key)

    def test_handshake_follows_a_late_receive(self):
        self.check_run("task 1 computes for 50 microseconds then "
                       f"task 0 sends {RENDEZVOUS} to task 1",
                       [76000, 76300], [300, 300],
                       {"computation": 50000, "overhead": 300, "latency": 6000, "transfer": 20000})

    def test_unexpected_message_costs_its_overhead_at_the_receive(self):
        self.check_run(f"task 1 computes for 50 microseconds then task 0 sends {EAGER} to task 1",
                       [1300, 50300], [1300, 300], {"computation": 50000, "overhead": 300})

    def test_overhead_of_an_asynchronous_receive_waits_for_a_computation(self):
        self.check_run(f"task 0 asynchronously sends {EAGER} to task 1 then "
                       "for 2 repetitions task 1 computes for 50 microseconds then "
                       "all tasks await completion",
                       [1300, 100300], [1300, 300], {"computation": 100000, "overhead": 300})

    def test_overhead_limits_the_message_rate(self):
        self.check_run("task 0 asynchronously sends 100 0 byte messages to task 1 then "
                       "all tasks await completion", [30000, 31300], [30000, 30000],
                       {"overhead": 30300, "latency": 1000})

    def test_stream_limited_by_the_link_pays_the_other_costs_once(self):
        self.check_run("task 0 asynchronously sends 10 20000 byte messages to task 1 then "
                       "all tasks await completion", [206300, 206600], [3000, 3000],
                       {"overhead": 600, "latency": 6000, "transfer": 200000})

    def test_receiver_handles_simultaneous_arrivals_one_after_another(self):
        run = self.simulate("tasks t such that t > 0 asynchronously send a 0 byte message "
                            "to task 0 then all tasks await completion",
                            "", f"--network={NETWORK}", "--tasks=6")
        self.assertEqual(run.truth["end_ns"], 300 + 1000 + 5 * 300)

    def test_message_to_self_is_free(self):
        for message in EAGER, RENDEZVOUS:
            self.check_run(f"task 0 asynchronously sends {message} to task 0 then "
                           "task 0 awaits completion", [0], [0], {})

    def test_asynchronous_collective_does_not_delay_a_computation(self):
        self.check_run("all tasks asynchronously reduce 100 bytes then all tasks compute for "
                       "50 microseconds then all tasks await completion",
                       [50000] * 4, [0] * 4, {"computation": 50000})

    def test_totals_are_consistent_on_random_patterns(self):
        for seed in timing.list_seeds(20):
            with self.subTest(seed=seed):
                run = timing.make_random_case(seed, 6, f"fattree,{COSTS}").simulate(
                    self.dir, "analysis", "--node=tasks=2")
                analysis = json.loads(run.file(".analysis.json").read_text())
                self.assertAlmostEqual(sum(analysis["critical_path"]["ns"].values()),
                                       run.truth["end_ns"], delta=1)
