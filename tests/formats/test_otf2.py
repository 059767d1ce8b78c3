"""OTF2 archives, read by otf2-print and the otf2 module for Python."""

import collections
import json
import re
import resource
from pathlib import Path

import harness
import mpi_patterns
import operations

WORLD = "MPI_COMM_WORLD"
ONE_TO_ALL, ALL_TO_ONE = ("bcast", "scatter", "scatterv"), ("reduce", "gather", "gatherv")
PINGPONG = "for {} repetitions {{ task 0 sends a message to task 1 then " \
           "task 1 sends a message to task 0 }}"
# After the reassignment, the lowest target is processor 2, which enters last.
REASSIGNED_REDUCTION = """Task 0 is assigned to processor 2 then
    task 0 computes for 5 microseconds then
    task 1 {} reduces an integer to tasks {{0, 2}} then all tasks await completion"""

Call = collections.namedtuple("Call", "name size root members entered left")


def setUpModule():
    harness.require_feature("otf2")


def get_anchor_path(run):
    return run.file(".otf2") / "traces.otf2"


def read_archives(*runs):
    """Returns the parsed archive of each run, in the format of read_otf2.py."""
    process = harness.run_command(harness.require_tool("python3-otf2"),
                                  Path(__file__).with_name("read_otf2.py"),
                                  *map(get_anchor_path, runs))
    assert process.stderr == "", process.stderr
    return [json.loads(line) for line in process.stdout.splitlines()]


def summarize_events(events):
    return [f"{time} {name} {fields.get('region', '')}".strip() for name, time, fields in events]


def get_size(call, fields, member_count):
    """Returns the column `bytes` of the events table."""
    if call in ONE_TO_ALL:
        return fields["size_received"]
    is_single_buffer = call in ALL_TO_ONE or call.startswith("reduce_scatter")
    return fields["size_sent"] // (1 if is_single_buffer else member_count)


def list_collective_calls(archive, task):
    """Returns the task's calls in order of entry. One that never ends has only `entered`."""
    calls, indices = [], {}  # by request id; None for the blocking call
    for name, time, fields in archive["events"][task]:
        if name in ("MpiCollectiveBegin", "NonBlockingCollectiveRequest"):
            indices[fields.get("request_id")] = len(calls)
            calls.append(Call(None, None, None, None, time, None))
        elif name in ("MpiCollectiveEnd", "NonBlockingCollectiveComplete"):
            index = indices.pop(fields.get("request_id"))
            members = tuple(archive["communicators"][fields["communicator"]])
            call = fields["collective_op"].split(".")[-1].lower()
            root = members[fields["root"]] if call in ONE_TO_ALL + ALL_TO_ONE else None
            size = get_size(call, fields, len(members))
            calls[index] = Call(call, size, root, members, calls[index].entered, time)
    return calls


def get_common_fields(call):
    """Returns the fields that are equal for all members."""
    return call.name, None if call.name.endswith("v") else call.size, call.root, call.members


def list_byte_counts(archive):
    return [[(fields["size_sent"], fields["size_received"])
             for _, _, fields in events if "size_sent" in fields] for events in archive["events"]]


class Otf2TestCase(harness.TestCase):
    def check_otf2_print(self, run):
        process = harness.run_command(harness.require_tool("otf2-print"), "-Werror", "-A",
                                      get_anchor_path(run))
        self.assertEqual(process.stderr, "")
        self.assertNotIn("INVALID", process.stdout)
        kinds = collections.Counter(line.split(" ", 1)[0] for line in process.stdout.splitlines())
        self.assertEqual(kinds["MPI_SEND"] + kinds["MPI_ISEND"], run.truth["messages"])
        self.assertEqual(kinds["ENTER"], kinds["LEAVE"])


class Mapping(Otf2TestCase):
    def test_statements_map_to_regions_and_receives_to_requests(self):
        run = self.simulate("""Task 1 computes for 1 second.
            For 1 repetition {
              task 0 asynchronously sends a 5 byte message using tag 9 to task 1 then
              all tasks await completion
            }""", "otf2", "--tasks=2", "--comp-time=3")
        archive, = read_archives(run)
        self.assertEqual(summarize_events(archive["events"][1]), [
            "0 Enter MPI_Init", "0 Leave MPI_Init",
            "0 Enter stmt1_L1", "0 Enter compute_L1", "3000 Leave compute_L1",
            "3000 Leave stmt1_L1", "3000 Enter stmt2_L2", "3000 Enter loop_L2",
            "3000 Enter MPI_Irecv", "3000 MpiIrecvRequest", "4000 Leave MPI_Irecv",
            "4000 Enter MPI_Waitall", "5000 MpiIrecv", "5000 Leave MPI_Waitall",
            "5000 Leave loop_L2", "5000 Leave stmt2_L2",
            "5000 Enter MPI_Finalize", "5000 Leave MPI_Finalize"])
        self.assertEqual(archive["events"][1][12][2], {
            "sender": 0, "communicator": WORLD, "msg_tag": 9, "msg_length": 5, "request_id": 0})
        self.assertEqual(archive["regions"]["loop_L2"], ["run.ncptl", 2, 5])

    def test_reduction_between_two_sets_maps_to_reduce_and_broadcast(self):
        run = self.simulate("tasks {0, 3} reduce 2 integers to tasks {2, 3}", "otf2", "--tasks=4")
        archive, = read_archives(run)
        self.assertEqual(archive["communicators"],
                         {WORLD: [0, 1, 2, 3], "comm_1": [0, 2, 3], "comm_2": [2, 3]})
        self.assertEqual(
            [[(time, *(fields[key] for key in ("communicator", "root", "size_sent",
                                               "size_received")))
              for name, time, fields in events if name == "MpiCollectiveEnd"]
             for events in archive["events"]],
            [[(1000, "comm_1", 1, 8, 0)], [],
             [(0, "comm_1", 1, 8, 24), (1000, "comm_2", 0, 16, 8)],
             [(0, "comm_1", 1, 8, 0), (1000, "comm_2", 0, 0, 8)]])

    def test_byte_counts_follow_score_p(self):
        run = self.simulate("""All tasks reduce a doubleword then
            task 1 multicasts a 10 byte message to all other tasks then
            all tasks reduce 3 integers to task 1 then
            all tasks synchronize""", "otf2", "--tasks=8")
        root, other = [(64, 64), (80, 10), (12, 96), (0, 0)], [(64, 64), (0, 10), (12, 0), (0, 0)]
        self.assertEqual(list_byte_counts(*read_archives(run)), [other, root] + 6 * [other])

    def test_early_target_becomes_root_when_lowest_target_is_late(self):
        run = self.simulate("task 0 sends 5 messages to task 1 then "
                            "task 2 reduces a doubleword to all tasks", "otf2", "--tasks=3")
        archive, = read_archives(run)
        self.assertEqual([list_collective_calls(archive, task) for task in (0, 2)], [
            [("bcast", 8, 2, (0, 1, 2), 5000, 6000)],
            [("reduce", 8, 2, (2,), 0, 0), ("bcast", 8, 2, (0, 1, 2), 0, 1000)]])

    def test_asynchronous_multicast_completes_in_the_await(self):
        run = self.simulate("""Task 0 sends 5 messages to task 1 then
            task 0 asynchronously multicasts a 9 byte message to task 2 then
            all tasks await completion""", "otf2", "--tasks=3")
        archive, = read_archives(run)
        self.assertEqual(summarize_events(archive["events"][2][3:9]), [
            "0 Enter MPI_Ibcast", "0 NonBlockingCollectiveRequest", "1000 Leave MPI_Ibcast",
            "1000 Enter MPI_Waitall", "6000 NonBlockingCollectiveComplete",
            "6000 Leave MPI_Waitall"])
        self.assertEqual(list_byte_counts(archive), [[(18, 9)], [], [(0, 9)]])

    def test_multi_chunk_event_files_are_valid(self):
        self.check_otf2_print(self.simulate(PINGPONG.format(15000), "otf2", "--tasks=2"))

    def test_writes_more_locations_than_open_file_limit(self):
        self.run_ncsim("--program=all tasks synchronize", "--tasks=6000", "--output=many.otf2",
                       preexec_fn=operations.limit_open_files)
        self.assertGreater((self.dir / "many.otf2/traces.def").stat().st_size, 256 * 1024)
        self.assertEqual(len(list((self.dir / "many.otf2/traces").iterdir())), 12000)
        self.assertEqual(list(self.dir.glob("many.otf2/batch*")), [])
        for task in (4095, 4096, 5999):
            process = harness.run_command(harness.require_tool("otf2-print"), "-Werror",
                                          "--location", task, self.dir / "many.otf2/traces.otf2")
            self.assertEqual(process.stderr, "")
            self.assertRegex(process.stdout,
                             rf"MPI_COLLECTIVE_END +{task} +1000 +Operation: BARRIER")

    def test_all_files_are_reproducible(self):
        def simulate_and_read_files():
            run = harness.make_random_case(5).simulate(self.dir, "otf2")
            return {path: path.read_bytes() for path in run.file(".otf2").rglob("*.*")}
        first = simulate_and_read_files()
        self.assertEqual(simulate_and_read_files(), first)
        self.assertGreater(len(first), 4)

    def test_different_runs_have_different_trace_ids(self):
        def read_trace_id(task_count):
            run = self.simulate("all tasks synchronize", "otf2", f"--tasks={task_count}")
            return re.search(r"Trace identifier +(\w+)", harness.run_command(
                harness.require_tool("otf2-print"), "-I", get_anchor_path(run)).stdout)[1]
        self.assertNotEqual(read_trace_id(2), read_trace_id(3))

    def test_summary_warns_of_tags_over_32_bits(self):
        run = self.simulate("task 0 sends a message using tag 5G to task 1", "otf2")
        self.assertIn("32 bits of a tag", run.stderr)

    def test_write_failure_is_reported_and_leaves_no_files(self):
        for repetitions in (2000, 200000):  # at the last flush, and before it
            with self.subTest(repetitions):
                process = self.run_ncsim(
                    "--program=" + PINGPONG.format(repetitions), "--backend=otf2", status=1,
                    env={"LSAN_OPTIONS": "detect_leaks=0"},  # a failed archive cannot be closed
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)))
                self.assertRegex(process.stderr, r"\A[^\n]*cannot write ncsim.otf2: [^\n]*\n\Z")
                self.assertEqual(list(self.dir.iterdir()), [])


class Collectives(Otf2TestCase):
    # The role, and (bytes sent, bytes received) of each task, as Score-P writes them.
    EXPECTED = {
        "Barrier": ("BARRIER", 3 * [(0, 0)]),
        "Bcast": ("COLL_ONE2ALL", [(0, 10), (30, 10), (0, 10)]),
        "Reduce": ("COLL_ALL2ONE", [(5, 0), (5, 15), (5, 0)]),
        "Allreduce": ("COLL_ALL2ALL", 3 * [(30, 30)]),
        "Gather": ("COLL_ALL2ONE", [(10, 0), (10, 30), (10, 0)]),
        "Gatherv": ("COLL_ALL2ONE", [(1, 0), (10, 111), (100, 0)]),
        "Scatter": ("COLL_ONE2ALL", [(0, 10), (30, 10), (0, 10)]),
        "Scatterv": ("COLL_ONE2ALL", [(0, 1), (111, 10), (0, 100)]),
        "Allgather": ("COLL_ALL2ALL", 3 * [(30, 30)]),
        "Allgatherv": ("COLL_ALL2ALL", [(3, 111), (30, 111), (300, 111)]),
        "Alltoall": ("COLL_ALL2ALL", 3 * [(30, 30)]),
        "Alltoallv": ("COLL_ALL2ALL", [(3, 30), (33, 33), (63, 36)]),
        "Reduce_scatter_block": ("COLL_ALL2ALL", 3 * [(24, 24)]),
        "Reduce_scatter": ("COLL_ALL2ALL", [(56, 72), (56, 48), (56, 48)])}

    def check_calls(self, text, names, end_record):
        run = self.simulate(text, "otf2", mpi_patterns.TASK_OPTION)
        self.check_otf2_print(run)
        archive, = read_archives(run)
        regions = [f"MPI_{name}" for name in names]
        self.assertEqual([archive["roles"][region] for region in regions],
                         [role for role, _ in self.EXPECTED.values()])
        for task, events in enumerate(archive["events"]):
            entered = [fields["region"] for name, _, fields in events if name == "Enter"]
            self.assertEqual([region for region in entered if region in regions], regions)
            self.assertEqual([(fields["collective_op"].split(".")[-1], fields["size_sent"],
                               fields["size_received"])
                              for name, _, fields in events if name == end_record],
                             [(name.upper(), *sizes[task])
                              for name, (_, sizes) in self.EXPECTED.items()])

    def test_blocking_calls_follow_score_p(self):
        self.check_calls(mpi_patterns.BLOCKING_COLLECTIVES, self.EXPECTED, "MpiCollectiveEnd")

    def test_nonblocking_calls_follow_score_p(self):
        self.check_calls(mpi_patterns.NONBLOCKING_COLLECTIVES,
                         map(mpi_patterns.get_nonblocking_name, self.EXPECTED),
                         "NonBlockingCollectiveComplete")


class Regions(Otf2TestCase):
    def test_regions_are_nested_functions(self):
        archive, = read_archives(self.simulate(mpi_patterns.NESTED_REGIONS, "otf2",
                                               mpi_patterns.TASK_OPTION))
        names = ("outer", "inner", "step")
        self.assertEqual([archive["roles"][name] for name in names], 3 * ["FUNCTION"])
        self.assertEqual([line for line in summarize_events(archive["events"][0])
                          if line.endswith(names)],
                         ["0 Enter outer", "1000 Enter inner", "2000 Leave inner",
                          "2000 Enter step", "3000 Leave step", "3000 Enter step",
                          "4000 Leave step", "4000 Leave outer", "4000 Enter outer",
                          "5000 Leave outer"])

    def test_name_longer_than_a_chunk_is_truncated(self):
        run = self.simulate('region "a\\n%s" { all tasks synchronize }' % (300000 * "ö"), "otf2")
        self.assertIn("a?" + 16382 * "ö", read_archives(run)[0]["regions"])


class Corpus(Otf2TestCase):
    def test_reference_parsers_agree_with_truth(self):
        runs = [case.simulate(self.dir, "otf2,events")
                for case in (harness.list_corpus_cases() + harness.list_deadlock_cases()
                             + operations.list_split_reduction_cases())]
        for run, archive in zip(runs, read_archives(*runs), strict=True):
            with self.subTest(run.case.name):
                self.check_otf2_print(run)
                self.check_tasks(run, archive)
                self.check_messages(run, archive)
                self.check_collectives(run, archive)

    def test_reduction_with_reassigned_late_root_is_causal(self):
        for mode in ("", "asynchronously"):
            run = self.simulate(REASSIGNED_REDUCTION.format(mode), "otf2,events",
                                mpi_patterns.TASK_OPTION)
            self.check_collectives(run, *read_archives(run))

    def test_archive_is_valid_with_inter_event_delay(self):
        run = harness.make_random_case(3).simulate(self.dir, "otf2,paraver,events",
                                                   "--dimemas-events=1")
        self.check_tasks(run, *read_archives(run))

    def check_tasks(self, run, archive):
        self.assertEqual((archive["resolution"], archive["length"]),
                         (10**9, int(run.truth["end_ns"])))
        self.assertEqual(archive["counts"], [len(events) for events in archive["events"]])
        deadlocked = {int(row["task"]) for row in operations.read_rows(run) if row["stuck"] == "1"}
        for task, (events, totals) in enumerate(zip(archive["events"], run.truth["per_task"],
                                                    strict=True)):
            self.assertEqual(summarize_events(events[:2]), ["0 Enter MPI_Init", "0 Leave MPI_Init"])
            end = int(totals["end_ns"])
            self.assertEqual(events[-1 if task in deadlocked else -3][1], end)
            self.assertEqual([line for line in summarize_events(events) if "MPI_Finalize" in line],
                             [] if task in deadlocked else
                             [f"{end} Enter MPI_Finalize",
                              f"{archive['length']} Leave MPI_Finalize"])
            stack, requests = [], {}
            for name, _, fields in events:
                if name == "Enter":
                    stack.append(fields["region"])
                elif name == "Leave":
                    self.assertEqual(stack.pop(), fields["region"])
                elif name in ("MpiIsend", "MpiIrecvRequest", "NonBlockingCollectiveRequest"):
                    self.assertNotIn(fields["request_id"], requests)
                    requests[fields["request_id"]] = name[:8]
                elif name in ("MpiIsendComplete", "MpiIrecv", "NonBlockingCollectiveComplete"):
                    self.assertEqual(requests.pop(fields["request_id"]), name[:8])
            self.assertEqual(stack, [])
            if run.status == 0:
                self.assertNotIn("MpiIrecv", requests.values())

    def check_messages(self, run, archive):
        sent, received = [], []
        for task, events in enumerate(archive["events"]):
            for _, _, fields in events:
                if "msg_length" in fields:
                    (sent if "receiver" in fields else received).append(
                        (fields.get("sender", task), fields.get("receiver", task),
                         fields["msg_length"], fields["msg_tag"]))
        expected = sorted((*message[:3], message[3] % 2**32)
                          for message in operations.read_messages(run))
        self.assertEqual(sorted(sent), expected)
        self.assertEqual(sorted(received), expected)
        self.assertEqual(sum(message[2] for message in sent), run.truth["bytes"])

    def check_collectives(self, run, archive):
        sequences = collections.defaultdict(dict)  # by communicator, then by member
        unfinished_entries = {}  # by task
        for task in range(run.truth["tasks"]):
            for call in list_collective_calls(archive, task):
                if call.left is None:
                    unfinished_entries.setdefault(task, call.entered)
                else:
                    self.assertIn(task, call.members)
                    sequences[call.members].setdefault(task, []).append(call)
        counts = collections.Counter()
        for members, by_task in sequences.items():
            longest = [get_common_fields(call) for call in max(by_task.values(), key=len)]
            counts.update(longest)
            for sequence in (by_task.get(task, []) for task in members):
                self.assertEqual([get_common_fields(call) for call in sequence],
                                 longest[:len(sequence)] if run.status else longest)
            self.check_causality(by_task, unfinished_entries)
        barrier_count = sum(counts.pop(call) for call in list(counts) if call[0] == "barrier")
        if run.status == 0:
            self.assertEqual(barrier_count, run.truth["collectives"]["sync"])
            self.check_block_collectives(run, sequences)
            vector_calls = {call: count for call, count in counts.items()
                            if call[0] in ("bcast", "reduce", "allreduce")}
            self.assertEqual(operations.find_unmatched_collectives(run, vector_calls), [])
        self.assertEqual(sum(line.endswith(("Enter MPI_Barrier", "Enter MPI_Ibarrier"))
                             for events in archive["events"] for line in summarize_events(events)),
                         sum(row["kind"] in ("sync", "isync") for row in operations.read_rows(run)))

    def check_block_collectives(self, run, sequences):
        actual = [(operations.COLLECTIVE_BY_KIND[mpi_patterns.get_kind(calls[0].name)],
                   calls[0].root, members, tuple(call.size for call in calls))
                  for members, by_task in sequences.items()
                  for calls in zip(*(by_task[task] for task in members))]
        expected = [(instance.kind, instance.root, instance.members, instance.member_bytes)
                    for instance in operations.read_collectives(run)]
        for kind in mpi_patterns.BLOCK_KINDS:
            self.assertEqual(*(sorted(call for call in calls if call[0] == kind)
                               for calls in (actual, expected)))
            self.assertEqual(sum(call[0] == kind for call in actual),
                             run.truth["collectives"][kind])

    def check_causality(self, calls_by_task, unfinished_entries):
        """No task leaves a call before each member whose data it receives has entered it."""
        for task, calls in calls_by_task.items():
            for index, call in enumerate(calls):
                # A vector with fewer items than members leaves some of them without data.
                may_be_empty = call.name == "reduce_scatter" and call.size < 8 * len(call.members)
                if may_be_empty or (call.name in ALL_TO_ONE and task != call.root):
                    continue
                for sender in [call.root] if call.name in ONE_TO_ALL else call.members:
                    finished = calls_by_task.get(sender, [])
                    entered = (finished[index].entered if index < len(finished)
                               else unfinished_entries[sender])
                    self.assertLessEqual(entered, call.left, (task, sender, call))
