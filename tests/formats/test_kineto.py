"""PyTorch profiler traces, read as JSON, by Perfetto and by HolisticTraceAnalysis."""

import collections
import gzip
import json
from pathlib import Path

import harness
import kineto
import mpi_patterns
import operations
import span_formats
from test_chrome import query_perfetto

ITEM_BYTES = {"Byte": 1, "Half": 2, "Float": 4, "Double": 8}
# The reduction ends long before the await.
OVERLAP = """all tasks asynchronously reduce 1000 doublewords then
all tasks compute for 100 microseconds then all tasks await completion"""
SOLVER = """for 3 repetitions {
  region "solve" { all tasks t compute for 40 + 10 * t microseconds } then
  all tasks t asynchronously send a 10 kilobyte message to task (t + 1) mod num_tasks then
  all tasks compute for 5 microseconds then all tasks await completion then
  tasks {0, 2} synchronize then all tasks reduce 100 doublewords }"""
SOLVER_OPTIONS = ("--tasks=3",)


def list_nccl_kernels(run, rank):
    return [kernel for kernel in kineto.read_slices(run, rank, "kernel")
            if kernel.name.startswith("ncclKernel_")]


def sum_durations(slices):
    return sum(item.end - item.begin for item in slices)


class Mapping(harness.TestCase):
    def test_blocking_send_is_an_operator_a_launch_and_a_kernel(self):
        run = self.simulate("task 0 sends a 5 byte message to task 1", "kineto", "--event-time=5us")
        slices = kineto.read_slices(run, 0)
        self.assertEqual([(item.category, item.name.partition("(")[0], item.begin, item.end)
                          for item in slices[:-1]], [
            ("user_annotation", "ProfilerStep#1", 0, 5000),
            ("user_annotation", "stmt1_L1", 0, 5000), ("cpu_op", "c10d::send", 0, 5000),
            ("cpu_op", "record_param_comms", 0, 5000),
            ("user_annotation", "nccl:send 0->1", 0, 5000),
            ("gpu_user_annotation", "nccl:send 0->1", 0, 5000),
            ("cuda_runtime", "cudaLaunchKernel", 0, 2000),
            ("kernel", "ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t", 0, 5000),
            ("cuda_runtime", "cudaStreamSynchronize", 2000, 5000),
            ("cuda_sync", "Stream Sync", 2000, 5000)])
        self.assertEqual(slices[7].args["External id"], slices[3].args["External id"])
        self.assertEqual(list_nccl_kernels(run, 1)[0].args["Src Rank"], 0)

    def test_collectives_have_the_names_and_tensor_sizes_of_pytorch(self):
        expected = [
            ("barrier", 0, 0), ("broadcast", 10, 10), ("reduce", 5, 5), ("allreduce", 10, 10),
            ("gather", 10, 30), ("gather", 10, 111), ("scatter", 30, 10), ("scatter", 111, 10),
            ("_allgather_base", 10, 30), ("all_gather", 10, 111), ("all_to_all", 30, 30),
            ("all_to_allv", 33, 33), ("_reduce_scatter_base", 24, 8), ("reduce_scatter", 56, 16)]
        for text in (mpi_patterns.BLOCKING_COLLECTIVES, mpi_patterns.NONBLOCKING_COLLECTIVES):
            run = self.simulate(text, "kineto", mpi_patterns.TASK_OPTION)
            calls = [kernel.args for kernel in list_nccl_kernels(run, 1)]
            self.assertEqual([(call["Collective name"],
                               call["In msg nelems"] * ITEM_BYTES[call["dtype"]],
                               call["Out msg nelems"] * ITEM_BYTES[call["dtype"]])
                              for call in calls], expected)
            self.assertEqual((calls[11]["In split size"], calls[11]["Out split size"]),
                             ("[10, 11, 12]", "[1, 11, 21]"))

    def test_asynchronous_kernel_ends_when_the_blocking_one_would(self):
        for network in ("logical", "loggops", "star"):
            ends = [list_nccl_kernels(self.simulate(text, "kineto", "--tasks=4",
                                                    f"--network={network}"), 3)[0].end
                    for text in (OVERLAP, "all tasks reduce 1000 doublewords")]
            self.assertLess(ends[0], 100_000)
            if network != "loggops":  # there, the messages compete with the computation
                self.assertEqual(*ends)

    def test_asynchronous_receive_ends_at_the_arrival(self):
        run = self.simulate("task 0 asynchronously sends a 1000 byte message to task 1 then "
                            "all tasks compute for 9 microseconds then all tasks await completion",
                            "kineto", "--network=star")
        self.assertEqual([(kernel.begin, kernel.end) for rank in (0, 1)
                          for kernel in list_nccl_kernels(run, rank)], 2 * [(0, 2000)])

    def test_header_has_the_groups_and_the_device_of_the_rank(self):
        run = self.simulate("tasks t such that t > 1 synchronize", "kineto", "--tasks=40",
                            "--node=tasks=4")
        groups = [[group["ranks"] for group in
                   kineto.read_rank(run, rank)["distributedInfo"]["pg_config"]] for rank in (1, 6)]
        self.assertEqual(groups, [[list(range(40))], [list(range(40)), list(range(2, 40))]])
        kernel, = list_nccl_kernels(run, 6)
        self.assertEqual((kernel.pid, kernel.args["device"], kernel.args["Group size"]), (2, 2, 38))
        self.assertRegex(kernel.args["Process Group Ranks"], r"^\[2, 3, .* 31, \.\.\.\]$")

    def test_region_names_stay_text_and_differ_from_those_of_pytorch(self):
        names = [names.text for names in span_formats.REGION_NAMES]
        reserved = ["ProfilerStep", "cudaLaunchKernel", "Context Sync"]
        run = self.simulate(span_formats.make_region_pattern(names + reserved), "kineto")
        annotations = kineto.read_slices(run, 0, "user_annotation")
        self.assertEqual([item.name for item in annotations][2::3],
                         names + [f"region_{name}" for name in reserved])

    def test_each_file_is_compressed(self):
        harness.require_feature("gzip")
        run = self.simulate(SOLVER, "kineto", *SOLVER_OPTIONS)
        plain = kineto.get_rank_path(run, 2).read_bytes()
        run = self.simulate(SOLVER, "kineto,ranklog", *SOLVER_OPTIONS, "--compress=gzip")
        self.assertEqual(sorted(path.name for path in run.file(".kineto").glob("rank*")),
                         [f"rank-{rank}.json.gz" for rank in range(3)])
        self.assertEqual(gzip.decompress(run.file(".kineto/rank-2.json.gz").read_bytes()), plain)
        self.assertEqual((run.truth["tasks"], list(run.file(".ranklog").glob("*.gz"))), (3, []))

    def test_trace_size_counts_all_files(self):
        run = self.simulate(SOLVER, "kineto", *SOLVER_OPTIONS, "--trace-size=8M")
        size = sum(path.stat().st_size for path in run.file(".kineto").iterdir())
        self.assertAlmostEqual(size / (8 << 20), 1, delta=0.02)


class Corpus(harness.TestCase):
    def test_files_agree_with_truth(self):
        for case in (harness.list_random_cases(1) + harness.list_deadlock_cases()
                     + operations.list_split_reduction_cases()[:4]):
            with self.subTest(case.name):
                run = case.simulate(self.dir, "kineto", "--instrument=threads=2,callers,startup")
                messages = [collections.Counter(), collections.Counter()]
                for totals in run.truth["per_task"]:
                    trace = kineto.read_rank(run, totals["task"])
                    self.check_nesting(trace)
                    self.check_kernels(trace, totals, messages)
                self.assertEqual(*messages)

    def check_nesting(self, trace):
        stacks = collections.defaultdict(list)
        for item in sorted(kineto.list_slices(trace), key=lambda item: (item.begin, -item.end)):
            stack = stacks[item.pid, item.tid]
            while stack and stack[-1].end <= item.begin:
                stack.pop()
            self.assertLessEqual(item.begin, item.end)
            self.assertTrue(not stack or item.end <= stack[-1].end, item)
            if item.category == "kernel" and item.end > item.begin:
                self.assertNotIn("kernel", [parent.category for parent in stack])
            stack.append(item)

    def check_kernels(self, trace, totals, messages):
        kernels = kineto.list_slices(trace, "kernel")
        launches = {item.args["correlation"]: item.begin
                    for item in kineto.list_slices(trace, "cuda_runtime")
                    if item.name == "cudaLaunchKernel"}
        self.assertEqual([kernel.args["correlation"] for kernel in kernels], list(launches))
        computations = [kernel for kernel in kernels if kernel.tid == 7]
        self.assertAlmostEqual(sum_durations(computations), totals["state_ns"]["running"],
                               delta=len(computations))
        task = totals["task"]
        for counts, direction, key in zip(messages, ("sent", "received"), ("Dst Rank", "Src Rank")):
            calls = [kernel.args for kernel in kernels if key in kernel.args]
            self.assertEqual((len(calls), sum(call["In msg nelems"] for call in calls)),
                             (totals[f"messages_{direction}"], totals[f"bytes_{direction}"]))
            counts.update((call.get("Src Rank", task), call.get("Dst Rank", task),
                           call["In msg nelems"]) for call in calls)


class Features(harness.TestCase):
    """Each test has a correct reader, and a naive one that is right only without the feature."""

    def simulate_solver(self, *options):
        return self.simulate(SOLVER, "kineto", *SOLVER_OPTIONS, *options)

    def check_naive_reader_fails(self, is_correct, feature):
        """Returns the run with the feature."""
        self.assertTrue(is_correct(self.simulate_solver()))
        run = self.simulate_solver(f"--instrument={feature}")
        self.assertFalse(is_correct(run))
        return run

    def test_threads(self):
        run = self.check_naive_reader_fails(
            lambda run: len({item.tid for item in kineto.read_slices(run, 0, "cpu_op")}) == 1,
            "threads=3")
        times = collections.Counter()
        for rank in range(3):
            for item in kineto.read_slices(run, rank, "cpu_op"):
                times[rank, item.tid] += sum_durations([item] * (item.name == "aten::mm"))
        self.assertEqual([times[key] for key in sorted(times)],
                         [thread["compute_ns"] for thread in run.truth["instrument"]["per_thread"]])

    def test_counters(self):
        run = self.simulate_solver("--instrument=counters,threads=2")
        arguments = [item.args for rank in range(3) for item in kineto.read_slices(run, rank)
                     if "cycles" in item.args]
        for key, name in (("cycles", "PAPI_TOT_CYC"), ("instructions", "PAPI_TOT_INS")):
            expected = run.truth["instrument"]["counters"][name]
            self.assertEqual(sum(values[key] for values in arguments), expected)
            # A reader that takes the values for cumulative ones is wrong.
            self.assertLess(6 * max(values[key] for values in arguments), expected)

    def test_callers(self):
        run = self.check_naive_reader_fails(
            lambda run: all("External id" in item.args for item in kineto.read_slices(run, 0)[:-1]),
            "callers")
        counts = collections.Counter()
        for rank in range(3):
            stacks = {}
            for item in kineto.read_slices(run, rank, "python_function"):
                line, name = item.name.removeprefix("run.ncptl(").split("): ")
                parent, stack = stacks.get(item.args["Python parent id"], (None, None))
                stack = ((parent, int(line)), *stack) if parent else ()
                stacks[item.args["Python id"]] = name, stack
                if name.startswith(("isend", "irecv", "await", "sync", "reduce")):
                    counts[stack] += 1
        expected = collections.Counter()
        for caller in run.truth["instrument"]["callers"]:
            expected[tuple(tuple(frame.values()) for frame in caller["stack"])] += caller["count"]
        self.assertEqual(counts, expected)

    def test_startup(self):
        run = self.check_naive_reader_fails(
            lambda run: kineto.read_slices(run, 0)[0].name.startswith("ProfilerStep"), "startup")
        slices = [item for rank in range(3) for item in kineto.read_slices(run, rank)]
        truth = run.truth["instrument"]
        self.assertEqual(sum(item.name == "Buffer Flush" for item in slices), truth["flushes"])
        for region in truth["regions"]:
            matches = [item for item in slices
                       if item.name == region["name"] and item.category != "kernel"]
            self.assertEqual((len(matches), sum_durations(matches)),
                             (region["count"], region["inclusive_ns"]))

    def test_clock(self):
        run = self.check_naive_reader_fails(
            lambda run: kineto.read_slices(run, 0)[-1].end == run.truth["end_ns"], "clock")
        clock = run.truth["instrument"]["clock"]
        self.assertEqual(kineto.read_slices(run, 2)[-1].end - clock["origin_ns"],
                         run.truth["end_ns"])
        bases = [kineto.read_rank(run, rank)["baseTimeNanoseconds"] for rank in range(3)]
        self.assertEqual([base - bases[0] for base in bases], clock["node_offsets_ns"])

    def test_local_ids(self):
        def are_pids_consecutive(run):
            pids = [kineto.read_slices(run, rank)[0].pid for rank in range(3)]
            return pids == list(range(pids[0], pids[0] + 3))

        run = self.check_naive_reader_fails(are_pids_consecutive, "local-ids")
        for rank in (0, 2):
            groups = {group["pg_name"]: group["ranks"]
                      for group in kineto.read_rank(run, rank)["distributedInfo"]["pg_config"]}
            self.assertNotIn("1", groups)
            self.assertEqual([groups[kernel.args["Process Group Name"]]
                              for kernel in list_nccl_kernels(run, rank)
                              if kernel.args["Collective name"] == "barrier"], 3 * [[0, 2]])


class Readers(harness.TestCase):
    def simulate_variants(self, *options):
        return [harness.Case(name, (*SOLVER_OPTIONS, *options, *variant), text=SOLVER)
                .simulate(self.dir, "kineto")
                for name, variant in (("plain", ()), ("instrumented", ("--instrument=all",)))]

    def test_perfetto_finds_the_kernels_and_their_launches(self):
        queries = {
            "errors": "SELECT name FROM stats WHERE value AND severity != 'info'",
            "compute": "SELECT count(*), sum(dur) FROM slice WHERE category = 'kernel' "
                       "AND name GLOB 'compute*'",
            "bytes": "SELECT sum(extract_arg(arg_set_id, 'args.In msg nelems')) FROM slice "
                     "WHERE category = 'kernel' "
                     "AND extract_arg(arg_set_id, 'args.Collective name') = 'send'",
            "flows": "SELECT source.name, target.category, count(*) FROM flow "
                     "JOIN slice AS source ON source.id = slice_out "
                     "JOIN slice AS target ON target.id = slice_in GROUP BY 1, 2"}
        runs = self.simulate_variants("--network=loggops")
        traces = query_perfetto(*(kineto.get_rank_path(run, 1) for run in runs), queries=queries)
        for run, trace in zip(runs, traces, strict=True):
            totals = run.truth["per_task"][1]
            (count, compute_ns), = trace.pop("compute")
            self.assertAlmostEqual(compute_ns, totals["state_ns"]["running"], delta=count)
            self.assertEqual(trace, {"errors": [], "bytes": [[totals["bytes_sent"]]],
                                     "flows": [["cudaLaunchKernel", "kernel", 15]]})

    def test_holistic_trace_analysis_agrees_with_truth(self):
        python = harness.require_tool("python3-hta")
        runs = self.simulate_variants("--event-time=3us")
        runs.append(self.simulate(OVERLAP, "kineto", "--tasks=2", "--network=star"))
        output = harness.run_command(python, Path(__file__).with_name("read_hta.py"),
                                     *(run.file(".kineto") for run in runs)).stdout
        results = list(map(json.loads, output.splitlines()))
        for run, result in zip(runs, results, strict=True):
            for totals, rank in zip(run.truth["per_task"], result["ranks"], strict=True):
                self.assertEqual(
                    [rank[key] for key in ("compute", "span", "messages_sent", "bytes_sent",
                                           "unlinked_kernels")],
                    [totals["state_ns"]["running"] / 1000, totals["end_ns"] / 1000,
                     totals["messages_sent"], totals["bytes_sent"], 0])
        self.assertEqual(results[2]["critical_path"]["gpu_compute_bound"], 100)
        self.assertEqual(results[2]["ranks"][0]["overlap_percent"], 100)
