"""Lessons 1 to 12, on communication patterns. See lesson_case.py."""

import itertools
import math

import lesson_case
from lesson_case import compute_message_time, get_logged_ns


class PatternLessons(lesson_case.LessonCase):
    def test_ping_pong_lesson(self):
        def list_round_trip_times(run):
            ends = [operation.end
                    for operation in run["operations"] if operation.task == 0
                    and operation.mnemonic == "recv"]
            return [end - begin for begin, end in zip([0] + ends, ends)]

        run, by_network = self.run_lesson("01-ping-pong", input_values=["1"])
        faster = by_network["star,bandwidth=10GB/s"]
        sizes = [10, 100, 1000, 10000]
        for size, time in zip(sizes, list_round_trip_times(run), strict=True):
            self.assert_documented_time(time, 2 * compute_message_time(size))
        self.assert_documented_time(run["end"],
                                    sum(2 * compute_message_time(size)
                                        for size in sizes))
        self.assert_documented_time(run["total"]["path"]["latency"],
                                    2 * len(sizes))
        for index in (0, 3):
            self.assert_documented_time(list_round_trip_times(faster)[index],
                                        2 * compute_message_time(sizes[index],
                                                                 bytes_per_us=10000))

    def test_wait_states_lesson(self):
        run, by_size = self.run_lesson("02-late-partner", input_values=[])
        eager = by_size[10000]
        self.assert_documented_time(run["end"],
                                    2 * (200 + compute_message_time(100000)))
        path = run["total"]["path"]
        self.assert_documented_time((path["latency"] + path["transfer"]) / 2,
                                    compute_message_time(100000))
        self.assert_documented_time(run["total"]["waiting"]["late_sender"],
                                    200)
        self.assert_documented_time(run["total"]["waiting"]["late_receiver"],
                                    200)
        self.assert_documented_time(eager["end"], 2 * 200)
        self.assert_documented_time(eager["total"]["waiting"]["late_sender"],
                                    200)
        self.assertEqual(eager["total"]["waiting"]["late_receiver"], 0)

    def test_head_to_head_lesson(self):
        small, large, by_size = self.run_lesson("03-head-to-head", input_values=[])
        self.assert_documented_time(small["end"],
                                    50 + compute_message_time(60000))
        self.assert_documented_time(large["end"], 50)
        self.assertEqual({(blocked_task["task"], blocked_task["waitsFor"])
                          for blocked_task in large["blockedTasks"]},
                         {(0, 1), (1, 0)})
        self.assert_documented_time(by_size[70000]["end"], 50 + compute_message_time(70000))
        for size, run in by_size.items():
            self.assertEqual(bool(run.get("blockedTasks")), size >= 128 * 1024)

    def test_ring_lesson(self):
        chain, reordered, sweep = self.run_lesson("04-ring", input_values=[])
        self.assert_documented_time(chain["operations"][0].end,
                                    compute_message_time(100000))
        self.assert_documented_time(chain["end"],
                                    8 * compute_message_time(100000))
        self.assert_documented_time(reordered["end"],
                                    2 * compute_message_time(100000))
        self.assert_documented_time(sweep[7, 1]["end"], 3 * compute_message_time(100000))
        for task_count in (2, 4, 6):
            self.assertEqual(sweep[task_count, 1]["end"], reordered["end"])

    def test_halo_lesson(self):
        plain, overlapped, sweep = self.run_lesson("05-halo", input_values=["300", "50"])
        exchange = compute_message_time(2 * 100000)
        self.assert_documented_time(next(operation.end
                                         for operation in plain["operations"]
                                         if operation.mnemonic == "await"),
                                    exchange)
        self.assert_documented_time(plain["end"], 2 * (exchange + 300 + 50))
        self.assert_documented_time(overlapped["end"],
                                    2 * (max(exchange, 300) + 50))
        self.assertEqual(overlapped["total"]["path"]["computation"],
                         overlapped["end"])
        for interior in range(0, 201, 50):
            self.assert_documented_time(sweep[interior, 1]["end"], 2 * (exchange + 50))

    def test_barrier_lesson(self):
        run, sweep = self.run_lesson("06-barrier", input_values=["100", "300"])
        self.assert_documented_time(run["total"]["path"]["computation"],
                                    4 * 300)
        barriers = 4 * 2 * compute_message_time(2)  # at most two rounds a step
        self.assert_documented_time(run["end"], 4 * 300, delta=barriers)
        self.assert_documented_percent(run["loadBalance"], 1)
        self.assert_documented_percent(run["parallelEfficiency"], 600 / 1200,
                                       delta=0.005)
        self.assert_documented_time(sweep[300, 0]["end"], 300 + 3 * 100)
        self.assertEqual([sweep[500, barrier]["end"] - sweep[300, barrier]["end"]
                          for barrier in (0, 1)], [200000, 4 * 200000])

    def test_incast_lesson(self):
        concurrent, serialized, by_order = self.run_lesson("07-incast", input_values=[])
        for operation in concurrent["operations"]:
            if operation.arrival_time:
                self.assert_documented_time(operation.arrival_time,
                                            compute_message_time(7 * 100000))
        self.assert_documented_time(concurrent["total"]["path"]["contention"],
                                    6 * 100)
        self.assertEqual([round(max(link["loads"]) * 7)
                          for link in concurrent["links"]],
                         [7] + [1] * 7)
        self.assert_documented_time(serialized["end"],
                                    7 * compute_message_time(100000))
        self.assert_documented_time(serialized["operations"][0].end,
                                    compute_message_time(100000))
        self.assertEqual([(run["end"], get_logged_ns(run)) for run in by_order.values()],
                         [(701000, 701000), (707000, 101000)])

    def simulate_named_algorithm(self, text, choice):
        """Returns the end time on 8 tasks with the --collectives value that the lesson quotes."""
        self.assertIn(f"`{choice}`", self.markdown)
        return self.simulate(text, "", "--tasks=8", "--network=star",
                             f"--collectives={choice}").truth["end_ns"]

    def test_broadcast_lesson(self):
        linear, tree, pipeline, sweep = self.run_lesson("08-broadcast", input_values=["1", "800"])
        task_count, segment_count = 8, 8
        self.assert_documented_time(linear["end"],
                                    (task_count
                                     - 1) * compute_message_time(800000))
        for size, by_tree, by_chain in ((800000, tree, pipeline),
                                        (800, sweep[800, 2], sweep[800, 3])):
            self.assert_documented_time(by_tree["end"],
                                        math.log2(task_count) * compute_message_time(size))
            segment_time = compute_message_time(size / segment_count)
            self.assert_documented_time(by_chain["end"],
                                        (task_count + segment_count
                                         - 2) * segment_time)
            self.assertEqual((by_tree["bytes"], by_chain["bytes"]),
                             ((task_count - 1) * size,) * 2)
        multicast = "task 0 multicasts a 800000 byte message to all other tasks"
        for choice, run in (("bcast=binomial", tree), ("bcast=pipelined,segment=100000", pipeline)):
            self.assertEqual(self.simulate_named_algorithm(multicast, choice), run["end"])

    def test_allreduce_lesson(self):
        *runs, sweep = self.run_lesson("09-allreduce", input_values=["1", "1,600"])
        runs += [sweep[8800, "recursive-doubling"], sweep[8800, "ring"]]
        task_count = 8
        for size, (doubling, ring) in ((1600000, runs[:2]), (8800, runs[2:])):
            self.assert_documented_time(doubling["end"],
                                        math.log2(task_count) * compute_message_time(size))
            step_time = compute_message_time(size / task_count)
            self.assert_documented_time(ring["end"],
                                        2 * (task_count - 1) * step_time)
        self.assertEqual(runs[2]["end"], runs[3]["end"])
        allreduce = "all tasks reduce 1600000 bytes"
        for choice, run in zip(("allreduce=recursive-doubling", "allreduce=ring"), runs):
            self.assertEqual(self.simulate_named_algorithm(allreduce, choice), run["end"])
        default_end = self.simulate(allreduce, "", "--tasks=8", "--network=star").truth["end_ns"]
        self.assertEqual(self.simulate_named_algorithm(allreduce, "allreduce=reduce-scatter"),
                         default_end)
        self.assert_documented_time(default_end, 6 * compute_message_time(0) + 14 * 200)

    def test_wavefront_lesson(self):
        first, by_planes = self.run_lesson("10-wavefront", input_values=["100", "20", "400"])
        runs = [first, by_planes[40]]
        fill_time = 6 * (100 + compute_message_time(0, latency=20))
        self.assert_documented_time(next(operation.begin
                                         for operation in runs[0]["operations"]
                                         if operation.task == 15
                                         and operation.mnemonic == "compute"),
                                    fill_time)
        for plane_count, run in zip((4, 40), runs, strict=True):
            self.assert_documented_time(run["end"],
                                        fill_time + plane_count * 100)
            self.assert_documented_percent(run["parallelEfficiency"],
                                           plane_count * 100 / (fill_time
                                                                + plane_count * 100))
            self.assertEqual(run["loadBalance"], 1)

    def test_noise_lesson(self):
        few, many, sweep = self.run_lesson("11-noise", input_values=["100", "1,000", "50", "5%"])
        barriers = 10 * 5 * 0.005  # five rounds each of one-byte messages, which take nanoseconds
        # Each task's detour delays both tasks.
        self.assert_documented_time(few["end"], 1000 + 2 * 50, delta=barriers)
        self.assert_documented_time(many["end"], 10 * (100 + 50),
                                    delta=barriers)
        self.assert_documented_percent(many["end"] / 10 ** 6 - 1, 50 / 100,
                                       delta=0.001)
        for task_count in (2, 4, 8, 16, 32, 64):
            self.assert_documented_time(sweep[task_count, 2]["end"], 2 * (500 + 50), delta=barriers)

    def test_pipeline_lesson(self):
        def count_max_live_batches(run):
            deltas = [1 if operation.end - operation.begin == 100000 else -1
                      for operation in run["operations"] if operation.task == 0
                      and operation.mnemonic == "compute"]
            return max(itertools.accumulate(deltas))

        *runs, sweep = self.run_lesson("12-pipeline", input_values=["100", "200"])
        runs.append(sweep[32, 1])
        for (batch_count, _), run in sweep.items():
            self.assertEqual(run["end"], (batch_count + 3) * 300000)
        stage_count = 4
        for batch_count, run in zip((8, 8, 32), runs, strict=True):
            self.assert_documented_percent(1 - run["parallelEfficiency"],
                                           (stage_count - 1) / (batch_count
                                                                + stage_count
                                                                - 1))
        for run in runs[:2]:
            self.assert_documented_time(run["end"],
                                        (8 + stage_count - 1) * (100 + 200))
        self.assertEqual([count_max_live_batches(run) for run in runs],
                         [8, stage_count, stage_count])
        self.assertRegex(self.markdown,
                         r"(?s)GPipe holds 8 at once,\sand\s1F1B holds 4.*still holds 4")
